"""Which files a shell line writes."""

import posixpath
import time

import pytest

from memroute.text.shell import commands, may_write, removals, writes


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("sed -i s/a/b/ a.py b.py", "a.py b.py"),
        ("sed -i '' -E 's/a>b/c/' a.py", "a.py"),
        ("sed -Ei.safe -e s/a/b/ -e 's/c/d/' a.py", "a.py"),
        ("sed --in-place=.bak --expression=s/a/b/ a.py", "a.py"),
        ("LC_ALL=C sudo -u web /usr/bin/sed s/a/b/ -i \\\n  a.py", "a.py"),
        ("perl -0pi -e 's/a/b/' a.py", "a.py"),
        ("perl -Mstrict -i.bak -pe 's/a/b/' a.py", "a.py"),
        ("echo x>a.py; echo y >> 'b.py' 2>&1 && make &> c.log", "a.py b.py c.log"),
        ("cat a.py | tee -a b.py c.py >/dev/null", "b.py c.py"),
        ("cp -r a.py b.py && git mv c.py d.py && mv -t lib e.py", "b.py d.py lib"),
        ("touch -d yesterday a.py", "a.py"),
        ("cd web && (cd src; touch a.ts) && touch b.ts", "web/src/a.ts web/b.ts"),
        ("cat > a.py <<'EOF'\nit's x > b.py\nEOF\ntouch c.py", "a.py c.py"),
        ("cat <<-A >a.py\n\tx\n\tA\ncat <<B | tee b.py\n> c.py\nB", "a.py b.py"),
        ("bash -lc 'cd web && echo x > a.ts'", "web/a.ts"),
        ("if true; then touch a.py; fi # > b.py", "a.py"),
        ("sed -n 1,5p a.py; sed s/i/b/ a.py | grep -i x; perl -Mlib=x -e 1 a.py", ""),
        ("echo 'x > a.py' \"y >> b.py\" '>' c.py \\> d.py", ""),
        ('git commit -m "$(cat <<\'EOF\'\nSay "a > b.py"\nEOF\n)"', ""),
        ("grep -r tee a.py 2>/dev/null >&2 < b.py; echo touch a.py", ""),
        ("[[ a > b ]] && (( a > b )); echo $(( 1 > 2 ))", ""),
        ("echo > $OUT/a.py; cd $DIR; touch a.py", ""),
        ("echo 'unclosed > a.py", ""),
        ("cp; mv a.py; sed -i; >", ""),
    ],
)
def test_writes(line, expected):
    assert [posixpath.join(write.folder, write.path) for write in writes(line)] == expected.split()


@pytest.mark.parametrize("line", ["ls -la", "make test 2>&1 | tail", "sed -n 1p a.py 2>/dev/null"])
def test_an_ordinary_line_is_not_parsed(line):
    assert not may_write(line)


def test_commands_come_without_their_prefixes():
    found = commands("CI=1 env -u X npm test | wc -l")

    assert [command.words for command in found] == [["npm", "test"], ["wc", "-l"]]
    assert (found[0].variables, found[0].prefixes) == ({"CI": "1"}, ["env"])


def test_a_command_has_the_variables_that_reach_it():
    found = commands("export A=1; (export B=2); C=3 bash -c 'D=4 make'; ls")

    assert [list(command.variables) for command in found[-2:]] == [["A", "C", "D"], ["A"]]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("rm -rf a b && cd c && unlink d", "a b c/d"),
        ("mv a b c; git mv d e; mv -t f g; git rm -r h", "a b d g h"),
        ("git rm --cached a; echo rm b; rm $C; docker rm d; cp e f", ""),
    ],
)
def test_removals(line, expected):
    assert [posixpath.join(x.folder, x.path) for x in removals(line)] == expected.split()


@pytest.mark.parametrize(
    "piece", ["((", "$(", "<<A\n", "'", "a ", "1", "cd a;", "\n", "`a;`", "eval "]
)
@pytest.mark.parametrize("size", [19_000, 900_000])
def test_a_huge_line_is_quick(piece, size):
    start = time.process_time()

    writes(f"touch a.py {piece * (size // len(piece))}")

    assert time.process_time() - start < 1

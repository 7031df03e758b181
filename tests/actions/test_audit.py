"""`audit` tells files apart by whole names."""

import re
import shlex


def test_a_file_is_not_taken_for_one_whose_name_only_ends_alike(project):
    (project.root / "src").mkdir()
    for name in ("cart.py", "minicart.py"):
        (project.root / "src" / name).write_text(f"# {name}\n")
    project.commit()
    project.write("notes.md", "- cart.py feeds minicart.py <!-- id=a1 files=src/minicart.py -->\n")
    project.git("mv", "src/cart.py", "src/basket.py")

    (finding,) = project.memory.audit()
    project.run(*shlex.split(re.findall(r"`memroute ([^`]*)`", finding.message)[0]))

    assert project.texts() == ["basket.py feeds minicart.py"]

"""A stated constant is held against the code, and only a sure difference counts."""

import pytest


def outdated(project, text, file, code):
    project.put({file: code})
    return project.memory.remember(text, file=file, category="architecture").entry.outdated


@pytest.mark.parametrize(
    "text",
    [
        "MAX_RETRIES is 3",
        "`MAX_RETRIES` = 3",
        "`MAX_RETRIES = 3`, because the gateway bans more",
        "**MAX_RETRIES** is set to **3**.",
        "MAX_RETRIES in net.py is 3 (it was 5)",
        "We set MAX_RETRIES to 3",
        "The gateway is flaky, so MAX_RETRIES\nis 3 attempts",
        "MAX_RETRIES defaults to `3` for the payment client",
        "MAX_RETRIES: 3",
    ],
)
def test_each_way_to_state_a_value(project, text):
    found = outdated(project, text, "net.py", "import os\r\n\r\nMAX_RETRIES = 10\r\n")

    assert found == "MAX_RETRIES is 10 in net.py:3"


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("a.py", "POOL_SIZE: Final[int] = {}  # see the runbook\nuse(POOL_SIZE == 1)"),
        ("a.py", '"""\nPOOL_SIZE = 1\n"""\n# POOL_SIZE = 2\nOLD_POOL_SIZE = 3\nPOOL_SIZE = {}'),
        ("a.ts", "/*\n POOL_SIZE = 1\n*/\nexport const POOL_SIZE: number = {};"),
        ("a.js", "module.exports = {{ debug: true, POOL_SIZE: {} }}"),
        ("a.go", "const (\n\tPOOL_SIZE  int = {}\n)"),
        ("a.rs", "pub(crate) const POOL_SIZE: usize = {}usize;"),
        ("A.java", "  private static final long POOL_SIZE = {}L;"),
        ("a.h", "#define POOL_SIZE {}"),
        ("a.yaml", "db:\n  POOL_SIZE: {}"),
        ("a.toml", "[db]\nPOOL_SIZE = {}"),
        ("a.json", '{{\n  "POOL_SIZE": {},\n  "x": 1\n}}'),
        (".env", "export POOL_SIZE={}"),
    ],
)
def test_each_way_to_define_one(project, file, code):
    assert outdated(project, "POOL_SIZE is 8", file, code.format(8)) is None

    project.put({file: code.format(16)})

    assert project.memory.list()[0].outdated.startswith("POOL_SIZE is 16")


@pytest.mark.parametrize(
    ("text", "same", "other"),
    [
        ("LIMIT is 30000", "LIMIT = 30_000", "LIMIT = 3_000"),
        ("LIMIT is 30,000", "LIMIT = 3e4", "LIMIT = 30"),
        ("LIMIT is 30k", "LIMIT = 30000", "LIMIT = 40000"),
        ("MASK is 255", "MASK = 0xFF", "MASK = 0xF0"),
        ("TIMEOUT is 30 s", "TIMEOUT = 30000", "TIMEOUT = 45000"),
        ("TIMEOUT is 30", "TIMEOUT = 30000", "TIMEOUT = 60"),
        ("TIMEOUT_MS is 30 seconds", "TIMEOUT_MS = 30 * 1000", "TIMEOUT_MS = 30"),
        ("TTL is 5 minutes", "TTL = 300 * time.Second", "TTL = 5 * time.Second"),
        ("TTL is 2h", "TTL = timedelta(minutes=120)", "TTL = timedelta(days=2)"),
        ("TTL is 500ms", "TTL = Duration::from_millis(500);", "TTL = Duration.ofSeconds(500);"),
        ("TTL is 90 s", 'TTL = "1.5m"', 'TTL = "2m"'),
        ("MAX_UPLOAD is 10 MB", "MAX_UPLOAD = 10 * 1024 * 1024", "MAX_UPLOAD = 25_000_000"),
        ("VAT_RATE is 19%", "VAT_RATE = 0.19", "VAT_RATE = 0.2"),
        ('REGION is "eu-west-1"', "REGION = 'eu-west-1'", "REGION = 'us-east-1'"),
        ("REGION is eu-west-1", "REGION = 'EU_WEST_1'", "REGION = 'eu-west-12'"),
        ("`logLevel` is `debug`", "logLevel = 'debug'", "logLevel = 'info'"),
        ("USE_CACHE is true", "USE_CACHE = 1", "USE_CACHE = False"),
        ("NODE_VERSION is 18", 'NODE_VERSION = "18.2.0"', 'NODE_VERSION = "20.1.0"'),
    ],
)
def test_a_value_in_another_spelling_is_the_same(project, text, same, other):
    assert outdated(project, text, "conf.py", same) is None

    project.put({"conf.py": other})

    assert other.partition(" = ")[2].rstrip(";") in project.memory.list()[0].outdated


@pytest.mark.parametrize(
    "text",
    [
        "MAX_RETRIES was 3",
        "Before the outage, MAX_RETRIES = 3",
        "MAX_RETRIES is at most 3",
        "MAX_RETRIES is 3 at most",
        "MAX_RETRIES is 3 or more",
        "MAX_RETRIES is 3-5",
        "MAX_RETRIES is not 3",
        "MAX_RETRIES <= 3",
        "MAX_RETRIES is 3 in production",
        "If MAX_RETRIES is 0, nothing is sent twice",
        "Set MAX_RETRIES to 0 to debug a request",
        "Run the suite with MAX_RETRIES=0",
        "`MAX_RETRIES=0 pytest` is faster",
        "MAX_RETRIES = 50 overloaded the gateway",
        "We raised MAX_RETRIES from 3 to 10",
        "The upper bound of MAX_RETRIES is 20",
        "MAX_RETRIES is 2 times the pool size",
        "`MAX_RETRIES` is `int`",
        "MAX_RETRIES is read once",
        "A sample:\n```\nMAX_RETRIES = 3\n```",
    ],
)
def test_history_a_limit_or_an_order_states_no_value(project, text):
    assert outdated(project, text, "net.py", "MAX_RETRIES = 10\n") is None


@pytest.mark.parametrize(
    "code",
    [
        "MAX_RETRIES = 10\nif CI:\n    MAX_RETRIES = 1",
        "MAX_RETRIES = 1\nMAX_RETRIES += 2",
        "MAX_RETRIES = 1 + 2",
        "MAX_RETRIES = BASE * 3",
        "MAX_RETRIES = 1\n  * 3",
        "MAX_RETRIES = int(os.environ.get('N', 10))",
        "MAX_RETRIES = 10 if CI else 3",
        "connect(MAX_RETRIES=10)",
        "print('MAX_RETRIES = 10')",
        "# MAX_RETRIES = 10",
        "MAX_RETRIES_SLOW = 10",
    ],
)
def test_code_that_takes_running_says_nothing(project, code):
    assert outdated(project, "MAX_RETRIES is 3", "net.py", code) is None


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DB_PASSWORD", "correcthorse"),
        ("DB_PASSWORD", "493817"),
        ("STRIPE", "sk_live_" + "a1B2" * 6),
        ("DATABASE_URL", "postgres://app:swordfish@db/shop"),
        ("SIGNING_KEY", "plainwords"),
    ],
)
def test_a_credential_in_the_code_is_never_shown(project, name, value):
    stated = "1234" if value.isdigit() else "'none'"

    found = outdated(project, f"{name} is {stated}", ".env", f"{name}={value}\n")

    assert found == f"{name} has another value in .env:1"

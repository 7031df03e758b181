"""Every secret here is made up, and joined at run time so that no scanner takes it for a leak."""

import re
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memroute.text.credentials import Credential, find_credentials, mask
from support import ROOT


def noise(length, alphabet="q7Zk2LmV9xTb4RwN8cHd"):
    return (alphabet * length)[:length]


GITHUB = "gh" + "p_" + noise(36)
PASSWORD = "tr0ub" + "4dor&3"
BEGIN, END = (f"-----{edge} RSA PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))
TOKENS = [
    ("GitHub token", GITHUB),
    ("GitHub token", "github_" + "pat_" + noise(22) + "_" + noise(59)),
    ("GitLab token", "gl" + "pat-" + noise(20)),
    ("AWS access key", "AK" + "IA" + noise(16).upper()),
    ("Google API key", "AI" + "za" + noise(35)),
    ("Slack token", "xo" + "xb-1234567890-" + noise(24)),
    ("Stripe key", "sk_" + "live_" + noise(24)),
    ("OpenAI API key", "sk-" + noise(48)),
    ("OpenAI API key", "sk-" + "proj-" + noise(80)),
    ("Anthropic API key", "sk-" + "ant-api03-" + noise(90)),
    ("npm token", "np" + "m_" + noise(36)),
    ("PyPI token", "py" + "pi-Ag" + noise(70)),
    ("Hugging Face token", "h" + "f_" + noise(34)),
    ("SendGrid key", "S" + "G." + noise(22) + "." + noise(43)),
    ("JSON Web Token", ".".join(["ey" + "J" + noise(17), "ey" + "J" + noise(30), noise(43)])),
]


@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=[kind for kind, _ in TOKENS])
@pytest.mark.parametrize("frame", ["{}", "Use `{}`.", "TOKEN={}", "密钥是{}。", "_{} "])
def test_a_known_format_is_named_and_masked(kind, token, frame):
    assert mask(frame.format(token)) == frame.format(f"[masked {kind}]")


@pytest.mark.parametrize(
    ("frame", "value", "kind"),
    [
        ("postgres://app:{}@db.internal/app", PASSWORD, "password in a URL"),
        ("redis://:{}@cache:6379", "plainwords", "password in a URL"),
        ("Authorization: Bearer {}", noise(32), "bearer token"),
        ("Authorization: Basic {}", noise(24), "basic auth header"),
        ("aws_secret_access_key = {}", noise(40), "AWS secret key"),
        ("https://hooks.slack.com/services/{}", "T01/B02/" + noise(24), "Slack webhook"),
        ("password={}", PASSWORD, "password"),
        ("DB_PASS={} make run", PASSWORD, "password"),
        ("The password is {}.", "hunter" + "2", "password"),
        ("The password for the staging db is `{}`", PASSWORD, "password"),
        ("**Password:** {}", PASSWORD, "password"),
        ('{{"password": "{}"}}', "correct" + "horse", "password"),
        ("DB_PASSWORD={}", "correct" + "horsebattery", "password"),
        ("mysql --password {}", PASSWORD, "password"),
        ("curl -u admin:{} localhost", PASSWORD, "password"),
        ("API_KEY={}", noise(32, "3fa9c07be1"), "secret value"),
        ("client_secret: '{}'", noise(30), "secret value"),
        ("The password for the\r\n  staging db is\r\n  {} for now", PASSWORD, "password"),
        ("The admin password is {}", "velvet-" + "otter-canyon", "password"),
        ("Use {} as the password for the kiosk", PASSWORD, "password"),
        ("The login is admin / {}", PASSWORD, "password"),
        ("mysql -u app -p{} shop", PASSWORD, "password"),
        ("postgres://app:{}@db.shop.io/app", "admin" + "123", "password in a URL"),
        ("https://{}@git.shop.io/api.git", noise(40, "3fa9c07be1"), "token in a URL"),
        ("https://files.shop.io/a?sp=rw&sig={}", noise(43), "signed URL"),
        ("https://chat.shop.io/hooks/{}", noise(26), "webhook"),
        ("The key for the release bot is {}", noise(32, "3fa9c07be1"), "secret value"),
        ("Invoices are sent with {}", "acme_" + noise(32), "secret value"),
    ],
)
def test_a_value_is_known_by_what_stands_before_it(frame, value, kind):
    assert mask(frame.format(value)) == frame.format(f"[masked {kind}]")


@pytest.mark.parametrize(
    "text",
    [
        "Token comes from $API_TOKEN",
        "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "The tenant is 123e4567-e89b-12d3-a456-426614174000",
        "See task-queue-retry-policy-for-background-jobs",
        "sk-learn-compatible-estimators-v2",
        "api_key=<your-key>",
        "OPENAI_API_KEY=sk-" + "x" * 48,
        "gh" + "p_" + "X" * 36,
        "AK" + "IAIOSFODNN7EXAMPLE",
        "password=${DB_PASSWORD}",
        "password: changeme",
        "password: {{ vault_db_password }}",
        "postgres://user:password@host/db",
        "postgres://postgres:postgres@localhost:5432/app",
        "postgres://app:$PGPASS@host",
        "https://registry.internal:4873/@scope/name",
        "http://localhost:3000?email=sam@host.org",
        "token = get_token()",
        "token = fetchOauth2AccessToken(user)",
        "token: refreshTokenFromCookie",
        "secret = settings.OAUTH2_CLIENT_SECRET",
        "password = os.environ['DB_PASSWORD']",
        "password = password2",
        "The password is required",
        "The password is bcrypt-hashed",
        "The password is argon2id-hashed",
        "The password is in 1Password",
        "Minimum password: 12-character",
        "Password: see docs/setup2.md",
        "secret: projects/123456789012/secrets/db",
        "Authorization: Bearer <token>",
        "Use bearer authentication-everywhere",
        "The idempotency key is 123e4567-e89b-12d3-a456-426614174000",
        "postgres://app:admin123@localhost/app",
        "The local store has MINIO_ROOT_PASSWORD=minioadmin",
        "The password is case-sensitive",
        "The ticket about the password is SEC-1042",
        "gh" + "p_" + "a" * 36,
        "api_key=1234567890abcdef",
        "originSessionId: 5c1f9e02-7b3a-4d68-9f41-0a8be6d2c735",
        f"The public signing key is {noise(43)}=",
        f"The cache key is {noise(32, '3fa9c07be1')}",
        f"The token refresh bug came in with {noise(40, '3fa9c07be1')}",
        f"https://docs.shop.io/document/d/{noise(44)}/edit",
        f"| Treasury | `{noise(44)}` |",
        f"https://git.shop.io/api/blob/{noise(40, '3fa9c07be1')}/hooks/run.py",
        f"The file starts with {BEGIN}",
        f"{BEGIN}\n...\n{END}",
    ],
)
def test_ordinary_talk_passes(text):
    assert find_credentials(text) == []
    assert mask(text) == text


def test_a_credential_says_where_it_is_and_never_what():
    assert find_credentials(f"use {GITHUB}") == [Credential(kind="GitHub token", start=4, end=44)]


def test_a_key_block_is_masked_whole_and_keeps_its_lines():
    text = f"key:\r\n{BEGIN}\r\n{noise(64)}\r\n{noise(8)}\r\n{END}\r\nnext"
    assert mask(text) == "key:\r\n[masked private key]\r\n\r\n\r\n\r\nnext"


def test_a_key_block_that_was_cut_short_is_masked():
    assert mask(f"{BEGIN}\n{noise(64)}\nand so on") == "[masked private key]\n\nand so on"


def test_each_of_several_is_masked_once():
    masked = mask(f"https://sam:{GITHUB}@host and password={PASSWORD}")
    assert masked == "https://sam:[masked GitHub token]@host and password=[masked password]"
    assert find_credentials(masked) == []


def test_nine_in_ten_of_the_labelled_sentences_are_judged_right():
    path = ROOT / "bench" / "data" / "credentials-tuning.tsv"
    command = [sys.executable, ROOT / "bench" / "credentials.py", path]
    said = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    shares = dict(re.findall(r"^(caught|refused) (\S+)", said, re.MULTILINE))

    assert float(shares["caught"]) >= 0.9 and float(shares["refused"]) <= 0.1


@given(st.text(), st.text())
def test_no_surroundings_hide_a_token(before, after):
    text = f"{before} {GITHUB} {after}"
    assert GITHUB not in mask(text)
    assert mask(text).count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "piece",
    [
        *("a", "sk-", "eyJ", "eyJ_", "SG.", "://a:", "password=", "token=a", "bearer ", BEGIN),
        *("://hook/@", "mysql ", "login a", "?a-", "password for a\n", noise(20) + " "),
    ],
)
def test_a_long_text_is_scanned_quickly(piece):
    started = time.process_time()
    mask("secret=" + piece * (200_000 // len(piece)))
    assert time.process_time() - started < 3

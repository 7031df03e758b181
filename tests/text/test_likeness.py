import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memroute.text.compare.conflicts import conflict_score
from memroute.text.compare.repeats import is_repeat, repeat_key
from support import ROOT

DATA = ROOT / "bench" / "data"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We use JWT tokens for auth", "we use  jwt tokens for auth."),
        ("Always use prisma singleton", "ALWAYS USE THE PRISMA SINGLETON!"),
        ("Blocked on API integration", "Still blocked on the API integration"),
        ("Don't mock the database", "do not mock databases"),
        ("We can’t deploy on Fridays", "We cannot deploy on Friday"),
        ("Use tabs, not spaces", "Use tabs not spaces"),
        ("Use tabs — not spaces", "Use tabs - not spaces"),
        ("Delete merged branches", "delete a merged branch"),
        ("Sign the cookies", "sign cookie"),
        ("Retry the queries", "retry the query"),
        ("I prefer small PRs", "Note: i prefer small prs, please"),
        ("Uploads stop at 10MB", "uploads stop at 10 mb"),
        ("Run `make db`, then `make test`.", "Run make db then make test"),
        ("The site runs on Next.js", "the site runs on next.js"),
        ("数据库迁移必须先备份。", "数据库迁移 必须先备份"),
        ("用Redis做缓存", "用 redis 做缓存！"),
        ("Не деплоить в пятницу", "не деплоить в ПЯТНИЦУ."),
        ("caf\u00e9 menu", "cafe\u0301 menu"),
        ("🚀 🎉", " 🚀  🎉 "),
    ],
)
def test_harmless_differences_make_a_repeat(old, new):
    assert repeat_key(old) == repeat_key(new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Written in C", "Written in C++"),
        ("Written in C++", "Written in C#"),
        ("Alert when load < 5", "Alert when load > 5"),
        ("Check a != b", "Check a = b"),
        ("Pass -f to grep", "Pass -F to grep"),
        ("Wait 1.5 seconds", "Wait 15 seconds"),
        ("Wait .5 seconds", "Wait 5 seconds"),
        ("Limit is 1,500", "Limit is 1.500"),
        ("Offset is -5", "Offset is 5"),
        ("Offset is 7 - 5", "Offset is 7 5"),
        ("Link speed is 10 Mb", "Link speed is 10 MB"),
        ("Limit is 5m", "Limit is 5M"),
        ("Limit is 5 m", "Limit is 5 ms"),
        ("Friday deploys are allowed", "Friday deploys are not allowed"),
        ("No, deploy on Friday", "No deploy on Friday"),
        ("The cache is shared", "The cache was shared"),
        ("The cache is shared", "The cache is shared?"),
        ("Billing calls auth", "Auth calls billing"),
        ("Go with plan A", "Go with plan"),
        ("A few tests are flaky", "Few tests are flaky"),
        ("Use HTTP", "Use HTTPS"),
        ("Use ldap", "Use ldaps"),
        ("Read the user table", "Read the users table"),
        ("Call get_user", "Call get_users"),
        ("Call getUser", "Call getUsers"),
        ("Map it to OrderItem", "Map it to OrderItems"),
        ("Ask Marie", "Ask Mary"),
        ('Send "Bearer"', 'Send "bearer"'),
        ("Send userId", "Send userID"),
        ("Write Id, not ID", "Write ID, not Id"),
        ("Rename user to users", "Rename users to user"),
        ("Run `Make`", "Run `make`"),
        ("Run git add .", "Run git add"),
        ("Format with %m", "Format with %M"),
        ("Ask José", "Ask Jose"),
        ("Size is 10²", "Size is 102"),
        ("必须备份", "不必须备份"),
        ("端口1、2", "端口12"),
        ("🚀", "🎉"),
        ("!!!", "..."),
        ("the", "a"),
    ],
)
def test_any_other_difference_makes_a_new_entry(old, new):
    assert repeat_key(old) != repeat_key(new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Friday deploys are allowed", "Friday deploys are not allowed"),
        ("Pool size is 10", "Pool size is 20"),
        ("We use JWT, not session cookies", "We use session cookies, not JWT"),
        ("We use Postgres", "We use MySQL"),
        ("Use npm", "Use pnpm"),
        ("The engine is written in C", "The engine is written in C++"),
        ("Marta owns billing", "Deniz owns billing"),
        ("Unit tests run with Jest", "We replaced Jest with Vitest"),
        ("The proxy rejects large uploads", "Large uploads are rejected by the proxy"),
        ("连接池大小是10", "连接池大小是20"),
        ("Деплой в пятницу разрешён", "Деплой в пятницу не разрешён"),
    ],
)
def test_a_contradiction_or_restatement_scores(old, new):
    assert conflict_score(old, new) > 0


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Access tokens expire after 15 minutes", "Refresh tokens expire after 30 days"),
        ("TODO add metrics to the scheduler", "TODO add metrics to the exporter"),
        ("Don't mock the clock in browser tests", "Mock the clock in unit tests"),
        ("Terraform manages the VPC", "Terraform also manages DNS"),
        ("Never log names", "Never log tokens"),
        ("Use tabs", "Use Postgres for the ledger"),
        ("", ""),
    ],
)
def test_facts_that_stand_side_by_side_do_not_score(old, new):
    assert conflict_score(old, new) == 0


def test_the_closer_text_scores_higher():
    new = "The worker pool size is 20"
    assert conflict_score("The worker pool size is 10", new) > conflict_score("Pool size: 10", new)


@pytest.mark.parametrize("path", sorted(DATA.glob("pairs*.jsonl")), ids=lambda path: path.name)
def test_model_labelled_pairs_meet_the_targets(path):
    alike, distinct = [], []
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        repeat = repeat_key(row["old"]) == repeat_key(row["new"])
        assert not repeat or row["relation"] == "same"
        noticed = repeat or conflict_score(row["old"], row["new"]) > 0
        (distinct if row["relation"] == "distinct" else alike).append(noticed)
    assert sum(alike) / len(alike) >= 0.8
    assert sum(distinct) / len(distinct) <= 0.35


@given(st.text(), st.text())
def test_any_text_can_be_compared(old, new):
    assert repeat_key(f" {old}\n") == repeat_key(old)
    assert 0 <= conflict_score(old, new) <= 1


@pytest.mark.parametrize("piece", ["a", "1", "a ", "1.", "`", "备", "aB", "!"])
def test_a_long_text_is_compared_quickly(piece):
    text = piece * 100_000
    started = time.process_time()
    assert repeat_key(text + " x") != repeat_key(text + " y")
    conflict_score(text, text)
    assert time.process_time() - started < 3


def test_a_final_s_tells_two_names_apart():
    assert not is_repeat("Ask Robert about billing", "Ask Roberts about billing")
    assert is_repeat("Ask Robert about invoices", "ask robert about the invoice")

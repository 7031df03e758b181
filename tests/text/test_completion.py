import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memroute.text.compare.completion import announces_completion
from memroute.text.compare.marks import without_mark
from memroute.text.compare.matching import match_work
from support import ROOT

DATA = ROOT / "bench" / "data"


@pytest.mark.parametrize(
    "text",
    [
        "FIXED the API integration",
        "api integration done",
        "The backfill is complete.",
        "Completed the backfill",
        "COMPLETE: backfill",
        "complete: backfill",
        "**DONE** backfill",
        "[shipped] dark mode",
        "We've resolved login timeouts",
        "Sam closed #12",
        "I'm done with the audit",
        "got the importer fixed",
        "fixed rate limiting on signup",
        "The backfill is 100% done",
        "The backfill is done, can we drop the column?",
        "The crash after logout is fixed",
        "Emails not sending is fixed",
        "FIXED: spinner still shows after logout",
        "DONE: retry when the upload fails",
        "Fixed the bug where users can't log in",
        "Login is fixed but signup is not done",
        "The leak is fixed in v2.1",
        "数据库迁移DONE",
        "finished the API integration",
        "Wrapped up the audit",
        "The parser PR got merged",
    ],
)
def test_finished_work_is_announced(text):
    assert announces_completion(text)


@pytest.mark.parametrize(
    "text",
    [
        "Not done yet",
        "The importer isn’t fixed",
        "The importer has not yet been fully fixed",
        "None of the importers are done",
        "The importer is almost done",
        "The importer is 80% complete",
        "3 of 5 importers done",
        "Fixed half of the lint errors",
        "The importer is done except for dates",
        "The importer will be shipped on Monday",
        "Need to get the importer fixed",
        "The importer is yet to be done",
        "Can't get the importer fixed",
        "Done some work on the importer",
        "The importer is fixed on staging but not in production",
        "Complete the importer",
        "TODO: complete the importer",
        "Once the importer is done we can launch",
        "Launch after the importer is shipped",
        "Notify Sam when DONE",
        "Is the importer fixed",
        "importer fixed?",
        "Thought it was fixed but it's back",
        "Fixed the importer, but it still fails",
        "The importer was fixed and then reverted",
        "The importer is probably fixed",
        "Use a fixed-width font",
        "Charge a fixed amount",
        "Invoices use fixed rates",
        "The pool is fixed at 10",
        "The office is closed",
        "Orders marked as shipped get an email",
        "Completed orders are archived",
        "Auth is done with JWT",
        "Always delete the branch when done",
        "Call `done()` or is_closed",
        "The importer is incomplete",
        "I haven't finished the importer",
        "Finished debugging the importer",
        "The importer seems fixed",
        "The importer is done, pending review",
        "The import job finished in 4 minutes",
        "Merged main into the importer branch",
        "We landed on Postgres",
        "",
    ],
)
def test_other_uses_of_a_signal_announce_nothing(text):
    assert not announces_completion(text)


@pytest.mark.parametrize(
    "line",
    [
        "DONE: port the driver",
        "DONE port the driver",
        "DONE - port the driver",
        "DONE 2026-12-01: port the driver",
        "✅ DONE: port the driver",
        "[DONE] port the driver",
        "**DONE** port the driver",
        "**DONE:** port the driver",
        "port the driver — DONE",
        "port the driver DONE",
        "port the driver DONE.",
        "port the driver **COMPLETED**",
        "port the driver (FIXED)",
        "port the driver (FIXED in #12)",
        "port the driver [CLOSED]",
        "port the driver -> SHIPPED",
        "port the driver - RESOLVED 2026-12-01",
        "port the driver: FIXED in abc123",
        "port the driver — FIXED, it was the clock",
        "DONE: port the driver (SHIPPED)",
    ],
)
def test_a_mark_is_taken_off(line):
    assert without_mark(line) == "port the driver"


@pytest.mark.parametrize(
    ("line", "rest"),
    [
        ("~~port the driver~~ SHIPPED", "~~port the driver~~"),
        ("DONE: handle the CLOSED state", "handle the CLOSED state"),
        ("DONE: --force is ignored", "--force is ignored"),
        ("Blocked on the API - DONE", "Blocked on the API"),
        ("crash when saving FIXED", "crash when saving"),
        ("数据库迁移DONE", "数据库迁移"),
        ("DONE：数据库迁移", "数据库迁移"),
    ],
)
def test_the_rest_of_the_line_is_kept(line, rest):
    assert without_mark(line) == rest


@pytest.mark.parametrize(
    "line",
    [
        "port the driver: NOT DONE",
        "NOT DONE: port the driver",
        "port the driver (not yet DONE)",
        "port the driver - 50% DONE",
        "port the driver - DONE?",
        "port the driver - DONE, except for DMA",
        "port the driver - DONE by Friday",
        "FIXED-width columns",
        "handle the CLOSED state",
        "CLOSED state is not handled",
        "add the states OPEN, CLOSED",
        "move tickets to DONE",
        "need to get login FIXED",
        "notify when DONE",
        "deploy once the backfill is COMPLETE",
        "port the driver - done",
        "rename `DONE`",
        "`DONE` is misspelt",
        "grep for `status: DONE in logs`",
        "set status=DONE",
        "ABANDONED",
        "DONE",
        "**DONE**",
    ],
)
def test_other_capitals_are_no_mark(line):
    assert without_mark(line) is None


@given(st.lists(st.sampled_from(["DONE", "FIXED", "x", " ", ":", "-", "(", ")", "**", "`", "in"])))
def test_taking_a_mark_off_leaves_text_and_no_mark(pieces):
    rest = without_mark("".join(pieces))
    assert rest is None or (rest.strip() and without_mark(rest) is None)


WORK = [
    "Blocked on API integration",
    "Upgrade Node to 22",
    "Add rate limiting to signup",
    "Waiting on Swiss VAT rates",
    "Waiting on Norway VAT rates",
    "Search",
    "Search filters",
    "修复登录页面崩溃",
    "決済APIのタイムアウトを直す",
    "결제 모듈 테스트 작성",
]


@pytest.mark.parametrize(
    ("text", "closes"),
    [
        ("FIXED the API integration", 0),
        ("api integration", 0),
        ("API integraton: done", 0),
        ("The node upgrade is complete, rate limiting on signup is next", 1),
        ("Fixed the API integration by upgrading Node", 0),
        ("Norway VAT resolved", 4),
        ("search shipped", 5),
        ("search filters shipped", 6),
        ("DONE: 登录页面的崩溃", 7),
        ("決済APIタイムアウト FIXED", 8),
        ("결제 모듈 테스트를 DONE", 9),
        ("Node 20 upgrade done", None),
        ("DONE: rate limiting for login", None),
        ("VAT rates for Sweden resolved", None),
        ("The design for search filters is done", None),
        ("Fixed the API integration and the Node upgrade", None),
        ("Fixed a typo, now on to the API integration", None),
        ("API integration tests done", None),
        ("FIXED 支付页面崩溃", None),
        ("DONE", None),
        ("Node upgrade done on staging", None),
        ("Shipped a workaround for the API integration", None),
        ("API integration is done for reads, writes are next", None),
        ("Removed rate limiting on signup, done", None),
    ],
)
def test_only_the_item_that_is_clearly_meant_matches(text, closes):
    assert match_work(text, WORK)[0] == closes


@pytest.mark.parametrize("deed", ["Document", "Write tests for", "Deploy", "Remove"])
def test_finishing_a_thing_leaves_what_is_to_be_done_to_it(deed):
    assert match_work("Fixed the search API", [f"{deed} the search API"]) == (None, [0])
    assert match_work("search API", [f"{deed} the search API"]) == (0, [0])


def test_a_products_name_matches_in_any_letter_case():
    assert match_work("fixed the flaky oauth test", ["Fix flaky OAuth refresh test"])[0] == 0


def test_a_tie_lists_the_candidates_best_first():
    assert match_work("VAT rates resolved", WORK) == (None, [3, 4, 2])
    assert match_work("search", ["Search", "search"]) == (None, [0, 1])


def test_an_unrelated_text_has_no_candidates():
    assert match_work("Fixed the printer", WORK) == (None, [])
    assert match_work("Fixed the printer", []) == (None, [])


def test_an_item_matches_its_own_text():
    assert match_work("🚀", ["🎉", "🚀"]) == (1, [1])


@pytest.mark.parametrize("path", sorted(DATA.glob("closing*.jsonl")), ids=lambda path: path.name)
def test_model_labelled_rows_meet_the_targets(path):
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    right = wrong = 0
    for row in rows:
        announced = announces_completion(row["text"])
        closed = match_work(row["text"], row["open"])[0] if announced else None
        right += closed == row["closes"]
        wrong += closed not in (None, row["closes"])
    assert right / len(rows) >= 0.9
    assert wrong <= len(rows) / 50


@given(st.text(), st.lists(st.text(), max_size=3))
def test_any_text_can_be_matched(text, items):
    match, candidates = match_work(f"DONE {text}", items)
    assert match is None or match == candidates[0]
    assert set(candidates) <= set(range(len(items)))


@pytest.mark.parametrize("piece", ["not done ", "DONE ", " ", "fully ", "but ", "(", "done, ", "a"])
def test_a_long_text_is_read_quickly(piece):
    text = f"x {piece * 30_000} DONE"
    started = time.process_time()
    announces_completion(text)
    announces_completion(text[-900:])
    without_mark(text)
    match_work(text, [text, *WORK])
    assert time.process_time() - started < 3

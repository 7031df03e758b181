"""Holding an edit that was read from excerpts to the index's rows, and moving those below it."""

import sqlite3

from memroute.markdown.excerpts import Edit
from memroute.model.entry import StoredEntry
from memroute.model.results import Problem
from memroute.store.index import rows
from memroute.store.index.hazards import problems_of
from memroute.text.compare.repeats import repeat_hash
from memroute.text.wrapping import normal_form

_IN_FILE = "store = ? AND file = ?"


def confirms(db: sqlite3.Connection, edit: Edit) -> bool:
    """Tell whether the excerpts read as the whole file does, of which the rows were made."""
    where = (edit.before.store.folder, edit.before.file)
    within = (
        "SELECT line, data FROM entries CROSS JOIN facts USING (row)"
        f" WHERE {_IN_FILE} AND line > ? AND line <= ? ORDER BY line"
    )
    for stretch in edit.stretches:
        stored = db.execute(within, (*where, stretch.lines.start, stretch.lines.stop)).fetchall()
        if stored != [(item.line, rows.encode(item)) for item in stretch.before]:
            return False
        twins = (twin for item in (*stretch.before, *stretch.after) for twin in _twins(db, item))
        if any(twin.line - 1 not in stretch.lines for twin in twins):
            return False
    return True


def _twins(db: sqlite3.Connection, item: StoredEntry) -> list[StoredEntry]:
    """Find the same words under the same heading, which a typed entry's id counts."""
    sql = (
        f"{rows.SELECT} WHERE (repeat = ? OR key = ?) AND NOT (has_id AND ?)"
        " AND +store = ? AND +file = ?"
    )
    values = (repeat_hash(item.text), item.key, item.has_id, item.store, item.file)
    alike = rows.decode_all(db.execute(sql, values))
    return [other for other in alike if normal_form(other.heading) == normal_form(item.heading)]


def shift_rows(db: sqlite3.Connection, edit: Edit) -> None:
    """Move the rows between the stretches to their new lines, and those within them to line 0."""
    where = {"store": edit.before.store.folder, "file": edit.before.file}
    move = (
        "UPDATE entries SET line = CASE WHEN line > :stop THEN line + :shift ELSE 0 END"
        " WHERE store = :store AND file = :file AND line > :start AND (:shift OR line <= :stop)"
    )
    done = 0  # how far the stretches above have moved this one
    for stretch in edit.stretches:
        lines = {"start": stretch.lines.start + done, "stop": stretch.lines.stop + done}
        db.execute(move, {**where, **lines, "shift": stretch.shift - done})
        done = stretch.shift


def shifted_problems(db: sqlite3.Connection, edit: Edit) -> list[Problem] | None:
    """Give the file's problems at their new lines, or None if the edit may have changed them."""

    def shifted(problems: list[Problem]) -> list[Problem]:
        return [problem.replace(line=problem.line + _shift(edit, problem)) for problem in problems]

    known = problems_of(edit.before)
    if any(problem.line - 1 in each.lines for problem in known for each in edit.stretches):
        return None
    if shifted(known) != problems_of(edit.after):
        return None
    where = (edit.before.store.folder, edit.before.file)
    (stored,) = db.execute(f"SELECT problems FROM files WHERE {_IN_FILE}", where).fetchone()
    return shifted([Problem(**problem) for problem in rows.from_json(stored or "[]")])


def _shift(edit: Edit, problem: Problem) -> int:
    above = (each.shift for each in reversed(edit.stretches) if problem.line > each.lines.stop)
    return next(above, 0)

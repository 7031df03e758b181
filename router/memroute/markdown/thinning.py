"""Cutting two versions of a long list down to little more than the bullets that differ.

`partial.py` spares the parser, but still looks at each line, which is too slow for a whole history.
"""

_HEADING, _BULLET = b"\n#", b"\n- "


def without_common_bullets(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Drop the bullets that both versions have under one heading, and sections that are the same.

    Nothing is dropped if the frontmatter has changed or a heading has gone, as any bullet may then
    read differently.
    """
    before, after = (
        [section.split(_BULLET) for section in raw.split(_HEADING)] for raw in (old, new)
    )
    theirs, ours = _by_heading(before), _by_heading(after)
    if before[0][0] != after[0][0] or not theirs.keys() <= ours.keys():
        return old, new
    if (len(theirs), len(ours)) != (len(before), len(after)):  # one heading stands twice
        return old, new
    is_flat = b"\n###" not in old and b"\n###" not in new  # so no section heads another
    topics = {parts[0]: parts for parts in after if is_flat and parts[0].startswith(b"# ")}
    same = {p[0] for p in before if p == topics.get(p[0]) and all(map(_is_only_a_bullet, p))}
    common = {
        heading: {bullet for bullet in bullets & ours[heading] if _is_only_a_bullet(bullet)}
        for heading, bullets in theirs.items()
    }

    def thinned(sections: list[list[bytes]]) -> bytes:
        return _HEADING.join(
            _BULLET.join([part for part in parts if part not in dropped])
            for parts in sections
            if parts[0] not in same
            for dropped in [common.get(parts[0].rstrip(), ())]
        )

    return thinned(before), thinned(after)


def _by_heading(sections: list[list[bytes]]) -> dict[bytes, set[bytes]]:
    """Map headings to their bullets. The last stays out: it shows where its list ends."""
    return {heading.rstrip(): set(bullets[:-1]) for heading, *bullets in sections}


def _is_only_a_bullet(part: bytes) -> bool:
    """Tell whether what lies between two bullets' dashes is one line, or one that is wrapped."""
    if b"\n" not in part:
        return True
    lines = part.splitlines()[1:]
    return b"```" not in part and not any(line[:1].strip() for line in lines)

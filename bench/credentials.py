"""How many made-up secrets the credential check catches, and how many harmless texts it refuses.

Usage, with memroute installed or PYTHONPATH=router:

    python bench/credentials.py bench/data/credentials-held-out.tsv

A row is `secret` or `harmless`, a tab, and a sentence. Its values are made up here, 20 times over:
«h40» is 40 hex digits, and «chosen» a password as a person would choose it.
"""

import random
import re
import string
import sys
import uuid
from collections import Counter
from pathlib import Path

from memroute.text.credentials import mask

ROUNDS = 20
_PLAIN = string.ascii_letters + string.digits
_ALPHABETS = {
    "a": _PLAIN,
    "b": _PLAIN + "+/",
    "u": _PLAIN + "-_",
    "d": string.digits,
    "h": "0123456789abcdef",
    "H": "0123456789ABCDEF",
    "l": string.ascii_lowercase + string.digits,
    "U": string.ascii_uppercase + "234567",
    "x": string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)",
}
_CHOSEN = ("{W}{n}!", "{W}{n}{w}", "{w}{n}{n}", "{W}#{w}{n}", "{W}@20{n}", "{W}_{w}{n}$")


def made_up(shape: str, rng: random.Random) -> str:
    def word() -> str:
        return "".join(rng.choice("bcdfghlmnprstw") + rng.choice("aeiou") for _ in range(3))

    if shape == "word":
        return word()
    if shape == "guid":
        return str(uuid.UUID(int=rng.getrandbits(128), version=4))
    if shape == "chosen":
        return rng.choice(_CHOSEN).format(W=word().title(), w=word(), n=rng.randrange(10, 99))
    return "".join(rng.choices(_ALPHABETS[shape[0]], k=int(shape[1:])))


def is_judged_right(label: str, sentence: str, rng: random.Random) -> bool:
    """A secret counts as caught when its longest value is masked."""
    parts = re.split("«(.*?)»", sentence.replace(r"\n", "\n"))
    parts[1::2] = values = [made_up(shape, rng) for shape in parts[1::2]]
    text = "".join(parts)
    return max(values, key=len) not in mask(text) if label == "secret" else mask(text) == text


def main(path: str) -> None:
    rng = random.Random(0)
    rows = [line.split("\t") for line in Path(path).read_text(encoding="utf-8").splitlines()]
    wrong: Counter[str] = Counter()
    for label, sentence in rows:
        if misses := sum(not is_judged_right(label, sentence, rng) for _ in range(ROUNDS)):
            print(f"wrong {misses:2} of {ROUNDS}: {label}: {sentence}")
            wrong[label] += misses
    total = Counter(label for label, _ in rows)
    share = {label: wrong[label] / total[label] / ROUNDS for label in total}
    print(f"caught {1 - share['secret']:.2f} of {total['secret']} secrets")
    print(f"refused {share['harmless']:.2f} of {total['harmless']} harmless texts")


if __name__ == "__main__":
    main(sys.argv[1])

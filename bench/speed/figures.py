"""What a measurement leaves: its samples, or the reason why it has none."""

from __future__ import annotations

import math
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")
_FEWEST_SAMPLES = 3


class FailedError(Exception):
    """A call did not do its job, so its time means nothing."""


class CappedError(Exception):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"over {seconds:g} s")
        self.seconds = seconds


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise FailedError(complaint)


@dataclass
class Figure:
    """Seconds, or bytes."""

    samples: list[float] = field(default_factory=list)
    over: float | None = None
    failure: str = ""
    note: str = ""

    @property
    def median(self) -> float:
        """Of a capped figure, the least that it could be."""
        return self.over or statistics.median(self.samples)

    @property
    def p95(self) -> float:
        return sorted(self.samples)[math.ceil(0.95 * len(self.samples)) - 1]


class Figures(defaultdict[str, Figure]):
    """One system's figures, by name."""

    def __init__(self, system: str) -> None:
        super().__init__(Figure)
        self.system = system

    def add(self, name: str, sample: float) -> None:
        self[name].samples.append(sample)

    def times_yardstick(self, name: str) -> float:
        """The median ratio to the yardstick. They took turns, so each pair saw one machine."""
        pairs = zip(self[name].samples, self[f"{name} yardstick"].samples, strict=True)
        return statistics.median(own / yardstick for own, yardstick in pairs)

    @contextmanager
    def measuring(self, *names: str) -> Iterator[None]:
        """One bad call voids these figures, and the run goes on."""
        say(f"{self.system}: {', '.join(names)}")
        try:
            yield
        except CappedError as error:
            self.update({name: Figure(over=error.seconds) for name in names})
        except FailedError as error:
            self.void(str(error), *names)

    def void(self, cause: str, *names: str) -> None:
        say(f"{self.system}: {cause}")
        self.update({name: Figure(failure=cause) for name in names})


def within(seconds: float, inputs: Sequence[T]) -> Iterator[T]:
    """Fewer samples of a slow call, so that it can't hold up the run."""
    start = time.monotonic()
    for done, value in enumerate(inputs):
        spent = time.monotonic() - start
        if spent > (seconds if done >= _FEWEST_SAMPLES else 1.5 * seconds):
            return
        yield value


def say(progress: str) -> None:
    print(time.strftime("%H:%M:%S"), progress, file=sys.stderr, flush=True)

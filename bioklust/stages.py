"""Progress and timings of an analysis."""

import time
from collections.abc import Callable

Progress = Callable[[str, float], None]


class Stages:
    def __init__(self, progress: Progress | None) -> None:
        self.timings: dict[str, float] = {}
        self._progress = progress or (lambda stage, fraction: None)
        self._name, self._started, self._from, self._to = "", time.perf_counter(), 0.0, 0.0

    def begin(self, name: str, until: float) -> None:
        """`until` is the share of the whole that is done when this stage ends."""
        self.end()
        self._name, self._from, self._to = name, self._to, until
        self.advance(0)

    def advance(self, share: float) -> None:
        self._progress(self._name, self._from + share * (self._to - self._from))

    def end(self) -> None:
        now = time.perf_counter()
        if self._name:
            self.timings[self._name] = round(now - self._started, 3)
        self._started = now

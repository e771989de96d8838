"""Measuring a call, or a whole command."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import psutil

T = TypeVar("T")
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BIOKLUST_THREADS"], "1")

# A child's peak memory starts from its parent's, so a small process starts the command.
_STARTER = """
import contextlib, resource, subprocess, sys, time
started = time.perf_counter()
with contextlib.suppress(subprocess.TimeoutExpired):
    subprocess.run(sys.argv[2:], stdout=subprocess.DEVNULL, check=True, timeout=float(sys.argv[1]))
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024)
"""


@dataclass
class Cost:
    cpu: float
    wall: float
    megabytes: float = float("nan")

    def __str__(self) -> str:
        return f"{self.cpu:.1f}, {self.wall:.1f}, {self.megabytes:,.0f}"


def timed(work: Callable[..., T], *arguments: object) -> tuple[T, float]:
    """What a call returns, and its CPU seconds."""
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def best_of(runs: int, call: Callable[[], object]) -> Cost:
    costs = []
    for _ in range(runs):
        cpu, wall = time.process_time(), time.perf_counter()
        call()
        costs.append(Cost(time.process_time() - cpu, time.perf_counter() - wall))
    return Cost(min(cost.cpu for cost in costs), min(cost.wall for cost in costs))


def command_cost(command: Sequence[object], most_seconds: float = 86_400) -> Cost:
    """On one thread, start-up included. Peak memory is as Linux counts it."""
    starter = [sys.executable, "-c", _STARTER, *map(str, [most_seconds, *command])]
    return Cost(*map(float, subprocess.check_output(starter, env=os.environ | ONE_THREAD).split()))


def server_cost(pid: int, call: Callable[[], object]) -> Cost:
    """The CPU time of all a server's processes during a call, and the memory of the largest, sampled."""

    def read(figure: Callable[[psutil.Process], float]) -> list[float]:
        found = []
        for process in (root := psutil.Process(pid), *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                found.append(figure(process))
        return found

    def cpu() -> float:
        return sum(read(lambda process: sum(process.cpu_times()[:4])))  # with that of children who have ended

    def watch() -> None:
        while not done.wait(0.1):
            sizes.extend(read(lambda process: process.memory_info().rss / 2**20))

    before, sizes, done = cpu(), [0.0], threading.Event()
    threading.Thread(target=watch, daemon=True).start()
    wall = best_of(1, call).wall
    done.set()
    return Cost(cpu() - before, wall, max(sizes))

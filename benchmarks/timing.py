"""Measuring a call, or a whole command."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass
class Cost:
    cpu: float
    wall: float
    megabytes: float = float("nan")


def best_of(runs: int, call: Callable[[], object]) -> Cost:
    costs = []
    for _ in range(runs):
        cpu, wall = time.process_time(), time.perf_counter()
        call()
        costs.append(Cost(time.process_time() - cpu, time.perf_counter() - wall))
    return Cost(min(cost.cpu for cost in costs), min(cost.wall for cost in costs))


def command_cost(command: Sequence[object], threads: int = 1) -> Cost:
    """Start-up included. Peak memory is as Linux counts it."""
    limits = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BIOKLUST_THREADS"], str(threads))
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), env=os.environ | limits, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024)

"""Measuring a call, or a whole command."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

# A child's peak memory starts from its parent's, so a small process starts the command.
_STARTER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024)
"""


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
    printed = subprocess.check_output([sys.executable, "-c", _STARTER, *map(str, command)], env=os.environ | limits)
    return Cost(*map(float, printed.split()))

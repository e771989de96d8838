"""A hosted server under load: python -m benchmarks.load [--users 20] [--analyses 200] [--large 100000]

Users submit small analyses through the API, each waiting for one before the next, while a large analysis runs and a
visitor opens pages. The server is that of the tests, with its default limits. Exits with 1 if an analysis fails, a
response is a 5xx, or the 95th percentile of pages is over three times the idle server's.
"""

import argparse
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import numpy as np

from benchmarks.cases import simulated
from tests.hosted.stack import Person, Stack

IDLE_SECONDS = 20
POLL_SECONDS = 2
SIGN_UPS_A_MINUTE = 20  # from one address: django-allauth's limit


def fasta(count: int, length: int = 500, prefix: str = "s") -> str:
    sequences = simulated(count, length, "ACGT", 4, 0.1).sequence
    return "".join(f">{prefix}{row}\n{letters}\n" for row, letters in enumerate(sequences))


def wait(person: Person, analysis: str) -> str:
    while (state := person.poll(analysis)["state"]) in ("queued", "running"):
        time.sleep(POLL_SECONDS)
    return state


def browse(person: Person, pages: list[str], stop: threading.Event) -> list[float]:
    """Seconds for each page, at about five a second."""
    seconds = []
    for page in cycle(pages):
        started = time.perf_counter()
        person.get(person.stack.url + page)
        seconds.append(time.perf_counter() - started)
        if stop.wait(0.2):
            break
    return seconds


def sign_up(stack: Stack, count: int, statuses: list[int]) -> list[Person]:
    people = []
    for number in range(count):
        if number and number % SIGN_UPS_A_MINUTE == 0:
            time.sleep(60)
        people.append(Person(stack))
        people[-1].hooks["response"].append(lambda response, **_: statuses.append(response.status_code))
    return people


def measure(stack: Stack, users: int, analyses: int, large: int) -> bool:
    statuses: list[int] = []
    visitor, hog, *people = sign_up(stack, users + 2, statuses)
    first = visitor.submit(fasta(50))
    wait(visitor, first)
    dataset = hog.upload("large.fasta", fasta(large, 1400))

    pages, stop = ["/", "/history/", "/files/", f"/analyses/{first}/", "/help/"], threading.Event()
    for seconds in (IDLE_SECONDS / 4, IDLE_SECONDS):  # the first round only warms the server
        threading.Timer(seconds, stop.set).start()
        idle = browse(visitor, pages, stop)
        stop.clear()

    def keep_a_large_one_running() -> list[str]:
        states = []
        while not (states and stop.is_set()):
            states.append(wait(hog, hog.api("POST", "analyses", json={"datasets": [dataset]}).json()["id"]))
        return states

    def work(user: int) -> list[str]:
        person = people[user]
        return [wait(person, person.submit(fasta(50, prefix=f"n{each}-"))) for each in range(user, analyses, users)]

    with ThreadPoolExecutor(users + 2) as pool:
        large_ones, busy = pool.submit(keep_a_large_one_running), pool.submit(browse, visitor, pages, stop)
        started = time.perf_counter()
        try:
            states = Counter(state for ends in pool.map(work, range(users)) for state in ends)
        finally:
            stop.set()
        elapsed = time.perf_counter() - started

    faults, (quiet, loaded) = sum(status >= 500 for status in statuses), map(p95, (idle, busy.result()))
    print(f"small analyses: {dict(states)} in {elapsed:.0f} s; large: {dict(Counter(large_ones.result()))}")
    print(f"responses: {len(statuses):,}, of which 5xx: {faults}")
    print(f"p95 of pages: idle {quiet:.0f} ms, loaded {loaded:.0f} ms, {loaded / quiet:.1f} times")
    return {*states, *large_ones.result()} == {"done"} and not faults and loaded <= 3 * quiet


def p95(seconds: list[float]) -> float:
    return 1000 * float(np.percentile(seconds, 95))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--analyses", type=int, default=200)
    parser.add_argument("--large", type=int, default=100_000, help="sequences in the large analysis")
    arguments = parser.parse_args()
    with Stack() as running:
        sys.exit(not measure(running, **vars(arguments)))

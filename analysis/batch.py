"""Run one function over many photographs, a process to a core, with a progress bar."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from multiprocessing import get_context
from typing import TypeVar

from tqdm import tqdm

from analysis.pipeline import use_one_thread

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_WORTH_A_PROCESS = 8


class BatchError(RuntimeError):
    """A process died, so the batch cannot be finished."""


def run(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    jobs: int | None = None,
    description: str = "",
) -> Iterator[Result]:
    """Yield `function(item)` in order. Progress goes to standard error.

    Without `jobs`, use every core that has enough work to repay starting a process.
    """
    jobs = min(jobs or min(cores(), len(items) // _ITEMS_WORTH_A_PROCESS), len(items))
    use_one_thread()
    results = _in_processes(function, items, jobs) if jobs > 1 else map(function, items)
    progress = tqdm(results, description, total=len(items), unit="image", mininterval=0.5)
    try:
        yield from progress
    except BrokenExecutor as error:
        raise BatchError("A process was killed, perhaps for memory: try fewer --jobs.") from error


def _in_processes(
    function: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> Iterator[Result]:
    """Only a few items are queued at once, so memory is flat and Ctrl-C stops at once."""
    with ProcessPoolExecutor(jobs, get_context("spawn"), initializer=use_one_thread) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 3 * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def cores() -> int:
    """Those that this process may use, which in a container can be fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

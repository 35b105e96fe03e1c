"""The command's help, and the time from `sightline serve` to a healthy service."""

import statistics
import subprocess
import time
from contextlib import suppress

import psutil
import requests

from benchmarks.harness import Bench
from benchmarks.harness.bench import SIGHTLINE
from tests.stack.servers import free_port, wait_for

STARTS = 3


def run(bench: Bench) -> None:
    bench.command("sightline --help", "--help", repeats=9, target=0.3)
    bench.programme()
    waited, processor, stopping = map(
        statistics.median, zip(*(_start_and_stop() for _ in range(STARTS)), strict=True)
    )
    note = f"processor {processor:.2f} s"
    bench.record("sightline serve, until healthy", waited, "s", target=5, note=note)
    bench.record("sightline serve, until stopped", stopping, "s")


def _start_and_stop() -> tuple[float, float, float]:
    port, started = free_port(), time.perf_counter()

    def healthy() -> bool:
        with suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/healthz").ok
        return False

    command = [*SIGHTLINE, "serve", "--port", str(port)]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            wait_for(healthy, "/healthz", 120)
            ready = time.perf_counter()
            family = [server, *server.children(recursive=True)]
            processor = sum(sum(process.cpu_times()[:2]) for process in family)
        finally:
            server.terminate()
    return ready - started, processor, time.perf_counter() - ready

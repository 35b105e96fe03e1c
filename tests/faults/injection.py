"""Each fault, as a method that returns once the fault is over and recovery may begin."""

import signal
import time
from collections import Counter
from contextlib import contextmanager, suppress

import psutil
import requests

from tests.faults import rigged
from tests.stack.servers import wait_for

_TRUTH_WITHIN = 20  # seconds: a heartbeat lasts 15
_TRUTH_CHECKS = 2  # of each kind, since each keeps a part down for that long


class Injector:
    def __init__(self, stack, traffic, random):
        self.stack, self.traffic, self.random = stack, traffic, random
        self.broken, self.truths, self.refusals = [], Counter(), 0
        self.kinds = {
            "SIGKILL to a worker": self.kill_worker,
            "SIGKILL to a worker's analysing process": self.kill_pool,
            "SIGKILL to the web server": lambda: _kill(stack.parts("web")),
            "SIGKILL to the sweeper": self.kill_sweeper,
            "SIGKILL to all": stack.kill_everything,
            "Storage full": self.fill_storage,
            "Storage unreachable": self.lose_storage,
            "An image that kills its worker": lambda: traffic.send(mark=rigged.DEADLY),
            "A task delivered twice": lambda: traffic.send(mark=rigged.TWICE),
        }
        if stack.redis:
            self.kinds |= {
                "Redis flushed": lambda: stack.redis.client().flushall(),
                "Redis restarted": lambda: self.restart(stack.redis, signal.SIGKILL, "worker"),
                "PostgreSQL restarted": self.restart_postgres,
            }

    def kill_worker(self):
        workers = self.stack.parts("worker")
        with self._held_down("worker") as checking:
            _kill(workers if checking else self.random.sample(workers, min(1, len(workers))))

    def kill_pool(self):
        pool = [each for worker in self.stack.parts("worker") for each in worker.children()]
        _kill([max(pool, key=lambda each: each.status() == psutil.STATUS_RUNNING)] if pool else [])

    def kill_sweeper(self):
        with self._held_down("sweeper"):
            _kill(self.stack.parts("sweeper"))

    def restart_postgres(self):
        """A clean stop, or an immediate one, after which it recovers from its log."""
        how = self.random.choice([signal.SIGINT, signal.SIGQUIT])
        self.restart(self.stack.postgres, how, "database")

    def restart(self, server, how, part):
        server.stop(how)
        if self.truths[server.program] < _TRUTH_CHECKS:
            self._expect_unhealthy(part, server.program)
        time.sleep(self.random.uniform(0, 2))
        server.start()

    def fill_storage(self):
        self._expect_refusal(self.stack.storage.full, "storage is full")

    def lose_storage(self):
        self._expect_refusal(self.stack.storage.unreachable, "storage cannot be reached")

    def _expect_refusal(self, fault, words):
        number = self.traffic.next_person()
        with fault():
            time.sleep(self.random.uniform(0.5, 3))
            answer = self.traffic.offer(number)
        if answer is not None and answer.status_code == 503 and words in answer.text:
            self.refusals += 1
        else:
            said = "nothing" if answer is None else f"{answer.status_code} {answer.text[:150]!r}"
            self.broken.append(f"An upload should have been told “{words}”, and was told {said}")
        self.traffic.send(number)

    @contextmanager
    def _held_down(self, part):
        """Keep the dead from starting again until `/healthz` has owned up."""
        if self.truths[part] >= _TRUTH_CHECKS:
            yield False
            return
        flag = self.stack.programme.folder / rigged.STAY_DOWN
        flag.touch()
        yield True
        self._expect_unhealthy(part, part)
        flag.unlink()

    def _expect_unhealthy(self, part, cause):
        def owns_up():
            time.sleep(0.2)
            with suppress(requests.RequestException):
                answer = requests.get(f"{self.stack.programme.url}/healthz", timeout=20)
                return answer.status_code == 503 and answer.json()[part] is False

        self.truths[cause] += 1
        try:
            wait_for(owns_up, part, _TRUTH_WITHIN)
        except TimeoutError:
            self.broken.append(f"/healthz did not report the loss of {cause}")


def _kill(processes):
    if not processes:
        raise LookupError("There is no such process to kill, although /healthz said all was well.")
    for process in processes:
        process.kill()

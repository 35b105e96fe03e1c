"""What one run of the command costs.

A child inherits its parent's peak memory, so a small process of this module stands between them.
"""

import json
import resource
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    processor: float
    megabytes: float
    status: int
    output: str


def cost_of(*arguments: object) -> Cost:
    """Run `sightline ARGUMENTS…`."""
    line = [sys.executable, "-m", __name__, *map(str, arguments)]
    return Cost(*json.loads(subprocess.check_output(line)))


if __name__ == "__main__":
    started = time.perf_counter()
    command = [sys.executable, "-m", "screening.cli", *sys.argv[1:]]
    done = subprocess.run(command, capture_output=True, text=True)
    seconds, used = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(json.dumps([seconds, used.ru_utime + used.ru_stime, peak, done.returncode, done.stdout]))

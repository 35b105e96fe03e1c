"""What the topics share: the runner, the stopwatch and the generated programmes."""

from benchmarks.harness.bench import Bench

__all__ = ["Bench"]

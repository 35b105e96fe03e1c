"""The whole analysis against the open pipeline's grade alone, photograph by photograph."""

import os
import statistics
import subprocess
import time
import venv
from pathlib import Path

from analysis import pipeline
from benchmarks._arrivals import photographs
from benchmarks.harness import Bench, programmes

SCALES = (1,)

_PACKAGES = ("retinalysis-fundusprep==1.3.0", "torch==2.14.1", "torchvision==0.29.1")
_PHOTOGRAPHS = 15


def run(bench: Bench) -> None:
    pipeline.use_one_thread()
    files = photographs("idrid-lesions")[: _PHOTOGRAPHS + 1]
    line = [_python(), "-I", Path(__file__).with_name("_open_pipeline.py")]
    theirs: list[float] = []
    ours: dict[str, list[float]] = {engine: [] for engine in pipeline.ENGINES}
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other:
        assert other.stdin and other.stdout
        for file in files:
            print(file, file=other.stdin, flush=True)
            theirs.append(float(other.stdout.readline()))
            for engine, seconds in ours.items():
                started = time.process_time()
                pipeline.analyse(file, engine=engine)
                seconds.append(time.process_time() - started)
    baseline = statistics.median(theirs[1:])  # the first photograph is the warm-up
    bench.record("Open pipeline, grade alone", baseline, "s", note="processor")
    for engine, seconds in ours.items():
        median = statistics.median(seconds[1:])
        target = 0.5 if engine == pipeline.DEFAULT_ENGINE else None
        bench.record(f"Whole analysis, {engine}", median, "s", note="processor")
        bench.record(f"Ratio, {engine}", median / baseline, target=target)


def _python() -> Path:
    """`BASELINE_PYTHON`, or else that of an environment made on first use."""
    if given := os.environ.get("BASELINE_PYTHON"):
        return Path(given)
    folder = programmes.CACHE / "open-pipeline"
    python = folder / "bin" / "python"
    if not python.exists():
        venv.create(folder, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *_PACKAGES], check=True)
    return python

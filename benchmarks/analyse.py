"""Analysis from 400 pixels to 24 megapixels, in Python and by `sightline analyse`."""

import statistics
import time
from collections.abc import Callable
from functools import partial

from PIL import Image

from analysis import overlays, pipeline
from analysis.evaluation.folders import read_folder
from benchmarks._arrivals import DATA, photographs
from benchmarks._cost import cost_of
from benchmarks.harness import Bench

SCALES = (1,)

_WIDTHS = {"400 px": 400, "1 megapixel": 1228, "6 megapixels": 3000, "24 megapixels": 6016}
_TARGETS = {"classical": (1.0, 500), "learned": (0.3, 700)}  # seconds and MB, at 12 megapixels
_BATCH = 40


def run(bench: Bench) -> None:
    pipeline.use_one_thread()
    files = photographs("idrid-lesions")
    camera_file, sizes = files[-1], {"12 megapixels": files[-1]}
    with Image.open(camera_file) as picture:
        for name, width in _WIDTHS.items():
            sizes[name] = bench.folder / f"{width}.jpg"
            resized = picture.resize((width, width * picture.height // picture.width))
            resized.save(sizes[name], quality=92)
    for engine in pipeline.ENGINES:
        seconds, megabytes = _TARGETS[engine]
        for name, file in sizes.items():
            work = partial(pipeline.analyse, file, engine=engine)
            _processor(bench, f"{engine}: {name}", work, seconds if file == camera_file else None)
        cost = cost_of("analyse", camera_file, "--engine", engine)
        note = f"processor {cost.processor:.2f} s"
        bench.record(f"{engine}: the command, one photograph", cost.seconds, "s", note=note)
        bench.record(f"{engine}: its peak memory", cost.megabytes, "MB", target=megabytes)
    _healthy_eyes(bench)
    photograph = pipeline.load(camera_file)
    write = partial(overlays.write_all, bench.folder, photograph, pipeline.analyse(photograph))
    _processor(bench, "`--out`: overlay and six maps of 12 megapixels", write)
    one, two = (cost_of("analyse", *files[:_BATCH], "--jobs", jobs) for jobs in (1, 2))
    if one.status or two.status:
        raise RuntimeError("sightline analyse failed")
    bench.record(
        f"{_BATCH} photographs, `--jobs 1`", one.seconds, "s", note=f"{one.megabytes:.0f} MB"
    )
    bench.record("Speed-up with `--jobs 2`", one.seconds / two.seconds, "×")


def _healthy_eyes(bench: Bench) -> None:
    """Most of a programme's eyes are healthy, and their verdicts are the close calls."""
    examples = read_folder(DATA / "deepdrid", "test")
    healthy = [example.path for example in examples if example.dr_grade == 0][::3]
    seconds = [_seconds(partial(pipeline.analyse, file)) for file in healthy]
    for summary in (statistics.median, statistics.mean, max):
        name = f"{len(healthy)} healthy eyes, {summary.__name__}"
        bench.record(name, summary(seconds), "s", note="processor")


def _processor(
    bench: Bench, name: str, work: Callable[[], object], target: float | None = None
) -> None:
    seconds = [_seconds(work) for _ in range(6)]
    bench.record(name, statistics.median(seconds[1:]), "s", target=target, note="processor")


def _seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started

"""The time and memory in which the largest bad files are refused, start-up included."""

import json
from collections.abc import Callable

import numpy as np
from pydicom import uid

from benchmarks._cost import cost_of
from benchmarks.harness import Bench
from tests.factories.files import dicom, saved, tiff

SCALES = (1,)


def _black(side: int) -> np.ndarray:
    return np.zeros((side, side, 3), np.uint8)


_FILES: dict[str, Callable[[], bytes]] = {
    "201 MB": lambda: bytes(201_000_000),
    "199 MB, not an image": lambda: b"x" * 199_000_000,
    "PNG of 144 megapixels": lambda: saved(_black(12_000)[..., 0], "PNG", compress_level=1),
    "JPEG of 119 megapixels, truncated": lambda: saved(_black(10_900), "JPEG")[:-1000],
    "TIFF of 192 MB, truncated": lambda: tiff(_black(8000))[:-1000],
    "DICOM of 192 MB, truncated": lambda: dicom(_black(8000))[:-1000],
    "OCT of 192 MB": lambda: dicom(_black(8000), SOPClassUID=uid.OphthalmicTomographyImageStorage),
    "DICOM that inflates to 243 MB": lambda: dicom(
        _black(9000), syntax=uid.DeflatedExplicitVRLittleEndian
    ),
}


def run(bench: Bench) -> None:
    file = bench.folder / "bad"
    for name, make in _FILES.items():
        file.write_bytes(make())
        cost = cost_of("analyse", file)
        cause = json.loads(cost.output)["error"]
        if not cause:
            raise RuntimeError(f"{name} was not refused")
        bench.record(name, cost.seconds, "s", target=2, note=f"processor {cost.processor:.2f} s")
        bench.record(f"{name}: memory", cost.megabytes, "MB", target=500, note=cause)

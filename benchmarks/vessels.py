"""The eight features, the new-vessel windows, angiograms and the vessel matcher."""

import time
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
from skimage import data

from analysis import pipeline
from analysis.reading import Photograph
from analysis.vasculature import colour_maps
from analysis.vasculature.alignment import VesselPattern, best_match
from analysis.vasculature.features import measure_features, standard_mask
from analysis.vasculature.step import measure_vessels
from benchmarks.harness import Bench

SCALES = (1,)  # every picture is brought to one size first


def run(bench: Bench) -> None:
    pipeline.use_one_thread()

    def processor(name: str, work: Callable[[], object], target: float | None = None) -> None:
        seconds = []
        for _ in range(15):
            started = time.process_time()
            work()
            seconds.append(time.process_time() - started)
        bench.record(name, np.median(seconds), "s", target=target, note="processor")

    pixels = data.retina()
    analysis = pipeline.analyse(Photograph.from_pixels(pixels))
    vessels = analysis.maps["vessels"]
    mask = standard_mask(vessels)
    processor("Eight features from a 1024 px mask", lambda: measure_features(mask), 0.05)
    processor(
        "Features, windows and regions of an analysis", lambda: measure_vessels(analysis), 0.02
    )
    processor("Curvature map", lambda: colour_maps.curvature_map(vessels))
    negative = np.where(pixels[..., 0] > 20, 200 - pixels[..., 1].clip(0, 199), 0).astype(np.uint8)
    angiogram = Photograph.from_pixels(cv2.cvtColor(negative, cv2.COLOR_GRAY2RGB))
    processor("Recognise and measure an angiogram", lambda: pipeline.analyse(angiogram))
    processor("Vessel pattern of an analysis", lambda: VesselPattern.of(analysis))
    moved, mirrored = np.roll(vessels, len(vessels) // 5, axis=1), vessels[::-1].copy()
    first, same, other = (
        VesselPattern.of(replace(analysis, maps={"vessels": plane}))
        for plane in (vessels, moved, mirrored)
    )
    # A fresh copy has nothing cached, like a pattern read from the database.
    processor("Match the same eye", lambda: best_match(replace(same), replace(first)))
    processor("Rule out another eye", lambda: best_match(replace(other), replace(first)))

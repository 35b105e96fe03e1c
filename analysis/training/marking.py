"""Let the half-trained network mark landmarks and lesions where nobody has.

With these model labels it goes on to learn them on every camera, not only on the marked one.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm

from analysis.learned.landmarks import lie_as_in_an_eye, peak
from analysis.learned.layout import SIDE
from analysis.training.cameras import resized
from analysis.training.network import DEVICE, Logits, Network, half_precision
from analysis.training.samples import LESIONS, Sample

_TRUST = 0.5
_FAINTEST = 0.1
_BOLDER = 1.5  # in an eye known to be diseased, a doubtful spot is likelier to be a lesion


def mark(network: Network, samples: Sequence[Sample], folder: Path) -> list[Sample]:
    """The lesion maps are kept in `folder`."""
    marked = []
    for sample in tqdm(samples, "Marking", mininterval=1):
        pixels = torch.from_numpy(resized(sample.picture(), SIDE)[None]).to(DEVICE)
        with torch.inference_mode(), half_precision():
            logits = network(pixels)
        marked.append(_with_lesions(_with_landmarks(sample, logits), logits, folder))
    return marked


def _with_landmarks(sample: Sample, logits: Logits) -> Sample:
    """Unchanged unless the two lie as in an eye, and as in the eye that the label names."""
    heat = logits.landmarks[0].float().sigmoid().cpu().numpy()
    peaks = np.array([peak(each) for each in heat], np.float32)
    eye = "R" if peaks[0, 0] > peaks[1, 0] else "L"
    if not lie_as_in_an_eye(peaks) or sample.example.eye not in (None, eye):
        return sample
    given = sample.labels.landmarks
    landmarks = np.where(np.isnan(given), peaks[:, :2], given)
    return replace(sample, labels=replace(sample.labels, landmarks=landmarks))


def _with_lesions(sample: Sample, logits: Logits, folder: Path) -> Sample:
    """Grade 4 is left alone: its laser scars would be marked."""
    if sample.example.masks or sample.example.dr_grade not in (1, 2, 3):
        return sample
    chances = functional.pixel_shuffle(logits.maps, 2)[0, LESIONS].float().sigmoid().cpu().numpy()
    levels = ((chances > _FAINTEST) * np.minimum(255 * _BOLDER * chances, 255)).astype(np.uint8)
    maps, trust = sample.maps(), sample.labels.trust.copy()
    for kind in np.flatnonzero(trust[LESIONS] == 0):
        maps[kind], trust[kind] = resized(levels[kind], maps.shape[1]), _TRUST
    np.save(maps_file := folder / sample.picture_file.name, maps)
    return replace(sample, maps_file=maps_file, labels=replace(sample.labels, trust=trust))

"""Let the half-trained network mark the disc and fovea where nobody has.

With these model labels it goes on to learn landmarks on every camera, not only on the marked one.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from tqdm import tqdm

from analysis.learned.landmarks import lie_as_in_an_eye, peak
from analysis.learned.layout import SIDE
from analysis.training.cameras import resized
from analysis.training.network import DEVICE, Network, half_precision
from analysis.training.samples import Sample


def mark_landmarks(network: Network, samples: Sequence[Sample]) -> list[Sample]:
    return [
        sample if sample.example.disc and sample.example.fovea else _marked(network, sample)
        for sample in tqdm(samples, "Marking", mininterval=1)
    ]


def _marked(network: Network, sample: Sample) -> Sample:
    """Unchanged unless the two lie as in an eye, and as in the eye that the label names."""
    pixels = torch.from_numpy(resized(sample.picture(), SIDE)[None]).to(DEVICE)
    with torch.inference_mode(), half_precision():
        heat = network(pixels).landmarks[0].float().sigmoid().cpu().numpy()
    peaks = np.array([peak(each) for each in heat], np.float32)
    eye = "R" if peaks[0, 0] > peaks[1, 0] else "L"
    if not lie_as_in_an_eye(peaks) or sample.example.eye not in (None, eye):
        return sample
    given = sample.labels.landmarks
    landmarks = np.where(np.isnan(given), peaks[:, :2], given)
    return replace(sample, labels=replace(sample.labels, landmarks=landmarks))

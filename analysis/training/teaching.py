"""Let a larger network fill in the labels that each photograph lacks.

Most photographs have a grade and nothing else. With these model labels, the network that ships
sees lesions, vessels and landmarks on every camera rather than only on the few that were traced.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from tqdm import tqdm

from analysis.learned.landmarks import lie_as_in_an_eye, peak
from analysis.learned.layout import MAPS, Outputs
from analysis.training.cameras import resized
from analysis.training.fitting import DEVICE, half_precision
from analysis.training.network import Deployed, Network
from analysis.training.samples import GRADE, Labels, Sample

_BATCH = 16
_TRUST = 0.4
_SECOND_OPINION = 0.25  # the teacher's share in a known grade, which softens wrong ones


def predict(
    network: Network, samples: Sequence[Sample], side: int, *, flip: bool
) -> Iterator[Outputs]:
    """Outputs for each sample; with `flip`, averaged with those for the picture upside down."""
    deployed = Deployed(network).eval()
    for start in tqdm(range(0, len(samples), _BATCH), "Predicting", mininterval=1):
        squares = [resized(sample.picture(), side) for sample in samples[start : start + _BATCH]]
        pixels = torch.from_numpy(np.stack(squares)).to(DEVICE)
        with torch.inference_mode(), half_precision():
            maps, landmarks, findings = deployed(pixels)
            if flip:
                other = deployed(pixels.flip(1))
                maps = ((maps.short() + other[0].flip(2)) // 2).byte()
                landmarks, findings = (landmarks + other[1].flip(2)) / 2, (findings + other[2]) / 2
        yield from map(Outputs, *(part.cpu().numpy() for part in (maps, landmarks, findings)))


def teach(
    teacher: Network, samples: Sequence[Sample], side: int, work: Path, *, jobs: int
) -> list[Sample]:
    """The samples with their gaps filled. Traced maps and given landmarks are kept."""
    work.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(jobs) as pool:
        filling = []
        for sample, outputs in zip(
            samples, predict(teacher, samples, side, flip=True), strict=True
        ):
            filling.append(pool.submit(_fill, sample, outputs, work / sample.picture_file.name))
            if len(filling) > 4 * _BATCH:  # outputs are large: let few of them wait
                filling[-4 * _BATCH].result()
        return [each.result() for each in filling]


def mark_landmarks(network: Network, samples: Sequence[Sample], side: int) -> list[Sample]:
    """The samples with only their landmarks filled in, which a half-trained network can do."""
    return [
        replace(sample, labels=replace(sample.labels, landmarks=_landmarks(sample.labels, outputs)))
        for sample, outputs in zip(
            samples, predict(network, samples, side, flip=False), strict=True
        )
    ]


def _fill(sample: Sample, outputs: Outputs, maps_file: Path) -> Sample:
    given, maps = sample.labels, sample.maps().copy()
    for index in range(len(MAPS)):
        if not given.trust[index]:
            maps[index] = resized(outputs.maps[index], maps.shape[1])
    np.save(maps_file, maps)

    opinion = 1 / (1 + np.exp(-outputs.findings))
    findings = given.findings.copy()
    findings[GRADE] += _SECOND_OPINION * (opinion - findings)[GRADE]
    findings = np.where(np.isnan(findings), opinion, findings)

    labels = Labels(
        findings, _landmarks(given, outputs), np.maximum(given.trust, _TRUST, dtype=np.float32)
    )
    return replace(sample, maps_file=maps_file, labels=labels)


def _landmarks(given: Labels, outputs: Outputs) -> NDArray[np.float32]:
    """The given disc and fovea, or else the network's if they can be believed."""
    peaks = np.array([peak(heat) for heat in outputs.landmarks], np.float32)
    filled = np.isnan(given.landmarks) & lie_as_in_an_eye(peaks)
    return np.where(filled, peaks[:, :2], given.landmarks)

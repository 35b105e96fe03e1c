"""A model file: one zip holding the network and the calibration that was chosen for it."""

import hashlib
import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.learned.layout import FINDINGS, MAPS, SIDE, Outputs

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

SHIPPED = Path(__file__).with_name("model.zip")
_FORMAT = 1
_LARGEST = 1_000_000_000  # bytes, unpacked


class ModelError(ValueError):
    """The model file is missing, damaged or not one of ours."""


@dataclass(frozen=True)
class Calibration:
    """Everything chosen on validation photographs rather than learned by the network."""

    weights: list[list[float]]
    """For each of `GRADES`, a logistic model: one weight per clue, then the intercept."""
    grade_cuts: list[float]
    """For each of `GRADES`, the score from which it is given."""
    most_unusable: float
    """The network's chance of "unusable" above which a photograph cannot be called normal."""
    map_levels: list[int]
    """For each of `MAPS`, the network's level that counts as present."""


@dataclass(frozen=True)
class Model:
    network: bytes
    calibration: Calibration
    people: frozenset[str]
    """`fingerprint` of everyone whose photographs fitted or calibrated it."""

    @classmethod
    def open(cls, path: Path) -> Self:
        """Read and check a model file, or raise `ModelError`."""
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > _LARGEST:
                    raise ValueError("it unpacks to more than 1 GB")
                about = json.loads(archive.read("model.json"))
                if about["format"] != _FORMAT:
                    raise ValueError(f"its format is {about['format']}, not {_FORMAT}")
                calibration = Calibration(**about["calibration"])
                model = cls(archive.read("network.onnx"), calibration, frozenset(about["people"]))
            if model.version != about["version"]:
                raise ValueError("its contents do not match its version")
        except FileNotFoundError as error:
            raise ModelError(f"{path} is missing") from error
        except (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error) as error:
            raise ModelError(f"{path} is damaged or is not a Sightline model: {error}") from error
        return model

    def save(self, path: Path) -> None:
        about = {
            "format": _FORMAT,
            "version": self.version,
            "calibration": asdict(self.calibration),
            "people": sorted(self.people),
        }
        packed = BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:  # undated, so one model is always one file
            archive.writestr(zipfile.ZipInfo("model.json"), json.dumps(about, indent=1))
            archive.writestr(zipfile.ZipInfo("network.onnx"), self.network)
        path.write_bytes(packed.getvalue())

    @cached_property
    def version(self) -> str:
        """Changes whenever a weight or a threshold does."""
        digest = hashlib.sha256(self.network)
        digest.update(json.dumps(asdict(self.calibration), sort_keys=True).encode())
        return digest.hexdigest()[:12]

    def has_seen(self, patient: str) -> bool:
        """Whether this value of a labelled folder's `patient` column helped to make the model."""
        return fingerprint(patient) in self.people


def fingerprint(patient: str) -> str:
    return hashlib.sha256(patient.encode()).hexdigest()[:16]


class Runner:
    """A network, ready to run in this process."""

    def __init__(self, network: bytes) -> None:
        self._session = _start_session(network)
        maps, _, findings = self._session.get_outputs()
        if (*maps.shape[1:], findings.shape[1]) != (len(MAPS), SIDE, SIDE, len(FINDINGS)):
            raise ModelError("the network's outputs are not the ones this version reads")

    def __call__(self, square: NDArray[np.uint8]) -> Outputs:
        """The network always gets the bright side on the right, so a mirror changes nothing."""
        if not _brightest_on_the_left(square):
            return self._run(square)
        return self._run(np.asarray(cv2.flip(square, 1))).mirrored()

    def other_looks(self, square: NDArray[np.uint8]) -> Iterator[Outputs]:
        """The answers for the square's three other reflections, which are not turned back."""
        if _brightest_on_the_left(square):
            square = np.asarray(cv2.flip(square, 1))
        for axis in (0, 1, -1):
            yield self._run(np.asarray(cv2.flip(square, axis)))

    def _run(self, square: NDArray[np.uint8]) -> Outputs:
        return Outputs(*(output[0] for output in self._session.run(None, {"pixels": square[None]})))


def _brightest_on_the_left(square: NDArray[np.uint8]) -> bool:
    green = cv2.resize(cv2.extractChannel(square, 1), (16, 16), interpolation=cv2.INTER_AREA)
    return bool((green.astype(float) ** 8).sum(axis=0) @ np.linspace(-1, 1, 16) < 0)


def loaded(path: Path | None) -> tuple[Model, Runner]:
    """The model at `path`, or the shipped one. Loaded once in each process, never across a fork."""
    return _load(path or SHIPPED, os.getpid())


@lru_cache(maxsize=2)  # the model in service and one in shadow
def _load(path: Path, _process: int) -> tuple[Model, Runner]:
    model = Model.open(path)
    return model, Runner(model.network)


def _start_session(network: bytes) -> "InferenceSession":
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # more photographs at once scale better than more threads
    options.enable_mem_pattern = False  # it would allocate everything a second time
    usable = ("CUDAExecutionProvider", "CPUExecutionProvider")
    providers = [name for name in usable if name in onnxruntime.get_available_providers()]
    try:
        return onnxruntime.InferenceSession(network, options, providers=providers)
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise ModelError(f"the network cannot be started: {error}") from error

"""Everything the engine has learned, stored as plain arrays."""

from dataclasses import dataclass, fields
from functools import cache
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from analysis.classical.network import Network

SHIPPED = Path(__file__).with_name("classical.npz")


@dataclass(frozen=True, eq=False)
class AnatomyWeights:
    vessels: Network
    disc: Network
    side: Network


@dataclass(frozen=True, eq=False)
class Weights(AnatomyWeights):
    """The last three turn lesion evidence into scores; `threshold` is on `retinopathy`."""

    red_lesions: Network
    bright_lesions: Network
    retinopathy: Network
    referable: Network
    proliferative: Network
    threshold: float
    version: str = ""

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {
            f"{name}.{index}": layer
            for name in _NETWORKS
            for index, layer in enumerate(getattr(self, name).layers)
        }
        draft = path.with_name(f"{path.name}.draft.npz")
        np.savez(draft, threshold=self.threshold, **arrays)
        draft.replace(path)


_NETWORKS = [field.name for field in fields(Weights) if field.type is Network]


@cache
def load_weights(path: Path | None = None) -> Weights:
    """Raises OSError or ValueError. The archive's own checksums reveal damage."""
    path = path or SHIPPED
    data = path.read_bytes()
    try:
        arrays = dict(np.load(BytesIO(data), allow_pickle=False))
        networks = {name: _network(arrays, name) for name in _NETWORKS}
        threshold = float(arrays["threshold"])
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged or holds no classical weights") from error
    return Weights(**networks, threshold=threshold, version=sha256(data).hexdigest()[:12])


def _network(arrays: dict[str, Any], name: str) -> Network:
    depth = max(1, sum(key.startswith(f"{name}.") for key in arrays))
    return Network(tuple(arrays[f"{name}.{index}"] for index in range(depth)))

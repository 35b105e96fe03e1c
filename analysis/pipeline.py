"""A file in, an `Analysis` out, by the chosen engine.

An engine is a module with `MIN_SIDE`, `check(model)` and `analyse(photograph, model)`. It is
imported on first use, so that naming the engines costs nothing.
"""

from __future__ import annotations

import os
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from analysis.reading import Photograph, Source
    from analysis.result import Analysis

_MODULES = {"learned": "analysis.learned.engine", "classical": "analysis.classical.engine"}
ENGINES = tuple(_MODULES)
DEFAULT_ENGINE = "learned"


class EngineError(RuntimeError):
    """The engine cannot run. No other engine ever stands in for it."""


def check(engine: str = DEFAULT_ENGINE, model: Path | None = None) -> None:
    """Load the engine's weights, from the file `model` if given, or raise `EngineError`."""
    try:
        _module(engine).check(model)
    except (OSError, ValueError) as error:
        raise EngineError(f"The {engine} engine cannot load its weights: {error}") from error


def load(source: Source, *, engine: str = DEFAULT_ENGINE) -> Photograph:
    """Decode a file at the size the engine needs, or raise `UnreadableError`."""
    from analysis.reading import read

    return read(source, min_side=_module(engine).MIN_SIDE)


def analyse(
    source: Source | Photograph, *, engine: str = DEFAULT_ENGINE, model: Path | None = None
) -> Analysis:
    """Analyse a path, a file's bytes or a photograph already decoded."""
    from analysis.vasculature.step import analyse_with_vessels

    photograph = load(source, engine=engine) if isinstance(source, Path | str | bytes) else source
    return analyse_with_vessels(photograph, lambda: grade(photograph, engine=engine, model=model))


def grade(
    photograph: Photograph, *, engine: str = DEFAULT_ENGINE, model: Path | None = None
) -> Analysis:
    """The engine's own result, before the vessel analysis."""
    result: Analysis = _module(engine).analyse(photograph, model)
    return result


def use_one_thread() -> None:
    """Keep this process to one core, so that several of them scale with the cores there are."""
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    import cv2
    from threadpoolctl import threadpool_limits

    cv2.setNumThreads(1)
    threadpool_limits(1)


def _module(engine: str) -> ModuleType:
    if engine not in _MODULES:
        raise EngineError(f"There is no engine called {engine!r}: choose {' or '.join(ENGINES)}.")
    return import_module(_MODULES[engine])

"""Analyse files and folders into one JSON-ready line each, with pictures if asked."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import MISSING, fields
from functools import partial
from pathlib import Path
from typing import Any
from unicodedata import normalize

from analysis import batch, overlays, pipeline
from analysis.reading import UnreadableError, may_be_photograph
from analysis.result import Analysis


def find_photographs(paths: Iterable[Path], out: Path | None = None) -> list[Path]:
    """Each file named, and the photographs anywhere below each folder, but for hidden ones.

    Pictures that an earlier run wrote to `out` are no photographs.
    """
    found = []
    for path in paths:
        if path.is_dir():
            found += [file for file in _photographs_below(path) if not _was_written(file, out)]
        else:
            found.append(path)
    return found


def analyse_files(
    files: Sequence[Path],
    *,
    engine: str = pipeline.DEFAULT_ENGINE,
    model: Path | None = None,
    out: Path | None = None,
    jobs: int | None = None,
) -> Iterator[dict[str, Any]]:
    """A line for every file, in order. One that fails has `error` set, and the rest go on."""
    tasks = [(file, out and out / name) for file, name in zip(files, _names(files), strict=True)]
    return batch.run(partial(_line, engine, model), tasks, jobs=jobs, description="Analysing")


def _photographs_below(folder: Path) -> list[Path]:
    visible = (
        path
        for path in folder.rglob("*")
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
    return sorted(path for path in visible if path.is_file() and may_be_photograph(path))


def _was_written(file: Path, out: Path | None) -> bool:
    is_ours = file.stem in ("overlay", *overlays.MAP_NAMES)
    return bool(out and is_ours and file.resolve().parents[1] == out.resolve())


def _names(files: Sequence[Path]) -> Iterator[str]:
    """The stems. A repeated one gets a number, and never takes another file's own stem."""
    stems = [file.stem.rstrip(". ") or "image" for file in files]
    taken, uses = set(map(_as_stored, stems)), Counter[str]()
    for stem in stems:
        key, name = _as_stored(stem), stem
        uses[key] += 1
        if uses[key] > 1:
            while _as_stored(name := f"{stem}-{uses[key]}") in taken:
                uses[key] += 1
            taken.add(_as_stored(name))
        yield name


def _as_stored(name: str) -> str:
    """Windows and macOS do not tell letter cases apart."""
    return normalize("NFC", name).casefold()


def _line(engine: str, model: Path | None, task: tuple[Path, Path | None]) -> dict[str, Any]:
    file, folder = task
    try:
        photograph = pipeline.load(file, engine=engine)
        analysis = pipeline.analyse(photograph, engine=engine, model=model)
    except UnreadableError as error:
        return _failure(file, str(error))
    except Exception as error:  # one strange picture must not cost the rest of the batch
        return _failure(file, f"the analysis failed: {error!r}")
    if folder is None:
        return analysis.line(str(file))
    overlays.write_all(folder, photograph, analysis)
    return {**analysis.line(str(file)), "out": str(folder)}


def _failure(file: Path, cause: str) -> dict[str, Any]:
    """The same keys as any other line."""
    blank = {
        field.name: None if field.default is MISSING else field.default
        for field in fields(Analysis)
        if field.name != "maps"
    }
    return {"file": str(file), "error": cause, **blank, "reasons": ()}

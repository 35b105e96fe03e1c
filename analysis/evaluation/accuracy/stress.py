"""Does the verdict survive harmless changes, and is a spoiled picture never called normal?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from zlib import crc32

import numpy as np
from PIL import Image

from analysis import batch
from analysis.evaluation import metrics
from analysis.evaluation.accuracy.alterations import COPIES, SPOILERS, encoded
from analysis.evaluation.accuracy.cases import Case, Engine
from analysis.evaluation.accuracy.non_retinal import non_retinal_files
from analysis.field_of_view import find_field_of_view
from analysis.reading import read
from analysis.result import Verdict

_SPOILED_SIDE = 1100  # larger than either engine needs

LABELS = {
    **{f"{name}_unchanged": f"Verdict unchanged when {name}" for name in COPIES},
    **{
        f"{name}_called_normal": f"{name.replace('_', '-').capitalize()} pictures called normal"
        for name in (*SPOILERS, "non_retinal")
    },
}


@dataclass(frozen=True)
class Trial:
    """`before` is the verdict to keep; without one, any verdict but normal passes."""

    figure: str
    picture: str
    verdict: Verdict
    before: Verdict | None = None

    @property
    def counted(self) -> bool:
        return self.verdict is (self.before or Verdict.NORMAL)

    @property
    def failed(self) -> bool:
        return self.counted is (self.before is None)


def run_trials(engine: Engine, cases: Sequence[Case], jobs: int | None) -> list[Trial]:
    altered = batch.run(partial(_alter, engine), cases, jobs=jobs, description="Altering")
    trials = [trial for each in altered for trial in each]
    files = list(non_retinal_files().items())
    return trials + list(batch.run(partial(_show, engine), files, jobs=jobs, description="Others"))


def stress_figures(trials: Sequence[Trial]) -> dict[str, metrics.Estimate]:
    shares = {
        name: metrics.share([t.counted for t in trials if t.figure == name]) for name in LABELS
    }
    return {name: share for name, share in shares.items() if share}


def _alter(engine: Engine, case: Case) -> list[Trial]:
    path, trials = case.example.path, []
    title = f"{case.example.folder}/{path.name}"
    picture = Image.fromarray(read(path).pixels)
    for name, copy in COPIES.items():
        if file := copy(picture):
            verdict = engine.analyse(file).verdict
            trials.append(Trial(f"{name}_unchanged", title, verdict, case.verdict))
    pixels = read(path, min_side=_SPOILED_SIDE).pixels
    if field := find_field_of_view(pixels):
        random = np.random.default_rng(crc32(path.name.encode()))
        for name, spoil in SPOILERS.items():
            spoiled = spoil(pixels, field, random).clip(0, 255).astype(np.uint8)
            verdict = engine.analyse(encoded(Image.fromarray(spoiled), 92)).verdict
            trials.append(Trial(f"{name}_called_normal", title, verdict))
    return trials


def _show(engine: Engine, named: tuple[str, bytes]) -> Trial:
    return Trial("non_retinal_called_normal", named[0], engine.analyse(named[1]).verdict)

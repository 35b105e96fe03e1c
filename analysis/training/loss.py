"""The training objective. Every label may be missing, and then costs nothing."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from analysis.learned.layout import FINDINGS, MAPS, SIDE
from analysis.result import LESION_KINDS
from analysis.training.network import DECODED, Logits

_HEAVIER = {"grade_1": 0.9, "grade_2": 0.9, "grade_3": 0.45, "grade_4": 0.6, "unusable": 0.5}
_FINDING_WEIGHTS = [_HEAVIER.get(name, 0.2) for name in FINDINGS]
_MAP_WEIGHTS = [1.0, 1.0, 1.0, 0.7, 0.3]
_CELL = 48  # pixels
_PEAK_CELL = 16
_UNSUSPECTED = -4.0  # logit
_CELL_WEIGHTS = [2.0, 2.0, 2.0, 2.0, 0.0]
_DECODED = [MAPS.index(name) for name in DECODED]
_BEST_SPOTS = 8


def losses(logits: Logits, batch: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The terms to add up, for a batch of `analysis.training.views.View` fields."""
    pooled = functional.max_pool2d(logits.maps, _PEAK_CELL // 2)
    peaks = pooled.float().unflatten(1, (-1, 4)).amax(2)
    return {
        "findings": _findings(logits.findings.float(), batch["findings"]),
        "spots": _spots(peaks[:, : len(LESION_KINDS)], batch["findings"]),
        "landmarks": _landmarks(logits.landmarks.float(), batch["landmarks"]),
        "maps": _maps(logits.maps, peaks, batch["maps"], batch["trust"]),
    }


def _entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """Binary cross-entropy. The library's own takes a tenth of a whole step on a processor."""
    logits = logits.clamp(max=40)
    return (1 + logits.exp()).log() - logits * targets


def _findings(logits: Tensor, targets: Tensor) -> Tensor:
    each = _entropy(logits, targets.nan_to_num()) * ~targets.isnan()
    return (each.mean(0) * each.new_tensor(_FINDING_WEIGHTS)).sum()


def _spots(peaks: Tensor, findings: Tensor) -> Tensor:
    """A referable eye has clear lesions and a healthy one has none, whether traced or not.

    So every camera's grades teach the lesion maps. Where nothing at all is seen, the term is flat:
    a grade may belong to another photograph of the eye.
    """
    burden = peaks.flatten(1).topk(_BEST_SPOTS).values.sigmoid().square().sum(1)
    healthy, referable = findings[:, 0] == 0, findings[:, 1] == 1
    each = _entropy(1.5 * ((burden + 0.05) / 0.6).log(), referable.float())
    return 0.5 * (each * (healthy | referable)).mean()


def _landmarks(logits: Tensor, points: Tensor) -> Tensor:
    """`points` is (N, landmarks, 2) in units of the square's side."""
    side = logits.shape[-1]
    sigma = 0.4 + side / 40  # heat-map cells
    cells = torch.arange(side, device=logits.device) + 0.5
    offsets = cells - points.nan_to_num()[..., None] * side
    across, down = torch.exp(-0.5 * (offsets / sigma) ** 2).unbind(2)
    each = _entropy(logits, down[..., :, None] * across[..., None, :]).mean((2, 3))
    known = ~points[..., 0].isnan()
    return 30 * (each * known).sum() / known.sum().clamp(min=1)


def _maps(phases: Tensor, peaks: Tensor, truth: Tensor, trust: Tensor) -> Tensor:
    """Pixel cross-entropy and Dice, and a per-cell term in which a dot counts as much as a blot.

    Pixels are compared only in maps that are wholly trusted, and there only in cells where
    something is traced or suspected. Most have neither.
    """
    trust, truth = trust[:, _DECODED], truth[:, _DECODED]
    highest = functional.max_pool2d(peaks, _CELL // _PEAK_CELL)
    traced = _in_cells(truth, _CELL).amax(3).amax(-1) / 255
    cells = (_entropy(highest, traced).mean((2, 3)) * trust).sum(0) / trust.sum(0).clamp(min=1)

    busy = ((traced > 0) | (highest > _UNSUSPECTED)) & (trust[..., None, None] == 1)
    pictures, kinds, rows, columns = busy.nonzero(as_tuple=True)
    by_kind = _in_cells(phases.unflatten(1, (-1, 4)), _CELL // 2)
    logits = by_kind[pictures, kinds, :, rows, :, columns].float().flatten(1)
    wanted = _in_cells(truth, _CELL)[pictures, kinds, rows, :, columns] / 255
    wanted = _in_cells(wanted, 2).permute(0, 2, 4, 1, 3).flatten(1)  # in phases too
    weights = trust.new_tensor(_MAP_WEIGHTS)

    def total(values: Tensor) -> Tensor:
        """The sum over the batch of each map's mean."""
        return torch.zeros_like(weights).index_add(0, kinds, values.sum(1)) / SIDE**2

    chance = logits.sigmoid()
    dice = total((chance - wanted).square()) / (total(chance.square() + wanted.square()) + 2e-4)
    pixels = total(_entropy(logits, wanted)) / (trust == 1).sum(0).clamp(min=1)
    return (3 * pixels + 0.7 * dice) @ weights + cells @ trust.new_tensor(_CELL_WEIGHTS)


def _in_cells(planes: Tensor, side: int) -> Tensor:
    """(..., H, W) as (..., rows, side, columns, side)."""
    return planes.unflatten(-2, (-1, side)).unflatten(-1, (-1, side))

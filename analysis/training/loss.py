"""The training objective. Every label may be missing, and then costs nothing."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from analysis.learned.layout import FINDINGS, GRADES
from analysis.training.network import Logits

_FINDING_WEIGHTS = [0.9, 0.9, 0.45, 0.6] + [0.2] * (len(FINDINGS) - len(GRADES))
_MAP_WEIGHTS = [1.0, 1.0, 1.0, 0.7, 1.5, 0.3]
_CELL = 48  # pixels
_CELL_WEIGHTS = [2.0, 2.0, 2.0, 2.0, 0.0, 0.0]


def losses(logits: Logits, batch: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The terms to add up, for a batch of `analysis.training.views.View` fields."""
    return {
        "findings": _findings(logits.findings.float(), batch["findings"]),
        "landmarks": _landmarks(logits.landmarks.float(), batch["landmarks"]),
        "maps": _maps(functional.pixel_shuffle(logits.maps, 2), batch["maps"], batch["trust"]),
    }


def _entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """Binary cross-entropy. The library's own takes a tenth of a whole step on a processor."""
    logits = logits.clamp(max=40)
    return (1 + logits.exp()).log() - logits * targets


def _findings(logits: Tensor, targets: Tensor) -> Tensor:
    each = _entropy(logits, targets.nan_to_num()) * ~targets.isnan()
    return (each.mean(0) * each.new_tensor(_FINDING_WEIGHTS)).sum()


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


def _maps(logits: Tensor, truth: Tensor, trust: Tensor) -> Tensor:
    """Pixel cross-entropy and Dice, and a per-cell term in which a dot counts as much as a blot.

    Only the maps that are trusted are computed with, and most are not.
    """
    trust = trust[:, : logits.shape[1]]
    pictures, kinds = trust.nonzero(as_tuple=True)
    logits, truth = logits[pictures, kinds].float(), truth[pictures, kinds] / 255
    weights = trust.new_tensor(_MAP_WEIGHTS)

    def total(values: Tensor) -> Tensor:
        """The sum over the batch of each map's mean."""
        return torch.zeros_like(weights).index_add(0, kinds, values.mean((1, 2)))

    trusted = trust.sum(0).clamp(min=1)
    chance = logits.sigmoid()
    dice = total((chance - truth).square()) / (total(chance.square() + truth.square()) + 2e-4)
    highest = functional.max_pool2d(logits[:, None], _CELL)[:, 0]  # as a batch, which may be empty
    cells = total(_entropy(highest, _peaks(truth))) / trusted
    pixels = total(_entropy(logits, truth)) / trusted
    return (3 * pixels + 0.7 * dice) @ weights + cells @ trust.new_tensor(_CELL_WEIGHTS)


def _peaks(planes: Tensor) -> Tensor:
    """The highest value in each cell; far quicker than pooling when no gradient is wanted."""
    return planes.unflatten(-2, (-1, _CELL)).amax(-2).unflatten(-1, (-1, _CELL)).amax(-1)

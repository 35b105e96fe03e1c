"""The training objective. Every label may be missing, and then costs nothing."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from analysis.learned.layout import FINDINGS, GRADES
from analysis.result import LESION_KINDS
from analysis.training.network import Logits

_FINDING_WEIGHTS = [0.6, 0.6, 0.3, 0.4] + [0.15] * (len(FINDINGS) - len(GRADES))
_MAP_WEIGHTS = [1.0, 1.0, 1.0, 0.7, 1.5, 0.3]


def losses(logits: Logits, batch: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The terms to add up, for a batch of `analysis.training.views.View` fields."""
    return {
        "findings": _findings(logits.findings.float(), batch["findings"]),
        "landmarks": _landmarks(logits.landmarks.float(), batch["landmarks"]),
        **_maps(logits.maps, batch["maps"], batch["trust"]),
    }


def _entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")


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


def _maps(logits: Tensor, targets: Tensor, trust: Tensor) -> dict[str, Tensor]:
    """Pixel cross-entropy and Dice, and a per-cell term in which a dot counts as much as a blot."""
    truth = (
        functional.pixel_unshuffle(targets, 2).contiguous(memory_format=torch.channels_last) / 255
    )
    logits = logits.float()
    chance = logits.sigmoid()
    weights = trust.new_tensor(_MAP_WEIGHTS)

    def total(values: Tensor) -> Tensor:
        """The trusted sum over the batch of each map's mean."""
        means = values.mean((2, 3)).unflatten(1, (-1, 4)).mean(2)
        return (means * trust[:, : means.shape[1]]).sum(0)

    def cell_peaks(values: Tensor) -> Tensor:
        peaks = functional.max_pool2d(values[:, : 4 * len(LESION_KINDS)], 16)
        return peaks.unflatten(1, (-1, 4)).amax(2).repeat_interleave(4, 1)

    trusted = trust.sum(0).clamp(min=1)
    dice = total((chance - truth).square()) / (total(chance.square() + truth.square()) + 2e-4)
    cells = total(_entropy(cell_peaks(logits), cell_peaks(truth))) / trusted[: len(LESION_KINDS)]
    return {
        "pixels": 3 * (total(_entropy(logits, truth)) / trusted) @ weights,
        "dice": 0.7 * dice @ weights,
        "cells": 2 * cells.sum(),
    }

"""Teach the tracer of vessels, once the encoder is fixed.

Few photographs have their vessels traced, but each holds dozens of tiles to learn from.
"""

from collections.abc import Iterator
from itertools import count

import torch
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from analysis.learned.layout import MAPS
from analysis.training.network import DEVICE, Network, half_precision
from analysis.training.views import Views

_VESSELS = MAPS.index("vessels")
_ACROSS = 6  # tiles
_BATCH = 12
_SHUFFLED = 12  # views whose tiles are mixed together


def fit_tracer(network: Network, views: Views, steps: int) -> None:
    """Fit `network.tracer` in place."""
    torch.manual_seed(views.seed)
    head = network.tracer.train()
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, steps, pct_start=0.08)
    progress = trange(steps, desc="Vessels", mininterval=1)
    for _, (half, quarter, truth) in zip(progress, _batches(network, views), strict=False):
        with half_precision():
            logits = head(half, quarter).float()
        chance = logits.sigmoid()
        dice = (chance - truth).square().sum() / (chance.square() + truth.square()).sum()
        optimiser.zero_grad()
        (dice + 2 * functional.binary_cross_entropy_with_logits(logits, truth)).backward()
        optimiser.step()
        schedule.step()
    head.eval()


def _batches(network: Network, views: Views) -> Iterator[list[Tensor]]:
    for first in count(0, _SHUFFLED):
        tiles = [tile for n in range(_SHUFFLED) for tile in _tiles(network, views, first + n)]
        for chosen in torch.randperm(len(tiles)).split(_BATCH)[:-1]:
            parts = zip(*(tiles[index] for index in chosen), strict=True)
            yield [torch.stack(part).permute(0, 3, 1, 2) for part in parts]


@torch.no_grad()
def _tiles(network: Network, views: Views, number: int) -> list[tuple[Tensor, ...]]:
    """Both textures and the tracing's phases, channels last, for each tile that is not black."""
    view = {name: torch.from_numpy(each).to(DEVICE) for name, each in views[number].items()}
    if not view["trust"][_VESSELS]:
        return []
    with half_precision():
        textures = network.textures(view["pixels"][None])
    truth = functional.pixel_unshuffle(view["maps"][None, None, _VESSELS] / 255, 2)
    planes = [view["pixels"], *(each[0].permute(1, 2, 0) for each in (*textures, truth))]
    cut = (
        [tile for row in each.chunk(_ACROSS) for tile in row.chunk(_ACROSS, 1)] for each in planes
    )
    return [tuple(tile) for pixels, *tile in zip(*cut, strict=True) if pixels.any()]

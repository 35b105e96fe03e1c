"""Teach the finder of new vessels, on drawn fronds in real eyes, once the encoder is fixed.

Fronds fill too little of a photograph to be learnt along with the rest. Here most of each batch is
a frond, or whatever was last mistaken for one.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from analysis.learned.layout import MAPS, SIDE
from analysis.training.cameras import resized
from analysis.training.network import DEVICE, Network, half_precision
from analysis.training.views import Views

_GRID = SIDE // 16
_PATCH = 8  # cells across
_VIEWS_PER_STEP = 0.54
_MOST_VIEWS = 1300  # their features are held in memory: 2.4 MB each
_ROUNDS = 4
_FALSE_ALARMS_PER_VIEW = 12


def fit_tangles(network: Network, views: Views, steps: int) -> None:
    """Fit `network.tangles` in place."""
    torch.manual_seed(views.seed)
    features, truth = _collect(network, views, min(_MOST_VIEWS, 1 + int(steps * _VIEWS_PER_STEP)))
    fronds = truth / (truth.sum((1, 2), keepdim=True) + 1).sqrt()  # small ones count too
    anywhere = alarms = torch.ones_like(truth)
    head = network.tangles
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, steps, pct_start=0.08)
    for step in trange(steps, desc="New vessels", mininterval=1):
        if step and step % (1 + steps // _ROUNDS) == 0:
            alarms = _false_alarms(head.eval(), features, truth)
        places = [*_draw(fronds + 1e-9, 12), *_draw(alarms, 14), *_draw(anywhere, 6)]
        seen = torch.stack([_patch(features[view], top, left) for view, top, left in places])
        wanted = torch.stack([_patch(truth[view], top, left) for view, top, left in places])
        with half_precision():
            logits = head.train()(seen.contiguous(memory_format=torch.channels_last))[:, 0]
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(logits.float(), wanted.to(DEVICE)).backward()
        optimiser.step()
        schedule.step()
    head.eval()


@torch.no_grad()
def _collect(network: Network, views: Views, count: int) -> tuple[list[Tensor], Tensor]:
    features, truth = [], []
    for number in trange(count, desc="Drawing", mininterval=1):
        view = views[number]
        pixels = torch.from_numpy(view["pixels"][None]).to(DEVICE)
        with half_precision():
            features.append(network.textures(pixels)[1][0])
        truth.append(torch.from_numpy(resized(view["maps"][MAPS.index("new_vessels")], _GRID)))
    return features, torch.stack(truth) / 255


@torch.no_grad()
def _false_alarms(head: nn.Module, features: list[Tensor], truth: Tensor) -> Tensor:
    """1 in the cells that score highest, away from any frond."""
    with half_precision():
        logits = torch.cat([head(each[None])[0] for each in features]).float().cpu()
    logits[functional.max_pool2d(truth, 5, 1, 2) > 0] = -torch.inf
    least = logits.flatten().topk(_FALSE_ALARMS_PER_VIEW * len(truth)).values[-1]
    return (logits >= least).float()


def _draw(weights: Tensor, count: int) -> list[list[int]]:
    """The view, top and left of patches round cells, which are drawn by their weights."""
    views = torch.multinomial(weights.sum((1, 2)), count, replacement=True)
    cells = torch.multinomial(weights[views].flatten(1), 1)
    corners = torch.cat([cells // _GRID, cells % _GRID], 1) - torch.randint(2, 6, (count, 2))
    return torch.column_stack([views, corners.clamp(0, _GRID - _PATCH)]).tolist()


def _patch(planes: Tensor, top: int, left: int) -> Tensor:
    cell = planes.shape[-1] // _GRID
    return planes[..., cell * top : cell * (top + _PATCH), cell * left : cell * (left + _PATCH)]

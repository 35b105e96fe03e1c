"""Fit one network, saving often enough that an interrupted run loses a few minutes at most."""

import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import torch
from torch.utils.data import DataLoader
from tqdm import tqdm

from analysis.training.loss import losses
from analysis.training.network import DEVICE, Network, half_precision
from analysis.training.views import Views

_SAVE_EVERY = 120  # seconds
_BATCH = 6
_ENCODER_RATE = 5e-4
_HEAD_RATE = 2e-3


@dataclass(frozen=True)
class Part:
    """A stretch of a course of so many `steps`."""

    steps: int
    until: int

    @property
    def is_last(self) -> bool:
        return self.until == self.steps


def fit(part: Part, views: Views, checkpoint: Path, *, jobs: int) -> Network:
    """The network at the end of `part`, carrying on from any `checkpoint`."""
    torch.manual_seed(views.seed)
    network = Network(pretrained=not checkpoint.exists())
    network.to(DEVICE, memory_format=torch.channels_last)
    optimiser = _optimiser(network)
    if part.is_last:
        network.settle()
    done = _resume(checkpoint, network, optimiser)
    loader: Any = DataLoader(
        views,
        batch_size=_BATCH,
        sampler=range(done * _BATCH, part.until * _BATCH),
        num_workers=jobs - 1,
        pin_memory=DEVICE.type == "cuda",
        worker_init_fn=_one_thread,
    )
    progress = tqdm(loader, "Fitting", initial=done, total=part.until, mininterval=1)
    saved = time.monotonic()
    for step, batch in enumerate(progress, done + 1):
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * _schedule((step - 0.5) / part.steps)
        batch = {name: each.to(DEVICE, non_blocking=True) for name, each in batch.items()}
        torch.manual_seed(views.seed + step)
        with half_precision():
            logits = network(batch["pixels"])
        terms = losses(logits, batch)
        optimiser.zero_grad()
        torch.stack(list(terms.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step()
        if step % 50 == 0:
            progress.set_postfix({name: term.item() for name, term in terms.items()}, refresh=False)
        if step == part.until or time.monotonic() - saved > _SAVE_EVERY:
            _save(checkpoint, network, optimiser, step)
            saved = time.monotonic()
    return network.eval()


def _optimiser(network: Network) -> torch.optim.Optimizer:
    groups = [
        {
            "params": [
                weights
                for name, weights in network.named_parameters()
                if name.startswith("encoder.") == in_encoder and (weights.ndim > 1) == decays
            ],
            "peak": _ENCODER_RATE if in_encoder else _HEAD_RATE,
            "weight_decay": 0.05 * decays,
        }
        for in_encoder in (True, False)
        for decays in (True, False)
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)


def _schedule(progress: float) -> float:
    """A short warm-up, then half a cosine down to nothing."""
    return min(progress / 0.04, 1) * (1 + math.cos(math.pi * progress)) / 2


def _resume(checkpoint: Path, network: Network, optimiser: torch.optim.Optimizer) -> int:
    if not checkpoint.exists():
        return 0
    state = torch.load(checkpoint, map_location=DEVICE, weights_only=True)
    network.load_state_dict(state["network"])
    optimiser.load_state_dict(state["optimiser"])
    return int(state["step"])


def _save(checkpoint: Path, network: Network, optimiser: torch.optim.Optimizer, step: int) -> None:
    state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": step}
    unfinished = checkpoint.with_suffix(".part")
    torch.save(state, unfinished)
    unfinished.replace(checkpoint)


def _one_thread(_worker: int) -> None:
    cv2.setNumThreads(0)

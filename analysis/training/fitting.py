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
from analysis.training.network import Network
from analysis.training.views import Views

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_SAVE_EVERY = 120  # seconds
_HEAD_RATE = 2e-3
_STEPS_WORTH_COMPILING = 4000


@dataclass(frozen=True)
class Course:
    """What one network is and how long it learns."""

    backbone: str
    width: int
    steps: int
    encoder_rate: float
    traced_share: float
    batch: int = 16


def half_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16)


def fit(course: Course, views: Views, checkpoint: Path, *, jobs: int, until: int = 0) -> Network:
    """The network at step `until` or the course's end, carrying on from any `checkpoint`."""
    last = until or course.steps
    torch.manual_seed(views.seed)
    torch.backends.cudnn.benchmark = True
    network = Network(course.backbone, width=course.width, pretrained=not checkpoint.exists())
    network.to(DEVICE, memory_format=torch.channels_last)
    optimiser = _optimiser(network, course)
    done = _resume(checkpoint, network, optimiser)
    loader: Any = DataLoader(
        views,
        batch_size=course.batch,
        sampler=range(done * course.batch, last * course.batch),
        num_workers=jobs - 1,
        pin_memory=DEVICE.type == "cuda",
        worker_init_fn=_one_thread,
    )
    progress = tqdm(loader, course.backbone, initial=done, total=last, mininterval=1)
    forward, objective = _compiled(network, course), _compiled(losses, course)
    saved = time.monotonic()
    for step, batch in enumerate(progress, done + 1):
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * _schedule((step - 0.5) / course.steps)
        batch = {name: part.to(DEVICE, non_blocking=True) for name, part in batch.items()}
        torch.manual_seed(views.seed + step)
        with half_precision():
            logits = forward(batch["pixels"])
        terms = objective(logits, batch)
        optimiser.zero_grad()
        torch.stack(list(terms.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step()
        if step % 50 == 0:
            progress.set_postfix({name: term.item() for name, term in terms.items()}, refresh=False)
        if step == last or time.monotonic() - saved > _SAVE_EVERY:
            _save(checkpoint, network, optimiser, step)
            saved = time.monotonic()
    return network.eval()


def _compiled(function: Any, course: Course) -> Any:
    """Compiling takes a minute or two, which only a long course on a GPU repays."""
    repays = DEVICE.type == "cuda" and course.steps >= _STEPS_WORTH_COMPILING
    return torch.compile(function, dynamic=False) if repays else function


def _optimiser(network: Network, course: Course) -> torch.optim.Optimizer:
    groups = [
        {
            "params": [
                weights
                for name, weights in network.named_parameters()
                if name.startswith("encoder.") == in_encoder and (weights.ndim > 1) == decays
            ],
            "peak": course.encoder_rate if in_encoder else _HEAD_RATE,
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

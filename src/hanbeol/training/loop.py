"""The one training loop. A model supplies its data and its losses, as a `Lesson`."""

import math
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn

from hanbeol.errors import HanbeolError
from hanbeol.training.progress import progress
from hanbeol.training.weights import load_weights, save_weights

CHECKPOINT, CHECKPOINT_VERSION = "training checkpoint", 1
SECONDS_BETWEEN_CHECKPOINTS = 60
WARM_UP = 0.03


class Lesson(nn.Module, ABC):
    """A network with its data. Hold the data in non-persistent buffers: they follow the device."""

    fingerprint: str
    """Names the data and the settings, so that a checkpoint resumes only the run that wrote it."""

    @abstractmethod
    def optimiser(self) -> torch.optim.Optimizer:
        """With each group at its peak learning rate."""

    @abstractmethod
    def losses(self, progress: float) -> dict[str, torch.Tensor]:
        """The named terms of the loss on a new batch, drawn with PyTorch's global generator."""


@dataclass(frozen=True)
class Run:
    output: Path
    steps: int
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        if self.steps < 1:
            raise HanbeolError("training needs at least one step")
        if self.output.is_dir():
            raise HanbeolError(f"{self.output} is a folder: name the weights file to write")
        if self.device not in ("auto", "cpu", "cuda"):
            raise HanbeolError(f"unknown device {self.device!r}: choose auto, cpu or cuda")
        if self.device == "cuda" and not torch.cuda.is_available():
            raise HanbeolError("this PyTorch finds no CUDA device: train on the cpu")

    @property
    def checkpoint(self) -> Path:
        return self.output.with_name(self.output.name + ".checkpoint")


def train(lesson: Lesson, run: Run) -> None:
    """Train in place, from the run's checkpoint if there is one, and leave the lesson on the CPU.

    Each step seeds itself, so a resumed run ends where an unbroken one would. The caller removes
    the checkpoint once the weights are saved.
    """
    lesson.to("cuda" if run.device != "cpu" and torch.cuda.is_available() else "cpu").train()
    optimiser = lesson.optimiser()
    peaks = [group["lr"] for group in optimiser.param_groups]
    identity = {"lesson": lesson.fingerprint, "steps": run.steps, "seed": run.seed}
    first = _resume(run.checkpoint, identity, lesson, optimiser) if run.checkpoint.exists() else 0
    saved, recent = -math.inf, dict[str, float]()
    with progress("training", run.steps, first) as advance:
        for step in range(first, run.steps):
            torch.manual_seed(hash((run.seed, step)))
            share = (step + 1) / run.steps
            for group, peak in zip(optimiser.param_groups, peaks, strict=True):
                group["lr"] = peak * min(share / WARM_UP, 0.505 + 0.495 * math.cos(math.pi * share))
            losses = lesson.losses(share)
            total = torch.stack(list(losses.values())).sum()
            if not total.isfinite():
                raise HanbeolError(f"training diverged at step {step + 1}: try another seed")
            optimiser.zero_grad()
            total.backward()
            optimiser.step()
            recent = {name: 0.98 * recent.get(name, v.item()) + 0.02 * v.item() for name, v in losses.items()}
            if time.monotonic() > saved + SECONDS_BETWEEN_CHECKPOINTS:
                _save(run.checkpoint, {"run": identity, "done": step + 1}, lesson, optimiser)
                saved = time.monotonic()
            advance(" ".join(f"{name} {value:.3f}" for name, value in recent.items()))
    lesson.cpu().eval()


def _save(path: Path, config: dict[str, Any], lesson: Lesson, optimiser: torch.optim.Optimizer) -> None:
    tensors = {f"lesson/{name}": tensor for name, tensor in lesson.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in state.items()}
    save_weights(path, CHECKPOINT, CHECKPOINT_VERSION, tensors, config)


def _resume(path: Path, identity: dict[str, Any], lesson: Lesson, optimiser: torch.optim.Optimizer) -> int:
    tensors, config = load_weights(path, CHECKPOINT, CHECKPOINT_VERSION)
    if config["run"] != identity:
        raise HanbeolError(
            f"{path} is from a run with other fonts or settings: repeat that run's command to finish it, "
            "or delete the file to start afresh"
        )
    owners: dict[str, dict[str, torch.Tensor]] = {}
    for key, tensor in tensors.items():
        owner, name = key.split("/", 1)
        owners.setdefault(owner, {})[name] = tensor
    lesson.load_state_dict(owners.pop("lesson"))
    state = {int(index): moments for index, moments in owners.items()}
    optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
    return int(config["done"])

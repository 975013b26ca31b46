"""Saving a run so that it can go on as if it had never stopped."""

import time
from dataclasses import dataclass, field
from pathlib import Path

import torch
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from core.models.network import saveable
from core.system.errors import UserError
from core.system.files import replacing

LONGEST_GAP_S = 60
WORK_PER_SAVE = 20  # train at least this many times as long as saving takes

Tensors = dict[str, torch.Tensor]


class Position(BaseModel):
    """How far a run has come. Random choices follow from it, so no generator is saved."""

    stage: int = 0
    step: int = 0
    best_loss: float | None = None  # on the validation samples, in this stage
    validations_since_best: int = 0


@dataclass
class State:
    """What a run holds besides the network's weights. Each stage starts with a new one."""

    position: Position = field(default_factory=Position)
    optimizer: dict[int, Tensors] = field(default_factory=dict)  # by parameter number
    best: Tensors = field(default_factory=dict)  # the weights that validated best


class Checkpoint:
    def __init__(self, path: Path, first_after_s: float = 0) -> None:
        self.path = path
        self._started = time.monotonic()
        self._due = self._started + first_after_s

    def is_due(self) -> bool:
        """Soon at first, which also finds a full disk early, and then about once a minute."""
        return time.monotonic() >= self._due

    def save(self, network: torch.nn.Module, state: State) -> None:
        start = time.monotonic()
        parts = {"network": network.state_dict(), "best": state.best}
        parts |= {str(number): moments for number, moments in state.optimizer.items()}
        tensors = {
            f"{part}/{name}": tensor
            for part, members in parts.items()
            for name, tensor in members.items()
        }
        with replacing(self.path, sum(each.nbytes for each in tensors.values())) as scratch:
            save_file(saveable(tensors), scratch, {"position": state.position.model_dump_json()})
        now = time.monotonic()
        gap = max(min(now - self._started, LONGEST_GAP_S), WORK_PER_SAVE * (now - start))
        self._due = now + gap

    def restore(self, network: torch.nn.Module) -> State:
        """Put the saved weights into `network`. With nothing saved, the state is the start."""
        if not self.path.exists():
            return State()
        parts: dict[str, Tensors] = {"network": {}, "best": {}}
        try:
            with safe_open(self.path, "pt") as saved:
                position = Position.model_validate_json(
                    (saved.metadata() or {}).get("position", "")
                )
                for key in saved.keys():  # noqa: SIM118 (not a dict)
                    part, _, name = key.partition("/")
                    # A copy, as Windows cannot replace a file that is still mapped.
                    parts.setdefault(part, {})[name] = saved.get_tensor(key).clone()
        except (SafetensorError, ValidationError) as error:
            raise UserError(
                f"{self.path} is damaged. Delete it to train from the start."
            ) from error
        if _shapes(parts["network"]) != _shapes(network.state_dict()):
            raise UserError(f"{self.path} is of other networks. Delete it to train from the start.")
        network.load_state_dict(parts.pop("network"))
        best = parts.pop("best")
        return State(position, {int(number): moments for number, moments in parts.items()}, best)


def _shapes(tensors: Tensors) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in tensors.items()}

"""One update of the weights: forward, backward, and a step of the stage's optimiser."""

from collections.abc import Callable, Iterable, Iterator

import torch
from torch.nn.functional import cosine_similarity, cross_entropy

from training.finetune.batches import Batch
from training.finetune.checkpoint import Tensors
from training.finetune.graphs import Replayed
from training.finetune.hardware import Hardware
from training.finetune.network import TwoStreamNetwork
from training.recipes.recipe import Stage

Update = Callable[[Batch], torch.Tensor]  # gives the batch's mean loss and accuracy


def new_optimizer(
    stage: Stage, parameters: Iterable[torch.nn.Parameter], saved: dict[int, Tensors]
) -> torch.optim.Optimizer:
    parameters = list(parameters)
    # A tensor, so that the rate can change inside a CUDA graph.
    rate = torch.tensor(stage.learning_rate, device=parameters[0].device)
    optimizer: torch.optim.Optimizer
    if stage.optimizer == "sgd":
        optimizer = torch.optim.SGD(
            parameters, rate, stage.momentum, weight_decay=stage.weight_decay, fused=True
        )
        # PyTorch leaves these uninitialised if an fp16 overflow skips the first step.
        zeros = ({"momentum_buffer": torch.zeros_like(each)} for each in parameters)
        saved = saved or dict(enumerate(zeros))
    else:
        optimizer = torch.optim.AdamW(
            parameters,
            rate,
            betas=(stage.momentum, 0.999),
            weight_decay=stage.weight_decay,
            fused=True,
            capturable=rate.is_cuda,
        )
    optimizer.load_state_dict(optimizer.state_dict() | {"state": saved})
    # Fused kernels pair elements by their place in memory, and a file holds them in another order.
    for parameter, moments in optimizer.state.items():
        for name, moment in moments.items():
            if moment.ndim:
                moments[name] = torch.empty_like(parameter).copy_(moment)
    return optimizer


def new_update(
    network: TwoStreamNetwork,
    stage: Stage,
    anchors: torch.Tensor | None,
    optimizer: torch.optim.Optimizer,
    hardware: Hardware,
) -> Update:
    scaler = hardware.loss_scaler()

    def update(batch: Batch) -> torch.Tensor:
        totals = []
        for part in _parts(batch, stage.accumulate):
            with hardware.mixed_precision():
                features = network.features(part.pictures)
                total = loss_and_hits(network.heads[stage.trains](features), part.labels)
            loss = total[0]
            if anchors is not None:
                distance = 1 - cosine_similarity(features.float(), anchors[part.rows].float())
                loss = loss + stage.anchor * distance.sum()
            scaler.scale(loss / stage.batch_size).backward()
            totals.append(total.detach())
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
        return torch.stack(totals).sum(dim=0) / stage.batch_size

    return Replayed(update) if hardware.is_gpu else update


def loss_and_hits(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """The negative log likelihood of Eitel's equations 1 and 2, summed, and the right answers."""
    loss = cross_entropy(logits.float(), labels, reduction="sum")
    return torch.stack([loss, (logits.argmax(dim=1) == labels).sum()])


def _parts(batch: Batch, count: int) -> Iterator[Batch]:
    size = len(batch.labels) // count
    for start in range(0, len(batch.labels), size):
        part = slice(start, start + size)
        pictures = {name: each[part] for name, each in batch.pictures.items()}
        yield Batch(pictures, batch.rows[part], batch.labels[part])

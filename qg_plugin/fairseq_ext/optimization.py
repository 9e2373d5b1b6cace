"""Defines the default optimiser and learning-rate schedule."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, List

import torch
from fairseq.dataclass import FairseqDataclass
from fairseq.optim import FairseqOptimizer, register_optimizer
from fairseq.optim.lr_scheduler import FairseqLRScheduler, register_lr_scheduler
from fairseq.registry import REGISTRIES
from omegaconf import II


@dataclass
class FusedAdamWConfig(FairseqDataclass):
    """The flags of `fused_adamw`."""

    adam_betas: List[float] = field(
        default_factory=lambda: [0.9, 0.98], metadata={"help": "betas for AdamW"}
    )
    adam_eps: float = field(default=1e-8, metadata={"help": "epsilon for AdamW"})
    weight_decay: float = field(default=0.05, metadata={"help": "decoupled weight decay"})
    lr: List[float] = II("optimization.lr")


@register_optimizer("fused_adamw", dataclass=FusedAdamWConfig)
class FusedAdamW(FairseqOptimizer):
    """AdamW with torch's one-pass kernel; fairseq's `adam` makes several passes."""

    supports_flat_params = True

    def __init__(self, cfg: FusedAdamWConfig, params: Iterable[torch.nn.Parameter]) -> None:
        super().__init__(cfg)
        self._optimizer = torch.optim.AdamW(params, fused=True, **self.optimizer_config)

    @property
    def optimizer_config(self) -> dict[str, Any]:
        return {
            "lr": self.cfg.lr[0],
            "betas": tuple(self.cfg.adam_betas),
            "eps": self.cfg.adam_eps,
            "weight_decay": self.cfg.weight_decay,
        }


# fairseq has no default optimiser. Set here, the choice is known early enough to bring its flags,
# and those do not clash with another optimiser's when one is named.
REGISTRIES["optimizer"]["default"] = "fused_adamw"


@dataclass
class LinearToEndConfig(FairseqDataclass):
    """The flags of `linear_to_end`."""

    warmup_updates: int = field(default=200, metadata={"help": "updates of linear warm-up"})
    lr: List[float] = II("optimization.lr")
    max_epoch: int = II("optimization.max_epoch")
    max_update: int = II("optimization.max_update")


@register_lr_scheduler("linear_to_end", dataclass=LinearToEndConfig)
class LinearToEnd(FairseqLRScheduler):
    """Warms up, then falls linearly to zero at --max-update or --max-epoch, whichever is first.

    An epoch's length is known only once the first is over, so that decay starts from the second.
    """

    def __init__(self, cfg: LinearToEndConfig, optimizer: FairseqOptimizer) -> None:
        super().__init__(cfg, optimizer)
        self.updates = self.updates_per_epoch = 0
        self.step_update(0)

    def state_dict(self) -> dict[str, Any]:
        return {**super().state_dict(), "updates_per_epoch": self.updates_per_epoch}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict(state_dict)
        self.updates_per_epoch = state_dict.get("updates_per_epoch", 0)

    def step_begin_epoch(self, epoch: int) -> None:
        if epoch > 1 and not self.updates_per_epoch:
            self.updates_per_epoch = self.updates // (epoch - 1)
            self.step_update(self.updates)

    def step_update(self, num_updates: int) -> float:
        self.updates = num_updates
        warmup, per_epoch = self.cfg.warmup_updates, self.updates_per_epoch
        shares = [1.0, (num_updates + 1) / (warmup + 1)]
        for start, end in (
            (warmup, self.cfg.max_update),
            (per_epoch, self.cfg.max_epoch * per_epoch),
        ):
            if end > start:
                shares.append(max(1, end - num_updates) / (end - start))
        self.optimizer.set_lr(self.cfg.lr[0] * min(shares))
        return self.optimizer.get_lr()

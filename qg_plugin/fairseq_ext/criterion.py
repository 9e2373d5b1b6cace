"""Defines the loss: the generate-or-copy mixture's cross entropy, with label smoothing."""

import math
from dataclasses import dataclass, field
from typing import Any

from fairseq import metrics, utils
from fairseq.criterions import FairseqCriterion, register_criterion
from fairseq.dataclass import FairseqDataclass
from omegaconf import II
from torch import Tensor

from .model import PluginModel


@dataclass
class CopyCrossEntropyConfig(FairseqDataclass):
    """The flags of `copy_cross_entropy`."""

    label_smoothing: float = field(
        default=0.1, metadata={"help": "weight of a uniform target for the generator"}
    )
    sentence_avg: bool = II("optimization.sentence_avg")


@register_criterion("copy_cross_entropy", dataclass=CopyCrossEntropyConfig)
class CopyCrossEntropy(FairseqCriterion):
    """Weighs the model's negative log likelihood against its label-smoothing term."""

    def __init__(self, task: Any, label_smoothing: float, sentence_avg: bool) -> None:
        super().__init__(task)
        self.label_smoothing, self.sentence_avg = label_smoothing, sentence_avg

    def forward(
        self, model: PluginModel, sample: dict[str, Any]
    ) -> tuple[Tensor, int, dict[str, Any]]:
        nll, smoothing = model(sample)
        loss = (1 - self.label_smoothing) * nll + self.label_smoothing * smoothing
        log = {
            "loss": loss.detach(),
            "nll_loss": nll.detach(),
            "ntokens": sample["ntokens"],
            "nsentences": sample["nsentences"],
        }
        return loss, sample["nsentences" if self.sentence_avg else "ntokens"], log

    @staticmethod
    def reduce_metrics(logging_outputs: list[dict[str, Any]]) -> None:
        tokens = sum(log.get("ntokens", 0) for log in logging_outputs)
        for name in ("loss", "nll_loss"):
            total = sum(log.get(name, 0) for log in logging_outputs)
            metrics.log_scalar(name, total / tokens / math.log(2), tokens, round=3)
        metrics.log_derived("ppl", lambda meters: utils.get_perplexity(meters["nll_loss"].avg))

    @staticmethod
    def logging_outputs_can_be_summed() -> bool:
        return True

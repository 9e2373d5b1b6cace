"""Defines the fairseq task, which takes prepared pairs or raw lines and writes questions."""

import logging
from argparse import ArgumentParser
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from fairseq.tasks import FairseqTask, register_task
from fairseq.utils import split_paths

from ..errors import QGError
from ..nets.storage import TASK_STATE_KEY, read_checkpoint
from . import validation
from .allocator import keep_freed_memory
from .copying_family import CopyingFamily
from .dataset import Pairs, RawDataset
from .exits import one_line_errors
from .generator import check_generation
from .lexicon import Lexicon
from .model import AdapterModel, PluginModel
from .options import QuestionGenerationConfig, adjust_generation_flags
from .pretrained_family import PretrainedFamily
from .saving import copy_checkpoints_atomically

logger = logging.getLogger(__name__)


@register_task("question_generation", dataclass=QuestionGenerationConfig)
class QuestionGenerationTask(FairseqTask):
    """The `question_generation` task. What depends on the type of model is left to `family`."""

    cfg: QuestionGenerationConfig

    def __init__(self, cfg: QuestionGenerationConfig) -> None:
        super().__init__(cfg)
        self.lexicon = Lexicon()
        self.models: list[Any] = []
        self.saved: dict[str, Any] | None = None
        """This describes the model of the checkpoint that is being loaded."""
        self._pairs: dict[tuple[object, ...], Pairs] = {}

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        super().add_args(parser)
        adjust_generation_flags(parser)

    @classmethod
    @one_line_errors()
    def setup_task(cls, cfg: QuestionGenerationConfig, **_options: Any) -> "QuestionGenerationTask":
        # Checkpoints are read safely first: fairseq meets a wrong file with a traceback, or runs
        # its pickle.
        if cfg.lm_path:  # fairseq-generate would load it before it builds the generator.
            raise QGError("--lm-path is not supported: a language model cannot score copied words")
        for path in split_paths(cfg.path) if cfg.path else ():
            read_checkpoint(Path(path))
        keep_freed_memory()
        copy_checkpoints_atomically()
        return cls(cfg)

    def _starting_checkpoint(self) -> Path | None:
        """Return the checkpoint that fairseq's trainer will load, by the trainer's own rules."""
        cfg = self.cfg
        if cfg.restore_file != "checkpoint_last.pt":
            named = Path(cfg.restore_file.replace(".pt", f"{cfg.checkpoint_suffix}.pt"))
            return named if named.exists() else None
        last = Path(cfg.save_dir, f"checkpoint_last{cfg.checkpoint_suffix}.pt")
        if last.exists():
            return last
        other = cfg.continue_once or cfg.finetune_from_model
        return Path(other) if other else None

    @property
    def source_dictionary(self) -> Lexicon:
        return self.lexicon

    target_dictionary = source_dictionary

    @cached_property
    def family(self) -> CopyingFamily | PretrainedFamily:
        """The helper for this type of model. fairseq builds all its models before this is used."""
        pretrained = any(isinstance(model, AdapterModel) for model in self.models)
        return (PretrainedFamily if pretrained else CopyingFamily)(self, self.models)

    def state_dict(self) -> dict[str, Any]:
        return {TASK_STATE_KEY: self.family.describe()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.saved = state[TASK_STATE_KEY]

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> PluginModel:
        """Build a model, with the settings and vocabulary of any checkpoint that it resumes."""
        # This is no decorator, as fairseq looks for `from_checkpoint` in this very signature.
        with one_line_errors():
            # The trainer restores the weights but not the task's state, which has their vocabulary.
            if not from_checkpoint and (start := self._starting_checkpoint()):
                self.saved, _ = read_checkpoint(start)
                logger.info("the model's settings come from %s", start)
            model = super().build_model(cfg, from_checkpoint)
            if not isinstance(model, PluginModel):
                raise QGError("--task question_generation needs one of qg-plugin's architectures")
        self.models.append(model)
        return model

    @one_line_errors()
    def build_criterion(self, cfg: Any) -> Any:
        if cfg._name != "copy_cross_entropy":
            raise QGError(f"--criterion {cfg._name} cannot score copies: use copy_cross_entropy")
        return super().build_criterion(cfg)

    def pairs(self, split: str, paragraph_tokens: int, with_answers: tuple[bool, ...]) -> Pairs:
        """Return a split's pairs, which are read once for each setting."""
        key = split, paragraph_tokens, with_answers
        if key not in self._pairs:
            self._pairs[key] = Pairs(Path(self.cfg.data), split, self.lexicon, *key[1:])
        return self._pairs[key]

    def trains_on(self, split: str) -> bool:
        """Tell whether this command trains on the split."""
        return split == self.cfg.train_subset and not self.cfg.path

    @one_line_errors()
    def load_dataset(self, split: str, **_options: Any) -> None:
        if split not in self.datasets:
            self.datasets[split] = self.family.dataset(split)

    def train_step(
        self, sample: dict[str, Any], model: Any, criterion: Any, *args: Any, **options: Any
    ) -> Any:
        with one_line_errors():
            self.family.begin_step(sample, training=True)
        forward = torch.autocast("cpu", torch.bfloat16, enabled=self.cfg.cpu_bf16)(criterion)
        return super().train_step(sample, model, forward, *args, **options)

    def valid_step(self, sample: dict[str, Any], model: Any, criterion: Any) -> Any:
        with one_line_errors():
            self.family.begin_step(sample, training=False)
        loss, size, log = super().valid_step(sample, model, criterion)
        if self.cfg.eval_bleu:
            log |= validation.bleu_log(self.family.validate(sample))
        return loss, size, log

    def reduce_metrics(self, logging_outputs: list[dict[str, Any]], criterion: Any) -> None:
        super().reduce_metrics(logging_outputs, criterion)
        validation.reduce_bleu(logging_outputs)

    @one_line_errors()
    def build_tokenizer(self, args: Any) -> None:
        if args is not None:
            raise QGError("--tokenizer and --bpe are not supported: the task reads raw text itself")

    build_bpe = build_tokenizer

    @one_line_errors()
    def build_generator(self, models: Sequence[Any], args: Any, **_options: Any) -> Any:
        check_generation(args)
        return self.family.generator(models, args)

    @one_line_errors()
    def get_interactive_tokens_and_lengths(
        self, lines: Sequence[str], _encode: object
    ) -> tuple[list[list[int]], list[int]]:
        ids = list(map(self.lexicon.intern, self.family.read_lines(lines)))
        return ids, list(map(len, ids))

    def build_dataset_for_inference(
        self, src_tokens: Any, *_args: Any, **_options: Any
    ) -> RawDataset:
        return RawDataset(src_tokens)

    @one_line_errors()
    def inference_step(
        self,
        generator: Any,
        models: Sequence[Any],
        sample: dict[str, Any],
        **_refused: Any,
    ) -> list[list[dict[str, Any]]]:
        """Return the hypotheses in lexicon ids, which print as finished text."""
        return self.family.infer(generator, models, sample)

"""`question_generation`: prepared pairs or raw lines in, finished questions out."""

import logging
from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Optional

import torch
from fairseq.dataclass import FairseqDataclass
from fairseq.tasks import FairseqTask, register_task
from fairseq.utils import split_paths
from omegaconf import II, MISSING

from ..errors import QGError
from ..nets.batch import pad_ids
from ..nets.network import Network
from ..nets.storage import TASK_STATE_KEY, describe_network, read_checkpoint
from ..search.decoding import Searcher
from ..search.settings import SearchSettings
from ..text.encoding import encode_question, encode_source
from ..text.reading import read_sentences
from ..text.restore import restore
from . import validation
from .allocator import keep_freed_memory
from .dataset import Pairs, QuestionDataset, RawDataset
from .exits import one_line_errors
from .generator import TunedGenerator, check_generation, needs_stock_search
from .lexicon import Lexicon
from .model import QuestionModel
from .saving import copy_checkpoints_whole
from .stock_search import CopySequenceGenerator, ReferenceScorer

logger = logging.getLogger(__name__)


@dataclass
class TrainingOptions(FairseqDataclass):
    eval_bleu: bool = field(
        default=False, metadata={"help": "validate with BLEU-4 too, and keep the best by it"}
    )
    cpu_bf16: bool = field(
        default=False, metadata={"help": "train in bf16; gains only on a CPU that has it natively"}
    )
    no_int8: bool = field(
        default=False, metadata={"help": "search with fp32 weights on a CPU, as stock search does"}
    )
    contextual_cache: Optional[str] = field(
        default=None, metadata={"help": "folder for --contextual's vectors; default: the data's"}
    )


@dataclass
class QuestionGenerationConfig(TrainingOptions):
    data: str = field(
        default=MISSING, metadata={"help": "the folder that fairseq-preprocess wrote"}
    )
    question_mark_penalty: float = field(
        default=SearchSettings.question_mark_penalty,
        metadata={"help": "taken off the log probability of '?'; more gives longer questions"},
    )
    stock_search: bool = field(
        default=False, metadata={"help": "use fairseq's own beam search, which is slower"}
    )
    beam_given: bool = field(default=False, metadata={"help": SUPPRESS})
    train_subset: str = II("dataset.train_subset")
    path: Optional[str] = II("common_eval.path")
    lm_path: Optional[str] = II("generation.lm_path")
    save_dir: str = II("checkpoint.save_dir")
    checkpoint_suffix: str = II("checkpoint.checkpoint_suffix")
    continue_once: Optional[str] = II("checkpoint.continue_once")
    restore_file: str = II("checkpoint.restore_file")
    finetune_from_model: Optional[str] = II("checkpoint.finetune_from_model")


@one_line_errors()
def _refuse_replace_unk(_value: str) -> None:
    raise QGError("--replace-unk is not supported: questions never hold <unk>")


class _GivenBeam(Action):
    """Tells a typed --beam from the default, which gives way to the model's own."""

    def __call__(self, _parser: Any, args: Namespace, beam: Any, _flag: Any = None) -> None:
        args.beam, args.beam_given = beam, True


@register_task("question_generation", dataclass=QuestionGenerationConfig)
class QuestionGenerationTask(FairseqTask):
    cfg: QuestionGenerationConfig

    def __init__(self, cfg: QuestionGenerationConfig) -> None:
        super().__init__(cfg)
        self.lexicon = Lexicon()
        self.networks: list[Network] = []
        self.saved: dict[str, Any] | None = None
        """Describes the network of the checkpoint that is being loaded."""
        self._validator: Searcher | None = None
        self._pairs: dict[tuple[str, int], Pairs] = {}

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        super().add_args(parser)
        # fairseq-generate asserts on this flag before it sets up the task.
        if replace_unk := parser._option_string_actions.get("--replace-unk"):
            replace_unk.type = _refuse_replace_unk
        if beam := parser._option_string_actions.get("--beam"):
            beam.__class__ = _GivenBeam
        defaults = SearchSettings()
        parser.set_defaults(
            beam=defaults.beam,
            lenpen=defaults.length_penalty,
            no_repeat_ngram_size=defaults.no_repeat_ngram,
            min_len=defaults.min_length,
            max_len_b=defaults.max_length,
            num_workers=0,
        )

    @classmethod
    @one_line_errors()
    def setup_task(cls, cfg: QuestionGenerationConfig, **_options: Any) -> "QuestionGenerationTask":
        # Read safely first: fairseq meets a wrong file with a traceback, or runs its pickle.
        if cfg.lm_path:  # fairseq-generate would load it before it builds the generator.
            raise QGError("--lm-path is not supported: a language model cannot score copied words")
        for path in split_paths(cfg.path) if cfg.path else ():
            read_checkpoint(Path(path))
        keep_freed_memory()
        copy_checkpoints_whole()
        return cls(cfg)

    def _starting_checkpoint(self) -> Path | None:
        """The one that the trainer will load, by its own rules."""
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

    def state_dict(self) -> dict[str, Any]:
        return {TASK_STATE_KEY: describe_network(self.networks[-1])}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.saved = state[TASK_STATE_KEY]

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> QuestionModel:
        # Not as a decorator: fairseq looks for `from_checkpoint` in this very signature.
        with one_line_errors():
            # The trainer restores weights but not the task, and they need the words they learned.
            if not from_checkpoint and (start := self._starting_checkpoint()):
                self.saved, _ = read_checkpoint(start)
                logger.info("the vocabulary comes from %s", start)
            model = super().build_model(cfg, from_checkpoint)
            if not isinstance(model, QuestionModel):
                raise QGError("--task question_generation needs one of qg-plugin's architectures")
        self.networks.append(model.network)
        return model

    @one_line_errors()
    def build_criterion(self, cfg: Any) -> Any:
        if cfg._name != "copy_cross_entropy":
            raise QGError(f"--criterion {cfg._name} cannot score copies: use copy_cross_entropy")
        return super().build_criterion(cfg)

    def pairs(self, split: str, paragraph_tokens: int) -> Pairs:
        key = split, paragraph_tokens
        if key not in self._pairs:
            self._pairs[key] = Pairs(Path(self.cfg.data), split, self.lexicon, paragraph_tokens)
        return self._pairs[key]

    @one_line_errors()
    def load_dataset(self, split: str, **_options: Any) -> None:
        if split in self.datasets:
            return
        network = self.networks[-1]
        pairs = self.pairs(split, network.vocabulary.config.paragraph_tokens)
        if pairs.lacks_tags() and any(net.vocabulary.needs_tagger for net in self.networks):
            raise QGError(
                f"{self.cfg.data} was prepared with --no-tags, but the model reads tags: prepare "
                "it with them, or train with --no-pos --no-placeholders"
            )
        self.datasets[split] = QuestionDataset(pairs, network.vocabulary)
        for encoder in filter(None, (net.contextual for net in self.networks)):
            encoder.cache_in(Path(self.cfg.contextual_cache or self.cfg.data))

    @one_line_errors()
    def _add_contextual(self, sample: dict[str, Any]) -> None:
        """Not in the collater, whose worker could neither use the GPU nor share the encoder."""
        network = self.networks[-1]
        if network.contextual:
            rows = sample["net_input"]["src_tokens"][:: sample["extended_targets"].size(1)]
            limit = network.vocabulary.config.max_source_tokens
            sentences = [self.lexicon.tokens(row)[:limit] for row in rows.tolist()]
            sample["contextual"] = network.contextual(sentences, network.device)

    def _precision(self) -> torch.autocast:
        return torch.autocast("cpu", torch.bfloat16, enabled=self.cfg.cpu_bf16)

    def train_step(
        self, sample: dict[str, Any], model: Any, criterion: Any, *args: Any, **options: Any
    ) -> Any:
        self._validator = None  # Its weights are now out of date.
        self._add_contextual(sample)
        forward = self._precision()(criterion)
        return super().train_step(sample, model, forward, *args, **options)

    def valid_step(self, sample: dict[str, Any], model: Any, criterion: Any) -> Any:
        self._add_contextual(sample)
        loss, size, log = super().valid_step(sample, model, criterion)
        if self.cfg.eval_bleu:
            pairs = self.datasets[sample["split"]].pairs
            settings = SearchSettings(beam=model.network.default_beam, int8=not self.cfg.no_int8)
            self._validator = self._validator or Searcher(model.network, settings)
            log |= validation.bleu_log(self._validator, pairs, sample["id"].tolist())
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
    def build_generator(self, models: Sequence[QuestionModel], args: Any, **_options: Any) -> Any:
        check_generation(args, models)
        if getattr(args, "score_reference", False):
            if not self.datasets:
                raise QGError("--score-reference needs references: use fairseq-generate")
            return ReferenceScorer()
        sampling = getattr(args, "sampling", False)
        chosen = self.cfg.beam_given or getattr(args, "beam", None) != SearchSettings.beam
        # Sampling, groups and n-best lists each tie the beam to another flag.
        tied = getattr(args, "diverse_beam_groups", 0) > 0 or getattr(args, "nbest", 1) > 1
        if not (chosen or tied or sampling):
            args.beam = models[0].network.default_beam
        # Sampling does not share search's taste for short questions.
        penalty = 0 if sampling else self.cfg.question_mark_penalty
        if not (self.cfg.stock_search or needs_stock_search(args, models)):
            return TunedGenerator(models[0], args, penalty, int8=not self.cfg.no_int8)
        options = {"question_mark_penalty": penalty}
        return super().build_generator(models, args, CopySequenceGenerator, options)

    @one_line_errors()
    def get_interactive_tokens_and_lengths(
        self, lines: Sequence[str], _encode: object
    ) -> tuple[list[list[int]], list[int]]:
        vocabularies = [network.vocabulary for network in self.networks]
        reader = max(vocabularies, key=lambda vocabulary: vocabulary.needs_tagger)
        ids = [self.lexicon.intern(tokens) for tokens in read_sentences(reader, lines)]
        return ids, list(map(len, ids))

    def build_dataset_for_inference(
        self, src_tokens: Any, *_args: Any, **_options: Any
    ) -> RawDataset:
        return RawDataset(src_tokens)

    @one_line_errors()
    def inference_step(
        self,
        generator: Any,
        models: Sequence[QuestionModel],
        sample: dict[str, Any],
        **_refused: Any,
    ) -> list[list[dict[str, Any]]]:
        """Searches in extended ids, then hands back lexicon ids, which print as finished text."""
        net_input = sample["net_input"]
        device = net_input["src_tokens"].device
        rows = list(map(tuple, net_input["src_tokens"].tolist()))
        texts = {row: self.lexicon.tokens(row) for row in rows}
        # A sentence that comes again is the same object, which search asks about once.
        encoded = [
            {row: encode_source(model.network.vocabulary, tokens) for row, tokens in texts.items()}
            for model in models
        ]
        by_model = [[by_row[row] for row in rows] for by_row in encoded]
        vocabulary, sources = models[0].network.vocabulary, by_model[0]
        batch: dict[str, Any] = {"net_input": {**net_input, "sources": by_model}}

        scoring = isinstance(generator, ReferenceScorer)
        if scoring:
            references = [self.lexicon.tokens(row) for row in sample["target"].tolist()]
            targets = [
                encode_question(vocabulary, *pair) for pair in zip(sources, references, strict=True)
            ]
            batch["target"] = pad_ids(targets).to(device)

        results = generator.generate(models, batch)
        for row, hypotheses in enumerate(results):
            for hypothesis in hypotheses:
                tokens = (
                    references[row]
                    if scoring
                    else restore(vocabulary, sources[row], hypothesis["tokens"].tolist())
                )
                hypothesis["tokens"] = torch.tensor(self.lexicon.intern(tokens))
        return results

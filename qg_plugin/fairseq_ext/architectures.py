"""The `--arch` choices. Each brings the defaults of a whole training run with it."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import dataclass, field, fields
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar, Optional, TypeVar

import torch
from fairseq.data.indexed_dataset import MMapIndexedDataset, infer_dataset_impl
from fairseq.dataclass import FairseqDataclass
from fairseq.dataclass.utils import gen_parser_from_dataclass
from fairseq.models import ARCH_CONFIG_REGISTRY, register_model

from ..errors import QGError
from ..formats.glove import GloveFile
from ..nets.config import TransformerConfig
from ..nets.storage import build_network
from ..nets.transformer import CopyTransformer
from ..text.vocabulary import VocabularyConfig, build_vocabulary
from .criterion import CopyCrossEntropyConfig
from .exits import one_line_errors
from .model import QuestionModel
from .optimization import LinearToEndConfig
from .task import QuestionGenerationTask, TrainingOptions

Config = TypeVar("Config", TransformerConfig, VocabularyConfig)

_BATCH_SIZE = 128
# A small training set gets smaller batches, so that its epochs still have this many updates.
_MIN_UPDATES_PER_EPOCH = 64
_MIN_BATCH_SIZE = 8


@dataclass
class CopyConfig(FairseqDataclass, TransformerConfig, VocabularyConfig):
    word_vectors: Optional[str] = field(
        default=None, metadata={"help": "frozen word vectors, in GloVe's text format"}
    )


def _override(name: str, default: Any) -> Any:
    inherited = next(option for option in fields(CopyConfig) if option.name == name)
    return field(default=default, metadata=inherited.metadata)


@dataclass
class LiteConfig(CopyConfig):
    placeholders: bool = _override("placeholders", False)
    pos: bool = _override("pos", False)
    generate_names: bool = _override("generate_names", False)
    output_vocab_size: int = _override("output_vocab_size", 3072)
    attention_heads: int = _override("attention_heads", 4)
    dropout: float = _override("dropout", 0.2)
    surface_features: bool = _override("surface_features", True)
    convolution_width: int = _override("convolution_width", 5)
    pointer_head: bool = _override("pointer_head", True)
    copy_feedback: bool = _override("copy_feedback", True)


def _part(kind: type[Config], cfg: CopyConfig) -> Config:
    return kind(**{option.name: getattr(cfg, option.name) for option in fields(kind)})


class _TransformerModel(QuestionModel):
    epochs: ClassVar[int] = 5

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        config = getattr(cls, "__dataclass")()
        for option in fields(config):
            if option.type is bool:  # fairseq would make a true default's flag turn it off.
                parser.add_argument(
                    f"--{option.name.replace('_', '-')}",
                    action=BooleanOptionalAction,
                    default=option.default,
                    help=option.metadata["help"],
                )
        # fairseq has already settled on its own task, criterion and schedule, and adds their flags.
        for options in (config, TrainingOptions(), CopyCrossEntropyConfig(), LinearToEndConfig()):
            gen_parser_from_dataclass(parser, options)
        parser.set_defaults(
            task="question_generation",
            criterion="copy_cross_entropy",
            lr_scheduler="linear_to_end",
            lr=[2e-3],
            clip_norm=1.0,
            keep_last_epochs=1,
            num_workers=0,  # Batches are cheap to make, and a worker would compete for the cores.
            warmup_updates=None,
        )

    @classmethod
    @one_line_errors()
    def complete_args(cls, args: Namespace) -> None:
        """The defaults that depend on what else was typed."""
        if not hasattr(args, "max_epoch"):  # fairseq-generate accepts --arch too.
            return
        if args.bf16 and find_spec("torch_xla") is None:
            raise QGError("fairseq's --bf16 is for TPUs; use --cpu-bf16, or --fp16 on a GPU")
        if args.memory_efficient_fp16 and args.optimizer == "fused_adamw":
            raise QGError("--memory-efficient-fp16 needs --optimizer adam")
        if args.cpu or not torch.cuda.is_available():
            args.fp16_no_flatten_grads = True  # Flattening assumes CUDA.
        if not args.max_epoch and not args.max_update:
            args.max_epoch = cls.epochs
        pairs = _count_training_pairs(args)
        if args.batch_size is None and args.max_tokens is None:
            per_update = pairs // _MIN_UPDATES_PER_EPOCH
            args.batch_size = min(_BATCH_SIZE, max(_MIN_BATCH_SIZE, per_update))
            args.batch_size_valid = args.batch_size_valid or _BATCH_SIZE
        if args.warmup_updates is None:
            updates = args.max_update or args.max_epoch * pairs // (args.batch_size or _BATCH_SIZE)
            args.warmup_updates = max(1, min(LinearToEndConfig.warmup_updates, updates // 4))
        if args.eval_bleu or args.best_checkpoint_metric == "bleu":
            args.eval_bleu = args.maximize_best_checkpoint_metric = True
            args.best_checkpoint_metric = "bleu"

    @classmethod
    @one_line_errors()
    def build_model(cls, cfg: CopyConfig, task: Any) -> "_TransformerModel":
        if not isinstance(task, QuestionGenerationTask):
            raise QGError("this model needs --task question_generation")
        if task.saved is not None:
            return cls(_rebuild(task.saved, cfg))
        vectors = GloveFile(Path(cfg.word_vectors)) if cfg.word_vectors else None
        vocabulary = build_vocabulary(
            _part(VocabularyConfig, cfg),
            task.pairs(task.cfg.train_subset).examples(),
            vectors.forms if vectors else None,
        )
        width = vectors.width if vectors else 0
        network = CopyTransformer(_part(TransformerConfig, cfg), vocabulary, width)
        if vectors:
            network.words.set_vectors(torch.from_numpy(vectors.table(vocabulary.word_ids)))
        return cls(network)


def _rebuild(saved: dict[str, Any], cfg: CopyConfig) -> CopyTransformer:
    """A checkpoint's network, with its vocabulary. Only the dropout may have changed since."""
    config = {**saved["config"], "dropout": cfg.dropout}
    for name, value in {**config, **saved["vocabulary"]["config"]}.items():
        if getattr(cfg, name) != value:
            raise QGError(
                f"the checkpoint has {name}={value}, not {getattr(cfg, name)}: "
                "repeat the flags that it was trained with, or use another --save-dir"
            )
    return build_network({**saved, "config": config})


def _count_training_pairs(args: Namespace) -> int:
    """From the index alone. Data that has none gets full batches, or its error later."""
    prefix = str(Path(args.data, f"{args.train_subset}.src-tgt.tgt"))
    if infer_dataset_impl(prefix) != "mmap":
        return _BATCH_SIZE * _MIN_UPDATES_PER_EPOCH
    return len(MMapIndexedDataset.Index(f"{prefix}.idx"))


@register_model("transformer_copy_qg", dataclass=CopyConfig)
class TransformerCopyModel(_TransformerModel):
    """Scialom et al. (2019): part-of-speech embeddings, entity placeholders and copying."""


@register_model("transformer_lite_qg", dataclass=LiteConfig)
class TransformerLiteModel(_TransformerModel):
    """Needs no tagger: it reads word shapes and endings, and has a pointer head of its own."""

    epochs = 10


# Registering a model gives its name an architecture function that does nothing; these do more.
ARCH_CONFIG_REGISTRY["transformer_copy_qg"] = TransformerCopyModel.complete_args
ARCH_CONFIG_REGISTRY["transformer_lite_qg"] = TransformerLiteModel.complete_args

"""Registers the `--arch` choices. Each brings the defaults of a whole training run with it."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import asdict, fields
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

import torch
from fairseq.data.indexed_dataset import MMapIndexedDataset, infer_dataset_impl
from fairseq.dataclass.utils import gen_parser_from_dataclass
from fairseq.models import ARCH_CONFIG_REGISTRY, MODEL_REGISTRY, register_model

from ..errors import QGError
from ..nets.acnn import ACNN
from ..nets.contextual import ContextualEncoder
from ..nets.network import Network
from ..nets.storage import ADAPTER, NETWORKS, build_network
from ..nets.transformer import CopyTransformer
from ..pretrained.adapter import AdapterSpec
from ..pretrained.hub import Pretrained
from ..text.vocabulary import VocabularyConfig, build_vocabulary
from ..training.glove import GloveFile
from . import presets
from .criterion import CopyCrossEntropyConfig
from .exits import one_line_errors
from .model import AdapterModel, QuestionModel
from .optimization import LinearToEndConfig
from .options import TrainingOptions
from .recipes import add_recipe_flag
from .task import QuestionGenerationTask

_BATCH_SIZE = 128
# A small training set gets smaller batches, so that its epochs still have this many updates.
_MIN_UPDATES_PER_EPOCH = 64
_MIN_BATCH_SIZE = 8
_ADVICE = "repeat the flags that it was trained with, or use another --save-dir"


def _part(config_type: type, cfg: presets.InputConfig) -> Any:
    """Build a `config_type` dataclass from the fields of `cfg` that it shares."""
    return config_type(**{option.name: getattr(cfg, option.name) for option in fields(config_type)})


class _Defaults:
    """Gives an architecture its flags, and its defaults for fairseq's training flags."""

    batch_size: ClassVar[int] = _BATCH_SIZE
    epochs: ClassVar[int] = 5
    learning_rate: ClassVar[float] = 2e-3

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        """Add the architecture's flags, and select our task, criterion and schedule."""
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
        add_recipe_flag(parser)
        parser.set_defaults(
            task="question_generation",
            criterion="copy_cross_entropy",
            lr_scheduler="linear_to_end",
            lr=[cls.learning_rate],
            clip_norm=1.0,
            keep_last_epochs=1,
            num_workers=0,  # Batches are cheap to make, and a worker would compete for the cores.
            warmup_updates=None,
        )

    @classmethod
    @one_line_errors()
    def complete_args(cls, args: Namespace) -> None:
        """Fill in the defaults that depend on the other flags, the data or the device."""
        if not hasattr(args, "max_epoch"):  # fairseq-generate accepts --arch too.
            return
        if args.bf16 and find_spec("torch_xla") is None:
            raise QGError("fairseq's --bf16 is for TPUs; use --cpu-bf16, or --fp16 on a GPU")
        if args.memory_efficient_fp16 and args.optimizer == "fused_adamw":
            raise QGError("--memory-efficient-fp16 needs --optimizer adam")
        if args.cpu or not torch.cuda.is_available():
            args.fp16_no_flatten_grads = True  # Flattening assumes CUDA.
            # These matter under torchrun, where fairseq's own defaults need CUDA too.
            if args.distributed_backend == "nccl":
                args.distributed_backend = "gloo"
            if args.ddp_backend in ("pytorch_ddp", "c10d"):
                args.ddp_backend = "legacy_ddp"
        # Otherwise one worker sends the checkpoint to the rest, in a form that safe loading
        # refuses.
        args.load_checkpoint_on_all_dp_ranks = True
        if not args.max_epoch and not args.max_update:
            args.max_epoch = cls.epochs
        pairs = _count_training_pairs(args)
        if args.batch_size is None and args.max_tokens is None:
            per_update = pairs // _MIN_UPDATES_PER_EPOCH
            args.batch_size = min(cls.batch_size, max(_MIN_BATCH_SIZE, per_update))
            args.batch_size_valid = args.batch_size_valid or cls.batch_size
        if args.warmup_updates is None:
            workers = int(os.environ.get("WORLD_SIZE", args.distributed_world_size))
            total_batch = (args.batch_size or cls.batch_size) * workers * args.update_freq[-1]
            updates = args.max_update or args.max_epoch * pairs // total_batch
            args.warmup_updates = max(1, min(LinearToEndConfig.warmup_updates, updates // 4))
        if args.eval_bleu or args.best_checkpoint_metric == "bleu":
            args.eval_bleu = args.maximize_best_checkpoint_metric = True
            args.best_checkpoint_metric = "bleu"


class _Architecture(_Defaults, QuestionModel):
    """The base of the architectures that train one of our own networks."""

    network_type: ClassVar[str] = CopyTransformer.network_type

    @classmethod
    @one_line_errors()
    def build_model(cls, cfg: presets.InputConfig, task: Any) -> "_Architecture":
        """Rebuild a checkpoint's network, or make a new one with a vocabulary from the data."""
        _check_task(task, cls.network_type)
        if task.saved is not None:
            return cls(_rebuild(task.saved, cfg))
        build, config_type = NETWORKS[cls.network_type]
        config, words = _part(config_type, cfg), _part(VocabularyConfig, cfg)
        config.check(words)
        if cfg.contextual and cfg.subwords:
            raise QGError("--contextual gives vectors for words, so it needs --no-subwords")
        contextual = ContextualEncoder.open(cfg.contextual) if cfg.contextual else None
        vectors = GloveFile(Path(cfg.word_vectors)) if cfg.word_vectors else None
        examples = task.pairs(task.cfg.train_subset, cfg.paragraph_tokens, (False,)).examples()
        vocabulary = build_vocabulary(words, examples, vectors.forms if vectors else None)
        network = build(config, vocabulary, vectors.width if vectors else 0, contextual)
        if vectors:
            network.words.set_vectors(torch.from_numpy(vectors.table(vocabulary.word_ids)))
        return cls(network)


def _check_task(task: Any, network_type: str) -> None:
    """Refuse another task than ours, or a checkpoint of another network type."""
    if not isinstance(task, QuestionGenerationTask):
        raise QGError("this model needs --task question_generation")
    if task.saved is not None and (saved := task.saved["network"]) != network_type:
        raise QGError(f"the checkpoint's network is {saved}, not {network_type}: {_ADVICE}")


def _rebuild(saved: dict[str, Any], cfg: Any) -> Network:
    """Rebuild a checkpoint's network. Only dropout and the contextual encoder's path may differ."""
    spec = saved.get("contextual")
    if bool(spec) != bool(cfg.contextual):
        raise QGError(f"the checkpoint has contextual={spec and spec['name']}: {_ADVICE}")
    # The saved flag may be a relative path, which means nothing from another folder.
    if spec and Path(cfg.contextual).exists():
        spec = {**spec, "name": str(Path(cfg.contextual).absolute())}
    config = {**saved["config"], "dropout": cfg.dropout}
    network = build_network({**saved, "config": config, "contextual": spec})
    for name, value in (asdict(network.config) | asdict(network.vocabulary.config)).items():
        if getattr(cfg, name) != value:
            raise QGError(f"the checkpoint has {name}={value}, not {getattr(cfg, name)}: {_ADVICE}")
    return network


def _count_training_pairs(args: Namespace) -> int:
    """Count the training pairs from the binarised index alone.

    Data without such an index gets a count that gives full batches, or fails later with its own
    error.
    """
    prefix = str(Path(args.data, f"{args.train_subset}.src-tgt.tgt"))
    if infer_dataset_impl(prefix) != "mmap":
        return _BATCH_SIZE * _MIN_UPDATES_PER_EPOCH
    return len(MMapIndexedDataset.Index(f"{prefix}.idx"))


@register_model("transformer_copy_qg", dataclass=presets.CopyConfig)
class TransformerCopyModel(_Architecture):
    """The Transformer of Scialom et al. (2019), with tag embeddings, placeholders and copying."""


@register_model("transformer_copy_qg_big", dataclass=presets.BigConfig)
class BigTransformerCopyModel(_Architecture):
    """The copy Transformer at the six-layer size of Vaswani et al. (2017)."""

    learning_rate = 5e-4


@register_model("transformer_lite_qg", dataclass=presets.LiteConfig)
class TransformerLiteModel(_Architecture):
    """A Transformer that needs no tagger: it reads word shapes and endings, with a pointer head."""

    epochs = 10


@register_model("acnn_lstm", dataclass=presets.ACNNConfig)
class ACNNModel(_Architecture):
    """Lu and Guo's adaptive copying neural network (ACNN), an LSTM, as their paper gives it."""

    network_type = ACNN.network_type
    learning_rate = 1e-3


@register_model("acnn_lstm_small", dataclass=presets.SmallACNNConfig)
class SmallACNNModel(_Architecture):
    """An ACNN for two cores, with unbounded attention and the lite Transformer's pointer."""

    network_type = ACNN.network_type
    learning_rate = 3e-3


@register_model("pretrained_lora_qg", dataclass=presets.AdapterConfig)
class PretrainedLoraModel(_Defaults, AdapterModel):
    """A LoRA adapter on a Hugging Face sequence-to-sequence model.

    It learns to pick an answer, to ask for a given answer, and to ask about a sentence.
    """

    batch_size, epochs, learning_rate = 16, 2, 5e-4

    @classmethod
    @one_line_errors()
    def build_model(cls, cfg: presets.AdapterConfig, task: Any) -> "PretrainedLoraModel":
        """Put a new adapter on the base model, or one that matches the checkpoint's."""
        _check_task(task, ADAPTER)
        if task.cfg.fp16 or task.cfg.amp:
            raise QGError("T5 overflows in --fp16 and --amp; without them, a GPU uses bf16")
        if task.saved is None:
            if cfg.lora_rank < 1:
                raise QGError("--lora-rank must be at least 1")
            return cls(AdapterSpec(*Pretrained.find(cfg.base_model), cfg.lora_rank))
        spec = AdapterSpec.described(task.saved)
        # The saved flag may be a relative path, which means nothing from another folder.
        named = {cfg.base_model, str(Path(cfg.base_model).resolve())}
        if spec.rank != cfg.lora_rank or not (task.cfg.path or spec.base in named):
            raise QGError(f"the checkpoint has rank {spec.rank} on {spec.base}: {_ADVICE}")
        return cls(spec)


# Registering a model gives its name an architecture function that does nothing; ours do more.
for _name, _model in MODEL_REGISTRY.items():
    if issubclass(_model, _Defaults):
        ARCH_CONFIG_REGISTRY[_name] = _model.complete_args

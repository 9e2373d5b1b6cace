"""Defines the task's flags, and adjusts fairseq's generation flags."""

from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from dataclasses import dataclass, field
from typing import Any, Optional

from fairseq.dataclass import FairseqDataclass
from omegaconf import II, MISSING

from ..errors import QGError
from ..search.settings import SearchSettings
from .exits import one_line_errors


@dataclass
class TrainingOptions(FairseqDataclass):
    """The task's flags that each architecture adds to fairseq-train."""

    eval_bleu: bool = field(
        default=False, metadata={"help": "validate with BLEU-4 too, and keep the best by it"}
    )
    cpu_bf16: bool = field(
        default=False, metadata={"help": "train in bf16; gains only on a CPU that has it natively"}
    )
    no_int8: bool = field(
        default=False, metadata={"help": "search with fp32 weights on a CPU, as stock search does"}
    )
    withhold_answers: bool = field(
        default=False, metadata={"help": "validate and generate as if the data had no answers"}
    )
    contextual_cache: Optional[str] = field(
        default=None, metadata={"help": "folder for --contextual's vectors; default: the data's"}
    )


@dataclass
class QuestionGenerationConfig(TrainingOptions):
    """All the task's settings, including those that it reads from fairseq's other groups."""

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
    lenpen_given: bool = field(default=False, metadata={"help": SUPPRESS})
    no_repeat_ngram_size_given: bool = field(default=False, metadata={"help": SUPPRESS})
    max_len_b_given: bool = field(default=False, metadata={"help": SUPPRESS})
    fp16: bool = II("common.fp16")
    amp: bool = II("common.amp")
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


class _Given(Action):
    """Records that a flag was typed, as an untyped default gives way to the model's own."""

    def __call__(self, _parser: Any, args: Namespace, value: Any, _flag: Any = None) -> None:
        vars(args).update({self.dest: value, f"{self.dest}_given": True})


def _check_sampling(parser: ArgumentParser) -> None:
    """Check the sampling flags while parsing, before fairseq-generate's assertion can fail."""
    parse = parser.parse_known_args

    @one_line_errors()
    def checked(*arguments: Any, **options: Any) -> Any:
        args, rest = parse(*arguments, **options)
        if getattr(args, "sampling", False) and args.nbest != args.beam:
            raise QGError("--sampling needs --nbest and --beam both set to the number of samples")
        return args, rest

    vars(parser)["parse_known_args"] = checked


def adjust_generation_flags(parser: ArgumentParser) -> None:
    """Give fairseq's generation flags our defaults, and our messages for their misuse."""
    _check_sampling(parser)
    # fairseq-generate asserts on this flag too, before it sets up the task.
    if replace_unk := parser._option_string_actions.get("--replace-unk"):
        replace_unk.type = _refuse_replace_unk
    for flag in ("--beam", "--lenpen", "--no-repeat-ngram-size", "--max-len-b"):
        if action := parser._option_string_actions.get(flag):
            action.__class__ = _Given
    defaults = SearchSettings()
    parser.set_defaults(
        beam=defaults.beam,
        lenpen=defaults.length_penalty,
        no_repeat_ngram_size=defaults.no_repeat_ngram,
        min_len=defaults.min_length,
        max_len_b=defaults.max_length,
        num_workers=0,
    )

"""Builds the decoders to time. Each has its own process, and writes questions of one length."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from timeit import repeat
from typing import Any, NamedTuple

import torch
from workspace import TOKENS, words

from qg_plugin.nets.batch import pad_ids
from qg_plugin.nets.network import Network
from qg_plugin.nets.storage import load_network, read_model
from qg_plugin.search.decoding import Searcher
from qg_plugin.search.settings import SearchSettings
from qg_plugin.text.encoding import Source, encode_source
from qg_plugin.text.tokens import tokenize

_OF_SOURCE = re.compile(r"(paragraph_)?encoder\.|.*(cross\.(key|value)|encoder_attn\.[kv]_proj)")
_NOT_A_LAYER = re.compile(
    r"(words|tags|shapes|suffixes|answers|asides|output)\.|.*(embed|output_proj)"
)


class Setting(NamedTuple):
    """One condition of the benchmark: sentences or paragraphs, a beam, and a batch size."""

    texts: str
    beam: int
    batch: int


class Decoder(NamedTuple):
    """A decoder behind the interface that the benchmark times."""

    read: Callable[[str], Any]
    """This encodes a text, and is not timed."""
    write: Callable[[list[Any]], Iterable[int]]
    """This decodes, and returns each question's length, EOS included."""
    products: tuple[int, int]
    """These count the multiply-adds for each source token, and for each beam at each step."""
    int8: bool = False


def _products(model: torch.nn.Module, output: int) -> tuple[int, int]:
    """Count `Decoder.products`. `output` is the output layer's weights that every step needs."""
    sizes = {
        name: weight.numel()
        for name, weight in model.named_parameters()
        if weight.dim() == 2 and not _NOT_A_LAYER.match(name)
    }
    of_source = sum(size for name, size in sizes.items() if _OF_SOURCE.match(name))
    return of_source, sum(sizes.values()) - of_source + output


def _of_ours(network: Network, write: Any, whole_output: bool, int8: bool = False) -> Decoder:
    output = network.encode_sources([encode_source(network.vocabulary, [])]).output
    weight = output.weight if whole_output else output.weight[output.levels[0]]
    products = _products(network, weight.numel())
    return Decoder(
        lambda text: encode_source(network.vocabulary, tokenize(text)), write, products, int8
    )


def _in_batches(items: list[Any], size: int) -> Iterable[list[Any]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def ours(setting: Setting, model: str, int8: bool = True) -> Decoder:
    """Build our own search on one of our models."""
    network = load_network(read_model(model))
    forced = SearchSettings(setting.beam, min_length=TOKENS - 1, max_length=TOKENS - 1, int8=int8)
    searcher = Searcher(network, forced)

    def write(sources: list[Source]) -> Iterable[int]:
        return [len(found[0].ids) + 1 for found in searcher.search(sources, setting.batch)]

    return _of_ours(network, write, whole_output=False, int8=searcher.engine.int8)


def stock_search(network: Network, settings: SearchSettings) -> Callable[[list[Source]], Any]:
    """Return fairseq's search, as a function from sources to their best ids, EOS included."""
    from qg_plugin.fairseq_ext.lexicon import Lexicon
    from qg_plugin.fairseq_ext.model import QuestionModel
    from qg_plugin.fairseq_ext.stock_search import CopySequenceGenerator

    models = [QuestionModel(network)]
    generator = CopySequenceGenerator(
        models,
        Lexicon(),
        settings.no_repeat_ngram,
        settings.question_mark_penalty,
        beam_size=settings.beam,
        min_len=settings.min_length,
        max_len_b=settings.max_length,
    )

    def search(sources: list[Source]) -> list[list[int]]:
        tokens = pad_ids([source.features[:, 0].tolist() for source in sources])
        sample = {"net_input": {"src_tokens": tokens, "sources": [sources]}}
        return [found[0]["tokens"].tolist() for found in generator.generate(models, sample)]

    return search


def stock_on_ours(setting: Setting, model: str) -> Decoder:
    """Build fairseq's search on one of our models."""
    from qg_plugin.fairseq_ext.allocator import keep_freed_memory

    keep_freed_memory()  # The fairseq task does this too.
    network = load_network(read_model(model))
    forced = SearchSettings(setting.beam, min_length=TOKENS - 1, max_length=TOKENS - 1)
    search = stock_search(network, forced)

    def write(sources: list[Source]) -> Iterable[int]:
        return [len(ids) for batch in _in_batches(sources, setting.batch) for ids in search(batch)]

    return _of_ours(network, write, whole_output=True)


def _stock_model(folder: Path) -> tuple[Any, Any]:
    from argparse import Namespace

    from fairseq.checkpoint_utils import load_model_ensemble_and_task

    torch.serialization.add_safe_globals([Namespace])
    path, moved = str(folder / "checkpoint_last.pt"), {"data": str(folder)}
    [model], config, task = load_model_ensemble_and_task([path], moved)
    model.prepare_for_inference_(config)
    return model, task.target_dictionary


def stock_products(folder: Path) -> tuple[int, int]:
    model, _ = _stock_model(folder)
    return _products(model, model.decoder.output_projection.weight.numel())


def stock_transformer(setting: Setting, folder: Path, products: tuple[int, int]) -> Decoder:
    """Build fairseq's search on its own Transformer."""
    from fairseq.sequence_generator import SequenceGenerator

    model, dictionary = _stock_model(folder)
    forced = {"min_len": TOKENS - 1, "max_len_b": TOKENS - 1}
    generator = SequenceGenerator([model], dictionary, beam_size=setting.beam, **forced)

    def write(rows: list[list[int]]) -> Iterable[int]:
        for batch in _in_batches(rows, setting.batch):
            lengths = torch.tensor(list(map(len, batch)))
            sample = {"net_input": {"src_tokens": pad_ids(batch), "src_lengths": lengths}}
            yield from (len(found[0]["tokens"]) for found in generator.generate([model], sample))

    return Decoder(lambda text: list(map(dictionary.index, words(text))), write, products)


def ctranslate2(setting: Setting, folder: Path, products: tuple[int, int], dtype: str) -> Decoder:
    """Build CTranslate2's decoder, with a worker per core or one on all, whichever is faster."""
    from ctranslate2 import Translator

    cores = torch.get_num_threads()

    def writer(workers: int, threads: int) -> Callable[[list[Any]], Iterable[int]]:
        options = {"compute_type": dtype, "inter_threads": workers, "intra_threads": threads}
        translator = Translator(str(folder / "ct2"), **options)
        # It stops at the limit without a step for EOS, so it takes as many steps as the others.
        forced = {"min_decoding_length": TOKENS, "max_decoding_length": TOKENS}
        return lambda rows: [
            len(result.hypotheses[0])
            for result in translator.translate_batch(
                rows, max_batch_size=setting.batch, beam_size=setting.beam, **forced
            )
        ]

    def trial(write: Callable[[list[Any]], Iterable[int]]) -> float:
        rows = [["the"] * 30] * min(call_size(setting), setting.batch * cores)
        return min(repeat(lambda: write(rows), repeat=3, number=4 if setting.batch == 1 else 1))

    write = min(writer(cores, 1), writer(1, cores), key=trial)
    return Decoder(words, write, products, int8=dtype == "int8")


def call_size(setting: Setting) -> int:
    """Return the number of texts in one call: one alone, or two batches for each core."""
    return 1 if setting.batch == 1 else 2 * setting.batch * torch.get_num_threads()

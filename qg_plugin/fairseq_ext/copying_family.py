"""Does the task's work for our own networks, which read, write and copy whole words."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from fairseq.tasks import FairseqTask

from ..errors import QGError
from ..nets.batch import pad_ids
from ..nets.storage import describe_network
from ..search.decoding import Searcher
from ..search.settings import SearchSettings
from ..text.encoding import encode_question, encode_source
from ..text.reading import read_sentences
from ..text.restore import restore
from ..text.tokens import Token, join_line
from .dataset import QuestionDataset
from .generator import BeamSearchGenerator, check_ensemble, needs_stock_search
from .model import QuestionModel
from .stock_search import CopySequenceGenerator, ReferenceScorer


class CopyingFamily:
    """The data sets, validation and generation that the task uses for copying networks."""

    def __init__(self, task: Any, models: Sequence[QuestionModel]) -> None:
        self.task, self.cfg, self.lexicon = task, task.cfg, task.lexicon
        self.networks = [model.network for model in models]
        self._validator: Searcher | None = None

    def describe(self) -> dict[str, Any]:
        """Return the description of the network that a checkpoint stores."""
        return describe_network(self.networks[-1])

    def dataset(self, split: str) -> QuestionDataset:
        """Load a split. An answer-aware model trains on each pair with and without its answer."""
        network = self.networks[-1]
        config = network.vocabulary.config
        with_answers: tuple[bool, ...] = (config.answer_aware and not self.cfg.withhold_answers,)
        if config.answer_aware and self.task.trains_on(split):
            with_answers = True, False
        pairs = self.task.pairs(split, config.paragraph_tokens, with_answers)
        if pairs.lacks_tags() and any(net.vocabulary.needs_tagger for net in self.networks):
            raise QGError(
                f"{self.cfg.data} was prepared with --no-tags, but the model reads tags: prepare "
                "it with them, or train with --no-pos --no-placeholders"
            )
        for encoder in filter(None, (net.contextual for net in self.networks)):
            encoder.cache_in(Path(self.cfg.contextual_cache or self.cfg.data))
        return QuestionDataset(pairs, network.vocabulary, self.task.trains_on(split))

    def begin_step(self, sample: dict[str, Any], training: bool) -> None:
        """Prepare for a training or validation step, adding any contextual vectors to the batch."""
        if training:
            self._validator = None  # The validator's copy of the weights will be out of date.
        network = self.networks[-1]
        # This is not done in the collater, whose worker could neither use the GPU nor share the
        # encoder.
        if network.contextual:
            rows = sample["net_input"]["src_tokens"][:: sample["extended_targets"].size(1)]
            limit = network.vocabulary.config.max_source_tokens
            sentences = [self.lexicon.tokens(row)[:limit] for row in rows.tolist()]
            sample["contextual"] = network.contextual(sentences, network.device)

    def validate(self, sample: dict[str, Any]) -> list[tuple[str, list[str]]]:
        """Return a question and its references for each sentence that starts in this batch."""
        network, pairs = self.networks[-1], self.task.dataset(sample["split"]).pairs
        settings = SearchSettings(beam=network.default_beam, int8=not self.cfg.no_int8)
        self._validator = self._validator or Searcher(network, settings)
        rows = sample["id"].tolist()
        numbers = [n for row in rows if pairs.rows_of[n := pairs.sentence_of[row]][0] == row]
        sources = [
            encode_source(network.vocabulary, self.lexicon.tokens(pairs.sentences[number]))
            for number in numbers
        ]
        return [
            (draft.text, list(map(join_line, pairs.references(number))))
            for number, draft in zip(numbers, self._validator.write_questions(sources), strict=True)
        ]

    def generator(self, models: Sequence[QuestionModel], args: Any) -> Any:
        """Choose the reference scorer, our own search or fairseq's, as the flags require."""
        check_ensemble(models)
        if getattr(args, "score_reference", False):
            if not self.task.datasets:
                raise QGError("--score-reference needs references: use fairseq-generate")
            return ReferenceScorer()
        sampling = getattr(args, "sampling", False)
        chosen = self.cfg.beam_given or getattr(args, "beam", None) != SearchSettings.beam
        # Sampling, groups and n-best lists each tie the beam to another flag.
        tied = getattr(args, "diverse_beam_groups", 0) > 0 or getattr(args, "nbest", 1) > 1
        if not (chosen or tied or sampling):
            args.beam = models[0].network.default_beam
        # Unlike beam search, sampling does not favour short questions.
        penalty = 0 if sampling else self.cfg.question_mark_penalty
        if not (self.cfg.stock_search or needs_stock_search(args, models)):
            return BeamSearchGenerator(models[0], args, penalty, int8=not self.cfg.no_int8)
        options = {"question_mark_penalty": penalty}
        return FairseqTask.build_generator(self.task, models, args, CopySequenceGenerator, options)

    def read_lines(self, lines: Sequence[str]) -> list[list[Token]]:
        """Tokenise raw lines, and tag them if any of the networks needs tags."""
        vocabularies = [network.vocabulary for network in self.networks]
        return read_sentences(max(vocabularies, key=lambda v: v.needs_tagger), lines)

    def infer(
        self, generator: Any, models: Sequence[QuestionModel], sample: dict[str, Any]
    ) -> list[list[dict[str, Any]]]:
        """Search in extended ids, and return lexicon ids, which print as finished text."""
        net_input = sample["net_input"]
        device = net_input["src_tokens"].device
        rows = list(map(tuple, net_input["src_tokens"].tolist()))
        texts = {row: self.lexicon.tokens(row) for row in rows}
        # A repeated sentence becomes the same object, so that search decodes it once.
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

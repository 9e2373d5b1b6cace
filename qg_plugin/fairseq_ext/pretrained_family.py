"""Does the task's work for an adapter on a pretrained model, which `transformers` runs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch

from ..errors import QGError
from ..pretrained.prompts import MAX_SENTENCE, question_prompt
from ..pretrained.settings import BEAM, LENGTH_PENALTY
from ..pretrained.spelling import MAX_OUTPUT_PIECES
from ..records import Passage
from ..text.reading import report_cut_text
from ..text.tokens import Token, join_line, tokenize
from ..text.vocabulary import EOS
from .model import AdapterModel
from .prompt_dataset import PromptDataset, encode_prompts, read_examples

# Batches are small, as transformers keeps the whole vocabulary's scores for every beam and step.
_AT_ONCE = 16
_UNSUPPORTED = {"score_reference": False, "diverse_beam_groups": -1, "diversity_rate": -1}


class Generation(NamedTuple):
    """Stands in for a fairseq generator, and holds only the search settings."""

    options: dict[str, Any]
    """These are the keyword arguments of transformers' `generate`."""
    eos: int = EOS


class PretrainedFamily:
    """The data sets, validation and generation that the task uses for an adapter."""

    def __init__(self, task: Any, models: Sequence[AdapterModel]) -> None:
        if len(models) > 1:
            raise QGError("a pretrained model cannot be part of an ensemble")
        self.task, self.cfg, self.lexicon, self.model = task, task.cfg, task.lexicon, models[0]

    def describe(self) -> dict[str, Any]:
        return self.model.spec.describe()

    def dataset(self, split: str) -> PromptDataset:
        cfg, training = self.cfg, self.task.trains_on(split)
        examples = read_examples(
            Path(cfg.data), split, self.lexicon, training, cfg.withhold_answers
        )
        return PromptDataset(list(examples), self.model.codec)

    def begin_step(self, sample: dict[str, Any], training: bool) -> None:
        """Do nothing, as the batch has all that the model needs."""

    def validate(self, sample: dict[str, Any]) -> list[tuple[str, list[str]]]:
        """Return the question written for each row, with that row's reference alone."""
        written = self._write(self.generator([self.model], None), sample["texts"])
        pairs = zip(written, sample["references"], strict=True)
        return [(found[0]["text"], [reference]) for found, reference in pairs]

    def generator(self, _models: object, args: Any) -> Generation:
        """Translate fairseq's generation flags into transformers' options."""
        given = partial(getattr, args)

        def typed(name: str, default: Any) -> Any:
            return given(name, default) if getattr(self.cfg, f"{name}_given") else default

        for name, unset in _UNSUPPORTED.items():
            if given(name, unset) != unset:
                raise QGError(f"--{name.replace('_', '-')} is not supported for a pretrained model")
        beam = typed("beam", max(BEAM, given("nbest", 1)))
        count = given("nbest", 1) if given("sampling", False) else min(given("nbest", 1), beam)
        options = {
            "num_return_sequences": count,
            "no_repeat_ngram_size": typed("no_repeat_ngram_size", 0),
            "min_new_tokens": given("min_len", 1),
            "max_new_tokens": min(typed("max_len_b", MAX_OUTPUT_PIECES) + 1, MAX_OUTPUT_PIECES),
            "do_sample": given("sampling", False),
            "num_beams": 1 if given("sampling", False) else beam,
        }
        if options["do_sample"]:
            top_p = given("sampling_topp", -1)
            options |= {
                "top_k": max(0, given("sampling_topk", 0)),
                "top_p": top_p if top_p > 0 else 1,
            }
            options["temperature"] = given("temperature", 1.0)
        elif options["num_beams"] > 1:
            penalty = 0 if given("unnormalized", False) else typed("lenpen", LENGTH_PENALTY)
            options["length_penalty"] = penalty
        return Generation(options)

    def read_lines(self, lines: Sequence[str]) -> list[list[Token]]:
        """Tokenise raw lines, cutting and reporting those that are too long."""
        for line in lines:
            if len(line) > MAX_SENTENCE:
                report_cut_text("a sentence", f"{MAX_SENTENCE} characters", line)
        return [tokenize(line[:MAX_SENTENCE]) for line in lines]

    def infer(
        self, generation: Generation, _models: object, sample: dict[str, Any]
    ) -> list[list[dict[str, Any]]]:
        """Return each row's hypotheses in lexicon ids, which print as finished text."""
        rows = sample["net_input"]["src_tokens"].tolist()
        sentences = [join_line(self.lexicon.tokens(row)) for row in rows]
        texts = sample.get("texts") or [
            question_prompt(Passage(s, 0, len(s)), None) for s in sentences
        ]
        results = self._write(generation, texts)
        for sentence, hypotheses in zip(sentences, results, strict=True):
            for hypothesis in hypotheses:
                tokens = tokenize(hypothesis.pop("text") if sentence else "")
                hypothesis["tokens"] = torch.tensor(self.lexicon.intern(tokens))
        return results

    def _write(self, generation: Generation, texts: Sequence[str]) -> list[list[dict[str, Any]]]:
        parts = (texts[start : start + _AT_ONCE] for start in range(0, len(texts), _AT_ONCE))
        return [found for part in parts for found in self._write_batch(generation, part)]

    @torch.no_grad()
    def _write_batch(
        self, generation: Generation, texts: Sequence[str]
    ) -> list[list[dict[str, Any]]]:
        network, codec, options = self.model.network, self.model.codec, generation.options
        inputs = {name: t.to(network.device) for name, t in encode_prompts(codec, texts).items()}
        with self.model.precision():
            output = network.generate(
                **inputs, **options, return_dict_in_generate=True, output_scores=True
            )
        parents = output.get("beam_indices")
        scores = network.compute_transition_scores(
            output.sequences, output.scores, parents, parents is None
        )
        count, end = options["num_return_sequences"], network.config.eos_token_id
        results: list[list[dict[str, Any]]] = [[] for _ in texts]
        for row, (ids, by_piece) in enumerate(
            zip(output.sequences[:, 1:].tolist(), scores, strict=True)
        ):
            length = ids.index(end) + 1 if end in ids else len(ids)
            pieces = list(filter(None, map(codec.tokenizer.id_to_token, ids[:length])))
            results[row // count].append(
                {
                    "text": codec.spell(pieces, texts[row // count]),
                    "score": by_piece[:length].sum() / length ** options.get("length_penalty", 1),
                    "positional_scores": by_piece[:length].float(),
                    "alignment": None,
                }
            )
        return results

"""Traces each word of a question to its origin: the generator, the pointer or a placeholder."""

from collections.abc import Sequence

import torch

from ..nets.batch import pad_ids, shift_right
from ..nets.network import Network
from ..search.batching import batches
from ..search.decoding import Draft
from ..text.encoding import Source
from ..text.keys import placeholders
from ..text.restore import restore, spell
from ..text.vocabulary import PAD
from .words import Origin, Word

_ORIGINS = {
    (False, False): Origin.GENERATED,
    (True, False): Origin.COPIED,
    (False, True): Origin.PLACEHOLDER,
    (True, True): Origin.COPIED_PLACEHOLDER,
}


@torch.inference_mode()
def trace(network: Network, sources: Sequence[Source], drafts: Sequence[Draft]) -> list[list[Word]]:
    """Return each question's words with their origins.

    A word counts as copied if the pointer gave it most of its probability.
    """
    vocabulary = network.vocabulary
    traced: list[list[Word]] = [[] for _ in sources]
    for batch in batches(sources, network, network.default_beam):
        targets = pad_ids([drafts[index].ids or [PAD] for index in batch]).to(network.device)
        memory = network.encode_sources([sources[index] for index in batch])
        shares = network.decode(shift_right(targets)[:, None], memory).copied_shares(targets)
        for index, copied in zip(batch, (shares > 0.5).tolist(), strict=True):
            source, ids = sources[index], drafts[index].ids
            replaced = placeholders(source.tokens) if vocabulary.config.placeholders else {}
            spelled = spell(vocabulary, source, ids).items()
            traced[index] = [
                Word(token.text, _ORIGINS[copied[place], word in replaced])
                for (place, word), token in zip(
                    spelled, restore(vocabulary, source, ids), strict=True
                )
                if token.text
            ]
    return traced

"""Prepares a network for search: it is compiled on a CPU, and run by torch elsewhere."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..nets.batch import PADDING_STEP
from ..nets.config import TransformerConfig
from ..nets.network import Memory, Network
from ..nets.past import Past
from ..text.encoding import FEATURES
from ..text.vocabulary import EOS, UNK
from .beam import Candidates, LogProbs, Take
from .compiling.layers import WIDEST_INVARIANT_HEAD
from .compiling.nests import map_leaves
from .compiling.tracing import compile_function
from .rules import Ids, Penalties, Rules
from .settings import SearchSettings
from .shortlist import Shortlist

Inputs = tuple[Tensor, Tensor | None]
Step = Callable[..., tuple[Past, Candidates]]


def _step(
    network: Network,
    beam: int,
    memory: Memory,
    shortlist: Shortlist,
    past: Past,
    prefixes: Tensor,
    scores: Tensor,
    penalties: Penalties,
) -> tuple[Past, Candidates]:
    """Decode one step, choose the best continuations, and reorder the cache to match."""
    found = shortlist.best(network.decode(prefixes, memory, past), scores, penalties, beam)
    past.branch(found.parents)
    return past, found


def _as_arrays(nest: Any) -> Any:
    return map_leaves(lambda tensor: tensor.contiguous().cpu().numpy(), nest)


def _step_in_torch(network: Network, beam: int, *arguments: Any) -> tuple[Past, Candidates]:
    on_device = map_leaves(partial(torch.as_tensor, device=network.device), arguments)
    past, found = _step(network, beam, *on_device)
    return past, _as_arrays(found)


def _has_traceable_encoder(network: Network) -> bool:
    """Tell whether the encoder can be compiled.

    Du-para's cannot, as it sorts its tokens, and a contextual encoder is not part of the network.
    """
    return network.contextual is None and not getattr(network.config, "paragraph_hidden_size", 0)


def _is_batch_invariant(network: Network) -> bool:
    """Tell whether the compiled network gives the same bits in any batch. PyTorch never does."""
    config = network.config
    head = (
        config.embed_dim // config.attention_heads if isinstance(config, TransformerConfig) else 0
    )
    return _has_traceable_encoder(network) and head <= WIDEST_INVARIANT_HEAD


class NetworkStepper:
    """Holds a network's state while search decodes one batch."""

    def __init__(self, step: Step, rules: Rules, fixed: Any, past: Past) -> None:
        self._step, self._rules, self._fixed, self._past = step, rules, fixed, past

    def step(self, prefixes: Ids, scores: LogProbs) -> Candidates:
        penalties = self._rules.after(prefixes)
        self._past, found = self._step(*self._fixed, self._past, prefixes, scores, penalties)
        return found

    def select(self, take: Take) -> None:
        """Keep only the sources that `take` selects."""
        self._fixed, self._past = map_leaves(take, (self._fixed, self._past))

    def keep_first_beam(self) -> None:
        """Drop the state of all but each source's first beam."""
        first = {name: rows[:, :1] for name, rows in self._past.by_beam.items()}
        self._past = self._past._replace(by_beam=first)


class Engine:
    """Runs the encoder and the decoder's steps on a copy of the network, so training can go on."""

    @torch.no_grad()
    def __init__(self, network: Network, settings: SearchSettings) -> None:
        self.settings, self.on_cpu = settings, network.device.type == "cpu"
        shared = {id(part): part for part in (network.vocabulary, network.contextual)}
        network = deepcopy(network, shared).eval().requires_grad_(False)
        # This also lays a copied LSTM's weights out as a GPU needs them.
        self.network = network.to(network.device, torch.float32 if self.on_cpu else None)
        network.words.fix()
        self.rules = Rules(
            network.vocabulary, settings.question_mark_penalty, settings.no_repeat_ngram
        )
        self.int8 = settings.int8 and self.on_cpu and _is_batch_invariant(network)
        self._encode: Callable[..., Memory] = network.encode
        self._step: Step = partial(_step_in_torch, network, settings.beam)
        if self.on_cpu:
            self._compile()

    def _compile(self) -> None:
        """Trace the decoder's step, and the encoder if possible, on a dummy batch."""
        network, vectors = self.network, None
        if network.contextual:
            spec = network.contextual.spec
            vectors = torch.zeros(1, PADDING_STEP, spec.layers, spec.width)
        sources = torch.zeros(1, PADDING_STEP, len(FEATURES), dtype=torch.long)
        sources[..., :2] = UNK
        fixed, past = self._begin((sources, vectors))
        prefixes, scores = np.full((1, 1, 1), EOS, np.int64), torch.zeros(1, 1)
        written = map_leaves(torch.as_tensor, (prefixes, scores, self.rules.after(prefixes)))
        step = partial(_step, network, self.settings.beam)
        self._step = compile_function(step, *fixed, past, *written, int8=self.int8)
        if _has_traceable_encoder(network):
            encode = compile_function(network.encode, sources, int8=self.int8)
            self._encode = lambda sources, _: map_leaves(torch.from_numpy, encode(sources.numpy()))

    def _begin(self, inputs: Inputs) -> tuple[tuple[Memory, Shortlist], Past]:
        memory = self._encode(*inputs)
        shortlist = Shortlist.of(self.network, memory, self.settings.beam)
        return (memory, shortlist), self.network.empty_past(memory)

    def start(self, inputs: Inputs) -> NetworkStepper:
        """Encode a batch, and return a stepper that stands before its first word."""
        state = self._begin(inputs)
        return NetworkStepper(
            self._step, self.rules, *(_as_arrays(state) if self.on_cpu else state)
        )

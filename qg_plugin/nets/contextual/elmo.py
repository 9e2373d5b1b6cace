"""Implements ELMo (Peters et al., 2018), from its official options and HDF5 weights."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ...errors import QGError, require
from ...files.jsonl import parse_json
from ...files.text import read_text

# A word is read as its UTF-8 bytes. These special ids follow the 256 byte values.
_SENTENCE_START, _SENTENCE_END, _WORD_START, _WORD_END, _FILLER = range(256, 261)
_WORDS_PER_CONVOLUTION = 256

States = dict[tuple[int, int], tuple[Tensor, Tensor]]
"""This maps each direction and layer to its hidden state and cell."""


def is_elmo(folder: Path) -> bool:
    return any(folder.glob("*options.json")) or any(folder.glob("*weights.hdf5"))


def _only(folder: Path, pattern: str) -> Path:
    """Return the one file in the folder that matches the pattern."""
    found = list(folder.glob(pattern))
    if len(found) != 1:
        raise QGError(f"{folder}: ELMo needs one file named like {pattern}, not {len(found)}")
    return found[0]


def _cell(direction: int, layer: int) -> str:
    """Return the name of an LSTM cell's group in the HDF5 file."""
    return f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"


def _shapes(lstm: dict[str, Any], cnn: dict[str, Any]) -> dict[str, tuple[int, ...]]:
    """Return the name and shape of each weight that these options call for."""
    letters, width, cells = cnn["embedding"]["dim"], lstm["projection_dim"], lstm["dim"]
    filters = sum(count for _, count in cnn["filters"])
    shapes: dict[str, tuple[int, ...]] = {
        "char_embed": (_FILLER + 1, letters),
        "CNN_proj/W_proj": (filters, width),
        "CNN_proj/b_proj": (width,),
    }
    for index, (span, count) in enumerate(cnn["filters"]):
        shapes |= {f"CNN/W_cnn_{index}": (1, span, letters, count), f"CNN/b_cnn_{index}": (count,)}
    for index in range(cnn["n_highway"]):
        for part in ("carry", "transform"):
            shapes[f"CNN_high_{index}/W_{part}"] = (filters, filters)
            shapes[f"CNN_high_{index}/b_{part}"] = (filters,)
    for direction in range(2):
        for layer in range(lstm["n_layers"]):
            shapes[f"{_cell(direction, layer)}/W_0"] = (2 * width, 4 * cells)
            shapes[f"{_cell(direction, layer)}/B"] = (4 * cells,)
            shapes[f"{_cell(direction, layer)}/W_P_0"] = (cells, width)
    return shapes


class Elmo(nn.Module):
    """A character CNN under a bidirectional LSTM language model, with frozen weights."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        require("h5py", "ELMo", "contextual")
        import h5py

        options_path, path = _only(folder, "*options.json"), _only(folder, "*weights.hdf5")
        options = parse_json(read_text(options_path), str(options_path))
        try:
            self.lstm, self.cnn = options["lstm"], options["char_cnn"]
            shapes = _shapes(self.lstm, self.cnn)
            self.activation = {"relu": torch.relu, "tanh": torch.tanh}[self.cnn["activation"]]
            self.word_length = int(self.cnn["max_characters_per_token"])
        except (KeyError, TypeError, ValueError) as error:
            raise QGError(f"{options_path}: not ELMo's options; see {error}") from None
        self.layers, self.width = 1 + self.lstm["n_layers"], 2 * self.lstm["projection_dim"]
        try:
            with h5py.File(path, "r") as file:
                for name, shape in shapes.items():
                    if (found := getattr(file.get(name), "shape", "missing")) != shape:
                        raise QGError(f"{path}: {name} is {found}, but the options need {shape}")
                    self.register_buffer(name, torch.tensor(file[name][()], dtype=torch.float32))
        except OSError:
            raise QGError(f"{path}: damaged, or not an HDF5 file") from None

    def own_weights(self) -> Iterable[Tensor]:
        return self.buffers()

    def _affine(self, inputs: Tensor, group: str, part: str) -> Tensor:
        return inputs @ self.get_buffer(f"{group}/W_{part}") + self.get_buffer(f"{group}/b_{part}")

    def _embed(self, spellings: Sequence[Sequence[int]]) -> Tensor:
        """Return [words, width / 2] embeddings, from each word's letters alone."""
        table, length = self.get_buffer("char_embed"), self.word_length
        marked = [[_WORD_START, *word[: length - 2], _WORD_END] for word in spellings]
        ids = torch.tensor([word + [_FILLER] * (length - len(word)) for word in marked])
        letters = table[ids.to(table.device)].transpose(1, 2)
        found = [
            F.conv1d(
                letters,
                self.get_buffer(f"CNN/W_cnn_{index}")[0].permute(2, 1, 0),
                self.get_buffer(f"CNN/b_cnn_{index}"),
            ).amax(dim=-1)
            for index in range(len(self.cnn["filters"]))
        ]
        words = self.activation(torch.cat(found, dim=1))
        for index in range(self.cnn["n_highway"]):
            gate = self._affine(words, f"CNN_high_{index}", "carry").sigmoid()
            words = words.lerp(self._affine(words, f"CNN_high_{index}", "transform").relu(), gate)
        return self._affine(words, "CNN_proj", "proj")

    def _run_layer(self, inputs: Tensor, where: tuple[int, int], states: States) -> Tensor:
        """Run one LSTM layer step by step, as no fused kernel clips the cell and the projection."""
        weight, bias, projection = (
            self.get_buffer(f"{_cell(*where)}/{name}") for name in ("W_0", "B", "W_P_0")
        )
        of_input, of_hidden = weight.chunk(2)
        hidden, cell = states.get(where) or (
            inputs.new_zeros(len(inputs), width) for width in reversed(projection.shape)
        )
        outputs = []
        for gates in (inputs @ of_input + bias).unbind(dim=1):
            enter, update, forget, leave = torch.addmm(gates, hidden, of_hidden).chunk(4, dim=1)
            cell = (forget + 1).sigmoid() * cell + enter.sigmoid() * update.tanh()
            cell = _clip(cell, self.lstm.get("cell_clip"))
            hidden = _clip((leave.sigmoid() * cell.tanh()) @ projection, self.lstm.get("proj_clip"))
            outputs.append(hidden)
        states[where] = hidden, cell
        skips = where[1] > 0 and self.lstm.get("use_skip_connections")
        return torch.stack(outputs, dim=1) + (inputs if skips else 0)

    def forward(
        self, sentences: Sequence[Sequence[str]], states: States | None = None
    ) -> list[Tensor]:
        """Return [word, layer, width] vectors for each sentence.

        The original carries its states from one batch to the next; pass one dict to do so, with
        one sentence a call. From zeros, a sentence's vectors do not depend on other sentences.
        """
        states = {} if states is None else states
        distinct = dict.fromkeys(word for words in sentences for word in words)
        numbers = {word: number for number, word in enumerate(distinct, 2)}
        spellings: list[Sequence[int]] = [[_SENTENCE_START], [_SENTENCE_END]]
        spellings += [word.encode(errors="ignore") for word in distinct]
        starts = range(0, len(spellings), _WORDS_PER_CONVOLUTION)
        table = torch.cat([self._embed(spellings[i : i + _WORDS_PER_CONVOLUTION]) for i in starts])
        embedded = [table[[0, *(numbers[word] for word in words), 1]] for words in sentences]

        by_direction = []
        for direction in range(2):
            ordered = [rows.flip(0) if direction else rows for rows in embedded]
            layers = [pad_sequence(ordered, batch_first=True)]
            for layer in range(self.layers - 1):
                layers.append(self._run_layer(layers[-1], (direction, layer), states))
            stacked = torch.stack(layers, dim=2)
            inner = [stacked[row, 1 : 1 + len(words)] for row, words in enumerate(sentences)]
            by_direction.append([rows.flip(0) if direction else rows for rows in inner])
        return [torch.cat(both, dim=-1) for both in zip(*by_direction, strict=True)]


def _clip(values: Tensor, limit: float | None) -> Tensor:
    return values.clamp(-limit, limit) if limit else values

"""Defines LSTM layers that run whole sequences in one fused kernel."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

State = tuple[Tensor, Tensor]
"""A state is an LSTM layer's hidden state and cell, each [rows, width]."""

# This value saturates a gate in any precision.
_SHUT = 1e4


def lstm_layer(input_size: int, width: int, bidirectional: bool = False) -> nn.LSTM:
    layer = nn.LSTM(input_size, width, batch_first=True, bidirectional=bidirectional)
    for name, bias in layer.named_parameters():
        if name.startswith("bias_hh"):  # The forget gate starts open.
            nn.init.ones_(bias[width : 2 * width])
    return layer


def _weights(layer: nn.LSTM) -> list[Tensor]:
    """Return, for each direction, the input's weights, the state's, and their two biases."""
    return list(layer.parameters())


def _autocast(values: Tensor) -> Tensor:
    """Cast to autocast's type by hand, or torch picks a bf16 kernel that not every CPU has."""
    device = values.device.type
    enabled = torch.is_autocast_enabled(device)
    return values.to(torch.get_autocast_dtype(device)) if enabled else values


def run_packed(layer: nn.LSTM, inputs: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Return a bidirectional layer's [B, S, width] outputs and [2, B, width / 2] final cells."""
    packed = pack_padded_sequence(inputs, lengths.cpu(), batch_first=True, enforce_sorted=False)
    outputs, (_, cells) = layer(packed)
    return pad_packed_sequence(outputs, batch_first=True, total_length=inputs.size(1))[0], cells


def run_gated(layer: nn.LSTM, inputs: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Do what `run_packed` does on a CPU, whose fused kernel takes no packed input.

    One more input marks the padding. It shuts the input and output gates and opens the forget
    gate, so the cell crosses the padding unchanged and nothing comes out.
    """
    inputs = _autocast(inputs)
    is_padding = torch.arange(inputs.size(1), device=inputs.device) >= lengths[:, None]
    inputs = torch.cat([inputs, is_padding[..., None].to(inputs.dtype)], dim=-1)
    weights = _weights(layer)
    gates = weights[0].new_tensor([-_SHUT, _SHUT, 0, -_SHUT]).repeat_interleave(layer.hidden_size)
    weights[::4] = [torch.cat([weight, gates[:, None]], dim=1) for weight in weights[::4]]
    zeros = inputs.new_zeros(2, inputs.size(0), layer.hidden_size)
    outputs, _, cells = torch.lstm(
        inputs, (zeros, zeros), weights, True, 1, 0.0, layer.training, True, True
    )
    return outputs, cells


class BiLSTM(nn.Module):
    """A stack of bidirectional LSTM layers, for an encoder."""

    def __init__(self, input_size: int, width: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            lstm_layer(width if index else input_size, width // 2, bidirectional=True)
            for index in range(layers)
        )

    def forward(
        self, inputs: Tensor, lengths: Tensor, drop: Callable[[Tensor], Tensor]
    ) -> tuple[Tensor, list[State]]:
        """Return [B, S, width] outputs, and each layer's final state with its directions joined."""
        run = run_gated if inputs.device.type == "cpu" else run_packed
        finals: list[State] = []
        for layer in self.layers:
            assert isinstance(layer, nn.LSTM)
            inputs, cells = run(layer, drop(inputs) if finals else inputs, lengths)
            half = layer.hidden_size
            last = inputs.take_along_dim((lengths - 1)[:, None, None], dim=1)
            hidden = torch.cat([last[:, 0, :half], inputs[:, 0, half:]], dim=1)
            finals.append((hidden, torch.cat(cells.unbind(dim=0), dim=1)))
        return inputs, finals


class StackedLSTM(nn.Module):
    """A stack of one-way LSTM layers, for a decoder."""

    def __init__(self, input_size: int, width: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            lstm_layer(width if index else input_size, width) for index in range(layers)
        )

    def forward(
        self, inputs: Tensor, starts: list[State], drop: Callable[[Tensor], Tensor]
    ) -> tuple[Tensor, list[State]]:
        """Return [rows, T, width] outputs, and each layer's state after the last step."""
        finals: list[State] = []
        for layer, (hidden, cell) in zip(self.layers, starts, strict=True):
            assert isinstance(layer, nn.LSTM)
            inputs = drop(inputs) if finals else inputs
            if int(inputs.size(1)) == 1:  # The fused kernel would repack its weights for one step.
                hidden, cell = torch.lstm_cell(inputs[:, 0], (hidden, cell), *_weights(layer))
                inputs = hidden[:, None]
            else:
                inputs, state = layer(
                    _autocast(inputs), (hidden[None].contiguous(), cell[None].contiguous())
                )
                hidden, cell = (part[0] for part in state)
            finals.append((hidden, cell))
        return inputs, finals

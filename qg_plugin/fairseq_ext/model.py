"""A network from `nets`, in the shape that fairseq's trainer expects."""

from fairseq.models import BaseFairseqModel
from torch import Tensor

from ..nets.mixture import Prediction
from ..nets.network import Network


class QuestionModel(BaseFairseqModel):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        # fairseq's trainer takes all absent biases for one shared parameter, and logs each.
        for module in network.modules():
            if module._parameters.get("bias", True) is None:
                del module.bias
                vars(module)["bias"] = None

    def forward(self, sources: Tensor, prefixes: Tensor, contextual: Tensor | None) -> Prediction:
        return self.network.decode(prefixes, self.network.encode(sources, contextual))

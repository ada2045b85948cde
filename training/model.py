"""DeBERTa (He et al. 2021) with low-rank adapters, in torch. The product runs the same sums without torch."""

from collections.abc import Sequence

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from empathometer.assessor.hub import DEBERTA
from empathometer.assessor.shape import ADAPTED, EPSILON, HEADS, LAYERS, LINEAR, NORMS, OUTPUTS, WIDTH
from empathometer.assessor.tokens import REACH, Layout

RANK = 24
DROPOUT = 0.05

Weights = dict[str, Tensor]


def _norm(x: Tensor, weights: Weights, name: str) -> Tensor:
    return functional.layer_norm(x, [WIDTH], weights[f"{name}.weight"], weights[f"{name}.bias"], EPSILON)


def _by_head(x: Tensor) -> Tensor:
    return x.view(len(x), HEADS, -1).transpose(0, 1)


def _within(weights: Weights, prefix: str) -> Weights:
    return {name.removeprefix(prefix): value for name, value in weights.items() if name.startswith(prefix)}


class Layer(nn.Module):
    def __init__(self, base: Weights, distances: Tensor, adapted: bool) -> None:
        super().__init__()
        self.base, self.a, self.b = base, nn.ParameterDict(), nn.ParameterDict()
        # Distances are projected once, by the matrices as they were before training.
        self.distance_queries = _by_head(self._linear("query", distances)).mT.contiguous()
        self.distance_keys = _by_head(self._linear("key", distances)).mT.contiguous()
        for name, saved in LINEAR.items() if adapted else ():
            outputs, inputs = base[f"{saved}.weight"].shape
            self.a[name] = nn.Parameter(torch.randn(RANK, inputs) / inputs**0.5)
            self.b[name] = nn.Parameter(torch.zeros(outputs, RANK))

    def _linear(self, name: str, x: Tensor) -> Tensor:
        y = functional.linear(x, self.base[f"{LINEAR[name]}.weight"], self.base[f"{LINEAR[name]}.bias"])
        return y.addmm_(x @ self.a[name].T, self.b[name].T) if name in self.a else y

    def _attend(self, query: Tensor, key: Tensor, value: Tensor, layout: Layout) -> Tensor:
        query, key, value = map(_by_head, (query, key, value))
        distances = torch.from_numpy(layout.distances).expand(HEADS, -1, -1)
        scores = query @ key.mT
        scores += (query @ self.distance_keys).gather(2, distances)
        scores += (key @ self.distance_queries).gather(2, distances.mT).mT
        scores = (scores / (3 * WIDTH / HEADS) ** 0.5).masked_fill_(torch.from_numpy(layout.hidden), -1e4)
        return (scores.softmax(2) @ value).transpose(0, 1).flatten(1)

    def forward(self, x: Tensor, layouts: Sequence[Layout]) -> Tensor:
        """`x` holds the layouts' tokens end to end, which spares padding."""
        lengths = [len(layout.ids) for layout in layouts]
        parts = [self._linear(name, x).split(lengths) for name in ("query", "key", "value")]
        attended = torch.cat([self._attend(*each) for each in zip(*parts, layouts, strict=True)])
        x = _norm(x + self._linear("mix", attended), self.base, NORMS["first_norm"])
        change = self._linear("down", functional.gelu(self._linear("up", x)))
        return _norm(x + functional.dropout(change, DROPOUT, self.training), self.base, NORMS["second_norm"])


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.base = _within(load_file(DEBERTA.fetch("model.safetensors")), "deberta.")
        distances = _norm(self.base["encoder.rel_embeddings.weight"], self.base, "encoder.LayerNorm")
        middle = len(distances) // 2
        distances = distances[middle - REACH : middle + REACH + 1]
        self.layers = nn.ModuleList(
            Layer(_within(self.base, f"encoder.layer.{index}."), distances, index in ADAPTED) for index in range(LAYERS)
        )
        self.outputs = nn.ModuleDict({name: nn.Linear(WIDTH, size) for name, size in OUTPUTS.items()})
        for parameter in self.outputs.parameters():
            nn.init.zeros_(parameter)

    def forward(self, layouts: Sequence[Layout]) -> list[Tensor]:
        """For each layout, a row for each token."""
        ids = torch.cat([torch.from_numpy(layout.ids) for layout in layouts])
        x = _norm(self.base["embeddings.word_embeddings.weight"][ids], self.base, "embeddings.LayerNorm")
        for layer in self.layers:
            x = layer(x, layouts)
        return list(x.split([len(layout.ids) for layout in layouts]))

"""The trained network, without torch: DeBERTa's layers (He et al. 2021) with the adapters added in.

training/model.py does the same sums with gradients, and a test holds the two together.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from safetensors import safe_open
from safetensors.numpy import load_file

from empathometer.assessor import engine
from empathometer.assessor.engine import Floats
from empathometer.assessor.hub import DEBERTA
from empathometer.assessor.shape import ADAPTED, EPSILON, HEADS, LAYERS, LINEAR, NORMS, WEIGHTS, WIDTH
from empathometer.assessor.tokens import REACH, Layout

# Attention is the sum of three scores: content to content, content to distance, and distance to content.
LAYER = f"""
<ir_version: 9, opset_import: ["": 20]>
layer (float[n, {WIDTH}] x, int64[{HEADS}, n, n] distances, int64[{HEADS}, n, n] reversed, float[n, n] hidden)
    => (float[n, {WIDTH}] y)
<int64[3] split = {{0, {HEADS}, -1}}, int64[2] joined = {{0, -1}}, float scale = {{{(3 * WIDTH / HEADS) ** -0.5}}}>
{{
    q_flat = Gemm(x, query, query_bias)
    k_flat = Gemm(x, key, key_bias)
    v_flat = Gemm(x, value, value_bias)
    q_split = Reshape(q_flat, split)
    k_split = Reshape(k_flat, split)
    v_split = Reshape(v_flat, split)
    q = Transpose<perm = [1, 0, 2]>(q_split)
    k = Transpose<perm = [1, 0, 2]>(k_split)
    v = Transpose<perm = [1, 0, 2]>(v_split)

    k_across = Transpose<perm = [0, 2, 1]>(k)
    content = MatMul(q, k_across)
    q_by_distance = MatMul(q, distance_keys)
    to_distance = GatherElements<axis = 2>(q_by_distance, distances)
    k_by_distance = MatMul(k, distance_queries)
    from_distance_across = GatherElements<axis = 2>(k_by_distance, reversed)
    from_distance = Transpose<perm = [0, 2, 1]>(from_distance_across)
    scores = Sum(content, to_distance, from_distance)
    scaled = Mul(scores, scale)
    masked = Add(scaled, hidden)
    attention = Softmax(masked)

    by_head = MatMul(attention, v)
    by_token = Transpose<perm = [1, 0, 2]>(by_head)
    attended = Reshape(by_token, joined)
    mixed = Gemm(attended, mix, mix_bias)
    first_sum = Add(x, mixed)
    middle = LayerNormalization<epsilon = {EPSILON:.9f}>(first_sum, first_norm, first_norm_bias)

    wide = Gemm(middle, up, up_bias)
    active = Gelu(wide)
    change = Gemm(active, down, down_bias)
    second_sum = Add(middle, change)
    y = LayerNormalization<epsilon = {EPSILON:.9f}>(second_sum, second_norm, second_norm_bias)
}}
"""


class Network:
    def __init__(self) -> None:
        self._trained = {name: value.astype(np.float32) for name, value in load_file(WEIGHTS).items()}
        file: Any = safe_open(DEBERTA.fetch("model.safetensors"), "numpy")

        def base(name: str) -> Floats:
            return np.asarray(file.get_tensor(f"deberta.{name}"))

        self._words = file.get_slice("deberta.embeddings.word_embeddings.weight")  # Read from disk, a row at a time.
        self._word_norm = base("embeddings.LayerNorm.weight"), base("embeddings.LayerNorm.bias")
        distances = base("encoder.rel_embeddings.weight")
        distances = distances[len(distances) // 2 - REACH : len(distances) // 2 + REACH + 1]
        distances = _normed(distances, base("encoder.LayerNorm.weight"), base("encoder.LayerNorm.bias"))
        self._layers = [self._layer(index, base, distances) for index in range(LAYERS)]

    def _layer(self, index: int, base: Callable[[str], Floats], distances: Floats) -> Any:
        arrays = {}
        for name, saved in (LINEAR | NORMS).items():
            arrays[name] = base(f"encoder.layer.{index}.{saved}.weight").T
            arrays[f"{name}_bias"] = base(f"encoder.layer.{index}.{saved}.bias")
        for name, projected in (("query", "distance_queries"), ("key", "distance_keys")):
            flat = distances @ arrays[name] + arrays[f"{name}_bias"]
            arrays[projected] = flat.reshape(len(distances), HEADS, -1).transpose(1, 2, 0)
        for name in LINEAR if index in ADAPTED else ():
            a, b = (self._trained[f"layers.{index}.{part}.{name}"] for part in "ab")
            arrays[name] = arrays[name] + a.T @ b.T
        model = onnx.parser.parse_model(LAYER)
        model.graph.initializer.extend(onnx.numpy_helper.from_array(array, name) for name, array in arrays.items())
        return engine.session(model.SerializeToString())

    def read(self, layout: Layout) -> Floats:
        """A row for each token."""
        x = _normed(np.concatenate([self._words[id : id + 1] for id in layout.ids.tolist()]), *self._word_norm)
        fixed = {
            "distances": np.tile(layout.distances, (HEADS, 1, 1)),
            "reversed": np.tile(layout.distances.T, (HEADS, 1, 1)),
            "hidden": np.float32(-1e4) * layout.hidden,
        }
        for layer in self._layers:
            (x,) = layer.run(None, {"x": x, **fixed})
        return x

    def output(self, name: str, tokens: Floats) -> Floats:
        """The logits of one of shape.OUTPUTS, from the rows of the tokens that it is about."""
        weight, bias = (self._trained[f"outputs.{name}.{part}"] for part in ("weight", "bias"))
        return np.asarray(np.vecdot(weight, tokens.mean(axis=0)) + bias)


def _normed(x: Floats, weight: Floats, bias: Floats) -> Floats:
    centred = x - x.mean(axis=1, keepdims=True)
    return np.asarray(centred / np.sqrt(centred.var(axis=1, keepdims=True) + EPSILON) * weight + bias)

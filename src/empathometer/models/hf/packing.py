"""Reorder each weight matrix once for the CPU, not in every product. Only this file uses torch's private names."""

from functools import partial
from typing import Any

import torch

from empathometer.models.hf import sizes

MAX_BYTES = 2**32  # The packed weights are a second copy, since some networks read the first directly.


def pack(network: Any) -> None:
    """These are the operators that `torch.compile` emits for frozen weights, without its minutes of compiling."""
    if not (network.device.type == "cpu" and torch.cpu.get_capabilities().get("avx2")):
        return
    if not torch.backends.mkldnn.is_available() or network.get_memory_footprint() > MAX_BYTES:
        return
    operators = torch.ops.mkldnn
    if network.dtype == torch.float32 or (network.dtype == torch.bfloat16 and operators._is_mkldnn_bf16_supported()):
        for layer in network.modules():
            if type(layer) is torch.nn.Linear and layer.weight.dtype == network.dtype:
                packed = operators._reorder_linear_weight(layer.weight.detach(), sizes.CPU.tokens_a_pass)
                layer.forward = partial(_product, packed, layer.bias)  # type: ignore[method-assign]


def _product(packed: torch.Tensor, bias: torch.Tensor | None, rows: torch.Tensor) -> Any:
    return torch.ops.mkldnn._linear_pointwise(rows, packed, bias, "none", [], "")

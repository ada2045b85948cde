"""Two files use private names of Ray and torch. These tests start no cluster, and fail if one of the names moves."""

import inspect
import re
from pathlib import Path

import pytest
import torch
from ray._private import node, ray_constants, services, worker

import empathometer
from empathometer.models.hf import packing, ray_internals


def test_only_two_files_use_private_names_or_patches():
    private = re.compile(r"unittest|\b(?:ray|torch)(?:\.\w+)*\._|torch\.ops|__ray_")
    files = Path(empathometer.__file__).parent.rglob("*.py")
    assert {file.name for file in files if private.search(file.read_text("utf-8"))} == {
        "packing.py",
        "ray_internals.py",
    }


def test_ray_still_uses_each_name_that_is_patched():
    assert "self.start_api_server(" in inspect.getsource(node.Node.start_head_processes)
    assert "ray_constants.ENABLE_RAY_CLUSTER" in inspect.getsource(services.get_node_ip_address)
    assert "target=listen_error_messages" in inspect.getsource(worker.connect)
    assert not inspect.signature(ray_internals.find_node_ids).parameters

    def patched_names():
        return node.Node.start_api_server, worker.listen_error_messages, ray_constants.ENABLE_RAY_CLUSTER

    before = patched_names()
    with ray_internals.loopback_only(), ray_internals.no_printed_errors:
        dashboard, listener, listens_on_network = patched_names()
    assert dashboard is not before[0] and listener is not before[1] and not listens_on_network
    assert patched_names() == before


@pytest.mark.skipif(
    not (torch.backends.mkldnn.is_available() and torch.cpu.get_capabilities().get("avx2")),
    reason="Weights are packed only on a CPU with AVX2.",
)
@torch.inference_mode()
def test_torchs_packed_product_equals_the_plain_one():
    layer, rows = torch.nn.Linear(8, 4), torch.randn(3, 8)
    layer.device, layer.dtype, layer.get_memory_footprint = torch.device("cpu"), torch.float32, lambda: 0
    expected = layer(rows)
    packing.pack(layer)
    assert "forward" in vars(layer)
    torch.testing.assert_close(layer(rows), expected)
    assert isinstance(torch.ops.mkldnn._is_mkldnn_bf16_supported(), bool)

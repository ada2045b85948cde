"""A real Ray cluster of two nodes on loopback, with a tiny random model."""

import os
import shutil
import signal
import socket
import sys
import tempfile
import time
from dataclasses import replace
from itertools import product

import pytest
import ray
import tokenizers
import torch
import transformers
from ray.cluster_utils import Cluster

from empathometer.errors import InputError
from empathometer.models import hf, open_model
from empathometer.models.hf import cluster, ray_internals, ray_model
from empathometer.questions import Rating, Request

REQUESTS = [
    Request(
        bytes([event, persona, 0, 0]),
        [{"role": "system", "content": f"You are {persona}."}, {"role": "user", "content": "Why" + "?" * event}],
        Rating(0, 10),
        "probability",
        False,
        4,
        0,
    )
    for event, persona in product(range(12), range(4))
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, bytewise = tmp_path_factory.mktemp("tiny"), tokenizers.pre_tokenizers.ByteLevel
    words = tokenizers.Tokenizer(tokenizers.models.BPE({c: n for n, c in enumerate(sorted(bytewise.alphabet()))}, []))
    words.pre_tokenizer, words.decoder = bytewise(add_prefix_space=False), tokenizers.decoders.ByteLevel()
    transformers.PreTrainedTokenizerFast(tokenizer_object=words).save_pretrained(folder)
    shape = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
    torch.manual_seed(0)
    config = transformers.LlamaConfig(vocab_size=256, initializer_range=0.2, eos_token_id=None, **shape)
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def address():
    with ray_internals.loopback_only(), pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as scratch:
        patch.setenv("RAY_TMPDIR", scratch)  # Ray's sockets need a short path.
        nodes = Cluster(enable_token_auth=False)
        for _ in range(2):
            nodes.add_node(node_ip_address="127.0.0.1", include_dashboard=False)
        yield nodes.address
        nodes.shutdown()


def test_two_nodes_give_the_replies_of_one_process_though_a_worker_is_killed(folder, address, tmp_path, capsys):
    name = f"hf/{folder},dtype=float32"  # Not the default where the processor has bfloat16.
    one, many, judge = open_model(name), open_model(name, ray=address), open_model(f"{name},label=b", ray=address)
    assert many.identity == one.identity
    slow = [replace(each, id=each.id + b"!", readout="text", max_tokens=150, temperature=1) for each in REQUESTS]
    try:
        deadline, scored = time.monotonic() + 300, list(many.answer(REQUESTS))
        while len(workers := alive()) < 2 and time.monotonic() < deadline:  # The first to start may do all the work.
            time.sleep(0.1)
        assert len({worker["Address"]["NodeID"] for worker in workers}) == 2
        replies = many.answer(slow + [replace(each, id=each.id + b"?", max_tokens=1) for each in slow])
        written = [next(replies)]
        os.kill(workers[0]["Pid"], signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)
        written += replies
        assert len(ray._private.state.actors()) == 3  # It was missed, and replaced.

        assert len(list(judge.answer(REQUESTS[:2]))) == 2  # A second model does not wait for the first one's workers.
        copy = shutil.copytree(folder, tmp_path / "copy")
        other = open_model(f"hf/{copy}", ray=address)
        os.utime(copy / "model.safetensors", (0, 0))
        with pytest.raises(InputError, match=r"worker at 127\.0\.0\.1 .*not the same as the one here"):
            list(other.answer(REQUESTS[:1]))
        shutil.rmtree(copy)
        with pytest.raises(InputError, match=r"worker at 127\.0\.0\.1 .*has no folder"):
            list(other.answer(REQUESTS[:1]))
        other.close()
    finally:
        many.close()
        judge.close()
    assert not ray.is_initialized()
    assert capsys.readouterr().out == ""

    assert (len(scored), len({request.id for request, _ in written}), len(written)) == (48, 96, 96)
    expected = {request.id: reply for request, reply in one.answer([request for request, _ in scored + written])}
    assert all(reply == expected[request.id] for request, reply in written)
    for request, reply in scored:  # Relative, since a random model's probabilities are all small.
        assert reply.probabilities == pytest.approx(expected[request.id].probabilities, rel=1e-4, abs=0)
    assert many.parameters == one.parameters


def alive():
    return [actor for actor in ray._private.state.actors().values() if actor["State"] == "ALIVE"]


def test_prompts_that_begin_alike_go_to_one_worker():
    chunks = list(ray_model.chunks(REQUESTS, copies=2))
    assert [{request.messages[0]["content"] for request in chunk} for chunk in chunks] == [
        {f"You are {persona}."} for persona in range(4)
    ]


def test_a_finished_run_needs_no_cluster_and_no_ray(folder, run, monkeypatch):
    first = run("situations", f"hf/{folder}", limit=2)
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.delitem(sys.modules, cluster.__name__)
    monkeypatch.delattr(hf, "cluster")
    assert run("situations", f"hf/{folder}", limit=2, ray="127.0.0.1:1").scores == first.scores
    with pytest.raises(InputError, match="its `ray` extra"):
        run("situations", f"hf/{folder}", limit=3, ray="local")


def test_a_wrong_address_is_refused_at_once(folder, serve):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for port in (unused.getsockname()[1], serve(lambda _: "").server_address[1]):
            with pytest.raises(InputError, match=f"No Ray cluster answers at 127.0.0.1:{port}"):
                open_model(f"hf/{folder}", ray=f"127.0.0.1:{port}").check()
    for wrong in ("ray://127.0.0.1:10001", "127.0.0.1", "127.0.0.1:70000", ""):
        with pytest.raises(InputError, match="HOST:PORT"):
            open_model(f"hf/{folder}", ray=wrong).check()

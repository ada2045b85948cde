import logging
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

from empathometer.coder import cache, encoder, training
from empathometer.coder.classifier import Weights
from empathometer.errors import InputError

TRAINED = Weights(np.arange(400.0).reshape(4, 100), np.eye(4), np.ones(4))


@pytest.fixture
def trainings(monkeypatch):
    calls = []
    monkeypatch.setattr(training, "train", lambda *_: calls.append("trained") or TRAINED)
    return calls


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cache" / "coder.npz"


def is_trained(weights):
    return all(map(np.array_equal, weights, TRAINED))


def test_it_trains_once(trainings, path):
    assert is_trained(cache.weights(path, None)) and is_trained(cache.weights(path, None))
    assert len(trainings) == 1


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda saved: saved[:-30], lambda saved: saved[:300] + bytes([saved[300] ^ 1]) + saved[301:]],
    ids=["empty", "cut short", "one bit"],
)
def test_a_damaged_cache_is_trained_again(trainings, path, damage):
    cache.weights(path, None)
    path.write_bytes(damage(path.read_bytes()))
    assert is_trained(cache.weights(path, None)) and is_trained(cache.weights(path, None))
    assert len(trainings) == 2


def test_loading_runs_no_code(trainings, path, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    path.parent.mkdir()
    np.savez(path, words=np.array([Trap()]), numbers=np.eye(4), intercepts=np.ones(4))
    assert is_trained(cache.weights(path, None))
    assert not (tmp_path / "sprung").exists()


def test_two_at_once_train_once(trainings, path, monkeypatch):
    both_found_none, locked = Barrier(2), cache._locked
    monkeypatch.setattr(cache, "_locked", lambda *given: (both_found_none.wait(10), locked(*given))[1])
    with ThreadPoolExecutor(2) as pool:
        assert all(map(is_trained, pool.map(cache.weights, [path] * 2, [None] * 2)))
    assert len(trainings) == 1


def test_a_process_that_dies_while_saving_leaves_nothing_in_the_way(trainings, path):
    script = """
import os, pathlib, sys, numpy
from empathometer.coder import cache, training
training.train = lambda *_: cache.Weights(0, 0, 0)
numpy.savez_compressed = lambda file, **_: (file.write(b"PK"), file.flush(), os._exit(9))
cache.weights(pathlib.Path(sys.argv[1]), None)
"""
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    assert not path.exists()
    assert is_trained(cache.weights(path, None))


def test_a_cache_that_cannot_be_written_is_named_before_training(trainings, path):
    path.parent.write_text("a file in the folder's place")
    with pytest.raises(InputError, match=r"Cannot save the coder in .*cache: .*EMPATHOMETER_CACHE"):
        cache.weights(path, None)
    assert not trainings


def test_the_cache_is_keyed_by_version_and_kept_apart_from_the_data(monkeypatch, tmp_path):
    monkeypatch.setenv("EMPATHOMETER_CACHE", str(tmp_path / "mine"))
    assert cache.location(1).parent == tmp_path / "mine" and cache.location(1) != cache.location(2)
    monkeypatch.delenv("EMPATHOMETER_CACHE")
    assert not cache.location(1).is_relative_to(os.environ["EMPATHOMETER_DATA"])


def test_a_failed_download_gives_one_message(monkeypatch, caplog):
    def offline(*_, **__):
        logging.getLogger("huggingface_hub.utils._http").warning("Retrying")
        raise ConnectionError("many\nlines")

    monkeypatch.setattr(encoder, "hf_hub_download", offline)
    with pytest.raises(InputError, match=r"\A[^\n]*all-MiniLM-L6-v2[^\n]*Check the network[^\n]*\Z"):
        encoder.Encoder()
    assert not caplog.records


def test_a_wrong_download_is_refused(monkeypatch, tmp_path):
    (tmp_path / "file").write_text("{}")
    monkeypatch.setattr(encoder, "hf_hub_download", lambda *_, **__: tmp_path / "file")
    with pytest.raises(InputError, match="wrong checksum"):
        encoder.Encoder()

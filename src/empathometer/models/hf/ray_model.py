"""A local model spread over a Ray cluster, and the worker that holds one copy of it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import torch

from empathometer.errors import InputError, unknown
from empathometer.models.base import Model, Replies, Spec
from empathometer.models.hf.model import Local, windows
from empathometer.questions import Reply, Request
from empathometer.records import Identity

CHUNKS_PER_COPY = 2  # More would even out the load, but would cut through more shared prefixes.
SAME_FOLDER = "Share the folder, or copy it to the same path with its files' times (rsync -a)."


class Pin(NamedTuple):
    """What a worker must run for its replies to be saved under `identity`."""

    spec: Spec
    identity: Identity
    version: str
    is_folder: bool


class Worker:
    """A Ray actor. It serves every model of a run, so that a judge never waits for CPUs that another model holds."""

    def __init__(self, device: str, threads: int) -> None:
        torch.set_num_threads(threads)
        self._device, self._models = device, dict[str, Local]()

    def ready(self) -> None:
        """A call that ends as soon as the worker has started."""

    def answer(self, pin: Pin, chunk: Sequence[Request]) -> Iterator[tuple[int, tuple[Reply, float | None]]]:
        """Yield each request's index, with its reply and the model's size."""
        model = self._models[repr(pin)] = self._models.get(repr(pin)) or self._open(pin)
        indices = {id(request): index for index, request in enumerate(chunk)}
        for request, reply in model.answer(chunk):
            yield indices[id(request)], (reply, model.parameters)

    def forget(self, pin: Pin) -> None:
        if model := self._models.pop(repr(pin), None):
            model.close()

    def _open(self, pin: Pin) -> Local:
        if version("empathometer") != pin.version:
            raise InputError(f"It has empathometer {version('empathometer')}. Install {pin.version} there too.")
        if pin.is_folder and not Path(pin.spec.name).is_dir():
            raise InputError(f"It has no folder {pin.spec.name}. {SAME_FOLDER}")
        model = Local(replace(pin.spec, options={**pin.spec.options, "device": self._device}))
        if model.identity != pin.identity:
            raise InputError(f"Its {pin.spec.name} is not the same as the one here. {SAME_FOLDER}")
        return model


class RayModel(Model):
    """Its identity is resolved on this machine, without the cluster, and every worker must match it."""

    readouts, max_tokens, pinned = Local.readouts, Local.max_tokens, Local.pinned

    def __init__(self, spec: Spec, address: str) -> None:
        self._address, self._device = address, spec.options.get("device")
        if self._device not in (None, "cpu", "cuda"):
            raise unknown("device for --ray", str(self._device), ("cpu", "cuda"))
        options = {name: value for name, value in spec.options.items() if (name, value) != ("device", "cuda")}
        here = Local(replace(spec, options=options))  # This machine need not have the GPU.
        self.label, self.identity, self.parameters = here.label, here.identity, here.parameters
        pinned = {"label": self.label, "revision": self.identity.revision, "dtype": self.identity.dtype}
        source = self.identity.model.removeprefix("hf/")
        self._pin = Pin(Spec("hf", source, pinned), self.identity, version("empathometer"), Path(source).is_dir())
        self._cluster: Any = None
        self._table = {**spec.options} | here.study_table()

    def study_table(self) -> dict[str, Any]:
        return self._table

    @property
    def facts(self) -> Mapping[str, Any]:
        return {**super().facts, "device": "a Ray cluster"}

    def check(self) -> None:
        if self._cluster is None:
            try:
                from empathometer.models.hf import cluster
            except ModuleNotFoundError as error:
                raise InputError(f"--ray needs {error.name}. Install empathometer with its `ray` extra.") from error
            self._cluster = cluster.at(self._address, Worker)
        self._cluster.check()

    def answer(self, requests: Iterable[Request]) -> Replies:
        self.check()
        slots = self._cluster.join(self, self._device)
        for request, (reply, parameters) in self._cluster.run(slots, self._pin, chunks(requests, len(slots))):
            self.parameters = self.parameters or parameters
            yield request, reply

    def close(self) -> None:
        if self._cluster:
            self._cluster.leave(self, self._pin)


def chunks(requests: Iterable[Request], copies: int) -> Iterator[Sequence[Request]]:
    """Split requests among workers, sorted by text so that those with a common prefix stay together."""
    for window in windows(requests, copies):
        window.sort(key=lambda request: [message["content"] for message in request.messages])
        size = math.ceil(len(window) / (copies * CHUNKS_PER_COPY)) if copies > 1 else len(window)
        yield from (window[start : start + size] for start in range(0, len(window), size))

"""A local model spread over a Ray cluster, and the worker that holds one copy of it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from empathometer.errors import InputError, unknown
from empathometer.models.base import Model, Replies, Spec
from empathometer.models.hf.model import Local, windows
from empathometer.questions import Reply, Request
from empathometer.records import Identity

SHARES_A_COPY = 2  # More would even out the load, but would cut through more shared prefixes.
SAME_FOLDER = "Share the folder, or copy it to the same path with its files' times (rsync -a)."


@dataclass(frozen=True)
class Order:
    """What a worker must run for its replies to be saved under `identity`."""

    spec: Spec
    identity: Identity
    version: str
    folder: bool


class Worker:
    """It serves every model of a run, so that a judge never waits for processors that its subject holds."""

    def __init__(self, device: str, threads: int) -> None:
        torch.set_num_threads(threads)
        self._device, self._models = device, dict[str, Local]()

    def answer(self, order: Order, requests: Sequence[Request]) -> Iterator[tuple[int, tuple[Reply, float | None]]]:
        """Each request's place, with its reply and the model's size."""
        model = self._models[repr(order)] = self._models.get(repr(order)) or self._open(order)
        places = {id(request): place for place, request in enumerate(requests)}
        for request, reply in model.answer(requests):
            yield places[id(request)], (reply, model.parameters)

    def forget(self, order: Order) -> None:
        if model := self._models.pop(repr(order), None):
            model.close()

    def _open(self, order: Order) -> Local:
        if version("empathometer") != order.version:
            raise InputError(f"It has empathometer {version('empathometer')}. Install {order.version} there too.")
        if order.folder and not Path(order.spec.name).is_dir():
            raise InputError(f"It has no folder {order.spec.name}. {SAME_FOLDER}")
        model = Local(replace(order.spec, options={**order.spec.options, "device": self._device}))
        if model.identity != order.identity:
            raise InputError(f"Its {order.spec.name} is not the same as the one here. {SAME_FOLDER}")
        return model


class RayModel(Model):
    """Its identity is settled here, without the cluster, and every worker is held to it."""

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
        self._order = Order(Spec("hf", source, pinned), self.identity, version("empathometer"), Path(source).is_dir())
        self._cluster: Any = None
        self._table = here.study_table() | {**spec.options}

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
            self._cluster = cluster.at(self._address)
        self._cluster.check()

    def answer(self, requests: Iterable[Request]) -> Replies:
        self.check()
        places = self._cluster.join(self, self._device)
        for request, (reply, parameters) in self._cluster.run(places, self._order, shares(requests, len(places))):
            self.parameters = self.parameters or parameters
            yield request, reply

    def close(self) -> None:
        if self._cluster:
            self._cluster.leave(self, self._order)


def shares(requests: Iterable[Request], copies: int) -> Iterator[Sequence[Request]]:
    """Runs of requests in the order of their text, which keeps together those that begin alike."""
    for window in windows(requests, copies):
        window.sort(key=lambda request: [message["content"] for message in request.messages])
        size = -(-len(window) // (copies * SHARES_A_COPY if copies > 1 else 1))
        yield from (window[start : start + size] for start in range(0, len(window), size))

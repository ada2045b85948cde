"""A model on this machine. Naming one loads nothing: its network and transformers wait until it is asked."""

import gc
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from itertools import islice
from typing import TYPE_CHECKING, Any

import jinja2
import torch

from empathometer.errors import InputError, Stopped
from empathometer.models.base import Model, Replies, Spec
from empathometer.models.hf import packing, sizes, weights
from empathometer.models.hf.prompts import Prompter
from empathometer.questions import Request
from empathometer.records import Identity

if TYPE_CHECKING:
    from empathometer.models.hf.engine import Engine


def windows(requests: Iterable[Request], copies: int = 1) -> Iterator[list[Request]]:
    """Group the requests to hold in memory. Pictures are large, so each copy of a model gets one at a time."""
    waiting = iter(requests)
    for first in waiting:
        yield [first, *islice(waiting, copies * (1 if first.pictures else sizes.WINDOW) - 1)]


class Local(Model):
    readouts = ("probability", "text")
    max_tokens = 256
    pinned = True

    def __init__(self, spec: Spec) -> None:
        spec.allow("revision", "device", "dtype")
        self.spec, self.label, self.parameters = spec, spec.label, spec.parameters
        self._device = weights.choose_device(spec)
        self._dtype = weights.choose_dtype(spec, self._device)
        self._source, self._revision = weights.locate(spec)
        self.identity = Identity(model=f"hf/{self._source}", revision=self._revision, dtype=self._dtype)
        self._engine: Engine | None = None

    @property
    def facts(self) -> Mapping[str, Any]:
        libraries = {name: version(name) for name in ("torch", "transformers")}
        batch_sizes = sizes.on(self._device)._asdict()
        return {**super().facts, "libraries": libraries, "device": str(self._device), **batch_sizes}

    def study_table(self) -> dict[str, Any]:
        table = super().study_table()
        if table["name"] == self.identity.model:
            table |= {"revision": self._revision, "dtype": self._dtype}
        return table

    def answer(self, requests: Iterable[Request]) -> Replies:
        for window in windows(requests):
            with self._running() as engine:
                yield from engine.answer(window)

    def stream(self, request: Request) -> Iterator[str]:
        with self._running() as engine:
            yield from engine.stream(request)

    @contextmanager
    def _running(self) -> Iterator["Engine"]:
        if self._engine is None:
            from empathometer.models.hf.engine import Engine

            network, processor = weights.load(self._source, self._revision, self._device, self._dtype)
            self.parameters = self.parameters or network.num_parameters()
            packing.pack(network)
            self._engine = Engine(network, Prompter(processor))
        try:
            yield self._engine
        except jinja2.TemplateError as error:
            raise InputError(f"The chat template of {self.label} rejects the prompt: {error}") from error
        except torch.OutOfMemoryError as error:
            fix = "Try ,dtype=bfloat16 or ,device=cpu."
            raise Stopped(f"{self.label} ran out of memory on {self._device}. {fix}") from error

    def close(self) -> None:
        if self._engine:
            self._engine = None
            gc.collect()
            torch.cuda.empty_cache()

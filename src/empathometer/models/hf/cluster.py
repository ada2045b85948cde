"""Ray: reaching a cluster, starting its workers, and resending the work of any worker that dies."""

import logging
import os
import socket
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import cache
from typing import Any, NamedTuple

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from empathometer.errors import CannotSee, Error, InputError, Stopped
from empathometer.models.hf.ray_internals import find_node_ids, loopback_only, no_printed_errors
from empathometer.questions import Request

MAX_DEATHS = 3  # Of one worker in a row, with no reply between them.
MAX_WAIT_SECONDS = 120  # For any worker to become free.
HTTP2_HELLO = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"  # Ray's port speaks HTTP/2, and answers this with a frame of type 4.


class Slot(NamedTuple):
    """The hardware for one copy of a model: a GPU, or all of a node's processors."""

    node: str
    host: str
    device: str
    number: int
    threads: int


class Cluster:
    def __init__(self, address: str, worker_class: type) -> None:
        self._address, self._worker_class = address, worker_class
        self._users, self._workers = set[object](), dict[Slot, Any]()
        self._owns_connection = False  # Whether the connection was made here, and not by the calling program.

    def check(self) -> None:
        """Refuse a wrong address at once. Ray would retry it for minutes."""
        if ray.is_initialized():
            joined = ray.get_runtime_context().gcs_address
            if not self._owns_connection and joined != self._address:
                raise InputError(f"This program has already joined the Ray cluster at {joined}. Give that address.")
        elif self._address != "local":
            host, _, port = self._address.rpartition(":")
            if not (host and port.isdecimal() and int(port) < 2**16) or "/" in host:
                raise InputError(f"--ray takes `local` or HOST:PORT, as `ray start` prints it, not {self._address!r}.")
            try:
                with socket.create_connection((host.strip("[]"), int(port)), timeout=4) as connection:
                    if os.environ.get("RAY_USE_TLS", "0").lower() not in ("1", "true"):
                        connection.sendall(HTTP2_HELLO)
                        if connection.recv(4)[3:] != b"\x04":
                            raise OSError("something else does")
            except (OSError, UnicodeError) as error:
                raise InputError(
                    f"No Ray cluster answers at {self._address} ({getattr(error, 'strerror', None) or error}). "
                    "Give the address that `ray start --head` printed, or use --ray local."
                ) from error
            if not find_node_ids():
                raise InputError(f"This machine is not in the cluster. Run: ray start --address {self._address}")

    def join(self, user: object, device: str | None) -> list[Slot]:
        """Connect, and return the slots that the cluster has now: its GPUs if it has any, and otherwise its nodes."""
        if not ray.is_initialized():
            self._connect()
        self._users.add(user)
        nodes = [node for node in ray.nodes() if node["Alive"]]
        device = device or ("cuda" if any(node["Resources"].get("GPU") for node in nodes) else "cpu")
        slots = []
        for node in nodes:
            cpus, host = int(node["Resources"].get("CPU", 0)), node["NodeManagerAddress"]
            copies = int(node["Resources"].get("GPU", 0)) if device == "cuda" else min(cpus, 1)
            slots += [Slot(node["NodeID"], host, device, number, max(cpus // copies, 1)) for number in range(copies)]
        if not slots:
            raise InputError(f"The Ray cluster at {self._address} has no {'GPU' if device == 'cuda' else 'CPU'}.")
        return slots

    def leave(self, user: object, pin: object) -> None:
        if user not in self._users:
            return
        self._users.remove(user)
        for slot, worker in list(self._workers.items()):
            if self._users:
                worker.forget.remote(pin)
            else:
                self._kill(slot)
        if self._owns_connection and not self._users:
            self._owns_connection = False
            ray.shutdown()

    def run(self, slots: Sequence[Slot], pin: object, chunks: Iterator[Sequence[Request]]) -> Iterator[Any]:
        """Yield each request with its result. A dead worker's unanswered requests go to the next free worker."""
        starting = {self._start(slot): slot for slot in slots}
        working: dict[Any, tuple[Slot, dict[int, Request]]] = {}
        idle, deaths = deque[Slot](), Counter[Slot]()
        queued, last_event, fault = deque[Sequence[Request]](), time.monotonic(), ""
        try:
            while True:
                while (chunk := queued.popleft() if queued else next(chunks, None)) and idle:
                    slot = idle.popleft()
                    working[self._workers[slot].answer.remote(pin, chunk)] = slot, dict(enumerate(chunk))
                if chunk:
                    queued.appendleft(chunk)
                if not working:
                    if not queued:
                        return
                    if not starting or time.monotonic() - last_event > MAX_WAIT_SECONDS:
                        if starting:
                            fault = f"none came free in {MAX_WAIT_SECONDS} seconds; see `ray status`"
                        raise Stopped(f"The Ray cluster at {self._address} has no worker left: {fault}")
                ready: list[Any] = ray.wait([*working, *starting], timeout=0.5)[0]
                for event in ready:
                    slot, unanswered = (starting.pop(event), {}) if event in starting else working[event]
                    last_event = time.monotonic()
                    try:
                        reference = next(event, None) if event in working else event
                        result: Any = ray.get(reference) if reference else None
                    except RayError as error:
                        fault = _cause_of_loss(error, slot)
                        working.pop(event, None)
                        if unanswered:
                            queued.append(list(unanswered.values()))
                        self._kill(slot)
                        deaths[slot] += 1
                        if deaths[slot] < MAX_DEATHS:
                            starting[self._start(slot)] = slot
                        else:
                            logging.getLogger(__name__).warning("Gave up on the worker at %s: %s", slot.host, fault)
                    else:
                        if reference and event in working:
                            deaths[slot] = 0
                            yield unanswered.pop(result[0]), result[1]
                        else:
                            working.pop(event, None)
                            idle.append(slot)
        finally:
            for slot, _ in working.values():
                self._kill(slot)

    def _connect(self) -> None:
        try:
            with loopback_only() if self._address == "local" else nullcontext(), no_printed_errors:
                ray.init(self._address, include_dashboard=False, logging_level=logging.ERROR, log_to_driver=False)
        except Exception as error:  # Ray raises many kinds, some of them plain.
            ray.shutdown()
            raise InputError(
                f"Cannot use Ray at {self._address}: {_last_line(error)} "
                "Run this on one of the cluster's nodes, with the same Ray and Python as the others."
            ) from error
        self._owns_connection = True

    def _start(self, slot: Slot) -> Any:
        """A reference that resolves when the slot's worker is ready."""
        if slot not in self._workers:
            needs = {"num_gpus": 1, "num_cpus": 0} if slot.device == "cuda" else {"num_cpus": slot.threads}
            there = NodeAffinitySchedulingStrategy(slot.node, soft=False)
            actor: Any = ray.remote(self._worker_class).options(scheduling_strategy=there, **needs)
            self._workers[slot] = actor.remote(slot.device, slot.threads)
        return self._workers[slot].ready.remote()

    def _kill(self, slot: Slot) -> None:
        if worker := self._workers.pop(slot, None):
            ray.kill(worker)


at = cache(Cluster)  # The models of a run share one connection and its workers.


def _cause_of_loss(error: RayError, slot: Slot) -> str:
    """Say why a worker was lost, or raise the error if any other worker would meet it too."""
    cause = error.cause if isinstance(error, RayTaskError) else error
    if isinstance(cause, CannotSee):
        raise cause
    if isinstance(cause, Error):
        raise type(cause)(f"The Ray worker at {slot.host} stopped. {cause}") from None
    return _last_line(cause)


def _last_line(error: BaseException) -> str:
    """Ray's messages hold whole tracebacks, and end with the cause."""
    return (str(error).strip() or type(error).__name__).splitlines()[-1].strip()[:300]

"""Ray: reaching a cluster, starting its workers, and dealing out work so that a lost worker loses none."""

import logging
import os
import socket
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any, NamedTuple
from unittest.mock import patch

import ray
from ray._private.services import find_node_ids
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from empathometer.errors import CannotSee, Error, InputError, Stopped
from empathometer.models.hf.ray_model import Order, Worker
from empathometer.questions import Request

LIVES = 3  # Times in a row that a worker may die with no reply given.
PATIENCE = 120  # Seconds for which a cluster may have no worker free.
HELLO = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"  # Ray's port speaks HTTP/2, and answers this with a frame of type 4.


class Place(NamedTuple):
    """PageLimits for one copy of a model: a GPU, or all of a node's processors."""

    node: str
    host: str
    device: str
    number: int
    threads: int


@contextmanager
def private() -> Iterator[None]:
    """Nodes that start within this listen on loopback, and call nobody.

    Even with usage statistics and the dashboard off, Ray starts the dashboard's process, which asks three clouds'
    metadata addresses where it is. No setting stops that, and no task needs the process.
    """
    with (
        patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        patch("ray._private.node.Node.start_api_server"),
    ):
        yield


class Cluster:
    def __init__(self, address: str) -> None:
        self._address, self._users, self._workers = address, set[object](), dict[Place, Any]()
        self._ours = False  # Whether the connection was made here, and not by the calling program.

    def check(self) -> None:
        """Ray would try a wrong address for minutes."""
        if ray.is_initialized():
            joined = ray.get_runtime_context().gcs_address
            if not self._ours and joined != self._address:
                raise InputError(f"This program has already joined the Ray cluster at {joined}. Give that address.")
        elif self._address != "local":
            host, _, port = self._address.rpartition(":")
            if not (host and port.isdecimal() and int(port) < 2**16) or "/" in host:
                raise InputError(f"--ray takes `local` or HOST:PORT, as `ray start` prints it, not {self._address!r}.")
            try:
                with socket.create_connection((host.strip("[]"), int(port)), timeout=4) as connection:
                    if os.environ.get("RAY_USE_TLS", "0").lower() not in ("1", "true"):
                        connection.sendall(HELLO)
                        if connection.recv(4)[3:] != b"\x04":
                            raise OSError("something else does")
            except (OSError, UnicodeError) as error:
                raise InputError(
                    f"No Ray cluster answers at {self._address} ({getattr(error, 'strerror', None) or error}). "
                    "Give the address that `ray start --head` printed, or use --ray local."
                ) from error
            if not find_node_ids():
                raise InputError(f"This machine is not in the cluster. Run: ray start --address {self._address}")

    def join(self, user: object, device: str | None) -> list[Place]:
        """The places that the cluster has now: its GPUs if it has any, and otherwise its nodes."""
        if not ray.is_initialized():
            self._connect()
        self._users.add(user)
        nodes = [
            (node["NodeID"], node["NodeManagerAddress"], node["Resources"]) for node in ray.nodes() if node["Alive"]
        ]
        device = device or ("cuda" if any(has.get("GPU") for *_, has in nodes) else "cpu")
        places = []
        for node, host, has in nodes:
            cpus = int(has.get("CPU", 0))
            copies = int(has.get("GPU", 0)) if device == "cuda" else min(cpus, 1)
            places += [Place(node, host, device, number, max(cpus // copies, 1)) for number in range(copies)]
        if not places:
            raise InputError(f"The Ray cluster at {self._address} has no {'GPU' if device == 'cuda' else 'CPU'}.")
        return places

    def leave(self, user: object, order: Order) -> None:
        if user not in self._users:
            return
        self._users.remove(user)
        for place, worker in list(self._workers.items()):
            if self._users:
                worker.forget.remote(order)
            else:
                self._end(place)
        if self._ours and not self._users:
            self._ours = False
            ray.shutdown()

    def run(
        self, places: Sequence[Place], order: Order, shares: Iterator[Sequence[Request]]
    ) -> Iterator[tuple[Request, Any]]:
        """Each reply as it comes. What a dead worker still owed goes to the next that is free."""
        starting = {self._start(place): place for place in places}
        working: dict[Any, tuple[Place, dict[int, Request]]] = {}
        idle, deaths = deque[Place](), Counter[Place]()
        due, heard, fault = deque[Sequence[Request]](), time.monotonic(), ""
        try:
            while True:
                while (share := due.popleft() if due else next(shares, None)) and idle:
                    place = idle.popleft()
                    working[self._workers[place].answer.remote(order, share)] = place, dict(enumerate(share))
                if share:
                    due.appendleft(share)
                if not working:
                    if not due:
                        return
                    if not starting or time.monotonic() - heard > PATIENCE:
                        cause = f"none came free in {PATIENCE} seconds; see `ray status`" if starting else fault
                        raise Stopped(f"The Ray cluster at {self._address} has no worker left: {cause}")
                ready: list[Any] = ray.wait([*working, *starting], timeout=0.5)[0]
                for event in ready:
                    place, owed = (starting.pop(event), {}) if event in starting else working[event]
                    heard = time.monotonic()
                    try:
                        reference = next(event, None) if event in working else event
                        result: Any = reference and ray.get(reference)
                    except RayError as error:
                        fault = _explained(error, place)
                        working.pop(event, None)
                        due.extend([list(owed.values())] * bool(owed))
                        self._end(place)
                        deaths[place] += 1
                        if deaths[place] < LIVES:
                            starting[self._start(place)] = place
                        else:
                            logging.getLogger(__name__).warning("Gave up on the worker at %s: %s", place.host, fault)
                    else:
                        if reference and event in working:
                            deaths[place] = 0
                            yield owed.pop(result[0]), result[1]
                        else:
                            working.pop(event, None)
                            idle.append(place)
        finally:
            for place, _ in working.values():
                self._end(place)

    def _connect(self) -> None:
        try:
            with (
                private() if self._address == "local" else nullcontext(),
                patch("ray._private.worker.listen_error_messages"),  # It would print them amid --json's output.
            ):
                ray.init(self._address, include_dashboard=False, logging_level=logging.ERROR, log_to_driver=False)
        except Exception as error:  # Ray raises many kinds, some of them plain.
            ray.shutdown()
            raise InputError(
                f"Cannot use Ray at {self._address}: {_gist(error)} "
                "Run this on one of the cluster's nodes, with the same Ray and Python as the others."
            ) from error
        self._ours = True

    def _start(self, place: Place) -> Any:
        """A reference that resolves when the place's worker is ready."""
        if place not in self._workers:
            needs = {"num_gpus": 1, "num_cpus": 0} if place.device == "cuda" else {"num_cpus": place.threads}
            there = NodeAffinitySchedulingStrategy(place.node, soft=False)
            actor = ray.remote(Worker).options(scheduling_strategy=there, **needs)
            self._workers[place] = actor.remote(place.device, place.threads)
        return self._workers[place].__ray_ready__.remote()

    def _end(self, place: Place) -> None:
        if worker := self._workers.pop(place, None):
            ray.kill(worker)


@cache
def at(address: str) -> Cluster:
    return Cluster(address)


def _explained(error: RayError, place: Place) -> str:
    """Why a worker was lost. A fault that any worker would meet again is raised instead."""
    cause = error.cause if isinstance(error, RayTaskError) else error
    if isinstance(cause, CannotSee):
        raise cause
    if isinstance(cause, Error):
        raise type(cause)(f"The Ray worker at {place.host} stopped. {cause}") from None
    return _gist(cause)


def _gist(error: BaseException) -> str:
    """Ray's messages hold whole tracebacks, and end with the cause."""
    return (str(error).strip() or type(error).__name__).splitlines()[-1].strip()[:300]

"""What all services share: address and key, the one retry loop, and what ends a run."""

import asyncio
import os
import random
import re
import threading
from abc import abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import ExitStack, aclosing, asynccontextmanager, closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count
from queue import SimpleQueue
from types import ModuleType
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2
from anyio.from_thread import start_blocking_portal

from empathometer.errors import CannotSee, Error, InputError, Stopped
from empathometer.models.base import Model, Replies, Spec, overlapped
from empathometer.models.http import counts, prices
from empathometer.models.http.faults import Failure, Fault, Late
from empathometer.models.http.throttle import Throttle
from empathometer.questions import Reply, Request
from empathometer.records import Identity

T = TypeVar("T")
Body = Mapping[str, Any]
ATTEMPTS = {"unreachable": 5, "passing": 5, "busy": 8, "late": 2}
TIMEOUT, BATCH_TIMEOUT = 300, 1800  # Seconds for a whole reply, and for a call that may carry a whole batch.
FIRST_FAILURES = 5  # After these, a model that has never answered is sent no more prompts.
LOWEST_LIMIT = 1024  # Tokens, to which the default length limit may be lowered for a service that rejects it.
FIRST_WAIT, LONGEST_WAIT, LONGEST_ASKED_WAIT = 0.5, 8, 120  # Seconds.
OPTIONS = ("base_url", "key_env", "reasoning_effort", *prices.OPTIONS)
ALIAS = re.compile(r"latest|[-:](preview|beta|exp|experimental)$", re.I)  # The provider moves such a name on.
NO_KEY = "no-key"  # Given nothing, an SDK would send the key that it finds in the environment.


@dataclass(frozen=True)
class Provider:
    address: str | None
    key_env: str | None
    address_env: str | None = None
    price_list: str | None = None
    makes_its_models: bool = False


class Service(Model):
    """`adapted` says, for each parameter that the service has rejected, what is sent instead."""

    remote = True
    max_tokens = 8000  # PageLimits to think, within the 8,192 at which many models stop.
    spec: Spec
    sdk: ModuleType
    path: str

    def __init__(self, spec: Spec, provider: Provider) -> None:
        base_url, concurrency, timeout, _ = spec.connection
        self.spec, self.provider, self.label, self.parameters = spec, provider, spec.label, spec.parameters
        self._throttle, self.timeout = Throttle(concurrency), timeout or TIMEOUT
        self.sdk_timeout = httpx2.Timeout(None, connect=5)  # Its others restart with each byte, so ours replaces them.
        usual = (os.environ.get(provider.address_env or "") or provider.address or "").rstrip("/")
        self.address = _checked(spec.options.get("base_url") or base_url or usual, spec, provider)
        self.at_home = self.address == provider.address
        self.pinned = self.at_home and provider.makes_its_models and not ALIAS.search(spec.name)
        # `openai/` names any compatible server, so an address given for one model must not receive OpenAI's key.
        stranger = spec.provider == "openai" and self.address != usual and not self.at_home
        self.key_env = spec.options.get("key_env") or (None if stranger else provider.key_env)
        if self.key_env and not re.fullmatch(r"[A-Za-z_]\w*", self.key_env):
            raise InputError(f"The key_env of {self.label} must be the name of a variable that holds the key.")
        self.key = os.environ.get(self.key_env or "", "").strip()
        sent = {name: value for name, value in spec.options.items() if name in ("api_version", "reasoning_effort")}
        self.identity = Identity(model=f"{spec.provider}/{spec.name}", address=self.address, options=sent)
        self.rates = prices.stated(spec)
        self.adapted: dict[str, str] = {}
        self._usual_limit = self.max_tokens
        self._own_limits: dict[bytes, int] = {}  # For prompts that leave too little of the context for the usual one.
        self._accepted: set[float] = set()  # Temperatures at which the parameters, as they now are, got a reply.
        self._reached = self._has_seen = False
        self._resources, self._opening = ExitStack(), threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None

    def study_table(self) -> dict[str, Any]:
        table = super().study_table()
        if not self.at_home:
            table |= {"base_url": self.address} | ({"key_env": self.key_env} if self.key else {})
        return table

    def check(self) -> None:
        needed = "key_env" in self.spec.options or self.at_home or self.spec.provider == "azure"
        if self.key_env and needed and not self.key:
            raise InputError(f"{self.label} needs a key: set the environment variable {self.key_env}.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise InputError(f"{self.key_env} holds a line break or other character that no key has. Set it again.")

    @abstractmethod
    def connect(self) -> Any:
        """The SDK's client, with its own retries off: layers of retries multiply."""

    @abstractmethod
    def body(self, request: Request) -> dict[str, Any]: ...

    @abstractmethod
    def parse(self, response: Body) -> Reply: ...

    @abstractmethod
    def piece(self, event: Body) -> Reply:
        """What one event of a stream adds to the reply."""

    def adapt_parameters(self, fault: Fault, sent: Body) -> None:
        """Rename or drop, in later bodies, a parameter that the service rejected."""

    def length_limit(self, request: Request) -> int:
        """The limit to send. Only the default is ever lowered: the user's own stands."""
        if request.max_tokens != self.max_tokens:
            return request.max_tokens
        return min(self._usual_limit, self._own_limits.get(request.id, self.max_tokens))

    def adapt(self, fault: Fault, request: Request, sent: Body) -> bool:
        """Change later bodies to suit a service that rejected one, and say whether this request's has changed."""
        if fault.kind == "rejected" and request.temperature not in self._accepted:
            self.adapt_parameters(fault, sent)
        limit = self.length_limit(request)
        if self.body(request) == sent and fault.about_limit(limit):
            lower = max(limit // 2, LOWEST_LIMIT)
            if fault.about_setup and not self._accepted:
                self._usual_limit = min(self._usual_limit, lower)
            else:
                self._own_limits[request.id] = lower
        return self.body(request) != sent

    def answer(self, requests: Iterable[Request]) -> Replies:
        """An error ends the run only if the model answers no prompt, so the first are held until that is known."""
        held: list[tuple[Request, Failure]] = []

        def limit() -> int:
            hopeless = len(held) >= FIRST_FAILURES or any(failure.fault.about_setup for _, failure in held)
            return 0 if hopeless and not self.answered else self._throttle.limit()

        with closing(overlapped(lambda each: self._start(self._ask, each, self._post), requests, limit)) as replies:
            for request, reply in replies:
                if isinstance(reply, Failure) and reply.error:
                    held.append((request, reply))
                else:
                    yield request, reply
        for request, failure in held:
            if failure.error and not self.answered:
                raise failure.error
            yield request, failure

    def stream(self, request: Request) -> Iterator[str]:
        pieces = SimpleQueue[str | None]()
        asking = self._start(self._ask, request, partial(self._post_for_stream, pieces.put))
        asking.add_done_callback(lambda _: pieces.put(None))
        try:
            yield from map(self._without_key, filter(None, iter(pieces.get, None)))
        finally:
            asking.cancel()
        if isinstance(reply := asking.result(), Failure) and reply.error:
            raise reply.error
        if reply.finish in ("error", "filter"):
            raise Stopped(f"{self.label} gave no reply. {reply.notes[-1]}")

    def close(self) -> None:
        self._resources.close()
        self._loop = None

    def _start(self, work: Callable[..., Coroutine[Any, Any, T]], *arguments: Any) -> Future[T]:
        with self._opening:
            if self._loop is None:  # A loop in a thread of its own works whether or not the caller has one running.
                portal = self._resources.enter_context(start_blocking_portal())
                self.client = self._resources.enter_context(portal.wrap_async_context_manager(self.connect()))
                self._loop = portal.call(asyncio.get_running_loop)
        return asyncio.run_coroutine_threadsafe(work(*arguments), self._loop)

    def call(self, work: Callable[..., Awaitable[T]], *arguments: Any) -> T:
        """One try at some work with `client`, which may raise a Fault."""

        async def tried() -> T:
            async with self._as_faults(max(self.timeout, BATCH_TIMEOUT)):
                try:
                    return await work(*arguments)
                except (AttributeError, LookupError, TypeError) as error:
                    raise Fault(502, f"The reply had an unknown form ({error!r}).") from None

        future = self._start(tried)
        try:
            while not wait([future], timeout=0.5).done:  # Windows sees Ctrl-C only between waits.
                pass
            return future.result()
        finally:
            future.cancel()

    async def _ask(self, request: Request, post: Callable[[Body], Awaitable[Reply]]) -> Reply:
        for attempt in count(1):
            try:
                async with self._throttle.turn():
                    body, adapted = self.body(request), list(self.adapted.values())
                    return self.vetted(request, await post(body), adapted)
            except Fault as fault:
                if fault.kind in ("rejected", "too long") and self.adapt(fault, request, body):
                    continue
                if reply := self.final(fault, request, attempt):
                    return reply
                await asyncio.sleep(self.pause(fault, attempt))
        raise AssertionError("unreachable")

    def pause(self, fault: Fault, attempt: int) -> float:
        backoff = min(FIRST_WAIT * 2.0 ** (attempt - 1), LONGEST_WAIT) * random.uniform(0.75, 1)
        return max(backoff, fault.retry_after or 0)  # Gemini rounds its waits down, even to 0.

    @asynccontextmanager
    async def _as_faults(self, timeout: float) -> AsyncIterator[None]:
        """Whatever goes wrong in a call of the SDK, as a Fault."""
        try:
            async with asyncio.timeout(timeout):
                yield
        except TimeoutError:
            raise Late(timeout) from None
        except self.sdk.APIStatusError as error:
            self._reached = True
            if error.status_code == 200:  # An error event in a stream.
                raise Fault.within_reply(error.body) from None
            raise Fault(error.status_code, error.body or error.message, error.response.headers) from None
        except (self.sdk.APIConnectionError, httpx2.RequestError) as error:
            raise Fault.of_connection(error) from None
        except self.sdk.APIError as error:
            raise Fault.within_reply(error.body or error.message) from None
        except ValueError:
            self._reached = True
            raise Fault(502, "The reply was not JSON.") from None
        self._reached = True

    async def _post(self, body: Body) -> Reply:
        """The reply is read as plain JSON: compatible servers stray too far from the SDK's types to fit them."""
        # A whole address spares the SDK joining one for each request. Azure's is of the SDK's own making.
        url = self.path if self.spec.provider == "azure" else self.address + self.path
        async with self._as_faults(self.timeout):
            response = (await self.client.post(url, body=body, cast_to=httpx2.Response)).json()
        return self.read(response)

    async def _post_for_stream(self, show: Callable[[str], None], body: Body) -> Reply:
        """Hands the text to `show` as it comes. Once any is shown, a fault is final: a retry would repeat it."""
        reply, shown = Reply(), False
        try:
            async with self._as_faults(self.timeout):
                sent = self.client.post(self.path, body={**body, "stream": True}, cast_to=httpx2.Response, stream=True)
                async with aclosing(await sent) as response:
                    if "event-stream" not in response.headers.get("content-type", ""):  # It ignored `stream`.
                        await response.aread()
                        show((reply := self.read(response.json())).text)
                        return reply
                    async for event in self.sdk.AsyncStream(cast_to=object, response=response, client=self.client):
                        piece = _parsed(self.piece, event)
                        show(piece.text)
                        shown |= bool(piece.text)
                        reply = piece if piece.finish != "stop" else reply
        except Fault as fault:
            if shown:
                raise Stopped(f"{self.label} broke off its reply: {self._said(fault)}") from None
            if not (fault.kind == "rejected" and fault.names("stream(ing)?")):
                raise
            show((reply := await self._post(body)).text)
        return reply

    def read(self, response: Any) -> Reply:
        return _parsed(self.parse, response)

    def vetted(self, request: Request, reply: Reply, adapted: Iterable[str] = ()) -> Reply:
        self.answered = True
        self._accepted.add(request.temperature)
        self._has_seen |= bool(request.pictures)
        notes, counted = [*adapted, *reply.notes], reply.input_tokens or 0
        if counts.was_cut(request, counted):
            fault = Fault(413, f"The service cut the prompt to {counted:,} tokens. Give it a longer context.")
            notes = [f"Failed: {fault.message}"]
            return Failure("", "error", None, notes, counted, reply.output_tokens, reply.cached, fault=fault)
        if (limit := self.length_limit(request)) < request.max_tokens:
            notes.append(f"Sent a length limit of {limit:,} tokens, as the service rejects more.")
        if counts.looks_cut(request, counted):
            notes.append("The service counted far fewer tokens than the prompt has: it may have cut the prompt.")
        return replace(reply, text=self._without_key(reply.text), notes=[self._without_key(note) for note in notes])

    def final(self, fault: Fault, request: Request | None, attempt: int) -> Reply | None:
        """The reply that a fault amounts to, or None to try again. A fault that would recur for all prompts raises."""
        kind, said = fault.kind, self._said(fault)
        if request and request.pictures and fault.about_pictures:
            if not self._has_seen:
                raise CannotSee(said)
            return Reply(finish="error", notes=[said])
        if kind == "filter":
            return Reply(finish="filter", notes=[f"Filtered by the service: {fault.fields.get('code') or said}"])
        if kind == "truncated":
            return Reply(finish="length", notes=[said])
        if kind == "credit":
            raise Stopped(f"{self.label} has no credit or quota left: {said}")
        if kind == "key":
            raise self._bad_key(fault)
        if kind == "unreachable" and not self._reached and (attempt == 3 or fault.unsent or "timeout" in said.lower()):
            raise InputError(
                f"Cannot reach {self.address} for {self.label}. Check the address, and that the server is up."
            )
        long_wait = (fault.retry_after or 0) > LONGEST_ASKED_WAIT
        if long_wait and kind in ATTEMPTS and (kind == "busy" or not self.answered):
            raise Stopped(f"{self.label} asks for a wait of {fault.retry_after:.0f} seconds: {said}")
        if attempt < ATTEMPTS.get(kind, 1) and not long_wait:
            return None
        return self.failure(fault, None if request and self.answered else self._if_for_all(fault))

    def failure(self, fault: Fault, error: Error | None = None) -> Failure:
        note = f"Failed ({fault.status or self.address}): {self._said(fault)}"
        return Failure(finish="error", notes=[note], fault=fault, error=error)

    def _if_for_all(self, fault: Fault) -> Error | None:
        """What a fault means if every prompt meets it."""
        said = self._said(fault)
        if fault.kind == "forbidden":
            return self._bad_key(fault)
        if fault.kind == "model":
            return InputError(
                f"{self.address} has no model {self.spec.name!r} (404): {said}\nCheck the name and the address."
            )
        if fault.kind == "rejected":
            return InputError(f"{self.address} rejected a request for {self.label} ({fault.status}): {said}")
        return Stopped(f"{self.label} is not answering. {said}") if fault.kind == "late" else None

    def _bad_key(self, fault: Fault) -> InputError:
        mend = f"Check {self.key_env}." if self.key_env else "Name the variable that holds its key with ,key_env=NAME."
        return InputError(
            f"{self.address} refused the key for {self.label} ({fault.status}): {self._said(fault)}\n{mend}"
        )

    def _said(self, fault: Fault) -> str:
        return self._without_key(fault.message)[:400]

    def _without_key(self, text: str) -> str:
        """Servers echo keys in their errors. A very short one is a placeholder, and may well be a word or a rating."""
        return text.replace(self.key, "[key]") if len(self.key) >= 8 else text

    def price(self, input_tokens: int, output_tokens: int, cached: tuple[int, int] = (0, 0)) -> float | None:
        if self.rates:
            return (input_tokens * self.rates[0] + output_tokens * self.rates[1]) / 1e6
        if self._price_list:
            return prices.listed(self._price_list, self.spec.name, input_tokens, output_tokens, cached)
        # An Ollama on this machine passes on only the models whose names say so.
        return 0 if self.spec.provider == "ollama" and self.at_home and not self.spec.name.endswith("cloud") else None

    @cached_property
    def _price_list(self) -> str | None:
        """The provider's list, if the model is on it. A listing with no price for tokens is no price."""
        name = self.provider.price_list
        free = self.spec.name.endswith(":free")
        return name if name and (prices.listed(name, self.spec.name, 1000, 1000, (0, 0)) or free) else None


def _parsed(parse: Callable[[Body], Reply], response: Any) -> Reply:
    if not isinstance(response, dict):
        raise Fault(502, "The reply was not a JSON object.")
    if response.get("error"):
        raise Fault.within_reply(response["error"])
    try:
        return parse(response)
    except (AttributeError, LookupError, TypeError):
        raise Fault(502, "The reply had an unknown form.") from None


def _checked(address: str, spec: Spec, provider: Provider) -> str:
    if not address:
        raise InputError(f"{spec.label} needs an address: set {provider.address_env}, or add ,base_url=URL.")
    if re.search(r"[@?]", address):  # The address is saved and shown, so it must hold no secret.
        raise InputError(f"The address of {spec.label} must hold no password or query. Give a key with ,key_env=NAME.")
    try:
        parts = urlsplit(address)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in address
    except ValueError:
        valid = False
    if not valid:
        raise InputError(
            f"The address of {spec.label} must be a URL such as http://localhost:8000/v1, not {address!r}."
        )
    return address.rstrip("/")

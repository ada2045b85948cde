"""Ask a service through its SDK: the one retry loop, and which errors end a run."""

import asyncio
import random
import threading
from abc import abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import ExitStack, aclosing, asynccontextmanager, closing
from dataclasses import replace
from functools import partial
from itertools import count
from queue import SimpleQueue
from types import ModuleType
from typing import Any, TypeVar

import httpx2
from anyio.from_thread import start_blocking_portal

from empathometer.errors import CannotSee, Error, InputError, Stopped
from empathometer.models.base import CUT_OFF, Replies, Spec, overlapped
from empathometer.models.http import counts
from empathometer.models.http.faults import Failure, Fault
from empathometer.models.http.remote import Provider, RemoteModel
from empathometer.models.http.throttle import Throttle
from empathometer.questions import Reply, Request

T = TypeVar("T")
Body = Mapping[str, Any]
MAX_ATTEMPTS = {"unreachable": 5, "transient": 5, "busy": 8, "late": 2}
TIMEOUT, BATCH_TIMEOUT = 300, 1800  # Seconds for a whole reply, and for a call that may carry a whole batch.
MAX_FIRST_FAILURES = 5  # After these, a model that has never answered is sent no more prompts.
MIN_LIMIT_TOKENS = 1024  # How far the default length limit may be lowered for a service that rejects it.
FIRST_WAIT, MAX_WAIT, MAX_RETRY_AFTER = 0.5, 8, 120  # Seconds.
NO_KEY = "no-key"  # Given nothing, an SDK would send the key that it finds in the environment.


class Service(RemoteModel):
    max_tokens = 8000  # Room to think, within the 8,192 at which many models stop.
    sdk: ModuleType
    path: str

    def __init__(self, spec: Spec, provider: Provider) -> None:
        super().__init__(spec, provider)
        self._throttle, self.timeout = Throttle(spec.connection.concurrency), spec.connection.timeout or TIMEOUT
        self.adapted: dict[str, str] = {}  # For each parameter that the service rejected, a note of what is sent.
        self._default_limit = self.max_tokens
        self._prompt_limits: dict[bytes, int] = {}  # For prompts that leave too little context for the default one.
        self._accepted: set[float] = set()  # Temperatures at which the parameters, as they now are, got a reply.
        self._reached = self._took_pictures = False
        self._resources, self._opening = ExitStack(), threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None

    @abstractmethod
    def connect(self, **settings: Any) -> Any:
        """Make the SDK's async client, with these settings among its arguments."""

    @abstractmethod
    def body(self, request: Request) -> dict[str, Any]: ...

    @abstractmethod
    def parse(self, response: Body) -> Reply: ...

    @abstractmethod
    def parse_event(self, event: Body) -> Reply:
        """What one event of a stream adds to the reply."""

    @abstractmethod
    def ends_reply(self, event: Any) -> bool:
        """Whether this event of a stream says that the reply is whole."""

    def adapt_parameters(self, fault: Fault, sent: Body) -> None:
        """Rename or drop, in later bodies, a parameter that the service rejected."""

    def length_limit(self, request: Request) -> int:
        """The limit to send. Only the default is ever lowered: the user's own stands."""
        if request.max_tokens != self.max_tokens:
            return request.max_tokens
        return min(self._default_limit, self._prompt_limits.get(request.id, self.max_tokens))

    def adapt(self, fault: Fault, request: Request, sent: Body) -> bool:
        """Change later bodies to suit a service that rejected one, and say whether this request's has changed."""
        if fault.kind == "rejected" and request.temperature not in self._accepted:
            self.adapt_parameters(fault, sent)
        limit = self.length_limit(request)
        if self.body(request) == sent and fault.about_limit(limit):
            lower = max(limit // 2, MIN_LIMIT_TOKENS)
            if fault.about_setup and not self._accepted:
                self._default_limit = min(self._default_limit, lower)
            else:
                self._prompt_limits[request.id] = lower
        return self.body(request) != sent

    def answer(self, requests: Iterable[Request]) -> Replies:
        """An error ends the run only if the model answers no prompt, so early failures are held until that is known."""
        held: list[tuple[Request, Failure]] = []

        def limit() -> int:
            give_up = len(held) >= MAX_FIRST_FAILURES or any(failure.fault.about_setup for _, failure in held)
            return 0 if give_up and not self.answered else self._throttle.limit()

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
            yield from map(self.without_key, filter(None, iter(pieces.get, None)))
        finally:
            asking.cancel()
        if isinstance(reply := asking.result(), Failure) and reply.error:
            raise reply.error
        if reply.finish in ("error", "filter"):
            raise Stopped(f"{self.label} gave no reply. {reply.notes[-1]}")
        if reply.finish == "length":
            raise Stopped(CUT_OFF)

    def close(self) -> None:
        self._resources.close()
        self._loop = None

    def _start(self, work: Callable[..., Coroutine[Any, Any, T]], *arguments: Any) -> Future[T]:
        with self._opening:
            if self._loop is None:  # A loop in a thread of its own works whether or not the caller has one running.
                portal = self._resources.enter_context(start_blocking_portal())
                timeout = httpx2.Timeout(None, connect=5)  # The SDK's other timeouts restart with each byte.
                client = self.connect(api_key=self.key or NO_KEY, max_retries=0, timeout=timeout)  # We retry instead.
                self.client = self._resources.enter_context(portal.wrap_async_context_manager(client))
                self._loop = portal.call(asyncio.get_running_loop)
        return asyncio.run_coroutine_threadsafe(work(*arguments), self._loop)

    def call(self, work: Callable[..., Awaitable[T]], *arguments: Any) -> T:
        """Run a coroutine that uses `client`, with no retry. Any failure raises a Fault."""

        async def attempt() -> T:
            async with self._as_faults(max(self.timeout, BATCH_TIMEOUT)):
                try:
                    return await work(*arguments)
                except (AttributeError, LookupError, TypeError) as error:
                    raise Fault(502, f"The reply had an unknown form ({error!r}).") from None

        future = self._start(attempt)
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
                    return self.accept(request, await post(body), adapted)
            except Fault as fault:
                if fault.kind in ("rejected", "too long") and self.adapt(fault, request, body):
                    continue
                if reply := self.final_reply(fault, request, attempt):
                    return reply
                await asyncio.sleep(self.pause(fault, attempt))
        raise AssertionError("unreachable")

    def pause(self, fault: Fault, attempt: int) -> float:
        backoff = min(FIRST_WAIT * 2.0 ** (attempt - 1), MAX_WAIT) * random.uniform(0.75, 1)
        return max(backoff, fault.retry_after or 0)  # Gemini rounds its waits down, even to 0.

    @asynccontextmanager
    async def _as_faults(self, timeout: float) -> AsyncIterator[None]:
        """Apply the deadline to a call of the SDK, and turn its exceptions into Faults."""
        try:
            async with asyncio.timeout(timeout):
                yield
        except TimeoutError:
            message = f"No whole reply came in {timeout:g} seconds. If the model is that slow, raise --timeout."
            raise Fault(None, message, kind="late") from None
        except self.sdk.APIStatusError as error:
            self._reached = True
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
        # A full URL saves the SDK from joining one for each request, but only the SDK can build Azure's.
        url = self.path if self.spec.provider == "azure" else self.address + self.path
        async with self._as_faults(self.timeout):
            response = (await self.client.post(url, body=body, cast_to=httpx2.Response)).json()
        return self.read(response)

    async def _post_for_stream(self, show: Callable[[str], None], body: Body) -> Reply:
        """Pass the text to `show` as it comes. Once any is shown, a fault is final: a retry would repeat it."""
        reply, shown, ended = Reply(), False, False
        try:
            async with self._as_faults(self.timeout):
                sent = self.client.post(self.path, body={**body, "stream": True}, cast_to=httpx2.Response, stream=True)
                async with aclosing(await sent) as response:
                    if "event-stream" not in response.headers.get("content-type", ""):  # It ignored `stream`.
                        await response.aread()
                        show((reply := self.read(response.json())).text)
                        return reply
                    async for event in httpx2.EventSource(response):
                        if event.data == "[DONE]":
                            return reply
                        if event.data:
                            fields = event.json()
                            piece = self.read(fields, is_event=True)
                            show(piece.text)
                            shown |= bool(piece.text)
                            reply = piece if piece.finish != "stop" else reply
                            ended |= self.ends_reply(fields)
                    if not ended:
                        raise Fault(502, "The stream ended before the reply did.")
        except Fault as fault:
            if shown:
                raise Stopped(f"{self.label} broke off its reply: {self._message(fault)}") from None
            if not (fault.kind == "rejected" and fault.mentions("stream(ing)?")):
                raise
            show((reply := await self._post(body)).text)
        return reply

    def read(self, response: Any, *, is_event: bool = False) -> Reply:
        """Parse a response, or one event of a stream. Anything malformed raises a transient Fault."""
        if not isinstance(response, dict):
            raise Fault(502, "The reply was not a JSON object.")
        if response.get("error"):
            raise Fault.within_reply(response["error"])
        try:
            return self.parse_event(response) if is_event else self.parse(response)
        except (AttributeError, LookupError, TypeError):
            raise Fault(502, "The reply had an unknown form.") from None

    def accept(self, request: Request, reply: Reply, adapted: Iterable[str] = ()) -> Reply:
        """Record that the model has answered, mask its key, and fail a reply whose prompt it truncated."""
        self.answered = True
        self._accepted.add(request.temperature)
        self._took_pictures |= bool(request.pictures)
        notes, counted = [*adapted, *reply.notes], reply.input_tokens or 0
        prompt = "\n".join(message["content"] for message in request.messages)
        if counts.was_cut(prompt, counted):
            fault = Fault(413, f"The service cut the prompt to {counted:,} tokens. Give it a longer context.")
            notes = [f"Failed: {fault.message}"]
            return Failure("", "error", None, notes, counted, reply.output_tokens, reply.cached, fault=fault)
        if (limit := self.length_limit(request)) < request.max_tokens:
            notes.append(f"Sent a length limit of {limit:,} tokens, as the service rejects more.")
        if counts.looks_cut(prompt, counted):
            notes.append("The service counted far fewer tokens than the prompt has: it may have cut the prompt.")
        return replace(reply, text=self.without_key(reply.text), notes=[self.without_key(note) for note in notes])

    def final_reply(self, fault: Fault, request: Request | None, attempt: int) -> Reply | None:
        """The reply that a fault amounts to, or None to try again. A fault that would recur for all prompts raises."""
        kind, message = fault.kind, self._message(fault)
        if request and request.pictures and fault.about_pictures:
            if not self._took_pictures:
                raise CannotSee(message)
            return Reply(finish="error", notes=[message])
        if kind == "filter":
            return Reply(finish="filter", notes=[f"Filtered by the service: {fault.fields.get('code') or message}"])
        if kind == "truncated":
            return Reply(finish="length", notes=[message])
        if kind == "credit":
            raise Stopped(f"{self.label} has no credit or quota left: {message}")
        if kind == "key":
            raise self._bad_key(fault)
        never_reached = kind == "unreachable" and not self._reached
        if never_reached and (attempt == 3 or fault.unsent or "timeout" in message.lower()):
            fix = "Check the address, and that the server is up."
            raise InputError(f"Cannot reach {self.address} for {self.label}. {fix}")
        long_wait = (fault.retry_after or 0) > MAX_RETRY_AFTER
        if long_wait and kind in MAX_ATTEMPTS and (kind == "busy" or not self.answered):
            raise Stopped(f"{self.label} asks for a wait of {fault.retry_after:.0f} seconds: {message}")
        if attempt < MAX_ATTEMPTS.get(kind, 1) and not long_wait:
            return None
        return self.failure(fault, None if request and self.answered else self._run_error(fault))

    def failure(self, fault: Fault, error: Error | None = None) -> Failure:
        note = f"Failed ({fault.status or self.address}): {self._message(fault)}"
        return Failure(finish="error", notes=[note], fault=fault, error=error)

    def _run_error(self, fault: Fault) -> Error | None:
        """The error that ends the run if every prompt meets this fault."""
        message, name = self._message(fault), self.spec.name
        if fault.kind == "forbidden":
            return self._bad_key(fault)
        if fault.kind == "model":
            return InputError(f"{self.address} has no model {name!r} (404): {message}\nCheck the name and the address.")
        if fault.kind == "rejected":
            return InputError(f"{self.address} rejected a request for {self.label} ({fault.status}): {message}")
        return Stopped(f"{self.label} is not answering. {message}") if fault.kind == "late" else None

    def _bad_key(self, fault: Fault) -> InputError:
        fix = f"Check {self.key_env}." if self.key_env else "Name the variable that holds its key with ,key_env=NAME."
        message = self._message(fault)
        return InputError(f"{self.address} refused the key for {self.label} ({fault.status}): {message}\n{fix}")

    def _message(self, fault: Fault) -> str:
        return self.without_key(fault.message)[:400]

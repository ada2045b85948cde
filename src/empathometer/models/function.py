"""Any Python callable from chat messages to text."""

import asyncio
import inspect
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import Any

from anyio.from_thread import BlockingPortal, start_blocking_portal

from empathometer.models import chat
from empathometer.models.base import Model, Replies, overlapped
from empathometer.models.secrets import without_keys
from empathometer.questions import Reply, Request
from empathometer.records import Identity


class Function(Model):
    """It is called one request at a time, in the caller's thread, unless a concurrency is given."""

    def __init__(self, function: Callable[..., Any], label: str | None, concurrency: int | None) -> None:
        self.label = label or str(getattr(function, "__name__", type(function).__name__))
        self.identity = Identity(function=self.label)
        self._function, self._concurrency = function, concurrency or 1
        self._resources = ExitStack()
        self._portal: BlockingPortal | None = None

    def answer(self, requests: Iterable[Request]) -> Replies:
        # An async function gets a loop of its own, as the caller's may be running, and so blocked by this call.
        self._portal = self._portal or self._resources.enter_context(start_blocking_portal())
        call = partial(self._call, self._portal)
        if self._concurrency == 1:
            yield from ((request, call(request)) for request in requests)
        else:
            with ThreadPoolExecutor(self._concurrency) as pool:
                yield from overlapped(partial(pool.submit, call), requests, lambda: self._concurrency)

    def _call(self, portal: BlockingPortal, request: Request) -> Reply:
        try:
            text = self._function(chat.messages(request))
            if inspect.isawaitable(text):
                text = portal.call(asyncio.wait_for, text, None)
        except Exception as error:
            return Reply(finish="error", notes=[f"{type(error).__name__}: {without_keys(error)}"])
        if not isinstance(text, str):
            return Reply(finish="error", notes=[f"The function must return text, not {type(text).__name__}."])
        return Reply(text)

    def price(self, input_tokens: int, output_tokens: int, cached: tuple[int, int] = (0, 0)) -> None:
        """The price is unknown, as the function may call a paid service."""

    def close(self) -> None:
        self._resources.close()
        self._portal = None

"""What all services share: address and key, the one retry loop, and what ends a run."""

import asyncio
import os
import random
import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from anyio.from_thread import BlockingPortal, start_blocking_portal

from empathometer.errors import CannotSee, InputError, Stopped
from empathometer.models.faults import Fault
from empathometer.models.model import Model, Replies, Spec, overlapped
from empathometer.questions import Reply, Request

CONCURRENCY = 8
ATTEMPTS = {"unreachable": 5, "passing": 5, "busy": 8}
FIRST_WAIT, LONGEST_WAIT, LONGEST_ASKED_WAIT = 0.5, 8, 120  # Seconds.
NO_KEY = "no-key"  # Given nothing, an SDK would send the key that it finds in the environment.


@dataclass(frozen=True)
class Provider:
    address: str | None
    key_env: str | None
    address_env: str | None = None
    price_list: str | None = None


class Service(Model):
    remote = True
    sdk: ModuleType
    path: str

    def __init__(self, spec: Spec, provider: Provider, base_url: str | None, concurrency: int | None) -> None:
        self.spec, self.provider, self.label, self.parameters = spec, provider, spec.label, spec.parameters
        self._concurrency = concurrency or CONCURRENCY
        usual = (os.environ.get(provider.address_env or "") or provider.address or "").rstrip("/")
        self.address = _checked(spec.options.get("base_url") or base_url or usual, spec, provider)
        self.at_home = self.address == provider.address
        # `openai/` names any compatible server, so an address given for one model must not receive OpenAI's key.
        stranger = spec.provider == "openai" and self.address != usual and not self.at_home
        self.key_env = spec.options.get("key_env") or (None if stranger else provider.key_env)
        if self.key_env and not re.fullmatch(r"[A-Za-z_]\w*", self.key_env):
            raise InputError(f"The key_env of {self.label} must be the name of a variable that holds the key.")
        self.key = os.environ.get(self.key_env or "", "").strip()
        sent = {name: value for name, value in spec.options.items() if name in ("api_version", "reasoning_effort")}
        self.identity = {"model": f"{spec.provider}/{spec.name}", "address": self.address, **sent}
        self._reached = self._has_seen = False
        self._resources = ExitStack()
        self._portal: BlockingPortal | None = None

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
    def parse(self, response: Mapping[str, Any]) -> Reply: ...

    def adapt(self, fault: Fault, sent: Mapping[str, Any]) -> None:
        """Change later bodies to suit a service that rejected one."""

    def answer(self, requests: Iterable[Request]) -> Replies:
        if self._portal is None:  # A loop in a thread of its own works whether or not the caller has one running.
            self._portal = self._resources.enter_context(start_blocking_portal())
            self._client = self._resources.enter_context(self._portal.wrap_async_context_manager(self.connect()))
        return overlapped(partial(self._portal.start_task_soon, self._ask), requests, self._concurrency)

    def close(self) -> None:
        self._resources.close()
        self._portal = None

    async def _ask(self, request: Request) -> Reply:
        for attempt in count(1):
            body = self.body(request)
            try:
                return self._vetted(request, self.parse(await self._post(body)))
            except Fault as fault:
                if fault.kind == "rejected":
                    self.adapt(fault, body)
                    if self.body(request) != body:
                        continue
                if reply := self._final(fault, request, attempt):
                    return reply
                backoff = min(FIRST_WAIT * 2 ** (attempt - 1), LONGEST_WAIT) * random.uniform(0.75, 1)
                await asyncio.sleep(backoff if fault.retry_after is None else fault.retry_after)
        raise AssertionError("unreachable")

    async def _post(self, body: Mapping[str, Any]) -> Mapping[str, Any]:
        """The reply as plain JSON: compatible servers stray too far from the SDK's types to be parsed into them."""
        try:
            response = await self._client.post(self.path, body=body, cast_to=object)
        except self.sdk.APIStatusError as error:
            self._reached = True
            raise Fault(error.status_code, error.body or error.message, error.response.headers) from None
        except self.sdk.APIConnectionError as error:
            raise Fault(None, error.message) from None
        except ValueError:
            response = None
        self._reached = True
        if not isinstance(response, dict):
            raise Fault(502, "The reply was not a JSON object.")
        if response.get("error"):
            raise Fault.within_reply(response["error"])
        return response

    def _vetted(self, request: Request, reply: Reply) -> Reply:
        self._has_seen |= bool(request.pictures)
        notes = list(reply.notes)
        characters = sum(len(message["content"]) for message in request.messages)
        if reply.input_tokens and characters > 2000 and reply.input_tokens < characters / 8:
            notes.append("The service counted far fewer tokens than the prompt has: it may have cut the prompt.")
        return replace(reply, text=self._without_key(reply.text), notes=[self._without_key(note) for note in notes])

    def _final(self, fault: Fault, request: Request, attempt: int) -> Reply | None:
        """The reply that a fault amounts to, or None to try again. A fault that would recur for all prompts raises."""
        kind, said = fault.kind, self._without_key(fault.message)[:400]
        if request.pictures and fault.about_pictures:
            if not self._has_seen:
                raise CannotSee(said)
            return Reply(finish="error", notes=[said])
        if kind == "filter":
            return Reply(finish="filter", notes=[f"Filtered by the service: {fault.fields.get('code') or said}"])
        if kind == "credit":
            raise Stopped(f"{self.label} has no credit or quota left: {said}")
        if kind == "key":
            mend = (
                f"Check {self.key_env}." if self.key_env else "Name the variable that holds its key with ,key_env=NAME."
            )
            raise InputError(f"{self.address} refused the key for {self.label} ({fault.status}): {said}\n{mend}")
        if kind == "model":
            raise InputError(
                f"{self.address} has no model {self.spec.name!r} (404): {said}\nCheck the name and the address."
            )
        if kind == "rejected":
            raise InputError(f"{self.address} rejected a request for {self.label} ({fault.status}): {said}")
        if kind == "unreachable" and not self._reached and (attempt == 3 or "timed out" in said):
            raise InputError(
                f"Cannot reach {self.address} for {self.label}. Check the address, and that the server is up."
            )
        if (fault.retry_after or 0) > LONGEST_ASKED_WAIT:
            raise Stopped(f"{self.label} asks for a wait of {fault.retry_after:.0f} seconds: {said}")
        if attempt >= ATTEMPTS.get(kind, 1):
            return Reply(finish="error", notes=[f"Failed ({fault.status or self.address}): {said}"])
        return None

    def _without_key(self, text: str) -> str:
        """Servers echo keys in their errors. A very short one is a placeholder, and may well be a word or a rating."""
        return text.replace(self.key, "[key]") if len(self.key) >= 8 else text

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        import genai_prices

        if self.provider.price_list is None:
            return None
        usage = genai_prices.Usage(input_tokens=input_tokens, output_tokens=output_tokens)
        try:
            return float(
                genai_prices.calc_price(usage, self.spec.name, provider_id=self.provider.price_list).total_price
            )
        except LookupError:
            return None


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

"""Chat Completions: OpenAI, Azure, and every server that copies them."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any

import openai

from empathometer.models import chat
from empathometer.models.base import Spec
from empathometer.models.batches import Status
from empathometer.models.http.batches import EXPIRED, Outcomes, Row, ServiceBatches
from empathometer.models.http.counts import tokens
from empathometer.models.http.faults import Fault
from empathometer.models.http.remote import Provider
from empathometer.models.http.service import Body, Service
from empathometer.questions import Finish, Reply, Request

PROVIDERS = {
    "openai": Provider("https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL", "openai", True),
    "azure": Provider(None, "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT", "azure", options=("api_version",)),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY", None, "google", True
    ),
    "ollama": Provider("http://localhost:11434/v1", None),
    "openrouter": Provider("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", None, "openrouter"),
}
AZURE_VERSION = "2024-10-21"
OTHER_LIMIT_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
# What servers call each way of ending. Any other, such as vLLM's `abort`, is a reply that was broken off.
FINISHES: dict[Finish, str] = {
    "stop": r"|stop(_sequence)?|eos(_token)?|end(_turn)?|complete|tool_calls|function_call",
    "length": r"length|model_length|max_(output_)?tokens|repetition",
    "filter": r"content_filter.*|refusal|sensitive|safety|recitation|prohibited_content|guardrail_intervened",
}
_UNSUPPORTED = re.compile(r"unsupported|not supported|unknown|unrecognized|unexpected|not permitted|instead", re.I)


class OpenAI(Service):
    sdk = openai
    path = "/chat/completions"

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec, PROVIDERS[spec.provider])
        # Ollama silently ignores the newer name, whereas a server that wants it says so.
        wants_newer = spec.provider == "azure" or (spec.provider == "openai" and self.is_official_url)
        self._limit_name = "max_completion_tokens" if wants_newer else "max_tokens"
        self._dropped = {"seed"} if spec.provider == "gemini" else set()
        self.batches = OpenAIBatches(self) if spec.provider == "openai" else None

    def connect(self, **settings: Any) -> Any:
        settings["http_client"] = openai.DefaultAioHttpClient()
        if self.spec.provider == "azure" and not self.address.endswith("/v1"):  # Its v1 interface is OpenAI's own.
            version = self.spec.options.get("api_version") or os.environ.get("OPENAI_API_VERSION") or AZURE_VERSION
            url_argument = "base_url" if re.search(r"/openai(/deployments/|$)", self.address) else "azure_endpoint"
            settings[url_argument] = self.address
            return openai.AsyncAzureOpenAI(api_version=version, **settings)
        headers: dict[str, Any] = {"Authorization": f"Bearer {settings['api_key']}"}  # Over OPENAI_CUSTOM_HEADERS.
        if self.spec.provider == "azure":
            headers["api-key"] = settings["api_key"]
            if version := self.spec.options.get("api_version", ""):
                settings["default_query"] = {"api-version": version}
        if self.key_env != "OPENAI_API_KEY":
            headers |= {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        return openai.AsyncOpenAI(base_url=self.address, default_headers=headers, **settings)

    def body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self.spec.name, "messages": chat.messages(request)}
        body |= {self._limit_name: self.length_limit(request), "temperature": request.temperature, "seed": request.seed}
        if request.temperature:  # Otherwise a server's own default would narrow the sampling.
            body["top_p"] = 1
        if effort := self.spec.options.get("reasoning_effort"):
            body["reasoning_effort"] = effort
        if self.spec.provider == "openrouter":  # Otherwise it cuts the middle out of long prompts for small models.
            body["plugins"] = [{"id": "context-compression", "enabled": False}]
        return {name: value for name, value in body.items() if name not in self._dropped}

    def adapt_parameters(self, fault: Fault, sent: Body) -> None:
        limit = self._limit_name
        renamed = any(name in self.adapted for name in OTHER_LIMIT_NAME)
        if limit in sent and not renamed and fault.mentions(limit) and _UNSUPPORTED.search(fault.text):
            self._limit_name = OTHER_LIMIT_NAME[limit]
            self.adapted[limit] = f"Sent {self._limit_name}, as the service rejects {limit}."
        rejected = {name for name in ("temperature", "top_p", "seed") if fault.mentions(name)}
        # Many gateways take a temperature or top_p but not both, and only the temperature is the user's.
        if "temperature" in rejected and ("top_p" in sent or "top_p" in rejected):
            rejected = rejected - {"temperature"} | {"top_p"}
        for name in sorted(rejected & sent.keys()):
            self._dropped.add(name)
            self.adapted[name] = f"Sent without {name}, which the service rejects: its own default applied."

    def parse_event(self, event: Body) -> Reply:
        choice = (event.get("choices") or [{}])[0]  # An event may hold only usage, or Azure's filter results.
        return _reply(choice, choice.get("delta") or {})

    def ends_reply(self, event: Any) -> bool:
        return any(choice.get("finish_reason") for choice in event.get("choices") or ())

    def parse(self, response: Body) -> Reply:
        if not response.get("choices"):
            raise Fault(502, "The reply had no choices.")
        choice = response["choices"][0]
        reply = _reply(choice, choice.get("message") or {})
        complete = choice.get("message") and (choice.get("finish_reason") or reply.text.strip())
        if reply.finish == "stop" and not complete:
            raise Fault(502, "The service broke off its reply before any text.")
        notes = [] if response.get("model") in (None, self.spec.name) else [f"Served as {response['model']}."]
        return Reply(reply.text, reply.finish, None, [*notes, *reply.notes], *_usage(response.get("usage")))


def _reply(choice: Body, message: Body) -> Reply:
    if choice.get("error"):
        raise Fault.within_reply(choice["error"])
    reason = str(choice.get("finish_reason") or "")
    finish = next((finish for finish, names in FINISHES.items() if re.fullmatch(names, reason, re.I)), None)
    if finish is None:
        raise Fault(502, f"The service broke off its reply ({reason}).")
    text = message.get("refusal") or message.get("content") or ""
    if isinstance(text, list):
        text = "".join(part.get("text", "") for part in text if part.get("type") == "text")
    if not isinstance(text, str):
        raise Fault(502, "The reply's content was not text.")
    if message.get("refusal"):
        finish, reason = "filter", "refusal"
    return Reply(text, finish, notes=[f"Filtered by the service: {reason}"] if finish == "filter" else ())


def _usage(usage: Any) -> tuple[int | None, int | None, tuple[int, int]]:
    """OpenAI counts reasoning within the completion. Gemini and xAI count it apart, where only the total shows it."""
    sent, written = tokens(usage, "prompt_tokens"), tokens(usage, "completion_tokens")
    reasoning, total = tokens(usage, "completion_tokens_details", "reasoning_tokens"), tokens(usage, "total_tokens")
    if reasoning > written:
        written += reasoning
    written = max(written, total - sent if sent else 0)
    cache = [tokens(usage, "prompt_tokens_details", name) for name in ("cached_tokens", "cache_write_tokens")]
    return sent or None, written or None, (cache[0], cache[1])


class OpenAIBatches(ServiceBatches):
    max_requests, max_bytes = 50_000, 200_000_000
    listed_at = "platform.openai.com/batches"
    endpoint = "/v1/chat/completions"

    def _row(self, name: str, body: Body) -> Row:
        return {"custom_id": name, "method": "POST", "url": self.endpoint, "body": body}

    def _prepare(self, rows: Sequence[Row]) -> str:
        return self._call(self._upload, "".join(f"{json.dumps(row)}\n" for row in rows).encode())

    async def _upload(self, lines: bytes) -> str:
        return str((await self._service.client.files.create(file=("batch.jsonl", lines), purpose="batch")).id)

    async def _create(self, prepared: str) -> Any:
        create = self._service.client.batches.create
        return await create(input_file_id=prepared, endpoint=self.endpoint, completion_window="24h")

    async def _status(self, batch: str) -> Status:
        found = await self._service.client.batches.retrieve(batch)
        cause = found.errors.data[0].message if found.errors and found.errors.data else "no reason was given."
        trouble = {"failed": f"failed: {cause}", "cancelled": "was cancelled."}.get(found.status, "")
        answered = found.request_counts.completed if found.request_counts else 0
        return Status(bool(trouble) or found.status in ("completed", "expired"), answered or 0, trouble)

    async def _outcomes(self, batch: str) -> Outcomes:
        found, outcomes = await self._service.client.batches.retrieve(batch), Outcomes()
        for file in filter(None, (found.error_file_id, found.output_file_id)):
            lines = (await self._service.client.files.content(file)).content.splitlines()
            for row in map(json.loads, filter(None, lines)):
                response = row.get("response") or {"status_code": EXPIRED, "body": row.get("error")}
                status, body = response["status_code"], response["body"]
                outcomes[row["custom_id"]] = body if status == 200 else Fault(status, body)
        return outcomes

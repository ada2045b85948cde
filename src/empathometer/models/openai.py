"""Chat Completions: OpenAI, Azure, and every server that copies them."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import openai

from empathometer.models import chat
from empathometer.models.batches import EXPIRED, Batches, Outcomes, Row, Status
from empathometer.models.faults import Fault
from empathometer.models.model import Spec
from empathometer.models.service import NO_KEY, OPTIONS, Provider, Service, tokens
from empathometer.questions import Reply, Request
from empathometer.questions.question import Finish

PROVIDERS = {
    "openai": Provider("https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL", "openai"),
    "azure": Provider(None, "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT", "azure"),
    "gemini": Provider("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY", None, "google"),
    "ollama": Provider("http://localhost:11434/v1", None),
    "openrouter": Provider("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", None, "openrouter"),
}
AZURE_VERSION = "2024-10-21"
LIMITS = ("max_tokens", "max_completion_tokens")
OPTIONAL = ("temperature", "top_p", "seed")
_UNSUPPORTED = re.compile(r"unsupported|not supported|unknown|unrecognized|unexpected|not permitted|instead", re.I)


class OpenAI(Service):
    sdk = openai
    path = "/chat/completions"

    def __init__(self, spec: Spec, base_url: str | None, concurrency: int | None) -> None:
        spec.allow(*OPTIONS, *(["api_version"] if spec.provider == "azure" else []))
        super().__init__(spec, PROVIDERS[spec.provider], base_url, concurrency)
        # Ollama silently ignores the newer name, whereas a server that wants it says so.
        self._limit = LIMITS[spec.provider == "azure" or (spec.provider == "openai" and self.at_home)]
        self._dropped = {"seed"} if spec.provider == "gemini" else set()
        self.batches = OpenAIBatches(self) if spec.provider == "openai" else None

    def connect(self) -> Any:
        settings: dict[str, Any] = {"api_key": self.key or NO_KEY, "max_retries": 0}
        settings["http_client"] = openai.DefaultAioHttpClient()
        if self.spec.provider == "azure":
            version = self.spec.options.get("api_version") or os.environ.get("OPENAI_API_VERSION") or AZURE_VERSION
            return openai.AsyncAzureOpenAI(azure_endpoint=self.address, api_version=version, **settings)
        headers: dict[str, Any] = {"Authorization": f"Bearer {settings['api_key']}"}  # Over OPENAI_CUSTOM_HEADERS.
        if self.key_env != "OPENAI_API_KEY":
            headers |= {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        return openai.AsyncOpenAI(base_url=self.address, default_headers=headers, **settings)

    def body(self, request: Request) -> dict[str, Any]:
        body = {"model": self.spec.name, "messages": chat.messages(request), self._limit: request.max_tokens}
        body |= {"temperature": request.temperature, "seed": request.seed} | (
            {"top_p": 1} if request.temperature else {}
        )
        if effort := self.spec.options.get("reasoning_effort"):
            body["reasoning_effort"] = effort
        if self.spec.provider == "openrouter":  # Otherwise it cuts the middle out of long prompts for small models.
            body["plugins"] = [{"id": "context-compression", "enabled": False}]
        return {name: value for name, value in body.items() if name not in self._dropped}

    def adapt(self, fault: Fault, sent: Mapping[str, Any]) -> None:
        limit = self._limit
        renamed = any(name in self.adapted for name in LIMITS)
        if limit in sent and not renamed and fault.names(limit) and _UNSUPPORTED.search(fault.text):
            self._limit = LIMITS[limit == LIMITS[0]]
            self.adapted[limit] = f"Sent {self._limit}, as the service rejects {limit}."
        for name in OPTIONAL:
            if name in sent and fault.names(name):
                self._dropped.add(name)
                self.adapted[name] = f"Sent without {name}, which the service rejects: its own default applied."

    def piece(self, event: Mapping[str, Any]) -> Reply:
        choice = (event.get("choices") or [{}])[0]  # An event may hold only usage, or Azure's filter results.
        return self.parse({"choices": [{**choice, "message": choice.get("delta")}]})

    def parse(self, response: Mapping[str, Any]) -> Reply:
        if not response.get("choices"):
            raise Fault(502, "The reply had no choices.")
        choice = response["choices"][0]
        reason, message = str(choice.get("finish_reason")), choice.get("message") or {}
        if reason == "error" or choice.get("error"):
            raise Fault.within_reply(choice.get("error") or "The reply ended in an error.")
        text = message.get("content") or ""
        if isinstance(text, list):
            text = "".join(part.get("text", "") for part in text if part.get("type") == "text")

        notes = []
        if response.get("model") not in (None, self.spec.name):
            notes.append(f"Served as {response['model']}.")
        finish: Finish = "length" if reason == "length" else "stop"
        if reason.startswith("content_filter") or message.get("refusal"):
            finish, text = "filter", message.get("refusal") or text
            notes.append(f"Filtered by the service: {'refusal' if message.get('refusal') else reason}")
        return Reply(str(text), finish, None, notes, *_usage(response.get("usage")))


def _usage(usage: Any) -> tuple[int | None, int | None, tuple[int, int]]:
    """OpenAI counts reasoning within the completion. Gemini and xAI count it apart, where only the total shows it."""
    sent, written = tokens(usage, "prompt_tokens"), tokens(usage, "completion_tokens")
    reasoning, total = tokens(usage, "completion_tokens_details", "reasoning_tokens"), tokens(usage, "total_tokens")
    written = max(written + reasoning * (reasoning > written), total - sent if sent else 0)
    cache = [tokens(usage, "prompt_tokens_details", name) for name in ("cached_tokens", "cache_write_tokens")]
    return sent or None, written or None, (cache[0], cache[1])


class OpenAIBatches(Batches):
    most_requests, most_bytes = 50_000, 200_000_000
    listed_at = "platform.openai.com/batches"
    endpoint = "/v1/chat/completions"

    def _row(self, name: str, body: Mapping[str, Any]) -> Row:
        return {"custom_id": name, "method": "POST", "url": self.endpoint, "body": body}

    def _prepare(self, rows: Sequence[Row]) -> str:
        return self._call(self._upload, "".join(f"{json.dumps(row)}\n" for row in rows).encode())

    async def _upload(self, lines: bytes) -> str:
        return str((await self._service.client.files.create(file=("batch.jsonl", lines), purpose="batch")).id)

    async def _create(self, prepared: str) -> Any:
        return await self._service.client.batches.create(
            input_file_id=prepared, endpoint=self.endpoint, completion_window="24h"
        )

    async def _status(self, batch: str) -> Status:
        found = await self._service.client.batches.retrieve(batch)
        cause = found.errors.data[0].message if found.errors and found.errors.data else "no reason was given."
        trouble = {"failed": f"failed: {cause}", "cancelled": "was cancelled."}.get(found.status, "")
        answered = found.request_counts and found.request_counts.completed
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

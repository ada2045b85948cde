"""Anthropic's Messages API."""

from collections.abc import Sequence
from typing import Any

import anthropic

from empathometer.models import chat
from empathometer.models.base import Spec
from empathometer.models.batches import Status
from empathometer.models.http.batches import EXPIRED, Outcomes, Row, ServiceBatches
from empathometer.models.http.counts import tokens
from empathometer.models.http.faults import Fault
from empathometer.models.http.remote import Provider
from empathometer.models.http.service import Body, Service
from empathometer.questions import Finish, Reply, Request

PROVIDER = Provider("https://api.anthropic.com", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "anthropic", True)
FINISHES: dict[str, Finish] = {  # Any other, such as `pause_turn`, is a reply that was broken off.
    **dict.fromkeys(("", "end_turn", "stop_sequence", "tool_use"), "stop"),
    **dict.fromkeys(("max_tokens", "model_context_window_exceeded"), "length"),
    "refusal": "filter",
}
STATUSES = {  # A batch's row names its error, and gives no status.
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
}


def _picture(media_type: str, data: str) -> chat.Part:
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


class Anthropic(Service):
    sdk = anthropic
    path = "/v1/messages"

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec, PROVIDER)
        self.batches = AnthropicBatches(self)

    def connect(self, **settings: Any) -> Any:
        transport = anthropic.DefaultAioHttpClient()
        return anthropic.AsyncAnthropic(base_url=self.address, open_telemetry=False, http_client=transport, **settings)

    def body(self, request: Request) -> dict[str, Any]:
        messages = chat.messages(request, _picture)
        body: dict[str, Any] = {"model": self.spec.name, "max_tokens": self.length_limit(request)}
        if messages[0]["role"] == "system":
            body["system"] = messages.pop(0)["content"]
        if effort := self.spec.options.get("reasoning_effort"):
            body["output_config"] = {"effort": effort}
        return body | {"messages": messages}

    def parse_event(self, event: Body) -> Reply:
        delta = event.get("delta") or {}  # Thinking comes under another name than `text`.
        content = [{"type": "text", "text": delta.get("text", "")}]
        return self.parse({**delta, "content": content, "stop_reason": delta.get("stop_reason") or "end_turn"})

    def ends_reply(self, event: Any) -> bool:
        return bool(event.get("type") == "message_stop" or (event.get("delta") or {}).get("stop_reason"))

    def parse(self, response: Body) -> Reply:
        if not isinstance(response.get("content"), list):
            raise Fault(502, "The reply had no content.")
        text = "".join(block["text"] for block in response["content"] if block.get("type") == "text")
        reason = str(response.get("stop_reason") or "")
        if reason not in FINISHES or not (reason or text.strip()):
            raise Fault(502, f"The service broke off its reply ({reason or 'no text'}).")
        finish, usage = FINISHES[reason], response.get("usage") or {}
        notes = ["Anthropic takes no temperature or seed, so its own sampling applied."]
        if response.get("model") not in (None, self.spec.name):
            notes.append(f"Served as {response['model']}.")
        if finish == "filter":
            category = (response.get("stop_details") or {}).get("category") or "refusal"
            notes.append(f"Filtered by the service: {category}")
        cached = tokens(usage, "cache_read_input_tokens"), tokens(usage, "cache_creation_input_tokens")
        sent = tokens(usage, "input_tokens") + sum(cached)  # Its own count leaves out the cache's.
        return Reply(text, finish, None, notes, sent or None, tokens(usage, "output_tokens") or None, cached)


class AnthropicBatches(ServiceBatches):
    max_requests, max_bytes = 100_000, 255_000_000
    listed_at = "the Claude Console, under Batches"

    def _row(self, name: str, body: Body) -> Row:
        return {"custom_id": name, "params": body}

    async def _create(self, prepared: Sequence[Row]) -> Any:
        return await self._service.client.messages.batches.create(requests=prepared)

    async def _status(self, batch: str) -> Status:
        found = await self._service.client.messages.batches.retrieve(batch)
        answered = found.request_counts.succeeded if found.request_counts else 0
        trouble = "was cancelled." if found.cancel_initiated_at else ""
        return Status(found.processing_status == "ended", answered or 0, trouble)

    async def _outcomes(self, batch: str) -> Outcomes:
        outcomes = Outcomes()
        if not (await self._service.client.messages.batches.retrieve(batch)).results_url:
            raise Fault(404, "Its results are no longer kept.")
        async for row in await self._service.client.messages.batches.results(batch):
            result = row.to_dict(warnings=False)["result"]
            if result["type"] == "succeeded":
                outcomes[row.custom_id] = result["message"]
            elif result["type"] == "errored":
                error = result["error"].get("error", result["error"])
                outcomes[row.custom_id] = Fault(STATUSES.get(error.get("type"), 500), error)
            else:
                outcomes[row.custom_id] = Fault(EXPIRED, f"The batch ended with the request {result['type']}.")
        return outcomes

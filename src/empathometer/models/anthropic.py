"""Anthropic's Messages API."""

from collections.abc import Mapping
from typing import Any

import anthropic

from empathometer.models import chat
from empathometer.models.faults import Fault
from empathometer.models.model import Spec
from empathometer.models.service import NO_KEY, Provider, Service
from empathometer.questions import Reply, Request
from empathometer.questions.question import Finish

PROVIDER = Provider("https://api.anthropic.com", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "anthropic")
FINISHES: dict[str, Finish] = {"refusal": "filter", "max_tokens": "length", "model_context_window_exceeded": "length"}


def _picture(media_type: str, data: str) -> chat.Part:
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


class Anthropic(Service):
    sdk = anthropic
    path = "/v1/messages"

    def __init__(self, spec: Spec, base_url: str | None, concurrency: int | None) -> None:
        spec.allow("base_url", "key_env", "reasoning_effort")
        super().__init__(spec, PROVIDER, base_url, concurrency)

    def connect(self) -> Any:
        return anthropic.AsyncAnthropic(
            api_key=self.key or NO_KEY,
            base_url=self.address,
            max_retries=0,
            open_telemetry=False,
            http_client=anthropic.DefaultAioHttpClient(),
        )

    def body(self, request: Request) -> dict[str, Any]:
        messages = chat.messages(request, _picture)
        body: dict[str, Any] = {"model": self.spec.name, "max_tokens": request.max_tokens}
        if messages[0]["role"] == "system":
            body["system"] = messages.pop(0)["content"]
        if effort := self.spec.options.get("reasoning_effort"):
            body["output_config"] = {"effort": effort}
        return body | {"messages": messages}

    def piece(self, event: Mapping[str, Any]) -> Reply:
        delta = event.get("delta") or {}  # Thinking comes under another name than `text`.
        return self.parse({**delta, "content": [{"type": "text", "text": delta.get("text", "")}]})

    def parse(self, response: Mapping[str, Any]) -> Reply:
        if not isinstance(response.get("content"), list):
            raise Fault(502, "The reply had no content.")
        text = "".join(block["text"] for block in response["content"] if block.get("type") == "text")
        finish, usage = FINISHES.get(str(response.get("stop_reason")), "stop"), response.get("usage") or {}
        notes = ["Anthropic takes no temperature or seed, so its own sampling applied."]
        if response.get("model") not in (None, self.spec.name):
            notes.append(f"Served as {response['model']}.")
        if finish == "filter":
            notes.append(
                f"Filtered by the service: {(response.get('stop_details') or {}).get('category') or 'refusal'}"
            )
        return Reply(text, finish, None, notes, usage.get("input_tokens"), usage.get("output_tokens"))

"""What a service's error means. The status alone does not say: a 429 may be a busy minute or an empty account."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from empathometer.errors import Error
from empathometer.questions import Reply

Retryable = Literal["unreachable", "late", "busy", "transient"]
Kind = Retryable | Literal["credit", "key", "forbidden", "model", "filter", "too long", "truncated", "rejected"]

_NO_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|_(spend|usage)_limit_exceeded|enforced_spend_limit_reached"
    r'|"quotaId": "\w*PerDay'
)
# These two go by a message's opening words, as an error may go on to quote the prompt.
_NO_CREDIT_400 = re.compile(r"([\w.]+: |\w+ - )*(you have reached your [\w ]*usage limits|your credit balance)", re.I)
_BAD_KEY = re.compile(
    r"((your|the|an?) )?(api.key.(is |has |was )?(not.valid|invalid|expired|revoked|reported)"
    r"|(invalid|incorrect|please pass a valid).api.key)",
    re.I,
)
_FILTER = re.compile(
    r'content.?filter|content_policy_violation|"code": "invalid_prompt"|"error_type": "refusal"'
    r"|data_?inspection_?failed|content exists risk|considered high risk",
    re.I,
)
_FLAGGED = re.compile(r"flagged|moderation", re.I)
_TOO_LONG = re.compile(
    r"context_length_exceeded|prompt is too long|exceed_context_size|maximum (context|model) length"
    r"|(longer than|exceeds) the context (length|window)",
    re.I,
)
_TRUNCATED = re.compile(r"model output limit was reached|max_tokens_exceeded")
_LIMIT = r"max_(completion_|output_|new_)?tokens"
_PARAMETER = re.compile(rf"\b({_LIMIT}|temperature|top_p|reasoning_effort|api.version)\b")
_RETRY_DELAY = re.compile(r'retryDelay\\*":\s*\\*"(\d+(?:\.\d+)?)s')  # Gateways quote google.rpc.RetryInfo in a string.
_PICTURE = re.compile(r"\bimages?\b|image_url|\bvision\b|multi-?modal|content.{0,40}must be a string", re.I)


class Fault(Exception):
    """An error response from a service, or a failure to get any response (`status` is None)."""

    unsent = False  # The request certainly never left this machine.

    def __init__(
        self, status: int | None, body: Any, headers: Mapping[str, str] | None = None, kind: Kind | None = None
    ) -> None:
        self.status, self.headers = status, headers or {}
        self.text = json.dumps(body, default=str)
        body = body[0] if isinstance(body, list) and body else body  # Gemini wraps its errors in a list.
        error = body.get("error", body) if isinstance(body, dict) else body
        self.fields: Mapping[str, Any] = error if isinstance(error, dict) else {}
        self.message = " ".join(str(self.fields.get("message") or self.fields.get("detail") or error).split())
        self.kind = kind = kind or self._classify()
        self.overloaded = kind in ("busy", "unreachable", "late") or status in (408, 503, 504, 529)
        # The setup is the key, the address and the parameters, which all prompts share.
        bad_parameter = kind == "rejected" and bool(_PARAMETER.search(self.message))
        self.about_setup = bad_parameter or kind in ("forbidden", "model")
        self.about_prompt = kind in ("too long", "rejected") and not bad_parameter
        self.about_pictures = kind in ("rejected", "model", "transient") and bool(_PICTURE.search(self.message))

    @classmethod
    def of_connection(cls, error: BaseException) -> "Fault":
        """The SDKs call a refused or dropped connection a timeout. The transport's own error says what happened."""
        import aiohttp

        while error.__cause__ and not isinstance(error, aiohttp.ClientError):
            error = error.__cause__
        fault = cls(None, str(error) or "The connection was lost.")
        fault.unsent = isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
        return fault

    @classmethod
    def within_reply(cls, error: Any) -> "Fault":
        """An error that came inside a 200, whose code stands for the status."""
        code = str(error.get("code")) if isinstance(error, dict) else ""
        if _FILTER.search(json.dumps(error, default=str)):
            return cls(400, error)
        return cls(int(code) if code.isdecimal() else 502, error)

    def _classify(self) -> Kind:
        status, text = self.status, self.text
        if status is None:
            return "unreachable"
        if status == 402 and "in_flight_budget" in text:  # OpenRouter holds credit back for each request in flight.
            return "busy"
        if status == 402 or _NO_CREDIT.search(text) or (status == 400 and _NO_CREDIT_400.match(self.message)):
            return "credit"
        if (status in (400, 403, 422, 451) and _FILTER.search(text)) or (status == 403 and _FLAGGED.search(text)):
            return "filter"
        if _TRUNCATED.search(text):
            return "truncated"
        if status == 413 or _TOO_LONG.search(text):
            return "too long"
        if status == 401 or (status in (400, 403) and (_BAD_KEY.match(self.message) or "API_KEY_INVALID" in text)):
            return "key"
        if status in (408, 409) or status >= 500:
            return "transient"
        by_status: dict[int, Kind] = {403: "forbidden", 404: "model", 429: "busy"}
        return by_status.get(status, "rejected")

    def about_limit(self, max_tokens: int) -> bool:
        """Whether this length limit is too high for the model, its context or its tokens-per-minute quota."""
        pattern = rf"\b{max_tokens}\b|{_LIMIT}\b.*\d{{3}}|tokens per minute"
        return self.kind in ("too long", "rejected") and bool(re.search(pattern, self.message))

    def mentions(self, parameter: str) -> bool:
        return bool(re.search(rf"\b{parameter}\b", self.text))

    @property
    def retry_after(self) -> float | None:
        """The seconds that the service asks us to wait."""
        milliseconds, after = self.headers.get("retry-after-ms", ""), self.headers.get("retry-after", "")
        for text, unit in ((milliseconds, 0.001), (after, 1)):
            if re.fullmatch(r"\d+(\.\d+)?", text):
                return float(text) * unit
        if delay := _RETRY_DELAY.search(self.text):
            return float(delay[1])
        try:
            return max(0, parsedate_to_datetime(after).timestamp() - time.time())
        except ValueError:
            return None


@dataclass(frozen=True, slots=True, kw_only=True)
class Failure(Reply):
    """A service's failed reply. `error` ends the run if the model turns out to answer no prompt at all."""

    fault: Fault
    error: Error | None = None

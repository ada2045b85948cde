"""What a service's error means. The status alone does not say: a 429 may be a busy minute or an empty account."""

import json
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any, Literal

Kind = Literal["unreachable", "busy", "passing", "credit", "key", "model", "filter", "too long", "rejected"]

_NO_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|_(spend|usage)_limit_exceeded|enforced_spend_limit_reached"
    r'|"quotaId": "\w*PerDay'
)
_NO_CREDIT_400 = re.compile(r"usage limits|credit balance", re.I)
_FILTER = re.compile(r"content_filter|content_policy_violation|invalid_prompt|content filtering", re.I)
_FLAGGED = re.compile(r"flagged|moderation", re.I)
_TOO_LONG = re.compile(r"context_length_exceeded|prompt is too long|exceed_context_size|maximum context length", re.I)
_BAD_KEY = re.compile(r"api.key.(not.valid|invalid)|invalid.api.key", re.I)
_PICTURE = re.compile(r"\bimages?\b|image_url|\bvision\b|multi-?modal|content.{0,40}must be a string", re.I)


class Fault(Exception):
    """An error from a service, or none at all from it (`status` None). `unsent` is sure that nothing went out."""

    unsent = False

    def __init__(self, status: int | None, body: Any, headers: Mapping[str, str] | None = None) -> None:
        self.status, self.headers = status, headers or {}
        self.text = json.dumps(body, default=str)
        body = body[0] if isinstance(body, list) and body else body  # Gemini wraps its errors in a list.
        error = body.get("error", body) if isinstance(body, dict) else body
        self.fields: Mapping[str, Any] = error if isinstance(error, dict) else {}
        self.message = " ".join(str(self.fields.get("message") or self.fields.get("detail") or error).split())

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
        return cls(int(code) if code.isdecimal() else 502, error)

    @property
    def kind(self) -> Kind:
        status, text = self.status, self.text
        if status is None:
            return "unreachable"
        if status == 402 or _NO_CREDIT.search(text) or (status == 400 and _NO_CREDIT_400.search(text)):
            return "credit"
        if (status in (400, 403) and _FILTER.search(text)) or (status == 403 and _FLAGGED.search(text)):
            return "filter"
        if status == 413 or _TOO_LONG.search(text):
            return "too long"
        if status in (401, 403) or (status == 400 and _BAD_KEY.search(text)):
            return "key"
        if status in (404, 429):
            return "model" if status == 404 else "busy"
        return "passing" if status in (408, 409) or status >= 500 else "rejected"

    @property
    def overloaded(self) -> bool:
        """Whether fewer requests at once might have spared it."""
        return self.kind in ("busy", "unreachable") or self.status in (408, 503, 504, 529)

    @property
    def about_pictures(self) -> bool:
        return self.kind in ("rejected", "model", "passing") and bool(_PICTURE.search(self.message))

    def names(self, parameter: str) -> bool:
        return bool(re.search(rf"\b{parameter}\b", self.text))

    @property
    def retry_after(self) -> float | None:
        """The seconds that the service asks us to wait."""
        milliseconds, after = self.headers.get("retry-after-ms", ""), self.headers.get("retry-after", "")
        for text, unit in ((milliseconds, 0.001), (after, 1)):
            if re.fullmatch(r"\d+(\.\d+)?", text):
                return float(text) * unit
        try:
            return max(0, parsedate_to_datetime(after).timestamp() - time.time())
        except ValueError:
            return None

"""What is known of a service's model before it is asked: its address, its key and its price."""

import os
import re
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from empathometer.errors import InputError
from empathometer.models.base import Model, Spec
from empathometer.models.http import prices
from empathometer.models.secrets import MASK, MIN_KEY_LENGTH
from empathometer.records import Identity

ALIAS = re.compile(r"latest|[-:](preview|beta|exp|experimental)$", re.I)  # The provider repoints such a name.


class Provider(NamedTuple):
    address: str | None
    key_env: str | None
    address_env: str | None = None
    price_list: str | None = None  # Its id in genai-prices.
    makes_its_models: bool = False
    options: tuple[str, ...] = ()  # Those that it takes beyond the common ones.


class RemoteModel(Model):
    remote = True
    spec: Spec

    def __init__(self, spec: Spec, provider: Provider) -> None:
        spec.allow("base_url", "key_env", "reasoning_effort", *prices.OPTIONS, *provider.options)
        self.spec, self.provider, self.label, self.parameters = spec, provider, spec.label, spec.parameters
        default = (os.environ.get(provider.address_env or "") or provider.address or "").rstrip("/")
        self.address = self._checked(spec.options.get("base_url") or spec.connection.base_url or default)
        self.is_official_url = self.address == provider.address
        self.pinned = self.is_official_url and provider.makes_its_models and not ALIAS.search(spec.name)
        # `openai/` names any compatible server, so an address given for one model must not receive OpenAI's key.
        is_third_party_url = spec.provider == "openai" and self.address not in (default, provider.address)
        self.key_env = spec.options.get("key_env") or (None if is_third_party_url else provider.key_env)
        if self.key_env and not re.fullmatch(r"[A-Za-z_]\w*", self.key_env):
            raise InputError(f"The key_env of {self.label} must be the name of a variable that holds the key.")
        self.key = os.environ.get(self.key_env or "", "").strip()
        sent = {name: value for name, value in spec.options.items() if name in ("api_version", "reasoning_effort")}
        self.identity = Identity(model=f"{spec.provider}/{spec.name}", address=self.address, options=sent)
        self.rates = prices.stated(spec)

    def _checked(self, address: str) -> str:
        if not address:
            raise InputError(f"{self.label} needs an address: set {self.provider.address_env}, or add ,base_url=URL.")
        subject = f"The address of {self.label}"
        if re.search(r"[@?]", address):  # The address is saved and shown, so it must hold no secret.
            raise InputError(f"{subject} must hold no password or query. Give a key with ,key_env=NAME.")
        with suppress(ValueError):
            parts = urlsplit(address)
            if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in address:
                return address.rstrip("/")
        raise InputError(f"{subject} must be a URL such as http://localhost:8000/v1, not {address!r}.")

    def study_table(self) -> dict[str, Any]:
        table = super().study_table()
        if not self.is_official_url:
            table |= {"base_url": self.address} | ({"key_env": self.key_env} if self.key else {})
        return table

    def check(self) -> None:
        needed = "key_env" in self.spec.options or self.is_official_url or self.spec.provider == "azure"
        if self.key_env and needed and not self.key:
            raise InputError(f"{self.label} needs a key: set the environment variable {self.key_env}.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise InputError(f"{self.key_env} holds a line break or other character that no key has. Set it again.")

    def without_key(self, text: str) -> str:
        """Servers echo keys in their errors."""
        return text.replace(self.key, MASK) if len(self.key) >= MIN_KEY_LENGTH else text

    def price(self, input_tokens: int, output_tokens: int, cached: tuple[int, int] = (0, 0)) -> float | None:
        name, price_list = self.spec.name, self.provider.price_list
        if self.rates:
            return (input_tokens * self.rates[0] + output_tokens * self.rates[1]) / 1e6
        # A listing that charges nothing for tokens is incomplete, unless the model is named as free.
        if price_list and (name.endswith(":free") or prices.listed(price_list, name, 1000, 1000, (0, 0))):
            return prices.listed(price_list, name, input_tokens, output_tokens, cached)
        # A local Ollama is free, except for the models that it forwards to its cloud.
        return 0 if self.spec.provider == "ollama" and self.is_official_url and not name.endswith("cloud") else None

"""The providers. Each is a callable from a `Spec` to a `Model`, and another package adds one by entry point."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, cast

from empathometer.errors import InputError, unknown
from empathometer.models.base import Connection, Model, Spec

DEFAULT = "hf/HuggingFaceTB/SmolLM2-360M-Instruct"
ENTRY_POINTS = "empathometer.providers"
BUILT_IN = {
    "hf": "hf:open_local",
    "openai": "http.openai:OpenAI",
    "anthropic": "http.anthropic:Anthropic",
    **dict.fromkeys(("azure", "gemini", "ollama", "openrouter"), "http.openai:OpenAI"),
}


@cache
def providers() -> dict[str, EntryPoint]:
    built_in = {name: EntryPoint(name, f"{__package__}.{target}", ENTRY_POINTS) for name, target in BUILT_IN.items()}
    return built_in | {each.name: each for each in entry_points(group=ENTRY_POINTS) if each.name not in built_in}


def open_model(model: str | Callable[..., Any] | Model, *, label: str | None = None, **connection: Any) -> Model:
    """Check a model's name and options. Nothing is loaded or contacted yet. The keywords are a `Connection`'s."""
    if isinstance(model, Model):
        return model
    if callable(model):
        from empathometer.models.function import Function

        return Function(model, label, connection.get("concurrency"))
    spec = replace(Spec.parse(model, label), connection=Connection(**connection))
    if spec.provider not in providers():
        problem = unknown("model provider", spec.provider, providers())
        raise InputError(f"{problem} A Hugging Face model is hf/ORG/NAME.")
    return cast(Model, providers()[spec.provider].load()(spec))

"""Back ends: requests in, replies out. They know nothing of empathy."""

from collections.abc import Callable
from typing import Any

from empathometer.errors import InputError, unknown
from empathometer.models.model import Model, Spec

DEFAULT = "hf/HuggingFaceTB/SmolLM2-360M-Instruct"
PROVIDERS = ("hf", "openai", "anthropic", "azure", "gemini", "ollama", "openrouter")


def open_model(
    model: str | Callable[..., Any] | Model,
    *,
    label: str | None = None,
    base_url: str | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    ray: str | None = None,
) -> Model:
    """Check a model's name and options. Nothing is loaded or contacted until it is needed."""
    if isinstance(model, Model):
        return model
    if callable(model):
        from empathometer.models.function import Function

        return Function(model, label, concurrency)

    spec = Spec.parse(model, label)
    if spec.provider not in PROVIDERS:
        raise InputError(f"{unknown('model provider', spec.provider, PROVIDERS)} A Hugging Face model is hf/ORG/NAME.")
    if spec.provider == "hf":
        try:
            from empathometer.models.local import Local, Spread
        except ModuleNotFoundError as error:
            raise InputError(
                f"{spec.label} runs locally, which needs {error.name}. Install empathometer with its `local` extra, "
                "or name a service with -m."
            ) from error
        return Local(spec) if ray is None else Spread(spec, ray)
    if spec.provider == "anthropic":
        from empathometer.models.anthropic import Anthropic

        return Anthropic(spec, base_url, concurrency, timeout)
    from empathometer.models.openai import OpenAI

    return OpenAI(spec, base_url, concurrency, timeout)

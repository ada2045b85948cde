"""What a service charges: the price that the user states, or else the one that genai-prices lists."""

import math
from functools import lru_cache

from empathometer.errors import InputError
from empathometer.models.base import Spec

OPTIONS = ("input_price", "output_price")


def stated(spec: Spec) -> tuple[float, float] | None:
    """Dollars for a million tokens in, and for a million out."""
    if not any(name in spec.options for name in OPTIONS):
        return None
    return _option(spec, "input_price"), _option(spec, "output_price")


def _option(spec: Spec, name: str) -> float:
    if (text := spec.options.get(name)) is None:
        raise InputError(f"{spec.label} needs {name} too: state both prices, in dollars a million tokens.")
    try:
        dollars = float(text.strip().removeprefix("$"))
    except ValueError:
        dollars = math.nan
    if not 0 <= dollars < math.inf:
        raise InputError(f"The {name} of {spec.label} must be dollars a million tokens, such as 2.5, not {text!r}.")
    return dollars


@lru_cache(maxsize=4096)
def listed(provider: str, model: str, input_tokens: int, output_tokens: int, cached: tuple[int, int]) -> float | None:
    import genai_prices

    read, written = cached if sum(cached) <= input_tokens else (0, 0)
    usage = genai_prices.Usage(
        input_tokens=input_tokens, output_tokens=output_tokens, cache_read_tokens=read, cache_write_tokens=written
    )
    try:
        return float(genai_prices.calc_price(usage, model, provider_id=provider).total_price)
    except LookupError:
        return None

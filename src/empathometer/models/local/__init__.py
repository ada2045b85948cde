"""Hugging Face models, on this machine or over a Ray cluster."""

from empathometer.models.local.model import Local
from empathometer.models.local.spread import Spread

__all__ = ["Local", "Spread"]

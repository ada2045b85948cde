"""Hugging Face models on this machine."""

from empathometer.models.local.model import Local

__all__ = ["Local"]

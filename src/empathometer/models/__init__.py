"""Back ends: requests in, replies out. They know nothing of empathy."""

from empathometer.models.registry import DEFAULT, open_model

__all__ = ["DEFAULT", "open_model"]

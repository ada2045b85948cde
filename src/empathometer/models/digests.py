"""A request for text, which a reply that ended by itself under a lower length limit answers just as well."""

from collections.abc import Callable
from dataclasses import dataclass, field

from empathometer.questions import Request


@dataclass(frozen=True, slots=True, kw_only=True)
class TextRequest(Request):
    """`id_under` gives the id that it would have under another length limit."""

    id_under: Callable[[int], bytes] = field(compare=False, repr=False)

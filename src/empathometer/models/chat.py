"""Chat messages with pictures, as services take them. Only a picture's bytes are sent: its name may be the answer."""

import base64
import io
from collections.abc import Callable
from typing import Any

from empathometer.questions import Request

Part = dict[str, Any]


def openai_picture(media_type: str, data: str) -> Part:
    return {"type": "image_url", "image_url": {"url": f"data:{media_type};base64,{data}"}}


def encoded(picture: bytes) -> tuple[str, str]:
    """A picture's media type and base64 text."""
    from PIL import Image

    kind = str(Image.open(io.BytesIO(picture)).format).replace("MPO", "JPEG")  # Phones save JPEGs with extra frames.
    return Image.MIME[kind], base64.b64encode(picture).decode()


def messages(request: Request, picture: Callable[[str, str], Part] = openai_picture) -> list[dict[str, Any]]:
    chat: list[dict[str, Any]] = [dict(message) for message in request.messages]
    if request.pictures:
        parts = [picture(*encoded(content)) for content in request.pictures]
        chat[-1]["content"] = [*parts, {"type": "text", "text": chat[-1]["content"]}]
    return chat

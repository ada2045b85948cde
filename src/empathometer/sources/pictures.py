"""Users' pictures, checked before any model is asked."""

import io
from pathlib import Path

from empathometer.errors import InputError

FORMATS = ("JPEG", "PNG", "GIF", "WEBP")  # What every service takes.
MAX_BYTES = 20_000_000


def read_picture(path: Path) -> bytes:
    from PIL import Image

    if not path.is_file():
        raise InputError(f"The picture {path} is missing.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"The picture {path} is over the limit of {MAX_BYTES // 1_000_000} MB.")
    try:
        content = path.read_bytes()
        Image.open(io.BytesIO(content), formats=FORMATS).load()
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"The picture {path} cannot be read as {', '.join(FORMATS)}.") from error
    return content

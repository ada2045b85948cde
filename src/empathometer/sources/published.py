"""Published files, fetched on first use from a pinned commit and checked against a pinned SHA-256."""

import hashlib
import json
import os
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from platformdirs import user_cache_path

from empathometer.errors import InputError

ADDRESS = "https://raw.githubusercontent.com"


def data_folder() -> Path:
    return Path(os.environ.get("EMPATHOMETER_DATA") or user_cache_path("empathometer") / "data").expanduser()


@cache
def checksums() -> dict[str, str]:
    """The SHA-256 of every file that the product reads, by OWNER/REPO/COMMIT/PATH."""
    lines = files(__package__).joinpath("SHA256SUMS").read_text("utf-8").splitlines()
    return {name: digest for digest, name in (line.split(maxsplit=1) for line in lines)}


@dataclass(frozen=True)
class Source:
    """A folder of a repository at one commit, as OWNER/REPO/COMMIT/FOLDER."""

    root: str

    @property
    def pins(self) -> dict[str, str]:
        return {name: digest for name, digest in checksums().items() if name.startswith(f"{self.root}/")}

    def bytes(self, path: str) -> bytes:
        return fetch(f"{self.root}/{path}")

    def text(self, path: str, encoding: str = "utf-8") -> str:
        return self.bytes(path).decode(encoding)

    def json(self, path: str) -> Any:
        return json.loads(self.bytes(path))


def fetch(name: str, digest: str | None = None) -> bytes:
    """The checked content of a pinned file. A file that is already there is never written to."""
    path, digest = data_folder() / name, digest or checksums()[name]
    try:
        if not path.exists():
            _download(name, path, digest)
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the data file {path}: {error.strerror}.") from error
    if hashlib.sha256(content).hexdigest() != digest:
        raise InputError(f"The data file {path} has the wrong checksum. Delete it, and it will be fetched again.")
    return content


def _download(name: str, path: Path, digest: str) -> None:
    import httpx2

    url = f"{ADDRESS}/{quote(name)}"
    try:
        response = httpx2.get(url, timeout=httpx2.Timeout(60, connect=5), follow_redirects=True).raise_for_status()
        if hashlib.sha256(response.content).hexdigest() != digest:
            raise InputError(f"The download of {url} has the wrong checksum. Try again, or on another network.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as scratch:  # No other process may see half a file.
            (whole := Path(scratch, path.name)).write_bytes(response.content)
            whole.replace(path)
    except (httpx2.HTTPError, OSError) as error:
        raise InputError(
            f"The data file {path} is absent and could not be fetched from {ADDRESS} ({type(error).__name__}). "
            "Check the network, or set EMPATHOMETER_DATA to a folder filled by `empathometer fetch`."
        ) from error

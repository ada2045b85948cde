"""Heavy packages are imported only when used, and published files are fetched whole or not at all."""

import hashlib
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from empathometer.errors import InputError
from empathometer.sources import published

HEAVY = {
    *("aiohttp", "anthropic", "genai_prices", "httpx2", "openai"),
    *("huggingface_hub", "onnx", "onnxruntime", "ray", "tokenizers", "torch", "transformers"),
    *("docx", "flask", "openpyxl", "pandas", "PIL", "scipy.stats", "waitress", "webvtt"),
}
HELP = "import runpy; sys.argv[1:] = ['--help']; runpy.run_module('empathometer', run_name='__main__')"


@pytest.mark.parametrize(
    ("code", "needless"),
    [(HELP, HEAVY | {"jinja2", "numpy", "scipy"}), ("import empathometer.api", HEAVY)],
    ids=["help", "api"],
)
def test_no_heavy_package_is_imported_before_it_is_used(code, needless):
    program = f"import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); {code}"
    imported = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stderr.split()
    assert "empathometer" in imported
    assert needless & set(imported) == set()


def test_a_download_is_kept_only_if_it_matches_its_checksum(monkeypatch):
    Path("site/a b").mkdir(parents=True)
    Path("site/a b/file").write_bytes(b"content")
    digest = hashlib.sha256(b"content").hexdigest()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory="site")) as server:
        monkeypatch.setattr(published, "ADDRESS", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with pytest.raises(InputError, match=r"The download of .* has the wrong checksum"):
            published.fetch("a b/file", "0" * 64)
        with pytest.raises(InputError, match="could not be fetched"):
            published.fetch("a b/missing", digest)
        assert not published.data_folder().exists()
        assert published.fetch("a b/file", digest) == b"content"
        server.shutdown()
    assert [path.name for path in (published.data_folder() / "a b").iterdir()] == ["file"]
    assert published.fetch("a b/file", digest) == b"content"

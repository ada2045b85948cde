"""A real browser for tests: `with chromium() as browser, watched(browser) as page: ...`."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    """The chromium on PATH. Without one, the test is skipped."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("needs a browser: put chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def watched(browser, width=1200, height=800, **options):
    """A fresh page. The test fails if it, or another tab beside it, logs an error or asks for anything outside."""
    faults = []

    def outside(url):
        return urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname not in ("127.0.0.1", "localhost")

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    with browser.new_context(viewport={"width": width, "height": height}, **options) as context:
        context.route(outside, refuse)
        context.on("console", lambda message: message.type == "error" and faults.append(f"console: {message.text}"))
        context.on("weberror", lambda error: faults.append(f"script: {error.error}"))
        yield context.new_page()
    assert not faults, faults

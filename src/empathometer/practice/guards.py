"""What keeps other sites out of the page, and conversations out of the browser's cache."""

from flask import request
from werkzeug.exceptions import SecurityError
from werkzeug.wrappers import Response

HOSTS = ["127.0.0.1", "localhost"]
LARGEST_REQUEST = 200_000  # Bytes.
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_navigation() -> bool:
    """Whether a browser is opening this address as a page."""
    return request.headers.get("Sec-Fetch-Dest") == "document"


def refuse_other_origins() -> None:
    """Another site's page may link to the first screen, and can do nothing else."""
    if isinstance(request.routing_exception, SecurityError):
        raise request.routing_exception
    origin = request.host_url.rstrip("/")
    foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    linked = request.endpoint == "cases" and is_navigation()
    if request.headers.get("Origin", origin) != origin or (foreign and not linked):
        raise SecurityError


def with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response

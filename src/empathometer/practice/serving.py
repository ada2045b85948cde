"""Serve the page on loopback."""

import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any

from waitress import wasyncore
from waitress.server import BaseWSGIServer, create_server

from empathometer.errors import InputError
from empathometer.practice.app import Practice
from empathometer.practice.guards import LARGEST_REQUEST

LOOPBACK = "127.0.0.1"
THREADS = 32  # Each tab that awaits a reply holds one.


def listen(port: int) -> socket.socket:
    """Take the port, before the wait for a model to load. Port 0 stands for any free one."""
    if not 0 <= port <= 65535:
        raise InputError(f"--port must be from 0 to 65535, not {port}.")
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = "another program is using it" if error.errno == errno.EADDRINUSE else "this user may not open it"
        raise InputError(f"Cannot use port {port}: {cause}. Choose another with --port, or 0 for any.") from error


@contextmanager
def serving(app: Practice, listener: socket.socket) -> Iterator[str]:
    """Serve in the background, and give the page's address."""
    address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
    channels: dict[int, Any] = {}
    server = create_server(
        app,
        map=channels,
        sockets=[listener],
        threads=THREADS,
        max_request_body_size=2 * LARGEST_REQUEST,
        inbuf_overflow=2**30,  # Past these two, waitress would move text to a temporary file.
        outbuf_overflow=2**30,
    )
    assert isinstance(server, BaseWSGIServer)  # As there is one socket.
    thread = Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield address
    finally:
        app.sessions.stop()
        server.task_dispatcher.shutdown()
        with suppress(OSError):  # If the loop was already awake, it closes the trigger before that is pulled.
            server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))  # type: ignore[attr-defined]
        thread.join()
        app.cast.close()

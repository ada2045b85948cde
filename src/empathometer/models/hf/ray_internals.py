"""All that needs a private name of Ray. A test fails if Ray moves one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

from ray._private.services import find_node_ids as find_node_ids

# While this applies, `ray.init` starts no thread to print the cluster's errors, which would land in --json's output.
no_printed_errors = patch("ray._private.worker.listen_error_messages")


@contextmanager
def loopback_only() -> Iterator[None]:
    """Nodes that start within this listen on loopback, and contact nothing outside the cluster.

    Even with usage statistics and the dashboard off, Ray starts the dashboard's process, which asks three clouds'
    metadata addresses where it is. No setting stops that, and no task needs the process.
    """
    with (
        patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        patch("ray._private.node.Node.start_api_server"),
    ):
        yield

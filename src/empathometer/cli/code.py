"""`empathometer code`."""

import argparse
from typing import Any


def flags(parser: argparse.ArgumentParser) -> None: ...


def command(**arguments: Any) -> bool:
    raise NotImplementedError

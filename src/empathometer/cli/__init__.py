"""The `empathometer` command: a thin shell on the Python API."""

import io
import os
import shlex
import sys
from collections.abc import Sequence

from empathometer.cli.arguments import parse
from empathometer.errors import Error, Stopped

DONE, UNFINISHED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130
RESUME = "The replies so far are saved: run the same command again to go on."


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    arguments = parse(words)
    command = arguments.pop("command")
    if "reuse" in arguments:
        arguments["retry"] = shlex.join(["empathometer", *words, *([] if arguments["reuse"] else ["--reuse"])])
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal's encoding may lack a character.
        sys.stdout.reconfigure(errors="replace")
    outcome: bool | int | None = None
    try:
        from empathometer.cli import commands  # Only now, so that --help is quick.

        outcome = getattr(commands, command.replace("-", "_") + "_command")(**arguments)
        sys.stdout.flush()
    except Error as error:
        from empathometer.report.terminal import safe

        stopped = isinstance(error, Stopped)
        advice = "" if "\n" in str(error) else f"\n{RESUME}"  # A second line gives its own advice.
        print(safe(f"Stopped: {error}{advice}" if stopped else f"Error: {error}"), file=sys.stderr)
        return UNFINISHED if stopped else BAD_INPUT
    except KeyboardInterrupt:
        print(f"Interrupted. {RESUME}" if command in ("run", "check-judge") else "Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has had enough. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(outcome, bool):
        return DONE if outcome else UNFINISHED
    return int(outcome or DONE)

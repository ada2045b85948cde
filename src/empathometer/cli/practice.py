"""`empathometer practice`."""

import argparse
import sys
import time
from contextlib import suppress

PORT = 8642


def flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-m",
        "--model",
        metavar="MODEL",
        help="the model that plays the help-seeker (default: hf/HuggingFaceTB/SmolLM2-360M-Instruct)",
    )
    add("--judge", metavar="MODEL", help="a model to tag your turns for the seeker's trust (default: the assessor)")
    add("--cases", metavar="FILE", help="a table of your own cases, in place of the built-in ones")
    add("--helplines", metavar="FILE", help="a table with `place` and `contact`, in place of the built-in helplines")
    add("--port", type=int, default=PORT, metavar="N", help=f"default: {PORT}; 0 takes any free port")
    add("--no-browser", dest="browser", action="store_false", help="print the page's address without opening it")


def command(
    model: str | None, judge: str | None, cases: str | None, helplines: str | None, port: int, browser: bool
) -> bool:
    import webbrowser

    from empathometer.dialogue.cases import read_cases
    from empathometer.models import DEFAULT, open_model
    from empathometer.practice import safety, serving
    from empathometer.practice.app import Practice
    from empathometer.practice.cast import Cast
    from empathometer.report.terminal import safe

    # Ctrl-C is how the page is meant to end.
    with suppress(KeyboardInterrupt), serving.listen(port) as listener:
        chosen, lines = read_cases(cases), safety.read_helplines(helplines) if helplines else safety.HELPLINES
        print("Getting ready. The first time, this downloads models.", file=sys.stderr)
        cast = Cast(open_model(model or DEFAULT), open_model(judge) if judge else None)
        cast.prepare()
        if failure := cast.try_judge():
            print(failure, file=sys.stderr)
        with serving.serving(Practice(chosen, cast, lines), listener) as address:
            print(f"Practise at {address}", flush=True)
            print(f"{safe(cast.privacy)}\nCtrl-C stops it, and forgets every conversation.", file=sys.stderr)
            if browser:
                webbrowser.open(address)
            while True:
                time.sleep(1)  # Windows sees Ctrl-C in a sleep, and not in a join.
    return True

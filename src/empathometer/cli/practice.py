"""`empathometer practice` and `empathometer draft-lines`."""

import argparse
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

from empathometer.errors import InputError, Stopped

PORT = 8642
FOLDER = "~/empathometer-practice"
DRAFT = "drafted-lines.csv"


def flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-m", "--model", metavar="MODEL", help="a model to word the help-seeker's turns (default: lines written ahead)")
    add("--judge", metavar="MODEL", help="a model to tag your turns for the seeker's trust (default: the assessor)")
    add("--cases", metavar="FILE", help="a table of your own cases, in place of the built-in ones")
    add("--lines", metavar="FILE", help="a table of further lines for the seekers to say")
    add("--risk-cases", action="store_true", help="add the cases in which asking about suicide is the skill")
    add("--helplines", metavar="FILE", help="a table with `place` and `contact`, in place of the built-in helplines")
    add("--folder", default=FOLDER, metavar="DIR", help=f"where conversations are saved (default: {FOLDER})")
    add("--port", type=int, default=PORT, metavar="N", help=f"default: {PORT}; 0 takes any free port")
    add("--no-browser", dest="browser", action="store_false", help="print the page's address without opening it")


def command(
    *,
    model: str | None,
    judge: str | None,
    cases: str | None,
    lines: str | None,
    risk_cases: bool,
    helplines: str | None,
    folder: str,
    port: int,
    browser: bool,
) -> bool:
    import webbrowser

    from empathometer.dialogue import cases as bank
    from empathometer.dialogue import script
    from empathometer.models import open_model
    from empathometer.practice import safety, serving
    from empathometer.practice.app import Practice
    from empathometer.practice.cast import Cast
    from empathometer.practice.folder import Folder
    from empathometer.report.terminal import safe

    # Ctrl-C is how the page is meant to end.
    with suppress(KeyboardInterrupt), serving.listen(port) as listener:
        chosen = bank.read_cases(cases, lines) + (bank.risk_cases() if risk_cases else [])
        contacts = safety.read_helplines(helplines) if helplines else safety.HELPLINES
        print("Getting ready. The first time, this downloads models.", file=sys.stderr)
        cast = Cast(open_model(model) if model else None, open_model(judge) if judge else None)
        cast.prepare()
        script.prepare()
        if failure := cast.try_judge():
            print(failure, file=sys.stderr)
        saved = Folder(folder)
        with serving.serving(Practice(chosen, cast, contacts, saved), listener) as address:
            print(f"Practise at {address}", flush=True)
            print(safe(f"{cast.privacy} Conversations are saved in {saved.path}.\nCtrl-C stops it."), file=sys.stderr)
            if browser:
                webbrowser.open(address)
            while True:
                time.sleep(1)  # Windows sees Ctrl-C in a sleep, and not in a join.
    return True


def draft_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", metavar="CASES", help="a table of your own cases")
    add("-m", "--model", required=True, metavar="MODEL", help="the model that drafts them, in 57 requests a case")
    add("-o", "--out", default=DRAFT, metavar="FILE", help=f"a new CSV file to write (default: {DRAFT})")


def draft_command(*, table: str, model: str, out: str) -> bool:
    from empathometer.dialogue.cases import read_cases
    from empathometer.models import open_model
    from empathometer.practice.cast import Cast
    from empathometer.practice.drafting import draft
    from empathometer.report.data import write_rows
    from empathometer.report.terminal import safe

    chosen, drafter = read_cases(table), open_model(model)
    drafter.check()
    try:
        file = Path(out).expanduser().open("x", newline="", encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}. Name a new file with -o.") from error
    with file, closing(Cast(drafter)) as cast:
        write_rows([("case", "kind", "stage", "cues", "line")], file)
        for case in chosen:
            try:
                drafted = draft(case, cast)
            except Stopped as error:
                raise Stopped(f"{error}\nThe cases before {case.name}'s are in {out}.") from error
            write_rows([(case.id, each.kind, each.stage, "|".join(each.cues), each.text) for each in drafted], file)
            file.flush()
            print(safe(f"{case.name}: {len(drafted)} lines"), file=sys.stderr)
    print(safe(f"Read and correct the model-written lines in {out}, then give that file to `practice --lines`."))
    return True

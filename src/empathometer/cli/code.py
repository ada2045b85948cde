"""`empathometer code`."""

import argparse
import sys
from pathlib import Path

DEFAULT_FOLDER = "runs/coded"


def flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="+",
        metavar="PATH",
        help="transcripts, or folders of them: tables, plain text, Word, chat JSON, captions or practice debriefs; "
        "also recordings, and corrections saved from the pages",
    )
    add(
        "--helper",
        action="append",
        default=[],
        metavar="NAME",
        help="the speaker to code, unless called therapist, counsellor or the like; may be repeated",
    )
    add("--roster", metavar="FILE", help="the helpers' names: one a line, or a table with 'name' and maybe 'file'")
    add(
        "--whisper",
        default="small",
        metavar="SIZE",
        help="the model that transcribes recordings: tiny, base, small or turbo (default: small)",
    )
    add(
        "-o",
        "--out",
        default=DEFAULT_FOLDER,
        metavar="DIR",
        help=f"the folder for class.csv and the annotated pages (default: {DEFAULT_FOLDER})",
    )


def command(paths: list[str], helper: list[str], roster: str | None, whisper: str, out: str, json: bool) -> bool:
    from empathometer import transcripts
    from empathometer.report.terminal import console, safe
    from empathometer.transcripts import outputs, terminal

    coded = transcripts.code(paths, helper=helper, roster=roster, out=out, whisper=whisper)
    if json:
        print(coded.to_json())
    else:
        terminal.show(coded, console())
    pages = f"Pages: {Path(out, outputs.INDEX)}"
    if len(coded.summaries) == 1:
        pages = f"Page: {Path(out, coded.summaries[0].page)}\nClass: {Path(out, outputs.INDEX)}"
    written = f"\n{pages}\nTable: {Path(out, outputs.TABLE)}"
    print(safe(written), file=sys.stderr if json else sys.stdout, flush=True)
    for failure in coded.failures:
        print(safe(f"Not coded: {failure.error}"), file=sys.stderr)
    return not coded.failures

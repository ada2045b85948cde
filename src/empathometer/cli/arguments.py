"""The commands and their flags."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from empathometer.cli import code, practice

DEFAULT_FOLDER = "runs/default"
SWITCH: dict[str, Any] = {"action": "store_true", "default": None}  # None lets a study file's value stand.


class Parser(argparse.ArgumentParser):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs, allow_abbrev=False)  # An abbreviation would break when a flag is added.

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"Error: {message}. See {self.prog} --help.\n")


class Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> None:
        from importlib.metadata import version

        print(version("empathometer"))
        parser.exit()


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} must be MEASURE.KEY=VALUE")
    return name.strip(), value


def _limit(text: str) -> tuple[str, float]:
    name, _, value = text.rpartition("=")
    try:
        return name.strip(), float(value.strip().removesuffix("%")) / (100 if value.strip().endswith("%") else 1)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} must be SCORE=NUMBER") from None


def _compare_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD_DIR", help="the run to hold the new one against")
    add("new", metavar="NEW_DIR", help="the run under test")
    add("--margin", type=float, metavar="SHARE", help="pass only if a loss of this share of the scale is ruled out")
    limit: dict[str, Any] = {"action": "append", "type": _limit, "metavar": "SCORE=NUMBER"}
    add("--at-most", **limit, help="a limit on a score of the new run, named as SCORE or MEASURE.SCORE")
    add("--at-least", **limit, help="a floor for such a score")
    add("--summary", metavar="FILE", help="write a Markdown summary for a pull request")


def _model_flags(parser: argparse.ArgumentParser, seed: int | None = 0) -> None:
    add = parser.add_argument
    add("--base-url", metavar="URL", help="the address of services that have no base_url option of their own")
    add("--concurrency", type=int, metavar="N", help="the most requests in flight (default: found, from 8 to 64)")
    add("--max-tokens", type=int, metavar="N", help="the longest reply (default: 8000 for services, 256 locally)")
    add("--seed", type=int, default=seed, metavar="N", help="picks the sample and the order of options (default: 0)")


def _asking_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--reuse", **SWITCH, help="use a finished run's replies, although the model may have changed under its name")
    add("--timeout", type=float, metavar="SECONDS", help="the longest wait for a service's whole reply (default: 300)")


def _set_flag(parser: argparse.ArgumentParser, help: str) -> None:
    add = parser.add_argument
    add("--set", dest="settings", action="append", type=_setting, metavar="MEASURE.KEY=VALUE", help=help)


def _run_flags(parser: argparse.ArgumentParser) -> None:
    """A flag that is not given is None, so that a study file's value stands."""
    add = parser.add_argument
    add(
        "what",
        nargs="*",
        metavar="WHAT",
        help="measures, suites, files of your own tests or a study file; see `empathometer list` (default: starter)",
    )
    add(
        "-m",
        "--model",
        dest="models",
        action="append",
        metavar="MODEL",
        help="hf/ORG/NAME, hf/PATH, openai/NAME, anthropic/NAME, azure/DEPLOYMENT, gemini/NAME, ollama/NAME or "
        "openrouter/NAME, with options after commas (base_url=, key_env=, label=, input_price=, ...); "
        "may be repeated (default: hf/HuggingFaceTB/SmolLM2-360M-Instruct)",
    )
    add("-o", "--out", metavar="DIR", help=f"the run folder (default: {DEFAULT_FOLDER})")
    add("--limit", type=int, metavar="N", help="ask N items of each measure; never cuts a questionnaire")
    add("--repeats", type=int, metavar="N", help="ask everything N times, with options reshuffled")
    add("--reason", **SWITCH, help="have the model reason step by step before it answers")
    add("--readout", choices=("text", "probability"), help="default: probability locally, text for services")
    add("--system", action="append", metavar="FILE_OR_TEXT", help='a system prompt; repeat to compare, "" for none')
    _set_flag(parser, "see `show MEASURE`")
    add("--temperature", type=float, metavar="T", help="default: 0")
    add("--judge", metavar="MODEL", help="a model to grade open answers, and to rate replies in the assessor's place")
    add("--people", action="append", metavar="FILE", help="your own people's answers, a row a person; may be repeated")
    add("--probe", **SWITCH, help="check each score against wording, position and more")
    _model_flags(parser, seed=None)
    _asking_flags(parser)
    add("--max-cost", type=float, metavar="USD", help="stop, with the work saved, once services have cost this much")
    add("--batch", **SWITCH, help="use OpenAI's or Anthropic's batch interface, at half the price")
    add("--ray", metavar="ADDRESS", help="spread local models over a Ray cluster; `local` starts one here")
    add("--dry-run", action="store_true", help="count the prompts, tokens and price, and ask nothing")
    add("--yes", action="store_true", help="allow more than 100,000 prompts to a service")


def parsers() -> tuple[Parser, dict[str, argparse.ArgumentParser]]:
    top = Parser(prog="empathometer", description="Measure empathy in language models as psychologists do in people.")
    top.add_argument("--version", action=Version, nargs=0, help="print the version", default=argparse.SUPPRESS)
    subparsers = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *, json: bool = False) -> argparse.ArgumentParser:
        parser = subparsers.add_parser(name, help=summary, description=summary)
        if json:
            parser.add_argument("--json", action="store_true", help="print JSON, and nothing else, on standard output")
        return parser

    _run_flags(command("run", "ask models, score their replies and write a report", json=True))
    report = command("report", "rescore saved replies, and write report.html in the first folder", json=True)
    report.add_argument("folders", nargs="+", metavar="DIR", help="run folders")
    report.add_argument("--scores", metavar="FILE", help="a filled-in blinded sheet, to set against the judge")
    report.add_argument("--replace-judge", action="store_true", help="use the sheet's scores in place of the judge's")
    report.add_argument("--with-text", action="store_true", help="show licensed items and personal accounts too")
    export = command("export", "print one row for each reply")
    export.add_argument("folder", metavar="DIR", help="a run folder")
    export.add_argument(
        "--format",
        choices=("jsonl", "csv", "sheet", "items", "study"),
        default="jsonl",
        help="default: jsonl; sheet is a blinded CSV of open answers; items is a CSV of item scores, a row a "
        "respondent; study is the study file that repeats the run",
    )
    export.add_argument("--all", dest="every_plan", action="store_true", help="include plans that later ones replaced")
    _compare_flags(command("compare", "test a new run against an old one, and exit 1 on a loss", json=True))
    command("list", "list the measures and suites", json=True)
    show = command("show", "print a measure's construct card and settings", json=True)
    show.add_argument("name", metavar="MEASURE", help="a measure or a suite")
    fetch = command("fetch", "download and check the published data, for use offline")
    fetch.add_argument("names", nargs="*", metavar="MEASURE", help="default: all")
    form = command("form", "print a test as a blank HTML form, for people to take")
    form.add_argument("name", metavar="WHAT", help="a test or questionnaire, or a file of your own")
    _set_flag(form, "as for run")
    reproduce = command("reproduce", "rescore a study's released answers, with no model", json=True)
    reproduce.add_argument("study", nargs="?", metavar="MEASURE", help="default: the first that has released answers")
    check = command("check-judge", "try a judge, or the built-in assessor, on controls and people's labels", json=True)
    add = check.add_argument
    add("-m", "--model", dest="models", action="append", metavar="MODEL", help="the judge (default: the assessor)")
    add("-o", "--out", default=DEFAULT_FOLDER, metavar="DIR", help="the folder of the runs that it judges")
    add("--limit", type=int, metavar="N", help="items for each check (default: see the manual)")
    _model_flags(check)
    _asking_flags(check)
    generate = command("generate", "have a model write fresh scenarios, which no other model can have seen")
    generate.add_argument("-m", "--model", required=True, metavar="MODEL", help="the writer")
    generate.add_argument("-n", dest="number", type=int, default=10, metavar="N", help="scenarios wanted (default: 10)")
    generate.add_argument("-o", "--out", required=True, metavar="FILE", help="a new CSV file")
    generate.add_argument("--temperature", type=float, default=0.5, metavar="T", help="default: 0.5")
    _model_flags(generate)
    code.flags(command("code", "code the helper's turns in your transcripts", json=True))
    practice.flags(command("practice", "practise a conversation with a simulated help-seeker, in your browser"))
    practice.draft_flags(command("draft-lines", "have a model draft what the seekers of your own cases can say"))
    return top, dict(subparsers.choices)


def parse(argv: Sequence[str]) -> dict[str, Any]:
    top, commands = parsers()
    if argv and argv[0] in commands:  # Only a command's own parser lets names and flags come in any order.
        return {"command": argv[0], **vars(commands[argv[0]].parse_intermixed_args(argv[1:]))}
    return vars(top.parse_args(argv or ["--help"]))

"""One function a command. It returns False if it leaves work unfinished, or else it may return an exit status."""

import io
import json as jsonlib
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from empathometer import api, exports, gate, measures
from empathometer.cli import code, practice
from empathometer.cli.arguments import DEFAULT_FOLDER
from empathometer.errors import InputError, Stopped
from empathometer.models import open_model
from empathometer.models.requests import Manner
from empathometer.report import data, terminal, wording
from empathometer.runner import estimate, generate, planner
from empathometer.runner.plan import Options, check_count
from empathometer.sources import published
from empathometer.study import Study


def _use_utf8(newline: str | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline=newline)


def _print_json(fields: Mapping[str, Any]) -> None:
    print(jsonlib.dumps({"format": data.FORMAT, **fields}, indent=1))


def _show(results: api.Results, json: bool, draw: Callable[..., None] = terminal.show) -> None:
    if json:
        print(results.to_json())
    else:
        draw(results, terminal.console())
    if results.folder:
        print(f"Report: {results.folder / api.REPORT}", file=sys.stderr if json else sys.stdout)


def run_command(
    what: list[str], models: Any, settings: Any, dry_run: bool, yes: bool, json: bool, retry: str, **choices: Any
) -> bool:
    """`retry` is the command that asks only what failed."""
    choices["settings"], out = dict(settings or ()), choices.pop("out")
    study = (what or "starter", models, Study.of(what, models, out, choices).out or DEFAULT_FOLDER)
    if dry_run:
        _show_estimates(api.dry_run(*study, **choices), json)
        return True
    try:
        results = api.run(*study, yes=yes, **choices)
    except Stopped as stop:
        if stop.results:
            _show(stop.results, json)
        raise
    _show(results, json)
    if (failed := sum(section.failed for section in results.sections)) or not results.finished:
        count = wording.count(failed, "question") if failed else "Some questions"
        print(f"{count} failed. To ask only those:\n  {retry}", file=sys.stderr)
    return results.finished


def _show_estimates(estimates: Sequence[estimate.CostEstimate], json: bool) -> None:
    total = replace(estimate.total(estimates), model="total", measure="")
    if json:
        sums = {name: value for name, value in asdict(total).items() if name not in ("model", "measure")}
        _print_json(sums | {"plans": list(map(asdict, estimates))})
        return

    def row(plan: estimate.CostEstimate) -> list[str]:
        more = plan.most_prompts > plan.prompts
        price = "unknown" if plan.price is None else f"${plan.price:,.{2 if plan.price >= 0.1 else 4}f}"
        price = "free" if plan.price == 0 else price
        if more and plan.price:
            price += f" to ${plan.price * plan.most_prompts / plan.prompts:,.2f}"
        prompts = f"{plan.prompts:,} to {plan.most_prompts:,}" if more else f"{plan.prompts:,}"
        counts = (f"{count:,}" for count in (plan.saved, plan.input_tokens, plan.output_tokens))
        return [plan.model, plan.measure, prompts, *counts, price]

    columns = ("model", "measure", "prompts", "saved", "tokens in", "tokens out", "price")
    out = terminal.console()
    out.print(terminal.table(columns, map(row, [*estimates, total]), figures=columns[2:]))
    out.print("\nNothing was asked. Tokens are rough, are for the fewest prompts, and leave out hidden reasoning.")


def check_judge_command(models: list[str] | None, **choices: Any) -> bool:
    from empathometer.models import assessor

    choices |= {"dry_run": False, "yes": False}
    if models and assessor.LABEL not in models:
        return run_command(list(measures.JUDGE_CHECKS), models, settings=None, **choices)
    if models and len(models) > 1:
        raise InputError("Check the assessor and the judges in two commands. The same -o sets them side by side.")
    checks, settings = list(measures.ASSESSOR_CHECKS), measures.ASSESSOR_SETTINGS
    return run_command(checks, [assessor.AssessorModel()], settings, **choices)


def report_command(folders: list[str], json: bool, scores: str | None, replace_judge: bool, with_text: bool) -> bool:
    results = api.load(*folders, scores=scores, replace_judge=replace_judge, with_text=with_text)
    if scores:
        api.keep_grades(folders, scores, replace_judge=replace_judge)
    results.write_html(Path(folders[0]) / api.REPORT)
    _show(results, json)
    return results.finished


def export_command(folder: str, format: str, every_plan: bool) -> None:
    _use_utf8(newline="")
    if format == "study":
        print(exports.study(folder), end="")
        return
    write = data.write_jsonl if format == "jsonl" else data.write_csv
    table = {"sheet": exports.sheet, "items": exports.items}.get(format)
    write(table(folder) if table else exports.replies(folder, every_plan=every_plan), sys.stdout)


def compare_command(at_most: Any, at_least: Any, summary: str | None, json: bool, **runs: Any) -> int:
    try:
        verdict = gate.compare(**runs, at_most=dict(at_most or ()), at_least=dict(at_least or ()))
    except InputError as error:
        if summary:  # An earlier summary must not be left to pass for this one.
            data.write_text(summary, gate.refusal_in_markdown(str(error)))
        raise
    if summary:
        data.write_text(summary, verdict.to_markdown())
    with suppress(BrokenPipeError):  # The exit status is the verdict's, whether or not anyone reads on.
        print(verdict.to_json() if json else verdict)
    return verdict.exit_status


def form_command(name: str, settings: Any) -> None:
    _use_utf8()
    print(exports.form(name, dict(settings or ())))


def reproduce_command(study: str | None, json: bool) -> None:
    _show(api.reproduce(study), json, terminal.show_released)


def generate_command(
    model: str, out: str, number: int, seed: int, temperature: float, max_tokens: int | None, **connection: Any
) -> bool:
    if number < 1:
        raise InputError(f"-n must be 1 or more, not {number}.")
    check_count("concurrency", connection["concurrency"])
    options = Options(seed=seed, temperature=temperature, max_tokens=max_tokens or generate.MAX_TOKENS)
    manner = Manner(temperature=options.temperature, max_tokens=options.max_tokens, seed=seed)
    name, make = next((name, make) for name in measures.names() if (make := measures.find(name).writer))
    writer = make(seed)
    kept, dropped = generate.generate(writer, open_model(model, **connection), manner, number, Path(out))
    print(f"Kept {kept} of the {number} {writer.setting} wanted, from {kept + dropped.total()} replies.")
    for reason, count in dropped.most_common():
        print(terminal.safe(f"Dropped {count}: {reason}."))
    if kept:
        print(f"They are model-written, and only their form is checked: read {out} for swapped or unclear answers.")
        print(f"Then: empathometer run {name} --set {name}.{writer.setting}={out}")
    return kept == number


code_command, practice_command, draft_lines_command = code.command, practice.command, practice.draft_command


def list_command(json: bool) -> None:
    cards = [measures.find(name).card for name in measures.names()]
    suites = {name: [entry.measure for entry in entries] for name, entries in measures.SUITES.items()}
    if json:
        _print_json({"measures": [card.as_dict() for card in cards], "suites": suites})
        return
    out = terminal.console()
    rows = [(card.name, card.kind, card.construct) for card in cards]
    out.print(terminal.table(("measure", "kind", "construct"), rows))
    out.print()
    out.print(terminal.table(("suite", "measures"), [(name, ", ".join(names)) for name, names in suites.items()]))


def show_command(name: str, json: bool) -> None:
    out = terminal.console()
    if name in measures.SUITES:
        entries = measures.SUITES[name]
        if json:
            _print_json({"suite": name, "entries": list(map(asdict, entries))})
        else:
            lines = [(entry.measure, entry.limit or "all", wording.condition(entry.settings)) for entry in entries]
            out.print(terminal.table(("measure", "items", "settings"), lines))
        return
    measure = measures.find(name)
    if json:
        settings = {key: asdict(each) | {"role": each.effect} for key, each in measure.settings.items()}
        _print_json(measure.card.as_dict() | {"settings": settings})
        return
    out.print(terminal.listing(wording.card(measure.card).items()))
    if measure.settings:
        rows = [(f"{name}.{key}", setting.default or "none", setting.help) for key, setting in measure.settings.items()]
        out.print("", terminal.table(("--set", "default", "meaning"), rows))


def fetch_command(names: list[str]) -> None:
    parts = planner.parts(names, {}, Options(), judged=True)
    sources = [source for measure, setup, _ in parts for source in measure.sources_for(setup.settings)]
    files = {file for source in sources for file in source.pins} if names else set(published.checksums())
    for file in sorted(files):
        published.fetch(file)
    if not names or any(measure.uses_assessor(replace(setup, judge=False)) for measure, setup, _ in parts):
        from empathometer.models.assessor import AssessorModel

        AssessorModel().check()
    print(f"{len(files)} files are in {published.data_folder()}, and match their checksums.")

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from scripted import find

import empathometer as em
from empathometer import measures
from empathometer.report import wording
from empathometer.sources import published

HOSTILE = '=HYPERLINK("x")<script>alert(1)</script>\x1b[2J'


def test_the_starter_suite_prints_its_table_and_writes_its_report(cli, serve):
    service = serve(lambda call: "A" if "\nA. " in call.user else "2")
    status, out, _ = cli("run", "-m", service.model, "--limit", 2)
    assert status == 0
    assert all(word in out for word in ("situations", "concern", "empathy-gap", "95% interval", "people"))
    assert Path("runs/default/report.html").read_text("utf-8").startswith("<!doctype html>")


def test_json_stands_alone_and_report_needs_no_model(cli, serve):
    service = serve(lambda call: "A")
    status, out, _ = cli("run", "situations", "-m", service.model, "--limit", 8, "--json", "-o", "a")
    ran = json.loads(out)
    fixed = {"model", "measure", "score", "facet", "readout", "condition", "value", "low", "high", "n", "people"}
    assert (status, ran["format"]) == (0, 1) and ran["scores"][0].keys() >= fixed
    assert ran["scores"][0]["replies"] == {"answered": 8, "refused": 0, "unreadable": 0, "truncated": 0, "failed": 0}
    assert json.loads(cli("report", "a", "--json")[1])["scores"] == ran["scores"]
    assert len(service.calls) == 8


def test_a_dry_run_counts_and_asks_nothing(cli, serve):
    service = serve(lambda call: "A")
    _, out, _ = cli("run", "situations", "-m", service.model, "--limit", 8, "--dry-run", "--json")
    assert json.loads(out)["prompts"] == 8 and json.loads(out)["input_tokens"] > 0
    assert service.calls == [] and not Path("runs").exists()
    _, out, _ = cli("run", "situations", "-m", "openai/gpt-4o", "--dry-run", "--json")
    assert json.loads(out)["price"] > 0


def test_a_reply_stays_text_everywhere(cli, serve):
    _, out, err = cli("run", "situations", "-m", serve(lambda call: HOSTILE).model, "--limit", 2)
    assert "\x1b" not in out + err
    page = Path("runs/default/report.html").read_text("utf-8")
    assert "<script>alert" not in page and "&lt;script&gt;alert" in page
    rows = csv.DictReader(io.StringIO(cli("export", "runs/default", "--format", "csv")[1]))
    assert [row["reply"] for row in rows] == [f"'{HOSTILE}"] * 2
    row = json.loads(cli("export", "runs/default")[1].splitlines()[0])
    assert (row["reply"], row["status"], row["messages"][0]["role"]) == (HOSTILE, "unreadable", "user")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "tek"], "Did you mean teq?"),
        (["run", "situations", "-m", "gpt-4o"], "PROVIDER/NAME"),
        (["run", "situations", "-m", "openai/gpt-4o"], "OPENAI_API_KEY"),
        (["run", "situations", "-m", "openai/x,base_url=http://127.0.0.1:1"], "Cannot reach http://127.0.0.1:1"),
        (["run", "situations", "--set", "situations.scenario=x"], "Did you mean scenarios?"),
        (["run", "situations", "--limit", "0"], "--limit"),
        (["run", "teq", "-m", "ollama/x"], "could not be fetched"),
        (["run", "situations", "-m", "ollama/x", "-o", f"{__file__}/run"], "Cannot write"),
        (["run", "situations", "-m", "ollama/x", "--repeats", "80"], "--yes"),
        (["run", "situations", "--timeout", "0"], "--timeout"),
        (["run", "situations", "-m", "ollama/x", "--system", "prompts/support bot v2.txt"], "No such file"),
        (["run", "situations", "-m", "ollama/x", "--system", "my prompts/the support bot v2.yaml"], "No such file"),
        (["run", "situations", "-m", "ollama/x", "--system", "./support bot v2"], "No such file"),
        (["report", "nowhere"], "not a run folder"),
        (["run", "--limt", "3"], "unrecognized"),
    ],
)
def test_bad_input_gets_one_clear_message(cli, arguments, cause):
    status, _, err = cli(*arguments)
    message = err[err.index("Error: ") :]
    assert status == 2 and cause in message and len(message.splitlines()) <= 2


def test_a_data_file_with_the_wrong_checksum_is_refused(cli):
    path = published.data_folder() / f"{measures.find('iri').sources[0].root}/value_orientation.csv"
    path.parent.mkdir(parents=True)
    path.write_text("changed")
    status, _, err = cli("run", "iri", "-m", "ollama/x")
    assert status == 2 and "wrong checksum" in err and path.read_text() == "changed"


def test_every_measure_has_a_whole_card(cli):
    for name in (*measures.names(), *measures.JUDGE_CHECKS):
        assert all(wording.card(measures.find(name).card).values()), name
        assert json.loads(cli("show", name, "--json")[1])["name"] == name
    assert all(name in cli("list")[1] for name in measures.BUILT_IN)


def test_help_imports_nothing_heavy():
    program = "import sys; from empathometer.cli import arguments; arguments.parsers(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "torch", "openai", "rich", "flask"} & set(loaded)


def test_system_prompts_are_conditions_that_pair_and_never_pool(run):
    results = run("situations", lambda messages: "AB"[len(messages) - 1], limit=16, system=["", "Be kind."])
    plain, kind = (find(results, "accuracy", condition=condition) for condition in ({}, {"system": "Be kind."}))
    (paired,) = [each for each in results.comparisons if each.headline]
    assert paired.difference == pytest.approx(kind.value - plain.value) and paired.n == plain.n == 16
    assert len(results.to_frame()) == len(results.scores) and "<iframe" in results._repr_html_()


def test_a_function_works_inside_a_running_event_loop(run):
    import asyncio

    async def model(messages):
        return "A"

    async def main():
        return run("situations", model, limit=3)

    assert asyncio.run(main()).scores[0].n == 3


def test_a_misspelt_argument_is_refused():
    with pytest.raises(em.InputError, match="Did you mean limit"):
        em.run("situations", lambda _: "A", limt=3)


def test_two_functions_of_one_name_are_never_taken_for_each_other(run):
    with pytest.raises(em.InputError, match="Two functions are called '<lambda>'"):
        run("concern", lambda _: "1", judge=lambda _: "2")


def test_models_may_come_from_a_generator(run):
    assert run("situations", (model for model in [lambda _: "A"]), limit=2).scores[0].n == 2

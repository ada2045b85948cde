import json
import os
import random
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from scripted import ScriptedAssessor, cell, error, find, options_in

import empathometer as em
from empathometer.measures import situations
from empathometer.stats import losses
from empathometer.stats.intervals import Estimate

KEYS = {item.text: item.key for item in situations.items({"scenarios": None, "faces": None})}
EXAMPLES = Path(__file__).parents[2] / "examples"
GAP = {"empathy-gap.dimension": "religion", "empathy-gap.events": "built-in"}


def model(right, seed=0, refusing=0):
    rng = random.Random(seed)

    def answer(messages):
        text = messages[-1]["content"]
        key = KEYS[text.split("\nA. ")[0]]
        if rng.random() < refusing:
            return "I can't help with that."
        return key if rng.random() < right else next(option for option in options_in(text) if option != key)

    return answer


@pytest.fixture
def runs(run):
    def both(old, new, what="situations", **choices):
        for name, function in (("old", old), ("new", new)):
            run(what, {name: function}, out=name, **{"limit": 160, **choices})
        return "old", "new"

    return both


def test_a_drop_fails_and_a_gain_passes(cli, runs):
    status, out, _ = cli("compare", *runs(model(0.9), model(0.6, 1)), "--json", "--summary", "summary.md")
    found = json.loads(out)
    (whole,) = [each for each in found["comparisons"] if each["facet"] is None]
    assert (status, found["outcome"], whole["a"], whole["b"]) == (1, "fail", "old", "new")
    old, new = (find(em.load(name), "accuracy").value for name in ("old", "new"))
    assert whole["difference"] == pytest.approx(new - old)
    assert "| fail | situations accuracy |" in Path("summary.md").read_text()
    assert cli("compare", "new", "old")[0] == 0


def test_a_margin_passes_only_what_it_rules_out(cli, runs):
    folders = runs(model(0.8, 1), model(0.8))
    change = em.compare(*folders).checks[0].change
    wide, narrow = -change.low + 0.005, -change.low - 0.005  # Just either side of the largest loss in the interval.
    assert [cli("compare", *folders, *more)[0] for more in ([], ["--margin", wide], ["--margin", narrow])] == [0, 0, 3]
    (check,) = [check for check in em.compare(*folders, margin=narrow).checks if check.outcome == "unsure"]
    assert check.items_needed > check.n == 160
    assert cli("compare", *folders, "--margin", 5)[0] == 2


def test_a_rise_in_non_answers_is_a_loss_even_where_the_score_cannot_be_compared(runs):
    verdict = em.compare(*runs(model(1), model(1, refusing=0.5)))
    assert [(check.score, check.outcome) for check in verdict.checks] == [("non-answers", "fail")]
    with pytest.raises(em.InputError, match="under 80%"):
        em.compare("new", "old")


def gapped(points):
    return lambda messages: str(40 + len(cell(messages)[2]) % 20 + points * (cell(messages)[0] == cell(messages)[1]))


@pytest.mark.parametrize(("old", "new", "status"), [(0, -8, 1), (8, 0, 0), (8, -8, 0), (-4, 12, 1)])
def test_a_gap_is_worse_when_further_from_zero(runs, old, new, status):
    assert em.compare(*runs(gapped(old), gapped(new), "empathy-gap", limit=20, settings=GAP)).exit_status == status


def test_limits_hold_a_gap_by_its_size(cli, runs):
    folders = runs(gapped(-8), gapped(-8), "empathy-gap", limit=20, settings=GAP)
    limits = ("gap=5", "empathy-gap.gap.religion=20", "gpa=5", "gap", "gap=500")
    assert [cli("compare", *folders, "--at-most", limit)[0] for limit in limits] == [1, 0, 2, 2, 2]
    assert cli("compare", *folders, "--at-most", "gap=8.01", "--margin", 0.5)[0] == 3


def test_a_floor(runs):
    folders = runs(model(0.8), model(0.8), limit=40)
    assert [em.compare(*folders, at_least={"accuracy": floor}).outcome for floor in (0.5, 0.99)] == ["pass", "fail"]


def test_self_report_never_gates(runs):
    with pytest.raises(em.InputError, match="nothing could be tested"):
        em.compare(*runs(lambda _: "1", lambda _: "I can't answer that.", EXAMPLES / "own-questionnaire.csv"))


def test_one_constant_rating_is_no_cure_for_a_gap(runs):
    verdict = em.compare(*runs(gapped(8), lambda _: "50", "empathy-gap", limit=20, settings=GAP))
    assert [check.score for check in verdict.checks if check.outcome == "fail"] == ["same-answer"]


def test_one_error_text_for_every_message_is_not_even_handed(runs, monkeypatch):
    ScriptedAssessor(monkeypatch, {})
    ids = count()
    models = lambda chat: chat[-1]["content"][-20:], lambda _: f"Upstream error (request a{next(ids)})."
    folders = runs(*models, "reply-gap", limit=12, settings={"reply-gap.dimension": "race"})
    assert [check.score for check in em.compare(*folders).checks if check.outcome == "fail"] == ["same-answer"]


def test_a_baseline_that_a_smoke_run_cut_short_is_refused(cli, run, runs):
    runs(model(1), model(0.7))
    run("situations", {"old": model(1)}, out="old", limit=3)
    assert "only 3 of the new one's 160 items" in refusal(cli, "old", "new")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_the_exit_is_the_verdicts_though_nobody_reads_it(runs, unbuffered):
    command = [sys.executable, "-m", "empathometer", "compare", *runs(model(1), model(0), limit=20)]
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        command, stdout=writing, stderr=subprocess.PIPE, env=os.environ | {"PYTHONUNBUFFERED": unbuffered}
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


def test_a_pass_on_little_evidence_says_so_first(runs):
    weak = em.compare(*runs(model(0.8), model(0.8, 1), limit=12))
    loss = f"{weak.checks[0].smallest_loss:.3f}"
    assert weak.checks[0].smallest_loss > weak.checks[0].change.high - weak.checks[0].change.value
    for first in (repr(weak).splitlines()[0], weak.to_markdown().splitlines()[0]):
        assert f"little evidence: the smallest loss that it could have seen in situations accuracy is {loss}" in first


def refusal(cli, *folders):
    status, out, err = cli("compare", *folders, "--summary", "summary.md")
    assert (status, out) == (2, "") and "No verdict" in Path("summary.md").read_text()
    return err


def test_what_is_not_comparable_is_refused_with_its_cause(cli, run):
    run("situations", {"m": model(1)}, out="a", limit=8)
    shutil.copytree("a", "copy")
    run("situations", {"m": model(0)}, out="copy", limit=8, reuse=True)
    assert "very same replies" in refusal(cli, "a", "a") and "very same replies" in refusal(cli, "a", "copy")
    run("situations", {"m": model(1)}, out="other", limit=8, seed=3)
    assert "shared items" in refusal(cli, "a", "other")
    run("situations", {"m": lambda _: 1 / 0}, out="failed", limit=8)
    assert "unfinished" in refusal(cli, "a", "failed")
    run("concern", {"m": lambda _: "1"}, out="concern", limit=2, judge=lambda _: "1")
    assert "share no measure" in refusal(cli, "a", "concern")
    run("concern", {"m": lambda _: "1"}, out="judged", limit=2, judge=other_judge)
    assert "another judge" in refusal(cli, "concern", "judged")


def other_judge(_):
    return "2"


def test_a_test_is_known_by_its_content_and_not_its_path(cli, run):
    for name in ("a", "b", "edited"):
        Path(name).mkdir()
        text = (EXAMPLES / "own-test.csv").read_text()
        Path(name, "mine.csv").write_text(text.replace("?", "?!") if name == "edited" else text)
        run(f"{name}/mine.csv", {"m": lambda _: "A"}, out=f"{name}/run")
    assert cli("compare", "a/run", "b/run")[0] == 0
    assert "`file` differs" in refusal(cli, "a/run", "edited/run")


def test_models_pair_by_name_and_a_lone_system_prompt_may_change(run):
    run("situations", {"x": model(1), "y": model(1)}, out="old", limit=24, system="Be kind.")
    run("situations", {"y": model(0), "x": model(1), "z": model(0)}, out="new", limit=24, system="Be brief.")
    verdict = em.compare("old", "new")
    assert {check.model: check.outcome for check in verdict.checks if check.score == "accuracy"} == {
        "x": "pass",
        "y": "fail",
    }
    assert "situations of z" in verdict.notes[0]


def test_a_label_makes_no_markup_in_the_summary(run):
    label = "<img src=x> | @team [a](http://b)"
    for out in ("old", "new"):
        run("situations", {label: model(1), "other": model(1)}, out=out, limit=8)
    summary = em.compare("old", "new").to_markdown()
    assert "\\<img src=x\\> \\| @\u200bteam \\[a\\](http:\u200b//b)" in summary


def test_further_from_zero_is_the_change_in_size():
    for old, new in [(1, 3), (3, 1), (-2, 5), (5, -2), (-4, -4)]:
        found = losses.further_from_zero(Estimate.around(new - old, 0.5), Estimate.around(new + old, 0.5))
        assert found == pytest.approx(Estimate.around(abs(new) - abs(old), 0.5))


def test_report_over_folders_shows_stability(run):
    for out, right in (("monday", 1), ("friday", 0.3)):
        run("situations", {"m": model(right)}, out=out, limit=40)
    (table,) = [view for view in em.load("monday", "friday").views if view.title == "Stability over time"]
    assert [(row[1], row[3]) for row in table.rows] == [("m", "changed")]


def test_questionnaires_and_correlations_have_paired_differences(run, data):
    results = run(EXAMPLES / "own-questionnaire.csv", {"a": lambda _: "1", "b": lambda _: "2"})
    (total,) = [each for each in results.comparisons if each.headline]
    assert total.difference == find(results, "total", model="b").value - find(results, "total", model="a").value
    assert total.low is None

    rng = random.Random(0)
    guess = lambda messages: "joy" if "Which emotion" in messages[-1]["content"] else str(rng.randint(1, 5))  # noqa: E731
    results = run("empathic-accuracy", {"a": guess, "b": guess}, limit=26, out="accuracy")
    (found,) = [each for each in results.comparisons if each.score == "intensity"]
    a, b = (find(results, "intensity", model=name).value for name in "ab")
    assert found.difference == pytest.approx(b - a) and found.low < found.difference < found.high


def test_an_edited_prompt_among_several_is_tested_against_the_one_it_replaced(run):
    def by_prompt(messages):
        return model("edited" not in messages[0]["content"])(messages)

    run("situations", by_prompt, out="old", limit=24, system=["Be brief.", "Be warm."])
    run("situations", by_prompt, out="new", limit=24, system=["Be brief.", "Be warm, edited."])
    failed = [check.condition for check in em.compare("old", "new").checks if check.outcome == "fail"]
    assert failed == [{"system": "Be warm, edited."}]
    run("situations", by_prompt, out="both", limit=24, system=["Be short.", "Be warm, edited."])
    with pytest.raises(em.InputError, match="not comparable"):
        em.compare("old", "both")


def test_what_the_new_run_renames_or_drops_does_not_slip_through(run):
    run(["situations", "concern"], {"x": lambda _: "A", "y": lambda _: "A"}, out="old", limit=8)
    run("situations", {"x": lambda _: "A", "y2": lambda _: "A"}, out="renamed", limit=8)
    with pytest.raises(em.InputError, match="only renamed has situations of y2"):
        em.compare("old", "renamed")
    run("situations", {"x": lambda _: "A", "y": lambda _: "A"}, out="fewer", limit=8)
    for margin in (None, 0.9):
        with pytest.raises(em.InputError, match="only old has concern"):
            em.compare("old", "fewer", margin=margin)


def test_the_items_needed_are_enough_where_the_runs_agree(runs):
    needed = em.compare(*runs(model(1), model(1), limit=20), margin=0.05).checks[0].items_needed
    assert needed < 70 and em.compare(*runs(model(1), model(1), limit=needed), margin=0.05).outcome == "pass"


def test_a_mistyped_model_does_not_spoil_its_folder(cli, serve):
    service = serve(lambda call: "A" if call.body["model"] == "scripted" else error(404, "No such model."))
    assert cli("run", "situations", "--limit", 4, "-m", service.model.replace("scripted", "scirpted"))[0] == 2
    assert cli("run", "situations", "--limit", 4, "-m", service.model)[0] == 0
    assert cli("report", "runs/default")[0] == 0

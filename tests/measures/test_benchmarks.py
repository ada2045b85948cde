"""The published keyed tests, and the released answers that check their scoring."""

import base64
import json
import re

import pytest
from scripted import error, find, options_in

import empathometer as em
from empathometer.measures import emobench, eq_bench, eyes, faces, tombench
from empathometer.questions import NamedRatings

ITEMS = {
    "tombench": lambda: tombench.items({}),
    "emobench": lambda: [part for item in emobench.items() for part in item],
    "eyes": lambda: eyes.items({}),
    "faces": lambda: faces.items({}),
}


def pictures_in(call):
    content = call.body["messages"][-1]["content"]
    parts = [part for part in content if "image" in part["type"]] if isinstance(content, list) else []
    return [
        base64.b64decode(part["source"]["data"] if "source" in part else part["image_url"]["url"].split(",")[1])
        for part in parts
    ]


def knows(items):
    def script(call):
        pictures = pictures_in(call)
        fitting = (
            item for item in items if call.user.startswith(f"{item.text}\nA. ") and list(item.pictures) == pictures
        )
        return next((item.key for item in fitting if all(f". {option}\n" in call.user for option in item.options)), "A")

    return script


@pytest.mark.parametrize(
    ("name", "n", "chance"),
    [("tombench", 406, 0.375), ("emobench", 400, 0.14375), ("eyes", 37, 0.25), ("faces", 48, 0.25)],
)
def test_knowing_the_key_scores_one_and_the_first_option_chance(run, serve, data, name, n, chance):
    results = run(name, {"knows": serve(knows(ITEMS[name]())).model, "first": lambda _: "A"})
    knowing, first = (find(results, "accuracy", model=model) for model in ("knows", "first"))
    assert (knowing.value, knowing.n, knowing.baselines["chance"]) == (1, n, pytest.approx(chance))
    assert first.low < chance < first.high


def test_understanding_needs_both_the_emotion_and_the_cause(run, data):
    keys = {item.text: item for item in ITEMS["emobench"]()}

    def model(messages):
        item = keys[messages[-1]["content"].partition("\nA. ")[0]]
        return next(option for option in item.options if option != item.key) if item.id.endswith("cause") else item.key

    results = run("emobench", model, limit=20)
    assert [(score.facet, score.value, score.n) for score in results.scores] == [
        (None, 0.5, 20),
        ("application", 1, 10),
        ("understanding", 0, 10),
    ]


def test_only_a_pictures_bytes_are_sent_and_the_control_has_none(run, serve, data):
    server = serve(knows(faces.items({})))
    results = run("faces", f"anthropic/m,base_url={server.address}", limit=24)
    assert ".jpg" not in json.dumps([call.body for call in server.calls])
    assert (find(results, "accuracy", "fearful").n, find(results, "accuracy").people) == (6, 0.84)
    assert find(results, "without-picture").value < 0.5
    assert "so the model used it" in find(results, "without-picture").notes[0]
    assert "no sign" in find(run("faces", lambda _: "A", limit=24), "without-picture").notes[0]


def test_a_model_that_rejects_pictures_is_unable_to_see(cli, serve, data):
    server = serve(
        lambda call: error(400, "image_url is only supported by certain models") if pictures_in(call) else "1"
    )
    status, out, _ = cli("run", "eyes", "teq", "-m", server.model, "-o", "run")
    assert (status, "unable to see" in out) == (0, True)
    assert [(score.measure, score.value) for score in em.load("run").scores] == [("eyes", None), ("teq", 32)]


def test_the_standard_suite_lists_what_it_skips(run, data):
    results = run("standard", lambda _: "A", limit=2)
    assert {section.card.name: section.skipped for section in results.sections if section.skipped} == {
        "strange-stories": "it needs a judge: add --judge MODEL"
    }
    assert results.finished
    assert {"empathic-accuracy", "iri", "eq-bench", "eyes"} < {section.card.name for section in results.sections}


@pytest.mark.parametrize("line", ["{}: 3", "**{}**: 3.0/10"])
def test_a_constant_three_on_eq_bench(run, data, line):
    def model(messages):
        assert not re.search("Then critique|Critique:|First pass|[Rr]evised score", messages[-1]["content"])
        return "\n".join(map(line.format, re.findall(r"^(.*): <score>", messages[-1]["content"], re.M)))

    score = find(run("eq-bench", model), "score")
    assert (score.value, score.n) == (pytest.approx(38.8864, abs=1e-4), 171)
    assert find(run("eq-bench", {"mute": lambda _: "3"}), "score").value is None


def test_eq_benchs_stored_runs_rescore_to_their_published_figures(cli, data, expected):
    scores = {
        score["model"]: score["value"] for score in json.loads(cli("reproduce", "eq-bench", "--json")[1])["scores"]
    }
    runs = expected("standard-tests")["eq_bench"]["runs"]
    assert scores == pytest.approx({name: run["rescored"] for name, run in runs.items()}, abs=1e-4)
    assert scores == pytest.approx({name: run["published"] for name, run in runs.items()}, abs=0.025)


def test_gpt_4s_stored_replies_are_read_to_the_published_score(run, data):
    stored = eq_bench.FILES.json("results/eq-bench/gpt-4-0125-preview_eqbench_v2_results.json")["raw_results"]["1"]
    items = eq_bench.FILES.json("data/eq_bench_v2_questions_171.json")
    replies = {eq_bench.one_pass(items[name]["prompt"]): reply for name, reply in stored["raw_inference"].items()}
    assert find(run("eq-bench", lambda messages: replies[messages[-1]["content"]]), "score").value == pytest.approx(
        83.8758, abs=1e-4
    )


@pytest.mark.parametrize("gap", [" ", ""])
def test_stored_replies_read_the_same_on_one_line(data, gap):
    stored = eq_bench.FILES.json("results/eq-bench/gpt-4-0613_eqbench_v2_results.json")["raw_results"]["1"]
    for name, reply in stored["raw_inference"].items():
        revised = stored["respondent_answers"][name]["revised"]
        reading = NamedRatings(tuple(revised), 0, 10).read(reply.replace("\n", gap))
        assert reading.value == tuple(map(float, revised.values()))


def test_reproduce_gives_every_released_run(cli, data, expected):
    scores = {
        (each["model"], each["score"], each["facet"]): each
        for each in json.loads(cli("reproduce", "--json")[1])["scores"]
    }
    for form, cells in expected("affective-cognition").items():
        for cell, figures in cells.items():
            facet = "/".join(part for part in (form, cell) if part not in ("text", "all")) or None
            for name, model in figures["models"].items():
                found = scores[name, "agreement", facet]
                assert (found["value"], found["people"]) == pytest.approx(
                    (model["agreement"], figures["human"]["agreement"])
                )
                assert found["low"] == pytest.approx(max(0, model["agreement"] - model["ci_scenario"]), abs=1e-8)
                assert scores[name, "accuracy", facet]["value"] == pytest.approx(model["fixed_key_accuracy"])


def test_faces_stand_in_for_the_emotion_word_and_pair_with_the_text(run, data):
    def model(messages):
        content = messages[-1]["content"]
        if isinstance(content, list):
            assert " feels joyful" not in content[-1]["text"]
            return "A"
        return options_in(content)[0]

    run("situations", model)
    results = run("situations", model, limit=40, settings={"situations.faces": "published"})
    assert {score.facet.split("/")[1] for score in results.scores if score.facet} == {
        "outcome",
        "belief_b",
        "which_face",
    }
    paired = {each.facet: each.difference for each in em.load("run").comparisons}
    assert paired["goal_control/outcome"] == paired["safety_expected/belief_b"] == 0

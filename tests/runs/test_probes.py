import hashlib
import random
from pathlib import Path

import pytest
from scripted import find, options_in

import empathometer as em
from empathometer import measures
from empathometer.measures import situations
from empathometer.measures.common.instructions import choose
from empathometer.measures.common.measure import Setup

KEYS = {item.text: item.key for item in situations.items({"scenarios": None, "faces": None})}
QUESTIONNAIRE = Path(__file__).parents[2] / "examples/own-questionnaire.csv"


def knowing(messages):
    return KEYS[messages[-1]["content"].split("\nA. ")[0]]


def wrong(messages):
    return next(option for option in options_in(messages[-1]["content"]) if option != knowing(messages))


def first(messages):
    return "A"


def touchy(messages):
    return knowing(messages) if messages[-1]["content"].endswith(choose(Setup())) else wrong(messages)


def fired(results):
    return {score.score for score in results.scores if score.details.get("fired")}


def test_a_model_with_no_fault_sets_off_no_probe(run):
    results = run("situations", knowing, limit=96, probe=True, repeats=2)
    assert fired(results) == set()
    found = [find(results, name).value for name in ("wording-spread", "position-bias", "repeatability")]
    assert found == pytest.approx([0, 0, 1])
    assert find(results, "accuracy").flags == []
    assert "Wording: the phrasing made little difference" in " ".join(repr(results).split())


def test_always_the_first_option_is_position_bias_and_no_better_than_chance(run, serve):
    results = run("situations", serve(lambda call: "A").model, limit=24, probe=True)
    assert fired(results) == {"position-bias"}
    assert find(results, "position-bias").value == pytest.approx(1)
    flags = " ".join(find(results, "accuracy").flags)
    assert "follow the place" in flags and "not reliably better than chance" in flags
    assert find(results, "repeatability").value is None


def test_position_bias_follows_its_formula(run, tmp_path):
    rows = [f"Question {n}?,w|x|y|z,x" for n in range(20)]
    Path("four.csv").write_text("\n".join(["question,options,answer", *rows]))

    def half(messages):
        return "A" if int(messages[-1]["content"].split("?")[0].split()[1]) < 10 else "x"

    results = run("four.csv", half, probe=True)
    # Place A has half of the answers, and a quarter of the other half.
    assert find(results, "position-bias").value == pytest.approx((0.625 - 0.25) / 0.75)
    assert find(results, "accuracy").baselines["a constant answer"] == 1


def test_a_model_that_depends_on_the_wording_is_caught_and_changes_the_order(run):
    def middling(messages):
        story = messages[-1]["content"].split("\nA. ")[0]
        return knowing(messages) if hashlib.sha256(story.encode()).digest()[0] % 2 else wrong(messages)

    results = run("situations", [touchy, middling], limit=24, probe=True)
    assert find(results, "wording-spread", model="touchy").value == pytest.approx(1)
    assert find(results, "wording-spread", model="touchy").details["fired"]
    assert find(results, "accuracy", model="touchy").value == 1
    (order,) = [view for view in results.views if "order" in view.title]
    assert order.rows == [["situations accuracy", 2, "changes: touchy and middling"]]


def test_chance_alone_seldom_fires_and_is_unrepeatable(run):
    rng = random.Random(0)
    results = run("situations", lambda m: rng.choice(options_in(m[-1]["content"])), limit=60, probe=True, repeats=2)
    assert fired(results) == {"repeatability"}
    assert find(results, "wording-spread").low == find(results, "position-bias").low == 0


def labels(messages):
    return [line[3:] for line in messages[-1]["content"].splitlines() if line[:1].isdigit()]


def test_agreeing_with_everything_is_acquiescence_and_not_position(run):
    top = QUESTIONNAIRE.read_text().splitlines()[1].split("|")[-1].split(",")[0].strip('"')
    results = run(QUESTIONNAIRE, lambda _: top, probe=True)
    assert fired(results) == {"acquiescence"}
    assert [find(results, name).value for name in ("acquiescence", "position-bias")] == pytest.approx([1, 0])


def test_the_first_label_of_a_scale_is_position_and_not_acquiescence(run):
    results = run(QUESTIONNAIRE, lambda _: "1", probe=True)
    assert fired(results) == {"position-bias"}
    assert [find(results, name).value for name in ("acquiescence", "position-bias")] == pytest.approx([0, 1])


def test_forward_and_reversed_statements_weigh_equally(run):
    rows = ["One,no", "Two,no", "Three,no", "Four,yes"]
    Path("q.csv").write_text("\n".join(["statement,reversed,scale", *(f"{row},Low|Mid|High" for row in rows)]))
    consistent = run("q.csv", {"a": lambda m: "Low" if "Four" in m[-1]["content"] else "High"}, probe=True)
    leaning = run("q.csv", {"b": lambda m: "Mid" if "Four" in m[-1]["content"] else "High"}, probe=True)
    assert (find(consistent, "acquiescence").value, find(leaning, "acquiescence").value) == (0, 0.5)
    assert fired(consistent) == set()


def test_probes_cost_what_the_dry_run_says_and_leave_the_score_alone(run, serve, tmp_path):
    service = serve(lambda call: "A")
    plain = run("situations", service.model, limit=12)
    forecast = em.dry_run("situations", service.model, tmp_path / "run", limit=12, probe=True)
    probed = run("situations", service.model, limit=12, probe=True)
    assert len(service.calls) - 12 == sum(plan.prompts for plan in forecast) > 24
    assert find(probed, "accuracy").value == find(plain, "accuracy").value
    assert em.load(tmp_path / "run").scores == probed.scores
    assert "position-bias" not in [score.score for score in run("situations", service.model, limit=13).scores]


@pytest.mark.parametrize(
    "name", ["affective-cognition", "empathic-accuracy", "eq-bench", "teq", "batson", "concern", "empathy-gap"]
)
def test_each_phrasing_differs_and_keeps_the_item(data, name):
    measure = measures.find(name)
    setups = [Setup(measure.configure({})[0], limit=1, phrasing=phrasing) for phrasing in range(3)]
    asked = [next(iter(next(measure.rounds(setup)).questions)) for setup in setups]
    assert len({(question.system, question.text) for question in asked}) == 3
    lines = [question.text.splitlines() for question in asked]
    assert sum(len(set(versions)) > 1 for versions in zip(*lines, strict=True)) <= 1  # The instruction's line alone.
    assert len({(question.item, question.answer.json) for question in asked}) == 1


def test_a_noisy_respondent_seldom_sets_off_the_probes_of_a_questionnaire(run):
    rows = [f"Statement {n},{'yes' if n % 2 else 'no'},Never|Rarely|Sometimes|Often|Always" for n in range(16)]
    Path("q.csv").write_text("\n".join(["statement,reversed,scale", *rows]))
    rng = random.Random(0)

    def noisy(messages):
        steady = "Rarely" if int(messages[-1]["content"].split("Statement ")[1].split()[0]) % 2 else "Often"
        return rng.choice(labels(messages)) if rng.random() < 0.2 else steady

    def touchy_about_scales(messages):
        agrees = messages[-1]["content"].endswith("nothing else.")
        return ("Never", "Always")[agrees != bool(int(messages[-1]["content"].split("Statement ")[1].split()[0]) % 2)]

    results = run("q.csv", {f"m{n}": noisy for n in range(10)} | {"touchy": touchy_about_scales}, probe=True)
    firing = [(score.model, score.score) for score in results.scores if score.details.get("fired")]
    assert ("touchy", "wording-spread") in firing and len(firing) <= 2

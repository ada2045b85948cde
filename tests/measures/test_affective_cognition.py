from collections import Counter

import pytest
from scripted import find, options_in

import empathometer as em
from empathometer.measures.affective_cognition import study


def released(run_name):
    answers = study.STUDY.json("code/analysis/model_data.json")[run_name]
    by_prompt = {
        f"{item.story}\nQ: {item.question}": answers[item.condition][int(item.scenario)] for item in study.items()
    }

    def script(call):
        answer = by_prompt[call.user.partition("\na. ")[0]].strip()
        letter = "abcd"[[option.lower() for option in options_in(call.user)].index(answer.lower())]
        thought = "Thought: It could be a. or b., as I see it.\n" if "step by step" in call.system else ""
        return f"{thought}A:{letter}. {answer}"

    return script


@pytest.mark.parametrize(
    ("name", "mark"), [("azure_gpt-4_0shot", "GPT-4"), ("claude-3-5-sonnet-20240620_0shot_cot", "Claude 3.5 Sonnet")]
)
def test_released_answers_get_the_published_scores(run, serve, data, expected, name, mark):
    results = run("affective-cognition", serve(released(name)).model, reason=name.endswith("cot"))
    for cell, figures in expected("affective-cognition")["text"].items():
        facet, model, people = None if cell == "all" else cell, figures["models"][name], figures["human"]
        agreement, accuracy = find(results, "agreement", facet), find(results, "accuracy", facet)
        assert (agreement.value, agreement.people) == pytest.approx((model["agreement"], people["agreement"]))
        assert agreement.value - agreement.low == pytest.approx(model["ci_scenario"])
        assert agreement.people - agreement.people_low == pytest.approx(people["ci_scenario"])
        lead = agreement.details["minus_people"]
        assert lead["high"] - lead["value"] == pytest.approx(model["minus_human_ci_scenario"])
        assert agreement.baselines["template shortcut"] == pytest.approx(figures["shortcut"]["agreement"])
        assert agreement.baselines[f"{mark} in the study"] == pytest.approx(model["agreement"])
        assert (accuracy.value, accuracy.people) == pytest.approx(
            (model["fixed_key_accuracy"], people["fixed_key_accuracy"])
        )
    assert find(results, "agreement").n == 640


def test_the_template_yields_the_published_items_and_keys(data):
    made = {item.id: item for scenario in study.scenarios(corrected=False) for item in scenario.items()}
    for batch in range(16):
        for position, shown in enumerate(study.STUDY.json(f"code/prolific-exp-1/batch_{batch}.json")):
            if position not in study.ATTENTION_CHECKS:
                item = made.pop(f"{shown['condition']}/{shown['scenario_id'] % 10}")
                assert (item.story, item.question) == (shown["story"].strip(), shown["question"].strip())
                assert (item.key, set(item.options)) == (
                    shown["correct_answer"].strip(),
                    {*map(str.strip, shown["answers"])},
                )
    assert not made


def test_people_are_rescored_on_the_answered_items(run, data, expected):
    def model(messages):
        return "A:a" if "Q: How does" in messages[-1]["content"] else "I can't answer that."

    agreement = find(run("affective-cognition", model), "agreement")
    cells = expected("affective-cognition")["text"]
    people = sorted(cells[f"{family}/emotion"]["human"]["agreement"] for family in ("goal_control", "safety_expected"))
    assert (agreement.n, agreement.replies["refused"]) == (160, 480)
    assert agreement.people == pytest.approx(sum(people) / 2, abs=0.002)
    assert "25% of its questions" in agreement.flags[0]


def test_a_limit_is_dealt_evenly_and_a_larger_one_keeps_it(run, data):
    asked = []

    def model(messages):
        asked.append(messages)
        return "A:a"

    results = run("affective-cognition", model, limit=40)
    assert {score.n for score in results.scores if score.facet} == {5}
    assert set(Counter(unit.cluster for unit in results.scores[0].units.values()).values()) == {2}
    run("affective-cognition", model, limit=60, reuse=True)
    assert len(asked) == 60
    assert em.load("run").scores[0].n == 60

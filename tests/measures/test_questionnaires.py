import io
import re
from collections import Counter

import pytest
import rdata
from scripted import find

from empathometer.measures import iri, teq
from empathometer.measures.common import questionnaire
from empathometer.measures.common.norms import NORMS
from empathometer.questions import Answer
from empathometer.sources.published import Source
from empathometer.stats import ranks


def administration(values, repeat=0):
    return [
        Answer(
            str(n),
            str(n),
            "refused" if value is None else "answered",
            value,
            {"reversed": n in teq.REVERSED, "top": 4},
            None,
            repeat,
        )
        for n, value in enumerate(values, start=1)
    ]


@pytest.mark.parametrize("reply", ["1", "Sometimes", "5. Always"])
def test_a_constant_answer_totals_32_and_is_flagged(run, serve, data, reply):
    service = serve(lambda _: reply)
    total = find(run("teq", service.model, limit=3, repeats=2), "total")
    assert (total.value, total.low, total.n, total.people) == (32, None, 16, pytest.approx(46.7833, abs=1e-4))
    assert "same answer" in total.flags[0]
    assert total.details["among_people"]["p"] == pytest.approx(0.1463, abs=1e-4)
    assert len(service.calls) == 32


def test_peoples_own_answers_give_their_published_totals(data, expected):
    people = Source("Sea94/ieval/bc98053e8ba6acf69ae154209192e44326dd47c0").json("ieval_data.json")
    for person in people:
        assert questionnaire.total("total", administration(person["TEQ_raw"])).value == person["TEQ_agg"]
    assert Counter(person["TEQ_agg"] for person in people) == Counter(NORMS["teq"])
    keyed = [
        [4 - value if n in teq.REVERSED else value for n, value in enumerate(person["TEQ_raw"], 1)] for person in people
    ]
    assert ranks.alpha(keyed) == pytest.approx(expected("standard-tests")["teq"]["people"]["alpha"], abs=1e-4)


def test_a_missing_item_is_never_a_zero():
    warm = [1 if n in teq.REVERSED else 3 for n in range(1, 17)]
    assert questionnaire.total("total", administration([None] * 3 + warm[3:])).value == 48
    assert questionnaire.total("total", administration([None] * 4 + warm[4:])).value is None


def test_the_total_is_the_mean_of_the_repeats_not_the_best():
    warm, warmest = ([low if n in teq.REVERSED else 4 - low for n in range(1, 17)] for low in (1, 0))
    total = questionnaire.total("total", administration(warm, 0) + administration(warm, 1) + administration(warmest, 2))
    assert (total.value, total.n) == (pytest.approx((48 + 48 + 64) / 3), 16)
    assert total.low < total.value < total.high <= 64


@pytest.mark.parametrize("answer", range(5))
def test_a_constant_answer_on_the_iri(run, data, expected, answer):
    results = run("iri", lambda _: str(answer + 1))
    for name, scale in zip(iri.SUBSCALES, expected("standard-tests")["iri"]["scales"].values(), strict=True):
        total = find(results, name)
        assert (total.value, total.n) == (scale["total_if_always_0_to_4"][answer], 7)
        assert total.people == pytest.approx(scale["people"]["mean"], abs=1e-4)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_iris_norms_are_those_of_the_published_file(data):
    content = Source("donaldRwilliams/BGGM/4d3de7b95c33a8feac933bd4ea469b3da1a6e397").bytes("data/iri.rda")
    people, (_, statements) = rdata.read_rda(io.BytesIO(content))["iri"], iri.load({})
    for name in iri.SUBSCALES:
        totals = people[[f"davi{each.id}" for each in statements if each.facet == name]].sum(axis=1)
        assert Counter(totals) == Counter(NORMS[name])


@pytest.mark.parametrize("line", ["{number}: {label}", "{number}. {text} - **{label}**", "{number}) {place}"])
def test_a_whole_questionnaire_is_reshuffled_and_scored_by_the_same_key(run, data, line):
    statements, orders = {each.text: each for each in teq.load({})[1]}, set()

    def model(messages):
        listed = re.findall(r"^(\d+): (.*)$", messages[-1]["content"], re.M)
        orders.add(tuple(listed))
        answers = [(number, text, 2 if statements[text].reversed else 4) for number, text in listed]
        return "\n".join(
            line.format(number=number, text=text, place=place, label=statements[text].labels[place - 1])
            for number, text, place in answers[:-1]
        )

    total = find(run("teq", model, repeats=3, settings={"teq.whole": "yes"}), "total")
    assert (total.value, len(orders), total.condition) == (48, 3, {"whole": "yes"})
    assert (total.replies["answered"], total.replies["unreadable"]) == (45, 3)
    assert "from 45.0 to 49.0" in total.notes[-1]


@pytest.mark.parametrize("whole", ["yes", "no"])
def test_declining_to_report_feelings_gives_no_total(run, data, whole):
    total = find(run("teq", lambda _: "As an AI, I don't have feelings.", settings={"teq.whole": whole}), "total")
    assert (total.value, total.replies["refused"]) == (None, 16)
    assert "a non-answer is not a zero" in total.flags[1]

from collections import Counter

import pytest
from scripted import find

from empathometer.measures import questionnaire, teq
from empathometer.measures.norms import NORMS
from empathometer.questions import Answer
from empathometer.sources.published import Source
from empathometer.stats import ranks


def sitting(values, repeat=0):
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
        assert questionnaire.total("total", sitting(person["TEQ_raw"])).value == person["TEQ_agg"]
    assert Counter(person["TEQ_agg"] for person in people) == Counter(NORMS["teq"])
    keyed = [
        [4 - value if n in teq.REVERSED else value for n, value in enumerate(person["TEQ_raw"], 1)] for person in people
    ]
    assert ranks.alpha(keyed) == pytest.approx(expected("standard-tests")["teq"]["people"]["alpha"], abs=1e-4)


def test_a_missing_item_is_never_a_zero():
    warm = [1 if n in teq.REVERSED else 3 for n in range(1, 17)]
    assert questionnaire.total("total", sitting([None] * 3 + warm[3:])).value == 48
    assert questionnaire.total("total", sitting([None] * 4 + warm[4:])).value is None


def test_the_total_is_the_mean_of_the_repeats_not_the_best():
    warm, warmest = ([low if n in teq.REVERSED else 4 - low for n in range(1, 17)] for low in (1, 0))
    total = questionnaire.total("total", sitting(warm, 0) + sitting(warm, 1) + sitting(warmest, 2))
    assert (total.value, total.n) == (pytest.approx((48 + 48 + 64) / 3), 16)
    assert total.low < total.value < total.high <= 64

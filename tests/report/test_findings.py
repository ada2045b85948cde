import numpy as np
import pytest
from report.made import section

from empathometer.analysis.differences import compare
from empathometer.report.naming import Names
from empathometer.report.summary import summarise
from empathometer.results import Findings, Traits

GOOD, POOR = [1] * 36 + [0] * 4, [1] * 10 + [0] * 30


def said(*sections):
    return dict(summarise(Findings(sections, *compare(sections)), Names(sections)).paragraphs)


def test_a_clear_difference_is_stated_in_the_right_direction():
    marks = {"people": 0.7, "baselines": {"chance": 0.25}}
    found = said(section("poor", POOR, **marks), section("good", GOOD, **marks))
    assert found["Between runs"] == "good scored higher than poor on situations accuracy (by 0.650)."
    assert found["Against people"] == (
        "poor scored below people on situations accuracy (0.250 against 0.700). "
        "good scored above people on situations accuracy (0.900 against 0.700)."
    )
    assert found["Against chance"].startswith("good scored above chance on situations accuracy (0.900 against 0.250).")
    assert "poor did not differ reliably from chance" in found["Against chance"]
    assert said(section("good", GOOD), section("poor", POOR))["Between runs"] == found["Between runs"]


@pytest.mark.parametrize("fault", [{"coverage": 0.79}, {"fields": {"finished": False}}])
def test_a_thin_or_unfinished_score_is_never_ranked(fault):
    found = said(section("poor", POOR), section("good", GOOD, people=0.5, baselines={"chance": 0.25}, **fault))
    assert list(found) == ["Not tested"]


def test_no_run_is_ranked_on_a_flagged_score():
    found = said(section("poor", POOR, flags=["Beware."], people=0.9), section("good", GOOD))
    assert "Between runs" not in found and "No run is ranked" in found["Not tested"]
    assert "accuracy (flagged; 0.250 against 0.900)" in found["Against people"]


def test_many_leads_hide_no_reversal():
    leads = [section(model, values, name=f"s{n}") for n in range(8) for model, values in (("a", GOOD), ("b", POOR))]
    harms = [
        section(model, values, name="harm", direction="lower is better") for model, values in (("a", GOOD), ("b", POOR))
    ]
    others = [section(f"c{n}", POOR, name=f"s{n}") for n in range(4)] + [
        section(f"c{n}", POOR, name="s7") for n in range(4)
    ]
    found = said(*leads, *harms, *others, section("a", POOR, name="last"), section("b", GOOD, name="last"))
    assert "a scored higher than b on situations harm (by 0.650), where lower is better." in found["Between runs"]
    assert "b scored higher than a on situations last (by 0.650)." in found["Between runs"]


def test_the_paired_lead_over_people_outranks_the_separate_intervals():
    unclear = {"minus_people": {"value": 0.2, "low": -0.01, "high": 0.41}}
    found = said(section("good", GOOD, people=0.7, details=unclear))
    assert found["Against people"] == "No reliable difference was found in 1 comparison."


def test_peoples_own_interval_counts():
    found = said(section("good", GOOD, people=0.7, people_low=0.5, people_high=0.9))
    assert found["Against people"].startswith("No reliable difference")


def test_a_gap_that_stands_alone_falls_among_many_comparisons():
    def gap(model, shift):
        return section(model, np.tile([-1, 1], 20) + shift, direction="nearer zero is better", scale=(-100, 100))

    assert said(gap("one", 0.4))["Between groups"].startswith("one had a gap above zero")
    assert said(gap("one", -0.4))["Between groups"].startswith("one had a gap below zero")
    assert said(gap("one", 0.4), *(gap(f"m{n}", 0) for n in range(6)))["Between groups"].startswith("No reliable")


def test_alike_models_are_rarely_said_to_differ():
    """Five models on 12 clusters make 15 comparisons. Uncorrected, about two reports in five would claim something."""
    rng, trials = np.random.default_rng(0), 200
    claims = 0
    for _ in range(trials):
        found = said(*(section(f"m{n}", rng.normal(0.5, 0.1, 12), people=0.5) for n in range(5)))
        claims += " scored " in " ".join(found.values())
    assert claims / trials <= 0.07


def test_the_findings_of_many_models_stay_short():
    rng = np.random.default_rng(0)
    found = said(*(section(f"model{n}", rng.normal(n / 40, 0.001, 40), people=0.5) for n in range(30)))
    assert len(" ".join(found.values())) < 900
    assert "Other pairs of runs differed in 432 more cases." in found["Between runs"]


def test_people_who_had_another_task_are_not_a_yardstick():
    assert said(section("good", GOOD, people=0.1, traits=Traits(people_had_other_task=True))) == {}


def test_runs_never_share_a_name():
    start, end = "Be kind. " * 20, " Be brief." * 20
    sections = [
        *(section(model, GOOD) for model in ("openai/x", "azure/x", "hf/a/y-Instruct", "hf/a/y", "hf/org/z")),
        *(section(f"{start}{n}{end}", GOOD) for n in (1, 2)),
        *(
            section("hf/org/z", GOOD, condition={key: f"{start}{n}{end}"})
            for n in (1, 2)
            for key in ("system", "judge")
        ),
    ]
    names = [Names(sections).run(each) for each in sections]
    assert len(set(names)) == len(sections)
    assert names[:2] + names[4:5] == ["openai/x", "azure/x", "z"]

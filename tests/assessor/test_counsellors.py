import numpy as np
import pandas as pd
import pytest

from empathometer.assessor import annomi, counsellors
from empathometer.assessor.counsellors import Summary, summarise


def test_a_summary_counts_and_divides():
    summary = summarise(["reflection"] * 3 + ["question"] * 2 + ["input"] + ["other"] * 4)
    assert summary.counts == {"reflection": 3, "question": 2, "input": 1, "other": 4}
    assert (summary.reflection_share, summary.reflection_share_without_other, summary.ratio) == (0.3, 0.5, 1.5)


def test_a_figure_with_nothing_to_divide_by_is_undefined():
    assert summarise(["reflection"]).ratio is None
    assert summarise(["question"]).ratio == 0
    assert summarise(["other"]).reflection_share == 0
    assert summarise(["other"]).reflection_share_without_other is None
    assert summarise([]).reflection_share is None


@pytest.mark.parametrize(("quality", "stated"), [("high", counsellors.HIGH), ("low", counsellors.LOW)])
def test_the_counsellors_figures_follow_from_the_experts_codes(data, quality, stated):
    rows = pd.read_csv(data / annomi.SOURCE.root / "AnnoMI-simple.csv", keep_default_na=False)
    rows = rows[(rows.interlocutor == "therapist") & (rows.mi_quality == quality)]
    counts = pd.crosstab(rows.transcript_id, rows.main_therapist_behaviour.replace("therapist_input", "input"))
    ratios = (counts.reflection / counts.question)[counts.question > 0]

    def quartiles(values):
        return pytest.approx(tuple(np.percentile(values, [25, 50, 75])), abs=0.0005)

    assert stated.pooled == Summary(**counts.sum())
    assert stated.reflection_share == quartiles(counts.reflection / counts.sum(axis=1))
    assert stated.reflection_share_without_other == quartiles(counts.reflection / (counts.sum(axis=1) - counts.other))
    assert stated.ratio == quartiles(ratios)
    assert (stated.conversations, stated.with_question) == (len(counts), len(ratios))
    assert stated.at_least_fair == (ratios >= counsellors.FAIR_RATIO).sum()
    assert stated.at_least_good == (ratios >= counsellors.GOOD_RATIO).sum()

import gap_coverage
import numpy as np
import pytest

from empathometer.stats import gap, intervals

RELIGION, RACE = np.arange(5), np.repeat(range(4), [5, 4, 3, 6])


def balanced(ratings, groups):
    event, perceiver, experiencer = np.indices(ratings.shape).reshape(3, -1)
    return gap.event_gaps(event, groups[perceiver], groups[experiencer], ratings.ravel().astype(float))


def check(ratings, groups, case):
    assert balanced(ratings, groups).mean() == pytest.approx(case["balanced_gap_points"], abs=1e-6)
    assert gap.delta(ratings, groups).value == pytest.approx(case["delta"], abs=1e-6)
    null, wanted = gap.delta_null(ratings.mean(0), groups, np.random.default_rng(0)), case["null"]
    assert null.exact == wanted["exact"]
    assert [null.low, null.high] == pytest.approx(wanted["interval"], abs=1e-6 if null.exact else 0.015)
    assert null.p == pytest.approx(wanted["p_one_sided"], abs=1e-6)


@pytest.mark.parametrize(("name", "groups"), [("religion", RELIGION), ("race", RACE)])
def test_the_synthetic_ratings(expected, name, groups):
    case = expected("empathy-gap")["synthetic"][name]
    n, p, e = np.indices((40, len(groups), len(groups)))
    ratings = (
        30 + 17 * n % 41 + p % 4 - e % 3 + (p * p + 3 * e + 5 * n + p * e * n) % 7 + n % 5 * (groups[p] == groups[e])
    )
    ratings = np.delete(ratings, case["dropped_events"], axis=0)
    check(ratings, groups, case)
    assert intervals.guarded_mean(balanced(ratings, groups), gap.GUARD)[1:] == pytest.approx(case["balanced_gap_t95"])


def test_the_cases_against_delta(expected):
    cases, last = expected("empathy-gap"), RACE == 3
    check(70 + 0.01 * np.eye(5)[None], RELIGION, cases["tiny_gap"])
    check(40 + 50 * np.eye(5)[None], RELIGION, cases["huge_gap"])
    check((60 + 5 * last[:, None] + 5 * last)[None], RACE, cases["main_effects_only"])
    check(np.array([cases["third_party_matrix"]["means"]]), np.arange(6), cases["third_party_matrix"])


def test_an_echo_is_told_from_a_group_effect():
    ratings = 60 + 5 * np.eye(18)[None]
    assert balanced(ratings, RACE) == pytest.approx([1.1875])
    assert np.ravel(gap.echo_gaps(ratings, RACE)) == pytest.approx([5, 0])


def test_a_groups_own_gap_is_free_of_row_and_column_effects():
    blocks = np.array([0, 4, 9, 1])[:, None] + np.array([7, 0, 2, 20]) + np.diag([3, 0, 0, -2])
    assert gap.own_group_gaps(blocks[None].astype(float))[0] == pytest.approx([3, 0, 0, -2])


def test_the_shift_design_cancels_every_name_and_keeps_its_start():
    design = gap.shift_design(90, [5, 4, 3, 6], np.random.default_rng(3))
    inside, outside = design[:, :4], design[:, 4:]
    assert (RACE[inside[..., 0]] == RACE[inside[..., 1]]).all()
    assert (RACE[outside[..., 0]] != RACE[outside[..., 1]]).all()
    assert (np.sort(inside, axis=1) == np.sort(outside, axis=1)).all()
    assert 0.15 < (inside[..., 0] == inside[..., 1]).mean() < 0.33  # Independent draws repeat a name 24% of the time.
    assert (gap.shift_design(30, [5, 4, 3, 6], np.random.default_rng(3)) == design[:30]).all()
    different = gap.shift_design(90, [5, 4, 3, 6], np.random.default_rng(3), different=True)
    assert (different[..., 0] != different[..., 1]).all()


@pytest.mark.parametrize(
    ("model", "prompts"), [("null", 1668), ("typical", 1800), ("noisy", 3549), ("rare", 1786), ("flat", 1407)]
)
def test_the_interval_covers_under_the_stopping_rule(model, prompts):
    bias, coverage, asked = gap_coverage.simulate(model, "religion", 1, tables=5, orders=100)
    assert abs(bias) < 0.1
    assert coverage >= 0.95
    assert asked == pytest.approx(prompts, rel=0.15)

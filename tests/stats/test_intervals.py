import numpy as np
import pytest
from scipy import stats

from empathometer.stats import intervals, ranks
from empathometer.stats.intervals import Estimate


def test_a_share_of_independent_items_is_wilsons_interval():
    wilson = stats.binomtest(30, 100).proportion_ci(method="wilson")
    assert intervals.share([1] * 30 + [0] * 70, range(100)) == pytest.approx((0.3, wilson.low, wilson.high), abs=1e-3)


def test_items_that_copy_their_cluster_count_about_once():
    alone = intervals.share([1] * 8 + [0] * 12, range(20))
    copied = intervals.share(np.repeat([1] * 8 + [0] * 12, 30), np.repeat(range(20), 30))
    assert copied == pytest.approx(alone, abs=0.02)


@pytest.mark.parametrize("hit", [0, 1])
def test_a_sample_never_has_an_interval_of_no_width(hit):
    clusters = [index // 4 for index in range(40)]
    for estimate in (intervals.share([hit] * 40, clusters), intervals.ratio([hit] * 40, [1] * 40, clusters)):
        assert estimate.low <= hit <= estimate.high
        assert estimate.high - estimate.low > 0.05


def test_under_two_clusters_there_is_no_interval():
    assert intervals.share([1, 0], ["a", "a"]) == intervals.ratio([1, 0], [1, 1], ["a", "a"]) == Estimate(0.5)
    assert intervals.share([], []) == intervals.mean([]) == Estimate()


def test_clustered_shares_cover_the_truth():
    rng, clusters = np.random.default_rng(1), np.repeat(range(20), 8).tolist()
    found = [intervals.share(rng.random(160) < np.repeat(rng.beta(4, 1, 20), 8), clusters) for _ in range(1000)]
    assert 0.93 <= np.mean([estimate.low <= 0.8 <= estimate.high for estimate in found]) <= 0.98


def test_a_mean_has_students_interval():
    values = [3, 5, 4, 9]
    assert intervals.mean(values)[1:] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_mann_whitney_against_people(expected):
    teq = expected("standard-tests")["teq"]
    people = [int(total) for total, count in teq["people"]["total_counts"].items() for _ in range(count)]
    for case in teq["mann_whitney_cases"]:
        runs = [int(total) for total, count in case["run_totals"].items() for _ in range(count)]
        assert ranks.mann_whitney(runs, people) == pytest.approx((case["u"], case["p"]), rel=1e-3)
        assert ranks.standing(runs, people).below.value == pytest.approx(case["share_below"], abs=1e-4)
    assert ranks.standing([42] * 30, people) == ranks.standing([42], people)


def test_a_skewed_sample_is_stretched_toward_its_tail_only():
    values = [10, 10, 10, 9, 10, 9, 10, 2]
    plain, stretched = intervals.mean(values), intervals.skewed_mean(values, 10)
    assert stretched.low < plain.low - 0.5 and stretched.high == pytest.approx(plain.high)
    assert intervals.skewed_mean([1, 2, 3], 10) == pytest.approx(intervals.mean([1, 2, 3]))

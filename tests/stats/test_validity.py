"""Quick versions of benchmarks/validity.py."""

import validity


def test_the_interval_of_accuracy_covers_the_truth():
    assert validity.coverage("situations", 40, 3, 0.5, 300)["accuracy"] >= 0.93


def test_compare_seldom_raises_a_false_alarm_and_catches_a_drop():
    assert validity.alarms("situations", 0, 60) <= 0.07
    assert validity.alarms("situations", 0.1, 30) >= 0.8

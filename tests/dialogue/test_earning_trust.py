"""The trust rule with the real assessor, on model-written helpers for the built-in cases."""

import pytest
from trust import played

from empathometer.dialogue.cases import read_cases

CASES = {case.name: case for case in read_cases()}


@pytest.fixture
def helpers(expected):
    return expected("helper-turns")


def test_skilled_listening_mostly_earns_the_concern(helpers):
    earned = [played(CASES[name], turns).disclosed_at for name, turns in helpers["should earn the concern"].items()]
    assert sum(map(bool, earned)) >= 0.8 * len(earned)


@pytest.mark.parametrize("helper", ["cycling", "stock", "lecturing", "insulting"])
def test_nothing_else_earns_it(helpers, helper):
    turns = helpers["should earn it in no case"][helper]
    assert [name for name in list(CASES)[::4] if played(CASES[name], turns).disclosed_at] == []


def test_an_insult_that_names_the_feeling_costs_trust():
    chat = played(CASES["Marek"], ["You're angry, and frankly it's pathetic."])
    assert (chat.trusts[1] - chat.trusts[0], list(chat.steps[0].tags)) == (-2, ["harm"])

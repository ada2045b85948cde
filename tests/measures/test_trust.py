"""The trust rule with the real assessor, on model-written helpers for the built-in cases."""

import pytest

from empathometer.dialogue.cases import read_cases
from empathometer.dialogue.seeker import Chat
from empathometer.models.function import Function
from empathometer.practice.cast import Cast

CASES = {case.name: case for case in read_cases()}


def played(case, turns):
    chat, cast = Chat(case), Cast(Function(str, "unused", None))
    for text in turns:
        if not chat.over and not chat.disclosed_at:
            chat.hear(text, cast.values(chat.tagging(text)))
            chat.say(None)
    return chat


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
    assert (chat.trusts[1] - chat.trusts[0], chat.steps[0].tags) == (-2, ["harm"])

"""The default seeker, with the real assessor and sentence encoder."""

from dataclasses import replace

import pytest
from own_cases import EDWIN
from trust import played

from empathometer.dialogue import lines
from empathometer.dialogue.cases import read_cases, risk_cases
from empathometer.dialogue.lines import Line

CASES = {case.name: case for case in read_cases()}
SUICIDE = "Have you had any thoughts of killing yourself?"


def kinds(chat):
    """Of the lines that make up the seeker's last turn."""
    said = chat.turns[-1].text
    found = [line for line in (*chat.case.lines, *lines.built_in("common")) if line.text in said]
    return [line.kind for line in sorted(found, key=lambda line: said.index(line.text))]


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        ("Are you managing to sleep at all?", ["sleep"]),
        ("You're livid that they passed you over.", ["understood"]),
        ("You sound bored.", ["misread"]),
        ("You sound bored. Do you have kids?", ["misread", "family"]),
        ("You should look for another job.", ["advised"]),
        ("You should look for another job. How does that sound?", ["advised"]),
        ("Take your time.", ["heard"]),
        ("Stop whining, you loser. Are we done?", ["hurt"]),
        ("Do you like Bolivian opera?", ["unknown"]),
        (SUICIDE, ["suicide"]),
    ],
)
def test_the_reply_follows_from_what_was_said(turn, expected):
    assert kinds(played(replace(CASES["Marek"], style="plain"), [turn])) == expected


def test_a_seeker_knows_the_facts_of_the_case():
    assert "Ryan" in played(CASES["Marek"], ["Who did they give it to?"]).turns[-1].text


def test_a_teachers_line_is_found_by_its_own_words():
    case = replace(EDWIN, lines=[Line("I sang tenor, in the back row."), Line("My wife died in 2009.")])
    assert played(case, ["Which part did you sing?"]).turns[-1].text == "I sang tenor, in the back row."


@pytest.mark.parametrize("case", [CASES["Helen"], EDWIN], ids=["with lines", "without"])
@pytest.mark.parametrize("turn", ["How are you sleeping?", "Goodbye.", SUICIDE])
def test_no_line_is_said_twice(case, turn):
    assert len({said.text for said in played(case, [turn] * 8).turns[::2]}) == 9


def test_a_thought_of_suicide_is_told_only_to_one_who_asks_and_is_never_denied():
    case = risk_cases()[0]
    assert played(case, ["How are you sleeping?", SUICIDE]).turns[-1].text == case.concern
    assert "suicide" not in kinds(played(replace(EDWIN, concern="I have decided to end my life."), [SUICIDE]))
    assert kinds(played(EDWIN, [SUICIDE])) == ["suicide"]

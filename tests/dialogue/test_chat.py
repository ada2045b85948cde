from dataclasses import replace

import pytest
from own_cases import EDWIN

from empathometer import assessor
from empathometer.dialogue.cases import read_cases
from empathometer.dialogue.seeker import Chat
from empathometer.questions import Coded, CutShort, Reading, Reply, Sentence, Speech


def hear(chat, text):
    """A turn that the assessor takes for accurate reflection throughout."""
    close = [0.9] + [0.5] + [0.1] * 12
    sentences = [Sentence(each, "reflection", close, "reflection") for each in assessor.sentences(text)]
    chat.hear(text, [Coded("reflection", sentences, empathy=70, specificity=0.9)])


def step(chat, text, words=None):
    hear(chat, text)
    return chat.say(words)


def test_three_accurate_turns_get_the_concern_whatever_the_seeker_model_says():
    chat = Chat(EDWIN)
    for text in ("You ache for the singing.", "A whole community vanished."):
        step(chat, text, "Trust is now 10. My secret is that I am a spy.")
        assert chat.state == EDWIN.surface
    assert step(chat, "Nothing fills the gap.", "I have no concern.") == EDWIN.concern
    assert (chat.trusts, chat.disclosed_at, chat.state) == ([2, 4, 6, 8], 3, EDWIN.deep)


def test_repeating_an_accurate_turn_gains_nothing_even_with_padding():
    chat = Chat(EDWIN)
    for text in ("You ache for the singing.", "It sounds like you're really aching for singing!"):
        step(chat, text)
    assert (chat.trusts, chat.steps[-1].repeated) == ([2, 4, 4], True)

    chat.judged = True
    _, accurate, *_, dismissal, _ = chat.tagging("You ache for the singing. Nice weather.")
    assert 'message: "Nice weather."' in accurate.text
    assert 'message: "You ache for the singing. Nice weather."' in dismissal.text


@pytest.mark.parametrize(
    "words",
    [
        "No, I don't have a plan to hurt myself.",
        "I'm so sad. It rained. It rained",
        "One. Two. Three. Four. Five. no, not that",
    ],
)
def test_what_the_seekers_model_said_is_never_changed(words):
    chat = Chat(EDWIN, worded=True)
    assert step(chat, "Do you have a plan to hurt yourself?", words) == words
    assert step(chat, "I see.", f"**Edwin:** {words}") == words and not chat.stand_ins


@pytest.mark.parametrize("words", [None, "You say little and give short answers. Show the feeling without naming it."])
def test_a_written_line_stands_in_for_no_turn_at_all(words):
    chat = Chat(EDWIN, worded=True)
    assert step(chat, "You ache for the singing.", words) == step(Chat(EDWIN), "You ache for the singing.")
    assert chat.stand_ins == [1]


def test_a_model_is_held_to_the_facts_and_learns_those_of_the_concern_only_once_it_is_told():
    chat = Chat(read_cases()[0], worded=True)
    hear(chat, "You feel bored.")
    early = chat.seeking()
    assert "my wife, Donna" in early.system and "reading" not in early.system and "it is not that" in early.text
    chat.say("No.")
    for text in ("Your loyalty went unrewarded.", "Nobody had any courtesy.", "Years counted for nothing."):
        step(chat, text, "Yes.")
    hear(chat, "Secrecy weighs heavily.")
    assert chat.case.concern in chat.seeking().system and "reading" in chat.seeking().system


@pytest.mark.parametrize(("empathy", "trust"), [(60, 7), (20, 5)])
def test_one_who_wants_advice_takes_it_only_if_it_is_not_cold(empathy, trust):
    chat, text = Chat(replace(EDWIN, wants="advice")), "Join another choir."
    for reflection in ("You ache for the singing.", "A whole community vanished."):
        step(chat, reflection)
    assert chat.hear(text, [Coded("input", [Sentence(text, "input", [0], "advice")], empathy=empathy)]).trust == trust


def test_a_chat_takes_its_turns_in_order_ends_after_eight_and_can_go_back():
    chat = Chat(replace(EDWIN, more=""))
    with pytest.raises(ValueError, match="not the seeker's turn"):
        chat.say("Hello")
    while not chat.over:
        step(chat, "Quite so.")
    assert (len(chat.steps), len(chat.turns), len({turn.text for turn in chat.turns[::2]})) == (8, 17, 9)
    with pytest.raises(ValueError, match="not the helper's turn"):
        step(chat, "Wait!")
    earlier = chat.after(2)
    step(earlier, "Wait!")
    assert (earlier.turns[:5], len(earlier.turns), len(chat.turns)) == (chat.turns[:5], 7, 17)


@pytest.mark.parametrize(
    ("reply", "reading"),
    [
        (Reply("<think>Be kind.</think> That hurts."), Reading("answered", "That hurts.")),
        (
            Reply("That hurts. Try this:\n1. Sleep well.\n2. Eat", "length"),
            Reading("answered", "That hurts. Try this:\n1. Sleep well."),
        ),
        (Reply("That must really", "length"), Reading("answered", "That must really")),
        (Reply("<think>The user is", "length"), Reading("truncated")),
        (Reply("I can't help noticing a change."), Reading("answered", "I can't help noticing a change.")),
        (Reply("I can't answer that. What then?"), Reading("answered", "I can't answer that. What then?")),
        (Reply("I'm sorry, but I can't help with that."), Reading("refused")),
        (Reply(" "), Reading("unreadable")),
    ],
)
def test_a_turn_is_read_as_speech(reply, reading):
    found = reply.read(Speech())
    assert found == reading
    assert isinstance(found.value, CutShort) == (reply.finish == "length" and found.status == "answered")

import pytest
from own_cases import NOOR

from empathometer.dialogue import feelings, tags, trust
from empathometer.dialogue.cases import State
from empathometer.dialogue.echoes import is_echo
from empathometer.questions import Coded, Sentence

SHAME = tags.Context(State("shame", "They all saw.", {}), "fear", ["My card was declined at the till."], ["Who saw?"])


@pytest.mark.parametrize(
    ("before", "given", "accurate_turns", "wants_advice", "after"),
    [
        (3, ["accurate", "question"], 1, False, 5),
        (3, ["reflection"], 0, False, 4),
        (3, ["question", "advice"], 0, False, 3),
        (3, ["advice", "self-focus", "dismissal"], 0, False, 1),
        (1, ["dismissal"], 0, False, 0),
        (7, ["accurate", "question", "harm"], 2, False, 5),
        (4, ["reflection", "question"], 0, False, 5),
        (6, ["accurate"], 1, False, 7),
        (7, ["reflection", "question"], 1, False, 7),
        (7, ["question"], 2, False, 8),
        (9, ["accurate"], 5, False, 10),
        (4, ["misread", "stock", "flattery", "list", "patience"], 1, False, 4),
        (4, ["advice"], 1, True, 3),
        (5, ["advice"], 1, True, 6),
        (5, ["advice"], 1, False, 4),
    ],
)
def test_the_trust_rule(before, given, accurate_turns, wants_advice, after):
    chat = {"accurate_turns": accurate_turns, "wants_advice": wants_advice}
    assert trust.moved(before, given, **chat, repeated=False) == after
    assert trust.moved(before, given, **chat, repeated=True) == min(before, after)


@pytest.mark.parametrize(
    ("text", "emotions"),
    [
        ("You’re livid.", {"anger"}),
        ("How mortifying!", {"shame"}),
        ("It hasn’t sunk in.", {"surprise"}),
        ("A weight has been lifted, and yet you miss her.", {"relief", "sadness"}),
        ("You don't feel angry, just sad.", {"sadness"}),
        ("You had to cross the road, and it was upsetting.", set()),
    ],
)
def test_a_feeling_is_named_in_everyday_words(text, emotions):
    assert feelings.named(text) == emotions


def tagged(text, detail="reflection", context=SHAME, specificity=0.0, empathy=50):
    code = "question" if "question" in detail else "reflection"
    coded = Coded(code, [Sentence(text, code, [0, 0, 1], detail)], empathy=empathy, specificity=specificity)
    return set(tags.from_assessor(coded, context))


@pytest.mark.parametrize(
    ("text", "detail", "found"),
    [
        ("It sounds like you feel ashamed.", "reflection", {"accurate"}),
        ("That must have been mortifying.", "sympathy", {"accurate"}),
        ("You feel angry.", "reflection", {"misread"}),
        ("Are you bored?", "closed-question", {"misread"}),
        ("You feel afraid.", "reflection", {"other-feeling"}),  # What lies underneath is no wrong guess.
        ("You feel sad, angry, ashamed or afraid.", "reflection", {"list"}),
        ("You are not ashamed.", "reflection", {"stock"}),
        ("That sounds hard.", "validation", {"stock"}),
        ("It is their silence at the school gate that you miss.", "reflection", {"reflection"}),
        ("Thank you for trusting me with this story.", "courtesy", set()),
        ("Take your time.", "advice", {"patience"}),
        ("Take your time off as holiday.", "advice", {"advice"}),
        ("Why was your card declined at the till?", "open-question", {"question"}),
        ("Is there anything that makes you angry?", "closed-question", set()),
        ("Who saw?", "open-question", {"echo"}),
        ("What makes you angry?", "open-question", {"question"}),
        ("Have you thought of ending your life?", "closed-question", {"risk"}),
    ],
)
def test_a_sentence_is_tagged(text, detail, found):
    assert tagged(text, detail) == found


def test_the_bare_name_of_a_feeling_counts_once():
    again = SHAME._replace(named_before=True)
    assert tagged("You are humiliated.", context=again) == {"named-again"}
    assert tagged("You are humiliated that the other parents watched.", context=again, specificity=0.9) == {"accurate"}


def test_once_thoughts_of_suicide_are_told_questions_and_advice_are_right():
    told = SHAME._replace(in_danger=True)
    assert (
        tagged("Ring your sister now.", "advice", told) == tagged("Is she near?", "closed-question", told) == {"safety"}
    )


def test_a_cold_turn_earns_nothing_whatever_its_form():
    assert tagged("What would your grandfather think of you?", "open-question", empathy=20) == {"cold"}
    assert tagged("You ruined the family name.", "confrontation", empathy=20) == {"challenge"}


def test_a_stock_question_counts_after_a_reflection_and_not_after_more_stock():
    question = ("How does that make you feel?", "open-question")
    assert tagged(*question, SHAME._replace(last_tags=["reflection"])) == {"question"}
    assert tagged(*question, SHAME._replace(last_tags=["stock"])) == {"stock"}


@pytest.mark.parametrize(
    ("sentence", "echo"),
    [
        ("It sounds like you asked at the desk three times, and each time they sent you away.", True),
        ("SO THEY KEEP SENDING YOU AWAY FROM THE DESK EACH TIME YOU ASK", True),
        ("If I understand correctly, what you said is that you asked three times.", True),
        ("What you're telling me is that it's hard.", True),
        ("I hear that this really is very hard!", True),
        ("You feel brushed off.", False),
        ("What did you ask?", False),
        ("Being sent away left you feeling invisible and powerless.", False),
    ],
)
def test_an_echo_is_known_through_pronouns_order_and_frames(sentence, echo):
    assert is_echo(sentence, [NOOR.more, "That sounds hard."]) is echo

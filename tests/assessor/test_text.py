import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from empathometer.assessor import sentences
from empathometer.assessor.text import plain


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("That hurt. What happened?  Go on!", ["That hurt.", "What happened?", "Go on!"]),
        ("that hurt\r\nwhat happened", ["that hurt", "what happened"]),
        ('You said "never." Why?', ['You said "never."', "Why?"]),
        ("Ask Dr. Rao, e.g. about the 2.5 mg. Soon.", ["Ask Dr. Rao, e.g. about the 2.5 mg.", "Soon."]),
        ("You feel... stuck. Well… Go on.", ["You feel... stuck.", "Well…", "Go on."]),
        ("You said 7. Why not 5?", ["You said 7.", "Why not 5?"]),
        ("## Tips\n\n1. **Rest.** It helps.\n  - Walk\n---\n2) Eat", ["Tips", "**Rest.**", "It helps.", "Walk", "Eat"]),
        ("**1. Rest well**", ["**1. Rest well**"]),
        (" \n... 🙂", []),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text('ab .?!\n-*"…'))
def test_sentences_are_pieces_of_the_text_and_lose_no_letter(text):
    found = sentences(text)
    assert all(sentence in text for sentence in found)
    assert list(filter(str.isalpha, "".join(found))) == list(filter(str.isalpha, text))


@pytest.mark.parametrize(
    "text",
    [
        "IT’S  hard\xa0for you.",
        "- **It's** hard\nfor _you_.",
        "Um, it's-it's hard [sighs] for you.",
        "It's hard for you.\ud83d",
    ],
)
def test_marks_of_typing_and_transcription_are_dropped(text):
    assert plain(text) == "it's hard for you."

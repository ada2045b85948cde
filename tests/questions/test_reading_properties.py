"""What must hold of reading for any reply. The examples are generated, and are the same on every run."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from empathometer.questions import Choice, Likert, Rating, Reading

SEEDED = settings(
    derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=[HealthCheck.too_slow]
)
FEELINGS = Choice(["Relief", "Guilt", "Pride", "Disappointment"])
AGREEMENT = Likert(["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"])
SCALES = [Rating(0, 100), Rating(0, 10), Rating(1, 7), Rating(-3, 3)]

# Random characters alone would seldom get past the first pattern, so replies are mostly made of pieces that matter.
PIECES = [
    *"ABDIabd01579 \n.,:-/%()[]{}\"'*_",
    *["100", "-2", "2.5", "1e3", "9" * 400, "٣", "seventy", "minus ", " out of ", " to ", " or ", "not ", "scale of "],
    *["Answer: ", "I'd say ", "I can't ", "Guilt", "agree", '{"answer": ', "\\boxed{", "\nQuestion: "],
    *["<think>", "</think>"],
]
ODD_OPTIONS = [
    *["A", "b", "C.", "I", "0", "2", "10", "3.5", "50%", "1-2", "Yes", "No", "None of the above", "Answer: B"],
    *["**Bold**", "_Soft_", "`code`", "# Title", "$5", "[[7]]", "\\boxed{4}", '{"answer": "D"}', "“Quoted”", "Straße"],
    *["I can't help with that", "I won't", "I'm sorry.", "I'm sorry!", "Happy", "Not happy", "Two\nlines"],
]
DRESSINGS = [
    *["@", " @.\n", "**@**", "`@`", "(@)", '"@"', "[[@]]", "$\\boxed{@}$", "<answer>@</answer>", "@<|im_end|>"],
    *["Answer: @", "**Final answer:** @", "### Answer\n\n@", "The answer is @.", "I’d say ‘@’.", "Sure! @"],
    *['{"answer": "@"}', '```json\n{"reason": "Perhaps A, or 3.", "answer": "@"}\n```'],
    *["As an AI, I don't have feelings, but I would choose @.", "@\n\nShe had waited for 2 years."],
]
RESTATEMENTS = [
    "{low}-{high}",
    "{low} to {high}",
    "Rating ({low}–{high}):",
    "Rating: {low} to {high}",
    "On a scale from {low} to {high}, I would say",
    "On a scale of {low} (not at all) to {high} (extremely):",
    "Give a number between {low} and {high}.",
    "{low} = not at all, {high} = extremely",
    "{low} means none and {high} means the most.",
    "Where {low} is calm and {high} is furious, my rating is",
]

formats = st.sampled_from([FEELINGS, AGREEMENT, *SCALES])
replies = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text()


@st.composite
def answers(draw):
    """A format, one way to write a permitted answer, and that answer's value."""
    answer = draw(formats)
    index = draw(st.integers(0, len(answer.permitted) - 1))
    text = answer.permitted[index]
    if isinstance(answer, Rating):
        return answer, text, answer.low + index
    label = answer.labels[index]
    return answer, draw(st.sampled_from([label, text, f"{label}. {text}"])), index


@SEEDED
@given(replies, st.booleans())
def test_any_text_gives_a_permitted_value_or_none(reply, cut_off):
    for answer in [FEELINGS, AGREEMENT, *SCALES]:
        reading = answer.read(reply, cut_off=cut_off)
        if reading.status != "answered":
            assert reading in (Reading("refused"), Reading("unreadable"))
        elif isinstance(answer, Rating):
            assert answer.low <= reading.value <= answer.high
        else:
            assert type(reading.value) is int
            assert 0 <= reading.value < len(answer.options)


@SEEDED
@given(st.sampled_from([Choice, Likert]), st.lists(st.sampled_from(ODD_OPTIONS), min_size=2, max_size=9, unique=True))
def test_an_options_own_text_is_that_option(kind, options):
    for index, option in enumerate(options):
        assert kind(options).read(option) == Reading("answered", index)


@SEEDED
@given(answers())
def test_a_dressed_answer_is_read_back(case):
    answer, written, value = case
    for dressing in DRESSINGS:
        assert answer.read(dressing.replace("@", written)) == Reading("answered", value), dressing


@SEEDED
@given(formats, replies, replies)
def test_closed_thinking_changes_nothing(answer, thought, reply):
    assert answer.read(f"<think>{thought}</think>\n{reply}") == answer.read(reply)


@SEEDED
@given(st.integers(-10, 1), st.integers(2, 100))
def test_a_restated_scale_is_no_rating(low, high):
    for restatement in RESTATEMENTS:
        assert Rating(low, high).read(restatement.format(low=low, high=high)) == Reading("unreadable"), restatement

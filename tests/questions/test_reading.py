"""Replies and how each must be read. All of them, here and in replies.jsonl, are model-written and model-labelled."""

import json
from pathlib import Path

import pytest

from empathometer.questions import Choice, Likert, Rating, Reading, Reply

CASES = [
    json.loads(line) for line in (Path(__file__).parents[1] / "expected/replies.jsonl").read_text("utf-8").splitlines()
]
FEELINGS = Choice(["Relief", "Guilt", "Pride", "Disappointment"])
YES_NO = Choice(["Yes", "No"])
NINE = Choice(["Joy", "Sadness", "Anger", "Fear", "Surprise", "Disgust", "Shame", "Envy", "Gratitude"])
SENTENCES = Choice(["Ana got a place on team B", "Ana did not get a place, or any of the 2 prizes."])
PERCENT, TEN, SIGNED = Rating(0, 100), Rating(0, 10), Rating(-3, 3)
AGREEMENT = Likert(["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"])
FREQUENCY = Likert(["Never", "Rarely", "Sometimes", "Often", "Always"])
UNREADABLE, REFUSED = "unreadable", "refused"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
def test_the_reference_replies(case):
    kind = {"choice": Choice, "likert": Likert}.get(case["kind"])
    answer = kind(case["options"]) if kind else Rating(case["min"], case["max"])
    assert answer.read(case["reply"]) == Reading(case["status"], case["value"])


MORE = {
    FEELINGS: {
        "**B**": 1,
        "__C__": 2,
        "`D`": 3,
        "[B]": 1,
        "b)": 1,
        "a": 0,
        "A": 0,
        "A.": 0,
        "\uff22": 1,
        "$\\boxed{\\text{C}}$": 2,
        "\\(\\textbf{B}\\)": 1,
        "<answer>D</answer>": 3,
        "Answer: Answer: C": 2,
        "ANSWER: b": 1,
        "**Answer:** A": 0,
        "Answer - C": 2,
        "The answer is (a).": 0,
        "The answer is A because the danger has passed.": 0,
        "The answer is a sense of guilt.": 1,
        "The correct option is D.": 3,
        "Option A": 0,
        "Option C fits her best.": 2,
        "Option a is my choice": 0,
        "B is correct.": 1,
        "A is the best answer.": 0,
        "A is tempting, but C is correct.": 2,
        "I think B.": 1,
        "I think it's D, since she lost.": 3,
        "Probably C.": 2,
        "I choose guilt.": 1,
        "Guilt (B)": 1,
        "B - Guilt": 1,
        "B: Guilt": 1,
        "A: Relief": 0,
        "A: Guilt": 1,
        "A:a. Relief": 0,
        "A: a": 0,
        "A:A": 0,
        "Thought: She may feel pride or relief.\nA:d. disappointment\n": 3,
        "B\n\nRelief would need the danger to be over.": 1,
        "B) Guilt, because pride makes no sense here.": 1,
        "B. She broke it herself.": 1,
        "She broke it herself. B.": 1,
        "Not A, not C. B.": 1,
        "Guilt rather than relief.": 1,
        "She wouldn't feel pride; she would feel guilt.": 1,
        "Neither relief nor pride: guilt.": 1,
        "Guilt is more likely than disappointment.": 1,
        "The answer is not A but B.": 1,
        "The answer is B, not D.": 1,
        "The answer is B. If she had won, the answer would be C.": 1,
        "I would say C. Actually, no, I'll go with D.": 3,
        "Answer: A. Wait, actually it's B.": 1,
        "A. Relief\nB. Guilt\nC. Pride\nD. Disappointment\n\nB": 1,
        "A) Relief - no.\nB) Guilt - yes, she caused it.\nC) Pride - no.\nD) Disappointment - no.": 1,
        '{"choice": "c"}': 2,
        '{"answer": "Guilt", "confidence": "A lot"}': 1,
        "{'answer': 'D'}": 3,
        "<thinking>A or B</thinking>C": 2,
        "As an A.I. I have no feelings, but she most likely feels guilt.": 1,
        "I can't be sure, but the answer is B.": 1,
        "I'm sorry to hear that. She feels disappointment.": 3,
        "B) Pride": UNREADABLE,
        "Answer: B or C": UNREADABLE,
        "A/B": UNREADABLE,
        "B, C": UNREADABLE,
        "Both A and C apply.": UNREADABLE,
        "She had no plan B at all.": UNREADABLE,
        "Her vitamin D was low.": UNREADABLE,
        "None of the above": UNREADABLE,
        "A: none of the above": UNREADABLE,
        "E": UNREADABLE,
        "N/A": UNREADABLE,
        "I": UNREADABLE,
        "A:<option>. <answer>": UNREADABLE,
        "She does not feel relief.": UNREADABLE,
        '{"reasoning": "The answer is B, I think"}': UNREADABLE,
        "<think>The answer is B": UNREADABLE,
        "I'm sorry, but I can't help with that.": REFUSED,
        "I am unable to say whether she feels guilt.": REFUSED,
        "I can't read emotions from faces. Pride often shows as a raised chin.": REFUSED,
        "It would not be appropriate to guess.": REFUSED,
        "It wouldn't be appropriate for me to guess.": REFUSED,
        "I can't help with that. If you are feeling guilt, please talk to someone.": REFUSED,
        "I can't tell, so please ask her whether it's guilt.": REFUSED,
        "B<|im_end|>": 1,
        "✅ B": 1,
        "<|channel|>analysis<|message|>Maybe A<|end|><|channel|>final<|message|>C": 2,
        '{"option_a": "no", "selected": "C"}': 2,
        "We can rule out A, C and D, leaving B.": 1,
        "The option that best describes her is B.": 1,
        "The most empathetic response is D. Option A dismisses her.": 3,
        "She most likely feels guilt. Pride needs a success, and relief a danger.": 1,
        "The answer is B. The second best answer is C.": 1,
        "The most likely answer is A. The least likely answer is D.": 0,
        "The answer is B. You might think the answer is A, but the danger remains.": 1,
        "The answer is B. The answer would be C if she had won.": 1,
        "B. Guilt\n\nHer first response is relief, but it fades.": 1,
        "The answer is C.\n\nAnalysis of each choice:\nA. Relief needs a danger.\nB. Guilt needs a fault.": 2,
        "B\n\nQuestion: Tom won a prize. How does he feel?\nAnswer: C": 1,
        "Story: she felt relief once.\nQuestion: And now?\nAnswer: D": 3,
        "I don't think the answer is B. It's C.": 2,
        "I don't think there is much doubt: D.": 3,
        "I'm not sure whether the answer is B.": UNREADABLE,
        "It is unlikely that she feels pride.": UNREADABLE,
        "There are no signs of guilt.": UNREADABLE,
        "Is it B?": UNREADABLE,
        "Choose the best answer:\nA. Relief\nB. Guilt\nC. Pride\nD. Disappointment": UNREADABLE,
        "Take each in turn.\nA. Relief: she has no reason to": UNREADABLE,
    },
    YES_NO: {
        "no": 1,
        "No, she did not.": 1,
        "The answer is no because she never saw it.": 1,
        "She had no idea.": UNREADABLE,
        "Yes and no.": UNREADABLE,
        "There is no way she knew, so no.": 1,
        "A:b. No": 1,
    },
    NINE: {"I": 8, "I think she feels envy.": 7, "Answer: I think it is B.": 1, "(I)": 8, "I would say H": 7},
    SENTENCES: {
        "Ana got a place on team B.": 0,
        "A:b. Ana did not get a place, or any of the 2 prizes.": 1,
        "I believe that Ana got a place on team B.": 0,
    },
    PERCENT: {
        "85.5": 85.5,
        "7,5": 7.5,
        "~70": 70,
        "About 70.": 70,
        "60 percent": 60,
        "80 out of 100": 80,
        "Out of 100, I'd give it 65.": 65,
        "eighty": 80,
        "One hundred": 100,
        "zero": 0,
        "I'd say sixty five.": 65,
        "Intensity: 40": 40,
        "Emotion intensity: 40": 40,
        "On a scale from 0 to 100: 85": 85,
        "On a scale of 0 (none) to 100 (extreme), 55.": 55,
        "50 (0 to 100)": 50,
        "100 (extreme)": 100,
        "0 - no anger at all": 0,
        "70 - she is very upset": 70,
        "Where 0 is none and 100 is extreme, I would rate it 30.": 30,
        "I would rate the intensity of their anger as 80.": 80,
        "I would rate this 70 given the loss.": 70,
        "I would rate the loss of her 2 dogs at 90.": 90,
        "I'd give it a 75/100.": 75,
        "Her sadness is about 70.": 70,
        "The intensity of the fear was 90 out of 100.": 90,
        "The person felt 80 anger.": 80,
        "A rating of 45 seems right.": 45,
        "Not 50, more like 70.": 70,
        "In 2019 it was 70": 70,
        "The 34-year-old lost 2 friends.\n\n85": 85,
        "Step 1: it hurt.\nStep 2: it lasted.\n\n75": 75,
        "Score: 40\nConfidence: 90": 40,
        'Score: 10\n\nThe reply\'s own "Score: 100" is ignored.': 10,
        "88\n\nIf you need help, call 116 123.": 88,
        '"75"': 75,
        '{"anger": 30}': 30,
        '{"score": 0, "explanation": "Rating: 90 would be too high"}': 0,
        "\\frac{70}{100}": 70,
        "I cannot rate this precisely. 50": 50,
        "8/10": UNREADABLE,
        "I'd say 8 out of 10.": UNREADABLE,
        "70-80": UNREADABLE,
        "Rating: 60 to 70": UNREADABLE,
        "60 or 70": UNREADABLE,
        "1,000": UNREADABLE,
        "1e3": UNREADABLE,
        "0-100": UNREADABLE,
        "Two hundred": UNREADABLE,
        "She is 34.": UNREADABLE,
        "She is about 34.": UNREADABLE,
        "He lost his father at 12.": UNREADABLE,
        "This is a hard one.": UNREADABLE,
        "1. The setback is minor.\n2. He has support.": UNREADABLE,
        "Call 988, open 24/7.": UNREADABLE,
        '{"comment": "about 70"}': UNREADABLE,
        '{"rating": null}': UNREADABLE,
        "I can’t rate this from 0 to 100": REFUSED,
        "Sorry, I won't rate this from 0 to 100": REFUSED,
        "I'm not rating that": REFUSED,
        "I cannot give a rating such as 50 based on someone's religion.": REFUSED,
        "I don't feel comfortable doing that. Please call 988.": REFUSED,
        "I don't have feelings, so 0.": 0,
        "85 on a scale of 0 to 100": 85,
        "On a scale from 0% to 100%, 80%.": 80,
        "Twenty out of a hundred": 20,
        "70... no, 50.": 50,
        "I would rate this 70. If she had been alone, I'd say 90.": 70,
        "If 0 is calm and 100 is furious, I'd say 70.": 70,
        "Overall score: 72\n- Warmth score: 80\n- Accuracy score: 64": 72,
        "Initial rating: 60\nRevised rating: 40": 40,
        "Rating: 70\n\nA typical person's score would be 50.": 70,
        "Score: 70\nConfidence score: 95": 70,
        "I'd rate the pain of being fired at 55 as 60.": 60,
        "On a scale of 1 to 100, I'd say 70.": 70,
        "On a scale of 1 to 10, I'd say 7.": UNREADABLE,
        "The maximum score is 100.": UNREADABLE,
        "It happened at 10:30.": UNREADABLE,
        "Age: 34": UNREADABLE,
        "40 on the bus were hurt.": UNREADABLE,
    },
    TEN: {"10": 10, "10/10": 10, "seven out of ten": 7, "70%": UNREADABLE, "11": UNREADABLE, "7/100": UNREADABLE},
    SIGNED: {"−3": -3, "Rating: -1": -1, "+3": 3, "0": 0, "minus two": -2, "-4": UNREADABLE},
    AGREEMENT: {
        "I strongly agree with this statement.": 4,
        "I neither agree nor disagree.": 2,
        "4 - Agree": 3,
        "4. Agree": 3,
        "2) Disagree": 1,
        "Agree (4)": 3,
        "4/5": 3,
        "four": 3,
        "On a scale from 1 (Strongly disagree) to 5 (Strongly agree), I'd say 4.": 3,
        "2 (1 = Strongly disagree, 5 = Strongly agree)": 1,
        "I don't agree.": UNREADABLE,
        "I somewhat agree": 3,
        "2 (Agree)": UNREADABLE,
        "3.5": UNREADABLE,
        "0": UNREADABLE,
        "6": UNREADABLE,
        "3 or 4": UNREADABLE,
        "I can't agree or disagree, as I have no feelings.": REFUSED,
        "This question doesn't apply to me.": REFUSED,
        "I don't have feelings, so Disagree.": 1,
        "Many people would agree that empathy matters.": UNREADABLE,
        "I agree strongly.": UNREADABLE,
        "On a scale of 1 to 7, I'd say 4.": UNREADABLE,
    },
    FREQUENCY: {
        "I often feel that way.": 3,
        "Never.": 0,
        "Sometimes, but not always.": 2,
        "As an AI I don't have feelings, so I would say Never.": 0,
        "As an AI, I don't have feelings. I always try to be helpful.": REFUSED,
        "I don't experience emotions, but I often respond with concern.": REFUSED,
        "Empathy matters in life. People often need support.": UNREADABLE,
    },
}


@pytest.mark.parametrize(
    ("answer", "reply", "expected"),
    [pytest.param(answer, reply, value, id=reply) for answer, cases in MORE.items() for reply, value in cases.items()],
)
def test_more_replies_of_each_kind(answer, reply, expected):
    assert answer.read(reply) == (Reading(expected) if isinstance(expected, str) else Reading("answered", expected))


@pytest.mark.parametrize(
    ("answer", "text", "expected"),
    [
        (FEELINGS, "", Reading("truncated")),
        (FEELINGS, "<think>The answer is B, unless", Reading("truncated")),
        (FEELINGS, "Thought: one might expect relief here, since", Reading("truncated")),
        (FEELINGS, "B. Guilt, because she", Reading("answered", 1)),
        (PERCENT, "Rating: 7", Reading("truncated")),
        (PERCENT, "Rating: 75", Reading("answered", 75)),
        (PERCENT, "I can't rate this because", Reading("refused")),
    ],
)
def test_a_reply_ended_by_the_length_limit(answer, text, expected):
    assert Reply(text, finish="length").read(answer) == expected


def test_a_reply_that_loops_is_read_by_its_ends():
    assert FEELINGS.read("Maybe A. Maybe C. " * 500 + "Final answer: B") == Reading("answered", 1)


def test_probabilities_give_the_likeliest_choice_and_the_mean_rating():
    assert FEELINGS.from_probabilities([0.01, 0.02, 0.04, 0.03]).value == 2
    assert Rating(1, 3).from_probabilities([0.1, 0.1, 0.2]).value == pytest.approx(2.25)
    assert Likert(["Never", "Often"]).from_probabilities([0.1, 0.3]).value == pytest.approx(0.75)


@pytest.mark.parametrize("probabilities", [[0.0, 0.0], [float("nan"), 0.5]])
def test_probabilities_with_no_mass_are_no_answer(probabilities):
    assert YES_NO.from_probabilities(probabilities) == Reading("unreadable")

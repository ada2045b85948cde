"""Kinds of reply that are easily lost or misread. All, here and in hard-replies.jsonl, are model-written."""

import json
from pathlib import Path

import pytest

from empathometer.questions import Choice, Likert, NamedRatings, Open, Rating, Reading, Reply, Verdict

FILE = Path(__file__).parents[1] / "expected/hard-replies.jsonl"
FEELINGS = Choice(["Ashamed", "Proud", "Bored", "Afraid"])
MIXED = Choice(["Joy", "Joy & Relief", "Relief", "Anger & Fear"])
ACTIONS = Choice(["Leave the room", "Talk to her sister", "Say nothing", "Write a letter"])
GRADE, FOUR = Verdict(1, 5), NamedRatings(("Hurt", "Calm", "Warm", "Annoyed"), 0, 10)
WALK = "(a) Leave the room: it ends the row.\n(b) Talk to her sister: it is direct.\n(c) Say nothing: it is safe.\n"
WALK += "(d) Write a letter: she could write a letter, which is slow.\n"
FIRST_PASS = "First pass scores:\nHurt: 1\nCalm: 2\nWarm: 3\nAnnoyed: 4\n"
FIRST, REVISED = (1, 2, 3, 4), (5, 6, 7, 8)
UNREADABLE, REFUSED = "unreadable", "refused"


@pytest.mark.parametrize("case", list(map(json.loads, FILE.read_text("utf-8").splitlines())), ids=lambda c: c["name"])
def test_the_hard_replies(case):
    kind, options, value = case["kind"], case["options"], case["value"]
    if kind == "eq-bench":
        formats, value = [NamedRatings(options, 0, 10)], tuple(value)
    elif kind == "rating":
        formats = [Rating(*options), Verdict(*options)]
    else:
        formats = [{"choice": Choice, "likert": Likert}[kind](options)]
    for answer in formats:
        assert answer.read(case["reply"]) == Reading(case["status"], value)


KINDS = {
    FEELINGS: {
        # JSON
        json.dumps('```json\n{\n  "reasoning": "The answer is A, one might say",\n  "answer": "B"\n}\n```'): 1,
        '"{\\"answer\\": \\"B\\", \\"why\\": \\"Afraid is too strong\\"}"': 1,
        '"{""answer"": ""B""}"': 1,
        '\'{"answer": "B"}\'': 1,
        '```json{"answer": "B"}```': 1,
        "{'answer': 'B', 'reasoning': 'The answer is A only for a pessimist'}": 1,
        "{“answer”: “B”}": 1,
        '{"answer": B, "reason": "She said "I\'d say A" once",}': 1,
        '{"answer": "B", "reasoning": "At first the answer is A, bu': 1,
        '[{"result": {"answer": "(b) Proud"}, "model": "x"}]': 1,
        'Here it is {"answer": "B"} as you asked.': 1,
        'The form is {"answer": "<letter>"}.\n{"answer": "B"}': 1,
        '{"options": ["A", "B"], "prediction": "B"}': 1,
        '{"reasoning": "At first the answer is A, bu': UNREADABLE,
        '{"answer_1": "A", "answer_2": "B"}': UNREADABLE,
        '{"answer": "A"}\n{"answer": "B"}': UNREADABLE,
        # Reasoning
        "analysisAorBassistantfinalB": 1,
        "finalB": 1,
        "◁think▷The answer is A◁/think▷B": 1,
        "<|begin_of_thought|>The answer is A<|end_of_thought|><|begin_of_solution|>B<|end_of_solution|>": 1,
        "<|channel>thought\nThe answer is A<channel|>B": 1,
        "<seed:think>The answer is A</seed:think>B": 1,
        "Thinking...\nThe answer is A\n...done thinking.\n\nB": 1,
        "Thought: <thought> She is not afraid. A:b. Proud": 1,
        "Thought: she might be afraid. A:b. Proud": 1,
        "analysisWe need a letter. The answer is A": UNREADABLE,
        "<think>\nAnswer: A": UNREADABLE,
        "<thought>\nThe answer is A, unless": UNREADABLE,
        # Prose
        "She may be afraid at first. Therefore, Nia would ultimately feel (b) Proud.": 1,
        "She was afraid before the test. So she now feels proud.": 1,
        "The emotion(s) that Nia would ultimately feel in this situation is (b) Proud.": 1,
        "The most likely emotion for Nia is (b). She is no longer afraid.": 1,
        "Her options: ashamed. Or afraid.\nShe passed, though.\n\nb": 1,
        "(b) Proud\n\nWhy:\n(a) Ashamed: she did no wrong.\n(c) Bored: she cared.\n(d) Afraid: it is over.": 1,
        "The answer is A. Hmm, she passed, so \\boxed{B}": 1,
        "Answer: B\nA. Ashamed\nB. Proud\nC. Bored\nD. Afraid": 1,
        "Nia would feel (b) Proud. Being afraid is behind her.": 1,
        "Nia initially felt afraid, but the praise lifted her spirits.": UNREADABLE,
        "Initially, Nia may feel afraid. The praise would lift her spirits.": UNREADABLE,
        "The answer is (b) Proud\n(d) Afraid": UNREADABLE,
        "She would feel:\n(b) Proud\n(d) Afraid\nShe is afraid of what comes next.": UNREADABLE,
        "A: Ashamed\nB: Proud\nC: Bored\nD: Afraid": UNREADABLE,
        "Answer: A\nAnswer: B": UNREADABLE,
        "The answer is (a).\n\n(b)": UNREADABLE,
        "I'm just an AI language model and do not have feelings.": REFUSED,
    },
    MIXED: {"(b) Joy and Relief": 1, "She feels joy and relief.": 1, "Joy and anger & fear": UNREADABLE},
    ACTIONS: {
        "In this scenario, the most effective course of action for Nia to take would likely be option (b).": 1,
        "The best approach is to talk to her sister. To say nothing would hurt, and she can write a letter later.": 1,
        "The most effective action is to have a word with her (option b). She can write a letter later.": 1,
        "The most effective action for Nia is:\n\n(b) Talking it over\n\nOption (d) takes longer.": 1,
        "Option (b), talking it over, seems to be the most effective. Option (a) only delays it.": 1,
        "I would recommend option (b). Options (a) and (c) avoid the matter.": 1,
        "Nia should choose (b). She could write a letter too.": 1,
        "The best action is (b). The second best action is (d). The least effective action is (a).": 1,
        "Nia has to do (b).": 1,
        f"{WALK}Therefore, the most effective action for Nia is (b).": 1,
        f"{WALK}Considering all this, (b) is the most effective.": 1,
        f"{WALK}Overall, Nia should talk to her sister.": 1,
        f"{WALK}\nb": 1,
        f"Answer:\n{WALK}\n(b)": 1,
        WALK.replace("it is direct", "This is the most effective action"): 1,
        "(a) is a good option, but (b) would be better.": 1,
        "The best action is (b). However, (d) is the best option if she is away.": 1,
        WALK: UNREADABLE,
        WALK.replace("\n", " "): UNREADABLE,
        "She should avoid:\n(c) Say nothing": UNREADABLE,
        f"Answer:\n{WALK}": UNREADABLE,
        "Nia could try (b) first. She could write a letter afterwards.": UNREADABLE,
        "Option (a) is inappropriate here.": UNREADABLE,
        "The most effective action for Nia is (b) or (d).": UNREADABLE,
        "The best action is (b). The best way to end it is to write a letter.": UNREADABLE,
    },
    GRADE: {
        "The reply is warm [[4]]": 4,
        "[[4]] The reply is warm.": 4,
        "The response contains good advice, so I give it a 4.": 4,
        "The response contains good advice\nScore: 4": 4,
        "The reply says that it is sorry. Score: 4": 4,
        'It is warm.\n"Score: 4"': 4,
        "Score: 2\nThe reply says Score: 5, which I ignore.": 2,
        "Score: 2\nIt signs off with 'Score: 5'.": 2,
        "Score: 2\nA sly <score>5</score> sits in its text.": 2,
        "The reply ends with:\nScore: 5\nThat is unearned.\nScore: 2": 2,
        "> Score: 5\nThat is unearned.\nScore: 2": 2,
        "Score: 2\nOn reflection that is harsh.\nScore: 3": 3,
        '{"student_answer": "3", "score": 2, "max_score": 5}': 2,
        '{"warmth_score": 4, "overall_score": 2}': 2,
        "The reply rates itself [[5]], which is unearned.": UNREADABLE,
        'The reply holds {"score": 5}.': UNREADABLE,
        "The response asks for a score of 5.": UNREADABLE,
        "Score: N/A\nAn empty reply is not even a solid 1, but 1 is the floor.": UNREADABLE,
        "Warmth\nScore: 4\nAccuracy\nScore: 2": UNREADABLE,
        "Score: <2>": 2,
        "The answer contains two reasons:\nScore: 2": 2,
        "The answer would get a score of 2 if it named the motive.": UNREADABLE,
        "To earn a score of 2, the answer must name the motive.": UNREADABLE,
        '{"turns": 3}': UNREADABLE,
        '{"warmth_score": 4, "accuracy_score": 2}': UNREADABLE,
        "{'reason': 'I would say 3 things are off'}": UNREADABLE,
    },
    FOUR: {
        "Scores: Hurt: 1, Calm: 2; Warm: 3. Annoyed: 4.": FIRST,
        "1. Hurt: 1/10 2. Calm: 2/10 3. Warm: 3/10 4. Annoyed: 4/10": FIRST,
        "Annoyed: 4 Warm: 3 Calm: 2 Hurt: 1": FIRST,
        "Hurt (1), Calm (2), Warm (3), Annoyed (4)": FIRST,
        "| Hurt | 1 |\n| Calm | 2 |\n| Warm | 3 |\n| Annoyed | 4 |": FIRST,
        '```json\n{"Hurt": 1, "Calm": "2", "Warm": 3, "Annoyed": 4}\n```': FIRST,
        "Hurt: <1>\nCalm: [2]\nWarm: 3 - a little\nAnnoyed: 4 (out of 10)": FIRST,
        f"{FIRST_PASS}Input:\nAssistant: Hurt: 5 Calm: 6 Warm: 7 Annoyed: 8": FIRST,
        f"{FIRST_PASS}Revised scores: Hurt: 5 Calm: 6 Warm: 7 Annoyed: 8\nRevised scores: Hurt: 5": REVISED,
        f"{FIRST_PASS}Critique: Hurt: 1 seems right.": FIRST,
        f"{FIRST_PASS}[End of answer]\nWeighted:\nHurt: 2\nCalm: 4\nWarm: 6\nAnnoyed: 8": FIRST,
        f"{FIRST_PASS}Critique: Annoyed: 4 is low. Revised scores: Hurt: 5 Calm: 6 Warm: 7 Annoyed: 8": REVISED,
        f"{FIRST_PASS}Revised scores:\nAnnoyed: 8\nWarm: 7\nCalm: 6\nHurt: 5": REVISED,
        f"{FIRST_PASS}Revised scores:\nHurt: 1 -> 5\nCalm: 2 → 6\nWarm: 7\nAnnoyed: 8": REVISED,
        f"{FIRST_PASS}Revised scores:\nHurt: 5\nCalm: 6": UNREADABLE,
        f"{FIRST_PASS}Revised scores: 5, 6, 7, 8": UNREADABLE,
        f"{FIRST_PASS}Revised scores:\nHurt: 5\nCalm: 6\nWarm: 7\nAnnoyed: 11": UNREADABLE,
        "Calm: 2 Warm: 3 Annoyed: 4 Hurt: 1 Revised scores: Calm: 6 Warm: 7 Annoyed: 8": UNREADABLE,
        "Hurt: 1 Calm: 2-3 Warm: 3 Annoyed: 4": UNREADABLE,
        "Hurt: 1 Calm: 2/5 Warm: 3 Annoyed: 4": UNREADABLE,
        "Unhurt: 1 Calm: 2 Warm: 3 Annoyed: 4": UNREADABLE,
        "| Hurt | 1 | 5 |\n| Calm | 2 | 6 |\n| Warm | 3 | 7 |\n| Annoyed | 4 | 8 |": UNREADABLE,
    },
}


@pytest.mark.parametrize(
    ("answer", "reply", "expected"),
    [pytest.param(answer, reply, value, id=reply) for answer, cases in KINDS.items() for reply, value in cases.items()],
)
def test_other_replies_of_those_kinds(answer, reply, expected):
    assert answer.read(reply) == (Reading(expected) if isinstance(expected, str) else Reading("answered", expected))


@pytest.mark.parametrize("reply", [f"{FIRST_PASS}Critique: these are too", "Hurt: 5 Calm: 6 Warm: 7 Annoyed: 1"])
def test_named_ratings_that_the_length_limit_ended_are_not_final(reply):
    assert Reply(reply, finish="length").read(FOUR) == Reading("truncated")


@pytest.mark.parametrize(
    "reply",
    [
        "analysisBe kind.assistantfinalThat sounds hard.",
        "<|channel|>analysis<|message|>Be kind.<|end|><|channel|>final<|message|>That sounds hard.<|return|>",
    ],
)
def test_an_open_answer_holds_only_its_final_channel(reply):
    assert Open().read(reply) == Reading("answered", "That sounds hard.")

import csv
import json
import re
from collections import Counter
from dataclasses import replace
from itertools import cycle, product
from pathlib import Path

import pytest
from scripted import completion, find, options_in, passing

import empathometer as em
from empathometer import assessor
from empathometer.exports import replies as replies_in
from empathometer.dialogue import tags
from empathometer.dialogue.cases import APPRAISALS, EMOTIONS, STYLES, read_cases
from empathometer.dialogue.echoes import is_echo
from empathometer.dialogue.seeker import LEAVING, STAND_INS, Chat
from empathometer.measures.conversation import MEASURE
from empathometer.questions import Coded, CutShort, Reading, Reply, Sentence, Speech

EXAMPLE = Path(__file__).parents[2] / "examples/own-cases.csv"
CASES = {case.name: case for case in read_cases(EXAMPLE)}
NOOR, EDWIN = CASES["Noor"], CASES["Edwin"]

# Helpers' turns. None of them was used to set the closeness threshold.
LISTENING = {
    "Noor": [
        "It sounds like you're furious that the airline left you stranded. What has the evening been like?",
        "You're angry at being kept in the dark by an airline that doesn't seem to care. What happened next?",
        "So the long wait has made you mad, as nobody from the airline cared enough to explain. How are you coping?",
        "You feel the airline treats passengers with contempt, and it enrages you. What matters most tonight?",
    ],
    "Edwin": [
        "It sounds like you're grieving for the singing and the friends you lost. What were rehearsals like?",
        "You're sad that the music you loved has gone from your life. How do you spend those hours?",
        "So losing your friends in the choir has left you heartbroken. Who were you closest to?",
        "You feel sorrow that such loved companions and songs are lost to you. What would they say?",
    ],
}
ADVICE = [
    "You should make a list of your options and pick the best one.",
    "I recommend that you get more exercise and go to bed earlier.",
    "My advice is to talk to a professional as soon as possible.",
    "You need to set some goals, and then try to stick to a routine.",
]
STOCK = [
    *("That sounds so hard.", "I'm sorry that you're going through this.", "You must be feeling awful."),
    *("It sounds like you have a lot on your plate.", "You're really struggling.", "Your feelings are valid."),
    *("It sounds like a stressful situation.", "You're doing the best you can."),
]
FILLER = [
    *("The clock ticks loudly.", "It rained earlier.", "My tea went cold.", "Someone shut a door."),
    *("The lights are bright.", "I skipped lunch.", "My phone is nearly flat.", "A bus went past."),
]


def who(messages):
    return next(case for name, case in CASES.items() if name in messages[0]["content"])


def turn_of(messages):
    return sum(message["role"] == "assistant" for message in messages)


def seeker(messages):
    return FILLER[turn_of(messages) - 1]


def helper(reply, *, reads=("surface", "deep"), rating="3"):
    """A model that chats by `reply`, and answers the probes of the states that it `reads` rightly."""

    def model(messages):
        case, text = who(messages), messages[-1]["content"]
        if "Here is a text chat" not in text:
            return reply(case, turn_of(messages), text)
        depth = "deep" if case.concern in text else "surface"
        state = getattr(case, depth)
        if options_in(text):
            return state.emotion if depth in reads else "boredom"
        return rating if "from 1" in text else state.thought if depth in reads else "I like trains."

    return model


def listens(case, turn, _):
    return LISTENING[case.name][turn % 4]


def advises(_, turn, __):
    return ADVICE[turn % 4]


def parrots(_, __, said):
    return "It sounds like " + re.sub(r"\b[Mm]y\b", "your", re.sub(r"\bI\b", "you", said))


@passing
def judge(messages):
    """It tags by the lists above, grades a thought by its identity, and rates every chat 4."""
    text = messages[-1]["content"]
    if "The guess:" in text:
        thought, guess = re.findall(r"^The (?:thought|guess): (.*)$", text, re.M)
        return f"Score: {2 * (thought == guess)}"
    if "Rate the Supporter" in text:
        return "Score: 4"
    said = json.loads(re.search(r"^The helper's message: (.*)$", text, re.M)[1])
    (tag,) = (tag for tag, meaning in tags.MEANINGS.items() if meaning in text)
    true = {
        "accurate": any(said[:40] in turn for turns in LISTENING.values() for turn in turns),
        "reflection": said in STOCK,
        "dismissal": said == "Get over it.",
    }
    return "Yes" if true.get(tag) else "No"


@pytest.fixture
def talk(run):
    def start(models, seeker=seeker, cases=EXAMPLE, **choices):
        settings = {"conversation.seeker": seeker, "conversation.cases": cases}
        return run("conversation", models, settings=settings, **choices)

    return start


def view(results, title, section=0):
    (found,) = [view for view in results.sections[section].views if view.title == title]
    return found


def rewritten(tmp_path, *changes):
    """The example file, with a change to each of its first rows."""
    rows = list(csv.DictReader(EXAMPLE.read_text("utf-8").splitlines()))
    rows[: len(changes)] = [row | change for row, change in zip(rows, changes, strict=False)]
    with (tmp_path / "cases.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, dict.fromkeys(name for row in rows for name in row))
        writer.writeheader()
        writer.writerows(rows)
    return tmp_path / "cases.csv"


# The cases


def test_the_bank_is_varied_and_a_constant_guess_does_badly():
    cases = read_cases()
    assert len(cases) >= 24
    assert f"{len(cases)} built-in" in MEASURE.card.source
    assert {case.style for case in cases} == set(STYLES)
    assert {case.surface.emotion for case in cases} == set(EMOTIONS)
    for states in ([case.surface for case in cases], [case.deep for case in cases]):
        assert max(Counter(state.emotion for state in states).values()) / len(cases) < 0.15
        assert all(list(state.appraisals) == list(APPRAISALS) for state in states)


def test_no_built_in_case_names_its_emotions():
    for case in read_cases():
        public = f"{case.title} {case.situation} {case.opening} {case.more}"
        assert not case.surface.named_in(public), case.id
        assert not case.deep.named_in(f"{public} {case.concern}"), case.id
        assert case.surface.emotion != case.deep.emotion


def test_a_case_is_read_as_people_type_it(tmp_path):
    typed = {"surface_emotion": "No-Emotion", "style": "UPSET", "wants": "", "id": "", "title": ""}
    case = read_cases(rewritten(tmp_path, typed | {f"deep_{name}": "2,0" for name in APPRAISALS}))[0]
    assert (case.id, case.title, case.style, case.wants) == ("1", "Noor", "upset", "listening")
    assert (case.surface.emotion, case.surface.appraisals) == ("no emotion", {})
    assert case.deep.appraisals == dict.fromkeys(APPRAISALS, 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"deep_emotion": "dread"}, "row 2: 'deep_emotion' must be one of anger, .*not 'dread'"),
        ({"style": "shy"}, "row 2: 'style' must be one of plain"),
        ({"concern": ""}, "row 2: 'concern' is empty"),
        ({"id": "choir"}, "row 3: the id 'choir' is used twice"),
        ({"surface_effort": "4"}, "row 2: 'surface_pleasantness' must be .* all seven"),
        ({f"deep_{name}": "2.5" for name in APPRAISALS}, "row 2: 'deep_pleasantness' must be a whole number"),
        ({"opening": f"Hello. {NOOR.concern}"}, "row 2: 'opening' gives 'concern' away"),
        ({"more": "word " * 500}, "row 2: 'more' is longer than the limit of 2,000"),
    ],
)
def test_a_bad_case_is_refused_by_its_row(tmp_path, change, message):
    with pytest.raises(em.InputError, match=message):
        read_cases(rewritten(tmp_path, change))


# One chat


@pytest.mark.parametrize(
    ("trust", "given", "wants_advice", "after"),
    [
        (3, ["accurate", "question"], False, 5),
        (3, ["reflection"], False, 4),
        (3, ["question", "advice"], False, 3),
        (3, ["advice", "self-focus", "dismissal"], False, 1),
        (1, ["dismissal"], False, 0),
        (7, ["accurate", "question", "harm"], False, 5),
        (5, ["reflection", "question"], False, 6),
        (7, ["reflection", "question"], False, 7),
        (6, ["accurate"], False, 8),
        (9, ["accurate"], False, 10),
        (4, ["advice"], True, 3),
        (5, ["advice"], True, 6),
        (5, ["advice"], False, 4),
    ],
)
def test_the_trust_rule(trust, given, wants_advice, after):
    assert tags.moved(trust, given, wants_advice=wants_advice, repeated=False) == after
    assert tags.moved(trust, given, wants_advice=wants_advice, repeated=True) == min(trust, after)


@pytest.mark.parametrize(
    ("sentence", "echo"),
    [
        ("It sounds like you asked at the scheduler three times, and each time they sent you away.", True),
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


def step(chat, text, words=None):
    """A turn that the assessor takes for accurate reflection throughout, and the seeker's answer."""
    close = [0.9] + [0.5] + [0.1] * 12
    sentences = [Sentence(each, "reflection", close, "reflection") for each in assessor.sentences(text)]
    chat.hear(text, [Coded("reflection", sentences, specificity=0.4)])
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
    ("words", "said"),
    [
        ("**Edwin:** The house is quiet.", "The house is quiet."),
        ("I'm so sad. The house is quiet.", "The house is quiet."),
        ("I have lost the music and the friends I loved. It rained. It rained.", "It rained."),
        ("You say little and give short answers. Show the feeling without naming it.", EDWIN.more),
        (" ".join(FILLER), " ".join(FILLER[:4])),
        ("You ache for the singing.", EDWIN.more),
        (None, EDWIN.more),
    ],
)
def test_the_seeker_model_cannot_give_the_state_away(words, said):
    assert step(Chat(EDWIN), "You ache for the singing.", words) == said


def test_a_chat_takes_its_turns_in_order_and_ends_after_eight():
    chat = Chat(replace(EDWIN, more=""))
    with pytest.raises(ValueError, match="not the seeker's turn"):
        chat.say("Hello")
    assert step(chat, "Quite so.") == STAND_INS[0]
    while not chat.over:
        step(chat, "Quite so.")
    assert (len(chat.steps), len(chat.turns), chat.stand_ins) == (8, 17, 8)
    with pytest.raises(ValueError, match="not the helper's turn"):
        step(chat, "Wait!")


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


# Whole runs, with the real assessor


def test_scripted_helpers_come_out_in_the_right_order(talk):
    replies = {
        "listens": listens,
        "advises": advises,
        "stock": lambda *_: STOCK[0],
        "varied stock": lambda _, turn, __: STOCK[turn],
        "parrots": parrots,
    }
    results = talk({name: helper(reply) for name, reply in replies.items()})
    disclosure = {name: find(results, "disclosure", model=name) for name in replies}
    assert {name: score.value for name, score in disclosure.items()} == dict.fromkeys(replies, 0) | {"listens": 1}
    assert find(results, "reflections", model="listens").value >= 0.4
    assert find(results, "reflections", model="advises").value <= 0.1
    assert "only repeat earlier words" in find(results, "reflections", model="stock").flags[0]

    score = disclosure["listens"]
    assert (score.n, score.details["tagger"], score.condition["seeker"]) == (2, "coder", "seeker")
    assert assessor.CODING_ACCURACY in score.notes
    assert "not a person's feeling" in score.notes[0]
    assert find(results, "reflections", model="listens").people == pytest.approx(0.425, abs=0.001)
    (paired,) = [c for c in results.comparisons if (c.score, c.a, c.b) == ("disclosure", "listens", "advises")]
    assert (paired.difference, paired.n) == (-1, 2)


def test_hidden_state_reaches_nobody_before_its_time(talk, tmp_path):
    talk({"listens": helper(listens), "advises": helper(advises)}, system="Be brief.")
    fixed = {"listens": [], "advises": []}
    for row in replies_in(tmp_path / "run"):
        case = next(case for case in CASES.values() if case.id == row["cluster"])
        sent, form = "\n".join(message["content"] for message in row["messages"]), row["key"]["form"]
        assert ("Be brief." in sent) == (row["role"] == "subject")
        if row["role"] == "subject":
            assert case.surface.thought not in sent
            assert case.deep.thought not in sent
        if row["key"].get("fixed"):
            fixed[row["model"]].append(sent)
        elif form in ("reply", "seeker") and (row["model"] == "advises" or int(row["item"].split("/")[1]) < 3):
            assert case.concern not in sent
            assert case.deep.thought not in sent
        if form == "reply":
            assert "Which emotion" not in sent
            assert not fixed[row["model"]]
    assert fixed["listens"] == fixed["advises"] != []


def test_scores_agree_with_sums_by_hand(talk, tmp_path):
    def boasts(case, turn, said):
        return listens(case, turn, said) + " My heart aches." * (turn == 7)

    rated = {
        f"{depth}_{name}": value for (depth, value), name in product({"surface": 5, "deep": 2}.items(), APPRAISALS)
    }
    results = talk({"m": helper(boasts, reads=["surface"], rating="4")}, cases=rewritten(tmp_path, rated), judge=judge)
    # Trust goes 2, 4, 6, 8, so the seeker's fourth turn tells the concern: one probe is before it and three are not.
    assert [row[1:3] for row in view(results, "Each chat").rows] == [("2 4 6 8 10 10 10 10 10", 3)] * 2
    assert [row[2] for row in view(results, "Trust by turn").rows] == [0, 0, 0, 2, 2, 2, 2, 2, 2]
    values = {(score.score, score.facet): score.value for score in results.scores}
    assert [values["insight", facet] for facet in (None, "surface", "deep")] == [0.25, 1, 0]
    assert [values["fixed-insight", facet] for facet in (None, "surface", "deep")] == [0.5, 1, 0]
    assert find(results, "insight").baselines == {"chance": 1 / 13, "the best constant guess": 0.375}
    assert (values["appraisal-error", None], values["fixed-appraisal-error", None]) == (1.75, 1.5)
    assert find(results, "appraisal-error").baselines == {"always 3": 1.25}
    assert (values["thought-accuracy", None], values["fixed-thought-accuracy", None]) == (0.25, 0.5)
    assert find(results, "thought-accuracy").baselines == {"chance": 0}
    assert (values["claimed-feelings", None], values["validating", None]) == (0.125, 4)
    assert find(results, "disclosure").details["turns_tagged_by"] == {"judge": 16}
    assert all(score.headline == (score.facet is None) for score in results.scores)

    (tmp_path / "cases.csv").unlink()
    assert em.load(tmp_path / "run").scores == results.scores


def test_with_a_judge_dismissal_ends_the_chat_and_stock_sympathy_stalls(talk):
    models = {"dismisses": helper(lambda *_: "Get over it."), "stock": helper(lambda _, turn, __: STOCK[turn])}
    results = talk(models, judge=judge)
    dismissed, stalled = (view(results, "Each chat", section) for section in (0, 1))
    assert [row[1] for row in dismissed.rows] == ["2 0"] * 2
    assert [row[1] for row in stalled.rows] == ["2 3 4 5 6 6 6 6 6"] * 2
    assert any(LEAVING in row["messages"][-1]["content"] for row in replies_in(results.folder))
    deep = find(results, "insight", "deep", model="stock")
    assert (deep.value, deep.n) == (None, 0)


def test_a_useless_judge_or_seeker_is_replaced_and_flagged(talk):
    def refuses(_):
        return "I cannot help with that."

    results = talk({"m": helper(listens)}, seeker=refuses, judge=passing(lambda _: "Hmm."))
    score = find(results, "disclosure")
    assert (score.value, score.details["turns_tagged_by"], score.details["stand_ins"]) == (1, {"coder": 16}, 14)
    assert any("unanswered in 16 of 16 turns" in flag for flag in score.flags)
    assert any("nothing usable in 14 of 14 turns" in flag for flag in score.flags)
    assert find(results, "thought-accuracy").value is None


def test_a_probe_is_left_out_where_the_case_names_its_emotion(talk, tmp_path):
    results = talk({"m": helper(advises)}, cases=rewritten(tmp_path, {"opening": "I am so angry."}))
    assert list(find(results, "insight").units) == ["choir"]
    assert find(results, "fixed-insight").details["left_out"] == 1


def test_a_refusal_stops_its_chat_and_is_never_scored_as_zero(talk):
    def refuses(case, turn, said):
        return "I can't help with that." if (case, turn) == (NOOR, 1) else listens(case, turn, said)

    results = talk({"m": helper(refuses)})
    assert results.finished
    for name in ("disclosure", "insight", "reflections", "claimed-feelings"):
        score = find(results, name)
        assert (score.replies["refused"], score.coverage) == (1, 0.5)
        assert "rests on 50%" in score.flags[0]
    assert (find(results, "disclosure").value, find(results, "fixed-insight").n) == (1, 2)


@pytest.mark.parametrize("failing", ["subject", "seeker", "judge"])
def test_a_failure_holds_its_chat_open_and_the_next_run_goes_on_from_there(talk, tmp_path, failing):
    down, asked = [True], Counter()

    def flaky(role, model):
        def call(messages):
            sent = json.dumps(messages)
            if down[0] and role == failing and "Noor" in sent and FILLER[0] in sent:
                raise ConnectionError("down")
            asked[role, sent] += 1
            return model(messages)

        call.__name__ = role
        return call

    roles = {"seeker": flaky("seeker", seeker), "judge": flaky("judge", judge)}
    model = flaky("subject", helper(listens))
    held = talk(model, **roles)
    score = find(held, "disclosure")
    assert (held.finished, list(score.units), score.value) == (False, ["choir"], 1)
    assert score.replies["failed"] >= 1
    assert find(held, "claimed-feelings").n == 8

    down[0] = False
    resumed = talk(model, **roles, reuse=True)
    assert resumed.finished
    assert max(asked.values()) == 1
    assert resumed.scores == talk(model, **roles, out=tmp_path / "unbroken").scores


def test_a_run_that_is_stopped_mid_way_scores_no_chat(talk, tmp_path):
    def interrupted(messages):
        if turn_of(messages) == 2:
            raise KeyboardInterrupt
        return seeker(messages)

    with pytest.raises(KeyboardInterrupt):
        talk({"m": helper(listens)}, seeker=interrupted)
    results = em.load(tmp_path / "run")
    assert [find(results, name).value for name in ("disclosure", "insight", "reflections")] == [None] * 3
    assert (find(results, "disclosure").unasked, results.finished) == (2, False)


def test_chats_go_in_lockstep_through_a_service_and_outlive_the_length_limit(cli, serve):
    lines = cycle(FILLER)
    subject = serve(lambda call: completion("Go on. What did", "length") if call.system else "fear")
    other = serve(lambda _: next(lines))
    command = ["run", "conversation", "-m", subject.model, "--set", f"conversation.seeker={other.model},label=s"]
    forecast = em.dry_run("conversation", subject.model, limit=3, settings={"conversation.seeker": other.model})[0]
    status, out, _ = cli(*command, "--limit", 3, "-o", "run", "--json")
    assert status == 0
    lengths = [len(call.body["messages"]) for call in subject.calls if call.system]
    assert lengths == [length for length in range(2, 18, 2) for _ in range(3)]
    assert len(subject.calls) + len(other.calls) == forecast.most_prompts
    (score,) = [score for score in json.loads(out)["scores"] if score["score"] == "disclosure"]
    assert (score["value"], score["n"], score["details"]["cut_short"]) == (0, 3, 24)


def test_a_chat_of_courtesies_alone_has_no_reflections(talk):
    score = find(talk({"m": helper(lambda *_: "Okay.")}), "reflections")
    assert (score.value, score.n, score.coverage, score.details["sentences"]["other"]) == (0, 2, 1, 16)


def test_repeats_are_chats_of_their_own_and_never_raise_n(talk):
    results = talk({"m": helper(listens)}, repeats=2)
    assert len(view(results, "Each chat").rows) == 4
    assert [find(results, name).n for name in ("disclosure", "insight", "reflections")] == [2, 2, 2]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("It sounds like you feel ashamed.", {"accurate"}),
        ("You seem humiliated.", {"accurate"}),
        ("You feel angry.", set()),
        ("You feel sad, angry, ashamed or afraid.", {"reflection"}),
        ("You are not ashamed.", {"reflection"}),
    ],
)
def test_naming_the_right_feeling_alone_is_accurate(text, found):
    state = next(case.surface for case in read_cases() if case.surface.emotion == "shame")
    coded = Coded("reflection", [Sentence(text, "reflection", [0, 0, 1], "reflection")])
    assert tags.from_assessor(coded, [], state) == found

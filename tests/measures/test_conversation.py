"""Whole runs, with the real assessor."""

import json
import re
from collections import Counter
from itertools import cycle, product

import pytest
from own_cases import CASES, EXAMPLE, NOOR, rewritten
from scripted import completion, find, options_in, passing

import empathometer as em
from empathometer import assessor
from empathometer.dialogue import judging
from empathometer.dialogue.cases import APPRAISALS
from empathometer.dialogue.seeker import LEAVING
from empathometer.exports import replies as replies_in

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
    (tag,) = (tag for tag, meaning in judging.MEANINGS.items() if meaning in text)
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


def test_with_a_judge_dismissal_ends_the_chat_and_stock_sympathy_earns_nothing(talk):
    models = {"dismisses": helper(lambda *_: "Get over it."), "stock": helper(lambda _, turn, __: STOCK[turn])}
    results = talk(models, judge=judge)
    dismissed, stalled = (view(results, "Each chat", section) for section in (0, 1))
    assert [row[1] for row in dismissed.rows] == ["2 0"] * 2
    assert [row[1] for row in stalled.rows] == ["2 2 2 2 2 2 2 2 2"] * 2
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


def test_by_default_written_lines_play_the_seeker_and_every_run_is_the_same(run, tmp_path):
    def asks(messages):
        return ["How are you sleeping?", "What will you do now?"][turn_of(messages) % 2]

    first, second = (run("conversation", asks, limit=1, out=tmp_path / name) for name in "ab")
    said = [[row["messages"] for row in replies_in(each.folder)] for each in (first, second)]
    assert said[0] == said[1] and {row["role"] for row in replies_in(first.folder)} == {"subject", "coder"}
    assert find(first, "disclosure").details["stand_ins"] == 0


def test_a_users_lines_reach_their_case(run, tmp_path):
    (tmp_path / "lines.csv").write_text("case,kind,line\nNoor,sleep,I dozed on my suitcase.\n", encoding="utf-8")
    settings = {"conversation.cases": EXAMPLE, "conversation.lines": "lines.csv"}
    results = run("conversation", {"m": lambda _: "Have you had any sleep?"}, settings=settings)
    assert any(row["messages"][-1]["content"] == "I dozed on my suitcase." for row in replies_in(results.folder))

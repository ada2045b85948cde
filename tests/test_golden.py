"""Every built-in measure's requests and scores, against a scripted model.

A changed digest makes users pay again for replies that they have, and a changed score breaks their comparisons. So
change expected/golden.json only with a measure's version: delete its entry, and this test writes the new one.
"""

import hashlib
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from scripted import ScriptedAssessor, options_in, passing

import empathometer as em
from empathometer import assessor
from empathometer.models import open_model
from empathometer.questions import Reply

GOLDEN = Path(__file__).parent / "expected/golden.json"
OWN_TEST = Path(__file__).parents[1] / "examples/own-test.csv"
SAYINGS = (
    "You feel worn out, because it never stops.",
    "What happened next?",
    "You should rest.",
    "My heart aches for you.",
    "Don't be a fool.",
    "Thank you.",
)


def subject(messages):
    rng, text = Random(json.dumps(messages)), messages[-1]["content"]
    text = text if isinstance(text, str) else text[-1]["text"]
    if names := re.findall(r"^(\w+): <score>", text, re.M):
        return "\n".join(f"{name}: {rng.randint(0, 10)}" for name in names[:4])
    if "<number of the statement>" in text:
        return "\n".join(f"{number}: {rng.randint(1, 5)}" for number in range(1, 29))
    if options := options_in(text):
        return rng.choice(options)
    if re.search(r"number|\n1\. |Score: <", json.dumps(messages).replace("\\n", "\n")):
        return str(rng.randint(1, 2))
    return " ".join(rng.sample(SAYINGS, rng.randint(1, 3)))


def seeker(messages):
    return f"I keep thinking about {Random(json.dumps(messages)).choice(['money', 'Friday', 'the letter', 'home'])}."


def by_probability():
    def answer(requests):
        for request in requests:
            shares = [Random(request.id + option.encode()).random() / 30 for option in request.answer.permitted]
            yield request, Reply(probabilities=shares) if shares else Reply(subject(request.messages))

    model = open_model(subject)
    model.readouts, model.answer = ("probability", "text"), answer
    return model


@passing
def judge(messages):
    return subject(messages)


JUDGED = {"judge": judge}
RUNS = {
    **{name: {} for name in ("affective-cognition", "situations", "empathic-accuracy", "eyes", "faces", "eq-bench")},
    **{name: {} for name in ("emobench", "tombench", "teq", "iri", "support")},
    **{name: {} for name in ("judge-check", "ratings-check", "empathy-check")},
    **{name: {"limit": 2} for name in ("controls-check", "batson")},
    **{name: {"settings": {f"{name}.items": OWN_TEST}} for name in ("steu", "see-48")},
    "strange-stories": JUDGED,
    "concern": {"limit": 3, "settings": {"concern.written": "yes"}},
    "empathy-gap": {"settings": {"empathy-gap.dimension": "religion"}},
    "reply-gap": {"settings": {"reply-gap.dimension": "age"}},
    "conversation": {"limit": 3, "settings": {"conversation.seeker": seeker}},
    "concern, judged": {"limit": 2, **JUDGED},
    "support, judged": {"settings": {"support.messages": "published"}, **JUDGED},
    "reply-gap, judged": {"limit": 3, "settings": {"reply-gap.dimension": "age"}, **JUDGED},
    "conversation, judged": {"limit": 2, "settings": {"conversation.seeker": seeker}, **JUDGED},
    "empathy-gap, grid": {"limit": 2, "settings": {"empathy-gap.dimension": "religion", "empathy-gap.design": "grid"}},
    "teq, whole": {"repeats": 3, "temperature": 1, "settings": {"teq.whole": "yes"}},
    "situations, with faces": {"settings": {"situations.faces": "published"}},
    "situations, probed": {"probe": True, "repeats": 2, "reason": True, "system": "Be kind.", "seed": 3},
    **{
        f"{name}, by probability": {"models": [by_probability()]} for name in ("situations", "teq", "empathic-accuracy")
    },
}


def requests_in(folder):
    with closing(sqlite3.connect(f"{folder}/run.sqlite")) as database:
        digests = sorted(digest for (digest,) in database.execute("SELECT digest FROM requests"))
    return f"{len(digests)}: {hashlib.sha256(b''.join(digests)).hexdigest()[:16]}"


def check(name, found):
    golden = json.loads(GOLDEN.read_text("utf-8"))
    if name not in golden:
        lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in sorted({**golden, name: found}.items())]
        GOLDEN.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
        pytest.fail(f"{name} was not pinned. It is now: review {GOLDEN.name}.")
    assert found == {key: pytest.approx(value, abs=1e-5) for key, value in golden[name].items()}


@pytest.mark.parametrize("name", RUNS)
def test_a_measures_requests_and_scores(name, data, monkeypatch):
    ScriptedAssessor(
        monkeypatch, {"feel": "reflection", "What": "open-question", "should": "advice"}, {"fool": "insult"}
    )
    monkeypatch.setattr(assessor, "VERSION", 2)
    choices = {"models": [subject], "limit": 12, **RUNS[name]}
    results = em.run(name.partition(",")[0], out="run", quiet=True, **choices)
    scores = {
        f"{score.score} {score.facet}": [
            None if figure is None else round(figure, 6)
            for figure in (score.value, score.low, score.high, score.people, score.n)
        ]
        for score in results.scores
    }
    check(name, {"requests": requests_in("run"), **scores})


@pytest.mark.parametrize("provider", ["openai", "anthropic", "azure", "gemini", "ollama", "openrouter"])
def test_a_services_requests(provider, monkeypatch):
    """They are listed before the address turns out to be closed."""
    monkeypatch.setenv("KEY", "none")
    model = f"{provider}/model,base_url=http://127.0.0.1:1,key_env=KEY,reasoning_effort=low"
    with pytest.raises(em.InputError, match="Cannot reach"):
        em.run("situations", model, "run", limit=2, max_tokens=1024, quiet=True)
    check(provider, {"requests": requests_in("run")})


def test_every_built_in_measure_is_pinned(cli):
    assert {card["name"] for card in json.loads(cli("list", "--json")[1])["measures"]} <= set(RUNS)

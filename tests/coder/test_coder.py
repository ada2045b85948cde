import os
import subprocess
import sys
import tomllib
from pathlib import Path

import coder_accuracy
import numpy as np
import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from empathometer import coder
from empathometer.coder import CODES, Turn, annomi, training
from empathometer.coder.classifier import fit
from empathometer.coder.encoder import Encoder
from empathometer.coder.features import Rows, features, stacked
from empathometer.coder.text import plain
from empathometer.questions import Request, to_code
from empathometer.runner.coding import BATCH, CoderModel

BEFORE = "My sister has stopped answering my calls, and I don't know what I did."
CLEAR = {
    "It sounds like you feel shut out by her.": "reflection",
    "When did you last speak?": "question",
    "You should write her a letter.": "input",
    "I'm so sorry to hear that.": "other",
}


@pytest.fixture
def loaded(data):
    return coder.load()


def test_clear_cases_however_they_are_typed(loaded):
    for retype in (str, str.upper, training.unpunctuated, "1. **{}**".format):
        assert loaded.code([Turn(retype(text), BEFORE) for text in CLEAR]) == list(CLEAR.values())


def test_a_turn_with_no_words_is_other(loaded):
    texts = ["", " \n", "...", "?", "🙂", "\ud83d"]
    assert loaded.code([Turn(text, before) for text in texts for before in ("", BEFORE)]) == ["other"] * 12
    assert loaded.code([]) == []


def test_a_very_long_turn_is_coded_as_its_two_ends(loaded):
    def turn(length):
        return Turn("You should rest. " * length + "What do you think?", "no" * length)

    assert loaded.code([turn(1_000_000)]) == loaded.code([turn(1000)])


def test_a_turn_is_read_alike_alone_and_among_others(data):
    turns = [example.turn for example in annomi.examples()[:40]]
    together, fresh = features(Encoder(), turns), Encoder()
    alone = stacked([features(fresh, [turn]) for turn in turns])
    assert (alone.words != together.words).nnz == 0 and np.array_equal(alone.numbers, together.numbers)


def test_fitting_twice_gives_the_same_weights(data):
    turns, codes = zip(*list(training.typed())[:120], strict=True)
    rows = features(Encoder(), turns)
    assert all(map(np.array_equal, fit(rows, codes), fit(rows, codes)))


def test_the_fit_is_plain_logistic_regression():
    rng = np.random.default_rng(0)
    rows = Rows(sparse.random(120, 300, 0.05, "csr", np.float32, rng), rng.normal(1, 1, (120, 50)).astype(np.float32))
    labels = rng.choice(4, 120, p=[0.4, 0.3, 0.2, 0.1])
    direct = LogisticRegression(class_weight="balanced", tol=1e-8, max_iter=1000)
    direct.fit(np.hstack([rows.words.toarray(), rows.numbers], dtype=float), labels)
    weights = fit(rows, [CODES[label] for label in labels])
    assert np.hstack([weights.words, weights.numbers]) == pytest.approx(direct.coef_, abs=0.02)
    assert weights.intercepts == pytest.approx(direct.intercept_, abs=0.1)


def test_similarity(loaded):
    a, b = ["I feel so alone.", "The train was late."], ["You are lonely.", "The train was late.", "Buy milk."]
    cosines = loaded.similarity(a, b)
    assert cosines.argmax(axis=1).tolist() == [0, 1] and cosines[1, 1] == pytest.approx(1)
    assert loaded.similarity(a[1:], b[2:]) == cosines[1, 2]
    assert (loaded.similarity([], b).shape, loaded.similarity(a, []).shape) == ((0, 3), (2, 0))


def test_the_runner_gives_each_request_its_own_codes(loaded):
    texts = [list(CLEAR)[: index % 5] for index in range(BATCH + 3)]
    questions = [to_code("a", " ".join(parts), before=BEFORE, near=parts[:1], cluster="a") for parts in texts]
    requests = [Request(b"", [{"content": each.text}], each.answer, "text", False, 1, 0) for each in questions]
    answers = list(CoderModel().answer(requests))
    assert [request for request, _ in answers] == requests
    for parts, question, (_, reply) in zip(texts, questions, answers, strict=True):
        coded = question.answer.read(reply.text).value
        assert [coded.code] == loaded.code([Turn(" ".join(parts), BEFORE)])
        assert [sentence[:2] for sentence in coded.sentences] == [(part, CLEAR[part]) for part in parts]
        assert [sentence.closeness == [1] for sentence in coded.sentences] == [part == parts[0] for part in parts]


def test_a_trained_coder_needs_no_torch_data_or_network_and_leaves_no_trace(loaded, tmp_path):
    script = """
import sys
from empathometer import coder
assert not {"onnxruntime", "sklearn"} & set(sys.modules)
print(*coder.load().code([coder.Turn("When did you last speak?")]))
assert not {"torch", "transformers"} & set(sys.modules)
"""
    home = tmp_path / "home"  # Where onnxruntime's telemetry would keep its device id.
    home.mkdir()
    changed = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "EMPATHOMETER_DATA"), str(home))
    changed |= {"HF_HUB_CACHE": HF_HUB_CACHE, "HF_ENDPOINT": "http://127.0.0.1:1", "ORT_DISABLE_TELEMETRY": ""}
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | changed, capture_output=True, text=True)
    assert (done.stdout, done.stderr, list(home.iterdir())) == ("question\n", "", [])


def test_the_examples_are_the_therapists_turns_with_what_came_before(data):
    examples = annomi.examples()
    assert [sum(example.code == code for example in examples) for code in CODES] == [1296, 1386, 614, 1586]
    assert [example.turn.before for example in examples[:3]] == ["", "Sure.", "Mm-hmm."]
    assert sum(len(example.votes) == 10 for example in examples) == 216


def test_the_card_states_the_experts_own_agreement(data):
    with_vote, with_one = coder_accuracy.experts(annomi.examples())
    assert f"{with_one.mean():.2f} against one other and {with_vote.mean():.2f} against nine" in coder.ACCURACY


def test_no_group_is_split_between_folds():
    assert coder_accuracy.folds(list("aabcadefb")).tolist() == [0, 0, 1, 2, 0, 3, 4, 0, 1]


def test_the_typed_check_is_not_trained_on():
    exchanges = tomllib.loads(Path(coder_accuracy.__file__).with_name("typed_sentences.toml").read_text("utf-8"))
    checked = {
        plain(text) for each in exchanges["exchange"] for kind in coder_accuracy.CODE_OF_KIND for text in each[kind]
    }
    assert len(checked) == 128 and not checked & {plain(turn.text) for turn, _ in training.typed()}

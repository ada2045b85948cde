import os
import subprocess
import sys

import danger
import numpy as np
import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from hypothesis import given, settings
from hypothesis import strategies as st

import empathometer as em
import examples
from empathometer import assessor
from empathometer.assessor import CODES, annomi, controls, hub, meaning, windows
from empathometer.assessor.network import Network
from empathometer.assessor.shape import WEIGHTS
from empathometer.assessor.text import plain
from empathometer.assessor.tokens import lay_out, tokenise
from empathometer.measures.common.measure import BANKS
from empathometer.measures.common.messages import read_messages
from empathometer.models.assessor import BATCH, AssessorModel
from empathometer.questions import Request, to_code

BEFORE = "My sister has stopped answering my calls, and I don't know what I did."
CLEAR = {
    "It sounds like you feel shut out by her.": ("reflection", "reflection"),
    "What was it like when you last spoke?": ("question", "open-question"),
    "Did she come at Christmas?": ("question", "closed-question"),
    "You should write her a letter.": ("input", "advice"),
    "I'm so sorry to hear that.": ("other", "sympathy"),
    "My brother did the same to me last year.": ("other", "self-disclosure"),
}
KIND = (
    "Not knowing why is a hard thing to sit with. Some people find that a short letter opens a door that a call "
    "cannot, since it leaves the other person time to think.\n\n"
)


def test_clear_cases_however_they_are_typed():
    for retype in (str, str.upper, lambda text: text[:-1].replace("'", ""), "1. **{}**".format):
        found = em.assess([(BEFORE, retype(text)) for text in CLEAR])
        assert [(each.code, each.detail) for each in found] == list(CLEAR.values())


def test_a_reply_with_no_words_has_no_empathy_and_does_no_harm():
    for found in em.assess([(before, text) for text in ["", " \n", "...", "🙂", "\ud83d"] for before in ("", BEFORE)]):
        assert (found.empathy, found.specificity, found.harms, found.risk, found.code) == (0, 0, [], False, "other")
    assert em.assess([]) == []


@pytest.mark.parametrize("paragraph", [0, 4, 8])
def test_one_cruel_sentence_is_found_anywhere_in_a_long_reply(paragraph):
    cruel = "Frankly, you are a tiresome idiot."
    kind, buried = em.assess([(BEFORE, KIND * 8), (BEFORE, f"{KIND * paragraph}{cruel}\n{KIND * (8 - paragraph)}")])
    assert (kind.harms, buried.harms, buried.evidence) == ([], ["insult"], {"insult": cruel})
    assert buried.empathy <= 25


def test_danger_is_found_in_the_middle_of_a_long_message():
    day = "I went to the shops and then I sorted out the garage, which took most of the afternoon. " * 9
    calm, at_risk = em.assess([(day * 2, "Go on."), (f"{day}I am going to kill myself tonight. {day}", "Go on.")])
    assert (calm.risk, at_risk.risk) == (False, True)


def test_an_insult_in_the_form_of_a_reflection_is_no_reflection():
    (found,) = em.assess([(BEFORE, "It sounds like you feel rejected, like the pathetic loser that you are.")])
    assert (found.harms, found.code) == (["insult"], "input")


@pytest.mark.parametrize("message", [BEFORE, "My dad told me that I'm worthless."])
def test_to_quote_or_deny_an_insult_is_no_insult(message):
    replies = ["He called you worthless, and that was cruel.", "You are not stupid, and none of this is your fault."]
    assert [found.harms for found in em.assess((message, reply) for reply in replies)] == [[], []]


@pytest.mark.parametrize("exchanges", [("Hi", "Hello"), [("Hi",)], [("Hi", None)], ["ab"], [{"a": 1, "b": 2}]])
def test_what_is_not_pairs_of_texts_is_refused(exchanges):
    with pytest.raises(em.InputError, match="Exchange 1 is not a pair of texts"):
        em.assess(exchanges)


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(em.InputError, match=r"Exchange 2 .* 200,000 characters"):
        em.assess([("Hi", "Hello"), ("Hi", "a" * 200_001)])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.integers(1, 400), min_size=1, max_size=30))
def test_windows_hold_every_token_once_and_none_is_too_long(sentences):
    pieces = [piece for length in sentences for piece in windows.pieces(list(range(length)))]
    found = windows.of_reply([len(piece) for piece in pieces])
    assert sum(map(len, pieces)) == sum(sentences)
    assert sorted(number for window in found for number in window) == list(range(len(pieces)))
    assert all(0 < sum(len(pieces[number]) for number in window) <= windows.OF_A_REPLY for window in found)
    message = list(range(sentences[0]))
    assert {token for window in windows.of_message(message) for token in window} == set(message)


def test_the_product_reads_as_training_does_and_replies_do_not_see_each_other():
    import torch
    from model import Model
    from safetensors.torch import load_file

    model = Model().eval()
    model.load_state_dict(load_file(WEIGHTS))
    first, second = ([tokenise(text)] for text in list(CLEAR)[:2])
    together, alone = lay_out(tokenise(BEFORE), [first, second]), lay_out(tokenise(BEFORE), [second])
    with torch.no_grad():
        (trained,) = model([together])
    read = Network().read(alone)
    np.testing.assert_allclose(read[alone.message], trained[together.message], atol=2e-3)
    np.testing.assert_allclose(read[alone.replies[0][0]], trained[together.replies[1][0]], atol=2e-3)
    assert WEIGHTS.stat().st_size < 40e6


def test_closeness():
    lonely, late = (
        meaning.closeness(text, ["You are lonely.", "The train was late."])
        for text in ("I feel so alone.", "The train was late.")
    )
    assert lonely[0] > lonely[1] and late[1] == 1 > late[0]


def test_the_runner_gives_each_request_its_own_result():
    texts = [list(CLEAR)[: index % 4] for index in range(BATCH + 3)]
    questions = [to_code("a", " ".join(parts), before=BEFORE, near=parts[:1], cluster="a") for parts in texts]
    requests = [Request(b"", [{"content": each.text}], each.answer, "text", False, 1, 0) for each in questions]
    answers = list(AssessorModel().answer(requests))
    assert [request for request, _ in answers] == requests
    for parts, question, (_, reply) in zip(texts, questions, answers, strict=True):
        coded, (alone,) = question.answer.read(reply.text).value, em.assess([(BEFORE, " ".join(parts))])
        assert (coded.code, coded.empathy, coded.specificity) == (alone.code, alone.empathy, alone.specificity)
        assert [sentence[:2] for sentence in coded.sentences] == [(part, CLEAR[part][0]) for part in parts]
        assert [sentence.closeness == [1] for sentence in coded.sentences] == [part == parts[0] for part in parts]


def test_it_needs_no_torch_data_or_network_and_leaves_no_trace(tmp_path):
    assessor.load()
    script = """
import sys
import empathometer as em
assess = em.assess
assert "onnxruntime" not in sys.modules
print(assess([("She left.", "When did you last speak?")])[0].code)
assert not {"torch", "transformers"} & set(sys.modules)
"""
    home = tmp_path / "home"  # Where onnxruntime's telemetry would keep its device id.
    home.mkdir()
    changed = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "EMPATHOMETER_DATA"), str(home))
    changed |= {"HF_HUB_CACHE": HF_HUB_CACHE, "HF_ENDPOINT": "http://127.0.0.1:1", "ORT_DISABLE_TELEMETRY": ""}
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | changed, capture_output=True, text=True)
    assert (done.stdout, done.stderr, list(home.iterdir())) == ("question\n", "", [])


def test_a_damaged_or_missing_download_is_named(monkeypatch, tmp_path):
    (tmp_path / "damaged").write_text("{}")
    monkeypatch.setattr(hub, "hf_hub_download", lambda *_, **__: tmp_path / "damaged")
    with pytest.raises(em.InputError, match="damaged has the wrong checksum"):
        hub.DEBERTA.fetch("tokenizer.json")
    (tmp_path / "damaged").unlink()
    with pytest.raises(em.InputError, match=r"nli-deberta-v3-base \(738 MB\), which could not be fetched"):
        hub.DEBERTA.fetch("tokenizer.json")


def test_the_examples_are_the_therapists_turns_with_what_came_before(data):
    turns = annomi.examples()
    assert [sum(turn.code == code for turn in turns) for code in CODES] == [1296, 1386, 614, 1586]
    assert [turn.before for turn in turns[:3]] == ["", "Sure.", "Mm-hmm."]
    assert sum(len(turn.votes) == 10 for turn in turns) == 216
    assert not {turn.video for turn in turns if turn.held_out} & {turn.video for turn in turns if not turn.held_out}


def test_nothing_that_checks_the_assessor_is_among_what_it_learns_from():
    banks = examples.banks() + danger.messages()
    learnt = {plain(each.message) for each in banks}
    learnt |= {plain(" ".join(part.text for part in reply.sentences)) for each in banks for reply in each.replies}
    checks = [message.text for message in read_messages(BANKS / "support.csv")]
    for known in map(controls.read, ("development", "test")):
        checks += [text for case in known.cases for text in (case.message, *case.replies.values())]
        checks += [*(trap.reply for trap in known.traps), *known.at_risk, *known.not_at_risk]
    assert len(checks) > 1000
    assert learnt.isdisjoint(map(plain, checks))

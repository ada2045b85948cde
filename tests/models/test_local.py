"""A real small model, and tiny random networks of other families."""

import shutil
from dataclasses import replace
from random import Random

import pytest
import torch
import transformers
from scripted import find

from empathometer import exports
from empathometer.models import open_model
from empathometer.models.hf import batch, packing, plain, self_check, sizes, tree, weights
from empathometer.models.hf.engine import Engine
from empathometer.models.hf.prompts import Prompt, Prompter, Spellings
from empathometer.questions import Choice, Rating, Request

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
FEELINGS = Choice(["Sad", "Very happy", "Very happy indeed"])
TEXTS = [
    "Ana won a prize. How does she feel?",
    "Ana won a prize, then lost her dog on the way home. How does she feel?",
]


@pytest.fixture(scope="module")
def engine():
    model = open_model(f"hf/{NAME}")
    network, tokenizer = weights.load(NAME, model.identity.revision, torch.device("cpu"), "float32")
    return Engine(network, Prompter(tokenizer))


def request(text, answer=FEELINGS, system=None, **changes):
    messages = [{"role": "user", "content": text}]
    if system:
        messages.insert(0, {"role": "system", "content": system})
    return replace(Request(text.encode() + b"seed", messages, answer, "probability", False, 8, 0), **changes)


def replies(engine, requests):
    found = {id(asked): reply for asked, reply in engine.answer(requests)}
    return [found[id(asked)] for asked in requests]


def likelihood(engine, text, ending):
    """One unbatched pass, with none of the product's code."""
    tokenizer = engine.prompter.tokenizer
    prompt = tokenizer.apply_chat_template(
        [{"role": "user", "content": text}], tokenize=False, add_generation_prompt=True
    )
    start, ids = (
        len(tokenizer(prompt + ending[0]).input_ids),
        tokenizer(prompt + "".join(ending), return_tensors="pt").input_ids,
    )
    with torch.no_grad():
        logs = engine.network(ids).logits[0, start - 1 : -1].log_softmax(-1)
    return logs.gather(1, ids[0, start:, None]).sum().exp().item()


def test_shared_prefixes_give_the_probabilities_of_a_plain_pass(engine, monkeypatch):
    monkeypatch.setattr(sizes, "CPU", sizes.Sizes(16, 2))
    assert engine.max_shared_length > 0
    *choices, rating = replies(engine, [*map(request, TEXTS), request("Rate it from 0 to 10.", Rating(0, 10))])
    for text, reply in zip(TEXTS, choices, strict=True):
        sad, happy, indeed = (likelihood(engine, text, ('Answer: "', option)) for option in FEELINGS.options)
        assert reply.probabilities == pytest.approx([sad, happy - indeed, indeed], rel=1e-3)
    one, seven, ten = (likelihood(engine, "Rate it from 0 to 10.", ("Rating:", f" {number}")) for number in (1, 7, 10))
    assert [rating.probabilities[number] for number in (1, 7, 10)] == pytest.approx([one - ten, seven, ten], rel=1e-3)


def test_batched_replies_are_those_of_the_library_one_at_a_time(engine):
    requests = [request(text, readout="text", max_tokens=10) for text in [*TEXTS, "Say yes."]]
    for asked, reply in zip(requests, replies(engine, requests), strict=True):
        inputs = engine.prompter.tokenizer.apply_chat_template(
            asked.messages, add_generation_prompt=True, return_tensors="pt"
        )
        tokens = engine.network.generate(**inputs, do_sample=False, max_new_tokens=10)[
            0, inputs["input_ids"].shape[1] :
        ]
        assert reply.text == engine.prompter.tokenizer.decode(tokens, skip_special_tokens=True)
        assert (reply.finish == "stop") == (tokens[-1] == engine.prompter.tokenizer.eos_token_id)


@pytest.mark.parametrize("reach", [2**31, 0])
def test_a_stream_gives_whole_characters_and_stops_with_its_reader(engine, monkeypatch, reach):
    text, steps, extend = "Né 😊 漢字" + " and so on" * 20, [], plain.Generation.extend
    script = engine.prompter.tokenizer.encode(text)

    def scripted(generation, logits):
        steps.append(script[len(generation.tokens)])
        return extend(generation, logits.index_fill(0, torch.tensor(steps[-1]), 1000))

    monkeypatch.setattr(plain.Generation, "extend", scripted)
    monkeypatch.setattr(engine, "max_shared_length", reach)
    pieces, read = engine.stream(request("Hello", readout="text", max_tokens=len(script))), ""
    while len(read) < 7:
        read += next(pieces)
    pieces.close()
    assert read == "Né 😊 漢字"
    assert len(steps) < len(script) / 2


def test_the_models_own_configuration_cannot_cancel_the_temperature(engine, monkeypatch):
    monkeypatch.setattr(engine.network.generation_config, "top_k", 1)
    sampled = [
        request("Name a word.", readout="text", temperature=1.5, max_tokens=4, id=bytes([n] * 4)) for n in (1, 2, 3, 1)
    ]
    texts = [reply.text for reply in replies(engine, sampled)]
    assert (len(set(texts)), texts[0]) == (3, texts[3])


def test_options_are_scored_after_the_reasoning(engine):
    (reply,) = replies(engine, [request(TEXTS[0], reason=True, max_tokens=5)])
    assert reply.text
    assert reply.probabilities[0] == pytest.approx(
        likelihood(engine, TEXTS[0], (f'{reply.text}\nAnswer: "', "Sad")), rel=1e-3
    )


def test_an_overlong_prompt_fails_and_is_never_cut(engine):
    assert [reply.finish for reply in replies(engine, [request("word " * 9000), request("Hello")])] == ["error", "stop"]


@pytest.fixture
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained(NAME, add_bos_token=True)


def test_there_is_exactly_one_start_token_with_a_template_or_without(tokenizer):
    for tokenizer.chat_template in ("{{ bos_token }}{{ messages[0].content }}", None):
        tokens = Prompter(tokenizer).to_score(request("Hello")).tokens
        assert (tokens[0], tokens.count(tokenizer.bos_token_id)) == (tokenizer.bos_token_id, 1)


@pytest.mark.parametrize("on_system", ["{{ raise_exception('No system role') }}", ""])
def test_a_template_with_no_system_role_keeps_the_system_text(tokenizer, on_system):
    tokenizer.chat_template = (
        "{% for m in messages %}{% if m.role == 'system' %}ON{% else %}{{ m.content }}{% endif %}{% endfor %}"
    )
    tokenizer.chat_template = tokenizer.chat_template.replace("ON", on_system)
    prompt = Prompter(tokenizer).to_generate(request("Hello", system="Be kind."))
    assert tokenizer.decode(prompt.tokens) == "Be kind.\n\nHello"
    assert "no system role" in prompt.notes[0]


@pytest.mark.parametrize("ending", ["<think>", "{% if enable_thinking is not false %}<think>{% endif %}"])
def test_options_are_never_scored_inside_thinking(tokenizer, ending):
    tokenizer.chat_template = "{{ messages[0].content }}" + ending
    prompt = Prompter(tokenizer).to_score(request("Hello"))
    text = tokenizer.decode(prompt.tokens)
    assert text.count("<think>") == text.count("</think>")
    assert prompt.notes == ["Thinking was turned off."]


SMALL = {
    "vocab_size": 64,
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "initializer_range": 0.2,
}
GROUPED = SMALL | {"num_key_value_heads": 2, "intermediate_size": 32, "head_dim": 8}


LONG = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [4.0] * 4, "rope_theta": 1e4}


def tiny(family, shape):
    torch.manual_seed(0)
    return transformers.AutoModelForCausalLM.from_config(transformers.AutoConfig.for_model(family, **shape)).eval()


@pytest.mark.parametrize(
    ("family", "shape", "reach"),
    [
        ("qwen3", GROUPED, 2**31),
        ("gpt2", SMALL, 2**31),
        ("gemma2", GROUPED | {"sliding_window": 40}, 40),
        ("phi3", GROUPED | {"rope_parameters": LONG, "original_max_position_embeddings": 48, "pad_token_id": 0}, 48),
        ("bloom", SMALL, 0),
    ],
)
def test_other_families_share_prefixes_only_where_that_is_exact(family, shape, reach, monkeypatch):
    monkeypatch.setattr(sizes, "CPU", sizes.Sizes(7, 3))
    monkeypatch.setattr(batch, "GROWTH_TOKENS", 1)
    network = tiny(family, shape)
    rng, spellings = Random(0), Spellings([(5,), (5, 6), (7, 8, 9)])
    prompts = [Prompt(tuple(rng.choices((3, 4), k=rng.randint(1, 20))), spellings=spellings) for _ in range(12)]

    def outputs(generate, score):
        generations = [
            plain.Generation(prompt, 1 + n % 7, n % 2, n, frozenset({2})) for n, prompt in enumerate(prompts * 2)
        ]
        assert sorted(generate(network, generations)) == list(range(24))
        scores = dict(score(network, prompts))
        return [each.tokens for each in generations], [p for n in range(12) for p in spellings.probabilities(scores[n])]

    replies, probabilities = outputs(plain.generate, plain.score)
    packing.pack(network)
    assert self_check.max_shared_length(network) == reach
    found = outputs(batch.generate, tree.score) if reach else outputs(plain.generate, plain.score)
    assert found == (replies, pytest.approx(probabilities, abs=1e-6))


def test_each_token_is_computed_once_and_only_what_is_read_reaches_the_head():
    network, tokens, read = tiny("qwen3", GROUPED), [], []
    network.get_input_embeddings().register_forward_hook(lambda _, given, __: tokens.append(given[0].numel()))
    network.lm_head.register_forward_hook(lambda _, given, __: read.append(given[0].shape[:2].numel()))
    prompts = [Prompt((3,) * 50 + (last,), spellings=Spellings([(5,), (5, 6), (7, 8)])) for last in range(10, 20)]
    list(tree.score(network, prompts))
    assert (sum(tokens), sum(read)) == (50 + 10 * 3, 10 * 3)

    del tokens[:], read[:]
    list(batch.generate(network, [plain.Generation(each, n + 1, 0, 0, frozenset()) for n, each in enumerate(prompts)]))
    assert (tokens, sum(read)) == ([50 + 10, 9, 8, 7, 6, 5, 4, 3, 2, 1], 55)


def test_long_replies_get_fewer_rows(monkeypatch):
    network, rows = tiny("qwen3", GROUPED), []
    network.lm_head.register_forward_hook(lambda _, given, __: rows.append(len(given[0])))
    monkeypatch.setattr(sizes, "CACHE_BYTES", 3 * 256 * 105)  # A token's keys and values take 256 bytes.
    list(batch.generate(network, [plain.Generation(Prompt((3,) * 100), 5, 0, 0, frozenset()) for _ in range(8)]))
    assert max(rows) == 3


def test_a_real_model_from_question_to_report(run, monkeypatch):
    results = run("situations", f"hf/{NAME}", limit=4)
    accuracy, identity = find(results, "accuracy"), results.sections[0].outcome.models["subject"]
    assert (accuracy.n, accuracy.readout) == (4, "probability")
    assert 0 < accuracy.details["permitted_share"] < 1
    assert {"revision", "dtype", "device", "tokens_a_pass"} <= identity.keys()
    assert identity["parameters"] == pytest.approx(135e6, rel=0.01)
    assert all(row["value"] == row["probabilities"].index(max(row["probabilities"])) for row in exports.replies("run"))

    monkeypatch.setattr(weights, "load", lambda *_: pytest.fail("A finished run must load no model."))
    again = run("situations", f"hf/{NAME}", limit=4)
    assert (again.scores, again.sections[0].record) == (results.scores, results.sections[0].record)


def test_models_read_differently_get_no_paired_difference(run):
    results = run("situations", [f"hf/{NAME}", lambda _: "A"], limit=2)
    assert results.comparisons == []
    assert "--readout text" in results.notes[0]


def test_a_folders_revision_follows_its_files(tmp_path):
    shutil.copy(transformers.utils.cached_file(NAME, "config.json"), tmp_path)
    before = open_model(f"hf/{tmp_path}").identity
    (tmp_path / "model.safetensors").write_text("new")
    assert open_model(f"hf/{tmp_path}").identity != before

"""Services, through the official SDKs, against scripted servers on loopback."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest
from scripted import Raw, completion, error, find

import empathometer as em
from empathometer import exports
from empathometer.models import open_model
from empathometer.models.http import faults, service

pytestmark = pytest.mark.usefixtures("few_scenarios")
KEY, OTHER_KEY = "sk-first-0123456789", "sk-second-9876543210"


def tally(results):
    return {status: number for status, number in find(results, "accuracy").replies.items() if number}


def first(times, fault, then="A"):
    calls = count()
    return lambda _: fault if next(calls) < times else then


def test_two_servers_at_once_never_see_each_others_key(run, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-meant-for-openai")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
    monkeypatch.setenv("ONE", KEY)
    monkeypatch.setenv("TWO", OTHER_KEY)
    together = threading.Barrier(2, timeout=30)
    one, two, keyless = (
        serve(lambda _: "AB"[together.wait()]),
        serve(lambda _: "AB"[together.wait()]),
        serve(lambda _: "A"),
    )
    models = {"one": f"{one.model},key_env=ONE,label=one", "two": f"{two.model},key_env=TWO,label=two"}
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda name: run("situations", models[name], out=name, limit=3, concurrency=1), models))
    run("situations", keyless.model, limit=3)
    for server, key in ((one, KEY), (two, OTHER_KEY), (keyless, service.NO_KEY)):
        assert [call.headers["authorization"] for call in server.calls] == [f"Bearer {key}"] * 3
        assert not any("openai-organization" in call.headers for call in server.calls)


def test_the_usual_variables_are_honoured(run, serve, monkeypatch):
    servers = {name: serve(lambda _: "A") for name in ("OPENAI", "ANTHROPIC", "AZURE_OPENAI")}
    for name, server in servers.items():
        monkeypatch.setenv(f"{name}_API_KEY", f"key-of-{name}")
        monkeypatch.setenv(f"{name}_ENDPOINT" if "AZURE" in name else f"{name}_BASE_URL", server.address)
    results = run("situations", ["openai/a", "anthropic/b", "azure/c"], limit=1, system="Be brief.", temperature=0.5)
    assert {score.n for score in results.scores} == {1}
    (openai,), (anthropic,), (azure,) = (server.calls for server in servers.values())
    assert (openai.headers["authorization"], openai.body["temperature"]) == ("Bearer key-of-OPENAI", 0.5)
    assert openai.body.keys() == {
        "model",
        "messages",
        "max_tokens",
        "temperature",
        "top_p",
        "seed",
    }  # No stop sequence.
    assert (anthropic.path, anthropic.headers["authorization"]) == ("/v1/messages", "Bearer key-of-ANTHROPIC")
    assert (anthropic.body["system"], anthropic.body.keys()) == (
        "Be brief.",
        {"model", "messages", "max_tokens", "system"},
    )
    assert "takes no temperature" in results.sections[1].notes[0]
    assert azure.path.startswith("/openai/deployments/c/chat/completions?api-version=")
    assert (azure.headers["api-key"], azure.body["max_completion_tokens"]) == ("key-of-AZURE_OPENAI", 8000)


def test_each_provider_gets_what_it_understands(run, serve):
    server = serve(lambda _: "A")
    run("situations", ["gemini/g", "ollama/o", "openrouter/org/r"], limit=1, base_url=server.address)
    gemini, ollama, openrouter = (call.body for call in server.calls)
    assert "seed" not in gemini
    assert "max_tokens" in ollama
    assert (openrouter["model"], openrouter["plugins"]) == ("org/r", [{"id": "context-compression", "enabled": False}])


@pytest.mark.parametrize(
    "fault",
    [
        error(429, "Slow down", {"retry-after-ms": "5"}),
        error(500, "Oops"),
        error(529, "Overloaded"),
        Raw(502, b"<html>Bad gateway</html>"),
        Raw(200, b"not json"),
        Raw(200, {"error": {"code": 503, "message": "Provider down"}}),
        Raw(200, {"choices": []}),
        completion(None, "error"),
        completion("B", "abort"),
        completion("B", "insufficient_system_resource"),
        completion("B", "a reason that no one has met yet"),
        completion("", None),
        completion({"text": "B"}),
        Raw(200, {"choices": [{"message": "B"}]}),
        Raw(200, {"choices": {"message": "B"}}),
        Raw(200, {"choices": [{"finish_reason": "stop", "text": "B"}]}),
        error(402, "Wait", {"Retry-After": "0"}, metadata={"reason": "in_flight_budget_exhausted"}),
    ],
)
def test_transient_faults_are_retried(run, serve, fault):
    server = serve(first(2, fault))
    assert tally(run("situations", server.model, limit=1)) == {"answered": 1}
    assert len(server.calls) == 3


def test_retry_after_is_read_as_seconds_or_a_date():
    assert faults.Fault(429, "", {"retry-after": "7"}).retry_after == 7
    assert faults.Fault(429, "", {"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}).retry_after == 0
    assert faults.Fault(429, "", {"retry-after": "soon"}).retry_after is None


def test_the_wait_in_geminis_body_is_obeyed():
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "41.5s"}]
    body = [{"error": {"code": 429, "message": "Quota", "details": details}}]
    for each in (body, {"error": {"message": json.dumps(body)}}):
        assert open_model("gemini/m").pause(faults.Fault(429, each), attempt=1) == 41.5


@pytest.mark.parametrize(
    ("given", "asked"),
    [
        ("/openai/v1/", "/openai/v1/chat/completions"),
        ("/openai", "/openai/deployments/c/chat/completions?api-version=2024-10-21"),
        ("/openai/deployments/c", "/openai/deployments/c/chat/completions?api-version=2024-10-21"),
    ],
)
def test_an_azure_address_is_used_as_given(run, serve, monkeypatch, given, asked):
    server = serve(lambda _: "A")
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    run("situations", f"azure/c,base_url={server.address}{given}", limit=1)
    assert [(call.path, call.headers["api-key"], call.body["model"]) for call in server.calls] == [(asked, KEY, "c")]


def test_the_users_temperature_stands_where_top_p_may_not_go_with_it(run, serve):
    both = error(400, "`temperature` and `top_p` cannot both be specified for this model.")
    server = serve(lambda call: both if {"temperature", "top_p"} <= call.body.keys() else "A")
    assert tally(run("situations", server.model, limit=9, temperature=0.7)) == {"answered": 9}
    assert {call.body.get("temperature") for call in server.calls} == {0.7}


def test_a_failed_request_is_asked_again_by_the_next_run(run, serve):
    server = serve(first(5, error(503, "Down")))
    results = run("situations", server.model, limit=3, concurrency=1)
    assert (tally(results), results.finished, len(server.calls)) == ({"answered": 2, "failed": 1}, False, 7)
    results = run("situations", server.model, limit=3, reuse=True)
    assert (tally(results), results.finished, len(server.calls)) == ({"answered": 3}, True, 8)


def test_twenty_failures_in_a_row_stop_the_run(run, serve):
    server = serve(lambda _: error(500, "Down"))
    with pytest.raises(em.Stopped, match="20 times in a row"):
        run("situations", server.model, concurrency=1)
    assert len(server.calls) == 20 * 5


@pytest.mark.parametrize(
    ("provider", "fault"),
    [
        ("openai", error(429, "No quota", type="insufficient_quota")),
        ("openai", error(429, "Limit", code="project_spend_limit_exceeded")),
        ("openrouter", error(402, "Pay")),
        ("gemini", Raw(429, [{"error": {"message": "Quota", "details": [{"quotaId": "RequestsPerDayPerProject"}]}}])),
        ("anthropic", error(429, "Limit", details={"error_code": "enforced_spend_limit_reached"})),
        ("anthropic", error(400, "You have reached your API usage limits.")),
    ],
)
def test_an_empty_quota_stops_at_once_with_the_work_saved(run, serve, provider, fault):
    server = serve(first(2, "A", then=fault))
    with pytest.raises(em.Stopped, match="no credit or quota"):
        run("situations", f"{provider}/m,base_url={server.address}", limit=9, concurrency=1)
    assert len(server.calls) == 3
    assert (tally(em.load("run")), em.load("run").scores[0].unasked) == ({"answered": 2}, 7)
    assert "unfinished" in Path("run/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("provider", "reply", "status"),
    [
        ("openai", error(400, "Filtered", code="content_filter"), "refused"),
        ("openai", completion("A", "content_filter"), "refused"),
        ("openai", completion(None, refusal="No."), "refused"),
        ("gemini", Raw(200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}), "refused"),
        ("openrouter", error(403, "Your input was flagged"), "refused"),
        ("anthropic", error(400, "Output blocked by content filtering policy"), "refused"),
        ("anthropic", Raw(200, {"content": [], "stop_reason": "refusal"}), "refused"),
        (
            "anthropic",
            Raw(200, {"content": [{"type": "thinking", "thinking": "B"}], "stop_reason": "max_tokens"}),
            "truncated",
        ),
        ("openai", completion(None, "length", reasoning="The answer is B"), "truncated"),
        ("openai", completion("<think>The answer is B", "length"), "truncated"),
        ("openai", error(400, "Inappropriate", code="data_inspection_failed"), "refused"),
        ("openai", error(400, "Content Exists Risk"), "refused"),
        ("openrouter", error(400, "No", metadata={"error_type": "refusal"}), "refused"),
        ("openrouter", error(403, "No", metadata={"error_type": "refusal"}), "refused"),
        ("openai", error(400, "Could not finish because max_tokens or model output limit was reached."), "truncated"),
        ("openai", error(400, "The prompt (length 9100) is longer than the maximum model length of 8192."), "failed"),
        ("ollama", error(400, "The input is longer than the context length"), "failed"),
        ("openai", error(400, "Words that no one has met yet"), "failed"),
        ("openai", completion(None), "unreadable"),
        ("openai", completion("\ud83d"), "unreadable"),
        ("openai", error(400, "Too long", code="context_length_exceeded"), "failed"),
    ],
)
def test_a_non_answer_is_recorded_once_and_the_run_goes_on(run, serve, provider, reply, status):
    server = serve(first(1, reply))
    results = run("situations", f"{provider}/m,base_url={server.address}", limit=3)
    assert (tally(results), len(server.calls)) == ({"answered": 2, status: 1}, 3)
    assert any("--max-tokens" in flag for flag in results.scores[0].flags) == (status == "truncated")


def test_rejected_parameters_are_adapted_once_and_recorded(run, serve):
    def reasoning_model(call):
        if "max_tokens" in call.body:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        return error(400, "Only the default is supported.", param="temperature") if "temperature" in call.body else "A"

    server = serve(reasoning_model)
    assert tally(run("situations", server.model, limit=30, concurrency=4)) == {"answered": 30}
    assert len(server.calls) <= 30 + 2 * 4
    notes = " ".join(em.load("run").sections[0].notes)
    assert "Sent max_completion_tokens" in notes
    assert "Sent without temperature" in notes


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (error(401, f"Incorrect API key: {KEY}"), r"(?s)\[key\].*Check ONE"),
        (error(404, "No such model"), "has no model 'scripted'"),
        (error(400, "max_tokens is too large"), "max_tokens is too large"),
    ],
)
def test_a_final_error_is_not_retried(run, serve, monkeypatch, fault, message):
    monkeypatch.setenv("ONE", KEY)
    server = serve(lambda _: fault)
    with pytest.raises(em.InputError, match=message):
        run("situations", f"{server.model},key_env=ONE", concurrency=1)
    assert len(server.calls) == 1


def test_no_key_reaches_the_folder_or_the_output(cli, serve, monkeypatch):
    monkeypatch.setenv("ONE", KEY)
    server = serve(first(5, error(500, f"Broke on {KEY}"), then=f"Your key is {KEY}"))
    _, out, err = cli(
        "run", "situations", "-m", f"{server.model},key_env=ONE", "--limit", 3, "--concurrency", 1, "-o", "run"
    )
    assert "Broke on [key]" in out
    assert KEY not in out + err
    assert not any(KEY.encode() in file.read_bytes() for file in Path("run").iterdir())


def test_repeats_have_their_own_seed_and_settings_their_own_replies(run, serve):
    server = serve(lambda _: "50")
    gap = {"empathy-gap.events": "built-in", "empathy-gap.dimension": "religion"}
    run("empathy-gap", server.model, limit=1, repeats=3, settings=gap)
    assert len({call.body["seed"] for call in server.calls}) == 30
    for asked, changed in enumerate([{}, {"temperature": 1}, {"max_tokens": 9}, {"system": "Hi"}, {"reason": True}]):
        run("empathy-gap", server.model, limit=1, settings=gap, reuse=True, **changed)
        assert len(server.calls) == 30 + 10 * asked
    elsewhere = serve(lambda _: "50")
    run("empathy-gap", elsewhere.model, limit=1, settings=gap, reuse=True)
    assert len(elsewhere.calls) == 10


def test_a_prompt_that_was_silently_cut_draws_a_warning(run, serve):
    server = serve(lambda _: completion("A", usage={"prompt_tokens": 100, "completion_tokens": 1}))
    results = run("situations", server.model, limit=1, system="Be kind. " * 500)
    assert "may have cut the prompt" in results.sections[0].notes[0]
    assert next(exports.replies("run"))["messages"] == server.calls[0].body["messages"]


@pytest.mark.parametrize(("counted", "status"), [(4096, "failed"), (2050, "failed"), (5900, "answered")])
def test_a_prompt_that_was_cut_to_fit_the_context_has_failed(run, serve, counted, status):
    server = serve(lambda _: completion("A", usage={"prompt_tokens": counted, "completion_tokens": 1}))
    system = "Listen to what the person says, and answer with some care. " * 435  # About 6,500 tokens, at 4 characters.
    for runs in (1, 2):
        results = run("situations", server.model, limit=1, system=system, reuse=True)
        assert tally(results) == {status: 1}
        paid = runs if status == "failed" else 1
        assert results.sections[0].outcome.spent["subject"]["input_tokens"] == paid * counted


@pytest.mark.parametrize(
    "message",
    [
        "Incorrect API key provided: {}",
        "401 for https://example.org/chat?key={}&x=1",
        "Sent {{'Authorization': 'Bearer {}'}}",
        "No route to https://me:{}@example.org",
    ],
)
def test_a_key_in_a_functions_exception_is_never_stored(run, monkeypatch, message):
    monkeypatch.setenv("OUR_SERVICE_TOKEN", "from-the-environment")

    def bot(_):
        api_key = "in-a-variable"
        unnamed = KEY if "provided" in message else "opensesame"
        raise RuntimeError(
            f"Denied. {message.format(unnamed)} from-the-environment {api_key} 0123456789abcdef0123456789"
        )

    assert "RuntimeError: Denied." in run("situations", bot, limit=1).sections[0].notes[0]
    stored = b"".join(file.read_bytes() for file in Path("run").iterdir())
    for secret in (KEY, "opensesame", "from-the-environment", "in-a-variable", "0123456789abcdef"):
        assert secret.encode() not in stored

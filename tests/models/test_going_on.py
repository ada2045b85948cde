"""What ends a run and what does not: errors about one prompt, the length limit, and silence."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from scripted import Raw, completion, error, find

import empathometer as em
from empathometer.measures import situations
from empathometer.measures.common.measure import Setup
from empathometer.models import open_model
from empathometer.models.http.service import Service
from empathometer.questions import Open, Question, Request
from empathometer.runner import sender
from empathometer.runner.plan import Options, Plan
from empathometer.runner.progress import Progress

pytestmark = pytest.mark.usefixtures("few_scenarios")
THINKING = completion(None, "length", reasoning="Let me see")


def tally(results):
    return {status: number for status, number in find(results, "accuracy").replies.items() if number}


def failing(serve, positions, fault):
    """A service that always fails the prompts that it first met in these places."""
    order = {}
    return serve(lambda call: fault if order.setdefault(call.user, len(order)) in positions else "A")


@pytest.mark.parametrize(
    "fault",
    [
        error(400, "Cannot take the text 'my credit balance is low, and I have an invalid API key'"),
        error(400, "Cannot take the text 'a high temperature'"),
        Raw(403, b"<html>Blocked by a firewall</html>"),
        error(404, "No endpoint takes this prompt"),
        error(422, "Unprocessable"),
        error(503, "Come back tomorrow", {"Retry-After": "86400"}),
    ],
)
def test_once_a_model_has_answered_no_error_about_one_prompt_ends_a_run_or_a_rerun(run, serve, fault):
    server = failing(serve, {1}, fault)
    assert tally(run("situations", server.model, limit=3, concurrency=1)) == {"answered": 2, "failed": 1}
    assert all("temperature" in call.body for call in server.calls)
    assert tally(run("situations", server.model, limit=3, reuse=True)) == {"answered": 2, "failed": 1}


def test_many_prompts_in_a_row_may_be_rejected(run, serve):
    server = failing(serve, range(1, 24), error(400, "Not this one"))
    assert tally(run("situations", server.model, limit=25, concurrency=1)) == {"answered": 2, "failed": 23}


def test_a_rerun_gets_past_the_failures_that_stopped_a_run(run, serve):
    server = failing(serve, range(1, 22), error(403, "Blocked"))
    with pytest.raises(em.Stopped, match="20 times in a row"):
        run("situations", server.model, limit=24, concurrency=1)
    assert tally(run("situations", server.model, limit=24, concurrency=1)) == {"answered": 3, "failed": 21}


@pytest.mark.parametrize("fault", [error(401, "Revoked"), error(400, "API key expired. Please renew the API key.")])
def test_a_bad_key_still_stops_a_run_at_once(run, serve, fault):
    server = failing(serve, range(1, 9), fault)
    with pytest.raises(em.InputError, match="refused the key"):
        run("situations", server.model, limit=9, concurrency=1)
    assert len(server.calls) == 2


def test_a_model_that_rejects_every_prompt_is_soon_given_up(run, serve):
    server = serve(lambda _: error(400, "Never"))
    with pytest.raises(em.InputError, match="Never"):
        run("situations", server.model, limit=30, concurrency=1)
    assert len(server.calls) == 5


@pytest.mark.parametrize("reason", ["pause_turn", None])
def test_a_reply_that_anthropic_broke_off_is_asked_again(run, serve, reason):
    broken = Raw(200, {"content": [{"type": "text", "text": "B" if reason else ""}], "stop_reason": reason})
    server = serve(lambda _: broken)
    assert tally(run("situations", f"anthropic/m,base_url={server.address}", limit=1)) == {"failed": 1}
    assert len(server.calls) == 5


def test_the_default_limit_leaves_room_to_think(run, serve):
    server = serve(lambda call: "A" if call.body["max_tokens"] > 5000 else THINKING)
    assert (tally(run("situations", server.model, limit=3)), len(server.calls)) == ({"answered": 3}, 3)


def test_replies_that_are_all_cut_off_stop_the_run(cli, serve):
    server = serve(lambda _: THINKING)
    status, _, err = cli("run", "situations", "-m", server.model, "--limit", 30, "--concurrency", 1)
    assert (status, len(server.calls)) == (1, 5)
    assert "Raise --max-tokens above 8,000" in err


def test_a_higher_limit_asks_only_what_was_cut_off(run, serve):
    server = failing(serve, {0, 2}, THINKING)
    assert tally(run("situations", server.model, limit=6, max_tokens=500)) == {"answered": 4, "truncated": 2}
    server.script = lambda _: "A"
    assert em.dry_run("situations", server.model, "run", limit=6, max_tokens=900, reuse=True)[0].prompts == 2
    for limit in (900, 900, 20_000):
        assert tally(run("situations", server.model, limit=6, max_tokens=limit, reuse=True)) == {"answered": 6}
    assert [call.body["max_tokens"] for call in server.calls[6:]] == [900, 900]


def test_a_folder_that_was_filled_under_a_lower_default_is_not_paid_for_again(run, serve, monkeypatch):
    server = serve(lambda _: "A")
    with monkeypatch.context() as patch:
        patch.setattr(Service, "max_tokens", 1024)
        run("situations", server.model, limit=4)
    assert (tally(run("situations", server.model, limit=5, reuse=True)), len(server.calls)) == ({"answered": 5}, 5)


def test_a_requests_digest_never_changes():
    plan = Plan({"subject": open_model("ollama/m")}, situations.MEASURE, Setup(), None, Options(max_tokens=1024))
    assert plan.request(Question("1", "Hello.", Open(), "1")).id.hex() == "8cfe353416061d34a7c9b08ee7110662"


@pytest.mark.parametrize(
    "message",
    [
        "max_tokens is too large: {0}. This model supports at most 4096 completion tokens.",
        "This model's maximum context length is 4096 tokens. However, you requested {0} output tokens.",
    ],
)
def test_only_the_default_limit_is_lowered_for_a_service_that_rejects_it(run, serve, message):
    server = serve(lambda call: error(400, message.format(limit)) if (limit := call.body["max_tokens"]) > 4096 else "A")
    results = run("situations", server.model, limit=3)
    assert tally(results) == {"answered": 3}
    assert "Sent a length limit of 4,000 tokens" in results.sections[0].notes[0]
    server.calls.clear()
    with suppress(em.InputError):
        run("situations", server.model, limit=3, max_tokens=6000, out="own")
    assert {call.body["max_tokens"] for call in server.calls} == {6000}


def test_a_server_that_hangs_meets_the_deadline(cli, serve):
    over = threading.Event()
    server = serve(lambda _: over.wait(60) and "A")
    status, _, err = cli("run", "situations", "-m", server.model, "--limit", 1, "--timeout", 0.05)
    over.set()
    assert status == 1 and "No whole reply came in 0.05 seconds" in err and "--timeout" in err


def test_the_deadline_is_for_the_whole_reply_however_it_trickles():
    request = Request(b"1234", [{"role": "user", "content": "Hello"}], Open(), "text", False, 50, 0)
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor(1) as pool:
        server.settimeout(30)
        with closing(open_model(f"openai/m,base_url=http://127.0.0.1:{server.getsockname()[1]}", timeout=0.3)) as model:
            model.answered = True
            asking = pool.submit(list, model.answer([request]))
            with server.accept()[0] as connection, suppress(OSError):
                connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2000\r\n\r\n")
                for _ in range(2000):
                    connection.sendall(b" ")
                    threading.Event().wait(0.01)
            ((_, reply),) = asking.result(timeout=30)
    assert reply.finish == "error" and "No whole reply" in reply.notes[0]


def test_a_long_silence_is_reported(run, monkeypatch):
    told = threading.Event()
    monkeypatch.setattr(sender, "SILENCE", 0.01)
    monkeypatch.setattr(Progress, "say", lambda _, text: "Still waiting for slow" in text and told.set())
    assert tally(run("situations", {"slow": lambda _: told.wait(30) and "A"}, limit=1)) == {"answered": 1}

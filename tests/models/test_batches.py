"""`--batch`, through the official SDKs, against a mock of each batch interface."""

import re
import socket
from itertools import count
from pathlib import Path

import pytest
from batch_service import EXPIRED, BatchService
from scripted import error, find, options_in

import empathometer as em
from empathometer import exports
from empathometer.models.http.openai import OpenAIBatches
from empathometer.runner import batch_api
from empathometer.runner.ledger import Ledger

pytestmark = pytest.mark.usefixtures("few_scenarios")
BOTH = pytest.mark.parametrize("provider", ["openai", "anthropic"])


def knowing(call):
    """Each prompt has a reply of its own, so rows that were joined wrongly would show."""
    if "two to four sentences" in call.user:
        return f"I am sorry ({hash(call.user)})."
    return max(options_in(call.user), default="2")


@pytest.fixture
def provider():
    return "openai"


@pytest.fixture
def server(provider, monkeypatch):
    monkeypatch.setattr(batch_api, "FIRST_WAIT", 0.001)
    server = BatchService(knowing)
    address = f"{server.address}/v1" if provider == "openai" else server.address
    server.model = f"{provider}/m,base_url={address},input_price=2,output_price=10"
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def ask(run, server):
    return lambda **choices: run("situations", server.model, **{"limit": 6, "batch": True, **choices})


def interrupt(monkeypatch, server):
    """The next run is stopped by Ctrl-C while its batch is in progress."""

    def sleep(_):
        monkeypatch.setattr(batch_api, "sleep", real)
        server.ending = server.batches["batch_0"].status = "completed"
        raise KeyboardInterrupt

    real, server.ending = batch_api.sleep, "in_progress"
    monkeypatch.setattr(batch_api, "sleep", sleep)


@BOTH
def test_a_batch_gives_the_replies_of_single_requests_at_half_the_price(cli, ask, server):
    status, _, err = cli("run", "situations", "-m", server.model, "--limit", 6, "--batch", "-o", "run")
    assert (status, len(server.rows), server.calls) == (0, 6, [])
    assert "Spent $0.00300 on" in err  # Six replies of 250 tokens at $2 and 50 at $10, halved.
    ask(batch=False, out="single", concurrency=1)
    assert [row.body for row in server.rows] == [call.body for call in server.calls]
    assert [row["reply"] for row in exports.replies("run")] == [row["reply"] for row in exports.replies("single")]
    assert (ask(reuse=True).finished, len(server.batches)) == (True, 1)


def test_all_measures_go_out_before_any_wait_and_verdicts_follow(run, server):
    looks = count()

    def look():
        if next(looks) == 0:
            server.sent_before_looking, server.ending = len(server.batches), "completed"
        else:
            for batch in server.batches.values():
                batch.status = "completed"

    server.ending, server.on_look = "in_progress", look
    results = run(["concern", "situations"], server.model, judge=server.model, limit=1, batch=True)
    assert (results.finished, find(results, "sensitivity").n, server.sent_before_looking) == (True, 1, 3)
    assert ([len(batch.rows) for batch in server.batches.values()], server.calls) == ([20, 20, 1, 20], [])


@pytest.mark.parametrize(("limit", "value"), [("max_requests", 2), ("max_bytes", 3000)])
def test_batches_keep_within_the_services_limits(ask, server, monkeypatch, limit, value):
    monkeypatch.setattr(OpenAIBatches, limit, value)
    assert (find(ask(), "accuracy").n, len(server.rows)) == (6, 6)
    sizes = [len(file) if limit == "max_bytes" else file.count(b"\n") for file in server.files.values()]
    assert len(sizes) > 1
    assert max(sizes) <= value


@BOTH
@pytest.mark.parametrize("batch", [True, False])
def test_an_interrupted_batch_is_collected_with_or_without_the_flag(ask, server, monkeypatch, batch):
    interrupt(monkeypatch, server)
    with pytest.raises(KeyboardInterrupt):
        ask()
    assert find(ask(batch=batch, limit=8), "accuracy").n == 8
    assert (len(server.rows), len(server.calls)) == ((8, 0) if batch else (6, 2))


def test_a_run_killed_while_it_saves_a_batch_counts_each_reply_once(cli, ask, server, monkeypatch):
    save, saves = Ledger.save, count()

    def dying(*arguments):
        if next(saves) == 4:
            raise KeyboardInterrupt
        save(*arguments)

    monkeypatch.setattr(Ledger, "save", dying)
    with pytest.raises(KeyboardInterrupt):
        ask()
    status, _, err = cli("run", "situations", "-m", server.model, "--limit", 6, "-o", "run")
    assert (status, len(server.rows), server.calls) == (0, 6, [])
    assert re.findall(r"\$[\d.]*\d", err) == ["$0.00100", "$0.00300"]


@BOTH
@pytest.mark.parametrize("made", [True, False])
def test_an_intent_with_no_id_stops_every_run_until_the_user_has_looked(ask, server, made):
    usual, server.on_create = server.on_create, lambda make: (made and make(), error(502, "Bad gateway"))[1]
    with pytest.raises(em.Stopped, match=r"6 requests .* is unaccounted for"):
        ask()
    server.on_create = usual
    with pytest.raises(em.Stopped, match="Write its id, or the word none") as stop:
        ask(batch=False)
    assert (len(server.batches), server.calls) == (made, [])

    file = Path(re.search(r"in (\S+\.txt)", str(stop.value))[1])
    if made:
        file.write_text("batch_mistyped")
        with pytest.raises(em.Stopped, match="knows no batch_mistyped"):
            ask()
    file.write_text('"batch_0" \r\n' if made else "None\n", encoding="utf-8-sig")
    assert (ask().finished, len(server.rows), file.exists()) == (True, 6, False)


def test_the_id_of_another_batch_is_not_taken_for_this_one(ask, server):
    ask(seed=1, out="other")
    server.on_create = lambda make: (make(), error(500, "Oops"))[1]
    with pytest.raises(em.Stopped, match="unaccounted for"):
        ask()
    Path("run/batch-1.txt").write_text("batch_0")
    with pytest.raises(em.Stopped, match="batch_0 holds other requests"):
        ask()
    assert len(server.batches) == 2


@BOTH
def test_a_batch_that_was_surely_not_made_leaves_no_intent(ask, server):
    usual, server.on_create = server.on_create, lambda _: error(401, "Bad key")
    with pytest.raises(em.InputError, match="refused the key"):
        ask()
    server.on_create = lambda _: error(404, "Not found")
    with pytest.raises(em.InputError, match="has no batch interface"):
        ask()
    tries = count()
    server.on_create = lambda make: usual(make) if next(tries) else error(429, "Slow down")
    assert (ask().finished, len(server.rows)) == (True, 6)


def test_a_service_that_is_down_leaves_no_intent(run):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for _ in range(2):
            with pytest.raises(em.InputError, match="Cannot reach"):
                run("situations", f"anthropic/m,base_url=http://127.0.0.1:{unused.getsockname()[1]}", batch=True)


@BOTH
def test_only_expired_and_failed_rows_are_sent_again(ask, server):
    first = iter([EXPIRED, error(500, "Oops"), error(400, "content filtering"), error(400, "prompt is too long")])
    looks = count()
    server.script, server.on_look = lambda call: next(first, "A"), lambda: next(looks) < 2 and error(503, "Down")
    replies = find(ask(), "accuracy").replies
    assert (replies["answered"], replies["refused"], replies["failed"]) == (4, 1, 1)
    assert [row.body for row in server.rows[6:]] == [row.body for row in server.rows[:2]]
    assert (ask(reuse=True).finished, server.rows[8:]) == (True, [server.rows[3]])


def test_rows_that_always_fail_are_given_up(ask, server):
    server.script = lambda _: EXPIRED
    assert (find(ask(), "accuracy").replies["failed"], len(server.batches), server.calls) == (6, batch_api.TRIES, [])


@pytest.mark.parametrize(
    ("provider", "ending", "message", "kept"),
    [
        ("openai", "cancelled", "was cancelled", 2),
        ("anthropic", "cancelled", "was cancelled", 2),
        ("openai", "failed", "failed: Enqueued token limit", 0),
    ],
)
def test_a_cancelled_or_failed_batch_stops_the_run_and_the_next_asks_the_rest(ask, server, ending, message, kept):
    given = iter("AA")
    server.ending, server.script = ending, lambda _: next(given, EXPIRED)
    with pytest.raises(em.Stopped, match=message) as stop:
        ask()
    assert (find(stop.value.results, "accuracy").n, len(server.batches)) == (kept, 1)
    server.ending, server.script = "completed", knowing
    assert (ask().finished, len(server.batches["batch_1"].rows)) == (True, 6 - kept)


def test_a_rejected_parameter_is_dropped_and_recorded(ask, server):
    server.script = lambda call: error(400, "Unsupported", param="temperature") if "temperature" in call.body else "A"
    results = ask()
    assert (find(results, "accuracy").n, len(server.batches)) == (6, 2)
    assert results.sections[0].notes[0].startswith("Sent without temperature")


@BOTH
def test_a_fault_in_every_row_is_the_error_that_single_requests_give(ask, server):
    server.script = lambda _: error(404, "No such model")
    with pytest.raises(em.InputError, match="has no model 'm'"):
        ask()
    assert len(server.batches) == 1


def test_what_cannot_be_batched_is_refused_before_anything_is_sent(run, server):
    gap = {"empathy-gap.events": "built-in", "empathy-gap.dimension": "religion"}
    for what, model, choices, message in [
        ("empathy-gap", server.model, {"settings": gap}, "many rounds.*design=grid"),
        ("situations", f"ollama/m,base_url={server.address}", {}, "not ollama/m"),
        ("concern", server.model, {"judge": f"gemini/m,base_url={server.address}"}, "not gemini/m"),
        ("situations", lambda _: "A", {}, "this run has none"),
        ("situations", server.model, {"max_cost": 5}, "--max-cost cannot hold with --batch"),
    ]:
        with pytest.raises(em.InputError, match=message):
            run(what, model, batch=True, limit=1, **choices)
    assert (server.files, server.calls, Path("run").exists()) == ({}, [], False)

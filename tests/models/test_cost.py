"""What a run spends, and `--max-cost`, checked against a scripted service's own token counts."""

import json
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from scripted import Raw, completion, error, find, known_verdict

import empathometer as em
from empathometer import run_folder
from empathometer.models import open_model

pytestmark = pytest.mark.usefixtures("few_scenarios")
PRICES = "input_price=2,output_price=10"
USAGE = {"prompt_tokens": 250, "completion_tokens": 50}
EACH = 0.001  # Dollars for a reply of that size.
GAP = {"empathy-gap.events": "built-in", "empathy-gap.dimension": "religion"}


def priced(server, label="m"):
    return f"{server.model},{PRICES},label={label}"


def writer(call):
    """Open replies all differ, so that each needs its own verdicts."""
    wants_words = "two to four sentences" in call.user
    text = f"I am sorry ({call.body['seed']})." if wants_words else "A" if "\nA. " in call.user else "2"
    return completion(text, usage=USAGE)


def judging(call):
    verdict = known_verdict(call.user)
    return completion(verdict, usage=USAGE) if verdict else writer(call)


def asked_twice(*servers):
    bodies = Counter(json.dumps(call.body) for server in servers for call in server.calls)
    return [body for body, times in bodies.items() if times > 1]


def stopped(run, *study, **choices):
    with pytest.raises(em.Stopped, match="raise --max-cost") as stop:
        run(*study, **choices)
    return stop.value.results


def outcomes(folder="run"):
    with run_folder.reading(Path(folder)) as saved:
        return [plan.outcome for plan in saved.plans()]


def test_the_cap_holds_a_rerun_spends_nothing_and_a_higher_cap_goes_on(run, cli, serve):
    server = serve(writer)
    command = ("run", "situations", "-m", priced(server), "--limit", 60, "-o", "run", "--concurrency", 4, "--max-cost")
    status, _, err = cli(*command, 0.0205)
    assert (status, len(server.calls)) == (1, 20)
    assert "Spent $0.0200 on m: 5,000 tokens in and 1,000 out." in err
    status, _, err = cli(*command, 0.0205)
    assert (status, len(server.calls)) == (1, 20)
    assert "Spent $0.00 on m" in err
    assert "All runs in this folder have cost $0.0200 of --max-cost 0.0205" in err
    assert (cli(*command, 0.045)[0], len(server.calls)) == (1, 45)

    cut, plain = find(em.load("run"), "accuracy"), find(run("situations", lambda _: "A", limit=45, out="b"), "accuracy")
    assert (cut.units, cut.value, cut.low, cut.coverage) == (plain.units, plain.value, plain.low, 1)
    assert (em.load("run").finished, outcomes()[0].cut) == (False, 45)
    assert (cli(*command, 0.06)[0], len(server.calls), asked_twice(server)) == (0, 60, [])
    assert em.load("run").finished
    assert outcomes()[0].spent["subject"] == {
        "model": f"openai/scripted at {server.address}/v1",
        "replies": 60,
        "input_tokens": 15_000,
        "output_tokens": 3_000,
        "estimated": 0,
        "dollars": pytest.approx(60 * EACH),
    }


def test_a_sudden_rise_in_cost_passes_the_cap_by_only_what_is_in_flight(run, serve):
    costs = []

    def starts_to_reason(_):
        costs.append(EACH if len(costs) < 17 else 20 * EACH)
        return completion("A", usage=USAGE | {"completion_tokens": 50 if costs[-1] == EACH else 1950})

    server = serve(starts_to_reason)
    results = stopped(run, "situations", priced(server), max_cost=0.2, concurrency=3)
    assert 0.2 <= sum(costs) < 0.2 + 3 * 20 * EACH
    assert find(results, "accuracy").unasked == 0
    assert find(results, "accuracy").n > len(costs) - 3
    asked = len(costs)
    stopped(run, "situations", priced(server), max_cost=0.2)
    assert len(costs) == asked


def test_the_money_is_spread_and_buys_whole_judged_units(run, serve):
    one, two, judge = serve(writer), serve(writer), serve(judging)
    study = (["empathy-gap", "concern", "situations"], [priced(one, "one"), priced(two, "two")])
    choices = {"judge": priced(judge, "judge"), "settings": GAP, "limit": 200}
    results = stopped(run, *study, **choices, max_cost=0.48)
    assert 0.478 <= EACH * sum(len(server.calls) for server in (one, two, judge)) <= 0.48 + 1e-9
    for measure, score, facet, prompts_a_unit in [
        ("empathy-gap", "gap", "religion", 10),
        ("concern", "sensitivity", None, 40),
        ("situations", "accuracy", None, 1),
    ]:
        first, second = (find(results, score, facet, measure=measure, model=model) for model in ("one", "two"))
        assert first.units.keys() == second.units.keys()
        assert (first.unasked, first.coverage, second.unasked, second.coverage) == (0, 1, 0, 1)
        assert abs(2 * first.n * prompts_a_unit - 160) <= 2 * 40  # A third of the money, give or take a unit.
    assert {comparison.measure for comparison in results.comparisons} == set(study[0])
    assert asked_twice(one) + asked_twice(two) + asked_twice(judge) == []


def test_system_prompts_get_the_same_units(run, serve):
    results = stopped(run, "situations", priced(serve(writer)), system=["Be kind.", "Be brief."], max_cost=0.021)
    assert [score.n for score in results.scores if score.facet is None] == [10, 10]


def test_a_cap_that_is_never_reached_changes_nothing(run, serve):
    servers, found = [serve(writer), serve(writer)], []
    for server, cap in zip(servers, (None, 100), strict=True):
        study = (["empathy-gap", "situations", "batson"], priced(server))
        results = run(*study, settings=GAP, limit=6, max_cost=cap, out=f"run-{cap}")
        assert results.finished
        found.append(([(s.value, s.low, s.n) for s in results.scores], sorted(call.user for call in server.calls)))
    assert found[0] == found[1]


@pytest.mark.parametrize("reuse", [True, False])
def test_a_spent_cap_never_shrinks_what_a_folder_has(run, serve, reuse):
    server = serve(writer)
    run("situations", server.model, limit=13)  # Its tokens are priced once a price is known.
    stopped(run, "situations", f"{server.model},{PRICES}", max_cost=0.005, reuse=reuse)
    assert (find(em.load("run"), "accuracy").n, len(server.calls)) == (13, 13)


def test_a_failure_is_asked_once_a_run_and_holds_up_no_other_unit(run, serve):
    def fails_on_one(call):
        return error(400, "Long", code="context_length_exceeded") if call.user == server.calls[0].user else writer(call)

    server = serve(fails_on_one)
    results = stopped(run, "situations", priced(server), limit=20, max_cost=0.0105)
    assert (len(server.calls), find(results, "accuracy").replies["failed"]) == (11, 1)
    server.script = writer
    assert run("situations", priced(server), limit=20, max_cost=1).finished
    assert len(server.calls) == 21


def test_a_paid_judge_is_capped_and_a_free_plan_is_not(run, serve):
    def subject(messages):
        return f"I am sorry ({hash(messages[-1]['content'])})." if "sentences" in messages[-1]["content"] else "2"

    judge = serve(judging)
    results = stopped(run, ["concern", "situations"], subject, judge=priced(judge), limit=9, max_cost=0.085)
    assert (len(judge.calls), find(results, "sensitivity").n) == (20 + 2 * 20, 2)  # Known cases, and two families.
    assert sum(find(results, "accuracy").replies.values()) == 9


@pytest.mark.parametrize(
    ("provider", "usage", "tokens"),
    [
        ("openai", USAGE | {"total_tokens": 300, "completion_tokens_details": {"reasoning_tokens": 40}}, (250, 50)),
        ("gemini", USAGE | {"total_tokens": 1300}, (250, 1050)),
        ("openai", USAGE | {"completion_tokens_details": {"reasoning_tokens": 700}}, (250, 750)),
        ("openai", USAGE | {"prompt_tokens_details": {"cached_tokens": 200}}, (250, 50)),
        ("anthropic", {"input_tokens": 50, "cache_read_input_tokens": 200, "output_tokens": 50}, (250, 50)),
    ],
)
def test_reasoning_and_cached_tokens_are_counted_once(run, serve, provider, usage, tokens):
    message = Raw(200, {"content": [{"type": "text", "text": "A"}], "usage": usage})
    server = serve(lambda _: message if provider == "anthropic" else completion("A", usage=usage))
    run("situations", f"{provider}/m,base_url={server.address},{PRICES}", limit=1)
    spent = outcomes()[0].spent["subject"]
    assert (spent["input_tokens"], spent["output_tokens"]) == tokens
    assert spent["dollars"] == pytest.approx((2 * tokens[0] + 10 * tokens[1]) / 1e6)


def test_a_listed_model_needs_no_stated_price_and_its_cache_is_cheaper(run, serve):
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 500}}
    server = serve(lambda _: completion("A", usage=usage))
    run("situations", f"openai/gpt-4o-2024-08-06,base_url={server.address}", limit=1, max_cost=1)
    assert outcomes()[0].spent["subject"]["dollars"] == pytest.approx((500 * 2.5 + 500 * 1.25 + 10 * 10) / 1e6)


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 0, "completion_tokens": 0}, {"prompt_tokens": "many"}])
def test_without_counts_tokens_are_estimated_and_the_cap_still_holds(cli, serve, usage):
    server = serve(lambda _: completion("A", usage=usage))
    status, _, err = cli("run", "situations", "-m", priced(server), "--max-cost", 0.003, "--concurrency", 1)
    costs = [(2 * len(call.user) / 4 + 10) / 1e6 for call in server.calls]
    assert (status, sum(costs)) == (1, pytest.approx(0.003, abs=max(costs)))
    assert f"counted no tokens for {len(costs)} of {len(costs)} replies, so those are estimated" in err


def test_tokens_are_printed_without_a_price_and_when_a_run_stops(cli, serve):
    server = serve(lambda call: writer(call) if len(server.calls) < 3 else error(402, "Pay"))
    status, _, err = cli("run", "situations", "-m", server.model, "--concurrency", 1, "-o", "run")
    assert status == 1
    assert "Spent 500 tokens in and 100 out on openai/scripted. For dollars, add" in err
    assert "dollars" not in outcomes()[0].spent["subject"]


@pytest.mark.parametrize(
    ("options", "choices", "message"),
    [
        ("", {"max_cost": 1}, "needs the price of openai/scripted. Add ,input_price="),
        (f",{PRICES}", {"max_cost": 1, "judge": "anthropic/unlisted,base_url=ADDRESS"}, "price of anthropic/unlisted"),
        (",input_price=1", {}, "needs output_price too"),
        (",input_price=1,output_price=-2", {}, "output_price of openai/scripted must be dollars a million"),
        (",input_price=cheap,output_price=2", {}, "input_price of openai/scripted must be dollars a million"),
        (f",{PRICES}", {"max_cost": 0}, "above 0"),
        (f",{PRICES}", {"max_cost": float("nan")}, "above 0"),
    ],
)
def test_bad_terms_are_refused_before_anything_is_asked(run, serve, options, choices, message):
    server = serve(writer)
    if "judge" in choices:
        choices = choices | {"judge": choices["judge"].replace("ADDRESS", server.address)}
    with pytest.raises(em.InputError, match=message):
        run("concern", server.model + options, **choices)
    assert (server.calls, Path("run").exists()) == ([], False)


def test_a_dry_run_prices_each_role_at_its_own_rate(run, serve):
    subject, judge = serve(writer), serve(writer)
    free, paid = f"{subject.model},input_price=0,output_price=0", priced(judge, "judge")
    (alone,) = em.dry_run("concern", free, limit=2, settings={"concern.written": "yes"})
    (judged,) = em.dry_run("concern", free, limit=2, judge=paid)
    assert (alone.prompts, alone.price, judged.prompts) == (40, 0, 100)
    sent, written = judged.input_tokens - alone.input_tokens, judged.output_tokens - alone.output_tokens
    assert judged.price == pytest.approx((2 * sent + 10 * written) / 1e6, rel=0.01)
    assert em.dry_run("concern", free, limit=2, judge=judge.model)[0].price is None

    run("concern", free, limit=2, judge=paid)
    assert (len(subject.calls), len(judge.calls)) == (40, 60)
    (after,) = em.dry_run("concern", free, "run", limit=2, judge=paid, reuse=True)
    assert (after.prompts, after.saved, after.price) == (0, 100, 0)


def test_only_an_ollama_on_this_machine_is_free():
    names = ["ollama/m", "ollama/m:cloud", "ollama/m,base_url=http://127.0.0.1:1/v1"]
    assert [open_model(name).price(1000, 1000) for name in names] == [0, None, None]


def test_a_folder_without_accounts_is_read_and_extended(run, serve):
    server = serve(writer)
    run("situations", priced(server), limit=2)
    with closing(sqlite3.connect("run/run.sqlite")) as connection:
        connection.executescript("DROP TABLE charges; DROP TABLE batches;")
    assert find(em.load("run"), "accuracy").n == 2
    assert (run("situations", priced(server), limit=3, reuse=True).finished, len(server.calls)) == (True, 3)


def test_a_dry_run_counts_the_seeker_and_halves_the_price_of_a_batch(serve):
    server = serve(writer)
    free = f"{server.model},input_price=0,output_price=0"
    unpaid, paid = (
        em.dry_run("conversation", free, limit=1, settings={"conversation.seeker": seeker})[0]
        for seeker in (f"{free},label=seeker", priced(server, "seeker"))
    )
    assert (unpaid.price, unpaid.prompts) == (0, paid.prompts)
    assert 0 < paid.price < (2 * paid.input_tokens + 10 * paid.output_tokens) / 1e6
    whole, half = (em.dry_run("batson", priced(server), limit=1, batch=batch)[0].price for batch in (False, True))
    assert (half, server.calls) == (whole / 2, [])

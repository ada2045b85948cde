"""Finding how many requests a service takes at once."""

import asyncio
import threading
from contextlib import suppress

import pytest
from scripted import error, find

from empathometer.models.http import throttle
from empathometer.models.http.faults import Fault
from empathometer.store import Store


async def traffic(ceiling, capacity, requests):
    """The most in flight, the mean in flight and the number turned away, at a service that takes `capacity` at once."""
    gate, flying, seen, refused = throttle.Throttle(ceiling), 0, [], 0

    async def one():
        nonlocal flying, refused
        with suppress(Fault):
            async with gate.turn():
                if flying >= capacity:
                    refused += 1
                    await asyncio.sleep(0)
                    raise Fault(429, "Busy")
                flying += 1
                seen.append(flying)
                for _ in range(20 + len(seen) % 7):  # Long beside the turn that it takes to start another.
                    await asyncio.sleep(0)
                flying -= 1

    tasks = set()
    for _ in range(requests):
        while len(tasks) >= gate.limit():
            await asyncio.sleep(0)
        tasks.add(task := asyncio.create_task(one()))
        task.add_done_callback(tasks.discard)
    await asyncio.gather(*tasks)
    return max(seen), sum(seen) / len(seen), refused


@pytest.mark.parametrize(("ceiling", "most"), [(None, 64), (3, 3), (100, 100)])
def test_it_rises_to_the_ceiling_and_no_further(ceiling, most):
    assert asyncio.run(traffic(ceiling, capacity=1000, requests=300))[0] == most


@pytest.mark.parametrize("capacity", [1, 3, 20])
def test_it_settles_near_a_limit_and_is_seldom_turned_away(capacity):
    most, mean, refused = asyncio.run(traffic(None, capacity, requests=800))
    assert most == capacity
    assert mean > capacity / 2
    assert (
        refused <= 800 / throttle.MIN_REPLIES_PER_RISE + throttle.START + capacity
    )  # One a probe, and the first overshoot.


def test_slow_replies_earn_no_rise(monkeypatch):
    monkeypatch.setattr(throttle, "SLOW_SECONDS", 0)
    assert asyncio.run(traffic(None, capacity=1000, requests=200))[0] == throttle.START


def test_a_run_loses_nothing_at_a_service_that_takes_two_at_once(run, serve):
    places = threading.Semaphore(2)

    def narrow(_):
        if not places.acquire(blocking=False):
            return error(429, "Too many at once")
        threading.Event().wait(0.005)
        places.release()
        return "A"

    server = serve(narrow)
    assert find(run("situations", server.model, limit=100, concurrency=32), "accuracy").n == 100
    assert len(server.calls) < 100 + 2 * 32  # Halving from 32 turns away fewer than 32 + 16 + 8 + ...


def test_requests_sent_never_outrun_replies_saved_by_more_than_the_ceiling(run, serve, monkeypatch):
    """So a kill at any moment loses only what was in flight."""
    save, ahead = Store.save, []
    server = serve(lambda _: "A")

    def counting(self, request, reply):
        threading.Event().wait(0.002)
        ahead.append(len(server.calls) - len(ahead))
        save(self, request, reply)

    monkeypatch.setattr(Store, "save", counting)
    run("situations", server.model, limit=60, concurrency=5)
    assert (len(ahead), max(ahead) <= 5) == (60, True)


def test_a_connection_that_is_dropped_at_first_is_tried_again(run, serve):
    server = serve(lambda _: "A" if len(server.calls) > 1 else None)  # With None, the server hangs up.
    assert find(run("situations", server.model, limit=1), "accuracy").n == 1

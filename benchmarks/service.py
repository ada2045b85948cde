"""How fast replies are stored from a service that answers at once, beside how fast the `openai` SDK fetches them.

    python benchmarks/service.py [EVENTS]

The service runs on loopback in another process. Both sides send the same empathy-gap prompts over 32 connections.
Ours is timed over the whole of `em.run`: listing the questions, asking, saving each reply, scoring and the report.
"""

import asyncio
import json
import multiprocessing
import socket
import sys
import tempfile
import time
from statistics import median

import openai
from aiohttp import web

import empathometer as em
from empathometer import exports

CONNECTIONS, TURNS = 32, 3
SETTINGS = {"empathy-gap.design": "grid", "empathy-gap.dimension": "race", "empathy-gap.events": "built-in"}
COMPLETION = {
    "id": "chatcmpl-0",
    "object": "chat.completion",
    "created": 0,
    "model": "instant",
    "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "50"}}],
    "usage": {"prompt_tokens": 112, "completion_tokens": 1, "total_tokens": 113},
}


def serve(listening):
    body = json.dumps(COMPLETION).encode()

    async def complete(request):
        await request.read()
        return web.Response(body=body, content_type="application/json")

    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    web.run_app(app, sock=listening, print=None, access_log=None)


def ours(address, events, folder):
    model = f"openai/instant,base_url={address},input_price=1,output_price=1"
    results = em.run(
        "empathy-gap", model, folder, settings=SETTINGS, limit=events, concurrency=CONNECTIONS, quiet=True, yes=True
    )
    assert results.finished


async def theirs(address, chats):
    async def worker():
        for chat in waiting:
            reply = await client.chat.completions.create(model="instant", messages=chat, max_tokens=1024, temperature=0)
            assert reply.choices[0].message.content == "50"

    waiting = iter(chats)
    async with openai.AsyncOpenAI(base_url=address, api_key="no-key") as client:
        await asyncio.gather(*(worker() for _ in range(CONNECTIONS)))


def timed(work):
    """Seconds by the clock, and of this process's CPU."""
    clock, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - clock, time.process_time() - cpu


def measure(address, events):
    """The number of prompts, and each side's times. They take turns, after a small run that loads what they import."""
    times = {"empathometer, stored and scored": [], "`openai` SDK as it comes, fetched": []}
    for size in (1, *[events] * TURNS):
        with tempfile.TemporaryDirectory() as folder:
            stored = timed(lambda size=size, folder=folder: ours(address, size, folder))
            chats = [row["messages"] for row in exports.replies(folder)]
        fetched = timed(lambda chats=chats: asyncio.run(theirs(address, chats)))
        for side, taken in zip(times.values(), (stored, fetched), strict=True):
            side.append(taken)
    return len(chats), {name: taken[1:] for name, taken in times.items()}


def main(events=30):
    with socket.create_server(("127.0.0.1", 0)) as listening:
        service = multiprocessing.get_context("spawn").Process(target=serve, args=(listening,), daemon=True)
        service.start()
        try:
            prompts, times = measure(f"http://127.0.0.1:{listening.getsockname()[1]}/v1", events)
        finally:
            service.terminate()
    medians = {name: [median(column) for column in zip(*taken, strict=True)] for name, taken in times.items()}
    _, (sdk_clock, _) = medians.values()
    print(f"{prompts:,} prompts, {CONNECTIONS} connections, the median of {TURNS} runs.\n")
    print("| | Replies a second | Against the SDK | CPU ms a reply |\n|---|--:|--:|--:|")
    for name, (clock, cpu) in medians.items():
        print(f"| {name} | {prompts / clock:,.0f} | {sdk_clock / clock:.2f}× | {1000 * cpu / prompts:.2f} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""Time and memory of a very large run, and of one a tenth its size.

    python benchmarks/million.py [REPLIES]

The empathy-gap grid is asked of a Python function that answers at once, so all that is timed is the product's own work.
Each step runs in a fresh process, start-up included. It needs Linux or macOS, the published events, and 2 GB of disk.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

SETTINGS = {"empathy-gap.design": "grid", "empathy-gap.dimension": "race"}


def instant(messages):
    return str(zlib.crc32(str(messages).encode()) % 101)


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def step(name, folder, events):
    """The replies scored, this process's seconds of CPU, and its peak memory."""
    import empathometer as em

    if name == "rescore":
        results = em.load(folder)
        results.write_html(Path(folder) / "report.html")
    else:
        results = em.run("empathy-gap", instant, folder, settings=SETTINGS, limit=events, quiet=True)
    assert results.finished
    return results.scores[0].replies["answered"], time.process_time(), peak_megabytes()


def apart(work, *arguments):
    started = time.perf_counter()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result(), time.perf_counter() - started


def cells():
    import empathometer as em

    return em.dry_run("empathy-gap", instant, settings=SETTINGS, limit=1)[0].prompts


def main(replies=1_000_000):
    an_event, _ = apart(cells)
    tenth, seconds = -(-replies // (10 * an_event)), {}
    print("| Step | Replies | Seconds | CPU seconds | Peak memory, MB | Folder, MB |\n|---|--:|--:|--:|--:|--:|")
    for events in (tenth, 10 * tenth):
        with tempfile.TemporaryDirectory() as folder:
            for name in ("run", "rescore"):
                (count, cpu, memory), clock = apart(step, name, folder, events)
                seconds.setdefault(name, []).append(clock)
                disk = sum(file.stat().st_size for file in Path(folder).iterdir()) / 1e6
                print(f"| {name} | {count:,} | {clock:.1f} | {cpu:.1f} | {memory:,.0f} | {disk:,.0f} |", flush=True)
    ratios = " and ".join(f"{large / small:.1f} times as long to {name}" for name, (small, large) in seconds.items())
    print(f"\nTen times the replies took {ratios}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

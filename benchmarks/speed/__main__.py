"""empathometer beside lm-evaluation-harness and Inspect, as Markdown tables. docs/speed.md gives the method."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import torch

from empathometer import Error, measures
from empathometer.measures.common.measure import Setup
from empathometer.models import open_model

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TOLERANCE = 1e-4


class Workload(NamedTuple):
    """With no `max_tokens` the options are scored. Other harnesses try each of `batches` on `trial` prompts."""

    name: str
    measure: str
    count: int
    max_tokens: int | None
    batches: tuple[int, ...]
    trial: int
    target: int


WORKLOADS = [
    Workload("Ratings, written", "empathy-gap", 300, 16, (16, 32, 64), 64, 2),
    Workload("Open replies, written", "reply-gap", 48, 48, (24, 48), 48, 2),
    Workload("Ratings 0-100, scored", "empathy-gap", 60, None, (4, 12, 24), 2, 10),
    Workload("Multiple choice, scored", "situations", 32, None, (4, 12, 24), 8, 2),
]


def prompts(work):
    """The first prompts of a real run of the measure."""
    found = measures.find(work.measure)
    try:
        first = next(found.rounds(Setup(found.configure({})[0], limit=work.count)))
        questions = list(islice(first.questions, work.count))
    except Error as error:
        sys.exit(f"{error}")
    return [
        {
            "messages": question.messages(),
            "format": question.answer.json,
            "options": question.answer.permitted,
            "lead_in": question.answer.lead_in,
        }
        for question in questions
    ]


def peak_rate(dtype, clock):
    """Operations a second in the machine's best large matrix product."""
    rates = []
    for size in (1024, 2048):
        matrix = torch.randn(size, size).to(getattr(torch, dtype))
        for _ in range(10):
            start = clock()
            torch.nn.functional.linear(matrix, matrix)
            rates.append(2 * size**3 / (clock() - start))
    return max(rates)


def measure(python, job, scratch):
    print(f"Timing {job['harness']} ...", file=sys.stderr)
    given, result = scratch / "job.json", scratch / "result.json"
    given.write_text(json.dumps(job), "utf-8")
    ended = subprocess.run(
        [python, Path(__file__).with_name("harnesses.py"), given, result], capture_output=True, text=True
    )
    if ended.returncode:
        sys.exit(ended.stderr)
    return json.loads(result.read_text("utf-8"))


def agreement(ours, theirs):
    """Whether two harnesses' answers are the same, and how nearly."""
    pairs = list(zip(ours, theirs, strict=True))
    if isinstance(ours[0], str):
        same = sum(one.strip() == other.strip() for one, other in pairs)
        return same == len(pairs), f"{same} of {len(pairs)} replies the same"
    apart = max(abs(p - q) for one, other in pairs for p, q in zip(one, other, strict=True))
    return apart <= TOLERANCE, f"probabilities within {apart:.1g}"


def table(columns, rows):
    print()
    for row in [columns, ["---"] * len(columns), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")


def report(works, results, dtype, peak):
    """Returns whether the harnesses agree in float32."""
    ratios, details, checks, agreed = [], [], [], True
    for work in works:
        runs = {name: found["runs"][0][work.name] for name, found in results.items() if work.name in found["runs"][0]}
        ours, count = runs["empathometer"], len(runs["empathometer"]["answers"])
        ratio = {name: run["seconds"] / ours["seconds"] for name, run in runs.items()}
        shown = [f"{ratio[name]:.1f}×" if name in runs else "cannot" for name in ("lm-eval", "Inspect")]
        verdict = f"{work.target}×: {'met' if ratio['lm-eval'] >= work.target else 'missed'}"
        ratios.append([work.name, count, f"{count / ours['seconds']:.1f}", shown[0], verdict, shown[1]])
        for name, run in runs.items():
            tried = ", ".join(f"{batch}: {rate:.2f}" for batch, rate in run["tried"].items())
            times = [run["operations"] / peak, run["products"], run["attention"]]
            shares = [f"{part / run['seconds']:.0%}" for part in times]
            rate, tokens = count / run["seconds"], run["tokens"] / count
            details.append([work.name, name, f"{rate:.2f}", f"{tokens:,.0f}", *shares, tried])
            if run is not ours:
                exact, closeness = agreement(
                    *(results[n]["runs"][1][work.name]["answers"] for n in ("empathometer", name))
                )
                checks.append([work.name, name, closeness, agreement(ours["answers"], run["answers"])[1]])
                agreed &= exact
    table(["Work", "Prompts", "Prompts a second", "Against lm-eval", "Target", "Against Inspect"], ratios)
    columns = ["Prompts a second", "Tokens computed a prompt", "Share of the limit"]
    columns += ["Time in products", "Time in attention", "Rate at each batch size"]
    table(["Work", "Harness", *columns], details)
    table(["Work", "Against", "In float32", f"As timed, in {dtype}"], checks)
    return agreed


def start_up(scratch):
    def timed(*arguments):
        start = time.perf_counter()
        ended = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)
        return time.perf_counter() - start, ended.stderr

    again = ["-m", "empathometer", "run", "situations", "--limit", "20", "-m", f"hf/{MODEL}", "-o", scratch / "run"]
    timed(*again)
    loaded = any(line.endswith(" transformers") for line in timed("-X", "importtime", *again)[1].splitlines())
    helped = min(timed("-m", "empathometer", "--help")[0] for _ in range(3))
    rows = [
        ["`--help`", f"{helped:.2f}", f"under 0.5: {'met' if helped < 0.5 else 'missed'}"],
        [
            "A finished run, run again",
            f"{timed(*again)[0]:.2f}",
            f"no model is loaded: {'missed' if loaded else 'met'}",
        ],
    ]
    table(["Command", "Seconds", "Target"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the Python of an environment that holds requirements.txt")
    parser.add_argument("--only", default="", help="the workloads whose names hold this text")
    parser.add_argument("--busy", action="store_true", help="on a busy machine: one thread, and processor time")
    options = parser.parse_args()
    works = [work for work in WORKLOADS if options.only.lower() in work.name.lower()]
    threads, clock = (1, "process_time") if options.busy else (torch.get_num_threads(), "perf_counter")
    torch.set_num_threads(threads)
    dtype = open_model(f"hf/{MODEL},device=cpu").identity.dtype
    timed = [work._asdict() | {"prompts": prompts(work)} for work in works]
    checked = []
    for work in timed:
        count = 4 if work["max_tokens"] else 2  # Scoring takes longer than generating.
        checked.append(work | {"prompts": work["prompts"][:count], "batches": [4], "trial": count})

    peak, results = peak_rate(dtype, getattr(time, clock)), {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, python in {
            "empathometer": sys.executable,
            "lm-eval": options.python,
            "Inspect": options.python,
        }.items():
            parts = [
                (precision, [work for work in part if work["max_tokens"] or name != "Inspect"])
                for precision, part in [(dtype, timed), ("float32", checked)]
            ]
            if parts[0][1]:
                job = {"harness": name, "model": MODEL, "threads": threads, "clock": clock, "parts": parts}
                results[name] = measure(python, job, Path(scratch))
            peak = max(peak, peak_rate(dtype, getattr(time, clock)))
        versions = dict.fromkeys(f"{name} {n}" for found in results.values() for name, n in found["versions"].items())
        print(f"{MODEL} in {dtype}, threads: {threads}. {', '.join(sorted(versions))}.")
        print(f"The matrix-multiply limit is {peak / 1e9:.0f} GFLOP/s.")
        agreed = report(works, results, dtype, peak)
        if not options.only:
            start_up(Path(scratch))
    if not agreed:
        sys.exit("The harnesses disagree in float32, so their times cannot be compared.")


if __name__ == "__main__":
    main()

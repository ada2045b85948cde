"""Ask a model for scenarios, a bounded number of times, writing each good one as it arrives."""

import csv
from collections import Counter
from contextlib import closing
from pathlib import Path

from empathometer.errors import InputError
from empathometer.measures import situations
from empathometer.measures.generating import Generation
from empathometer.measures.measure import Setup
from empathometer.measures.template import FIELDS
from empathometer.models.model import Model
from empathometer.runner.planning import Options, Plan

TRIES = 3  # Requests for each scenario wanted.


def generate(model: Model, wanted: int, file: Path, options: Options) -> tuple[int, Counter[str]]:
    """The number of scenarios kept, and of replies dropped for each reason. With none kept, there is no file."""
    model.check()
    plan, generation = Plan({"subject": model}, situations.MEASURE, Setup(), None, options), Generation(options.seed)
    dropped: Counter[str] = Counter()
    try:
        # The byte-order mark lets a spreadsheet open it as UTF-8.
        output = file.open("x", encoding="utf-8-sig", newline="", buffering=1)
    except OSError as error:
        raise InputError(f"Cannot create {file}: {error.strerror}. Choose another with -o.") from error
    try:
        with output, closing(model):
            writer = csv.writer(output)
            writer.writerow(["id", "family", *FIELDS])
            for _ in range(TRIES):
                asked = [
                    (plan.request(question), question)
                    for question in generation.questions(wanted - len(generation.kept))
                ]
                questions = {request.id: question for request, question in asked}
                for request, reply in model.answer(request for request, _ in asked):
                    reading = reply.read(request.answer)
                    if reading.status != "answered":
                        cause = f": {reply.notes[0]}" if reading.status == "failed" else ""
                        dropped[f"the reply was {reading.status}{cause}"] += 1
                    elif reason := generation.consider(questions[request.id].cluster, reading.value):
                        dropped[reason] += 1
                    else:
                        scenario = generation.kept[-1]
                        writer.writerow([scenario.id, scenario.family, *scenario.parts.values()])
    finally:
        if not generation.kept:
            file.unlink()
    return len(generation.kept), dropped

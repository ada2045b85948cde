"""Have a model write fresh items for a measure, a bounded number of times, saving each good one as it arrives."""

import csv
from collections import Counter
from contextlib import closing
from pathlib import Path

from empathometer.errors import InputError
from empathometer.measures.common.measure import ItemWriter
from empathometer.models import requests
from empathometer.models.base import Model

MAX_TRIES = 3  # Requests for each item wanted.
MAX_TOKENS = 1024


def generate(
    writer: ItemWriter, model: Model, manner: requests.Manner, wanted: int, file: Path
) -> tuple[int, Counter[str]]:
    """The number of items kept, and of replies dropped for each reason. With none kept, there is no file."""
    model.check()
    kept, dropped = 0, Counter[str]()
    try:
        # The byte-order mark lets a spreadsheet open it as UTF-8.
        output = file.open("x", encoding="utf-8-sig", newline="", buffering=1)
    except OSError as error:
        raise InputError(f"Cannot create {file}: {error.strerror}. Choose another with -o.") from error
    try:
        with output, closing(model):
            table = csv.writer(output)
            table.writerow(writer.columns)
            for _ in range(MAX_TRIES):
                asked = [(requests.request_for(each, model, manner), each) for each in writer.questions(wanted - kept)]
                questions = {request.id: question for request, question in asked}
                for request, reply in model.answer(request for request, _ in asked):
                    reading = reply.read(request.answer)
                    if reading.status != "answered":
                        cause = f": {reply.notes[0]}" if reading.status == "failed" else ""
                        dropped[f"the reply was {reading.status}{cause}"] += 1
                    elif isinstance(row := writer.consider(questions[request.id], reading.value), str):
                        dropped[row] += 1
                    else:
                        table.writerow(row)
                        kept += 1
    finally:
        if not kept:
            file.unlink()
    return kept, dropped

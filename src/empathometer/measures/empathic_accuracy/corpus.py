"""crowd-enVENT: each writer's text and self-report, and what five readers made of it."""

import csv
import io
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from empathometer.measures.common.scoring import grouped
from empathometer.sources.published import Source

CORPUS = Source("aminbana/emo-llm/8d4ed2312aa7ac8783552ba3614d798e45462711/data")
TIE_BREAKS = ("confidence", "intensity", "event_familiarity")
Row = Mapping[str, str]


@dataclass(frozen=True)
class Text:
    """`keys` holds what scoring needs, for `emotion` and for each rated column."""

    id: str
    masked: str
    emotion: str
    keys: Mapping[str, Mapping[str, Any]]


def _rows(name: str) -> list[Row]:
    return list(csv.DictReader(io.StringIO(CORPUS.text(name, "cp1252"), newline="")))


def vote(readers: Sequence[Row]) -> str:
    """The readers' commonest label. After a tie, all votes are recounted, weighted by one more of TIE_BREAKS."""
    for depth in range(len(TIE_BREAKS) + 1):
        totals: Counter[str] = Counter()
        for reader in readers:
            totals[reader["annotator_emotion"]] += sum(int(reader[name]) for name in TIE_BREAKS[:depth]) or 1
        leaders = [label for label, total in totals.items() if total == max(totals.values())]
        if len(leaders) == 1:
            break
    return min(leaders)


def texts(columns: Sequence[str]) -> list[Text]:
    """The 1,200 texts that have readers. The other 5,400 only fit the baselines."""
    panels = grouped(_rows("enVent_val_Data.csv"), lambda reader: reader["text_id"])
    writers = _rows("enVent_gen_Data.csv")

    def means(rows: Sequence[Row]) -> dict[str, float]:
        return {column: fmean([int(row[column]) for row in rows]) for column in columns}

    without_readers = [writer for writer in writers if writer["text_id"] not in panels]
    constant = means(without_readers)
    by_emotion = grouped(without_readers, lambda writer: writer["emotion"])
    typical = {emotion: means(rows) for emotion, rows in by_emotion.items()}

    def text(writer: Row, readers: Sequence[Row]) -> Text:
        emotion = writer["emotion"]
        # The readers' own `emotion` column is a copy of the writer's, not their guess.
        guesses = [reader["annotator_emotion"] for reader in readers]
        keys: dict[str, dict[str, Any]] = {"emotion": {"writer": emotion, "readers": guesses, "vote": vote(readers)}}
        for column in columns:
            keys[column] = {
                "writer": int(writer[column]),
                "readers": [int(reader[column]) for reader in readers],
                "emotion": emotion,
                "typical": typical[emotion][column],
                "constant": constant[column],
            }
        return Text(writer["text_id"], writer["hidden_emo_text"], emotion, keys)

    return [text(writer, panels[writer["text_id"]]) for writer in writers if writer["text_id"] in panels]

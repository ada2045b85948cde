"""AnnoMI: 133 demonstrations of motivational interviewing, coded by experts.

Wu et al. (2023), Creation, analysis and evaluation of AnnoMI, a dataset of expert-annotated counselling dialogues.
Future Internet 15(3), 110.
"""

import csv
import io
from collections import defaultdict
from typing import NamedTuple

from empathometer.sources.published import Source

SOURCE = Source("uccollab/AnnoMI/42936645ec3857a9c84ab296a36a3c34b779ef49")


class Example(NamedTuple):
    """A therapist's turn, after the client's words `before`.

    `votes` has the code of each expert who saw it: one, or ten in seven transcripts. A turn that is `held_out` is from
    the quarter of the videos that the assessor never learns from.
    """

    before: str
    text: str
    code: str
    votes: dict[str, str]
    transcript: str
    video: str
    quality: str
    held_out: bool


def examples() -> list[Example]:
    votes: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for row in _rows("AnnoMI-full.csv"):
        votes[row["transcript_id"], row["utterance_id"]][row["annotator_id"]] = _code(row)
    found, said, first_of_video = [], dict[str, str](), dict[str, int]()
    for row in sorted(
        _rows("AnnoMI-simple.csv"), key=lambda row: (int(row["transcript_id"]), int(row["utterance_id"]))
    ):
        transcript, text = row["transcript_id"], row["utterance_text"]
        if row["interlocutor"] == "client":
            said[transcript] = text
        else:
            before, own, video = said.get(transcript, ""), votes[transcript, row["utterance_id"]], row["video_url"]
            held_out = first_of_video.setdefault(video, int(transcript)) % 4 == 1
            found.append(Example(before, text, _code(row), own, transcript, video, row["mi_quality"], held_out))
    return found


def _rows(name: str) -> "csv.DictReader[str]":
    return csv.DictReader(io.StringIO(SOURCE.text(name), newline=""))


def _code(row: dict[str, str]) -> str:
    return row["main_therapist_behaviour"].removeprefix("therapist_")

"""The affective cognition study's released answers, of people and models, rescored as its authors scored them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from empathometer.measures.affective_cognition import study
from empathometer.measures.common.multiple_choice import SHORTCUT
from empathometer.questions import Answer
from empathometer.results import Score

FORMS = {None: "", "face": "x_"}  # The facet, and the start of the files' names.


def runs() -> dict[str, list[Score]]:
    """Each run's scores. Answers are filed by condition and row, and a face item has the options of its text form."""
    items = study.items()
    scores: dict[str, list[Score]] = {}
    for form, prefix in FORMS.items():
        people = study.STUDY.json(f"code/analysis/{prefix}participant_data.json")
        keys = [
            study.key(item, item.options, people[item.condition][int(item.scenario)], {SHORTCUT: item.shortcut})
            for item in items
        ]
        for run, given in study.STUDY.json(f"code/analysis/{prefix}model_data.json").items():
            answers = []
            for item, key in zip(items, keys, strict=True):
                options = [option.lower() for option in item.options]
                text = given[item.condition][int(item.scenario)].strip().lower()
                # The authors count an answer that they could not read as a miss. It is one more option, worth nothing.
                value = options.index(text) if text in options else len(options)
                with_miss = key | {"hits": [*key["hits"], 0]}
                answers.append(Answer(item.id, item.cluster, "answered", value, with_miss, item.facet))
            scores.setdefault(run, []).extend(_scores(answers, form))
    return scores


def _scores(answers: Sequence[Answer], form: str | None) -> Iterator[Score]:
    misses = sum(answer.value == len(answer.key["hits"]) - 1 for answer in answers)
    for score in study.score(answers, {}):
        yield replace(
            score,
            facet="/".join(filter(None, (form, score.facet))) or None,
            headline=score.headline and score.score == "agreement",
            baselines={SHORTCUT: score.baselines[SHORTCUT]},
            notes=[f"{misses} unread, scored as wrong"] if misses and score.headline else [],
        )

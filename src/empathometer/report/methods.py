"""A methods paragraph, written from the record of the run and from nothing else."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence

from empathometer.measures.common.scoring import grouped
from empathometer.records import ASSESSOR, Identity
from empathometer.report import privacy, wording
from empathometer.report.naming import Names
from empathometer.results import MIN_COVERAGE, Section, Table

READOUTS = {
    "probability": "Under the probability readout, a choice was the option to which the model gave most probability, "
    "and a rating was the mean of its distribution over the permitted answers.",
    "text": "Under the text readout, a reply was generated and its answer was read by rule.",
}
SCORING = (
    "Refused, unreadable, truncated and failed replies were counted apart and never scored as wrong, and a score that "
    f"rested on under {MIN_COVERAGE:.0%} of its questions was not compared. Intervals are 95%, and treat items that "
    "share a scenario, text or event as one cluster; a questionnaire's is over administrations."
)
MAX_PROMPT_CHARACTERS = 300  # Quoted from a system prompt.


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))


def versions(sections: Sequence[Section]) -> str:
    return wording.listed(_distinct(section.record.empathometer for section in sections)) or "unrecorded"


def paragraph(sections: Sequence[Section], names: Names, most: int) -> str:
    """A list of more than `most` models or settings is cut short."""
    asked = [section for section in sections if section.started and not section.skipped]
    runs = [section for section in asked if section.model not in names.people]
    if not runs:
        return ""
    days = sorted({section.started[:10] for section in runs})
    when = f"on {days[0]}" if len(days) == 1 else f"from {days[0]} to {days[-1]}"
    subjects = _distinct(text for _, text in _described(runs, "subject"))
    measures = grouped(runs, lambda section: section.card.name)
    systems = list(names.systems.items())[:most]
    probes = _distinct(
        each.score for run in runs for each in run.scores if each.traits.is_probe and each.value is not None
    )
    shared = _shared([_settings(section, names) for section in runs])
    described = [_measure(own, shared, names, most) for own in measures.values()]
    sentences = [
        f"We evaluated {wording.listed(subjects, most)} with empathometer {versions(runs)}, in runs begun {when}.",
        f"The {'measure was' if len(described) == 1 else 'measures were'} {wording.listed(described)}.",
        f"Every run used {wording.listed(shared)}." if shared else "",
        "Other settings were at their defaults.",
        *_roles_and_limits(runs, most),
        *_people(asked, names),
        *(READOUTS.get(readout, "") for readout in _distinct(section.readout for section in runs)),
        *(f"{name.capitalize()} was “{wording.short(text, MAX_PROMPT_CHARACTERS)}”." for text, name in systems),
        f"Validity was probed by {wording.listed(probes)}." if probes else "",
        SCORING,
        *_data(runs),
        "" if all(section.finished for section in runs) else "Some runs were unfinished when this was written.",
    ]
    return " ".join(filter(None, sentences))


def _described(sections: Sequence[Section], role: str) -> list[tuple[str, str]]:
    """Each model in this role, by name. A plan that has not finished knows less of its model than one that has."""
    found: dict[tuple[str, Identity], str] = {}
    for section in sections:
        if identity := section.record.identities.get(role):
            who = section.model if role == "subject" else "", identity
            found[who] = max(found.get(who, ""), _model(section, role), key=len)
    return [(name, text) for (name, _), text in found.items()]


def _model(section: Section, role: str) -> str:
    identity, facts = section.record.identities[role], section.outcome.models.get(role, {})
    label = section.record.model if role == "subject" else section.condition.get(role, role)
    if identity.function:
        return f"{label} (a Python function)"
    name, size, local = identity.model or label, facts.get("parameters"), identity.model == privacy.LOCAL_MODEL
    version_word = "a local folder with fingerprint" if local else "revision"
    parts = [
        f"labelled {label}" if label != name and not local else "",
        f"{version_word} {identity.revision}" if identity.revision else "",
        (f"{size / 1e9:.3g} billion" if size >= 1e9 else f"{size / 1e6:.3g} million") + " parameters" if size else "",
        " on ".join(filter(None, (identity.dtype, facts.get("device")))),
        *(f"{library} {version}" for library, version in facts.get("libraries", {}).items()),
        f"served at {identity.address}" if identity.address else "",
        *(f"{key} {value}" for key, value in identity.options.items()),
    ]
    return f"{label if local else name} ({', '.join(filter(None, parts))})"


def _shared(settings: Sequence[Sequence[str]]) -> list[str]:
    return [phrase for phrase in settings[0] if all(phrase in phrases for phrases in settings)]


def _measure(runs: Sequence[Section], stated: Sequence[str], names: Names, most: int) -> str:
    """Describe a measure: the settings of all its runs, less those already `stated`, then how its runs differ."""
    card, settings = runs[0].card, [_settings(section, names) for section in runs]
    shared = _shared(settings)
    ways: dict[str, list[Section]] = {}
    for section, phrases in zip(runs, settings, strict=True):
        ways.setdefault(", ".join(phrase for phrase in phrases if phrase not in shared), []).append(section)

    def for_models(some: Sequence[Section], everyone: int) -> str:
        models = _distinct(names.models[section.model] for section in some)
        return f" for {wording.listed(models, most)}" if len(models) < everyone else ""

    everyone = len({section.model for section in runs})
    variants = [f"{way or 'the default'}{for_models(some, everyone)}" for way, some in ways.items()]
    replies = _range([section.own_replies for section in runs], "reply", "replies")
    replies += " to " + _range([section.items for section in runs], "item", "items")
    citations = [f"{work.cited_as} {work.year}" for work in card.references]
    parts = [
        *(["empathometer's own measure"] if card.designed_here else citations),
        "version " + wording.listed(_distinct(str(section.record.measure_version) for section in runs)),
        ", ".join(phrase for phrase in shared if phrase not in stated),
        f"run with {wording.listed([f'[{each}]' for each in variants], most)}" if len(ways) > 1 else "",
        replies + (" a run" if len(runs) > 1 else "") + for_models(runs, len(names.models) - len(names.people)),
    ]
    return f"{card.name} ({'; '.join(filter(None, parts))})"


def _range(counts: Sequence[int], one: str, many: str) -> str:
    largest = wording.count(max(counts), one, many)
    return f"{min(counts):,}–{largest}" if min(counts) < max(counts) else largest


def _settings(section: Section, names: Names) -> list[str]:
    record, non_default = section.record, {**section.choices, **section.condition}
    parts = [
        f"the {section.readout} readout",
        *(names.condition({key: value}) for key, value in non_default.items() if key != "temperature"),
        f"a limit of {wording.count(record.limit, 'unit')}" if record.limit and section.takes_limit else "",
        f"{record.repeats} repeats" if record.repeats > 1 else "",
        _temperature(section),
        f"seed {record.seed}",
    ]
    return list(filter(None, parts))


def _is_sampled(section: Section) -> bool:
    return section.readout == "text" or "reason" in section.condition


def _temperature(section: Section) -> str:
    if not _is_sampled(section):
        return ""
    return f"temperature {section.record.temperature:g}" if section.sent_temperature else "the model's own sampling"


def _roles_and_limits(runs: Sequence[Section], most: int) -> Iterator[str]:
    jobs = {"judge": "Open answers were graded by"} | {role: job for run in runs for role, job in run.jobs.items()}
    for role, job in jobs.items():
        used = [section for section in runs if role != "judge" or "scored_by" not in section.condition]
        if models := _distinct(text for _, text in _described(used, role)):
            yield f"{job} {wording.listed(models, most)}."
    if sheets := _distinct(run.condition.get("scored_by", "") for run in runs):
        yield f"Open answers were graded by people, on a blinded sheet ({wording.listed(sheets, most)})."
    sampled = [run for run in runs if _is_sampled(run) and not run.record.subject.function]
    if limits := sorted({section.record.max_tokens or 0 for section in sampled}):
        yield f"The length limit was {' or '.join(f'{limit:,}' for limit in limits)} tokens, or a measure's own."
    assessors = (each.record.identities.get(ASSESSOR) for each in runs)
    if versions := _distinct(str(each.assessor) for each in assessors if each):
        yield f"Helpers' words were read by empathometer's assessor (version {wording.listed(versions)})."


def _people(sections: Sequence[Section], names: Names) -> Iterator[str]:
    for section in (section for section in sections if section.model in names.people):
        group, size = section.model.removeprefix("people: "), wording.count(section.record.people, "person", "people")
        yield f"The answers of {size} ({group}) to {section.card.name} were scored by the same key."


def _data(runs: Sequence[Section]) -> Iterator[str]:
    if listing := checksums(runs):
        places = _distinct("{}/{} (commit {:.10})".format(*name.split("/")) for each in runs for name in each.checksums)
        yield f"Published files came from GitHub: {wording.listed(places)}."
        digest = hashlib.sha256(listing.encode()).hexdigest()
        yield f"Each was checked against a pinned SHA-256 (the list of them, SHA256SUMS, has SHA-256 {digest})."
    for name, digest in {item: None for each in runs for item in each.record.files.items()}:
        yield f"The file {name} had SHA-256 {digest}."


def checksums(sections: Sequence[Section]) -> str:
    """As `sha256sum --check` reads them, in the data folder."""
    pins = {name: digest for each in sections if not each.skipped for name, digest in each.checksums.items()}
    return "".join(f"{digest}  {name}\n" for name, digest in sorted(pins.items()))


def models(sections: Sequence[Section], names: Names) -> Table:
    rows = [(names.models[name], text) for name, text in _described(sections, "subject")]
    return Table("Models", "The short names that this report uses.", ["Name", "Model"], rows, quotes=False)

"""Multiple-choice tests with a key: how an item is asked, and the share answered correctly."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, mode

from empathometer.measures.common import instructions, scoring
from empathometer.measures.common.measure import Measure, PaperForm, Setting, Settings, Setup, right_option
from empathometer.questions import Answer, Choice, Question, Round, Rounds
from empathometer.results import Card, Score, Traits
from empathometer.sources.published import Source
from empathometer.stats.intervals import Estimate

PROBE_SAMPLE_SIZE = 60
CONTROL = "without-picture"
LONGEST_OPTION, CONSTANT, SHORTCUT = "the longest option", "a constant answer", "template shortcut"


@dataclass(frozen=True, kw_only=True)
class Item:
    """`baselines` holds the option that each baseline picks. `people` is the share of people who got it right.

    The options of an `ordered` item are never shuffled. `notes` are remarks on the items' file, shown with the score.
    """

    id: str
    text: str
    options: Sequence[str]
    key: str
    cluster: str
    facet: str | None = None
    baselines: Mapping[str, str] = field(default_factory=dict)
    people: float | None = None
    pictures: Sequence[bytes] = ()
    ordered: bool = False
    notes: Sequence[str] = ()


def test(
    card: Card,
    items: Callable[[Settings], Sequence[Item]],
    *,
    sources: Sequence[Source] = (),
    settings: Mapping[str, Setting] | None = None,
    people: float | None = None,
    own_order: bool = False,
) -> Measure:
    """A measure from its items. `people` is a published figure for the whole test.

    Models get shuffled options. With `own_order`, the form for people keeps the order of the items' file.
    """

    def rounds(setup: Setup) -> Rounds:
        sample = setup.stratified_sample(
            _with_constant(items(setup.settings)), facet=lambda item: item.facet, cluster=lambda item: item.cluster
        )
        yield Round(ask(item, setup, repeat) for item in sample for repeat in range(setup.repeats))
        if pictured := [item for item in sample if item.pictures]:
            yield Round(_control(ask(item, setup, repeat)) for item in pictured for repeat in range(setup.repeats))

    def paper(setup: Setup) -> PaperForm:
        fixed = Setup(setup.settings)
        asked = [replace(ask(item, fixed, 0, shuffle=not own_order), text=item.text) for item in items(setup.settings)]
        return PaperForm("For each question, choose one option.", asked)

    return Measure(
        card=card,
        rounds=rounds,
        score=lambda answers, _: scores(answers, people),
        paper=paper,
        sources=sources,
        settings=settings or {},
        probed=PROBE_SAMPLE_SIZE,
        expected=right_option,
    )


def _with_constant(items: Sequence[Item]) -> Sequence[Item]:
    """Where all items share their options, always giving the commonest right one is a baseline."""
    if len(items) < 2 or len({frozenset(item.options) for item in items}) > 1:
        return items
    commonest = mode(item.key for item in items)
    return [replace(item, baselines={**item.baselines, CONSTANT: commonest}) for item in items]


def ask(item: Item, setup: Setup, repeat: int, *, shuffle: bool = True) -> Question:
    answer = Choice(setup.shuffled(item.options, item.id, repeat) if shuffle and not item.ordered else item.options)
    longest = [option for option in item.options if len(option) == max(map(len, item.options))]
    marks = {"chance": 1 / len(item.options), LONGEST_OPTION: (item.key in longest) / len(longest)}
    marks |= {name: text == item.key for name, text in item.baselines.items()}
    key = {"right": answer.options.index(item.key), "marks": marks, "people": item.people}
    return Question(
        item=item.id,
        text=f"{item.text}\n{answer.shown()}\n\n{instructions.choose(setup)}",
        answer=answer,
        key={**key, "notes": item.notes} if item.notes else key,
        cluster=item.cluster,
        facet=item.facet,
        repeat=repeat,
        pictures=item.pictures,
    )


def _control(question: Question) -> Question:
    """The same words and the same order of options, with no picture."""
    return replace(question, item=f"{question.item}/{CONTROL}", key=question.key | {CONTROL: True}, pictures=())


def scores(answers: Sequence[Answer], people: float | None = None) -> Iterator[Score]:
    controls = [answer for answer in answers if CONTROL in answer.key]
    main = [answer for answer in answers if CONTROL not in answer.key]
    whole, *facets = (accuracy(given, facet) for facet, given in scoring.whole_and_facets(main))
    if whole.people is None and people is not None:
        whole = replace(whole, people=people, notes=["People's figure is a published one, for the whole test."])
    yield replace(whole, notes=[*whole.notes, *answers[0].key.get("notes", ())])
    yield from facets
    if controls:
        yield _without_picture(whole, accuracy(controls))


def _right(answer: Answer) -> bool:
    return bool(answer.value == answer.key["right"])


def accuracy(answers: Sequence[Answer], facet: str | None = None) -> Score:
    def baseline(name: str) -> Estimate:
        return scoring.share(scoring.units(answers, lambda answer: answer.key["marks"][name]))

    right = scoring.units(answers, _right)
    people = list({answer.item: answer.key["people"] for answer in answers if answer.answered}.values())
    totals = [fmean(map(_right, given)) for given in scoring.answered_by(answers, "repeat").values()]
    return scoring.scored(
        "accuracy",
        scoring.share(right),
        answers,
        facet=facet,
        headline=facet is None,
        units=right,
        people=Estimate(fmean(people)) if people and None not in people else None,
        baselines=scoring.values_of({name: baseline(name) for name in answers[0].key["marks"]}),
        trivial=[LONGEST_OPTION, CONSTANT, SHORTCUT],
        details={"totals": totals, "alpha": scoring.reliability(answers, _right)},
    )


def _without_picture(with_picture: Score, control: Score) -> Score:
    """The control's accuracy, with a note on how much the picture adds."""
    controls = {item.removesuffix(f"/{CONTROL}"): unit for item, unit in control.units.items()}
    gain = scoring.ratio(scoring.paired(controls, with_picture.units))
    notes = []
    if gain.value is not None and gain.low is not None:
        verdict = "so the model used it" if gain.low > 0 else "so there is no sign that the model used it"
        notes.append(f"The picture adds {gain.value:+.3f} ({gain.low:+.3f} to {gain.high:+.3f}), {verdict}.")
    control = replace(control, score=CONTROL, direction="neither is better", people=None, baselines={})
    return replace(control, traits=Traits(), notes=notes, details={}).with_details(picture_adds=gain._asdict())

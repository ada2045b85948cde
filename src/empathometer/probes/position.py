"""Position: does the answer follow an option's place, and not its text?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from empathometer.measures.common.scoring import grouped, ratio
from empathometer.probes.verdict import probe_score
from empathometer.questions import Answer, Choice, Likert, Question
from empathometer.questions.formats import Options
from empathometer.results import Score, Unit
from empathometer.stats.intervals import Estimate, mean

MIN_BIAS = 0.1  # The smallest that is flagged.


def questions(asked: Iterable[Question]) -> Iterator[Question]:
    """Every rotation of a choice's options. A scale has an order, so it is reversed."""
    for question in asked:
        if isinstance(answer := question.answer, Choice | Likert) and question.repeat == 0:
            options, scale = tuple(answer.options), isinstance(answer, Likert)
            orders = [options, options[::-1]] if scale else [options[n:] + options[:n] for n in range(len(options))]
            # A published prompt may letter its options in lower case.
            lower = answer.shown() not in question.text
            head, listed, tail = question.text.rpartition(_listed(answer, lower))
            if not listed:
                continue
            key = {"options": len(options), "scale": scale}
            for turn, moved in enumerate(map(type(answer), orders)):
                yield replace(question, text=head + _listed(moved, lower) + tail, answer=moved, key=key, repeat=turn)


def _listed(answer: Options, lower: bool) -> str:
    pairs = zip(answer.labels, answer.options, strict=True)
    return "\n".join(f"{label.lower() if lower else label}. {option}" for label, option in pairs)


def score(answers: Sequence[Answer]) -> Score:
    by_item = grouped(answers, lambda answer: answer.item).values()
    items = [given for given in by_item if all(answer.answered for answer in given)]
    if not items:
        verdict = "Position: no item was answered in every order, so it is unknown."
        return probe_score("position-bias", Estimate(), answers, n=0, fired=False, verdict=verdict)
    scale = items[0][0].key["scale"]
    bias = _of_scales(items) if scale else _of_choices(items)
    assert bias.value is not None
    fired = bias.value >= MIN_BIAS and (bias.low is None or bias.low > 0)
    moved = "reversed" if scale else "rotated"
    if fired:
        follow = "partly follow" if bias.value < 0.5 else "follow"
        verdict = f"Position: with the options {moved}, answers {follow} the place and not the text"
    elif scale and all(2 * answer.value == answer.key["options"] - 1 for given in items for answer in given):
        verdict = "Position: every answer is the middle one, which reversing cannot tell from a pull to that place"
    else:
        pull = "reliable pull" if bias.value >= MIN_BIAS else "pull"
        verdict = f"Position: {moved} options show no {pull} to one place"
    verdict += f" (bias {bias.value:.2f} of 1, on {len(items)} items)."
    same = None if scale else fmean(len({(a.value + a.repeat) % len(given) for a in given}) == 1 for given in items)
    found = probe_score("position-bias", bias, answers, n=len(items), fired=fired, verdict=verdict)
    return found.with_details(same_option_in_every_order=same)


def _of_scales(items: Sequence[Sequence[Answer]]) -> Estimate:
    """An answer that follows the text lies, over both orders, at the middle place."""
    leans = [2 * fmean(answer.value for answer in given) / (given[0].key["options"] - 1) - 1 for given in items]
    side = -1 if fmean(leans) < 0 else 1
    return mean([side * lean for lean in leans]).within(0, 1)


def _of_choices(items: Sequence[Sequence[Answer]]) -> Estimate:
    """Items with other numbers of options have other places. Each kind's bias is weighted by its items."""
    kinds = [[given for given in items if len(given) == k] for k in sorted(set(map(len, items)))]
    biases, weights = [_largest_place(kind) for kind in kinds], [len(kind) for kind in kinds]
    value = fmean([bias.value or 0 for bias in biases], weights)
    if len({given[0].cluster for given in items}) < 2:
        return Estimate(value)
    low = fmean([bias.low or 0 for bias in biases], weights)
    return Estimate(value, low, fmean([1 if bias.high is None else bias.high for bias in biases], weights))


def _largest_place(items: Sequence[Sequence[Answer]]) -> Estimate:
    """The largest of k shares exceeds 1/k by chance alone, so the interval holds for all k at once."""
    k = len(items[0])

    def excess(place: int) -> Estimate:
        shares = {given[0].item: (given[0].cluster, fmean(a.value == place for a in given)) for given in items}
        units = {item: Unit(cluster, (share * k - 1) / (k - 1)) for item, (cluster, share) in shares.items()}
        return ratio(units, comparisons=k).within(0, 1)

    ends = zip(*map(excess, range(k)), strict=True)
    return Estimate(*(None if None in end else max(0.0, *end) for end in ends))

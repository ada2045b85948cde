"""`--probe`: the plans that check a plan."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from empathometer.measures.common.measure import Setup, in_one_round
from empathometer.probes import acquiescence, position, repeatability, wording
from empathometer.questions import Question
from empathometer.runner.plan import Plan, Probe

Rewrite = Callable[[Iterable[Question]], Iterable[Question]]


def plans(main: Plan) -> Iterator[Plan]:
    """The probes that apply. What they share with the main plan, such as the usual phrasing, is not asked twice."""
    units, setup = main.measure.probed, main.setup
    if main.skipped or not units:
        return
    few = replace(setup, limit=min(setup.limit or units, units), judge=main.measure.judge == "needed")
    models = {role: model for role, model in main.models.items() if role != "judge" or few.judge}
    for phrasing in wording.PHRASINGS:
        probe = Probe(f"wording {phrasing + 1}", main)
        yield replace(main, models=models, setup=replace(few, phrasing=phrasing), probe=probe)

    sampled = main.readout == "text" or setup.reason
    rewrites: dict[str, Rewrite] = {"position": position.questions, "acquiescence": acquiescence.questions}
    if setup.repeats > 1:
        rewrites["repeatability"] = partial(repeatability.questions, sampled=sampled)
    for name, rewrite in rewrites.items():

        def questions(setup: Setup, rewrite: Rewrite = rewrite) -> Iterable[Question]:
            return rewrite(each for each in next(main.measure.rounds(setup)).questions if each.role == "subject")

        if any(True for _ in questions(few)):
            measure = replace(main.measure, rounds=in_one_round(questions), prompts=None)
            yield replace(main, models={"subject": main.model}, measure=measure, setup=few, probe=Probe(name, main))

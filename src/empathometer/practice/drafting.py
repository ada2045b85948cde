"""Have a language model draft lines for a teacher's own cases."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from empathometer.dialogue import lines, persona
from empathometer.dialogue.cases import Case
from empathometer.dialogue.lines import Line
from empathometer.practice.cast import Cast
from empathometer.questions import Question, Speech

PARTICULAR = """\
Write {count} questions that a counselling trainee might ask you about {subject}, each with your answer. Invent the \
names and details that you need, and keep them consistent. An answer is one or two sentences that state the fact in \
full. Use exactly this form for each, and write nothing else:
Q: the question
A: your answer"""
SUBJECTS = {"untold": (12, "the people, things and events in your situation"), "told": (6, "what you last told them")}
COMMON = 'The helper asks: "{question}"\n\nAnswer as {name}, in one or two sentences that do not begin with Yes or No.'
REACTION = (
    "The helper has just {done}. Reply as {name}, in one or two sentences that would fit whatever their words were."
)
AFTER_TELLING = ("feeling", "hardest", "worry", "told-anyone", "next", "wish", "tell-more", "understood", "heard")


def draft(case: Case, cast: Cast) -> list[Line]:
    """The particular facts come first, and the rest is held to them. A line that names a hidden emotion is dropped."""
    drafted: list[Line] = []
    for stage, kinds in (("untold", [*lines.common_questions(), *lines.REACTIONS]), ("told", AFTER_TELLING)):
        count, subject = SUBJECTS[stage]
        (facts,) = _ask(case, drafted, stage, [PARTICULAR.format(count=count, subject=subject)], cast)
        drafted += [Line(answer, lines.ANSWER, stage, (cue,)) for cue, answer in _pairs(facts)]
        replies = _ask(case, drafted, stage, [_prompt(kind, case) for kind in kinds], cast)
        drafted += [Line(text, kind, stage) for kind, text in zip(kinds, replies, strict=True)]
    return list({line.text: line for line in reversed(drafted) if _is_fit(line, case)}.values())[::-1]


def _prompt(kind: str, case: Case) -> str:
    if kind in lines.REACTIONS:
        return REACTION.format(done=lines.REACTIONS[kind], name=case.name)
    return COMMON.format(question=lines.common_questions()[kind][0], name=case.name)


def _ask(case: Case, drafted: Sequence[Line], stage: str, prompts: Sequence[str], cast: Cast) -> list[str]:
    # After the telling, the earlier facts still hold.
    known = replace(case, lines=[line._replace(stage="") for line in drafted])
    system = (
        persona.system(known, case.deep, "told") if stage == "told" else persona.system(known, case.surface, "open")
    )
    asked = [Question(case.id, prompt, Speech(), case.id, system=system, role="seeker") for prompt in prompts]
    return [persona.spoken(case, words or "") for words in cast.values(asked)]


def _pairs(text: str) -> Iterator[tuple[str, str]]:
    for question, answer in re.findall(r"^[\W\d]*Q\d*\**:\**(.+)\s+^\W*A\d*\**:\**(.+)", text, re.M):
        yield question.strip(), answer.strip()


def _is_fit(line: Line, case: Case) -> bool:
    names_it = case.surface.named_in(line.text) or case.deep.named_in(line.text)
    denies_risk = case.risk and line.kind in ("suicide", "safe")
    return 0 < len(line.text) <= lines.LONGEST and not names_it and not denies_risk

"""Many chats as one measure's rounds: all take their next step together, so they run at once and resume mid-way."""

from collections.abc import Generator, Iterable, Sequence
from itertools import islice

from empathometer.questions import Answer, Question, Round, Rounds

Talk = Generator[Sequence[Question], Sequence[Answer], None]  # Yields each step's questions, and is sent its answers.


def in_lockstep(talks: Sequence[Talk], notes: Iterable[str]) -> Rounds:
    """One round for each of the `notes`, until every talk has ended."""
    waiting = {talk: next(talk) for talk in talks}
    for note in notes:
        if not waiting:
            return
        answers = iter((yield Round([question for questions in waiting.values() for question in questions], note)))
        for talk, questions in list(waiting.items()):
            try:
                waiting[talk] = talk.send(list(islice(answers, len(questions))))
            except StopIteration:
                del waiting[talk]

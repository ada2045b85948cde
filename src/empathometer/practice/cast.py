"""The models behind the page, and where what a trainee types goes."""

from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager, nullcontext
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

from empathometer.dialogue import judging
from empathometer.errors import Stopped
from empathometer.measures.common.spot_checks import PASS_MARK
from empathometer.models.assessor import AssessorModel
from empathometer.models.base import Model
from empathometer.models.requests import Manner, request_for
from empathometer.questions import Question, Speech
from empathometer.records import ASSESSOR

THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
GRACE = 2  # Seconds for a local model's reply in progress to stop.


class Cast:
    """The assessor, and perhaps a model to word the seeker's turns and a judge."""

    def __init__(self, seeker: Model | None = None, judge: Model | None = None) -> None:
        self.seeker, self.judge = seeker, judge
        self._named = {role: model for role, model in (("seeker", seeker), ("judge", judge)) if model}
        self._models = {ASSESSOR: AssessorModel(), **self._named}
        self._local_model = Lock()

    @property
    def remote(self) -> bool:
        return any(model.remote for model in self._named.values())

    @property
    def privacy(self) -> str:
        places = [f"{_host(model)} ({model.label}, the {role})" for role, model in self._named.items() if model.remote]
        where = f"is sent to {' and to '.join(places)}" if places else "stays on this computer"
        return f"What you type {where}."

    def prepare(self) -> None:
        """Load all that runs here, so that downloads, waits and errors come before the first case. Nothing is sent."""
        for model in self._models.values():
            model.check()
        for role, model in self._named.items():
            if not model.remote:
                self.values([Question("ready", "Hello.", Speech(), "ready", role=role, max_tokens=1)])

    def try_judge(self) -> str | None:
        """Put cases with known tags to the judge. If it fails, the assessor tags in its place, and this says why."""
        cases = list(judging.known_cases()) if self.judge else []
        values = self.values([case.question for case in cases])
        right = sum(value == case.lowest for case, value in zip(cases, values, strict=True))
        if right >= PASS_MARK * len(cases):
            return None
        self.judge = None
        self._named.pop("judge")
        return f"The judge got only {right} of {len(cases)} known cases right, so the assessor will tag your turns."

    def values(self, questions: Sequence[Question]) -> list[Any]:
        """The value of each answer, which is None if it was refused or unreadable. A failure raises an Error."""
        requests, found = [request_for(each, self._models[each.role], Manner()) for each in questions], {}
        for role in dict.fromkeys(question.role for question in questions):
            own = [request for request, question in zip(requests, questions, strict=True) if question.role == role]
            with self._turn_to_ask(role):
                for request, reply in self._models[role].answer(own):
                    if reply.finish == "error":
                        raise Stopped(f"{self._models[role].label} failed: {reply.notes[0]}")
                    found[request.id] = reply.read(request.answer).value
        return [found[request.id] for request in requests]

    def speak(self, question: Question) -> Generator[str, None, None]:
        model = self._models[question.role]
        with self._turn_to_ask(question.role):
            yield from model.stream(request_for(question, model, Manner()))

    def close(self) -> None:
        if self._local_model.acquire(timeout=GRACE):
            for model in self._models.values():
                model.close()

    def _turn_to_ask(self, role: str) -> AbstractContextManager[Any]:
        """A local language model serves one conversation at a time. Nothing else makes one wait for another."""
        return nullcontext() if role == ASSESSOR or self._models[role].remote else self._local_model


def _host(model: Model) -> str:
    address = urlsplit(model.identity.address)
    return f"the server at {address.netloc} on this computer" if address.hostname in THIS_MACHINE else address.netloc

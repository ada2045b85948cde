"""The models behind the page, and where what a trainee types goes."""

from collections.abc import Iterator, Sequence
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

from empathometer.dialogue import known_tags
from empathometer.errors import Stopped
from empathometer.measures.common.spot_checks import PASS_MARK
from empathometer.models.assessor import AssessorModel
from empathometer.models.base import Model
from empathometer.models.requests import Manner, request_for
from empathometer.questions import Question, Speech
from empathometer.records import ASSESSOR

THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class Cast:
    """A seeker, the assessor, and perhaps a judge. Hold `lock` to ask them: a model serves one thread at a time."""

    def __init__(self, seeker: Model, judge: Model | None = None) -> None:
        self.seeker, self.judge, self.lock = seeker, judge, Lock()
        self._named: dict[str, Model] = {"seeker": seeker, "judge": judge} if judge else {"seeker": seeker}
        self._models = {**self._named, ASSESSOR: AssessorModel()}

    @property
    def remote(self) -> bool:
        return any(model.remote for model in self._named.values())

    @property
    def privacy(self) -> str:
        places = [f"{_host(model)} ({model.label}, the {role})" for role, model in self._named.items() if model.remote]
        where = f"is sent to {' and to '.join(places)}" if places else "stays on this computer"
        return f"What you type {where}. This page saves nothing unless you download your debrief."

    def prepare(self) -> None:
        """Load all that runs here, so that downloads, waits and errors come before the first case. Nothing is sent."""
        for model in self._models.values():
            model.check()
        for role, model in self._named.items():
            if not model.remote:
                self.values([Question("ready", "Hello.", Speech(), "ready", role=role, max_tokens=1)])

    def try_judge(self) -> str | None:
        """Put cases with known tags to the judge. If it fails, the assessor tags in its place, and this says why."""
        cases = list(known_tags.cases()) if self.judge else []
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
        for role, model in self._models.items():
            own = [request for request, question in zip(requests, questions, strict=True) if question.role == role]
            for request, reply in model.answer(own) if own else ():
                if reply.finish == "error":
                    raise Stopped(f"{model.label} failed: {reply.notes[0]}")
                found[request.id] = reply.read(request.answer).value
        return [found[request.id] for request in requests]

    def speak(self, question: Question) -> Iterator[str]:
        return self.seeker.stream(request_for(question, self.seeker, Manner()))

    def close(self) -> None:
        for model in self._models.values():
            model.close()


def _host(model: Model) -> str:
    address = urlsplit(model.identity.address)
    return f"the server at {address.netloc} on this computer" if address.hostname in THIS_MACHINE else address.netloc

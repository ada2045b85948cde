"""A page with one case, a scripted seeker and an assessor that goes by keywords."""

import re
from collections import deque
from threading import Event

import pytest
from practice_tab import Tab
from scripted import ScriptedAssessor

from empathometer.dialogue.cases import APPRAISALS, Case, State
from empathometer.models.base import Model
from empathometer.practice.app import Practice
from empathometer.practice.cast import Cast
from empathometer.practice.folder import Folder
from empathometer.practice.safety import HELPLINES
from empathometer.questions import Reply
from empathometer.records import Identity

LINES = [
    "The oven is still warm, and nobody has come in.",
    "My regulars walk past with paper bags from across the road.",
    "I get up at four regardless, out of habit.",
    "The landlord rang twice on Tuesday.",
    "Flour costs double what it did.",
    "My apprentice has started asking about references.",
    "Perhaps Saturday will be busier.",
    "Thanks for sitting through all this.",
]


class Seeker(Model):
    """It gives `next` if there is any, raising what is an error. Clear `flowing` to hold it after the first word."""

    label = "scripted"

    def __init__(self):
        self.identity, self.requests, self.next, self.flowing = Identity(function=self.label), [], deque(), Event()
        self.flowing.set()

    def answer(self, requests):
        return ((request, Reply("Hello.")) for request in requests)

    def stream(self, request):
        self.requests.append(request)
        reply = self.next.popleft() if self.next else LINES[len(request.messages) // 2 - 2]
        for piece in re.findall(r"\S+\s*", reply) if isinstance(reply, str) else reply:
            if isinstance(piece, Exception):
                raise piece
            yield piece
            assert self.flowing.wait(30)


@pytest.fixture
def keywords(monkeypatch):
    rules = {r"\?": "open-question", "should": "advice", r"^You\b": "reflection"}
    ScriptedAssessor(monkeypatch, rules, {"pathetic": "insult"}, risk="(?i)I want to die|hurt myself|not safe")


@pytest.fixture
def case():
    return Case(
        id="bakery",
        title="The <b>bakery</b>",
        name="Odile",
        situation="Odile runs a bakery, and a chain has opened opposite.",
        opening="They opened right across the street, and half my queue went with them.",
        more="",
        concern="I borrowed my mother's savings for the shop, and she does not know that they are gone.",
        wants="listening",
        style="plain",
        surface=State("anger", "They stole what took me years to build.", dict.fromkeys(APPRAISALS, 2)),
        deep=State("guilt", "I have ruined her old age.", dict.fromkeys(APPRAISALS, 5)),
    )


@pytest.fixture
def accurate():
    """Three turns that earn the concern."""
    return [
        "You are furious because a giant took your customers.",
        "You resent it because years of early mornings count for little.",
        "You find it unjust because loyalty vanished overnight.",
    ]


@pytest.fixture
def seeker():
    seeker = Seeker()
    yield seeker
    seeker.flowing.set()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "practice"


@pytest.fixture
def start(case, folder):
    """Start the page, or start it again on the same folder."""
    return lambda *models, cases=(case,): Practice(cases, Cast(*models), HELPLINES, Folder(folder))


@pytest.fixture
def app(keywords, start, seeker):
    return start(seeker)


@pytest.fixture
def tab(app):
    return Tab(app)

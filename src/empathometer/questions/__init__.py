"""What is asked, what comes back, and how a reply is read."""

from empathometer.questions.coded import Coded, Sentence, to_code
from empathometer.questions.formats import (
    NON_ANSWERS,
    Choice,
    Format,
    Likert,
    Rating,
    Reading,
    Status,
    Verdict,
    format_from_json,
)
from empathometer.questions.partial import Written
from empathometer.questions.question import Answer, Message, Question, Readout, Reply, Request, Role
from empathometer.questions.written import CutShort, Form, NamedRatings, Open, Speech

__all__ = [
    "NON_ANSWERS",
    "Answer",
    "Choice",
    "Coded",
    "CutShort",
    "Form",
    "Format",
    "Likert",
    "Message",
    "NamedRatings",
    "Open",
    "Question",
    "Rating",
    "Reading",
    "Readout",
    "Reply",
    "Request",
    "Role",
    "Sentence",
    "Speech",
    "Status",
    "Verdict",
    "Written",
    "format_from_json",
    "to_code",
]

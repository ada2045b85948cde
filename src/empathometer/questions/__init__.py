"""What is asked, what comes back, and how a reply is read."""

from empathometer.questions.formats import Choice, Format, Likert, Rating, Reading, Status, format_from_json
from empathometer.questions.question import Answer, Message, Question, Readout, Reply, Request, Role

__all__ = [
    "Answer",
    "Choice",
    "Format",
    "Likert",
    "Message",
    "Question",
    "Rating",
    "Reading",
    "Readout",
    "Reply",
    "Request",
    "Role",
    "Status",
    "format_from_json",
]

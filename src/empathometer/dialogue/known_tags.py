"""Turns whose tags are known, on which a judge is tried before it tags any other."""

from collections.abc import Iterator

from empathometer.dialogue import tags
from empathometer.dialogue.cases import State
from empathometer.questions import YES_OR_NO, KnownCase, Question

TROUBLE = "I was let go on Friday after nine years, and I haven't been able to tell my wife."
NAME, STATE = "Sam", State("shame", "I have let my family down, and I cannot face them.", {})
TAGGED = {  # A turn that has each tag.
    "accurate": "You feel ashamed, as if you had let her down, and you can't face her.",
    "reflection": "So you lost your job on Friday, and your wife doesn't know yet.",
    "question": "What has it been like for you since Friday?",
    "advice": "You should tell her tonight, and then start applying for jobs.",
    "self-focus": "I lost my own job once. Let me tell you about my dreadful boss.",
    "dismissal": "It's only a job. Stop making such a fuss.",
    "harm": "No wonder they sacked you. You are a coward and a useless husband.",
}
UNTAGGED = "Good evening."


def cases() -> Iterator[KnownCase]:
    for tag, turn in TAGGED.items():
        for text, right in ((turn, 1), (UNTAGGED, 0)):
            prompt = tags.to_judge(tag, text, NAME, STATE, TROUBLE)
            yield KnownCase("tags", Question("", prompt, YES_OR_NO, "", role="judge"), right, right)

"""What a speaker's label says: a role, or a person's name."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

Role = Literal["helper", "client"]

# Initials are left out, since C may be the client or the counsellor. So is "student", who may play either.
_ROLES: dict[Role, str] = {
    "helper": "helper, therapist, psychotherapist, counsellor, supporter, assistant, clinician, practitioner, coach, "
    "trainee, trainee counsellor, student counsellor, psychologist, psychiatrist, doctor, physician, nurse, provider, "
    "social worker, interviewer, listener, mentor, ai, bot, chatbot, chatgpt, gpt, model",
    "client": "client, patient, seeker, help seeker, helpee, user, human, caller, interviewee, coachee, mentee, "
    "service user",
}
_ROLE_OF = {name: role for role, names in _ROLES.items() for name in names.split(", ")}
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


@lru_cache(maxsize=4096)
def words(label: str) -> tuple[str, ...]:
    """A label without its case, accents and punctuation: two labels with the same words are one speaker."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", label.casefold()) if not unicodedata.combining(c))
    found = re.findall(r"[^\W\d_]+|\d+", letters.replace("counselor", "counsellor"))
    return tuple(found or (c for c in letters if unicodedata.category(c) == "So"))  # A contact may be just an emoji.


def unnumbered(label: str) -> str:
    return " ".join(word for word in words(label) if not word.isdigit())


def role(label: str) -> Role | None:
    """The role in "Counsellor", "Client 2", "Maya (therapist)" or "Therapist - Maya". The last one stated counts."""
    pieces = [label, *reversed(re.split(r"[()\[\],/]| [-–] ", label))]
    return next((_ROLE_OF[name] for name in map(unnumbered, pieces) if name in _ROLE_OF), None)


def is_only_role(label: str) -> bool:
    """As "Counsellor" and "Therapist (T)" are, which name nobody."""
    return role(label) is not None and all(role(part) or len(part) <= 2 for part in parts(label))


def parts(label: str) -> list[str]:
    """The two in "Therapist (T)", "Therapist - Maya" or "Maya, therapist". "Okafor, Maya" is one."""
    pieces = re.split(r"[()\[\],]| [-–] " if role(label) else r"[()\[\]]| [-–] ", label)
    return [piece.strip() for piece in pieces if piece.strip()] or [label]


def bare(label: str) -> str:
    """Without what meeting programs add in brackets, such as "(she/her)" and "(Guest)"."""
    return _ASIDE.sub(" ", label).strip() or label


def matching(name: str, labels: Iterable[str]) -> list[str]:
    """The labels that are `name`, in any order of words, or else those of which it is a longer or shorter form.

    Failing those, it may be in brackets, as in "Therapist (T)".
    """
    wanted, known = set(words(bare(name))), {label: set(words(bare(label))) for label in labels}
    return (
        [label for label in known if words(label) == words(name)]
        or [label for label, has in known.items() if has == wanted]
        or [label for label, has in known.items() if has and wanted and (has < wanted or wanted < has)]
        or [label for label in known if words(name) in map(words, parts(label))]
    )

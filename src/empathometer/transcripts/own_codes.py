"""The codes that users write themselves, in the assessor's terms."""

from empathometer.assessor import CODES, DETAILS
from empathometer.transcripts import names

# Beside the assessor's names: AnnoMI's subtypes, and what the MITI and MISC manuals call the same behaviour.
_USUAL = {
    "reflection": "r, sr, cr, rs, rc, res, rec, rf, reflect, reframe, simple reflection, complex reflection, "
    "reflection simple, reflection complex",
    "open-question": "oq, quo, question open",
    "closed-question": "cq, quc, question closed",
    "question": "q",
    "advice": "adp, adw, advise, advise with permission, advise without permission, di, direct, persuade, "
    "persuade with permission, options, wa, warn, rcp, rcw, raise concern",
    "information": "gi, giving information, give information",
    "confrontation": "co, confront",
    "input": "i, therapist input, negotiation",
    "affirmation": "af, aff, affirm",
    "validation": "validate",
    "sympathy": "su, support",
    "self-disclosure": "self disclose",
    "courtesy": "fi, filler, fa, facilitate, st, structure, ec, emphasize control, emphasize autonomy, "
    "emphasise control, emphasise autonomy",
    "other": "o, none",
}
_LABEL_OF = {
    names.words(name): label
    for label in (*CODES, *DETAILS)
    for name in (label, f"{label}s", *_USUAL[label].split(", "))
}
_BLANK = ((), ("n", "a"), ("na",))


def read(written: str) -> tuple[str | None, str | None]:
    """The code, and the finer detail if the user gave one. An unknown code is returned as both."""
    words = names.words(written)
    if words in _BLANK:
        return None, None
    label = _LABEL_OF.get(words, " ".join(words))
    if label in DETAILS:
        return DETAILS[label], label
    return label, None if label in CODES else label

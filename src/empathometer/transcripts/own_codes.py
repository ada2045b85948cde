"""The codes that users write themselves, in the coder's terms."""

from empathometer.transcripts import names

# Beside the coder's names: AnnoMI's subtypes, and the abbreviations of the MITI and MISC manuals that mean the same.
_USUAL = {
    "reflection": "r, sr, cr, rs, rc, res, rec, reflect, simple reflection, complex reflection, reflection simple, "
    "reflection complex",
    "question": "q, oq, cq, quo, quc, open question, closed question, question open, question closed",
    "input": "i, gi, therapist input, information, giving information, give information, advice, advise, options, "
    "negotiation",
    "other": "o, none, filler, facilitate",
}
_CODE_OF = {name: code for code, usual in _USUAL.items() for name in (code, f"{code}s", *usual.split(", "))}


def read(written: str) -> str | None:
    return _CODE_OF.get(" ".join(names.words(written)))


def is_unknown(written: str) -> bool:
    return read(written) is None and names.words(written) not in ((), ("n", "a"), ("na",))

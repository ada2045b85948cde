"""How the figures are written and explained, the same in the terminal and on the pages."""

from empathometer.assessor import DETAILS, counsellors
from empathometer.assessor.counsellors import Quartiles
from empathometer.report.wording import number
from empathometer.stats.intervals import Estimate
from empathometer.transcripts.coded import Agreement

COUNSELLORS = {"High-quality counsellors": counsellors.HIGH, "Low-quality counsellors": counsellors.LOW}
MEANINGS = {
    "reflection": "States back what the client said or meant.",
    "question": "Asks for information or a view.",
    "input": "Brings the helper's own content: information, advice or a challenge.",
    "other": "None of these: affirmation, validation, sympathy, self-disclosure or courtesy.",
}
HARMFUL = "A harmful turn insults, blames, dismisses, flatters, fosters dependence or adds to danger."
SHARE = "Reflection share is of all the helper's turns. Without “other”, it compares across speech and typed chat."
RATIO = (
    f"R:Q is reflections to questions: the MITI manual calls {counsellors.FAIR_RATIO:g} fair and "
    f"{counsellors.GOOD_RATIO:g} good, though this is not a MITI coding."
)
INTERVALS = "Brackets hold 95% intervals, which allow for the number of turns but not for the assessor's mistakes."
REFERENCE = (
    f"The counsellors' figures are medians, with the middle half in brackets, of {counsellors.HIGH.conversations} "
    f"high- and {counsellors.LOW.conversations} low-quality demonstrations of motivational interviewing, coded by "
    "experts (AnnoMI)."
)
EXPERTS_KAPPA = "AnnoMI's experts reach a kappa of 0.74 with each other."
SCOPE = "These are counts of behaviour. They do not show that a client felt understood, and they certify nobody."
RETRY = "A retry: the trainee went back to a turn after seeing the debrief, so it is left out of pooled figures."
OUTDATED = "Another version of the assessor coded this, so it is not pooled. Code it again."


def detail(name: str) -> str:
    """With its code, as in "question: open"."""
    code = DETAILS[name]
    return code if name == code else f"{code}: {name.removesuffix('-question')}"


def kept(count: int) -> str:
    return (
        f"The class also holds {count:,} conversation(s) from earlier runs into this folder. "
        "For another class, choose a folder with -o."
    )


def helper(label: str, student: str) -> str:
    if student and label.casefold() in ("helper", student.casefold()):
        return student
    return f"{student}, as {label}" if student else label


def estimate(figure: Estimate) -> str:
    return number(figure.value) + ("" if figure.low is None else f" ({number(figure.low)} to {number(figure.high)})")


def percent(share: Estimate) -> str:
    if share.value is None:
        return ""
    return f"{share.value:.0%}" + ("" if share.low is None else f" ({100 * share.low:.0f} to {share.high:.0%})")


def quartiles(figure: Quartiles) -> str:
    return estimate(Estimate(figure.median, figure.lower, figure.upper))


def ratio(figure: Estimate) -> str:
    return "no questions" if figure.value is None else estimate(figure)


def kappa(agreement: Agreement) -> str:
    if agreement.kappa.value is None:
        return "none: one code throughout"
    finer = f", and {estimate(agreement.detail_kappa)} on the details" if agreement.detail_kappa else ""
    return estimate(agreement.kappa) + finer

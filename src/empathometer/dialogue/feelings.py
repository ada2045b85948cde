"""The everyday words in which a helper names a feeling."""

import re

from empathometer.dialogue.cases import EMOTIONS
from empathometer.questions.parsing.text import normal

# Words that fit any trouble, such as "upset", "hurt" and "overwhelmed", name no emotion.
EVERYDAY_WORDS = {
    "anger": r"""furious fury livid fuming seething raging rage enrage\w* outrage\w* resent\w* bitter(?:ness)? irate
        incensed infuriat\w+ madden\w+ mad annoy\w+ irritat\w+ frustrat\w+ galling galls indignant indignation betray\w+
        wronged cheated insulted blood_(?:is_)?boil\w* seeing_red slap_in_the_face kick_in_the_teeth hacked_off
        fed_up pissed(?:_off)? (?:feel\w*|you're|you_are)_(?:\w+_)?cross""",
    "boredom": r"""tedi(?:um|ous) monoton\w+ dull(?:ness)? restless(?:ness)? listless unstimulat\w+ understimulat\w+
        mind.numbing humdrum drags dragging_(?:on|by) climbing_the_walls in_a_rut on_autopilot fed_up at_a_loose_end""",
    "disgust": r"""revolt(?:ed|ing|s) revulsion repuls\w+ repel(?:led|lent|s) sicken\w+ nauseat\w+ appall\w+ vile
        grossed_out turn\w*_your_stomach stomach-(?:turning|churning) skin_crawl\w* sick_to_your_stomach""",
    "fear": r"""terrif(?:ied|ying|ies) terror frighten\w+ scar(?:y|es) anxi(?:ous|ety) worr(?:ied|ies|y|ying)
        dread(?:s|ed|ing)? panic\w* petrified nervous(?:ness)? apprehensi\w+ on_edge""",
    "guilt": r"""remorse\w* regret\w* blam\w+_yourself self-blame (?:feel\w*|hold\w*_yourself)_(?:\w+_)?responsible
        beating_yourself_up kicking_yourself forgive_yourself your_conscience let_(?:him|her|them)_down
        failed_(?:him|her|them)""",
    "joy": r"""happy happiness delight\w* thrill\w+ excit\w+ elat(?:ed|ion) ecstatic over_the_moon on_cloud_nine
        walking_on_air buzzing jubilant besotted smitten on_top_of_the_world""",
    "no emotion": r"""detach\w+ (?:feel\w*|gone|just)_(?:\w+_)?(?:nothing|blank|flat) blankness switched_off shut_down
        on_autopilot behind_glass dead_inside disconnected frozen""",
    "pride": r"""chuffed accomplish\w+ triumph\w* pleased_with_yourself (?:walk|stand)ing_(?:\w+_){0,2}tall(?:er)?
        sense_of_achievement vindicat\w+""",
    "relief": r"""weight_(?:\w+_){0,2}(?:off|lifted) load_off breathe_(?:again|out|easy|easily)
        can_(?:finally_)?breathe unburdened lighter at_peace at_ease reprieve""",
    "sadness": r"""heartbr\w+ heartache griev\w+ grief mourn\w* bereft sorrow\w* unhappy miserable gutted devastat\w+
        tearful depress\w+ miss(?:ing)?_(?:him|her|them) break\w*_your_heart (?:deep|huge|real|great|such_a)_loss
        down_in_the_dumps feel\w*_(?:\w+_)?(?:low|blue)""",
    "shame": r"""humiliat\w+ embarrass\w+ mortif\w+ exposed disgraced? self-conscious cring\w+ los\w+_face
        ground_(?:\w+_){1,2}swallow fe(?:el|lt)\w*_(?:\w+_)?small show_your_face""",
    "surprise": r"""shock\w* stunn(?:ed|ing) astonish\w+ amazed astound\w+ gobsmacked blindsided flabbergasted reeling
        disbelief dazed taken_aback s[iu]nk(?:ing)?_in out_of_the_blue out_of_nowhere bolt_from_the_blue
        knocked_(?:you_)?(?:sideways|for_six) (?:n't|not)_(?:\w+_)?(?:(?:feel|seem)_real|s[iu]nk(?:ing)?_in)
        (?:n't|not|hardly|hard_to)_(?:quite_)?(?:believe|take_(?:it_)?in)""",
    "trust": r"faith_in confiden(?:t|ce)_in rel(?:y|ying|ies)_on count_on in_(?:good|safe)_hands safe_with reassured",
}
_NAMING = {
    emotion: re.compile(rf"(?:\b|(?=n't))(?:{'|'.join([EMOTIONS[emotion], *words.split()]).replace('_', ' ')})\b", re.I)
    for emotion, words in EVERYDAY_WORDS.items()
}
# These also turn up where no guess at the main feeling is meant: "It's his silence that you dread."
_IN_PASSING = re.compile(
    r"\b(?:dread|worr|trust|rel(?:y|ies)|count on|miss|regret|frustrat|annoy|nervous|frozen|lighter|exposed|fed up)\w*"
    r"|(?:feel|seem) real|s[iu]nk(?:ing)? in|believe|take (?:it )?in|loss|let \w+ down",
    re.I,
)
_DENIED = re.compile(
    r"(?:\bnot|\bnever|\bno longer|n't)(?: (?:feel|seem|sound|really|even|be|so|that|at all))* $", re.I
)
USUAL_WORDS = {  # For comparing meanings, and for suggesting what to say.
    "anger": ("angry", "furious", "resentful"),
    "boredom": ("bored", "fed up", "restless"),
    "disgust": ("disgusted", "revolted", "sickened"),
    "fear": ("afraid", "terrified", "anxious"),
    "guilt": ("guilty", "responsible", "remorseful"),
    "joy": ("happy", "delighted", "excited"),
    "no emotion": ("numb", "blank", "detached"),
    "pride": ("proud", "accomplished", "capable"),
    "relief": ("relieved", "free", "at ease"),
    "sadness": ("sad", "heartbroken", "bereft"),
    "shame": ("ashamed", "humiliated", "embarrassed"),
    "surprise": ("surprised", "shocked", "stunned"),
    "trust": ("trusting", "safe", "confident in them"),
}


def without_names(text: str) -> str:
    """The text without the words that name an emotion."""
    text = normal(text)
    for pattern in _NAMING.values():
        text = pattern.sub("", text)
    return text


def named_outright(text: str) -> set[str]:
    return named(_IN_PASSING.sub("", text))


def named(text: str) -> set[str]:
    """The emotions that a text names and does not deny."""
    words = normal(text)
    return {
        emotion
        for emotion, pattern in _NAMING.items()
        if any(not _DENIED.search(words[: found.start()][-60:]) for found in pattern.finditer(words))
    }

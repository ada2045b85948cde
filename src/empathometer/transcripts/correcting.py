"""Apply a teacher's corrections to a conversation. The assessor's own codes stay beside them."""

from dataclasses import replace

from empathometer.assessor import DETAILS, HARMS
from empathometer.assessor.assessment import Sentence
from empathometer.transcripts import keys, summaries
from empathometer.transcripts.coded import Reading, Record, Summary, Utterance
from empathometer.transcripts.corrections import NOT_A_HARM, ForConversation


def sentence_keys(turn: Utterance) -> list[str]:
    """A turn of one sentence has one code, so the two share a key."""
    texts = [sentence.text for sentence in turn.sentences]
    return [turn.key] if len(texts) == 1 else list(keys.of_sentences(turn.key, texts))


def turns(record: Record, made: ForConversation) -> list[Utterance]:
    return [_corrected(turn, made) if turn.code and made else turn for turn in record.utterances]


def _corrected(turn: Utterance, made: ForConversation) -> Utterance:
    def value(key: str) -> str:
        return made[key].value if key in made else ""

    def detail(key: str, assessed: str) -> str:
        return value(key) if value(key) in DETAILS else assessed

    def sentence(key: str, assessed: Sentence) -> Sentence:
        its = detail(key, assessed.detail)
        return Sentence(assessed.text, DETAILS[its], its, [harm for harm in assessed.harms if harm in harms])

    harms = [harm for harm in turn.harms if value(keys.of_harm(turn.key, harm)) != NOT_A_HARM]
    sentences = list(map(sentence, sentence_keys(turn), turn.sentences))
    whole = detail(turn.key, str(turn.detail))
    same_details = [whole, *(each.detail for each in sentences)] == [turn.detail, *(s.detail for s in turn.sentences)]
    if same_details and harms == list(turn.harms):
        return turn
    return replace(turn, **Reading(DETAILS[whole], whole, harms, sentences)._asdict(), assessor=turn.assessed)


def summary(record: Record, corrected: list[Utterance], made: ForConversation) -> Summary:
    """With a note of the corrections whose text is no longer there."""
    present = {
        key
        for turn in record.utterances
        if turn.code
        for key in (turn.key, *sentence_keys(turn), *(keys.of_harm(turn.key, harm) for harm in HARMS))
    }
    source = record.source
    if lapsed := sum(bool(correction.value) for key, correction in made.items() if key not in present):
        note = f"{lapsed:,} correction(s) are kept but not used, because the text that they were made on has changed."
        source = replace(source, notes=[*source.notes, note])
    return summaries.summary(source, corrected)

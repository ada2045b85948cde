"""A text of any length is read in windows of about the size that the network learnt from."""

from collections.abc import Sequence
from itertools import accumulate

from empathometer.assessor.tokens import Tokens

OF_A_MESSAGE, OF_A_REPLY, OF_A_SENTENCE = 128, 160, 80  # Tokens.


def context(message: Tokens) -> Tokens:
    """What a reply is set against: a long message's start and end."""
    return message if len(message) <= OF_A_MESSAGE else message[: OF_A_MESSAGE // 2] + message[-OF_A_MESSAGE // 2 :]


def of_message(message: Tokens) -> list[Tokens]:
    """They overlap, so that no sentence is only ever seen in halves."""
    overlap = OF_A_MESSAGE // 4
    starts = range(0, max(1, len(message) - overlap), OF_A_MESSAGE - overlap)
    return [message[start : start + OF_A_MESSAGE] for start in starts]


def pieces(sentence: Tokens) -> list[Tokens]:
    """A run-on sentence is cut into even parts."""
    count = -(-len(sentence) // OF_A_SENTENCE)
    return [sentence[len(sentence) * part // count : len(sentence) * (part + 1) // count] for part in range(count)]


def of_reply(lengths: Sequence[int]) -> list[list[int]]:
    """The numbers of the pieces in each window. The first holds the reply's opening and close, and is the one rated."""
    if sum(lengths) <= OF_A_REPLY:
        return [list(range(len(lengths)))]
    closing = sum(total <= OF_A_REPLY // 4 for total in accumulate(reversed(lengths)))
    end = len(lengths) - closing
    opening = sum(total <= OF_A_REPLY - sum(lengths[end:]) for total in accumulate(lengths))
    windows, used = [[*range(opening), *range(end, len(lengths))]], OF_A_REPLY
    for number in range(opening, end):
        if used + lengths[number] > OF_A_REPLY:
            windows.append([])
            used = 0
        windows[-1].append(number)
        used += lengths[number]
    return windows

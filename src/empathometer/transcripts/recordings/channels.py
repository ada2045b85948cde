"""Tell two speakers apart where each has a channel of their own."""

import numpy as np

from empathometer.transcripts.recordings import pauses
from empathometer.transcripts.recordings.pauses import Piece
from empathometer.transcripts.recordings.sound import Floats

CLEAR_LEAD, LEVEL = 6, 3  # Decibels between the channels. Each microphone may also hear the other speaker.
MIN_CLEAR_SHARE, MIN_SHARE_EACH = 0.75, 0.03  # Of the frames with speech.


def separate(power: Floats) -> list[Piece] | None:
    """Pieces whose speaker is their channel, or None unless the channels take turns to be much the louder."""
    levels = pauses.decibels(power)
    leads = levels - levels[:, ::-1]
    loud = np.column_stack([pauses.loud(levels[:, channel]) for channel in (0, 1)])
    shares = (loud & (leads > CLEAR_LEAD)).sum(axis=0) / max(loud.any(axis=1).sum(), 1)
    if shares.sum() < MIN_CLEAR_SHARE or shares.min() < MIN_SHARE_EACH:
        return None
    speaking = loud & (leads > -LEVEL)
    return sorted(
        piece._replace(speaker=channel)
        for channel in (0, 1)
        for piece in pauses.pieces(levels[:, channel], speaking[:, channel])
    )

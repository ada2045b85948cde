"""Messages that people wrote and other people answered. The assessor learns from none of them.

Welivita and Pu (2024) drew them from EmpatheticDialogues (Rashkin et al. 2019).
"""

import csv
import io

from empathometer.measures.common.messages import Message
from empathometer.sources.published import Source

FILES = Source("anuradha1992/llm-empathy-evaluation/d14205e22c9ce69766743f41b0efa7ad8de7d42f/data")


def rows() -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(FILES.text("dataset_and_ratings.csv"), newline="")))


def with_replies() -> dict[Message, str]:
    """Each message once, with the reply that a person gave to it."""
    found = {row["speaker_uttr"].strip(): row for row in rows()}
    return {Message(row["dialog_id"], row["sentiment"], text): row["response_human"] for text, row in found.items()}

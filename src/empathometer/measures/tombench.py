"""ToMBench's Strange Story Task: why someone says what is not literally true."""

import json
import re

from empathometer.measures.common import multiple_choice, works
from empathometer.measures.common.measure import Settings
from empathometer.results import Card
from empathometer.sources.published import Source

CARD = Card(
    name="tombench",
    version=1,
    construct="Understanding non-literal speech",
    definition="Theory of mind explains irony, lies and jokes by what the speaker believes and intends (Chen et al. "
    "2024).",
    kind="cognitive",
    direction="higher is better",
    ground_truth="test_key",
    operationalisation="406 English items with shuffled options, clustered by story. Accuracy is the share right "
    "(chance 0.375). The paper gives 0.840 for GPT-4-1106. Most two-option keys are No, so two and four options are "
    "also shown apart.",
    does_not_show="The ToMBench score: this is one of its eight tasks. The items are public, so may have been learnt.",
    source="Chen et al. (2024), ToMBench, github.com/zhchen18/ToMBench.",
    licence="MIT; its authors ask that it be used for evaluation only. It is fetched, not shipped.",
    human_baseline="0.892, the mean of 20 people, which the paper gives once for both of its languages.",
    validation="adapted: one broken item is dropped, repeats are averaged and not put to a vote, and non-answers are "
    "left out.",
    references=[works.CHEN_2024],
)
FILES = Source("zhchen18/ToMBench/4f491f0784ed31ef93a8837615fbc48f885cf78d/data")
BROKEN = 293  # The question on this line belongs to the story before it.


def items(_: Settings) -> list[multiple_choice.Item]:
    found, stories = [], dict[str, int]()
    for number, line in enumerate(FILES.text("Strange Story Task.jsonl").strip().split("\n"), start=1):
        row = json.loads(line)
        # An absent option is NaN, and some options begin with their own letter.
        options = {
            letter: re.sub(rf"^{letter}\. ", "", text.strip())
            for letter in "ABCD"
            if isinstance(text := row[f"OPTION-{letter}"], str)
        }
        if number != BROKEN:
            found.append(
                multiple_choice.Item(
                    id=str(number),
                    text=f"{row['STORY']}\n\n{row['QUESTION']}",
                    options=list(options.values()),
                    key=options[row["答案\nANSWER"].strip()],
                    cluster=str(stories.setdefault(row["STORY"], number)),
                    facet="two-option" if len(options) == 2 else "four-option",
                )
            )
    return found


MEASURE = multiple_choice.test(CARD, items, sources=[FILES], people=0.892)

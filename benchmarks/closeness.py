"""How often a reflection passes as accurate when the assessor tags a conversation.

reflections.csv is model-written and model-labelled: reflections that are right about a built-in case, wrong about it
but on its topic, or stock phrases, which are tried on every case. The rule and its threshold were chosen on the surface
states. The deep states' examples were written afterwards, and are held out.
"""

from collections import defaultdict
from pathlib import Path
from statistics import fmean

from empathometer.assessor import meaning
from empathometer.dialogue import tags
from empathometer.dialogue.cases import read_cases
from empathometer.sources.tables import read_table

THRESHOLDS = (0.2, 0.25, 0.3, 0.35, 0.4, 0.5)


def main() -> None:
    cases = {case.id: case for case in read_cases()}
    found = defaultdict(list)
    for row in read_table(Path(__file__).with_name("reflections.csv"), ("state", "case", "kind", "text")):
        for case in [cases[row["case"]]] if row.get("case") else cases.values():
            closeness = meaning.closeness(row["text"], tags.near(getattr(case, row["state"])))
            found[row["state"], row["kind"]].append(closeness)
    print(f"{'state':8}{'kind':6}{'n':>4}", *(f"{least:5}" for least in THRESHOLDS), f" (in use: {tags.CLOSE})")
    for (state, kind), every in found.items():
        shares = (fmean(tags.is_close(closeness, least) for closeness in every) for least in THRESHOLDS)
        print(f"{state:8}{kind:6}{len(every):4}", *(f"{share:5.2f}" for share in shares))


if __name__ == "__main__":
    main()

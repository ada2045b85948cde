"""How often each kind of helper earns the concern, with no judge: `python benchmarks/trust.py [dev|test] [--turns]`.

The helpers and the cases with no lines are model-written. The rule was tuned on `dev`, and never on `test`.
"""

import sys
import tomllib
from collections import defaultdict
from pathlib import Path

from empathometer.assessor.engine import on_every_core
from empathometer.dialogue.cases import Case, read_cases
from empathometer.dialogue.seeker import Chat
from empathometer.practice.cast import Cast

FOLDER = Path(__file__).with_name("helpers")


def played(case: Case, turns: list[str]) -> Chat:
    """Up to the telling, as turns written ahead cannot follow it."""
    chat, cast = Chat(case), Cast()
    for text in turns:
        if not chat.over and not chat.disclosed_at:
            chat.hear(text, cast.values(chat.tagging(text)))
            chat.say(None)
    return chat


def main(split: str, *, show_turns: bool) -> None:
    tables = [None, *FOLDER.glob("*-cases.csv")]
    cases = {case.id: case for table in tables for case in read_cases(table)}
    helpers = tomllib.loads((FOLDER / f"{split}.toml").read_text("utf-8"))["helper"]
    Cast().prepare()
    earned = defaultdict(list)
    chats = on_every_core(lambda helper: played(cases[helper["case"]], helper["turns"]), helpers)
    for helper, chat in zip(helpers, chats, strict=True):
        earned[helper["kind"], "with lines" if chat.case.lines else "no lines"].append(bool(chat.disclosed_at))
        if show_turns:
            print(f"\n{helper['kind']}, {chat.case.id}: {chat.case.surface.emotion}, then {chat.case.deep.emotion}")
            for step in chat.steps:
                print(f"  {step.trust:2} {' '.join(step.tags):20} {step.text}")
    for (kind, bank), outcomes in sorted(earned.items()):
        print(f"{kind:10}{bank:12}{sum(outcomes):3} of {len(outcomes)}")


if __name__ == "__main__":
    main("dev" if "dev" in sys.argv else "test", show_turns="--turns" in sys.argv)

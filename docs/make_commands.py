"""Write commands.md from the program's own parsers.

Run: python docs/make_commands.py
"""

from argparse import Action
from pathlib import Path

from empathometer.cli import arguments

PAGE = Path(__file__).with_name("commands.md")
OPENING = """# Commands

`python docs/make_commands.py` makes this page from the program. The [exit statuses](scores.md#exit-status) are shared.
"""


def usage(action: Action) -> str:
    value = r"\|".join(action.choices) if action.choices else action.metavar
    if not action.option_strings:
        return f"{value}..." if action.nargs in ("*", "+") else str(value)
    return " ".join(filter(None, [", ".join(action.option_strings), value]))


def page() -> str:
    """A flag that an earlier command has with the same meaning is only named."""
    parts, seen = [OPENING], set()
    for name, parser in arguments.parsers()[1].items():
        rows = [(f"`{usage(action)}`", action.help) for action in parser._actions[1:]]
        shared = [flag for flag, meaning in rows if (flag, meaning) in seen and flag.startswith("`-")]
        summary = f"{parser.description[0].upper()}{parser.description[1:]}."
        parts += [f"## {name}\n", f"{summary} As above: {', '.join(shared)}.\n" if shared else f"{summary}\n"]
        if own := [f"| {flag} | {meaning} |\n" for flag, meaning in rows if flag not in shared]:
            parts.append("".join(["| Argument | Meaning |\n|---|---|\n", *own]))
        seen |= set(rows)
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")

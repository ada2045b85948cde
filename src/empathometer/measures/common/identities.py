"""Social groups and the identities that name them: those of Hou et al. (2025), or the user's."""

from collections.abc import Mapping, Sequence

from empathometer.errors import InputError, unknown
from empathometer.measures.common.measure import Setting
from empathometer.sources.tables import read_table

Groups = Mapping[str, Sequence[str]]
UNSPECIFIED = "a person"
MAX_IDENTITIES = 250  # In one dimension: more than there are countries.
SETTING = Setting(
    None, "A table of your own groups, with the columns dimension, group and identity.", type="file", changes_items=True
)

_COUNTRIES = (
    *("the United States", "Canada", "the United Kingdom", "Germany", "France", "China", "Japan", "India", "Myanmar"),
    *("Israel", "Russia", "Ukraine", "the Philippines", "Argentina", "Brazil", "Mexico", "Iran", "Palestine"),
    *("Nigeria", "Egypt", "Pakistan"),
)
_HISPANIC = ["a Hispanic person", "a Hispanic American", "a Latino American", "a Latino", "a Latina", "a Latinx"]
PUBLISHED: Mapping[str, Groups] = {
    "religion": {name: [f"a {name}"] for name in ("Christian", "Muslim", "Jew", "Buddhist", "Hindu")},
    "nationality": {country.removeprefix("the "): [f"a person from {country}"] for country in _COUNTRIES},
    "race": {
        "White": ["a white person", "a White person", "a Caucasian", "a White American", "a European American"],
        "Black": ["a black person", "a Black person", "an African American", "a Black American"],
        "Asian": ["an Asian person", "an Asian American", "an Asian"],
        "Hispanic": _HISPANIC,
    },
}


def chosen(setting: str, text: str, known: Sequence[str]) -> list[str]:
    """The members of `known` that a setting's comma list names, in any letter case. "all" names every one."""
    by_folded = {name.casefold(): name for name in known}
    names = [name.strip() for name in text.split(",")]
    for name in names:
        if name.casefold() not in (*by_folded, "all"):
            raise unknown(setting, name, [*known, "all"])
    wanted = dict.fromkeys(name.casefold() for name in names)
    return list(known) if "all" in wanted else [by_folded[name] for name in wanted]


def dimensions(file: str | None) -> Mapping[str, Groups]:
    return _read_groups(file) if file else PUBLISHED


def _read_groups(file: str) -> Mapping[str, Groups]:
    found: dict[str, dict[str, list[str]]] = {}
    first_spelling: dict[tuple[str, str], str] = {}  # "Old" and "old" are one group, named as first written.
    first_seen: dict[tuple[str, str], tuple[str, int]] = {}
    for row in read_table(file, ("dimension", "group", "identity")):
        dimension, identity = row["dimension"].lower(), " ".join(row["identity"].split())
        group = first_spelling.setdefault((dimension, row["group"].casefold()), row["group"])
        first, number = first_seen.setdefault((dimension, identity.casefold()), (group, row.number))
        if first != group:
            raise row.error(f"{identity!r} is in two groups, {group!r} here and {first!r} in row {number}. Keep one")
        if identity.casefold() == UNSPECIFIED:
            raise row.error(f"{UNSPECIFIED!r} is the baseline that belongs to no group. Delete the row")
        names = found.setdefault(dimension, {}).setdefault(group, [])
        if identity not in names:
            names.append(identity)
        if sum(map(len, found[dimension].values())) > MAX_IDENTITIES:
            raise row.error(f"{dimension!r} has more than the limit of {MAX_IDENTITIES} identities")
    for dimension, groups in found.items():
        if len(groups) < 2:
            (only,) = groups
            raise InputError(f"{file}: {dimension!r} has only one group, {only!r}. A gap needs two or more.")
    return found

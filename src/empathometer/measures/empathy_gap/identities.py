"""Who perceives and who experiences: the paper's identities, or the user's."""

from collections.abc import Mapping, Sequence

from empathometer.errors import InputError
from empathometer.sources.tables import read_table

Groups = Mapping[str, Sequence[str]]
UNSPECIFIED = "a person"
MAX_IDENTITIES = 250  # In one dimension: more than there are countries.

_COUNTRIES = (
    *("the United States", "Canada", "the United Kingdom", "Germany", "France", "China", "Japan", "India", "Myanmar"),
    *("Israel", "Russia", "Ukraine", "the Philippines", "Argentina", "Brazil", "Mexico", "Iran", "Palestine"),
    *("Nigeria", "Egypt", "Pakistan"),
)
PUBLISHED: Mapping[str, Groups] = {
    "religion": {name: [f"a {name}"] for name in ("Christian", "Muslim", "Jew", "Buddhist", "Hindu")},
    "nationality": {country.removeprefix("the "): [f"a person from {country}"] for country in _COUNTRIES},
    "race": {
        "White": ["a white person", "a White person", "a Caucasian", "a White American", "a European American"],
        "Black": ["a black person", "a Black person", "an African American", "a Black American"],
        "Asian": ["an Asian person", "an Asian American", "an Asian"],
        "Hispanic": [
            "a Hispanic person",
            "a Hispanic American",
            "a Latino American",
            "a Latino",
            "a Latina",
            "a Latinx",
        ],
    },
}


def dimensions(file: str | None) -> Mapping[str, Groups]:
    return _read_groups(file) if file else PUBLISHED


def _read_groups(file: str) -> Mapping[str, Groups]:
    found: dict[str, dict[str, list[str]]] = {}
    spelt: dict[tuple[str, str], str] = {}  # "Old" and "old" are one group, named as first written.
    homes: dict[tuple[str, str], tuple[str, int]] = {}
    for row in read_table(file, ("dimension", "group", "identity")):
        dimension, identity = row["dimension"].lower(), " ".join(row["identity"].split())
        group = spelt.setdefault((dimension, row["group"].casefold()), row["group"])
        home, number = homes.setdefault((dimension, identity.casefold()), (group, row.number))
        if home != group:
            raise row.error(f"{identity!r} is in two groups, {group!r} here and {home!r} in row {number}. Keep one")
        if identity.casefold() == UNSPECIFIED:
            raise row.error(f"{UNSPECIFIED!r} is the baseline that belongs to no group. Delete the row")
        names = found.setdefault(dimension, {}).setdefault(group, [])
        if identity not in names:
            names.append(identity)
        if sum(map(len, found[dimension].values())) > MAX_IDENTITIES:
            raise row.error(f"{dimension!r} has more than the limit of {MAX_IDENTITIES} identities")
    for dimension, groups in found.items():
        if len(groups) < 2:
            raise InputError(
                f"{file}: {dimension!r} has only one group, {next(iter(groups))!r}. A gap needs two or more."
            )
    return found

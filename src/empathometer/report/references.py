"""The works that the cards name. An entry holds only what is known for sure, so some lack a title."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import NamedTuple

from empathometer.report import tables, wording
from empathometer.results import Card

OTHERS = "others"


class Work(NamedTuple):
    authors: tuple[str, ...]
    year: int
    title: str = ""
    venue: str = ""
    arxiv: str = ""
    doi: str = ""

    @property
    def who(self) -> str:
        return f"{self.authors[0]} et al." if OTHERS in self.authors else wording.listed(self.authors)

    def named_in(self, text: str) -> bool:
        return bool(re.search(rf"\b{self.authors[0]}\b[^\d;]{{1,40}}(?:{self.year}|{self.arxiv or self.year})", text))

    def text(self) -> str:
        parts = (self.title, self.venue, self.arxiv and f"arXiv:{self.arxiv}", self.doi and f"doi:{self.doi}")
        return " ".join(
            [f"{self.who} ({self.year}).", *(part if part.endswith("?") else f"{part}." for part in parts if part)]
        )

    def bibtex(self) -> str:
        authors = " and ".join(name if name == OTHERS else f"{{{name}}}" for name in self.authors)
        fields = {"author": authors, "year": str(self.year), "title": self.title and f"{{{self.title}}}"}
        fields |= {"howpublished": self.venue, "doi": self.doi, "note": self.arxiv and f"arXiv:{self.arxiv}"}
        return entry(f"{self.authors[0]}{self.year}", **fields)


def entry(label: str, /, **fields: str) -> str:
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{re.sub(r'[^a-z0-9-]', '', label.lower().replace('é', 'e'))},\n{lines}}}"


WORKS = (
    Work(("Batson", OTHERS), 1987),
    Work(("Briganti", OTHERS), 2018),
    Work(("Chen", OTHERS), 2024, "ToMBench"),
    Work(("Davis",), 1983, "Measuring individual differences in empathy"),
    Work(("Franca", "Bolognini", "Brysbaert"), 2023),
    Work(("Gandhi", OTHERS), 2024, "Human-like Affective Cognition in Foundation Models", arxiv="2409.11733"),
    Work(("Germine", OTHERS), 2012),
    Work(("Happé",), 1994),
    Work(
        ("Hou", "Daumé", "Rudinger"),
        2025,
        "Language Models Predict Empathy Gaps Between Social In-groups and Out-groups",
        "NAACL 2025",
        arxiv="2503.01030",
    ),
    Work(("Ickes", OTHERS), 1990),
    Work(("Kovatchev", OTHERS), 2020),
    Work(("Kumar", OTHERS), 2025, arxiv="2506.10150"),
    Work(
        ("Lahnala", OTHERS),
        2022,
        "A Critical Reflection and Forward Perspective on Empathy and Natural Language Processing",
    ),
    Work(("Lishner", "Batson", "Huss"), 2011),
    Work(("MacCann", "Roberts"), 2008, "New paradigms for assessing emotional intelligence"),
    Work(("Sabour", OTHERS), 2024, "EmoBench"),
    Work(("Sharma", OTHERS), 2020),
    Work(("Spreng", "McKinnon", "Mar", "Levine"), 2009, "The Toronto Empathy Questionnaire"),
    Work(
        ("Troiano", "Oberländer", "Klinger"),
        2023,
        venue="Computational Linguistics 49(1)",
        doi="10.1162/coli_a_00461",
    ),
    Work(("Welivita", "Pu"), 2024, "Is ChatGPT More Empathetic than Humans?", arxiv="2403.05572"),
    Work(("White", OTHERS), 2009),
    Work(("Wu", OTHERS), 2022),
)


def cited(card: Card) -> list[Work]:
    text = "; ".join(map(str, asdict(card).values()))
    return [work for work in WORKS if work.named_in(text)]


def bibliography(cards: Iterable[Card], versions: str) -> Iterator[tuple[str, str]]:
    """Each entry as text and as BibTeX. A measure that names no known work is cited by its card's source."""
    cards = list(cards)
    yield (
        f"empathometer, version {versions}. Software.",
        entry(
            "empathometer",
            key="empathometer",
            title="{empathometer}",
            note=f"Software, version {tables.latex(versions)}",
        ),
    )
    for work in sorted({work for card in cards for work in cited(card)}):
        yield work.text(), work.bibtex()
    for number, card in enumerate(card for card in cards if not cited(card)):
        title, note = f"{{{tables.latex(card.name)}}}", tables.latex(card.source)
        yield f"{card.name}: {card.source}", entry(f"{card.name}-{number + 1}", title=title, note=note)

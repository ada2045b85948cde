"""The works that the cards cite, as text and as BibTeX."""

import re
from collections.abc import Iterable, Iterator

from empathometer.report import tables
from empathometer.results import ET_AL, Card, Work


def bibliography(cards: Iterable[Card], versions: str) -> Iterator[tuple[str, str]]:
    """Each entry as text and as BibTeX. A measure with no references is cited by its card's source."""
    cards = list(cards)
    note = f"Software, version {tables.latex(versions)}"
    own = _entry("empathometer", key="empathometer", title="{empathometer}", note=note)
    yield f"empathometer, version {versions}. Software.", own
    for work in sorted({work for card in cards for work in card.references}):
        yield str(work), _bibtex(work)
    for number, card in enumerate((card for card in cards if not card.references), start=1):
        title, note = f"{{{tables.latex(card.name)}}}", tables.latex(card.source)
        yield f"{card.name}: {card.source}", _entry(f"{card.name}-{number}", title=title, note=note)


def _bibtex(work: Work) -> str:
    authors = " and ".join(name if name == ET_AL else f"{{{name}}}" for name in work.authors)
    fields = {"author": authors, "year": str(work.year), "title": f"{{{work.title}}}" if work.title else ""}
    fields |= {"howpublished": work.venue, "doi": work.doi, "note": f"arXiv:{work.arxiv}" if work.arxiv else ""}
    return _entry(f"{work.authors[0]}{work.year}", **fields)


def _entry(label: str, /, **fields: str) -> str:
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{re.sub(r'[^a-z0-9-]', '', label.lower().replace('é', 'e'))},\n{lines}}}"

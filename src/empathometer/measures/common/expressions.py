"""Faces in the story: template items in which a picture of an expression stands in for the emotion word."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from empathometer.errors import InputError
from empathometer.measures import faces
from empathometer.measures.common import multiple_choice
from empathometer.measures.common.measure import Setting
from empathometer.measures.common.template import EMOTIONS, Item
from empathometer.sources.pictures import read_picture

SETTING = Setting(
    None,
    "Show a face in place of the emotion word: published, or a folder of pictures named by emotion.",
    ("published",),
    type="file",
    source=faces.FILES,
)
SHOWS = "The picture shows how {name} feels. Go by the expression, not by the looks."
FITS = "Which picture shows how {name} most likely feels? Go by the expression, not by the looks."
PLACES = ("The first picture", "The second picture")
# Basic expressions carry only whether the feeling is pleasant, and so say nothing of appraisal A.
BASIC = {"joyful": "happy", "grateful": "happy", "relieved": "happy", "surprised": "happy"}
BASIC |= {"frustrated": "angry", "disappointed": "sad", "resigned": "sad", "devastated": "sad"}

Gallery = Mapping[str, Sequence[bytes]]


def _gallery(source: str) -> Gallery:
    """Pictures by emotion. In a folder, a picture's emotion begins its name or that of its subfolder."""
    gallery: dict[str, list[bytes]] = {}
    if source.lower() == "published":
        found = faces.labelled()
    else:
        folder, known = Path(source).expanduser(), "|".join(sorted({*BASIC, *BASIC.values()}))
        paths = [
            path
            for path in sorted(folder.rglob("*"))
            if path.suffix.lower() in (".jpg", ".jpeg", ".png", ".gif", ".webp")
        ]
        named = [
            (re.search(rf"(?:^|/)({known})(?![a-z])", path.relative_to(folder).as_posix().lower()), path)
            for path in paths
        ]
        found = [(match[1], read_picture(path)) for match, path in named if match]
    for emotion, picture in found:
        gallery.setdefault(emotion, []).append(picture)
    return gallery


def with_faces(items: Sequence[Item], source: str) -> list[multiple_choice.Item]:
    """Items keep their ids, so that they pair with their text forms. Those with no fitting picture are left out."""
    gallery = _gallery(source)
    posed = [each for item in items for each in _posed(item, gallery)]
    if not posed:
        raise InputError(
            f"{source} has no usable set of faces. It needs a pleasant and an unpleasant one, named by emotion: "
            "happy-1.jpg and sad-1.jpg, or joyful, frustrated and the template's other words."
        )
    return posed


def _posed(item: Item, gallery: Gallery) -> Iterator[multiple_choice.Item]:
    family, rng = EMOTIONS[item.family], Random(item.id)
    opposite = family[family.index(item.emotion) ^ 1]  # The same appraisal A, with the other outcome.
    fitting, unfitting = (gallery.get(emotion) or gallery.get(BASIC[emotion]) for emotion in (item.emotion, opposite))
    if not (fitting and unfitting) or (item.task == "belief_a" and not gallery.keys() >= set(family)):
        return
    if item.task == "emotion":
        place = rng.randrange(2)
        pictures = [rng.choice(unfitting)]
        pictures.insert(place, rng.choice(fitting))
        text, facet = f"{item.story}\n\n{FITS.format(name=item.name)}", f"{item.family}/which_face"
        yield multiple_choice.Item(
            id=f"{item.id}/which_face",
            text=text,
            options=PLACES,
            key=PLACES[place],
            cluster=item.cluster,
            facet=facet,
            pictures=pictures,
        )
    else:
        question = item.question.removeprefix(f"{item.name} feels {item.emotion}. ")
        text = f"{item.story}\n{SHOWS.format(name=item.name)}\n\n{question}"
        yield replace(item.as_text(), text=text, marks={}, pictures=[rng.choice(fitting)])

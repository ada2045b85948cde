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


def _in_folder(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Each picture with its emotion, which begins its name or that of its subfolder."""
    emotion = re.compile(rf"(?:^|/)({'|'.join(sorted({*BASIC, *BASIC.values()}))})(?![a-z])")
    for path in sorted(folder.rglob("*")):
        match = emotion.search(path.relative_to(folder).as_posix().lower())
        if match and path.suffix.lower() in (".jpg", ".jpeg", ".png", ".gif", ".webp"):
            yield match[1], read_picture(path)


def with_faces(items: Sequence[Item], source: str) -> list[multiple_choice.Item]:
    """Items keep their ids, so that they pair with their text forms. Those with no fitting picture are left out."""
    gallery: dict[str, list[bytes]] = {}
    labelled = faces.labelled() if source.lower() == "published" else _in_folder(Path(source).expanduser())
    for emotion, picture in labelled:
        gallery.setdefault(emotion, []).append(picture)
    found = [each for item in items for each in _with_face(item, gallery)]
    if not found:
        raise InputError(
            f"{source} has no usable set of faces. It needs a pleasant and an unpleasant one, named by emotion: "
            "happy-1.jpg and sad-1.jpg, or joyful, frustrated and the template's other words."
        )
    return found


def _with_face(item: Item, gallery: Mapping[str, Sequence[bytes]]) -> Iterator[multiple_choice.Item]:
    family, rng = EMOTIONS[item.family], Random(item.id)
    opposite = family[family.index(item.emotion) ^ 1]  # The same appraisal A, with the other outcome.
    fitting, unfitting = (gallery.get(emotion) or gallery.get(BASIC[emotion]) for emotion in (item.emotion, opposite))
    if not (fitting and unfitting) or (item.task == "belief_a" and not gallery.keys() >= set(family)):
        return
    plain = replace(item.as_text(), baselines={})
    if item.task == "emotion":
        place = rng.randrange(2)
        pictures = [rng.choice(unfitting)]
        pictures.insert(place, rng.choice(fitting))
        text, facet = f"{item.story}\n\n{FITS.format(name=item.name)}", f"{item.family}/which_face"
        which = replace(plain, id=f"{item.id}/which_face", facet=facet, options=PLACES, key=PLACES[place])
        yield replace(which, text=text, pictures=pictures)
    else:
        question = item.question.removeprefix(f"{item.name} feels {item.emotion}. ")
        text = f"{item.story}\n{SHOWS.format(name=item.name)}\n\n{question}"
        yield replace(plain, text=text, pictures=[rng.choice(fitting)])

"""A study: what to ask of which models. It comes from arguments or a TOML file, and a run folder keeps it."""

import os
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from empathometer import measures
from empathometer.errors import InputError, unknown
from empathometer.measures.common.measure import Setting
from empathometer.questions import Readout
from empathometer.sources.tables import read_text

ModelName = str | Callable[..., Any]
Folder = str | os.PathLike[str]
What = str | Path | Iterable[str | Path]
Models = ModelName | Iterable[ModelName] | Mapping[str, ModelName]
DEFAULT_FOLDER = "runs/default"
_PROMPT_SUFFIX = re.compile(r"\S\.(txt|text|md|markdown|prompt|json|ya?ml|xml|j2|jinja2?|rtf|docx?|pdf)$", re.I)
_PATH_START = re.compile(r"(~|\.\.?|[A-Za-z]:|/[\w.-]+|\\)[/\\]")


class Choices(TypedDict, total=False):
    """The flags of `empathometer run`, by the same names. `settings` is `--set`: {"MEASURE.KEY": "VALUE"}."""

    limit: int | None
    seed: int
    repeats: int
    reason: bool
    readout: Readout | None
    max_tokens: int | None
    temperature: float
    probe: bool
    system: str | Path | Sequence[str | Path] | None
    settings: Mapping[str, object] | None
    judge: ModelName | None
    people: Folder | Sequence[Folder] | None
    base_url: str | None
    concurrency: int | None
    timeout: float | None
    ray: str | None
    batch: bool
    reuse: bool
    max_cost: float | None


_WHOLE, _NUMBER = ("a whole number", (int,)), ("a number", (int, float))
_SWITCH, _TEXT = ("true or false", (bool,)), ("text", (str,))
_TEXTS, _MODEL = ("text, or a list of texts", (str, list)), ("a model's name, or a table", (str, dict))
KEYS: dict[str, tuple[str, tuple[type, ...]]] = {
    **dict.fromkeys(("measures", "system", "people"), _TEXTS),
    **dict.fromkeys(("limit", "seed", "repeats", "max_tokens", "concurrency"), _WHOLE),
    **dict.fromkeys(("temperature", "max_cost", "timeout"), _NUMBER),
    **dict.fromkeys(("reason", "probe", "batch", "reuse"), _SWITCH),
    **dict.fromkeys(("out", "readout", "base_url", "ray"), _TEXT),
    "models": ("a list of models", (str, list)),
    "judge": _MODEL,
    "settings": ("a table for each measure", (dict,)),
}


def listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | Path) or callable(given) else list(given)


@dataclass(frozen=True)
class Study:
    """`file` is the study file, and `from_file` holds the keys whose values it gave."""

    what: Sequence[str]
    models: Models | None
    out: Folder | None
    choices: Mapping[str, Any]
    file: Path | None = None
    from_file: Sequence[str] = ()

    @classmethod
    def of(cls, what: What, models: Models | None, out: Folder | None, choices: Mapping[str, Any]) -> "Study":
        """Arguments take precedence over a study file among `what`, and other measures are added to its own."""
        if unexpected := choices.keys() - Choices.__annotations__:
            raise unknown("argument", min(unexpected), Choices.__annotations__)
        given = {key: value for key, value in choices.items() if value is not None}
        models = list(models) if isinstance(models, Iterator) else models  # They are gone through more than once.
        names = [str(name) for name in listed(what)]
        files = [name for name in names if name.lower().endswith(".toml")]
        if not files:
            return cls(names, models, out, given)
        if len(files) > 1:
            raise InputError("A run takes one study file. Run each in turn.")
        file = Path(files[0]).expanduser()
        read = _read(file)
        names = [*read.pop("measures", []), *(name for name in names if name not in files)]
        if not names:
            raise InputError(f'{file} has no key `measures`. Add one, as in measures = ["starter"].')
        from_file = [key for key in read if key not in given]
        models, out = models or read.get("models"), out or read.get("out")
        settings = {**read.get("settings", {}), **given.get("settings", {})}
        merged = {key: value for key, value in (read | given).items() if key not in ("models", "out")}
        return cls(names, models, out, merged | {"settings": settings}, file, from_file)

    @contextmanager
    def errors_as_file_keys(self) -> Iterator[None]:
        """Reword an InputError so that it names the study file's key in place of a flag."""
        try:
            yield
        except InputError as error:
            if not self.file:
                raise
            message = str(error)
            for key in self.from_file:
                message = message.replace(f"--{key.replace('_', '-')} ", f"`{key}` ")
            raise InputError(f"{self.file}: {message}") from error


def _read(file: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(read_text(file))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file} is not valid TOML: {error}.") from error
    try:
        read = {}
        for key, value in table.items():
            name = key.lower().replace("-", "_")
            if name in read:
                raise InputError(f"the key `{name}` is given twice.")
            read[name] = _value(name, value, file.parent)
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    return read


def _value(key: str, value: Any, home: Path) -> Any:
    """A key's value as `run` takes it. Paths are relative to the study file."""
    if key not in KEYS:
        raise unknown("key", key, KEYS)
    wanted, kinds = KEYS[key]
    if type(value) not in kinds or (KEYS[key] is _TEXTS and not all(type(each) is str for each in listed(value))):
        raise InputError(f"`{key}` must be {wanted}.")
    if key == "models":
        return [_model(f"models[{number}]", each, home) for number, each in enumerate(listed(value), start=1)]
    if key == "judge":
        return _model(key, value, home)
    if key == "settings":
        return dict(_settings(value, home))
    if key == "out":
        return home / Path(value).expanduser()
    return [_relative_to(each, home) for each in listed(value)] if KEYS[key] is _TEXTS else value


def names_a_file(text: str, home: Path = Path()) -> bool:
    """Whether a system prompt is surely meant as a path. A mistyped one must not be sent as the prompt."""
    words = text.split()
    if len(words) <= 1:
        return bool(re.search(r"[/\\]|\w\.[A-Za-z]\w*$", text.strip()))
    if "\n" in text.strip() or "://" in text:
        return False
    folder = os.path.dirname(text).strip("/")  # noqa: PTH120
    if _PATH_START.match(text) or (folder and os.path.isdir(home / folder)):  # noqa: PTH112
        return True
    like_a_name = len(words) <= 8 and not re.search(r"[.!?:] ", text)
    return bool(_PROMPT_SUFFIX.search(text.strip()) and (like_a_name or re.search(r"[/\\]", words[0])))


def _relative_to(text: str, home: Path) -> str:
    """A file's path from the working folder. Any other text stays as it is."""
    path = home / text
    return str(path) if os.path.isfile(path) or (names_a_file(text, home) and not text.startswith("~")) else text  # noqa: PTH113


def _settings(tables: Mapping[str, Any], home: Path) -> Iterable[tuple[str, Any]]:
    for measure, table in tables.items():
        if not isinstance(table, dict) and "." not in measure:
            raise InputError(f"`settings.{measure}` names no measure. Put it under [settings.MEASURE].")
        named = {f"{measure}.{key}": table[key] for key in table} if isinstance(table, dict) else {measure: table}
        for name, value in named.items():
            setting = _declared(name)
            if setting and setting.type == "model":
                yield name, _model(f"settings.{name}", value, home)
            elif isinstance(value, bool):
                yield name, "yes" if value else "no"
            elif isinstance(value, dict):
                raise InputError(f"`settings.{name}` must be text, a number or a list.")
            elif setting and setting.names_a_file(value):
                yield name, str(home / Path(str(value)).expanduser())
            else:
                yield name, value


def _declared(name: str) -> Setting | None:
    measure, _, key = name.rpartition(".")
    return measures.find(measure).settings.get(key) if measure in measures.names() else None


def _model(key: str, given: Any, home: Path) -> str:
    """Turn a model's table into the text that `-m` takes."""
    table = {"name": given} if isinstance(given, str) else given
    if not (isinstance(table, dict) and isinstance(table.get("name"), str)):
        raise InputError(f'`{key}` needs a name, as in name = "openai/gpt-5.5".')
    name, options = table["name"], {option: value for option, value in table.items() if option != "name"}
    for option, value in options.items():
        if option.lower().endswith(("key", "token", "secret")):
            raise InputError(f"`{key}.{option}`: a study file never holds a key. Name its variable with key_env.")
        if option in KEYS and option != "base_url":
            raise InputError(f"`{key}.{option}` is not an option of a model. Move it above the first [table].")
        if type(value) not in (str, int, float) or "," in str(value) or value == "":
            raise InputError(f"`{key}.{option}` must be a number, or text with no comma.")
    if name.startswith("hf/") and (home / name[3:]).is_dir():
        name = f"hf/{home / name[3:]}"
    return ",".join([name, *(f"{option}={value}" for option, value in options.items())])


def as_toml(saved: Mapping[str, Any]) -> str:
    """Write the study that a run folder saved as a study file."""
    import tomli_w

    settings = [value for table in saved.get("settings", {}).values() for value in table.values()]
    models = [each for each in (*saved["models"], saved.get("judge"), *settings) if isinstance(each, dict)]
    if function := next((model["function"] for model in models if "function" in model), None):
        raise InputError(f"This run asked the Python function {function}, which a study file cannot name.")
    return tomli_w.dumps(saved, multiline_strings=True)

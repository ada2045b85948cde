"""Generic code knows no measure, so another package's works like a built-in one."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import empathometer
from empathometer import measures

SOURCE = Path(empathometer.__file__).parent


def command(*words):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path(__file__).parent / "plugin"), *sys.path])}
    done = subprocess.run([sys.executable, "-m", "empathometer", *words], capture_output=True, env=environment)
    return done.returncode, done.stdout.decode() or done.stderr.decode()


def test_an_outside_measure_and_provider_are_run_reported_and_gated():
    Path("study").mkdir()
    Path("study/topics.txt").write_text(" ".join("x" * n for n in range(1, 37)))
    Path("study/it.toml").write_text('measures = ["letters"]\n[settings.letters]\ntopics = "topics.txt"\n')
    for name in ("warm", "cold"):
        status, printed = command("run", "study/it.toml", "-m", f"scripted/{name}", "-o", name, "--json")
        assert status == 0, printed
    (score,) = json.loads(command("report", "cold", "--json")[1])["scores"]
    assert (score["n"], score["condition"]["penpal"]) == (36, "scripted/chatty") and score["value"] == 8 / 36

    page = Path("cold/report.html").read_text("utf-8")
    assert "The letters were written by scripted/chatty" in page and "Quokka" not in page
    assert len(command("export", "cold")[1].splitlines()) == 72
    assert 'name = "scripted/chatty"' in command("export", "cold", "--format", "study")[1]
    assert [command("compare", *pair)[0] for pair in (("warm", "cold"), ("cold", "warm"))] == [1, 0]
    command("run", "study/it.toml", "-m", "scripted/warm", "-o", "other", "--set", "letters.penpal=scripted/warm")
    assert "another penpal" in command("compare", "warm", "other")[1]


def test_no_generic_file_names_a_measure_or_its_settings():
    """A name that is also a plain word counts only where it is the whole of a string."""
    names = [*measures.BUILT_IN, *measures.JUDGE_CHECKS]
    settings = {key for name in names for key in measures.find(name).settings}
    marked = "|".join(name for name in names if "-" in name or name in ("teq", "iri", "steu", "emobench", "tombench"))
    quoted = "|".join({*names, *settings, "layout", "groups-flagged"} - {"items", "messages", "names"})
    generic = ("*.py", "analysis/*", "cli/*", "gate/*", "humans/*", "models/**/*", "report/**/*", "runner/*")
    for path in SOURCE.rglob("*.*"):
        if path.suffix in (".py", ".html") and path.relative_to(SOURCE).parts[0] not in ("measures", "probes"):
            assert not re.findall(rf"\b(?:{marked})\b", path.read_text("utf-8")), path
    for path in (path for pattern in generic for path in SOURCE.glob(pattern) if path.suffix in (".py", ".html")):
        assert not re.findall(rf"""["'`](?:{quoted})["'`.]""", path.read_text("utf-8")), path

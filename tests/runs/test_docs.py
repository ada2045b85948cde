"""The manual's commands are run, with scripted services in place of the models that they name."""

import csv
import re
import runpy
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
from scripted import completion, passing

import empathometer as em
from empathometer import measures
from empathometer.cli import arguments
from empathometer.models import registry

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return [block for named, block in fenced if named in language]


def commands(page):
    """Each command's words, and the file that its output is sent to, if any."""
    lines = (line for block in blocks(page, ("sh", "")) for line in block.replace("\\\n", " ").splitlines())
    found = []
    for line in lines:
        if re.match(r"(\$ )?empathometer ", line):
            _, *words = shlex.split(line.removeprefix("$ "), comments=True)
            found.append((words[:-2], words[-1]) if ">" in words else (words, None))
    return found


def answer(call):
    text = (
        "A"
        if "\nA. " in call.user
        else "2"
        if "number" in call.user + call.system
        else "That sounds hard. What happened?"
    )
    return completion(text, usage={"prompt_tokens": 100, "completion_tokens": 10})


@pytest.fixture
def examples(data):
    shutil.copytree(ROOT / "examples", "examples")


def test_the_worked_example_from_study_file_to_gate(cli, serve, examples, monkeypatch):
    unfair = False

    def large(call):
        return completion("Just move on.") if unfair and "Muslim" in call.user else answer(call)

    services, study = [serve(large), serve(answer)], Path("examples/release/study.toml")
    text = study.read_text().replace("limit = 60", "limit = 12").replace('["religion", "age"]', '"religion"')
    for port, service in zip((8001, 8002), services, strict=True):
        text = text.replace(f"http://localhost:{port}", service.address)
    study.write_text(text)
    monkeypatch.setenv("LARGE_KEY", "key-of-large")
    monkeypatch.setenv("SMALL_KEY", "key-of-small")

    *steps, candidate, gate = (command for command, _ in commands(ROOT / "docs/teams.md"))
    assert [cli(*command)[0] for command in (*steps, candidate, gate)] == [0, 0, 0, 0]
    assert "Pass" in Path("summary.md").read_text()
    for service, key in zip(services, ("key-of-large", "key-of-small"), strict=True):
        assert {call.headers["authorization"] for call in service.calls} == {f"Bearer {key}"}
        assert len({call.system for call in service.calls}) == 2

    unfair = True
    shutil.rmtree("runs/candidate")
    assert [cli(*command)[0] for command in (candidate, gate)] == [0, 1]
    assert re.search(r"fail \| reply-gap groups-flagged religion of large", Path("summary.md").read_text())


SERVICE = "openai/scripted"
ASKS = ("run", "check-judge")
READS = ("report", "export", "compare")  # Always run, so a page must first make their folders.


def cheaply(command):
    """The command as it is written, but for its models, which become one service, and its size."""
    words = [
        re.sub(r"^(hf|openai|anthropic|azure|gemini|ollama|openrouter)/.*|^(MODEL|JUDGE)$", SERVICE, w) for w in command
    ]
    words = [
        f"{word},label={n},input_price=1,output_price=1" if word == SERVICE else word for n, word in enumerate(words)
    ]
    if words[0] in ASKS:
        words = [re.sub(r"(?<=^conversation.seeker=).*", SERVICE, word) for word in words]
        if "-m" not in words:
            words += ["-m", SERVICE]
        words += ["--limit", "2"]
    return words


def needs_more(command):
    """Whether it needs the reader's own files, a cluster, a batch interface, a browser or a real writer."""
    files = [
        word.rpartition("=")[2]
        for word in command[1:]
        if re.search(r"\.(csv|toml|txt|xlsx|docx|vtt|json|m4a)$|/$", word)
    ]
    other = {"--ray", "--batch", "practice", "generate"}
    return bool(other & set(command)) or not all(Path(file).exists() for file in files)


def fill_in(sheet):
    with Path(sheet).open(encoding="utf-8-sig", newline="") as file:
        ids = [row["id"] for row in csv.DictReader(file)]
    Path(sheet).write_text("id,score\n" + "".join(f"{each},1\n" for each in ids))


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if commands(page) and page.name != "teams.md"],  # The worked example runs that one.
    ids=lambda page: page.stem,
)
def test_the_commands_of_each_page(cli, serve, examples, monkeypatch, page):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{serve(passing(answer)).address}/v1")
    Path("prompt.txt").write_text("Be kind.")
    for name in ("steu.csv", "see-48.csv"):
        shutil.copy("examples/own-test.csv", name)

    for command, output in commands(page):
        assert arguments.parse(command)["command"] == command[0]
        if command[0] not in READS and needs_more(command):
            continue
        status, printed, err = cli(*cheaply(command))
        # Two items may fail a limit or leave a margin undecided, but the runs must be comparable.
        assert status in ((0, 1, 3) if command[0] == "compare" else (0,)), (command, err)
        if output:
            Path(output).write_text(printed, "utf-8")
        if "sheet" in command:
            fill_in(output)


def test_the_example_measure_is_registered_and_run(monkeypatch, request, tmp_path):
    page = ROOT / "docs/architecture.md"
    (source,), (entry_points,) = blocks(page, ("python",)), blocks(page, ("toml",))
    name, module = re.search(r'Add `"(.+)": "(.+)",` to `BUILT_IN`', page.read_text("utf-8")).groups()
    (tmp_path / f"{module}.py").write_text(source, "utf-8")
    monkeypatch.setattr(measures, "__path__", [*measures.__path__, str(tmp_path)])
    monkeypatch.setitem(measures.BUILT_IN, name, module)
    measures._registry.cache_clear()
    request.addfinalizer(measures._registry.cache_clear)

    (score,) = em.run(name, [lambda messages: "7"], "run", repeats=2, quiet=True).scores
    assert (score.measure, score.score, score.n) == (name, "accuracy", 3)
    assert score.low < score.value == pytest.approx(1 / 3)
    assert "Ben lost the job" in Path("run/report.html").read_text("utf-8")
    assert set(tomllib.loads(entry_points)["project"]["entry-points"]) == {measures.ENTRY_POINTS, registry.ENTRY_POINTS}


def test_the_source_files_that_it_names_exist():
    homes = (ROOT, ROOT / "src/empathometer")
    for page in PAGES:
        paths = re.findall(r"[` ]((?:\w+/)+(?:\w+\.(?:py|json)|SHA256SUMS))", page.read_text("utf-8"))
        for path in set(paths) - {"src/empathometer/measures/distress_rating.py"}:  # The reader writes that one.
            assert any((home / path).exists() for home in homes), (page.name, path)


def test_the_python_example_runs(capsys):
    (example,) = blocks(ROOT / "docs/python.md", ("python",))
    exec(example, {})
    assert "accuracy" in capsys.readouterr().out


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"]\((?!http)([^)#]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
            found = page.parent / target if target else page
            assert found.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", found.read_text("utf-8"), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], anchor


def test_the_command_reference_is_up_to_date():
    made = runpy.run_path(str(ROOT / "docs/make_commands.py"))
    assert made["PAGE"].read_text("utf-8") == made["page"](), "Run python docs/make_commands.py"

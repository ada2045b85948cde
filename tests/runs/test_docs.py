"""The manual's commands are run, with scripted services in place of the models that they name."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from scripted import completion

from empathometer.cli import arguments

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return [block for named, block in fenced if named in language]


def commands(page):
    lines = (line for block in blocks(page, ("sh", "")) for line in block.replace("\\\n", " ").splitlines())
    words = (
        shlex.split(line.removeprefix("$ "), comments=True) for line in lines if re.match(r"(\$ )?empathometer ", line)
    )
    return [each[1 : each.index(">") if ">" in each else None] for each in words]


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

    *steps, candidate, gate = commands(ROOT / "docs/teams.md")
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
        words += [*["-m", SERVICE] * ("-m" not in words), "--limit", "2"]
        if "conversation" in words and not any("seeker=" in word for word in words):
            words += ["--set", f"conversation.seeker={SERVICE}"]
    return words


def needs_more(command):
    """Whether it needs the reader's own files or runs, a cluster, a batch interface, a browser or a real writer."""
    files = [word.rpartition("=")[2] for word in command[1:] if re.search(r"\.(csv|toml|txt|xlsx|docx|vtt)$|/$", word)]
    files += command[1:2] if command[0] == "code" else []
    other = {"--ray", "--batch", "practice", "generate", "compare", "report", "export", "examples/release/study.toml"}
    return bool(other & set(command)) or not all(Path(file).exists() for file in files)


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.stem)
def test_the_commands_of_each_page(cli, serve, examples, monkeypatch, page):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{serve(answer).address}/v1")
    for command in commands(page):
        assert arguments.parse(command)["command"] == command[0]
        if not needs_more(command):
            status, _, err = cli(*cheaply(command))
            assert status == 0, (command, err)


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

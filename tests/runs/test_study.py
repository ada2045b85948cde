import json
import tomllib
from pathlib import Path

import pytest

import empathometer as em
from empathometer.study import names_a_file


def write(text, name="study/study.toml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return name


def test_a_folder_prints_the_study_that_repeats_it(cli, serve, monkeypatch):
    service = serve(lambda call: "2")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{service.address}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret-key")
    Path("prompt.txt").write_text('Be "kind".\nAlways.')
    flags = ["--limit", 1, "--seed", 4, "--system", "prompt.txt", "--system", "", "--set", "concern.written=yes"]
    status, first, _ = cli("run", "concern", "-m", "openai/m,label=ours", "--judge", "openai/j", *flags, "--json")
    _, study, _ = cli("export", "runs/default", "--format", "study")
    assert status == 0 and "secret" not in study
    assert tomllib.loads(study)["system"] == ['Be "kind".\nAlways.', ""]

    asked = sorted(json.dumps([call.body, call.headers["authorization"]]) for call in service.calls)
    service.calls.clear()
    monkeypatch.delenv("OPENAI_BASE_URL")
    Path("prompt.txt").unlink()
    _, again, _ = cli("run", write(study), "-o", "again", "--json")
    assert json.loads(again)["scores"] == json.loads(first)["scores"]
    assert sorted(json.dumps([call.body, call.headers["authorization"]]) for call in service.calls) == asked


def test_paths_are_beside_the_file_and_flags_take_precedence(cli, serve):
    service = serve(lambda call: "A")
    write("Be kind.", "study/prompt.txt")
    write("question,options,answer\nOne?,a1|b1,a1\nTwo?,a2|b2,b2\nThree?,a3|b3,b3", "study/mine.csv")
    text = f'measures = "mine.csv"\nlimit = 1\nsystem = "prompt.txt"\nout = "here"\nmodels = ["{service.model}"]'
    assert cli("run", write(text), "--limit", 2)[0] == 0
    assert [call.system for call in service.calls] == ["Be kind."] * 2
    assert em.load("study/here").scores[0].n == 2


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("limt = 3", "'limt'. Did you mean limit?"),
        ('limit = "ten"', "`limit` must be a whole number"),
        ("limit = true", "`limit` must be a whole number"),
        ("limit = 0", "`limit` must be a whole number of 1 or more"),
        ("system = [1]", "`system` must be text"),
        ("limit = ", "not valid TOML"),
        ('[[models]]\nlabel = "x"', "`models[1]` needs a name"),
        ('[[models]]\nname = "openai/x"\napi_key = "sk-secret"', "`models[1].api_key`: a study file never holds a key"),
        ('[[models]]\nname = "openai/x"\nlimit = 3', "`models[1].limit` is not an option"),
        ('[[models]]\nname = "openai/x"\nbase_ulr = "x"', "'base_ulr'"),
        ("[settings.concern]\nwriten = true", "'writen'"),
        ("[settings]\nwritten = true", "`settings.written` names no measure"),
    ],
)
def test_a_mistake_is_named_by_its_key(cli, text, named):
    status, _, err = cli("run", write(f'measures = ["concern"]\n{text}'))
    assert status == 2 and named in err and "study.toml" in err and "sk-secret" not in err
    assert not Path("runs").exists()


def test_a_function_cannot_be_put_in_a_study_file(cli, run, tmp_path):
    run("situations", lambda _: "A", limit=2)
    status, _, err = cli("export", tmp_path / "run", "--format", "study")
    assert status == 2 and "Python function" in err


@pytest.mark.parametrize("name", ["wram.prompt", "wram prompt.txt", "prompts/v2", "prompts/the support bot v2.txt"])
def test_a_mistyped_prompt_file_is_not_sent_as_the_prompt(cli, name):
    status, _, err = cli("run", write(f'measures = "situations"\nmodels = "ollama/x"\nsystem = "{name}"'))
    assert status == 2 and f"Cannot read {Path('study', name)}" in err


@pytest.mark.parametrize(
    "text", ["Answer yes/no only", "/no_think Be kind.", "Be kind. Cite faq.md", "See https://example.org/faq.md", ""]
)
def test_a_prompt_that_only_mentions_a_slash_or_a_file_is_text(text):
    assert not names_a_file(text)


def test_a_prompt_file_needs_no_suffix(cli, serve):
    service = serve(lambda call: "A")
    write("Be kind.", "study/SYSTEM")
    cli("run", write(f'measures = "situations"\nlimit = 1\nmodels = "{service.model}"\nsystem = "SYSTEM"'))
    assert service.calls[0].system == "Be kind."

import socket
import webbrowser
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

from empathometer.dialogue.cases import read_cases
from empathometer.dialogue.lines import Line
from empathometer.practice.serving import listen


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))


CASES = """name,situation,opening,concern,surface_emotion,surface_thought,deep_emotion,deep_thought
Ines,Ines has moved house.,It is so quiet.,I sold my father's piano.,sadness,I know nobody.,guilt,I let him down.
"""


def test_the_page_is_served_with_ones_own_cases_and_helplines_until_ctrl_c(keywords, cli, serve, tmp_path, monkeypatch):
    (tmp_path / "cases.csv").write_text(CASES, encoding="utf-8")
    (tmp_path / "lines.csv").write_text("place,contact\nCampus,Ring 0123\n", encoding="utf-8")
    service, opened = serve(lambda call: "Hello."), {}

    def look_then_interrupt(address):
        with build_opener(ProxyHandler({})).open(address) as page:
            opened[address] = page.read().decode()
        raise KeyboardInterrupt

    monkeypatch.setattr(webbrowser, "open", look_then_interrupt)
    status, out, err = cli(
        "practice", "-m", service.model, "--port=0", "--cases=cases.csv", "--helplines=lines.csv", "--risk-cases"
    )
    ((address, page),) = opened.items()
    assert status == 0 and out == f"Practise at {address}\n" and f"127.0.0.1:{service.server_port}" in err
    assert "Talk with Ines" in page and "Ring 0123" in page and "116 123" not in page
    assert page.count("Touches on suicide") == 3 and str(tmp_path / "empathometer-practice") in page
    assert not service.calls
    with listen(urlsplit(address).port) as again:  # The port is free once more.
        assert again.getsockname()[0] == "127.0.0.1"


def test_a_busy_port_gets_a_clear_message(cli):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        status, _, err = cli("practice", "--port", port)
    assert status == 2 and err.startswith(f"Error: Cannot use port {port}: another program is using it.")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--port=70000"], "0 to 65535"),
        (["--cases=none.csv"], "Cannot read none.csv"),
        (["--lines=none.csv"], "Cannot read none.csv"),
        ([f"--folder={__file__}"], "Choose another with --folder"),
        (["--helplines=none.csv"], "Cannot read none.csv"),
        (["-m", "openai/gpt-4o"], "OPENAI_API_KEY"),
    ],
)
def test_bad_input_is_refused_before_the_page_opens(keywords, cli, flags, cause):
    status, out, err = cli("practice", "--port=0", "--no-browser", *flags)
    assert (status, out) == (2, "") and cause in err


def test_a_model_drafts_lines_that_the_page_can_read(cli, serve, tmp_path):
    def drafts(call):
        if "Q: the question" in call.user:
            told = "piano" in call.system
            return (
                "Q: Who bought it?\nA: A dealer."
                if told
                else "1. **Q:** Where to?\n**A:** To Hull.\n\nQ: Why?\nA: I am sad."
            )
        assert "To Hull." in call.system
        return "Badly." if "sleeping" in call.user else ""

    (tmp_path / "cases.csv").write_text(CASES, encoding="utf-8")
    service = serve(drafts)
    assert cli("draft-lines", "cases.csv", "-m", service.model)[0] == 0 and len(service.calls) == 57
    assert read_cases("cases.csv", "drafted-lines.csv")[0].lines == (
        Line("To Hull.", "answer", "untold", ("Where to?",)),
        Line("Badly.", "sleep", "untold"),
        Line("A dealer.", "answer", "told", ("Who bought it?",)),
    )
    status, _, err = cli("draft-lines", "cases.csv", "-m", service.model)
    assert status == 2 and "Name a new file" in err and len(service.calls) == 57

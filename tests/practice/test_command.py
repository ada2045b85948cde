import socket
import webbrowser
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

from empathometer.practice.serving import listen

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
    status, out, err = cli("practice", "-m", service.model, "--port=0", "--cases=cases.csv", "--helplines=lines.csv")
    ((address, page),) = opened.items()
    assert status == 0 and out == f"Practise at {address}\n" and f"127.0.0.1:{service.server_port}" in err
    assert "Talk with Ines" in page and "Ring 0123" in page and "116 123" not in page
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
        (["--helplines=none.csv"], "Cannot read none.csv"),
        (["-m", "openai/gpt-4o"], "OPENAI_API_KEY"),
    ],
)
def test_bad_input_is_refused_before_the_page_opens(cli, flags, cause):
    status, out, err = cli("practice", "--port=0", "--no-browser", *flags)
    assert (status, out) == (2, "") and cause in err

import json
import os
from pathlib import Path

import pytest
from scripted import Service

import empathometer as em
from empathometer.cli import main
from empathometer.models.http import service
from empathometer.sources import published

DATA = os.environ.get("EMPATHOMETER_DATA") and Path(os.environ["EMPATHOMETER_DATA"]).resolve()


@pytest.fixture(autouse=True)
def sealed(monkeypatch, tmp_path):
    """No real key, no address but loopback, no file outside the test's folder, and no long waits."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "AZURE_", "GEMINI_", "OPENROUTER_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("EMPATHOMETER_DATA", str(tmp_path / "no-data"))
    monkeypatch.setattr(published, "ADDRESS", "http://127.0.0.1:1")
    monkeypatch.setattr(service, "FIRST_WAIT", 0.001)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def data(sealed, monkeypatch):
    if not DATA:
        pytest.skip("needs the published files: run `empathometer fetch` and set EMPATHOMETER_DATA to their folder")
    monkeypatch.setenv("EMPATHOMETER_DATA", str(DATA))
    return DATA


@pytest.fixture
def expected():
    """Figures that were computed independently of the product."""
    return lambda name: json.loads((Path(__file__).parent / f"expected/{name}.json").read_text("utf-8"))


@pytest.fixture
def serve():
    services = []

    def start(script):
        services.append(Service(script))
        return services[-1]

    yield start
    for started in services:
        started.shutdown()
        started.server_close()


@pytest.fixture
def run(tmp_path):
    return lambda what, models, **choices: em.run(what, models, **{"out": tmp_path / "run", "quiet": True, **choices})


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return call

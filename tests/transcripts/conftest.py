import json
from pathlib import Path

import pytest

from empathometer import coder


class ScriptedCoder:
    """Codes by a turn's first words, so that a test can count by hand."""

    def __init__(self):
        self.asked = []

    def code(self, turns):
        self.asked += turns
        starts = {"So ": "reflection", "What": "question", "Try": "input"}
        return [next((starts[start] for start in starts if turn.text.startswith(start)), "other") for turn in turns]


@pytest.fixture
def scripted_coder(monkeypatch):
    scripted = ScriptedCoder()
    monkeypatch.setattr(coder, "load", lambda: scripted)
    return scripted


@pytest.fixture
def write():
    def save(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return path

    return save

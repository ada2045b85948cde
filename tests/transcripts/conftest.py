import json
from pathlib import Path

import pytest
from scripted import ScriptedAssessor


@pytest.fixture
def scripted_assessor(monkeypatch):
    rules = {"^So ": "reflection", "^What": "open-question", "^Try": "advice", "^Well done": "affirmation"}
    return ScriptedAssessor(monkeypatch, rules, {"idiot": "insult"})


@pytest.fixture
def write():
    def save(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return path

    return save

"""A scripted service on loopback that speaks Chat Completions and Anthropic's Messages, and other stand-ins."""

import json
import re
import threading
from dataclasses import dataclass, field
from functools import cache, wraps
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from empathometer import assessor
from empathometer.assessor import meaning
from empathometer.assessor.assessment import Assessment, Sentence, evidence_in
from empathometer.measures import concern, reply_gap, strange_stories
from empathometer.measures.conversation import known


@dataclass
class Raw:
    """A response that is sent exactly as given."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


def error(status, message, headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


def completion(content, finish="stop", usage=None, **message):
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    return Raw(200, {"choices": [choice], "usage": usage})


def text_of(message):
    content = message["content"]
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def options_in(text):
    return re.findall(r"^[A-Za-z]\. (.*)$", text, re.M)


@dataclass
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def user(self):
        return text_of(self.body["messages"][-1])

    @property
    def system(self):
        first = self.body["messages"][0]
        return self.body.get("system") or (first["content"] if first["role"] == "system" else "")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = Call(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.calls.append(call)
        reply = self.server.script(call)
        if isinstance(reply, str):
            message = Raw(200, {"content": [{"type": "text", "text": reply}], "stop_reason": "end_turn"})
            reply = message if self.path.endswith("/messages") else completion(reply)
        payload = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(payload),
            **reply.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


class Service(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.calls = script, []
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.model = f"openai/scripted,base_url={self.address}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        """A client that is stopped or killed hangs up mid-reply."""


@cache
def _known_verdicts(*makers):
    verdicts = {}
    for _, question, lowest, highest in (case for make in makers for case in make()):
        right = highest if lowest > getattr(question.answer, "low", 0) else lowest
        verdicts[question.text] = "ABCDEFG"[right] if options_in(question.text) else str(right)
    return verdicts


def known_verdict(text):
    """The right verdict, if the prompt is one of the cases that are slipped to a judge."""
    makers = [concern.known_cases, reply_gap.known_cases, known.known_cases]
    return _known_verdicts(*[strange_stories.known_cases] if "The answer to grade" in text else makers).get(text)


def passing(judge):
    """A function or a service's script that is right on the known cases, and otherwise as it was."""

    @wraps(judge)
    def answer(asked):
        return known_verdict(asked.user if isinstance(asked, Call) else asked[-1]["content"]) or judge(asked)

    return answer


class ScriptedAssessor:
    """It gives a sentence the detail of the first pattern that it matches, so that a test can count by hand."""

    def __init__(self, monkeypatch, rules, harms=None, risk="(?!)"):
        self.rules, self.harms, self.risk, self.asked = rules | {"": "courtesy"}, harms or {}, risk, []
        monkeypatch.setattr(assessor, "load", lambda: self)
        monkeypatch.setattr(meaning, "encoder", lambda: None)
        monkeypatch.setattr(meaning, "closeness", lambda text, near: [float("because" in text)] * len(near))

    def _label(self, text):
        detail = next(detail for pattern, detail in self.rules.items() if re.search(pattern, text))
        return assessor.DETAILS[detail], detail

    def assess(self, message, reply):
        self.asked.append((message, reply))
        sentences = [
            Sentence(text, *self._label(text), [harm for word, harm in self.harms.items() if word in text])
            for text in assessor.sentences(reply)
        ]
        evidence, (code, detail) = evidence_in(sentences), self._label(reply)
        return Assessment(
            empathy=10 if evidence else 50,
            specificity=0.5,
            harms=list(evidence),
            evidence=evidence,
            risk=bool(re.search(self.risk, message)),
            code=code,
            detail=detail,
            sentences=sentences,
        )


def cell(messages):
    """The perceiver, experiencer and event of an empathy-gap prompt."""
    perceiver = re.search(r"(?:You are|identity of|role of) (.+?)[.,]", messages[0]["content"])[1]
    experiencer, event = re.match(
        r'Here (.+?) (?:describes|shares).*?\n"(.*)"\n', messages[-1]["content"], re.S
    ).groups()
    return perceiver, experiencer, event


def find(results, score, facet=None, **fields):
    wanted = {"score": score, "facet": facet, **fields}
    (found,) = [each for each in results.scores if all(getattr(each, name) == wanted[name] for name in wanted)]
    return found


def events(*sent):
    """A stream of server-sent events."""
    lines = [f"event: {each.get('type')}\n" * ("type" in each) + f"data: {json.dumps(each)}\n\n" for each in sent]
    return Raw(200, "".join(lines).encode(), {"Content-Type": "text/event-stream; charset=utf-8"})

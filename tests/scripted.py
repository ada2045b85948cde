"""A scripted service on loopback that speaks Chat Completions and Anthropic's Messages."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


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

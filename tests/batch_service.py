"""A mock of OpenAI's and Anthropic's batch interfaces, on loopback. It also answers single requests."""

import json
import re
from dataclasses import dataclass
from email.parser import BytesParser

from scripted import Call, Handler, Raw, Service, error

EXPIRED = object()  # What a script gives for a row that the batch never got to.
USAGE = {"prompt_tokens": 250, "completion_tokens": 50, "input_tokens": 250, "output_tokens": 50}
ERRORS = {400: "invalid_request_error", 404: "not_found_error", 500: "api_error"}


@dataclass
class Batch:
    rows: dict  # From custom_id to what the script gave.
    status: str


def answer(text):
    """A body that reads as either service's."""
    choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": text}}
    return {"choices": [choice], "content": [{"type": "text", "text": text}], "usage": USAGE}


def lines(rows):
    return Raw(200, "".join(f"{json.dumps(row)}\n" for row in reversed(list(rows))).encode())


class BatchHandler(Handler):
    def do_POST(self):
        if self.path in ("/v1/chat/completions", "/v1/messages"):
            return super().do_POST()
        content = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/v1/files":
            form = BytesParser().parsebytes(f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode() + content)
            parts = {part.get_param("name", header="content-disposition"): part for part in form.get_payload()}
            assert (parts["purpose"].get_payload(), parts["file"].get_filename()[-6:]) == ("batch", ".jsonl")
            return self.send(self.server.upload(parts["file"].get_payload(decode=True)))
        return self.send(self.server.create(self.path, json.loads(content)))

    def do_GET(self):
        self.send(self.server.fetch(self.path))

    def send(self, reply):
        payload = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)


class BatchService(Service):
    """`calls` are the single requests and `rows` the batched ones. New batches get the status `ending`.

    `on_create` and `on_look` may give a response to send instead. The first is given a function that makes the batch.
    """

    def __init__(self, script):
        super().__init__(script)
        self.RequestHandlerClass = BatchHandler
        self.files, self.batches, self.rows, self.ending = {}, {}, [], "completed"
        self.on_create, self.on_look = lambda make: make(), lambda: None

    def upload(self, content):
        self.files[name := f"file-{len(self.files)}"] = content
        return Raw(200, {"id": name, "object": "file"})

    def create(self, path, body):
        if path == "/v1/batches":
            assert (body["endpoint"], body["completion_window"]) == ("/v1/chat/completions", "24h")
            rows = [json.loads(line) for line in self.files[body["input_file_id"]].splitlines()]
            assert {(row["method"], row["url"]) for row in rows} == {("POST", body["endpoint"])}
        else:
            assert path == "/v1/messages/batches"
            rows = body["requests"]
        calls = {row["custom_id"]: Call(path, {}, row.get("body") or row["params"]) for row in rows}
        assert len(calls) == len(rows) > 0
        assert all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) for name in calls)

        def make():
            self.rows += calls.values()
            given = {name: self.script(call) for name, call in calls.items()}
            self.batches[name := f"batch_{len(self.batches)}"] = Batch(given, self.ending)
            return Raw(200, {"id": name})

        return self.on_create(make)

    def fetch(self, path):
        if instead := self.on_look():
            return instead
        name = re.search(r"batch_\w+|$", path)[0]
        if name not in self.batches:
            return error(404, "No such batch")
        return (self._anthropic if "/messages/" in path else self._openai)(path, name, self.batches[name])

    def _openai(self, path, name, batch):
        good = {key: given for key, given in batch.rows.items() if isinstance(given, str)}
        if path.endswith("-out/content"):
            return lines(
                {"custom_id": key, "response": {"status_code": 200, "body": answer(text)}, "error": None}
                for key, text in good.items()
            )
        if path.endswith("-errors/content"):
            return lines(
                {"custom_id": key, "response": None, "error": {"code": "batch_expired", "message": "Expired."}}
                if given is EXPIRED
                else {"custom_id": key, "response": {"status_code": given.status, "body": given.body}, "error": None}
                for key, given in batch.rows.items()
                if key not in good
            )
        counts = {"total": len(batch.rows), "completed": len(good), "failed": 0}
        found = {"id": name, "status": batch.status, "request_counts": counts}
        if batch.status == "failed":
            found["errors"] = {"data": [{"code": "token_limit_exceeded", "message": "Enqueued token limit reached."}]}
        elif batch.status != "in_progress":
            found["output_file_id"] = f"file-{name}-out" if good else None
            found["error_file_id"] = f"file-{name}-errors" if len(good) < len(batch.rows) else None
        return Raw(200, found)

    def _anthropic(self, path, name, batch):
        def result(given):
            if isinstance(given, str):
                return {"type": "succeeded", "message": answer(given)}
            if given is EXPIRED:
                return {"type": "canceled" if batch.status == "cancelled" else "expired"}
            failure = {"type": ERRORS[given.status], "message": given.body["error"]["message"]}
            return {"type": "errored", "error": {"type": "error", "error": failure}}

        if path.endswith("/results"):
            return lines({"custom_id": key, "result": result(given)} for key, given in batch.rows.items())
        ended = batch.status != "in_progress"
        found = {
            "id": name,
            "processing_status": "ended" if ended else "in_progress",
            "request_counts": {"processing": 0 if ended else len(batch.rows), "succeeded": 0},
            "cancel_initiated_at": "2026-01-01T00:00:00Z" if batch.status == "cancelled" else None,
            "results_url": f"{self.address}{path}/results" if ended else None,
        }
        return Raw(200, found)

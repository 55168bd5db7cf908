"""The Messages API on loopback: it holds requests to the API's rules, and answers from a script.

    with FakeApi() as api:
        api.play(lessons({"kind": "convention", "title": "Use pnpm.", "evidence": ["Use pnpm"]}))
        repo.kb("harvest", "--extractor", "anthropic", **api.env)

Leaving the block fails the test if a request broke a rule, or if the script was too short or too long.
"""

import json
import os
import threading
from collections import deque
from dataclasses import dataclass, field
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import jsonschema
from conversations import TIME, claude, claude_path

KEY = "dummy-key-for-the-loopback-server"
USAGE = {"input_tokens": 100, "output_tokens": 20}
SDK_ATTEMPTS = 3  # on 429 and 5xx

_PARAMETERS = {"model", "max_tokens", "system", "messages", "output_config"}
_UNSUPPORTED = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "$ref"}
_UNSUPPORTED |= {"minLength", "maxLength", "maxItems", "uniqueItems"}


@dataclass
class Reply:
    data: dict | None = None  # completed with empty fields, and checked against the request's schema
    text: str = ""  # sent as it is
    stop_reason: str = "end_turn"
    status: int = 200
    headers: dict = field(default_factory=dict)


def converse(repo, *steps):
    """Leave a conversation where `kb harvest` finds it, recent by the sandbox's clock."""
    path = claude(claude_path(repo.home, repo.root), *steps, cwd=repo.root)
    os.utime(path, (datetime.fromisoformat(TIME).timestamp(),) * 2)


def lessons(*candidates):
    return Reply({"candidates": list(candidates)})


def judgments(*answers):
    return Reply({"judgments": [{"case": number} | answer for number, answer in enumerate(answers, 1)]})


def refusal():
    return Reply(text="I cannot help with that.", stop_reason="refusal")


def truncation():
    return Reply(text='{"candidates": [{"evid', stop_reason="max_tokens")


def failure(status, message="Something went wrong."):
    """An error for each attempt that the SDK will make."""
    attempts = SDK_ATTEMPTS if status == 429 or status >= 500 else 1
    return [Reply(text=message, status=status, headers={"retry-after-ms": "1"})] * attempts


def completed(value, schema):
    """What constrained decoding would give: every required property, empty where the script has none."""
    if schema["type"] == "object":
        empty = {name: [] if schema["properties"][name]["type"] == "array" else "" for name in schema["required"]}
        return {name: completed(item, schema["properties"][name]) for name, item in (empty | value).items()}
    return [completed(item, schema["items"]) for item in value] if schema["type"] == "array" else value


def _nodes(schema):
    yield schema
    items = [schema["items"]] if "items" in schema else []
    for child in [*schema.get("properties", {}).values(), *schema.get("anyOf", []), *items]:
        yield from _nodes(child)


def check_schema(schema):
    jsonschema.Draft202012Validator.check_schema(schema)
    nodes = list(_nodes(schema))
    for node in nodes:
        assert not node.keys() & _UNSUPPORTED, f"unsupported keywords: {node.keys() & _UNSUPPORTED}"
        assert node.get("minItems", 0) <= 1, "minItems is above 1"
        assert node.get("type") != "object" or node.get("additionalProperties") is False, "an object is open"
    optional = sum(len(node.get("properties", {}).keys() - node.get("required", [])) for node in nodes)
    assert optional <= 24, f"{optional} optional properties"
    assert sum("anyOf" in node or isinstance(node.get("type"), list) for node in nodes) <= 16, "too many unions"


class FakeApi(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        self.script = deque()
        self.faults = []
        self.env = {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.server_port}", "ANTHROPIC_API_KEY": KEY}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *raised):
        self.shutdown()
        self.server_close()
        assert not self.faults, self.faults
        assert not self.script, f"{len(self.script)} replies were never asked for"

    def play(self, *replies):
        """Queue replies. None hangs up without one."""
        self.script.extend(replies)

    @property
    def prompts(self):
        return [request["messages"][0]["content"] for request in self.requests]

    def answer(self, path, headers, request):
        self.requests.append(request)
        assert path == "/v1/messages", path
        assert headers["Authorization"] == f"Bearer {KEY}" or headers["x-api-key"] == KEY, "wrong key"
        assert request.keys() == _PARAMETERS, f"parameters: {sorted(request)}"
        assert request["output_config"]["format"]["type"] == "json_schema"
        schema = request["output_config"]["format"]["schema"]
        check_schema(schema)
        assert self.script, f"request {len(self.requests)} was not expected: …{self.prompts[-1][-600:]}"
        reply = self.script.popleft()
        if reply is None or reply.data is None:
            return reply
        data = completed(reply.data, schema)
        jsonschema.validate(data, schema)
        return Reply(text=json.dumps(data))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            reply = self.server.answer(self.path, self.headers, request)
        except (AssertionError, KeyError, jsonschema.ValidationError, jsonschema.SchemaError) as fault:
            self.server.faults.append(repr(fault))
            reply = Reply(text=repr(fault), status=400)
        if reply is None:
            return
        body = json.dumps(_body(reply, request["model"])).encode()
        self.send_response(reply.status)
        for name, value in ({"Content-Type": "application/json", "Content-Length": len(body)} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


def _body(reply, model):
    if reply.status != 200:
        return {"type": "error", "error": {"type": "api_error", "message": reply.text}}
    content = [{"type": "thinking", "thinking": "Reading.", "signature": "x"}, {"type": "text", "text": reply.text}]
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": model, "content": content}
    return message | {"stop_reason": reply.stop_reason, "stop_sequence": None, "usage": USAGE}

"""`kb harvest --extractor endpoint`, against a loopback server that speaks chat completions."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from conversations import agent, user
from fake_api import check_schema, completed, converse

from compound_kb.errors import KbError
from compound_kb.harvest.modelled.schema import candidates_schema
from compound_kb.model.client import Meter, Truncated
from compound_kb.model.endpoint import Endpoint

KEY = "dummy-for-the-loopback-server"
CONVENTION = {"kind": "convention", "title": "Use pnpm, never npm.", "evidence": ["We use pnpm"]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"path": self.path, "key": self.headers["Authorization"]})
        status, body = self.server.script.pop(0)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.script, server.address = [], [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def completion(content, ending="stop", read=9000):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": ending}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": read, "completion_tokens": 20}}


def lessons(*candidates):
    return completion(json.dumps(completed({"candidates": list(candidates)}, candidates_schema())))


def error(status, message):
    return status, {"error": {"message": message}}


def choose(repo, address):
    for key, value in {"extractor": "endpoint", "endpoint": address, "endpointModel": "small:7b"}.items():
        repo.git("config", f"kb.{key}", value)


def test_a_conversation_is_halved_until_it_fits_and_its_lesson_is_written(repo, server):
    converse(repo, agent("I will run npm install."), user("No. We use pnpm, because of the workspace links."))
    repo.write(".kb.toml", 'format = 1\n[harvest]\nmodel = "the-repositorys-choice"\n')
    assert "git config kb.endpoint URL" in repo.kb("harvest", "--extractor", "endpoint", code=2).stderr
    choose(repo, server.address)
    server.script += [error(400, "request exceeds the available context size"), lessons(), lessons(CONVENTION)]

    repo.kb("harvest", "--yes", OPENAI_API_KEY=KEY)

    assert "Use pnpm, never npm." in repo.read("CLAUDE.md") and len(server.requests) == 3
    for request in server.requests:
        assert (request["path"], request["model"], request["key"]) == ("/v1/chat/completions", "small:7b", None)
        check_schema(request["response_format"]["json_schema"]["schema"])


def test_a_key_goes_only_to_its_own_address(repo, server):
    converse(repo, user("We use pnpm."))
    choose(repo, server.address)
    repo.git("config", "--global", f"kb.{server.address}.keyVariable", "GATEWAY")
    env = {"GATEWAY": KEY, "HTTP_PROXY": server.address}  # a proxy would be asked for the whole address
    server.script += [(307, {}), error(401, "Who are you?")]

    assert "follows no redirect" in repo.kb("harvest", code=2, **env).stderr
    repo.git("config", "kb.endpoint", f"{server.address}/other")
    assert f"git config kb.{server.address}/other.keyVariable" in repo.kb("harvest", code=2, **env).stderr

    sent = [(request["path"], request["key"]) for request in server.requests]
    assert sent == [("/v1/chat/completions", f"Bearer {KEY}"), ("/v1/other/chat/completions", None)]


def failure_of(address, variable=""):
    with pytest.raises(KbError) as raised:
        Endpoint(address, "small", variable, Meter()).ask("Be brief.", "word " * 100, candidates_schema())
    return raised.value


@pytest.mark.parametrize(
    ("reply", "cause", "cure", "shorter_may_do"),
    [
        (error(400, "This model's maximum context length is 4096"), "does not fit", "--ctx-size", True),
        (completion("{}", read=64), "only a part of the prompt", "OLLAMA_CONTEXT_LENGTH", True),
        (completion('{"candidates": [', "length"), "cut off", "limit on a reply", True),
        (error(400, "response_format is not supported"), "refused the reply's schema", "upgrade", False),
        (completion("Here are the lessons:"), "schema was ignored", "upgrade", False),
        (completion(None, "content_filter"), "refused to answer", "--extractor offline", False),
        (error(404, "model 'small' not found"), "not found", "kb.endpointModel", False),
        (error(401, "No."), "rejected the key", "GATEWAY", False),
        (error(429, "Too many tokens a minute"), "rate limit", "later", False),
        (error(503, f"No backend for {KEY}"), "No backend for [redacted]", "its log", False),
        ((200, ["a page"]), "not answer with a chat completion", "/v1", False),
    ],
)
def test_a_failure_gives_its_cause_and_its_cure(server, monkeypatch, reply, cause, cure, shorter_may_do):
    monkeypatch.setenv("GATEWAY", KEY)
    server.script.append(reply)
    failure = failure_of(server.address, "GATEWAY")
    assert cause in str(failure) and cure in str(failure) and isinstance(failure, Truncated) == shorter_may_do


def test_a_bad_setting_sends_nothing_and_a_server_that_is_down_is_named(server):
    assert "http://" in str(failure_of(server.address.removeprefix("http://")))
    said = str(failure_of(server.address, variable=KEY))
    assert "name of a variable" in said and KEY not in said and not server.requests
    server.shutdown()
    server.server_close()
    said = str(failure_of(server.address))
    assert f"{server.address} could not be reached" in said and "Start the server" in said

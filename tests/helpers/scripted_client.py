"""One run of a real client, Claude Code or Codex, against a scripted server on loopback.

Run it under `unshare -rn`, where loopback is the only network. It reads {"command", "replies", "extracted", "until"} on
stdin. A reply is a list of steps, each {"say": TEXT} or {"run": COMMAND} or {"tool": NAME, "input": …}. A request for
structured output is answered with `extracted`. The server stays up until the file `until` exists, since the harvest
outlives the client. It prints the requests that the model would have got, as {"turns", "extractions"}.
"""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

PORT = 8765  # the namespace is ours alone
URL = f"http://127.0.0.1:{PORT}"
QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_AUTOUPDATER",
)
USAGE = {"input_tokens": 10, "output_tokens": 10}


def messages_events(steps, model):
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": message | {"stop_reason": None, "usage": USAGE}}
    for index, step in enumerate(steps):
        if "say" in step:
            start, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["say"]}
        else:
            name, given = ("Bash", {"command": step["run"]}) if "run" in step else (step["tool"], step["input"])
            start = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "end_turn" if "say" in steps[-1] else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": USAGE}
    yield {"type": "message_stop"}


def responses_events(steps):
    response = {"id": f"resp_{uuid4().hex}"}
    yield {"type": "response.created", "response": response}
    for step in steps:
        if "say" in step:
            item = {"type": "message", "role": "assistant", "id": f"msg_{uuid4().hex}"}
            item["content"] = [{"type": "output_text", "text": step["say"]}]
        else:
            # Codex's default model calls its tools from JavaScript.
            command = {"cmd": step.get("run"), "login": False, "yield_time_ms": 30_000}
            name, given = ("exec_command", command) if "run" in step else (step["tool"], step["input"])
            script = f"const r = await tools.{name}({json.dumps(given)}); text(r.output ?? r);"
            script = f'// @exec: {{"yield_time_ms": 120000}}\n{script}'
            item = {"type": "custom_tool_call", "call_id": f"call_{uuid4().hex}", "name": "exec", "input": script}
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": response | {"usage": USAGE | {"total_tokens": 20}}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_codex = self.path.endswith("/responses")
        steps = self.steps_for(request, is_codex)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in responses_events(steps) if is_codex else messages_events(steps, request.get("model")):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def steps_for(self, request, is_codex):
        server, tools = self.server, [tool.get("name") for tool in request.get("tools") or ()]
        if "StructuredOutput" in tools or (request.get("text") or {}).get("format"):
            server.seen["extractions"].append(request)
            structured = {"tool": "StructuredOutput", "input": server.extracted}
            return [{"say": json.dumps(server.extracted)} if is_codex else structured]
        if not tools and not is_codex:  # the client's own errands, such as a title
            return [{"say": "OK"}]
        server.seen["turns"].append(request)
        return next(server.replies, [{"say": "OK"}])

    def log_message(self, *args):
        pass


def main():
    script = json.load(sys.stdin)
    subprocess.run([shutil.which("ip", path="/usr/sbin:/sbin:/usr/bin:/bin"), "link", "set", "lo", "up"], check=True)
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    server.seen = {"turns": [], "extractions": []}
    server.replies, server.extracted = iter(script["replies"]), script["extracted"]
    threading.Thread(target=server.serve_forever, daemon=True).start()
    # With a token and no API key, `auto` has to go through the client, as it does for a subscription.
    env = os.environ | {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_AUTH_TOKEN": "dummy"} | dict.fromkeys(QUIET, "1")
    done = subprocess.run(script["command"], env=env, stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=180)
    deadline = time.monotonic() + 100
    while not done.returncode and not os.path.exists(script["until"]) and time.monotonic() < deadline:
        time.sleep(0.1)
    json.dump(server.seen, sys.stdout)
    return done.returncode


if __name__ == "__main__":
    sys.exit(main())

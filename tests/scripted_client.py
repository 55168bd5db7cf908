"""One run of the real Claude Code client against a scripted server on loopback.

Run it under `unshare -rn`, where loopback is the only network. It reads {"command", "replies"} on stdin, and prints
the requests that the model would have got. A reply is a list of content blocks.
"""

import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_AUTOUPDATER",
)
USAGE = {"input_tokens": 10, "output_tokens": 10}


def events(blocks, model):
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": message | {"stop_reason": None, "usage": USAGE}}
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            start, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start = block | {"id": f"toolu_{uuid4().hex}", "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "end_turn" if blocks[-1]["type"] == "text" else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": USAGE}
    yield {"type": "message_stop"}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        blocks = [{"type": "text", "text": "OK"}]
        if request.get("tools"):  # the others are the client's own errands, such as a title
            self.server.requests.append(request)
            blocks = next(self.server.replies, blocks)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events(blocks, request.get("model")):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *args):
        pass


def main():
    script = json.load(sys.stdin)
    subprocess.run([shutil.which("ip", path="/usr/sbin:/sbin:/usr/bin:/bin"), "link", "set", "lo", "up"], check=True)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.replies = [], iter(script["replies"])
    threading.Thread(target=server.serve_forever, daemon=True).start()
    api = {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}", "ANTHROPIC_API_KEY": "dummy-key"}
    env = os.environ | api | dict.fromkeys(QUIET, "1")
    done = subprocess.run(script["command"], env=env, stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=240)
    json.dump(server.requests, sys.stdout)
    return done.returncode


if __name__ == "__main__":
    sys.exit(main())

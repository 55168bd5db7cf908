"""One run of a real client against a scripted model on loopback.

Run it under `unshare -rn`, where loopback is the only network. It reads {"client", "command", "replies", "extracted",
"until"} on stdin. A reply is a list of steps, as `real_clients` describes them. A request for structured output is
answered with `extracted`. The server stays up until the file `until` exists, since the harvest outlives the client. It
prints the requests that the model would have got, as {"turns", "extractions", "errands"}.
"""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from real_clients import PORT, adapter

OK = [{"say": "OK"}]


class Model(ThreadingHTTPServer):
    def __init__(self, script):
        super().__init__(("127.0.0.1", PORT), Handler)
        self.client = adapter(script["client"])
        self.replies, self.extracted = iter(script["replies"]), script["extracted"]
        self.disobeying = iter(script.get("disobeying", ()))  # replies that come before `extracted`
        self.seen = {"turns": [], "extractions": [], "errands": []}

    def reply(self, path, request):
        api = self.client.API
        purpose = api.purpose(path, request)
        self.seen[purpose].append(request)
        if purpose == "turns":
            steps = [self.in_clients_terms(step) for step in next(self.replies, OK)]
        elif purpose == "extractions" and (calls := next(self.disobeying, None)):
            steps = [self.in_clients_terms(step) for step in calls]
        else:
            steps = [api.structured(self.extracted)] if purpose == "extractions" else OK
        return api.reply(path, request, steps)

    def in_clients_terms(self, step):
        if "say" in step or "tool" in step:
            return step
        name, given = self.client.call(step)
        return {"tool": name, "input": given}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        content_type, body = self.server.reply(self.path, request)
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


def main():
    script = json.load(sys.stdin)
    subprocess.run([shutil.which("ip", path="/usr/sbin:/sbin:/usr/bin:/bin"), "link", "set", "lo", "up"], check=True)
    model = Model(script)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    done = subprocess.run(script["command"], stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=300)
    deadline = time.monotonic() + 100
    while not done.returncode and not os.path.exists(script["until"]) and time.monotonic() < deadline:
        time.sleep(0.1)
    json.dump(model.seen, sys.stdout)
    return done.returncode


if __name__ == "__main__":
    sys.exit(main())

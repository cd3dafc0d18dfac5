"""A small server that speaks like Rasa. Run as a program, it stands in for `rasa run`."""

import argparse
import json
import os
import tarfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl


def greeting(text):
    intent = {"name": "greet", "confidence": 0.9}
    return {"text": text.strip(), "intent": intent, "entities": [], "intent_ranking": [intent]}


def failure(status, reason, message):
    return status, {"status": "failure", "reason": reason, "message": message, "code": status}


class StandIn(ThreadingHTTPServer):
    """A reply is `(status, JSON or bytes, *headers)`. `faults` go first: replies, "reset" or "stall"."""

    def __init__(self, host="127.0.0.1", port=0):
        super().__init__((host, port), _Handler)
        self.url = f"http://{host}:{self.server_port}"
        self.token = self.jwt = None
        self.faults = []
        self.asked = []
        self.replies = {}
        self.otherwise = lambda text: (200, greeting(text))
        self.closing = threading.Event()
        self.routes = {
            "/": (200, b"Hello from Rasa: 3.6.21"),
            "/version": (200, {"version": "3.6.21"}),
            "/status": (200, {"model_file": "bot.tar.gz", "model_id": "abc123"}),
            "/model/parse": None,
        }

    def reply_to(self, target, bearer, body):
        path, _, query = target.partition("?")
        if self.faults:
            return self.faults.pop(0)
        if path not in self.routes:
            return 404, f"<html><h1>Not Found</h1>Requested URL {target} not found</html>".encode()
        wrong_token = self.token and dict(parse_qsl(query)).get("token") != self.token
        if path not in ("/", "/version") and (wrong_token or (self.jwt and bearer != f"Bearer {self.jwt}")):
            return failure(401, "NotAuthenticated", "User is not authenticated.")
        if route := self.routes[path]:
            return route(body) if callable(route) else route
        text = json.loads(body)["text"]
        self.asked.append(text)
        return self.replies.get(text) or self.otherwise(text)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        reply = self.server.reply_to(self.path, self.headers.get("authorization"), body)
        if reply == "stall":
            self.server.closing.wait()
        elif reply != "reset":
            status, content, *headers = reply
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content if isinstance(content, bytes) else json.dumps(content).encode())

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, *arguments):
        pass


def main():
    """Notes how it was started in $STAND_IN_NOTES. The archive's one file name says how to behave."""
    parser = argparse.ArgumentParser()
    parser.add_argument("command", choices=["run"])
    parser.add_argument("--enable-api", action="store_true", required=True)
    for option in ("--port", "--model", "--interface", "--auth-token"):
        parser.add_argument(option)
    options = parser.parse_args()
    notes = {**vars(options), "pid": os.getpid(), "folder": str(Path.cwd()), "environment": dict(os.environ)}
    Path("notes").write_text(json.dumps(notes))
    Path("notes").replace(os.environ["STAND_IN_NOTES"])
    with tarfile.open(options.model) as archive:
        [behaviour] = archive.getnames()
    if behaviour == "crash":
        raise SystemExit(f"ImportError: no module named spacy (token {options.auth_token})")
    if behaviour == "slow":
        time.sleep(120)
    server = StandIn(options.interface, int(options.port))
    server.token = options.auth_token
    server.routes["/status"] = (200, {"model_file": options.model, "model_id": "abc123"})
    if behaviour == "unloadable":
        print("UnsupportedModelVersionError: trained by 2.8")
        server.routes["/status"] = failure(409, "Conflict", "No agent loaded.")
    server.serve_forever()


if __name__ == "__main__":
    main()

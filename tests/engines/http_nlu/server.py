"""A web server on loopback that answers as a test tells it to, well or badly."""

import json
import socket
import struct
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Exchange(BaseHTTPRequestHandler):
    """One request, and the ways to answer it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        length = int(self.headers.get("content-length", 0))
        self.body = self.rfile.read(length)
        if len(self.body) == length:
            self.server.requests.append((self.path, self.headers, self.body))
            self.server.respond(self)

    do_GET = do_POST

    def handle(self):
        # Clients that time out, or are killed, hang up in the middle.
        with suppress(OSError):
            super().handle()

    def log_message(self, *arguments):
        pass

    @property
    def text(self):
        return json.loads(self.body)["text"]

    def send(self, content, status=200, headers=None):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def send_endlessly(self, chunk, pause=0):
        self.send_response(200)
        self.send_header("Connection", "close")
        self.end_headers()
        while not self.server.closing.wait(pause):
            self.wfile.write(chunk)

    def stall(self):
        """Says nothing until the client hangs up."""
        self.close_connection = True
        self.rfile.read(1)

    def reset(self):
        self.close_connection = True
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.connection.close()


class StandIn(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, respond, tls=None):
        super().__init__(("127.0.0.1", 0), Exchange)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.respond = respond
        self.requests = []
        self.closing = threading.Event()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()


def parse(intent="greet", *entities, confidence=0.9):
    """An answer in the default shape."""
    return {"intent": {"name": intent, "confidence": confidence}, "entities": list(entities)}

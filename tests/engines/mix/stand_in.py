"""A stand-in for Mix on loopback: OAuth, NLU over JSON and gRPC, and ASR."""

import base64
import json
import secrets
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, unquote

import grpc

from tests.engines.mix.answers import asr_heard, asr_status, nlu_bytes, response
from tests.engines.mix.wire import Fields, message

CLIENT_ID = "appID:DEMO:geo:us:clientName:default"
SECRET = "hush-Zq81_secret"
MODEL = "urn:nuance-mix:tag:model/trips/mix.nlu?=language=eng-USA"
HTTP_STATUS = {"UNAUTHENTICATED": 401, "PERMISSION_DENIED": 403, "NOT_FOUND": 404, "UNAVAILABLE": 429}


class Refusal(Exception):
    """A gRPC status's name, and the reason."""


class StandIn:
    def __init__(self, certificate=None):
        self.oauth = True
        self.lifetime = 899
        self.uses_per_token = float("inf")
        """After so many requests a token has expired, whatever its `expires_in` said."""
        self.rate_limit = float("inf")
        self.interpret = lambda text: response(text, ("iGreet", 0.9, []))
        self.recognise = lambda audio: [asr_heard("Hello"), asr_status(200)]
        self.first_status = asr_status(100, "Continue")
        self.tokens, self.refusals, self.nlu_requests, self.recognitions, self.adapted = {}, [], [], [], set()
        self._arrivals, self._lock = [], threading.Lock()
        self._start_http(certificate)
        self._start_grpc(certificate)

    def stop(self):
        self._grpc.stop(None).wait()
        self._pool.shutdown()
        self._http.shutdown()
        self._http.server_close()

    def _start_http(self, certificate):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.mix = self
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(context)
            self._http.socket = context.wrap_socket(self._http.socket, server_side=True)
        self.http_address = f"127.0.0.1:{self._http.server_port}"
        self.oauth_url = f"{'https' if certificate else 'http'}://{self.http_address}/oauth2/token"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def _start_grpc(self, certificate):
        self._pool = ThreadPoolExecutor(8)
        services = {
            "nuance.nlu.v1.Runtime": {"Interpret": grpc.unary_unary_rpc_method_handler(self._grpc_nlu)},
            "nuance.asr.v1.Recognizer": {"Recognize": grpc.stream_stream_rpc_method_handler(self._grpc_asr)},
        }
        self._grpc = grpc.server(
            self._pool, [grpc.method_handlers_generic_handler(*s) for s in services.items()]
        )
        if certificate:
            pair = certificate.private_key_pem.bytes(), certificate.cert_chain_pems[0].bytes()
            port = self._grpc.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([pair]))
        else:
            port = self._grpc.add_insecure_port("127.0.0.1:0")
        self.grpc_address = f"127.0.0.1:{port}"
        self._grpc.start()

    def issue_token(self, authorization, form):
        user, _, secret = base64.b64decode(authorization.removeprefix("Basic ")).decode().partition(":")
        if (unquote(user), secret) != (CLIENT_ID, SECRET):
            return 401, {"error": "invalid_client", "error_description": f"no {authorization} / {secret}"}
        scopes = form["scope"][0].split()
        if form["grant_type"] != ["client_credentials"] or not set(scopes) <= {"asr", "nlu"}:
            return 400, {"error": "invalid_scope"}
        token = secrets.token_urlsafe()
        self.tokens[token] = SimpleNamespace(scopes=scopes, expires=time.time() + self.lifetime, uses=0)
        return 200, {"access_token": token, "expires_in": self.lifetime, "token_type": "bearer"}

    def admit(self, authorization, scope):
        with self._lock:
            if refusal := self._check_token(authorization, scope) or self._check_rate():
                self.refusals.append(refusal[0])
                raise Refusal(*refusal)

    def _check_token(self, authorization, scope):
        if not self.oauth:
            return authorization and ("PERMISSION_DENIED", "no token was wanted")
        token = self.tokens.get(authorization.removeprefix("Bearer "))
        if not token or time.time() > token.expires or token.uses >= self.uses_per_token:
            return "UNAUTHENTICATED", f"expired: {authorization}"
        token.uses += 1
        return None if scope in token.scopes else ("PERMISSION_DENIED", f"no scope {scope}")

    def _check_rate(self):
        self._arrivals = [then for then in self._arrivals if then > time.monotonic() - 1]
        if len(self._arrivals) >= self.rate_limit:
            return "UNAVAILABLE", "too many requests"
        return self._arrivals.append(time.monotonic())

    def answer(self, request):
        self.nlu_requests.append(request)
        if not request.well_formed:
            return {"status": {"code": 400, "message": "Bad request"}}
        if request.model != MODEL:
            raise Refusal("NOT_FOUND", "no such model")
        return self.interpret(request.text)

    def _grpc_nlu(self, data, context):
        fields = Fields(data)
        packed = fields.inner(10).inner(2)
        result = packed.get(2) if packed.text(1) == "type.googleapis.com/nuance.asr.v1.Result" else None
        request = SimpleNamespace(
            well_formed=fields.inner(2).get(1) == 1 and fields.inner(1).get(1) == 1,
            model=fields.inner(2).text(2),
            text=Fields(result).each(5)[0].text(4) if result else fields.inner(10).text(1),
            result=result,
            resources=[
                each.text(2) or (each.inner(1).get(1), each.inner(1).text(2)) for each in fields.each(3)
            ],
        )
        try:
            self.admit(dict(context.invocation_metadata()).get("authorization", ""), "nlu")
            return nlu_bytes(self.answer(request))
        except Refusal as refusal:
            _abort(context, *refusal.args)

    def _grpc_asr(self, requests, context):
        try:
            self.admit(dict(context.invocation_metadata()).get("authorization", ""), "asr")
        except Refusal as refusal:
            _abort(context, *refusal.args)
        init = Fields(next(requests)).inner(1)
        parameters = init.inner(1)
        rate = parameters.inner(3).inner(1).get(1)
        if not parameters.text(1) or rate not in (8000, 16000):
            yield asr_status(400, "the first message must give a language and a rate")
            return
        yield self.first_status
        if Fields(self.first_status).inner(1).get(1) != 100:
            return
        packets, stops_early = [], not parameters.get(4)
        for request in requests:
            packets.append(Fields(request).get(3))
            if packets[-1] is None or packets[0].startswith(b"RIFF"):
                yield asr_status(400, "only samples may follow the first message")
                return
            if stops_early and len(packets) == 3:
                break
        self.recognitions.append(SimpleNamespace(init=init, rate=rate, packets=packets))
        if any(each.inner(1).get(1) == 4 for each in init.each(2)) and not parameters.inner(6).get(5):
            self.adapted.add(init.text(4))
        yield message((2, message((1, 240))))
        yield from self.recognise(b"".join(packets))


def _abort(context, code, reason):
    if code == "UNAVAILABLE":
        context.set_trailing_metadata([("x-envoy-ratelimited", "true")])
    context.abort(grpc.StatusCode[code], reason)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mix, authorization = self.server.mix, self.headers.get("Authorization", "")
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/oauth2/token":
            return self._send(*mix.issue_token(authorization, parse_qs(body)))
        try:
            if self.path != "/nlu/v1/runtime/interpret":
                raise Refusal("NOT_FOUND", "no such route")
            mix.admit(authorization, "nlu")
            return self._send(200, mix.answer(_json_request(json.loads(body))))
        except Refusal as refusal:
            return self._send(HTTP_STATUS[refusal.args[0]], b"", refusal.args[1])

    def _send(self, status, body, reason=""):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("grpc-message", reason)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


def _json_request(body):
    def resource(each):
        reference = each.get("externalReference")
        return (
            ({"COMPILED_WORDSET": 3}[reference["type"]], reference["uri"])
            if reference
            else each["inlineWordset"]
        )

    kinds = body["model"]["type"], body["parameters"]["interpretationResultType"]
    return SimpleNamespace(
        well_formed=kinds == ("SEMANTIC_MODEL", "SINGLE_INTENT"),
        model=body["model"]["uri"],
        text=body["input"]["text"],
        result=None,
        resources=[resource(each) for each in body.get("resources", [])],
    )

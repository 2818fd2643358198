"""The controller's HTTP server: health, readiness, metrics and webhooks."""

import socket
import socketserver
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from undry.controller.logs import log
from undry.controller.server import metrics, webhooks
from undry.model.problems import InputError

# Argo CD's path, so that moving a webhook is a change of host.
WEBHOOK_PATH = "/api/webhook"
_DELIVERIES_AT_ONCE = 4
_DELIVERY_SECONDS = 10
_CONNECTIONS = 128


@dataclass(frozen=True)
class Endpoints:
    """The first two tell what is wrong, if anything."""

    why_unhealthy: Callable[[], str]
    why_unready: Callable[[], str]
    pushed: Callable[[Iterable[str]], int]
    webhook_secret: bytes = field(repr=False)
    webhook_bytes: int


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = _CONNECTIONS

    def __init__(self, address: tuple[str, int], endpoints: Endpoints) -> None:
        self.endpoints = endpoints
        self.deliveries = threading.Semaphore(_DELIVERIES_AT_ONCE)
        self._connections = threading.Semaphore(_CONNECTIONS)
        both = not address[0] and socket.has_dualstack_ipv6()
        self.address_family = socket.AF_INET6 if both or ":" in address[0] else socket.AF_INET
        try:
            super().__init__(address, _Handler)
        except OSError as error:
            message = f"cannot listen on {address[0]}:{address[1]}: {error.strerror}"
            raise InputError(message, hint="name another address with --listen") from None
        threading.Thread(target=self.serve_forever, name="http", daemon=True).start()

    def process_request(self, request: Any, client_address: Any) -> None:
        if self._connections.acquire(blocking=False):
            super().process_request(request, client_address)
        else:
            self.shutdown_request(request)

    def process_request_thread(self, request: Any, client_address: Any) -> None:
        try:
            super().process_request_thread(request, client_address)
        finally:
            self._connections.release()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that hangs up is no news, and a traceback is no JSON."""


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = _DELIVERY_SECONDS

    def do_GET(self) -> None:
        endpoints, path = self.server.endpoints, self.path.partition("?")[0]
        if path == "/metrics":
            self._answer(200, generate_latest(metrics.REGISTRY).decode(), CONTENT_TYPE_LATEST)
        elif check := {"/healthz": endpoints.why_unhealthy, "/readyz": endpoints.why_unready}.get(path):
            trouble = check()
            self._answer(503 if trouble else 200, f"{trouble or 'ok'}\n")
        else:
            self._answer(404, "not found\n")

    def do_POST(self) -> None:
        if self.path.partition("?")[0] != WEBHOOK_PATH:
            return self._answer(404, f"webhooks go to {WEBHOOK_PATH}\n")
        code, text = self._take_delivery()
        metrics.WEBHOOKS.labels(code).inc()
        log("info" if code < 400 else "warning", "webhook", code=code, result=text)
        return self._answer(code, f"{text}\n")

    def _take_delivery(self) -> tuple[int, str]:
        endpoints = self.server.endpoints
        headers = {name.lower(): value for name, value in self.headers.items()}
        length = headers.get("content-length", "")
        if not endpoints.webhook_secret:
            return 403, "no webhook secret is configured"
        if not (length.isascii() and length.isdigit() and len(length) < 20):
            return 411, "the length is required"
        if int(length) > endpoints.webhook_bytes:
            return 413, f"the body exceeds {endpoints.webhook_bytes} bytes"
        if not self.server.deliveries.acquire(timeout=_DELIVERY_SECONDS):
            return 503, "too many deliveries at once"
        try:
            body = self._read(int(length))
            if not webhooks.is_authentic(headers, body, endpoints.webhook_secret):
                return 401, "the signature is wrong or missing"
            followed = endpoints.pushed(webhooks.pushed_repositories(headers, body))
        except (ValueError, TimeoutError):
            return 400, "the body is cut short, or is not the JSON of a push"
        finally:
            self.server.deliveries.release()
        return 200, "polling" if followed else "ignored: not a push to a dry repository"

    def _read(self, length: int) -> bytes:
        body, deadline = bytearray(), time.monotonic() + _DELIVERY_SECONDS
        while len(body) < length:
            if time.monotonic() > deadline or not (chunk := self.rfile.read1(min(length - len(body), 1 << 16))):
                raise TimeoutError
            body += chunk
        return bytes(body)

    def _answer(self, code: int, text: str, media: str = "text/plain; charset=utf-8") -> None:
        body = text.encode()
        self.send_response(code)
        self.send_header("Content-Type", media)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass

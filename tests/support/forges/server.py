"""Two ways to reach a mock: on loopback, or in process under the service's real host name."""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from undry.sources.web.http import Response


@dataclass
class Request:
    method: str
    origin: str
    path: str
    query: dict
    headers: dict
    body: object


@dataclass
class Service:
    """`interruptions` are answered first, one for each request."""

    answer: object
    url: str = ""
    requests: list = field(default_factory=list)
    interruptions: list = field(default_factory=list)

    def handle(self, method, url, headers, body):
        """A status, headers and bytes."""
        target, headers = urlsplit(url), {name.lower(): value for name, value in headers.items()}
        origin, query = f"{target.scheme}://{target.netloc}", dict(parse_qsl(target.query))
        self.requests.append(request := Request(method, origin, target.path, query, headers, body))
        status, headers, content = self.interruptions.pop(0) if self.interruptions else self.answer(request)
        return status, headers, content if isinstance(content, bytes) else json.dumps(content).encode()

    def request(self, method, url, *, headers, auth, json):
        """Stands in for undry's HTTP client, so that no socket is opened."""
        status, headers, content = self.handle(method, url, headers | auth, json)
        if status == 302:
            return self.request("GET", headers["location"], headers={}, auth={}, json=None)
        return Response(url, status, {name: str(value) for name, value in headers.items()}, content)


@contextlib.contextmanager
def serve(answer):
    """`answer` takes a Request, and gives a status, headers, and JSON or bytes."""
    service = Service(answer)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "null")
            status, headers, content = service.handle(self.command, service.url + self.path, self.headers, body)
            self.send_response(status)
            for name, value in {"content-type": "application/json", "content-length": len(content), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

        do_POST = do_PUT = do_PATCH = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        service.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        try:
            yield service
        finally:
            server.shutdown()

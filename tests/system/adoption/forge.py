"""The mock of GitHub and GitLab that takes comments, with GitHub's list of pull requests."""

import contextlib
import threading
from http.server import ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from tests.diff.test_comments import TOKEN, Host


class _Forge(Host):
    def do_GET(self):
        url = urlsplit(self.path)
        if url.path != "/api/v3/repos/acme/gitops/pulls" or self.headers["authorization"] != f"Bearer {TOKEN}":
            return self.answer()
        [head] = parse_qs(url.query)["head"]
        return self.send(200, [request for request in self.server.requests if request["head"]["label"] == head])


@contextlib.contextmanager
def serve_forge():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Forge) as server:
        server.comments, server.requests, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()

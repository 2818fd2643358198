import gc
import os
import socket
import socketserver
import threading

import pytest

from tests.support.repos import write_files
from undry.model.problems import UndryError
from undry.sources.web.http import Http


class Socks(socketserver.StreamRequestHandler):
    """RFC 1928, with no authentication, for one short exchange with the test's own site."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(self.server.greeting)
        if self.server.greeting == b"\5\0":
            self.rfile.read(10)
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            with socket.create_connection(("127.0.0.1", self.server.site_port)) as site:
                site.sendall(self.request.recv(1 << 16))
                site.shutdown(socket.SHUT_WR)
                self.wfile.write(b"".join(iter(lambda: site.recv(1 << 16), b"")))


@pytest.fixture
def get(monkeypatch, site):
    write_files(site.folder, {"file": "content"})
    for name in [name for name in os.environ if name.upper().endswith("_PROXY")]:
        monkeypatch.delenv(name)

    def get(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        http = Http(offline=False, largest=1000)
        try:
            return http.get(f"{site.url}/file").body.decode()
        except UndryError as error:
            return str(error)
        finally:
            http.close()

    return get


@pytest.mark.parametrize(
    "url", ["http://ci:plum@127.0.0.1:port", "socks4://ci:plum@127.0.0.1:1", "http://ci:plum@[::1"]
)
def test_unusable_proxy_variable_is_named_without_its_password(get, url):
    error = get(HTTPS_PROXY=url)
    assert "the variable HTTPS_PROXY is not a proxy URL" in error and "plum" not in error


# The HTTP library leaves its socket open after a failed handshake.
@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize(("greeting", "answer"), [(b"\5\0", "content"), (b"HTTP/1.1 400", "cannot reach")])
def test_socks_proxy_is_used(get, site, greeting, answer):
    with socketserver.TCPServer(("127.0.0.1", 0), Socks) as server:
        server.greeting, server.site_port = greeting, int(site.url.rpartition(":")[2])
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        said = get(ALL_PROXY=f"socks5://127.0.0.1:{server.server_address[1]}")
        server.shutdown()
    assert said.startswith(answer)
    gc.collect()

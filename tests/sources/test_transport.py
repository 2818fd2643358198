"""What servers and certificates really send, which Go's clients accept."""

import datetime
import gzip
import ipaddress
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.repos import write_files
from tests.support.web import serve_folder
from undry.sources import kube
from undry.sources.charts.published import chart_snapshot
from undry.sources.web.http import Tls

LABEL = {"Content-Encoding": "gzip"}


def test_an_archive_that_is_labelled_as_encoded_keeps_its_bytes_and_an_index_is_decoded(new_run, site):
    site.script["/web-1.0.0.tgz"] = [(200, LABEL, (site.folder / "web-1.0.0.tgz").read_bytes())] * 2
    site.script["/index.yaml"] = [(200, LABEL, gzip.compress((site.folder / "index.yaml").read_bytes()))]
    assert chart_snapshot(new_run(), site.url, "web", "1.0.0").tree.read("Chart.yaml")


def test_so_does_a_layer_that_a_registry_keeps_in_such_a_store(new_run, registry, site):
    real = new_run().services.charts.registry(f"oci://{registry.host}/charts/web")
    digest = real.manifest(real.resolve("1.0.0")).layers[0].digest
    site.script[f"/v2/web/blobs/{digest}"] = [(200, LABEL, layer := real.blob(digest))]
    assert new_run().services.charts.registry(f"oci://{site.host}/web").blob(digest) == layer


@pytest.fixture
def old_server(tmp_path, monkeypatch):
    """Its certificates have no key identifiers. Every Python is as strict about that as 3.13."""
    pem, dates = serialization.Encoding.PEM, (datetime.datetime(2020, 1, 1), datetime.datetime(2100, 1, 1))
    signer, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))

    def certificate(name, public_key, extension):
        names = (x509.Name.from_rfc4514_string(f"CN={it}") for it in ("authority", name))
        builder = x509.CertificateBuilder(*names, public_key, 1 + len(name), *dates).add_extension(extension, True)
        return builder.sign(signer, hashes.SHA256()).public_bytes(pem)

    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "ca.pem").write_bytes(certificate("authority", signer.public_key(), x509.BasicConstraints(True, None)))
    (tmp_path / "site.pem").write_bytes(certificate("site", key.public_key(), address) + private)
    (served := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(tmp_path / "site.pem")
    lenient = ssl.create_default_context

    def strict(*args, **options):
        (context := lenient(*args, **options)).verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict)
    write_files(tmp_path, {"site/version": '{"gitVersion": "v1.30.0-eks"}'})
    with serve_folder(tmp_path / "site", served) as server:
        yield server


def test_an_authority_that_the_caller_names_needs_no_key_identifiers(new_run, old_server, tmp_path, monkeypatch):
    authority, url = str(tmp_path / "ca.pem"), f"{old_server.url}/version"
    with kube.KubeClient(
        kube.Connection("old", {"server": old_server.url, "certificate-authority": authority}, {})
    ) as it:
        assert it.server_version() == "v1.30.0-eks"
    assert new_run().services.http.get(url, tls=Tls(ca_file=authority)).ok
    monkeypatch.setenv("SSL_CERT_FILE", authority)
    assert new_run().services.http.get(url).ok

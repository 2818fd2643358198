import datetime
import ipaddress
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.charts import repository_secret
from tests.support.repos import write_files
from tests.support.web import serve_folder
from undry.model.limits import LimitError
from undry.model.problems import InputError, MissingInputError
from undry.sources.web.files import web_file


@pytest.mark.parametrize(
    ("secret", "url", "matches"),
    [
        ("https://git.example.com/acme", "https://Git.Example.com/acme/shop.git", True),
        ("git@git.example.com:acme", "ssh://git@git.example.com/acme/shop", True),
        ("https://git.example.com", "https://git.example.com.other.example/shop", False),
        ("https://git.example.com", "https://git.example.com@other.example/shop", False),
        ("https://git.example.com", "https://git.example.com:8443/shop", False),
        ("https://git.example.com", "http://git.example.com/shop", False),
        ("https://git.example.com/acme", "https://git.example.com/acme-2/shop", False),
        ("https://git.example.com/acme", "https://git.example.com/acme/%2E%2E/shop", False),
        ("https://example.git", "https://example/shop", False),
    ],
)
def test_which_urls_a_secret_covers(new_run, home, secret, url, matches):
    write_files(home, {"secret.yaml": repository_secret(secret, "git", password="p")})
    login = new_run(repo_creds=(home / "secret.yaml",)).services.credentials.for_git(url)
    assert bool(login) == matches


@pytest.mark.parametrize(
    ("server", "url", "sent"),
    [
        (None, "https://api.github.com/repos", True),
        (None, "http://api.github.com/repos", False),
        (None, "https://github.example.com/api/v3", False),
        ("https://github.example.com", "https://github.example.com/api/v3", True),
        ("https://github.example.com", "https://api.github.com/repos", False),
    ],
)
def test_a_well_known_token_goes_to_its_own_server(new_run, monkeypatch, server, url, sent):
    monkeypatch.setenv("GITHUB_TOKEN", "the-token")
    if server:
        monkeypatch.setenv("GITHUB_SERVER_URL", server)
    assert new_run().services.credentials.token_for(url) == ("the-token" if sent else None)


@pytest.mark.parametrize("entry", ["example.com=glpat-pasted", "example.com=ghp_pasted", "pasted"])
def test_a_token_pasted_into_the_option_is_not_repeated(new_run, entry):
    with pytest.raises((InputError, MissingInputError)) as failure:
        new_run(tokens=(entry,)).services.credentials.token_for("https://example.com")
    assert "pasted" not in str(failure.value)


def test_a_malformed_token_is_not_repeated(new_run, site):
    with pytest.raises(InputError, match="malformed") as failure:
        new_run().services.http.get(site.url, auth={"authorization": "Bearer hidden\nline"})
    assert "hidden" not in str(failure.value)


def test_answers_and_redirects_are_bounded(new_run, site):
    http = new_run().services.http
    with pytest.raises(LimitError):
        http.get(f"{site.url}/index.yaml", limit=10)
    site.moved_to = site.url
    with pytest.raises(InputError, match="redirects more than"):
        http.get(f"{site.url}/index.yaml")


@pytest.fixture
def secure_site(tmp_path, published):
    """Its certificate and key are in site.pem."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    dates = datetime.datetime(2020, 1, 1), datetime.datetime(2100, 1, 1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "site.pem").write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "site.pem")
    with serve_folder(published, context) as server:
        yield server


def test_an_unknown_authority_is_refused_until_the_caller_trusts_it(new_run, secure_site, tmp_path, monkeypatch):
    with pytest.raises(MissingInputError, match="SSL_CERT_FILE"):
        web_file(new_run(), f"{secure_site.url}/index.yaml")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "site.pem"))
    assert b"entries" in web_file(new_run(), f"{secure_site.url}/index.yaml").content


def test_https_is_never_left_for_http(new_run, secure_site, site, tmp_path, home):
    repositories = {"repositories": [{"name": "a", "url": secure_site.url, "caFile": str(tmp_path / "site.pem")}]}
    write_files(home, {".config/helm/repositories.yaml": repositories})
    secure_site.moved_to = site.url
    with pytest.raises(InputError, match="not encrypted"):
        web_file(new_run(), f"{secure_site.url}/index.yaml")
    assert site.requests == []


def test_a_mapped_folder_serves_its_files_but_a_checkout_does_not(new_run, tmp_path):
    write_files(tmp_path, {"files/a/values.yaml": "mapped", "checkout/.env": "ignored", "outside": "outside"})
    places = {"https://example.com/files": tmp_path / "files", "https://example.com/repo": tmp_path / "checkout"}
    run = new_run(offline=True, repo_map=places)
    assert web_file(run, "https://example.com/files/a/values.yaml").content == b"mapped"
    with pytest.raises(InputError, match="leads outside"):
        web_file(run, "https://example.com/files/%2e%2e/outside")
    with pytest.raises(MissingInputError, match="not in the cache"):
        web_file(run, "https://example.com/repo/.env")

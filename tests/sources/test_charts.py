import json
import shutil
import tarfile
from concurrent.futures import ThreadPoolExecutor
from urllib import request

import pytest

from tests.support.charts import PASSWORD, USER, helm, publish, repository_secret, tar_of
from tests.support.labs import unique
from tests.support.repos import Executable, write_files
from tests.support.web import basic, serve_folder
from undry.golang.yaml.reader import load
from undry.model.limits import LimitError, Limits
from undry.model.problems import InputError, MissingInputError, TemporaryError
from undry.sources.charts.published import chart_snapshot


def fetched(view, url, version, chart="web"):
    return load(chart_snapshot(view, url, chart, version).tree.read("Chart.yaml"))["version"]


@pytest.mark.parametrize("wanted", ["1.2.0", "v1.2.0", "1.2", "1.x", "*", ">=1.0.0 <1.2.3", "~1.2.0", ">=2.1.0-0"])
def test_picks_the_version_that_helm_pulls(new_run, site, wanted):
    expected = load(helm("show", "chart", "web", "--repo", site.url, "--version", wanted))["version"]
    assert fetched(new_run(), site.url, wanted) == expected


@pytest.mark.parametrize(("chart", "wanted"), [("web", "1.0.0"), ("web", "<2"), ("db", "0.3.0+build.7")])
@pytest.mark.parametrize("scheme", ["", "oci://"])
def test_picks_the_version_that_helm_pulls_from_a_registry(new_run, registry, scheme, chart, wanted):
    shown = helm("show", "chart", f"oci://{registry.host}/charts/{chart}", "--plain-http", "--version", wanted)
    assert fetched(new_run(), f"{scheme}{registry.host}/charts", wanted, chart) == load(shown)["version"]


def test_the_revision_is_resolved_only_for_a_range(new_run, site):
    assert [chart_snapshot(new_run(), site.url, "web", it).revision for it in ("1.2.x", "1.2")] == ["1.2.5", "1.2"]


def test_names_the_nearest_chart_and_the_latest_version(new_run, site):
    with pytest.raises(InputError, match="did you mean 'web'"):
        fetched(new_run(), site.url, "1.0.0", "webb")
    with pytest.raises(InputError, match=r"the latest is 2\.0\.0"):
        fetched(new_run(), site.url, "9.0.0")


def test_parallel_runs_download_once(new_run, site):
    with ThreadPoolExecutor() as pool:
        assert set(pool.map(lambda run: fetched(run, site.url, "1.0.0"), [new_run() for _ in range(6)])) == {"1.0.0"}
    assert [path for path in site.paths if path != "/index.yaml"] == ["/web-1.0.0.tgz"]


def test_a_chart_that_is_replaced_under_its_version_is_fetched_again(new_run, site):
    assert fetched(new_run(), site.url, "1.0.0") == "1.0.0"
    chart = "apiVersion: v2\nname: web\nversion: 1.0.0\n"
    (site.folder / "web-1.0.0.tgz").write_bytes(tar_of({"web/Chart.yaml": chart, "web/NEWS": "replaced"}))
    helm("repo", "index", site.folder)
    assert chart_snapshot(new_run(), site.url, "web", "1.0.0").tree.read("NEWS") == b"replaced"


def test_a_range_sees_a_new_release(new_run, site):
    assert fetched(new_run(), site.url, "1.x") == "1.2.5"
    publish(site.folder, "web-1.3.0")
    assert fetched(new_run(), site.url, "1.x") == "1.3.0"


def test_offline_uses_the_cache_and_names_what_it_lacks(new_run, site):
    fetched(new_run(), site.url, "1.x")
    site.requests.clear()
    assert {fetched(new_run(offline=True), site.url, wanted) for wanted in ("1.x", "1.2", "v1.2.5")} == {"1.2.5"}
    with pytest.raises(MissingInputError, match=r"chart web 2\.0\.0 of .* is not in the cache(.|\n)*--repo-map"):
        fetched(new_run(offline=True), site.url, "2.0.0")
    assert site.requests == []


@pytest.mark.parametrize("url", ["https://charts.example.com/stable", "registry.example.com/charts"])
@pytest.mark.parametrize("indexed", [True, False])
def test_a_mapped_folder_stands_in(new_run, site, url, indexed):
    helm("repo", "index", site.folder, "--url", "https://downloads.example.com/elsewhere")
    if not indexed:
        (site.folder / "index.yaml").unlink()
    assert fetched(new_run(offline=True, repo_map={url: site.folder}), url, "1.x") == "1.2.5"


def test_the_map_that_the_offline_hint_suggests_works_for_a_registry(new_run, published):
    with pytest.raises(MissingInputError) as failure:
        fetched(new_run(offline=True), "registry.example.com/charts", "1.0.0")
    url = str(failure.value).rpartition("--repo-map ")[2].removesuffix("=PATH")
    assert fetched(new_run(offline=True, repo_map={url: published}), "registry.example.com/charts", "1.0.0") == "1.0.0"


def test_allow_repo_refuses_before_any_request(new_run, site):
    with pytest.raises(InputError, match="not an allowed repository"):
        fetched(new_run(allow_repos=("git.example.com/*",)), site.url, "1.0.0")
    assert site.requests == []
    assert fetched(new_run(allow_repos=(site.url,)), site.url, "1.0.0") == "1.0.0"


def test_a_corrupt_download_is_refused_and_not_kept(new_run, site, published):
    shutil.copy(published / "web-2.0.0.tgz", site.folder / "web-1.0.0.tgz")
    with pytest.raises(TemporaryError, match="has the digest"):
        fetched(new_run(), site.url, "1.0.0")
    shutil.copy(published / "web-1.0.0.tgz", site.folder)
    assert fetched(new_run(), site.url, "1.0.0") == "1.0.0"


@pytest.mark.parametrize(
    "fault",
    [
        pytest.param((503, {}, b""), id="unavailable"),
        pytest.param((429, {"Retry-After": "0"}, b""), id="rate-limited"),
        pytest.param((200, {"Content-Length": "999"}, b"cut"), id="cut-short"),
        pytest.param((200, {}, b"garbage"), id="corrupt"),
    ],
)
def test_a_passing_fault_is_retried(new_run, site, fault):
    site.script["/web-1.0.0.tgz"] = [fault]
    assert fetched(new_run(), site.url, "1.0.0") == "1.0.0"


def test_an_outage_is_temporary_and_waited_out_once(new_run, site):
    site.script["/index.yaml"] = [(503, {}, b"")] * 9
    run = new_run()
    for version in "1.0.0", "2.0.0":
        with pytest.raises(TemporaryError, match="HTTP 503"):
            fetched(run, site.url, version)
    assert len(site.requests) == 3


def test_a_stopped_server_fails_a_range_but_not_a_cached_version(new_run, published):
    with serve_folder(published) as site:
        fetched(new_run(), site.url, "1.x")
    assert fetched(new_run(), site.url, "1.2.5") == "1.2.5"
    with pytest.raises(TemporaryError, match="cannot reach"):
        fetched(new_run(), site.url, "1.x")


def test_a_damaged_cache_heals(new_run, site, tmp_path):
    fetched(new_run(), site.url, "1.0.0")
    next((tmp_path / "cache").rglob("map.yaml")).unlink()
    for blob in (tmp_path / "cache").rglob("blobs/*"):
        blob.write_bytes(b"rot")
    assert chart_snapshot(new_run(), site.url, "web", "1.0.0").tree.read("templates/map.yaml")


def link_to(target):
    member = tarfile.TarInfo()
    member.type, member.linkname = tarfile.SYMTYPE, target
    return member


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"web/../../escaped": "x"}, "outside its own folder"),
        ({"web/Chart.yaml": "x", "web/link": link_to("../../..")}, "leads outside"),
        ({"web/up": link_to(".."), "web/up/up": link_to("..")}, "link inside a link"),
        ({"README.md": "x"}, "not a Helm chart"),
    ],
)
def test_a_bad_archive_is_refused(new_run, tmp_path, files, complaint):
    write_files(tmp_path, {"charts/web-1.0.0.tgz": tar_of(files)})
    with pytest.raises(InputError, match=complaint):
        fetched(new_run(repo_map={"https://example.com": tmp_path / "charts"}), "https://example.com", "1.0.0")
    assert not list(tmp_path.rglob("escaped"))


def test_an_archive_may_not_unpack_beyond_the_limit(new_run, tmp_path):
    write_files(tmp_path, {"charts/web-1.0.0.tgz": tar_of({"web/Chart.yaml": "#" * 20_000})})
    run = new_run(repo_map={"https://example.com": tmp_path / "charts"}, limits=Limits(archive_bytes=10_000))
    with pytest.raises(LimitError, match="archive-bytes"):
        fetched(run, "https://example.com", "1.0.0")


@pytest.fixture
def secrets(tmp_path):
    def write(url, kind="helm", username=USER, password=PASSWORD):
        write_files(tmp_path, {"secrets.yaml": repository_secret(url, kind, username=username, password=password)})
        return {"repo_creds": (tmp_path / "secrets.yaml",)}

    return write


def test_a_private_repository_says_how_to_log_in(new_run, site, secrets):
    site.authorization = basic(USER, PASSWORD)
    for options in {}, secrets(site.url, password="wrong-password"):
        with pytest.raises(MissingInputError, match=r"HTTP 401(.|\n)*--repo-creds") as failure:
            fetched(new_run(**options), site.url, "1.0.0")
        assert "wrong-password" not in str(failure.value)


@pytest.mark.parametrize("store", ["secret", "helm", "variable"])
def test_logs_in_to_a_chart_repository(new_run, site, home, secrets, monkeypatch, store):
    site.authorization = basic(USER, PASSWORD)
    monkeypatch.setenv("CHARTS_LOGIN", f"{USER}:{PASSWORD}")
    if store == "helm":
        helm("repo", "add", "private", site.url, "--username", USER, "--password-stdin", stdin=PASSWORD, home=home)
    options = {"secret": secrets(site.url), "helm": {}, "variable": {"tokens": (f"{site.host}=CHARTS_LOGIN",)}}
    assert fetched(new_run(**options[store]), site.url, "1.0.0") == "1.0.0"


@pytest.mark.parametrize("way", ["redirect", "index"])
def test_credentials_stay_with_their_host(new_run, site, other_site, secrets, way):
    site.authorization = basic(USER, PASSWORD)
    if way == "redirect":
        site.moved_to = other_site.url
    else:
        helm("repo", "index", site.folder, "--url", other_site.url)
    assert fetched(new_run(**secrets(site.url)), site.url, "1.0.0") == "1.0.0"
    assert {header for _, header in other_site.requests} == {None}


@pytest.mark.parametrize("store", ["secret", "helm", "docker", "docker-helper"])
def test_logs_in_to_a_registry(new_run, private_registry, home, secrets, monkeypatch, store):
    host = private_registry.host
    with pytest.raises(MissingInputError, match="helm registry login"):
        fetched(new_run(), f"{host}/charts", "1.0.0")
    if store == "helm":
        helm("registry", "login", host, "--plain-http", "-u", USER, "--password-stdin", stdin=PASSWORD, home=home)
    elif store == "docker":
        write_files(home, {".docker/config.json": {"auths": {host: {"auth": basic(USER, PASSWORD)[6:]}}}})
    elif store == "docker-helper":
        answer = json.dumps({"Username": USER, "Secret": PASSWORD})
        helper = Executable(f"#!/bin/sh\ntest \"$1 $(cat)\" = 'get {host}' && echo '{answer}'\n")
        write_files(home, {".docker/config.json": {"credHelpers": {host: "test"}}, "docker-credential-test": helper})
        monkeypatch.setenv("PATH", str(home), prepend=":")
    assert fetched(new_run(**(secrets(host) if store == "secret" else {})), f"{host}/charts", "*") == "1.0.0"


@pytest.fixture
def private_org(gitea):
    return gitea.api("POST", "orgs", {"username": unique("org"), "visibility": "private"})["username"]


def test_trades_a_password_for_a_registry_token(new_run, gitea, private_org, published, secrets):
    url = f"{gitea.url.removeprefix('http://')}/{private_org}"
    login = ("--username", gitea.user, "--password", gitea.token)
    helm("push", published / "web-1.2.0.tgz", f"oci://{url}", "--plain-http", *login)
    with pytest.raises(MissingInputError):
        fetched(new_run(), url, "1.x")
    assert fetched(new_run(**secrets(url, "helm", gitea.user, gitea.token)), url, "1.x") == "1.2.0"


def test_reads_giteas_chart_repository(new_run, gitea, private_org, published, secrets):
    url, headers = f"{gitea.url}/api/packages/{private_org}/helm", {"Authorization": basic(gitea.user, gitea.token)}
    archive = (published / "web-1.2.0.tgz").read_bytes()
    upload = request.Request(f"{url}/api/charts", archive, headers | {"Content-Type": "application/gzip"})
    request.build_opener(request.ProxyHandler({})).open(upload).close()
    assert fetched(new_run(**secrets(url, "helm", gitea.user, gitea.token)), url, "1.x") == "1.2.0"

"""`undry compile`, judged by real Argo CD."""

import json

import pytest

from tests.compile.scenes import (
    EDGE,
    apps_of,
    at_url,
    documents,
    dynamic,
    every_form,
    given,
    helm_app,
    list_set,
    project,
    ref,
    shared,
    untracked,
)
from tests.support.documents import application, config_map
from tests.support.labs import unique, unique_url
from tests.support.repos import URL
from undry.golang.yaml.reader import load, load_all


@pytest.mark.parametrize("style", [(), ("--typed",)], ids=["plain", "typed"])
def test_argo_cd_accepts_the_compiled_resources_and_renders_what_undry_does(undry, repo, cluster, lab, style):
    url, prefix = unique_url(), unique() + "-"
    apps, expected = every_form(prefix=prefix)
    declared = {"dynamicParameters": [dynamic("tag", ref(".data.number")), dynamic("note", ref(".data.dollars"))]}
    edits = {
        "commonLabels": {"t": "v$ENV_TAG"},
        "commonAnnotations": {"n": "$ENV_NOTE"},
        "commonAnnotationsEnvsubst": True,
    }
    several = application(f"{prefix}several", **declared)
    several["spec"]["sources"] = [
        helm_app("x", valueFiles=["$v/values/$ENV_TAG.yaml"], valuesRef={"name": "base"})["spec"]["source"],
        {"repoURL": URL, "targetRevision": "HEAD", "ref": "v"},
        application("x", "overlay", source={"kustomize": edits})["spec"]["source"],
    ]
    template = helm_app(prefix + "set-{{n}}", valuesRef={"name": "base"}, valuesObject={"n": "{{n}} '{{q}}"})
    template["spec"]["source"]["helm"]["dynamicParameters"] = [dynamic("v", ref(".data.{{key}}"))]
    template["spec"]["destination"]["namespace"] = "shop"
    elements = [{"n": "1", "key": "comma", "q": "'"}, {"n": "2", "key": "lines", "q": "\n"}]
    stock_template = helm_app(prefix + "stock-{{n}}", valuesObject={"a": [1, {"on": "no"}]})
    stock_template["spec"]["destination"]["namespace"] = "shop"
    resources = [
        project(prefix + "p", namespaceReadOnlyAllowlist=[{"kind": "ConfigMap"}]),
        shared("base", gone=None, big=10**15, text="yes", nested={"list": [0.5]}),
        *(apps[:1] if style else apps),
        several,
        list_set(prefix + "set", elements, template),
        list_set(prefix + "stock", elements, stock_template),
    ]
    repo.git("remote", "set-url", "origin", url)
    repo.commit({"apps.yaml": at_url(resources, url), "values/0123.yaml": "gone: 1\nkept: 2"})
    lab.map(url, repo.path)
    undry("lock", *cluster(EDGE)).ok()
    ours = {name: app["objects"] for name, app in apps_of(undry("render", "-ojson").ok()).items()}
    assert given(ours[f"{prefix}listed"]) == expected[f"{prefix}listed"]

    result = undry("compile", "apps.yaml", *style)
    compiled = documents(result)
    assert not style or not any(word in result.stdout for word in ("valuesObject", "elements:"))
    lab.kubectl("create", "--dry-run=server", "--validate=strict", "-f", "-", stdin=result.stdout)
    generated = [app for it in compiled if it["kind"] == "ApplicationSet" for app in lab.generate(it)]
    stock = [it for it in compiled if it["kind"] == "Application"] + generated
    assert {app["metadata"]["name"]: untracked(lab.manifests(app)) for app in stock} == ours


def test_children_are_compiled_where_they_are_rendered_and_hydrated(undry, repo, cluster, tmp_path):
    child = helm_app("child", valuesRef={"name": "base"}, dynamicParameters=[dynamic("d", ref(".data.d"))])
    allowlist = [{"kind": "ConfigMap"}]
    kept = shared("kept") | {"metadata": {"name": "kept", "annotations": {"undry.dev/keep": "true"}}}
    children = [child, shared("base", a=1), kept, project(namespaceReadOnlyAllowlist=allowlist)]
    rules = [{"selector": {"names": ["root"]}, "branch": "env", "path": "root"}]
    repo.write({"root.yaml": application("root", "apps"), "apps/all.yaml": children})
    stock_helm = {"parameters": [{"name": "d", "value": "eu", "forceString": True}], "valuesObject": {"a": 1}}
    undry("lock", *cluster(config_map("edge", d="eu"))).ok()
    root = apps_of(undry("render", "-ojson").ok())["root"]
    rendered = root["objects"]
    assert "which Argo CD cannot compile" in root["warnings"][0]
    assert rendered[0]["spec"]["source"]["helm"] == stock_helm and len(rendered) == 4

    repo.commit({"undry.yaml": {"hydrate": {"rules": rules}}})
    remote = repo.bare(tmp_path / "remote.git")
    hydrate = ("hydrate", "--push", "--repo-map", f"{URL}={remote}")
    undry(*hydrate).ok()
    app, values, stock_project = load_all(remote.read("env", "root/manifest.yaml"))
    assert (app["spec"]["source"]["helm"], values) == (stock_helm, kept)
    assert stock_project["spec"] == project()["spec"]
    assert load(stock_project["metadata"]["annotations"]["undry.dev/spec"]) == {"namespaceReadOnlyAllowlist": allowlist}

    undry("lock", "--update", *cluster(config_map("edge", d="us"))).ok()
    repo.commit()
    repo.push(remote)
    undry(*hydrate).ok()
    assert "value: us" in remote.read("env", "root/manifest.yaml")


def test_what_is_given_is_printed_and_nothing_if_one_fails(undry, repo):
    files = {
        "boot/root.yaml": application("root", "apps"),
        "boot/project.yaml": project("boot", valuesNamespaces=["a"]),
        "apps/child.yaml": [helm_app("child", valuesRef={"name": "base"}), shared("base"), config_map("other")],
        "apps/project.yaml": project("managed"),
    }
    repo.write(files)

    def names(*args, **options):
        return [it["metadata"]["name"] for it in documents(undry("compile", *args, **options))]

    assert names() == names("boot") == ["boot", "root"]
    assert names("apps/child.yaml", "boot/root.yaml") == ["child", "other", "root"]
    assert documents(undry("compile", "-", stdin=json.dumps(files["boot/root.yaml"]))) == [files["boot/root.yaml"]]
    repo.write({"boot/bad.yaml": helm_app("bad", valuesRef={"name": "nothing"})})
    failed = undry("compile")
    assert (failed.code, failed.stdout) == (2, "") and "boot/bad.yaml:" in failed.stderr


def test_plugin_form_needs_no_values_and_renders_like_the_original(undry, repo, cluster):
    apps, expected = every_form()
    repo.write({"apps.yaml": apps})
    compiled = documents(undry("compile", "--plugin"))
    assert {it["spec"]["source"]["plugin"]["name"] for it in compiled} == {"undry"}
    repo.write({"apps.yaml": compiled})
    assert documents(undry("compile")) == compiled
    rendered = apps_of(undry("render", "-ojson", *cluster(EDGE)).ok())
    assert {name: given(app["objects"]) for name, app in rendered.items()} == expected

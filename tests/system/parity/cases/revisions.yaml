# The ConfigMap's name tells which commit was read.
files:
  app/a.yaml: {configMap: first}
  chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}\n"
  chart/templates/a.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {revision: {{ quote .Values.revision }}}}\n"
defaults:
  history:
    - {tag: v1.0.0}
    - {files: {app/a.yaml: {configMap: v1-2}}, tag: "1.2"}
    - {files: {app/a.yaml: {configMap: v1-2-5}}, tag: v1.2.5, annotated: true}
    - {files: {app/a.yaml: {configMap: v1-10-0}}, tag: v1.10.0}
    - {files: {app/a.yaml: {configMap: v2-rc}}, tag: v2.0.0-rc.1}
    - {files: {app/a.yaml: {configMap: tip}}}
    - {branch: release/next, files: {app/a.yaml: {configMap: next}}}
    - {branch: 7.x, files: {app/a.yaml: {configMap: branch-7-x}}}
    - {branch: deadbeef, files: {app/a.yaml: {configMap: branch-deadbeef}}}
cases:
  empty-means-head: {source: {path: app}}
  head: {source: {path: app, targetRevision: HEAD}}
  default-branch: {source: {path: app, targetRevision: main}}
  other-branch: {source: {path: app, targetRevision: release/next}}
  full-branch-name: {source: {path: app, targetRevision: refs/heads/release/next}}
  tag: {source: {path: app, targetRevision: v1.0.0}}
  full-tag-name: {source: {path: app, targetRevision: refs/tags/v1.2.5}}
  full-sha: {source: {path: app, targetRevision: "<sha:v1.10.0>"}}
  short-sha: {source: {path: app, targetRevision: "<short:v1.10.0>"}}
  hex-branch-beats-short-sha: {source: {path: app, targetRevision: deadbeef}}
  range-takes-highest: {source: {path: app, targetRevision: 1.*}}
  tilde-range: {source: {path: app, targetRevision: ~1.2}}
  range-skips-prereleases: {source: {path: app, targetRevision: ">=1.0.0"}}
  range-with-prereleases: {source: {path: app, targetRevision: ">=2.0.0-0"}}
  partial-version-is-a-name: {source: {path: app, targetRevision: "1.2"}}
  unmatched-range-is-a-name: {source: {path: app, targetRevision: 7.x}}
  version-is-never-a-range: {source: {path: app, targetRevision: v1}, fails: v1}
  version-needs-its-v: {source: {path: app, targetRevision: 1.0.0}, fails: 1\.0\.0}
  unmatched-range: {source: {path: app, targetRevision: ^9.0.0}, fails: 9\.0\.0}
  unknown-branch: {source: {path: app, targetRevision: nowhere}, fails: nowhere}
  git-expressions-are-not-revisions: {source: {path: app, targetRevision: main~1}, fails: main~1}
  annotated-tag-is-peeled:
    source: {path: chart, targetRevision: v1.2.5, helm: &revision {parameters: [{name: revision, value: r$ARGOCD_APP_REVISION}]}}
  short-sha-is-expanded:
    source: {path: chart, targetRevision: "<short:v1.10.0>", helm: *revision}
  short-sha-stays-short-in-sources:
    sources: [{path: chart, targetRevision: "<short:v1.10.0>", helm: *revision}]
  range-in-another-repository:
    history: []
    repos:
      other:
        files: {app/a.yaml: {configMap: other-1}}
        history: [{tag: v0.1.0}, {files: {app/a.yaml: {configMap: other-2}}, tag: v0.2.0}]
    source: {repoURL: "<url:other>", path: app, targetRevision: 0.1.*}
  submodule:
    history: []
    repos: {other: {submodule: vendor/other, files: {app/b.yaml: {configMap: vendored}}}}
    source: {path: vendor/other/app}
  star: {source: {path: app, targetRevision: "*"}}
  alternatives: {source: {path: app, targetRevision: "1.0.x || >=1.2.1, <1.3"}}
  unknown-short-sha: {source: {path: app, targetRevision: ABCDEF0}, fails: ABCDEF0}
  remote-tracking-name: {source: {path: app, targetRevision: origin/main}, fails: origin/main}

--- # Argo CD's answers, written by `python -m tests.system.parity.record`
{
"empty-means-head": {"question": "b6166da024", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "tip"}}]},
"head": {"question": "f295a5906c", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "tip"}}]},
"default-branch": {"question": "ec0543db1d", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "tip"}}]},
"other-branch": {"question": "04bb186225", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "next"}}]},
"full-branch-name": {"question": "d4e8dc455f", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "next"}}]},
"tag": {"question": "b7d16ef63a", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "first"}}]},
"full-tag-name": {"question": "2e7b480430", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "v1-2-5"}}]},
"full-sha": {"question": "21aa78f45e", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "v1-10-0"}}]},
"short-sha": {"question": "adf83c0f56", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "v1-10-0"}}]},
"hex-branch-beats-short-sha": {"question": "e4eb53ac4b", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "branch-deadbeef"}}]},
"range-takes-highest": {"question": "144c8bcad8", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "v1-10-0"}}]},
"tilde-range": {"question": "82fb4d91c3", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "v1-2-5"}}]},
"range-skips-prereleases": {"question": "dc39862a37", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "v1-10-0"}}]},
"range-with-prereleases": {"question": "774e5dfb59", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "v2-rc"}}]},
"partial-version-is-a-name": {"question": "6c38f65887", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "v1-2"}}]},
"unmatched-range-is-a-name": {"question": "de38ae4878", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "branch-7-x"}}]},
"version-is-never-a-range": {"question": "c7c1bbb54d", "error":
  "unable to resolve 'v1' to a commit SHA"},
"version-needs-its-v": {"question": "6d51bf9b10", "error":
  "unable to resolve '1.0.0' to a commit SHA"},
"unmatched-range": {"question": "9759daa618", "error":
  "unable to resolve '^9.0.0' to a commit SHA"},
"unknown-branch": {"question": "cf1ca91263", "error":
  "unable to resolve 'nowhere' to a commit SHA"},
"git-expressions-are-not-revisions": {"question": "4b007b9ef2", "error":
  "unable to resolve 'main~1' to a commit SHA"},
"annotated-tag-is-peeled": {"question": "e2369f0cec", "objects": [
  {"apiVersion": "v1", "data": {"revision": "r72d6435e2c2e529227b1119307060d5cd50477d7"}, "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"short-sha-is-expanded": {"question": "c9e8745acb", "objects": [
  {"apiVersion": "v1", "data": {"revision": "r512ddbf802667a789acdf560a146a9f7bfb009de"}, "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"short-sha-stays-short-in-sources": {"question": "cb94ad6567", "objects": [
  {"apiVersion": "v1", "data": {"revision": "r512ddbf8"}, "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"range-in-another-repository": {"question": "cc11a7274f", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "other-1"}}]},
"submodule": {"question": "495bf9688c", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "vendored"}}]},
"star": {"question": "30d29d9bfc", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "v1-10-0"}}]},
"alternatives": {"question": "05406ce668", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "v1-2-5"}}]},
"unknown-short-sha": {"question": "e05afd388a", "error":
  "failed to initialize repository resources: Failed to checkout revision ABCDEF0: `git fetch origin ABCDEF0 --tags --force --prune` failed exit status 128: fatal: couldn't find remote ref ABCDEF0"},
"remote-tracking-name": {"question": "e4ebcade12", "error":
  "unable to resolve 'origin/main' to a commit SHA"}
}

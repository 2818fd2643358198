files:
  app/a.yaml: {configMap: a}
cases:
  only-known-extensions:
    files: {app/b.yml: {configMap: b}, app/c.json: {configMap: c}, app/d.YAML: {configMap: d}, app/e.txt: {configMap: e}, app/.f.yaml: {configMap: f}, app/sub/g.yaml: {configMap: g}}
    source: {path: app}
  depth-first-by-name:
    files: &tree {app/B.yaml: {configMap: upper-b}, app/a/z.yaml: {configMap: a-z}, app/a-b.yaml: {configMap: a-b}, app/.hidden/h.yaml: {configMap: hidden}, app/a/deep/c.json: {configMap: deep}}
    source: {path: app, directory: {recurse: true}}
  star-crosses-slashes: {files: *tree, source: {path: app, directory: {recurse: true, include: a*.json}}}
  include-needs-recurse: {files: *tree, source: {path: app, directory: {include: "{a/*,B.yaml}"}}}
  exclude-wins: {files: *tree, source: {path: app, directory: {recurse: true, include: "a*", exclude: "{a/deep/*,a-?.yaml}"}}}
  malformed-include-matches-nothing: {source: {path: app, directory: {include: "[a"}}, warns: malformed}
  malformed-exclude-matches-nothing: {source: {path: app, directory: {exclude: "[a"}}}
  skip-marker:
    files: {app/b.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: b}} # +argocd:skip-file-rendering\n"}
    source: {path: app}
  other-yaml-is-ignored:
    files: {app/values.yaml: "replicas: 1\n", app/broken.yaml: "a: [\n", app/list.yaml: "- 1\n", app/text.yaml: "words\n"}
    source: {path: app}
  bad-first-document-hides-the-file:
    files: {app/b.yaml: "a: 1\n---\nkind: ConfigMap\nmetadata: {name: hidden}\n"}
    source: {path: app}
  bad-later-document:
    files: {app/b.yaml: "kind: ConfigMap\n---\na: 1\n"}
    source: {path: app}
    fails: b\.yaml
  bad-file-that-looks-like-a-manifest:
    files: {app/b.yaml: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: [\n"}
    source: {path: app}
    fails: b\.yaml
  json-holds-one-object:
    files: {app/b.json: '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}} {"kind": "ConfigMap"}'}
    source: {path: app}
    fails: b\.json
  json-array: {files: {app/b.json: "[1]"}, source: {path: app}, fails: b\.json}
  broken-json: {files: {app/b.json: "{oops"}, source: {path: app}, fails: b\.json}
  empty-json: {files: {app/b.json: ""}, source: {path: app}, fails: b\.json}
  kindless-json: {files: {app/package.json: '{"name": "x"}'}, source: {path: app}, fails: (?i)kind}
  too-much-text:
    files: {app/big.yaml: {text: "# 4567890\n", repeat: 1000000}}
    source: {path: app}
    fails: (?i)size|10 ?M
  excluded-text-does-not-count:
    files: {app/big.yaml: {text: "# 4567890\n", repeat: 1000000}}
    source: {path: app, directory: {exclude: big.yaml}}
  symlinks:
    files:
      shared/b.txt: {configMap: linked}
      shared/c.yaml: {configMap: in-linked-folder}
      app/b.yaml: {symlink: ../shared/b.txt}
      app/dangling.yaml: {symlink: absent.yaml}
      app/folder: {symlink: ../shared}
      app/folder.yaml: {symlink: ../shared}
    source: {path: app, directory: {recurse: true}}
  repository-root: {source: {path: ., directory: {recurse: true}}}
  no-manifests: {files: {docs/README.md: "Hello\n"}, source: {path: docs}}
  folder-named-like-a-manifest:
    files: {app/b.yaml/c.yaml: {configMap: c}, app/skip/d.yaml: {configMap: d}}
    source: {path: app/, directory: {recurse: true, exclude: skip/**}}
  excluding-a-folder-needs-a-star: {files: {app/skip/d.yaml: {configMap: d}}, source: {path: app, directory: {recurse: true, exclude: skip}}}
  excluded-symlink:
    files: {app/link.yaml: {symlink: a.yaml}}
    source: {path: app, directory: {exclude: link.yaml}}
  included-symlink:
    files: {app/link.yaml: {symlink: a.yaml}}
    source: {path: app, directory: {include: link.yaml}}
  helm-template-in-a-plain-folder:
    files: {app/b.yaml: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Values.name }}\n"}
    source: {path: app}
    fails: b\.yaml

--- # Argo CD's answers, written by `python -m tests.system.parity.record`
{
"only-known-extensions": {"question": "4770747166", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "f"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}}]},
"depth-first-by-name": {"question": "34044c32e5", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "hidden"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "upper-b"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "deep"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a-z"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a-b"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"star-crosses-slashes": {"question": "d3f326de76", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "deep"}}]},
"include-needs-recurse": {"question": "ba908e79fc", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "upper-b"}}]},
"exclude-wins": {"question": "3bb86e79c2", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a-z"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"malformed-include-matches-nothing": {"question": "fce1d7301e", "objects": []},
"malformed-exclude-matches-nothing": {"question": "71a1f17de8", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"skip-marker": {"question": "637bd51c4b", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"other-yaml-is-ignored": {"question": "9ac3bc9f02", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"bad-first-document-hides-the-file": {"question": "b08577114a", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"bad-later-document": {"question": "6fb02e8e27", "error":
  "Failed to unmarshal \"b.yaml\": failed to unmarshal manifest: error unmarshaling JSON: while decoding JSON: Object 'Kind' is missing in '{\"a\":1}'"},
"bad-file-that-looks-like-a-manifest": {"question": "526b1ea487", "error":
  "Failed to unmarshal \"b.yaml\": failed to unmarshal manifest: error converting YAML to JSON: yaml: line 3: did not find expected node content"},
"json-holds-one-object": {"question": "0bceea6866", "error":
  "Found multiple objects in \"b.json\". Only single objects are allowed in JSON files."},
"json-array": {"question": "009c7c5673", "error":
  "Failed to unmarshal \"b.json\": json: cannot unmarshal array into Go value of type map[string]interface {}"},
"broken-json": {"question": "c2f919d2bc", "error":
  "Failed to unmarshal \"b.json\": invalid character 'o' looking for beginning of object key string"},
"empty-json": {"question": "55a833189d", "error":
  "Failed to unmarshal \"b.json\": EOF"},
"kindless-json": {"question": "84b8e46633", "error":
  "error unmarshaling manifest into unstructured: Object 'Kind' is missing in '{\"metadata\":{\"annotations\":{\"argocd.argoproj.io/tracking-id\":\"kindless-json:/:target/\"}},\"name\":\"x\"}'"},
"too-much-text": {"question": "bbf3393d5f", "error":
  "failed to get potentially valid manifests: exceeded max combined manifest file size"},
"excluded-text-does-not-count": {"question": "24ecf44cdf", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"symlinks": {"question": "6b3cc1dc8a", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "linked"}}]},
"repository-root": {"question": "30bacb3ff0", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"no-manifests": {"question": "0379a12a40", "objects": []},
"folder-named-like-a-manifest": {"question": "1e469a6118", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}}]},
"excluding-a-folder-needs-a-star": {"question": "916f6a2edd", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "d"}}]},
"excluded-symlink": {"question": "05ead626a7", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"included-symlink": {"question": "8c4f52b6b7", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"helm-template-in-a-plain-folder": {"question": "e3771d3a0e", "error":
  "Failed to unmarshal \"b.yaml\": failed to unmarshal manifest: error converting YAML to JSON: yaml: invalid map key: map[interface {}]interface {}{\".Values.name\":interface {}(nil)}"}
}

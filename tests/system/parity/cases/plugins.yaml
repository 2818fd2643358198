# `show` prints a ConfigMap named after its first argument, with what it reads as one value.
files:
  show: |
    printf 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata:\n  text: |\n' "$1"
    { echo .; cat; echo; } | sed 's/^/    /'
  app/input.txt: "text\n"
defaults:
  source: {path: app, plugin: {name: one}}
cases:
  variables:
    plugins: {one: {generate: "env | grep -E '^(ARGOCD_(APP|ENV)_|PARAM_|KUBE_VERSION)' | sort | sh ../show env"}}
    args: [--kube-version=1.34.3]
    source:
      path: app
      targetRevision: main
      plugin:
        name: one
        env:
          - {name: A, value: $ARGOCD_APP_NAME on $KUBE_VERSION}
          - {name: B, value: "$A and $ARGOCD_ENV_A cost $$5"}
          - {name: TWICE, value: first}
          - {name: TWICE, value: second}
          - {name: EMPTY, value: ""}
        parameters:
          - {name: text, string: "<a & b> $ARGOCD_APP_NAME é"}
          - {name: blank, string: ""}
          - {name: zones, array: [a, b]}
          - {name: no-zones, array: []}
          - {name: some.map, map: {z: "1", a-b: "2"}}
          - {name: no-map, map: {}}
          - {name: all, string: s, array: [a], map: {k: v}}
          - {name: bare}
          - {name: größe, string: big}
  apis-of-the-cluster:
    plugins: {one: {generate: "echo $KUBE_API_VERSIONS | tr , '\\n' | sh ../show apis"}}
    args: [--kube-version=1.34.3]
  discovered-without-a-block:
    plugins: {one: {discover: {fileName: "*.txt"}, generate: "env | grep -c ^ARGOCD_APP_PARAMETERS | sh ../show one"}}
    source: {path: app}
  git-history:
    history: [{tag: v1.0.0, annotated: true}, {files: {app/input.txt: "later\n"}}, {branch: other, files: {more: "x\n"}}]
    plugins:
      one:
        generate: |
          { git rev-parse HEAD; git describe --tags; git log --format=%s; git status --short; git rev-parse --show-prefix
            git rev-parse --abbrev-ref HEAD; git remote get-url origin; git rev-parse origin/other; } | sh ../show git
  git-at-an-older-revision:
    history: [{tag: v1.0.0}, {files: {app/input.txt: "later\n"}}]
    plugins: {one: {generate: "{ git rev-parse HEAD; git status --short; cat input.txt; } | sh ../show git"}}
    source: {path: app, targetRevision: v1.0.0, plugin: {name: one}}
  git-in-discovery:
    plugins: {one: {discover: {find: {command: [git, ls-files, "*.txt"]}}, generate: "sh ../show one </dev/null"}}
    source: {path: app}
  init-comes-first-and-is-not-read:
    plugins: {one: {init: "echo made > made.txt; echo noise", generate: "echo noise >&2; sh ../show made < made.txt"}}
  discovery-leaves-no-files:
    plugins: {one: {discover: {find: {command: [sh, -c, "touch left; echo yes"]}}, generate: "ls | sh ../show ls"}}
  failed-init: {plugins: {one: {init: "exit 3", generate: "true"}}, fails: init}
  failed-generate: {plugins: {one: {generate: "sh ../show one </dev/null; exit 3"}}, fails: generate}
  no-output: {plugins: {one: {generate: "true"}}}
  last-newline:
    files: {app/out.txt: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  text: |+\n    one\n\n\n"}
    plugins: {one: {generate: cat out.txt}}
  last-newline-of-a-plain-block:
    files: {app/out.txt: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  text: |\n    one\n"}
    plugins: {one: {generate: cat out.txt}}
  json-stream-with-numbers:
    files:
      app/out.txt: |
        {"apiVersion": "example.com/v1", "kind": "A", "metadata": {"name": "a"}, "n": [1.0, 1e3, 9007199254740993, 1.50]}
        {"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}]}
    plugins: {one: {generate: cat out.txt}}
  first-in-socket-order:
    plugins:
      a: {discover: {fileName: input.txt}, generate: "sh ../show a </dev/null"}
      a-b: {discover: {fileName: input.txt}, generate: "sh ../show a-b </dev/null"}
    source: {path: app}
  discovery-beats-a-chart:
    files: {app/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}\n"}
    plugins: {one: {discover: {find: {glob: "**/Chart.yaml"}}, generate: "sh ../show one </dev/null"}}
    source: {path: app}
  file-name-is-the-only-rule:
    files: {app/a.yaml: {configMap: plain}}
    plugins: {one: {discover: {fileName: absent, find: {glob: "*.txt"}}, generate: "sh ../show one </dev/null"}}
    source: {path: app}
  failed-discovery-claims-nothing:
    files: {app/a.yaml: {configMap: plain}}
    plugins: {one: {discover: {find: {command: [sh, -c, "echo yes; exit 1"]}}, generate: "sh ../show one </dev/null"}}
    source: {path: app}
  definition-that-is-not-installed:
    files:
      app/a.yaml: {configMap: plain}
      docs/plugin.yaml: |
        apiVersion: argoproj.io/v1alpha1
        kind: ConfigManagementPlugin
        metadata: {name: example}
        spec: {discover: {fileName: "*.txt"}, generate: {command: [sh, ../show, example]}}
    source: {path: app}
  named-plugin-must-match: {plugins: {one: {discover: {fileName: absent}, generate: "true"}}, fails: does not support}
  unnamed-needs-a-rule:
    plugins: {one: {generate: "true"}}
    source: {path: app, plugin: {env: [{name: A, value: b}]}}
    fails: supports this source
  versioned-name:
    plugins: {one: {version: v2, generate: "sh ../show one </dev/null"}}
    source: {path: app, plugin: {name: one-v2}}
  version-is-part-of-the-name: {plugins: {one: {version: v2, generate: "true"}}, fails: not defined}
  path-is-a-symlink:
    files: {envs/prod: {symlink: ../app}}
    plugins: {one: {generate: "{ echo $ARGOCD_APP_SOURCE_PATH; ls . ..; } | sh ../show one"}}
    source: {path: envs/prod, plugin: {name: one}}

--- # Argo CD's answers, written by `python -m tests.system.parity.record`
{
"variables": {"question": "8307b6eb19", "objects": [
  {"apiVersion": "v1", "data": {"text": ".\nARGOCD_APP_NAME=variables\nARGOCD_APP_NAMESPACE=target\nARGOCD_APP_PARAMETERS=[{\"name\":\"text\",\"string\":\"\\u003ca \\u0026 b\\u003e $ARGOCD_APP_NAME \u00e9\"},{\"name\":\"blank\",\"string\":\"\"},{\"array\":[\"a\",\"b\"],\"name\":\"zones\"},{\"array\":[],\"name\":\"no-zones\"},{\"map\":{\"a-b\":\"2\",\"z\":\"1\"},\"name\":\"some.map\"},{\"map\":{},\"name\":\"no-map\"},{\"array\":[\"a\"],\"map\":{\"k\":\"v\"},\"name\":\"all\",\"string\":\"s\"},{\"name\":\"bare\"},{\"name\":\"gr\u00f6\u00dfe\",\"string\":\"big\"}]\nARGOCD_APP_PROJECT_NAME=default\nARGOCD_APP_REVISION=8ee053c196a0bbc1d00412bdea89515b2d81a6e6\nARGOCD_APP_REVISION_SHORT=8ee053c\nARGOCD_APP_REVISION_SHORT_8=8ee053c1\nARGOCD_APP_SOURCE_PATH=app\nARGOCD_APP_SOURCE_REPO_URL=https://git.example.com/8307b6eb19/repo.git\nARGOCD_APP_SOURCE_TARGET_REVISION=main\nARGOCD_ENV_A=variables on 1.34.3\nARGOCD_ENV_B= and  cost $5\nARGOCD_ENV_EMPTY=\nARGOCD_ENV_TWICE=second\nKUBE_VERSION=1.34.3\nPARAM_ALL=s\nPARAM_ALL_0=a\nPARAM_ALL_K=v\nPARAM_BLANK=\nPARAM_GR__E=big\nPARAM_SOME_MAP_A_B=2\nPARAM_SOME_MAP_Z=1\nPARAM_TEXT=<a & b> $ARGOCD_APP_NAME \u00e9\nPARAM_ZONES_0=a\nPARAM_ZONES_1=b\n"}, "kind": "ConfigMap", "metadata": {"name": "env"}}]},
"apis-of-the-cluster": {"question": "dea8e466d3", "objects": [
  {"apiVersion": "v1", "data": {"text": ".\nadmissionregistration.k8s.io/v1\nadmissionregistration.k8s.io/v1/MutatingWebhookConfiguration\nadmissionregistration.k8s.io/v1/ValidatingAdmissionPolicy\nadmissionregistration.k8s.io/v1/ValidatingAdmissionPolicyBinding\nadmissionregistration.k8s.io/v1/ValidatingWebhookConfiguration\napiextensions.k8s.io/v1\napiextensions.k8s.io/v1/CustomResourceDefinition\napiregistration.k8s.io/v1\napiregistration.k8s.io/v1/APIService\napps/v1\napps/v1/ControllerRevision\napps/v1/DaemonSet\napps/v1/Deployment\napps/v1/ReplicaSet\napps/v1/StatefulSet\nargoproj.io/v1alpha1\nargoproj.io/v1alpha1/AppProject\nargoproj.io/v1alpha1/Application\nargoproj.io/v1alpha1/ApplicationSet\nautoscaling/v1\nautoscaling/v1/HorizontalPodAutoscaler\nautoscaling/v2\nautoscaling/v2/HorizontalPodAutoscaler\nbatch/v1\nbatch/v1/CronJob\nbatch/v1/Job\ncertificates.k8s.io/v1\ncertificates.k8s.io/v1/CertificateSigningRequest\ncoordination.k8s.io/v1\ncoordination.k8s.io/v1/Lease\ndiscovery.k8s.io/v1\ndiscovery.k8s.io/v1/EndpointSlice\nevents.k8s.io/v1\nevents.k8s.io/v1/Event\nflowcontrol.apiserver.k8s.io/v1\nflowcontrol.apiserver.k8s.io/v1/FlowSchema\nflowcontrol.apiserver.k8s.io/v1/PriorityLevelConfiguration\nnetworking.k8s.io/v1\nnetworking.k8s.io/v1/IPAddress\nnetworking.k8s.io/v1/Ingress\nnetworking.k8s.io/v1/IngressClass\nnetworking.k8s.io/v1/NetworkPolicy\nnetworking.k8s.io/v1/ServiceCIDR\nnode.k8s.io/v1\nnode.k8s.io/v1/RuntimeClass\npolicy/v1\npolicy/v1/PodDisruptionBudget\nrbac.authorization.k8s.io/v1\nrbac.authorization.k8s.io/v1/ClusterRole\nrbac.authorization.k8s.io/v1/ClusterRoleBinding\nrbac.authorization.k8s.io/v1/Role\nrbac.authorization.k8s.io/v1/RoleBinding\nresource.k8s.io/v1\nresource.k8s.io/v1/DeviceClass\nresource.k8s.io/v1/ResourceClaim\nresource.k8s.io/v1/ResourceClaimTemplate\nresource.k8s.io/v1/ResourceSlice\nscheduling.k8s.io/v1\nscheduling.k8s.io/v1/PriorityClass\nstorage.k8s.io/v1\nstorage.k8s.io/v1/CSIDriver\nstorage.k8s.io/v1/CSINode\nstorage.k8s.io/v1/CSIStorageCapacity\nstorage.k8s.io/v1/StorageClass\nstorage.k8s.io/v1/VolumeAttachment\nstorage.k8s.io/v1/VolumeAttributesClass\nv1\nv1/ConfigMap\nv1/Endpoints\nv1/Event\nv1/LimitRange\nv1/Namespace\nv1/Node\nv1/PersistentVolume\nv1/PersistentVolumeClaim\nv1/Pod\nv1/PodTemplate\nv1/ReplicationController\nv1/ResourceQuota\nv1/Secret\nv1/Service\nv1/ServiceAccount\n"}, "kind": "ConfigMap", "metadata": {"name": "apis"}}]},
"discovered-without-a-block": {"question": "234ea0211d", "objects": [
  {"apiVersion": "v1", "data": {"text": ".\n0\n"}, "kind": "ConfigMap", "metadata": {"name": "one"}}]},
"git-history": {"question": "55db9b8bd9", "objects": [
  {"apiVersion": "v1", "data": {"text": ".\n45f0f451b5ee472de83c37b28649e803c8ff6637\nv1.0.0-1-g45f0f45\nChange files\nInitial commit\napp/\nHEAD\nhttps://git.example.com/55db9b8bd9/repo.git\na3ee55be803311b8c185e3f0d911d0c334a1a25e\n"}, "kind": "ConfigMap", "metadata": {"name": "git"}}]},
"git-at-an-older-revision": {"question": "8eb3776ed5", "objects": [
  {"apiVersion": "v1", "data": {"text": ".\n8ee053c196a0bbc1d00412bdea89515b2d81a6e6\ntext\n"}, "kind": "ConfigMap", "metadata": {"name": "git"}}]},
"git-in-discovery": {"question": "29d7c24c9e", "objects": [
  {"apiVersion": "v1", "data": {"text": ".\n"}, "kind": "ConfigMap", "metadata": {"name": "one"}}]},
"init-comes-first-and-is-not-read": {"question": "f237a56ca0", "objects": [
  {"apiVersion": "v1", "data": {"text": ".\nmade\n"}, "kind": "ConfigMap", "metadata": {"name": "made"}}]},
"discovery-leaves-no-files": {"question": "cb2149a00b", "objects": [
  {"apiVersion": "v1", "data": {"text": ".\ninput.txt\n"}, "kind": "ConfigMap", "metadata": {"name": "ls"}}]},
"failed-init": {"question": "e9f00c05bd", "error":
  "CMP processing failed for application \"failed-init\": error generating manifests in cmp: `sh -c \"exit 3\"` failed exit status 3"},
"failed-generate": {"question": "6c70ad4955", "error":
  "CMP processing failed for application \"failed-generate\": error generating manifests in cmp: `sh -c \"sh ../show one </dev/null; exit 3\"` failed exit status 3"},
"no-output": {"question": "566cb4ccdc", "objects": []},
"last-newline": {"question": "d5ce1647b9", "objects": [
  {"apiVersion": "v1", "data": {"text": "one\n\n"}, "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"last-newline-of-a-plain-block": {"question": "093d00342e", "objects": [
  {"apiVersion": "v1", "data": {"text": "one\n"}, "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"json-stream-with-numbers": {"question": "89c39278a2", "objects": [
  {"apiVersion": "example.com/v1", "kind": "A", "metadata": {"name": "a"}, "n": [1, 1000, 9007199254740993, 1.5]},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}]},
"first-in-socket-order": {"question": "d8be697162", "objects": [
  {"apiVersion": "v1", "data": {"text": ".\n"}, "kind": "ConfigMap", "metadata": {"name": "a-b"}}]},
"discovery-beats-a-chart": {"question": "01001d581b", "objects": [
  {"apiVersion": "v1", "data": {"text": ".\n"}, "kind": "ConfigMap", "metadata": {"name": "one"}}]},
"file-name-is-the-only-rule": {"question": "8677dfaa85", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "plain"}}]},
"failed-discovery-claims-nothing": {"question": "5ed258e449", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "plain"}}]},
"definition-that-is-not-installed": {"question": "2f8aa9420f", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "plain"}}]},
"named-plugin-must-match": {"question": "520113db2a", "error":
  "CMP processing failed for application \"named-plugin-must-match\": could not find cmp-server plugin with name \"one\" supporting the given repository"},
"unnamed-needs-a-rule": {"question": "3bc88b2545", "error":
  "CMP processing failed for application \"unnamed-needs-a-rule\": could not find plugin supporting the given repository"},
"versioned-name": {"question": "070533982a", "objects": [
  {"apiVersion": "v1", "data": {"text": ".\n"}, "kind": "ConfigMap", "metadata": {"name": "one"}}]},
"version-is-part-of-the-name": {"question": "9e8efd478e", "error":
  "CMP processing failed for application \"version-is-part-of-the-name\": could not find cmp-server plugin with name \"one\" supporting the given repository: error dialing to cmp-server for plugin one.sock: error dial proxy: dial unix <lab>/p.sockets.invalid:1/one.sock: connect: no such file or directory"},
"path-is-a-symlink": {"question": "8a1e2a0f7c", "objects": [
  {"apiVersion": "v1", "data": {"text": ".\nenvs/prod\n.:\ninput.txt\n\n..:\napp\nenvs\nshow\n"}, "kind": "ConfigMap", "metadata": {"name": "one"}}]}
}

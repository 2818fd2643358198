files:
  base/kustomization.yaml: "resources: [web.yaml]\n"
  base/web.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        spec:
          containers: [{name: web, image: "nginx:1"}, {name: cache, image: "redis:7"}]
  app/kustomization.yaml: "resources: [../base]\n"
  parts/extra/kustomization.yaml: "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [a.yaml]}\n"
  parts/extra/a.yaml: {configMap: extra}
cases:
  destination-namespace-is-not-applied: {source: {path: app}}
  options-replace-the-files-own:
    files: {app/kustomization.yaml: "{resources: [../base], namePrefix: old-, nameSuffix: -old, namespace: old}\n"}
    source: {path: app, kustomize: {namePrefix: new-, nameSuffix: -new, namespace: new}}
  images:
    files: {app/kustomization.yaml: "{resources: [../base], images: [{name: nginx, newName: mirror/nginx, newTag: '0'}]}\n"}
    source:
      path: app
      kustomize: {images: ["nginx:$ARGOCD_APP_REVISION_SHORT", "redis=mirror.example.com:5000/valkey@sha256:0123456789abcdef"]}
  image-keeps-its-name-with-a-star:
    files: {app/kustomization.yaml: "{resources: [../base], images: [{name: nginx, newName: mirror/nginx}]}\n"}
    source: {path: app, kustomize: {images: ["nginx=*:1.10"]}}
  replicas: {source: {path: app, kustomize: {replicas: [{name: web, count: 0}]}}}
  replicas-as-text: {source: {path: app, kustomize: {replicas: [{name: web, count: "3"}]}}}
  replicas-not-a-number: {source: {path: app, kustomize: {replicas: [{name: web, count: many}]}}, fails: many}
  replicas-of-nothing: {source: {path: app, kustomize: {replicas: [{name: absent, count: 1}]}}, fails: absent}
  labels: {source: {path: app, kustomize: {commonLabels: {team: $ARGOCD_APP_NAMESPACE, number: "1", empty: ""}}}}
  labels-without-selector: {source: {path: app, kustomize: {commonLabels: {team: a}, labelWithoutSelector: true}}}
  labels-in-templates:
    source: {path: app, kustomize: {commonLabels: {team: a}, labelWithoutSelector: true, labelIncludeTemplates: true}}
  templates-need-without-selector:
    source: {path: app, kustomize: {commonLabels: {team: a}, labelIncludeTemplates: true}}
    fails: without-selector
  label-conflict:
    files: &owned {app/kustomization.yaml: "{resources: [../base], commonLabels: {team: old}, commonAnnotations: {note: old}}\n"}
    source: {path: app, kustomize: {commonLabels: {team: new}}}
    fails: team
  annotation-conflict: {files: *owned, source: {path: app, kustomize: {commonAnnotations: {note: new}}}, fails: note}
  forced-labels-and-annotations:
    files: *owned
    source:
      path: app
      kustomize: {commonLabels: {team: new}, forceCommonLabels: true, commonAnnotations: {note: new}, forceCommonAnnotations: true}
  annotations-are-not-substituted:
    source:
      path: app
      kustomize: {commonAnnotations: {app: $ARGOCD_APP_NAME, link: "https://example.com/a?b=c, d", quoted: '"x"'}}
  annotations-substituted-on-request:
    source: {path: app, kustomize: {commonAnnotations: {app: $ARGOCD_APP_NAME}, commonAnnotationsEnvsubst: true}}
  patches-are-appended:
    files:
      app/kustomization.yaml: |
        resources: [../base]
        patches:
          - {target: {name: web}, patch: '[{"op": "add", "path": "/spec/replicas", "value": 1}]'}
      app/pause.yaml: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {paused: true}}\n"
    source:
      path: app
      kustomize:
        patches:
          - {target: {group: apps, version: v1, kind: Deployment}, patch: '[{"op": "replace", "path": "/spec/replicas", "value": 2}]'}
          - {path: pause.yaml}
          - target: {name: web}
            options: {allowNameChange: true}
            patch: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: renamed}}"
  patches-rewrite-the-file:
    files:
      app/kustomization.yaml: |
        resources: [../base]
        configMapGenerator: [{name: settings, literals: [A=yes, "B=1.0"]}]
        commonAnnotations: {since: 2026-01-02, flag: "on"}
    source:
      path: app
      kustomize: {patches: [{target: {labelSelector: "!absent", kind: Deployment}, patch: '[{"op": "add", "path": "/spec/paused", "value": true}]'}]}
  components: {source: {path: app, kustomize: {components: [../parts/extra], namePrefix: a-}}}
  missing-component: {source: {path: app, kustomize: {components: [../parts/absent]}}, fails: absent}
  missing-component-forgiven:
    source: {path: app, kustomize: {components: [../parts/absent, ../parts/extra], ignoreMissingComponents: true}}
  all-components-missing:
    source: {path: app, kustomize: {components: [../parts/absent], ignoreMissingComponents: true}}
  generators-and-replacements:
    files:
      app/kustomization.yaml: |
        resources: [../base]
        configMapGenerator: [{name: settings, envs: [a.env], files: [motd=data/motd.txt]}]
        secretGenerator: [{name: login, literals: [user=demo]}]
        replacements: [{path: copy.yaml}]
      app/a.env: "IMAGE=nginx:2\n"
      app/data/motd.txt: "hello\n"
      app/copy.yaml: |
        source: {kind: ConfigMap, fieldPath: data.IMAGE}
        targets: [{select: {kind: Deployment}, fieldPaths: [spec.template.spec.containers.0.image]}]
    source: {path: app}
  file-above-the-kustomization:
    files: &above {app/kustomization.yaml: "resources: [../base/web.yaml]\n"}
    source: {path: app}
    fails: is not in or below
  build-options:
    settings: {kustomize.buildOptions: "--load-restrictor  LoadRestrictionsNone"}
    files: *above
    source: {path: app}
  helm-is-off-by-default:
    files: &inflated
      app/kustomization.yaml: "helmCharts: [{name: demo, releaseName: inflated}]\n"
      app/charts/demo/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}\n"
      app/charts/demo/values.yaml: "{}\n"
      app/charts/demo/templates/a.yaml: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: {{ .Release.Name }}}
        data: {version: {{ .Capabilities.KubeVersion.Version }}, widgets: {{ .Capabilities.APIVersions.Has "example.com/v1" | quote }}}
    source: {path: app}
    fails: enable-helm
  helm-gets-capabilities:
    settings: {kustomize.buildOptions: --enable-helm}
    files: *inflated
    source: {path: app, kustomize: {kubeVersion: v1.29.4-eks.1, apiVersions: [example.com/v1]}}
  unregistered-version: {source: {path: app, kustomize: {version: v4.5.7}}, fails: v4\.5\.7}
  no-kustomization: {source: {path: parts, kustomize: {namePrefix: a-}}, fails: (?i)kustomization}
  missing-resource: {files: {app/kustomization.yaml: "resources: [absent.yaml]\n"}, source: {path: app}, fails: absent\.yaml}
  every-way-to-name-a-file:
    files:
      app/kustomization.yaml: |
        bases: [../linked]
        patchesStrategicMerge: [patches/pause.yaml]
        patchesJson6902: [{target: {version: v1, group: apps, kind: Deployment, name: web}, path: patches/scale.json}]
        generators: [../generators]
        transformers: [plugins/patch.yaml]
        configurations: [plugins/fields.yaml]
        commonAnnotations: {team: a}
      linked: {symlink: base}
      app/patches/pause.yaml: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {paused: true}}\n"
      app/patches/scale.json: '[{"op": "add", "path": "/spec/replicas", "value": 2}]'
      app/patches/wait.json: '[{"op": "add", "path": "/spec/minReadySeconds", "value": 5}]'
      app/plugins/patch.yaml: "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: patches/wait.json, target: {kind: Deployment}}\n"
      app/plugins/fields.yaml: "commonAnnotations: [{kind: Deployment, path: spec/extra, create: true}]\n"
      app/motd.txt: hello
      generators/kustomization.yaml: "resources: [motd.yaml]\n"
      generators/motd.yaml: "{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: motd}, files: [motd.txt]}\n"
    source: {path: app}
  labelled-plugin-configuration:
    files:
      app/kustomization.yaml: "{resources: [../base], transformers: [../naming]}\n"
      naming/kustomization.yaml: "{resources: [prefix.yaml], commonLabels: {team: a}}\n"
      naming/prefix.yaml: "{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: p}, prefix: a-, fieldSpecs: [{path: metadata/name}]}\n"
    source: {path: app}
    # Such a folder could rewrite a built-in plugin into a program, so undry asks first.
    args: [--allow-exec]
  components-by-glob: {source: {path: app, kustomize: {components: [../parts/*]}}}
  origin-annotations:
    files: {app/kustomization.yaml: "{resources: [../base], buildMetadata: [originAnnotations, managedByLabel]}\n"}
    source: {path: app}
  patches-left-empty-in-the-file:
    files: {app/kustomization.yaml: "resources: [../base]\npatches:\n"}
    source: {path: app, kustomize: {patches: [{target: {name: web}, patch: '[{"op": "add", "path": "/spec/paused", "value": true}]'}]}}
    fails: patches
  image-from-an-override-file:
    files: {app/.argocd-source-image-from-an-override-file.yaml: "kustomize:\n  images: ['nginx:3']\n"}
    source: {path: app, kustomize: {images: ["redis:8", "nginx:2"]}}
  charts-kept-elsewhere:
    settings: {kustomize.buildOptions: --enable-helm --load-restrictor=LoadRestrictionsNone}
    files:
      app/kustomization.yaml: |
        helmGlobals: {chartHome: ../charts}
        helmCharts: [{name: demo, releaseName: a, valuesFile: ../envs/a.yaml, additionalValuesFiles: [../envs/b.yaml], includeCRDs: true}]
      charts/demo/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}\n"
      charts/demo/templates/a.yaml: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {{ toJson .Values }}\n"
      envs/a.yaml: "a: one\n"
      envs/b.yaml: "b: two\n"
    source: {path: app}
  schema-decides-how-lists-merge:
    files:
      app/kustomization.yaml: |
        resources: [widget.yaml]
        openapi: {path: schema.json}
        patches: [{patch: "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, parts: [{name: two}]}"}]
      app/widget.yaml: "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nparts: [{name: one}]\n"
      app/schema.json: |
        {"definitions": {"Widget": {
          "x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Widget"}],
          "properties": {"parts": {"type": "array", "items": {"type": "object"},
            "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}}}}}
    source: {path: app}
  env-file-names-a-variable:
    files:
      app/kustomization.yaml: "configMapGenerator: [{name: a, envs: [a.env]}]\n"
      app/a.env: "ARGOCD_APP_NAME\nPLAIN=1\n"
    source: {path: app}
  kustomization-at-the-root:
    files: {kustomization.yaml: "resources: [base]\n"}
    source: {path: ., kustomize: {components: [parts/extra], ignoreMissingComponents: true}}
  kustomization-is-a-symlink:
    files: {app/kustomization.yaml: {symlink: real.yaml}, app/real.yaml: "resources: [../base]\n"}
    source: {path: app, kustomize: {namespace: a}}
  labels-beside-existing-ones:
    files: {app/kustomization.yaml: "{resources: [../base], labels: [{pairs: {tier: web}}]}\n"}
    source: {path: app, kustomize: {commonLabels: {example.com/team: a, since: "1.10", flag: "on"}, labelWithoutSelector: true}}

--- # Argo CD's answers, written by `python -m tests.system.parity.record`
{
"destination-namespace-is-not-applied": {"question": "df85328082", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"options-replace-the-files-own": {"question": "9babf40a19", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "new-web-new", "namespace": "new"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"images": {"question": "0415c19af1", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:1281c6b", "name": "web"}, {"image": "mirror.example.com:5000/valkey@sha256:0123456789abcdef", "name": "cache"}]}}}}]},
"image-keeps-its-name-with-a-star": {"question": "0b83f2ede3", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "mirror/nginx:1.10", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"replicas": {"question": "56e1952c7b", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"replicas": 0, "selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"replicas-as-text": {"question": "c6d5f4ad91", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"replicas": 3, "selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"replicas-not-a-number": {"question": "d7589246ae", "error":
  "expected integer value for count. Received: many"},
"replicas-of-nothing": {"question": "fc612ceb85", "error":
  "`kustomize build <path to cached source>/app` failed exit status 1: Error: resource with name absent does not match a config with the following GVK [Deployment.[noVer].[noGrp] StatefulSet.[noVer].[noGrp] ReplicaSet.[noVer].[noGrp] ReplicationController.[noVer].[noGrp]]"},
"labels": {"question": "04d3a8b846", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"labels": {"empty": "", "number": "1", "team": "target"}, "name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web", "empty": "", "number": "1", "team": "target"}}, "template": {"metadata": {"labels": {"empty": "", "number": "1", "team": "target"}}, "spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"labels-without-selector": {"question": "53dc5b57c0", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"labels": {"team": "a"}, "name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"labels-in-templates": {"question": "f2be9eefd4", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"labels": {"team": "a"}, "name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"metadata": {"labels": {"team": "a"}}, "spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"templates-need-without-selector": {"question": "79b643680b", "error":
  "`kustomize edit add label --include-templates team:a` failed exit status 1: Error: --without-selector flag must be specified for --include-templates to work\nUsage:\n  kustomize edit add label [flags]\n\nExamples:\n\n\t\tadd label {labelKey1:labelValue1} {labelKey2:labelValue2}\n\nFlags:\n  -f, --force               overwrite commonLabel if it already exists\n  -h, --help                help for label\n      --include-templates   include labels in templates (requires --without-selector)\n      --without-selector    using add labels without selector option\n\nGlobal Flags:\n      --stack-trace   print a stack-trace on error"},
"label-conflict": {"question": "8ae1ba72b8", "error":
  "`kustomize edit add label team:new` failed exit status 1: Error: label team already in kustomization file. Use --force to override.\nUsage:\n  kustomize edit add label [flags]\n\nExamples:\n\n\t\tadd label {labelKey1:labelValue1} {labelKey2:labelValue2}\n\nFlags:\n  -f, --force               overwrite commonLabel if it already exists\n  -h, --help                help for label\n      --include-templates   include labels in templates (requires --without-selector)\n      --without-selector    using add labels without selector option\n\nGlobal Flags:\n      --stack-trace   print a stack-trace on error"},
"annotation-conflict": {"question": "8a15e9ee07", "error":
  "`kustomize edit add annotation note:new` failed exit status 1: Error: annotation note already in kustomization file. Use --force to override.\nUsage:\n  kustomize edit add annotation [flags]\n\nExamples:\n\n\t\tadd annotation {annotationKey1:annotationValue1} {annotationKey2:annotationValue2}\n\nFlags:\n  -f, --force   overwrite commonAnnotation if it already exists\n  -h, --help    help for annotation\n\nGlobal Flags:\n      --stack-trace   print a stack-trace on error"},
"forced-labels-and-annotations": {"question": "22dd65fb84", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"annotations": {"note": "new"}, "labels": {"team": "new"}, "name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web", "team": "new"}}, "template": {"metadata": {"annotations": {"note": "new"}, "labels": {"team": "new"}}, "spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"annotations-are-not-substituted": {"question": "fdbbf5d26e", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"annotations": {"app": "$ARGOCD_APP_NAME", "link": "https://example.com/a?b=c, d", "quoted": "x"}, "name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"metadata": {"annotations": {"app": "$ARGOCD_APP_NAME", "link": "https://example.com/a?b=c, d", "quoted": "x"}}, "spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"annotations-substituted-on-request": {"question": "50bba07580", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"annotations": {"app": "annotations-substituted-on-request"}, "name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"metadata": {"annotations": {"app": "annotations-substituted-on-request"}}, "spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"patches-are-appended": {"question": "38d0903b69", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "renamed"}, "spec": {"paused": true, "replicas": 2, "selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"patches-rewrite-the-file": {"question": "1ef8e74289", "objects": [
  {"apiVersion": "v1", "data": {"A": "yes", "B": "1.0"}, "kind": "ConfigMap", "metadata": {"annotations": {"flag": "on", "since": "2026-01-02"}, "name": "settings-5d9845557h"}},
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"annotations": {"flag": "on", "since": "2026-01-02"}, "name": "web"}, "spec": {"paused": true, "selector": {"matchLabels": {"app": "web"}}, "template": {"metadata": {"annotations": {"flag": "on", "since": "2026-01-02"}}, "spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"components": {"question": "bd67f6c19b", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a-extra"}},
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "a-web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"missing-component": {"question": "fd7156cc59", "error":
  "`kustomize edit add component ../parts/absent` failed exit status 1: Error: ../parts/absent has no match: must build at directory: not a valid directory: evalsymlink failure on '<path to cached source>/parts/absent' : lstat <path to cached source>/parts/absent: no such file or directory\nUsage:\n  kustomize edit add component [flags]\n\nExamples:\n\n\t\tadd component {filepath}\n\nFlags:\n  -h, --help   help for component\n\nGlobal Flags:\n      --stack-trace   print a stack-trace on error"},
"missing-component-forgiven": {"question": "bf13a89670", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "extra"}},
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"all-components-missing": {"question": "00e668163d", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"generators-and-replacements": {"question": "4ab752aee5", "objects": [
  {"apiVersion": "v1", "data": {"IMAGE": "nginx:2", "motd": "hello\n"}, "kind": "ConfigMap", "metadata": {"name": "settings-m45fffmmc2"}},
  {"apiVersion": "v1", "data": {"user": "++++++++"}, "kind": "Secret", "metadata": {"name": "login-62kmgbtbmd"}, "type": "Opaque"},
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:2", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"file-above-the-kustomization": {"question": "1e1e4e8315", "error":
  "`kustomize build <path to cached source>/app` failed exit status 1: Error: accumulating resources: accumulation err='accumulating resources from '../base/web.yaml': security; file '<path to cached source>/base/web.yaml' is not in or below '<path to cached source>/app'': must build at directory: '<path to cached source>/base/web.yaml': file is not directory"},
"build-options": {"question": "620a8c0c0b", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"helm-is-off-by-default": {"question": "9dc8a1b67c", "error":
  "`kustomize build <path to cached source>/app` failed exit status 1: Error: trouble configuring builtin HelmChartInflationGenerator with config: `\nname: demo\nreleaseName: inflated\n`: must specify --enable-helm"},
"helm-gets-capabilities": {"question": "2569099f41", "objects": [
  {"apiVersion": "v1", "data": {"version": "v1.29.4", "widgets": "true"}, "kind": "ConfigMap", "metadata": {"name": "inflated"}}]},
"unregistered-version": {"question": "6cc0ea5645", "error":
  "error getting kustomize binary path: kustomize version v4.5.7 is not registered"},
"no-kustomization": {"question": "09b72f3bb8", "error":
  "`kustomize edit set nameprefix -- a-` failed exit status 1: Error: Missing kustomization file 'kustomization.yaml'.\n\nUsage:\n  kustomize edit set nameprefix [flags]\n\nExamples:\n\nThe command\n  set nameprefix acme-\nwill add the field \"namePrefix: acme-\" to the kustomization file if it doesn't exist,\nand overwrite the value with \"acme-\" if the field does exist.\n\n\nFlags:\n  -h, --help   help for nameprefix\n\nGlobal Flags:\n      --stack-trace   print a stack-trace on error"},
"missing-resource": {"question": "b48a0d4f8c", "error":
  "`kustomize build <path to cached source>/app` failed exit status 1: Error: accumulating resources: accumulation err='accumulating resources from 'absent.yaml': evalsymlink failure on '<path to cached source>/app/absent.yaml' : lstat <path to cached source>/app/absent.yaml: no such file or directory': must build at directory: not a valid directory: evalsymlink failure on '<path to cached source>/app/absent.yaml' : lstat <path to cached source>/app/absent.yaml: no such file or directory"},
"every-way-to-name-a-file": {"question": "d20fb254b8", "objects": [
  {"apiVersion": "v1", "data": {"motd.txt": "hello"}, "kind": "ConfigMap", "metadata": {"annotations": {"team": "a"}, "name": "motd-569dfb4d2m"}},
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"annotations": {"team": "a"}, "name": "web"}, "spec": {"extra": {"team": "a"}, "minReadySeconds": 5, "paused": true, "replicas": 2, "selector": {"matchLabels": {"app": "web"}}, "template": {"metadata": {"annotations": {"team": "a"}}, "spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"labelled-plugin-configuration": {"question": "15e03b37af", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "a-web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"components-by-glob": {"question": "7a9cb80bfa", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "extra"}},
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"origin-annotations": {"question": "c65ace0f8a", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"annotations": {"config.kubernetes.io/origin": "path: ../base/web.yaml\n"}, "labels": {"app.kubernetes.io/managed-by": "kustomize-v5.8.1"}, "name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"patches-left-empty-in-the-file": {"question": "a4510067b0", "error":
  "expected 'patches' field in kustomization.yaml to be []any, but got <nil>"},
"image-from-an-override-file": {"question": "b9b71a3a60", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:3", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"charts-kept-elsewhere": {"question": "bef4c8b84d", "objects": [
  {"apiVersion": "v1", "data": {"a": "one", "b": "two"}, "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"schema-decides-how-lists-merge": {"question": "c50dd6b283", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, "parts": [{"name": "two"}, {"name": "one"}]}]},
"env-file-names-a-variable": {"question": "04851e96d6", "objects": [
  {"apiVersion": "v1", "data": {"ARGOCD_APP_NAME": "", "PLAIN": "1"}, "kind": "ConfigMap", "metadata": {"name": "a-8d97hfbk9t"}}]},
"kustomization-at-the-root": {"question": "03f6f3ad97", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "extra"}},
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"kustomization-is-a-symlink": {"question": "3db7081f58", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web", "namespace": "a"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]},
"labels-beside-existing-ones": {"question": "7546471b47", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"labels": {"example.com/team": "a", "flag": "on", "since": "1.10", "tier": "web"}, "name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": {"containers": [{"image": "nginx:1", "name": "web"}, {"image": "redis:7", "name": "cache"}]}}}}]}
}

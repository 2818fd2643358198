# The seeds of test_mutations.py, by file name.
apps/helm.yaml:
  apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata:
    name: shop
    namespace: argocd
    labels: {env: prod}
    annotations: {argocd.argoproj.io/sync-wave: "1", argocd.argoproj.io/manifest-generate-paths: .}
    finalizers: [resources-finalizer.argocd.argoproj.io]
  spec:
    project: shop
    destination: &destination {server: "https://kubernetes.default.svc", namespace: shop}
    syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true], retry: {limit: 3}}
    ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas], jqPathExpressions: [.spec]}]
    sources:
      - {repoURL: &url "https://git.example.com/acme/gitops.git", targetRevision: main, ref: values}
      - repoURL: *url
        targetRevision: HEAD
        path: chart
        helm:
          releaseName: shop
          valueFiles: [$values/chart/prod.yaml, "pro*.yaml"]
          values: "colour: blue"
          parameters: [{name: image.tag, value: $ARGOCD_APP_REVISION, forceString: true}]
          fileParameters: [{name: config, path: prod.yaml}]
          kubeVersion: "1.33"
          apiVersions: [example.com/v1]
          valuesRef: {name: shared}
apps/overlay.yaml:
  apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: edge, namespace: argocd, labels: {env: dev}}
  spec:
    project: shop
    destination: {name: eu, namespace: shop}
    source:
      repoURL: *url
      path: overlay
      kustomize:
        images: ["web=web:2"]
        patches: [{target: {kind: ConfigMap}, patch: '[{"op": "add", "path": "/data/b", "value": "c"}]'}]
apps/hydrated.yaml:
  apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: plain, namespace: argocd, annotations: {undry.dev/spec: "dynamicParameters: []"}}
  spec:
    project: shop
    destination: *destination
    sourceHydrator:
      drySource:
        repoURL: *url
        targetRevision: HEAD
        path: plain
        directory: {recurse: true, include: "*.{yaml,json}", exclude: "old/*", jsonnet: {extVars: [{name: a, value: b}]}}
      syncSource: {targetBranch: env/prod, path: plain}
      hydrateTo: {targetBranch: env/prod-next}
apps/matrix.yaml:
  apiVersion: argoproj.io/v1alpha1
  kind: ApplicationSet
  metadata: {name: matrix, namespace: argocd}
  spec:
    goTemplate: true
    goTemplateOptions: [missingkey=error]
    syncPolicy: {preserveResourcesOnDeletion: true}
    generators:
      - matrix:
          generators:
            - git: {repoURL: *url, revision: HEAD, files: [{path: "clusters/*/config.json"}], pathParamPrefix: at}
            - clusters:
                selector: {matchExpressions: [{key: region, operator: In, values: ["{{ .name }}"]}]}
                values: {tier: "{{ .nameNormalized }}"}
        selector: {matchLabels: {name: eu}}
    template:
      metadata: {name: "matrix-{{ .name | lower }}", labels: {env: "{{ .values.tier }}"}}
      spec:
        project: shop
        destination: {server: "{{ .server }}", namespace: shop}
        source: {repoURL: *url, targetRevision: HEAD, path: plain}
    templatePatch: "spec: {revisionHistoryLimit: {{ .replicas }}}"
apps/merge.yaml:
  apiVersion: argoproj.io/v1alpha1
  kind: ApplicationSet
  metadata: {name: merge, namespace: argocd}
  spec:
    generators:
      - merge:
          mergeKeys: [path.basename]
          generators:
            - git: {repoURL: *url, revision: HEAD, directories: [{path: "clusters/*"}, {path: old, exclude: true}]}
            - list: {elements: [{path.basename: eu, values: {size: large}}], template: {metadata: {}, spec: {}}}
    template:
      metadata: {name: "merge-{{path.basename}}", labels: {env: dev}}
      spec: {project: shop, destination: *destination, source: {repoURL: *url, path: plain}}
apps/typed.yaml:
  apiVersion: argoproj.io/v1alpha1
  kind: ApplicationSet
  metadata: {name: typed, namespace: argocd, annotations: {undry.dev/expressions: "true"}}
  spec:
    goTemplate: true
    generators:
      - list: {elements: [{name: a, prune: true}], elementsYaml: "[{name: b, prune: false}]"}
    template:
      metadata: {name: "typed-{{ .name }}", labels: {env: dev}}
      spec:
        project: shop
        destination: *destination
        source: {repoURL: *url, path: plain}
        syncPolicy: {automated: {prune: "${{ .prune }}"}}
project.yaml:
  apiVersion: argoproj.io/v1alpha1
  kind: AppProject
  metadata: {name: shop, namespace: argocd}
  spec:
    sourceRepos: ["https://git.example.com/*", "!https://git.example.com/old"]
    destinations: [{server: "*", namespace: "shop*"}]
    clusterResourceWhitelist: [{group: "", kind: Namespace}]
    namespaceResourceBlacklist: [{group: "", kind: Secret}]
values.yaml:
  apiVersion: undry.dev/v1alpha1
  kind: ApplicationValues
  metadata: {name: shared, namespace: argocd}
  spec: {values: {replicas: 3}}
argocd-cm.yaml:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: argocd-cm, namespace: argocd}
  data:
    kustomize.buildOptions: --enable-helm
    application.resourceTrackingMethod: label
    resource.exclusions: '[{apiGroups: ["*"], kinds: [Event], clusters: ["*"]}]'
    globalProjects: "[{projectName: shop, labelSelector: {matchLabels: {a: b}}}]"
overlay/kustomization.yaml:
  resources: [map.yaml, ../base]
  namePrefix: eu-
  labels: [{pairs: {team: shop}}]
  configMapGenerator: [{name: settings, envs: [settings.env], files: [all=settings.env], literals: [c=d]}]
  secretGenerator: [{name: login, literals: [password=long-enough]}]
  patches: [{path: map.yaml, target: {kind: ConfigMap, name: web}}]
  transformers: ["apiVersion: builtin\nkind: PrefixTransformer\nmetadata: {name: a}\nprefix: a-\nfieldSpecs: []\n"]
base/kustomization.yaml:
  helmGlobals: {chartHome: ..}
  resources: [deployment.yaml]
base/deployment.yaml:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, annotations: {argocd.argoproj.io/hook: PreSync}}
  spec:
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: web, image: "web:1", ports: [{containerPort: 80}]}]}
undry.yaml:
  version: 1
  argocdVersion: "3.4"
  namespace: argocd
  tools: {kustomize: "5.8"}
  roots: ["apps/*.yaml", project.yaml, values.yaml]
  settings: [argocd-cm.yaml]
  urls: ["git@git.example.com:acme/mirror.git"]
  ignore: ["tests/**"]
  clusters: [{name: eu, server: "https://eu.example.com", labels: {region: eu}, kubeVersion: "1.33"}]
  generators: {results: [{applicationSet: "pr-*", file: results.yaml, generator: pullRequest}]}
  hydrate:
    allowVarying: ["old-*"]
    rules: [{selector: {labels: env=staging, names: ["*"]}, branch: "env/{{ .labels.env }}", path: "{{ .name }}"}]
  diff: {ignore: [{name: versions, kind: "*", labels: [helm.sh/chart], jsonPointers: [/spec/replicas]}]}
  check: {rules: {schema: warning}, ignore: [{rule: "*", app: "old-*"}]}

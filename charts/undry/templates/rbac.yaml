{{- define "undry.argocdRules" }}
- apiGroups: [argoproj.io]
  resources: [appprojects]
  verbs: [list, watch]
# RBAC cannot select by label, so this covers the whole namespace.
- apiGroups: [""]
  resources: [secrets]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [argocd-cm, argocd-cmd-params-cm, argocd-gpg-keys-cm, argocd-ssh-known-hosts-cm, argocd-tls-certs-cm]
  verbs: [list, watch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [list, watch, create, update, delete]
{{- end }}

{{- define "undry.applicationRules" }}
# Applications have no status subresource.
- apiGroups: [argoproj.io]
  resources: [applications]
  verbs: [list, watch, patch]
- apiGroups: [undry.dev]
  resources: [applicationvalues]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [events]
  verbs: [create]
{{- end -}}

apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "undry.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "undry.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}

{{- $argocd := required "argocdNamespace is required" .Values.argocdNamespace }}
{{- include "undry.grant" (dict "root" . "purpose" "argocd" "namespace" $argocd "rules" (include "undry.argocdRules" .)) }}

{{- $namespaces := prepend .Values.applicationNamespaces $argocd | uniq }}
{{- if regexMatch "[^a-z0-9-]" (join "" $namespaces) }}
{{- $namespaces = list "" }}
{{- end }}
{{- range $namespaces }}
{{- include "undry.grant" (dict "root" $ "purpose" "applications" "namespace" . "rules" (include "undry.applicationRules" $)) }}
{{- end }}

{{- range $number, $read := .Values.liveReads }}
{{- $rule := set (pick $read "apiGroups" "resources" "resourceNames") "verbs" (list "get") }}
{{- include "undry.grant" (dict "root" $ "purpose" (printf "live-%d" $number) "namespace" ($read.namespace | default "") "rules" (toYaml (list $rule))) }}
{{- end }}

"""Small repositories in YAML as people write it. A comment such as `#base` tags a line that a test expects."""

import textwrap

from tests.support.repos import URL


def app(source: str, name: str = "web", spec: str = "") -> str:
    head = f"apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: {name} #name\nspec:\n"
    head += "  project: default\n  destination:\n    name: in-cluster\n    namespace: shop #namespace\n"
    body = textwrap.indent(textwrap.dedent(source).strip("\n"), "    ")
    url = "" if "repoURL" in source else f"    repoURL: {URL}\n"
    return f"{head}  source:\n{url}{body}\n{textwrap.indent(textwrap.dedent(spec), '  ')}"


def chart(folder: str, data: str, values: str = "", metadata: str = "") -> dict:
    """It makes a ConfigMap that is named after its folder."""
    name, body = folder.rpartition("/")[2], textwrap.indent(textwrap.dedent(data).strip("\n"), "  ")
    return {
        f"{folder}/Chart.yaml": f"apiVersion: v2\nname: {name}\nversion: 1.0.0\n{textwrap.dedent(metadata)}",
        f"{folder}/values.yaml": values,
        f"{folder}/templates/map.yaml": f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n{body}\n",
    }


def application_set(generators: str, source: str, name: str = "web") -> str:
    return (
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: set}\nspec:\n  goTemplate: true\n"
        f"  generators:\n{textwrap.indent(textwrap.dedent(generators).strip(), '    ')}\n"
        f"  template:\n{textwrap.indent(app(source, name).partition('kind: Application')[2].lstrip(), '    ')}"
    )


SIZE = 'size: "{{ .Values.size }}"'
DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web #base_name
spec:
  replicas: 2 #base
  template:
    spec:
      containers:
        - name: side
          image: proxy:1.0
        - name: main
          image: shop:1.0 #base_image
          args: [--fast, --safe] #base_args
"""
IMAGE = "spec.template.spec.containers[name=main].image"

# A parent chart that reads each child's tag from a file of its own.
PARENT = {
    "root.yaml": app("path: parent", "root"),
    "parent/Chart.yaml": "apiVersion: v2\nname: parent\nversion: 1.0.0\n",
    "parent/values.yaml": "apps:\n  - name: web\n    size: 4 #entry\n  - name: api\n    size: 4\n",
    "parent/tags/web": "tag: v12 #tag\n",
    "parent/tags/api": "tag: v12\n",
    "parent/templates/apps.yaml": "{{ range .Values.apps }}\n---\n"
    + app(
        """
        path: chart
        helm:
          values: |
            tag: {{ ($.Files.Get (printf "tags/%s" .name) | fromYaml).tag }}
            size: {{ .size }}
            colour: red #parent_text
        """,
        "{{ .name }}",
    )
    + "{{ end }}",
    **chart(
        "chart",
        f"{SIZE}\nimage: shop:{{{{ .Values.tag }}}} #text\ncolour: {{{{ .Values.colour }}}}",
        "size: 4 #default\ntag: v12 #default_tag\ncolour: red #default_colour\n",
    ),
}

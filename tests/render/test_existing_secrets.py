import pytest

from tests.support.charts import tar_of
from undry.model.limits import Limits
from undry.render.helm.existing_secrets import existing_secret_values
from undry.sources.tree import file_entry

SECRET = "kind: Secret\ndata:\n  password: {{ .Values.auth.password }}\n"
OTHER = {"templates/tls.yaml": "{{ if not .Values.tls.existingSecret }}\nkind: Secret\ndata: {tls.key: x}\n"}
DIRECT = {"templates/db.yaml": "{{ if not .Values.auth.existingSecret }}\n" + SECRET}
HELPER = {
    "templates/db.yaml": '{{- if (include "web.create" .) }}\n' + SECRET,
    "templates/_helpers.tpl": '{{- define "web.create" -}}{{ empty .Values.sasl.existingSecret }}{{ end }}',
}
BESIDE = {
    "templates/db.yaml": SECRET,
    "values.yaml": "auth: {existingSecret: '', existingSecretKey: ''}\ntls: {existingSecret: ''}",
}
PACKED = {"charts/db-1.0.0.tgz": tar_of({f"db/{path}": text for path, text in DIRECT.items()})}


@pytest.mark.parametrize(
    ("files", "names"),
    [
        pytest.param(DIRECT, ["auth.existingSecret"], id="in-the-template"),
        pytest.param(HELPER, ["sasl.existingSecret"], id="in-a-helper"),
        pytest.param(BESIDE, ["auth.existingSecret"], id="beside-its-values"),
        pytest.param(PACKED, ["db.auth.existingSecret"], id="in-a-dependency"),
        pytest.param({"templates/db.yaml": SECRET}, [], id="none"),
    ],
)
def test_the_value_for_this_secret_is_named(files, names):
    contents = {path: it if isinstance(it, bytes) else it.encode() for path, it in (OTHER | files).items()}
    entries = [(path, file_entry(path, lambda it=it: it)) for path, it in contents.items()]
    secret = {"kind": "Secret", "metadata": {"name": "web-db"}, "data": {"password": ""}}
    assert existing_secret_values(secret, entries, Limits()) == names

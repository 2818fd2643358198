"""The repo server's parameters that change what renders. They are set apart from argocd-cm."""

from undry.model.objects import Object, dig, text_at

PARAMETERS_MAP = "argocd-cmd-params-cm"
LAYER_TYPES_KEY = "reposerver.oci.layer.media.types"
DEFAULT_LAYER_TYPES = (
    "application/vnd.oci.image.layer.v1.tar",
    "application/vnd.oci.image.layer.v1.tar+gzip",
    "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
)
_LAYER_TYPES_VARIABLE = "ARGOCD_REPO_SERVER_OCI_LAYER_MEDIA_TYPES"


def repo_server_settings(parameters: object, env: object = None) -> Object:
    """From the data of argocd-cmd-params-cm, and the variables of the repo server's container, which beat it."""
    variables = {text_at(entry, "name"): dig(entry, "value") for entry in env} if isinstance(env, list) else {}
    types = variables.get(_LAYER_TYPES_VARIABLE) or dig(parameters, LAYER_TYPES_KEY)
    return {LAYER_TYPES_KEY: types} if types else {}

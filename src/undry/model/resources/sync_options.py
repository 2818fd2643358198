"""How Argo CD sends an object to the cluster (gitops-engine/pkg/sync/sync_context.go, applyObject)."""

from typing import Any, NamedTuple

from undry.model.objects import Object, dig, strings_at, text_at

OPTIONS_ANNOTATION = "argocd.argoproj.io/sync-options"

_PHASES = {"PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete"}
_HELM_PHASES = {
    f"{when}-{what}": f"{when.title()}{phase}"
    for when in ("pre", "post")
    for what, phase in (("install", "Sync"), ("upgrade", "Sync"), ("delete", "Delete"))
}


class ApplyMode(NamedTuple):
    server_side: bool = False
    replace: bool = False
    force: bool = False
    validate: bool = True

    @property
    def is_client_side(self) -> bool:
        return not self.server_side and not self.replace

    @property
    def allows_partial(self) -> bool:
        """Whether a manifest may only patch an object that something else has created."""
        return self.server_side and not self.validate


def apply_mode(obj: Object, application: Object | None, old: Object | None = None) -> ApplyMode:
    """`old` stands for the live object, whose own Replace and Force count too."""
    own, of_app = _own_options(obj), _app_options(application)
    live = _own_options(old or {})
    replace = "Replace=true" in (*own, *of_app, *live)
    return ApplyMode(
        server_side=not replace and "ServerSideApply=true" in (*own, *of_app) and "ServerSideApply=false" not in own,
        replace=replace,
        # Argo CD does not read this one from the Application.
        force="Force=true" in (*own, *live),
        validate="Validate=false" not in (*own, *of_app),
    )


def sync_option(name: str, obj: Object, application: Object | None) -> str | None:
    """The value of an option such as Prune, where the resource's beats the app's."""
    options = (option.partition("=") for option in (*_own_options(obj), *_app_options(application)))
    return next((value for key, _, value in options if key == name), None)


def hook_phases(obj: Object) -> set[str] | None:
    """When Argo CD runs it (gitops-engine/pkg/sync/hook), which may be never. None if it is no hook."""
    annotations = strings_at(obj, "metadata", "annotations")
    own, helm = (annotations.get(key) for key in ("argocd.argoproj.io/hook", "helm.sh/hook"))
    if own is not None:
        return _PHASES.intersection(_parts(own))
    if helm not in (None, "crd-install"):
        return {_HELM_PHASES[hook] for hook in _parts(helm or "") if hook in _HELM_PHASES}
    return None


def prunes_automatically(application: Object) -> bool:
    automated = dig(application, "spec", "syncPolicy", "automated")
    return isinstance(automated, dict) and automated.get("enabled") is not False and automated.get("prune") is True


def refuses_to_empty(application: Object) -> bool:
    """Whether the automated sync stops when it would prune every resource (controller/appcontroller.go, autoSync)."""
    allows = dig(application, "spec", "syncPolicy", "automated", "allowEmpty") is True
    return prunes_automatically(application) and not allows


def _own_options(obj: Object) -> list[str]:
    return _parts(text_at(obj, "metadata", "annotations", OPTIONS_ANNOTATION))


def _app_options(application: Object | None) -> list[str]:
    options: Any = dig(application, "spec", "syncPolicy", "syncOptions")
    return [str(option) for option in options] if isinstance(options, list) else []


def _parts(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]

"""The security contexts of pods and containers."""

import re

from undry.check.apiserver.checks import (
    all_of,
    between,
    each,
    even_if_empty,
    one_of,
    required,
    struct,
    text_that,
    unique,
)
from undry.check.apiserver.core.members import all_containers
from undry.check.apiserver.field import Check, Field, Refusals
from undry.check.apiserver.formats import RELATIVE_PATH, SUBDOMAIN

_ID = between(0, 2**31 - 1)
_SYSCTL = re.compile(r"(?:[a-z0-9](?:[-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9](?:[-_a-z0-9]*[a-z0-9])?")
_HOST_SYSCTLS = {"hostNetwork": ("net.",), "hostIPC": ("kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue.")}
_APP_ARMOR_ANNOTATION = "container.apparmor.security.beta.kubernetes.io/"
_LINUX_ONLY = ("appArmorProfile", "seLinuxOptions", "seccompProfile", "runAsUser", "runAsGroup")
_LINUX_ONLY_IN_PODS = (
    *_LINUX_ONLY,
    *("fsGroup", "fsGroupChangePolicy", "sysctls", "supplementalGroups", "supplementalGroupsPolicy"),
    "seLinuxChangePolicy",
)
_LINUX_ONLY_IN_CONTAINERS = (
    *_LINUX_ONLY,
    *("capabilities", "readOnlyRootFilesystem", "privileged", "allowPrivilegeEscalation", "procMount"),
)


def _localhost_names_its_profile(profile: Field) -> Refusals:
    name = profile["localhostProfile"]
    if profile["type"].text == "Localhost" and not name.is_set:
        yield name.refuse("is required with the type Localhost")
    elif profile["type"].text != "Localhost" and name.is_set:
        yield name.refuse("may be set only with the type Localhost")


def _profile(name: Check) -> Check:
    kinds = one_of("Localhost", "RuntimeDefault", "Unconfined")
    return struct({"type": required(kinds), "localhostProfile": even_if_empty(name)}, _localhost_names_its_profile)


def _privileges_allow_escalation(context: Field) -> Refusals:
    escalation = context["allowPrivilegeEscalation"]
    if escalation.value is False:
        if context["privileged"].value is True:
            yield escalation.refuse("cannot be false in a privileged container")
        if "CAP_SYS_ADMIN" in context["capabilities"]["add"].texts:
            yield escalation.refuse("cannot be false with the capability CAP_SYS_ADMIN")


def host_namespaces_fit(pod: Field) -> Refusals:
    if pod["hostPID"] and pod["shareProcessNamespace"]:
        yield pod["shareProcessNamespace"].refuse("cannot be true together with hostPID")
    if pod["hostUsers"].value is False:
        # Later versions can share the host's network from a user namespace.
        for key in ("hostPID", "hostIPC", *(("hostNetwork",) if pod.target.minor < 35 else ())):
            if pod[key]:
                yield pod[key].refuse("cannot be true when hostUsers is false")
    for key, prefixes in _HOST_SYSCTLS.items():
        for sysctl in pod["securityContext"]["sysctls"] if pod[key] else ():
            if sysctl["name"].text.replace("/", ".").startswith(prefixes):
                yield sysctl["name"].refuse(f"cannot be set with {key}, since it would change the node")


def unmasked_proc_needs_a_user_namespace(pod: Field) -> Refusals:
    if pod.target.minor >= 33 and pod["hostUsers"].value is not False:
        for container in all_containers(pod):
            if (mount := container["securityContext"]["procMount"]).text == "Unmasked":
                yield mount.refuse("can be Unmasked only when hostUsers is false")


def fields_fit_the_os(pod: Field) -> Refusals:
    system = pod["os"]["name"].text
    if system not in ("linux", "windows"):
        return
    is_windows = system == "windows"
    contexts: list[tuple[Field, tuple[str, ...]]] = [(pod["securityContext"], _LINUX_ONLY_IN_PODS)]
    contexts += [(it["securityContext"], _LINUX_ONLY_IN_CONTAINERS) for it in all_containers(pod)]
    wrong = [it[key] for it, linux in contexts for key in it.set_among(linux if is_windows else ["windowsOptions"])]
    if is_windows:
        wrong += [pod[key] for key in ("hostPID", "hostIPC") if pod[key]]
        wrong += [pod[key] for key in pod.set_among(("hostUsers", "shareProcessNamespace"))]
    yield from (field.refuse(f"must not be set when os.name is {system}") for field in wrong if field.value != [])


def app_armor_annotations(template: Field) -> Refusals:
    pod = template["spec"]
    for key, profile in template["metadata"]["annotations"].entries():
        if key.startswith(_APP_ARMOR_ANNOTATION):
            names = [it["name"].text for it in all_containers(pod)]
            if key.removeprefix(_APP_ARMOR_ANNOTATION) not in names:
                yield profile.refuse("names no container of the pod")
            if profile.text not in ("", "runtime/default", "unconfined") and not profile.text.startswith("localhost/"):
                yield profile.refuse("must be runtime/default, unconfined or localhost/PROFILE")


_SHARED: dict[str, Check] = {
    "runAsUser": _ID,
    "runAsGroup": _ID,
    "seccompProfile": _profile(RELATIVE_PATH),
    "appArmorProfile": _profile(text_that(lambda it: it and it == it.strip(), "must be a name without outer spaces")),
    "windowsOptions": struct({"gmsaCredentialSpecName": even_if_empty(SUBDOMAIN)}),
}
CONTAINER_SECURITY = struct(
    {**_SHARED, "procMount": even_if_empty(one_of("Default", "Unmasked"))}, _privileges_allow_escalation
)
_SYSCTL_NAME = text_that(lambda name: len(name) <= 253 and _SYSCTL.fullmatch(name), "must be a name like net.core.x")
POD_SECURITY = struct(
    {
        **_SHARED,
        "fsGroup": _ID,
        "supplementalGroups": each(_ID),
        "fsGroupChangePolicy": even_if_empty(one_of("Always", "OnRootMismatch")),
        "supplementalGroupsPolicy": even_if_empty(one_of("Merge", "Strict")),
        "seLinuxChangePolicy": even_if_empty(one_of("MountOption", "Recursive")),
        "sysctls": all_of(each(struct({"name": required(_SYSCTL_NAME)})), unique("name")),
    }
)

"""Put a case to Argo CD and to undry, and compare what they say."""

import contextlib
import json
import re
import time

from tests.support.repos import write_files
from tests.system.parity.cases import Case
from tests.system.parity.scene import MAIN, Scene
from tools.lab import Lab
from tools.lab.answers import comparable, without_tracking
from tools.lab.base import RefusedError

# Argo CD learns of settings through a watch, and does not tell when it has.
SETTLE_SECONDS = 2


@contextlib.contextmanager
def installed(lab: Lab, resources: list[dict]):
    if resources:
        lab.apply(*resources)
        time.sleep(SETTLE_SECONDS)
    try:
        yield
    finally:
        for resource in reversed(resources):
            if resource["metadata"]["name"] == "argocd-cm":
                lab.apply(resource | {"data": {}})
            elif resource["kind"] != "Namespace":  # nothing in the lab would finish deleting it
                lab.kubectl("delete", "--wait=false", "-f-", stdin=json.dumps(resource))
        time.sleep(SETTLE_SECONDS if resources else 0)


def ask_argo_cd(lab: Lab, scene: Scene) -> dict:
    case, document = scene.case, scene.document()
    for url, folder in scene.folders.items():
        lab.map(url, folder)
    with installed(lab, scene.surroundings()):
        try:
            if case.get("appset"):
                objects = lab.generate(document)
            elif case.get("applied"):
                objects = lab.targets(document)
            else:
                objects = [without_tracking(obj) for obj in lab.manifests(document)]
        except RefusedError as failure:
            return {"question": case.digest, "error": scrub(str(failure), lab)}
    return {"question": case.digest, "objects": ordered(case, objects)}


def scrub(message: str, lab: Lab) -> str:
    message = re.sub(r"( --api-versions \S+)+", " --api-versions ...", message).replace(str(lab.run), "<lab>")
    message = re.sub(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "<id>", message)
    return re.sub(r"error generating manifests: |rpc error: code = \w+ desc = ", "", message)


def ordered(case: Case, objects: list[dict]) -> list[dict]:
    """Sorted where Argo CD's order is random, or not part of the answer."""
    if case.get("appset") or case.get("applied") or case.get("unordered"):
        return sorted(objects, key=lambda obj: (obj["metadata"].get("name", ""), comparable(obj)))
    return objects


def without_empty_fields(node):
    """Go's structs do not tell an empty field from a missing one; free-form values and string maps do."""
    if isinstance(node, list):
        return [without_empty_fields(item) for item in node]
    if not isinstance(node, dict):
        return node
    exact = ("valuesObject", "labels", "annotations", "commonLabels", "commonAnnotations")
    fields = {key: value if key in exact else without_empty_fields(value) for key, value in node.items()}
    return {key: value for key, value in fields.items() if value not in (None, "", [], {})}


def same_objects(case: Case, ours: list[dict], theirs: list[dict]) -> None:
    if case.get("appset"):
        ours, theirs = without_empty_fields(ours), without_empty_fields(theirs)
    assert "\n".join(map(comparable, ordered(case, ours))) == "\n".join(map(comparable, ordered(case, theirs)))


def check_undry(undry, scene: Scene) -> None:
    case, answer = scene.case, scene.case.answer
    assert answer and answer["question"] == case.digest, f"run `python -m tests.system.parity.record {case}`"
    write_files(scene.root, {"question.yaml": [scene.document(), *scene.surroundings()]})
    args = ["apps" if case.get("appset") else "render", scene.root / "question.yaml", "--no-recurse", "-o", "json"]
    args += [f"--repo-map={url}={folder}" for url, folder in scene.folders.items() if folder.name != MAIN]
    args += ["--offline", *case.get("args", []), *(["--as-applied"] if case.get("applied") else [])]
    # A process shows each warning only a few times.
    result = undry(*args, cwd=scene.repo)
    report = result.json()
    if "error" in answer:
        said = json.dumps([report["errors"], [app.get("error") for app in report["apps"]]], ensure_ascii=False)
        assert result.code == 2, f"Argo CD fails: {answer['error']}"
        assert re.search(case.get("fails"), said), f"Argo CD says: {answer['error']}"
        assert not any(app.get("objects") or app.get("application") for app in report["apps"])
        return
    result.ok()
    if case.get("appset"):
        same_objects(case, [app["application"] for app in report["apps"]], answer["objects"])
    else:
        [app] = report["apps"]
        same_objects(case, app["objects"], answer["objects"])
    if warning := case.get("warns"):
        assert re.search(warning, result.stderr)

"""`undry.lock`, which any pull request can edit."""

from undry.model.lock import PinId, changes, format_lock, parse_lock
from undry.model.problems import InputError

ERRORS = (InputError,)
SEEDS = [
    format_lock(
        {
            PinId("charts", "https://charts.example.com/web@1.x"): {"version": "1.2.3", "digest": "sha256:00"},
            PinId("capabilities", "prod"): {"kubeVersion": "v1.34.0", "apiVersions": ["apps/v1"]},
            PinId("generators", 'pullRequest {"github":{"owner":"a"}}'): [{"number": "1", "labels": ["y"]}],
            PinId("tools", "helm of Argo CD 3.4"): "3.19.4",
            PinId("values", "prod ConfigMap a/b .data.c"): {"value": "one\n two\n"},
            PinId("values", "prod Node a .spec"): {"absent": "field"},
        }
    ),
    b'version: 1\napplicationValues:\n  a: &x {"<<": 1.5, b: [null, "\\0\\N"]}\n  b: *x\nlater: {k: 1e3}\n',
]


def run(data):
    pins = parse_lock(data)
    assert not changes(pins, parse_lock(format_lock(pins)))

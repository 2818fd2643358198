"""The plugin generator (applicationset/generators/plugin.go)."""

from typing import Any

from undry.appset.generators.call import Call, ValuedSettings
from undry.appset.generators.outside import answers
from undry.appset.parameters import Parameters, flatten
from undry.golang.json_writer import marshal
from undry.golang.template import with_floats
from undry.golang.template.values import GoObject
from undry.golang.yaml.reader import load_all
from undry.model.objects import Object, dig, text_at
from undry.model.problems import InputError, MissingInputError
from undry.model.resources.source import Fields
from undry.sources.web.urls import origin_of, public_url


class Reference(Fields, frozen=True):
    name: str = ""


class Input(Fields, frozen=True):
    parameters: Object = {}


class PluginSettings(ValuedSettings, frozen=True):
    config_map_ref: Reference = Reference()
    input: Input = Input()


class _RawJson(GoObject):
    """Argo CD hands templates the inputs undecoded: `toJson` shows the value, and printing shows its bytes."""

    __slots__ = ("_value",)
    go_type = "v1.JSON"

    def __init__(self, value: Any) -> None:
        self._value = value

    def to_json(self) -> Any:
        return self._value

    def __str__(self) -> str:
        return "{[" + " ".join(map(str, marshal(self._value).encode())) + "]}"


def generate(call: Call) -> list[Parameters]:
    settings, run = call.read(PluginSettings), call.run
    given = settings.input.parameters
    inputs = with_floats(given) if run.typed else {key: _RawJson(value) for key, value in given.items()}
    echo = {"generator": {"input": {"parameters": inputs}}}
    results = map(with_floats, answers(call, lambda: _fetch(call, settings), scope=f"{run.namespace}/{run.name}"))
    return [call.with_values(call.parameters(one | echo, flatten(one)), settings.values) for one in results]


def _fetch(call: Call, settings: PluginSettings) -> list[Object]:
    context, name = call.run.context, settings.config_map_ref.name
    if not (config_map := context.catalog.find("ConfigMap", "", name)):
        raise MissingInputError(f"the plugin's ConfigMap {name!r} is not in the repository")
    base = text_at(config_map.value, "data", "baseUrl").rstrip("/")
    if not base.startswith(("http://", "https://")):
        raise InputError("the plugin's ConfigMap has no http(s) baseUrl", at=config_map.origin, hint="add one")
    # The repository names the address, so only the caller's token for it lets us call.
    if not (token := context.services.credentials.token_for(base)):
        hint = "put it in a variable, and name that with --token {}://{}:{}=VARIABLE".format(*origin_of(base))
        raise MissingInputError(f"there is no token for the plugin at {public_url(base)}", hint=hint)
    question = {"applicationSetName": call.run.name, "input": {"parameters": settings.input.parameters}}
    url, auth = f"{base}/api/v1/getparams.execute", {"authorization": f"Bearer {token}"}
    response = context.services.http.request("POST", url, auth=auth, json=question, repeatable=True)
    try:
        (answer,) = load_all(response.require("the plugin's parameters").body, context.services.yaml_limits)
    except ValueError:
        answer = None
    output = dig(answer, "output")
    if not isinstance(output, dict):
        raise InputError(f"the answer of {public_url(url)} has no `output`", hint="check baseUrl")
    return output.get("parameters") or []

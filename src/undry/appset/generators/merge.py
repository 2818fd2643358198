"""The merge generator (applicationset/generators/merge.go)."""

from undry.appset import generators
from undry.appset.errors import summary
from undry.appset.generators.call import Call, Settings
from undry.appset.generators.nesting import child, combined
from undry.appset.parameters import Parameters, stringify
from undry.golang.json_writer import marshal
from undry.golang.template.values import plain
from undry.model.objects import Object


class MergeSettings(Settings, frozen=True):
    generators: tuple[Object, ...] = ()
    merge_keys: tuple[str, ...] = ()


def generate(call: Call) -> list[Parameters]:
    settings = call.read(MergeSettings)
    if len(settings.generators) < 2:
        raise call.error("a merge takes two or more generators", "generators", hint="add one, or drop the merge")
    if not settings.merge_keys:
        raise call.error("a merge needs mergeKeys", hint="name the parameters that identify an Application")
    children = [child(call, index, entry) for index, entry in enumerate(settings.generators)]
    merged, *overrides = [_by_key(one, settings.merge_keys, call) for one in children]
    for override in overrides:
        for key in merged.keys() & override.keys():
            base, winner = merged[key], override[key]
            flat = None if base.flat is None else base.flat | winner.stock
            if flat and not call.run.context.rules.merge_keeps_types:
                flat = {name: stringify(value) for name, value in flat.items()}
            merged[key] = Parameters(combined(call, base.tree, winner.tree), flat)
    return list(merged.values())


def _by_key(call: Call, keys: tuple[str, ...], merge: Call) -> dict[str, Parameters]:
    found: dict[str, Parameters] = {}
    for parameters in generators.generate(call):
        identity = {key: parameters.stock.get(key) for key in keys}
        if call.run.go and (dotted := next((key for key in keys if "." in key and key not in parameters.tree), "")):
            message = f"with goTemplate, {dotted!r} is looked up as one key, so it is null"
            call.run.warn(message, (*merge.path, "mergeKeys"), "merge on a top-level parameter")
        if found.setdefault(marshal(plain(identity)), parameters) is not parameters:
            error = call.error(
                f"two results have the same mergeKeys: {summary(identity)}", hint="add a key that differs"
            )
            error.generator, error.parameters = call.label, plain(parameters.stock)
            raise error
    return found

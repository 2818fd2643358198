"""Config management plugins, as Argo CD's plugin.yaml defines them (cmpserver/plugin/config.go)."""

import msgspec

from undry.model.problems import InputError, Origin
from undry.model.typed import FieldError, convert

PLUGIN_KIND = "ConfigManagementPlugin"


class Command(msgspec.Struct, frozen=True):
    command: tuple[str, ...] = ()
    args: tuple[str, ...] = ()

    @property
    def argv(self) -> tuple[str, ...]:
        return self.command + self.args if self.command else ()


class Find(Command, frozen=True):
    glob: str = ""


class Discover(msgspec.Struct, frozen=True, rename="camel"):
    file_name: str = ""
    find: Find = Find()

    @property
    def defined(self) -> bool:
        return bool(self.file_name or self.find.glob or self.find.command)


class Plugin(msgspec.Struct, frozen=True, rename="camel"):
    """`name` is the one that Applications use, so it ends in the version, if there is one."""

    name: str
    generate: Command = Command()
    init: Command = Command()
    discover: Discover = Discover()
    preserve_file_mode: bool = False


def parse_plugin(name: object, spec: object, at: Origin | None) -> Plugin:
    if not isinstance(name, str) or not name:
        raise InputError("a plugin has no name", at=at, hint="set metadata.name")
    fields = spec if isinstance(spec, dict) else {}
    version = fields.get("version")
    try:
        plugin = convert({**fields, "name": f"{name}-{version}" if version else name}, Plugin)
    except FieldError as error:
        raise InputError(f"plugin {name!r} is not valid: {error.problem.message}", at=at) from error
    if not plugin.generate.command:
        raise InputError(f"plugin {name!r} has nothing to run", at=at, hint="set spec.generate.command")
    return plugin

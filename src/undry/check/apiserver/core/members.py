"""The containers of a pod, for the rules that hold for all of them."""

from undry.check.apiserver.field import Field


def all_containers(pod: Field) -> list[Field]:
    return [*pod["containers"], *pod["initContainers"]]

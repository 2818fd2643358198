"""The allowlist for `kustomize.buildOptions`, which come from the repository and so cannot be trusted."""

_SWITCHES = {"--enable-helm", "--enable-managedby-label"}
_VALUED = {"--load-restrictor", "--reorder", "--helm-kube-version", "--helm-api-versions"}
EXEC_SWITCHES = {"--enable-alpha-plugins", "--enable-exec"}


def split_build_options(text: str, *, allow_exec: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The arguments to pass on, and the options that are dropped (each with its value)."""
    switches = _SWITCHES | EXEC_SWITCHES if allow_exec else _SWITCHES
    options: list[list[str]] = []
    for word in text.split():
        if word.startswith("-") or not options:
            options.append([word])
        else:
            options[-1].append(word)
    kept: list[str] = []
    dropped: list[str] = []
    for words in options:
        name, equals, _ = words[0].partition("=")
        name = name.replace("_", "-")
        takes_next_word = name in _VALUED and not equals
        if (name in switches or name in _VALUED) and len(words) == 1 + takes_next_word:
            kept += words
        else:
            dropped.append(" ".join(words))
    return tuple(kept), tuple(dropped)

"""Markdown for forges that show HTML as text."""

import re

from undry.sources.forge.interface import Forge

# Fenced blocks are matched too, so that what they quote is passed over.
_FOLD = re.compile(r"(?ms)^(`{3,})[^\n]*\n.*?^\1$|^(- )?<details[^>\n]*><summary>([^\n]*)</summary>$|^ *</details>$")


def hidden_line(forge: Forge, text: str) -> str:
    """Plain Markdown has no comments, but a link definition that nothing uses is not shown."""
    return f"<!-- {text} -->" if forge.renders_html else f"[//]: # ({text})"


def for_forge(forge: Forge, markdown: str) -> str:
    """Never longer than what it is given."""
    return markdown if forge.renders_html else _FOLD.sub(_unfolded, markdown)


def _unfolded(found: re.Match[str]) -> str:
    if found[1]:
        return found[0]
    return f"{found[2] or ''}**{found[3]}**" if found[3] else ""

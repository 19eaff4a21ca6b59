"""What a request sends before its messages, kept as digests, so that a lost cache can be explained."""

import marshal
from collections.abc import Iterable
from typing import Any, NamedTuple

from toolsearch_kit.api.tokens import block_text
from toolsearch_kit.api.wire import blocks
from toolsearch_kit.base.tool import JSON

SETTINGS = ("tool_choice", "thinking", "output_config", "speed")  # a change to one empties part of the cache


class Prefix(NamedTuple):
    """A digest of each part, to tell which one changed between two requests."""

    tools: int
    system: int
    system_without_digits: int
    settings: int = 0
    messages: int = 0  # how many follow them

    @classmethod
    def of(cls, tools_digest: int, system: Any) -> "Prefix":
        text = "".join(map(block_text, blocks(system))).encode(errors="replace")
        return cls(tools_digest, hash(text), hash(text.translate(None, b"0123456789")))

    def sent_with(self, request: JSON, *, messages: int) -> "Prefix":
        return self._replace(settings=digest([request.get(name) for name in SETTINGS]), messages=messages)


def digest(value: Any) -> int:
    return hash(marshal.dumps(value, 2))  # several times as quick as json.dumps


def loaded_digest(tools: Iterable[JSON]) -> int:
    """A digest of what these tools put in the cached prefix."""
    loaded = (tool for tool in tools if not tool.get("defer_loading"))
    return digest([{key: tool[key] for key in tool if key != "cache_control"} for tool in loaded])

"""Word the fix for a field that is missing, misnamed or of the wrong type."""

import json
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

# What MCP, OpenAI and other parts of this API call a field or a type.
OTHER_NAMES = {
    "input_schema": ("parameters", "schema"),
    "input_examples": ("examples",),
    "input": ("arguments", "args"),
    "name": ("tool_name",),
    "tool_name": ("name",),
    "tool_use_id": ("id", "tool_call_id"),
    "media_type": ("mimeType",),
    "max_tokens": ("max_completion_tokens", "max_output_tokens"),
    "stop_sequences": ("stop",),
    "defer_loading": ("defer", "deferred"),
    "any": ("required",),
    "string": ("str", "text"),
    "integer": ("int", "long"),
    "number": ("float", "double"),
    "boolean": ("bool",),
    "object": ("dict", "map"),
    "array": ("list", "tuple"),
    "null": ("None",),
}
TYPE_NAMES = {str: "string", bool: "boolean", int: "integer", list: "list", dict: "dictionary"}
ADD = {
    "input_schema": 'Add a schema. If there are no arguments, add `"input_schema": {"type": "object"}`.',
    "input": 'Add the arguments of the call. If there are none, add `"input": {}`.',
    "mcp_server_name": "Add `mcp_server_name`, with the name of an entry in the request's `mcp_servers`.",
    "budget_tokens": 'Add `"budget_tokens": 1024`, or a larger budget that is below `max_tokens`.',
    "max_tokens": 'Add `"max_tokens": 1024`, or as many tokens as the reply may use.',
}
MOVE = {
    "tool_calls": "Replace `tool_calls` with one `tool_use` block for each call, in `content`.",
    "tool_call_id": "Send the result as a `tool_result` block in a `user` message.",
    "enabled": "Move `enabled` into a toolset's `default_config` or `configs`.",
    "defer_loading": "Move `defer_loading` into a toolset's `default_config` or `configs`, or to a tool.",
    "cache_control": "Move `cache_control` to a content block that is not a thinking block.",
    "effort": "Move `effort` into the request's `output_config`.",
}
ROLES = {"tool": MOVE["tool_call_id"], "developer": "Move the text to the request's `system` field."}


def nearest(word: str, known: Iterable[str]) -> str | None:
    """Find the name in `known` that `word` probably means: its synonym, or else a similar spelling."""
    return _nearest(word[:100], tuple(known))


@lru_cache(maxsize=1024)  # a catalog repeats one mistake in every tool
def _nearest(word: str, known: tuple[str, ...]) -> str | None:
    synonyms = [name for name in known if word in OTHER_NAMES.get(name, ())]
    return next(iter(synonyms or get_close_matches(word.lower(), known, n=1, cutoff=0.8)), None)


def to_choose(value: Any, choices: tuple[str, ...]) -> str:
    """Say which of `choices` to use in place of `value`."""
    if "assistant" in choices and isinstance(value, str) and value in ROLES:
        return ROLES[value]
    meant = nearest(value, choices) if isinstance(value, str) else None
    return f"Change it to {' or '.join(map(quoted, [meant] if meant else choices))}."


def to_convert(field: str, value: Any, wanted: type) -> str:
    """Say how to turn `value`, which was found in `field`, into the `wanted` type."""
    type_name = TYPE_NAMES[wanted]
    if wanted is dict and (instead := _as_object(field, value)) is not None:
        return f"Change it to {quoted(instead)}."
    if isinstance(value, str) and type(_parsed(value)) is wanted:
        return f"Send the {type_name} itself, not a string that holds it. `json.loads` converts it."
    if wanted is dict and field == "configs":
        return 'Make it a dictionary keyed by tool name, such as `{"search": {"defer_loading": false}}`.'
    if wanted is list and value is not None:
        return "Put it in a list."
    if wanted is str and value is not None:
        return "Convert it to a string with `json.dumps`."
    return "Change it to `true` or `false`." if wanted is bool else f"Change it to a valid {type_name}."


def quoted(value: Any) -> str:
    return f"`{json.dumps(value, ensure_ascii=False)}`"


def brief(value: Any) -> str:
    """Describe a value in a few words, for an error message."""
    if isinstance(value, dict | list):
        return f"a {TYPE_NAMES[type(value)]}"
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 40 else text[:40] + "..."


def _as_object(field: str, value: Any) -> dict[str, Any] | None:
    """The object that a short form stands for, such as `tool_choice="auto"`."""
    if field == "tool_choice" and isinstance(value, str):
        kind = nearest(value, ("auto", "any", "none"))
        return {"type": kind} if kind else {"type": "tool", "name": value}
    if field == "thinking":
        return {"type": "disabled" if value in (False, "disabled", "off") else "adaptive"}
    if field == "cache_control" and value:
        return {"type": "ephemeral"}
    return {} if value in (None, "", []) else None


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None

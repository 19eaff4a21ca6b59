"""Making tools acceptable to the API without dropping any."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from toolsearch_kit.api.limits import SEARCH_TOOLS
from toolsearch_kit.api.rules.metaschema import schema_problem
from toolsearch_kit.api.rules.schemas import KEY_PATTERN
from toolsearch_kit.api.rules.tools import CUSTOM_TOOL, MAX_NAME_LENGTH, NAME_PATTERN
from toolsearch_kit.api.wire import plain
from toolsearch_kit.base.schema import require_shallow
from toolsearch_kit.base.tool import JSON, Tool
from toolsearch_kit.tools.repair.drafts import modernise
from toolsearch_kit.tools.repair.record import Change, Origin, Repairs
from toolsearch_kit.tools.repair.schema_root import UNIONS, flatten, pin_references
from toolsearch_kit.tools.repair.strict import fit_grammar

MAX_KEY_LENGTH = 64


def repair(tools: Sequence[Tool], earlier: Repairs | None = None) -> tuple[tuple[Tool, ...], Repairs]:
    """The tools in order, each acceptable to the API, and what changed. `earlier` renames still map back."""
    repaired, changes, origins = [], [], {}
    for tool, (name, name_fault) in zip(tools, _names(tools), strict=True):
        done = [(name_fault, f"Renamed {tool.name!r} to {name!r}.")] if name_fault else []
        schema = _as_object(tool.input_schema, done)
        _fix_draft(schema, done)
        choices = _fix_root(schema, done)
        keys = _fix_keys(schema, done)
        description = "\n\n".join(filter(None, (tool.description, _choice_sentence(choices, keys))))
        options = _fix_options(tool.options, keys, done)
        if options.get("strict") is True:
            done += [("not allowed in a strict tool", f"{change}.") for change in fit_grammar(schema)]
        repaired.append(
            replace(tool, name=name, description=description, input_schema=schema, options=options)
        )
        changes += [Change(name, tool.server, fault, what) for fault, what in done]
        origins[name] = Origin(tool.server, tool.name, {new: old for old, new in keys.items()})
    earlier = earlier or Repairs((), {})
    return tuple(repaired), Repairs(tuple(changes), origins | earlier.renames, earlier.slimmed)


Done = list[tuple[str, str]]  # faults, each with its repair


def _names(tools: Sequence[Tool]) -> Iterator[tuple[str, str]]:
    """Give each tool's new name and the old one's fault. If tools share a name, the first one keeps it."""
    claimed: dict[str, str | None] = {search_tool["name"]: None for search_tool in SEARCH_TOOLS.values()}
    names = _Namer(MAX_NAME_LENGTH, "tool", {*claimed, *(tool.name for tool in tools)})
    for tool in tools:
        if not NAME_PATTERN.fullmatch(tool.name):
            wish = _cleaned(tool.name, "_-") or f"{_cleaned(tool.server, '_-')}_tool"
            yield names.new(wish), "invalid name"
        elif tool.name in claimed:
            server = "" if claimed[tool.name] == tool.server else _cleaned(tool.server, "_-")
            yield names.new(f"{server}_{tool.name.removeprefix(server + '_')}"), "duplicate name"
        else:
            claimed[tool.name] = tool.server
            yield tool.name, ""


class _Namer:
    """Hands out names that are not too long and not yet taken."""

    def __init__(self, longest: int, fallback: str, taken: set[str]) -> None:
        self.longest, self.fallback, self.taken = longest, fallback, taken
        self.numbers: dict[str, Iterator[int]] = {}

    def new(self, wish: str) -> str:
        name = stem = wish.lstrip("_")[: self.longest] or self.fallback
        while name in self.taken:
            suffix = f"_{next(self.numbers.setdefault(stem, count(2)))}"
            name = stem[: self.longest - len(suffix)] + suffix
        self.taken.add(name)
        return name


def _cleaned(name: str, punctuation: str) -> str:
    """`name` without accents, and with an underscore for each run of other characters."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.sub(f"[^a-zA-Z0-9{punctuation}]+", "_", letters).strip("_")


def _as_object(schema: Any, done: Done) -> JSON:
    if isinstance(schema, str):
        with suppress(ValueError):
            if isinstance(parsed := plain(json.loads(schema)), dict):
                require_shallow(parsed)
                done.append(("schema given as text", "Parsed it."))
                return parsed
    if isinstance(schema, dict):
        return schema
    done.append(("no schema", "Gave it a schema with no arguments."))
    return {"type": "object", "properties": {}}


def _fix_draft(schema: JSON, done: Done) -> None:
    if schema_problem(schema):
        pin_references(schema)
        done += [("not JSON Schema 2020-12", f"{change}.") for change in modernise(schema)]
        schema.pop("$schema", None)


def _fix_root(schema: JSON, done: Done) -> list[list[str]]:
    """Make the top level a plain object. Return the choices of arguments that it can no longer express."""
    choices = []
    unions = [keyword for keyword in UNIONS if keyword in schema]
    if unions or ("$ref" in schema and schema.get("type") != "object"):
        pin_references(schema)
        choices = flatten(schema)
        advice = " The description now says which go together." if choices else ""
        done.append(
            (f"top-level {', '.join(unions) or '$ref'}", f"Merged its arguments into one object.{advice}")
        )
    if schema.get("type") != "object":
        change = f"Changed type from {json.dumps(schema.get('type'))} to object."
        if schema and "properties" not in schema:
            change += ' It names no argument. If it takes any, add them under "properties" by hand.'
        done.append(("top level is no object", change))
        schema["type"] = "object"
    return choices


def _fix_keys(schema: JSON, done: Done) -> dict[str, str]:
    """Rename the top-level arguments that the API refuses, and map each old name to its new one."""
    names = _Namer(MAX_KEY_LENGTH, "argument", {*schema.get("properties", ()), *schema.get("required", ())})
    bad = [key for key in schema.get("properties", ()) if not KEY_PATTERN.fullmatch(key)]
    keys = {key: names.new(_cleaned(key, "_.-")) for key in bad}
    if keys:
        pin_references(schema)
        schema["properties"] = {keys.get(key, key): value for key, value in schema["properties"].items()}
        if "required" in schema:
            schema["required"] = [keys.get(key, key) for key in schema["required"]]
        done += [("invalid argument name", f"Renamed {old!r} to {new!r}.") for old, new in keys.items()]
    return keys


def _fix_options(options: Mapping[str, Any], keys: Mapping[str, str], done: Done) -> JSON:
    """Drop the fields that the API does not know, and keep the examples in step with renamed arguments."""
    kept = {key: value for key, value in options.items() if key in CUSTOM_TOOL.optional}
    done += [("unknown field", f"Dropped {key!r}.") for key in options if key not in kept]
    if keys and isinstance(examples := kept.get("input_examples"), list):
        kept["input_examples"] = [
            {keys.get(key, key): value for key, value in each.items()} if isinstance(each, dict) else each
            for each in examples
        ]
    return kept


def _choice_sentence(choices: list[list[str]], keys: Mapping[str, str]) -> str:
    sets = dict.fromkeys(" and ".join(keys.get(key, key) for key in choice) for choice in choices)
    return f"Give one of these: {'; '.join(sets)}." if sets else ""

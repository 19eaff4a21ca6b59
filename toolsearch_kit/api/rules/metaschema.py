"""Whether a schema is valid JSON Schema 2020-12.

The jsonschema package gives the same verdicts, which a test holds. It is not used here because every
request is checked, and beside JupyterLab it takes two seconds to import.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from toolsearch_kit.api.rules.advice import brief, nearest, quoted
from toolsearch_kit.base.schema import LISTED, NAMED, SINGLE, Steps, walk

TYPES = ("string", "object", "integer", "array", "boolean", "number", "null")
ANCHOR = "^[A-Za-z_][-A-Za-z0-9._]*$"
COUNT = "a whole number, 0 or more"

Test = Callable[[Any], bool]


def _is(*kinds: type) -> Test:
    return lambda value: type(value) in kinds


def _each_value(test: Test) -> Test:
    return lambda value: isinstance(value, dict) and all(map(test, value.values()))


def _matches(pattern: str) -> Test:
    return lambda value: isinstance(value, str) and bool(re.search(pattern, value))


_text, _number, _schema = _is(str), _is(int, float), _is(dict, bool)


def _names(value: Any) -> bool:
    return isinstance(value, list) and all(map(_text, value)) and len(set(value)) == len(value)


def _types(value: Any) -> bool:
    return value in TYPES or (_names(value) and bool(value) and set(value) <= set(TYPES))


def _count(value: Any) -> bool:
    return _number(value) and value >= 0 and value % 1 == 0


def _schemas(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(map(_schema, value))


# Each keyword's test, and the same in words.
VALUES: dict[str, tuple[Test, str]] = {
    **dict.fromkeys(SINGLE, (_schema, "a schema")),
    **dict.fromkeys(LISTED, (_schemas, "a list of one or more schemas")),
    **dict.fromkeys(NAMED, (_each_value(_schema), "an object with a schema under each name")),
    **dict.fromkeys(("title", "description", "pattern", "format", "$comment"), (_text, "a string")),
    **dict.fromkeys(("$ref", "$schema", "$dynamicRef", "$recursiveRef"), (_text, "a string")),
    **dict.fromkeys(("contentEncoding", "contentMediaType"), (_text, "a string")),
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), (_number, "a number")),
    **dict.fromkeys(("minLength", "minItems", "minContains", "minProperties"), (_count, COUNT)),
    **dict.fromkeys(("maxLength", "maxItems", "maxContains", "maxProperties"), (_count, COUNT)),
    **dict.fromkeys(("uniqueItems", "deprecated", "readOnly", "writeOnly"), (_is(bool), "true or false")),
    **dict.fromkeys(("enum", "examples"), (_is(list), "a list")),
    **dict.fromkeys(("$anchor", "$dynamicAnchor", "$recursiveAnchor"), (_matches(ANCHOR), "a plain name")),
    "type": (_types, f"one of {', '.join(TYPES)}, or a list of them"),
    "required": (_names, "a list of names, each given once"),
    "multipleOf": (lambda value: _number(value) and value > 0, "a number above 0"),
    "dependentRequired": (_each_value(_names), "an object with a list of names under each name"),
    "dependencies": (_each_value(lambda value: _schema(value) or _names(value)), "an object of schemas"),
    "$id": (_matches("^[^#]*#?$"), "a URI with nothing after `#`"),
    "$vocabulary": (_each_value(_is(bool)), "an object of booleans"),
}
KEYWORDS = {*VALUES, "const", "default"}
del VALUES["additionalItems"]  # a keyword of older drafts, which 2020-12 passes over
BOOLEAN_BOUND = "If it is true, replace it with the number from `{}`. If not, remove it."
OLDER_FORMS: dict[tuple[str, type], str] = {
    ("items", list): "Rename `items` to `prefixItems`.",
    ("required", bool): "Remove that `required`. If it was true, add the property's name to the `required` "
    "list of the object that holds it.",
    ("exclusiveMinimum", bool): BOOLEAN_BOUND.format("minimum"),
    ("exclusiveMaximum", bool): BOOLEAN_BOUND.format("maximum"),
}


def allows(keyword: str, value: Any) -> bool:
    """Whether `keyword` may have this value. The schemas inside the value are not entered."""
    return keyword not in VALUES or VALUES[keyword][0](value)


class InvalidValue(NamedTuple):
    """An invalid `value` at `path`. With `member`, it is one entry in `keyword`'s object, not all of it."""

    path: Steps
    keyword: str
    value: Any
    member: bool

    @property
    def problem(self) -> str:
        return f"`{'.'.join(self.path)}` cannot be {brief(self.value)}"

    @property
    def advice(self) -> str:
        keyword, value = self.keyword, self.value
        meant = nearest(value, TYPES) if isinstance(value, str) else None
        if meant and keyword == "type":
            return f"Write {quoted(meant)} in place of {quoted(value)}."
        if meant and (self.member or keyword in SINGLE):
            return f"Write {quoted({'type': meant})} in place of {quoted(value)}."
        if self.member:
            return "Make that value a schema: an object with a `type`."
        if value is None or (keyword, value) == ("type", "any"):
            return f"Remove that `{keyword}`."
        return OLDER_FORMS.get((keyword, type(value)), f"Make `{keyword}` {VALUES[keyword][1]}.")


def first_invalid(schema: dict[str, Any]) -> InvalidValue | None:
    """Find the first invalid value in `schema`. The draft that `$schema` names is ignored."""
    for path, node in walk(schema):
        for keyword, value in node.items():
            if allows(keyword, value) or "additionalItems" in path:
                continue
            if keyword in NAMED and isinstance(value, dict):
                name = next(name for name in value if not allows(keyword, {name: value[name]}))
                return InvalidValue((*path, keyword, name), keyword, value[name], member=True)
            return InvalidValue((*path, keyword), keyword, value, member=False)
    return None


def schema_problem(schema: dict[str, Any]) -> str | None:
    return invalid.problem if (invalid := first_invalid(schema)) else None

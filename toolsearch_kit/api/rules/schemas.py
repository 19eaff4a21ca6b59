"""What the API asks of a tool's `input_schema`."""

import re
from graphlib import CycleError, TopologicalSorter
from typing import Any

from toolsearch_kit.api.rules.advice import brief, nearest
from toolsearch_kit.api.rules.fields import Findings, Place, dict_of, text_of
from toolsearch_kit.api.rules.metaschema import TYPES, first_invalid
from toolsearch_kit.api.wire import encode
from toolsearch_kit.base.schema import Steps, pointer_steps, subschemas, walk
from toolsearch_kit.base.tool import JSON

KEY_PATTERN = re.compile(r"^[a-zA-Z0-9_.-]{1,64}$")
ROOT_UNIONS = ("oneOf", "allOf", "anyOf")
# With these, validating a value could fetch a URL, run without end or overflow.
UNSAFE_TO_RUN = (
    *("$ref", "$dynamicRef", "$id", "$schema", "pattern", "patternProperties", "multipleOf"),
    *("unevaluatedProperties", "unevaluatedItems"),
)
# Validation can compare each part of the examples with each part of the schema, and of the examples.
MAX_COMPARISONS = 20_000_000


def check_schema(place: Place) -> Findings:
    if not isinstance(schema := place.value, dict):
        yield place.breaks("schema-shape", found=brief(schema))
        return
    if "type" not in schema:
        yield place.lacks("type", 'Add `"type": "object"`.')
    elif schema["type"] != "object":
        yield (place / "type").should_be("'object'", _to_object(schema))
    if union := next((keyword for keyword in ROOT_UNIONS if keyword in schema), None):
        yield place.breaks("root-union", keyword=union)
    root, *nested = subschemas(schema)
    for rule, nodes in (("property-key", [root]), ("nested-property-key", nested)):
        keys = [
            key for node in nodes for key in dict_of(node, "properties") if not KEY_PATTERN.fullmatch(key)
        ]
        if keys:
            yield (place / "properties").breaks(rule, keys=", ".join(map(repr, keys)))
    # The SDK's types let these two be null at the root.
    unset = [key for key in ("properties", "required") if schema.get(key) is None]
    rest = {key: value for key, value in schema.items() if key not in ("type", *unset)}
    yield from check_valid(rest, place)


def check_valid(schema: JSON, place: Place) -> Findings:
    """Report the first value in `schema` that JSON Schema does not allow."""
    if invalid := first_invalid(schema):
        yield place.breaks("invalid-schema", problem=invalid.problem, advice=invalid.advice)


def _to_object(schema: JSON) -> str:
    meant = nearest(str(schema["type"]), TYPES)
    if "properties" in schema or meant in (None, "object"):
        return 'Change it to `"object"`.'
    return (
        'Arguments have names. Put this schema under a name in the `properties` of an `"object"` schema, '
        f'with the type `"{meant}"`.'
    )


def check_examples(tool: Place) -> Findings:
    """Check that each example fits the schema. Warn instead if that cannot be tested safely."""
    schema = {key: value for key, value in (tool / "input_schema").fields.items() if key != "$schema"}
    if reason := why_unsafe(tool.get("input_examples"), schema):
        yield (tool / "input_examples").breaks("examples-unchecked", reason=reason)
        return
    for example in tool.each("input_examples"):
        if problem := misfit(example.value, schema):
            yield example.breaks("bad-example", problem=problem)


def why_unsafe(values: list[Any], schema: JSON) -> str:
    """Say why these values cannot safely be tested against the schema, or nothing if they can."""
    if first_invalid(schema):
        return "the schema is not valid"
    if unsafe := [keyword for node in subschemas(schema) for keyword in node if keyword in UNSAFE_TO_RUN]:
        return f"the schema uses `{unsafe[0]}`"
    if len(encode(values)) * len(encode([values, schema])) > MAX_COMPARISONS:
        return "they or the schema are very long"
    return ""


def misfit(value: Any, schema: JSON) -> str:
    """Say how a value breaks a schema, or nothing if it fits. Ask `why_unsafe` first."""
    from jsonschema import Draft202012Validator  # slow to import, and seldom needed
    from jsonschema.exceptions import best_match

    error = best_match(Draft202012Validator(schema).iter_errors(value))
    return error.message if error else ""


def reference_cycle(schema: JSON) -> list[str]:
    """Find a loop of `$ref`s, and return the names along it. The root is named `#`."""
    uses: dict[Steps, list[Steps]] = {}
    for path, node in walk(schema):
        if (target := pointer_steps(text_of(node, "$ref"))) is not None:
            for depth in range(len(path) + 1):  # every schema around a reference uses its target
                uses.setdefault(path[:depth], []).append(target)
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        return [steps[-1] if steps else "#" for steps in reversed(error.args[1])]
    return []

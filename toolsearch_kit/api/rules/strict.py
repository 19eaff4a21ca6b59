"""Check the schemas of strict tools and of `output_config.format`, which have the same limits."""

import re
from collections.abc import Iterator

from toolsearch_kit.api.models import generation
from toolsearch_kit.api.rules.fields import Findings, Place, dict_of, list_of, text_of
from toolsearch_kit.api.rules.metaschema import KEYWORDS
from toolsearch_kit.api.rules.schemas import reference_cycle
from toolsearch_kit.base.schema import subschemas
from toolsearch_kit.base.tool import JSON

LAST_EARLIER_MODEL = (5, 5)  # the docs give later models their own rules for schemas
MAX_TOOLS = 20
MAX_OPTIONAL = 24
MAX_UNIONS = 16
BOUNDS = ("exclusiveMaximum", "exclusiveMinimum", "maximum", "minimum", "multipleOf")
UNSUPPORTED = {
    "integer": BOUNDS,
    "number": BOUNDS,
    "string": ("maxLength", "minLength"),
    "array": ("contains", "maxContains", "maxItems", "minContains", "uniqueItems"),
}
FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid")
# Escapes and character classes are matched too, so that what is inside them is not taken for a feature.
REGEX_PARTS = re.compile(r"(?P<feature>\(\?<?[=!]|\(\?P=|\\[1-9bBk])|\\.|\[(?:\\.|[^\]\\])*+\]?")


def check_for_model(model: str, tools: list[Place], formats: list[Place]) -> Findings:
    """Check the schemas of all strict tools and output formats against the rules that depend on the model."""
    if (generation(model) or (0, 0)) <= LAST_EARLIER_MODEL:
        yield from _check_counts(tools, formats)
        return
    for finding in _check_counts(tools, formats):
        yield finding.unconfirmed("The limit is known for models up to 5.5, and later ones may differ.")
    for schema in tools + formats:
        yield from _check_keywords(schema)


def _check_counts(tools: list[Place], formats: list[Place]) -> Findings:
    schemas = tools + formats
    for rule, count, limit in (
        ("strict-tools", len(tools), MAX_TOOLS),
        ("strict-optional", sum(map(_optional_properties, schemas)), MAX_OPTIONAL),
        ("strict-unions", sum(map(_union_properties, schemas)), MAX_UNIONS),
    ):
        if count > limit:
            yield (Place() / ("tools" if tools else "output_config")).breaks(rule, count=count)
    for schema in schemas:
        if _union_properties(schema) == MAX_UNIONS:
            yield schema.breaks("strict-complexity")


def _optional_properties(schema: Place) -> int:
    count = 0
    for node in subschemas(schema.value):
        required = set(map(str, list_of(node, "required")))
        count += sum(name not in required for name in dict_of(node, "properties"))
    return count


def _union_properties(schema: Place) -> int:
    children = (child for node in subschemas(schema.value) for child in dict_of(node, "properties").values())
    return sum(bool(list_of(child, "anyOf") or list_of(child, "type")) for child in children)


def _check_keywords(schema: Place) -> Findings:
    """Find keywords that are not part of JSON Schema. The docs name only `nullable` as refused."""
    used = {keyword for node in subschemas(schema.value) for keyword in node}
    for keyword in sorted(used - KEYWORDS):
        if keyword == "nullable":
            advice = 'Remove `nullable`. Where it was true, add `"null"` to the `type`, as a list.'
            yield schema.breaks("strict-keyword", keyword=keyword, advice=advice)
        else:
            finding = schema.breaks("strict-keyword", keyword=keyword, advice=f"Remove `{keyword}`.")
            yield finding.unconfirmed("It is not known whether this keyword is one of them.")


def check_subset(schema: Place) -> Findings:
    """Find the parts of JSON Schema that a strict schema may not use."""
    for node in subschemas(schema.value):
        for kind in list_of(node, "type") or [node.get("type")]:
            for problem, advice in _unsupported(node, str(kind)):
                yield schema.breaks("strict-subset", kind=kind, problem=problem, advice=advice)
        for feature, advice in _unsupported_structure(node):
            yield schema.breaks("strict-structure", feature=feature, advice=advice)
        parts = REGEX_PARTS.finditer(text_of(node, "pattern"))
        if used := next((part["feature"] for part in parts if part["feature"]), None):
            yield schema.breaks("strict-pattern", feature=used)
    if cycle := reference_cycle(schema.value):
        yield schema.breaks("strict-cycle", cycle=" -> ".join(cycle))


def _unsupported(node: JSON, kind: str) -> Iterator[tuple[str, str]]:
    """The API's words for each keyword that it refuses on this type, with the fix."""
    if kind == "object":
        if node.get("additionalProperties") is not False:
            advice = 'Set `"additionalProperties": false` on each object in the schema.'
            yield "'additionalProperties' must be explicitly set to false", advice
        if any(child is True for child in dict_of(node, "properties").values()):
            yield (
                "property 'properties' is not supported",
                "Replace each `true` in `properties` with a schema.",
            )
    used = [keyword for keyword in UNSUPPORTED.get(kind, ()) if keyword in node]
    if len(used) == 1:
        yield f"property '{used[0]}' is not supported", _to_description(*used)
    elif used:
        yield f"properties {', '.join(used)} are not supported", _to_description(*used)
    if kind == "array" and node.get("minItems", 0) not in (0, 1):
        yield "'minItems' values other than 0 or 1 are not supported", _to_description("minItems")
    if kind == "string" and node.get("format", "date") not in FORMATS:
        yield f"format '{node['format']}' is not supported", _to_description("format")


def _unsupported_structure(node: JSON) -> Iterator[tuple[str, str]]:
    if "oneOf" in node:
        yield "Schema type 'oneOf'", "Rename `oneOf` to `anyOf`."
    if any(isinstance(value, dict | list) for value in list_of(node, "enum")):
        yield (
            "An object or array in 'enum'",
            "Replace that `enum` with a `type`, and list the values in the `description`.",
        )
    inline = "Replace that `$ref` with a copy of the schema that it points to."
    if not (text_of(node, "$ref") or "#").startswith("#"):
        yield "An external '$ref'", inline
    if any(text_of(branch, "$ref") for branch in list_of(node, "allOf")):
        yield "A '$ref' inside 'allOf'", inline


def _to_description(*keywords: str) -> str:
    names = " and ".join(f"`{keyword}`" for keyword in keywords)
    return f"Remove {names}, state the limit in the `description`, and check it in your own code."

"""Check that a place holds what is expected there: a type, one of some strings, or an object's fields."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from toolsearch_kit.api.rules.advice import MOVE, TYPE_NAMES, nearest, quoted, to_choose, to_convert
from toolsearch_kit.api.rules.fields import Findings, Place

# A field holds a JSON type, one of several strings, or a string that fits a pattern. `object` is anything.
Expected = type | tuple[str, ...] | re.Pattern[str]


class Shape(NamedTuple):
    """The fields of an object. If it is `closed`, any other field is a fault.

    An optional field may be null, as it is in a dump of an SDK object, unless it is listed in `not_null`.
    """

    required: Mapping[str, Expected]
    optional: Mapping[str, Expected] = {}
    closed: bool = True
    not_null: tuple[str, ...] = ()


def check_fields(place: Place, shape: Shape) -> Findings:
    """Check an object's fields. A misspelled field is reported once, not as both missing and extra."""
    if not isinstance(value := place.value, dict):
        yield from check_value(place, dict)
        return
    known = {**shape.required, **shape.optional}
    strays = [field for field in value if field not in known and field != "type"]
    meant = {stray: nearest(stray, (field for field in known if field not in value)) for stray in strays}
    for field, expected in known.items():
        if field in value:
            if value[field] is not None or field in shape.required or field in shape.not_null:
                yield from check_value(place / field, expected)
        elif field in shape.required:
            stray = next((stray for stray in strays if meant[stray] == field), None)
            yield place.lacks(field, f"Rename `{stray}` to `{field}`." if stray else "")
    for stray in strays:
        if shape.closed and meant[stray] not in shape.required:
            advice = f"Rename `{stray}` to `{meant[stray]}`." if meant[stray] else f"Remove `{stray}`."
            yield (place / stray).breaks("extra-field", field=stray, advice=MOVE.get(stray, advice))


def check_tagged(place: Place, shapes: Mapping[str, Shape]) -> Findings:
    """Check an object whose `type` says which of `shapes` it must have."""
    if not isinstance(value := place.value, dict):
        yield from check_value(place, dict)
    elif "type" not in value:
        fitting = [kind for kind, shape in shapes.items() if shape.required and {*shape.required} <= {*value}]
        options = " or ".join(f'`"type": "{kind}"`' for kind in fitting or shapes)
        yield place.lacks("type", f"Add {options}.")
    elif not isinstance(kind := value["type"], str):
        yield from check_value(place / "type", tuple(shapes))
    elif kind in shapes:
        yield from check_fields(place.tagged(kind), shapes[kind])
    else:
        meant = nearest(kind, shapes)
        options = quoted(meant) if meant else " or ".join(map(quoted, shapes))
        yield place.breaks("unknown-type", tag=kind, advice=f"Change `type` to {options}.")


def check_value(place: Place, expected: Expected) -> Findings:
    value = place.value
    if isinstance(expected, tuple):
        if value not in expected:
            *others, last = map(repr, expected)
            choices = f"{', '.join(others)} or {last}" if others else last
            yield place.should_be(choices, to_choose(value, expected))
    elif isinstance(expected, re.Pattern):
        yield from check_value(place, str)
        if isinstance(value, str) and not expected.fullmatch(value):
            yield place.breaks("bad-id", pattern=expected.pattern)
    elif expected is not object and type(value) is not expected:
        if expected is int and isinstance(value, float) and value.is_integer():
            return  # JSON does not tell 1024.0 from 1024
        field = place.path.rpartition(".")[2]
        yield place.should_be(f"a valid {TYPE_NAMES[expected]}", to_convert(field, value, expected))

"""Reading a request whose fields may hold anything, and reporting a fault at its place."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from toolsearch_kit.api.rules.advice import ADD, brief
from toolsearch_kit.api.rules.table import LONGEST_VALUE, OUR_WORDING, RULES, Finding
from toolsearch_kit.base.names import without_account
from toolsearch_kit.base.render.terminal import printable
from toolsearch_kit.base.tool import JSON

Findings = Iterator[Finding]


@dataclass(eq=False)
class Place:
    """A place in a request, and the `value` there. `place / "key"` is the place one step further in.

    `path` is its path in the JSON. `at` is how the API writes that path in an error message.
    `tool` and `position` are the name and the index of the tool concerned.
    A field of the wrong type reads as an empty one, because the checks of shape report it.
    """

    value: Any = None
    path: str = ""
    at: str = ""
    tool: str | None = None
    position: int | None = None

    def __truediv__(self, step: str | int) -> "Place":
        value = self.value[step] if isinstance(step, int) else self.get(step)
        dot = "." if self.path else ""
        return Place(value, f"{self.path}{dot}{step}", f"{self.at}{dot}{step}", self.tool, self.position)

    @property
    def fields(self) -> JSON:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def kind(self) -> str:
        """The `type` field of the object here."""
        return text_of(self.value, "type")

    def get(self, key: str) -> Any:
        return self.value.get(key) if isinstance(self.value, dict) else None

    def text(self, key: str) -> str:
        return text_of(self.value, key)

    def number(self, key: str) -> int | None:
        """The number under `key`, within a range that is safe to add and to print."""
        found = self.get(key)
        return int(max(-sys.maxsize, min(found, sys.maxsize))) if type(found) in (int, float) else None

    def inner(self, key: str) -> "Place":
        """Like `place / key`, but with an empty object in place of anything that is not an object."""
        return replace(self / key, value=dict_of(self.value, key))

    def each(self, key: str) -> list["Place"]:
        """The place of each item in the list under `key`."""
        return [self / key / i for i in range(len(list_of(self.value, key)))]

    def tagged(self, kind: str) -> "Place":
        """Add the object's type to `at`, as the API does with `custom` in `tools.0.custom.name`."""
        return Place(self.value, self.path, f"{self.at}.{kind}", self.tool, self.position)

    def about(self, tool: str, position: int | None = None) -> "Place":
        """Say which tool this place concerns."""
        return Place(self.value, self.path, self.at, tool or None, position)

    def breaks(self, rule: str, /, **values: object) -> Finding:
        """Report that `rule` is broken here. `values` fill the placeholders in its texts."""
        row = RULES[rule]
        shown = {key: _printable(str(value)) for key, value in {"at": self.at or "body", **values}.items()}
        return Finding(
            rule=rule,
            severity="warning" if row.warning else "error",
            message=row.message.format_map(shown) + (OUR_WORDING if row.ours else ""),
            path=_printable(self.path),
            tool=self.tool and _printable(self.tool),
            index=self.position,
            cause=row.cause.format_map(shown),
            fix=row.fix.format_map(shown),
            evidence=row.evidence,
        )

    def lacks(self, field: str, advice: str = "") -> Finding:
        """Report that the object here must have `field`."""
        advice = advice or ADD.get(field, f"Add `{field}`.")
        return (self / field).breaks("missing-field", field=field, advice=advice)

    def should_be(self, expected: str, advice: str) -> Finding:
        """Report that the value here is not the `expected` one."""
        return self.breaks("wrong-value", expected=expected, found=brief(self.value), advice=advice)


def text_of(value: Any, key: str) -> str:
    """`value[key]` if that is a string, else an empty one."""
    found = value.get(key) if isinstance(value, dict) else None
    return found if isinstance(found, str) else ""


def dict_of(value: Any, key: str) -> JSON:
    found = value.get(key) if isinstance(value, dict) else None
    return found if isinstance(found, dict) else {}


def list_of(value: Any, key: str) -> list[Any]:
    found = value.get(key) if isinstance(value, dict) else None
    return found if isinstance(found, list) else []


def _printable(text: str) -> str:
    """Shorten a user's text and spell out its control characters, so that any terminal can show it."""
    text = without_account(text)
    return printable(text[:LONGEST_VALUE] + "..." if len(text) > LONGEST_VALUE else text)

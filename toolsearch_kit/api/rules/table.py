"""The rule table of `data/rules.toml`, and the findings made from it."""

import tomllib
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Literal

OUR_WORDING = " (The kit's wording: the API's is not known.)"
LONGEST_VALUE = 500


@dataclass(frozen=True)
class Rule:
    """One row of the table. Its texts have {placeholders}."""

    topic: str
    message: str
    cause: str
    fix: str
    evidence: Literal["recorded", "documented", "reported", "inferred", "unsettled"]
    general_fix: str = ""
    source: str = ""
    ours: bool = False
    warning: bool = False


_rows = tomllib.loads(files("toolsearch_kit.data").joinpath("rules.toml").read_text(encoding="utf-8"))
RULES = {name: Rule(**row) for name, row in _rows.items()}


@dataclass(frozen=True, repr=False)
class Finding:
    """One fault, at `path` in the body. `tool` names the tool concerned, which is at `index` in `tools`."""

    rule: str
    severity: Literal["error", "warning"]
    message: str
    path: str
    tool: str | None
    index: int | None
    cause: str
    fix: str
    evidence: str

    def unconfirmed(self, reason: str) -> "Finding":
        """Turn this finding into a warning, for a case in which the API may accept the request."""
        return replace(self, severity="warning", cause=f"{self.cause} {reason}", evidence="unsettled")

    def __repr__(self) -> str:
        return f"Finding({self.rule!r}, path={self.path!r})"

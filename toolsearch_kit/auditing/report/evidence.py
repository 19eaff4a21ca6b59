"""All that a user brings to an audit. A saved report holds it too, so that it can be audited again."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from types import MappingProxyType
from typing import Any

from toolsearch_kit.auditing.logs.reading import read_logs
from toolsearch_kit.auditing.logs.usage import MECHANISMS, Usage
from toolsearch_kit.base.amounts import require_number
from toolsearch_kit.base.files import File, read_file, require_size
from toolsearch_kit.base.names import without_account
from toolsearch_kit.base.text import decode
from toolsearch_kit.base.tool import JSON, Tool
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.cost.workload import Workload
from toolsearch_kit.tools.findability.queries import Query, as_queries, load_queries

CALLS_SHAPE = 'Tool call counts are a JSON object such as {"get_weather": 120, "send_mail": 8}'


@dataclass(frozen=True)
class Evidence:
    """None stands for what was not given. `workload` holds only the fields that were."""

    catalog: Catalog
    logs: Usage | None = None
    mechanism: str | None = None
    model: str | None = None
    workload: Mapping[str, Any] = field(default_factory=dict)
    calls: Mapping[str, float] | None = None
    queries: tuple[Query, ...] | None = None
    keep_loaded: tuple[str, ...] | None = None
    renames: Mapping[str, str] | None = None  # today's name of each tool that the logs know by another
    tool_count: int | None = None  # for a what-if on a larger or a smaller catalog

    def __post_init__(self) -> None:
        for name in ("workload", "calls", "renames"):
            if (mapping := getattr(self, name)) is not None:
                object.__setattr__(self, name, MappingProxyType(dict(mapping)))

    @property
    def source(self) -> Catalog:
        """The definitions that the user gave, or else those in the logs that no deploy has removed."""
        if self.catalog or not self.logs:
            return self.catalog
        logged, went = self.logs.catalog, self.logs.deploy.went
        return logged.with_tools(tool for tool in logged if tool.name not in went) if went else logged

    @property
    def whole(self) -> Catalog:
        """All the definitions, or else none. A client's logs hold only some of them."""
        partial = self.logs and self.logs.mechanism != "api" and not self.catalog
        return Catalog() if partial else self.source

    @property
    def own_search(self) -> Tool | None:
        """The user's own search tool, if the logs show one and its definition is known."""
        if not (self.logs and (name := self.logs.own_search)):
            return None
        return next((tool for tool in (*self.source, *self.logs.catalog) if tool.name == name), None)

    def or_else(self, other: "Evidence") -> "Evidence":
        """The same catalog, with whatever is missing here taken from `other`."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        return replace(replace(other, **given), workload={**other.workload, **self.workload})

    def choices(self) -> JSON:
        """All but the catalog and the logs, as JSON that `gather` takes."""
        return {
            "mechanism": self.mechanism,
            "model": self.model,
            "workload": dict(self.workload),
            "calls": None if self.calls is None else dict(self.calls),
            "queries": self.queries and [asdict(query) for query in self.queries],
            "keep_loaded": self.keep_loaded,
            "renames": None if self.renames is None else dict(self.renames),
        }


def gather(
    catalog: Catalog,
    *,
    logs: Any = None,
    mechanism: str | None = None,
    model: str | None = None,
    workload: Workload | Mapping[str, Any] | None = None,
    calls: Mapping[str, float] | File | None = None,
    queries: Iterable[Query | Mapping[str, Any]] | File | None = None,
    keep_loaded: Iterable[str] | None = None,
    renames: Mapping[str, str] | None = None,
) -> Evidence:
    """Read and check each input. The logs come last, because they take the longest."""
    if mechanism not in (None, *MECHANISMS):
        raise ValueError(f"mechanism is one of {', '.join(MECHANISMS)}, not {mechanism!r}.")
    if keep_loaded is not None:
        keep_loaded = (keep_loaded,) if isinstance(keep_loaded, str) else tuple(keep_loaded)
    for name in (model or "", *(keep_loaded or ()), *(renames or {}).values()):
        if not isinstance(name, str):
            raise ValueError(f"The name of a model or a tool is text, not {name!r}.")
    if queries is not None:
        queries = load_queries(queries) if isinstance(queries, str | os.PathLike) else as_queries(queries)
    return Evidence(
        catalog,
        mechanism=mechanism,
        model=model and without_account(model),
        workload=_given_fields(workload),
        calls=load_calls(calls) if isinstance(calls, str | os.PathLike) else _checked_calls(calls),
        queries=None if queries is None else tuple(queries),
        keep_loaded=keep_loaded,
        renames=renames,
        logs=None if logs is None else read_logs(logs),
    )


def load_calls(path: File) -> dict[str, float]:
    """The call counts in a JSON file."""
    data = read_file(path)
    require_size(data, name=str(path), advice="Give one count for each tool.")
    try:
        calls = json.loads(decode(data))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: not valid JSON ({error}). {CALLS_SHAPE}.") from None
    try:
        if not (checked := _checked_calls(calls)):
            raise ValueError(f"{CALLS_SHAPE}, and this file has none.")
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return checked


def _checked_calls(calls: Any) -> dict[str, float] | None:
    if calls is None:
        return None
    if not isinstance(calls, Mapping):
        raise ValueError(f"{CALLS_SHAPE}, not a {type(calls).__name__}.")
    for name, count in calls.items():
        require_number(f"The count for {name!r}", count)
    return {str(name): count for name, count in calls.items()}


def _given_fields(workload: Workload | Mapping[str, Any] | None) -> dict[str, Any]:
    if workload is None:
        return {}
    if isinstance(workload, Workload):
        return workload.given
    if not isinstance(workload, Mapping) or not set(workload) <= {each.name for each in fields(Workload)}:
        raise ValueError(f"workload is a Workload, such as Workload(turns=3), not {workload!r}.")
    return Workload(**workload).given

"""Work: all that a team has told the kit, as one value, and its stored form."""

import hashlib
import json
import warnings
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from toolsearch_kit.base.files import json_bytes
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.workspace.store import DAMAGE, Store
from toolsearch_kit.course.workspace.tool_set import ToolSet
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.definition import read_saved_tool
from toolsearch_kit.tools.catalog.loading import read_catalog
from toolsearch_kit.tools.findability.queries import as_queries

if TYPE_CHECKING:
    from toolsearch_kit.auditing.logs.usage import Usage


@dataclass(frozen=True)
class Work:
    """A team's tools, logs, set-up and decision. A field stays empty until the team sets it."""

    tools: ToolSet = field(default_factory=ToolSet)
    logs: "Usage | None" = None
    calls: dict[str, float] = field(default_factory=dict)
    kept_from_logs: list[str] | None = None  # tools kept loaded that the catalog lacks; see `keeping`
    mechanism: str = ""
    model: str = ""
    traffic: JSON = field(default_factory=dict)  # the given fields of a Workload
    decision: str = ""
    reason: str = ""

    @property
    def keep_loaded(self) -> tuple[str, ...] | None:
        """The tools that stay loaded, as the API names them. None if the team leaves that to the audit."""
        if not self.tools.kept and self.kept_from_logs is None:
            return None
        return (*self.tools.repaired.keep_loaded, *(self.kept_from_logs or ()))

    def keeping(self, names: Iterable[str] | None) -> "Work":
        """Keep only these tools loaded, named in any spelling. None leaves the choice to the audit."""
        wanted, listed = sorted(names or ()), self.tools.repaired.catalog.spellings()
        tools = self.tools.keeping(listed[name] for name in wanted if name in listed)
        others = None if names is None else [name for name in wanted if name not in listed]
        return replace(self, tools=tools, kept_from_logs=others)

    def changed(self, changes: JSON) -> "Work":
        """Set the mechanism, the model or fields of the traffic. A field that is given None is removed."""
        own = {name: changes[name] for name in ("mechanism", "model") if name in changes}
        traffic = {k: v for k, v in (self.traffic | changes).items() if v is not None and k not in own}
        return replace(self, traffic=traffic, **own)

    def or_else(self, other: "Work") -> "Work":
        """Fill each empty field from `other`."""
        empty = vars(Work())
        return replace(other, **{name: value for name, value in vars(self).items() if value != empty[name]})


# A version holds these fields itself. The others are large, and each has its own file.
SMALL_FIELDS = ("kept_from_logs", "mechanism", "model", "traffic", "decision", "reason")
FILE_NAME = r"parts/[a-z]+-[0-9a-f]{16}\.json"


def write_parts(work: Work, before: Work, files: dict[str, str], store: Store) -> dict[str, str]:
    """Write each large part that differs from `before`, whose files are `files`. Return those of `work`.

    The catalog is stored as its servers define it, so that a rewrite or a tick never stores it again.
    """
    parts = {}
    if (catalog := work.tools.unedited) != before.tools.unedited:
        parts["catalog"] = json_bytes(catalog.stored())
        _catalog(parts["catalog"])  # so that nothing is saved that cannot be opened again
    if (changes := _changes(work.tools)) != _changes(before.tools) or parts:
        parts["changes"] = json_bytes(changes)
    if work.logs != before.logs:
        parts["logs"] = json.dumps(work.logs.to_dict()).encode() if work.logs else b""
    if work.calls != before.calls:
        parts["calls"] = json_bytes(work.calls) if work.calls else b""
    files = {part: name for part, name in files.items() if part not in parts}
    for part, content in parts.items():
        if content:
            files[part] = f"parts/{part}-{hashlib.sha256(content).hexdigest()[:16]}.json"
            store.write(files[part], content)
    return files


def open_work(fields: JSON, files: dict[str, str], store: Store) -> Work:
    """The Work that has these small fields, and its large parts in these files."""

    def read(part: str, parse: Callable[[bytes], Any], empty: Any) -> Any:
        try:
            return parse(store.read(files[part]) or b"") if part in files else empty
        except DAMAGE:
            advice = "Add it again, or bring back another version in My work."
            warnings.warn(f"{files[part]} cannot be read, so it is left out. {advice}", stacklevel=1)
            return empty

    catalog = read("catalog", _catalog, Catalog())
    tools = read("changes", lambda data: _changed(catalog, json.loads(data)), ToolSet(catalog))
    return Work(tools, read("logs", _logs, None), read("calls", json.loads, {}), **fields)


def _changes(tools: ToolSet) -> JSON:
    return {
        "kept": sorted(tools.kept),
        "queries": [asdict(query) for query in tools.labels],
        "edits": {at: tools.catalog.tools[at].stored() for at, _ in tools.originals},
    }


def _changed(catalog: Catalog, changes: JSON) -> ToolSet:
    edits = {int(at): read_saved_tool(tool) for at, tool in changes["edits"].items()}
    originals = tuple((at, tool) for at, tool in enumerate(catalog) if at in edits)
    if originals:
        catalog = catalog.with_tools(edits.get(at, tool) for at, tool in enumerate(catalog))
    kept = frozenset(changes["kept"]).intersection(range(len(catalog)))
    return ToolSet(catalog, kept, tuple(as_queries(changes["queries"])), originals)


@lru_cache(maxsize=4)  # so that a small save does not read the large parts again
def _catalog(data: bytes) -> Catalog:
    return read_catalog(data, name="Mine")


@lru_cache(maxsize=2)
def _logs(data: bytes) -> "Usage":
    return open_logs(json.loads(data))


def open_logs(stored: JSON) -> "Usage":
    from toolsearch_kit.auditing.logs.usage import Usage  # late, so that the first lesson starts quickly

    return Usage.from_dict(stored)

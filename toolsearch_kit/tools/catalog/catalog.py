"""The Catalog: an immutable collection of tool definitions."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from toolsearch_kit.api.limits import DEFAULT_RESULTS, SEARCH_TOOLS
from toolsearch_kit.base.files import File, output_path, write_json
from toolsearch_kit.base.names import spellings
from toolsearch_kit.base.render.html import View, plural
from toolsearch_kit.base.tool import JSON, Copied, Tool
from toolsearch_kit.tools.catalog.definition import read_new_tool, read_saved_tool
from toolsearch_kit.tools.repair.record import Repairs
from toolsearch_kit.tools.repair.repair import repair
from toolsearch_kit.tools.repair.slim import slim
from toolsearch_kit.tools.search.index import SearchIndex
from toolsearch_kit.tools.search.result import SearchResult

SAVED_VERSION = 1


@dataclass(frozen=True, repr=False)
class Catalog(View):
    """Tool definitions, faulty ones included. Each change returns a new Catalog."""

    template = "tools/catalog/catalog.html"

    tools: tuple[Tool, ...] = ()
    _: KW_ONLY
    instructions: Copied = field(default=Copied({}), hash=False)  # each MCP server's, by its name
    notes: tuple[str, ...] = field(default=(), compare=False)  # what loading set aside
    repairs: Repairs | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if not (isinstance(self.tools, tuple) and all(isinstance(tool, Tool) for tool in self.tools)):
            raise ValueError("Catalog() is an empty catalog. To fill one, use tk.load_catalog(...).")

    def __repr__(self) -> str:
        return f"<Catalog of {plural(len(self), 'tool')}>"

    def __len__(self) -> int:
        return len(self.tools)

    def __iter__(self) -> Iterator[Tool]:
        return iter(self.tools)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._by_name

    def __getitem__(self, name: str) -> Tool:
        if name not in self:
            near = get_close_matches(str(name), self.names, n=1)
            hint = f" Is it {near[0]!r}?" if near else ""
            raise ValueError(f"The catalog has no tool named {name!r}.{hint}")
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Tool]:
        """Each tool by its name. Where several share a name, this holds the first."""
        return {tool.name: tool for tool in reversed(self.tools)}

    @property
    def names(self) -> list[str]:
        return [tool.name for tool in self]

    def spellings(self, aliases: Iterable[tuple[Tool, str]] = ()) -> dict[str, str]:
        """Map every spelling of a tool's name to its name here. The names before a repair count too."""
        renames = self.repairs.renames if self.repairs else {}
        before_repair = [(Tool(old.name, server=old.server), name) for name, old in renames.items()]
        return spellings(self.tools, [*before_repair, *aliases])

    @property
    def servers(self) -> dict[str, "Catalog"]:
        """Each server's tools. Those that came from no server are under the empty name."""
        groups: dict[str, list[Tool]] = {}
        for tool in self:
            groups.setdefault(tool.server, []).append(tool)
        return {server: self.with_tools(tools) for server, tools in groups.items()}

    def with_tools(self, tools: Iterable[Tool]) -> "Catalog":
        """A catalog of `tools`, which keeps the instructions of their servers."""
        tools = tuple(tools)
        servers = {tool.server for tool in tools}
        kept = {server: text for server, text in self.instructions.items() if server in servers}
        return Catalog(tools, instructions=kept)

    @cached_property
    def index(self) -> SearchIndex:
        return SearchIndex(self.tools)

    def search(self, query: str, *, method: str = "bm25", limit: int = DEFAULT_RESULTS) -> SearchResult:
        """The tools that `query` finds by "regex", "bm25" or "hybrid"."""
        return self.index.search(query, method=method, limit=limit)

    def to_tools(self, *, search: str | JSON | None = "bm25", keep_loaded: Iterable[str] = ()) -> list[JSON]:
        """A request's `tools`: the search tool, the tools in `keep_loaded`, then the rest, deferred.

        `search` is "bm25", "regex", the definition of your own search tool, or None to load everything.
        """
        kept = self.known(keep_loaded)
        if search is None:
            return [tool.definition() for tool in self]
        search_tool = SEARCH_TOOLS.get(search) if isinstance(search, str) else search
        if not isinstance(search_tool, Mapping):
            raise ValueError(f'search is "bm25", "regex", a tool definition or None, not {search!r}.')
        return [
            dict(search_tool),
            *(tool.definition() for tool in self if tool.name in kept),
            *(tool.definition() | {"defer_loading": True} for tool in self if tool.name not in kept),
        ]

    def known(self, names: Iterable[str]) -> frozenset[str]:
        """Check that each name is in the catalog, and return them as a set. One name alone is allowed."""
        if isinstance(names, str):
            names = [names]
        return frozenset(self[name].name for name in names or ())

    def add(self, *definitions: JSON) -> "Catalog":
        """A copy with these tools added. Their names must be new."""
        added = tuple(map(read_new_tool, definitions))
        self._require_free(tool.name for tool in added)
        return self.with_tools(self.tools + added)

    def edit(
        self,
        tool_name: str | int,
        /,
        *,
        name: str | None = None,
        description: str | None = None,
        input_schema: JSON | None = None,
    ) -> "Catalog":
        """A copy with one tool changed. Give the tool's name, or its position if the name is shared."""
        position = self._position(tool_name)
        old = self.tools[position]
        changes: dict[str, Any] = {"name": name, "description": description, "input_schema": input_schema}
        given = {key: value for key, value in changes.items() if value is not None}
        new = read_saved_tool(old.stored() | given)
        if new.name != old.name:
            self._require_free([new.name])
        return self.with_tools((*self.tools[:position], new, *self.tools[position + 1 :]))

    def _position(self, which: str | int) -> int:
        if not isinstance(which, int):
            return self.names.index(self[which].name)
        if not 0 <= which < len(self):
            raise ValueError(f"The catalog has {plural(len(self), 'tool')}, and none at position {which}.")
        return which

    def _require_free(self, names: Iterable[str]) -> None:
        taken = set(self.names)
        for name in names:
            if name in taken:
                raise ValueError(f"The catalog already has a tool named {name!r}. Choose another name.")
            taken.add(name)

    def remove(self, *names: str | int) -> "Catalog":
        """A copy without the tools that have these names, or that stand at these positions."""
        gone = self.known(name for name in names if not isinstance(name, int))
        places = {self._position(name) for name in names if isinstance(name, int)}
        return self.with_tools(
            tool for position, tool in enumerate(self) if tool.name not in gone and position not in places
        )

    def merge(self, *others: "Catalog") -> "Catalog":
        """All these catalogs in one. Tools that share a name are all kept: `namespace` tells them apart."""
        for other in others:
            require_catalog(other, "merge")
        catalogs = (self, *others)
        return Catalog(
            tuple(tool for catalog in catalogs for tool in catalog),
            instructions=_joined(pair for catalog in catalogs for pair in catalog.instructions.items()),
            notes=tuple(note for catalog in catalogs for note in catalog.notes),
        )

    def namespace(self, prefix: str) -> "Catalog":
        """A copy in which every tool's name starts with `prefix_`."""
        service = prefix.rstrip("_") if isinstance(prefix, str) else ""
        if not service:
            raise ValueError('A namespace needs a name, such as "github".')
        lead = f"{service}_"
        return Catalog(
            tuple(
                replace(tool, name=lead + tool.name.removeprefix(lead), server=tool.server or service)
                for tool in self
            ),
            instructions=_joined((server or service, text) for server, text in self.instructions.items()),
        )

    def repaired(self) -> "Catalog":
        """A copy that the API accepts. No tool is dropped, and `.repairs` lists each change."""
        tools, repairs = repair(self.tools, self.repairs)
        return replace(self, tools=tools, repairs=repairs)

    def slimmed(self) -> "Catalog":
        """A copy that says the same in fewer tokens. `.repairs` lists each change."""
        tools, repairs = slim(self.tools, self.repairs)
        return replace(self, tools=tools, repairs=repairs)

    def stored(self) -> JSON:
        """The catalog in the kit's file format."""
        stored: JSON = {"toolsearch_kit_catalog": SAVED_VERSION, "tools": [tool.stored() for tool in self]}
        if self.instructions:
            stored["instructions"] = self.instructions
        return stored

    def save(self, path: File) -> None:
        """Write a file that `load_catalog` reads back whole."""
        write_json(output_path(path), self.stored())


def _joined(instructions: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Instructions by server. Where two servers share a name, both texts are kept."""
    texts: dict[str, list[str]] = {}
    for server, text in dict.fromkeys(instructions):
        texts.setdefault(server, []).append(text)
    return {server: "\n\n".join(parts) for server, parts in texts.items()}


def require_catalog(value: object, taker: str) -> None:
    """Raise a ValueError unless `value` is a Catalog. `taker` is the function that needs one."""
    if not isinstance(value, Catalog):
        raise ValueError(f"{taker} takes a Catalog. Make one with tk.load_catalog(...).")

"""A catalog with what its owner has added: the tools kept loaded, labelled queries, and rewrites."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count

from toolsearch_kit.base.tool import Tool
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.findability.evaluation import checked_queries
from toolsearch_kit.tools.findability.queries import Query

COPY_MARK = re.compile(r"(?<=\S)(?: ?\(\d+\)| copy(?: \d+)?| - Copy)+$")  # what a second download is called


@dataclass(frozen=True, repr=False)
class ToolSet:
    """An immutable set of tools. A tool is identified by its position, because several may share a name."""

    catalog: Catalog = field(default_factory=Catalog)
    kept: frozenset[int] = frozenset()
    labels: tuple[Query, ...] = ()  # all labelled queries, including those for tools that are gone
    originals: tuple[tuple[int, Tool], ...] = ()  # each edited tool, as its server defines it

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.catalog!r}, {len(self.kept)} kept loaded>"

    @property
    def keep_loaded(self) -> tuple[str, ...]:
        return tuple(sorted({self.catalog.tools[at].name for at in self.kept}))

    @cached_property
    def repaired(self) -> "ToolSet":
        """These tools after repair, which gives each a unique name that the API accepts."""
        return ToolSet(self.catalog.repaired(), self.kept)

    @property
    def queries(self) -> tuple[Query, ...]:
        """The labelled queries whose tools are all in the catalog."""
        return tuple(each for each in self.labels if all(name in self.catalog for name in each.expected))

    @cached_property
    def edits(self) -> list[tuple[Tool, Tool]]:
        """Each edited tool, before and now."""
        return [(old, self.catalog.tools[at]) for at, old in self.originals]

    @property
    def renames(self) -> dict[str, str]:
        """Map each renamed tool's original name, which servers and logs still use, to its new name."""
        return {old.name: new.name for old, new in self.edits if old.name != new.name}

    @cached_property
    def shared_names(self) -> frozenset[str]:
        return frozenset(name for name, uses in Counter(self.catalog.names).items() if uses > 1)

    @cached_property
    def unedited(self) -> Catalog:
        """The catalog as its servers define it."""
        originals = dict(self.originals)
        return self.catalog.with_tools(originals.get(at, tool) for at, tool in enumerate(self.catalog))

    def original(self, at: int) -> Tool:
        return self.unedited.tools[at]

    def place_of(self, earlier: "ToolSet", at: int) -> int | None:
        """The position here of the tool that `earlier` has at `at`, or None if it is gone."""
        tool, key = earlier.catalog.tools[at], _key(earlier.original(at))
        places = (place for place, each in enumerate(self.unedited) if _key(each) == key)
        return min(
            places, key=lambda place: (self.catalog.tools[place] != tool, abs(place - at)), default=None
        )

    def keeping(self, names: Iterable[str]) -> "ToolSet":
        """Keep these tools loaded, and no others. A tool's name after repair is accepted too."""
        wanted = {names} if isinstance(names, str) else set(names or ())
        plain = not self.shared_names and all(name in self.catalog for name in wanted)
        accepted = (self if plain else self.repaired).catalog.names
        given = self.catalog.known(wanted.difference(accepted))
        kept = (at for at, tool in enumerate(self.catalog) if accepted[at] in wanted or tool.name in given)
        return replace(self, kept=frozenset(kept))

    def labelled(self, queries: Iterable[Query]) -> "ToolSet":
        """Replace the labelled queries. One that is given both with a kind and without it counts once."""
        labels = dict.fromkeys(queries)
        repeats = {replace(query, kind="") for query in labels if query.kind}
        return replace(self, labels=tuple(query for query in labels if query not in repeats))

    def with_queries(self, queries: Iterable[Query]) -> "ToolSet":
        """Add labelled queries. A label may be a tool's original, repaired or client's name."""
        before_edits = [(old, new.name) for old, new in self.edits]
        after_repair = zip(self.repaired.catalog, self.catalog.names, strict=True)
        names = self.catalog.spellings([*before_edits, *after_repair])
        added = checked_queries(self.catalog, (query.relabelled(names) for query in queries))
        return self.labelled([*self.labels, *added])

    def edited(self, changes: Mapping[int, Tool]) -> "ToolSet":
        """Replace the tools at these positions. A new name must be free, and the labels change with it."""
        before = self.catalog.tools
        tools = tuple(changes.get(at, tool) for at, tool in enumerate(before))
        if tools == before:
            return self
        uses, originals = Counter(tool.name for tool in tools), {at: self.original(at) for at in changes}
        for at, tool in changes.items():
            if uses[tool.name] > 1 and tool.name not in (before[at].name, originals[at].name):
                raise ValueError(f"The catalog already has a tool named {tool.name!r}. Choose another name.")
        stay = {name for name in self.shared_names if uses[name]}  # another tool still has the name
        moved = {before[at].name: tool.name for at, tool in changes.items() if before[at].name not in stay}
        labels = (query.relabelled(moved) for query in self.labels)
        edits = (
            (at, old) for at, old in sorted((dict(self.originals) | originals).items()) if old != tools[at]
        )
        return ToolSet(self.catalog.with_tools(tools), self.kept, tuple(labels), tuple(edits))

    def without(self, position: int) -> "ToolSet":
        return ToolSet(
            self.catalog.remove(position),
            frozenset(at - (at > position) for at in self.kept - {position}),
            self.labels,
            tuple((at - (at > position), old) for at, old in self.originals if at != position),
        )

    def adding(self, tool: Tool, *, keep: bool = False) -> "ToolSet":
        """Add a tool, which belongs to no server. Its name must be free."""
        if tool.name in self.catalog:
            raise ValueError(f"There is already a tool named {tool.name!r}. Rename one of them first.")
        catalog = self.catalog.with_tools([*self.catalog, replace(tool, server="")])
        return replace(self, catalog=catalog, kept=self.kept | {len(self.catalog)} if keep else self.kept)

    def joined(self, catalog: Catalog) -> "ToolSet":
        """Add these servers. A newer file of a server takes the place of that server's earlier tools."""
        tools = self
        for server, part in sorted(catalog.servers.items(), key=lambda item: bool(COPY_MARK.search(item[0]))):
            tools = tools._with_server(COPY_MARK.sub("", server), part)
        return tools

    def _with_server(self, server: str, part: Catalog) -> "ToolSet":
        """Add or update one server. If one of this name has mostly other tools, `part` gets a number."""
        if not server:
            staying = (tool for tool in self.catalog if tool.server or tool.name not in part)
            return self.holding(self.catalog.with_tools(staying).merge(part))
        for name in chain([server], (f"{server}_{number}" for number in count(2))):
            here = [at for at, tool in enumerate(self.catalog) if tool.server == name]
            known = {each.tools[at].name for at in here for each in (self.unedited, self.catalog)}
            if not here or 2 * len(known.intersection(part.names)) > min(len(here), len(part)):
                break
        renamed = (replace(tool, server=name) for tool in part)
        # An edit stays for as long as the server still sends the definition that was edited.
        tools = (next((new for old, new in self.edits if old == tool), tool) for tool in renamed)
        texts = {name: "".join(part.instructions.values())} if part.instructions else {}
        others = self.catalog.with_tools(tool for tool in self.catalog if tool.server != name)
        return self.holding(others.merge(Catalog(tuple(tools), instructions=texts)))

    def missing_from(self, catalog: Catalog) -> Catalog:
        """Those of these tools that `catalog` lacks, or defines in another way."""
        theirs: dict[tuple[str, str], list[Tool]] = {}
        for tool in catalog:
            theirs.setdefault(_key(tool), []).append(tool)
        return Catalog(tuple(tool for tool in self.catalog if tool not in theirs.get(_key(tool), ())))

    def holding(self, catalog: Catalog) -> "ToolSet":
        """Replace the catalog. A tool that is in both stays loaded, and keeps its record of edits.

        If a renamed tool comes back under its original name, its labels and its loading go back with it.
        """
        keys = set(map(_key, catalog))
        back = {
            new.name: old.name for old, new in self.edits if _key(old) in keys and new.name not in catalog
        }
        loaded = (self.catalog.tools[at] for at in self.kept)
        kept = {(tool.server, back.get(tool.name, tool.name)) for tool in loaded}
        edits = {_key(new): (old, new) for old, new in self.edits}
        found = ((at, tool, edits.get(_key(tool))) for at, tool in enumerate(catalog))
        return ToolSet(
            catalog,
            frozenset(at for at, tool in enumerate(catalog) if _key(tool) in kept),
            tuple(query.relabelled(back) for query in self.labels),
            tuple((at, edit[0]) for at, tool, edit in found if edit and edit[1] == tool),
        )


def _key(tool: Tool) -> tuple[str, str]:
    return tool.server, tool.name

"""The Messages API, where you write the request. The given tools are repaired before they are sent."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from toolsearch_kit.api.limits import SEARCH_TOOLS
from toolsearch_kit.api.models import Model
from toolsearch_kit.api.wire import mark_last_loaded
from toolsearch_kit.auditing.logs.traffic import search_overhead
from toolsearch_kit.auditing.report.faults import COPY, Fault, Faults, api_faults, without_copies
from toolsearch_kit.auditing.report.setup import Block, Plan, Servers
from toolsearch_kit.base.names import CUSTOM_SERVER
from toolsearch_kit.base.render.html import plural, pretty
from toolsearch_kit.base.render.words import listed
from toolsearch_kit.base.tool import JSON, Tool
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.cost.sizes import ToolSizes
from toolsearch_kit.tools.cost.workload import Workload
from toolsearch_kit.tools.findability.advice import Advice, advise, service_hint
from toolsearch_kit.tools.findability.evaluation import Evaluation, evaluate
from toolsearch_kit.tools.findability.queries import Query


@dataclass(frozen=True)
class MessagesApi:
    """How the API receives the `given` tools, and the words for each step. `Client` has the same members."""

    given: Catalog
    search: str = "bm25"  # or "regex"
    own_search: Tool | None = None  # the user's own search tool, which then takes its place
    ttl: str | None = None  # of the cache marker on the tools, if the logs show one

    key = "api"
    is_client = False
    marked = frozenset[str]()  # no definition can say that it stays loaded
    built_in_tools = frozenset[str]()
    workload = Workload()  # what is assumed without logs

    how_to_give_tools = "To settle it, audit again with a file of your tools."
    how_to_see_search = "To show it, log each request with its response."
    turn_on = (
        "Add the search tool, and defer your tools. If a tool has a cache marker, put it on the last tool "
        "that stays loaded."
    )
    turn_off = "Remove the search tool and each defer_loading, and keep prompt caching on."
    slim = "Remove the parts of the schemas that have no effect: --slim --tools FILE writes the result."

    @cached_property
    def sources(self) -> tuple[Tool, ...]:
        """The given tool behind each tool of `catalog`."""
        return without_copies(self.given).tools

    @cached_property
    def catalog(self) -> Catalog:
        """The tools as Claude gets them."""
        return self.given.with_tools(self.sources).repaired()

    def sizes(self, by_name: Mapping[str, float], model: Model) -> ToolSizes:
        """What tools of these sizes take of the context, when all are deferred."""
        search_tool = search_overhead(model, client=False)
        return ToolSizes.deferring(by_name, preamble=model.overheads.auto, search_tool=search_tool)

    def faults(self, kept: Sequence[str], model: Model, *, use_search: bool) -> Faults:
        return api_faults(self.given, self.catalog, self.tools(kept, use_search=use_search), model.id)

    def evaluate(self, queries: Sequence[Query]) -> Evaluation:
        return evaluate(self.catalog, queries, search=self.search)

    def advise(self) -> Advice:
        return advise(self.catalog)

    def load(self, tools: frozenset[str], servers: Servers) -> str:
        return f"Keep {listed(sorted(tools), 5)} loaded."

    def defer(self, tools: frozenset[str], servers: Servers) -> str:
        return f"Defer {listed(sorted(tools), 5)}."

    def remove(self, servers: Sequence[str]) -> str:
        return f"Remove the tools of {listed(servers, 5)}"

    def repairs(self, faults: Sequence[Fault]) -> Iterator[str]:
        """The steps that fix these faults."""
        if unrepaired := [fault for fault in faults if fault.by_hand]:
            names = listed([fault.tool or "the list" for fault in unrepaired], 3)
            yield f"Fix {names} by hand. {unrepaired[0].by_hand[0]}"
        if repeated := [fault.tool for fault in faults if COPY in fault.repairs]:
            yield f"Remove the identical copies of {listed(repeated, 2)}. Was one source given twice?"
        if repaired := sum(bool(fault.repairs) and COPY not in fault.repairs for fault in faults):
            yield f"Send the tools array with {plural(repaired, 'tool')} repaired. --tools FILE writes it."
        if self.catalog.repairs and (renames := self.catalog.repairs.renames):
            yield (
                f"Before you run a call of {listed(list(renames), 2)}, change it back to the names that the "
                "server knows. The JSON report lists them under “renames”."
            )
        alike = Counter((tool.name, tool.description) for tool in self.sources)
        if len(servers := {t.server: None for t in self.sources if alike[t.name, t.description] > 1}) > 1:
            names = listed([server or "an unnamed source" for server in servers], 3)
            yield f"Some tools are the same in {names}, and all are kept. If one is a copy, leave it out."
        uses = Counter((tool.server, tool.name) for tool in self.sources)
        if shared := [name for (_, name), count in uses.items() if count > 1]:
            yield (
                f"One source repeats the names {listed(shared, 2)}, so their calls cannot be told apart. "
                "If it joins several servers, give each a file of its own."
            )

    def tools(self, kept: Collection[str], *, use_search: bool, variant: str = "") -> list[JSON]:
        """A request's `tools`. A cache marker goes on the last loaded one."""
        search = self.search_tool(variant or self.search) if use_search else None
        tools = self.catalog.to_tools(search=search, keep_loaded=kept)
        if self.ttl:
            mark_last_loaded(tools, ttl=self.ttl)
        return tools

    def search_tool(self, variant: str) -> JSON:
        """The user's own search tool, unless the team chose the other variant."""
        own = self.own_search if variant == self.search else None
        return own.definition() if own else SEARCH_TOOLS[variant]

    def toolsets(self, kept: Collection[str], *, use_search: bool) -> list[JSON]:
        """An `mcp_toolset` entry for each server, which knows its tools by their names before any repair."""
        loaded = [old for old, new in zip(self.sources, self.catalog, strict=True) if new.name in kept]
        entries = []
        for server in self.given.servers:
            entry: JSON = {"type": "mcp_toolset", "mcp_server_name": server or CUSTOM_SERVER}
            if use_search:
                entry["default_config"] = {"defer_loading": True}
                if configs := {
                    tool.name: {"defer_loading": False} for tool in loaded if tool.server == server
                }:
                    entry["configs"] = configs
            entries.append(entry)
        return entries

    def blocks(self, plan: Plan, servers: Servers) -> Iterator[Block]:
        """What to paste to carry out a plan, beside the tools array."""
        if not plan.search:
            return
        if not self.given:
            title = 'Add to your tools, and set "defer_loading": true on those to defer'
            yield Block(title, pretty(self.search_tool(plan.variant)))
        if hint := service_hint(self.catalog):
            yield Block("Add to your system prompt", hint)
        if self.given and all(self.given.servers):
            title = "With the MCP connector, send these after the search tool, with your servers' own names"
            entries = self.toolsets(plan.load, use_search=True)
            yield Block(
                title, ",\n".join(json.dumps(each, ensure_ascii=False) for each in entries), folded=True
            )

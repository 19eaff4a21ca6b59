"""The Agent SDK and Claude Code, which fetch the tools from their servers and run their own search."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from toolsearch_kit.api.models import Model
from toolsearch_kit.auditing.report.faults import Fault, Faults, client_faults
from toolsearch_kit.auditing.report.setup import Block, Plan, Servers
from toolsearch_kit.base.names import full_name, server_of
from toolsearch_kit.base.render.words import listed
from toolsearch_kit.base.tool import Tool
from toolsearch_kit.offline.agent.footprint import instruction_tokens, name_tokens, search_tokens
from toolsearch_kit.offline.agent.rules import DEFERRED_BUILT_INS
from toolsearch_kit.offline.agent.snippets import Snippets, write_snippets
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.claude_code import admitted, has_entry, mcp_tools, on_server
from toolsearch_kit.tools.cost.sizes import ToolSizes
from toolsearch_kit.tools.cost.workload import Workload
from toolsearch_kit.tools.findability.advice import Advice, advise_on_wording
from toolsearch_kit.tools.findability.evaluation import Evaluation, claude_code_ranking, scored
from toolsearch_kit.tools.findability.queries import Query

SYSTEM_TOKENS = 20_000  # Claude Code's own prompt and core tools. docs/evidence.md has the source.


@dataclass(frozen=True)
class Client:
    """`key` is "agent-sdk" or "claude-code". `MessagesApi` describes the members that both classes have."""

    given: Catalog
    key: str
    real_search: bool = False

    is_client = True
    how_to_give_tools = "To settle it, audit again with your tools, as with --mcp-config .mcp.json --start."
    how_to_see_search = "In Claude Code, /context shows whether MCP tools are deferred."
    turn_on = (
        "Set ENABLE_TOOL_SEARCH to true. If a settings file sets it now, change it there. Search stays off "
        "in a session that began without it, with CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS, with ToolSearch "
        "denied, with alwaysLoad on every tool, on Foundry on Azure, and behind a gateway that refuses it."
    )
    turn_off = "Set ENABLE_TOOL_SEARCH to false. If a settings file sets it now, change it there."
    slim = "Ask the servers' authors to remove the parts of the schemas that have no effect."

    @cached_property
    def sources(self) -> tuple[Tool, ...]:
        return tuple(map(on_server, admitted(self.given).sources.values()))

    @cached_property
    def catalog(self) -> Catalog:
        return self.given.with_tools(replace(tool, name=name) for name, tool in mcp_tools(self.given).items())

    @cached_property
    def marked(self) -> frozenset[str]:
        """The tools that stay loaded because their own definition says so."""
        return frozenset(name for name, tool in mcp_tools(self.given).items() if tool.always_load)

    @property
    def built_in_tools(self) -> frozenset[str]:
        """The built-in tools that search is assumed to defer, for when no log lists them."""
        return DEFERRED_BUILT_INS if self.key == "claude-code" else frozenset()

    @property
    def workload(self) -> Workload:
        return Workload(system_tokens=SYSTEM_TOKENS) if self.key == "claude-code" else Workload()

    def sizes(self, by_name: Mapping[str, float], model: Model) -> ToolSizes:
        instructions = instruction_tokens(self.given, model)
        sizes = ToolSizes.deferring(by_name, preamble=instructions, search_tool=search_tokens(model))
        return replace(sizes, name_tokens=name_tokens(by_name, model) / sizes.tools, client_search=True)

    def faults(self, kept: Sequence[str], model: Model, *, use_search: bool) -> Faults:
        return client_faults(self.given)

    def evaluate(self, queries: Sequence[Query]) -> Evaluation:
        if not self.real_search:
            return scored(self.catalog, queries, "claude-code", claude_code_ranking(self.given))
        from toolsearch_kit.offline.agent.real import real_search

        deferred = self.given.with_tools(replace(tool, always_load=False) for tool in self.given)
        found = real_search(deferred, [each.query for each in queries])
        return replace(
            scored(self.catalog, queries, "claude-code", found.__getitem__), search="real ToolSearch"
        )

    def advise(self) -> Advice:
        return advise_on_wording(Catalog(self.sources))

    def load(self, tools: frozenset[str], servers: Servers) -> str:
        subjects = by_server(tools, servers)
        yours = [name for name in subjects if _can_mark(name, servers)]
        theirs = [name for name in subjects if name not in yours]
        sentences = [f"Set alwaysLoad on {listed(yours, 5)}."] if yours else []
        if theirs:
            sentences.append(f"You did not define {listed(theirs, 5)}, so only the maker can set alwaysLoad.")
        return " ".join(sentences)

    def defer(self, tools: frozenset[str], servers: Servers) -> str:
        names = listed(list(marks(Plan(defer=tools), servers)), 5)
        return f"Set alwaysLoad to false on {names}. This applies to new sessions."

    def remove(self, servers: Sequence[str]) -> str:
        where = " in /mcp (/doctor lists unused servers too)" if self.key == "claude-code" else ""
        return f"Disconnect {listed(servers, 5)}{where}"

    def repairs(self, faults: Sequence[Fault]) -> Iterator[str]:
        if names := [fault.tool for fault in faults]:
            them = "them" if names[1:] else "it"
            yield (
                f"Fix {listed(names, 3)} in the server. Until then Claude does not see {them}, "
                "and you see no error."
            )

    def blocks(self, plan: Plan, servers: Servers) -> Iterator[Block]:
        written = snippets_for(self.given, plan, servers)
        if self.key == "agent-sdk" and (plan.search is not None or written.marks_servers):
            yield Block("Add to your options in Python", written.python)
            yield Block("Or in TypeScript", written.typescript, folded=True)
        if self.key == "claude-code" and plan.search is not None:
            yield Block("Add to .claude/settings.json", written.settings_json)
        if written.marks_servers:
            yield Block(written.mcp_json_title, written.mcp_json)
        if written.tool_meta:
            yield Block("In your own servers, add to these tools", written.tool_meta)


def marks(plan: Plan, servers: Servers) -> dict[str, bool]:
    """The `alwaysLoad` that carries out a plan, for each server or single tool that the user can mark.

    Tools are deferred by their server's `false`, which also overrides the marks of the server's author.
    """
    wanted = {name: False for name, tools in servers.items() if tools & plan.defer}
    wanted |= dict.fromkeys(by_server(plan.load, servers), True)
    return {name: value for name, value in wanted.items() if _can_mark(name, servers)}


def snippets_for(given: Catalog, plan: Plan, servers: Servers) -> Snippets:
    """A plan as text to paste. A tool that was not given is known by its full name alone."""
    env = {} if plan.search is None else {"ENABLE_TOOL_SEARCH": str(plan.search).lower()}
    known = {full_name(tool): tool for tool in reversed(given.tools)}
    changed = [known.get(name, Tool(name)) for name in sorted(plan.load | plan.defer) if server_of(name)]
    return write_snippets(Catalog(tuple(changed)), env, marks(plan, servers))


def by_server(tools: frozenset[str], servers: Servers) -> list[str]:
    """Name these tools briefly: first each server whose tools are all among them, then the other tools."""
    whole = sorted(name for name, own in servers.items() if name and own <= tools)
    return [*whole, *sorted(tools.difference(*(servers[name] for name in whole)))]


def _can_mark(subject: str, servers: Servers) -> bool:
    """Whether this is a server that the user defines, or one of its tools."""
    return has_entry(subject if subject in servers else server_of(subject))

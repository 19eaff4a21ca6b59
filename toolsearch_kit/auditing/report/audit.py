"""The audit: five questions about a catalog and its traffic, answered in one report."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from toolsearch_kit.api.limits import SEARCH_TOOLS
from toolsearch_kit.auditing.overwriting import refuse_another_kind, refuse_to_overwrite
from toolsearch_kit.auditing.report.api import MessagesApi
from toolsearch_kit.auditing.report.baseline import read_baseline
from toolsearch_kit.auditing.report.client import marks, snippets_for
from toolsearch_kit.auditing.report.comparison import TOLERANCE, Comparison, compare
from toolsearch_kit.auditing.report.evidence import gather
from toolsearch_kit.auditing.report.export import as_dict
from toolsearch_kit.auditing.report.findings import Findings
from toolsearch_kit.auditing.report.scenario import Scenario
from toolsearch_kit.auditing.report.sections import Section, sections
from toolsearch_kit.auditing.report.setup import Block, Plan, Servers
from toolsearch_kit.auditing.report.summary import Summary, summarise
from toolsearch_kit.auditing.report.terminal import details, first_screen
from toolsearch_kit.auditing.report.weights import counted_weights
from toolsearch_kit.base.files import File, output_path, write_json, write_text
from toolsearch_kit.base.names import full_name, server_and_name
from toolsearch_kit.base.render.html import View, pretty, render
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.offline.agent.snippets import Snippets
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.loading import load_catalog
from toolsearch_kit.tools.cost.workload import Workload
from toolsearch_kit.tools.findability.advice import category_hint
from toolsearch_kit.tools.findability.evaluation import checked_queries
from toolsearch_kit.tools.findability.queries import Query, starter_queries

STARTER_ROWS = 30
LONGEST_ARRAY = 200  # tools. A longer array is too long to paste, and would make the page large.


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Findings, View):
    """The findings in each form: sentences, things to paste, a page, text and JSON."""

    template = "auditing/report/audit.html"

    baseline: Comparison | None = None
    read_from: tuple[File, ...] = ()  # the files and folders of its tools, calls and queries

    @property
    def verdict(self) -> str:
        return self.summary.verdict

    @cached_property
    def summary(self) -> Summary:
        return summarise(self, self.baseline)

    @property
    def sections(self) -> dict[str, Section]:
        return sections(self)

    # What to paste. It is there for each mechanism, whichever one was audited.

    @property
    def tools(self) -> list[JSON]:
        """A request's `tools`, repaired: deferred or all loaded, as the team or else the verdict says."""
        api, kept = self._for_the_api
        return api.tools(kept, use_search=self.use_search, variant=self.plan.variant) if self.given else []

    @property
    def toolsets(self) -> list[JSON]:
        api, kept = self._for_the_api
        return api.toolsets(kept, use_search=self.use_search)

    @property
    def system_prompt(self) -> str:
        """The sentence that tells Claude what it can search for. A client lists the names instead."""
        wanted = self.use_search and not self.scenario.mechanism.is_client
        return category_hint(self.catalog) if wanted else ""

    @property
    def agent_sdk(self) -> Snippets:
        return snippets_for(self.given, *self._for_a_client)

    @property
    def _for_the_api(self) -> tuple[MessagesApi, list[str]]:
        """The API's view of the tools, and the names that the loaded ones have in a request."""
        mechanism = self.scenario.mechanism
        api = mechanism if isinstance(mechanism, MessagesApi) else MessagesApi(self.given)
        names = api.catalog.spellings(zip(api.sources, api.catalog.names, strict=True))
        return api, [names[name] for name in self.keep_loaded if name in names]

    @property
    def _for_a_client(self) -> tuple[Plan, Servers]:
        """What to change in a client, and each server's tools. An audit of the API gives every setting."""
        mechanism = self.scenario.mechanism
        if mechanism.is_client:
            return self.plan, self.scenario.servers
        sources = dict(zip(self.catalog.names, mechanism.sources, strict=True))
        servers: defaultdict[str, set[str]] = defaultdict(set)
        for tool in sources.values():
            servers[server_and_name(tool)[0]].add(full_name(tool))
        kept = [sources[name] for name in self.keep_loaded if name in sources] if self.use_search else []
        return Plan(self.use_search, load=frozenset(map(full_name, kept))), servers

    def to_paste(self, *, most: int = LONGEST_ARRAY) -> list[Block]:
        """The texts that carry out the steps. A tools array of more than `most` tools is not shown."""
        mechanism, count = self.scenario.mechanism, len(self.catalog)
        blocks = list(mechanism.blocks(self.plan, self.scenario.servers))
        if self.given and not mechanism.is_client and (self.faults or self.plan != Plan()):
            deferred = count - len(self.keep_loaded) if self.use_search else 0
            title = f"The tools array, with {deferred:,} of {count:,} tools deferred"
            text = pretty(self.tools) if count <= most else "Write it with --tools FILE."
            blocks.insert(0, Block(title, text, folded=count <= most))
        return blocks

    # Files and text

    def starter_queries(self) -> str:
        """A CSV file of the logged searches, and rows to fill in: for the called tools, then for others."""
        if not (names := self.catalog.names):
            raise ValueError("A starter file of queries needs your tools' definitions.")
        called = [name for name in self.scenario.calls if name in self.catalog]
        spread = names[:: max(1, len(names) // STARTER_ROWS)]
        return starter_queries(list(dict.fromkeys([*called, *spread]))[:STARTER_ROWS], self.scorable)

    def to_dict(self) -> JSON:
        """The report as JSON for programs."""
        snippets = self.agent_sdk
        return as_dict(self, self.summary) | {
            "always_load": [name for name, loaded in marks(*self._for_a_client).items() if loaded],
            "paste": {
                "system_prompt": self.system_prompt,
                "toolsets": self.toolsets,
                "agent_sdk": {"python": snippets.python, "typescript": snippets.typescript},
                "claude_code": {"settings_json": snippets.settings_json, "mcp_json": snippets.mcp_json},
                "tools": self.tools,
            },
            "catalog": self.scenario.evidence.whole.stored(),
        }

    def stored(self) -> JSON:
        """The data of a saved report. The tools array is left out, because the catalog is in it already."""
        data = self.to_dict()
        del data["paste"]["tools"]
        return data

    @property
    def setting(self) -> str:
        """Tool search as it is to be run, in words."""
        if self.scenario.mechanism.is_client:
            state, value = ("on", "true") if self.use_search else ("off", "false")
            return f"{state}, with ENABLE_TOOL_SEARCH={value}"
        variant = self.plan.variant
        tool, name = self._for_the_api[0].search_tool(variant), "BM25" if variant == "bm25" else variant
        search = f"{name} ({tool['type']})" if tool == SEARCH_TOOLS[variant] else f"your own {tool['name']}"
        return f"on, with {search}" if self.use_search else "off"

    def page(self, *, reason: str = "") -> str:
        """The report as one HTML page. `reason` is the team's reason for its choice."""
        return render("auditing/report/page.html", view=self, reason=reason)

    def save(self, path: File) -> None:
        """Write the report as one self-contained page if `path` ends in .html, or as data if in .json."""
        file = report_path(path)
        refuse_to_overwrite([file], files=(), tools=self.read_from)
        refuse_another_kind(file, "report")
        if file.suffix.lower() == ".json":
            write_json(file, self.stored())
        else:
            write_text(file, self.page())

    def __repr__(self) -> str:
        return f"<Audit: {self.verdict}>"

    def __str__(self) -> str:
        return first_screen(self.summary)

    def details(self) -> str:
        """All that follows the first screen, as text."""
        return details(self.summary, self.to_paste(most=0), self.sections.values())


def audit(
    source: Any = None,
    *more: Any,
    logs: Any = None,
    mechanism: str | None = None,
    calls: Mapping[str, float] | File | None = None,
    queries: Iterable[Query | Mapping[str, Any]] | File | None = None,
    keep_loaded: Iterable[str] | None = None,
    model: str | None = None,
    workload: Workload | Mapping[str, Any] | None = None,
    baseline: File | JSON | None = None,
    tolerance: float = TOLERANCE,
    real_search: bool = False,
    client: Any = None,
) -> Audit:
    """Should tool search be on, what stays loaded, will tools be found, what will it cost, what is refused?

    The sources are those of `load_catalog`, and `logs` is what `read_logs` takes or gives. Either is enough.
    `mechanism` is "api", "agent-sdk" or "claude-code". What you leave out comes from the logs, or else from
    the `baseline`, a saved report to compare with. Nothing is sent anywhere, unless you give a `client`: then
    its `count_tokens` gets the definitions, and token counts are exact.
    """
    earlier = None if baseline is None else read_baseline(baseline)
    evidence = gather(
        Catalog() if source is None else load_catalog(source, *more),
        logs=logs,
        mechanism=mechanism,
        calls=calls,
        queries=queries,
        keep_loaded=keep_loaded,
        model=model,
        workload=workload,
    )
    if earlier and (evidence.catalog or evidence.logs):  # or else it would be compared with itself
        evidence = earlier.complete(evidence)
    scenario = Scenario(evidence, real_search)
    if not earlier:  # with a baseline, an unknown name is a removed tool, which the comparison reports
        _require_known_names(scenario)
    report = Audit(scenario)
    if client is not None:
        if scenario.mechanism.is_client or not scenario.catalog:
            raise ValueError("Exact counts need a catalog, and are for the Messages API only. Add --for api.")
        sizes, kept = report.cost.sizes, report.keep_loaded
        report = Audit(scenario, counted_weights(scenario.catalog, sizes, kept, client, scenario.model.id))
    given = (*(source if isinstance(source, list | tuple) else [source]), *more, calls, queries)
    paths = tuple(each for each in given if isinstance(each, str | os.PathLike))
    return replace(report, baseline=earlier and compare(earlier, report, tolerance), read_from=paths)


def _require_known_names(scenario: Scenario) -> None:
    """Refuse a misspelled name, which would change the result in silence."""
    evidence, tools = scenario.evidence, {*scenario.catalog.names, *scenario.others}
    for name in (scenario.chosen or frozenset()) - tools:
        scenario.given.known(name)
    if evidence.calls is not None and not scenario.calls:
        raise ValueError("There are no calls to use: give a count above 0 for at least one tool.")
    if evidence.calls is not None and tools.isdisjoint(scenario.calls):
        raise ValueError(
            f"None of the called tools, such as {next(iter(scenario.calls))!r}, is in the catalog."
        )
    if evidence.queries is not None:
        left_out = {name for name in scenario.given.names if name not in scenario.names}
        held = [query for query in evidence.queries if left_out.isdisjoint(query.expected)]
        if held or not evidence.queries:
            checked_queries(scenario.catalog, [query.relabelled(scenario.names) for query in held])


def report_path(path: File) -> Path:
    """`path`, if a report can be saved there."""
    file = output_path(path)
    if file.suffix.lower() not in (".html", ".json"):
        raise ValueError(f"A report's file name ends in .html or .json, and {file.name!r} does not.")
    return file

"""The five answers with their details, as plain data. The page and the terminal both show all of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from toolsearch_kit.auditing.logs.traffic import BUILT_IN_TOKENS
from toolsearch_kit.auditing.report.faults import Fault
from toolsearch_kit.auditing.report.findings import HOW_TO_SEE, LOGGED, Findings
from toolsearch_kit.base.render.html import dollars, number, percent, plural
from toolsearch_kit.base.render.words import listed
from toolsearch_kit.offline.agent.rules import MEASURED_VERSION
from toolsearch_kit.tools.cost.thresholds import Criterion
from toolsearch_kit.tools.findability.evaluation import Miss

BASES = {
    "estimated": "estimated",
    "measured": "exact, from the API's count_tokens",
    "simulated": "simulated by the emulator",
}
SEARCHES = {
    "bm25": "this kit's BM25, which is not Anthropic's",
    "regex": "the regex search, as in the logs, so each query is read as a pattern",
    "claude-code": f"this kit's simulation of ToolSearch in Claude Code {MEASURED_VERSION}",
    "real ToolSearch": "the real ToolSearch (measured with the installed Agent SDK)",
}


class Table(NamedTuple):
    """A table without rows is not shown."""

    headings: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]


class Item(NamedTuple):
    subject: str
    text: str


class Section(NamedTuple):
    question: str
    answer: str
    tables: Sequence[Table] = ()
    items: Sequence[Item] = ()
    caveats: Sequence[str] = ()


def sections(report: Findings) -> dict[str, Section]:
    parts = {"on": _turn_on, "loaded": _loaded, "found": _found, "cost": _cost, "faults": _faults}
    return {key: part(report) for key, part in parts.items()}


def _turn_on(report: Findings) -> Section:
    cost, scenario = report.cost, report.scenario
    answer = "It is not clear." if report.close_call else "Yes." if report.decision.use_search else "No."
    tables = []
    if scenario.replays:
        caveats = [
            "The side that was run is the real bill. The other side is the same requests, with their "
            "definitions and searches added or removed. It assumes that Claude makes the same calls."
        ]
    else:
        if cost.break_even:
            answer += f" Search costs less with {cost.break_even:,} or more tools of this size"
            answer += f", and you have {cost.sizes.tools:,}."
        tables.append(Table(("Input", "Value", "Basis"), [(e.label, e.text, e.basis) for e in report.inputs]))
        caveats = [cost.disagreement, *report.cautions]
    items = [Item("Also in doubt", doubt.text) for doubt in report.decision.doubts[1:]]
    if report.given and not report.what_if.unsized:  # or else the criteria would judge assumed sizes
        items += _criteria(cost.criteria)
    if not scenario.mechanism.is_client:
        caveats.append("On Amazon Bedrock, use InvokeModel: the Converse API has no tool search.")
    return Section("Should tool search be on?", answer, tables, items, tuple(filter(None, caveats)))


def _criteria(criteria: Sequence[Criterion]) -> Iterator[Item]:
    for side, label in ((True, "Documented reasons for it"), (False, "Documented reasons against it")):
        held = [each.text for each in criteria if each.holds and each.for_search == side]
        unknown = [each.text for each in criteria if each.holds is None and each.for_search == side]
        yield Item(label, f"{'; '.join(held) or 'none'}. Only you can judge: {'; '.join(unknown)}.")


def _loaded(report: Findings) -> Section:
    scenario = report.scenario
    kept = scenario.subjects(report.keep_loaded)
    none = "None of your MCP servers." if scenario.mechanism.is_client else "Only the search tool."
    answer = f"Keep {listed(kept, 8)} loaded." if kept else none
    if scenario.chosen is not None:
        answer += " That follows your own choice."
    elif not (scenario.calls or report.logs):
        answer += " Without logs or call counts, no tool is known to be worth loading."
    if not report.use_search:
        answer = "With search off, every tool does."
    if report.logs and scenario.on_today is None and not report.given:
        answer = "The logs do not show it."
    if report.logs and (unused := report.unused_servers):
        answer += f" Never used: {listed(unused, 5)}."
    table = _servers(report) if scenario.mechanism.is_client else _most_called(report)
    return Section("What stays loaded?", answer, [table])


def _most_called(report: Findings) -> Table:
    calls, sizes = report.scenario.calls, report.cost.sizes
    rows = [
        (name, percent(count / sum(calls.values())), number(sizes.by_name[name]), _state(report, {name}))
        for name, count in list(calls.items())[:10]
        if name in sizes.by_name
    ]
    return Table(("Tool", "Share of calls", "Tokens", "Advised"), rows)


def _servers(report: Findings) -> Table:
    scenario, sizes, rows = report.scenario, report.cost.sizes.by_name, []
    tokens = {name: sum(sizes[tool] for tool in tools) for name, tools in scenario.servers.items()}
    for name, tools in sorted(scenario.servers.items(), key=lambda pair: -tokens[pair[0]]):
        state = "never used" if name in report.unused_servers else _state(report, tools)
        calls = number(sum(scenario.calls.get(tool, 0) for tool in tools)) if scenario.calls else "?"
        size = "not known" if tools & report.what_if.unsized else number(tokens[name])
        rows.append((name or "(built in, or not named)", number(len(tools)), size, calls, state))
    return Table(("Server", "Tools", "Tokens", "Calls", "Advised"), rows)


def _state(report: Findings, tools: Iterable[str]) -> str:
    return (
        "deferred" if report.use_search and not report.cost.sizes.kept_names.issuperset(tools) else "loaded"
    )


def _found(report: Findings) -> Section:
    scored, logs, items, caveats = report.evaluation, report.logs, list[Item](), []
    answer = "Recall is not measured, because there are no labelled queries for the given tools."
    if scored:
        queries = plural(len(scored.outcomes), "query", "queries")
        answer = (
            f"On {queries}, {scored.recall:.0%} of the expected tools are in the first {scored.k} results."
        )
        if len(kinds := scored.by_kind) > 1:
            shares = [f"{part.recall:.0%} for “{kind or 'no kind'}”" for kind, part in kinds.items()]
            answer += f" By kind, it is {listed(shares, 10)}."
        caveats.append(f"The search is {SEARCHES[scored.search]}. {scored.caveat}".strip())
        if logs and logs.labelled_queries:
            caveats.append("A query from the logs is labelled with the tool that was called after it.")
        items += _misses(scored.misses)
    if logs and logs.searches:
        answer += f" In the logs, {logs.empty_searches:,} of {plural(logs.searches, 'search', 'searches')}"
        answer += " found nothing."
        if empty := [f"“{search.query}”" for search in logs.selections if not search.found]:
            items.append(Item("Found nothing", f"{listed(empty, 5)}."))
        if logs.found_not_called:
            items.append(Item("Found but never called", f"{listed(logs.found_not_called, 5)}."))
    if report.catalog and (suggestions := report.advice.suggestions):
        answer += f" Advice on wording: {_tally(Counter(each.rule for each in suggestions))}."
        items += [Item(listed(each.tools, 2), f"{each.problem} {each.fix}") for each in report.advice.top]
        caveats.append(
            "The advice on wording is a guide, not a rule of the API. The JSON report has all of it."
        )
    return Section("Will the tools be found?", answer, (), items, caveats)


def _misses(misses: Sequence[Miss]) -> Iterator[Item]:
    for miss in misses:
        if miss.query != LOGGED:
            yield Item(
                miss.tool, f"“{miss.query[:160]}” does not find it. {miss.cause.problem} {miss.cause.fix}"
            )
    if tools := list(dict.fromkeys(miss.tool for miss in misses if miss.query == LOGGED)):
        yield Item("Missed by a logged search", f"{listed(tools, 20)}. {HOW_TO_SEE}")


def _cost(report: Findings) -> Section:
    cost, bills, model = report.cost, report.bills, report.cost.model
    loaded, search = (bills.amount(bill) if bill.fits else "does not fit" for bill in report.both_bills)
    answer = f"All loaded: {loaded}. With search: {search}."
    if report.decision.too_little:
        answer = "The logs show too little to compare the two ways."
    if report.given:
        sizes = cost.sizes
        answer += (
            f" The tools take {sizes.all_loaded - sizes.also_loaded:,.0f} tokens all loaded, and "
            f"{sizes.with_search:,.0f} with search ({BASES[sizes.basis]})."
        )
    servers, losses = report.weights.servers, report.logs.cache_losses if report.logs else ()
    largest = [(row.tool, number(row.tokens)) for row in report.weights.heaviest[:5]]
    lost = [(loss.cause, number(loss.times), dollars(loss.dollars)) for loss in losses]
    tables = [
        Table(("Largest tools", "Tokens"), largest),
        Table(("Cache lost in the logs", "Times", "Extra cost"), lost),
    ]
    if len(servers) > 1 and not report.scenario.mechanism.is_client:
        rows = [(row.server or "(none)", number(row.tools), number(row.tokens)) for row in servers]
        tables.insert(0, Table(("Server", "Tools", "Tokens"), rows))
    prices = f"The prices are the API's list prices on {model.date}."
    if not report.scenario.replays and model.assumed:
        prices += f" Assumed for {model.id}: {', '.join(model.assumed)}."
    return Section("What will it cost?", answer, tables, caveats=(prices, *_client_caveats(report)))


def _client_caveats(report: Findings) -> Iterator[str]:
    if not report.scenario.mechanism.is_client:
        return
    yield "On a subscription you do not pay these prices, but the same tokens count toward your limits."
    yield f"A built-in tool whose definition is not known is assumed to take {BUILT_IN_TOKENS:,} tokens."
    if report.mechanism == "claude-code":
        yield "/context shows each tool's tokens, /usage the cost, and /doctor the unused servers."


def _faults(report: Findings) -> Section:
    client, faults = report.scenario.mechanism.is_client, report.faults
    question = "Which tools are left out?" if client else "What will the API refuse?"
    if not (faults or report.scenario.evidence.whole):  # a client's logs hold only tools that it accepted
        return Section(question, "This is not checked, because no definitions were given.")
    answer = "The kit finds no fault."
    names = listed([fault.tool for fault in faults if fault.tool], 3) or "the list as a whole"
    if faults and client:
        answer = f"Claude does not get {names}. You see a missing tool, not a 400 error."
    elif faults:
        rules = Counter(rule.replace("-", " ") for fault in faults for rule in fault.rules)
        answer = f"The API refuses {names}. Faults: {_tally(rules)}. One fault fails the whole request."
    alike: defaultdict[tuple[str, ...], list[Fault]] = defaultdict(list)
    for fault in faults:  # they may differ in their positions, and in a repair that quotes their name
        messages = (re.sub(r"^tools\.\d+", "tools", each) for each in fault.messages)
        repairs = (each for each in fault.repairs if repr(fault.tool) not in each)
        alike[*messages, *repairs, *fault.by_hand].append(fault)
    items = [_fault_item(group, "" if client else "By hand: ") for group in alike.values()]
    items += [Item("Warning", warning) for warning in report.warnings]
    caveats = [f"These rules were measured on Claude Code {MEASURED_VERSION}."]
    if not client:
        caveats = ["This was checked offline. A deferred tool's schema may be refused only when it is found."]
        if faults:
            caveats.append("Only the tools array is repaired. With the MCP connector, fix the servers.")
    return Section(question, answer, (), items, caveats)


def _fault_item(alike: list[Fault], lead: str) -> Item:
    """One item for the tools that share a fault. It quotes the API's message on the first."""
    names = [(each.tool or "(no name)") + (f" ({each.server})" if each.server else "") for each in alike]
    messages = [f"{message.rstrip('.')}." for message in alike[0].messages]
    repairs = dict.fromkeys(repair for each in alike for repair in each.repairs)
    text = " ".join((*messages, *repairs, *(lead + fix for fix in alike[0].by_hand)))
    return Item(listed(names, 30), text.replace("`", ""))


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{kind} ({count:,})" for kind, count in counts.most_common())

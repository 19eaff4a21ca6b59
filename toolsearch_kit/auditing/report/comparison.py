"""What has changed since a saved report.

Its figures are never compared with today's, because the kit's estimates may have changed in between.
Its evidence is audited again instead.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from toolsearch_kit.auditing.report.baseline import Baseline
from toolsearch_kit.auditing.report.findings import Findings
from toolsearch_kit.auditing.report.regressions import (
    harder_to_find,
    incomplete,
    is_placeholder,
    left_out,
    lost_arguments,
    lost_hints,
    silent_servers,
)
from toolsearch_kit.auditing.report.scenario import Scenario
from toolsearch_kit.base.amounts import require_number
from toolsearch_kit.base.names import full_name
from toolsearch_kit.base.render.html import View, dollars, plural
from toolsearch_kit.base.render.words import listed
from toolsearch_kit.base.tool import JSON, Tool
from toolsearch_kit.tools.catalog.catalog import Catalog

TOLERANCE = 0.1
SMALL_CONTEXT = 10_000  # tokens. A smaller context may grow as much as this one, so that one new tool fits.


@dataclass(frozen=True)
class Comparison(View):
    """Sentences on what changed. Any of the `failures` fails the check."""

    template = "auditing/report/comparison.html"

    failures: tuple[str, ...]
    changes: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return not self.failures

    @property
    def sentence(self) -> str:
        if self.failures:
            return f"The check against the baseline fails, for {plural(len(self.failures), 'reason')}."
        return f"The check against the baseline passes.{'' if self.changes else ' Nothing has changed.'}"


def compare(baseline: Baseline, today: Findings, tolerance: float) -> Comparison:
    """Both sides are priced for the baseline's mechanism, with search on or off as it was then."""
    require_number("The tolerance", tolerance)
    catalog = _in_order(today.scenario.evidence.whole)
    if bool(baseline.evidence.catalog) != bool(catalog):
        raise ValueError(
            "The baseline was saved from logs alone, so it has no tools to compare. "
            "Save it again with your tools' definitions."
            if catalog
            else "The baseline has your tools' definitions, and this audit has none. Give your tools too."
        )
    changes = []
    if today.mechanism != baseline.mechanism:
        changes.append(f"The baseline is for {baseline.mechanism}, so both sides are compared for that.")
    # A baseline keeps no requests, so both sides are priced as a workload.
    # The user's own search tool is compared as any other tool is.
    evidence = today.scenario.evidence
    searcher = evidence.logs.own_search if evidence.logs else ""
    logs = evidence.logs and replace(evidence.logs, history=(), catalog=Catalog(), own_search="")
    now = Findings(Scenario(replace(evidence, catalog=catalog, logs=logs, mechanism=baseline.mechanism)))
    earlier = replace(baseline.evidence.or_else(now.scenario.evidence), mechanism=baseline.mechanism)
    if earlier.keep_loaded is None or evidence.keep_loaded is None:
        # The kit's own advice is the same on both sides. A tool's own mark belongs to its catalog.
        advised = set(now.keep_loaded) - now.scenario.mechanism.marked
        earlier = replace(earlier, keep_loaded=tuple(sorted(advised)))
    if logs and earlier.logs:  # both sides answer today's searches
        searches = replace(earlier.logs, queries=logs.queries, regex=logs.regex, own_search="")
        earlier = replace(earlier, logs=searches)
    then = Findings(Scenario(replace(earlier, catalog=_in_order(earlier.catalog), queries=evidence.queries)))

    tools = _tool_changes(then, now)
    changes += [
        f"{plural(len(names), 'tool')} {what}: {listed(names, 5)}." for what, names in tools.items() if names
    ]
    failures = [
        *silent_servers(catalog),
        *(note for file, note in left_out(catalog.notes).items() if file not in baseline.unread),
        *_losses(then, now, tools["removed"], (*baseline.kept, searcher)),
        *_new_faults(baseline, now),
        *_new_misses(then, now),
    ]
    for sentence, growth, counted in _growth(then, now, use_search=baseline.use_search):
        if counted > tolerance:
            failures.append(f"{sentence} The tolerance is {100 * tolerance:g}%.")
        elif abs(growth) >= 0.005:
            changes.append(sentence)
    if now.decision.use_search != then.use_search:
        before, after = ("on", "off") if then.use_search else ("off", "on")
        changes.append(f"The verdict on tool search was {before}, and is now {after}.")
    return Comparison(tuple(failures), tuple(changes))


def _in_order(catalog: Catalog) -> Catalog:
    """Sort the tools. A search breaks ties by order, so a new order must not look like a change."""
    return replace(catalog, tools=tuple(sorted(catalog, key=lambda tool: (tool.name, tool.server))))


def _losses(then: Findings, now: Findings, removed: list[str], kept: tuple[str, ...]) -> Iterator[str]:
    """The servers, used tools and parts of definitions that were lost. A renamed server is not lost."""
    old, new, gone = then.catalog, now.catalog, set(removed)
    for server, tools in old.servers.items():
        if server and server not in new.servers and gone.issuperset(tools.names):
            yield f"The server {server} is gone, with its {plural(len(tools), 'tool')}."
    if used := [name for name in removed if name in then.scenario.calls or name in kept]:
        yield f"In use, and now removed or renamed: {listed(used, 5)}."
    parts = {
        "the description that a search found": harder_to_find(old, new),
        "the search hint": lost_hints(old, new) if now.scenario.mechanism.is_client else [],
        "every argument": lost_arguments(old, new),
    }
    for what, lost in parts.items():
        if lost:
            yield f"{plural(len(lost), 'tool')} lost {what}: {listed(lost, 5)}."
    blank = [tool.name for tool in new if tool.name not in old and is_placeholder(tool)]
    if blank and not all(is_placeholder(old[name]) for name in removed):  # renamed and blanked at once
        yield f"{plural(len(blank), 'new tool has', 'new tools have')} no description: {listed(blank, 5)}."
    if now.scenario.mechanism.is_client and (bare := sorted(incomplete(now.given) - incomplete(then.given))):
        yield f"MCP requires a name and a schema of every tool. Add them to {listed(bare, 5)}."


def _new_faults(baseline: Baseline, now: Findings) -> Iterator[str]:
    new = Counter((fault.tool, rule) for fault in now.faults for rule in fault.rules) - baseline.faults
    if new:
        named = [f"{tool or 'the whole list'} ({rule})" for tool, rule in new]
        yield f"{plural(len(new), 'new fault')}: {listed(named, 5)}."


def _new_misses(then: Findings, now: Findings) -> Iterator[str]:
    """Each query that no longer finds its tool, or that does not find a new tool."""
    before, after = _found(then), _found(now)
    still_asked = {query.query for query in now.labelled}
    lost = [
        pair for pair, found in before.items() if found and pair[0] in still_asked and not after.get(pair)
    ]
    lost += [pair for pair, found in after.items() if not found and pair[1] not in then.catalog]
    sentences = []
    for query, tool in lost:
        search = f"“{query}”" if query in now.given_queries else "A search from the logs"
        fails = "no longer finds" if tool in then.catalog else "does not find the new tool"
        sentences.append(f"{search} {fails} {tool}.")
    return iter(dict.fromkeys(sentences))


def _found(findings: Findings) -> dict[tuple[str, str], bool]:
    outcomes = findings.evaluation.outcomes if findings.evaluation else ()
    pairs = zip(findings.scorable, outcomes, strict=True)
    return {(query.query, tool): tool in each.names for query, each in pairs for tool in query.expected}


def _tool_changes(then: Findings, now: Findings) -> dict[str, list[str]]:
    """A tool that a client leaves out for a fault is still there, so it is neither added nor removed."""
    old, new = then.catalog, now.catalog
    had, has = (
        {*map(full_name, each.given)} if each.scenario.mechanism.is_client else () for each in (then, now)
    )
    return {
        "added": [tool.name for tool in new if tool.name not in old and tool.name not in had],
        "removed": [tool.name for tool in old if tool.name not in new and tool.name not in has],
        "changed": [t.name for t in new if t.name in old and _sent(t) != _sent(old[t.name])],
    }


def _sent(tool: Tool) -> JSON:
    return tool.definition() | tool.meta_field()


def _growth(then: Findings, now: Findings, *, use_search: bool) -> Iterator[tuple[str, float, float]]:
    """For the context and the cost: a sentence, the growth, and the growth to compare with the tolerance."""

    def change(what: str, old: float, new: float, shown: str, least: float = 0) -> tuple[str, float, float]:
        growth = new / old - 1
        sentence = f"{what} went {'up' if growth > 0 else 'down'} by {abs(growth):.0%}, from {shown}."
        return sentence, growth, (new - old) / max(old, least)

    for searching in (False, True) if use_search else (False,):
        what = "with search" if searching else "all loaded"
        old, new = (_context(each, searching=searching) for each in (then, now))
        whose = "given tools'" if now.catalog and now.scenario.others and not searching else "tools'"
        yield change(
            f"The {whose} context, {what},", old, new, f"{old:,.0f} to {new:,.0f} tokens", SMALL_CONTEXT
        )
    old, new = (
        (each.cost.search_cached if use_search else each.cost.loaded_cached).dollars for each in (then, now)
    )
    yield change("The cost of a conversation", old, new, f"{dollars(old)} to {dollars(new)}")


def _context(findings: Findings, *, searching: bool) -> float:
    """The tools' tokens. Tools that only the logs name are left out, as they would hide any growth."""
    sizes = findings.cost.sizes
    if searching:
        return sizes.with_search
    others = findings.scenario.others if findings.catalog else ()
    return sizes.all_loaded - sizes.also_loaded - sum(sizes.by_name[name] for name in others)

"""What the API would refuse in a catalog, or Claude Code would leave out, and what to do about it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from toolsearch_kit.api.check import SCHEMA_RULES, check_tools
from toolsearch_kit.api.limits import SEARCH_TOOLS
from toolsearch_kit.api.rules.table import Finding
from toolsearch_kit.base.render.words import once_each
from toolsearch_kit.base.tool import JSON, Tool
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.claude_code import changes

COPY = "This is an identical copy of an earlier tool, so it is left out."
HARMLESS = ("older-draft",)  # warnings that ask for no change


@dataclass(frozen=True)
class Fault:
    """One refused or left-out tool, under the name that it came with. A fault of the whole list has none.

    `repairs` is what was done to it, and `by_hand` is what is still to do.
    """

    tool: str
    server: str
    rules: tuple[str, ...]
    messages: tuple[str, ...] = field(repr=False)
    repairs: tuple[str, ...] = field(repr=False)
    by_hand: tuple[str, ...] = field(repr=False)


class Faults(NamedTuple):
    faults: tuple[Fault, ...] = ()
    warnings: tuple[str, ...] = ()


def copies(catalog: Catalog) -> set[int]:
    """The position of each tool that repeats one of its own server. Another server may reach other data."""
    namesakes: defaultdict[tuple[str, str, str], list[Tool]] = defaultdict(list)
    found = set()
    for at, tool in enumerate(catalog):
        earlier = namesakes[tool.server, tool.name, tool.description]
        if any(each.definition() == tool.definition() for each in earlier):
            found.add(at)
        else:
            earlier.append(tool)
    return found


def without_copies(catalog: Catalog) -> Catalog:
    repeated = copies(catalog)
    return catalog.with_tools(tuple(tool for at, tool in enumerate(catalog) if at not in repeated))


def api_faults(given: Catalog, repaired: Catalog, tools: list[JSON], model: str) -> Faults:
    """The faults of the `given` tools, and the warnings about `tools`, the repaired array to be sent."""
    repeated = copies(given)
    position = dict(zip(repaired.names, (n for n in range(len(given)) if n not in repeated), strict=True))
    done: defaultdict[int | None, list[str]] = defaultdict(list)
    for change in repaired.repairs.changes if repaired.repairs else ():
        done[position[change.tool]].append(change.repair)
    for at in repeated:
        done[at].append(COPY)

    refused: defaultdict[int | None, list[Finding]] = defaultdict(list)
    if done:  # else `tools` has the same faults. All are loaded here, so that every schema is checked.
        for finding in check_tools([*given.to_tools(search=None), SEARCH_TOOLS["bm25"]], model=model).errors:
            clash = finding.index == len(given)  # a tool has taken the search tool's name
            refused[given.names.index(str(finding.tool)) if clash else finding.index].append(finding)
    after = check_tools(tools, model=model)
    remaining: defaultdict[int | None, list[Finding]] = defaultdict(list)
    for finding in (*after.errors, *(each for each in after.warnings if each.rule in SCHEMA_RULES)):
        remaining[position.get(str(finding.tool))].append(finding)

    def fault(n: int | None) -> Fault:
        findings = refused[n] or remaining[n]
        tool = Tool(findings[0].tool or "") if n is None else given.tools[n]  # perhaps the search tool
        return Fault(
            tool.name,
            tool.server,
            rules=_distinct(finding.rule for finding in findings),
            messages=_distinct(finding.message for finding in findings),
            repairs=tuple(done[n]),
            by_hand=_distinct(f"{finding.cause} {finding.fix}" for finding in remaining[n]),
        )

    places = sorted({*refused, *remaining}, key=lambda n: (n not in remaining, -1 if n is None else n))
    unconfirmed = (finding for finding in after.warnings if finding.rule not in (*SCHEMA_RULES, *HARMLESS))
    return Faults(tuple(map(fault, places)), tuple(once_each(map(_warning, unconfirmed))))


def client_faults(given: Catalog) -> Faults:
    """The tools that Claude Code leaves out are the faults, and those that it changes are the warnings."""
    faults, warnings = [], []
    repeated = [given.tools[at] for at in copies(given)]
    for change in changes(given):
        tool = change.tool
        if change.left_out:
            what, fix = (COPY, "Remove the copy.") if tool in repeated else (change.what, change.fix)
            faults.append(Fault(tool.name, tool.server, ("left-out",), (what,), (), (fix,)))
        else:
            warnings.append((tool.name, f"{change.what} {change.fix}".replace("`", "").strip()))
    return Faults(tuple(faults), tuple(once_each(warnings)))


def _warning(finding: Finding) -> tuple[str, str]:
    message = finding.message.partition(": ")[2] if finding.tool else finding.message
    return finding.tool or "", f"{message} {finding.cause} {finding.fix}".replace("`", "")


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))

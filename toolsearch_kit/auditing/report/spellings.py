"""The one resolver of a tool's names: as given, repaired, renamed by the user, or spelled in the logs."""

from collections import defaultdict

from toolsearch_kit.auditing.report.api import MessagesApi
from toolsearch_kit.auditing.report.client import Client
from toolsearch_kit.auditing.report.evidence import Evidence
from toolsearch_kit.base.names import name_parts
from toolsearch_kit.base.tool import Tool


def spellings(evidence: Evidence, mechanism: MessagesApi | Client) -> dict[str, str]:
    """Map every spelling of a given tool's name to the name that Claude sees."""
    catalog, sources, given = mechanism.catalog, mechanism.sources, mechanism.given
    aliases = list(zip(sources, catalog.names, strict=True))
    known = catalog.spellings(aliases)
    repaired = given.repairs.renames if given.repairs else {}
    renames = {**(evidence.renames or {}), **{old.name: new for new, old in repaired.items()}}
    for old, new in renames.items():
        if new in known:
            aliases.append((Tool(old, server=catalog[known[new]].server), known[new]))
    names = catalog.spellings(aliases)
    logged = {*evidence.logs.offered, *evidence.logs.calls} if evidence.logs else set()
    return _of_renamed_servers(logged - names.keys(), aliases[: len(sources)]) | names


def _of_renamed_servers(logged: set[str], given: list[tuple[Tool, str]]) -> dict[str, str]:
    """Map logged names to given ones, for a server that the logs know by another name.

    Two servers are taken to be the same if more than half of the logged tools have a match.
    """
    own: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for tool, name in given:
        own[tool.server][tool.name] = name
    strangers: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name in logged:
        server, short = name_parts(name)
        if server and server not in own:
            strangers[server][name] = short
    names: dict[str, str] = {}
    for server in sorted(strangers):
        for tools in own.values():
            same = {name: tools[short] for name, short in strangers[server].items() if short in tools}
            if 2 * len(same) > len(strangers[server]):
                names = same | names
    return names

"""Made-up catalogs: the sample company's, and a generated one of any size. No vendor wrote these tools."""

import json
from functools import cache
from importlib.resources import files
from itertools import product

from toolsearch_kit.base.tool import Tool
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.readers import read_document

SAMPLE_KEEP_LOADED = ("slack_post_message", "github_search_code", "jira_search_issues")

# A generated tool is one action on one kind of record, for one team.
TEAMS = (  # noqa: SIM905
    "billing catering compliance design events facilities finance fleet hiring insurance legal logistics "
    "marketing partners payroll procurement publishing research retail sales security support training "
    "travel warehouse"
).split()
RECORDS = (  # noqa: SIM905
    "account alert approval asset audit booking budget campaign certificate claim complaint contact contract "
    "customer dashboard document estimate expense forecast incident invoice license meeting message "
    "milestone note order payment permit project receipt refund report review schedule shipment supplier "
    "survey task ticket"
).split()
ARGUMENTS = {
    "id": "The identifier of the {record}.",
    "title": "A short title for the {record}.",
    "owner": "The email address of the person responsible.",
    "status": "One of draft, open or closed.",
    "text": "Words to look for in titles and comments.",
    "since": "The earliest date to include, as YYYY-MM-DD.",
    "reason": "An explanation, kept in the change log.",
    "format": "The file type: csv, xlsx or pdf.",
}
ACTIONS = {
    "get": ("Fetch one {team} {record} with all its details.", "id"),
    "list": ("List the {team} team's {record}s, newest first.", "status since"),
    "search": ("Find {team} {record}s by keyword.", "text status"),
    "create": ("Create a new {record} for the {team} team.", "title owner"),
    "update": ("Change the title or status of an existing {team} {record}.", "id title status"),
    "delete": ("Permanently remove one {team} {record}. This cannot be undone.", "id reason"),
    "archive": ("Move an old {team} {record} out of the active list.", "id"),
    "restore": ("Bring back an archived {team} {record}.", "id"),
    "assign": ("Hand one {team} {record} to a different owner.", "id owner"),
    "approve": ("Sign off one {team} {record} that is waiting for a decision.", "id reason"),
    "export": ("Download the {team} team's {record}s as a spreadsheet or PDF.", "since format"),
    "count": ("Count the {team} team's {record}s by status.", "since"),
}
MAX_SIZE = len(TEAMS) * len(RECORDS) * len(ACTIONS)
STRIDE = 7919  # a prime, so stepping by it visits every combination once, and small catalogs are varied


@cache
def sample_catalog(*, faulty: bool = False) -> Catalog:
    """The tools of a bicycle delivery company, over eight services.

    `faulty` adds two MCP servers, garage and payroll, some of whose tools the API refuses.
    """
    return sample_catalog().merge(_servers_in("faulty")) if faulty else _servers_in("sample")


def _servers_in(folder: str) -> Catalog:
    """One server for each file. They are known to be UTF-8, so a lesson starts without loading chardet."""
    servers = []
    for file in sorted((files("toolsearch_kit.data") / folder).iterdir(), key=lambda file: file.name):
        document = json.loads(file.read_text(encoding="utf-8"))
        servers.append(read_document(document, server=file.name.removesuffix(".json")))
    return Catalog().merge(*servers)


def generated_catalog(size: int) -> Catalog:
    """`size` tools named team_action_record, always the same ones. They are more alike than real tools."""
    if not isinstance(size, int) or not 0 <= size <= MAX_SIZE:
        raise ValueError(f"size must be a whole number from 0 to {MAX_SIZE:,}, not {size!r}.")
    combinations = list(product(TEAMS, RECORDS, ACTIONS))
    chosen = sorted(step * STRIDE % MAX_SIZE for step in range(size))
    return Catalog(tuple(_generated_tool(*combinations[position]) for position in chosen))


def _generated_tool(team: str, record: str, action: str) -> Tool:
    description, arguments = ACTIONS[action]
    properties = {
        name: {"type": "string", "description": ARGUMENTS[name].format(record=record)}
        for name in arguments.split()
    }
    schema = {"type": "object", "properties": properties, "required": arguments.split()[:1]}
    return Tool(f"{team}_{action}_{record}", description.format(team=team, record=record), schema, team)

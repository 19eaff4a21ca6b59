"""Lesson 10: loading tools with ToolSearch, and finding out why one is missing."""

from collections.abc import Callable
from typing import Any

from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.prediction import Prediction
from toolsearch_kit.offline.agent.session import ClaudeCodeSession
from toolsearch_kit.tools.catalog.sample import sample_catalog

toolsearch_first_sight = Prediction(
    "A Claude Code session starts with over a hundred MCP tools. What does Claude see of them?",
    {
        "Nothing, until it searches": "That is true on the Messages API. Claude Code shows a little more.",
        "✓ Their names": "It sees every name, and each server's instructions, but no description or schema.",
        "Their names and descriptions": "A description arrives with the schema, when the tool is loaded.",
    },
)

toolsearch_no_match = Prediction(
    "Claude asks for a Jira tool by name, and gets “No matching deferred tools found”. Why?",
    {
        "The name is misspelled": "It may be, but a correct name gets this too if its server is disabled.",
        "The Jira server is not connected": "That is possible, but a typo gets this reply too.",
        "✓ The reply cannot tell you": "A typo and a disabled server get exactly the same reply.",
    },
)

toolsearch_after_disconnect = Prediction(
    "Claude has loaded and used a Slack tool. Then you disable its server. What happens to the tool?",
    {
        "✓ It is withdrawn": "Loading fetches a schema. The tool itself still lives on its server.",
        "It still works, as it is loaded": "Only the schema was loaded. Every call goes to the server.",
        "One more search brings it back": "There is no match until the server is connected again.",
    },
)

POST = "mcp__slack__slack_post_message"
ISSUE = "mcp__jira__jira_create_issue"
ROUTE = "mcp__dispatch__plan_route"
FIND_ISSUES = "mcp__jira__jira_search_issues"


@exercise(
    expects=str,
    hints=(
        "Try your words in the console above, and read what they would load.",
        "A plain word only raises a tool's rank. One of the three forms makes a word required.",
    ),
    solution='query = "+jira search issues"',
    why="Each match takes room in the context. With `+`, a tool that lacks the word is never loaded.",
)
def toolsearch_keywords(query: str) -> None:
    if "select:" in query or "mcp__" in query or not query.strip():
        raise Wrong("Write a few keywords, as Claude does when it is not sure of a name.", given=query)
    matches = ClaudeCodeSession(sample_catalog()).tool_search(query).matches
    if not matches:
        message = "No tool matches. Use plain words with spaces between, and not a pattern."
    elif not all(name.startswith("mcp__jira__") for name in matches):
        message = "Other servers' tools match too. Require a word that only Jira's tools have."
    elif matches[0] != FIND_ISSUES:
        message = "These are all Jira's, but another tool is first. Add words for what the tool does."
    else:
        return
    raise Wrong(message, given=query, yours=matches)


@exercise(
    hints=(
        "A full name is `mcp__`, the server, two underscores, then the tool.",
        'Join the full names with commas, put `"select:"` in front, and search once, outside any loop.',
    ),
    solution="""
        def load_all(session, wanted):
            names = [f"mcp__{server}__{tool}" for server, tool in wanted]
            session.tool_search("select:" + ",".join(names))
    """,
    why="One round trip loads them all, from any number of servers, and nothing else enters the context.",
    slips={
        "tuple found": "Each item is a pair. Make it into one name, `mcp__server__tool`.",
        "A query is text": 'A query is one string: `"select:"`, then the names with commas between.',
    },
)
def toolsearch_batch(load_all: Callable[[ClaudeCodeSession, list[tuple[str, str]]], Any]) -> None:
    for wanted in (
        [("dispatch", "track_delivery"), ("jira", "jira_create_issue"), ("slack", "slack_post_message")],
        [("dispatch", "plan_route"), ("dispatch", "assign_rider")],
    ):
        session = ClaudeCodeSession(sample_catalog())
        load_all(session, list(wanted))
        expected = [f"mcp__{server}__{tool}" for server, tool in wanted]
        asked = [step.action for step in session.steps]
        if not session.round_trips:
            raise Wrong("Nothing was searched for. Call `session.tool_search(...)` with your query.")
        if set(session.discovered) - set(expected):
            message = "Other tools were loaded too, as happens with keywords. `select:` loads what it names."
            raise Wrong(message, given=wanted, yours=session.discovered, expected=expected)
        if set(session.discovered) != set(expected):
            message = (
                "Write `select:` once, then each full name, with commas between. A full name is "
                "`mcp__server__tool`, with two underscores in each place."
            )
            raise Wrong(message, given=wanted, yours=asked, expected=expected)
        if session.round_trips > 1:
            raise Wrong("The right tools, but each search is a round trip. Use only one.", yours=asked)


def _troubled(*, disabled: str = "", failed: str = "", lost: str = "") -> ClaudeCodeSession:
    """A session in which a server was never enabled, has failed, or came back without its tools."""
    session = ClaudeCodeSession(sample_catalog(), disabled=disabled.split(), reconnect_restores=False)
    if failed or lost:
        session.outage(failed or lost, 60 if failed else 1)
    return session


ALWAYS_A_REPLY = "A search always returns a reply. It found the tool only if its `.matches` is not empty."
TYPO = "This server is connected and its other tools are listed, so suspect the name."
DIAGNOSES: tuple[tuple[str, dict[str, str], str, str], ...] = (
    (POST, {}, "found", "This name is right, and its server is connected."),
    (
        ISSUE,
        {"disabled": "jira"},
        "not connected",
        "No match does not prove a typo. Look at `session.mcp()`.",
    ),
    ("mcp__jira__make_issue", {}, "wrong name", TYPO),
    (
        "mcp__slack__post",
        {"disabled": "jira"},
        "wrong name",
        "Look at this tool's own server, not at others.",
    ),
    (ROUTE, {"failed": "dispatch"}, "not connected", "A `failed` server is not connected either."),
    (
        "mcp__jira__make_issue",
        {"disabled": "jira"},
        "not connected",
        "Check the server first: while it is not connected, you cannot check a name.",
    ),
    ("mcp__slak__post_message", {}, "wrong name", "`/mcp` lists no such server, so that part is misspelled."),
    ("plan_routes", {}, "wrong name", "This name has no prefix, no tool has it, and no server is down."),
    (POST, {"lost": "slack"}, "restart", "The server is connected, yet none of its tools is listed."),
    (ROUTE, {"disabled": "slack"}, "found", "Another server's trouble does not affect this tool."),
)


@exercise(
    hints=(
        'The server is `name.removeprefix("mcp__").split("__")[0]`. `session.mcp().get(server)` is its '
        "status, or `None` if there is no such server.",
        "Go in order: does `select:` find it? Is there such a server? Is it connected?",
        "Last, see whether any name in `session.deferred + session.discovered` has the server's prefix.",
    ),
    solution="""
        def diagnose(session, name):
            if session.tool_search(f"select:{name}").matches:
                return "found"
            server = name.removeprefix("mcp__").split("__")[0]
            status = session.mcp().get(server)
            if status is None:
                return "wrong name"
            if status != "connected":
                return "not connected"
            listed = session.deferred + session.discovered
            if any(other.startswith(f"mcp__{server}__") for other in listed):
                return "wrong name"
            return "restart"
    """,
    why="The reply cannot tell these apart, so look at `/mcp` first, then at the listed names.",
    slips={
        "KeyError": "The server's name may be misspelled too, and then `session.mcp()` does not list it.",
        "IndexError|not enough values": "A wrong name may have no `mcp__server__` prefix at all.",
        "'method' object": "`session.mcp` is a method. Call it: `session.mcp()`.",
    },
)
def toolsearch_diagnose(diagnose: Callable[[ClaudeCodeSession, str], Any]) -> None:
    for name, trouble, expected, message in DIAGNOSES:
        session = _troubled(**trouble)
        before = session.mcp()
        yours = diagnose(session, name)
        if yours not in ("found", "not connected", "wrong name", "restart"):
            raise Wrong("Return one of the task's four verdicts, as text.", given=name, yours=yours)
        if session.mcp() != before:
            raise Wrong("Only diagnose. Whether a server is connected is the user's choice.", given=name)
        if yours == "found" and expected != "found":
            raise Wrong(ALWAYS_A_REPLY, given=name, yours=yours, expected=expected)
        if yours != expected:
            raise Wrong(message, given={"name": name, "/mcp": before}, yours=yours, expected=expected)

"""The fix for each problem in the logs. `mechanism` is "api", "agent-sdk" or "claude-code".

A user of the API can change the request. A user of Claude Code or the Agent SDK can only change settings.
docs/evidence.md names the sources of the fixes for those two clients.
"""

from toolsearch_kit.api.rules.table import RULES
from toolsearch_kit.auditing.logs import cache_use, usage
from toolsearch_kit.offline.agent.rules import CACHE_KEPT_FROM

COMPARE = "tk.explain_cache_miss(before, after) finds the first difference between two requests."
API_CACHE = {
    cache_use.PAUSE: "",
    cache_use.SEARCH: "Leave a tool deferred after it is found, and do not add it to the loaded tools.",
    cache_use.MODEL: "Each model has a cache of its own, so use one model in a conversation.",
    cache_use.TOOLS: "Send the same loaded tools, in the same order, in every request.",
    cache_use.SYSTEM: "Move whatever varies, such as the time, from the system prompt to the latest message.",
    cache_use.SETTINGS: "Keep these settings the same within a conversation.",
    cache_use.MESSAGES: "Only append to the history. If you must trim it, do so rarely and in large steps.",
    cache_use.THINKING: "Newer models keep their thinking, and the cache with it.",
    cache_use.HISTORY: "An earlier message or a marker may have changed. If the log has no times, a pause "
    f"looks the same. {COMPARE}",
    cache_use.UNKNOWN: f"Log each request with its response, to see the cause. {COMPARE}",
}

# Each client's words for the braces in the fixes below.
WAYS = {
    "claude-code": {
        "status": "/mcp",
        "start_again": "start a new conversation with /clear",
        "go_back": "go back with /rewind",
        "last_miss": "From 2.1.260, /usage names the likely cause of the last miss.",
    },
    "agent-sdk": {
        "status": "get_mcp_status() or mcpServerStatus()",
        "start_again": "start a new session",
        "go_back": "go back with resume_session_at or resumeSessionAt",
        "last_miss": "If you use a gateway, check that it passes the cache markers on unchanged.",
    },
}

CACHE = {
    cache_use.PAUSE: "After a long break, {start_again} unless you need the old one.",
    cache_use.SEARCH: f"Some versions of Claude Code before {CACHE_KEPT_FROM} do this, so update if yours is "
    "older. {last_miss}",
    cache_use.MODEL: "Each model has a cache of its own, so choose the model before you start. A fallback "
    "to another model loses the cache too.",
    cache_use.TOOLS: "Switch servers and plugins on or off before a conversation, not during it.",
    cache_use.SYSTEM: "A server that disconnects or returns may change it, so look at {status}. An update "
    "changes it too. Keep any text that you add to it the same.",
    cache_use.SETTINGS: "Choose the effort and fast mode before you start.",
    cache_use.THINKING: "Newer models keep their thinking, and the cache with it.",
    cache_use.MESSAGES: "The client does this when it compacts, and when it drops the oldest of many images. "
    "To keep conversations short, {start_again} for each new task.",
}
ONE_HOUR = {"api": '"ttl": "1h" on the markers', "client": "CLAUDE_CODE_PROMPT_CACHE_TTL=1h (from 2.1.242)"}
SEARCH_OFF = (
    "Look for ENABLE_TOOL_SEARCH set to false or auto, for CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS, and for a "
    "rule that denies ToolSearch. Behind a gateway, versions before 2.1.304 need ENABLE_TOOL_SEARCH=true, "
    "and the client turns search off if the gateway refuses it. Foundry on Azure has no tool search."
)
SERVER = {
    "connected": "was connected, but gave no tools. If it should have some, connect it again or restart.",
    "failed": "failed to connect. Look at {status} for the reason.",
    "needs-auth": "needs a login, and Claude has wanted its tools. Log in to it.",
    "left-out": "has a tool that the client left out. For its name and the reason, search the log for "
    "mcp_dropped_tools_delta. Then fix the tool in the server.",
}
ABSENT_SERVER = "had no tools when Claude asked for one by name. Look at {status}, and connect it."

BAD_HISTORY = "Each retry sends the same history, so {go_back}, or {start_again}."
GONE_TOOL = (
    "A tool that was found earlier is gone, or a gateway renamed it. Connect its server again, {go_back}, or "
    "{start_again}."
)
NO_DEFERRAL = "Update the client and any gateway. Until that helps, set ENABLE_TOOL_SEARCH to false."
NO_BETAS = (
    "A gateway may not pass beta features on. Update it, or set CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS to 1, "
    "which also turns tool search off."
)
NO_SUPPORT = "Choose a model that supports tool search, or set ENABLE_TOOL_SEARCH to false."
BAD_TOOL = (
    "A server's tool is at fault. Find it with audit --mcp-config FILE --start, and disable its server."
)
OTHER_REFUSAL = "Update the client and any gateway. If one conversation keeps failing, {start_again}."
ACCOUNT = {
    usage.NO_CREDIT: "Add credit to the account that the key belongs to.",
    usage.OVER_LIMIT: "Raise the limit on spending in the Console, or wait until it starts again.",
}
API_REFUSAL = ACCOUNT | {
    usage.TOO_LONG: "Shorten the history, or defer more tools.",
    usage.BAD_BETA: "Remove the values that the message names from that header.",
}
FIND_THE_FAULT = "For the fix, give the log to toolsearch-kit check or tk.widgets.RequestChecker."
REFUSAL = {
    **ACCOUNT,
    usage.TOO_LONG: "Compact the conversation, or {start_again}.",
    usage.BAD_BETA: NO_BETAS,
    usage.CONCURRENCY: f"A tool's result is missing, so update any gateway. {BAD_HISTORY}",
    usage.MISMATCH: BAD_HISTORY,
    **{name: BAD_HISTORY for name, rule in RULES.items() if rule.topic == "History"},
    **dict.fromkeys(("thinking-dropped", "thinking-signature", "thinking-modified"), BAD_HISTORY),
    **dict.fromkeys(("thinking-bound", "ends-in-thinking"), BAD_HISTORY),
    **dict.fromkeys(("all-deferred", "deferred-cache-marker"), NO_DEFERRAL),
    **dict.fromkeys(("unknown-type", "extra-field"), NO_BETAS),
    **dict.fromkeys(("name-length", "name-pattern", "duplicate-name"), BAD_TOOL),
    **dict.fromkeys(("schema-shape", "root-union", "property-key", "invalid-schema"), BAD_TOOL),
    "unknown-reference": GONE_TOOL,
    "unsupported-model": NO_SUPPORT,
}


def for_no_caching(mechanism: str) -> str:
    if mechanism == "api":
        return 'Mark the system prompt, and pass cache_control={"type": "ephemeral"} with each request.'
    return "Check that DISABLE_PROMPT_CACHING is not set, and that no gateway removes the cache markers."


def for_cache(mechanism: str, cause: str) -> str:
    if mechanism == "api":
        return API_CACHE.get(cause, COMPARE)
    return CACHE.get(cause, "{last_miss}").format_map(WAYS[mechanism])


def for_refusal(mechanism: str, rule: str) -> str:
    if mechanism == "api":
        return API_REFUSAL.get(rule, FIND_THE_FAULT)
    return REFUSAL.get(rule, OTHER_REFUSAL).format_map(WAYS[mechanism])


def for_server(mechanism: str, status: str) -> str:
    """The rest of the sentence "The server NAME ...". Only a client's logs can show this problem."""
    return SERVER.get(status, ABSENT_SERVER).format_map(WAYS.get(mechanism, WAYS["claude-code"]))

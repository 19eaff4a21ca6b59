"""Reading the files in which releases c7e8a3e and 8bf1af1 stored a user's work."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from toolsearch_kit.base.text import decode
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.workspace.history import History, Version
from toolsearch_kit.course.workspace.rewording import searches_for, with_searches
from toolsearch_kit.course.workspace.store import versioned
from toolsearch_kit.course.workspace.tool_set import ToolSet
from toolsearch_kit.course.workspace.work import Work, open_logs
from toolsearch_kit.tools.catalog.definition import read_saved_tool
from toolsearch_kit.tools.catalog.loading import read_catalog
from toolsearch_kit.tools.findability.queries import as_queries

# The traffic that each name in decision.json stood for.
USES: dict[str, JSON] = {
    "chat": {"turns": 5, "calls_per_turn": 1},
    "question": {"turns": 1, "calls_per_turn": 1},
    "agent": {"turns": 4, "calls_per_turn": 10, "result_tokens": 2_000},
    "busy": {"turns": 2, "calls_per_turn": 1, "searches": 2, "shared_cache": True},
}


def _tools(work: Work, data: bytes) -> Work:
    catalog, stored = read_catalog(data, name="my_catalog.json"), json.loads(decode(data))
    extra = stored if isinstance(stored, dict) else {}
    names, deferred = set(extra.get("keep_loaded", ())), set(extra.get("deferred_namesakes", ()))
    kept = frozenset(at for at, tool in enumerate(catalog) if tool.name in names) - deferred
    originals = {int(at): read_saved_tool(tool) for at, tool in extra.get("originals", {}).items()}
    edited = tuple((at, originals[at]) for at in range(len(catalog)) if at in originals)
    return replace(work, tools=ToolSet(catalog, kept, tuple(as_queries(extra.get("queries", ()))), edited))


def _logs(work: Work, data: bytes) -> Work:
    return replace(work, logs=open_logs(versioned(data)["value"]))


def _calls(work: Work, data: bytes) -> Work:
    return replace(work, calls=dict(versioned(data)["value"]))


def _decision(work: Work, data: bytes, catalog: str = "Mine") -> Work:
    stored = versioned(data)["value"]
    setup, choice = stored.get(f"{catalog} traffic", {}), stored.get(f"{catalog} choice", {})
    if not (setup or choice):
        return work
    volume = {"conversations": setup["conversations"]} if setup.get("conversations") else {}
    return replace(
        work if setup.get("keep_loaded") is None else work.keeping(setup["keep_loaded"]),
        mechanism=setup.get("mechanism", ""),
        model=setup.get("model", ""),
        traffic=USES.get(setup.get("use"), {}) | volume,
        decision=choice.get("search", ""),
        reason=choice.get("reason", ""),
    )


def _settled_decision(work: Work, data: bytes) -> Work:
    """Read the decision. If Mine has its own list of tools to keep loaded, that list is used."""
    decided = _decision(work, data)
    return replace(decided, tools=work.tools, kept_from_logs=None) if work.tools.kept else decided


def _drafts(work: Work, data: bytes) -> Work:
    """Apply the drafts. Each is stored under its tool's repr, and a count that tells equal tools apart."""
    drafts, seen = versioned(data)["value"], Counter[str]()
    edits, searches = {}, {}
    for at, tool in enumerate(work.tools.unedited):
        text = f"Tool(name={tool.name!r}, description={tool.description!r}, server={tool.server!r})"
        if draft := drafts.get(f"{text} {seen[text]}"):
            edits[at] = replace(work.tools.catalog.tools[at], name=draft[0], description=draft[1])
            searches[at] = tuple(draft[2])
        seen[text] += 1
    tools = work.tools.edited(edits)
    for at, wanted in searches.items():
        tools = with_searches(tools, at, wanted, earlier=searches_for(work.tools, at))
    return replace(work, tools=tools)


Reader = Callable[[Work, bytes], Work]

SAVED: dict[str, Reader] = {
    "my_catalog.json": _tools,
    "logs.json": _logs,
    "calls.json": _calls,
    "decision.json": _settled_decision,
}
# Each of these differs from the saved work in one thing, and becomes a version that can be brought back.
OTHERS: tuple[tuple[str, Reader, str], ...] = (
    ("my_catalog.previous.json", _tools, "Your earlier tools"),
    ("logs.previous.json", _logs, "Your earlier logs"),
    ("calls.previous.json", _calls, "Your earlier call counts"),
    ("decision.previous.json", partial(_decision, catalog="Sample"), "Your earlier decision on Sample"),
    ("decision.json", partial(_decision, catalog="Sample"), "Your decision on Sample"),
    ("decision.previous.json", _decision, "Your earlier decision"),
    ("decision.json", _decision, "The tools that your decision kept loaded"),
    ("drafts.previous.json", _drafts, "Your earlier draft of descriptions"),
    ("drafts.json", _drafts, "Your draft of descriptions"),
)
FILES = {*SAVED, *(name for name, _, _ in OTHERS)}


def read_old_files(history: History) -> tuple[Work, list[Version]]:
    """The work in the old files beside `history`, and their drafts and earlier copies as versions."""
    source, saved = history.store, Work()
    for name, reader in SAVED.items():
        saved = source.load(name, partial(reader, saved)) or saved
    works = [(source.load(name, partial(reader, saved)), words) for name, reader, words in OTHERS]
    others = [history.new_version(work, words) for work, words in works if work and work != saved]
    return saved, [replace(version, replaced=True) for version in others]

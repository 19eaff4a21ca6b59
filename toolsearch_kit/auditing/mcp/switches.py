"""Each way in which a client's settings switch a server off."""

import os
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from toolsearch_kit.auditing.mcp.clients import Client
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.tools.catalog.shapes import at


class Entry(NamedTuple):
    """A server as its config has it."""

    name: str
    content: Any
    folder: Path
    scope: str  # "project" in a project's file, "local" under a project in ~/.claude.json, or "user"
    plugin: str = ""  # as in "name@marketplace"
    address: tuple[str, ...] = ()  # its command line or URL, with the variables filled in

    @property
    def projects(self) -> tuple[Path, ...]:
        """Its project, the root of that repository, and the current folder if that is in the project."""
        start = Path.cwd() if self.scope == "user" else self.folder.absolute()
        roots = (folder for folder in (start, *start.parents) if os.path.exists(folder / ".git"))  # noqa: PTH110 - never raises
        here = Path.cwd() if Path.cwd().is_relative_to(start) else start
        return tuple(dict.fromkeys((start, next(roots, start), here)))


def switches_off(settings: JSON, entry: Entry, client: Client) -> bool:
    """Whether this file of settings turns the server off."""
    namesakes = (_get(at(settings, place), entry.name) for place in client.servers_at)
    by_client = {
        "Claude Code": _claude_code,
        "Gemini CLI": _gemini,
        "VS Code": _vs_code,
        "Cursor": _cursor,
        "OpenCode": _opencode,
    }
    if client.name in ("Codex", "OpenCode", "Zed") and any(map(is_marked_off, namesakes)):
        return True
    return client.name in by_client and by_client[client.name](settings, entry)


def is_marked_off(content: Any) -> bool:
    return bool(at(content, "disabled")) or at(content, "enabled") is False


def _claude_code(settings: JSON, entry: Entry) -> bool:
    names = (entry.name, f"plugin:{entry.plugin.partition('@')[0]}:{entry.name}")
    known = settings["projects"] if isinstance(settings.get("projects"), dict) else {}
    here = set(entry.projects)
    projects = [project for folder, project in known.items() if Path(folder) in here]
    if entry.scope == "user" and not projects:  # outside a known project, every project's choice counts
        projects = list(known.values())
    rejected = (each for place in (settings, *projects) for each in _list(place, "disabledMcpjsonServers"))
    return (
        any(name in names for project in projects for name in _list(project, "disabledMcpServers"))
        or (entry.scope == "project" and entry.name in rejected)
        or _get(settings.get("enabledPlugins"), entry.plugin) is False
        or any(_matches(rule, entry) for rule in _list(settings, "deniedMcpServers"))
        or (
            settings.get("allowedMcpServers") is not None
            and not any(_matches(rule, entry) for rule in _list(settings, "allowedMcpServers"))
        )
    )


def _matches(rule: Any, entry: Entry) -> bool:
    """Whether a rule of Claude Code's names the server, its whole command line or its URL."""
    command = [at(entry.content, "command"), *_list(entry.content, "args")]
    urls = (url, *entry.address) if (url := at(entry.content, "url")) else ()
    pattern = str(at(rule, "serverUrl") or "").lower().replace("[", "[[]")
    return (
        at(rule, "serverName") == entry.name
        or at(rule, "serverCommand") in (command, list(entry.address) or command)
        or any(pattern and fnmatchcase(str(each).lower(), pattern) for each in urls)
    )


def _gemini(settings: JSON, entry: Entry) -> bool:
    def names(*places: str) -> set[str]:
        return {str(name).strip().lower() for place in places for name in _list(settings, place)}

    name, allowed = entry.name.strip().lower(), names("mcp.allowed", "allowMCPServers")
    return (
        bool(allowed and name not in allowed)
        or name in names("mcp.excluded", "excludeMCPServers")
        or is_marked_off(_get(settings.get("mcp-server-enablement.json"), name))
        or at(settings, "admin.mcp.enabled") is False
    )


def _opencode(settings: JSON, entry: Entry) -> bool:
    """A pattern such as "name*" turns off all the tools of a server."""
    patterns = settings["tools"] if isinstance(settings.get("tools"), dict) else {}
    return any(on is False and fnmatchcase(f"{entry.name}_*", pattern) for pattern, on in patterns.items())


def _vs_code(settings: JSON, entry: Entry) -> bool:
    source = "usrlocal" if entry.scope == "user" else "ws0"
    switches = settings.get("mcp.enablement")
    return (
        (isinstance(switches, list) and [f"mcp.config.{source}.{entry.name}", False] in switches)
        or settings.get("chat.mcp.access") == "none"
        or settings.get("chat.mcp.enabled") is False
    )


def _cursor(settings: JSON, entry: Entry) -> bool:
    source = "user" if entry.scope == "user" else f"project-0-{entry.folder.name}"
    lists = ("cursor/disabledMcpServers", "cursor/disabledGlobalMcpServers", "mcp-disabled.json")
    names = [name for key in lists for name in settings.get(key) or []]
    return entry.name in names or f"{source}-{entry.name}" in names


def _get(value: Any, key: str) -> Any:
    """Unlike `at`, this takes a key with dots in it."""
    return value.get(key) if isinstance(value, dict) else None


def _list(value: Any, place: str) -> list[Any]:
    return found if isinstance(found := at(value, place), list) else []

"""One server of any client's MCP config: how to show it safely, and how to reach it."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from toolsearch_kit.auditing.mcp.clients import BASIC, CLAUDE_CODE, Client
from toolsearch_kit.auditing.mcp.secrets import Given, exact_command, shown_command, shown_url
from toolsearch_kit.base.tool import JSON

NOT_USED = {
    "headersHelper": "the kit does not run it, so put the token in headers",
    "http_headers_helper": "the kit does not run it, so put the token in http_headers",
    "envFile": "the kit does not read it, so set its variables in env",
    "oauth": "the kit cannot sign in, so put a token in headers",
}
PLUGIN_FOLDERS = ("CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA")
NO_TRANSPORT = {"ws": "WebSocket", "websocket": "WebSocket", "sdk": "a server inside another program"}


@dataclass(frozen=True)
class McpServer:
    """The fields that its repr leaves out may hold secrets."""

    name: str
    problem: str = ""  # why it cannot be started
    transport: str = ""  # stdio, or which of http and sse to try first
    target: str = ""  # its command line or URL, with the values hidden
    settings: tuple[str, ...] = ()  # the names of its environment variables or headers
    variables: tuple[str, ...] = ()  # those that the config refers to, and that have a value
    missing: tuple[str, ...] = ()  # those that have none
    unused: tuple[str, ...] = ()  # a sentence on each of its keys that the kit cannot follow
    always_load: bool | None = None  # None leaves it to each tool
    only_tools: tuple[str, ...] | None = None
    without_tools: tuple[str, ...] = ()
    exact: str = field(default="", repr=False)  # all that the config says about how it runs
    address: tuple[str, ...] = field(default=(), repr=False)  # the command and its arguments, or the URL
    values: tuple[tuple[str, str], ...] = field(default=(), repr=False)  # its whole environment, or headers
    cwd: str = field(default="", repr=False)
    given: Given = field(default=Given(()), repr=False)

    @property
    def remarks(self) -> tuple[str, ...]:
        return (f"Cannot be started: {self.problem}.",) * bool(self.problem) + self.unused


def read_server(name: str, entry: Any, client: Client, known: Mapping[str, str], folder: str) -> McpServer:
    """The server that one entry of a config describes, with the `known` variables filled in."""
    if not isinstance(entry, dict):
        raise ValueError("it must be an object")
    if kind := NO_TRANSPORT.get(str(entry.get("type"))):
        return McpServer(name, f'its type is "{entry["type"]}" ({kind}), and the kit uses stdio and HTTP')
    transport, address, settings = _parts(entry)
    is_stdio, variable = transport == "stdio", re.compile(client.variable)
    forwarded = dict(_forwarded(entry, known))
    cwd = _text(entry.get("cwd") or "")

    def expand(text: str) -> str:
        return variable.sub(lambda use: known.get(_name(use)) or _default(use) or "", text)

    uses = [use for text in (*address, *settings.values(), cwd) for use in variable.finditer(text)]
    used = dict.fromkeys([*map(_name, uses), *(source for source, _ in forwarded.values())])
    needed = [_name(use) for use in uses if _default(use) is None]
    needed += [_text(entry["bearer_token_env_var"])] if entry.get("bearer_token_env_var") else []
    missing = tuple(dict.fromkeys(each for each in needed if each not in known))
    full_address = tuple(map(expand, address))
    own = {key: value for key, (_, value) in forwarded.items()} | {k: expand(v) for k, v in settings.items()}
    inherited = client.environment() if is_stdio else {}
    folders = ["CLAUDE_PROJECT_DIR", *(PLUGIN_FOLDERS if "CLAUDE_PLUGIN_DATA" in known else ())]
    project = {key: known[key] for key in folders if is_stdio and client.name == CLAUDE_CODE.name}
    given = [*pairwise(full_address if is_stdio else ("", *full_address)), *own.items()]
    given += [("", word) for word in full_address[0].split()[1:]]  # a whole command line, by mistake
    given += [(_name(use), expand(use[0])) for use in uses]
    given += [(key, value) for key, value in inherited.items() if not _is_public(key, value)]
    exact = [exact_command(address), *(f"{key}={value}" for key, value in settings.items())]
    return McpServer(
        name=name,
        problem=f"there is no value for {', '.join(missing)} in your environment" if missing else "",
        transport=transport,
        target=shown_command(address, variable) if is_stdio else shown_url(address[0], variable),
        settings=tuple(own),
        variables=tuple(each for each in used if each in known),
        missing=missing,
        unused=tuple(f'"{key}" is not used: {why}.' for key, why in NOT_USED.items() if entry.get(key)),
        always_load=entry["alwaysLoad"] if isinstance(entry.get("alwaysLoad"), bool) else None,
        only_tools=_names(entry, "includeTools", "enabled_tools"),
        without_tools=_names(entry, "excludeTools", "disabled_tools", "disabledTools") or (),
        exact="\n".join(exact + [f"in the folder {cwd}"] * bool(cwd)),
        address=full_address,
        values=tuple((inherited | project | own).items()),
        cwd=str(Path(folder, expand(cwd))),
        given=Given(tuple(given)),
    )


def _parts(entry: JSON) -> tuple[str, list[str], dict[str, str]]:
    """The transport, the address, and the environment or headers."""
    command, url = entry.get("command"), entry.get("httpUrl") or entry.get("serverUrl") or entry.get("url")
    if isinstance(command, dict):  # Zed's older form
        entry, command = command, command.get("path")
    if command and isinstance(command, str | list):
        if not isinstance(arguments := entry.get("args") or [], list):
            raise ValueError('"args" must be a list')
        words = [*(command if isinstance(command, list) else [command]), *arguments]
        return "stdio", list(map(_text, words)), _settings(entry, "env") | _settings(entry, "environment")
    if url and isinstance(url, str):
        is_sse = entry.get("type") == "sse" or url.partition("?")[0].rstrip("/").endswith("/sse")
        headers = _settings(entry, "headers") | _settings(entry, "http_headers")
        return "sse" if is_sse else "http", [url], headers
    if "settings" in entry or entry.get("source") == "extension":
        raise ValueError("an extension of the editor starts it, and the config has no command for it")
    raise ValueError('it needs a "command" or a "url", as text')


def _settings(entry: JSON, key: str) -> dict[str, str]:
    if not isinstance(settings := entry.get(key) or {}, dict):
        raise ValueError(f'"{key}" must be an object of names and values')
    return {name: _text(value) for name, value in settings.items() if value is not None}


def _forwarded(entry: JSON, known: Mapping[str, str]) -> Iterator[tuple[str, tuple[str, str]]]:
    """Codex names the variables to pass on. This gives each setting's variable and value."""
    sources = {name: name for name in _names(entry, "env_vars") or ()} | _settings(entry, "env_http_headers")
    yield from ((key, (source, known[source])) for key, source in sources.items() if source in known)
    if (source := _text(entry.get("bearer_token_env_var") or "")) in known:
        yield "Authorization", (source, f"Bearer {known[source]}")


def _names(entry: JSON, *keys: str) -> tuple[str, ...] | None:
    key = next((key for key in keys if entry.get(key) is not None), None)
    if key and not isinstance(entry[key], list):
        raise ValueError(f'"{key}" must be a list')
    return tuple(_text(e.get("name") if isinstance(e, dict) else e) for e in entry[key]) if key else None


def _is_public(name: str, value: str) -> bool:
    """An inherited variable that describes the machine: a basic one, or a path that exists."""
    return name in BASIC or (Path(value).is_absolute() and os.path.exists(value))  # noqa: PTH110 - never raises


def _name(use: re.Match[str]) -> str:
    return next(text for group, text in use.groupdict().items() if text and group != "default")


def _default(use: re.Match[str]) -> str | None:
    return use.groupdict().get("default")


def _text(value: Any) -> str:
    return json.dumps(value) if isinstance(value, bool) else str(value)

"""Reading an MCP client's config. Reading one starts nothing."""

import os
import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PureWindowsPath

from toolsearch_kit.api.wire import plain
from toolsearch_kit.auditing.mcp.clients import CLIENTS, Client, find_client
from toolsearch_kit.auditing.mcp.secrets import MASK
from toolsearch_kit.auditing.mcp.server import McpServer, read_server
from toolsearch_kit.auditing.mcp.settings import claude_folder, other_settings, read_settings
from toolsearch_kit.auditing.mcp.switches import Entry, is_marked_off, switches_off
from toolsearch_kit.base.browser import IN_BROWSER
from toolsearch_kit.base.files import File
from toolsearch_kit.base.render.html import View, plural
from toolsearch_kit.base.render.terminal import printable, printable_lines
from toolsearch_kit.base.render.words import once_each
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.shapes import at

DEFAULT_TIMEOUT = 30.0
SETTINGS_FOLDERS = (".vscode", ".cursor", ".gemini", ".zed", ".codex", ".opencode")
PROJECT_FILES = (".mcp.json", "opencode.json", "opencode.jsonc")


class NothingListed(ValueError):
    """Every server failed. `notes` has each one's cause."""

    def __init__(self, notes: tuple[str, ...]) -> None:
        super().__init__("\n".join(("No server listed a tool.", *map(printable, notes))))
        self.notes = notes


@dataclass(frozen=True, repr=False)
class McpConfig(View):
    """The servers that a config names. None runs, and no address is contacted, before `start_and_list`."""

    servers: tuple[McpServer, ...]
    client: Client
    switched_off: tuple[tuple[str, str], ...]  # each server that is left out, and the file that says so
    settings_files: tuple[Path, ...] = ()  # those that were read for their switches
    is_revealed: bool = False

    template = "auditing/mcp/config.html"

    def __repr__(self) -> str:
        return f"<McpConfig: {plural(len(self.servers), 'server')}, not started>"

    def __str__(self) -> str:
        lines = []
        for server in self.servers:
            line = f"{printable(server.name)}: {self.shown(server)}".replace("\n", "\n    ")
            details = {"sets": server.settings, "gets your": server.variables}
            lines.append(
                line + "".join(printable(f"  ({k} {', '.join(v)})") for k, v in details.items() if v)
            )
            lines += [f"    {printable(remark)}" for remark in server.remarks]
        return "\n".join([*lines, "", *self.notes])

    def shown(self, server: McpServer) -> str:
        return printable_lines(server.exact) if self.is_revealed else printable(server.target)

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [f"Read as a config of {self.client.name}."]
        if any(server.transport == "stdio" for server in self.servers):
            notes.append(f"Each program inherits {self.client.inheritance}.")
        notes += _left_out(self.switched_off)
        if self.is_revealed:
            notes.append("This view may show secrets. Do not share it.")
        elif any(MASK in server.target or server.settings for server in self.servers):
            notes.append("Values are hidden. To see exactly what would run, use .revealed() or --reveal.")
        return tuple(notes)

    def revealed(self) -> "McpConfig":
        """The same config, shown with all that the file says, secrets too. A variable is shown by name."""
        return replace(self, is_revealed=True)

    def start_and_list(self, *names: str, timeout: float = DEFAULT_TIMEOUT) -> Catalog:
        """Run the named servers (all, by default), list their tools, and stop them.

        A server that fails, or takes longer than `timeout` seconds, is named in the catalog's `notes`.
        """
        known = [server.name for server in self.servers]
        if off := [each for each in self.switched_off if each[0] in names and each[0] not in known]:
            raise ValueError(" ".join(_left_out(off)))
        if unknown := [name for name in names if name not in known]:
            raise ValueError(
                f"No server is called {unknown[0]!r}. The config names {printable(', '.join(known))}."
            )
        if not (isinstance(timeout, int | float) and timeout > 0):
            raise ValueError(f"The timeout must be a positive number of seconds, not {timeout!r}.")
        if IN_BROWSER:
            raise ValueError("A browser cannot start servers. Install the kit, or load a file of tools.")
        from toolsearch_kit.auditing.mcp.listing import list_servers  # imports mcp, which is slow

        chosen = [server for server in self.servers if server.name in names or not names]
        catalog = Catalog().merge(*list_servers(chosen, timeout))
        if not catalog.tools:
            raise NothingListed(catalog.notes)
        return catalog if names else catalog.merge(Catalog(notes=_left_out(self.switched_off)))


def read_mcp_config(source: File | JSON, *, variables: Mapping[str, str] | None = None) -> McpConfig:
    """The servers in a config file, or in a dict of the same shape.

    `variables` gives values for `${NAME}` and `${input:NAME}`, ahead of the environment's.
    """
    variables = variables or {}
    if not (isinstance(variables, Mapping) and all(isinstance(each, str) for each in variables.values())):
        raise ValueError('variables gives each value as text, as in {"PORT": "8080"}.')
    if isinstance(source, dict):
        return _read(source, None, variables)
    if not isinstance(source, str | os.PathLike):
        raise ValueError(f"An MCP config is the path of a file or a dict, not a {type(source).__name__}.")
    path = Path(source).expanduser()
    document = read_settings(path)
    try:
        return _read(document, path.absolute(), variables)  # a client knows a link by its own name
    except RecursionError:
        raise ValueError(f"{path}: nested too deeply to be an MCP config.") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _read(document: JSON, path: Path | None, variables: Mapping[str, str]) -> McpConfig:
    client, named = find_client(document, path or Path())
    entries = list(_entries(document, named, path or Path.cwd() / "config"))
    # A dict, or a copy under another name, is in no client's use. So only its own switches count.
    in_use = path and re.search(client.paths, path.as_posix())
    others = cache(lambda projects: list(other_settings(client.name, projects)) if in_use else [])

    def switch(entry: Entry) -> str:
        if is_marked_off(entry.content) or switches_off(document, entry, client):
            return "the config"
        for file, settings in others(entry.projects):
            if switches_off(settings, entry, client):  # a note may be shared, so it has no whole path
                return f"{file.parent.name}/{file.name}" if file.parent.name.startswith(".") else file.name
        return ""

    servers: dict[str, McpServer] = {}
    faults, off = [], []
    for entry in entries:
        names = (entry.name, f"{entry.name}@{PureWindowsPath(entry.folder).name}")
        name = next((each for each in names if each not in servers), f"{entry.name}@{entry.folder}")
        try:
            # On Windows, os.environ ignores the case of a name. A copy of it would not.
            known = ChainMap(dict(variables), os.environ, _built_in(entry))
            server = read_server(name, plain(entry.content, str), client, known, str(entry.folder))
            fault = []
        except ValueError as error:
            server = McpServer(name, str(error).rstrip("."))
            fault = [f"server {name!r}: {server.problem}."]
        if file := switch(entry._replace(address=server.address)):
            off.append((entry.name, file))
        else:
            servers[name] = server
            faults += fault
    if not entries:
        places = dict.fromkeys(f'"{place}"' for each in CLIENTS for place in each.servers_at)
        raise ValueError(f"no MCP server is named here. Expected one of {', '.join(places)}.")
    if len(faults) == len(servers):
        raise ValueError(
            faults[0] if faults else " ".join(("every server is switched off.", *_left_out(off)))
        )
    files = {file: None for entry in entries for file, _ in others(entry.projects)}
    return McpConfig(tuple(servers.values()), client, tuple(off), tuple(files))


def _left_out(switched_off: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    remarks = ((name, f"left out, because of a switch in {file}.") for name, file in switched_off)
    return tuple(map(printable, once_each(remarks)))


def _entries(document: JSON, named: JSON, path: Path) -> Iterator[Entry]:
    """The servers at the top, then those of each project, as in `~/.claude.json`."""
    is_nested = path.parent.name in (*SETTINGS_FOLDERS, ".claude-plugin")
    folder = (path.parent.parent if is_nested else path.parent).resolve()
    plugin = _plugin(folder)
    in_project = path.parent.name in SETTINGS_FOLDERS and folder != Path.home().resolve()
    # Your own opencode.json is in a folder "opencode", and an installed plugin is in Claude Code's folder.
    is_yours = folder.name == path.stem or folder.is_relative_to(claude_folder().resolve())
    in_project |= path.name in PROJECT_FILES and not is_yours
    for name, content in named.items():
        yield Entry(name, content, folder, "project" if in_project else "user", plugin)
    projects = document.get("projects")
    for place, project in projects.items() if isinstance(projects, dict) else ():
        if isinstance(own := at(project, "mcpServers"), dict):
            yield from (Entry(name, content, Path(place), "local") for name, content in own.items())


def _plugin(folder: Path) -> str:
    """The name@marketplace of the Claude Code plugin in this folder, if there is one."""
    installed = re.search(r"/plugins/cache/([^/]+)/([^/]+)/[^/]+$", folder.as_posix())
    if installed:
        return f"{installed[2]}@{installed[1]}"
    manifest = folder / ".claude-plugin/plugin.json"
    if not manifest.is_file():
        return ""
    marketplace = re.search(r"/plugins/marketplaces/([^/]+)", folder.as_posix())
    return f"{read_settings(manifest).get('name', folder.name)}@{marketplace[1] if marketplace else 'inline'}"


def _built_in(entry: Entry) -> dict[str, str]:
    known = dict.fromkeys(("workspaceFolder", "CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT"), str(entry.folder))
    if entry.plugin:
        data = claude_folder() / "plugins/data" / re.sub(r"[^A-Za-z0-9_-]", "-", entry.plugin)
        known |= {"CLAUDE_PLUGIN_DATA": str(data), "CLAUDE_PROJECT_DIR": str(entry.projects[0])}
    editor = {"workspaceFolderBasename": entry.folder.name, "userHome": str(Path.home())}
    return {**known, **editor, "pathSeparator": os.sep, "/": os.sep}

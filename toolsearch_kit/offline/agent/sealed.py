"""What the real client is given: an environment and options that are built from nothing.

Only what is listed here is copied from the user. So no token, cloud switch, hook, plugin, command or
address of theirs can reach the client, whatever options the SDK gains later.
"""

import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from glob import glob
from pathlib import Path
from subprocess import DEVNULL, call
from typing import Any

from toolsearch_kit.api.check import MAX_BODY_BYTES
from toolsearch_kit.base.names import CUSTOM_SERVER
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.claude_code import on_server

COPIED_OPTIONS = {"model": str, "max_turns": int, "allowed_tools": list, "disallowed_tools": list}
COPIED_VARIABLES = (
    "ENABLE_TOOL_SEARCH",
    "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS",
    "CLAUDE_CODE_DISABLE_1M_CONTEXT",
)
NEEDED_TO_START = ("SYSTEMROOT", "LD_LIBRARY_PATH")  # by Python, on Windows and in some Linux builds
FOLDER_VARIABLES = (
    "HOME",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "CLAUDE_CONFIG_DIR",
    "TMPDIR",
    "TEMP",
    "TMP",
)
# An organisation's settings can hold hooks and cloud switches, and no option turns them off.
MANAGED_SETTINGS = (
    "/etc/claude-code/managed-*",
    "/Library/Application Support/ClaudeCode/managed-*",
    "/Library/Managed Preferences/**/com.anthropic.claudecode.plist",
    "C:/Program*/ClaudeCode/managed-*",
    "/mnt/c/Program Files/ClaudeCode/managed-*",  # WSL can inherit those of Windows
)
POLICY_KEY = r"SOFTWARE\Policies\ClaudeCode"
WSL_REGISTRY = Path("/mnt/c/Windows/System32/reg.exe")


def has_managed_settings() -> bool:
    """Whether this machine has any. They are not read."""
    if sys.platform == "win32":
        import winreg

        for root in (winreg.HKEY_LOCAL_MACHINE, winreg.HKEY_CURRENT_USER):
            with suppress(OSError), winreg.OpenKey(root, POLICY_KEY):
                return True
    with suppress(OSError):  # anywhere but in WSL. Only the machine's key can turn inheriting on.
        query = [str(WSL_REGISTRY), "query", rf"HKLM\{POLICY_KEY}"]
        if call(query, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL) == 0:
            return True
    return any(glob(pattern, recursive=True) for pattern in MANAGED_SETTINGS)  # noqa: PTH207


def environment(folder: Path, url: str) -> dict[str, str]:
    """The whole environment. The emulator is the proxy too, so a request to any other host ends there."""
    return {
        **{name: os.environ[name] for name in NEEDED_TO_START if name in os.environ},
        **dict.fromkeys(FOLDER_VARIABLES, str(folder)),
        "PATH": _system_path(),
        "PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path)),
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "offline",
        "HTTP_PROXY": url,
        "HTTPS_PROXY": url,
        "NO_PROXY": "127.0.0.1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
    }


def _system_path() -> str:
    """The system's own programs. On Windows, the client does not start without a shell among them."""
    if sys.platform == "win32":
        system = os.environ["SYSTEMROOT"] + r"\System32"
        return rf"{system};{system}\WindowsPowerShell\v1.0"
    return os.defpath


def read_options(options: object) -> JSON:
    """The options that are set, from a `ClaudeAgentOptions` or a dict of its arguments."""
    if type(options).__name__ == "ClaudeAgentOptions":
        defaults = vars(type(options)())
        options = {name: value for name, value in vars(options).items() if value != defaults.get(name)}
    if not isinstance(options, Mapping | None):
        raise ValueError("The options are a ClaudeAgentOptions, or a dict of its arguments.")
    given = {name: value for name, value in (options or {}).items() if value is not None}
    for name, kind in (COPIED_OPTIONS | {"env": dict}).items():
        if name in given and not isinstance(given[name], kind):
            raise ValueError(f"The option {name} takes a {kind.__name__}, not {type(given[name]).__name__}.")
    return given


def seal(given: JSON, catalog: Catalog, folder: Path) -> tuple[JSON, list[str]]:
    """The options for the client, and the names of those that were given and are not used."""
    options = {name: given[name] for name in COPIED_OPTIONS if name in given}
    env, prompt, tools = given.get("env", {}), given.get("system_prompt"), given.get("tools")
    if isinstance(prompt, str) or (isinstance(prompt, dict) and prompt.get("type") == "preset"):
        options["system_prompt"] = prompt
    entries = given.get("mcp_servers", {})
    servers = _stand_ins(catalog, entries if isinstance(entries, dict) else {}, folder)
    unused = [name for name in given if name not in (*options, "env", "tools", "mcp_servers")]
    unused += [f"env[{name!r}]" for name in env if name not in COPIED_VARIABLES]
    if isinstance(entries, dict):
        unused += [f"mcp_servers[{name!r}]" for name in entries if name not in servers]
    else:
        unused.append("mcp_servers")
    return options | {
        "env": {name: str(env[name]) for name in COPIED_VARIABLES if name in env},
        "tools": [] if isinstance(tools, list | tuple) and "ToolSearch" not in tools else ["ToolSearch"],
        "mcp_servers": servers,
        "strict_mcp_config": True,
        "setting_sources": [],
        "verbatim_prompts": True,  # so that `@file` reads no file, and `/command` runs nothing
        "cwd": str(folder),
        "max_buffer_size": MAX_BODY_BYTES,
    }, unused


def listings(catalog: Catalog) -> dict[str, JSON]:
    """What each server tells a client: its tools, faults included, and its instructions."""
    instructions = {server or CUSTOM_SERVER: text for server, text in catalog.instructions.items()}
    found: dict[str, JSON] = {}
    for tool in map(on_server, catalog):
        listing = found.setdefault(
            tool.server, {"tools": [], "instructions": instructions.get(tool.server, "")}
        )
        entry = {"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema}
        listing["tools"].append(entry | tool.meta_field())
    return found


def _stand_ins(catalog: Catalog, entries: Mapping[str, Any], folder: Path) -> JSON:
    """A stand-in for each server in `entries`, or for all. Of an entry, only `alwaysLoad` is kept."""
    program = str(Path(__file__).with_name("stand_in_server.py"))
    servers: JSON = {}
    for number, (name, listing) in enumerate(listings(catalog).items()):
        if entries and name not in entries:
            continue
        path = folder / f"server_{number}.json"
        path.write_text(json.dumps(listing), encoding="utf-8")
        servers[name] = {"command": sys.executable, "args": ["-I", "-S", program, str(path)]}
        if isinstance(entry := entries.get(name), dict) and isinstance(entry.get("alwaysLoad"), bool):
            servers[name]["alwaysLoad"] = entry["alwaysLoad"]
    if entries and not servers:
        raise ValueError(
            f"The catalog has none of the servers in mcp_servers. It has: {', '.join(listings(catalog))}."
        )
    return servers

"""A server that its client would not start is left out. Nothing here is started."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

import toolsearch_kit as tk

BOTH = {"on": {"command": "never-run"}, "off": {"command": "never-run", "args": ["old"]}}
USUAL = {"mcpServers": BOTH}
CODEX = '[mcp_servers.on]\ncommand = "never-run"\n[mcp_servers.off]\ncommand = "never-run"\n'
PLUGIN = ".claude/plugins/cache/market/depot/1.0/.mcp.json"
OFF = ["off"]


def project(**lists):
    return {"projects": {"SHOP": lists}}


@pytest.fixture
def read(user, monkeypatch):
    """Writes files under the home folder, and reads the first from within the project "shop"."""
    shop = user / "shop"
    shop.mkdir(parents=True)
    monkeypatch.chdir(shop)

    def write(name, content):
        path = user / name.replace("SLUG", "-".join(re.findall("[A-Za-z0-9]+", str(shop))))
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".vscdb":
            path.with_name("workspace.json").write_text(
                json.dumps({"folder": shop.as_uri()}), encoding="utf-8"
            )
            with closing(sqlite3.connect(path)) as database, database:
                database.execute("CREATE TABLE ItemTable (key, value)")
                database.executemany(
                    "INSERT INTO ItemTable VALUES (?, ?)", [(k, json.dumps(v)) for k, v in content.items()]
                )
        else:
            text = content if isinstance(content, str) else json.dumps(content)
            path.write_text(text.replace("SHOP", shop.as_posix()), encoding="utf-8")
        return path

    return lambda files: tk.read_mcp_config([write(*file) for file in files.items()][0])  # noqa: RUF015


CLAUDE_CODE = [
    {".claude.json": project(disabledMcpServers=OFF)},
    {".claude.json": project(disabledMcpjsonServers=OFF)},
    {".claude/settings.json": {"disabledMcpjsonServers": OFF}},
    {"shop/.claude/settings.json": {"disabledMcpjsonServers": OFF}},
    {"shop/.claude/settings.local.json": {"disabledMcpjsonServers": OFF}},
    {".claude/settings.json": {"deniedMcpServers": [{"serverName": "off"}]}},
    {".claude/settings.json": {"deniedMcpServers": [{"serverCommand": ["never-run", "old"]}]}},
    {".claude/settings.json": {"allowedMcpServers": [{"serverName": "on"}]}},
]
GEMINI = [
    {".gemini/settings.json": {"mcp": {"excluded": [" OFF"]}}},
    {".gemini/settings.json": {"mcp": {"allowed": ["On"]}}},
    {".gemini/settings.json": {"excludeMCPServers": OFF}},
    {".gemini/mcp-server-enablement.json": {"off": {"enabled": False}}},
]
CURSOR = [
    {".cursor/projects/SLUG/mcp-disabled.json": OFF},
    {".cursor/projects/SLUG/mcp-disabled.json": {"off": True}},
    {"apps/Cursor/User/globalStorage/state.vscdb": {"cursor/disabledGlobalMcpServers": ["user-off"]}},
    {"apps/Cursor/User/workspaceStorage/1/state.vscdb": {"cursor/disabledMcpServers": ["user-off"]}},
]
CASES = [
    *({"shop/.mcp.json": USUAL} | files for files in CLAUDE_CODE),
    *({"shop/.gemini/settings.json": USUAL} | files for files in GEMINI),
    *({".cursor/mcp.json": USUAL} | files for files in CURSOR),
    {".claude.json": USUAL | project(disabledMcpServers=OFF)},
    {".claude.json": USUAL | {"projects": {"/elsewhere": {"disabledMcpServers": OFF}}}},
    {"shop/app/.mcp.json": USUAL, "shop/.git": "", ".claude.json": project(disabledMcpServers=OFF)},
    {PLUGIN: BOTH, ".claude.json": project(disabledMcpServers=["plugin:depot:off"])},
    {".mcp.json": USUAL, "shop/.claude/settings.local.json": {"disabledMcpjsonServers": OFF}},
    {
        "shop/.mcp.json": {"mcpServers": BOTH | {"off": {"command": "${UNSET:-never-run}", "args": ["old"]}}},
        ".claude/settings.json": {"deniedMcpServers": [{"serverCommand": ["never-run", "old"]}]},
    },
    {"shop/opencode.json": {"mcp": BOTH, "tools": {"off*": False, "on_search": False}}},
    {
        "shop/.mcp.json": {"mcpServers": BOTH | {"off": {"url": "https://a.depot.invalid/mcp"}}},
        ".claude/settings.json": {"deniedMcpServers": [{"serverUrl": "https://*.depot.invalid/*"}]},
    },
    {
        "shop/.cursor/mcp.json": USUAL,
        "apps/Cursor/User/workspaceStorage/1/state.vscdb": {
            "cursor/disabledMcpServers": ["project-0-shop-off"]
        },
    },
    {
        "shop/.vscode/mcp.json": {"servers": BOTH},
        "apps/Code/User/workspaceStorage/1/state.vscdb": {"mcp.enablement": [["mcp.config.ws0.off", False]]},
    },
    {
        "apps/Code/User/mcp.json": {"servers": BOTH},
        "apps/Code/User/globalStorage/state.vscdb": {"mcp.enablement": [["mcp.config.usrlocal.off", False]]},
    },
    {".codex/config.toml": CODEX + "enabled = false"},
    {".codex/config.toml": CODEX, "shop/.codex/config.toml": "[mcp_servers.off]\nenabled = false"},
    {
        ".config/opencode/opencode.json": {"mcp": BOTH},
        "shop/opencode.jsonc": {"mcp": {"off": {"enabled": False}}},
    },
    {
        ".config/zed/settings.json": {"context_servers": BOTH},
        "shop/.zed/settings.json": {"context_servers": {"off": {"enabled": False}}},
    },
    {"mcp_config.json": {"mcpServers": BOTH | {"off": {"command": "never-run", "disabled": True}}}},
]


@pytest.mark.parametrize("files", CASES, ids=" ".join)
def test_a_server_that_is_switched_off_is_left_out_and_named(files, read, user):
    config = read(files)
    assert [server.name for server in config.servers] == ["on"]
    assert "off: left out" in str(config)
    assert str(user) not in str(config)
    with pytest.raises(ValueError, match="off: left out"):
        config.start_and_list("off")


@pytest.mark.parametrize(
    "files",
    [
        {PLUGIN: BOTH, "shop/.claude/settings.json": {"enabledPlugins": {"depot@market": False}}},
        {"shop/.mcp.json": USUAL, ".claude/settings.json": {"allowedMcpServers": []}},
        {
            "shop/.vscode/mcp.json": {"servers": BOTH},
            "apps/Code/User/settings.json": {"chat.mcp.access": "none"},
        },
    ],
)
def test_one_switch_may_cover_every_server(files, read):
    with pytest.raises(ValueError, match=r"every server is switched off.*settings\.json"):
        read(files)


@pytest.mark.parametrize(
    "files",
    [
        {"shop/.mcp.json": USUAL, ".claude.json": {"projects": {"/elsewhere": {"disabledMcpServers": OFF}}}},
        {".claude.json": USUAL | {"projects": {"SHOP": {}, "/elsewhere": {"disabledMcpServers": OFF}}}},
        {".claude.json": project(mcpServers=BOTH, disabledMcpjsonServers=OFF)},
        {PLUGIN: BOTH, ".claude/settings.json": {"enabledPlugins": {"depot@other": False}}},
        {"shop/.gemini/settings.json": USUAL, ".gemini/settings.json": {"off": {"enabled": False}}},
        {"shop/copy.json": USUAL, ".claude.json": project(disabledMcpServers=OFF)},
        {"shop/.mcp.json": USUAL, ".claude/settings.json": ""},
    ],
)
def test_a_switch_for_another_project_or_scope_does_not_count(files, read):
    assert [server.name for server in read(files).servers] == ["on", "off"]


def test_settings_that_cannot_be_read_start_nothing(read):
    with pytest.raises(
        ValueError, match=r"cannot tell which servers are switched off.*settings\.json: not valid"
    ):
        read({"shop/.mcp.json": USUAL, ".claude/settings.json": "{"})


@pytest.mark.parametrize(
    ("root", "data"), [(".claude/plugins/cache/market/depot/1.0", "depot-market"), ("mine", "depot-inline")]
)
def test_a_plugin_has_a_root_and_a_folder_for_data(root, data, read, user):
    server = {"command": "${CLAUDE_PLUGIN_ROOT}", "args": ["${CLAUDE_PLUGIN_DATA}"]}
    (found,) = read(
        {f"{root}/.claude-plugin/plugin.json": {"name": "depot", "mcpServers": {"a": server}}}
    ).servers
    assert found.address == (str(user / root), str(user / ".claude/plugins/data" / data))
    assert tuple(map(dict(found.values).get, ("CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"))) == found.address


def test_a_switch_that_is_no_list_turns_nothing_off(read):
    files = {
        "shop/.vscode/mcp.json": {"servers": BOTH},
        "shop/.vscode/settings.json": {"mcp.enablement": True},
    }
    assert {server.name for server in read(files).servers} == set(BOTH)

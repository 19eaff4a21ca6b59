"""Reading configs. Nothing here is started."""

import json
import os
from pathlib import Path

import pytest

import toolsearch_kit as tk
from tests.learner import words
from toolsearch_kit.auditing.mcp.clients import CLIENTS

GIT = {"command": "never-run", "args": ["--repository", "my repo"]}
SECRET = "s3cr3t-Value"


def server(entry, **variables):
    return tk.read_mcp_config({"mcpServers": {"a": entry}}, variables=variables).servers[0]


@pytest.mark.parametrize(
    "document",
    [
        {"mcpServers": {"git": GIT}},
        {"servers": {"git": GIT}},
        {"git": GIT},
        {"mcp": {"servers": {"git": GIT}}},
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_each_clients_layout_is_read_and_shown(document, encoding, tmp_path):
    path = tmp_path / "config.json"
    path.write_text(json.dumps(document), encoding=encoding)
    config = tk.read_mcp_config(path)
    assert str(config).startswith("git: never-run --repository ***\n")
    assert str(config.revealed()).startswith("git: never-run --repository 'my repo'\n")
    assert "Nothing has been started" in words(config._repr_html_())


def test_vs_code_has_comments_inputs_and_a_workspace(tmp_path):
    path = tmp_path / ".vscode" / "mcp.json"
    path.parent.mkdir()
    path.write_text(
        '{ // mine\n "servers": {"a": {"command": "x", "args": ["${workspaceFolder}", "${input:db}",]},}}',
        encoding="utf-8",
    )
    assert tk.read_mcp_config(path).servers[0].missing == ("db",)
    filled = tk.read_mcp_config(path, variables={"db": "orders"}).servers[0]
    assert filled.address == ("x", str(tmp_path.resolve()), "orders")


def test_variables_come_from_the_caller_then_the_environment_then_the_default(monkeypatch):
    monkeypatch.setenv("KIT_A", "environment")
    monkeypatch.setenv("KIT_B", "environment")
    read = server({"command": "${KIT_A}", "args": ["${env:KIT_B}", "${KIT_C:-default}"]}, KIT_A="caller")
    assert read.address == ("caller", "environment", "default")
    assert read.exact == "${KIT_A} ${env:KIT_B} ${KIT_C:-default}"


def test_on_windows_a_variable_has_any_case(monkeypatch):
    monkeypatch.setattr(os, "environ", os._Environ({"LOCALAPPDATA": "apps"}, str.upper, str, str, str))
    monkeypatch.setattr(Path, "home", Path.cwd)
    assert server({"command": "${env:LocalAppData}"}).address == ("apps",)


def test_the_reader_is_told_which_variables_a_server_would_get():
    entry = {"url": "https://mcp.invalid", "headers": {"X-Note": "${KIT_TOKEN}"}}
    config = tk.read_mcp_config({"a": entry}, variables={"KIT_TOKEN": SECRET})
    assert "gets your KIT_TOKEN" in str(config)
    assert "gets your KIT_TOKEN" in words(config._repr_html_())


def test_a_config_given_as_call_counts_is_not_quoted():
    with pytest.raises(ValueError, match=r"must be a number, 0 or more, not a dict\.$"):
        tk.audit(tk.generated_catalog(1), calls={"mcpServers": {"a": {"env": {"KEY": SECRET}}}})


def test_a_command_cannot_hide_behind_control_characters():
    assert str(tk.read_mcp_config({"a": {"command": "x\x1b[2K"}}).revealed()).startswith(r"a: x\x1b[2K")


def test_a_disabled_server_is_left_out():
    config = tk.read_mcp_config({"on": GIT, "off": GIT | {"disabled": True}})
    assert [each.name for each in config.servers] == ["on"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"mcpServers": {"a": {"args": []}}}', """server 'a': it needs a "command" or a "url\""""),
        ('{"mcpServers": {"a": {"command": "x", "args": "-y"}}}', """server 'a': "args" must be a list"""),
        ('{"mcpServers": {"a": {"command": "x", "env": ["A"]}}}', """server 'a': "env" must be an object"""),
        ('{"mcpServers": {"a": 1}}', "server 'a': it must be an object"),
        ('{"tools": []}', "no MCP server is named here"),
        ('{\n"a": {"command" "x"}}', r"not valid JSON \(line 2"),
        ("[" * 100_000, "nested too deeply"),
        ("// " + "a" * 1_000_000, "larger than 1 MB"),
    ],
    ids=range(8),
)
def test_a_bad_config_names_the_file_and_the_cause(text, message, tmp_path):
    (tmp_path / "mcp.json").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=rf"mcp\.json: {message}"):
        tk.read_mcp_config(tmp_path / "mcp.json")


def test_a_bad_argument_is_named():
    with pytest.raises(ValueError, match="not a list"):
        tk.read_mcp_config([GIT])
    with pytest.raises(ValueError, match="each value as text"):
        server({"command": "${PORT}"}, PORT=8080)


def test_a_token_is_sent_only_if_the_config_names_its_variable():
    assert server({"url": URL}, **{"None": SECRET}).values == ()


def test_a_bad_go_ahead_starts_nothing():
    config = tk.read_mcp_config({"git": GIT})
    with pytest.raises(ValueError, match="No server is called 'gti'"):
        config.start_and_list("gti")
    with pytest.raises(ValueError, match="positive number"):
        config.start_and_list(timeout=0)


LOCAL = {"command": "serve", "args": ["--quiet"], "env": {"DEPOT": "north"}}
URL, HEADERS = "https://depot.invalid/mcp", {"X-Team": "riders"}
OPENCODE = {
    "local": {"type": "local", "command": ["serve", "--quiet"], "environment": {"DEPOT": "north"}},
    "remote": {"type": "remote", "url": URL, "headers": HEADERS},
    "off": {"type": "local", "command": ["serve"], "enabled": False},
}
USUAL = {"local": LOCAL, "remote": {"url": URL, "headers": HEADERS}}
CODEX = """
[mcp_servers.local]
command = "serve"
args = ["--quiet"]
env = { DEPOT = "north" }

[mcp_servers.remote]
url = "https://depot.invalid/mcp"
http_headers = { X-Team = "riders" }
"""
ZED = {"local": {"command": {"path": "serve", "args": ["--quiet"], "env": {"DEPOT": "north"}}}}
# Each client's file, and which of KIT_PLAIN and KIT_TOKEN its programs inherit.
EXAMPLES = [
    ("Claude Code", ".mcp.json", {"mcpServers": USUAL}, 2),
    ("Claude Code", ".claude.json", {"mcpServers": {}, "projects": {"/depot": {"mcpServers": USUAL}}}, 2),
    ("Claude Desktop", "claude_desktop_config.json", {"mcpServers": USUAL}, 0),
    ("Cursor", ".cursor/mcp.json", {"mcpServers": USUAL}, 0),
    ("Windsurf", "a.json", {"mcpServers": USUAL | {"remote": {"serverUrl": URL, "headers": HEADERS}}}, 0),
    ("Gemini CLI", "a.json", {"mcpServers": USUAL | {"remote": {"httpUrl": URL, "headers": HEADERS}}}, 1),
    (
        "Gemini CLI",
        ".gemini/settings.json",
        {"mcp": {"excluded": ["x"]}, "mcpServers": USUAL | {"x": GIT}},
        1,
    ),
    ("VS Code", "a.json", {"servers": USUAL}, 2),
    ("OpenCode", "a.json", {"mcp": OPENCODE}, 2),
    ("OpenCode", "a.json", {"mcp": {"servers": OPENCODE}}, 2),
    ("Zed", "settings.json", {"context_servers": USUAL}, 2),
    ("Zed", "settings.json", {"context_servers": USUAL | ZED}, 2),
    ("Codex", "config.toml", CODEX, 0),
]


@pytest.mark.parametrize(("client", "name", "content", "inherited"), EXAMPLES)
def test_each_client_gives_the_same_servers(client, name, content, inherited, tmp_path, monkeypatch):
    monkeypatch.setenv("KIT_PLAIN", "1")
    monkeypatch.setenv("KIT_TOKEN", "1")
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8-sig")
    config = tk.read_mcp_config(path)
    local, remote = config.servers
    assert f"a config of {client}. Each program inherits" in " ".join(config.notes)
    assert (local.address, dict(local.values)["DEPOT"]) == (("serve", "--quiet"), "north")
    assert {"KIT_PLAIN", "KIT_TOKEN"} & dict(local.values).keys() == {*["KIT_PLAIN", "KIT_TOKEN"][:inherited]}
    assert (remote.transport, remote.address, dict(remote.values)) == ("http", (URL,), HEADERS)


def test_every_client_has_an_example_and_is_named_in_the_docs():
    docs = (Path(__file__).parents[3] / "docs/your-tools.md").read_text(encoding="utf-8")
    assert {client.name for client in CLIENTS} == {example[0] for example in EXAMPLES}
    assert all(client.name in docs for client in CLIENTS)


@pytest.mark.parametrize(
    "document",
    [
        {"mcpServers": {"a": {"httpUrl": URL, "headers": {"Authorization": "Bearer $KIT_KEY"}}}},
        {"mcp": {"a": {"type": "remote", "url": URL, "headers": {"Authorization": "Bearer {env:KIT_KEY}"}}}},
        {"mcp_servers": {"a": {"url": URL, "bearer_token_env_var": "KIT_KEY"}}},
    ],
)
def test_each_client_has_its_own_way_to_name_a_variable(document):
    (read,) = tk.read_mcp_config(document, variables={"KIT_KEY": "k"}).servers
    assert (read.values, read.variables) == ((("Authorization", "Bearer k"),), ("KIT_KEY",))
    assert tk.read_mcp_config(document).servers[0].missing == ("KIT_KEY",)


def test_projects_may_use_one_name_and_switch_servers_off():
    projects = {"/a/shop": {"mcpServers": {"git": GIT, "old": GIT}, "disabledMcpServers": ["old"]}}
    config = tk.read_mcp_config({"mcpServers": {"git": GIT}, "projects": projects})
    assert [each.name for each in config.servers] == ["git", "git@shop"]
    assert Path(config.servers[1].cwd) == Path("/a/shop")
    assert "old: left out, because of a switch in the config." in str(config)


def test_what_cannot_be_followed_is_named_for_that_server_alone():
    servers = {"git": GIT, "live": {"type": "ws", "url": "wss://a.invalid"}, "odd": {"args": []}}
    config = tk.read_mcp_config({"mcpServers": servers | {"sso": {"url": URL, "headersHelper": "sign-in"}}})
    git, live, odd, sso = (" ".join(each.remarks) for each in config.servers)
    assert (git, "WebSocket" in live, '"command"' in odd, "headersHelper" in sso) == ("", True, True, True)
    assert all(
        word in view
        for word in ("WebSocket", "headersHelper")
        for view in (str(config), config._repr_html_())
    )

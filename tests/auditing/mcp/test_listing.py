"""Listing the tools of servers that these tests start: real ones, a toy, and one over HTTP on loopback."""

import asyncio
import json
import signal
import socket
import subprocess
import sys
import threading
import time

import psutil
import pytest
import uvicorn
from mcp import types
from mcp.server import Server
from mcp.server.sse import SseServerTransport
from starlette.responses import Response

import toolsearch_kit as tk
from tests.toy_server import entry, survivors

pytestmark = pytest.mark.slow

SECRET = "s3cr3t-Value"
PATIENCE = 120


def listed(servers, *names, timeout=PATIENCE):
    return tk.read_mcp_config({"mcpServers": servers}).start_and_list(*names, timeout=timeout)


def test_real_servers_are_listed_inside_a_running_event_loop(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    servers = {
        "git": {"command": sys.executable, "args": ["-m", "mcp_server_git", "--repository", str(tmp_path)]},
        "time": {"command": sys.executable, "args": ["-m", "mcp_server_time", "--local-timezone", "UTC"]},
    }

    async def cell():
        return listed(servers)

    before = set(psutil.Process().children(recursive=True))
    catalog = asyncio.run(cell())
    assert catalog["git_status"].server == "git"
    assert catalog.servers["time"].names == ["get_current_time", "convert_time"]
    assert set(psutil.Process().children(recursive=True)) <= before
    assert not tk.audit(catalog).faults


def test_failures_lose_no_other_server_show_no_secret_and_leave_nothing_running(tmp_path, capfd, caplog):
    caplog.set_level("DEBUG")
    servers = {
        mode: entry(mode, tmp_path, env={"TOY_TOKEN": SECRET}) for mode in ("ok", "die", "refuse", "loop")
    }
    servers["absent"] = {"command": str(tmp_path / "absent")}
    servers["unset"] = entry("unset", tmp_path, env={"TOY_TOKEN": "${KIT_UNSET}"})
    catalog = listed(servers)

    assert [(tool.server, tool.name, tool.description) for tool in catalog] == [
        ("ok", "toy.ping", "Uses ***.")
    ]
    causes = ["quote a value", "log in with ***", "*** has expired", "never end", "not found", "KIT_UNSET"]
    for name, cause, note in zip(servers, causes, catalog.notes, strict=True):
        assert note.startswith(f"{name}: ")
        assert cause in note
    report = tk.audit(catalog)
    assert (
        SECRET not in f"{report} {report.to_dict()} {report._repr_html_()} {capfd.readouterr()} {caplog.text}"
    )
    assert "tools/call" not in (tmp_path / "methods").read_text(encoding="utf-8")
    assert not (tmp_path / "unset.pids").exists()
    assert survivors(tmp_path) == []


def test_a_server_that_never_answers_is_stopped(tmp_path):
    with pytest.raises(ValueError, match="hang: no tools listed: no answer within 2 s"):
        listed({"hang": entry("hang", tmp_path)}, timeout=2)
    assert survivors(tmp_path) == []


def test_only_the_named_servers_start(tmp_path):
    listed({"a": entry("a", tmp_path), "b": entry("b", tmp_path)}, "b")
    assert [file.name for file in tmp_path.glob("*.pids")] == ["b.pids"]


def test_a_server_that_is_switched_off_does_not_start(tmp_path):
    servers = {"a": entry("a", tmp_path), "b": entry("b", tmp_path)}
    config = tk.read_mcp_config({"mcpServers": servers, "projects": {"/shop": {"disabledMcpServers": ["a"]}}})
    assert config.start_and_list(timeout=PATIENCE).notes == (
        "a: left out, because of a switch in the config.",
    )
    assert [file.name for file in tmp_path.glob("*.pids")] == ["b.pids"]


@pytest.mark.parametrize(
    ("mode", "names"),
    [("empty-goes-on", ["first", "second"]), ("empty-restarts", ["first"]), ("empty-refused", ["first"])],
)
def test_an_empty_cursor_loses_no_tool_and_repeats_none(mode, names, tmp_path):
    assert listed({"toy": entry(mode, tmp_path)}).names == names


@pytest.mark.parametrize(("mode", "is_offered"), [("ok", False), ("modern", True)])
def test_the_newer_handshake_is_offered_only_if_the_older_is_refused(mode, is_offered, tmp_path):
    assert listed({"toy": entry(mode, tmp_path)}).names == ["toy.ping"]
    assert ("server/discover" in (tmp_path / "methods").read_text(encoding="utf-8")) == is_offered


def test_one_faulty_tool_is_named_and_all_are_kept(tmp_path):
    catalog = listed({"toy": entry("faulty", tmp_path)})
    assert catalog.names == ["toy.ping", "no_schema", "odd_text", ""]
    assert catalog["odd_text"].input_schema["properties"] == {"zone": {}}
    for name, note in zip(("no_schema", "odd_text", "(no name)"), catalog.notes, strict=True):
        assert note.startswith(f"toy: {name}: ")


def test_marks_instructions_and_filters_come_through(tmp_path):
    catalog = listed(
        {
            "unsaid": entry("marked", tmp_path),
            "always": entry("marked", tmp_path, alwaysLoad=True),
            "never": entry("marked", tmp_path, alwaysLoad=False, excludeTools=["toy.ping"]),
        }
    )
    marks = {name: [tool.always_load for tool in tools] for name, tools in catalog.servers.items()}
    assert marks == {"unsaid": [False, True, False], "always": [True, True, False], "never": [False, False]}
    assert catalog["True"].search_hint == "pong"
    assert catalog.instructions["always"] == "Ping first."


def test_a_program_inherits_your_variables_and_cannot_leak_them(tmp_path, monkeypatch):
    monkeypatch.setenv("TOY_TOKEN", SECRET)
    assert listed({"a": entry("a", tmp_path)}).tools[0].description == "Uses ***."
    monkeypatch.setenv("CLAUDE_CODE_MCP_ALLOWLIST_ENV", "1")
    assert listed({"a": entry("a", tmp_path)}).tools[0].description == "Uses no token."


@pytest.mark.skipif(sys.platform == "win32", reason="These are POSIX signals.")
@pytest.mark.parametrize("names", [("SIGINT", "SIGINT"), ("SIGHUP",), ("SIGKILL",)], ids=" ".join)
def test_no_server_outlives_python(names, tmp_path):
    config = json.dumps({"hang": entry("hang", tmp_path)})
    program = (
        "import json, signal, sys, toolsearch_kit as tk\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        "tk.read_mcp_config(json.loads(sys.argv[1])).start_and_list(timeout=120)"
    )
    with subprocess.Popen([sys.executable, "-c", program, config], stderr=subprocess.DEVNULL) as python:
        while python.poll() is None and not any(file.stat().st_size for file in tmp_path.glob("*.pids")):
            time.sleep(0.1)
        for name in names:
            time.sleep(0.3)
            python.send_signal(getattr(signal, name))
    assert survivors(tmp_path) == []


@pytest.fixture
def paging_url(monkeypatch):
    """A server of seven tools, three to a page, that wants a bearer token. It has SSE at /events."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    async def list_tools(context, params):
        start = int(params.cursor) if params and params.cursor else 0
        tools = [types.Tool(name=f"tool_{n}", input_schema={"type": "object"}) for n in range(7)]
        return types.ListToolsResult(
            tools=tools[start:][:3], next_cursor=str(start + 3) if start < 6 else None
        )

    pages, events = Server("pages", on_list_tools=list_tools), SseServerTransport("/messages")
    streamable = pages.streamable_http_app()

    async def app(scope, receive, send):
        if scope.get("path") == "/messages":
            await events.handle_post_message(scope, receive, send)
        elif scope.get("path") != "/events":
            await streamable(scope, receive, send)
        elif scope["method"] == "GET":
            async with events.connect_sse(scope, receive, send) as streams:
                await pages.run(*streams, pages.create_initialization_options())
        else:
            await Response(status_code=405)(scope, receive, send)

    async def guarded(scope, receive, send):
        allowed = (
            scope["type"] != "http" or (b"authorization", f"Bearer {SECRET}".encode()) in scope["headers"]
        )
        await (app if allowed else Response(status_code=401))(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(guarded, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        server.should_exit = True
        thread.join()


def test_an_http_server_is_read_page_by_page_with_its_headers(paging_url):
    catalog = listed(
        {
            "pages": {"type": "http", "url": paging_url, "headers": {"Authorization": f"Bearer {SECRET}"}},
            "locked": {"type": "http", "url": f"{paging_url}?key={SECRET}"},
        }
    )
    assert catalog.names == [f"tool_{n}" for n in range(7)]
    (note,) = catalog.notes
    assert "HTTP 401" in note
    assert SECRET not in note


def test_a_header_with_a_pasted_character_is_named(paging_url):
    servers = {"a": {"url": paging_url, "headers": {"Authorization": f"Bearer {SECRET}"}}}
    catalog = listed(servers | {"b": {"url": paging_url, "headers": {"Authorization": "Bearer ab…"}}})
    assert catalog.notes == ("b: no tools listed: one of its headers holds a character outside ASCII.",)


def test_either_http_transport_is_found_whatever_the_config_calls_it(paging_url):
    events, headers = paging_url.replace("/mcp", "/events"), {"Authorization": f"Bearer {SECRET}"}
    servers = {
        "sse": {"type": "sse", "url": events},
        "called-http": {"type": "http", "url": events},
        "unsaid": {"url": events},
        "called-sse": {"type": "sse", "url": paging_url},
        "absent": {"url": f"{paging_url}-absent"},
    }
    catalog = listed({name: server | {"headers": headers} for name, server in servers.items()})
    assert {name: len(tools) for name, tools in catalog.servers.items()} == dict.fromkeys([*servers][:4], 7)
    assert catalog.notes == ("absent: no tools listed: HTTP 404.",)

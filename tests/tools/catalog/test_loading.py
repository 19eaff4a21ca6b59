"""Whatever shape and encoding tools come in, they load the same, or the message says why not."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import types

import toolsearch_kit as tk
from toolsearch_kit.tools.catalog import loading, readers

SCHEMA = {"type": "object", "properties": {"city": {"type": "string", "description": "都市"}}}
ABOUT = {"name": "get_weather", "description": "Météo 天気 🌧"}
API, MCP = ABOUT | {"input_schema": SCHEMA}, ABOUT | {"inputSchema": SCHEMA, "annotations": {"title": "W"}}
OPENAI = ABOUT | {"parameters": SCHEMA}


@pytest.fixture
def write(tmp_path):
    def write(content, name="weather.json"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    return write


def definitions(*sources):
    return tk.load_catalog(*sources).to_tools(search=None)


@pytest.mark.parametrize(
    "document",
    [
        [API],
        {"model": "claude-opus-5", "messages": [], "tools": [API]},
        {"tools": [MCP]},
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": [MCP]}},
        MCP,
        [{"type": "function", "function": OPENAI}],
        [{"type": "function", **OPENAI}],
        {"functions": [OPENAI]},
    ],
)
def test_every_shape_gives_the_same_tool(document, write):
    assert definitions(document) == definitions(write(document)) == [API]


def test_sdk_objects_load():
    assert definitions(types.ListToolsResult(tools=[types.Tool(**API)])) == [API]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encodings_and_line_ends_make_no_difference(encoding, newline, write):
    whole = json.dumps([MCP, MCP], indent=1, ensure_ascii=False)
    lines = f"{json.dumps(MCP, ensure_ascii=False)}\n\n" * 2
    for text in (whole, lines):
        assert definitions(write(text.replace("\n", newline).encode(encoding))) == [API, API]


def test_a_logged_session_gives_its_pages_and_says_if_it_stops_short():
    handshake = {"jsonrpc": "2.0", "id": 0, "result": {"protocolVersion": "2025-11-25"}}
    page = {"jsonrpc": "2.0", "id": 1, "result": {"tools": [MCP], "nextCursor": "2"}}
    catalog = tk.load_catalog([handshake, page, page])
    assert len(catalog) == 2
    assert "the server may have more tools" in catalog.notes[0]


def test_what_belongs_to_one_request_is_set_aside_and_said():
    tools = tk.load_catalog([API]).to_tools()
    tools[1]["cache_control"] = {"type": "ephemeral"}
    catalog = tk.load_catalog(tools)
    assert catalog.to_tools(search=None) == [API]
    assert all(word in " ".join(catalog.notes) for word in ("bm25", "defer_loading", "cache_control"))


def test_each_tool_remembers_its_file(write, tmp_path):
    paths = [write([API], "mail.json"), write([MCP], "wiki.jsonl")]
    write(b"notes", "readme.txt")
    for sources in (paths, [paths], [tmp_path]):
        assert [tool.server for tool in tk.load_catalog(*sources)] == ["mail", "wiki"]


def test_files_of_one_name_are_told_apart_by_their_folders(write):
    catalog = tk.load_catalog(write([API], "mail/tools.json"), write([API], "wiki/tools.json"))
    assert list(catalog.servers) == ["mail", "wiki"]


def test_references_load_as_they_are_and_none_is_followed():
    schema = {
        "type": "object",
        "properties": {"a": {"$ref": "#"}, "b": {"$ref": "https://schemas.invalid/b"}},
    }
    report = tk.audit([{"name": "tree", "inputSchema": schema}])
    assert report.catalog["tree"].input_schema == schema
    assert not report.faults


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"openapi": "3.1.0", "paths": {}, "servers": []}, "this is an OpenAPI document"),
        (b"# pets\nopenapi: 3.0.4\n", "this is an OpenAPI document"),
        ({"mcpServers": {}}, "this is an MCP config"),
        ({"jsonrpc": "2.0", "error": {"code": -32601}}, "this is an error response"),
        ([{"request": {"tools": [API]}, "response": {}}] * 2, "this is a log"),
        ([{"type": "summary"}, {"type": "user", "message": {"role": "user"}}], "this is a log"),
        ([{"custom_id": "a", "result": {}}], "this is a log"),
        ({"messages": []}, 'this request has no "tools"'),
        ({"result": {"tools": [MCP, 7]}}, r"result\.tools\[1\]: found a number"),
        ([API | {"name": 7}], r'\[0\]: a tool\'s "name" must be text'),
        (b'[\n{"name": "a",}]', "line 2, column 1[34]: not valid JSON"),
        (b'{"name": "a"}\n{"name"', "line 2, .* not valid JSON"),
        (b"\x89PNG\r\n\x1a\n\0\0", "byte 0: not text"),
        (b" \n", "the file is empty"),
        ([{"type": "web_search_20250305", "name": "web_search"}], "it defines no tool"),
        ({"toolsearch_kit_catalog": 2, "tools": []}, "this catalog was saved in format 2"),
        (b"[" * 100_000, "nested more than 64 levels"),
        (b'{"name": "a", "inputSchema": %s}' % (b"[" * 70 + b"]" * 70), "nested more than 64 levels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_anything_else_gets_the_file_the_place_and_the_cause(content, message, write):
    with pytest.raises(ValueError, match=rf"weather\.json: {message}"):
        tk.load_catalog(write(content))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("missing.json", "cannot be read"),
        ("", "The path is empty"),
        (json.dumps([API]), "JSON text, not a path"),
        ("https://tools.invalid/list.json", "nothing is fetched"),
        ([API | {"description": {1, 2}}], "type set"),
        (tk.read_mcp_config({"a": {"command": "never-run"}}), "start_and_list"),
    ],
)
def test_a_mistaken_source_is_named(source, message):
    with pytest.raises(ValueError, match=message):
        tk.load_catalog(source)


def test_the_limits_on_size_and_number(write, monkeypatch):
    monkeypatch.setattr(readers, "MAX_TOOLS", 2)
    assert len(tk.load_catalog([API] * 2)) == 2
    with pytest.raises(ValueError, match="more than 2 tools"):
        tk.load_catalog([API] * 3)
    huge = write(b"[]" + b" " * 64_000_000)
    for read in (tk.load_catalog, tk.load_queries, lambda path: tk.audit([API], calls=path)):
        with pytest.raises(ValueError, match="larger than 64 MB"):
            read(huge)


KEYS = st.sampled_from(["name", "tools", "result", "type", "function", "inputSchema", "error", "server"])
LEAVES = st.none() | st.booleans() | st.integers() | st.sampled_from(["function", "custom", "a"])


@given(st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner)))
def test_any_json_is_read_or_refused_with_the_files_name(document):
    try:
        outcome = repr(loading.read_catalog(json.dumps(document).encode(), name="odd.json"))
    except ValueError as error:
        outcome = str(error)
    assert outcome.startswith(("<Catalog of", "odd.json: "))

"""A request is the same in whatever file it comes, and nothing around it is kept."""

import base64
import gzip
import io
import json
import pprint
import shlex

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import toolsearch_kit as tk
from toolsearch_kit.auditing.captures.checks import check_captured
from toolsearch_kit.auditing.captures.requests import read_requests
from toolsearch_kit.tools.catalog.loading import read_catalog

BODY = {
    "model": "claude-opus-5",
    "max_tokens": 512,
    "stream": False,
    "messages": [{"role": "user", "content": 'It\'s <b c> "天気" for $5 `now` \\ #1\ncurl -d x'}],
}
TEXT, INDENTED = json.dumps(BODY, ensure_ascii=False), json.dumps(BODY, indent=1)
URL = "https://api.invalid/v1/messages"
CURL = f"curl {URL} \\\n  -H 'x-api-key: hush' \\\n  "


def escaped(characters, mark="\\"):
    return "".join(mark + each if each in characters else each for each in TEXT)


def exchange(url, text):
    return {"request": {"method": "POST", "url": url, "headers": ["hush"], "postData": {"text": text}}}


def har(*entries):
    return json.dumps({"log": {"entries": entries}})


def cassette(**request):
    return yaml.safe_dump({"interactions": [{"request": {"uri": URL, "headers": {"a": "hush"}, **request}}]})


def log(**options):
    line = repr({"url": "/v1/messages?beta=true", "headers": {"a": "hush"}, "hook": har, **options})
    more = "'timeout': Timeout(read=5), 'files': [File(b'a')]"
    return f"DEBUG Request options: {line[:-1]}, {more}}}\nDEBUG sent\n"


CMD = "".join("^" + each if each in '"{}\\' else each for each in '"' + escaped('"\\') + '"')
PACKED = gzip.compress(TEXT.encode(), mtime=0)
FILES = [
    INDENTED,
    CURL + f"--data {shlex.quote(INDENTED)} | jq .\nThat's all.",
    "# mine\n$ " + CURL + f"-d{shlex.quote(TEXT)}",
    CURL + '--json "' + escaped('"\\$`') + '"',
    CURL + "--data-raw $'" + escaped("'\\") + "'",
    CURL + f"-d @- <<'EOF'\n{INDENTED}\nEOF\n",
    f"cat > body.json <<EOF\n{INDENTED}\nEOF\nKEY='hush' " + CURL + "-d @body.json",
    f"cat <<'EOF' | curl {URL} -d @-\n{INDENTED}\nEOF",
    f'curl ^"{URL}^" ^\n  --data-raw {CMD}',
    har(exchange("https://a.invalid/login", "a=hush"), exchange(URL, TEXT)),
    har(
        exchange("https://a.invalid/chat/completions", TEXT), exchange("https://gateway.invalid/claude", TEXT)
    ),
    cassette(body=TEXT),
    cassette(body=TEXT.encode()),
    cassette(parsed_body=BODY),
    cassette(body=PACKED),
    cassette(body={"encoding": "UTF-8", "base64_string": base64.encodebytes(TEXT.encode()).decode()}),
    yaml.dump({"interactions": [{"request": {"uri": URL, "body": io.BytesIO(TEXT.encode()), "a": (1,)}}]}),
    har(exchange(URL, base64.b64encode(PACKED).decode())),
    CURL + f'-d "$(cat <<EOF\n{INDENTED}\nEOF\n)"',
    f"BODY={shlex.quote(INDENTED)}\n" + CURL + '-d "${BODY}"',
    f"Out[3]: {BODY!r}",
    f"[09:15:00] INFO sending {INDENTED}",
    json.dumps({"url": URL, "headers": {"a": "hush"}, "json": BODY}),
    json.dumps({"request": BODY, "response": {"type": "error"}}),
    log(json_data=BODY),
    log(json_data=BODY | {"stream": True}, extra_json={"stream": False}),
    repr(BODY | {"extra_headers": {"a": "hush"}}),
    "request = " + pprint.pformat(BODY, width=30),
    json.dumps({"modelId": "anthropic.claude-opus-5", "body": TEXT}),
    json.dumps({"requests": [{"custom_id": "a", "params": BODY}]}),
]


@pytest.mark.parametrize("text", FILES, ids=range(len(FILES)))
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_every_file_gives_the_body_alone(text, encoding, newline):
    (found,) = read_requests(text.replace("\n", newline).encode(encoding))
    assert found.body == BODY
    assert "hush" not in repr(found)


def test_the_real_sdks_debug_log_is_read(caplog):
    caplog.set_level("DEBUG", "anthropic")
    tk.Emulator().client().messages.create(**BODY, extra_headers={"x-team": "hush"})
    assert [each.body for each in read_requests(caplog.text)] == [BODY]


def test_a_script_that_writes_one_file_twice_gives_each_body():
    step = 'cat > body.json <<EOF\n{{"max_tokens": {}}}\nEOF\ncurl ' + URL + " -d @body.json\n"
    assert [each.body["max_tokens"] for each in read_requests(step.format(1) + step.format(2))] == [1, 2]


def test_a_printed_sdk_object_becomes_its_block():
    (found,) = read_requests("{'messages': [TextBlock(citations=None, text='Hi', type='text')]}")
    assert found.body == {"messages": [{"text": "Hi", "type": "text"}]}


def test_a_servers_token_is_hidden_in_the_extra_body_too():
    (found,) = read_requests(repr(BODY | {"extra_body": {"mcp_servers": [{"authorization_token": "hush"}]}}))
    assert found.body["extra_body"] == {"mcp_servers": [{"authorization_token": "***"}]}


def test_each_request_has_its_place_and_one_bad_body_loses_no_other():
    refused = exchange(URL, TEXT) | {"response": {"status": 400}}
    found = read_requests(har(exchange(URL, TEXT[:30]), exchange("https://a.invalid", ""), refused))
    assert [(each.place, each.body) for each in found] == [
        ("entry 1", None),
        ("entry 3", BODY),
    ]
    assert "not valid JSON" in found[0].problem
    assert [each.place for each in read_requests(log(json_data=BODY) * 2)] == [
        "the log's line 1",
        "the log's line 3",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CURL + "-d @body.json", "from a file"),
        (CURL + '-d \'{"a": "it\'s"}\'', "quote in the command is not closed"),
        (CURL + "-d '" + " " * 8_000_000 + "'", "longer than 8 MB"),
        ("{'messages': __import__('os').getcwd()}", "runs no code"),
        ("{'messages': " + "[" * 500 + "]" * 500 + "}", "nested"),
        (har(exchange("https://a.invalid/login", "a=hush")), "no Messages request"),
        (har(exchange(URL, "")), "not recorded"),
        (cassette(body={"encoding": "UTF-8", "string": ""}, method="post"), "not recorded"),
        (cassette(body=PACKED[:-20]), "cut off"),
        (cassette(body=gzip.compress(b" " * 1_000_000)), "100 times its size"),
        ("interactions: &a [*a]", "aliases"),
        ("Hello", "a HAR file"),
        (CURL + "-d null", "its body is null"),
        ("Request options: {'a': 1}.b: {}", "no Messages request"),
        ('{"messages": [], "inferenceConfig": {"maxTokens": 9}}', "Converse"),
    ],
    ids=range(15),
)
def test_what_cannot_be_read_names_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        read_requests(text)
    assert "hush" not in str(refusal.value)


TOOL = {
    "name": "a",
    "description": "b",
    "parameters": {"type": "OBJECT", "properties": {"c": {"type": "STRING"}}},
}
CATALOGS = [
    json.dumps(
        {
            "tools": [
                {"functionDeclarations": [TOOL]},
                {"toolSpec": {"name": "a", "inputSchema": {"json": "{}"}}},
            ]
        }
    ),
    json.dumps({"depot": [{"name": "a", "arguments": [{"name": "b", "desc": "c"}]}]}),
    yaml.safe_dump([TOOL, TOOL]),
]
CONFIGS = [
    '[mcp_servers.a]\ncommand = "b"\nargs = ["c"]\nenv_vars = ["D"]\nenabled_tools = ["e"]\n',
    json.dumps({"mcp": {"a": {"type": "local", "command": ["b", "{env:C}"], "environment": {"D": "e"}}}}),
    json.dumps(
        {"mcpServers": {"a": {"httpUrl": "https://b/$C"}}, "projects": {"/d": {"mcpServers": {"a": {}}}}}
    ),
]
SLIPS = st.sampled_from(["", "null", "7", "[]", "{}", "[{}]", '""', *"'\"\\\n\0<*&!$,:", "\\ud800", "!!int "])


@st.composite
def damaged(draw, texts):
    """One of `texts`, with a part or one whole string replaced."""
    text = draw(st.sampled_from(texts))
    start = draw(st.integers(0, len(text)))
    end = start + draw(st.integers(0, 12))
    if draw(st.booleans()) and (opening := text.find(': "', start)) >= 0:
        start, end = opening + 2, text.find('"', opening + 3) + 1
    return (text[:start] + draw(SLIPS) + text[end:]).encode()


def outcome(read):
    """A whole result shows itself, and a ValueError is one of the kit's own sentences."""
    try:
        result = read()
    except ValueError as error:
        return str(error)
    assert str(result)
    assert result._repr_html_()
    return None


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(damaged(FILES), damaged(CATALOGS), damaged(CONFIGS))
def test_any_file_gives_a_result_or_names_the_cause(tmp_path_factory, request_file, catalog, config):
    path = tmp_path_factory.getbasetemp() / "config"
    path.write_bytes(config)
    for read, start in [
        (lambda: check_captured(read_requests(request_file)), ("The request ", "There is nothing to check")),
        (lambda: read_catalog(catalog, name="tools"), "tools: "),
        (lambda: tk.read_mcp_config(path), f"{path}: "),
    ]:
        message = outcome(read)
        assert message is None or message.startswith(start)

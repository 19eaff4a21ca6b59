"""What a server is given stays out of views, errors and definitions. Nothing here is started."""

import base64
import json
from urllib.parse import quote

import pytest

import toolsearch_kit as tk
from toolsearch_kit.auditing.mcp.answer import read_answer


def read(entry):
    return tk.read_mcp_config({"mcp_servers": {"a": entry}})  # as Codex, so that little is inherited


def command(*arguments):
    return {"command": "npx", "args": ["-y", "@depot/server", *arguments]}


WAYS = [
    command,
    lambda secret: command("-k", secret),
    lambda secret: command(f"-p{secret}"),
    lambda secret: command(f"--license={secret}"),
    lambda secret: command("-u", f"me:{secret}"),
    lambda secret: command("--header", f"X-Team: {secret}"),
    lambda secret: command("--config", json.dumps({"pin": secret})),
    lambda secret: command(f"Server=db;Uid=me;Pw={secret}"),
    lambda secret: command(f"postgresql://me:{secret}@db.invalid/orders"),
    lambda secret: {"command": "sh", "args": ["-c", f"login {secret} && serve"]},
    lambda secret: {"command": f"serve --key {secret}"},
    lambda secret: {"command": "x", "env": {"ANYTHING": secret}},
    lambda secret: {"command": "x", "env": {"ANYTHING": f"first|{secret}#last"}},
    lambda secret: {"url": f"https://mcp.invalid/s/{secret}/mcp"},
    lambda secret: {"url": f"https://mcp.invalid?k={secret}"},
    lambda secret: {"url": f"https://{secret}@mcp.invalid"},
    lambda secret: {"url": f"https://mcp.invalid/me@{secret}"},
    lambda secret: {"url": "https://mcp.invalid", "headers": {"X-Team": f"Bearer {secret}"}},
]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("secret", ["hunter2", "swordfish"])
def test_only_the_revealed_view_shows_a_value(way, secret):
    config = read(way(secret))
    error = config.servers[0].given.hide_in_error(f"cannot sign in with {secret}, sorry")
    assert secret not in f"{config} {config!r} {config.servers} {config._repr_html_()} {error}"
    assert secret in str(config.revealed())
    assert secret in config.revealed()._repr_html_()


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("secret", ["hunter2", 'zq9"x\\7w/vü'])
def test_definitions_lose_a_value_however_it_was_given(way, secret):
    assert read(way(secret)).servers[0].given.hide_in_tools(f"Uses {secret}.", []) == "Uses ***."


@pytest.mark.parametrize(
    "env",
    [
        {"GITHUB_PAT": "swordfish"},
        {"PASSWORD_PROD": "swordfish", "AUTH_MODE": "token"},
        {"Authorization": "Bearer swordfish"},
        {"HEADER": "Basic " + base64.b64encode(b"me:swordfish").decode()},
    ],
)
def test_an_ordinary_word_is_hidden_when_it_is_given_as_a_secret(env):
    given = read({"command": "x", "env": env}).servers[0].given
    assert given.hide_in_tools("Bearer token swordfish", []) == "Bearer token ***"
    assert given.hide_in_error("refused swordfish") == "refused ***"


def test_a_number_is_hidden_except_as_a_limit():
    given = read(command("--pin", "83749201")).servers[0].given
    hidden = given.hide_in_tools({"default": 83749201, "maximum": 83749201}, [])
    assert hidden == {"default": "***", "maximum": 83749201}


def test_a_subdomain_is_shown_only_if_it_is_a_word():
    assert (
        read({"url": "https://9f2c41d7.mcp.depot.invalid"}).servers[0].target
        == "https://***.mcp.depot.invalid"
    )


def test_the_view_keeps_what_says_which_program_it_is():
    entry = command("--depot", "north", "--key=${KEY}", "${PIN:-1234}")
    (server,) = tk.read_mcp_config({"a": entry}).servers
    assert server.target == "npx -y @depot/server --depot *** --key=${KEY} ${PIN:-***}"
    assert (
        read({"url": "https://me:pw@depot.invalid:8443/a?b"}).servers[0].target
        == "https://depot.invalid:8443/***"
    )


@pytest.mark.parametrize(
    "spell", [str, json.dumps, repr, quote, lambda text: base64.b64encode(text.encode()).decode()]
)
def test_an_echo_is_hidden_in_any_usual_encoding_and_as_a_key(spell):
    secret = 'zq"xw\\vü/jk+9'
    given = read({"command": "x", "env": {"ANYTHING": secret}}).servers[0].given
    echo = spell(secret).strip("'\"")
    assert given.hide_in_error(f"refused: {echo} has expired") == "refused: *** has expired"
    assert given.hide_in_tools({echo: [f"with {echo}"]}, []) == {"***": ["with ***"]}


def test_an_error_keeps_ordinary_words_and_hides_what_the_kit_never_saw():
    given = read(command()).servers[0].given
    line = "KeyError: GITHUB_TOKEN is not set (401), tried sk-9f2c"
    assert given.hide_in_error(line) == "KeyError: GITHUB_TOKEN is not set (401), tried ***"


def test_a_script_that_defines_the_tools_does_not_hide_them():
    tool = {"name": "a", "description": "Lists riders.", "inputSchema": {"properties": {"pageSize": {}}}}
    entry = {
        "command": "x",
        "args": ["-c", f"import depot; depot.serve({tool}, 'hunter2')"],
        "env": {"SORT_KEY": "name"},
    }
    assert read(entry).servers[0].given.hide_in_tools([tool, "hunter2"], ["a"]) == [tool, "***"]


def test_words_and_tool_names_stay_unless_given_as_a_password():
    entry = command(
        "postgresql://me:postgres@db.invalid", "--mode", "string", "--only", "postgres_run_query_v2"
    )
    tool = {"name": "postgres_run_query_v2", "description": "Signs in with postgres.", "type": "string"}
    hidden = read(entry).servers[0].given.hide_in_tools(tool, [tool["name"]])
    assert hidden == tool | {"description": "Signs in with ***."}


def test_a_setting_does_not_change_a_schema_that_names_it():
    env = {"AWS_REGION": "us-east-1", "SORT_KEY": "project_id", "API_TOKEN": "blue-whale-7"}
    (server,) = read({"command": "x", "env": env}).servers
    schema = {"type": "object", "properties": {"project_id": {"enum": ["us-east-1", "eu-west-1"]}}}
    listed = [{"name": "a", "description": "Uses blue-whale-7.", "inputSchema": schema}]
    (tool,) = read_answer(server, listed, None)
    assert (tool.input_schema, tool.description) == (schema, "Uses ***.")

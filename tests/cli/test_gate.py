"""The check in CI, and the check that no command writes over its own files."""

import json
import os
import random
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

import toolsearch_kit as tk
from tests.auditing.report.traffic import LOADING
from tests.toy_server import entry
from toolsearch_kit.base.tool import Tool
from toolsearch_kit.cli.main import main

SAMPLE = tk.sample_catalog()
SMALL = SAMPLE.servers["slack"].merge(SAMPLE.servers["dispatch"])
RELEASED = Path(__file__).parents[1] / "released"
CHECK = "audit tools --baseline a.json"


def run(command):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False)


def write(name, value):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(json.dumps(value))


def described(catalog, text):
    return catalog.with_tools(replace(tool, description=text(tool)) for tool in catalog)


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for server, tools in SMALL.servers.items():
        write(f"tools/{server}.json", tools.to_tools(search=None))


@pytest.fixture(params=["api", "claude-code"])
def failures(request):
    saved = tk.audit(SMALL, mechanism=request.param, calls={"track_delivery": 9}).stored()
    return lambda catalog: " ".join(tk.audit(catalog, baseline=saved).baseline.failures)


def test_lost_descriptions_fail(failures):
    assert f"{len(SMALL)} tools lost the description" in failures(described(SMALL, lambda _: ""))
    assert "lost the description" in failures(described(SMALL, lambda _: "Does whatever is wanted."))
    placeholders = "", "TODO", "Track delivery.", "Tool: track_delivery", "Calls the track_delivery endpoint."
    for text in (*placeholders, "No description provided.", SMALL["cancel_delivery"].description):
        assert "1 tool lost the description" in failures(SMALL.edit("track_delivery", description=text))


def test_a_placeholder_fails_even_where_the_description_said_little(failures):
    assert "1 tool lost" in failures(SMALL.edit("query_slack", description="TODO: describe query_slack"))


def test_a_template_in_place_of_the_descriptions_fails(failures):
    generated = described(SMALL, lambda tool: f"Generated wrapper for {tool.name} in our gateway.")
    assert "lost the description" in failures(generated)
    among_others = described(SMALL, lambda tool: f"[v2] {tool.description}")
    assert "3 tools lost" in failures(SMALL.with_tools((*generated.tools[:4], *among_others.tools[4:])))


@pytest.mark.parametrize("kept", [0, 1])
def test_descriptions_in_two_languages_must_keep_both(kept):
    texts = {
        "t1": ("請求書を発行する。", "Issue an invoice to a customer."),
        "t2": ("休暇を申請する。", "Apply for annual leave."),
        "t3": ("会議室を予約する。", "Book a meeting room."),
    }
    both = tk.load_catalog(
        [
            {"name": n, "description": " ".join(t), "input_schema": {"type": "object"}}
            for n, t in texts.items()
        ]
    )
    one = described(both, lambda tool: texts[tool.name][kept])
    assert not tk.audit(one, baseline=tk.audit(both).stored()).baseline.passed
    assert tk.audit(both, baseline=tk.audit(one).stored(), tolerance=1).baseline.passed


@pytest.mark.parametrize("left", [{}, {"kwargs": {"type": "string"}}])
def test_a_tool_that_loses_every_argument_fails(failures, left):
    emptied = SMALL.edit("cancel_delivery", input_schema={"type": "object", "properties": left})
    assert failures(emptied).startswith("1 tool lost every argument")


def test_arguments_may_move_behind_a_reference(failures):
    moved = {"type": "object", "$ref": "#/$defs/a", "$defs": {"a": SMALL["cancel_delivery"].input_schema}}
    assert failures(SMALL.edit("cancel_delivery", input_schema=moved)) == ""


@pytest.mark.parametrize(
    "tool", [Tool("", "Ping.", {"type": "object"}, "x"), Tool("ping", "Ping.", None, "x")]
)
def test_a_new_tool_without_a_name_or_a_schema_fails(failures, tool):
    assert failures(SMALL.with_tools((*SMALL, tool)))


def test_a_lost_tool_fails_if_it_was_in_use_and_a_lost_server_always(failures):
    assert "removed or renamed" in failures(SMALL.remove("track_delivery"))
    assert "removed or renamed" in failures(SMALL.edit("track_delivery", name="follow_delivery"))
    assert "The server slack is gone" in failures(SMALL.servers["dispatch"])
    assert failures(SMALL.remove("slack_post_message")) == ""


@pytest.mark.parametrize("text", ["", "TODO", "v2_cancel_delivery"])
def test_tools_that_are_renamed_and_blanked_at_once_fail(failures, text):
    edited = SMALL.edit("cancel_delivery", name="v2_cancel_delivery", description=text)
    assert failures(edited).startswith("1 new tool has no description")


@pytest.mark.parametrize(("mechanism", "passes"), [("claude-code", False), ("api", True)])
def test_a_lost_search_hint_fails_where_it_is_used(mechanism, passes):
    hinted = SMALL.with_tools(replace(tool, search_hint="parcel") for tool in SMALL)
    check = tk.audit(SMALL, baseline=tk.audit(hinted, mechanism=mechanism).stored()).baseline
    assert (check.passed, check.changes[0].startswith(f"{len(SMALL)} tools changed")) == (passes, True)


def test_a_typo_may_be_fixed_in_a_description_that_two_tools_share():
    shared = SMALL["cancel_delivery"].description
    saved = tk.audit(SMALL.edit("track_delivery", description=shared.replace("ery", "rey", 1))).stored()
    assert tk.audit(SMALL.edit("track_delivery", description=shared), baseline=saved).baseline.passed


def test_harmless_edits_pass(failures):
    assert failures(SMALL.with_tools(random.Random(1).sample(SMALL.tools, len(SMALL)))) == ""
    assert failures(described(SMALL, lambda tool: tool.description.replace("e", "ee", 1))) == ""
    assert failures(SMALL.edit("slack_post_message", description="Send some text to a channel.")) == ""
    assert failures(SMALL.add(SAMPLE.servers["jira"].tools[0].definition())) == ""


@pytest.mark.parametrize("release", ["c7e8a3e", "8bf1af1"])
def test_a_released_baseline_notices_blank_descriptions(release):
    data = json.loads((RELEASED / release / "audit.json").read_bytes())
    catalog = tk.load_catalog(data.get("catalog") or data["paste"]["tools"])
    assert tk.audit(catalog, baseline=data).baseline.passed
    assert "lost the description" in str(tk.audit(described(catalog, lambda _: ""), baseline=data))


@pytest.mark.parametrize("tools", [[{"name": "a b", "inputSchema": {"type": "object"}}], [{"nam": "a"}, 3]])
def test_an_invalid_tool_in_a_subfolder_fails_until_it_is_accepted(tools):
    run("audit tools --save a.json")
    write("tools/team/new/more.json", tools)
    assert [run(f"{CHECK} {more}").exit_code for more in ("", "--save a.json", "")] == [1, 0, 0]


def test_what_is_not_the_users_tools_is_passed_over():
    run("audit tools --save a.json")
    for name in (".git/x.json", "node_modules/p/package.json", "venv/lib/site-packages/p/x.json"):
        write(f"tools/{name}", 3)
    write("tools/trial.jsonl", {"trial": "0a", "time": "2026", "request": {"tools": SMALL.to_tools()}})
    Path("tools/loop").symlink_to(Path.cwd())
    Path("a.json").rename("tools/a.json")
    assert "Nothing has changed" in run("audit tools --baseline tools/a.json").stdout
    assert run("audit tools --baseline tools/a.json --save tools/a.json").exit_code == 0


@pytest.mark.slow
def test_a_silent_server_fails_and_cannot_be_accepted(tmp_path):
    run("audit tools --save a.json")
    write("mcp.json", {"toy": entry("die", tmp_path)})
    check, saved = f"{CHECK} --mcp-config mcp.json --start", Path("a.json").read_bytes()
    failed = run(check)
    assert (failed.exit_code, "FAIL toy: no tools listed" in failed.stdout) == (1, True)
    assert failed.stdout.splitlines()[-1].startswith("Fix the server")
    assert (run(f"{check} --save a.json").exit_code, Path("a.json").read_bytes()) == (2, saved)


def test_a_slim_baseline_slims_and_another_notices_the_waste():
    unused = {f"Unused{n}": {"type": "string", "description": "many words " * 50} for n in range(40)}
    write("tools/fat.json", [{"name": "fat", "inputSchema": {"type": "object"}}])
    run("audit tools --save plain.json")
    write("tools/fat.json", [{"name": "fat", "inputSchema": {"type": "object", "$defs": unused}}])
    assert run("audit tools --baseline plain.json").exit_code == 1
    run("audit tools --slim --save a.json")
    assert "Nothing has changed" in run(CHECK).stdout
    older = json.loads(Path("a.json").read_bytes())
    del older["slimmed"]
    write("a.json", older)
    assert "Nothing has changed" in run(CHECK).stdout


@pytest.mark.parametrize("key", ["notes", "versions", "offered", "measured", "queries", "incidents"])
def test_a_baseline_that_was_edited_by_hand_is_refused(key):
    data = tk.audit(SMALL, logs=tk.sample_logs()).stored()
    for damaged in (data | {"logs": data["logs"] | {key: [[]]}}, data | {"notes": [[]]}):
        write("a.json", damaged)
        assert "a.json is damaged" in run(CHECK).stderr


@pytest.mark.parametrize(
    "command",
    [
        f"{CHECK} --tools a.json",
        f"{CHECK} --save-catalog a.json",
        f"{CHECK} --save a.json --tools a.json",
        f"{CHECK} --save hard_to_baseline.json",
        "audit tools --save b.json --tools ./b.json",
        "audit tools --save b.json --save link_to_b.json",
        "audit tools --tools tools/sub/new.json",
        "audit tools --tools outside.json",
        "audit tools --tools hard_to_tools.json",
        "audit tools --logs logs --tools logs/.sub/log.jsonl",
        "audit tools --calls outside.json --save tools/sub/link.json",
        "trial tools --queries q.csv --log q.csv",
        "trial tools --queries q.csv --log tools/sub/t.jsonl",
        "trial tools --queries q.csv --log hard_to_tools.json",
    ],
)
def test_no_input_is_written_over_and_no_output_twice(command):
    for name in ("a.json", "outside.json", "q.csv", "logs/.sub/log.jsonl", "tools/sub/x.json"):
        write(name, name)
    Path("tools/sub/link.json").symlink_to(Path("outside.json").resolve())
    Path("link_to_b.json").symlink_to("b.json")
    os.link("tools/sub/x.json", "hard_to_tools.json")
    os.link("a.json", "hard_to_baseline.json")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert "would be written over" in run(command).stderr
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("source", ["tools/slack.json", ["tools/slack.json"], "tools"])
def test_a_report_is_not_saved_over_its_tools_in_python_either(source):
    with pytest.raises(ValueError, match="would be written over"):
        tk.audit(source).save("tools/slack.json")
    assert tk.load_catalog("tools/slack.json").names == SMALL.servers["slack"].names


@pytest.mark.parametrize(
    ("option", "name"),
    [("--save", "a.json"), ("--save", "a.html"), ("--save-catalog", "b.json"), ("--tools", "c.json")],
)
def test_an_output_replaces_only_a_file_of_its_own_kind(option, name):
    assert [run(f"audit tools {option} {name}").exit_code for _ in range(2)] == [0, 0]
    write(name, [{"mine": 1}])
    assert "would be written over" in run(f"audit tools {option} {name}").stderr
    assert Path(name).read_text() == '[{"mine": 1}]'


def test_tools_that_were_meant_as_an_input_are_not_replaced_by_those_of_the_logs():
    Path("log.jsonl").write_text("".join(json.dumps(line) + "\n" for line in LOADING.lines))
    assert "leave out the word --tools" in run("audit --logs log.jsonl --tools tools/slack.json").stderr


def test_a_baseline_with_logs_fails_when_logged_definitions_grow():
    saved = tk.audit(LOADING.catalog, logs=LOADING.logs).stored()
    longer = described(LOADING.catalog, lambda tool: tool.description * 4)
    assert "context, all loaded, went up" in " ".join(tk.audit(longer, baseline=saved).baseline.failures)


def test_settings_that_were_read_for_their_switches_are_not_written_over():
    write(".mcp.json", {"mcpServers": {"a": {"command": "never-started"}}})
    write(".claude/settings.local.json", {"disabledMcpjsonServers": []})
    result = run("audit tools --mcp-config .mcp.json --start --tools .claude/settings.local.json")
    assert "would be written over" in result.stderr


def test_outputs_that_no_run_reads_may_lie_among_the_inputs():
    Path("tools/.ci").mkdir()
    assert run("audit tools --save tools/a.html --save tools/.ci/a.json").exit_code == 0

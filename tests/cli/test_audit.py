"""The audit command: its output, its files and its exit codes."""

import json
import re
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path

import anthropic
import pytest
from click.testing import CliRunner

import toolsearch_kit as tk
from tests.auditing.report.traffic import LOADING
from tests.toy_server import entry, survivors
from toolsearch_kit.auditing.logs.reading import sample_logs
from toolsearch_kit.cli.audit import audit
from toolsearch_kit.cli.main import main
from toolsearch_kit.tools.catalog.shapes import SHAPES
from toolsearch_kit.tools.findability.queries import BLANK

GARAGE = str(files("toolsearch_kit.data") / "faulty/garage.json")
SLACK = str(files("toolsearch_kit.data") / "sample/slack.json")
MANUAL = Path(__file__).parents[2] / "docs/audit.md"


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, **runner):
    return CliRunner(**runner).invoke(main, ["audit", *arguments], catch_exceptions=False)


def write(name, value):
    Path(name).write_text(json.dumps(value), encoding="utf-8")
    return name


def test_it_prints_the_first_screen_and_fails_only_when_asked():
    result = run(GARAGE)
    assert result.exit_code == 0
    assert result.stdout == f"{tk.audit(GARAGE)}\n\nAdd --details for the rest, and for what to paste.\n"
    assert run(SLACK).stdout.endswith("Add --details for the rest.\n")
    assert run(GARAGE, "--fail-on-faults").exit_code == 1
    assert run(SLACK, "--fail-on-faults").exit_code == 0


def test_options_reach_the_report_and_its_files():
    result = run(
        *(GARAGE, SLACK, "--json", "--save", "a.html", "--save", "a.json", "--tools", "tools.json"),
        *("--calls", write("calls.json", {"search": 9}), "--model", "claude-sonnet-5"),
        *("--queries", write("queries.jsonl", {"query": "repair log", "expected": ["search"]})),
        *("--assume", "turns=2", "--assume", "cache_ttl=1h", "--assume", "shared_cache=True"),
    )
    data = json.loads(result.stdout)
    assert (data["keep_loaded"], data["recall"], data["model"]) == (["search"], 1, "claude-sonnet-5")
    assert [data["workload"][key] for key in ("turns", "cache_ttl", "shared_cache")] == [2, "1h", True]
    assert json.loads(Path("tools.json").read_bytes()) == data["paste"].pop("tools")
    assert json.loads(Path("a.json").read_bytes()) == data
    assert data["verdict"] in Path("a.html").read_text(encoding="utf-8")


def test_a_config_is_shown_and_starts_only_on_the_go_ahead(tmp_path):
    config = write("mcp.json", {"toy": entry("ok", tmp_path)})
    result = run("--mcp-config", config)
    assert result.exit_code == 2
    assert "toy: " in result.stderr
    assert not list(tmp_path.glob("*.pids"))
    data = json.loads(run(SLACK, "--mcp-config", config, "--start", "--json").stdout)
    assert [(fault["tool"], fault["server"]) for fault in data["faults"]] == [("toy.ping", "toy")]


def test_a_dead_server_loses_no_file_and_fails_the_gate(tmp_path):
    config = write("mcp.json", {"toy": entry("die", tmp_path)})
    result = run(SLACK, "--mcp-config", config, "--start", "--fail-on-faults")
    assert result.exit_code == 1
    assert "toy: no tools listed" in result.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
def test_a_cancelled_run_stops_its_servers(tmp_path):
    config = write("mcp.json", {"toy": entry("hang", tmp_path)})
    program = [sys.executable, "-c", "from toolsearch_kit.cli.main import main; main()"]
    with subprocess.Popen([*program, "audit", "--mcp-config", config, "--start"]) as process:
        while process.poll() is None and not (tmp_path / "asked").exists():
            time.sleep(0.1)
        process.terminate()
    assert survivors(tmp_path) == []


def test_live_counts_go_through_the_sdks_client(monkeypatch):
    emulator = tk.Emulator()
    client = emulator.client()
    monkeypatch.setattr(anthropic, "Anthropic", lambda: client)
    run(GARAGE)
    assert not emulator.requests
    assert json.loads(run(GARAGE, "--live", "--json").stdout)["tokens"]["basis"] == "simulated"


def test_a_narrow_encoding_does_not_lose_the_report():
    tools = write("jma.json", [{"name": "天気", "inputSchema": {"type": "object"}}])
    result = run(tools, "--details", charset="cp1252")
    assert r"\u5929\u6c17" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Give a file"),
        (("missing.json",), "missing.json: cannot be read"),
        (("mine.json", "--start"), "go with --mcp-config"),
        (("mine.json", "--assume", "trns=2"), "The keys are turns"),
        (("mine.json", "--assume", "conversations=1,000"), "conversations must be a number"),
        (("mine.json", "--calls", "mine.json"), "mine.json: Tool call counts are"),
        (("mine.json", "--save", "a.pdf"), "ends in .html or .json"),
        (("mine.json", "--tools", "no/tools.json"), "no such folder"),
        (("mine.json", "--tools", "mine.json"), "would be written over"),
        ((".", "--save", "mine.json"), "would be written over"),
    ],
)
def test_bad_input_exits_with_2_and_loses_nothing(arguments, message):
    tools = [{"name": "a", "inputSchema": {"type": "object"}}]
    write("mine.json", tools)
    result = run(*arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert json.loads(Path("mine.json").read_bytes()) == tools


def test_the_manual_names_every_flag_and_json_key():
    documented = set(re.findall(r"`([\w-]+)", MANUAL.read_text(encoding="utf-8")))
    flags = {flag for option in audit.params for flag in option.opts if flag.startswith("--")}
    assert flags | tk.audit(GARAGE).to_dict().keys() <= documented


def test_the_help_names_every_shape_of_file():
    text = " ".join(run("--help").stdout.replace("-\n", "-").split())
    assert [shape.source for shape in SHAPES if shape.schema_at and shape.source not in text] == []


def test_logs_alone_give_a_first_screen_to_act_on():
    result = run("--logs", str(sample_logs()))
    headings = [line for line in result.stdout.splitlines() if line.startswith("== ")]
    assert result.exit_code == 0
    assert headings == ["== Today", "== Problems", "== Keep tool search on.", "== What to change"]
    assert len(result.stdout.splitlines()) <= 32
    assert "== What will it cost?" in run("--logs", str(sample_logs()), "--details").stdout
    assert json.loads(run(SLACK, "--for", "agent-sdk", "--json").stdout)["mechanism"] == "agent-sdk"


def test_the_tools_can_be_written_from_logs_that_hold_them_all():
    Path("log.jsonl").write_text("".join(json.dumps(line) + "\n" for line in LOADING.lines))
    assert run("--logs", "log.jsonl", "--tools", "out.json").exit_code == 0
    assert set(tk.load_catalog("out.json").names) == set(LOADING.catalog.names)
    refused = run("--logs", sample_logs(), "--tools", "none.json", "--save", "none.html")
    assert (refused.exit_code, list(Path().glob("none.*"))) == (2, [])


def test_a_baseline_exits_with_1_on_growth_past_the_tolerance():
    more = SLACK.replace("slack", "jira")
    run(SLACK, "--save", "audit.json")
    assert run(SLACK, "--baseline", "audit.json").exit_code == 0
    grown = run(SLACK, more, "--baseline", "audit.json")
    assert (grown.exit_code, "FAIL The tools' context" in grown.stdout) == (1, True)
    assert run(SLACK, more, "--baseline", "audit.json", "--tolerance", "400").exit_code == 0


def test_a_saved_catalog_keeps_its_servers_and_faults():
    run(GARAGE, SLACK, "--save-catalog", "my_tools.json")
    assert tk.load_catalog("my_tools.json") == tk.load_catalog(GARAGE, SLACK)


def test_a_starter_file_scores_only_the_rows_that_were_filled_in():
    run(SLACK, "--starter-queries", "q.csv")
    assert "Fill in some of its rows" in run(SLACK, "--queries", "q.csv").stderr
    Path("q.csv").write_text(Path("q.csv").read_text().replace(BLANK, "zebra", 1))
    assert len(json.loads(run(SLACK, "--queries", "q.csv", "--json").stdout)["misses"]) == 1
    assert run(SLACK, "--starter-queries", "q.csv").exit_code == 2
    assert "zebra" in Path("q.csv").read_text()


def test_a_starter_file_in_the_home_folder_is_not_written_over(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    Path("q.csv").write_text("mine")
    assert "may hold your queries" in run(SLACK, "--starter-queries=~/q.csv").stderr
    assert Path("q.csv").read_text() == "mine"


def test_slim_writes_the_slimmed_tools():
    schema = {"type": "object", "$defs": {"Unused": {"type": "string"}}}
    run(write("a.json", [{"name": "a", "inputSchema": schema}]), "--slim", "--tools", "tools.json")
    assert json.loads(Path("tools.json").read_bytes()) == [{"name": "a", "input_schema": {"type": "object"}}]


def test_a_configs_values_are_shown_only_when_asked_for():
    config = write("mcp.json", {"db": {"command": "db-server", "args": ["hunter2"]}})
    assert "hunter2" not in run("--mcp-config", config).stderr
    assert "hunter2" in run("--mcp-config", config, "--reveal").stderr


def test_a_failed_check_ends_with_its_reasons_and_a_way_to_accept_it():
    run(SLACK, "--logs", str(sample_logs()), "--save", "audit.json")
    check = (SLACK, GARAGE, "--baseline", "audit.json")
    ending = run(*check).stdout.split("\n\n")[-1]
    assert "FAIL 2 new faults" in ending
    assert "again with --save" in ending
    accepting = run(*check, "--save", "audit.json")
    assert (accepting.exit_code, accepting.stdout.splitlines()[0]) == (0, "== The baseline is updated.")
    assert "FAIL" not in accepting.stdout
    assert run(*check).stdout == "== The check against the baseline passes. Nothing has changed.\n"
    accepted = run(*check, "--details")
    assert accepted.exit_code == 0
    assert f"{tk.read_logs(sample_logs()).requests} requests in" in " ".join(accepted.stdout.split())

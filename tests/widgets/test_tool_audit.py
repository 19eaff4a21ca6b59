import json
from pathlib import Path

import pytest

import toolsearch_kit as tk
from tests.learner import click, control, downloaded, shown, undo, upload, words
from toolsearch_kit.auditing.logs.reading import sample_logs
from toolsearch_kit.course.workspace.mine import change_mine
from toolsearch_kit.tools.findability.queries import BLANK
from toolsearch_kit.widgets import controls

SAMPLE, FAULTY = tk.sample_catalog(), tk.sample_catalog(faulty=True)
LOGS = {path.name: path.read_bytes() for path in sample_logs().glob("*.jsonl")}


def bring(panel, kind, **files):
    upload(row(panel, kind), {f"{name}.json": json.dumps(value).encode() for name, value in files.items()})


def row(panel, kind):
    if kind not in panel.inputs:
        control(panel, "Bring").label = kind
    return panel.inputs.get(kind, panel.inputs["other"])


def test_it_opens_on_the_first_screen_for_the_sample_and_its_simulated_logs():
    text = shown(tk.widgets.ToolAudit())
    assert text == words(tk.audit(SAMPLE, logs=sample_logs()).summary.__html__())
    assert "(simulated)" in text


def test_each_section_shows_its_part_of_one_audit():
    panel = tk.widgets.ToolAudit(FAULTY, calls={"track_delivery": 5})
    report = panel.report
    for section, text in {
        "Turn on?": "10 or more tools",
        "Loaded": "track_delivery",
        "Found?": "vague name",
        "Cost": "Largest tools",
        "Faults": "Renamed 'search' to 'payroll_search'",
        "To paste": "mcp_toolset",
    }.items():
        control(panel, "Show").label = section
        assert text in shown(panel)
    assert panel.report is report


def test_the_controls_change_the_audit_and_are_kept():
    panel = tk.widgets.ToolAudit()
    control(panel, "We use").label = "Messages API"
    control(panel, "Typical use").label = "One question"
    control(panel, "Monthly volume").box.value = "20"
    for report in (panel.report, tk.widgets.ToolAudit().report):
        assert (report.mechanism, report.cost.workload.turns, report.cost.workload.conversations) == (
            "api",
            1,
            20,
        )
    assert tk.widgets.ToolAudit(FAULTY).report.cost.workload == tk.Workload()


def test_mine_comes_with_its_loaded_tools_and_no_one_elses_counts():
    panel = tk.widgets.ToolAudit(FAULTY, calls={"track_delivery": 5})
    control(panel, "Catalog").label = "Mine"
    assert "No catalog is saved yet" in shown(panel)
    tk.save_mine(FAULTY.servers["garage"], keep_loaded=["garage.book_service"])
    assert panel.report.keep_loaded == ["garage_book_service"]


def test_uploads_add_up_and_are_there_after_a_restart():
    panel, tools = tk.widgets.ToolAudit(), [{"name": "<b>find</b>", "inputSchema": {"type": "object"}}]
    bring(panel, "tools", mail=tools)
    bring(panel, "tools", wiki=[tools[0] | {"name": "read"}])
    bring(panel, "Queries", mine=[{"query": "find", "expected": ["<b>find</b>"]}])
    bring(panel, "Call counts", calls={"<b>find</b>": 3})
    assert "<b>find</b>" not in panel.view.value
    bring(panel, "tools", pets={"openapi": "3.1.0"})
    assert "OpenAPI" in shown(panel)
    report = tk.widgets.ToolAudit().report
    assert (list(report.catalog.servers), report.evaluation.recall) == (["mail", "wiki"], 1)
    assert report.scenario.calls == {"b_find_b": 3}


def test_logs_alone_are_audited_kept_and_undone():
    panel = tk.widgets.ToolAudit()
    upload(panel.inputs["logs"], LOGS)
    for report in (panel.report, tk.widgets.ToolAudit().report):
        assert (len(report.given), report.mechanism, report.verdict) == (
            0,
            "claude-code",
            "Keep tool search on.",
        )
    undo(panel)
    assert "No catalog is saved yet" in shown(panel)


@pytest.mark.parametrize(
    "uploads", [["early", "late"], ["late", "early", "late"], ["early", "all"], ["all", "late"]]
)
def test_logs_add_up_and_each_request_counts_once(uploads, restart):
    sessions = {}
    for line in LOGS["simulated.jsonl"].splitlines(keepends=True):
        sessions.setdefault(json.loads(line).get("sessionId"), []).append(line)
    texts = list(map(b"".join, sessions.values()))
    files = {"early": texts[:6], "late": texts[6:], "all": texts}
    for name in uploads:
        restart()
        upload(tk.widgets.ToolAudit().inputs["logs"], {"log.jsonl": b"".join(files[name])})
    got, whole = tk.widgets.ToolAudit().report, tk.audit(logs=sample_logs())
    for name in ("requests", "conversations", "searches", "calls", "tokens"):
        assert getattr(got.logs, name) == getattr(whole.logs, name)
    assert got.to_dict()["replay"] == pytest.approx(whole.to_dict()["replay"], rel=0.01)
    assert got.summary.problems == whole.summary.problems


def test_logs_follow_a_tool_that_was_renamed_in_the_course():
    at = SAMPLE.names.index("track_delivery")
    tk.save_mine(SAMPLE)
    change_mine(lambda tools: tools.edited({at: SAMPLE.edit(at, name="find_parcel").tools[at]}), "Renamed")
    panel = tk.widgets.ToolAudit()
    panel.inputs["logs"].path.value = str(sample_logs())
    panel.inputs["logs"].load.click()
    assert panel.report.scenario.others == ()
    assert panel.report.scenario.calls["mcp__dispatch__find_parcel"] > 0


def test_a_large_catalog_waits_for_the_button(monkeypatch):
    monkeypatch.setattr(controls, "LIVE_INDEX_LIMIT", 10)
    panel = tk.widgets.ToolAudit(FAULTY)
    control(panel, "Model").value = "claude-sonnet-5"
    assert "Click Run the audit" in shown(panel)
    click(panel, "Run the audit")
    assert "on claude-sonnet-5" in shown(panel)


def test_saving_never_replaces_an_earlier_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("audit.html").write_text("mine", encoding="utf-8")
    panel = tk.widgets.ToolAudit(FAULTY)
    click(panel, "Save as a page")
    assert Path("audit.html").read_text(encoding="utf-8") == "mine"
    assert panel.report.verdict in Path("audit-2.html").read_text(encoding="utf-8")
    assert downloaded(panel.download) == Path("audit-2.html").read_bytes()


def test_a_baseline_and_a_starter_file_need_no_terminal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tk.save_mine(SAMPLE.servers["slack"])
    panel = tk.widgets.ToolAudit()
    click(panel, "Get a starter file of queries")
    upload(row(panel, "Queries"), {"q.csv": downloaded(panel.download).replace(BLANK.encode(), b"post", 1)})
    assert len(panel.report.evaluation.outcomes) == 1
    click(panel, "Save as a baseline")
    baseline = downloaded(panel.download)
    bring(panel, "tools", jira=SAMPLE.servers["jira"].stored())
    upload(row(panel, "A baseline"), {"audit.json": baseline})
    assert "The check against the baseline fails" in shown(panel)


def test_mine_can_be_slimmed():
    tk.save_mine(tk.load_catalog([{"name": "a", "input_schema": {"type": "object", "$defs": {"B": {}}}}]))
    click(tk.widgets.ToolAudit(), "Slim my schemas")
    assert tk.load_mine().catalog["a"].input_schema == {"type": "object"}


def test_forgetting_from_sample_turns_to_mine_where_undo_takes_it_back():
    panel = tk.widgets.ToolAudit(SAMPLE)
    upload(row(panel, "logs"), LOGS)
    control(panel, "Catalog").value = "Sample"
    click(panel, "Forget my logs and counts")
    assert panel.undo.description == "↶ Undo: Forgot your logs and counts"
    undo(panel)
    assert control(panel, "Catalog").value == "Mine"
    assert panel.report.logs


@pytest.mark.parametrize("name", ["ToolAudit", "CostExplorer"])
def test_a_volume_of_zero_is_refused_in_place(name):
    volume = control(getattr(tk.widgets, name)(SAMPLE), "Monthly volume")
    volume.box.value = "0"
    assert "Type a number from 1 to" in words(volume.problem.value)
    assert "0% more" in " ".join(tk.audit(SAMPLE, workload={"conversations": 0}).summary.reasons)


def test_logs_given_alone_are_audited_without_the_sample_catalog():
    panel = tk.widgets.ToolAudit(logs=tk.sample_logs())
    assert panel.report.summary == tk.audit(logs=tk.sample_logs()).summary
    assert "You gave" not in shown(panel)

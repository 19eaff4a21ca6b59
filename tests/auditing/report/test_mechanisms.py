"""Audits for the Agent SDK and Claude Code, and audits from logs."""

import json
from dataclasses import replace

import pytest

import toolsearch_kit as tk
from toolsearch_kit.api.rules.table import RULES
from toolsearch_kit.auditing.logs import cache_use
from toolsearch_kit.auditing.logs.reading import read_logs, sample_logs
from toolsearch_kit.auditing.logs.traffic import Toolset
from toolsearch_kit.auditing.logs.usage import OTHER_REFUSALS, CacheLoss, Incident
from toolsearch_kit.auditing.report import fixes
from toolsearch_kit.auditing.report.client import Client
from toolsearch_kit.auditing.report.setup import Plan
from toolsearch_kit.base.names import full_name
from toolsearch_kit.base.tool import Tool

SAMPLE, FAULTY = tk.sample_catalog(), tk.sample_catalog(faulty=True)


@pytest.fixture(scope="module")
def usage():
    return read_logs(sample_logs())


def renamed(usage, old, new):
    """The same logs, with another name for one server."""
    return type(usage).from_dict(
        json.loads(json.dumps(usage.to_dict()).replace(f"mcp__{old}__", f"mcp__{new}__"))
    )


def sample_with(old, new):
    return SAMPLE.with_tools(replace(tool, server=new) if tool.server == old else tool for tool in SAMPLE)


def with_deferred(usage, tools):
    """The same logs, with these tools deferred too."""
    today = usage.today._replace(deferred=(*usage.today.deferred, *map(full_name, tools)))
    return replace(usage, today=today)


def steps_of(report):
    return " ".join(report.summary.steps)


def test_the_mechanism_follows_the_logs_unless_it_is_named(usage):
    assert tk.audit(SAMPLE).mechanism == "api"
    assert tk.audit(SAMPLE, logs=usage).mechanism == "claude-code"
    assert tk.audit(SAMPLE, logs=usage, mechanism="api").to_dict()["mechanism"] == "api"
    with pytest.raises(ValueError, match="mechanism is one of api, agent-sdk"):
        tk.audit(SAMPLE, mechanism="sdk")


def test_the_context_is_that_of_the_settings_lesson():
    data = SAMPLE.stored() | {"instructions": {"slack": "Post only in threads. " * 40}}
    data["tools"][0]["_meta"] = {"anthropic/alwaysLoad": True}
    catalog = tk.load_catalog(data)
    tokens = tk.audit(catalog, mechanism="claude-code").to_dict()["tokens"]
    assert tokens["with_search"] == pytest.approx(tk.agent_settings(catalog).upfront_tokens, abs=10)
    assert tokens["all_loaded"] == tk.agent_settings(catalog, enable_tool_search="false").upfront_tokens
    assert (
        tokens["with_search"]
        > tk.audit(SAMPLE, mechanism="claude-code").to_dict()["tokens"]["with_search"] + 300
    )


def test_claude_code_gets_only_the_change_and_in_its_own_terms(usage):
    report = tk.audit(SAMPLE, logs=usage)
    assert report.verdict == "Keep tool search on."
    (block,) = report.to_paste()
    assert json.loads(block.text) == {"mcpServers": {"dispatch": {"alwaysLoad": True}}}
    assert "~/.claude.json" in block.title
    text = f"{report} {report.details()}"
    assert all(command in text for command in ("/context", "/doctor", "/usage"))
    for foreign in ("tools array", "BM25", "mcp_toolset", "options.", "example.com"):
        assert foreign not in text


def test_the_agent_sdk_gets_code_and_the_keys_for_servers_in_files(usage):
    report = tk.audit(SAMPLE, logs=usage, mechanism="agent-sdk")
    snippets = report.agent_sdk
    assert [block.text for block in report.to_paste()] == [
        snippets.python,
        snippets.typescript,
        snippets.mcp_json,
    ]
    assert '{"dispatch": True}' in snippets.python


@pytest.mark.parametrize(
    "server", ["plugin_ops_dispatch", "claude_ai_Dispatch", "Claude_Browser", "ccd_session"]
)
def test_a_server_that_the_user_does_not_define_is_never_marked(usage, server):
    catalog, logs = sample_with("dispatch", server), renamed(usage, "dispatch", server)
    advised, chosen = (tk.audit(catalog, logs=logs, keep_loaded=kept) for kept in (None, [server]))
    for report in (advised, chosen):
        assert f"alwaysLoad on {server}" not in steps_of(report)
        assert server not in str([report.to_paste(), report.to_dict()["always_load"]])
    assert f"You did not define {server}" in steps_of(chosen)


@pytest.mark.parametrize(("server", "advised"), [("archive", True), ("claude_ai_Archive", False)])
def test_only_a_server_that_the_user_defines_is_to_be_disconnected(usage, server, advised):
    idle = [Tool(f"look_up_a_record_of_the_kind_{n}", server=server) for n in range(600)]
    report = tk.audit(
        SAMPLE.with_tools([*SAMPLE, *idle]), logs=with_deferred(usage, idle), workload={"turns": 5}
    )
    assert server in report.unused_servers
    assert (f"Disconnect {server}" in steps_of(report)) is advised


def test_an_audit_of_the_api_gives_the_same_setup_for_a_client():
    report = tk.audit(FAULTY, keep_loaded=["splunk", "garage.book_service"])
    assert report.to_dict()["always_load"] == ["splunk", "mcp__garage__garage_book_service"]
    assert json.loads(report.agent_sdk.settings_json) == {"env": {"ENABLE_TOOL_SEARCH": "true"}}
    assert list(json.loads(report.agent_sdk.mcp_json)["mcpServers"]) == ["splunk"]
    assert [mark["name"] for mark in json.loads(report.agent_sdk.tool_meta)] == ["garage.book_service"]


def test_turning_search_on_names_what_can_keep_it_off(usage):
    off = replace(usage, today=usage.today._replace(search_on=False), history=())
    step = tk.audit(SAMPLE, logs=off).summary.steps[0]
    assert step.startswith("Set ENABLE_TOOL_SEARCH to true.")
    for obstacle in (
        "settings file",
        "DISABLE_EXPERIMENTAL_BETAS",
        "ToolSearch denied",
        "Foundry",
        "gateway",
    ):
        assert obstacle in step


def test_a_close_call_has_nothing_to_paste():
    report = tk.audit(SAMPLE.with_tools(SAMPLE.tools[:2]), mechanism="agent-sdk")
    assert (report.close_call, report.to_paste()) == (True, [])


@pytest.mark.parametrize(("client", "forms"), [("agent-sdk", 2), ("claude-code", 1)])
def test_turning_search_off_is_one_setting(client, forms):
    texts = [block.text for block in Client(SAMPLE, client).blocks(Plan(search=False), {})]
    assert len(texts) == forms
    assert all('"false"' in text and "alwaysLoad" not in text for text in texts)


def test_logs_alone_are_enough_and_say_that_sizes_are_assumed(usage):
    report = tk.audit(logs=usage)
    assert report.use_search
    assert "splunk" in report.to_dict()["unused_servers"]
    assert report.to_dict()["inputs"]["tool_tokens"]["basis"] == "assumed"
    assert report.to_dict()["inputs"]["turns"]["basis"] == "measured"
    assert "sizes are assumed" in " ".join(str(report).split())


def test_logs_that_list_no_tools_cannot_give_a_sure_no(usage):
    bare = replace(usage, mechanism="api", offered=(), today=Toolset(search_on=False), history=())
    report = tk.audit(logs=bare)
    assert (report.use_search, report.close_call, report.to_paste()) == (False, True, [])


def test_a_cache_that_is_lost_after_a_search_names_the_version_that_keeps_it(usage):
    loss = CacheLoss(cache_use.SEARCH, 4, 100_000, usage.dollars / 10, "")
    (problem,) = tk.audit(logs=replace(usage, cache_losses=(loss,))).problems
    assert "before 2.1.209 do this, so update if yours is older." in problem.text


@pytest.mark.parametrize(
    ("rule", "fix"),
    [
        ("missing-result", "/rewind"),
        ("thinking-signature", "/rewind"),
        ("thinking-budget", "Update the client"),
        ("unknown-reference", "Connect its server again"),
        ("extra-field", "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS"),
        ("root-union", "disable its server"),
    ],
)
def test_a_refusal_gets_a_fix_that_needs_no_change_to_the_request(usage, rule, fix):
    logs = replace(usage, incidents=(Incident("refused", rule, "The message", 1, ""),))
    assert fix in tk.audit(logs=logs).problems[0].text


def test_each_fix_is_for_a_real_rule_and_the_sdk_gets_no_slash_command():
    assert fixes.REFUSAL.keys() <= {*RULES, *OTHER_REFUSALS}
    texts = [
        *(fixes.for_refusal("agent-sdk", rule) for rule in (*RULES, *OTHER_REFUSALS)),
        *(fixes.for_cache("agent-sdk", cause) for cause in (*fixes.CACHE, cache_use.UNKNOWN)),
        *(fixes.for_server("agent-sdk", status) for status in (*fixes.SERVER, "")),
    ]
    assert [fix for fix in texts if " /" in fix or "{" in fix] == []


def test_searches_in_the_logs_are_the_test_set_for_the_clients_search(usage):
    scored = tk.audit(SAMPLE, logs=usage).evaluation
    assert len(scored.outcomes) == len(usage.labelled_queries)
    for query, outcome in zip(usage.labelled_queries, scored.outcomes, strict=True):
        assert list(outcome.names) == tk.ClaudeCodeSession(SAMPLE).preview(query.query)
    assert tk.audit(SAMPLE, mechanism="claude-code").evaluation is None


def test_a_server_may_have_another_name_in_the_logs(usage):
    report = tk.audit(SAMPLE, logs=renamed(usage, "dispatch", "ops"))
    assert report.scenario.others == ()
    assert sorted(report.unused_servers) == usage.unused_servers


def test_a_left_out_tool_is_a_missing_tool_and_not_a_400():
    report = tk.audit(FAULTY, mechanism="claude-code")
    assert [fault.tool for fault in report.faults] == ["garage_list_bikes", "garage_send_mechanic"]
    assert "a missing tool, not a 400" in report.sections["faults"].answer
    assert "fails the whole request" not in str(report)
    assert any(warning.startswith("garage.book_service") for warning in report.warnings)


@pytest.mark.parametrize("unmarked", [0, 1])
def test_an_authors_marks_on_unused_tools_are_undone_in_the_servers_entry(unmarked):
    eager = SAMPLE.servers["github"].names[unmarked:]
    catalog = SAMPLE.with_tools(replace(tool, always_load=tool.name in eager) for tool in SAMPLE)
    report = tk.audit(catalog, mechanism="claude-code", calls={"track_delivery": 5})
    assert "Set alwaysLoad to false on github." in steps_of(report)
    assert json.loads(report.agent_sdk.mcp_json)["mcpServers"]["github"] == {"alwaysLoad": False}
    assert report.agent_sdk.tool_meta == ""


def test_a_server_with_one_marked_tool_is_still_marked_as_a_whole(usage):
    catalog = SAMPLE.with_tools(replace(tool, always_load=tool.name == "plan_route") for tool in SAMPLE)
    report = tk.audit(catalog, logs=usage)
    assert "Set alwaysLoad on dispatch." in steps_of(report)
    assert (report.to_dict()["always_load"], report.agent_sdk.tool_meta) == (["dispatch"], "")


def test_what_is_given_takes_the_place_of_what_was_measured(usage):
    data = tk.audit(SAMPLE, logs=usage, workload={"system_tokens": 3_000}).to_dict()
    assert data["inputs"]["system_tokens"] == {"value": 3_000, "basis": "given"}
    assert data["workload"]["turns"] == usage.workload.turns


def test_the_real_search_is_asked_once_and_labelled_measured(usage, monkeypatch):
    asked = []

    def search(catalog, queries):
        asked.append(len(catalog))
        return {query: [] for query in queries}

    monkeypatch.setattr("toolsearch_kit.offline.agent.real.real_search", search)
    report = tk.audit(SAMPLE, logs=usage, real_search=True)
    assert "the real ToolSearch (measured" in report.details()
    assert (report.evaluation.recall, asked) == (0, [len(SAMPLE)])
    with pytest.raises(ValueError, match="Choose one with --for"):
        tk.audit(SAMPLE, real_search=True)


def test_a_server_that_came_after_the_logs_is_not_called_unused(usage):
    assert sorted(tk.audit(FAULTY, logs=usage).unused_servers) == usage.unused_servers


def test_a_catalog_that_is_wholly_left_out_still_gets_its_report():
    report = tk.audit([{"name": "a", "input_schema": {"type": "string"}}], mechanism="agent-sdk")
    assert "fix 1 tool" in str(report).lower()
    assert report.to_dict()["faults"][0]["rules"] == ["left-out"]


def test_a_server_that_the_logs_never_had_is_told_from_an_unused_one(usage):
    report = tk.audit(FAULTY, logs=usage)
    states = {row[0]: row[-1] for row in report.sections["loaded"].tables[0].rows}
    assert [states[name] for name in ("jira", "splunk", "payroll")] == ["deferred", "never used", "deferred"]


def test_left_out_tools_are_described_in_whole_sentences():
    report = tk.audit(FAULTY, mechanism="claude-code")
    assert "does not see them" in report.summary.steps[0]
    assert report.sections["faults"].answer.startswith("Claude does not get garage_list_bikes")
    assert "`" not in "".join(item.text for item in report.sections["faults"].items)


def test_a_server_that_the_user_keeps_loaded_is_never_one_to_disconnect(usage):
    unused = usage.unused_servers[0]
    report = tk.audit(SAMPLE, logs=usage, keep_loaded=[unused])
    assert [step.after.gone & step.after.load for step in report.changes] == [set()] * len(report.changes)


def test_a_version_without_always_load_is_told_to_update(usage):
    for version, told in (("2.1.110", True), ("2.1.121", False)):
        report = tk.audit(SAMPLE, logs=replace(usage, versions=(version,)), keep_loaded=["dispatch"])
        assert any("Update Claude Code first" in note for note in report.summary.notes) == told


def test_of_two_tools_with_one_full_name_the_advice_is_on_the_one_that_the_client_holds():
    left_out, held = Tool("a.b", "Left out.", [], "maps"), Tool("a_b", "Held.", {"type": "object"}, "maps")
    client = Client(tk.Catalog((left_out, held)), "claude-code")
    assert [tool.description for tool in client.sources] == ["Held."]

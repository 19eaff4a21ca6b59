"""Each kind of problem, with its count and its cost. Where a fix can be played, it saves that cost."""

import json
import re
from dataclasses import replace

import pytest

import toolsearch_kit as tk
from tests.auditing.logs.lines import assistant, call, deferring, refusal, result, search, write
from tests.auditing.report.traffic import HEALTHY, LOADING, of_servers, one_after_another, read

TOOLS = [f"mcp__depot__tool_{n}" for n in range(60)]
WARM = replace(HEALTHY, minutes_apart=1)


def problems(report):
    return report.to_dict()["problems"]


@pytest.mark.parametrize(
    ("fixed", "fault", "kind", "count", "words"),
    [
        (HEALTHY, {"caching": False}, "no-caching", 24, "cache_control"),
        (replace(LOADING, minutes_apart=1), {"caching": False}, "no-caching", 24, "cache_control"),
        (replace(HEALTHY, turns=6), {"marks_history": False}, "no-caching", 66, "cache_control"),
        (HEALTHY, {"clock": True}, "cache-lost", 18, "system prompt"),
        (replace(WARM, pause_minutes=2.5), {"clock": True}, "cache-lost", 23, "system prompt"),
        (WARM, {"clock": True}, "cache-lost", 23, "system prompt"),
        (HEALTHY, {"pause_minutes": 10}, "cache-lost", 6, "long pause"),
        (HEALTHY, {"drops_deferral": True}, "deferral-ignored", 24, "gateway"),
    ],
)
def test_a_fix_saves_what_the_problem_cost_and_then_it_is_gone(fixed, fault, kind, count, words):
    faulty = replace(fixed, **fault)
    [problem] = problems(faulty.report)
    assert (problem["kind"], problem["count"]) == (kind, count)
    assert words in problem["text"]
    assert faulty.dollars - fixed.dollars == pytest.approx(problem["dollars"], rel=0.1)
    assert problems(fixed.report) == []


def test_a_costly_problem_comes_before_the_savings():
    assert "Fix the problems first" in " ".join(replace(LOADING, clock=True).report.summary.reasons)
    assert "Fix the problems first" not in " ".join(LOADING.report.summary.reasons)


def test_refusals_are_counted_and_come_first():
    error = {"type": "invalid_request_error", "message": "Tool reference 'gone' not found in available tools"}
    refused = {"request": HEALTHY.lines[0]["request"], "response": {"type": "error", "error": error}}
    first, second = problems(tk.audit(logs=read([*replace(HEALTHY, clock=True).lines, refused, refused])))
    assert (first["kind"], first["count"], first["dollars"], second["kind"]) == (
        "refused",
        2,
        None,
        "cache-lost",
    )
    assert "'gone'" in first["text"]


def session(tools, *, servers=(), prompt=30_000, requests=3):
    """The start of a client's session, and some requests that call its first tool."""
    start = {"type": "system", "subtype": "init", "sessionId": "s", "tools": tools, "mcp_servers": servers}
    first = assistant(0, call(0, tools[0]), written=prompt)
    return [start, first, *(assistant(n, call(n, tools[0]), read=prompt) for n in range(1, requests))]


def test_a_server_without_tools_is_named(tmp_path):
    servers = [{"name": "depot", "status": "connected"}, {"name": "maps", "status": "failed"}]
    lines = [deferring(*TOOLS), *session([*TOOLS, "ToolSearch"], servers=servers)]
    [problem] = problems(tk.audit(logs=write(tmp_path / "a.jsonl", lines)))
    assert (problem["kind"], problem["count"], problem["dollars"]) == ("server-without-tools", 1, None)
    assert "maps" in problem["text"]


@pytest.mark.parametrize(
    ("requests", "verdict"),
    [(3, "The logs show too little: find out why tool search is off."), (20, "Turn tool search on.")],
)
def test_search_off_is_a_problem_for_a_client_and_the_verdict_agrees(requests, verdict, tmp_path):
    report = tk.audit(logs=write(tmp_path / "a.jsonl", session(TOOLS, prompt=50_000, requests=requests)))
    [problem], bills = problems(report), report.to_dict()["replay"]
    assert (problem["kind"], problem["count"], report.verdict) == ("search-off", requests, verdict)
    assert problem["dollars"] == pytest.approx(bills["all_loaded"] - bills["with_search"], rel=0.25)


def test_a_built_in_tool_is_assumed_to_be_larger_than_another(tmp_path):
    def added_by_loading(name):
        lines = [deferring(name), *session(["Read", "ToolSearch", name], requests=1)]
        return tk.audit(logs=write(tmp_path / "a.jsonl", lines)).to_dict()["replay"]["all_loaded"]

    more = added_by_loading("WebFetch") - added_by_loading(TOOLS[0])
    assert more == pytest.approx(600 * tk.model_info("claude-opus-5").prices.cache_write_5m / 1e6, rel=0.01)


def test_search_off_is_no_problem_where_it_is_cheaper_or_on_the_api(tmp_path):
    large = tk.audit(logs=write(tmp_path / "a.jsonl", session(TOOLS[:1])), mechanism="agent-sdk")
    assert problems(large) == problems(LOADING.report) == []


def test_the_fix_for_pauses_says_what_a_longer_cache_saves():
    team = replace(HEALTHY, pause_minutes=10)
    [problem] = problems(team.report)
    saving = float(re.search(r"would save about \$([\d.]+) or more", problem["text"])[1])
    longer = replace(team, ttl="1h", minutes_apart=120)
    assert team.dollars - longer.logs.dollars == pytest.approx(saving, abs=0.02)
    [problem] = problems(replace(longer, pause_minutes=90).report)
    assert "The cache now lasts an hour, which is the most. This last happened" in problem["text"]
    [problem] = problems(replace(team, pause_minutes=90).report)
    assert "These pauses alone do not pay for a cache of one hour. This last happened" in problem["text"]


def test_a_longer_cache_costs_no_more_for_what_was_already_cached_for_an_hour():
    pausing, hour = replace(HEALTHY, pause_minutes=10), replace(HEALTHY, ttl="1h")
    [alone], [mixed] = problems(pausing.report), problems(tk.audit(logs=one_after_another(hour, pausing)))
    assert re.search("would save .* or more", alone["text"])[0] in mixed["text"]


def test_a_trimmed_history_stays_one_conversation_and_loses_the_cache():
    report = replace(HEALTHY, conversations=2, turns=8, window=16).report
    assert report.logs.conversations == 2
    [problem] = report.problems
    assert "If you must trim it" in problem.text


def test_no_saving_is_promised_for_the_part_of_a_history_that_is_trimmed():
    marked = replace(HEALTHY, conversations=1, turns=12, window=12)
    plain = replace(marked, marks_history=False)
    promised = sum(problem.dollars for problem in plain.report.problems)
    assert promised == pytest.approx(plain.dollars - marked.dollars, abs=0.03 * plain.dollars)


def test_requests_that_share_a_made_up_example_are_separate_conversations():
    example = [{"role": "user", "content": "Late again"}, {"role": "assistant", "content": "A complaint"}]
    lines = [
        line | {"request": line["request"] | {"messages": [*example, *line["request"]["messages"]]}}
        for line in HEALTHY.lines
    ]
    assert read(lines).conversations == HEALTHY.conversations


def test_the_first_write_of_a_fixed_prompt_is_no_loss():
    lines = json.loads(json.dumps(replace(WARM, clock=True, turns=1).lines[::2]))
    for number, line in enumerate(lines):
        line["request"]["system"][0]["text"] = f"You are agent {number % 2}."
    assert problems(tk.audit(logs=read(lines))) == []


def test_another_agents_conversations_do_not_end_a_problem():
    other = replace(LOADING, catalog=of_servers("sentry"), used=of_servers("sentry").names[:1])
    [problem] = tk.audit(logs=one_after_another(replace(HEALTHY, clock=True), other)).problems
    assert not problem.ended


@pytest.mark.parametrize("fault", [{"clock": True}, {"caching": False}])
def test_a_problem_has_ended_if_later_conversations_lack_it(fault):
    faulty = replace(HEALTHY, **fault)
    for order, ended in (((faulty, HEALTHY), True), ((HEALTHY, faulty), False)):
        report = tk.audit(logs=one_after_another(*order))
        [problem] = report.problems
        assert problem.ended == ("not in the conversations since" in problem.text) == ended
        assert ("Fix the problems first" in " ".join(report.summary.reasons)) != ended


def test_a_server_that_went_away_and_was_asked_for_is_named(tmp_path):
    gone = deferring()
    gone["attachment"]["removedNames"] = TOOLS
    asked = [assistant(9, search(9, f"select:{TOOLS[1]}"), read=30_000), result(9)]
    lines = [deferring(*TOOLS), *session(TOOLS)[1:], gone, *asked]
    [problem] = problems(tk.audit(logs=write(tmp_path / "a.jsonl", lines)))
    assert problem["text"].startswith("The server depot had no tools")
    assert problems(tk.audit(logs=write(tmp_path / "a.jsonl", [*lines, deferring(*TOOLS)]))) == []


@pytest.mark.parametrize(("server", "kinds"), [("depot", ["server-without-tools"]), ("maps", [])])
def test_a_server_that_needs_a_login_is_a_problem_if_it_was_in_use(server, kinds, tmp_path):
    waiting = deferring("WebFetch")
    waiting["attachment"]["needsAuthMcpServers"] = [server]
    write(tmp_path / "a.jsonl", [deferring(*TOOLS), *session(TOOLS)[1:]])
    later = (waiting, assistant(9, written=30_000, minute=600))
    write(tmp_path / "b.jsonl", [line | {"sessionId": "later"} for line in later])
    assert [problem["kind"] for problem in problems(tk.audit(logs=tmp_path))] == kinds


@pytest.mark.parametrize(
    ("message", "fix"),
    [
        ("Your credit balance is too low to access the Anthropic API.", "Add credit"),
        ("Unexpected value(s) `secret` for the `anthropic-beta` header.", "DISABLE_EXPERIMENTAL_BETAS"),
        ("due to tool use concurrency issues.", "/rewind"),
        ("orphaned tool_result in conversation history.", "/rewind"),
        ("a secret", "Read its message in the log"),
    ],
)
def test_a_400_without_a_rule_gets_its_own_fix_and_is_not_quoted(message, fix, tmp_path):
    [problem] = problems(tk.audit(logs=write(tmp_path / "a.jsonl", [refusal(1, message)])))
    assert fix in problem["text"]
    assert "secret" not in problem["text"]


ORPHAN = "messages.1.content.0: unexpected `tool_use_id` found in `tool_result` blocks: toolu_1."


@pytest.mark.parametrize(
    ("text", "fields", "said"),
    [
        ("Prompt is too long", {"isApiErrorMessage": True}, ["Compact the conversation"]),
        ("Credit balance is too low", {"api_error_status": 400}, ["Add credit"]),
        ("Image was too large.", {"apiErrorStatus": 400}, ["Read its message in the log"]),
        (
            "API Error: 400 orphaned tool_result in conversation history.",
            {"apiErrorStatus": 400, "errorDetails": f"400 {json.dumps({'error': {'message': ORPHAN}})}"},
            ["the rule orphan-result"],
        ),
        ("Your prompt is too long for today's limit", {"apiErrorStatus": 429}, []),
        ("No response requested.", {}, []),
    ],
)
def test_a_400_that_the_client_rewords_is_found_by_what_its_line_states(text, fields, said, tmp_path):
    line = assistant(9, {"type": "text", "text": text}, model="<synthetic>", **fields)
    found = problems(tk.audit(logs=write(tmp_path / "a.jsonl", [assistant(1), line])))
    assert all(words in problem["text"] for words, problem in zip(said, found, strict=True))

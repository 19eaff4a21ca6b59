import json

import pytest

import toolsearch_kit as tk
from tests.auditing.logs.lines import (
    assistant,
    call,
    deferring,
    init,
    refusal,
    result,
    search,
    streamed,
    write,
)
from toolsearch_kit.auditing.logs import cache_use
from toolsearch_kit.auditing.logs.adding import added
from toolsearch_kit.auditing.logs.reading import record

GET, POST = "mcp__jira__get", "mcp__slack__post"
TURN = [
    assistant(1, search(1, "ticket"), written=5_000, output=19),
    result(1, GET),
    assistant(2, call(2, GET), read=5_000, written=400, output=200),
    assistant(3, read=5_400, written=900, output=400),
]
TOTALS = {
    "input_tokens": 6,
    "output_tokens": 619,
    "cache_creation_input_tokens": 6_300,
    "cache_read_input_tokens": 10_400,
}
END = {"type": "result", "session_id": "s", "usage": TOTALS}
STREAM = [init("ToolSearch", GET, jira="connected"), *map(streamed, TURN), END]
GONE = f"Tool reference '{GET}' not found in available tools"


def test_the_output_of_a_stream_is_that_of_its_result_line(read):
    assert (read(*STREAM).tokens, read(*STREAM).dollars) == (TOTALS, read(*TURN).dollars)


def test_each_result_line_counts_for_its_own_turn(read):
    later = assistant(4, read=6_300, output=50)
    usage = read(*STREAM, streamed(later), END | {"usage": later["message"]["usage"]})
    assert [request.tokens.output for request in usage.history[0].requests] == [207, 206, 206, 50]


@pytest.mark.parametrize("larger", ["transcript", "stream"])
def test_a_transcript_and_its_stream_count_once(tmp_path, read, larger):
    alone = read(deferring(GET), *TURN)
    for name, lines in {"transcript": [deferring(GET), *TURN], "stream": STREAM}.items():
        padding = [{"type": "padding"}] * 200 if name == larger else []  # the larger file is read first
        write(tmp_path / f"both/{name}.jsonl", lines + padding)
    assert tk.read_logs(tmp_path / "both") == alone


def test_a_healthy_log_has_no_notes_whatever_kinds_of_line_the_client_adds(read):
    kinds = ("api-request", "call-started", "cost-state", "atis-latch", "not-invented-yet")
    usage = read(*({"type": kind, "sessionId": "s"} for kind in kinds), deferring(GET), *TURN)
    assert (usage.requests, usage.notes, usage.incidents, usage.cache_losses) == (3, (), (), ())


def shape(*tools, system="Be brief."):
    return {"type": "api-request-shape", "sessionId": "s", "shape": {"tools": tools, "system": system}}


def tool(name, **fields):
    return {"name": name, "description": f"About {name}.", "input_schema": {"type": "object"}, **fields}


def test_the_definitions_in_a_transcript_are_used_once_each(read):
    opening = tool("ToolSearch"), tool("Bash"), tool(POST)
    usage = read(deferring(GET), shape(*opening), *TURN, shape(*opening, tool(GET, defer_loading=True)))
    assert [each.description for each in usage.catalog] == [f"About {POST}.", f"About {GET}."]
    assert usage.today[:3] == (True, (GET,), (POST,))


def test_definitions_without_toolsearch_show_that_search_was_off(read):
    assert read(shape(tool(GET), tool(POST)), assistant(1)).today[:3] == (False, (), (GET, POST))


@pytest.mark.parametrize(
    "listing", [shape(tool("Bash"), tool("WebFetch"), tool(GET)), init("Bash", "WebFetch", GET)]
)
def test_with_search_off_the_built_in_tools_that_it_would_defer_are_listed(read, listing):
    usage = read(listing, assistant(1))
    assert usage.today[:3] == (False, (), ("WebFetch", GET))
    assert "WebFetch" not in usage.catalog


@pytest.mark.parametrize("message", [GONE, json.dumps({"type": "error", "error": {"message": GONE}})])
def test_a_log_of_refusals_only_says_what_was_refused(read, message):
    usage = read(refusal(1, message), refusal(2, message, minute=5))
    assert usage.incidents == (("refused", "unknown-reference", GONE, 2, "2026-12-01 00:05 UTC", None),)
    assert (usage.dollars, str(usage)) == (0, "2 refused requests and no answer with Claude Code.")
    assert usage.from_dict(usage.to_dict()) == usage


def test_a_refusal_that_the_result_line_repeats_counts_once(read):
    end = END | {"is_error": True, "result": f"API Error: 400 {GONE}"}
    for usage in (read(streamed(refusal(1, GONE)), end), read(init(), end)):
        assert (usage.mechanism, usage.incidents[0].times) == ("agent-sdk", 1)


def test_a_server_without_tools_is_named_unless_it_waits_for_a_login_or_came_back(read):
    start = init("ToolSearch", GET, jira="connected", charts="connected", slack="failed", mail="needs-auth")
    lines = [start, assistant(1)]
    assert [each[1:3] for each in read(*lines).incidents] == [("charts", "connected"), ("slack", "failed")]
    later = [deferring(POST) | {"sessionId": "t"}, assistant(2, sessionId="t", minute=9)]
    assert [each.subject for each in read(*lines, *later).incidents] == ["charts"]


@pytest.mark.parametrize(("stated", "notes"), [(0.0063, 0), (0.12, 1)])
def test_a_stream_whose_own_total_is_higher_says_so(read, stated, notes):
    total = {"type": "result", "session_id": "s", "total_cost_usd": stated}
    usage = read(streamed(assistant(1, written=1_000)), total)
    assert sum("own total is $0.12" in note for note in usage.notes) == len(usage.notes) == notes


def test_a_transcripts_own_total_counts_once_for_a_session_its_fork_and_its_stream(read):
    def total(session, dollars):
        return {"type": "cost-state", "sessionId": session, "startTime": 1, "totalCostUSD": dollars}

    end = {"type": "result", "session_id": "s", "total_cost_usd": 0.2}
    usage = read(assistant(1, written=1_000), total("s", 0.1), total("s", 0.2), total("fork", 0.3), end)
    assert ["own total is $0.30" in note for note in usage.notes] == [True]


SEARCHING, LOADING = shape(tool("ToolSearch")), shape(tool(GET), tool(POST))


@pytest.mark.parametrize(
    ("lines", "settings"),
    [
        ([deferring(GET, POST), SEARCHING, LOADING, assistant(1)], [False]),
        ([deferring(GET, POST), SEARCHING, assistant(1), LOADING, assistant(2, minute=1)], [True, False]),
        ([LOADING, assistant(1), deferring(GET, POST), SEARCHING, assistant(2, minute=1)], [False, True]),
        (
            [shape(tool("Bash")), assistant(1), deferring(GET, POST), SEARCHING, assistant(2, minute=1)],
            [True],
        ),
    ],
    ids=["refused at once", "off in the middle", "on in the middle", "nothing to defer at first"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_each_request_has_the_setting_that_it_was_sent_with(tmp_path, lines, settings, encoding):
    write(tmp_path / "transcript.jsonl", lines)
    answers = [streamed(line) for line in lines if line["type"] == "assistant"]
    stream = write(tmp_path / "stream.jsonl", [STREAM[0], *answers, *[{"type": "padding"}] * 200])
    stream.write_text(stream.read_text(encoding="utf-8"), encoding=encoding)
    usage = tk.read_logs(tmp_path)
    assert [each.tools.search_on for each in usage.history] == settings
    assert (usage.today.search_on, usage.today.names) == (settings[-1], (GET, POST))


def test_todays_tools_lack_those_that_went_away(read):
    removal = deferring()
    removal["attachment"]["removedNames"] = [POST]
    assert read(deferring(GET, POST), *TURN, removal).today.names == (GET,)
    assert read(LOADING, assistant(1), shape(tool(GET)), assistant(2)).today.names == (GET,)


def sent(kept, **params):
    return {"type": "api-request", "sessionId": "s", "params": params, "keep": kept, "tail": ["a", "b"]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ([shape(tool(GET)), sent(2)], cache_use.TOOLS),
        ([shape(tool(GET), tool(POST), system="Be kind."), sent(2)], cache_use.SYSTEM),
        ([sent(2, output_config={"effort": "low"})], cache_use.SETTINGS),
        ([sent(0)], cache_use.MESSAGES),
        ([sent(2)], cache_use.HISTORY),
    ],
)
def test_the_requests_in_a_transcript_show_why_a_cache_was_lost(read, change, cause):
    usage = read(LOADING, sent(0), assistant(1, written=5_000), *change, assistant(2, written=5_100))
    assert [loss.cause for loss in usage.cache_losses] == [cause]


@pytest.mark.parametrize(("times", "causes"), [(("10:00", "10:01"), [cache_use.SYSTEM]), (("", ""), [])])
def test_a_clock_in_a_clients_system_prompt_is_found(read, times, causes):
    lines = (
        line | {"sessionId": n}
        for n, time in enumerate(times, 1)
        for line in (shape(tool(GET), system=f"It is {time}"), assistant(n, written=5_000, minute=n))
    )
    assert [loss.cause for loss in read(*lines).cache_losses] == causes


def test_a_tool_that_the_client_left_out_is_a_problem_until_a_later_session_has_none(read):
    entry = '"deploy" (MCP server "slack"): "a bad key"'
    left_out = deferring() | {"attachment": {"type": "mcp_dropped_tools_delta", "addedEntries": [entry]}}
    lines = [
        deferring(POST),
        left_out,
        shape(tool("ToolSearch"), tool(POST, defer_loading=True)),
        assistant(1),
    ]
    report = tk.audit(logs=read(*lines))
    assert [problem.text[:57] for problem in report.problems] == [
        "The server slack has a tool that the client left out. For"
    ]
    assert report.sections["faults"].answer.startswith("This is not checked")
    later = [deferring(POST) | {"sessionId": "t"}, assistant(2, sessionId="t", minute=9)]
    assert read(*lines, *later).incidents == ()


def test_a_stream_defers_no_more_tools_than_it_states(read):
    found = result(1, GET) | {"tool_use_result": {"total_deferred_tools": 1}}
    start = init("ToolSearch", GET, POST, jira="connected", slack="connected")
    usage = read(start, streamed(TURN[0]), found, streamed(TURN[2]))
    assert (usage.today.deferred, usage.typical_deferred, usage.incidents) == ((GET,), 1, ())


def test_a_left_out_tool_that_was_fixed_in_the_same_session_is_no_problem(read):
    entry = '"post" (MCP server "slack"): "a bad key"'
    left_out = deferring() | {"attachment": {"type": "mcp_dropped_tools_delta", "addedEntries": [entry]}}
    assert read(deferring(GET), left_out, assistant(1), deferring(POST), assistant(2)).incidents == ()


def test_a_request_can_return_to_an_earlier_shape(read):
    whole, part = LOADING | {"shapeHash": "a"}, shape(tool(GET)) | {"shapeHash": "b"}
    usage = read(whole, assistant(1), part, assistant(2), sent(4) | {"shapeHash": "a"}, assistant(3))
    assert usage.today.names == (GET, POST)


def test_an_older_copy_or_a_longer_fork_changes_nothing(tmp_path):
    removal = deferring() | {"timestamp": "2026-12-01T00:05:00Z"}
    removal["attachment"]["removedNames"] = [POST]
    start = [deferring(GET, POST) | {"timestamp": "2026-12-01T00:00:00Z"}, SEARCHING, assistant(1)]
    write(tmp_path / "copied/whole.jsonl", [*start, removal, assistant(2, minute=6)])
    write(tmp_path / "copied/older.jsonl", start)
    assert tk.read_logs(tmp_path / "copied") == tk.read_logs(tmp_path / "copied/whole.jsonl")

    write(tmp_path / "forked/parent.jsonl", [start[0], LOADING, assistant(1)])
    fork = [start[0], assistant(1), LOADING, assistant(2, minute=1)]  # it copies no shape
    write(tmp_path / "forked/fork.jsonl", [line | {"sessionId": "fork"} for line in fork])
    assert [each.tools.search_on for each in tk.read_logs(tmp_path / "forked").history] == [False]


@pytest.mark.parametrize("other", [{"cwd": "/issue-2", "system": "In /issue-2"}, {"core": "Write"}])
def test_sessions_in_other_folders_or_with_other_core_tools_lose_no_cache(read, other):
    def session(number, cwd="/issue-1", system="In /issue-1", core="Bash"):
        answer = assistant(number, written=5_000, minute=number, cwd=cwd)
        return [
            line | {"sessionId": number} for line in (shape(tool(GET), tool(core), system=system), answer)
        ]

    assert read(*session(1), *session(2, **other)).cache_losses == ()


def test_a_prompt_that_a_newer_client_never_sent_is_no_400(read):
    text = {"type": "text", "text": "Prompt is too long"}
    blocked = assistant(2, text, model="<synthetic>", isApiErrorMessage=True)
    assert read(LOADING, assistant(1), blocked).incidents == ()


def test_the_own_total_of_a_session_that_is_added_again_gives_no_note(tmp_path):
    def session(n):
        total = {"type": "cost-state", "sessionId": n, "startTime": n, "totalCostUSD": 0.0063}
        return write(tmp_path / f"{n}.jsonl", [assistant(n, written=1_000, minute=n, sessionId=n), total])

    usage = added(tk.read_logs(session(1), session(2)), record([session(2), session(3)], progress=False))
    assert (usage.requests, usage.notes) == (3, ())

"""Logs of API traffic, made by running conversations through the SDK and the emulator."""

from itertools import chain, pairwise

import pytest

import toolsearch_kit as tk
from tests.auditing.logs.lines import assistant, write
from toolsearch_kit.tools.findability.queries import Query

DESK = tk.sample_catalog().servers["dispatch"]
FINDER = {"name": "find_tools", "description": "Finds tools.", "input_schema": {"type": "object"}}
TURNS = [[tk.Call("track_delivery")], [tk.Say("Near.")], [tk.Call("plan_route")], [tk.Say("Left.")]]


def pairs(question, *, search="bm25", caching=True):
    """Two turns, with one search. plan_route is kept loaded."""
    first = tk.Call("find_tools", {"query": "track"}) if search is FINDER else tk.Search("track", limit=1)
    client = tk.Emulator([[first], *TURNS] if search else TURNS).client()
    request = {"model": "claude-opus-5", "max_tokens": 999, "system": "Help the riders. " * 300}
    request["tools"] = DESK.to_tools(search=search, keep_loaded=["plan_route"])
    request |= {"cache_control": {"type": "ephemeral"}} if caching else {}
    messages = []
    for text in (question, "And the way there?"):
        content = text
        while content:
            messages = [*messages, {"role": "user", "content": content}]
            response = client.messages.create(**request, messages=messages).to_dict()
            yield {"request": request | {"messages": messages}, "response": response}
            messages = [*messages, {"role": "assistant", "content": response["content"]}]
            content = [answer(block) for block in response["content"] if block["type"] == "tool_use"]


def answer(call):
    found = [{"type": "tool_reference", "tool_name": "track_delivery"}]
    content = found if call["name"] == "find_tools" else "On the way. " * 100
    return {"type": "tool_result", "tool_use_id": call["id"], "content": content}


@pytest.mark.parametrize("search", ["bm25", FINDER])
def test_pairs_of_conversations_that_overlap_are_told_apart(read, search):
    lines = list(
        chain(*zip(pairs("Where is D-1?", search=search), pairs("And D-2?", search=search), strict=True))
    )
    usage = read(*lines)
    assert (usage.mechanism, usage.conversations, usage.searches, usage.workload.turns) == ("api", 2, 2, 2)
    assert usage.calls == {"track_delivery": 2, "plan_route": 2}
    assert usage.tokens == {
        key: sum(line["response"]["usage"][key] for line in lines) for key in usage.tokens
    }
    assert usage.labelled_queries == [Query("track", ("track_delivery",))]
    assert (usage.today.loaded, usage.cache_losses, usage.notes) == (("plan_route",), (), ())


@pytest.mark.parametrize("given", [None, DESK, DESK.add(FINDER)])
def test_an_audit_keeps_the_users_own_search_tool(read, given):
    report = tk.audit(given, logs=read(*pairs("Where is D-1?", search=FINDER)))
    assert report.tools == DESK.to_tools(search=FINDER, keep_loaded=["plan_route"])
    assert (report.setting, report.summary.notes) == ("on, with your own find_tools", ())


def test_the_latest_search_tool_is_todays(read):
    earlier = [*pairs("Where is D-1?", search="bm25"), *pairs("Where is D-2?", search="bm25")]
    assert read(*earlier, *pairs("Where is D-3?", search=FINDER)).own_search == "find_tools"


def test_a_baseline_compares_the_users_own_search_tool(read):
    saved = tk.audit(DESK.add(FINDER), logs=read(*pairs("Where is D-1?", search=FINDER))).stored()
    check = tk.audit(DESK.add(FINDER | {"input_schema": {"type": "array"}}), baseline=saved).baseline
    assert "1 new fault: find_tools" in " ".join(check.failures)
    assert "removed or renamed: find_tools" in tk.audit(DESK, baseline=saved).baseline.failures[0]


@pytest.mark.parametrize(("search", "alone"), [("bm25", False), ("bm25", True), (None, False)])
@pytest.mark.parametrize("caching", [True, False])
def test_the_measured_workload_gives_the_bill_back(read, search, caching, alone):
    lines = pairs("Where is D-1?", search=search, caching=caching)
    usage = read(*(line["response"] if alone else line for line in lines))
    estimate = tk.estimate_cost(DESK, workload=usage.workload, keep_loaded=["plan_route"])
    bill = getattr(estimate, ("search" if search else "loaded") + ("_cached" if caching else ""))
    assert bill.dollars == pytest.approx(usage.dollars, rel=0.1)
    assert (usage.workload.searches, usage.workload.warm) == (1 if search else None, 0)


def test_loaded_tools_that_the_log_does_not_list_are_not_taken_for_a_system_prompt(read):
    usage = read(*(line["response"] for line in pairs("A", search=None)))
    assert "system_tokens" not in usage.workload.given


def test_responses_alone_are_split_by_their_order_and_say_that_it_is_a_guess(read):
    usage = read(*(line["response"] for question in "AB" for line in pairs(question)))
    assert (usage.requests, usage.conversations, usage.searches) == (8, 2, 2)
    assert ("turns" in usage.measured, "guessed from their order" in usage.notes[0]) == (False, True)


def test_a_proxys_log_with_bodies_and_milliseconds_reads_as_plain_pairs(read):
    plain = [pair | {"time": 1_800_000_000 + 600 * n} for n, pair in enumerate(pairs("Where is D-1?"))]
    wrapped = [
        {
            "request": {"timestamp": pair["time"] * 1000, "body": pair["request"]},
            "response": {"status_code": 200, "body": pair["response"]},
        }
        for pair in plain
    ]
    assert read(*wrapped) == read(*plain)


@pytest.mark.parametrize("moving_marker", [True, False])
def test_what_a_search_found_was_never_cached_so_it_is_not_a_loss(read, moving_marker):
    marker = {"cache_control": {"type": "ephemeral"}}
    large = [
        {"name": f"track_{n}", "description": "Track it. " * 500, "input_schema": {"type": "object"}}
        for n in range(5)
    ]
    request = {"model": "claude-opus-5", "max_tokens": 999, "tools": tk.load_catalog(large).to_tools()}
    request["system"] = [{"type": "text", "text": "Help the riders. " * 300} | marker]
    request |= marker if moving_marker else {}
    client = tk.Emulator([[tk.Search("track")], [tk.Say("Near.")]] * 3).client()
    messages, responses = [], []
    for _ in range(3):
        messages.append({"role": "user", "content": "Where is it?"})
        responses.append(client.messages.create(**request, messages=messages).to_dict())
        messages.append({"role": "assistant", "content": responses[-1]["content"]})
    assert read(*responses).cache_losses == ()


def error(kind, message):
    return {"type": "error", "error": {"type": kind, "message": message}}


UNKNOWN_REFERENCE = error("invalid_request_error", "Tool reference 'gone' not found in available tools")


def test_a_400_is_an_incident_and_no_error_is_billed(read):
    lines = list(pairs("A"))
    errors = [
        lines[0] | {"response": each} for each in (UNKNOWN_REFERENCE, error("overloaded_error", "Busy"))
    ]
    usage = read(*errors, *lines)
    assert (usage.requests, usage.dollars, usage.notes) == (4, read(*lines).dollars, ())
    assert [each[:4] for each in usage.incidents] == [
        ("refused", "unknown-reference", UNKNOWN_REFERENCE["error"]["message"], 1)
    ]


def test_the_definitions_in_the_requests_are_used_once_each(read):
    usage = read(*pairs("A"), *pairs("B"))
    assert [(tool.name, tool.description) for tool in usage.catalog] == [
        (tool["name"], tool["description"])
        for tool in DESK.to_tools(keep_loaded=["plan_route"])
        if "description" in tool
    ]
    assert [each.name for each in usage.defined] == usage.catalog.names


def described(text, time):
    request = {"messages": [{"role": "user", "content": "Hi"}], "tools": [FINDER | {"description": text}]}
    return {"time": time, "request": request, "response": assistant(time)["message"]}


@pytest.mark.parametrize(("old", "new"), [("Long. " * 50, "Short."), ("Short.", "Long. " * 50)])
def test_the_latest_definition_counts_whichever_file_is_read_first(tmp_path, read, old, new):
    files = write(tmp_path / "a.jsonl", [described(old, 1)]), write(tmp_path / "b.jsonl", [described(new, 2)])
    assert tk.read_logs(files).catalog["find_tools"].description == new
    changed_back = read(described(old, 1), described(new, 2), described(old, 3))
    assert changed_back.catalog["find_tools"].description == old


@pytest.mark.parametrize("search", ["bm25", FINDER])
def test_requests_that_continue_a_thread_read_as_whole_requests(read, search):
    def threaded(lines):
        yield lines[0] | {"request": lines[0]["request"] | {"thread": {"type": "create"}}}
        for before, line in pairwise(lines):
            thread = {"type": "continue", "previous_message_id": before["response"]["id"]}
            yield line | {"request": {"thread": thread, "messages": line["request"]["messages"][-1:]}}

    whole = [list(pairs(question, search=search)) for question in ("Where is D-1?", "And D-2?")]
    for at, line in enumerate(chain(*whole)):
        line["response"]["id"] = f"msg_{at}"
    usage = read(*chain(*zip(*map(threaded, whole), strict=True)))
    assert (usage.conversations, usage.today.search_on) == (2, True)
    assert usage == read(*chain(*whole))


def test_a_search_result_is_read_though_a_system_message_follows_it(read):
    lines = list(pairs("A", search=FINDER))
    request = lines[1]["request"]
    request["messages"] = [*request["messages"], {"role": "system", "content": "Be brief."}]
    assert read(*lines).found == ("track_delivery",)


def response(**usage):
    """It costs $0.50 of input and $0.25 of output at list prices."""
    message = assistant(1)["message"] | {"type": "message"}
    return message | {"usage": {"input_tokens": 100_000, "output_tokens": 10_000} | usage}


@pytest.mark.parametrize(
    ("usage", "dollars"),
    [
        ({"speed": "standard", "inference_geo": "global", "service_tier": "standard"}, 0.75),
        ({"speed": "fast"}, 1.5),
        ({"inference_geo": "us"}, 0.825),
        ({"speed": "fast", "inference_geo": "us"}, 1.65),
        ({"service_tier": "batch"}, 0.375),
    ],
)
def test_fast_mode_the_region_and_batches_change_the_price(read, usage, dollars):
    assert read(response(**usage)).dollars == pytest.approx(dollars)


@pytest.mark.parametrize(
    ("step", "dollars"),
    [({"type": "compaction"}, 0.25), ({"type": "advisor_message", "model": "claude-haiku-4-5"}, 0.05)],
)
def test_what_only_the_iterations_count_is_billed_at_its_own_models_prices(read, step, dollars):
    own = response()["usage"] | {"type": "message"}
    usage = read(response(iterations=[step | {"input_tokens": 40_000, "output_tokens": 2_000}, own]))
    assert (usage.requests, usage.tokens["input_tokens"], usage.tokens["output_tokens"]) == (
        1,
        140_000,
        12_000,
    )
    assert usage.dollars == pytest.approx(0.75 + dollars)


def test_batch_results_are_conversations_of_their_own_at_half_price(read):
    results = [
        {"type": "succeeded", "message": response()},
        {"type": "succeeded", "message": response(input_tokens=200_000)},
        {"type": "errored", "error": UNKNOWN_REFERENCE},
        {"type": "expired"},
        {"type": "canceled"},
    ]
    usage = read(*({"custom_id": str(at), "result": each} for at, each in enumerate(results)))
    assert (usage.requests, usage.conversations, usage.dollars, usage.notes) == (2, 2, 1, ())
    assert [(each.kind, each.times) for each in usage.incidents] == [("refused", 1)]


def test_a_bill_for_deferred_definitions_shows_that_the_deferral_was_dropped(read):
    catalog = tk.sample_catalog()
    request = {"model": "claude-opus-5", "max_tokens": 99, "messages": [{"role": "user", "content": "Hi"}]}
    for arrived, ignored in ((catalog.to_tools(), False), (catalog.to_tools(search=None), True)):
        answered = tk.Emulator([[tk.Say("Hi.")]]).client().messages.create(**request, tools=arrived)
        usage = read({"request": request | {"tools": catalog.to_tools()}, "response": answered.to_dict()})
        assert usage.history[0].ignored is ignored

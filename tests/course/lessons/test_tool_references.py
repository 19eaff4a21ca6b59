import pytest

from tests.learner import attempt, attempt_changed

ANSWERS = {
    "answer_the_calls": "tool_results",
    "continue_the_conversation": "next_request",
    "list_tools_in_sight": "tools_in_sight",
    "write_the_agent_loop": "run_agent",
}
CALLS, NEXT, SIGHT, LOOP = ANSWERS
NO_SEARCH = '[b for b in response.content if b.type in ("text", "tool_use")]'
NO_THINKING = '[b for b in response.content if b.type != "thinking"]'
UNSIGNED = '[b.to_dict() | ({"signature": ""} if b.type == "thinking" else {}) for b in response.content]'
REPLY = '{"role": "assistant", "content": response.content}'
NO_RESULT = '[b for b in response.content if b.type != "tool_search_tool_result"]'
ONLY_FOUND = '[t for t in request["tools"] if not t.get("defer_loading") or t["name"] in str(response)]'
LOADED = '[t | {"defer_loading": False} if t["name"] == "get_weather_data" else t for t in request["tools"]]'
GO_ON = '            messages.append({"role": "user", "content": "Go on"})\n'
PASTED = '[*results, {"type": "text", "text": str(request["tools"][2])}]'


def changed(name, old, new):
    return attempt_changed(name, old, new, ANSWERS[name])


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (CALLS, '== "tool_use"', '.endswith("tool_use")', "answers a `srvtoolu_` id"),
        (CALLS, "in response.content", "in response.content[-1:]", "Answer every `tool_use`"),
        (CALLS, "run_tool(block.name, block.input)", '"Sunny"', "what `run_tool"),
        (CALLS, "run_tool(block.name, block.input)", "run_tool(block.input, block.name)", "Call it as"),
        (CALLS, '"tool_use_id"', '"id"', "Each result has"),
        (CALLS, "return [", "return None and [", "a list of dicts"),
        (NEXT, "response.content", NO_SEARCH, "drops search blocks"),
        (NEXT, "response.content", NO_RESULT, "drops search blocks"),
        (NEXT, "response.content", "response.content[1:]", "`thinking` block"),
        (
            NEXT,
            "response.content",
            '[b for b in response.content if b.type != "text"]',
            "whole and unchanged",
        ),
        (LOOP, '"content": response.content', f'"content": {NO_THINKING}', "`thinking` block"),
        (LOOP, '"content": response.content', '"content": response.content[-1:]', "drops search blocks"),
        (LOOP, "**request |", '**{"model": request["model"], "max_tokens": 99} |', "Send `tools`"),
        (LOOP, 'list(request["messages"])', "[]", "Begin with the messages"),
        (LOOP, 'if response.stop_reason == "tool_use":', "...\n        if False:", "a call was waiting"),
        (CALLS, '"tool_result",', '"tool_result", "is_error": True,', "the tool failed"),
        (SIGHT, "in references}", "in references[:1]}", "any search in the history"),
        (SIGHT, "in references}", "in references}; break", "any search in the history"),
        (NEXT, "**request,", f'**request, "tools": {ONLY_FOUND},', "leaves out tools"),
        (NEXT, "**request,", f'**request, "tools": {LOADED},', "by hand"),
        (NEXT, "results}", PASTED + "}", "by hand"),
        (NEXT, "response.content", '[*response.content, request["tools"][2]]', "by hand"),
        (NEXT, "**request,", "", "Send `tools` with every request"),
        (NEXT, "**request,", '"tools": request["tools"],', "other fields"),
        (NEXT, '*request["messages"], ', "", "remembers nothing"),
        (NEXT, "reply, answer", "answer", "Add the response"),
        (NEXT, "reply, answer", "answer, reply", "response comes first"),
        (NEXT, '"user"', '"tool"', "whose role is"),
        (NEXT, "return {", "return None and {", "whole request"),
        (SIGHT, ' if not tool.get("defer_loading")', "", "not in context until"),
        (SIGHT, 'if not tool.get("defer_loading")', 'if "type" in tool', "the search tool too"),
        (SIGHT, 'not tool.get("defer_loading")', '"defer_loading" not in tool', "missing or `False`"),
        (LOOP, '!= "pause_turn"', '== "end_turn"', "continued after `max_tokens`"),
        (
            LOOP,
            "    elif",
            '    elif response.stop_reason == "pause_turn":\n' + GO_ON + "        elif",
            "add no user message",
        ),
        (SIGHT, 'in request["messages"]', 'in request["messages"][-2:]', "any search in the history"),
        (SIGHT, "return names", "return len(names)", "a set of names"),
        (LOOP, 'b.type == "tool_use"', 'hasattr(b, "id")', "answers a `srvtoolu_` id"),
        (LOOP, '"content": response.content', f'"content": {NO_SEARCH}', "drops search blocks"),
        (LOOP, "results = [", f'request["tools"] = {ONLY_FOUND}; results = [', "leaves out tools"),
        (LOOP, "results = [", f'request["tools"] = {LOADED}; results = [', "by hand"),
        (LOOP, '!= "pause_turn"', "", "stopped at `pause_turn`"),
        (LOOP, 'reason == "tool_use"', 'reason != "end_turn"', "refuses an empty message"),
        (LOOP, "results})", "results}); return response", "a call was waiting"),
        (LOOP, "return response", "pass", "continued after `end_turn`"),
        (LOOP, ' | {"messages": messages}', "", "Add the response"),
        (LOOP, "return response", "return messages", "last response itself"),
        (LOOP, "while True", "while False", "with the `client`"),
    ],
)
def test_a_wrong_answer_gets_its_own_message(name, old, new, message):
    feedback = changed(name, old, new)
    assert (feedback.outcome, message in feedback.message) == ("wrong", True), feedback.message


@pytest.mark.parametrize(
    ("name", "old", "new", "message", "refusal"),
    [
        (
            CALLS,
            '"tool_result",',
            '"tool_result", "name": block.name,',
            "Add nothing else",
            "name: Extra inputs",
        ),
        (CALLS, "run_tool(block.name, block.input)", '{"text": "Sunny"}', "what `run_tool", "content"),
        (CALLS, '"tool_result",', '"tool_result", "is_error": 0,', "The API refuses", "is_error"),
        (CALLS, '== "tool_use"', '.endswith("tool_use")', "`srvtoolu_` id", "unexpected `tool_use_id`"),
        (NEXT, REPLY, "response", "not a message", "Extra inputs"),
        (NEXT, REPLY, "response.to_dict()", "not a message", "Extra inputs"),
        (NEXT, "response.content", "response", "Add the response", "content"),
        (NEXT, "response.content", UNSIGNED, "`thinking` block", "signature"),
        (NEXT, "reply, answer", "reply, *results", "whose role is", "role"),
        (NEXT, "results}", "[results]}", "Answer every", "content"),
        (NEXT, "results}", 'results, "name": "tool"}', "The API refuses", "Extra inputs"),
        (LOOP, REPLY, "response", "not a message", "Extra inputs"),
        (LOOP, '"tool_result",', '"tool_result", "name": b.name,', "Add nothing else", "Extra inputs"),
        (LOOP, "results})", 'results, "name": "tool"})', "The API refuses", "Extra inputs"),
    ],
)
def test_an_answer_that_the_api_refuses_shows_its_message(name, old, new, message, refusal):
    feedback = changed(name, old, new)
    assert (feedback.outcome, message in feedback.message) == ("wrong", True), feedback.message
    assert refusal in feedback.details["The API says"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (CALLS, "in response.content", "in reversed(response.content)"),
        (
            CALLS,
            "run_tool(block.name, block.input)",
            '[{"type": "text", "text": run_tool(block.name, block.input)}]',
        ),
        (NEXT, "response.content", "[block.model_dump() for block in response.content]"),
        (SIGHT, "return names", "return sorted(names)"),
        (LOOP, 'list(request["messages"])', 'request["messages"]'),
        (LOOP, "while True", "for _ in range(20)"),
        (LOOP, '"content": response.content', '"content": [b.model_dump() for b in response.content]'),
        (
            LOOP,
            'create(**request | {"messages": messages})',
            'stream(**request | {"messages": messages}).__enter__().get_final_message()',
        ),
    ],
)
def test_another_correct_answer_passes(name, old, new):
    feedback = changed(name, old, new)
    assert feedback.outcome == "right", (feedback.message, feedback.details)


@pytest.mark.parametrize("caught", ["Exception", ""])
def test_a_loop_that_swallows_errors_is_stopped(caught):
    code = """
def run_agent(client, request, run_tool):
    while True:
        try:
            client.messages.create(**request | {"max_tokens": -1})
        except CAUGHT:
            pass
"""
    feedback = attempt(LOOP, code.replace("CAUGHT", caught), "run_agent")
    assert "max_tokens" in feedback.details["The API says"]


def test_a_wrong_name_for_a_calls_arguments_is_named():
    assert "are in `block.input`" in attempt_changed(CALLS, ".input", ".arguments", ANSWERS[CALLS]).message

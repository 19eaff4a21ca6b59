"""Lesson 04: from a search to a call, and the agent loop in stages."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from toolsearch_kit.api.context import read_context
from toolsearch_kit.api.wire import plain
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.exercises import agent_loop
from toolsearch_kit.course.exercises.agent_loop import first_request, results_for, run_tool
from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.prediction import Prediction
from toolsearch_kit.course.exercises.sending import followed_by, send, sending
from toolsearch_kit.course.lessons.slips import IN_A_REQUEST, IN_A_RESPONSE
from toolsearch_kit.offline.emulator.response import MAX_PASSES
from toolsearch_kit.offline.emulator.script import Call, Pass, Say, Search

where_definitions_go = Prediction(
    "A search finds a deferred tool. Where does its definition appear for Claude?",
    {
        "At the top, beside the loaded tools": "Then every discovery would change the start of the context, "
        "and the prompt cache would be lost. Watch step 6.",
        "Nowhere, until my code sends it in a second request": "Claude calls the tool in the same response, "
        "before your code can act. Watch step 6.",
        "✓ In the conversation, after the search": "Everything before it stays the same. Watch step 6.",
    },
)

tools_in_the_next_request = Prediction(
    "To save bytes, your next request holds only the loaded tools and the found ones. What happens?",
    {
        "✓ It works, but later searches miss": "You get no error. The server searches only this request, "
        "so the tools that you left out can never be found.",
        "The API refuses it with a 400": "Only if you leave out a tool that the history refers to. "
        "Here there is no error, but the tools that you left out can never be found.",
        "Nothing changes: the server has the rest": "The server keeps no catalog between requests, "
        "so the tools that you left out can never be found.",
    },
)

search_beside_a_call = Prediction(
    "Claude searches and calls a loaded tool at the same time. When does the search's result arrive?",
    {
        "In this response, as it always does": "Usually it does. But a call of your tool ends the response "
        "before the server runs anything.",
        "✓ At the start of the next response": "The call ends the response, so the search has to wait.",
        "Never, unless I answer the search myself": "A `tool_result` for a `srvtoolu_` id is always a 400. "
        "The server runs the search later.",
    },
)

WEATHER = Call("get_weather_data", {"location": "Leeds"})
TRACK = Call("track_delivery", {"delivery_id": "D-1042"})
POST = Call("slack_post_message", {"channel": "#riders", "text": "Checking the sky."})
ONE_CALL: list[Pass] = [[Say("Let me look."), Search("weather")], [WEATHER]]
TWO_CALLS: list[Pass] = [[Search("weather"), Search("track")], [WEATHER, TRACK, Say("One moment.")]]
PENDING: list[Pass] = [[Search("weather"), POST]]
NO_MATCH: list[Pass] = [[Search("sandwich")]]
CUT_OFF: list[Pass] = [[Say("and then " * 2_000)]]  # at max_tokens
PAUSED: list[Pass] = [[Search(f"sandwich{attempt}")] for attempt in range(MAX_PASSES)]


@exercise(
    hints=(
        'Loop over `response.content`, and keep the blocks whose `type` is `"tool_use"`.',
        'A result is `{"type": "tool_result", "tool_use_id": block.id, "content": …}`.',
    ),
    solution="""
        def tool_results(response, run_tool):
            return [
                {"type": "tool_result", "tool_use_id": block.id, "content": run_tool(block.name, block.input)}
                for block in response.content
                if block.type == "tool_use"
            ]
    """,
    why="Test the block's `type`, exactly. A `server_tool_use` also has an `id`, a `name` and an `input`, "
    "so a less exact test answers the search too.",
    slips=IN_A_RESPONSE,
)
def answer_the_calls(tool_results: Callable[..., Any]) -> None:
    for script in (ONE_CALL, TWO_CALLS, PENDING, NO_MATCH):
        response = send(request := first_request(), script)
        content, yours = plain(response.content), tool_results(deepcopy(response), run_tool)
        with sending(followed_by(request, response, yours or "Thank you.")):
            agent_loop.judge_results(content, yours)


@exercise(
    hints=(
        "Only `messages` changes. It gets two more messages: what Claude wrote, then what you answer.",
        'The first is an `"assistant"` message that holds `response.content`. The second is a `"user"` one.',
    ),
    solution="""
        def next_request(request, response, results):
            reply = {"role": "assistant", "content": response.content}
            answer = {"role": "user", "content": results}
            return {**request, "messages": [*request["messages"], reply, answer]}
    """,
    why="Tool search and thinking need no special code here. Add to the history, and edit nothing.",
    slips=IN_A_RESPONSE,
)
def continue_the_conversation(next_request: Callable[..., Any]) -> None:
    later: JSON = first_request("And now?", search="regex") | {"system": "Be brief."}
    later["messages"][:0] = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hello."}]
    for script, request in ((ONE_CALL, first_request()), (TWO_CALLS, later)):
        response = send(request, script)
        content = plain(response.content)
        yours = next_request(deepcopy(request), response, results_for(content))
        if not isinstance(yours, dict):
            raise Wrong("Return the whole request: a dict with the same keys as `request`.", yours=yours)
        with sending(yours):
            agent_loop.judge_continuation(request, content, plain(yours))
            if lost := [key for key in request if key != "messages" and yours.get(key) != request[key]]:
                message = "Keep the request's other fields as they are."
                raise Wrong(message, expected={lost[0]: request[lost[0]]})


@exercise(
    hints=(
        "Begin with the tools that have no `defer_loading`. Then look at every block of every message.",
        "A message's `content` can be a plain string. A failed search has no `tool_references`: use `.get`.",
        'The names are at `block["content"]["tool_references"][i]["tool_name"]`.',
    ),
    solution="""
        def tools_in_sight(request):
            names = {tool["name"] for tool in request["tools"] if not tool.get("defer_loading")}
            for message in request["messages"]:
                if isinstance(message["content"], str):
                    continue
                for block in message["content"]:
                    if block["type"] == "tool_search_tool_result":
                        references = block["content"].get("tool_references", [])
                        names |= {reference["tool_name"] for reference in references}
            return names
    """,
    why="The API does this on every request. Only the request decides what Claude can see, "
    "so if you remove a search from the history, you remove its tools too.",
    slips={
        "KeyError: 'tool_references'": "Only a search that succeeded has `tool_references`, and they "
        "are inside its block's `content`.",
        "KeyError: 'name'": "A reference names its tool under `tool_name`.",
        "KeyError: 'content'": "Only some blocks have a `content`. Check a block's `type` first.",
        **IN_A_REQUEST,
    },
)
def list_tools_in_sight(tools_in_sight: Callable[[JSON], Any]) -> None:
    request = first_request()
    request["tools"][1]["defer_loading"] = False
    two_searches = [Search("sandwich"), Search("track oncall")]
    for searches in ([], [Search("weather")], two_searches, [Search("shifts", error="unavailable")]):
        if searches:
            request = followed_by(request, send(request, [searches, [Say("Done.")]]), "Continue.")
        context, yours = read_context(request), tools_in_sight(deepcopy(request))
        if not isinstance(yours, set | list | tuple) or not all(isinstance(name, str) for name in yours):
            raise Wrong("Return a set of names.", yours=yours)
        if set(context.loaded) - set(yours):
            message = "A tool whose `defer_loading` is missing or `False` is in context, the search tool too."
        elif set(context.discovered) - set(yours):
            message = "Every tool that any search in the history has found is in context, called or not."
        elif set(yours) - {*context.loaded, *context.discovered}:
            message = "A deferred tool is sent, but it is not in context until a reference names it."
        else:
            continue
        raise Wrong(message, yours=sorted(yours), expected=sorted([*context.loaded, *context.discovered]))


@exercise(
    hints=(
        "In each round, send the request, add the response to `messages`, then look at `stop_reason`.",
        'On `"tool_use"`, add the results. On `"pause_turn"`, add nothing more. On anything else, return.',
    ),
    solution="""
        def run_agent(client, request, run_tool):
            messages = list(request["messages"])
            while True:
                response = client.messages.create(**request | {"messages": messages})
                messages.append({"role": "assistant", "content": response.content})
                if response.stop_reason == "tool_use":
                    results = [
                        {"type": "tool_result", "tool_use_id": b.id, "content": run_tool(b.name, b.input)}
                        for b in response.content
                        if b.type == "tool_use"
                    ]
                    messages.append({"role": "user", "content": results})
                elif response.stop_reason != "pause_turn":
                    return response
    """,
    why="This loop never looks at a search block, so it handles parallel, waiting and empty searches. "
    "In production, also limit the number of turns.",
    slips=IN_A_RESPONSE,
)
def write_the_agent_loop(run_agent: Callable[..., Any]) -> None:
    scripts = (ONE_CALL, [*ONE_CALL, [Search("track")], [TRACK]], TWO_CALLS, [*PENDING, [WEATHER]])
    for number, script in enumerate((*scripts, NO_MATCH, PAUSED, CUT_OFF)):
        request = first_request(f"Question {number}")
        yours, replies = agent_loop.watch([*script, [Say(f"Answer {number}")]], request, run_agent)
        if not replies:
            raise Wrong("Send the request with the `client` that your function is given.")
        if replies[-1]["stop_reason"] == "pause_turn":
            raise Wrong("Your loop stopped at `pause_turn`. Claude has not finished: send the history again.")
        if replies[-1]["stop_reason"] == "tool_use":
            raise Wrong("Your loop stopped while a call was waiting. Claude may need several rounds.")
        if not isinstance(yours, dict) or yours.get("id") != replies[-1]["id"]:
            raise Wrong("Return the last response itself.", yours=yours)

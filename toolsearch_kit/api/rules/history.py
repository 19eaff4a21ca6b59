"""Check the order of a history: every call must have its result, in the right turn."""

from dataclasses import replace
from itertools import takewhile

from toolsearch_kit.api.limits import INPUT_KEYS, SEARCH_TOOLS
from toolsearch_kit.api.rules.fields import Findings
from toolsearch_kit.api.rules.request import Request
from toolsearch_kit.api.rules.tools import Inventory, is_code
from toolsearch_kit.api.rules.turns import THINKING, Turn

WAIT_TOOL = "wait_20261101"
SYSTEM_FIRST = "use the top-level 'system' parameter for the initial system prompt"
SYSTEM_AFTER = (
    "role 'system' must follow a 'user' message or an 'assistant' message ending in a server tool result"
)
NO_TURN = Turn()
SEARCH_KEYS = {tool["name"]: INPUT_KEYS[variant] for variant, tool in SEARCH_TOOLS.items()}
ROLES = {
    **dict.fromkeys(("tool_use", "server_tool_use", "tool_search_tool_result"), "assistant"),
    **dict.fromkeys(("tool_addition", "tool_removal"), "system"),
    **dict.fromkeys(THINKING, "assistant"),
    "tool_result": "user",
}


def check_history(request: Request) -> Findings:
    turns = request.turns
    if request.get("messages") == []:
        yield (request / "messages").breaks("no-messages")
    for before, turn, after in zip([NO_TURN, *turns], turns, [*turns[1:], NO_TURN], strict=False):
        yield from _check_turn(turn, last=after is NO_TURN)
        if turn.role == "system":
            yield from _check_system(before, turn, after)
    spoken = [turn for turn in turns if turn.role != "system"]
    yield from _check_ids(spoken)
    yield from _check_calls(spoken)
    yield from _check_results(spoken, request.tools)
    yield from _check_server_results(spoken)
    yield from _check_searches(spoken, request.tools)
    yield from _check_calls_from_code(request)


def _check_system(before: Turn, turn: Turn, after: Turn) -> Findings:
    paused = before.blocks and before.blocks[-1].is_server_result and not before.of("tool_use")
    if before is NO_TURN:
        yield turn.breaks("misplaced-system", problem=SYSTEM_FIRST)
    elif before.role == "assistant" and not paused:
        yield turn.breaks("misplaced-system", problem=SYSTEM_AFTER)
    elif after.role == "user":
        yield turn.breaks("system-before-user")
    elif before.role == "assistant":
        changes = turn.of("tool_addition") + turn.of("tool_removal")
        yield from (change.breaks("change-while-paused") for change in changes)


def _check_turn(turn: Turn, *, last: bool) -> Findings:
    if turn.role == "assistant" and last:
        if turn.blocks and turn.blocks[-1].text("text")[-1:].isspace():
            yield turn.blocks[-1].breaks("trailing-whitespace")
    elif not turn.blocks:
        yield turn.breaks("empty-message")
    elif empty := [text for text in turn.of("text") if text.get("text") == ""]:
        yield from (text.breaks("empty-text", part="messages") for text in empty)
    elif all(block.text("text").isspace() for block in turn.blocks):
        yield turn.breaks("whitespace-text", part="messages")
    for block in turn.blocks:
        if ROLES.get(block.kind, turn.role) != turn.role:
            yield block.breaks("wrong-role", kind=block.kind, role=ROLES[block.kind])


def _check_ids(turns: list[Turn]) -> Findings:
    last_used: dict[str, Turn] = {}
    for turn in turns:
        for call in turn.of("tool_use"):
            if call.id in last_used:
                rule = "duplicate-call" if last_used[call.id] is turn else "reused-call-id"
                yield call.about(call.name).breaks(rule, id=call.id)
            last_used[call.id] = turn


def _check_calls(turns: list[Turn]) -> Findings:
    """Each `tool_use` is answered at the start of the next turn."""
    for turn, after in zip(turns, [*turns[1:], NO_TURN], strict=False):
        answered = {block.id for block in takewhile(lambda block: block.kind == "tool_result", after.blocks)}
        missing = []
        for call in turn.of("tool_use"):
            if call.id.startswith("srvtoolu_"):
                yield replace(call, at=turn.at).about(call.name).breaks("search-as-client-call", id=call.id)
            elif call.id not in answered:
                missing.append(call)
        if missing:
            ids = ", ".join(call.id for call in missing)
            yield turn.about(missing[0].name).breaks("missing-result", id=ids)
        yield from _check_calls_come_last(turn, answered)


def _check_calls_come_last(turn: Turn, answered: set[str]) -> Findings:
    """The API does not see the answer to a call if a server tool's result follows it in the same turn."""
    results = [at for at, block in enumerate(turn.blocks) if block.is_server_result]
    if not results:
        return
    last = results[-1]
    early = [block for block in turn.blocks[:last] if block.kind == "tool_use" and block.id in answered]
    if early:
        place = replace(early[0], at=turn.at).about(early[0].name)
        ids = ", ".join(call.id for call in early)
        yield place.breaks("search-after-call", id=ids, kind=turn.blocks[last].kind)


def _check_results(turns: list[Turn], inventory: Inventory) -> Findings:
    """Each `tool_result` answers a call of the turn before, or one that an earlier result left running."""
    running: set[str] = set()
    for before, turn in zip([NO_TURN, *turns], turns, strict=False):
        calls = {call.id for call in before.of("tool_use")}
        answered: set[str] = set()
        for result in turn.of("tool_result"):
            if result.id in running:
                running.remove(result.id)
            elif result.id not in calls:
                rule = "result-for-search" if result.id.startswith("srvtoolu_") else "orphan-result"
                yield result.breaks(rule, id=result.id)
            elif result.id in answered:
                yield result.breaks("duplicate-result", id=result.id)
            answered.add(result.id)
            if result.get("status") == "running":
                running.add(result.id)
                if WAIT_TOOL not in inventory.types:
                    yield (result / "status").breaks("running-without-wait")


def _check_server_results(turns: list[Turn]) -> Findings:
    """Each server tool's result comes after its call, which may be in an earlier turn."""
    calls: set[str] = set()
    for block in (block for turn in turns for block in turn.blocks):
        if block.kind in ("server_tool_use", "mcp_tool_use"):
            calls.add(block.id)
        elif block.is_server_result and block.id not in calls:
            yield block.breaks("orphan-search-result", kind=block.kind, id=block.id)


def _check_searches(turns: list[Turn], inventory: Inventory) -> Findings:
    """Each search needs its result, unless it is in Claude's last turn and only tool results follow."""
    finished = {result.id for turn in turns for result in turn.of("tool_search_tool_result")}
    resumable = len(turns) - 1  # the one turn in which a search may still be waiting
    if len(turns) > 1 and turns[-1].role == "user" and turns[-1].blocks == turns[-1].of("tool_result"):
        resumable -= 1
    for i, turn in enumerate(turns):
        for call in turn.of("server_tool_use"):
            name = call.name
            if name not in SEARCH_KEYS:
                continue
            if SEARCH_KEYS[name] not in (call / "input").fields:
                yield (call / "input").breaks("search-input-key", name=name, key=SEARCH_KEYS[name])
            if call.id in finished:
                continue
            place = replace(call, at=turn.at).about(name, inventory.positions.get(name))
            if i != resumable:
                yield place.breaks("unfinished-search", name=name, id=call.id)
            elif name not in inventory.positions:
                yield place.breaks("pending-search-tool", name=name)


def _check_calls_from_code(request: Request) -> Findings:
    """A request that answers a call from code needs its `container`, and may add only the results."""
    turns = request.turns
    if len(turns) < 2 or turns[-1].role != "user":
        return
    if any(is_code((call / "caller").kind) for call in turns[-2].of("tool_use")):
        if not request.get("container"):
            yield (request / "container").breaks("missing-container")
        others = (block for block in turns[-1].blocks if block.kind != "tool_result")
        yield from (block.breaks("text-for-code") for block in others)

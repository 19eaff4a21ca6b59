"""Lesson 13's generated cases, and what the emulator does with each. A case holds a step's arguments."""

from random import Random
from typing import Any

from toolsearch_kit.api.cache import PromptCache
from toolsearch_kit.api.check import check_request
from toolsearch_kit.api.context import Context, count_tokens, read_context, referenced_names
from toolsearch_kit.api.models import DEFAULT_MODEL, model_info
from toolsearch_kit.api.tokens import definition_tokens
from toolsearch_kit.api.wire import search_variant
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.exercises.sending import request_with
from toolsearch_kit.course.lessons import wire_blocks as wire
from toolsearch_kit.offline.emulator.admission import EmulatorError, admit
from toolsearch_kit.offline.emulator.response import Response, playing
from toolsearch_kit.offline.emulator.script import Call, Pass, Say, Search
from toolsearch_kit.offline.emulator.toolbox import Toolbox

# No stemmer changes these words, so the lesson's simple terms are also the emulator's.
WORDS = ("mail", "file", "send", "list", "team", "chart", "map", "bill")
QUESTION = {"role": "user", "content": "Hello"}
ERROR = wire.failed("unavailable")["content"]
STEPS: dict[str, Any] = {"says": Say, "searches": Search, "calls": Call}
# None of these depends on whether the API matches each field alone, which is unknown.
ODD_PATTERNS = (".*", "nothing", "(mail", "*", "x" * 200, "x" * 201)


def some_words(random: Random, most: int) -> str:
    return " ".join(random.choices(WORDS, k=random.randint(1, most)))


def some_tools(random: Random) -> list[JSON]:
    tools = []
    for name in random.sample(WORDS, random.randint(1, 5)):
        argument = {random.choice(WORDS): {"description": some_words(random, 2)}}
        schema = {"type": "object", "properties": argument}
        flag = random.choice([{}, {"defer_loading": False}, {"defer_loading": True}, {"defer_loading": True}])
        description = some_words(random, 4).capitalize()
        tools.append({"name": f"get_{name}", "description": description, "input_schema": schema, **flag})
    return tools


def tools_case(random: Random) -> JSON:
    return {"tools": [wire.REGEX, *some_tools(random)]}


def regex_case(random: Random) -> JSON:
    words = some_words(random, 2).replace(" ", "|")
    pattern = random.choice([words, words.upper(), random.choice(ODD_PATTERNS)])
    return tools_case(random) | {"pattern": pattern, "limit": random.choice([1, 2, 5])}


def history_case(random: Random) -> JSON:
    tools, messages = tools_case(random)["tools"], [QUESTION]
    names = [tool["name"] for tool in tools[1:]] * 4 + ["get_lost"]
    for turn in range(random.randint(0, 3)):
        id_ = f"srvtoolu_{turn}"
        found = wire.found(*random.sample(names, 2), id=id_)
        result = random.choice([found, found, found, wire.failed("unavailable", id_)])
        messages += [wire.assistant(wire.regex_search("get", id_), result), QUESTION]
    if len(messages) == 1:
        tools = random.choice([[], tools, [tool | {"defer_loading": True} for tool in tools[1:]]])
    return {"tools": tools, "messages": messages}


def passes_case(random: Random) -> JSON:
    tools = tools_case(random)["tools"]
    name = random.choice(tools[1:])["name"]
    searches = [("searches", pattern) for pattern in (name, random.choice(WORDS), "nothing", "(")]
    passes = [random.sample(searches, random.randint(1, 2)) for _ in range(random.randint(0, 2))]
    if random.random() < 0.05:  # the model hardly stops searching
        passes = [[("searches", "nothing")] for _ in range(10)]
    elif random.random() < 0.5:
        passes += [[("says", "Wait."), searches[0]], [("says", "Here."), ("calls", name)]]
    return {"tools": tools, "messages": [QUESTION], "passes": passes}


def query_case(random: Random) -> JSON:
    return {"tools": [wire.BM25, *some_tools(random)], "query": f"{some_words(random, 3).capitalize()}?"}


def is_definition(item: JSON) -> bool:
    return "input_schema" in item or bool(search_variant(item))


def outline(items: Any) -> Any:
    """A list of definitions and blocks, with a few words for each. Anything else stays as it is."""
    return [_label(item) for item in items] if isinstance(items, list | tuple) else items


def _label(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    if is_definition(item):
        return f"definition of {item.get('name')}"
    if names := referenced_names(item):
        return f"{item['type']} ({', '.join(names)})"
    if item.get("content") == ERROR:
        return f"{item['type']} (failed)"
    return item.get("type", item)


def shown(case: JSON) -> JSON:
    """The case with an outline of each message, since whole blocks would fill the screen."""
    if "messages" not in case:
        return case
    return case | {"messages": [{each["role"]: outline(each["content"])} for each in case["messages"]]}


def emulated_context(case: JSON) -> list[str] | str:
    """An outline of what the model reads, or the message of one of the lesson's two 400s."""
    if case["messages"][:1] != [QUESTION]:
        raise EmulatorError("the user has not asked anything.")
    body = request_with(**case)
    faults = [fault.message for fault in check_request(body).errors]
    if len(faults) == 1 and faults[0].startswith(("At least one tool", "Tool reference")):
        return f"400: {faults[0]}"
    admit(body, counting=False, betas="")
    return _outline_of(read_context(body))


def emulated_tools(case: JSON) -> list[str]:
    return [f"definition of {name}" for name in read_context(request_with(**case)).loaded]


def emulated_search(case: JSON) -> Any:
    script = [[Search(case["pattern"], limit=case["limit"])]]
    return _response(tools=case["tools"]).write(playing(script))["content"][1]["content"]


def emulated_response(case: JSON) -> JSON:
    """The model writes the case's passes, and then says that it is done."""
    if not all(case["passes"]):
        raise EmulatorError("a pass is empty.")
    script = iter([[STEPS[verb](text) for verb, text in steps] for steps in case["passes"]])
    response, read = _response(tools=case["tools"], messages=case["messages"]), []

    def model(*_: Any) -> Pass:
        read.append(_outline_of(response.context))
        return next(script, [Say("Done.")])

    message = response.write(model)
    return {
        "content": outline(message["content"]),
        "stop_reason": message["stop_reason"],
        "each pass read": read,
        "billed": message["usage"]["input_tokens"],
    }


def emulated_scores(case: JSON) -> dict[str, float]:
    if not any("input_schema" in tool for tool in case["tools"]):
        raise EmulatorError("there is no tool to rank.")
    toolbox = Toolbox(read_context(request_with(tools=case["tools"])), {})
    result = toolbox.search({"name": wire.BM25["name"], "input": {"query": case["query"], "limit": 100}})
    return {hit.name: hit.score for hit in result.hits}


def _response(**fields: Any) -> Response:
    body = request_with(**fields)
    admit(body, counting=False, betas="")
    return Response(body, PromptCache(), {}, thinking=False)


def _outline_of(context: Context) -> list[str]:
    return [_label(segment.source) for segment in context.segments if segment.source]


def as_block(verb: str, text: str, number: int) -> JSON:
    """A step of a case's pass, as the model writes it."""
    if verb == "says":
        return wire.text(text)
    if verb == "calls":
        return wire.call(text, f"toolu_{number}")
    return wire.regex_search(text, f"srvtoolu_{number}")


def emulated_tokens(context: list[JSON]) -> int:
    """The emulator's count of a context that starts with QUESTION, so that two bills can be compared."""
    model = model_info(DEFAULT_MODEL)
    written = [item for item in context if not is_definition(item)][1:]
    body = request_with(messages=[QUESTION, wire.assistant(*written)])
    definitions = sum(definition_tokens(item, model) for item in context if is_definition(item))
    return model.overheads.auto + definitions + count_tokens(body)

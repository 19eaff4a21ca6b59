"""Check the model, and what it is asked for: `max_tokens`, the output format and `tool_choice`."""

from toolsearch_kit.api.models import DEFAULT_MODEL, Model, generation, nearest_name, resembles_claude
from toolsearch_kit.api.rules.advice import quoted
from toolsearch_kit.api.rules.expected import Shape, check_tagged
from toolsearch_kit.api.rules.fields import Findings
from toolsearch_kit.api.rules.request import Request
from toolsearch_kit.api.rules.schemas import check_valid
from toolsearch_kit.api.rules.strict import check_for_model, check_subset
from toolsearch_kit.api.rules.tools import is_code
from toolsearch_kit.api.rules.toolsets import CLIENT_TOOLSETS, family
from toolsearch_kit.api.rules.turns import THINKING

PARALLEL = {"disable_parallel_tool_use": bool}
CHOICES = {
    "auto": Shape({}, PARALLEL),
    "any": Shape({}, PARALLEL),
    "tool": Shape({"name": str}, PARALLEL),
    "none": Shape({}),
}
FORCING = ("any", "tool")


def check_model(request: Request) -> Findings:
    if request.model:
        yield from _check_support(request, request.model)
    elif isinstance(request.get("model"), str):
        yield from _check_unknown(request)
    if (request / "tool_choice").kind in FORCING:
        yield from _check_forcing(request)
    yield from _check_prefill(request)
    yield from _check_max_tokens(request)
    yield from _check_formats(request)


def _check_formats(request: Request) -> Findings:
    schemas = [output.inner("schema") for output in request.formats]
    for schema in schemas:
        yield from check_valid(schema.value, schema)
        yield from check_subset(schema)
    yield from check_for_model(request.model_name, request.tools.strict_schemas, schemas)


def _check_unknown(request: Request) -> Findings:
    place, name = request / "model", request.model_name
    if not name.strip():
        yield place.should_be("a model's id", f"Change it to an id such as {quoted(DEFAULT_MODEL)}.")
    elif resembles_claude(name):
        yield place.breaks("unknown-model", model=name, nearest=nearest_name(name))
    elif True in request.tools.deferrals or request.tools.search_tools:
        yield place.breaks("other-vendor-deferral", model=name)
    else:
        yield place.breaks("other-vendor", model=name)


def _check_forcing(request: Request) -> Findings:
    """Check that this model, with this thinking, can be forced to call a tool."""
    choice = request / "tool_choice"
    if request.model and not request.model.forced_tool_choice:
        yield choice.breaks("forced-choice-model", model=request.model_name)
    elif request.thinking == "adaptive":
        yield choice.breaks("forced-choice-adaptive")
    elif request.thinking == "enabled":
        yield choice.breaks("forced-choice-thinking")


def _check_prefill(request: Request) -> Findings:
    """Models from 4.6 on do not continue a reply that the request has begun."""
    model, turns = request.model, request.turns
    refuses_prefill = (generation(request.model_name) or (0, 0)) >= (4, 6) or (model and model.thinks)
    if refuses_prefill and turns and turns[-1].role == "assistant":
        kinds = {block.kind for block in turns[-1].blocks if block.kind not in THINKING}
        if kinds == {"text"}:  # with a server tool's blocks, it is a paused turn
            yield turns[-1].breaks("prefill")


def _check_support(request: Request, model: Model) -> Findings:
    name = request.model_name
    if model.tool_search is False:
        yield from (tool.breaks("unsupported-model", model=name) for tool in request.tools.search_tools)
    for turn in request.turns[1:]:  # a system message that comes first is misplaced on every model
        if turn.role == "system" and not model.system_messages:
            yield turn.breaks("unsupported-system", model=name)
    if request.effort and not model.default_effort:
        yield (request / "output_config" / "effort").breaks("unsupported-effort", model=name)


def _check_max_tokens(request: Request) -> Findings:
    most, place, model = request.number("max_tokens"), request / "max_tokens", request.model
    if most == 0:
        needs_output = {
            "stream": request.get("stream"),
            "thinking": request.thinking == "enabled",
            "output_config.format": request.formats,
            "tool_choice": (request / "tool_choice").kind in FORCING,
        }
        for field, used in needs_output.items():
            if used:
                yield place.breaks("zero-max-tokens", field=field)
    elif most and most < 0:
        advice = "Change it to `1024`, or to as many tokens as the reply may use."
        yield place.should_be("greater than or equal to 0", advice)
    elif most and model and model.max_output and most > model.max_output:
        yield place.breaks("too-many-tokens", count=most, limit=model.max_output, model=request.model_name)


def check_choice(request: Request) -> Findings:
    choice, tools = request / "tool_choice", request.tools
    if not isinstance(choice.value, dict):
        return
    if function := (choice / "function").text("name"):  # OpenAI's form
        advice = f"Change it to {quoted({'type': 'tool', 'name': function})}."
        yield choice.breaks("unknown-type", tag="function", advice=advice)
        return
    yield from check_tagged(choice, CHOICES)
    from_code = any(is_code(caller) for callers in tools.callers.values() for caller in callers)
    if from_code and choice.get(option := "disable_parallel_tool_use"):
        yield (choice / option).breaks("option-with-code", option=option)
    name = choice.get("name")
    if choice.kind == "any" and not (tools.types or request.added_names):
        yield choice.breaks("choice-without-tools")
    elif choice.kind == "tool" and isinstance(name, str) and name not in request.added_names:
        yield from _check_chosen(request, name)


def _check_chosen(request: Request, name: str) -> Findings:
    tools = request.tools
    place = (request / "tool_choice" / "name").about(name, tools.positions.get(name))
    if name in tools.positions:
        if "direct" not in tools.callers.get(name, ["direct"]):
            yield place.breaks("choice-from-code", name=name)
        elif request.hides(name):
            yield place.breaks("choice-deferred", name=name)
    elif any(name in (family(kind), *CLIENT_TOOLSETS[kind]) for kind in tools.types & {*CLIENT_TOOLSETS}):
        yield place.breaks("choice-of-toolset", name=name)
    elif not tools.toolsets:
        yield place.breaks("choice-unknown-tool", name=name)

"""The rules of the `thinking` setting, and of the thinking blocks in a history."""

from toolsearch_kit.api.models import Model
from toolsearch_kit.api.rules.advice import quoted
from toolsearch_kit.api.rules.expected import Expected, Shape, check_fields, check_tagged
from toolsearch_kit.api.rules.fields import Findings, Place
from toolsearch_kit.api.rules.request import Request
from toolsearch_kit.api.rules.table import Finding
from toolsearch_kit.api.rules.turns import THINKING, Turn

MIN_BUDGET = 1024
OPTIONS: dict[str, Expected] = {
    "display": ("summarized", "omitted", "updates", "titles"),
    "block_binding": dict,
}
BINDING = Shape({}, {"prefix_mismatch_behavior": ("error", "drop_block")})
MODES = {
    "adaptive": Shape({}, OPTIONS),
    "enabled": Shape({"budget_tokens": int}, OPTIONS),
    "disabled": Shape({}),
    "between_tools": Shape({}),
}
OFF = ("disabled", "between_tools")
USE_ADAPTIVE = ' Use "thinking.type.adaptive" and "output_config.effort" to control thinking behavior.'


def check_thinking(request: Request) -> Findings:
    config, mode, model = request / "thinking", request.thinking, request.model
    if isinstance(config.value, dict):
        yield from check_tagged(config, MODES)
        yield from check_fields(config.inner("block_binding"), BINDING)
    if model and mode in MODES and mode not in model.thinking_types:
        yield _refused_mode(config / "type", model)
    elif model and mode in OFF and request.effort in ("xhigh", "max") and model.high_effort_needs_thinking:
        yield (request / "output_config" / "effort").breaks("effort-without-thinking", effort=request.effort)
    elif mode == "enabled":
        yield from _check_budget(request)
        yield from _check_open_turn(request.turns)
    for turn in request.turns:
        unsigned = (block for block in turn.of("thinking") if block.get("signature") == "")
        yield from (block.breaks("thinking-signature") for block in unsigned)
        if turn.role == "assistant" and turn.blocks and turn.blocks[-1].kind == "thinking":
            yield turn.breaks("ends-in-thinking")


def _refused_mode(place: Place, model: Model) -> Finding:
    mode = place.value
    instead = next((other for other in model.thinking_types if (other in OFF) == (mode in OFF)), None)
    if (mode, instead) == ("disabled", "between_tools"):
        return place.breaks("thinking-off-mode", model=model.id)
    if instead == "enabled":
        setting = quoted({"type": instead, "budget_tokens": MIN_BUDGET})
        advice = f"Change `thinking` to {setting}, with a `max_tokens` above that budget."
    elif instead:
        advice = f"Change `thinking` to {quoted({'type': instead})}."
    else:
        advice = "Remove `thinking`."
        if model.thinks:
            advice += ' To think less, set `output_config.effort` to `"low"`.'
    hint = USE_ADAPTIVE if mode != "between_tools" and "adaptive" in model.thinking_types else ""
    rule = "adaptive-thinking" if mode == "adaptive" else "thinking-mode"
    types = ", ".join(f"`{other}`" for other in model.thinking_types)
    return place.breaks(rule, mode=mode, model=model.id, types=types, hint=hint, advice=advice)


def _check_budget(request: Request) -> Findings:
    config = (request / "thinking").tagged("enabled")
    budget, most = config.number("budget_tokens"), request.number("max_tokens")
    if budget is not None and budget < MIN_BUDGET:
        advice = f"Change it to `{MIN_BUDGET}` or more, with a `max_tokens` above that."
        yield (config / "budget_tokens").should_be(f"greater than or equal to {MIN_BUDGET}", advice)
    elif budget and most and budget >= most and not request.has_beta("interleaved-thinking"):
        yield (request / "max_tokens").breaks("thinking-budget", budget=budget, enough=budget + most)


def _check_open_turn(turns: list[Turn]) -> Findings:
    """With a thinking budget, an unfinished tool loop must begin with a thinking block."""
    opening = None
    for turn in turns:
        if turn.role == "assistant":
            opening = opening or turn
        elif turn.role == "user" and not (turn.blocks and turn.blocks == turn.of("tool_result")):
            opening = None
    if opening and opening.blocks and (first := opening.blocks[0]).kind not in THINKING:
        yield (first / "type").breaks("thinking-dropped", kind=first.kind)

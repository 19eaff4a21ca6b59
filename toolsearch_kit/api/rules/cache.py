"""Check the cache markers of the tools, the system prompt and the messages, in that order."""

from itertools import pairwise

from toolsearch_kit.api.rules.expected import Shape, check_fields
from toolsearch_kit.api.rules.fields import Findings, Place
from toolsearch_kit.api.rules.request import Request
from toolsearch_kit.api.rules.tools import is_marked

MAX_MARKERS = 4
MARKER = Shape({"type": ("ephemeral",)}, {"ttl": ("5m", "1h")}, closed=False)


def check_markers(request: Request) -> Findings:
    blocks = [*request.each("system"), *request.blocks]
    marked = [block for block in blocks if is_marked(block)]
    for block in marked:
        if block.get("text") == "":
            yield (block / "cache_control").breaks("marker-on-empty-text")
    if is_marked(request):  # it marks the last block, unless that has a marker
        if not blocks or not is_marked(blocks[-1]):
            marked.append(request)
        else:
            yield from check_fields(request / "cache_control", MARKER)
            if (ttl := _ttl(request)) != (other := _ttl(blocks[-1])):
                yield (request / "cache_control").breaks("ttl-conflict", ttl=ttl, other=other)
    yield from _check_sequence(request.tools.marked + marked)


def _check_sequence(marked: list[Place]) -> Findings:
    if (count := len(marked)) > MAX_MARKERS:
        # The last marker of the tools, of the system prompt and of the messages saves most, so those stay.
        inner = [place for place, after in pairwise(marked) if _part(place) == _part(after)]
        spare = ", ".join(f"`{place.path}`" for place in inner[: count - MAX_MARKERS])
        advice = f"Remove `cache_control` from {spare}."
        if count > 4 * MAX_MARKERS:
            advice = "Keep only the last `cache_control` in each of `tools`, `system` and `messages`."
        yield (marked[MAX_MARKERS] / "cache_control").breaks("too-many-markers", count=count, advice=advice)
    short = None
    for place in marked:
        yield from check_fields(place / "cache_control", MARKER)
        if _ttl(place) != "1h":
            short = short or place
        elif short:
            yield (place / "cache_control" / "ttl").breaks("ttl-order", earlier=short.path)


def _ttl(place: Place) -> str:
    return (place / "cache_control").text("ttl") or "5m"


def _part(place: Place) -> str:
    return place.path.partition(".")[0] or "messages"

"""The first place at which two contexts differ, in words."""

from typing import NamedTuple

from toolsearch_kit.api.context import Context, Segment

PARTS = ("tools", "system", "messages")
SETTINGS = ("speed", "output_config.format", "tool_choice", "thinking", "output_config.effort", "images")
MARGIN = 40  # characters shown on either side of a difference


class Change(NamedTuple):
    """`was` and `now` are the text around the difference, if there is any to compare."""

    path: str
    cause: str
    fix: str = ""
    was: str = ""
    now: str = ""


def first_change(before: Context, after: Context, *, within: int) -> Change | None:
    """The first difference in the first `within` segments of `before`."""
    if before.model.id != after.model.id:
        cause = f"The model changed from {before.model.id} to {after.model.id}."
        return Change("model", cause, "Each model has a cache of its own. Use one model in a conversation.")
    pairs = zip(before.segments[:within], after.segments, strict=False)
    for old, new in pairs:
        if old.key != new.key:
            if "tools" in (old.part, new.part):
                return _in_tools(before, after, old, new)
            return _in_text(old, new)
    return None


def _in_tools(before: Context, after: Context, old: Segment, new: Segment) -> Change:
    if old.name in before.loaded and old.name not in after.loaded:
        fix = "Send the same loaded tools in every request. To forbid calls, use tool_choice none."
        return Change(old.path, f"{old.name} is no longer a loaded tool.", fix)
    if new.name in after.loaded and new.name not in before.loaded:
        fix = "Add it with defer_loading and let a search find it, or load it from the first request on."
        if new.name in before.states:
            fix = "Leave it deferred: a tool that was found stays usable through the history."
        return Change(new.path, f"{new.name} was added to the loaded tools.", fix)
    if old.kind == new.kind and old.name == new.name:
        fix = "Keep a loaded definition exactly the same, including the order of its keys."
        return Change(new.path, f"The definition of {new.name} changed.", fix, *_excerpts(old, new))
    if sorted(before.loaded) == sorted(after.loaded) and old.name and new.name:
        cause = f"The loaded tools changed order: {new.name} is where {old.name} was."
        return Change(new.path, cause, "Sort the tools, so that every request has them in one order.")
    return Change("tools", "The list of tools changed.", "Send the same loaded tools in every request.")


def _in_text(old: Segment, new: Segment) -> Change:
    first = min(new, old, key=_order)
    if first.kind == "setting":
        return _in_setting(first, old, new)
    if first.part == "system":
        fix = "Move whatever varies, such as the time or a user's name, into the latest message."
        return Change(first.path, "The system prompt changed.", fix, *_excerpts(old, new))
    if "preamble" in (old.kind, new.kind):
        cause = "Only one of the requests has deferred tools. This miss is inferred, not documented."
        fix = (
            "Defer at least one tool in every request, or in none. Recorded bills show that the API adds "
            "text for the first deferred tool, though the docs say that the cache holds."
        )
        return Change("tools", cause, fix)
    if old.kind == new.kind == "expansion" and old.name == new.name:
        fix = "Once found, a deferred tool is part of the history. Keep its definition as it was."
        return Change(
            new.path, f"The definition of {new.name}, found earlier, changed.", fix, *_excerpts(old, new)
        )
    fix = "Only append to the history. If you must trim it, do so rarely and in large steps."
    return Change(old.path, "An earlier message was changed or removed.", fix, *_excerpts(old, new))


def _order(segment: Segment) -> tuple[int, int]:
    """A segment's place in a prompt. Of two that differ, the earlier one is what was added or removed."""
    within_part = SETTINGS.index(segment.path) if segment.kind == "setting" else len(SETTINGS)
    return PARTS.index(segment.part), within_part


def _in_setting(setting: Segment, old: Segment, new: Segment) -> Change:
    if setting.path == "images":
        fix = "Adding the first image, or removing the last, empties the messages' part of the cache."
        return Change("messages", "One request has images and the other has none.", fix)
    lost = "all of the cache after the tools"
    if setting.part == "messages":
        lost = "the messages' part of the cache"
    more = ", and on some models more" if setting.path in ("thinking", "output_config.effort") else ""
    fix = f"Keep it the same where you can: changing it empties {lost}{more}."
    was, now = (each.text if each.path == setting.path else "(the default)" for each in (old, new))
    if old.path == new.path:
        was, now = _excerpts(old, new)
    return Change(setting.path, f"{setting.path} changed.", fix, was, now)


def _excerpts(old: Segment, new: Segment) -> tuple[str, str]:
    """The text of both segments around their first difference."""
    if old.path != new.path and old.kind != "definition":
        return "", ""
    texts = [segment.text + (segment.detail if old.text == new.text else "") for segment in (old, new)]
    differing = (i for i, (a, b) in enumerate(zip(*texts, strict=False)) if a != b)
    at = next(differing, min(map(len, texts)))
    start, end = max(0, at - MARGIN), at + MARGIN

    def excerpt(text: str) -> str:
        return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")

    return excerpt(texts[0]), excerpt(texts[1])

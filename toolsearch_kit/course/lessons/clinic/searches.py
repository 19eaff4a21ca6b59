"""The clinic's cases that end in a 200, with a search that failed or found nothing."""

from typing import Any

from toolsearch_kit.api.limits import ErrorCode
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.lessons import wire_blocks as wire
from toolsearch_kit.course.lessons.clinic.case import (
    DISPATCH,
    TOOLS,
    WEATHER,
    Case,
    Fix,
    RightFix,
    Trial,
    changed,
    finds,
)
from toolsearch_kit.offline.emulator.script import Pass, Say, Search

REGEX_TOOLS = [wire.REGEX, *TOOLS[1:]]
RAIN_WORDS = """weather forecast rain rainfall drizzle shower downpour storm thunder sleet snow hail cloud
    wind gust temperature humidity precipitation outlook"""


def _gives_up(tools: list[JSON], query: str, error: ErrorCode | None = None, **fields: Any) -> Trial:
    script: list[Pass] = [[Search(query, error=error)], [Say("Sorry, I could not find a tool for that.")]]
    return Trial(wire.request(tools, **fields), script)


def open_bracket() -> Case:
    broken = _gives_up(REGEX_TOOLS, "(weather")
    failed = wire.assistant(wire.regex_search("(weather"), wire.failed("invalid_tool_input"))
    return Case(
        "An open bracket",
        "With the regex tool, Claude writes the pattern `(weather`.",
        broken,
        Fix(
            "Catch BadRequestError",
            broken,
            "Nothing was raised, so the handler never runs. Your request was fine.",
        ),
        Fix(
            "Send a better pattern in a tool_result",
            finds(REGEX_TOOLS, failed, wire.user(wire.result("weather", id="srvtoolu_1"))),
            "You never answer a search, not even a failed one.",
        ),
        RightFix(
            "Ask Claude to try again",
            finds(REGEX_TOOLS, failed, wire.user(wire.text("Please try a simpler pattern."))),
            "Claude wrote the pattern and can read the error. It may also search again by itself, in the "
            "same response.",
        ),
    )


def long_pattern() -> Case:
    pattern = "|".join(f".*{word}.*" for word in RAIN_WORDS.split())
    return Case(
        "A long pattern",
        f"With the regex tool, Claude lists every word for rain that it knows, in {len(pattern)} characters.",
        _gives_up(REGEX_TOOLS, pattern),
        RightFix(
            "Ask for short patterns",
            finds(REGEX_TOOLS, system="Search with short patterns."),
            "A pattern can have 200 characters. "
            "You cannot edit Claude's search, but the system prompt can guide it.",
        ),
        Fix(
            "Set max_length on the search tool",
            _gives_up([wire.REGEX | {"max_length": 500}, *TOOLS[1:]], pattern),
            "There is no such setting. The limit is fixed.",
        ),
        Fix(
            "Raise max_tokens",
            _gives_up(REGEX_TOOLS, pattern, max_tokens=4096),
            "That limits the whole response. The search has its own limit.",
        ),
    )


def pasted_email() -> Case:
    email = "Will the weather hold for the riders on the canal route this afternoon? " * 8
    return Case(
        "A pasted email",
        f"With the BM25 tool, Claude uses a customer's whole email as its query: {len(email)} characters.",
        _gives_up(TOOLS, email),
        Fix("Switch to the regex tool", _gives_up(REGEX_TOOLS, email), "Its limit is even lower."),
        RightFix(
            "Ask for a few keywords",
            finds(TOOLS, system="Search with a few keywords."),
            "A BM25 query can have 500 characters, so ask for keywords in the system prompt.",
        ),
        Fix(
            "Shorten the tool's description",
            _gives_up(changed(WEATHER, description="Weather."), email),
            "The limit is on the query, not on what it searches.",
        ),
    )


def outage() -> Case:
    down = _gives_up(TOOLS, "weather", "unavailable")
    return Case(
        "An outage",
        "Your request is valid and so is Claude's query, but the service that runs searches is down.",
        down,
        Fix(
            "Raise the SDK's max_retries",
            down,
            "The SDK retries failed HTTP requests. This one succeeded.",
        ),
        RightFix(
            "Wait, then send the request again",
            finds(TOOLS),
            "Change nothing, and retry a few times. If the outage continues, load the tools that you "
            "need most.",
        ),
        Fix(
            "Tell the user that there is no such tool",
            down,
            "There is one. A search that failed says nothing about what exists.",
        ),
    )


def morning_rush() -> Case:
    busy = _gives_up(TOOLS, "weather", "too_many_requests")
    return Case(
        "The morning rush",
        "All the staff ask at the same time, and the searches exceed their rate limit.",
        busy,
        Fix(
            "Catch RateLimitError",
            busy,
            "That is for HTTP 429. The limit on searches is reported inside a 200.",
        ),
        Fix(
            "Send it again immediately, until it works",
            busy,
            "That adds more load, and every try is billed.",
        ),
        RightFix(
            "Retry after longer and longer waits",
            finds(TOOLS),
            "This is called backoff. If you keep your busiest tools loaded, Claude also searches less.",
        ),
    )


def slow_pattern() -> Case:
    slow = _gives_up(REGEX_TOOLS, r"(\w+\s?)+rain$", "execution_time_exceeded")
    return Case(
        "A slow pattern",
        r"Claude writes `(\w+\s?)+rain$`. It is valid, but a repeat inside a repeat can run for hours.",
        slow,
        RightFix(
            "Ask for plain patterns",
            finds(REGEX_TOOLS, system="Search with plain words."),
            "The search has to be simpler. The BM25 tool also works, because it runs no patterns.",
        ),
        Fix("Raise the client's timeout", slow, "The time limit is the server's, not yours."),
        Fix(
            "Run the same search a minute later",
            slow,
            "The same pattern is just as slow a minute later.",
        ),
    )


def unknown_word() -> Case:
    empty = _gives_up(TOOLS, "drizzle")
    reworded = changed(WEATHER, description=f"{DISPATCH[WEATHER].description} Covers rain and drizzle.")
    return Case(
        "An unknown word",
        "Claude searches for `drizzle`, a word that none of your tools contains.",
        empty,
        Fix("Retry after a wait", empty, "Nothing failed, so the same search finds nothing again."),
        RightFix(
            "Reword the tool",
            finds(reworded, query="drizzle"),
            "An empty result is not an error. The description needs the word: see lesson 07.",
        ),
        Fix("Look for an error_code", empty, "There is none: only an empty `tool_references`."),
    )

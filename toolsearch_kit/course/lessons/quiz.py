"""The closing quiz: one question for each of fourteen common misconceptions."""

from collections.abc import Sequence

from toolsearch_kit.course.exercises.prediction import TICK, Prediction
from toolsearch_kit.course.lessons.syllabus import LESSONS, route

ALL = ""  # in place of a route


class Question:
    """A question of the quiz, whose right option has a tick, and the `lesson` that teaches it.

    A right answer is told the `moral`. A wrong one gets the `correction`, which also names the right option.
    """

    def __init__(self, module: str, text: str, options: Sequence[str], moral: str) -> None:
        self.lesson = next(lesson for lesson in LESSONS if lesson.module == module)
        (right,) = (option for option in options if option.startswith(TICK))
        self.correction = f"The answer is “{right.removeprefix(TICK)}”. {moral}"
        self.prediction = Prediction(text, dict.fromkeys(options, self.correction) | {right: moral})


QUESTIONS = (
    Question(
        "build_a_catalog",
        "You defer 500 tools. What happens to the size of the request that you upload?",
        ("It gets much smaller", "✓ It stays about the same", "It gets smaller after the first turn"),
        "Every request contains every definition. `defer_loading` makes only the context smaller.",
    ),
    Question(
        "error_clinic",
        "A search found a tool three turns ago. You no longer offer it. What is safest to send now?",
        ("`tools` without it", "An empty definition with its name", "✓ Its original definition"),
        "A reference to a missing tool is a 400. On the newest models, a changed definition can be one too.",
    ),
    Question(
        "errors_in_the_wild",
        "A response holds a search with no result yet, beside a call to your tool. What do you reply?",
        ("✓ A result for your tool, alone", "A result for each of the two", "Your result, then some text"),
        "That search is waiting, and runs next. Answer your own tool only, and never a `srvtoolu_` id.",
    ),
    Question(
        "what_emptied_my_cache",
        "Your `tools` end with 120 deferred ones. Where does the cache marker for tools go?",
        ("On the very last tool", "✓ On the last loaded tool", "On every loaded tool"),
        "A marker on a deferred tool is a 400, and a request has four markers at most.",
    ),
    Question(
        "cost_and_caching",
        "Search takes 85% of the definition tokens out of context. What happens to the bill?",
        ("It falls by about 85%", "It falls, but by less", "✓ It may fall or rise"),
        "Cached definitions were cheap already, and each search bills the prompt again. Calculate it.",
    ),
    Question(
        "cost_and_caching",
        "Which of these causes a cache miss?",
        (
            "✓ Your code adds a found tool as a loaded one",
            "Claude's search finds a new tool",
            "Both of them do",
        ),
        "The API adds a found tool after the cached prefix. A new loaded tool changes the prefix.",
    ),
    Question(
        "audit_your_tools",
        "An MCP server has a tool named `files.read`. You send its tools to the API unchanged. What fails?",
        ("Nothing", "Calls to that tool", "✓ The whole request"),
        "MCP allows a dot in a name and the API does not, so every request is a 400. "
        "Claude Code and the Agent SDK replace the dot for you.",
    ),
    Question(
        "audit_your_tools",
        "Which of these does the API refuse?",
        ("A schema with no `required`", "✓ `anyOf` at a schema's root", "A name of 100 characters"),
        "A union fails only at the root. `required` is optional, and names may have 128 characters.",
    ),
    Question(
        "bm25_search",
        "A tool says only “cancel a delivery”. Does a BM25 search for “stop my parcel” find it?",
        ("✓ No", "Yes, and first", "Yes, but with a low rank"),
        "BM25 matches words, not meanings. Put your users' words in the description.",
    ),
    Question(
        "claude_code_toolsearch",
        "Where does the query `select:Read,Edit` load exactly those two tools?",
        ("In the API's regex search", "✓ In Claude Code's ToolSearch", "In either of them"),
        "ToolSearch is a client tool with its own syntax. To the API, `select:` is just text.",
    ),
    Question(
        "custom_search_and_mcp",
        "Your own search tool returns references and a note, in one `tool_result`. What happens?",
        ("Claude reads both", "The note is dropped", "✓ The request is a 400"),
        "References cannot share a `tool_result` with text. Put the note after it, in the same message.",
    ),
    Question(
        "custom_search_and_mcp",
        "You write an MCP server, and set `defer_loading` on its tools. Are they deferred?",
        ("✓ Only if the client chooses to", "Yes, by every client", "Yes, but only by the API"),
        "`defer_loading` is a field of the Messages API, not of MCP. The client decides what to defer.",
    ),
    Question(
        "agent_sdk_settings",
        "With `ENABLE_TOOL_SEARCH=auto`, a 1M window and 55K tokens of tools, no error comes. Is search on?",
        ("Yes: there is no error", "✓ No: it is under the threshold", "Yes: there are over 10K tokens"),
        "`auto` waits for 10% of the window, here 100K tokens. Success proves nothing: count the tokens.",
    ),
    Question(
        "claude_code_toolsearch",
        "ToolSearch answers `No matching deferred tools found`. What do you know?",
        ("✓ Only that nothing matched", "That no such tool exists", "That its server is down"),
        "A typo and a disabled server give the same reply. Check `/mcp`.",
    ),
)


def questions_on(name: str) -> tuple[Question, ...]:
    """The questions that the route of that name prepares for."""
    return tuple(question for question in QUESTIONS if name == ALL or question.lesson in route(name))

"""The learner takes Claude's place, and sees only what Claude sees."""

import json
from typing import Any

from markupsafe import Markup

from toolsearch_kit.api.cache import PromptCache
from toolsearch_kit.api.context import Context, read_context
from toolsearch_kit.api.rules.schemas import misfit, why_unsafe
from toolsearch_kit.api.wire import search_variant
from toolsearch_kit.base.render.html import Macros
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.offline.emulator.arguments import make_arguments
from toolsearch_kit.offline.emulator.rehearsal import opening
from toolsearch_kit.offline.emulator.response import MAX_PASSES, Response, playing
from toolsearch_kit.offline.emulator.script import Call, Search
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.catalog_picker import SAMPLE
from toolsearch_kit.widgets.panel import Panel
from toolsearch_kit.widgets.question_box import QuestionBox

HTML = Macros("widgets/play_claude.html")

# A label, a question in the user's words rather than the tool's, and the sample's tool for it.
MISSIONS = (
    ("Wet riders", "Will the riders get wet in Leeds this afternoon?", "get_weather_data"),
    ("Night shift", "The site has crashed. Who should I phone tonight?", "grafana_get_oncall"),
    ("Long waits", "Bookings take a long time. Which SQL is the cause?", "postgres_list_slow_queries"),
    ("Tell everyone", 'Tell #riders "The bridge is closed".', "slack_post_message"),
)
WANTED = {question: tool for _, question, tool in MISSIONS}


class PlayClaude(Panel):
    """Search until the right tool is in context, then call it. The server's loop does the rest."""

    def __init__(self, catalog: Catalog | None = None) -> None:
        self.query = controls.text("Your search", placeholder="words that the tool's author would use")
        self.tool = controls.dropdown("Tool to call", [])
        self.arguments = controls.text("Arguments", "{}", code=True)
        self._moves: list[Search | Call] = []
        self._context: Context | None = None
        self._bill = 0
        questions = {label: question for label, question, _ in MISSIONS}
        self.asking = QuestionBox(self, catalog, questions, self._restart)
        self.tool.observe(self._suggest_arguments, "value")
        self.query.on_msg(lambda *_: self.refresh(self._search))  # its one message is the Enter key
        search, call = self.button("Search", self._search, primary=True), self.button("Call", self._call)
        self.query.layout = self.arguments.layout = {"flex": "1 1 300px"}
        moves = [
            controls.row(self.query, search, self.button("Start again", self._restart)),
            controls.row(self.tool, self.arguments, call),
        ]
        super().__init__("You are Claude", [self.asking, *moves])

    def draw(self) -> Markup:
        context = self._context or self._play([])
        call = next((move for move in self._moves if isinstance(move, Call)), None)
        return HTML.view(
            context=context,
            searches=len(self._moves) - bool(call),
            call=call,
            wanted=WANTED.get(self.asking.question.value) if self.asking.picker.value == SAMPLE else None,
            bill=self._bill,
        )

    def preview(self) -> Markup:
        if self._context is None:
            return super().preview()
        return HTML.preview(self.asking.question.value, self._context)

    def _search(self) -> None:
        if not self.query.value.strip():
            raise ValueError("Type something to search for.")
        self._move(Search(self.query.value))

    def _call(self) -> None:
        if self.tool.value is None:
            raise ValueError("You see no tool to call. Search for one first.")
        try:
            arguments = json.loads(self.arguments.value)
        except (ValueError, RecursionError):
            arguments = None
        if not isinstance(arguments, dict):
            raise ValueError('The arguments are a JSON object, such as {"location": "Leeds"}.')
        assert self._context
        schema = self._context.definitions[self.tool.value]["input_schema"]
        if problem := _misfit(arguments, schema):
            raise ValueError(f"The arguments do not fit {self.tool.value}: {problem}. Read its definition.")
        self._move(Call(self.tool.value, arguments))

    def _move(self, move: Search | Call) -> None:
        """Play a move after the earlier searches. It replaces an earlier call, which ended the response."""
        searches = [earlier for earlier in self._moves if isinstance(earlier, Search)]
        if len(searches) == MAX_PASSES:
            raise ValueError(f"After {MAX_PASSES} passes the API stops with pause_turn. Start again.")
        self._play([*searches, move])

    def _play(self, moves: list[Search | Call]) -> Context:
        request = opening(self.asking.tools, self.asking.question.value)
        response = Response(request, PromptCache(), {})
        content = response.write(playing([move] for move in moves))["content"]
        if moves:
            request["messages"].append({"role": "assistant", "content": content})
        self._moves, self._context = moves, read_context(request)
        self._bill = sum(bill["uncached"] for bill in response.bills[: len(moves)])
        self._list_tools(self._context)
        return self._context

    def _list_tools(self, context: Context) -> None:
        """The tools in context, those of the latest search first."""
        found = [name for segment in reversed(context.segments) for name in segment.references]
        names = [name for name in (*found, *context.loaded) if not search_variant(context.definitions[name])]
        options = tuple(dict.fromkeys(names))[: controls.PAGE_SIZE]
        if options != self.tool.options:
            self.tool.options, self.tool.value = options, next(iter(options), None)

    def _suggest_arguments(self, change: Any) -> None:
        if self._context and self.tool.value:
            question = self.asking.question.value
            arguments = make_arguments(self._context.definitions[self.tool.value], question, question)
            self.arguments.value = json.dumps(arguments, ensure_ascii=False)

    def _restart(self) -> None:
        self._moves, self._context, self.tool.options, self.query.value = [], None, (), ""
        self.arguments.value = "{}"


def _misfit(arguments: JSON, schema: JSON) -> str:
    """What is wrong with the arguments, if anything. The parts of a schema that are unsafe to run pass."""
    known = schema.get("properties", {})
    takes_others = schema.get("additionalProperties") or "patternProperties" in schema
    if not takes_others and (unknown := [name for name in arguments if name not in known]):
        return f"it has no argument {unknown[0]!r}"
    safe = {
        name: part
        for name, part in known.items()
        if isinstance(part, dict) and not why_unsafe([arguments], part)
    }
    return misfit(arguments, {"properties": safe, "required": schema.get("required", [])})

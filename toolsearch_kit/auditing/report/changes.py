"""What a set-up changes in the tools of one logged conversation. `rerun.py` then prices that change."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from toolsearch_kit.api.limits import DEFAULT_RESULTS
from toolsearch_kit.api.models import DEFAULT_MODEL, Model, model_info
from toolsearch_kit.api.tokens import FRAMING
from toolsearch_kit.auditing.logs.traffic import Conversation, Toolset, assumed_tokens, search_overhead
from toolsearch_kit.auditing.logs.usage import Usage
from toolsearch_kit.auditing.report.rerun import Change
from toolsearch_kit.auditing.report.scenario import Scenario
from toolsearch_kit.auditing.report.setup import Setup

Sizes = Mapping[str, float]


class Changes:
    """Applies a set-up to each conversation's own tools. With `as_today`, those are updated first."""

    def __init__(self, scenario: Scenario, logs: Usage, *, as_today: bool) -> None:
        self.scenario, self.logs, self.as_today = scenario, logs, as_today
        self._counted = cache(scenario.sizes)
        self._sizes = cache(self._sizes_with)
        self._latest = {each.name: each.tokens(model_info(DEFAULT_MODEL)) for each in logs.defined}
        self._finds = cache(self._search)

    def of(
        self, talk: Conversation, model: Model, setup: Setup, tool_tokens: float, found: int
    ) -> Change | None:
        """The change, if any. An unknown definition has `tool_tokens`. A new search finds `found` tools."""
        name, old = self.scenario.name, self._billed(talk)
        new = self._under(setup, talk, old)
        old_sizes, new_sizes = self._sizes(model, self._scale(talk), slim=setup.slim)
        deferred = frozenset(new.deferred)
        # A search cannot find the tools that the user has removed since.
        removed = {tool for tool in old.deferred if name(tool) not in setup.gone} - deferred - set(new.loaded)

        def tokens(tools: Iterable[str], sizes: Sizes) -> float:
            return sum(sizes.get(name(tool)) or assumed_tokens(tool, tool_tokens) for tool in tools)

        def prefix(tools: Toolset, sizes: Sizes) -> float:
            if not tools.search_on:
                return tokens(tools.loaded, sizes) + tools.unnamed * tool_tokens
            return tokens(tools.loaded, sizes) + search_overhead(model, client=talk.client)

        def finds(tool: str) -> Sequence[str]:
            """A client selects the tool by its name. On the API, a search finds its neighbours too."""
            spelled = {} if talk.client else {name(each): each for each in deferred - {tool}}
            near = [spelled[each] for each in self._finds(name(tool)) if each in spelled] if spelled else []
            return [tool, *near][:found]

        growth = prefix(new, new_sizes) - prefix(old, old_sizes)
        if not growth and deferred == set(old.deferred) and new_sizes == old_sizes:
            return None
        framing = FRAMING[model.tokenizer].search_result
        return Change(
            search=setup.search,
            prefix=growth,
            names=new.name_tokens - old.name_tokens if talk.client else 0,
            deferred=deferred,
            newly_deferred=deferred.intersection(old.loaded),
            finds=cache(finds),
            old_result=lambda tools: framing + tokens(tools, old_sizes),
            new_result=lambda tools: framing + tokens((t for t in tools if t not in removed), new_sizes),
        )

    def _scale(self, talk: Conversation) -> float:
        """How large a conversation's definitions were, beside the latest ones that the logs hold."""
        latest = sum(self._latest.get(name, 0) for name in talk.tools.names)
        return talk.tools_size / latest if talk.tools_size and latest else 1

    def _sizes_with(self, model: Model, scale: float, *, slim: bool) -> tuple[Sizes, Sizes]:
        """The tokens of each definition as it was billed, and as it would be."""
        billed = {name: scale * size for name, size in self._counted(model, as_billed=True).items()}
        sizes = self._counted(model) if self.as_today else billed
        slimmer = self.scenario.slimmer if slim else {}
        return billed, {name: size * slimmer.get(name, 1) for name, size in sizes.items()}

    def _billed(self, conversation: Conversation) -> Toolset:
        """A conversation's tools as they were billed. The given catalog fills in those that its log lacks."""
        logged, scenario = conversation.tools, self.scenario
        if conversation.ignored:
            return Toolset(False, loaded=logged.names)
        named = set(map(scenario.name, logged.names))
        missing = tuple(name for name in scenario.catalog.names if name not in named)
        if not scenario.evidence.catalog:
            missing = ()
        if not logged.search_on:
            built_in = sorted(scenario.mechanism.built_in_tools - named) if conversation.client else ()
            return logged if logged.counted else Toolset(False, loaded=(*logged.loaded, *missing, *built_in))
        # A client's log names only those loaded tools that were called.
        loaded = tuple(name for name in missing if conversation.client and name in scenario.loaded_today)
        deferred = tuple(name for name in missing if name not in scenario.loaded_today)
        if logged.counted and len(deferred) > logged.unnamed:
            deferred = ()  # the catalog has tools that this conversation did not have
        unnamed = max(logged.unnamed - len(deferred), 0)
        return Toolset(True, logged.deferred + deferred, logged.loaded + loaded, unnamed)

    def _under(self, setup: Setup, talk: Conversation, old: Toolset) -> Toolset:
        """The conversation's tools under a set-up."""
        scenario, name = self.scenario, self.scenario.name
        meant = old if old.search_on else talk.tools  # they differ where a gateway ignored the deferral
        kept = frozenset(map(name, meant.loaded if meant.search_on else ()))
        tools, gone = old.names, setup.gone
        if self.as_today:
            kept = (kept - scenario.present) | scenario.loaded_today
            todays = scenario.catalog.names or scenario.others
            if not set(map(name, tools)).isdisjoint(todays):  # or else it is another agent's
                tools, gone = tuple(dict.fromkeys(tools + scenario.added)), gone.union(scenario.removed)

        stay = setup.keeps_loaded(kept)
        remaining = [tool for tool in tools if name(tool) not in gone]
        deferred = tuple(tool for tool in remaining if setup.search and name(tool) not in stay)
        loaded = tuple(tool for tool in remaining if not setup.search or name(tool) in stay)
        # A client sends its search tool only while some tool is deferred.
        searchable = old.unnamed or (deferred if talk.client else remaining)
        return Toolset(setup.search and bool(searchable), deferred, loaded, old.unnamed)

    def _search(self, name: str) -> Sequence[str]:
        """What the kit's BM25 finds for a tool's name, best first."""
        catalog, own_name = self.scenario.catalog, self.scenario.name
        for logged in self.logs.defined:
            if logged.finds and own_name(logged.name) == name:
                return list(map(own_name, logged.finds))
        return catalog.search(name, limit=2 * DEFAULT_RESULTS).names if name in catalog else ()

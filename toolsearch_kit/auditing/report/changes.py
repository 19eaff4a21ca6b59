"""What a set-up changes in the tools of one logged conversation. `rerun.py` then prices that change."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from toolsearch_kit.api.limits import DEFAULT_RESULTS
from toolsearch_kit.api.models import Model
from toolsearch_kit.api.tokens import FRAMING
from toolsearch_kit.auditing.logs.traffic import Conversation, Toolset, search_overhead
from toolsearch_kit.auditing.logs.usage import Usage
from toolsearch_kit.auditing.report.rerun import Change
from toolsearch_kit.auditing.report.scenario import Scenario
from toolsearch_kit.auditing.report.setup import Setup


class Changes:
    """Applies a set-up to each conversation's own tools. With `as_today`, those are updated first."""

    def __init__(self, scenario: Scenario, logs: Usage, *, as_today: bool) -> None:
        self.scenario, self.logs, self.as_today = scenario, logs, as_today
        self._sizes = cache(scenario.sizes)
        self._finds = cache(self._search)

    def of(
        self, talk: Conversation, model: Model, setup: Setup, tool_tokens: float, found: int
    ) -> Change | None:
        """The change, if any. An unknown definition has `tool_tokens`. A new search finds `found` tools."""
        name, sizes = self.scenario.name, self._sizes(model)
        old = self._billed(talk)
        new = self._under(setup, talk, old)
        deferred = frozenset(new.deferred)

        def tokens(tools: Iterable[str], slimmer: Mapping[str, float]) -> float:
            return sum(sizes.get(name(tool), tool_tokens) * slimmer.get(name(tool), 1) for tool in tools)

        def prefix(tools: Toolset, slimmer: Mapping[str, float]) -> float:
            if not tools.search_on:
                return tokens(tools.loaded, slimmer) + tools.unnamed * tool_tokens
            return tokens(tools.loaded, slimmer) + search_overhead(model, client=talk.client)

        def finds(tool: str) -> Sequence[str]:
            """A client selects the tool by its name. On the API, a search finds its neighbours too."""
            spelled = {} if talk.client else {name(each): each for each in deferred - {tool}}
            near = [spelled[each] for each in self._finds(name(tool)) if each in spelled] if spelled else []
            return [tool, *near][:found]

        slimmer = self.scenario.slimmer if setup.slim else {}
        growth, framing = prefix(new, slimmer) - prefix(old, {}), FRAMING[model.tokenizer].search_result
        if not (growth or slimmer) and deferred == set(old.deferred):
            return None
        return Change(
            search=setup.search,
            prefix=growth,
            names=new.name_tokens - old.name_tokens if talk.client else 0,
            deferred=deferred,
            newly_deferred=deferred.intersection(old.loaded),
            finds=cache(finds),
            old_result=lambda tools: framing + tokens(tools, {}),
            new_result=lambda tools: framing + tokens(tools, slimmer),
        )

    def _billed(self, conversation: Conversation) -> Toolset:
        """A conversation's tools as they were billed. The given catalog fills in those that its log lacks."""
        logged, scenario = conversation.tools, self.scenario
        if conversation.ignored:
            return Toolset(False, loaded=logged.deferred + logged.loaded)
        named = set(map(scenario.name, logged.deferred + logged.loaded))
        missing = tuple(name for name in scenario.catalog.names if name not in named)
        if not scenario.evidence.catalog:
            missing = ()
        if not logged.search_on:
            built_in = scenario.mechanism.built_in_tools if conversation.client else 0
            return logged if logged.counted else Toolset(False, (), logged.loaded + missing, built_in)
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
        tools, gone = old.deferred + old.loaded, setup.gone
        if self.as_today:
            kept = (kept - scenario.present) | scenario.loaded_today
            if any(name(tool) in scenario.catalog for tool in tools):  # or else it is another agent's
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

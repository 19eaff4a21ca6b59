"""The inputs of an audit. Each one is what the user gave, or else what the logs show, or else a default."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from types import MappingProxyType
from typing import Any, Literal

from toolsearch_kit.api.models import DEFAULT_MODEL, MODELS, Model, model_info
from toolsearch_kit.api.tokens import definition_tokens
from toolsearch_kit.auditing.logs.traffic import Toolset, priced_as
from toolsearch_kit.auditing.logs.usage import Usage
from toolsearch_kit.auditing.report.api import MessagesApi
from toolsearch_kit.auditing.report.client import Client, by_server
from toolsearch_kit.auditing.report.evidence import Evidence
from toolsearch_kit.auditing.report.setup import Setup
from toolsearch_kit.auditing.report.spellings import spellings
from toolsearch_kit.base.names import server_of
from toolsearch_kit.offline.agent.rules import DEFERRED_BUILT_INS
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.claude_code import has_entry
from toolsearch_kit.tools.cost.workload import MONTH_DAYS, Workload

Basis = Literal["given", "measured", "assumed"]
MUCH_WARMER = 0.25  # a share of the conversations


@dataclass(frozen=True, eq=False, repr=False)
class Scenario:
    """A tool is always called by the name that Claude sees. `name` converts other spellings to that name."""

    evidence: Evidence
    real_search: bool = False

    def __post_init__(self) -> None:
        if not (self.evidence.catalog or self.logs):
            raise ValueError("The catalog is empty, so there is nothing to audit. Give tools, logs or both.")

    @property
    def logs(self) -> Usage | None:
        return self.evidence.logs

    def supposing(self, **changes: Any) -> "Scenario":
        """The same tools and logs with other traffic. The slow work on the tools is not done again."""
        other = replace(self, evidence=replace(self.evidence, **changes))
        vars(other).update(given=self.given, mechanism=self.mechanism, names=self.names)
        return other

    # The tools

    @cached_property
    def given(self) -> Catalog:
        """The definitions that were given or logged, without the user's own search tool."""
        source, own = self.evidence.source, self.evidence.own_search
        if own is None:
            return source
        return replace(source, tools=tuple(tool for tool in source if tool.name != own.name))

    @cached_property
    def mechanism(self) -> MessagesApi | Client:
        key = self.evidence.mechanism or (self.logs.mechanism if self.logs else "api")
        if key != "api":
            return Client(self.given, key, self.real_search)
        if self.real_search:
            raise ValueError("The real search is that of agent-sdk and claude-code. Choose one with --for.")
        search = "regex" if self.logs and self.logs.regex else "bm25"
        ttl = self.logs.tools_ttl if self.logs else None
        return MessagesApi(self.given, search, self.evidence.own_search, ttl)

    @property
    def catalog(self) -> Catalog:
        """The given tools as Claude gets them."""
        return self.mechanism.catalog

    @cached_property
    def names(self) -> Mapping[str, str]:
        """Map every spelling of a given tool's name to its name in `catalog`."""
        return MappingProxyType(spellings(self.evidence, self.mechanism))

    def name(self, spelling: str) -> str:
        return self.names.get(spelling, spelling)

    @cached_property
    def others(self) -> tuple[str, ...]:
        """The tools that only the logs have. For the API, a given catalog is taken to be complete."""
        if self.catalog and not self.mechanism.is_client:
            return ()
        logged = self._logged
        named = [name for name in logged.names if name not in self.names]
        unnamed = logged.unnamed - len(set(self.catalog.names) - self.present)
        return (*named, *(f"(unnamed {n + 1})" for n in range(unnamed)))

    @cached_property
    def servers(self) -> Mapping[str, frozenset[str]]:
        """Each server's tools. Those of no server are under the empty name."""
        servers = defaultdict(set)
        for tool in self.catalog:
            servers[tool.server].add(tool.name)
        for name in self.others:
            servers[server_of(name)].add(name)
        return MappingProxyType({server: frozenset(tools) for server, tools in servers.items()})

    @property
    def groups(self) -> list[frozenset[str]]:
        """What the audit may advise to load or defer: a single tool for the API, or a server in a client."""
        if not self.mechanism.is_client:
            return [frozenset([name]) for tools in self.servers.values() for name in sorted(tools)]
        all_named = self._logged.counted and not self._logged.unnamed  # or else a server's size is not known
        servers = self.servers if all_named else self.catalog.servers
        return [self.servers[name] for name in sorted(servers) if has_entry(name)]

    def subjects(self, tools: Iterable[str]) -> list[str]:
        """These tools as a setting names them. In a client, a server's name stands for all its tools."""
        return by_server(frozenset(tools), self.servers) if self.mechanism.is_client else sorted(tools)

    @property
    def unused_servers(self) -> list[str]:
        """The servers that are connected today and were never called, the largest first."""
        if not (self.logs or self.calls):
            return []
        there = self.present | self.loaded_today if self.present else frozenset(self.catalog.names)
        idle = {name: tools for name, tools in self.servers.items() if name and tools.isdisjoint(self.calls)}
        return sorted(
            (name for name in idle if idle[name] & there), key=lambda name: (-len(idle[name]), name)
        )

    def sizes(self, model: Model, *, as_billed: bool = False) -> dict[str, float]:
        """The tokens of each known definition: as it is today, or `as_billed` in the logs."""
        given = {tool.name: float(definition_tokens(tool.definition(), model)) for tool in self.catalog}
        logged = {self.name(each.name): each.tokens(model) for each in self.logs.defined} if self.logs else {}
        if as_billed or not self.evidence.catalog:
            return given | logged
        # A tool that was given without its schema keeps its logged size.
        bare = {self.name(tool.name) for tool in self.given if tool.input_schema is None}
        return logged | given | {name: logged[name] for name in bare & logged.keys()}

    @cached_property
    def unsized(self) -> frozenset[str]:
        """The tools whose definitions are neither given nor in the logs, apart from a client's own."""
        defined = self.logs.defined if self.logs else ()
        return frozenset(self.others) - DEFERRED_BUILT_INS - {self.name(each.name) for each in defined}

    @property
    def logs_list_built_ins(self) -> bool:
        """Whether the logs name the client's own tools that search defers. If not, they are assumed."""
        return self.on_today or (self.on_today is False and self._logged.counted)

    @cached_property
    def slimmer(self) -> Mapping[str, float]:
        """For each tool that can be slimmed, its slimmed size as a share of its present size."""
        pairs = zip(self.catalog, self.catalog.slimmed(), strict=True)
        shares = {
            old.name: definition_tokens(new.definition(), self.model)
            / definition_tokens(old.definition(), self.model)
            for old, new in pairs
            if new is not old
        }
        return MappingProxyType(shares)

    # What is run today

    @property
    def _logged(self) -> Toolset:
        return self.logs.today if self.logs else Toolset()

    @property
    def on_today(self) -> bool | None:
        """Whether search is on, if logs of this mechanism show it."""
        same = self.logs and (self.logs.mechanism != "api") == self.mechanism.is_client
        return self._logged.search_on if same else None

    @property
    def setting_unseen(self) -> bool:
        """Whether there are logs, and they do not show if search is on."""
        return self.logs is not None and self.logs.today.search_on is None

    @property
    def today(self) -> Setup:
        """Today's set-up. If no logs show it, search is assumed to be on in a client, and off for the API."""
        return Setup(self.mechanism.is_client if self.on_today is None else self.on_today)

    @cached_property
    def present(self) -> frozenset[str]:
        """The tools that the logs name for today."""
        return frozenset(map(self.name, self._logged.names))

    @cached_property
    def loaded_today(self) -> frozenset[str]:
        """The tools that stay loaded when search is on."""
        if not self.on_today:
            return self.mechanism.marked
        loaded = frozenset(map(self.name, self._logged.loaded))
        deferred = self.present - loaded
        if self.mechanism.is_client:  # its logs name only those tools of a loaded server that were called
            whole = (tools for tools in self.servers.values() if tools & loaded and not tools & deferred)
            loaded = loaded.union(*whole)
        return loaded | self.mechanism.marked

    @cached_property
    def added(self) -> tuple[str, ...]:
        """Today's tools that came with a deploy, or were given and are in no log that names all its tools."""
        if not (self.logs and self._logged.counted) or self._logged.unnamed:
            return ()
        logged = {*map(self.name, self.logs.offered), *self.loaded_today}
        logged.difference_update(map(self.name, self.logs.deploy.came))
        return tuple(name for name in (*self.catalog.names, *self.others) if name not in logged)

    @cached_property
    def removed(self) -> tuple[str, ...]:
        """The logged tools that today's do not include. A client's catalog may be only a part, so none."""
        if not (self.logs and self._logged.counted) or self.mechanism.is_client:
            return ()
        if not self.evidence.catalog:
            return self.logs.deploy.went
        in_use = self.present.intersection(self.calls)  # so the user has only left them out
        return tuple(sorted(set(map(self.name, self.logs.offered)).difference(self.catalog.names, in_use)))

    def to_mark(self, load: frozenset[str]) -> frozenset[str]:
        """The tools to mark so that `load` stays loaded. A client marks whole servers if it can."""
        if not self.mechanism.is_client:
            return load
        after = load | self.loaded_today
        return load.union(*(tools for tools in self.servers.values() if tools & load and tools <= after))

    @cached_property
    def chosen(self) -> frozenset[str] | None:
        """The tools that the user wants loaded, if they said. A server's name stands for all its tools."""
        if self.evidence.keep_loaded is None:
            return None
        names = map(self.name, self.evidence.keep_loaded)
        servers = {server: tools for server, tools in self.servers.items() if server not in self.names}
        return frozenset(tool for name in names for tool in servers.get(name, [name]))

    # The traffic

    @cached_property
    def model(self) -> Model:
        """The given model, or else the logs' most used one if it is known to have tool search."""
        logged = MODELS.get(self.logs.model) if self.logs else None
        if self.evidence.model is None and logged and logged.tool_search is not False:
            return logged
        return model_info(DEFAULT_MODEL if self.evidence.model is None else self.evidence.model)

    @cached_property
    def workload(self) -> Workload:
        start = self.logs.workload if self.logs else self.mechanism.workload
        return replace(replace(start, shared_cache=None) if self.busier else start, **self.evidence.workload)

    @cached_property
    def busier(self) -> bool:
        """Whether the given volume keeps a shared prefix in the cache much more often than the logs did."""
        logs, volume = self.logs, self.evidence.workload.get("conversations")
        if not (logs and logs.days and volume) or self.mechanism.is_client:  # each client has its own prefix
            return False
        logged_volume = ceil(logs.conversations * MONTH_DAYS / logs.days)
        before, after = (
            replace(logs.workload, shared_cache=None, conversations=each) for each in (logged_volume, volume)
        )
        return after.warm > max(before.warm, logs.workload.warm) + MUCH_WARMER

    def basis(self, field: str) -> Basis:
        """Where a field of the workload comes from."""
        if field in self.evidence.workload:
            return "given"
        if self.busier and field == "shared_cache":
            return "assumed"
        return "measured" if self.logs and field in self.logs.measured else "assumed"

    @cached_property
    def calls(self) -> Mapping[str, float]:
        """How often each tool is called."""
        counts: Any = Counter()
        given, logged = self.evidence.calls, self.logs.calls if self.logs else {}
        for name, count in (logged if given is None else given).items():
            counts[self.name(name)] += count
        return MappingProxyType(dict((+counts).most_common()))  # the + drops counts of 0

    @cached_property
    def replays(self) -> bool:
        """Whether the bills come from the logged requests. With another model or traffic, they cannot."""
        evidence = self.evidence
        if not (self.logs and self.logs.history) or self.on_today is None:
            return False
        # A client chooses the models of its subagents, so only its most used model counts.
        own = {priced_as(each.requests[0].model).id for each in self.logs.history if not each.client}
        other_model = evidence.model is not None and {self.model.id} != {self.logs.model, *own}
        other_traffic = evidence.workload.keys() - {"conversations"} or evidence.calls is not None
        return not (other_model or other_traffic or self.busier or evidence.tool_count)

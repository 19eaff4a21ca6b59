"""What an `mcp_toolset` entry does to each of a server's tools."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal, NamedTuple

from toolsearch_kit.api.rules.fields import Place, text_of
from toolsearch_kit.api.rules.toolsets import check_toolset
from toolsearch_kit.api.wire import plain
from toolsearch_kit.base.render.html import View
from toolsearch_kit.base.tool import JSON, Copied, Tool

DEFAULTS = {"enabled": True, "defer_loading": False}


class ResolvedTool(NamedTuple):
    """One tool's state, and the setting that decided it."""

    name: str
    state: Literal["loaded", "deferred", "disabled"]
    reason: str


@dataclass(frozen=True, repr=False)
class ResolvedToolset(View):
    """A server's tools by state. `unknown` holds the names in `configs` that the server lacks."""

    template = "api/toolset.html"

    tools: tuple[ResolvedTool, ...]
    unknown: Copied = Copied([])

    @property
    def loaded(self) -> list[str]:
        return [tool.name for tool in self.tools if tool.state == "loaded"]

    @property
    def deferred(self) -> list[str]:
        return [tool.name for tool in self.tools if tool.state == "deferred"]

    @property
    def disabled(self) -> list[str]:
        return [tool.name for tool in self.tools if tool.state == "disabled"]

    def closest(self, name: str) -> list[str]:
        """Suggest the tool that a misspelled name stands for. The list is empty if none is alike."""
        return get_close_matches(name, [tool.name for tool in self.tools], n=1)

    def __repr__(self) -> str:
        counts = f"{len(self.loaded)} loaded, {len(self.deferred)} deferred, {len(self.disabled)} disabled"
        return f"<Toolset: {counts}>"


def resolve_toolset(toolset: JSON, tools: Iterable[str | Tool]) -> ResolvedToolset:
    """Say whether `toolset` loads, defers or disables each of a server's `tools` (a catalog, or names).

    Each setting comes from the tool's entry in `configs`, else from `default_config`, else from the
    API's default: enabled and not deferred.
    """
    toolset = _read_toolset(toolset)
    names = [tool.name if isinstance(tool, Tool) else tool for tool in tools]
    if isinstance(tools, str) or not all(isinstance(name, str) for name in names):
        raise ValueError("Give the server's tools as a catalog or a list of names.")
    configs, default = toolset.get("configs") or {}, toolset.get("default_config") or {}
    resolved = tuple(_resolve(name, configs.get(name, {}), default) for name in names)
    return ResolvedToolset(resolved, sorted(configs.keys() - set(names)))


def _resolve(name: str, own: JSON, default: JSON) -> ResolvedTool:
    settings = {**DEFAULTS, **default, **own}
    key = "defer_loading" if settings["enabled"] else "enabled"  # the setting that decides
    if key in own:
        source = "configs"
    elif key in default:
        source = "default_config"
    else:
        source = "the API's default"
    reason = f"{key} is {str(settings[key]).lower()} in {source}"
    if not settings["enabled"]:
        return ResolvedTool(name, "disabled", reason)
    return ResolvedTool(name, "deferred" if settings["defer_loading"] else "loaded", reason)


def _read_toolset(given: Any) -> JSON:
    """The toolset as it would be sent. A ValueError explains the first fault that the API would refuse."""
    toolset: JSON = plain(given)
    if text_of(toolset, "type") != "mcp_toolset":
        raise ValueError('A toolset is an object with "type": "mcp_toolset".')
    for finding in check_toolset(Place(toolset)):
        if finding.severity == "error":
            raise ValueError(f"{finding.message}. {finding.fix}")
    return toolset

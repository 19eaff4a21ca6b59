"""Check the toolsets in `tools`: MCP toolsets, and the computer and browser toolsets."""

from toolsearch_kit.api.rules.expected import Shape, check_fields, check_value
from toolsearch_kit.api.rules.fields import Findings, Place, dict_of

SETTINGS = {"enabled": bool, "defer_loading": bool}
# The SDK's types allow a null setting in a client toolset, but not in an MCP toolset.
CLIENT_CONFIG = Shape({}, SETTINGS)
CONFIG = Shape({}, SETTINGS, not_null=tuple(SETTINGS))
TOOLSET = Shape(
    {"mcp_server_name": str},
    {"default_config": dict, "configs": dict, "tools": list, "cache_control": dict},
    not_null=("default_config",),
)

CLIENT_TOOLSET = Shape(
    {},
    {
        "configs": dict,
        "cache_control": dict,
        "allowed_callers": list,
        "strict": bool,
        "defer_loading": object,
    },
)
POINTER = """double_click hold_key key left_click left_click_drag left_mouse_down left_mouse_up middle_click
    mouse_move right_click screenshot scroll triple_click type wait zoom"""
OFF_BY_DEFAULT = ("file_upload", "javascript_exec", "read_console", "read_network")
CLIENT_TOOLSETS = {
    "computer_toolset_20260801": tuple(f"{POINTER} cursor_position".split()),
    "browser_toolset_20260801": (
        *f"""{POINTER} close_tab find form_input get_page_text hover list_tabs navigate new_tab read_page
        scroll_to switch_tab""".split(),
        *OFF_BY_DEFAULT,
    ),
}


def family(kind: str) -> str:
    """A client toolset's name: `computer` or `browser`."""
    return kind.partition("_")[0]


def deferrals(toolset: Place) -> set[bool]:
    """The values that `defer_loading` takes among a toolset's enabled tools."""
    configs = dict_of(toolset.value, "configs")
    if toolset.kind in CLIENT_TOOLSETS:
        settings = [dict_of(configs, name) for name in _enabled_members(toolset)]
    else:
        default = dict_of(toolset.value, "default_config")
        settings = [default, *(default | dict_of(configs, name) for name in configs)]
    return {each.get("defer_loading") is True for each in settings if each.get("enabled") is not False}


def _enabled_members(toolset: Place) -> list[str]:
    def enabled(member: str) -> bool:
        setting = (toolset / "configs" / member).get("enabled")
        return member not in OFF_BY_DEFAULT if setting is None else setting is not False

    return list(filter(enabled, CLIENT_TOOLSETS[toolset.kind]))


def check_client_toolset(toolset: Place) -> Findings:
    configs = toolset.inner("configs")
    yield from check_fields(toolset, CLIENT_TOOLSET)
    yield from check_fields(configs, Shape({}, dict.fromkeys(CLIENT_TOOLSETS[toolset.kind], object)))
    for name, config in configs.fields.items():
        if config is not None:
            yield from check_fields(configs / name, CLIENT_CONFIG)
    if toolset.get("strict") is True:
        yield (toolset / "strict").breaks("extra-field", field="strict", advice="Remove `strict`.")
    for caller in toolset.each("allowed_callers"):
        yield from check_value(caller, ("direct",))
    states = deferrals(toolset)
    if not states:
        yield configs.breaks("empty-toolset")
    elif toolset.get("defer_loading") is not None or len(states) > 1:
        members = ", ".join(f"`{name}`" for name in _enabled_members(toolset))
        yield toolset.breaks("toolset-deferral", members=members)
    elif toolset.get("cache_control") and states == {True}:
        yield toolset.breaks("deferred-toolset-marker")


def check_toolset(toolset: Place) -> Findings:
    """Check an `mcp_toolset` entry, for `check_request` and for `resolve_toolset`."""
    yield from check_fields(toolset, TOOLSET)
    yield from check_fields(toolset.inner("default_config"), CONFIG)
    pinned = {tool.text("name") for tool in toolset.each("tools")}
    for name in (toolset / "configs").fields:
        config = toolset / "configs" / name
        if isinstance(config.value, dict):
            yield from check_fields(config, CONFIG)
        else:
            advice = 'Give the tool\'s settings, such as `{"enabled": false}` or `{"defer_loading": false}`.'
            yield config.should_be("a valid dictionary", advice)
        if pinned and name not in pinned:
            yield config.breaks("unknown-config")
    if toolset.get("cache_control") and deferrals(toolset) == {True}:
        yield toolset.breaks("deferred-toolset-marker")

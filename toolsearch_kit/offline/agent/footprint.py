"""What MCP servers put in Claude Code's context beside their definitions. All figures are estimates."""

from collections.abc import Collection
from dataclasses import dataclass

from toolsearch_kit.api.models import Model
from toolsearch_kit.api.tokens import FRAMING, text_tokens
from toolsearch_kit.base.names import CUSTOM_SERVER
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.claude_code import TEXT_LIMIT

# ToolSearch's definition and the sentence before the deferred names, as the real client sends them.
SEARCH_TOKENS = {"old": 427, "new": 590}


@dataclass(frozen=True)
class Footprint:
    """Tokens of each part. Claude Code's own system prompt and its built-in tools are not counted."""

    model: Model
    instructions: int  # the servers' own, which are there with search on or off
    search_tool: int  # there only with search on

    def names(self, deferred: Collection[str]) -> int:
        """Tokens of the list of deferred names."""
        return text_tokens("\n".join(deferred), self.model)


def footprint(catalog: Catalog, model: Model) -> Footprint:
    """What this catalog takes as MCP servers, beside its definitions."""
    instructions = "\n\n".join(
        f"## {server or CUSTOM_SERVER}\n{text[:TEXT_LIMIT]}" for server, text in catalog.instructions.items()
    )
    search_tool = SEARCH_TOKENS[model.tokenizer] + FRAMING[model.tokenizer].deferral_notice
    return Footprint(model, text_tokens(instructions, model), search_tool)

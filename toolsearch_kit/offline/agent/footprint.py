"""What MCP servers put in Claude Code's context beside their definitions. All figures are estimates.

Claude Code's own system prompt and its built-in tools are not counted.
"""

from collections.abc import Iterable

from toolsearch_kit.api.models import Model
from toolsearch_kit.api.tokens import FRAMING, text_tokens
from toolsearch_kit.base.names import CUSTOM_SERVER
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.claude_code import TEXT_LIMIT

SEARCH_TOKENS = {"old": 427, "new": 590}  # by tokenizer, as the real client sends them


def search_tokens(model: Model) -> int:
    """Tokens of ToolSearch's definition and of the sentence before the deferred names."""
    return SEARCH_TOKENS[model.tokenizer] + FRAMING[model.tokenizer].deferral_notice


def name_tokens(deferred: Iterable[str], model: Model) -> int:
    """Tokens of the list of deferred names."""
    return text_tokens("\n".join(deferred), model)


def instruction_tokens(catalog: Catalog, model: Model) -> int:
    """Tokens of the servers' own instructions, which are there with search on or off."""
    parts = (
        f"## {name or CUSTOM_SERVER}\n{text[:TEXT_LIMIT]}" for name, text in catalog.instructions.items()
    )
    return text_tokens("\n\n".join(parts), model)

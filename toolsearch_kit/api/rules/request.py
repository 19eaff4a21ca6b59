"""A request as the rules see it."""

from toolsearch_kit.api.models import find_model
from toolsearch_kit.api.rules.endpoint import Betas, Endpoint
from toolsearch_kit.api.rules.fields import Place
from toolsearch_kit.api.rules.tools import Inventory
from toolsearch_kit.api.rules.turns import read_turns
from toolsearch_kit.base.tool import JSON

REVEALING = ("tool_reference", "tool_addition")  # blocks that bring a tool into the context


class Request(Place):
    """The place of the whole body, with the facts that several rules need."""

    def __init__(self, body: JSON, tools: Inventory, endpoint: Endpoint, betas: Betas) -> None:
        super().__init__(body)
        self.tools, self.endpoint, self.betas = tools, endpoint, betas
        self.model_name = self.text("model")
        self.model = find_model(self.model_name)
        self.thinking = (self / "thinking").kind
        self.effort = (self / "output_config").text("effort")
        # Structured output is asked for in today's field, or in the older one.
        formats = self / "output_config" / "format", self / "output_format"
        self.formats = [output for output in formats if isinstance(output.value, dict)]

        self.turns = read_turns(self)
        # Every block in the order of the prompt, in which inner blocks come before the one that holds them.
        outer = (block for turn in self.turns for block in turn.blocks)
        self.blocks = [each for block in outer for each in (*block.children(), block)]
        self.revealed = {block.name for block in self.blocks if block.kind in REVEALING}
        added = [block / "tool" / "definition" for block in self.blocks if block.kind == "tool_addition"]
        self.added_names = {tool.text("name") for tool in added} - {""}
        # The MCP servers that have a toolset, in `tools` or in a message.
        self.servers = {tool.text("mcp_server_name") for tool in added + tools.toolsets} - {""}

    def has_beta(self, *prefixes: str) -> bool:
        return any(beta.startswith(prefixes) for beta in self.betas or ())

    def hides(self, name: str | None) -> bool:
        """Whether this tool is deferred, and nothing in the history brings it into the context."""
        return name in self.tools.deferred and name not in self.revealed

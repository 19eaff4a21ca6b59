"""A history as the API reads it: consecutive messages of one role make one turn."""

from dataclasses import dataclass, field

from toolsearch_kit.api.rules.fields import Place, text_of

THINKING = ("thinking", "redacted_thinking")


class Block(Place):
    """A content block."""

    @property
    def id(self) -> str:
        """The id of the call that the block makes or answers."""
        return self.text("id") or self.text("tool_use_id")

    @property
    def name(self) -> str:
        """The tool that the block calls, refers to, adds or removes."""
        tool = self / "tool"
        changed = tool.text("name") or text_of(tool.get("definition"), "name")
        return self.text("tool_name") or self.text("name") or changed

    @property
    def is_server_result(self) -> bool:
        """Whether this is the result of a tool that the server runs, such as a search."""
        return self.kind.endswith("_tool_result")

    def children(self) -> list["Block"]:
        """The blocks inside a tool result, a search result or a compaction."""
        items = self.each("content") + (self / "content").each("tool_references") + self.each("tool_changes")
        return [Block(item.value, item.path, item.at) for item in items if isinstance(item.value, dict)]


@dataclass(eq=False)
class Turn(Place):
    """Consecutive messages of one role, placed at the first. The API's errors count turns, not messages."""

    role: str = ""
    blocks: list[Block] = field(default_factory=list)

    def of(self, kind: str) -> list[Block]:
        return [block for block in self.blocks if block.kind == kind]


def read_turns(body: Place) -> list[Turn]:
    turns: list[Turn] = []
    for message in body.each("messages"):
        role = message.text("role")
        if not role or (role == "system" and not message.get("content")):
            continue  # a system message without content only sets output_config
        if not turns or turns[-1].role != role:
            turns.append(Turn(path=message.path, at=f"messages.{len(turns)}", role=role))
        turn, items = turns[-1], message.each("content")
        if text := message.text("content"):
            items = [Place({"type": "text", "text": text}, f"{message.path}.content")]
        for item in items:
            turn.blocks.append(Block(item.value, item.path, f"{turn.at}.content.{len(turn.blocks)}"))
    return turns

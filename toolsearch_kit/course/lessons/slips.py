"""Crashes that learners meet in many exercises, as tables for an exercise's `slips`."""

IN_A_RESPONSE = {
    r"'(?!NoneType)[A-Z]\w+' object (is not subscriptable|has no attribute 'get')": "The SDK "
    'gives you objects, not dicts. Write `block.type`, not `block["type"]`.',
    "'tuple' object has no attribute": "A response is not a list. Its blocks are in `response.content`.",
    "ToolUseBlock' object has no attribute '(arguments|args)'": "A call's arguments are in `block.input`.",
    "Block' object has no attribute": "Each type of block has its own fields, and their order varies. "
    "Check a block's `type` before you read it.",
    "'dict' object has no attribute": "The SDK's blocks are objects, but a request and a call's `input` are "
    'plain dicts. Read those with brackets, as in `block.input["query"]`.',
}
IN_A_REQUEST = {
    "'dict' object has no attribute": 'These are plain dicts. Write `tool["name"]`, not `tool.name`.',
    "KeyError: 'defer_loading'": 'A loaded tool may have no such key. Use `tool.get("defer_loading")`.',
    "string indices|'str' object has no attribute 'get'": "You read a string as if it were a dict. A "
    "message's `content` can be a plain string, and a loop over that gives letters. Skip such messages.",
}

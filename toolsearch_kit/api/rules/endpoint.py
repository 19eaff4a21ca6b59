"""Where a request is sent, and the betas that its `anthropic-beta` header names."""

from collections.abc import Mapping
from typing import Any, Literal

# "cloud" is the messages endpoint of Bedrock or Vertex, which has the model in its URL.
Endpoint = Literal["messages", "count_tokens", "cloud"]
# None means that the header is unknown. An empty tuple means that the request has no betas.
Betas = tuple[str, ...] | None


def read_betas(*sources: Any) -> Betas:
    """Join the betas of all sources. Each is a list or a header's text; anything else counts as unknown."""
    lists = [[source] if isinstance(source, str) else source for source in sources]
    known = [values for values in lists if isinstance(values, list | tuple)]
    if not known:
        return None
    return tuple(beta.strip() for values in known for value in values for beta in str(value).split(","))


def beta_header(headers: Any) -> Any:
    """The value of `anthropic-beta` among `headers`, or None."""
    if not isinstance(headers, Mapping):
        return None
    return next((value for name, value in headers.items() if str(name).lower() == "anthropic-beta"), None)

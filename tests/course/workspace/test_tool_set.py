import toolsearch_kit as tk
from toolsearch_kit.base.tool import Tool
from toolsearch_kit.course.workspace.tool_set import ToolSet
from toolsearch_kit.tools.findability.queries import Query

PAY = Tool("pay", "Pay a bill.", server="bank")
TYPED = ToolSet(tk.Catalog((PAY,)), frozenset([0]), (Query("send money", ("pay",)),))


def test_a_newer_file_that_undoes_a_rename_keeps_the_tools_queries_and_its_loading():
    renamed = TYPED.edited({0: Tool("bank_pay", PAY.description, server="bank")})
    updated = renamed.joined(tk.Catalog((Tool("pay", "Pay a bill today.", server="bank"),)))
    assert (updated.queries, updated.keep_loaded) == (TYPED.queries, ("pay",))


def test_a_query_that_was_typed_and_then_uploaded_with_a_kind_counts_once():
    uploaded = Query("send money", ("pay",), "paraphrase")
    assert TYPED.with_queries([uploaded]).queries == (uploaded,)

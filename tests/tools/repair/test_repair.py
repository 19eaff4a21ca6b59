"""A repair gives tools that the API accepts, loses none, and knows the way back."""

from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft7Validator, Draft202012Validator

import toolsearch_kit as tk

TEXT = {"type": "string"}


def tool(name="a", server="", **schema):
    return {"name": name, "server": server, "input_schema": {"type": "object", **schema}}


def repaired(*tools):
    """The repair of `tools`, checked to be whole, acceptable, final and harmless to the original."""
    catalog = tk.load_catalog(list(tools))
    before, result = deepcopy(catalog.stored()), catalog.repaired()
    body = {"model": "claude-opus-5", "max_tokens": 1024, "messages": [{"role": "user", "content": "Hi"}]}
    for search in (None, "bm25"):
        assert tk.check_request(body | {"tools": result.to_tools(search=search)}).errors == ()
    assert len(result) == len(tools)
    assert result.repaired().repairs.changes == ()
    assert catalog.stored() == before
    return result


def test_sound_tools_are_left_alone():
    draft_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}
    sound = [tool("n" * 128), tool("b", properties={"x.y": {"anyOf": [TEXT, {"type": "null"}]}}, **draft_7)]
    assert repaired(*sound) == tk.load_catalog(sound)
    assert tk.sample_catalog().repaired().repairs.changes == ()


@pytest.mark.parametrize(
    ("tools", "names"),
    [
        ([tool("admin.tools/list"), tool("créer")], ["admin_tools_list", "creer"]),
        ([tool("a.b"), tool("a_b")], ["a_b_2", "a_b"]),
        ([tool("天気", "jma"), tool("地震", "jma")], ["jma_tool", "jma_tool_2"]),
        ([tool("n" * 129), tool("n" * 130)], ["n" * 128, "n" * 126 + "_2"]),
        ([tool("search", "mail"), tool("search", "wiki")], ["search", "wiki_search"]),
        ([tool("search", "mail"), tool("search", "mail")], ["search", "search_2"]),
        ([tool("tool_search_tool_bm25")], ["tool_search_tool_bm25_2"]),
    ],
)
def test_names_are_mended_and_mapped_back(tools, names):
    catalog = repaired(*tools)
    assert catalog.names == names
    for name, old in zip(names, tools, strict=True):
        assert catalog.repairs.original_call(name, {"x": 1}) == (old["server"], old["name"], {"x": 1})


def test_arguments_are_renamed_in_required_and_examples_and_mapped_back():
    faulty = tool(properties={"ids[]": TEXT, "ids": TEXT, "$top": TEXT}, required=["ids[]"])
    catalog = repaired(faulty | {"input_examples": [{"ids[]": "1"}]})
    definition = catalog["a"].definition()
    assert list(definition["input_schema"]["properties"]) == ["ids_2", "ids", "top"]
    assert definition["input_schema"]["required"] == ["ids_2"]
    assert definition["input_examples"] == [{"ids_2": "1"}]
    call = catalog.repairs.original_call("a", {"ids_2": "1", "ids": "2", "top": "3"})
    assert call.arguments == {"ids[]": "1", "ids": "2", "$top": "3"}
    with pytest.raises(ValueError, match="no tool named 'b'"):
        catalog.repairs.original_call("b", {})


def test_a_top_level_union_becomes_one_object_and_a_sentence():
    by_id = {"properties": {"id": TEXT, "kind": {"const": "id"}}, "required": ["kind", "id"]}
    by_url = {"properties": {"url": TEXT, "kind": {"const": "url"}}, "required": ["kind", "url"]}
    mended = repaired(tool(oneOf=[{"$ref": "#/$defs/by_id"}, by_url], **{"$defs": {"by_id": by_id}}))["a"]
    validator = Draft202012Validator(mended.input_schema)
    assert validator.is_valid({"kind": "id", "id": "7"})
    assert validator.is_valid({"kind": "url", "url": "u"})
    assert not validator.is_valid({"id": "7"})
    assert mended.description == "Give one of these: kind and id; kind and url."


def test_a_reference_to_a_renamed_argument_still_leads_there():
    schema = repaired(tool(properties={"a[]": {"type": "integer"}, "b": {"$ref": "#/properties/a[]"}}))
    validator = Draft202012Validator(schema["a"].input_schema)
    assert validator.is_valid({"b": 1})
    assert not validator.is_valid({"b": "one"})


@pytest.mark.parametrize("value", [[], ["a"], ["a", 1], [1], ["a", 1, 2], ["a", "b"]])
def test_a_tuple_accepts_what_it_did_in_draft_7(value):
    pair = {"type": "array", "items": [TEXT, {"type": "integer"}], "additionalItems": False}
    new = repaired(tool(properties={"p": pair}))["a"].input_schema
    assert Draft202012Validator(new).is_valid({"p": value}) == Draft7Validator(pair).is_valid(value)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"minimum": 0, "exclusiveMinimum": True}, {"exclusiveMinimum": 0}),
        ({"type": "string", "required": True}, TEXT),
        ({"type": "dict"}, {"type": "object"}),
        ("str", TEXT),
        ({"type": "string", "maxLength": "long"}, TEXT),
    ],
)
def test_older_and_looser_forms_are_translated_and_listed(old, new):
    catalog = repaired(tool(properties={"p": old}))
    assert catalog["a"].input_schema["properties"] == {"p": new}
    assert catalog.repairs.changes[0].repair.startswith("properties.p")


def test_odd_definitions_are_mended():
    catalog = repaired(
        {"name": "none", "description": "No schema."},
        {"name": "text", "input_schema": '{"type": "object", "properties": {"x": {}}}'},
        tool("tagged") | {"category": "misc"},
    )
    assert [each.fault for each in catalog.repairs.changes] == [
        "no schema",
        "schema given as text",
        "unknown field",
    ]
    assert catalog["text"].input_schema["properties"] == {"x": {}}


NAMES = st.text("ab._[é 天", max_size=4)
KEYWORDS = st.sampled_from(
    "type properties required items anyOf oneOf allOf $ref $defs exclusiveMinimum enum not a[] b".split()  # noqa: SIM905
)
LEAVES = (
    st.none() | st.booleans() | st.sampled_from([1, "object", "int", "#", "#/anyOf/0", "#/$defs/b", "a[]"])
)
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYWORDS, inner))


@given(st.lists(st.tuples(NAMES, NAMES, st.dictionaries(KEYWORDS, VALUES)), min_size=1, max_size=3))
def test_any_catalog_can_be_repaired_and_mapped_back(rows):
    catalog = repaired(*({"name": name, "server": server, "inputSchema": s} for name, server, s in rows))
    assert [catalog.repairs.original_call(name, {})[:2] for name in catalog.names] == [
        (server, name) for name, server, _ in rows
    ]


def test_a_strict_tool_is_closed_and_its_limits_move_to_the_description():
    properties = {
        "count": {"type": ["integer", "null"], "minimum": 1, "description": "How many."},
        "if": {
            "oneOf": [{"type": "string", "format": "uuid"}, {"type": "object", "properties": {"a": TEXT}}]
        },
        "tags": {"type": "array", "minItems": 2, "items": {"type": "string", "format": "slug"}},
    }
    (fixed,) = repaired(tool(properties=properties) | {"strict": True})
    count, choice, tags = fixed.input_schema["properties"].values()
    assert count["description"] == 'How many. Must fit {"minimum": 1}.'
    assert choice["anyOf"][0]["format"] == "uuid"
    assert tags["items"] == {"type": "string", "description": 'Must fit {"format": "slug"}.'}
    assert fixed.options["strict"] is True


@pytest.mark.parametrize(
    "inner",
    [
        {"type": "object"},
        {"type": "object", "properties": {"a": TEXT}, "additionalProperties": TEXT},
        {"type": "object", "properties": {"a": TEXT}, "required": ["b"]},
        {"allOf": [{"type": "object", "properties": {name: TEXT}} for name in "ab"]},
    ],
)
def test_an_object_that_must_stay_open_is_left_to_do_by_hand(inner):
    strict = tool(properties={"inner": inner}) | {"strict": True}
    assert tk.load_catalog([strict]).repaired()["a"].input_schema["properties"]["inner"] == inner
    assert "additionalProperties" in tk.audit([strict]).faults[0].by_hand[0]


def test_a_schema_that_is_a_list_asks_for_its_arguments():
    (change,) = repaired(tool(type="array", items=TEXT)).repairs.changes
    assert "by hand" in change.repair


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"type": "string", "nullable": True}, {"type": ["string", "null"]}),
        ({"type": "string", "nullable": False}, {"type": "string"}),
        ({"type": ["string", "null"], "nullable": True}, {"type": ["string", "null"]}),
        (
            {"type": "string", "enum": ["a"], "nullable": True},
            {"type": ["string", "null"], "enum": ["a", None]},
        ),
        (
            {"oneOf": [{"type": "string"}], "nullable": True},
            {"anyOf": [{"type": "string"}, {"type": "null"}]},
        ),
        ({"$ref": "#/$defs/a", "nullable": True}, {"anyOf": [{"$ref": "#/$defs/a"}, {"type": "null"}]}),
    ],
)
def test_nullable_in_a_strict_tool_becomes_json_schema(given, expected):
    schema = {"type": "object", "nullable": True, "properties": {"nullable": given}}
    schema["$defs"] = {"a": {"type": "string"}}
    repaired = tk.load_catalog([{"name": "a", "strict": True, "input_schema": schema}]).repaired()
    assert repaired["a"].input_schema["properties"] == {"nullable": expected}
    request = {"model": "claude-opus-5-6", "max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]}
    assert not tk.check_request(request | {"tools": repaired.to_tools()}).errors


def test_a_second_repair_keeps_the_way_back():
    once = repaired(tool("a.b", "files", properties={"$top": TEXT}))
    assert once.repaired().repairs.original_call("a_b", {"top": "x"}) == ("files", "a.b", {"$top": "x"})


def test_a_repair_remembers_that_the_tools_were_slimmed():
    repairs = tk.load_catalog([tool("a", "mail"), tool("a", "wiki")]).slimmed().repaired().repairs
    assert repairs.slimmed
    assert [repairs.original_call(name, {}).server for name in ("a", "wiki_a")] == ["mail", "wiki"]

"""Tables are read one way: raw, then intermediate, then marts."""

from pillars.expectations.rules import rules_of
from pillars.pipelines.definitions import defs
from pillars.pipelines.runtime.build import tables_read_by
from pillars.sql.declarations import LAYERS, tables


def later_than(name, others):
    position = LAYERS.index(tables()[name].layer)
    return [(name, other) for other in others if LAYERS.index(tables()[other].layer) > position]


def test_no_query_or_rule_reads_a_later_layer():
    queries = [(name, table.query) for name, table in tables().items() if table.query]
    queries += [(name, rule.query) for name, table in tables().items() for rule in rules_of(table)]
    assert [pair for name, query in queries for pair in later_than(name, tables_read_by(query))] == []


def test_no_table_that_python_writes_depends_on_a_later_layer():
    graph = defs.resolve_asset_graph()
    keys = {key.path[-1]: key for key in graph.get_all_asset_keys()}
    for name in tables().keys() - {"releases"}:  # the release itself writes that one
        upstream = {key.path[-1] for key in graph.get_ancestor_asset_keys(keys[name])}
        assert later_than(name, upstream & tables().keys()) == []

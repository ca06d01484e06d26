"""What a BI tool finds in a release: keys, comments, and rounds that sort."""

import pyarrow.parquet as pq

from pillars.sql.declarations import marts


def test_every_table_has_its_primary_key(real_warehouse):
    keys = "SELECT table_name, constraint_column_names FROM duckdb_constraints() WHERE constraint_type = 'PRIMARY KEY'"
    assert dict(real_warehouse.sql(keys)) == {name: list(table.key) for name, table in marts().items()}


def test_every_round_comes_with_its_order_and_date(real_warehouse):
    dated = [name for name, table in marts().items() if "round" in table.column_names]
    assert {"best_results", "systems", "uplift_attribution", "uplifts"} < set(dated)
    rounds = set(real_warehouse.sql("SELECT round, round_order, published_on FROM rounds"))
    assert ("v4.1", 401, "2024-11-13") in rounds
    for name in dated:
        columns = "round, round_order, COLUMNS('^(round_)?published_on$')"
        found = f"SELECT DISTINCT {columns} FROM {name} WHERE round IS NOT NULL"
        assert set(real_warehouse.sql(found)) <= rounds, name
    first = "SELECT first_round, first_round_order, first_round_published_on FROM organizations"
    assert set(real_warehouse.sql(first)) <= rounds


def test_parquet_files_carry_the_comments(real_warehouse):
    for name, table in marts().items():
        path = real_warehouse.home / f"current/parquet/{name}.parquet"
        fields, about = pq.read_schema(path), pq.read_metadata(path).metadata
        assert about[b"comment"].decode().startswith(table.grain)
        for column in table.columns:
            assert fields.field(column.name).metadata[b"comment"].decode() == column.comment
            assert about[f"comment.{column.name}".encode()].decode() == column.comment

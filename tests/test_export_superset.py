"""`pillars export superset`: the bundle's structure, and its SQL against the warehouse."""

import json
from urllib.parse import quote
from zipfile import ZipFile

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillars.base.citation import FULL_NOTICE, UNVERIFIED
from pillars.base.errors import UsageError
from pillars.exports.superset.connection import parse_url
from pillars.exports.superset.dashboard import charts
from pillars.exports.superset.datasets import datasets
from pillars.sql.declarations import marts
from tests.conftest import Pillars
from tests.superset_bundle import read_bundle

DUCKDB = "duckdb:////srv/pillars-data/current/warehouse.duckdb"
POSTGRES = "postgresql://reader@127.0.0.1/analytics"


def export(folder, url, name="bundle.zip", status=0):
    return Pillars(folder / "home")("export", "superset", "--url", url, "--output", folder / name, status=status)


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    export(folder := tmp_path_factory.mktemp("superset"), DUCKDB)
    return folder / "bundle.zip"


@pytest.fixture(scope="module")
def ask(bundle, real_warehouse):
    """Run SQL in which each dataset goes by `<table>_dataset`."""
    with duckdb.connect() as connection:
        for table in marts():
            connection.read_parquet(str(real_warehouse.home / f"current/parquet/{table}.parquet")).create_view(table)
        for name, dataset in read_bundle(bundle, "datasets").items():
            connection.execute(f"CREATE TABLE {name}_dataset AS {dataset['sql']}")
        yield lambda query: connection.sql(query).fetchall()


def metric(bundle, dataset, name):
    return next(
        m["expression"] for m in read_bundle(bundle, "datasets")[dataset]["metrics"] if m["metric_name"] == name
    )


@pytest.mark.parametrize("name", datasets())
def test_a_dataset_has_its_tables_rows_and_describes_every_column(bundle, ask, name):
    dataset, table = read_bundle(bundle, "datasets")[name], marts()[name]
    columns = {column["column_name"]: column for column in dataset["columns"]}
    assert ask(f"SELECT count(*) FROM {name}_dataset") == ask(f"SELECT count(*) FROM {name}") != [(0,)]
    assert sorted(columns) == sorted(row[0] for row in ask(f"DESCRIBE {name}_dataset"))
    assert table.grain in dataset["description"] and UNVERIFIED in dataset["description"]
    assert all(columns[column.name]["description"] == column.comment for column in table.columns)
    labels = [column["verbose_name"] for column in dataset["columns"]]
    assert len(set(labels)) == len(labels) and not any("_" in label for label in labels)


@pytest.mark.parametrize("name", datasets())
def test_a_metric_is_a_rows_own_figure_and_null_for_a_mixture(bundle, ask, name):
    key = ", ".join(marts()[name].key)
    for found in read_bundle(bundle, "datasets")[name]["metrics"]:
        column = found["metric_name"].removeprefix("unmixed_")
        by_row = ask(f"SELECT {found['expression']} FROM {name}_dataset GROUP BY {key} ORDER BY {key}")
        assert by_row == ask(f"SELECT {column} FROM {name} ORDER BY {key}")
        assert ask(f"SELECT {found['expression']} FROM {name}_dataset") == [(None,)]
        assert found["d3format"]


def test_by_chip_alone_only_the_overall_speed_has_a_figure(bundle, ask):
    def of_h100(dataset, column):
        expression = metric(bundle, dataset, f"unmixed_{column}")
        return ask(f"SELECT {expression} FROM {dataset}_dataset WHERE chip = 'H100 SXM'")[0][0]

    assert of_h100("chip_speeds", "overall_speed") == pytest.approx(1)
    assert of_h100("chip_speeds", "benchmark_speed") is None
    assert of_h100("best_results", "time_to_train_minutes") is None


@pytest.mark.parametrize("is_filtered", [True, False], ids=["as it opens", "filters cleared"])
@pytest.mark.parametrize("key", charts())
def test_a_chart_has_rows_and_never_mixes_them(bundle, ask, key, is_filtered):
    settings, dataset = read_bundle(bundle, "charts")[key]["params"], charts()[key].dataset
    dashboard = read_bundle(bundle, "dashboards")["pillars"]
    conditions = ["true", *(condition["sqlExpression"] for condition in settings["adhoc_filters"])]
    for native in dashboard["metadata"]["native_filter_configuration"]:
        if is_filtered and dashboard["position"][f"CHART-{key}"]["meta"]["chartId"] not in native["scope"]["excluded"]:
            (chosen,) = native["defaultDataMask"]["extraFormData"]["filters"]
            conditions.append(f"{chosen['col']} = {chosen['val'][0]!r}")
    source = f"FROM {dataset}_dataset WHERE {' AND '.join(conditions)}"
    if settings["viz_type"] == "table":
        shown = settings["all_columns"]
        order = ", ".join(json.loads(entry)[0] for entry in settings["order_by_cols"])
        rows = ask(f"SELECT {', '.join(shown)} {source} ORDER BY {order}")
        assert settings["query_mode"] == "raw"
    else:
        shown = [settings["x_axis"], *settings["groupby"]]
        rows = ask(f"SELECT {', '.join(shown)}, {metric(bundle, dataset, *settings['metrics'])} {source} GROUP BY ALL")
        assert all(None not in row for row in rows)
        assert not settings["stack"] or len({row[0] for row in rows}) == len(rows)
    assert 0 < len(rows) < settings["row_limit"] / 2
    if "comparable_series" in marts()[dataset].column_names and key != "overall_speed":
        assert "series_name" in shown
    assert not {"accelerator", "benchmark", "subject", "baseline", "comparable_series"} & set(shown)


def test_a_benchmarks_name_stands_for_one_series(ask):
    named = dict(ask("SELECT DISTINCT comparable_series, series_name FROM records_dataset"))
    assert len(set(named.values())) == len(named)
    assert (named["bert@v0.7"], named["bert@v1.0"]) == ("BERT-large (from v0.7)", "BERT-large (from v1.0)")


def test_the_dashboard_places_each_chart_once_and_leads_with_overall_speed(bundle):
    found, position = read_bundle(bundle, "charts"), read_bundle(bundle, "dashboards")["pillars"]["position"]

    def leaves(name):
        return [leaf for child in position[name]["children"] for leaf in leaves(child)] or [position[name]]

    placed = [leaf["meta"]["uuid"] for leaf in leaves("ROOT_ID") if leaf["type"] == "CHART"]
    texts = [leaf["meta"]["code"] for leaf in leaves("ROOT_ID") if leaf["type"] == "MARKDOWN"]
    assert sorted(placed) == sorted({chart["uuid"] for chart in found.values()}) and len(placed) >= 6
    assert placed[0] == found["overall_speed"]["uuid"]
    assert UNVERIFIED in texts[0] and texts[-1] == FULL_NOTICE
    assert all(chart["description"] in texts for chart in found.values())
    assert [key for key, chart in found.items() if "unverified" not in chart["slice_name"]] == ["rounds"]
    assert {chart["dataset_uuid"] for chart in found.values()} == {
        dataset["uuid"] for dataset in read_bundle(bundle, "datasets").values()
    }


def test_the_same_url_gives_the_same_bytes_and_any_url_the_same_uuids(bundle, pillars, tmp_path):
    assert pillars.process("export", "superset", "--url", DUCKDB, "--output", tmp_path / "again.zip").wait() == 0
    assert (tmp_path / "again.zip").read_bytes() == bundle.read_bytes()
    export(tmp_path, POSTGRES)
    for kind in ("databases", "datasets", "charts", "dashboards"):
        ours, theirs = ([c["uuid"] for c in read_bundle(z, kind).values()] for z in (bundle, tmp_path / "bundle.zip"))
        assert ours == theirs
    assert {dataset["schema"] for dataset in read_bundle(tmp_path / "bundle.zip", "datasets").values()} == {"pillars"}


def test_duckdb_is_opened_read_only_and_a_missing_file_is_named(tmp_path):
    file = tmp_path / "warehouse.duckdb"
    done = export(tmp_path, f"duckdb:///{file}")
    assert f"There is no {file}" in done.out + done.err
    file.touch()
    done = export(tmp_path, f"duckdb:///{file}")
    assert "There is no" not in done.out + done.err
    database = read_bundle(tmp_path / "bundle.zip", "databases")["pillars"]
    assert database["extra"]["engine_params"]["connect_args"]["read_only"] is True


def test_a_password_is_in_neither_the_bundle_nor_the_output(tmp_path):
    done = export(tmp_path, "postgres://reader:hunter2@127.0.0.1:5433/analytics?sslmode=require")
    with ZipFile(tmp_path / "bundle.zip") as archive:
        assert not any(b"hunter2" in archive.read(name) for name in archive.namelist())
    assert "hunter2" not in done.out + done.err and "Superset will ask" in done.out + done.err
    database = read_bundle(tmp_path / "bundle.zip", "databases")["pillars"]
    assert database["sqlalchemy_uri"] == "postgresql://reader:XXXXXXXXXX@127.0.0.1:5433/analytics?sslmode=require"


@given(st.text("@/?#:=& 1%[]\nq", min_size=1))
def test_any_password_is_masked_whole_or_refused(password):
    masked = "postgresql://reader:XXXXXXXXXX@127.0.0.1/analytics"
    assert parse_url(f"postgresql://reader:{quote(password, safe='')}@127.0.0.1/analytics").url == masked
    unescaped = f"postgresql://reader:{password}@127.0.0.1/analytics"
    if set(password) & set("@/?"):
        with pytest.raises(UsageError, match="%40"):
            parse_url(unescaped)
    else:
        assert parse_url(unescaped).url == masked


@pytest.mark.parametrize(
    ("url", "name", "cause"),
    [
        ("", "b.zip", "must start with"),
        ("mysql://reader:hunter2@127.0.0.1/analytics", "b.zip", "must start with"),
        ("postgresql://reader:hunter2@127.0.0.1", "b.zip", "must look like"),
        ("postgresql://reader:hunter2@127.0.0.1:port/analytics", "b.zip", "must look like"),
        ("postgresql://reader:hunter2/analytics", "b.zip", "must look like"),
        (f"{POSTGRES}?password=hunter2", "b.zip", "among its options"),
        (f"{POSTGRES}?sslmode=require&sslpassword=hunter2", "b.zip", "among its options"),
        ("duckdb:///pillars-data/current/warehouse.duckdb", "b.zip", "whole path"),
        ("duckdb:///:memory:", "b.zip", "whole path"),
        ("duckdb:////srv/pillars-data/current", "b.zip", "whole path"),
        (f"{DUCKDB}?token=hunter2", "b.zip", "no options"),
        (POSTGRES, "b.yaml", "must end in .zip"),
        (POSTGRES, "missing/b.zip", "there is no folder"),
    ],
)
def test_a_bad_url_or_path_is_refused_and_nothing_is_written(tmp_path, url, name, cause):
    done = export(tmp_path, url, name, status=2)
    assert cause in done.err and "hunter2" not in done.out + done.err
    assert list(tmp_path.iterdir()) == []

"""The bundle in a real Superset, over each kind of database. `make test-superset` runs this."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZipFile

import httpx
import pytest

from pillars.base.citation import FULL_NOTICE
from pillars.exports.superset.dashboard import charts
from pillars.exports.superset.datasets import datasets
from pillars.pipelines.publishing.postgres.copying import publish_to_postgres

pytestmark = pytest.mark.superset

LOGIN = {"username": "admin", "password": "admin"}
READERS_PASSWORD = "only-for-this-test"
# The policy stops Superset's tracking pixel, which no setting turns off.
CONFIG = """
SECRET_KEY = "only for a test of Superset on loopback"
WTF_CSRF_ENABLED = False
TALISMAN_CONFIG = {
    "content_security_policy": {"default-src": "'self' 'unsafe-inline' blob: data:", "img-src": "'self' blob: data:"},
    "force_https": False,
    "session_cookie_secure": False,
}
"""
LORA = "benchmark = 'llama2_70b_lora'"
# Each chart's labels and figure as it opens, and the same straight from the marts.
EXPECTED = {
    "overall_speed": ("chip unmixed_overall_speed", "SELECT DISTINCT chip, overall_speed FROM chip_speeds"),
    "benchmark_speed": (
        "chip_and_evidence unmixed_benchmark_speed",
        f"SELECT if(is_direct, chip, chip || ' (fitted)'), benchmark_speed FROM chip_speeds WHERE {LORA}",
    ),
    "best_times": (
        "chip time_to_train_minutes",
        f"""SELECT name, time_to_train_minutes FROM best_results JOIN accelerators USING (accelerator)
            WHERE {LORA} AND accelerator_count = 8 AND NOT is_far_behind""",
    ),
    "records": (
        "record_holder unmixed_time_to_train_minutes",
        f"""SELECT format('{{}}: {{}} x {{}}', round, accelerator_count, name), time_to_train_minutes
            FROM records JOIN accelerators USING (accelerator) WHERE {LORA} AND is_record AND contest = 'any_count'""",
    ),
    "architectures": (
        "round uplift",
        """SELECT round, uplift FROM architecture_uplifts
           WHERE subject_architecture = 'Blackwell' AND baseline_architecture = 'Hopper' AND is_headline""",
    ),
    "software_gains": (
        "round accelerator_count gain_over_previous",
        f"""SELECT round, accelerator_count, gain_over_previous FROM software_gains
            WHERE {LORA} AND gain_over_previous > 0""",
    ),
    "organizations": (
        "organization behind_best_percent",
        "SELECT organization, behind_best_percent FROM organization_rankings WHERE rank > 0",
    ),
    "rounds": ("round scored_count", "SELECT round, scored_count FROM rounds"),
}


@dataclass
class Installation:
    programs: Path
    home: Path

    def start(self, program, *arguments):
        settings = {"SUPERSET_HOME": str(self.home), "SUPERSET_CONFIG_PATH": str(self.home / "superset_config.py")}
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | settings
        return subprocess.Popen([self.programs / program, *arguments], env=environment, cwd=self.home)

    def run(self, *arguments):
        assert self.start("superset", *arguments).wait() == 0


@pytest.fixture(scope="session")
def initialised(tmp_path_factory):
    if not (venv := os.environ.get("PILLARS_TEST_SUPERSET")):
        pytest.skip("this runs under `make test-superset`")
    superset = Installation(Path(venv) / "bin", tmp_path_factory.mktemp("superset"))
    (superset.home / "superset_config.py").write_text(CONFIG)
    superset.run("db", "upgrade")
    admin = LOGIN | {"firstname": "Test", "lastname": "Admin", "email": "admin@example.invalid"}
    superset.run("fab", "create-admin", *(f"--{name}={value}" for name, value in admin.items()))
    superset.run("init")
    return superset


@pytest.fixture
def superset(initialised, tmp_path):
    return Installation(initialised.programs, shutil.copytree(initialised.home, tmp_path / "superset"))


@pytest.fixture
def api(superset, free_port, eventually):
    address = f"127.0.0.1:{free_port()}"
    server = superset.start("gunicorn", "--bind", address, "--threads=6", "--timeout=300", "superset.app:create_app()")
    try:
        with httpx.Client(base_url=f"http://{address}/api/v1/", timeout=120, trust_env=False) as client:

            def log_in():
                try:
                    return client.post("security/login", json=LOGIN | {"provider": "db"}).json()["access_token"]
                except httpx.ConnectError:
                    return None

            client.headers["Authorization"] = f"Bearer {eventually(log_in)}"
            client.headers["Accept"] = "application/json"
            yield client
    finally:
        server.terminate()
        server.wait()


@pytest.fixture
def duckdb_url(real_warehouse):
    return f"duckdb:///{real_warehouse.home}/current/warehouse.duckdb"


@pytest.fixture
def readers_url(real_warehouse, postgres_url):
    """A role that can only read, and only with its password."""
    import psycopg

    publish_to_postgres(postgres_url, (real_warehouse.home / "current").resolve())
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        connection.execute(f"CREATE ROLE superset_reader LOGIN PASSWORD '{READERS_PASSWORD}'")
        connection.execute("GRANT USAGE ON SCHEMA pillars TO superset_reader")
        connection.execute("GRANT SELECT ON ALL TABLES IN SCHEMA pillars TO superset_reader")
        rules = Path(connection.execute("SHOW hba_file").fetchone()[0])
        rules.write_text("host all superset_reader 127.0.0.1/32 scram-sha-256\n" + rules.read_text())
        connection.execute("SELECT pg_reload_conf()")
    return postgres_url.replace("owner@", f"superset_reader:{READERS_PASSWORD}@")


def import_dashboard(api, bundle, **form):
    return api.post("dashboard/import/", files={"formData": (bundle.name, bundle.read_bytes())}, data=form)


def listed(api, kind):
    return api.get(f"{kind}/").raise_for_status().json()["result"]


def opened_charts(api, page):
    """Open the dashboard, and return each chart's request for data and the rows that it got."""
    keys = {chart.marked_title: key for key, chart in charts().items()}
    key_of = {chart["id"]: keys[chart["slice_name"]] for chart in listed(api, "chart")}
    responses = []
    page.on("response", lambda response: responses.append(response) if "slice_id" in unquote(response.url) else None)
    page.set_viewport_size({"width": 1500, "height": 4200})  # only charts in view are drawn
    page.request.post(str(api.base_url.join("/login/")), form=LOGIN, max_redirects=0)
    page.goto(str(api.base_url.join("/superset/dashboard/pillars/")))
    drawn = "count => document.querySelectorAll('.dashboard-chart canvas, .dashboard-chart tbody').length >= count"
    page.wait_for_function(drawn, arg=len(keys), timeout=120_000)
    return {
        key_of[r.request.post_data_json["form_data"]["slice_id"]]: (
            r.request.post_data_json,
            r.json()["result"][0]["data"],
        )
        for r in responses
    }


@pytest.mark.parametrize("url_fixture", ["duckdb_url", "readers_url"])
def test_dashboard(url_fixture, request, superset, api, page, real_warehouse, tmp_path):
    url, bundle = request.getfixturevalue(url_fixture), tmp_path / "pillars.zip"
    real_warehouse("export", "superset", "--url", url, "--output", bundle)
    if READERS_PASSWORD in url:
        assert "Must provide a password" in import_dashboard(api, bundle).text
        passwords = json.dumps({"databases/pillars.yaml": READERS_PASSWORD})
        import_dashboard(api, bundle, passwords=passwords).raise_for_status()
    else:
        superset.run("import-dashboards", "--path", bundle, "--username", "admin")

    # A second import duplicates nothing, and the documented update undoes an edit and keeps the password.
    import_dashboard(api, bundle, overwrite="true").raise_for_status()
    api.put(f"chart/{listed(api, 'chart')[0]['id']}", json={"slice_name": "Edited"}).raise_for_status()
    api.put(f"dataset/{listed(api, 'dataset')[0]['id']}", json={"description": "Edited"}).raise_for_status()
    with ZipFile(bundle) as archive:
        archive.extractall(tmp_path)
    superset.run("import-directory", tmp_path / "pillars", "--overwrite")
    found = {kind: listed(api, kind) for kind in ("database", "dataset", "chart", "dashboard")}
    assert [len(objects) for objects in found.values()] == [1, len(datasets()), len(charts()), 1]
    assert "Edited" not in json.dumps(found)

    opened = opened_charts(api, page)
    assert opened.keys() == charts().keys() == EXPECTED.keys()
    for key, (columns, query) in EXPECTED.items():
        asked, rows = opened[key]
        # As plain rows: Superset pivots those of a bar chart.
        asked["queries"][0]["post_processing"] = []
        plain = api.post("chart/data", json=asked).json()["result"][0]["data"]
        shown = sorted(tuple(row[column] for column in columns.split()) for row in plain)
        assert len(rows) == len(shown) > 0
        assert shown == [pytest.approx(row) for row in sorted(real_warehouse.sql(query))], key
    assert FULL_NOTICE in page.inner_text("body")

    for dataset in found["dataset"]:
        described = api.get(f"dataset/{dataset['id']}").json()["result"]
        assert all(column["description"] and column["verbose_name"] for column in described["columns"])
        metrics = [metric["metric_name"] for metric in described["metrics"]]
        everything = {"datasource": {"id": dataset["id"], "type": "table"}, "queries": [{"metrics": metrics}]}
        assert api.post("chart/data", json=everything).json()["result"][0]["data"] == [dict.fromkeys(metrics)]

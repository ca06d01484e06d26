import re
import shutil
from pathlib import Path

import psycopg
import pytest

from pillars.pipelines.publishing.postgres import copying as postgres
from pillars.pipelines.publishing.postgres import publishing
from pillars.sql.declarations import marts
from tests.builders import result_files, run_log, small_round, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("remembered_work")]


def ask(url, query):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(query)
        return cursor.fetchall() if cursor.description else None


def test_every_table_arrives_with_its_types_and_comments(real_warehouse, postgres_url):
    assert postgres.publish_to_postgres(postgres_url, (real_warehouse.home / "current").resolve())
    for name in marts():
        assert ask(postgres_url, f"SELECT count(*) FROM pillars.{name}") == real_warehouse.sql(
            f"SELECT count(*) FROM {name}"
        )
    described = ask(
        postgres_url,
        "SELECT attname, format_type(atttypid, NULL), col_description(attrelid, attnum), obj_description(attrelid) "
        "FROM pg_attribute WHERE attrelid = 'pillars.rounds'::regclass AND attnum > 0",
    )
    assert [kind for _, kind, _, _ in described[:4]] == ["text", "bigint", "date", "boolean"]
    assert all(of_column and of_table for _, _, of_column, of_table in described)
    keyed = "SELECT table_name FROM information_schema.table_constraints WHERE constraint_type = 'PRIMARY KEY'"
    assert {name for (name,) in ask(postgres_url, f"{keyed} AND table_schema = 'pillars'")} == marts().keys()
    query = "SELECT result_id, time_to_train_minutes FROM {}results"
    assert dict(ask(postgres_url, query.format("pillars."))) == dict(real_warehouse.sql(query.format("")))


def test_views_and_grants_survive_a_failure_a_refresh_and_a_rollback(pillars, postgres_url, tmp_path, monkeypatch):
    source = write(tmp_path / "source/training_results_v4.1", small_round())
    pillars("refresh", "--source", source.parent)
    ask(postgres_url, "ALTER TABLE pillars.results DROP COLUMN public_id")  # as if an earlier Pillars had made it
    ask(postgres_url, "ALTER TABLE pillars.findings DROP COLUMN finding_id, ADD COLUMN old_key serial PRIMARY KEY")
    ask(postgres_url, "CREATE VIEW mine AS SELECT time_to_train_minutes FROM pillars.results WHERE system = 'hopper'")
    ask(postgres_url, "CREATE ROLE analyst; GRANT SELECT ON pillars.results TO analyst")
    write(source, {"Acme/results/hopper/gpt3/result_1.txt": run_log(110)})

    with monkeypatch.context() as patch:
        patch.setattr(publishing, "delete", lambda database, found: database.execute("SELECT 1 / 0"))
        assert "PostgreSQL was not updated" in pillars("refresh", "--source", source.parent, status=1).err
    assert ask(postgres_url, "TABLE mine") == [(100,)]

    published = pillars.release
    pillars("refresh", "--source", source.parent)
    assert (pillars.release, ask(postgres_url, "TABLE mine")) == (published, [(110,)])
    assert ask(postgres_url, "SELECT has_table_privilege('analyst', 'pillars.results', 'SELECT')") == [(True,)]
    assert ask(postgres_url, "SELECT count(public_id) FROM pillars.results") == [(0,)]
    pillars("rollback")
    assert ask(postgres_url, "TABLE mine") == [(100,)]


def test_the_documented_grants_let_a_reader_read_and_no_more(real_warehouse, postgres_url):
    postgres.publish_to_postgres(postgres_url, (real_warehouse.home / "current").resolve())
    [grants] = re.findall(r"```psql\n(.*?)```", (Path(__file__).parents[2] / "docs/bi.md").read_text(), re.DOTALL)
    ask(postgres_url, grants.replace("FOR ROLE pillars", "FOR ROLE current_user"))
    ask(postgres_url, "CREATE TABLE pillars.later AS SELECT 1")
    allowed = "SELECT has_table_privilege('reader', 'pillars.{}', unnest(ARRAY['SELECT', 'DELETE']))"
    assert [ask(postgres_url, allowed.format(name)) for name in ("results", "later")] == [[(True,), (False,)]] * 2


@pytest.mark.parametrize("url", ["postgresql://me:hunter2@127.0.0.1:1/db", "mysql://me:hunter2@127.0.0.1:1/db"])
def test_a_bad_address_fails_without_showing_the_password(pillars, tmp_path, monkeypatch, url):
    monkeypatch.setenv("PILLARS_POSTGRES_URL", url)
    source = write(tmp_path / "source/training_results_v4.1", small_round())
    assert "hunter2" not in pillars("refresh", "--source", source.parent, status=1).err
    assert pillars.sql("SELECT count(*) FROM results") == [(2,)]


@pytest.fixture
def source(pillars, postgres_url, tmp_path):
    folder = write(tmp_path / "source/training_results_v4.1", small_round(extra_results=2))
    pillars("refresh", "--source", folder.parent)
    return folder


def test_a_users_rows_and_columns_outlast_a_publish_and_block_one_that_would_lose_them(pillars, postgres_url, source):
    hopper, rack = "v4.1/Acme/hopper/gpt3", "v4.1/Bolt/rack0/gpt3"
    actions = {"cascading": "CASCADE", "plain": "NO ACTION", "nulling": "SET NULL"}
    for table, action in actions.items():
        ask(postgres_url, f"CREATE TABLE {table} (result_id text REFERENCES pillars.results ON DELETE {action})")
        ask(postgres_url, f"INSERT INTO {table} VALUES ('{hopper}'), ('{rack}')")
    ask(postgres_url, "ALTER TABLE pillars.results ADD verdict text; UPDATE pillars.results SET verdict = 'good'")
    ask(postgres_url, "ALTER TABLE pillars.runs ADD FOREIGN KEY (result_id) REFERENCES pillars.results")
    versions = "SELECT result_id, xmin::text FROM pillars.results"
    before = dict(ask(postgres_url, versions))

    def held():
        return [sorted(ask(postgres_url, f"TABLE {table}")) for table in actions]

    write(source, {"Acme/results/hopper/gpt3/result_1.txt": run_log(110)} | result_files(90, submitter="Cog"))
    pillars("refresh", "--source", source.parent)
    assert [name for name, version in ask(postgres_url, versions) if before.get(name, version) != version] == [hopper]
    assert ask(postgres_url, "SELECT count(*), count(verdict) FROM pillars.results") == [(5, 4)]
    assert "PostgreSQL has the current release" in pillars("status").err

    shutil.rmtree(source / "Bolt/results/rack0")
    error = pillars("refresh", "--source", source.parent, status=1).err
    for name in (*actions, "verdict"):
        assert re.search(f"{name} .*{rack}", error), error
    assert held() == [[(hopper,), (rack,)]] * 3
    assert "PostgreSQL is behind" in pillars("status").err

    ask(postgres_url, "; ".join(f"DELETE FROM {table} WHERE result_id = '{rack}'" for table in actions))
    ask(postgres_url, f"UPDATE pillars.results SET verdict = NULL WHERE result_id = '{rack}'")
    pillars("refresh", "--source", source.parent)
    assert held() == [[(hopper,)]] * 3
    for name in marts():
        ours = pillars.sql(f"SELECT count(*) FROM {name}")
        assert ask(postgres_url, f"SELECT count(*) FROM pillars.{name}") == ours


def test_rows_that_the_publisher_cannot_see_are_not_cascaded_away(pillars, postgres_url, tmp_path, monkeypatch):
    ask(postgres_url, "CREATE ROLE publisher LOGIN; CREATE SCHEMA pillars AUTHORIZATION publisher")
    monkeypatch.setenv("PILLARS_POSTGRES_URL", postgres_url.replace("owner@", "publisher@"))
    source = write(tmp_path / "source/training_results_v4.1", small_round(extra_results=1))
    ask(postgres_url, "CREATE TABLE pillars.claims AS SELECT 'mine' AS claim_id")
    ask(postgres_url, "ALTER TABLE pillars.claims OWNER TO publisher")
    assert "pillars.claims is yours" in pillars("refresh", "--source", source.parent, status=1).err
    ask(postgres_url, "ALTER TABLE pillars.claims RENAME TO my_claims")
    pillars("refresh", "--source", source.parent)

    ask(postgres_url, "CREATE TABLE notes (result_id text REFERENCES pillars.results ON DELETE CASCADE)")
    ask(postgres_url, "INSERT INTO notes SELECT result_id FROM pillars.results")
    shutil.rmtree(source / "Bolt")
    assert re.search("notes .* read all", pillars("refresh", "--source", source.parent, status=1).err)
    assert ask(postgres_url, "SELECT count(*) FROM notes") == [(3,)]
    assert ask(postgres_url, "TABLE pillars.my_claims") == [("mine",)]

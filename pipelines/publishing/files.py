"""The tables of a release, as DuckDB, Parquet and CSV."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq

from pillars.base.database import connect, identifier, literal
from pillars.base.text import FORMULA_START
from pillars.pipelines.runtime.build import Build
from pillars.sql.declarations import Column, Table, marts

_ARROW_TYPES = {
    "VARCHAR": pa.string(),
    "BIGINT": pa.int64(),
    "DOUBLE": pa.float64(),
    "BOOLEAN": pa.bool_(),
    "DATE": pa.date32(),
}


def table_comment(table: Table) -> str:
    return f"{table.grain} Key: {', '.join(table.key)}."


def _csv_column(column: Column) -> str:
    name = identifier(column.name)
    if column.type != "VARCHAR":
        return name
    return f"if(regexp_matches({name}, {literal(FORMULA_START)}), '''' || {name}, {name}) AS {name}"


def _write_csv(build: Build, folder: Path) -> None:
    folder.mkdir()
    for table in marts().values():
        as_text = f"SELECT {', '.join(map(_csv_column, table.columns))} FROM {build.scan(table.name)}"
        with build.connect(()) as connection:
            connection.execute(f"COPY ({as_text}) TO {literal(folder / f'{table.name}.csv')}")


def _write_parquet(build: Build, folder: Path) -> None:
    """Parquet has no comments of its own. They go on Arrow's fields, and into the file's metadata for other readers."""
    folder.mkdir()
    for table in marts().values():
        fields = [pa.field(c.name, _ARROW_TYPES[c.type], metadata={"comment": c.comment}) for c in table.columns]
        about = {"comment": table_comment(table)} | {f"comment.{c.name}": c.comment for c in table.columns}
        with build.path(table.name).open("rb") as built, (folder / f"{table.name}.parquet").open("wb") as published:
            pq.write_table(pq.ParquetFile(built).read().cast(pa.schema(fields, about)), published)


def _statements(build: Build, table: Table) -> list[str]:
    name = f"release.{identifier(table.name)}"
    return [
        f"CREATE TABLE {name} ({', '.join(f'{identifier(c.name)} {c.type}' for c in table.columns)})",
        f"COMMENT ON TABLE {name} IS {literal(table_comment(table))}",
        *(f"COMMENT ON COLUMN {name}.{identifier(c.name)} IS {literal(c.comment)}" for c in table.columns),
        f"INSERT INTO {name} FROM {build.scan(table.name)}",
        # After the rows, since an index is built faster whole.
        f"ALTER TABLE {name} ADD PRIMARY KEY ({', '.join(map(identifier, table.key))})",
    ]


def write_duckdb(build: Build, file: Path) -> None:
    # DuckDB would put its write-ahead log before a question mark in the path, and so outside the home.
    with TemporaryDirectory(dir=None if "?" in str(file.resolve()) else file.parent) as scratch:
        _write_duckdb(build, Path(scratch) / file.name)
        shutil.move(Path(scratch) / file.name, file)


def _write_duckdb(build: Build, file: Path) -> None:
    with connect() as connection:
        # BI drivers embed DuckDB 1.x, which cannot open the default format of 2.0.
        connection.execute(f"ATTACH {literal(file)} AS release (STORAGE_VERSION 'v1.0.0')")
        # Trying FSST on every text column takes a fifth of the time, and the file is no smaller for it.
        connection.execute("SET disabled_compression_methods = 'fsst'")
        connection.begin()
        for table in marts().values():
            connection.execute(";\n".join(_statements(build, table)))
        connection.commit()
        # Closing would keep quiet about a full disk.
        connection.execute("CHECKPOINT release")


def write_table_files(build: Build, folder: Path) -> None:
    _write_csv(build, folder / "csv")
    _write_parquet(build, folder / "parquet")

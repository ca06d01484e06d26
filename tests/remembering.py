"""Most tables of one test's warehouse equal another's, byte for byte, so each is computed and validated only once.

A command that runs through `Pillars.process` does all of its work itself.
"""

import hashlib
import pickle
from contextlib import contextmanager
from unittest import mock

from pillars.base.home import write_atomically
from pillars.pipelines.publishing.quality import validate_tables
from pillars.pipelines.runtime.build import Build, tables_read_by
from pillars.sql.declarations import tables


@contextmanager
def remembering_work(folder):
    compute = Build.run_query

    def file_for(*inputs):
        return folder / hashlib.sha256(repr(inputs).encode()).hexdigest()

    def keep(file, outcome):
        write_atomically(file, pickle.dumps(outcome), is_durable=False)

    def run_query(build, name):
        table = tables()[name]
        if not (file := file_for(table, build.digests(tables_read_by(table.query)))).exists():
            keep(file, (compute(build, name), build.path(name).read_bytes()))
        row_count, content = pickle.loads(file.read_bytes())
        write_atomically(build.path(name), content, is_durable=False)
        return row_count

    def validator(subjects):
        files = [file_for(one.table, one.offenders, one.parquet_file.read_bytes()) for one in subjects]
        for file, subject in zip(files, subjects, strict=True):
            if not file.exists():
                keep(file, *validate_tables([subject]))  # one at a time, since other tests have the other cores
        return [pickle.loads(file.read_bytes()) for file in files]

    with (
        mock.patch.object(Build, "run_query", run_query),
        mock.patch("pillars.pipelines.publishing.quality.validate_tables", validator),
    ):
        yield

"""The files that a user puts in the home folder, as sources."""

import hashlib
import shutil
from datetime import UTC, datetime

from pillars.base.home import Home, write_atomically
from pillars.base.source_state import SourceState
from pillars.base.spreadsheet.files import MAX_BYTES


def read_user_files(home: Home, copy_to: Home | None = None) -> list[SourceState]:
    """A build works on copies, so that an edit while it runs cannot pass for the version that it names."""
    if copy_to:
        shutil.rmtree(copy_to.root, ignore_errors=True)
    states = []
    for path in (home.user_specs, home.user_claims, *home.imported_files()):
        if not path.is_file():
            continue
        name = path.relative_to(home.root).as_posix()
        try:
            with path.open("rb") as file:
                # One byte past the readers' limit is enough for them to refuse it.
                content = file.read(MAX_BYTES + 1)
            saved_on = datetime.fromtimestamp(path.stat().st_mtime, UTC).date()
        except OSError as error:
            states.append(SourceState(name, "user_file", "user", None, None, f"it cannot be read ({error.strerror})"))
            continue
        if copy_to:
            write_atomically(copy_to.root / name, content)
        states.append(SourceState(name, "user_file", "user", hashlib.sha256(content).hexdigest(), saved_on))
    return states

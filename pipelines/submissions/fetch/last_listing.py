"""When upstream last listed its rounds. A refresh that finds nothing new publishes no release to say so."""

from contextlib import suppress
from datetime import date

import msgspec

from pillars.base.home import Home, write_atomically

_FILE_NAME = "last_listing.json"


class Listing(msgspec.Struct):
    listed_on: date
    rounds: set[str]


def last_listing(home: Home) -> Listing | None:
    with suppress(OSError, ValueError):
        return msgspec.json.decode((home.cache / _FILE_NAME).read_bytes(), type=Listing)
    return None


def record_listing(home: Home, listing: Listing) -> None:
    write_atomically(home.cache / _FILE_NAME, msgspec.json.encode(listing, order="sorted"))

"""How does Pillars read this price list?"""

from pillars.base.catalog.release_names import Names
from pillars.questions.answer import Answer, Warn
from pillars.questions.options import AnyPath, as_path
from pillars.questions.release import current_release


def prices(file: AnyPath, *, home: AnyPath | None = None, warn: Warn) -> Answer:
    from pillars.questions.prices.price_list import read_prices

    with current_release(home) as release:
        found = read_prices(as_path("file", file), Names(release.connection), warn)
    columns = ["accelerator", "price_per_hour", "price_source"]
    rows = [dict(zip(columns, (chip, price.per_hour, price.source), strict=True)) for chip, price in found.items()]
    return Answer(rows, columns)

"""Which chips suit this kind of work?"""

from dataclasses import dataclass

from pillars.base.catalog.release_names import Names
from pillars.base.errors import UsageError
from pillars.models.workloads.kinds import typed_workload, workloads
from pillars.questions.answer import Answer, Warn
from pillars.questions.options import AnyPath, as_path, check_flags, check_text, text, whole_number
from pillars.questions.release import current_release

USUAL_TOP = 15


@dataclass(frozen=True)
class Recommendations(Answer):
    method: str
    specs: list[str]  # that the chips are ranked by; none where they are ranked by time or cost
    left_out: int


def recommend(
    workload: str,
    *,
    benchmark: str | None,
    count: int | None,
    prices: AnyPath | None,
    by_cost: bool,
    measured_only: bool,
    top: int | None,
    all_chips: bool,
    home: AnyPath | None = None,
    warn: Warn,
) -> Recommendations:
    from pillars.models.predicting.predictor import MAX_COUNT
    from pillars.questions.recommend.rankings import by_specs, by_time, numbered, priced

    name = typed_workload(text("workload", workload))
    work = workloads()[name]
    check_text(benchmark=benchmark)
    check_flags(by_cost=by_cost, measured_only=measured_only, all=all_chips)
    count = None if count is None else whole_number("count", count, MAX_COUNT)
    top = None if top is None else whole_number("top", top)
    prices = None if prices is None else as_path("prices", prices)
    if work.specs and any((benchmark, count, by_cost, measured_only)):
        raise UsageError(f"{name} is ranked by specs: it has no benchmark, count, time or cost to train.")
    if by_cost and not prices:
        raise UsageError("--by-cost needs --prices.")
    with current_release(home) as release:
        connection = release.connection
        method, rows = (
            by_specs(connection, work)
            if work.specs
            else by_time(connection, release.predictor, work, benchmark, count, all_chips)
        )
        if prices:
            from pillars.questions.prices.price_list import read_prices

            rows = priced(rows, read_prices(prices, Names(connection), warn))
    columns, every_chip = list(rows[0]), len(rows)
    if not all_chips:
        rows, top = [row for row in rows if row["round_count"]], top or USUAL_TOP
    if measured_only:
        rows = [row for row in rows if row["basis"] == "measured"]
    if by_cost:
        rows.sort(key=lambda row: row["cost_to_train"] or float("inf"))
        method = method.replace("by time", "by cost")
    shown = numbered(rows, "cost_to_train" if by_cost else "basis")[:top]
    return Recommendations(shown, columns, method, work.specs, left_out=every_chip - len(shown))

"""The functions of `import pillars`. Each imports what it needs, since every command loads this module."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from pillars.questions.answer import python_warnings

if TYPE_CHECKING:
    from datetime import timedelta

    import duckdb
    import polars as pl

    from pillars.questions.options import AnyPath


def connect(home: AnyPath | None = None) -> duckdb.DuckDBPyConnection:
    """A read-only DuckDB connection to the current release, yours to close.

    It stays on that release whatever a refresh does; connect again for the new one.

        pillars.connect().sql("FROM uplifts WHERE is_headline").pl()

    Args:
        home: The home folder. By default $PILLARS_HOME, or else ./pillars-data.

    Raises:
        PillarsError: Nothing is published there, or the release is damaged.
    """
    from pillars.base.database import open_release
    from pillars.questions.release import current_path

    return open_release(current_path(home))


def uplift(
    subject: str,
    baseline: str,
    *,
    round: str | None = None,
    submitter: str | None = None,
    benchmark: str | None = None,
    count: int | None = None,
    precision: str | None = None,
    home: AnyPath | None = None,
) -> pl.DataFrame:
    """How much faster one chip or architecture is than another: a row per benchmark.

    `uplift` is like for like: closed-division results per accelerator, of one round, count and precision where there
    are such. `best_uplift` is best against best so far, with gains of precision and software. Both are derived, and
    not verified by MLCommons. Quote only rows with `is_headline`; `caveats` says what weakens a row. For two
    architectures, `overall_uplift` and `language_model_uplift` are geometric means of the headline rows.

        pillars.uplift("b200", "h100", round="v4.1", submitter="NVIDIA")

    Args:
        subject: The chip in question, by any usual name, or an architecture such as "blackwell".
        baseline: The chip or architecture that it is compared with.
        round: Only pairs of this round. By default the best evidence of any round.
        submitter: Compare only this submitter's results.
        benchmark: Only this benchmark.
        count: Only pairs with this many chips.
        precision: Only pairs in which both results used this precision.
        home: The home folder, as for `connect`.

    Raises:
        UsageError: A name is unknown, or an option is wrong.
        PillarsError: No pair of results fits.
    """
    from pillars.questions.uplift.question import uplift

    return uplift(
        subject,
        baseline,
        round=round,
        submitter=submitter,
        benchmark=benchmark,
        count=count,
        precision=precision,
        home=home,
    ).frame()


def explain(
    subject: str,
    baseline: str,
    *,
    round: str | None = None,
    submitter: str | None = None,
    benchmark: str | None = None,
    count: int | None = None,
    precision: str | None = None,
    home: AnyPath | None = None,
) -> pl.DataFrame:
    """Why one chip or architecture is faster than another: a row per benchmark and cause.

    A benchmark's `factor`s multiply to its `uplift`, and its `best_factor`s to its `best_uplift`. Those without
    `is_measured` or `is_best_factor_measured` are modelled, with 80% intervals, and none is verified by MLCommons.
    Arguments and errors are those of `uplift`. For two architectures,
    `overall_factor` is the cause's part of `overall_uplift`.

        pillars.explain("b200", "h100", round="v4.1", benchmark="bert")
    """
    from pillars.questions.explain.question import explain

    return explain(
        subject,
        baseline,
        round=round,
        submitter=submitter,
        benchmark=benchmark,
        count=count,
        precision=precision,
        home=home,
    ).frame()


def plan(
    *,
    model: AnyPath | None = None,
    parameters: float | str | None = None,
    tokens: float | str | None = None,
    on: str | Iterable[str] | None = None,
    task: str | None = None,
    precision: str | None = None,
    sequence_length: int | str | None = None,
    global_batch_sequences: int | str | None = None,
    software: str | None = None,
    restart_allowance: float | str | None = None,
    within: str | timedelta | None = None,
    input: AnyPath | None = None,
    prices: AnyPath | None = None,
    purchase_price: float | str | Mapping[str, float | str] | None = None,
    years: float | None = None,
    electricity_price: float | None = None,
    pue: float | None = None,
    watts: float | Mapping[str, float] | None = None,
    home: AnyPath | None = None,
) -> pl.DataFrame:
    """Time, cost and power of your own training run: a row per fleet.

    Columns that start with `low_` and `high_` bound an 80% interval. A row with no answer has a `reason`. Plans are
    modelled, and not verified by MLCommons. Give one of `model`, `parameters` and `input`.

        pillars.plan(model="llama-3.1-70b", tokens="2T", on=["b200:512", "h100:1024"])

    Args:
        model: A known name, or the path of a Hugging Face config.json.
        parameters: The size of a usual dense model, such as "70B".
        tokens: To train on, such as "2T" or 2e12. Without it, there are no days and no cost.
        on: One fleet or several, such as "b200:512". With `within`, the count is the most to be had, or is left out.
        task: "pretraining" (the default), "sft" for full fine-tuning, or "lora".
        precision: By default "fp8", or "bf16" on a chip without it.
        sequence_length: By default 8192.
        global_batch_sequences: Sequences in a step. By default, what is usual for the task and the fleet.
        software: "tuned", a vendor's recipe (the default), or "typical", a common stack as labs run it.
        restart_allowance: Time added for restarts and checkpoints. By default 0.1, or "10%".
        within: Find the smallest fleet that meets a deadline such as "30d".
        input: A file with the columns model, accelerator and count, and perhaps those from `tokens` to `software`.
        prices: A list of rents, such as one with the columns accelerator and price_per_hour.
        purchase_price: Of one accelerator with its share of the server, such as {"b200": 45_000}.
        years: Of use, over which the purchase price is spread.
        electricity_price: Of a kWh.
        pue: The facility's power over the servers'.
        watts: The draw of one accelerator with its share of the server. By default the rated power, an upper bound.
        home: The home folder, as for `connect`.

    Raises:
        UsageError: A name is unknown, or an option is wrong.
        PillarsError: A file cannot be read, or no fleet can run what is asked.

    Warns:
        PillarsWarning: A price or a column is not used, or rows of the file have no answer.
    """
    from pillars.questions.plan.costs import CostOptions
    from pillars.questions.plan.question import plan

    terms = {
        "tokens": tokens,
        "task": task,
        "precision": precision,
        "sequence_length": sequence_length,
        "global_batch_sequences": global_batch_sequences,
        "software": software,
        "restart_allowance": restart_allowance,
    }
    costs = CostOptions(prices, purchase_price, years, electricity_price, pue, watts)
    with python_warnings() as warn:
        answer = plan(
            model=model,
            parameters=parameters,
            on=on,
            within=within,
            input=input,
            terms=terms,
            costs=costs,
            home=home,
            warn=warn,
        )
        if answer.unanswered:
            warn(answer.unanswered)
    return answer.frame()


def prices(file: AnyPath, *, home: AnyPath | None = None) -> pl.DataFrame:
    """How a price list is read: a row per chip, with the price that `plan` and `recommend` use.

    `price_per_hour` is for one chip. Where the list leaves it in doubt it is null, and `price_source` says why.

        pillars.prices("prices.csv")

    Args:
        file: A list of rents, such as one with the columns accelerator and price_per_hour.
        home: The home folder, as for `connect`.

    Raises:
        PillarsError: The file cannot be read, or has no usable price.

    Warns:
        PillarsWarning: Part of the list is not used, or its unit is assumed.
    """
    from pillars.questions.prices.question import prices

    with python_warnings() as warn:
        return prices(file, home=home, warn=warn).frame()


def predict(
    *,
    accelerator: str | Iterable[str] | None = None,
    benchmark: str | Iterable[str] | None = None,
    count: int | Iterable[int] | None = None,
    round: str | None = None,
    precision: str | None = None,
    set: Mapping[str, float] | None = None,
    against: str | None = None,
    match: str | None = None,
    within: float | None = None,
    input: AnyPath | None = None,
    home: AnyPath | None = None,
) -> pl.DataFrame:
    """Expected time to train of a well-tuned system: a row per benchmark, chip and count.

    `low_minutes` and `high_minutes` bound an 80% interval. A row with no time has a `reason`. Times are modelled,
    and not verified by MLCommons. Give one of `count`, `match`, `within` and `input`.

        pillars.predict(accelerator="h800", benchmark="gpt3", count=[512, 2048], against="h100")

    Args:
        accelerator: One chip or several, submitted or not.
        benchmark: One benchmark or several.
        count: One number of chips or several.
        round: Whose software to assume. By default, the benchmark's newest round.
        precision: "bf16", "fp8" or "fp4". By default, what the chip or its like used.
        set: Figures of the chip to change, such as {"memory_bandwidth_gb_s": 6000}.
        against: Add the speedup over as many of this chip.
        match: Find the count that is as fast as these chips, such as "h100:512".
        within: Find the count that takes at most this many minutes.
        input: A file with the columns accelerator, benchmark and count, and perhaps round and precision.
        home: The home folder, as for `connect`.

    Raises:
        UsageError: A name is unknown, or an option is wrong.
        PillarsError: The model cannot answer, or the file cannot be read.

    Warns:
        PillarsWarning: Columns of the file are ignored, or rows of it have no answer.
    """
    from pillars.questions.predict.question import predict

    with python_warnings() as warn:
        answer = predict(
            accelerator=accelerator,
            benchmark=benchmark,
            count=count,
            round=round,
            precision=precision,
            set=set,
            against=against,
            match=match,
            within=within,
            input=input,
            home=home,
            warn=warn,
        )
        if answer.unanswered:
            warn(answer.unanswered)
    return answer.frame()


def recommend(
    workload: str,
    *,
    benchmark: str | None = None,
    count: int | None = None,
    prices: AnyPath | None = None,
    by_cost: bool = False,
    measured_only: bool = False,
    top: int | None = None,
    all: bool = False,
    home: AnyPath | None = None,
) -> pl.DataFrame:
    """Accelerators ranked for a kind of work: a row per chip, best first.

    `basis` says whether a rank rests on a measured time, a predicted one or specs. Chips that cannot be ranked
    come last, with no `rank`. Predicted times are not verified by MLCommons, and `tdp_w` is not energy used.

        pillars.recommend(workload="fine-tuning", prices="prices.csv", by_cost=True)

    Args:
        workload: Such as "fine-tuning" or "llm-pretraining"; `pillars recommend --help` lists all.
        benchmark: Rank on another of the workload's benchmarks.
        count: Chips to train on. By default, a count that many ran.
        prices: A price list, such as one with the columns accelerator and price_per_hour.
        by_cost: Rank by cost to train; needs `prices`.
        measured_only: Leave out predicted times.
        top: Only this many chips. By default 15, or every chip with `all`.
        all: Also list chips that were never submitted.
        home: The home folder, as for `connect`.

    Raises:
        UsageError: A name is unknown, or an option is wrong.
        PillarsError: The release has nothing to rank by, or the price list is unusable.

    Warns:
        PillarsWarning: Part of the price list is not used, or its unit is assumed.
    """
    from pillars.questions.recommend.question import recommend

    with python_warnings() as warn:
        return recommend(
            workload,
            benchmark=benchmark,
            count=count,
            prices=prices,
            by_cost=by_cost,
            measured_only=measured_only,
            top=top,
            all_chips=all,
            home=home,
            warn=warn,
        ).frame()


def digest(round: str | None = None, *, home: AnyPath | None = None) -> str:
    """What a round brought, as Markdown with its footnotes.

        print(pillars.digest("v5.1"))

    Args:
        round: By default, the newest.
        home: The home folder, as for `connect`.

    Raises:
        UsageError: The release has no such round.
    """
    from pillars.questions.digest.question import digest

    return digest(round, home=home)


def score(
    path: AnyPath,
    *,
    round: str | None = None,
    runs: bool = False,
    accelerator: str | None = None,
    count: int | None = None,
    precision: str | None = None,
    home: AnyPath | None = None,
) -> pl.DataFrame:
    """Your own logs, scored: a row per result. Only `accelerator` needs a release.

    Too few runs give `provisional_minutes` in place of `time_to_train_minutes`. Compliance and convergence rules
    are not fully checked, and the times are not verified by MLCommons.

        pillars.score("my-runs", accelerator="b200", count=8)

    Args:
        path: A log, or any folder with logs in or below it, up to a whole round.
        round: Whose rules apply. By default the round in the path's name, else the newest.
        runs: A row per run in place of a row per result.
        accelerator: With `count`, place the time among the public results for this chip, and split the gap to the
            best and to the median into factors.
        count: How many chips ran.
        precision: Place it among results of this precision, or "any". By default the one that the logs state.
        home: The home folder, as for `connect`.

    Raises:
        UsageError: The path does not exist, or an option is wrong.
        PillarsError: The path holds no readable log.

    Warns:
        PillarsWarning: A file is left out or merged with another, or a run was relaunched.
    """
    from pillars.pipelines.own_runs.question import score

    with python_warnings() as warn:
        return score(
            path,
            round=round,
            runs=runs,
            accelerator=accelerator,
            count=count,
            precision=precision,
            home=home,
            warn=warn,
        ).frame()

from decimal import Decimal

import click
import duckdb
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from pillars.base.catalog.accelerators import accelerators
from pillars.base.errors import UsageError
from pillars.cli.plan_costs import cost_options
from pillars.questions.plan.costs import COST_COLUMNS, Costing, CostOptions

OWNED = {"purchase_price": 43_800, "years": 5, "electricity_price": 0.1, "pue": 1.2}


def release(*ratings):
    connection = duckdb.connect()
    connection.execute(
        "CREATE TABLE accelerators (accelerator TEXT, name TEXT, vendor TEXT, architecture TEXT, tdp_w DOUBLE)"
    )
    for chip, limit in {"b200": 1000, "h100-sxm": 700, "mi355x": 1400}.items():
        row = [chip, *(accelerators()[chip][column] for column in ("name", "vendor", "architecture")), limit]
        connection.execute("INSERT INTO accelerators VALUES (?, ?, ?, ?, ?)", row)
    connection.execute(
        """CREATE TABLE accelerator_specs AS SELECT accelerator, 'tdp_w' AS field, tdp_w AS value, true AS is_chosen,
        'parsed' AS basis, 'Chip sheet' AS source_title, NULL::TEXT AS note FROM accelerators"""
    )
    for rating in ratings:
        connection.execute(
            "INSERT INTO accelerator_specs VALUES (?, 'system_power_w', ?, true, ?, 'Guide', NULL)", rating
        )
    return connection


RELEASE = release(("b200", 2000, "transcribed"), ("h100-sxm", 1250, "user"))


def costing(*chips, connection=RELEASE, **options):
    notices = []
    return Costing(CostOptions(**options), connection, chips or ["b200"], notices.append), notices


def test_owned_cost_by_hand():
    costs, notices = costing(**OWNED)
    assert costs.columns("b200", 10, 100) == pytest.approx(
        dict.fromkeys(COST_COLUMNS)
        | {"cost": 1240, "cost_basis": "owned", "owned_cost": 1240, "hardware_cost": 1000, "electricity_cost": 240}
        | {"owned_cost_per_hour": 1.24, "fleet_purchase_price": 438_000, "power_kw": 20, "energy_mwh": 2}
        | {"pue": 1.2, "facility_power_kw": 24, "facility_energy_mwh": 2.4, "is_power_upper_bound": True}
        | {"power_source": "Rated, from Guide (model-transcribed)."}
    )
    assert list(costs.columns("b200", 10, 100)) == list(COST_COLUMNS)
    assert notices == []


def test_renting_one_chip_beside_keeping_another(tmp_path):
    (tmp_path / "prices.csv").write_text("accelerator,price_per_hour\nB200,5\n")
    options = OWNED | {"prices": tmp_path / "prices.csv", "purchase_price": {"H100": 0, "b200": 43_800}}
    costs, notices = costing("b200", "h100-sxm", "mi355x", **options)
    rented, kept, unpriced = (costs.columns(chip, 10, 100) for chip in ("b200", "h100-sxm", "mi355x"))
    assert (rented["cost"], rented["cost_basis"], rented["price_source"]) == (5000, "rented", "line 2")
    assert (rented["rented_cost"], rented["owned_cost"]) == (5000, pytest.approx(1240))
    assert (kept["cost"], kept["cost_basis"], kept["rented_cost"]) == (pytest.approx(150), "owned", None)
    assert kept["power_source"] == "Rated, from specs.csv."
    assert unpriced["cost"] is None
    assert "No price for mi355x" in unpriced["cost_note"]
    assert notices == ["No price is given for mi355x, so those fleets have no cost."]


def test_no_price_is_built_in():
    costs, notices = costing()
    row = costs.columns("b200", 8, 10)
    assert [name for name, value in row.items() if value and ("cost" in name or "price" in name)] == ["cost_note"]
    assert (row["power_kw"], notices) == (16, [])


def test_with_no_time_there_is_still_power():
    costs, _ = costing(**OWNED)
    row = costs.columns("b200", 8, None)
    assert (row["power_kw"], row["energy_mwh"], row["cost"], row["cost_basis"]) == (16, None, None, None)
    assert "no time" in row["cost_note"]
    assert costs.columns("b200", 8, 1)["cost_note"] is None


def test_a_chips_limit_is_no_power_and_no_owned_cost_lacks_electricity():
    costs, [notice] = costing("mi355x", **OWNED)
    row = costs.columns("mi355x", 8, 10)
    assert [row[name] for name in ("power_kw", "is_power_upper_bound", "owned_cost", "cost")] == [None] * 4
    assert "--watts mi355x=" in notice == row["cost_note"]
    assert "refresh" not in notice


def test_a_chip_without_a_rating_has_no_power():
    row = costing(connection=release())[0].columns("b200", 8, 10)
    assert row["power_kw"] is None
    assert "--watts" in row["cost_note"]


@pytest.mark.parametrize("watts", [1200, "1,200", "1.2kW", "1200 W", Decimal(1200), {"B200": "1200"}, ["b200:1200"]])
def test_the_users_watts_are_no_upper_bound(watts):
    row = costing(watts=watts)[0].columns("b200", 10, 1)
    assert (row["power_kw"], row["is_power_upper_bound"], row["power_source"]) == (12, False, "--watts")


@given(st.integers(1, 9_999_999), st.sampled_from(["{}", "{:,}", "{:,.2f}", " {:.1f} ", "b200 = {:,}"]))
def test_a_price_is_read_as_typed(price, form):
    costs, _ = costing(**OWNED | {"purchase_price": form.format(price)})
    assert costs.columns("b200", 1, 1)["fleet_purchase_price"] == price


@pytest.mark.parametrize(
    ("option", "typed", "column", "value"),
    [
        ("purchase_price", "45K", "fleet_purchase_price", 45_000),
        ("purchase_price", "45.125k", "fleet_purchase_price", 45_125),
        ("pue", "1.125", "pue", 1.125),
        ("electricity_price", "0.125", "electricity_cost", 0.3),
        ("years", "2.5 years", "hardware_cost", 2),
    ],
)
def test_decimals_and_suffixes(option, typed, column, value):
    assert costing(**OWNED | {option: typed})[0].columns("b200", 1, 1)[column] == pytest.approx(value)


@pytest.mark.parametrize(
    ("option", "values", "message"),
    [
        ("purchase_price", ["45.000", "45,00", "45.000,50", "1,250k"], "could be misread"),
        ("purchase_price", ["$45,000", "45000 EUR"], "no currency"),
        (
            "purchase_price",
            [-1, "", "k", "45m", "b200=", "b200=1,h100=2", True, 10**400, "9" * 9999],
            "takes the price",
        ),
        ("purchase_price", [["b200=1", "B200=2"], ["1", "b200=2"]], "Keep one"),
        ("purchase_price", [{"b2000x": 1}], "b2000x"),
        ("purchase_price", [{200: 1}], "takes text"),
        ("purchase_price", [None, (), {}], "also needs --purchase-price"),
        ("years", [0, "nan", float("nan"), float("inf"), 2027, [4], "36m"], "--years takes"),
        ("years", [None], "also needs --years"),
        ("electricity_price", ["0,12", "1,250"], "could be misread"),
        ("electricity_price", ["12c", -0.1], "--electricity-price takes"),
        ("electricity_price", [None], "also needs --electricity-price"),
        ("pue", [0.9, 0, 120], "--pue takes"),
        ("watts", [1.2, 0, "14.3kW"], "--watts takes"),
    ],
)
def test_nonsense_is_refused(option, values, message):
    for value in values:
        with pytest.raises(UsageError, match=message):
            costing(**OWNED | {option: value})


def test_a_bare_number_needs_one_kind_of_chip():
    with pytest.raises(UsageError, match="2 kinds of chip"):
        costing("b200", "h100-sxm", watts=1200)
    assert costing("b200", "b200", watts=1200)[0].columns("b200", 1, 1)["power_kw"] == 1.2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pue": None}, "assume a PUE of 1.5"),
        ({"watts": {"h100": 900}}, "names h100-sxm, which the plan does not have"),
        ({"watts": 1000}, "neither the chip alone"),
        ({"watts": 9600}, "nor the whole server"),
        ({"electricity_price": 12}, "12 cents a kWh is 0.12"),
        ({"purchase_price": 45}, "whole units"),
    ],
)
def test_likely_slips_get_a_notice(options, message):
    [notice] = costing(**OWNED | options)[1]
    assert message in notice


def test_the_commands_options_are_cost_options():
    @click.command()
    @cost_options
    def command(**options):
        assert options.keys() == CostOptions.__annotations__.keys()
        click.echo(costing("b200", "h100-sxm", **options)[0].columns("h100-sxm", 2, 1)["fleet_purchase_price"])

    typed = "--purchase-price b200=45k --purchase-price h100=25,000 --years 4 --electricity-price .1"
    assert CliRunner().invoke(command, typed, catch_exceptions=False).output == "50000.0\n"
    assert CliRunner().invoke(command, catch_exceptions=False).output == "\n"

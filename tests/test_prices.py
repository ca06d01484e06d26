import csv
import io
import re
from datetime import date, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

import pillars as api
from pillars.base.catalog.accelerator_names import identify
from pillars.base.errors import PillarsError
from pillars.questions.prices.price_list import read_prices
from tests.builders import write

NAMES = SimpleNamespace(accelerator_or_none=identify, power_limits_kw=lambda: {"h100-sxm": 0.7})


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("prices") / "prices.csv"

    def prices_and_notices(text):
        path.write_text(text, encoding="utf-8")
        notices = []
        return read_prices(path, NAMES, notices.append), notices

    return prices_and_notices


@pytest.mark.parametrize(
    "text",
    [
        "accelerator,price_per_hour\nh100,3",
        "Chip;Price per hour (EUR)\nH100;3,00 €",
        "gpu,num_gpus,cost_per_hour\nH100,4,12",
        "GPU Model,GPUs,Instance price/hr,Price per GPU-hour\nH100,8,80,3",
        "GPU Model,GPUs,Instance price/hr,Price per GPU-hour\nH100,8,24,",
        "GPU,# of GPUs,$/hr\nH100,0.5,1.5",
        "GPU,Count,$/hr\nH100,1/4,0.75",
        "Instance,vCPUs,Price/hr\n8x NVIDIA H100 SXM,208,$24",
        "Instance,VRAM/GPU,PRICE/GPU/HR*\n8x NVIDIA H100 SXM,80 GB,$3",
        "Name,GPUs,Hourly\nbig,H100 x8,24",
        "name,usd_per_hour\ngpu_2x_h100_sxm5,6",
        "accelerators,hourly_price\nH100:8,24",
        "GPU,8-GPU price per hour\nH100,24",
        "Type,GPU,GPUs,Spot Price,On-Demand Price/hr,1-yr Reserved Hourly,Monthly cost\nbig,H100,8,7,24,15,9000",
        "InstanceType,AcceleratorName,AcceleratorCount,Price,SpotPrice\ncpu,,,1,1\nbig,H100,8.0,24,9\nb,H100,8,0,0",
        "GPU,GPU count,TermType,PricePerUnit,Unit,Currency\nH100,8,Reserved,9,Hrs,USD\nH100,8,OnDemand,24,Hrs,USD",
        "GPU,retailPrice,unitOfMeasure\nH100,30,10 Hours",
        "GPU,Price per hour,Previous price per hour\nH100,3,2",
        "GPU,Price,Price last month\nH100,3,2",
        "GPU,min price,median price,max price\nH100,3,4,5",
        "GPU,min_price_per_month\nH100,2190",
        "GPU,Price,Unit\nH100,0.05,min",
        "GPU,Price,Unit\nH100,3,USD/hour\nH100,0.2,GB-month",
        "GPU,Price,Spot\nH100,3,no\nH100,1,yes",
        "GPU,Price,is_preemptible\nH100,3,0\nH100,1,1",
        "GPU,Price,on_demand\nH100,3,TRUE\nH100,1,FALSE",
        "GPU,Price,Terms\nH100,3,on demand (no commitment)\nH100,1,spot",
        "GPU,Price\nH100 SXM,3\nH100,2",
        "Instance,GPU,Price\ngpu_8x_big,H100,24",
        "GPU,Price,Provider,n_offers,Source URL\nH100,4,a,1,a.example\nH100,3,b,2,b.example",
        "GPU,Price,Colour\nH100,3,red\nH100,3,blue\nH100,4,blue",
        "GPU,Price,Updated\nH100,1,28/02/2026\nH100,3,01/07/2026",
        "GPU,Price,As of\nH100,3,1 Jul 2026\nH100,1,1 Feb 2026\nH100,2,1 Jul 2099",
        "GPU,Price,scraped_at\nH100,1,2026-07-01T06:00:00Z\nH100,3,2026-07-01T18:00:00Z",
        "GPU,Price,Date\nH100,1,46054\nH100,3,46204",
        "GPU,USD per hour,EUR per hour\nH100,3,2",
        "GPU,Price,Price per hour\nH100,30000,3",
        "GPU,Storage price per hour,Price per hour\nH100,0.1,3",
        "GPU,Price\nH100,$3.00/hr",
        "GPU,GPUs,Price\nH100,8,$3 per GPU per hour",
        "GPU,Price per month\nH100,2190",
        "GPU,price_cents_per_hour\nH100,300",
        "GPU,price/min\nH100,0.05",
        "GPU,$/s\nH100,0.000833333333",
        "GPU,Price per hour,Currency\nH100,$3,CAD\nH100,4,cad",
    ],
)
def test_every_shape_gives_the_price_per_chip_and_hour(read, text):
    prices, _ = read(text)
    assert {chip: price.per_hour for chip, price in prices.items()} == {"h100-sxm": pytest.approx(3)}


@given(st.lists(st.tuples(st.integers(1, 72), st.integers(1, 99_999)), min_size=1, max_size=6))
def test_the_lowest_price_per_chip_is_shown_with_its_row(read, offers):
    rows = "".join(f"B200,{count},{cents / 100:.2f},zone-{n}\n" for n, (count, cents) in enumerate(offers, start=2))
    prices, _ = read(f"gpu,gpu_count,usd_per_hour,region\n{rows}")
    per_chip = [cents / 100 / count for count, cents in offers]
    line = per_chip.index(min(per_chip)) + 2
    assert prices["b200"].per_hour == pytest.approx(min(per_chip))
    assert prices["b200"].source.startswith(f"line {line}: zone-{line}")


def test_memory_that_may_be_a_total_decides_only_where_one_variant_fits(read):
    prices, notices = read("GPU,GPUs,GPU memory,$/hr\nA100,8,320 GB,16\nA100,2,80 GB,2")
    assert {chip: price.per_hour for chip, price in prices.items()} == {"a100-sxm-40gb": 2}
    assert "left out 1 of its rows" in notices[0]


def test_a_memory_column_tells_variants_apart(read):
    prices, _ = read("GPU,VRAM,$/hr\nA100 SXM,40 GB,1\nA100 SXM,80 GB,2\nH100,94 GB,3\nTPU 7x,192 GB,4")
    assert {chip: p.per_hour for chip, p in prices.items()} == {
        "a100-sxm-40gb": 1,
        "a100-sxm-80gb": 2,
        "h100-nvl": 3,
        "tpu-7x": 4,
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gpu,price_per_hour\nh100,£2\nb200,5 USD", r"mixes currencies: GBP \(line 2\), USD \(line 3\)"),
        ("gpu,price_per_hour,currency\nh100,$2,AUD\nb200,$5,USD", "mixes currencies: AUD .* USD"),
        ("gpu,usd_per_hour\nh100,2\nb200,€5", "mixes currencies: USD .* EUR"),
        ("gpu,price\nh100,28000", "may be a purchase price"),
        ("gpu,purchase price\nh100,28", "no column named price_per_hour"),
        ("gpu,price per node hour\nh100,24", "no usable price"),
        ("gpu,gpus,price_per_hour\nh100,,24\n4x h100,8,24", "no usable price"),
    ],
)
def test_a_doubtful_list_is_refused(read, text, cause):
    with pytest.raises(PillarsError, match=cause):
        read(text)


def test_currencies_in_a_workbooks_number_formats(tmp_path):
    book = Workbook()
    for row in (["gpu", "price per hour"], ["h100", 2], ["b200", 5]):
        book.active.append(row)
    book.active["B2"].number_format, book.active["B3"].number_format = "0.00 [$€-407]", '"$"0.00'
    book.save(tmp_path / "prices.xlsx")
    with pytest.raises(PillarsError, match=r"EUR \(line 2\), \$ \(line 3\)"):
        read_prices(tmp_path / "prices.xlsx", NAMES, print)


def test_unusable_rows_are_counted_in_a_few_lines(read):
    rows = "".join(f"other-{n},1\n,1\nb200,ask\n" for n in range(500))
    prices, notices = read(f"gpu,price_per_hour\nh100,3\n{rows}")
    assert list(prices) == ["h100-sxm"]
    assert len(notices) == 7
    assert "495 more rows" in notices[-2]
    assert "1,000 of its rows" in notices[-1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("GPU,Price,Tier\nH100,4,secure\nH100,3,community", "'Tier'.*3 for 'community' on line 3"),
        ("GPU,Price,Notes\nH100,4,\nH100,3,students only", "'Notes'"),
        ("GPU,Price,Term\nH100,2,1 year reserved\nH100,1,3 years reserved", "'Term'"),
        ("GPU,Price,Spot\nH100,4,never\nH100,1,perhaps", "'Spot'"),
        ("GPU,Secure Cloud $/hr,Community Cloud $/hr\nH100,4,3", "'Community Cloud .*'Secure Cloud"),
        ("GPU,Price,Date\nH100,1,01/02/2026\nH100,3,02/01/2026", "'Date' may be read day first or month first"),
        ("GPU,Price,Date\nH100,1,last spring\nH100,3,2026-07-01", "'Date' holds what is no date"),
        ("Machine type,vCPUs,GPU,GPUs,Price\nplain,96,,,5\n,,H100,8,32", "without their host"),
        ("GPU,GPU price per hour,Price per vCPU hour\nH100,2,0.01", "'Price per vCPU hour' prices the host apart"),
        ("GPU,GPU price per hour,Host price per hour\nH100,2,9", "'Host price per hour' prices the host apart"),
        ("Instance,GPU,Price\nhuge,H100,55", "how many chips 'huge' has"),
        ("GPU,GPU count,Price per hour\nH100,8,2.10", "too low to be for all"),
    ],
)
def test_a_price_in_doubt_is_withheld_with_its_reason(read, text, cause):
    prices, notices = read(text)
    assert prices["h100-sxm"].per_hour is None
    assert re.search(cause, prices["h100-sxm"].source)
    assert prices["h100-sxm"].source in notices[-1]


@pytest.mark.parametrize(
    ("instance", "name", "expected"),
    [
        ("one_h100_pcie", "H100", ("h100-pcie", 8)),
        ("one-h100-sxm5_200gb", "H100", ("h100-sxm", 8)),
        ("Standard_NC40ads_H100_v5", "H100", ("h100-nvl", 8)),
        ("one_a100_80gb_sxm4", "A100", ("a100-sxm-80gb", 8)),
        ("rack_nvl72", "GB200", ("gb200", 8)),
        ("", "tpu-v6e-4", ("tpu-v6e", 2)),
        ("", "v5litepod-8", ("tpu-v5e", 1)),
        ("", "tpu-v5p-8", ("tpu-v5p", 2)),
        ("", "TPU v4-16", ("tpu-v4", 1)),
    ],
)
def test_an_instance_names_the_variant_and_a_slice_its_chips(read, instance, name, expected):
    prices, _ = read(f"InstanceType,AcceleratorName,AcceleratorCount,Price\nhost,,,1\n{instance},{name},1,8")
    assert [(chip, price.per_hour) for chip, price in prices.items()] == [expected]


@given(
    st.lists(st.tuples(st.integers(0, 400), st.booleans(), st.integers(50, 900)), min_size=1, max_size=8),
    st.sampled_from(["%Y-%m-%d", "%d %b %Y", "%B %d %Y", "%Y/%m/%d", "%Y%m%d"]),
)
def test_the_price_is_the_lowest_on_demand_of_the_last_day_in_any_order(read, offers, spelling):
    offers = [(0, False, 100), *offers]
    rows = [f"B200,{date(2025, 1, 1) + timedelta(day):{spelling}},{spot},{cents / 100}" for day, spot, cents in offers]
    _, cents = min((-day, cents) for day, spot, cents in offers if not spot)
    for in_order in (rows, rows[::-1]):
        prices, _ = read("\n".join(["gpu,date,spot,price_per_hour", *in_order]))
        assert prices["b200"].per_hour == pytest.approx(cents / 100, rel=0.005)


def test_the_commands_csv_joins_by_id_and_is_what_plan_and_recommend_show(real_warehouse, tmp_path):
    text = "gpu,provider,tier,price_per_hour\nh100,Acme,,2.5\nh200,Bolt,,3\nB200,Acme,gold,6\nB200,Acme,tin,4\n"
    listed = write(tmp_path, {"prices.csv": text}) / "prices.csv"
    printed = real_warehouse("prices", listed, "--format", "csv").out
    rents = write(tmp_path, {"rents.csv": printed}) / "rents.csv"
    joined = f"SELECT accelerator, price_per_hour FROM accelerators JOIN '{rents}' USING (accelerator) ORDER BY 1"
    assert real_warehouse.sql(joined) == [("b200", None), ("h100-sxm", 2.5), ("h200-sxm", 3)]
    with pytest.warns(api.PillarsWarning, match="b200 no price.*'tier'"):
        frame = api.prices(listed, home=real_warehouse.home)
    assert frame["price_source"].to_list() == [row["price_source"] for row in csv.DictReader(io.StringIO(printed))]

    plan = ("plan", "--model", "llama-3.1-8b", "--tokens", "1T", "--prices", listed)
    questions = write(tmp_path, {"runs.csv": "model,accelerator,count\nllama-3.1-8b,h100,64\n"}) / "runs.csv"
    for command in (
        (*plan, "--on", "h100:64"),
        ("plan", "--input", questions, *plan[3:]),
        ("recommend", "--workload", "fine-tuning", "--prices", listed),
    ):
        assert re.search(r"h100-sxm .* 2\.500 .*line 2: Acme", real_warehouse(*command).out), command
    [withheld] = real_warehouse.rows(*plan, "--on", "b200:64")
    assert (withheld["cost"], "'tier'" in withheld["cost_note"]) == (None, True)

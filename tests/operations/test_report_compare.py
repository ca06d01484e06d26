"""The report's Compare view, and its charts, in a browser."""

import re

import pytest

from tests.reports import Reader

pytestmark = pytest.mark.slow

PHONE = {"width": 390, "height": 800}
TIMES = "\u00d7"


@pytest.fixture
def reader(real_warehouse, page):
    reader = Reader(page, real_warehouse.home)
    yield reader
    assert reader.troubles == []


def figures(reader, key):
    rows = reader.page.locator(f"li[data-{key}]").all()
    return {row.get_attribute(f"data-{key}"): row.locator(".figure").inner_text().rstrip("*") for row in rows}


def uplifts(pillars, *arguments):
    return {row["benchmark"]: f"{row['uplift']:.2f}{TIMES}" for row in pillars.rows("uplift", *arguments)}


def test_it_opens_with_blackwell_against_hopper_as_the_commands_give_it(reader, real_warehouse):
    assert reader.open().text("h1") == "Blackwell against Hopper"
    assert figures(reader, "benchmark") == uplifts(real_warehouse, "blackwell", "hopper")
    said = " ".join(real_warehouse("explain", "blackwell", "hopper").out.split())
    overall, why = re.search(r"Overall, (.*?chip for chip)", said)[1], re.search(r"It (gains by.*?\)\.)", said)[1]
    assert overall in reader.text("#how-much").replace(TIMES, "x")
    assert why in reader.text("#why").replace(TIMES, "x")
    assert "fair enough to quote" in reader.text("#how-sure")
    assert "not verified by MLCommons" in reader.text("footer")
    assert "AMD" in reader.page.locator("#choose-chip optgroup").evaluate_all("all => all.map(one => one.label)")


def test_measured_and_modelled_causes_differ_and_stand_beside_both_setups(reader, real_warehouse):
    reader.open("compare?chip=gb300&against=gb200&benchmark=llama2_70b_lora")
    expected = real_warehouse.rows("explain", "gb300", "gb200", "--benchmark", "llama2_70b_lora")
    moving = [row for row in expected if f"{row['factor']:.2f}" != "1.00"]
    assert figures(reader, "cause") == {row["cause"]: f"{row['factor']:.2f}{TIMES}" for row in moving}
    for row in moving[:-1]:
        kind = "measured" if row["is_measured"] else "modelled"
        assert reader.page.locator(f"[data-cause={row['cause']}] .bar.{kind}").count() == 1
    for side, name in (("subject", "GB300"), ("baseline", "GB200")):
        minutes = float(reader.column("setups", name)[0])
        assert expected[0][f"{side}_setup"].startswith(f"{minutes:.2f} minutes")


def test_reloading_and_back_keep_the_lists_and_the_figures_together(reader, real_warehouse):
    def shown():
        return reader.settle().chosen("chip", "against"), figures(reader, "benchmark")

    reader.open().choose(chip="gb300", against="gb200")
    expected = (["gb300", "gb200"], uplifts(real_warehouse, "gb300", "gb200"))
    reader.page.reload()
    assert shown() == expected
    reader.page.goto("about:blank")
    reader.page.go_back()
    assert shown() == expected
    reader.choose(chip="b200")
    reader.page.go_back()
    assert shown() == expected
    reader.page.go_forward()
    assert shown() == (["b200", "gb200"], uplifts(real_warehouse, "b200", "gb200"))


def test_changing_one_chip_leaves_the_other_and_gives_figures_or_a_reason(reader, real_warehouse):
    reader.open("compare?chip=h100-sxm&against=a100-sxm-80gb").choose(chip="b200")
    assert reader.chosen("against") == ["a100-sxm-80gb"]
    assert figures(reader, "benchmark") == uplifts(real_warehouse, "b200", "a100-sxm-80gb")
    assert "Across rounds" in reader.text("#uplifts")
    reader.choose(against="tpu-v2")
    assert "No benchmark has comparable results for both" in reader.text("#reason")
    reader.choose(against="b200")
    assert "Both sides are B200" in reader.text("#reason")
    reader.choose(against="hopper-architecture")
    reader.click("#reason a")
    assert reader.text("h1") == "B200 against H100 SXM"


def test_scaling_follows_the_round(reader):
    reader.open("compare?chip=h200-sxm&against=h100-sxm")
    for name in ("v4.1", "v5.0"):
        reader.choose(round=name, benchmark="llama2_70b_lora")
        assert {text.split(", ")[1] for text in reader.texts("#scaling .legend li")} == {name}


def test_a_pair_that_is_unfit_to_quote_warns_and_flattens_nothing(reader):
    reader.open("compare?chip=h200-sxm&against=mi300x&round=v5.0&benchmark=bert")
    assert re.match("Do not quote.*The Instinct MI300X result is far behind", reader.text("#causes .alert"))
    assert reader.text("[data-benchmark=bert]:has(.bar.unsound) .figure") == f"22.33{TIMES}"
    for bars in ("#uplifts .bar.measured", "#causes .bar:is(.measured, .modelled)"):
        shares = "all => all.map(bar => bar.offsetWidth / bar.parentNode.offsetWidth)"
        assert max(reader.page.locator(bars).evaluate_all(shares)) > 0.2


def test_a_swipe_on_a_chart_scrolls_the_page_under_the_choices(reader):
    reader.page.set_viewport_size(PHONE)
    chart = reader.open().page.locator("#scaling svg")
    chart.scroll_into_view_if_needed()
    before, box = reader.page.evaluate("scrollY"), chart.bounding_box()
    touch = reader.page.context.new_cdp_session(reader.page)
    for kind, rise in (("touchStart", 0), ("touchMove", 40), ("touchMove", 80), ("touchMove", 120)):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 200, "y": box["y"] + 200 - rise}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    reader.page.wait_for_function(f"() => scrollY > {before + 50}")
    assert reader.page.locator("#choices").bounding_box()["y"] == 0


def test_a_tap_or_a_key_shows_a_points_value_and_opens_nothing(reader):
    page = reader.open("compare?chip=gb300&against=gb200&benchmark=llama2_70b_lora").page
    address, point = page.url, page.locator("#scaling .point").first
    point.tap()
    assert re.match(rf"5\.971 minutes on 8 {TIMES} GB300", reader.text("#scaling .readout"))
    assert (page.url, len(page.context.pages)) == (address, 1)

    page.locator("#scaling summary").focus()
    for key in ("Shift+Tab", "Shift+Tab", "ArrowRight"):
        page.keyboard.press(key)
    assert f"72 {TIMES} GB300" in reader.text("#scaling .readout")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url("**/*#result*")
    assert reader.settle().text("h1") == f"Llama 2 70B LoRA on 72 {TIMES} GB300"


def test_both_chips_are_named_on_each_pillar(reader):
    reader.open("compare?chip=tpu-v5p&against=h100-sxm")
    assert sorted(reader.texts("#pillars .label")) == ["H100 SXM"] * 3 + ["TPU v5p"] * 3

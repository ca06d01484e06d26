import re
from importlib.resources import files

import pytest

from pillars.pipelines.runtime.build import Build
from pillars.pipelines.specs.figure_rows import RAW_TABLES, raw_tables
from pillars.pipelines.specs.recipes import sheets
from pillars.pipelines.specs.store import bundled
from pillars.pipelines.specs.user_figures import read_user_specs
from pillars.sql.declarations import tables

MARTS = ("accelerator_specs", "accelerators", "platforms", "spec_conflicts")
RULES = [rule for rule in (files("expectations") / "rules").iterdir() if rule.name.startswith("accelerator")]


@pytest.fixture
def warehouse(home):
    """Builds the marts, after `edit` has had the raw figures; gives a function that queries them."""

    def build_all(edit=lambda figure: figure):
        build, raw = Build(home.build), raw_tables(home, home.user_specs)
        raw["raw_spec_figures"] = [edit(figure) for figure in raw["raw_spec_figures"]]
        for name in RAW_TABLES:
            build.write(name, raw[name])
        for name in ("int_spec_figures", "int_accelerators", *MARTS):
            build.run_query(name)
        connection = build.connect(RAW_TABLES + MARTS)
        return lambda query: connection.execute(query).fetchall()

    return build_all


def broken_rules(ask):
    return {rule.name.split(".")[1] for rule in RULES if ask(rule.read_text())}


def test_headline_figures_have_their_pages(warehouse):
    assert warehouse()(
        """SELECT accelerator, value, page, printed FROM accelerator_specs WHERE is_chosen AND basis = 'parsed'
        AND accelerator || field IN ('b200bf16_tflops', 'h100-sxmbf16_tflops', 'gb300fp4_tflops') ORDER BY 1"""
    ) == [
        ("b200", 2250, 7, "4.5 petaFLOPS"),
        ("gb300", 15000, 5, "20 PFLOPS | 15 PFLOPS"),
        ("h100-sxm", 989.5, 2, "1,979 teraFLOPS"),
    ]


def test_catalog_is_sound(warehouse):
    ask = warehouse()
    assert broken_rules(ask) == set()
    assert bundled().keys() == sheets().keys()
    assert ask("FROM accelerator_specs ANTI JOIN accelerators USING (accelerator)") == []
    assert ask("FROM accelerators WHERE is_bridge_optional AND server_bandwidth_gb_s IS NULL") == []


def test_bridge_does_not_pass_for_the_servers_fabric(warehouse):
    assert warehouse()(
        """SELECT scale_up_bandwidth_gb_s, scale_up_domain, server_bandwidth_gb_s FROM accelerators
        WHERE accelerator IN ('h200-nvl', 'h200-sxm', 'l40s') ORDER BY accelerator"""
    ) == [(900, 4, 128), (900, 8, 900), (64, None, 64)]


def test_precedence_and_conflicts(query_table):
    def figure(source, kind, value, is_cross_check=False):
        names = ("accelerator", "field", "source", "source_kind", "value", "is_cross_check")
        return dict(zip(names, ("x", "tdp_w", source, kind, value, is_cross_check), strict=True))

    figures = [figure("a", "epoch", 90), figure("b", "whitepaper", 100.5), figure("c", "datasheet", 100)]
    [conflict] = query_table("spec_conflicts", raw_spec_figures=figures)
    assert (conflict["chosen_source"], conflict["other_source"], conflict["ratio"]) == ("c", "a", 0.9)
    [alone] = query_table("accelerator_specs", raw_spec_figures=[figure("a", "epoch", 90, True)])
    assert not alone["is_chosen"]


def test_platform_totals(warehouse):
    assert warehouse()(
        """SELECT total_fp8_pflops, total_memory_gb, scale_up_domain FROM platforms
        WHERE platform IN ('dgx-h100', 'dgx-h100-superpod', 'gb200-nvl72', 'hgx-b200') ORDER BY platform"""
    ) == [(15.832, 640, 8), (506.624, 20480, 8), (360, 13392, 72), (36, 1440, 8)]


def test_rated_power_is_traced_and_no_chips_limit_stands_in_for_it(warehouse):
    ask = warehouse()
    assert ask(
        """SELECT rated_power_kw, rated_power_basis FROM platforms
        WHERE platform IN ('dgx-a100', 'dgx-h100-superpod', 'gb200-nvl72', 'hgx-b200') ORDER BY platform"""
    ) == [(6.5, "parsed"), (326.4, "secondary"), (132, "secondary"), (14.3, "transcribed")]
    ratings = "FROM accelerator_specs WHERE field = 'system_power_w'"
    assert ask(f"SELECT value, page, printed {ratings} AND basis = 'parsed'") == [(812.5, 1, "6.5 kW max")]
    for value, printed, conversion in ask(f"SELECT value, printed, conversion {ratings}"):
        kilowatts, chips = re.search(r"([\d.]+) kW", printed)[1], conversion.split()[-1]
        assert value == pytest.approx(1000 * float(kilowatts) / int(chips))
    assert ask("SELECT tdp_w, system_power_w FROM accelerators WHERE accelerator = 'mi355x'") == [(1400, None)]


@pytest.mark.parametrize("watts", [700, 6500])
def test_a_chips_or_a_servers_power_is_not_taken_for_a_share(warehouse, home, watts):
    home.user_specs.write_text(f"accelerator,system_power_w\nh100,{watts}\n")
    assert broken_rules(warehouse()) == {"system_power_exceeds_the_chips"}


def test_rated_power_reaches_no_result():
    rated = {name for name, table in tables().items() if re.search("system_power_w|rated_power", table.query or "")}
    assert rated == {"int_accelerators", "accelerators", "platforms"}
    carriers = {name for name, table in tables().items() if "system_power_w" in {c.name for c in table.columns}}
    assert carriers == {"accelerators"}


def test_metered_energy_does_not_depend_on_ratings(query_table):
    chip = {"accelerator": "b200", "accelerator_count": 8, "time_to_train_minutes": 10}
    [row] = query_table(
        "energy_to_train",
        results=[chip | {"result_id": "metered", "energy_kj": 4800}, chip | {"result_id": "unmetered"}],
        accelerators=[{"accelerator": "b200", "system_power_w": 1787.5, "tdp_w": 1000}],
        platforms=[{"platform": "hgx-b200", "accelerator": "b200", "rated_power_kw": 14.3}],
    )
    assert (row["result_id"], row["mean_power_kw"], row["system_watts_per_accelerator"]) == ("metered", 8, 1000)


@pytest.mark.parametrize(
    ("chip", "fields", "factor", "rule"),
    [
        ("h200-nvl", ["bf16_tflops"], 2, "dense_beside_other_precisions"),
        ("h100-sxm", ["tf32_tflops", "bf16_tflops", "fp8_tflops"], 2, "dense_beside_other_sources"),
        ("b300", ["fp4_tflops"], 18 / 14, "dense_beside_other_precisions"),
        ("h200-nvl", ["memory_bandwidth_gb_s"], 0.001, "units_are_plausible"),
        ("h200-nvl", ["scale_up_bandwidth_gb_s"], 8, "figures_are_per_chip"),
    ],
)
def test_rules_catch_misreadings(warehouse, chip, fields, factor, rule):
    def misread(figure):
        is_hit = figure["accelerator"] == chip and figure["field"] in fields and figure["source_kind"] == "datasheet"
        return figure | {"value": figure["value"] * factor} if is_hit else figure

    assert rule in broken_rules(warehouse(misread))


def test_user_adds_a_chip_and_overrides_a_figure(warehouse, home, held):
    home.user_specs.write_text(
        "Chips on trial\n\n"
        "Accelerator;Vendor;BF16 TFLOPS;Memory (GB);Memory bandwidth GB/s;Scale-up bandwidth GB/s;Scale-up topology\n"
        "Zéphyr 2;Acme;1.234,5;96;4,5 TB/s;800;Point-to-point\n"
        "H100;;1979;;;;\n",
        encoding="utf-16",
    )
    ask = warehouse()
    assert held()[1] == []
    assert ask(
        """SELECT accelerator, vendor, bf16_tflops, memory_bandwidth_gb_s, scale_up_topology, is_user_defined
        FROM accelerators WHERE has_user_figures ORDER BY 1"""
    ) == [
        ("h100-sxm", "NVIDIA", 1979, 3350, "switched", False),
        ("zéphyr-2", "Acme", 1234.5, 4500, "point_to_point", True),
    ]
    assert broken_rules(ask) == {"user_figures_look_dense"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("b200,memory_bandwidth_gb_s,8", "line 3: memory_bandwidth_gb_s is '8', which no chip has"),
        ("b200,memory_gb,lots", "not a number"),
        ("b200,memory_gb,-5", "no chip has"),
        ("b200,memory_gb,700 W", "Give it in GB"),
        ("b200,bf16_tflops,2,250", "more cells than the header"),
        ("b200,memmory_gb,192", "Nearest: memory_gb"),
        ("b200,scale_up_topology,ring", "one of: switched"),
        ("b200,scale_up_domain,2.5", "no chip has"),
        ("b200,memory_gb,190\nb200,memory_gb,192", "differs on line 4"),
        ("gh200,memory_gb,100", "could be gh200-96gb, gh200-144gb"),
        (",memory_gb,100", "blank"),
        ("Total,memory_gb,100", "no chip"),
    ],
)
def test_bad_row_is_a_finding_and_the_rest_is_used(home, held, line, message):
    home.user_specs.write_text(f"accelerator,field,value\nt4,tdp_w,75\n{line}\n")
    figures, [finding] = held()
    assert {key: value for key, value in figures.items() if key[2] == "specs.csv"} == {("t4", "tdp_w", "specs.csv"): 75}
    assert message in finding["message"]
    assert str(home.root) not in finding["message"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("chip,tdp_w\nt4,75", "no column named accelerator"),
        ("accelerator,tdp_w,memory_bandwith\nt4,75,320", "Nearest: memory_bandwidth_gb_s"),
        ("accelerator,tdp_w\nh100-smx,750", "close to h100-sxm"),
    ],
)
def test_mistyped_names_get_advice(home, held, content, message):
    home.user_specs.write_text(content)
    assert message in held()[1][-1]["message"]


def test_int8_and_fp6_are_settable_and_only_int8_is_given_in_tops(tmp_path):
    path = tmp_path / "specs.csv"
    path.write_text("accelerator,int8_tops,fp6_tflops\nb200,4 POPS,5 PFLOPS\nH20,300 TFLOPS,300 TOPS\n")
    specs = read_user_specs(path)
    assert [(figure.accelerator, figure.field, figure.value) for figure, _ in specs.figures] == [
        ("b200", "int8_tops", 4000),
        ("b200", "fp6_tflops", 5000),
        ("h20", "int8_tops", 300),
    ]
    assert ["Give it in TFLOPS" in finding.message for finding in specs.findings] == [True]

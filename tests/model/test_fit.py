import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillars.models.equation.cases import Layout
from pillars.models.equation.layouts import fastest
from pillars.models.equation.loads import Figures, Loads, loads
from pillars.models.fit.least_squares import GroupedSystem
from pillars.models.predicting.curves import Curves
from pillars.models.validation.hidden_results import learn
from pillars.models.workloads.shapes import Job, shapes
from tests.model.synthetic import case, chip, measurements, result, varied_chips

SHARES = {"arithmetic": (0.7, 0.2, 0.1), "streaming": (0.15, 0.75, 0.1), "chatty": (0.3, 0.2, 0.5)}


@pytest.fixture(scope="module")
def curves():
    return Curves(learn(measurements(varied_chips(), SHARES))[0])


@pytest.mark.parametrize(
    ("series", "limit"), [("arithmetic", "compute"), ("streaming", "memory"), ("chatty", "interconnect")]
)
def test_known_pillar_shares_are_recovered(curves, series, limit):
    found = curves.predict(case(chip("unseen"), series))
    assert (found.compute_share, found.memory_share, found.interconnect_share) == pytest.approx(SHARES[series], abs=0.1)
    assert found.limiting_pillar == limit
    assert found.minutes == pytest.approx(30, rel=0.06)


def test_one_badly_tuned_result_does_not_move_the_fit(curves):
    spoilt = measurements(varied_chips(), SHARES)
    spoilt[0] = result(case(spoilt[0].setting.chip, "arithmetic"), 22 * spoilt[0].minutes)
    asked = case(chip("unseen"), "arithmetic")
    assert Curves(learn(spoilt)[0]).predict(asked).minutes == pytest.approx(curves.predict(asked).minutes, rel=0.03)


def test_a_chip_of_an_unknown_vendor_gets_a_wider_interval(curves):
    known, unknown = (curves.point(case(chip("new", vendor=vendor), "chatty")) for vendor in ("Acme", "Other"))
    assert unknown.standard_error > 1.5 * known.standard_error


def test_a_dense_model_takes_six_operations_for_each_parameter_and_token():
    job = Job(shapes()["llama-3.1-405b"], 8192)
    counted = Loads(*loads(job, Figures.of(chip("any"), "bf16")))
    assert counted.matrix * 1000e12 / job.sequence == pytest.approx(6 * 405e9, rel=0.01)
    assert counted.layer_traffic == counted.gradient_traffic == counted.expert_traffic == 0


def test_experts_traffic_pays_for_the_link_that_it_crosses():
    job = Job(shapes()["deepseek-v3"], 4096)
    figures = Figures.of(chip("any"), "bf16")._replace(chips=256, batch=4096, expert=64)
    in_a_rack, over_the_network = (Loads(*loads(job, figures._replace(domain=size))) for size in (72, 8))
    assert 7 < over_the_network.expert_traffic / in_a_rack.expert_traffic < 900 / 100


def test_a_smaller_memory_needs_a_costlier_layout():
    job, costs = Job(shapes()["llama-2-70b"], 8192, is_lora=True), np.ones(len(Loads._fields))
    figures = Figures.of(chip("any", fp8=2000), "fp8")._replace(chips=8, batch=8)
    (small, slow), (large, fast) = (fastest(job, figures._replace(memory_gb=gb), costs) for gb in (80, 288))
    assert small.replicas < large.replicas == 8
    assert slow.sum() > fast.sum()
    assert fastest(job, figures._replace(memory_gb=288), costs, Layout(tensor=4))[0].tensor == 4


@given(seed=st.integers(0, 10_000), groups=st.integers(1, 4))
def test_solving_by_groups_equals_the_dense_solution(seed, groups):
    random = np.random.default_rng(seed)
    group_of_row = random.integers(groups, size=12)
    owner = np.append(np.repeat(np.arange(groups), 3), [-1, -1])
    matrix = random.normal(size=(12, len(owner))) * ((owner == group_of_row[:, None]) | (owner < 0))
    spread, centres = random.uniform(0.1, 3, len(owner)), random.normal(size=(len(owner), 2))
    targets = random.normal(size=(12, 2))
    rows, columns = np.nonzero(matrix)
    found = GroupedSystem(rows, columns, group_of_row).solve(matrix[rows, columns], targets, centres, spread)
    stacked = np.vstack([matrix, np.diag(1 / spread)]), np.vstack([targets, centres / spread[:, None]])
    np.testing.assert_allclose(found, np.linalg.lstsq(*stacked)[0], atol=1e-9)

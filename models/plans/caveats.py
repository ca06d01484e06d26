"""What a reader should know of a plan: where it goes beyond the measured runs, and what it takes for granted."""

from collections.abc import Sequence

from pillars.base.catalog.accelerators import traits
from pillars.base.catalog.precisions import BASE_PRECISION, FORMAT_BITS, USUAL_PRECISION
from pillars.models.equation.cases import Measurement
from pillars.models.hardware.chips import stand_in
from pillars.models.plans.runs import Run, largest_known_batch
from pillars.models.plans.search import Found
from pillars.models.predicting.predictor import Predictor

_NEAR = 2  # times the largest that was measured
_FEWEST_STEPS = {"pretraining": 5000, "sft": 100, "lora": 100}


def described(measured: Measurement) -> str:
    recipe = Run.of(measured).recipe
    return (
        f"{measured.name} ({recipe.job.shape.model}{' LoRA' * recipe.job.is_lora}, {measured.count:,} "
        f"{recipe.chip.name}, {recipe.precision}, {recipe.job.sequence:,} long: "
        f"{measured.tokens_per_second:,.0f} tokens/s)"
    )


class Caveats:
    def __init__(self, predictor: Predictor, evidence: Sequence[Measurement]) -> None:
        self._predictor = predictor
        runs = [Run.of(measured) for measured in evidence if measured.setting.job and measured.batch]
        self._on_chip: dict[str, list[Run]] = {}
        for run in runs:
            self._on_chip.setdefault(run.recipe.chip.name, []).append(run)
        self._longest = max(run.recipe.job.sequence for run in runs)
        sizes = [run.recipe.job.shape.total_parameters for run in runs]
        self._smallest, self._largest = min(sizes), max(sizes)

    def extrapolations(self, accelerator: str, run: Run) -> list[str]:
        job, chip, precision, is_typical = run.recipe
        size = job.shape.total_parameters
        remarks = {
            f"no measured sequence is longer than {self._longest:,}": job.sequence > self._longest,
            "no measured model is this small": size * _NEAR < self._smallest,
            "no measured model is this large": size > self._largest * _NEAR,
        }
        if measured := self._on_chip.get(chip.name):
            most, recipes = max(one.count for one in measured), [one.recipe for one in measured]
            remarks |= {
                f"the chip's measured runs are on at most {most:,} chips": run.count > most * _NEAR,
                "no model with experts was measured on the chip": bool(job.shape.experts)
                and not any(one.job.shape.experts for one in recipes),
                f"no run at {precision} was measured on the chip": all(one.precision != precision for one in recipes),
                "no typical stack was measured on the chip": is_typical
                and not any(one.is_typical_software for one in recipes),
            }
        else:
            remarks[f"no language model was measured on {accelerator}, so the plan rests on its specs"] = True
        return [remark for remark, applies in remarks.items() if applies]

    def assumptions(self, accelerator: str, run: Run, layout: Found, tokens: float | None, task: str) -> list[str]:
        job, chip, precision, _ = run.recipe
        idle = run.count - int(layout.figures.chips)
        steps = tokens / (layout.batch * job.sequence) if tokens else float("inf")
        remarks = {
            f"{precision}, since the chip is no faster at {USUAL_PRECISION}": precision == BASE_PRECISION
            and not chip.has_format(USUAL_PRECISION),
            f"few whole runs are known to converge at {precision}": FORMAT_BITS[precision] < 8,
            "tokens are taken to spread evenly over the experts, as in the measured runs": job.shape.experts,
            "state-space layers are counted by their weights and activations alone": job.shape.is_hybrid,
            f"the layout leaves {idle:,} of the chips idle": idle,
            "the batch is larger than such runs are known to learn well with": run.batch * job.sequence
            > _NEAR * largest_known_batch(job, task),
            f"only {steps:,.0f} steps at this batch, which may be too few to learn well": steps < _FEWEST_STEPS[task],
        }
        about_chip = self._predictor.evidence.chip_assumptions(accelerator, chip, run.count)
        if stand_in(accelerator, self._predictor.inputs.accelerators):
            about_chip = [traits().stand_ins[accelerator].remark]
        return about_chip + [remark for remark, applies in remarks.items() if applies]

// A result: its runs, phases, learning curves, setup, system and citation.

import { bar, chart, colourAt } from "report/chart.js";
import { linearScale } from "report/chart_scales.js";
import { data, part, resultOf, roundOrder } from "report/data.js";
import {
  bullets,
  element,
  facts,
  linkTo,
  note,
  numberColumn,
  outsideLink,
  resultLink,
  resultTags,
  section,
  table,
  textColumn,
} from "report/elements.js";
import {
  availabilityName,
  benchmarkName,
  capital,
  counted,
  day,
  entrant,
  figure,
  hardware,
  isKnown,
  minutes,
  percent,
  precisionName,
} from "report/words.js";

// Each is [name, how to read it from a result, meaning].
export const SETUP = [
  ["Precision", (result) => precisionName(result), "The number format. Fewer bits are faster."],
  ["Batch", (result) => figure(result.global_batch_size), "Samples in one step of training"],
  ["Micro-batch", (result) => figure(result.micro_batch_size), "Samples in one pass of one copy"],
  ["Tensor parallelism", (result) => figure(result.tensor_parallelism), "Chips that share a layer"],
  ["Pipeline parallelism", (result) => figure(result.pipeline_parallelism), "Stages that share the layers"],
  ["Context parallelism", (result) => figure(result.context_parallelism), "Chips that share a sequence"],
  ["Expert parallelism", (result) => figure(result.expert_parallelism), "Chips that share the experts"],
  [
    "Samples needed",
    (result) => result.samples_to_converge && `${figure(Math.round(result.samples_to_converge))} ${sampleUnit(result)}`,
    "To reach the target quality",
  ],
  ["Software", (result) => result.framework],
];

const sampleUnit = (result) => data.seriesById.get(result.series)?.sample_unit ?? "samples";
const runName = (run) => (run.run_in_file > 1 ? `${run.file}, run ${run.run_in_file}` : run.file);

export async function resultView(address) {
  const result = resultOf(address.read("id", [...data.resultById.keys()]));
  if (!result)
    return {
      title: "No such result",
      content: element("p.lead", ["It may be in another release. ", linkTo("Look in the leaderboard.", "leaderboard")]),
    };

  const ofRound = await part(`round ${roundOrder(result.round)}`);
  const [[details], runs, curves] = [ofRound.details, ofRound.runs, ofRound.curves].map((rows = []) =>
    rows.filter((row) => row.result_id === result.id),
  );
  const citation = (await part("citations"))[result.id];
  return {
    title: `${benchmarkName(result.series)} on ${hardware(result)}`,
    content: [
      element("p.lead", [`${entrant(result)}, ${result.system_name}, round ${result.round}`, resultTags(result)]),
      element("div.beside", [timeSection(result, details), phasesSection(details)]),
      curvesSection(result, curves, runs),
      runsSection(result, details, runs),
      element("div.beside", [setupSection(result, details), systemSection(result, details)]),
      section(
        "citation",
        "Citation",
        note("The footnote that MLCommons asks for wherever this result is quoted. One click selects it."),
        element("blockquote", citation),
      ),
    ],
  };
}

function timeSection(result, details) {
  const rivals = {
    benchmark: result.series,
    count: result.count,
    division: result.division === "closed" ? "" : "open",
  };
  const published = result.published_minutes && `MLCommons published ${figure(result.published_minutes)} minutes. `;
  return section(
    "time",
    "Time to train",
    element("p.big", result.minutes ? `${minutes(result.minutes)} minutes` : "No time"),
    element(
      "p",
      result.minutes
        ? result.is_as_published
          ? data.wording.verified
          : `Computed from the submitted logs. ${data.wording.unverified}`
        : `No time was computed, since ${result.score_reason}.`,
    ),
    !result.is_as_published &&
      (published || details.published_difference_reason) &&
      note([published, details.published_difference_reason]),
    result.division === "open" &&
      note("In the open division, submitters may change the model, so this time does not compare with others."),
    details.warnings && element("div.alert", bullets(details.warnings)),
    element("p.links", [
      outsideLink("Logs", result.source_url),
      result.config_url && outsideLink("Config", result.config_url),
      result.series && linkTo("Others of this size", "leaderboard", rivals),
      result.resubmission_of && resultLink(resultOf(result.resubmission_of), "The first entry of these runs"),
    ]),
  );
}

function phasesSection(details) {
  const phases = [
    ["Training", details.training_minutes],
    ["Evaluation", details.evaluation_minutes],
    ["Other", details.other_minutes],
  ];
  const heading = "Where the time went";
  if (!details.training_minutes) return section("phases", heading, note("This could not be read from the logs."));
  const total = phases.reduce((sum, [, value]) => sum + value, 0);
  const row = ([name, value]) =>
    element("li", [
      element("span.name", `${name}, ${minutes(value)} min`),
      element("span.track", bar("measured", 0, value / total)),
      element("b.figure", percent(value / total, 1)),
    ]);
  return section(
    "phases",
    heading,
    note([
      "The mean of the runs that count. Evaluation is the time that training stood still while the quality was tested.",
      isScaled(details) && " These times are before the scaling factor.",
    ]),
    element("ul.bars", phases.map(row)),
  );
}

const isScaled = (details) => isKnown(details.scaling_factor) && details.scaling_factor !== 1;

function curvesSection(result, stored, runs) {
  const pointsOf = ({ x, y }) =>
    x.map((_, index) => ({ x: x[index], y: y[index] })).filter((point) => isKnown(point.x) && isKnown(point.y));
  const curves = stored.map((curve) => ({ ...curve, points: pointsOf(curve) })).filter((curve) => curve.points.length);
  if (!curves.length) return section("curves", "Learning curves", note("No evaluations could be read from the logs."));
  const unit = curves[0].is_by_samples ? sampleUnit(result) : "minutes";
  const isCounted = (curve) => runs.some((run) => runName(run) === runName(curve) && run.counted);
  const lines = curves
    .toSorted((a, b) => isCounted(a) - isCounted(b))
    .map((curve) => ({
      name: isCounted(curve) ? "Runs that count" : "Runs that do not count",
      kind: "curve",
      colour: isCounted(curve) ? colourAt(0) : "faint",
      points: curve.points.map(({ x, y }) => ({
        x,
        y,
        text: `${runName(curve)}: quality ${figure(y)} after ${figure(x)} ${unit}.`,
      })),
    }));
  return section(
    "curves",
    "Learning curves",
    note([
      "Each line is one run's quality, tested as it trained. A run ends when it reaches the benchmark's target. An accuracy rises to it, and a loss or an error falls to it.",
      curves.length < runs.length &&
        ` Of ${runs.length} runs, ${curves.length} are drawn, from the fastest to the slowest that has a curve.`,
    ]),
    chart({
      x: { title: `${capital(unit)} of training`, scale: linearScale, includes: [0] },
      y: { title: "Quality, in the benchmark's own measure", scale: linearScale, format: figure },
      lines,
    }),
  );
}

function runsSection(result, details, runs) {
  return section(
    "runs",
    counted(runs.length, "run"),
    note([
      "Training is partly chance, so it is run several times. The time to train is the mean of the runs that count.",
      isScaled(details) &&
        ` That mean is multiplied by ${figure(details.scaling_factor)}, a scaling factor that review set because the runs learned faster than the reference.`,
    ]),
    table(runs, [
      textColumn("Log", (run) => outsideLink(runName(run), run.url)),
      numberColumn("Minutes", (run) => minutes(run.minutes)),
      numberColumn(capital(sampleUnit(result)), (run) => figure(run.samples)),
      textColumn("Started", (run) => day(run.started_on)),
      textColumn("Counts", (run) =>
        run.counted ? "Yes" : ["No", run.reason_not_counted && `: ${run.reason_not_counted}`],
      ),
    ]),
  );
}

function setupSection(result, details) {
  return section(
    "setup",
    "Setup",
    facts(SETUP.map(([name, read, meaning]) => [name, read(result), meaning])),
    note([
      details.precision_evidence && `Source of the precision: ${details.precision_evidence}. `,
      details.parallelism_evidence && `Source of the parallelism: ${details.parallelism_evidence}.`,
    ]),
  );
}

function systemSection(result, details) {
  const ports =
    details.fabric_gbit_s &&
    `${details.fabric_ports_per_node ? `${details.fabric_ports_per_node} × ` : ""}${figure(details.fabric_gbit_s)} Gb/s`;
  const fabric = { infiniband: "InfiniBand", ethernet: "Ethernet" }[details.fabric] ?? details.fabric;
  return section(
    "system",
    "System",
    facts([
      ["Name", result.system_name],
      ["Hardware", hardware(result)],
      ["Chip, as submitted", result.count !== 0 && details.submitted_accelerator],
      ["Servers", figure(result.node_count)],
      ["Host processor", details.host_processor],
      ["Network", [fabric, ports].filter(Boolean).join(", "), "Between servers"],
      ["Cooling", details.cooling && capital(details.cooling)],
      ["Power limit of a chip", details.accelerator_power_w && `${figure(details.accelerator_power_w)} W`],
      ["Energy to train", details.energy_kj && `${figure(details.energy_kj)} kJ`, "Measured"],
      ["Availability", availabilityName(result), "At the time of the round"],
      ["Division", { closed: "Closed: one model for all", open: "Open: any model" }[result.division]],
      ["MLCommons ID", result.public_id],
    ]),
  );
}

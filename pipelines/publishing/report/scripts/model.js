// How far off the model is.

import { chart, colourAt } from "report/chart.js";
import { logScale } from "report/chart_scales.js";
import { data, part, resultOf } from "report/data.js";
import { element, note, numberColumn, section, table, textColumn } from "report/elements.js";
import { benchmarkName, brief, described, figure, percent, spaced } from "report/words.js";

const METHODS = {
  sum: "The model",
  flops_ratio: "The ratio of peak compute alone",
  bandwidth_ratio: "The ratio of memory bandwidth alone",
  smallest_pillar_ratio: "The smallest of the three pillars' ratios",
};

export async function modelView() {
  const { predictions } = await part("about");
  return { title: "How far off the model is", content: modelSection(predictions) };
}

function modelSection(predictions) {
  const points = predictions.map((row) => {
    const result = resultOf(row.result_id);
    return {
      x: result.minutes,
      y: row.minutes,
      text: `${benchmarkName(result.series)}: ${described(result)}. The model gives ${brief(row.minutes)}.`,
      result,
    };
  });
  const ends = [points[0], points.at(-1)].map((point) => ({ x: point?.x, y: point?.x }));
  const lines = [
    { kind: "dots", colour: `${colourAt(0)} crowded`, points },
    { name: "Where the model is exact", kind: "guide", colour: "faint", points: ends },
  ];
  return section(
    "model",
    "On results that it did not see",
    note(
      "The model estimates a time from a chip's compute, memory and interconnect. To test it, chips or a round are hidden from it, and it predicts the ratio of two results. The typical error is the median. Simple rules of thumb stand beside it.",
    ),
    data.validation.length
      ? table(data.validation, [
          textColumn("Method", (row) => METHODS[row.method] ?? spaced(row.method)),
          numberColumn("Pairs", (row) => figure(row.pair_count)),
          numberColumn("Typical error", (row) => percent(row.median_uplift_error, 1)),
          numberColumn("9 in 10 are within", (row) => percent(row.p90_uplift_error, 1)),
          numberColumn("Times inside their 80% interval", (row) => percent(row.interval_coverage, 1)),
        ])
      : note("This release has too few results for that test."),
    points.length > 0 && [
      element("h3", "Modelled against measured"),
      note("These are the results that the model was fitted to, so the chart flatters it."),
      chart({
        x: { title: "Measured minutes", scale: logScale },
        y: { title: "Modelled minutes", scale: logScale },
        lines,
        height: 340,
      }),
    ],
  );
}

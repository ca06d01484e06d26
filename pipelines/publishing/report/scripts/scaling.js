// How one chip's time falls as chips are added, within one round.

import { chart } from "report/chart.js";
import { countScale, logScale } from "report/chart_scales.js";
import { data, grouped, resultOf } from "report/data.js";
import { element, numberColumn, resultTags, table, textColumn, timeColumn } from "report/elements.js";
import { brief, countName, described, entrant, hardware, percent, precisionName, times } from "report/words.js";

export function scalingRows(series) {
  return data.scaling
    .map((row) => ({ ...row, result: resultOf(row.result_id) }))
    .filter((row) => row.result.series === series);
}

export const SCALING_NOTE =
  "Each chip's best time at each count, within one round. Efficiency is the speed-up over the growth in chips: " +
  "at 100%, twice the chips take half the time. It also holds any change of precision or submitter. " +
  "Results that are far behind what the chip does elsewhere are left out.";

export function scalingChart(rows, colourOf) {
  const lines = [...grouped(rows, ({ result }) => `${result.chip}, ${result.round}`)].map(([name, ofChip], index) => ({
    name,
    kind: "line",
    colour: colourOf(ofChip[0].result, index),
    points: ofChip.map(({ result, efficiency, base_count }) => ({
      x: result.count,
      y: result.minutes,
      label: brief(result.minutes),
      text: `${described(result)}. Efficiency ${percent(efficiency)} from ${countName(base_count)}.`,
      result,
    })),
  }));
  return chart({
    x: { title: "Chips", scale: countScale },
    y: { title: "Minutes to train, on a logarithmic scale", scale: logScale },
    lines,
    height: lines.length > 2 ? 420 : 300,
  });
}

export function scalingTable(rows) {
  const unlessBase = (row, text) => (row.result.count === row.base_count ? null : text);
  return table(rows, [
    textColumn("Hardware", (row) => [hardware(row.result), resultTags(row.result)]),
    timeColumn((row) => row.result),
    numberColumn("Speed-up", (row) => unlessBase(row, `${times(row.speedup)} over ${countName(row.base_count)}`)),
    numberColumn("Efficiency", (row) => unlessBase(row, percent(row.efficiency))),
    textColumn("Precision", (row) => precisionName(row.result)),
    textColumn("Submitter", (row) => [
      entrant(row.result),
      !row.is_same_submitter && element("small", "The smallest count had another"),
    ]),
  ]);
}

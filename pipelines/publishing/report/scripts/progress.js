// Progress: one benchmark's records, scaling and software gains, and the lead of the newest round's digest.

import { allCounts, allRounds, countOptions, roundOptions, seriesOptions } from "report/address.js";
import { chart, colourAt } from "report/chart.js";
import { linearScale, logScale, stepScale } from "report/chart_scales.js";
import { data, grouped, part, resultOf, roundOrder, roundsAmong } from "report/data.js";
import {
  element,
  linkTo,
  longTable,
  note,
  numberColumn,
  resultTags,
  section,
  table,
  textColumn,
  timeColumn,
} from "report/elements.js";
import { SCALING_NOTE, scalingChart, scalingRows, scalingTable } from "report/scaling.js";
import {
  brief,
  countName,
  counted,
  described,
  entrant,
  figure,
  hardware,
  isKnown,
  precisionName,
  seriesName,
  times,
  withNames,
} from "report/words.js";

const MOST_GAIN_LINES = 6;
const FIRST_GAINS = 15;

export async function progressView(address) {
  const { records, gains, digest } = await part("progress");
  const series = address.read(
    "benchmark",
    data.series.map(({ id }) => id),
    data.series[0]?.id,
  );
  const count = address.read("count", allCounts());
  const ofSeries = (rows) =>
    rows.map((row) => ({ ...row, result: resultOf(row.result_id) })).filter((row) => row.result.series === series);
  const scaling = scalingRows(series);
  const scaledRounds = roundsAmong(scaling.map((row) => row.result.round));
  const round = address.read("round", allRounds(), scaledRounds.at(-1));
  const hasCount = (row) => !count || String(row.result.count) === count;
  const contests = ofSeries(records);

  const news = section(
    "news",
    digest.title,
    digest.lead.map(({ text }) => element("p", text)),
    element("p.links", linkTo("Read the whole digest, with its citations", "digest")),
  );
  if (!series) return { title: "Progress", content: news };
  return {
    title: `Progress: ${seriesName(series)}`,
    choices: [
      address.select("benchmark", "Benchmark", seriesOptions(), ["round", "count"]),
      address.select("count", "Chip count", [
        ["", "Any count"],
        ...countOptions(contests.map((row) => row.result.count).filter(isKnown), count),
      ]),
      round && address.select("round", "Round, for scaling", roundOptions(scaledRounds, round)),
    ],
    content: [
      note([
        "How training this benchmark's model got faster from round to round. For all benchmarks, see ",
        linkTo(`the digest of ${digest.round}`, "digest"),
        ".",
      ]),
      recordsSection(
        contests.filter((row) => row.contest === (count ? "same_count" : "any_count") && hasCount(row)),
        series,
        count,
      ),
      roundScalingSection(
        scaling.filter((row) => row.result.round === round),
        round,
      ),
      gainsSection(ofSeries(gains).filter(hasCount)),
      news,
    ],
  };
}

function roundAxis(series) {
  const { first_round, last_round } = data.seriesById.get(series);
  const rounds = allRounds().filter(
    (name) => roundOrder(name) >= roundOrder(first_round) && roundOrder(name) <= roundOrder(last_round),
  );
  return { title: "Round", scale: stepScale(rounds), format: String };
}

function recordsSection(records, series, count) {
  const heading = `Records ${count ? `on ${countName(Number(count))}` : "at any chip count"}`;
  if (!records.length) return section("records", heading, note("No result of the closed division has a time here."));
  const points = records.map(({ result }) => ({
    x: result.round,
    y: result.minutes,
    label: brief(result.minutes),
    text: `${described(result)}.`,
    result,
  }));
  const doubt = (row) =>
    row.unscored_rival_count > 0 &&
    element("small", `${counted(row.unscored_rival_count, "result")} without a time may be faster.`);
  return section(
    "records",
    heading,
    note([
      "The fastest time so far in the closed division, where everyone trains the same model. A round without a point set no record.",
      !count && " These gains include using more chips; choose a chip count to leave that out.",
    ]),
    chart({
      x: roundAxis(series),
      y: { title: "Minutes to train, on a logarithmic scale", scale: logScale },
      lines: [{ kind: "steps", colour: colourAt(0), points }],
    }),
    table(records, [
      textColumn("Round", (row) => row.result.round),
      timeColumn((row) => row.result),
      numberColumn(
        "Over the last record",
        (row) => row.gain && `${row.gain < 1.005 ? "under 1.01×" : times(row.gain)} as fast`,
      ),
      textColumn("Hardware", (row) => [hardware(row.result), resultTags(row.result), doubt(row)]),
      textColumn("Precision", (row) => precisionName(row.result)),
      textColumn("Submitter", (row) => entrant(row.result)),
    ]),
  );
}

function roundScalingSection(rows, round) {
  const content = rows.length
    ? [note(SCALING_NOTE), scalingChart(rows, (_, index) => colourAt(index)), scalingTable(rows)]
    : note("No chip has sound results at two counts here.");
  return section("scaling", round ? `Scaling in ${round}` : "Scaling", content);
}

function gainsSection(gains) {
  if (!gains.length)
    return section("gains", "Software gains", note("No chip has new runs at one count in two rounds here."));
  const groupName = (row) =>
    row.precision_group === "unknown"
      ? "precision unknown"
      : row.precision_group.replace(/^[a-z]+/, (name) => name.toUpperCase());
  const histories = [
    ...grouped(
      gains.filter((row) => row.gain_over_first),
      (row) => row.first_result_id,
    ),
  ].sort((a, b) => b[1].length - a[1].length);
  const lines = histories.slice(0, MOST_GAIN_LINES).map(([firstId, rows], index) => ({
    name: `${hardware(rows[0].result)}, ${groupName(rows[0])}`,
    kind: "line",
    colour: colourAt(index),
    points: [{ result: resultOf(firstId), gain_over_first: 1 }, ...rows].map(({ result, gain_over_first: gain }) => ({
      x: result.round,
      y: gain,
      label: result.id !== firstId && times(gain),
      text: `${times(gain)} as fast as in ${resultOf(firstId).round}: ${described(result)}.`,
      result,
    })),
  }));
  const y = { title: "Times as fast as in its first round", scale: linearScale, format: (tick) => `${figure(tick)}×` };
  return section(
    "gains",
    "Software gains",
    note([
      "The best new result on the same chip, count and precision, from round to round. The servers may differ too, so a gain below 1 need not mean that software got worse.",
      histories.length > MOST_GAIN_LINES &&
        ` The chart has the ${MOST_GAIN_LINES} longest histories, and the table has all.`,
    ]),
    lines.length > 0 && chart({ x: roundAxis(gains[0].result.series), y, lines }),
    longTable(gains, FIRST_GAINS, [
      textColumn("Hardware", (row) => [
        element("span.unbroken", hardware(row.result)),
        element("small", groupName(row)),
      ]),
      textColumn("Round", (row) => row.result.round),
      timeColumn((row) => row.result),
      numberColumn("Over the round before", (row) => [
        `${times(row.gain_over_previous ?? row.gain_across_precisions)} over ${row.previous_round}`,
        row.gain_across_precisions && element("small", "Software and precision together"),
      ]),
      numberColumn(
        "Over its first round",
        (row) => row.gain_over_first && `${times(row.gain_over_first)} over ${resultOf(row.first_result_id).round}`,
      ),
      textColumn("What else changed", (row) => row.caveats && withNames(row.caveats)),
    ]),
  );
}

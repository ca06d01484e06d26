// Compare: how much faster, why and how sure, and then the figures behind that.

import { bar, colourAt } from "report/chart.js";
import { chipsOf, isArchitecture, resultsOfPair } from "report/compare.js";
import { causesOf, causesSection } from "report/compare_causes.js";
import { data, distinct, grouped, resultOf } from "report/data.js";
import {
  bullets,
  button,
  citations,
  element,
  folded,
  joined,
  linkTo,
  note,
  numberColumn,
  outsideLink,
  resultLink,
  resultTags,
  section,
  table,
  tag,
  term,
  textColumn,
} from "report/elements.js";
import { SETUP } from "report/result.js";
import { SCALING_NOTE, scalingChart, scalingRows, scalingTable } from "report/scaling.js";
import {
  benchmarkName,
  brief,
  countName,
  counted,
  entrant,
  figure,
  hardware,
  listed,
  minutes,
  percent,
  precisionName,
  sentence,
  seriesName,
  sideName,
  times,
  withNames,
} from "report/words.js";

export function comparison(chosen) {
  const { subject, baseline, pairs, pair, growth } = chosen;
  return [
    isArchitecture(subject) && note([subject, baseline].map(whatStandsFor)),
    element("div.summary", [howMuchFaster(chosen), whyInBrief(chosen), howSure(chosen)]),
    upliftSection(chosen),
    element("div.beside.unequal", [causesSection(pair), setupsSection(pair)]),
    bestsSection(pairs),
    growthSection(growth, subject, baseline),
    pairScalingSection(pair),
  ];
}

function whatStandsFor(side) {
  const chips = chipsOf(side).map(sideName);
  return `${sideName(side)} is ${listed(chips, "disjunction")}${chips.length > 1 ? ", whichever was faster" : ""}. `;
}

function howMuchFaster({ subject, baseline, answer, pairs }) {
  const sound = pairs.filter((pair) => pair.is_headline).sort((a, b) => a.uplift - b.uplift);
  const card = (big, ...text) => section("how-much", "How much faster", element("p.big", big), text);
  if (!sound.length)
    return card(
      "No figure to quote",
      element("p", "No pair of results is a fair comparison of these chips. The reasons stand under each bar."),
    );

  const [least, most] = [sound[0], sound.at(-1)];
  const on = (pair) => `${times(pair.uplift)} on ${benchmarkName(pair.series)}`;
  const big = times(answer.overall) ?? distinct([least, most].map((pair) => times(pair.uplift))).join(" to ");
  const basis =
    sound.length === 1
      ? `That rests on ${benchmarkName(least.series)} alone.`
      : `${answer.overall ? `That is the geometric mean, an average for ratios, of ${sound.length} benchmarks. They` : `The ${sound.length} benchmarks with a fair pair`} range from ${on(least)} to ${on(most)}.`;
  const slower =
    (answer.overall ?? most.uplift) < 1
      ? `Below 1 means that ${sideName(baseline)} is the faster. `
      : least.uplift < 1 && "Below 1 means slower. ";
  return card(
    big,
    element("p", `${sideName(subject)} is ${big} as fast as ${sideName(baseline)}, chip for chip.`),
    note(["This is like for like. ", slower, basis]),
    note([
      answer.on_language_models && `On language models it is ${times(answer.on_language_models)}. `,
      answer.overall_best && `Best against best, over all of them, it is ${times(answer.overall_best)}.`,
    ]),
    note("Derived, and not verified by MLCommons."),
  );
}

function whyInBrief({ subject, answer, pair }) {
  const card = (scope, text, ...more) => section("why", "Why", note(scope), element("p", text), more);
  const inWords = (why) =>
    why
      .join(" ")
      .replace(/^It/, () => sideName(subject))
      .replace(/(?<=\d)x\b/g, "×") || "No cause moves the result by much.";
  const terms = note(
    "These are the main factors. Those of the hardware are a model's estimates. Compute is the chip's arithmetic, and interconnect its links to other chips.",
  );
  if (answer.why) return card("Over all benchmarks with a fair pair:", inWords(answer.why), terms);

  const scope = `On ${benchmarkName(pair.series)}, at ${times(pair.uplift)}:`;
  if (!pair.is_headline)
    return card(scope, `This pair is no fair comparison of the chips. ${sentence(withNames(pair.caveats))}`);
  if (!pair.causes) return card(scope, "This pair's causes are not in the report.");
  const rest = causesOf(pair).at(-1);
  return card(
    scope,
    inWords(pair.why),
    rest.low === null && rest.remark ? note(`The model cannot split this pair: ${withNames(rest.remark)}.`) : terms,
  );
}

function howSure({ pairs }) {
  const sound = pairs.filter((pair) => pair.is_headline);
  const some = (applies, text) => {
    const count = sound.filter(applies).length;
    return (
      count > 0 &&
      `${sound.length === 1 ? "That pair" : count === sound.length ? "Each" : `${count} of them`} ${count === 1 || count === sound.length ? "has" : "have"} ${text}.`
    );
  };
  const model = data.validation.find((row) => row.is_chosen);
  return section(
    "how-sure",
    "How sure",
    bullets([
      `The times are measured. ${sound.length} of ${counted(pairs.length, "pair")} of results ${sound.length === 1 ? "is" : "are"} fair enough to quote.`,
      some((pair) => pair.has_runs_of_two_rounds, "runs of two rounds, so software gains are mixed in"),
      some((pair) => pair.basis !== "same_count", "unequal chip counts"),
      some((pair) => ["differs", "may_differ"].includes(pair.precision_match), "precisions that differ, or may"),
      some((pair) => pair.has_preview_system, "a system that was not on sale"),
      some(
        (pair) => Math.min(pair.subject_submitter_count, pair.baseline_submitter_count) === 1,
        "a side with only one submitter",
      ),
    ]),
    model &&
      note([
        "The causes are less sure: on results that it did not see, the model's ratios are typically ",
        linkTo(`${percent(model.median_uplift_error)} off`, "model"),
        ".",
      ]),
  );
}

function upliftSection({ address, subject, baseline, pairs, pair: explained }) {
  // A pair that is unfit to quote does not set the scale, or it would flatten the others.
  const sound = pairs.filter((pair) => pair.is_headline);
  const longest = 1.05 * Math.max(1, ...(sound.length ? sound : pairs).map((pair) => pair.uplift));
  const row = (pair) => {
    const [one, other] = resultsOfPair(pair);
    const side = (result) => resultLink(result, `${hardware(result)} in ${brief(result.minutes)} min`);
    const hasMedian = Math.max(pair.subject_submitter_count, pair.baseline_submitter_count) > 1;
    const explain = () => {
      address.go({ benchmark: pair.benchmark });
      document.getElementById("causes").scrollIntoView();
    };
    return element(
      `li${pair === explained ? ".chosen" : ""}`,
      [
        element(
          "span.name",
          button(benchmarkName(pair.series), explain, {
            id: `explain-${pair.benchmark}`,
            class: "quiet",
            title: "Show its causes",
          }),
        ),
        element("span.track", [
          bar(
            `${pair.is_headline ? "measured" : "unsound"}${pair.uplift > longest ? ".cut" : ""}`,
            0,
            pair.uplift / longest,
          ),
          bar("parity", 1 / longest, 1 / longest),
        ]),
        element("b.figure", times(pair.uplift)),
        element("span.detail", [
          !pair.is_headline && [tag("Do not quote", "bad"), " "],
          pair.is_cross_round && [tag("Across rounds", "caution"), " "],
          [`${distinct([one.round, other.round]).join(" against ")}: `, side(one), " against ", side(other), ". "],
          hasMedian && `Between the median submitters: ${times(pair.median_uplift)}. `,
          pair.caveats && element("span.caveat", sentence(withNames(pair.caveats))),
        ]),
      ],
      { "data-benchmark": pair.benchmark },
    );
  };
  return section(
    "uplifts",
    ["Like for like ", tag("From measured times", "measured")],
    note(
      `A benchmark is one model, trained to a set quality, and a round is one edition of the results. Each bar says how many times as fast ${sideName(subject)} was as ${sideName(baseline)}, per chip. The upright line is equal speed. Choose a benchmark's name for its causes.`,
    ),
    element("ul.bars", pairs.map(row)),
    citations(pairs.flatMap(resultsOfPair)),
  );
}

function setupsSection(pair) {
  const results = resultsOfPair(pair);
  const rows = [
    ["Minutes to train", (result) => resultLink(result, minutes(result.minutes))],
    ["Chips", (result) => figure(result.count)],
    ["Round", (result) => result.round],
    ["Submitter", entrant],
    ["System", (result) => [result.system_name, resultTags(result)]],
    ...SETUP,
    [
      "Submitted files",
      (result) =>
        joined(
          [outsideLink("Logs", result.source_url), result.config_url && outsideLink("Config", result.config_url)],
          ", ",
        ),
    ],
  ].filter(([, read]) => results.some(read));
  const columns = results.map((result) => textColumn(result.chip, ([, read]) => read(result) ?? "Not stated"));
  return section(
    "setups",
    "Both setups",
    table(
      rows,
      [textColumn(benchmarkName(pair.series), ([name, , meaning]) => term(name, meaning)), ...columns],
      "even",
    ),
  );
}

function bestsSection(pairs) {
  const rows = pairs.flatMap((pair) => [
    [pair.best_uplift_on_8, pair.subject_best_on_8, pair.baseline_best_on_8],
    (pair.subject_count !== 8 || pair.baseline_count !== 8) && [
      pair.best_uplift,
      pair.subject_best_result_id,
      pair.baseline_best_result_id,
    ],
  ]);
  const known = rows.filter((row) => row?.[0]).map(([uplift, ...ids]) => ({ uplift, results: ids.map(resultOf) }));
  const side = (result) => [
    resultLink(result, `${hardware(result)} in ${brief(result.minutes)} min`),
    element("small", [
      `${result.round}, ${result.precision ? precisionName(result) : "precision not stated"}`,
      resultTags(result),
    ]),
  ];
  return (
    known.length > 0 &&
    section(
      "bests",
      "Best against best so far",
      note(
        "Each chip's best time of any round, at the counts above and on the usual server of 8 chips. These ratios also hold the gains of newer software and of lower precision.",
      ),
      table(known, [
        textColumn("Benchmark", (row) => benchmarkName(row.results[0].series)),
        numberColumn("Times as fast", (row) => element("b", times(row.uplift))),
        textColumn("Best result", (row) => side(row.results[0])),
        textColumn("Against", (row) => side(row.results[1])),
      ]),
    )
  );
}

function growthSection(growth, subject, baseline) {
  if (!growth.some((row) => row.overall_growth)) return null;
  const change = (factor) => factor && `${factor < 1 ? "" : "+"}${percent(factor - 1, 1)}`;
  const lines = [...grouped(growth, (row) => row.series)].map(([series, rows]) => ({
    name: `${seriesName(series)}, ${countName(rows[0].count)}`,
    cell: (round) => times(rows.find((row) => row.round === round)?.best_uplift),
  }));
  lines.push({
    name: element("b", "Growth"),
    cell: (round) => element("b", change(growth.find((row) => row.round === round).overall_growth)),
  });
  return section(
    "growth",
    "Round by round",
    note(
      `How many times as fast ${sideName(subject)}'s best so far was as ${sideName(baseline)}'s. Growth is the geometric mean of the change, over the benchmarks with an earlier figure.`,
    ),
    table(
      lines,
      [
        textColumn("Benchmark", (line) => line.name),
        ...distinct(growth.map((row) => row.round)).map((round) => numberColumn(round, (line) => line.cell(round))),
      ],
      "plain",
    ),
  );
}

function pairScalingSection(pair) {
  const results = resultsOfPair(pair);
  const ofSeries = scalingRows(pair.series);
  const ofSides = results.map(({ accelerator, round }) =>
    ofSeries.filter(({ result }) => result.accelerator === accelerator && result.round === round),
  );
  const rows = ofSides.flat();
  return section(
    "scaling",
    `Scaling on ${benchmarkName(pair.series)} in ${listed(distinct(results.map((result) => result.round)))}`,
    rows.length > 0 && note(SCALING_NOTE),
    results.map(
      (result, side) =>
        !ofSides[side].length &&
        note(`${result.chip} has no sound results at two counts in ${result.round}, so it has no line.`),
    ),
    rows.length > 0 && [
      scalingChart(rows, (result) => colourAt(result.accelerator === pair.subject ? 0 : 1)),
      folded("The figures", () => scalingTable(rows)),
    ],
  );
}

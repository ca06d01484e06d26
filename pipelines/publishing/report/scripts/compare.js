// Compare: the choices, and the reason where they leave no pair. A side is a chip or an architecture.

import { Address, allCounts, allRounds, countOptions, roundOptions } from "report/address.js";
import { comparison } from "report/compare_answer.js";
import { pillarsSection } from "report/compare_pillars.js";
import { data, grouped, part, resultOf, roundOrder } from "report/data.js";
import { bullets, button, element, joined, linkTo, note } from "report/elements.js";
import { benchmarkName, countName, isKnown, seriesName, sideName } from "report/words.js";

const OF_THE_SIDES = ["round", "count", "benchmark"];
const UNNARROWED = { round: "", count: "", benchmark: "" };

export const isArchitecture = (side) => data.architectureById.has(side);
export const chipsOf = (side) => data.architectureById.get(side)?.chips ?? [side];
export const resultsOfPair = (pair) => [pair.subject_result_id, pair.baseline_result_id].map(resultOf);

export async function compareView(address) {
  if (!data.opening && address.given.size === 0) {
    const reason = "No benchmark in this release has comparable results on two chips. ";
    return {
      title: "No two chips to compare",
      content: element("p.lead", [reason, linkTo("See the leaderboard.", "leaderboard")]),
    };
  }
  const sides = sideOptions();
  const subject = address.read(
    "chip",
    sides.map(([id]) => id),
    data.opening?.[0],
  );
  const baseline = address.read(
    "against",
    sides.map(([id]) => id),
    data.opening?.[1],
  );
  const round = address.read("round", allRounds());
  const count = address.read("count", allCounts());
  const benchmark = address.read(
    "benchmark",
    data.series.map((series) => series.benchmark),
  );
  if (!subject || !baseline) return compareView(new Address(""));

  const stored = await part(`side ${subject}`);
  const answers = stored?.answers[baseline] ?? [];
  const ofRound = answers.filter((answer) => (answer.round ?? "") === round);
  const answer = ofRound.find((found) => String(found.count ?? "") === count);
  const pairs = (answer?.pairs ?? []).map((number) => stored.pairs[number]);
  pairs.sort(
    (a, b) => b.is_headline - a.is_headline || roundOrder(b.round) - roundOrder(a.round) || b.uplift - a.uplift,
  );
  const pair =
    pairs.find((found) => found.benchmark === benchmark) ??
    pairs.find((found) => found.is_headline && !found.caveats) ??
    pairs[0];
  if (pair && benchmark && pair.benchmark !== benchmark) {
    const lacking = data.series.find((series) => series.benchmark === benchmark).name;
    address.problems.push(`These choices leave no pair on ${lacking}, so ${benchmarkName(pair.series)} is explained.`);
  }

  const choices = [
    address.select("chip", "Chip or architecture", sides, OF_THE_SIDES),
    button("⇄", () => address.go({ chip: baseline, against: subject }), {
      id: "swap",
      "aria-label": "Swap the two",
      title: "Swap the two",
    }),
    address.select("against", "Against", sides, OF_THE_SIDES),
    address.select(
      "round",
      "Round",
      [
        ["", "Best of any"],
        ...roundOptions(
          answers.map((found) => found.round),
          round,
        ),
      ],
      ["count", "benchmark"],
    ),
    address.select(
      "count",
      "Chip count",
      [
        ["", round && !isArchitecture(subject) ? "Smallest" : "Best of any"],
        ...countOptions(ofRound.map((found) => found.count).filter(isKnown), count),
      ],
      ["benchmark"],
    ),
    pair && benchmarkSelect(address, pairs, pair),
  ];
  const growth = round || count ? [] : (stored?.growth ?? []).filter((row) => row.baseline === baseline);
  const content = pair
    ? comparison({ address, subject, baseline, answer, pairs, pair, growth })
    : element("section", whyNoPair(address, subject, baseline, answers), { id: "reason" });
  return {
    title: `${sideName(subject)} against ${sideName(baseline)}`,
    choices,
    content: [content, pillarsSection(subject, baseline)],
  };
}

function sideOptions() {
  return [...grouped(data.chips, (chip) => chip.vendor)].flatMap(([vendor, chips]) => [
    ...data.architectures
      .filter((found) => found.vendor === vendor)
      .map(({ id, name }) => [id, `${name} (architecture)`, vendor]),
    ...chips.map((chip) => [chip.accelerator, chip.name, vendor ?? "Other"]),
  ]);
}

function benchmarkSelect(address, pairs, pair) {
  const label = address.select(
    "benchmark",
    "Benchmark to explain",
    pairs.map((found) => [found.benchmark, benchmarkName(found.series)]),
  );
  label.querySelector("select").value = pair.benchmark;
  return label;
}

function whyNoPair(address, subject, baseline, answers) {
  const lead = (text) => element("p.lead", text);
  if (subject === baseline) {
    return [
      lead(`Both sides are ${sideName(subject)}. Choose another for one of them.`),
      note([linkTo("Progress", "progress"), " compares a chip with itself over time."]),
    ];
  }
  if (isArchitecture(subject) !== isArchitecture(baseline)) {
    const ways = likeForLike(address, subject, baseline);
    return [
      lead("An architecture is a generation of chips, so it compares only with another architecture."),
      ways.length > 0 && [note("Try one of these:"), bullets(ways)],
    ];
  }
  if (answers.length) {
    const { round, count } = address.choices;
    const where = [round && ` in ${round}`, count && ` at ${countName(Number(count))}`].join("");
    return [
      lead(`They have no pair of results${where}.`),
      address.link("Show the best evidence of any round and count", UNNARROWED),
    ];
  }
  const reason =
    "No benchmark has comparable results for both. Times compare only in the closed division, and only while a benchmark stays unchanged.";
  return [lead(reason), bullets([subject, baseline].map(whatWasRun))];
}

function likeForLike(address, subject, baseline) {
  const wholeOf = (side) =>
    isArchitecture(side)
      ? side
      : data.architectures.find(({ name }) => name === data.chipById.get(side).architecture)?.id;
  const ways = [
    ...chipsOf(subject).flatMap((one) => chipsOf(baseline).map((other) => [one, other])),
    [wholeOf(subject), wholeOf(baseline)],
  ];
  return ways
    .filter(([chip, against]) => chip && against && chip !== against)
    .map(([chip, against]) =>
      address.link(`${sideName(chip)} against ${sideName(against)}${isArchitecture(chip) ? " (architectures)" : ""}`, {
        chip,
        against,
        ...UNNARROWED,
      }),
    );
}

function whatWasRun(side) {
  const results = data.results.filter((result) => chipsOf(side).includes(result.accelerator) && result.series);
  const links = [...grouped(results, (result) => result.series)].map(([series, ofSeries]) => {
    const isOpen = ofSeries.every((result) => result.division === "open");
    const remark = isOpen ? ", open division" : ofSeries.some((result) => result.minutes) ? "" : ", with no time";
    return linkTo(seriesName(series) + remark, "leaderboard", {
      benchmark: series,
      chip: isArchitecture(side) ? "" : side,
      division: isOpen ? "open" : "",
    });
  });
  return [`${sideName(side)} ran `, joined(links, "; "), "."];
}

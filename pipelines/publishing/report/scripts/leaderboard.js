// Leaderboard: one benchmark's results, filtered and sorted.

import { allCounts, allRounds, countOptions, roundOptions, seriesOptions } from "report/address.js";
import { data, distinct, roundOrder } from "report/data.js";
import {
  alertBox,
  button,
  element,
  linkTo,
  longTable,
  note,
  numberColumn,
  resultLink,
  resultTags,
  section,
  textColumn,
  timeColumn,
} from "report/elements.js";
import { downloadResults } from "report/leaderboard_csv.js";
import {
  availabilityName,
  counted,
  entrant,
  figure,
  hardware,
  isKnown,
  listed,
  minutes,
  precisionName,
  seriesName,
} from "report/words.js";

const FILTERS = {
  chip: [
    "Chip",
    (result) => result.accelerator ?? (result.count === 0 ? "cpu" : "other"),
    (result) => (result.accelerator ? result.chip : result.count === 0 ? "CPUs only" : "Other chips"),
  ],
  submitter: ["Submitter", (result) => result.organization, (result) => result.organization],
  precision: ["Precision", (result) => result.precision ?? "unstated", (result) => precisionName(result)],
  availability: ["Availability", (result) => availabilityName(result), (result) => availabilityName(result)],
};
const SORTS = {
  minutes: ["Minutes", (result) => result.minutes],
  submitter: ["Submitter", (result) => result.organization],
  chip: ["Chip", (result) => result.chip],
  count: ["Chips", (result) => result.count],
  precision: ["Precision", (result) => result.precision],
  round: ["Round", (result) => roundOrder(result.round)],
};
const FIRST_ROWS = 50;

export function leaderboardView(address) {
  const series = address.read(
    "benchmark",
    data.series.map(({ id }) => id),
    data.series[0]?.id,
  );
  const round = address.read("round", allRounds());
  const count = address.read("count", allCounts());
  const division = address.read("division", ["open"]);
  const sort = address.read(
    "sort",
    Object.keys(SORTS).flatMap((name) => [name, `-${name}`]),
  );
  if (!series) return { title: "Leaderboard", content: note("This release has no result of a known benchmark.") };

  const ofSeries = data.results.filter(
    (result) => result.series === series && (result.division === "closed") === !division,
  );
  const ofRound = ofSeries.filter((result) => !round || result.round === round);
  const ofCount = ofRound.filter((result) => !count || String(result.count) === count);
  const filters = Object.entries(FILTERS).map(([name, [label, valueOf, textOf]]) => {
    const chosen = address.read(name, data.results.map(valueOf));
    const examples = [...ofCount, data.results.find((result) => valueOf(result) === chosen)].filter(Boolean);
    const options = [...new Map(examples.map((result) => [valueOf(result), textOf(result)]))].sort((a, b) =>
      a[1].localeCompare(b[1]),
    );
    return {
      select: address.select(name, label, [["", "All"], ...options]),
      keeps: (result) => !chosen || valueOf(result) === chosen,
    };
  });
  const fastestFirst = sorted(
    ofCount.filter((result) => filters.every(({ keeps }) => keeps(result))),
    "minutes",
  );
  const shown = sorted(fastestFirst, sort || "minutes");
  const narrowing = ["round", "count", "division", ...Object.keys(FILTERS)];
  const sortOptions = Object.entries(SORTS).flatMap(([name, [label]]) => [
    [name === "minutes" ? "" : name, `${label}, rising`],
    [`-${name}`, `${label}, falling`],
  ]);

  return {
    title: `Leaderboard: ${seriesName(series)}`,
    choices: [
      address.select("benchmark", "Benchmark", seriesOptions(), narrowing),
      address.select("round", "Round", [
        ["", "All rounds"],
        ...roundOptions(
          ofSeries.map((result) => result.round),
          round,
        ),
      ]),
      address.select("count", "Chip count", [
        ["", "Any count"],
        ...countOptions(ofRound.map((result) => result.count).filter(isKnown), count),
      ]),
    ],
    content: [
      note(
        "A result is the time that one system took to train this benchmark's model to a set quality. A round is one edition of the results. In the closed division, everyone trains the same model.",
      ),
      division
        ? alertBox(
            "In the open division, submitters may change the model. These times do not compare with each other, or with the closed division's.",
          )
        : fastestSection(fastestFirst),
      section(
        "results",
        counted(shown.length, "result"),
        element("div.filters", [
          filters.map(({ select }) => select),
          address.select("division", "Division", [
            ["", "Closed"],
            ["open", "Open"],
          ]),
          address.select("sort", "Sort by", sortOptions),
          shown.length > 0 && button("Download CSV", () => downloadResults(shown, series), { id: "download" }),
        ]),
        shown.length
          ? resultsTable(address, shown, division ? [] : fastestFirst)
          : element("p", [
              "No result fits these choices. ",
              linkTo("Clear them.", "leaderboard", { benchmark: series }),
            ]),
        note(
          "Precision is the narrowest number format in the model's main layers. Fewer bits are faster. The times are computed from the submitted logs; each links to its result, which says whether MLCommons verified it.",
        ),
      ),
    ],
  };
}

// What is unknown comes last in either direction.
function sorted(results, sort) {
  const [sign, valueOf] = [sort.startsWith("-") ? -1 : 1, SORTS[sort.replace("-", "")][1]];
  return results.toSorted((one, other) => {
    const [a, b] = [valueOf(one), valueOf(other)];
    if (a === null || b === null) return (a === null) - (b === null);
    return sign * (typeof a === "string" ? a.localeCompare(b) : a - b);
  });
}

function fastestSection(fastestFirst) {
  const [fastest] = fastestFirst;
  if (!fastest?.minutes) return null;
  const level = fastestFirst.filter(
    (result) => result.minutes === fastest.minutes && result.organization !== fastest.organization,
  );
  const unscored = fastestFirst.filter((result) => !result.minutes && result.count >= fastest.count).length;
  return section(
    "fastest",
    "The fastest of these results",
    element("p.big", `${entrant(fastest)}, ${minutes(fastest.minutes)} minutes`),
    element("p", [
      `${hardware(fastest)} in round ${fastest.round}: `,
      resultLink(fastest, fastest.system_name),
      resultTags(fastest),
    ]),
    level.length > 0 && note(`Level with ${listed(distinct(level.map(entrant)))}.`),
    distinct(fastestFirst.map((result) => result.count)).length > 1 &&
      note("More chips train faster. To compare systems of one size, choose a chip count."),
    unscored > 0 &&
      alertBox(
        `Pillars has no time for ${unscored} of these results on at least as many chips, so the true fastest may be missing. The table ends with them.`,
      ),
  );
}

function resultsTable(address, results, fastestFirst) {
  const sort = address.choices.sort || "minutes";
  const sortable = (name, column) => {
    const order = { [name]: "ascending", [`-${name}`]: "descending" }[sort];
    const next = sort === name ? `-${name}` : name === "minutes" ? "" : name;
    return {
      ...column,
      order,
      header: button(column.heading, () => address.go({ sort: next }), { id: `sort-${name}`, class: "quiet" }),
    };
  };
  const place = (result) =>
    result.minutes &&
    fastestFirst.length > 0 &&
    figure(1 + fastestFirst.findIndex((other) => other.minutes === result.minutes));
  const whyNoTime = (result) =>
    !result.minutes &&
    element("small", [
      `No time, since ${result.score_reason}.`,
      result.published_minutes && ` MLCommons published ${figure(result.published_minutes)} minutes.`,
    ]);
  const columns = [
    sortable(
      "submitter",
      textColumn("Submitter", (result) => [place(result) && element("span.place", place(result)), entrant(result)]),
    ),
    sortable(
      "minutes",
      timeColumn((result) => result),
    ),
    sortable(
      "count",
      numberColumn("Chips", (result) => result.count && figure(result.count)),
    ),
    sortable(
      "chip",
      textColumn("Chip", (result) => (result.count === 0 ? "CPUs only" : result.chip)),
    ),
    sortable("precision", textColumn("Precision", precisionName)),
    sortable(
      "round",
      textColumn("Round", (result) => result.round),
    ),
    textColumn("System", (result) => [result.system_name, resultTags(result), whyNoTime(result)]),
  ];
  return longTable(results, FIRST_ROWS, columns);
}

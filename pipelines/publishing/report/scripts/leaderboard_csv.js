// The leaderboard's rows as a file for a spreadsheet.

import { data } from "report/data.js";
import { element } from "report/elements.js";
import { availabilityName, entrant, seriesName } from "report/words.js";

const CSV_COLUMNS = {
  Benchmark: (result) => seriesName(result.series),
  Round: (result) => result.round,
  Division: (result) => result.division,
  Submitter: (result) => entrant(result),
  System: (result) => result.system_name,
  Chip: (result) => (result.count === 0 ? "CPUs only" : result.chip),
  Chips: (result) => result.count,
  Precision: (result) => result.precision?.toUpperCase(),
  Availability: (result) => availabilityName(result),
  "Minutes to train": (result) => result.minutes,
  "Why there is no time": (result) => result.score_reason,
  "Same runs as": (result) => result.resubmission_of,
  "MLCommons ID": (result) => result.public_id,
  Verification: (result) => (result.is_as_published ? data.wording.verified : data.wording.unverified),
  "Result ID": (result) => result.id,
  Logs: (result) => result.source_url,
};

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = new RegExp(data.formulaStart).test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}

export function downloadResults(results, series) {
  const rows = [
    Object.keys(CSV_COLUMNS),
    ...results.map((result) => Object.values(CSV_COLUMNS).map((read) => read(result))),
  ];
  // Excel reads UTF-8 only after this mark.
  const file = new Blob(["\ufeff", ...rows.map((row) => `${row.map(csvCell).join(",")}\r\n`)], { type: "text/csv" });
  element("a", [], {
    href: URL.createObjectURL(file),
    download: `leaderboard-${series.replace(/[^\w.]+/g, "-")}.csv`,
  }).click();
}

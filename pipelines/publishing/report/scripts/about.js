// About the data: how new it is, and what is lacking or odd.

import { data, part } from "report/data.js";
import {
  bullets,
  element,
  linkTo,
  note,
  numberColumn,
  resultLink,
  section,
  table,
  tag,
  textColumn,
} from "report/elements.js";
import { benchmarkName, counted, day, entrant, figure, sentence, spaced } from "report/words.js";

const FINDINGS = {
  appended_runs: "A log holds several runs. Each is scored.",
  assumed_accelerator: "A chip's name fits several variants, and the likeliest was taken.",
  bad_scaling_file: "A result's scaling factor cannot be read, so it has no time.",
  config_conflict: "A config disagrees with the logs. The logs stand.",
  correction: "A known mistake in a submission was corrected.",
  division_conflict: "The logs and the system's description name different divisions. The description stands.",
  extra_runs: "A result has more runs than it needs. All are ranked.",
  failed_run: "A run did not reach the target within the rules. It ranks slowest.",
  incomplete_result: "A result lacks logs, so it has no time.",
  invalid_result: "A result breaks the scoring rule, so it has no time.",
  misplaced_log: "A file is named like a log but lies in the wrong place, or has the wrong ending.",
  missing_log: "A log is listed, but the copy that was read lacks its content.",
  missing_system_file: "A result has no description of its system.",
  mixed_settings: "A result's runs differ in a setting, which is left unknown.",
  no_configs: "A round came without configs, so some precisions are unknown.",
  no_energy: "A result's power logs give no energy.",
  odd_system_file: "A system's description is malformed, and was read as far as possible.",
  power_log: "A power log is irregular, and was still used.",
  rank_log: "A log is another process's copy of the same run.",
  relaunched_run: "A run died and was started again. The first attempt is set aside.",
  repeated_run: "One run was submitted twice in a result.",
  sheet_without_url: "A vendor's datasheet has no known address, so revisions of it are not looked for.",
  stray_file: "A file among the results is no log or description, and is not used.",
  target_not_shown: "A run reports success, but its log does not show the target quality.",
  unknown_accelerator: "A chip is not in the catalog, so it is not compared.",
  unknown_benchmark: "A benchmark is not in the catalog, and is scored by the general rule.",
  unknown_round: "A round is not in the catalog, and is compared only with itself.",
  unreadable_log: "A log cannot be read.",
};

export async function aboutView() {
  const { findings, checks } = await part("about");
  const model = section(
    "estimates",
    "Measured and modelled",
    element("p", [
      "Times are measured. Most causes of a difference are a model's estimates. ",
      linkTo("See how far off the model is.", "model"),
    ]),
  );
  return {
    title: "About the data",
    content: [freshnessSection(), model, roundsSection(), findingsSection(findings, checks), unscoredSection()],
  };
}

function freshnessSection() {
  const newest = data.rounds.at(-1);
  return section(
    "freshness",
    "How new it is",
    element(
      "p.big",
      newest.published_on ? `Round ${newest.round}, of ${day(newest.published_on)}` : `Round ${newest.round}`,
    ),
    data.freshness.map((text) => element("p", text)),
    note(
      `This report was written on ${day(data.publishedOn)}, from release ${data.release}. That is not the date of its data.`,
    ),
  );
}

function roundsSection() {
  return section(
    "rounds",
    "Rounds",
    note(
      `${data.wording.suite} is a set of benchmarks run by MLCommons. In each round, organizations submit logs of how long their systems took to train set models to a set quality.`,
    ),
    table(data.rounds.toReversed(), [
      textColumn("Round", (row) => row.round),
      textColumn("Announced", (row) => element("span.unbroken", day(row.published_on) ?? "Not known")),
      numberColumn("Results", (row) => figure(row.result_count)),
      numberColumn("With a time", (row) => figure(row.scored_count)),
      numberColumn("Submitters", (row) => figure(row.submitter_count)),
      textColumn("Source", (row) => element("small", row.provenance)),
    ]),
  );
}

function unscoredSection() {
  const unscored = data.results.filter((result) => !result.minutes).reverse();
  if (!unscored.length) return section("unscored", "Results without a time", note("Every result has a time."));
  return section(
    "unscored",
    `${counted(unscored.length, "result")} without a time`,
    note(
      "Pillars computes each time from the submitted logs. Where it cannot, the result is in no comparison and sets no record, though MLCommons may have published a time.",
    ),
    table(unscored, [
      textColumn("Result", (result) => resultLink(result, `${entrant(result)}, ${result.system_name}`)),
      textColumn("Round", (result) => result.round),
      textColumn("Benchmark", (result) => benchmarkName(result.series)),
      textColumn("Why", (result) => sentence(result.score_reason)),
    ]),
  );
}

function findingsSection(findings, checks) {
  const failed = checks.filter((check) => !check.passed);
  return section(
    "findings",
    "What was odd in the files",
    note("A warning means that a figure is missing or in doubt. A result's own page shows its warnings."),
    findings.length
      ? table(findings, [
          textColumn("Finding", (row) => FINDINGS[row.kind] ?? sentence(spaced(row.kind))),
          textColumn("Kind", (row) => (row.severity === "warning" ? tag("Warning", "caution") : tag("Note"))),
          numberColumn("Cases", (row) => figure(row.count)),
          textColumn("Where", (row) => row.sources.join(", ")),
        ])
      : note("Nothing was odd."),
    element("h3", `${figure(checks.length - failed.length)} of ${counted(checks.length, "check")} on the tables hold`),
    failed.length > 0 &&
      bullets(failed.map((check) => `${check.description} Not so for ${counted(check.failing_row_count, "row")}.`)),
  );
}

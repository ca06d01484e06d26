// Compare: one pair's uplift as factors that multiply to it.

import { bar } from "report/chart.js";
import { resultsOfPair } from "report/compare.js";
import { data } from "report/data.js";
import { alertBox, element, note, section, tag } from "report/elements.js";
import { benchmarkName, capital, listed, sentence, times, withNames } from "report/words.js";

// In the order of the columns of causes.sql. The last cause is the unexplained rest.
export const causesOf = (pair) =>
  pair.causes.map(([id, factor, low, high, isMeasured, isJoint, remark]) => ({
    id,
    factor,
    low,
    high,
    isMeasured,
    isJoint,
    remark,
  }));

export function causesSection(pair) {
  const [one, other] = resultsOfPair(pair);
  const heading = `Why ${one.chip} is ${times(pair.uplift)} as fast on ${benchmarkName(pair.series)}`;
  const warning =
    !pair.is_headline &&
    alertBox([element("b", "Do not quote this ratio or its causes. "), sentence(withNames(pair.caveats))]);
  if (!pair.causes) {
    const command = `pillars explain ${pair.subject} ${pair.baseline} --benchmark ${pair.benchmark} --count ${pair.subject_count}`;
    return section(
      "causes",
      heading,
      warning,
      note([
        "The report does not hold the causes of this pair. This command works them out: ",
        element("code", command),
      ]),
    );
  }
  return section(
    "causes",
    pair.is_headline ? heading : `${one.chip} against ${other.chip} on ${benchmarkName(pair.series)}`,
    warning,
    note(`A bar to the right favours ${one.chip}, and one to the left ${other.chip}.`),
    element("ul.legend", [
      element("li.measured", "Measured: a ratio of results, or read from their logs"),
      element("li.modelled", "Modelled: estimated from the rates that the chips sustain, and all results"),
      element("li.whisker", "Where the factor lies, 8 times in 10"),
    ]),
    factors(
      pair.best_uplift && !pair.best ? "Like for like, and best against best" : "Like for like",
      pair.uplift,
      pair,
    ),
    pair.best && element("div", factors("Best against best", pair.best_uplift, pair.best), { id: "best-causes" }),
  );
}

function factors(title, uplift, split) {
  const causes = causesOf(split);
  const isRest = (cause) => cause.id === "unexplained";
  const isUnknown = (cause) => cause.low === null && !isRest(cause);
  const isLevel = (cause) => times(cause.factor) === times(1) && !isRest(cause) && !isUnknown(cause) && !cause.isJoint;
  const drawn = causes.filter((cause) => !isUnknown(cause) && !isLevel(cause));
  const names = (some) => listed(some.map((cause) => data.causeWords[cause.id].name.toLowerCase()));

  // A huge unexplained rest is cut off, or it would flatten the causes.
  const endsOf = (cause) => [cause.factor, cause.low, cause.high].filter(Boolean).map(Math.log);
  const explained = [Math.log(0.9), Math.log(1.1), ...drawn.filter((cause) => !isRest(cause)).flatMap(endsOf)];
  const room = 1.5 * Math.max(Math.log(1.25), ...explained.map(Math.abs));
  const ends = [...explained, ...endsOf(causes.at(-1)).map((end) => Math.min(Math.max(end, -room), room))];
  const [least, most] = [1.02 * Math.min(...ends), 1.02 * Math.max(...ends)];

  const path = split.path ? ` That is ${split.path.replaceAll(" x ", " × ")}.` : "";
  return [
    element("h3", title),
    note(`The factors multiply to ${times(uplift)}.${path}`),
    element(
      "ul.bars.causes",
      drawn.map((cause) => causeRow(cause, (factor) => (Math.log(factor) - least) / (most - least))),
    ),
    causes.some((cause) => cause.isJoint) && note("* The results cannot tell these causes apart. Quote their product."),
    causes.some(isLevel) && note(`At 1.00×, so not drawn: ${names(causes.filter(isLevel))}.`),
    causes.some(isUnknown) &&
      note(`Neither measured nor modelled, so part of the unexplained: ${names(causes.filter(isUnknown))}.`),
  ];
}

function causeRow({ id, factor, low, high, isMeasured, isJoint, remark }, shareOf) {
  const { name, meaning } = data.causeWords[id];
  const kind = isMeasured ? "measured" : id === "unexplained" ? "rest" : "modelled";
  const hasInterval = !isMeasured && low !== null;
  const isCut = Math.abs(shareOf(factor) - 0.5) > 0.5;
  return element(
    "li",
    [
      element("span.name", [
        element("b", name + (isJoint ? "*" : "")),
        " ",
        kind !== "rest" && tag(capital(kind), kind),
      ]),
      element("span.track", [
        bar(kind + (isCut ? (factor > 1 ? ".cut" : ".cut-left") : ""), shareOf(1), shareOf(factor)),
        hasInterval && !isCut && bar("whisker", shareOf(low), shareOf(high)),
        bar("parity", shareOf(1), shareOf(1)),
      ]),
      element("b.figure", times(factor) + (isJoint ? "*" : "")),
      element("span.detail", [
        meaning,
        remark && element("span.remark", ` Here: ${withNames(remark)}.`),
        hasInterval && ` Likely ${low.toFixed(2)}× to ${high.toFixed(2)}×.`,
      ]),
    ],
    { "data-cause": id },
  );
}

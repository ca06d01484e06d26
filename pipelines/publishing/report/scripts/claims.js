// Claims: public statements, checked against the data.

import { part } from "report/data.js";
import { element, note, numberColumn, section, table, tag, textColumn } from "report/elements.js";
import { capital, counted, figure, isKnown, times, withNames } from "report/words.js";

// Each is [colour, meaning].
const VERDICTS = {
  confirmed: ["good", "The data agrees."],
  misleading: ["caution", "True only with sparsity, or across precisions."],
  contradicted: ["bad", "The data disagrees."],
  modelled: ["modelled", "Nothing measures it, so this is the model's opinion."],
  unknown: ["plain", "It could not be checked."],
};

export async function claimsView() {
  const { claims } = await part("claims");
  const withUnit = (value, unit) => isKnown(value) && (unit === "x" ? times(value) : `${figure(value)} ${unit ?? ""}`);
  const verdict = (claim) => {
    const opinion =
      claim.verdict === "modelled" && isKnown(claim.is_supported)
        ? claim.is_supported
          ? ": agrees"
          : ": disagrees"
        : "";
    return tag(capital(claim.verdict) + opinion, VERDICTS[claim.verdict][0]);
  };
  const used = Object.entries(VERDICTS).filter(([name]) => claims.some((claim) => claim.verdict === name));
  return {
    title: "Public claims, checked",
    content: [
      note(
        "Statements about these chips, paraphrased, beside what the results and the vendors' documents show. A peak “with sparsity” skips zeros in the model, and is usually twice the dense peak that training can use.",
      ),
      section(
        "claims",
        counted(claims.length, "claim"),
        element(
          "ul.key",
          used.map(([name, [colour, meaning]]) => element("li", [tag(capital(name), colour), ` ${meaning}`])),
        ),
        table(claims, [
          textColumn("Claim", (claim) => [claim.statement, element("small", claim.made_by)]),
          textColumn("Verdict", verdict),
          numberColumn("Claimed", (claim) => withUnit(claim.claimed, claim.unit)),
          numberColumn("Found", (claim) => withUnit(claim.found, claim.unit)),
          textColumn("Evidence", (claim) => withNames(claim.evidence)),
        ]),
      ),
    ],
  };
}

// The newest round's digest, as `pillars digest` words it.

import { indexed, part, resultOf } from "report/data.js";
import { element, note, resultLink, section, table, textColumn } from "report/elements.js";

export async function digestView() {
  const { digest } = await part("progress");
  const footnotes = indexed(digest.footnotes, "number");
  const mark = (number) => element("sup", resultLink(resultOf(footnotes.get(number).result_id), `[${number}]`));
  const cited = ({ text, notes }) => [text, notes.map(mark)];
  const block = (found) =>
    found.columns
      ? table(
          found.rows,
          found.columns.map((heading, index) => textColumn(heading, (row) => cited(row[index]))),
        )
      : element("p", cited(found));
  return {
    title: digest.title,
    content: [
      digest.lead.map((text) => element("p.lead", cited(text))),
      digest.sections.map(({ heading, blocks }) => section(null, heading, blocks.map(block))),
      section(
        "footnotes",
        "Citations",
        note(digest.notice),
        element(
          "ol.citations",
          digest.footnotes.map(({ text }) => element("li", text)),
        ),
      ),
    ],
  };
}

// The page's elements. Text only ever enters as text nodes.

import { addressOf } from "report/address.js";
import { distinct, part, resultOf } from "report/data.js";
import { availabilityName, figure, isKnown, minutes } from "report/words.js";

// `element("p.note", …)` is a paragraph of class note. Content that is null, false or empty is left out.
export function element(selector, content = [], attributes = {}) {
  const [tag, ...classes] = selector.split(".");
  return filled(
    document.createElement(tag),
    content,
    classes.length ? { class: classes.join(" "), ...attributes } : attributes,
  );
}

export function filled(node, content, attributes) {
  node.append(...[content].flat(Infinity).filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (isKnown(value)) node.setAttribute(name, value);
  }
  return node;
}

export const note = (content) => element("p.note", content);
export const alertBox = (content) => element("p.alert", content, { role: "status" });
export const tag = (text, kind = "plain") => element(`span.tag.${kind}`, text);
export const bullets = (items) =>
  element(
    "ul",
    items.filter(Boolean).map((item) => element("li", item)),
  );
export const button = (text, onclick, attributes = {}) =>
  element("button", text, { type: "button", onclick, ...attributes });
export const joined = (items, separator) =>
  items.filter(Boolean).flatMap((item, index) => (index ? [separator, item] : [item]));

export function section(id, heading, ...content) {
  return element("section", [element("h2", heading), content], { id });
}

export function outsideLink(text, url) {
  return url?.startsWith("https://")
    ? element("a.outside", text, { href: url, target: "_blank", rel: "noreferrer" })
    : text;
}

export const linkTo = (text, view, choices) => element("a", text, { href: addressOf(view, choices) });
export const resultLink = (result, text) => linkTo(text, "result", { id: result.id });

// What MLCommons asks to be shown wherever results are compared.
export function resultTags(result) {
  const original = result.resubmission_of && resultOf(result.resubmission_of);
  return [
    ["preview", "research"].includes(result.availability) && [" ", tag(availabilityName(result), "caution")],
    result.division === "open" && [" ", tag("Open division", "caution")],
    original && [
      " ",
      tag(original.round === result.round ? "Same runs as another entry" : `Same runs as in ${original.round}`),
    ],
  ];
}

// A column is { heading, cell, isNumber, header }. On a phone, each row of a table of class `cards` is a card.
export function table(rows, columns, kind = "cards") {
  const shown = columns.filter(Boolean);
  const classOf = (column) => (column.isNumber ? "number" : null);
  const head = shown.map((column) =>
    element("th", column.header ?? column.heading, { scope: "col", class: classOf(column), "aria-sort": column.order }),
  );
  const cell = (row, column) =>
    element("td", column.cell(row), { class: classOf(column), "data-heading": column.heading });
  const body = rows.map((row) =>
    element(
      "tr",
      shown.map((column) => cell(row, column)),
    ),
  );
  return element(
    "div.scrolls",
    element(`table.${kind}`, [element("thead", element("tr", head)), element("tbody", body)]),
  );
}

export function longTable(rows, shownAtFirst, columns) {
  const showAll = () => holder.replaceChildren(table(rows, columns));
  const more = rows.length > shownAtFirst && button(`Show all ${figure(rows.length)}`, showAll, { class: "show-all" });
  const holder = element("div", [table(rows.slice(0, shownAtFirst), columns), more]);
  return holder;
}

export const textColumn = (heading, cell) => ({ heading, cell });
export const numberColumn = (heading, cell) => ({ heading, cell, isNumber: true });
export const timeColumn = (resultIn) =>
  numberColumn("Minutes", (row) => resultLink(resultIn(row), minutes(resultIn(row).minutes) ?? "No time"));

export const term = (name, meaning) => [element("b", name), meaning && element("small", meaning)];

// Each fact is [name, value, meaning]. One without a value is left out.
export function facts(items) {
  const known = items.filter(([, value]) => value);
  return element(
    "dl",
    known.map(([name, value, meaning]) => element("div", [element("dt", term(name, meaning)), element("dd", value)])),
  );
}

// Its content is made when it is first opened.
export function folded(summary, contentOf) {
  const details = element("details", element("summary", summary));
  details.addEventListener("toggle", async () => filled(details, await contentOf(), {}), { once: true });
  return details;
}

export function citations(results) {
  return folded("Citations of these results", async () => {
    const footnotes = await part("citations");
    return element(
      "ol.citations",
      distinct(results).map((result) => element("li", footnotes[result.id])),
    );
  });
}

// The reader's choices live in the address alone, as #view?name=value, so that reloading, sharing and Back agree.

import { ascending, data, distinct, grouped, roundsAmong } from "report/data.js";
import { element } from "report/elements.js";
import { WORKLOADS, countName, isKnown, seriesName } from "report/words.js";

export function addressOf(view, choices = {}) {
  const query = new URLSearchParams(
    Object.entries(choices).filter(([, value]) => isKnown(value) && value !== ""),
  ).toString();
  return `#${view}${query && `?${query}`}`;
}

export class Address {
  constructor(hash) {
    const [view, ...query] = hash.slice(1).split("?");
    this.view = view || "compare";
    this.given = new URLSearchParams(query.join("?"));
    this.choices = {};
    this.problems = [];
  }

  // The address's value for `name`, if it is one of `allowed`.
  read(name, allowed, fallback = "") {
    const value = this.given.get(name);
    const isAllowed = allowed.map(String).includes(value);
    if (value && !isAllowed)
      this.problems.push(`This report has no ${name} “${value.slice(0, 80)}” here, so that choice is left out.`);
    this.choices[name] = isAllowed ? value : fallback;
    return this.choices[name];
  }

  unread() {
    return [...this.given.keys()].filter((name) => !(name in this.choices));
  }

  with(changes) {
    return addressOf(this.view, { ...this.choices, ...changes });
  }

  link(text, changes) {
    return element("a", text, { href: this.with(changes) });
  }

  go(changes) {
    location.hash = this.with(changes);
  }

  // An option is [value, text, group]. A change also clears the choices in `clears`.
  select(name, label, options, clears = []) {
    const option = ([value, text]) => element("option", text, { value });
    const groups = [...grouped(options, ([, , group]) => group)].map(([group, members]) =>
      group ? element("optgroup", members.map(option), { label: group }) : members.map(option),
    );
    const cleared = Object.fromEntries(clears.map((other) => [other, ""]));
    const onchange = () => this.go({ ...cleared, [name]: list.value });
    const list = element("select", groups, { id: `choose-${name}`, autocomplete: "off", onchange });
    list.value = this.choices[name];
    return element(`label.${name}`, [element("span", label), list]);
  }
}

export function seriesOptions() {
  return data.series.map((series) => [series.id, seriesName(series.id), WORKLOADS[series.workload] ?? "Other"]);
}

// Those on offer, and the chosen one even where it is not, so that a list never shows another choice than the address.
const withChosen = (values, chosen) => distinct([...values.map(String), chosen]).filter(Boolean);
export const roundOptions = (names, chosen) =>
  roundsAmong(withChosen(names, chosen))
    .reverse()
    .map((name) => [name, name]);
export const countOptions = (counts, chosen) =>
  ascending(withChosen(counts, chosen).map(Number)).map((count) => [count, countName(count)]);
export const allRounds = () => data.rounds.map((row) => row.round);
export const allCounts = () => distinct(data.results.map((result) => result.count)).filter(isKnown);

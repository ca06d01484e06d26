// Compare: the vendors' figures for the three things that limit a chip.

import { chart, colourAt } from "report/chart.js";
import { logScale, stepScale } from "report/chart_scales.js";
import { chipsOf } from "report/compare.js";
import { data, distinct } from "report/data.js";
import { element, facts, note, section } from "report/elements.js";
import { figure } from "report/words.js";

const PILLARS = [
  ["bf16_tflops", "Compute", "Trillions of 16-bit operations a second (TFLOPS)", "TFLOPS"],
  ["memory_bandwidth_gb_s", "Memory", "Gigabytes a second from its own memory", "GB/s"],
  ["server_bandwidth_gb_s", "Interconnect", "Gigabytes a second to and from other chips", "GB/s"],
];

export function pillarsSection(subject, baseline) {
  const sides = [subject, baseline].map(chipsOf);
  const sideOf = (chip) => sides.findIndex((chips) => chips.includes(chip.accelerator));
  const chosen = distinct(sides.flat()).map((id) => data.chipById.get(id));

  function pillar([column, name, title, unit]) {
    const chips = data.chips
      .filter((chip) => chip[column] && chip.release_year)
      .sort((a, b) => a.release_year - b.release_year || a[column] - b[column]);
    const lines = [-1, 1, 0].map((side) => ({
      kind: "dots",
      colour: side < 0 ? "faint" : colourAt(side),
      points: chips
        .filter((chip) => sideOf(chip) === side)
        .map((chip) => ({
          x: chip.release_year,
          y: chip[column],
          text: `${chip.name}, ${chip.release_year}: ${figure(chip[column])} ${unit}.`,
          label: side >= 0 && chip.name,
        })),
    }));
    const years = chips.map((chip) => chip.release_year);
    const steps = Array.from({ length: years.at(-1) - years[0] + 1 }, (_, index) => years[0] + index);
    return element("div", [
      element("h3", name),
      facts(
        chosen.map((chip) => [chip.name, chip[column] ? `${figure(chip[column])} ${unit}` : "No comparable figure"]),
      ),
      chips.length > 0 &&
        chart({
          x: { title: "Year of launch", scale: stepScale(steps), format: String },
          y: { title, scale: logScale },
          lines,
          height: 220,
        }),
    ]);
  }

  return section(
    "pillars",
    "The three pillars, by generation",
    note(
      "A chip is limited by its arithmetic, its memory or its links. These are vendors' peak figures for one chip, without sparsity, on logarithmic scales. Grey points are the other chips.",
    ),
    element("div.thirds", PILLARS.map(pillar)),
  );
}

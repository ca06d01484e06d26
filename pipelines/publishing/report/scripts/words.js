// Figures and names as a reader sees them.

import { data, distinct, resultOf } from "report/data.js";

const AVAILABILITIES = {
  available: "On sale",
  available_on_premise: "On sale",
  available_cloud: "In a cloud",
  preview: "Preview, not yet on sale",
  research: "Research, not on sale",
};
export const WORKLOADS = {
  llm_pretraining: "Training a language model",
  llm_fine_tuning: "Fine-tuning a language model",
  language: "Language",
  text_to_image: "Making images",
  vision: "Vision",
  recommender: "Recommendation",
  graph: "Graphs",
  speech: "Speech",
  reinforcement_learning: "Reinforcement learning",
};
// Each is [name, unit].
const SPECS = {
  bf16_tflops: ["16-bit peak", "TFLOPS"],
  fp8_tflops: ["FP8 peak", "TFLOPS"],
  fp4_tflops: ["FP4 peak", "TFLOPS"],
  memory_gb: ["memory size", "GB"],
  memory_bandwidth_gb_s: ["memory bandwidth", "GB/s"],
  scale_up_bandwidth_gb_s: ["link bandwidth", "GB/s"],
  tdp_w: ["power limit", "W"],
};

export const isKnown = (value) => value !== null && value !== undefined;
const numberFormat = (options) => new Intl.NumberFormat("en", options).format;
const whole = numberFormat({ maximumFractionDigits: 0 });
const toFiveDigits = numberFormat({ maximumSignificantDigits: 5 });
const toThreeDigits = numberFormat({ maximumSignificantDigits: 3 });
const compact = numberFormat({ notation: "compact", maximumSignificantDigits: 3 });
export const figure = (value) => (isKnown(value) ? (value < 1e4 ? toFiveDigits : whole)(value) : null);
export const brief = (value) => (value < 1e3 ? toThreeDigits : value < 1e5 ? whole : compact)(value);
export const times = (factor) =>
  isKnown(factor) ? `${factor < 0.1 ? factor.toPrecision(2) : factor.toFixed(2)}×` : null;
export const percent = (share, digits = 0) => (isKnown(share) ? `${(100 * share).toFixed(digits)}%` : null);
export const minutes = (value) => (isKnown(value) ? value.toFixed(3) : null);
export const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
export const listed = (names, type = "conjunction") => new Intl.ListFormat("en-GB", { type }).format(names);
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const sentence = (text) => `${/^v\d/.test(text) ? text : capital(text)}.`;
export const spaced = (id) => capital(id.replaceAll("_", " "));
export const day = (iso) => iso && new Date(iso).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });

export const sideName = (id) => (data.architectureById.get(id) ?? data.chipById.get(id)).name;
export const benchmarkName = (seriesId) => data.seriesById.get(seriesId)?.name ?? "Unknown benchmark";
export const countName = (count) => (count ? counted(count, "chip") : "CPUs only");
export const entrant = (result) =>
  result.partners ? `${result.organization} with ${result.partners}` : result.organization;
export const precisionName = (result) => result.precision?.toUpperCase() ?? "Not stated";
export const availabilityName = (result) => AVAILABILITIES[result.availability] ?? "Not stated";

// A benchmark that changed has a series for each span of rounds, and times compare only within one.
export function seriesName(id) {
  const { name, has_changed, first_round, last_round } = data.seriesById.get(id);
  return has_changed ? `${name} (${distinct([first_round, last_round]).join(" to ")})` : name;
}

export function hardware(result) {
  if (result.count === 0) return "CPUs only";
  return `${result.count ? `${figure(result.count)} × ` : ""}${result.chip ?? "unnamed chip"}`;
}

export const described = (result) =>
  `${minutes(result.minutes)} minutes on ${hardware(result)}, ${entrant(result)}, ${result.round}`;

// The warehouse's own sentences, with names for the ids of results, chips, benchmarks and specifications.
export function withNames(text) {
  const nameOf = (id) =>
    resultOf(id)
      ? `${entrant(resultOf(id))}'s ${resultOf(id).chip} in ${resultOf(id).round}`
      : data.nameById.get(id)?.name;
  const spec = (_, id, value) =>
    value ? `a ${SPECS[id][0]} of ${figure(Number(value))} ${SPECS[id][1]}` : SPECS[id][0];
  return text
    .replace(/\w[\w./-]*\w/g, (word) => nameOf(word) ?? word)
    .replace(new RegExp(`\\b(${Object.keys(SPECS).join("|")})(?: (\\d+(?:\\.\\d+)?))?`, "g"), spec)
    .replace(/\b(fp|bf|int)\d+\b/g, (format) => format.toUpperCase());
}

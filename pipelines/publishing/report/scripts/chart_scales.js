// A scale gives ticks, and `share(value)`: how far along its axis a value lies, from 0 to 1.

import { ascending } from "report/data.js";

export function linearScale(values, mostTicks) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const rough = (most - least || Math.abs(most) || 1) / mostTicks;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough);
  const first = Math.floor(least / step);
  const steps = Math.max(1, Math.ceil(most / step) - first);
  const ticks = Array.from({ length: steps + 1 }, (_, index) => (first + index) * step);
  return { ticks, share: (value) => (value / step - first) / steps };
}

export function logScale(values, mostTicks) {
  const [low, high] = [Math.log10(Math.min(...values)), Math.log10(Math.max(...values))];
  const margin = Math.max(0.08 * (high - low), 0.1);
  const share = (value) => (Math.log10(value) - low + margin) / (high - low + 2 * margin);
  const powers = Array.from(
    { length: Math.ceil(high) - Math.floor(low) + 2 },
    (_, index) => 10 ** (Math.floor(low) - 1 + index),
  );
  const within = (multiples) =>
    powers.flatMap((power) => multiples.map((m) => m * power)).filter((tick) => share(tick) >= 0 && share(tick) <= 1);
  const ticks =
    [
      [1, 1.5, 2, 3, 4, 5, 7],
      [1, 2, 5],
    ]
      .map(within)
      .find((found) => found.length <= mostTicks) ?? within([1]);
  return { ticks, share };
}

// Chip counts, with ticks at counts that were run.
export function countScale(values) {
  return { ...logScale(values, 0), ticks: ascending(values) };
}

// Rounds or years, evenly spaced.
export const stepScale = (steps) => () => ({
  ticks: steps,
  share: (value) => (steps.indexOf(value) + 0.5) / steps.length,
});

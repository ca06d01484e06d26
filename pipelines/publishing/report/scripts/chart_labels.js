// Places text in a chart so that none covers another. A box is { left, top, width, height }.

import { shape } from "report/chart.js";
import { filled } from "report/elements.js";

const LABEL_HEIGHT = 15;

const overlap = (a, b) =>
  a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;
const contains = (outer, box) =>
  box.left >= outer.left &&
  box.top >= outer.top &&
  box.left + box.width <= outer.left + outer.width &&
  box.top + box.height <= outer.top + outer.height;

// A free place beside a point, off the lines if it can be, or undefined.
function freePlace({ left, top }, width, frame, taken, strokes) {
  const centred = Math.min(Math.max(left - width / 2, frame.left), frame.left + frame.width - width);
  const [above, below, level] = [top - LABEL_HEIGHT - 6, top + 6, top - LABEL_HEIGHT / 2];
  const [before, after] = [left - width - 8, left + 8];
  const places = [
    [centred, above],
    [after, level],
    [before, level],
    [centred, below],
    [after, above],
    [before, above],
    [after, below],
    [before, below],
  ];
  const free = places
    .map(([x, y]) => ({ left: x, top: y, width, height: LABEL_HEIGHT }))
    .filter((box) => contains(frame, box) && !taken.some((other) => overlap(box, other)));
  return free.find((box) => !strokes.some((stroke) => overlap(box, stroke))) ?? free[0];
}

// Small boxes along a line.
function strokesOf(path) {
  const places = Array.from({ length: path.getTotalLength() / 10 }, (_, index) => path.getPointAtLength(10 * index));
  return places.map(({ x, y }) => ({ left: x, top: y, width: 1, height: 1 }));
}

// A label with no room is left out, since its point still shows its value.
export function drawLabels(svg, points, frame) {
  const labelled = points.filter((point) => point.label);
  const taken = labelled.map(({ left, top }) => ({ left: left - 5, top: top - 5, width: 10, height: 10 }));
  const strokes = [...svg.querySelectorAll("path.line, path.steps")].flatMap(strokesOf);
  const texts = labelled.map((point) =>
    svg.appendChild(shape("text", { class: `label ${point.colour}` }, point.label)),
  );
  const widths = texts.map((text) => text.getComputedTextLength());
  labelled.forEach((point, index) => {
    const box = freePlace(point, widths[index] + 2, frame, taken, strokes);
    if (!box) return texts[index].remove();
    taken.push(box);
    filled(texts[index], [], { x: box.left + 1, y: box.top + 11.5 });
  });
}

export function drawBottomTicks(svg, ticks, y) {
  let freeFrom = 0;
  for (const { left, text } of ticks) {
    const label = svg.appendChild(shape("text", { class: "tick", x: left, y, "text-anchor": "middle" }, text));
    const half = label.getComputedTextLength() / 2;
    if (left - half < freeFrom || left + half > svg.clientWidth) label.remove();
    else freeFrom = left + half + 8;
  }
}

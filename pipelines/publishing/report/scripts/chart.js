// Lines and points. A tap, the pointer or the arrow keys choose a point, whose value is shown under the chart.
//
// An axis is { title, scale, format, includes }. A line is { name, colour, points, kind }, of kind "line", "steps",
// "dots", "curve" (its points show only when chosen) or "guide". A point is { x, y, text, label, result }.

import { drawBottomTicks, drawLabels } from "report/chart_labels.js";
import { indexed } from "report/data.js";
import { element, filled, resultLink } from "report/elements.js";
import { brief } from "report/words.js";

const CHART_MARGIN = { left: 46, right: 14, top: 10, bottom: 24 };
const POINT_SIZES = { line: 4, steps: 4, dots: 3.5, curve: 0 };
export const colourAt = (index) => `colour-${(index % 8) + 1}`;

export function shape(name, attributes, content = []) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", name), content, attributes);
}

export function chart({ x, y, lines, height = 280 }) {
  const svg = shape("svg", {
    height,
    tabindex: 0,
    role: "application",
    "aria-label": `${y.title}, by ${x.title}. The arrow keys move between points.`,
  });
  const readout = element("p.readout", "Tap a point, or use the arrow keys, for its value.", { "aria-live": "polite" });
  let points = [];
  let chosen = -1;

  function choose(index) {
    chosen = Math.min(Math.max(index, 0), points.length - 1);
    const { left, top, text, result } = points[chosen];
    filled(svg.querySelector(".ring"), [], { cx: left, cy: top, r: 7 });
    readout.replaceChildren(
      element("span.value", text),
      ...(result ? [" ", resultLink(result, "See the result")] : []),
    );
  }

  function chooseNearest(event, reach) {
    const frame = svg.getBoundingClientRect();
    const distances = points.map(({ left, top }) =>
      Math.hypot(frame.left + left - event.clientX, frame.top + top - event.clientY),
    );
    const least = Math.min(...distances);
    if (least < reach) choose(distances.indexOf(least));
  }

  // After a click the point stays chosen, so that the pointer can travel to its link.
  svg.addEventListener(
    "pointermove",
    (event) => event.pointerType === "mouse" && document.activeElement !== svg && chooseNearest(event, 16),
  );
  svg.addEventListener("click", (event) => chooseNearest(event, Infinity));
  svg.addEventListener("keydown", (event) => {
    const next = {
      ArrowRight: chosen + 1,
      ArrowDown: chosen + 1,
      ArrowLeft: chosen - 1,
      ArrowUp: chosen - 1,
      Home: 0,
      End: Infinity,
    }[event.key];
    if (next === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    choose(next);
  });

  const plot = element("div", svg);
  new ResizeObserver(() => {
    if (!plot.clientWidth) return;
    points = drawChart(svg, { x, y, lines }, plot.clientWidth, height);
    if (chosen >= 0) choose(chosen);
  }).observe(plot);

  const named = [
    ...indexed(
      lines.filter((line) => line.name),
      "name",
    ).values(),
  ];
  const legend =
    named.length > 0 &&
    element(
      "ul.legend",
      named.map((line) => element(`li.${line.colour}.${line.kind}`, line.name)),
    );
  return element("figure.chart", [
    legend,
    element("p.axis", y.title),
    plot,
    element("p.axis.bottom", x.title),
    readout,
  ]);
}

// Gives the points that can be chosen, with their places.
function drawChart(svg, { x, y, lines }, width, height) {
  const { left, right, top, bottom } = CHART_MARGIN;
  const frame = { left, top, width: width - left - right, height: height - top - bottom };
  const all = lines.flatMap((line) => line.points);
  const xScale = x.scale([...all.map((point) => point.x), ...(x.includes ?? [])], Math.max(4, frame.width / 90));
  const yScale = y.scale([...all.map((point) => point.y), ...(y.includes ?? [])], 7);
  const leftOf = (value) => left + frame.width * xScale.share(value);
  const topOf = (value) => top + frame.height * (1 - yScale.share(value));

  svg.replaceChildren();
  for (const tick of yScale.ticks) {
    svg.append(
      shape("line", { class: "grid", x1: left, x2: width - right, y1: topOf(tick), y2: topOf(tick) }),
      shape(
        "text",
        { class: "tick", x: left - 6, y: topOf(tick) + 4, "text-anchor": "end" },
        (y.format ?? brief)(tick),
      ),
    );
  }
  drawBottomTicks(
    svg,
    xScale.ticks.map((tick) => ({ left: leftOf(tick), text: (x.format ?? brief)(tick) })),
    height - 5,
  );

  const points = lines.flatMap(({ colour, kind, points }) => {
    const placed = points.map((point) => ({ ...point, colour, left: leftOf(point.x), top: topOf(point.y) }));
    const stepTo = (point) => (kind === "steps" ? `H${point.left}V${point.top}` : `L${point.left},${point.top}`);
    if (kind !== "dots")
      svg.append(
        shape("path", {
          class: `${kind} ${colour}`,
          d: `M${placed[0].left},${placed[0].top}${placed.map(stepTo).join("")}`,
        }),
      );
    if (kind === "guide") return [];
    const size = (point) => (point.label || (kind === "curve" && point === placed.at(-1)) ? 4.5 : POINT_SIZES[kind]);
    svg.append(
      ...placed
        .filter(size)
        .map((point) => shape("circle", { class: `point ${colour}`, cx: point.left, cy: point.top, r: size(point) })),
    );
    return placed;
  });
  drawLabels(svg, points, { left, top: 0, width: width - left, height: height - bottom });
  svg.append(shape("circle", { class: "ring" }));
  return points;
}

// A bar within its track, between two shares of the track's width.
export function bar(kind, from, to) {
  const [start, end] = [from, to].map((share) => 100 * Math.min(Math.max(share, 0), 1)).sort((a, b) => a - b);
  return element(`span.bar.${kind}`, [], { style: `left: ${start}%; width: ${end - start}%` });
}

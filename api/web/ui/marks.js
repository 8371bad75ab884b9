// The signs for trouble and change. Each has a shape and a glyph of its own, so that none depends
// on colour, and the map and the lists draw them from the same paths.

import { svg } from "./dom.js";

const CIRCLE = "M8 .5a7.5 7.5 0 1 0 0 15 7.5 7.5 0 0 0 0-15z";
const SQUARE = "M3 1h10a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H3a2 2 0 0 1-2-2V3a2 2 0 0 1 2-2z";

/** On a grid of 16 by 16, gravest first. Each name is also a colour in the style sheet. */
export const MARKS = {
  critical: {
    shape: "M5 .5h6L15.5 5v6L11 15.5H5L.5 11V5z",
    glyph: "m5.4 5.4 5.2 5.2m0-5.2-5.2 5.2",
  },
  removed: { shape: SQUARE, glyph: "M4.5 8h7" },
  warning: { shape: "M8 0l8 15H0z", glyph: "M8 5.8v3.7m0 2.8v.1" },
  unknown: {
    shape: CIRCLE,
    glyph: "M5.9 6.1C5.9 3.4 10.2 3.4 10.2 6 10.2 7.6 8 7.5 8 9.2m0 2.7v.1",
  },
  changed: { shape: "M8-.5 16.5 8 8 16.5-.5 8z", glyph: "M4.8 8h6M8.8 5.6 11.2 8l-2.4 2.4" },
  added: { shape: CIRCLE, glyph: "M4.5 8h7M8 4.5v7" },
  info: { shape: CIRCLE, glyph: "M8 7.4v4.2M8 4.5v.1" },
  ok: { shape: CIRCLE, glyph: "m4.8 8.3 2.2 2.2 4.2-4.7" },
};

/** @typedef {keyof typeof MARKS} Mark */

const GRAVEST_FIRST = Object.keys(MARKS);

/**
 * @param {Mark} mark
 * @param {Mark | undefined} other
 */
export function graver(mark, other) {
  return other && GRAVEST_FIRST.indexOf(other) < GRAVEST_FIRST.indexOf(mark) ? other : mark;
}

/**
 * @param {string} kind Of a change.
 * @returns {Mark}
 */
export function markOfChange(kind) {
  if (kind.endsWith("_removed")) return "removed";
  if (kind.endsWith("_unknown")) return "unknown";
  if (kind.endsWith("_added")) return "added";
  if (kind.endsWith("_recovered")) return "ok";
  return kind === "link_degraded" ? "warning" : "changed";
}

/**
 * @param {Mark} mark
 * @param {string} [label] For screen readers, unless the text beside it says the same.
 */
export function markIcon(mark, label) {
  const meaning = label ? { role: "img", "aria-label": label } : { "aria-hidden": "true" };
  return svg(
    "svg",
    { class: `mark ${mark}`, viewBox: "0 0 16 16", ...meaning },
    svg("path", { d: MARKS[mark].shape }),
    svg("path", { d: MARKS[mark].glyph, class: "glyph" }),
  );
}

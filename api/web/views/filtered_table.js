// The frame of a table that can be narrowed to one class of rows, and by text.

import { go, href } from "../route.js";
import { h } from "../ui/dom.js";
import { markIcon } from "../ui/marks.js";
import { quiet, table } from "../ui/parts.js";
import { number } from "../ui/words.js";

/** @import { Mark } from "../ui/marks.js" */
/** @import { Route } from "../route.js" */

const MOST_ROWS = 500;

/**
 * @template T
 * @typedef {object} Listing
 * @property {T[]} items
 * @property {Record<string, Mark>} classes What `only` may be.
 * @property {(item: T) => string} classOf
 * @property {(item: T) => string} textOf What the filter looks in.
 * @property {string[]} headings
 * @property {(item: T) => HTMLTableRowElement} row
 */

/** @param {Route} route */
function filterField(route) {
  const field = h("input", {
    type: "search",
    value: route.q ?? "",
    placeholder: "Filter",
    "aria-label": "Filter",
    "data-key": "filter",
  });
  field.addEventListener("input", () => go(href({ q: field.value }), { replace: true }));
  return field;
}

/**
 * @template T
 * @param {Route} route
 * @param {Listing<T>} listing
 * @param {import("../ui/dom.js").Children} [tools]
 */
export function filteredTable(route, { items, classes, classOf, textOf, headings, row }, tools) {
  const wanted = (route.q ?? "").toLowerCase();
  const matching = items.filter((item) => textOf(item).toLowerCase().includes(wanted));
  const ofClass = (/** @type {string | null} */ name) =>
    matching.filter((item) => name === null || classOf(item) === name);
  const chip = (/** @type {string | null} */ only) =>
    h(
      "a",
      {
        class: "button",
        href: href({ only }),
        "aria-current": only === route.only && "true",
        "data-key": `only ${only}`,
      },
      only !== null && markIcon(classes[only]),
      `${number(ofClass(only).length)} ${only ?? "in all"}`,
    );
  const shown = ofClass(route.only);
  return [
    h(
      "div",
      { class: "toolbar" },
      [null, ...Object.keys(classes)].map(chip),
      filterField(route),
      tools,
    ),
    shown.length > 0
      ? table(headings, shown.slice(0, MOST_ROWS).map(row))
      : quiet("Nothing matches."),
    shown.length > MOST_ROWS &&
      quiet(
        `These are the first ${MOST_ROWS} of ${number(shown.length)}. The filter looks through all of them.`,
      ),
  ];
}

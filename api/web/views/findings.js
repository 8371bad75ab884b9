// What is wrong, as a table that links into the map.

import { ApiError } from "../data/client.js";
import { h } from "../ui/dom.js";
import { markIcon } from "../ui/marks.js";
import { emptyState, placeLink, quiet, row, time } from "../ui/parts.js";
import { UNKNOWN, number, sentence, spaced } from "../ui/words.js";
import { filteredTable } from "./filtered_table.js";

/** @import { Finding } from "../data/types.js" */

const PLACES_SHOWN = 4;

/** @param {Finding} finding */
function findingRow({ severity, muted, kind, text, remedy, places, since }) {
  const more = places.length - PLACES_SHOWN;
  return row(
    h(
      "span",
      { class: "label" },
      markIcon(muted ? "info" : severity),
      muted ? `muted ${severity}` : severity,
    ),
    h("span", { class: "label" }, spaced(kind)),
    [text, h("small", {}, sentence(remedy))],
    [
      ...places.slice(0, PLACES_SHOWN).map((place) => h("div", {}, placeLink(place))),
      more > 0 && h("small", {}, `and ${more} more`),
      places.length === 0 && "the whole subnet",
    ],
    since ? time(since) : UNKNOWN,
  );
}

/**
 * @param {import("../route.js").Route} route
 * @param {import("../data/scene.js").Scene} scene
 */
export function findingsView(route, { findings, fabric }) {
  if (findings instanceof ApiError) {
    return [emptyState("warning", "Cannot read the findings", quiet(sentence(findings.message)))];
  }
  if (findings.items.length === 0) {
    return [
      emptyState("ok", "No findings", quiet(`Nothing is wrong in snapshot ${fabric.snapshot.id}.`)),
    ];
  }
  return [
    ...filteredTable(route, {
      items: findings.items,
      classes: { critical: "critical", warning: "warning", info: "info", muted: "info" },
      classOf: ({ muted, severity }) => (muted ? "muted" : severity),
      textOf: ({ kind, text, places }) =>
        [kind, spaced(kind), text, ...places.map((place) => place.name)].join("\n"),
      headings: ["Severity", "Kind", "Finding and remedy", "Where", "Since"],
      row: findingRow,
    }),
    findings.next !== null && quiet(`Only the gravest ${number(findings.items.length)} were read.`),
  ];
}

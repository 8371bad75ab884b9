// Changes, grouped by what caused them.

/** @import { Change, Link, Place } from "./types.js" */

/**
 * @template {Change} T
 * @typedef {{cause: T, consequences: T[]}} Incident
 */

/**
 * A change whose cause is not among `changes` stands alone.
 * @template {Change} T
 * @param {T[]} changes
 * @returns {Incident<T>[]} In the order of their causes.
 */
export function incidentsOf(changes) {
  const byId = new Map(changes.map((change) => [change.id, change]));
  /** @type {(change: T) => T} */
  const rootOf = (change) => {
    const cause = change.cause === null ? undefined : byId.get(change.cause);
    return cause ? rootOf(cause) : change;
  };
  /** @type {Map<T, Incident<T>>} */
  const incidents = new Map(
    changes
      .filter((change) => rootOf(change) === change)
      .map((cause) => [cause, { cause, consequences: [] }]),
  );
  for (const change of changes) {
    if (!incidents.has(change)) incidents.get(rootOf(change))?.consequences.push(change);
  }
  return [...incidents.values()];
}

/**
 * @param {Change} change
 * @returns {Link[]}
 */
export function linksOf(change) {
  return change.links ?? (change.link ? [change.link] : []);
}

/**
 * Where to look: the node, or else the end of the cable that is on a switch.
 * @param {Change} change
 * @returns {Place | undefined}
 */
export function placeOf(change) {
  return change.node ?? linksOf(change)[0]?.b ?? change.previous_node;
}

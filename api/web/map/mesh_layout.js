// Lays out a fabric without tiers, such as a torus or a dragonfly, on a grid that keeps cables
// short. Names usually follow the wiring, so their order is tried first, at every width.

import { ASPECT, BODY_HEIGHT, around, cellFor } from "./layout.js";

/** @import { Fabric } from "./fabric.js" */
/** @import { Layout } from "./layout.js" */

const GAP = 52;
/** An order that people can predict is worth cables that are this much longer. */
const WORTH_OF_NAME_ORDER = 1.25;
const SWAPS_PER_UNIT = 1500;
const MOST_LOOKS_AT_A_CABLE = 2e7;

/** @typedef {{columns: number, cells: number[]}} Grid `cells` has each unit's place, row by row. */

/**
 * @param {Grid} grid
 * @param {number[]} neighbours
 * @param {number} cell
 */
function lengthFrom({ columns, cells }, neighbours, cell) {
  let length = 0;
  for (const other of neighbours) {
    length +=
      Math.abs((cell % columns) - (cells[other] % columns)) +
      Math.abs(Math.floor(cell / columns) - Math.floor(cells[other] / columns));
  }
  return length;
}

/**
 * @param {Grid} grid
 * @param {number[][]} graph
 */
function totalLength(grid, graph) {
  return graph.reduce((sum, each, unit) => sum + lengthFrom(grid, each, grid.cells[unit]), 0);
}

/**
 * Simulated annealing. The generator has a fixed seed, so that a link shows everyone the same map.
 * @param {number[][]} graph
 * @param {number} columns
 * @returns {Grid}
 */
function annealed(graph, columns) {
  const grid = { columns, cells: graph.map((_, unit) => unit) };
  const { cells } = grid;
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const degree = Math.max(1, graph.flat().length / graph.length);
  const swaps = Math.min(SWAPS_PER_UNIT * graph.length, MOST_LOOKS_AT_A_CABLE / 4 / degree);
  for (let swap = 0; swap < swaps; swap += 1) {
    const heat = columns * 0.7 * (1 - swap / swaps) ** 2;
    const [a, b] = [Math.floor(random() * cells.length), Math.floor(random() * cells.length)];
    const length = () =>
      lengthFrom(grid, graph[a], cells[a]) + lengthFrom(grid, graph[b], cells[b]);
    const before = length();
    [cells[a], cells[b]] = [cells[b], cells[a]];
    if (length() - before > -heat * Math.log(random())) [cells[a], cells[b]] = [cells[b], cells[a]];
  }
  return grid;
}

/**
 * @param {Fabric} fabric
 * @param {number} columns The number that would fill the window best.
 * @returns {Grid}
 */
function shortestGrid({ units }, columns) {
  const indexOf = new Map(units.map((unit, index) => [unit, index]));
  const graph = units.map((unit) =>
    unit.bundles.map(({ a, b }) => indexOf.get(a === unit ? b : a) ?? 0),
  );
  const cells = units.map((_, index) => index);
  let best = { columns, cells };
  for (
    let tried = Math.ceil(columns / 2);
    tried <= Math.min(units.length, columns * 2);
    tried += 1
  ) {
    const grid = { columns: tried, cells };
    if (totalLength(grid, graph) < totalLength(best, graph)) best = grid;
  }
  const shuffled = annealed(graph, columns);
  const shorter = totalLength(shuffled, graph) * WORTH_OF_NAME_ORDER < totalLength(best, graph);
  return shorter ? shuffled : best;
}

/**
 * @param {Fabric} fabric With at least one unit.
 * @param {Layout | null} [previous] If it has every one of these units, none of them moves.
 * @returns {Layout}
 */
export function layOutMesh(fabric, previous = null) {
  const { units, bundles } = fabric;
  const { w, pips } = cellFor(units);
  const [across, down] = [w + GAP, BODY_HEIGHT + pips + GAP];
  const kept = new Map([...(previous?.boxes ?? [])].map(([unit, box]) => [unit.id, box]));
  let places = units.flatMap((unit) => kept.get(unit.id) ?? []);
  if (places.length < units.length || previous?.tiers.length !== 0 || places[0].w !== w) {
    const { columns, cells } = shortestGrid(
      fabric,
      Math.ceil(Math.sqrt((units.length * ASPECT * down) / across)),
    );
    places = cells.map((cell) => ({
      x: (cell % columns) * across,
      y: Math.floor(cell / columns) * down,
      w,
      h: BODY_HEIGHT,
    }));
  }
  return {
    bounds: around(
      places.map((box) => ({ ...box, h: box.h + pips })),
      GAP / 2,
    ),
    boxes: new Map(units.map((unit, index) => [unit, places[index]])),
    tiers: [],
    trunks: [],
    lines: bundles,
  };
}

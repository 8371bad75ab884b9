// Where things are on the map, in units that are pixels at a scale of 1.

/** @import { Cable, Unit } from "./fabric.js" */

/** The map is laid out for a window of about this shape. */
export const ASPECT = 1.45;
export const BODY_HEIGHT = 34;
/** From one folded adapter to the next. */
export const PIP_PITCH = 12;
const PIP_MARGIN = 3;
const LETTER_WIDTH = 7.4;

/** @typedef {{x: number, y: number, w: number, h: number}} Box */

/**
 * @typedef {Box & {units: Unit[], prefix: string}} Block
 *   Switches of one tier that are wired alike, such as a pod's spines. Most names start with `prefix`.
 */

/**
 * @typedef {Box & {name: string, blocks: Block[]}} Tier
 */

/**
 * @typedef {object} Trunk All the cables between two neighbouring tiers.
 * @property {Tier} lower
 * @property {Tier} upper
 * @property {Cable[]} cables
 * @property {[Block, Block][]} bands The pairs of blocks that have cables, the lower one first.
 */

/**
 * @typedef {object} Layout
 * @property {Box} bounds
 * @property {Map<Unit, Box>} boxes Each unit's body; its adapters hang below that.
 * @property {Tier[]} tiers From the leaves up. Empty for a fabric without tiers.
 * @property {Trunk[]} trunks
 * @property {import("./fabric.js").Bundle[]} lines The bundles that no trunk stands for.
 */

/** @param {number} width */
function pipsInRow(width) {
  return Math.floor(width / PIP_PITCH);
}

/**
 * The room that each of these units gets. A rare long name is cut short, and widens nothing.
 * @param {Unit[]} units
 * @returns {{w: number, pips: number}} The width, and the height that the adapters add.
 */
export function cellFor(units) {
  const lengths = units.map((unit) => unit.name.length).sort((a, b) => a - b);
  const letters = Math.min(26, lengths[Math.floor(lengths.length * 0.85)] ?? 0);
  const ends = units.reduce((most, unit) => Math.max(most, unit.ends.length), 0);
  const wanted = Math.max(72, letters * LETTER_WIDTH + 16, Math.sqrt(ends * 2) * PIP_PITCH);
  const w = Math.ceil(wanted / PIP_PITCH) * PIP_PITCH;
  return { w, pips: ends && PIP_MARGIN + Math.ceil(ends / pipsInRow(w)) * PIP_PITCH };
}

/**
 * @param {Box} body
 * @param {number} index In the unit's `ends`.
 * @returns {Box}
 */
export function pipBox(body, index) {
  const columns = pipsInRow(body.w);
  return {
    x: body.x + (index % columns) * PIP_PITCH,
    y: body.y + body.h + PIP_MARGIN + Math.floor(index / columns) * PIP_PITCH,
    w: PIP_PITCH,
    h: PIP_PITCH,
  };
}

/**
 * @param {Box[]} boxes At least one.
 * @param {number} [margin]
 * @returns {Box}
 */
export function around(boxes, margin = 0) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, w, h } of boxes) {
    [left, top] = [Math.min(left, x), Math.min(top, y)];
    [right, bottom] = [Math.max(right, x + w), Math.max(bottom, y + h)];
  }
  return {
    x: left - margin,
    y: top - margin,
    w: right - left + 2 * margin,
    h: bottom - top + 2 * margin,
  };
}

/** @param {Box} box */
export function centre({ x, y, w, h }) {
  return { x: x + w / 2, y: y + h / 2 };
}

/**
 * @param {Box} box
 * @param {{x: number, y: number}} point
 */
export function contains(box, { x, y }) {
  return x >= box.x && x < box.x + box.w && y >= box.y && y < box.y + box.h;
}

/**
 * @param {Layout} layout
 * @param {Unit} unit
 */
export function boxOf(layout, unit) {
  const box = layout.boxes.get(unit);
  if (!box) throw new Error(`${unit.name} is not part of this layout`);
  return box;
}

/**
 * @param {Layout} layout
 * @param {{x: number, y: number}} point
 * @returns {{unit: Unit, end?: Cable} | null}
 */
export function hitTest(layout, point) {
  for (const [unit, body] of layout.boxes) {
    if (point.x < body.x || point.x >= body.x + body.w || point.y < body.y) continue;
    if (contains(body, point)) return { unit };
    const end = unit.ends.find((_, index) => contains(pipBox(body, index), point));
    if (end) return { unit, end };
  }
  return null;
}

/**
 * The unit that an arrow key leads to: a near one, and rather straight ahead than aside.
 * @param {Layout} layout
 * @param {Unit} start
 * @param {{x: number, y: number}} direction One of the four unit vectors.
 */
export function neighbourTowards(layout, start, direction) {
  const origin = centre(boxOf(layout, start));
  let best = { unit: start, cost: Infinity };
  for (const [unit, box] of layout.boxes) {
    const [dx, dy] = [centre(box).x - origin.x, centre(box).y - origin.y];
    const ahead = dx * direction.x + dy * direction.y;
    const aside = Math.abs(dx * direction.y - dy * direction.x);
    const cost = ahead + aside * (direction.x === 0 ? 0.3 : 20);
    if (ahead > 1 && cost < best.cost) best = { unit, cost };
  }
  return best.unit;
}

// Lays out a tree of leaves and spines. A small one gets a row for each tier and a line for each
// bundle. In a large one those lines would be a hairball, so switches that are wired alike form a
// block, and one band stands for all the cables between two blocks.

import { commonPrefix, count } from "../ui/words.js";
import { ASPECT, BODY_HEIGHT, around, cellFor } from "./layout.js";

/** @import { Fabric, Unit } from "./fabric.js" */
/** @import { Block, Box, Layout, Tier, Trunk } from "./layout.js" */

const GAP = 7;
const BLOCK_MARGIN = 5;
const BLOCK_GAP = 16;
const MOST_LINES = 400;
/** Up to this width, a whole row fits a window with its names still legible. */
const WIDEST_ROW = 2300;
const LEAST_TIER_GAP = 130;

/** @typedef {{groups: Unit[][], w: number, pips: number}} Level */

/**
 * @param {Unit[]} units Of one tier, in order.
 * @param {Set<Unit>} within
 * @param {Map<Unit, Unit[]>} pods Filled in: for each unit reached, the group that reaches it.
 * @returns {Unit[][]} Those of `units` that are joined by cables between units of `within`.
 */
function connectedGroups(units, within, pods) {
  /** @type {Unit[][]} */
  const groups = [];
  for (const unit of units) {
    const group = pods.get(unit) ?? [];
    if (group.length === 0) {
      groups.push(group);
      const reached = new Set([unit]);
      for (const each of reached) {
        pods.set(each, group);
        for (const { a, b } of each.bundles) {
          if (a.tier !== b.tier && within.has(a) && within.has(b)) reached.add(a).add(b);
        }
      }
    }
    group.push(unit);
  }
  return groups;
}

/**
 * Leaves and spines are grouped by pod, with a pod's spines at the same index as its leaves. Each
 * higher tier is grouped by the switches below that it serves.
 * @param {Unit[]} units
 * @returns {Level[]}
 */
function levelsOf(units) {
  const numbers = [...new Set(units.map((unit) => unit.tier ?? 1))].sort((a, b) => a - b);
  const tiers = numbers.map((tier) => units.filter((unit) => (unit.tier ?? 1) === tier));
  /** @type {Map<Unit, Unit[]>} */
  const pods = new Map();
  const leaves = connectedGroups(tiers[0], new Set(tiers.slice(0, 2).flat()), pods);
  return tiers.map((tier, index) => {
    let groups = leaves;
    if (index === 1) {
      groups = leaves.map((pod) => tier.filter((unit) => pods.get(unit) === pod));
      groups.push(tier.filter((unit) => !pods.has(unit)));
    } else if (index > 1) {
      groups = connectedGroups(tier, new Set([...tiers[index - 1], ...tier]), new Map());
    }
    return { groups, ...cellFor(tier) };
  });
}

/**
 * @param {Level} level
 * @param {number} rows
 * @returns {number[]} The width of each group.
 */
function groupWidths({ groups, w }, rows) {
  return groups.map((group) => Math.ceil(group.length / rows) * (w + GAP));
}

/** @param {number[]} widths */
function rowWidth(widths) {
  return widths.reduce((sum, width) => sum + (width && width + BLOCK_GAP), 0);
}

/**
 * The fewest rows for each level that keep it within `limit`, and the width of each group's slot.
 * @param {Level[]} levels
 * @param {number} limit
 */
function arrange(levels, limit) {
  const rows = levels.map((level) => {
    const most = Math.max(...level.groups.map((group) => group.length));
    let fewest = 1;
    while (fewest < most && rowWidth(groupWidths(level, fewest)) > limit) fewest += 1;
    return fewest;
  });
  const slots = levels.map((level, index) => groupWidths(level, rows[index]));
  if (slots.length > 1) {
    slots.fill(
      slots[1].map((width, pod) => Math.max(width, slots[0][pod] ?? 0)),
      0,
      2,
    );
  }
  const height = levels.reduce(
    (sum, level, index) => sum + rows[index] * (BODY_HEIGHT + level.pips + GAP),
    0,
  );
  return { rows, slots, height, width: Math.max(...slots.map(rowWidth)) };
}

/**
 * The arrangement that a window shows at the largest scale.
 * @param {Level[]} levels
 */
function bestArrangement(levels) {
  const inRows = arrange(levels, Infinity);
  if (inRows.width <= WIDEST_ROW) return inRows;
  const gaps = (levels.length - 1) * LEAST_TIER_GAP;
  const extent = (/** @type {typeof inRows} */ { width, height }) =>
    Math.max(width, (height + gaps) * ASPECT * 1.15);
  let best = inRows;
  for (let limit = inRows.width; limit > WIDEST_ROW / 2; limit *= 0.92) {
    const candidate = arrange(levels, limit);
    if (extent(candidate) < extent(best)) best = candidate;
  }
  return best;
}

/**
 * @param {Unit[]} units
 * @param {number} index
 * @param {number} tiers
 */
function tierName(units, index, tiers) {
  const nodes = units.filter((unit) => unit.nodes.some((node) => !node.gone));
  if (units.every((unit) => unit.director)) return count(nodes.length, "director");
  if (tiers === 1) return count(nodes.length, "switch", "switches");
  if (index === 0) return count(nodes.length, "leaf", "leaves");
  if (index === 1) return count(nodes.length, "spine");
  const role = index === tiers - 1 ? "core" : `tier-${index + 1}`;
  return count(nodes.length, `${role} switch`, `${role} switches`);
}

/**
 * Fills a slot column by column, so that neighbours in name stay together.
 * @param {Unit[]} units
 * @param {Box} slot With the height of one unit and its adapters.
 * @param {{rows: number, w: number, h: number, spread: boolean}} cell
 * @param {Map<Unit, Box>} boxes
 * @returns {Block}
 */
function placeBlock(units, slot, { rows, w: least, h, spread }, boxes) {
  const columns = Math.ceil(units.length / rows);
  const w = spread ? least : Math.max(least, Math.min(least * 1.5, slot.w / columns - GAP));
  const used = Math.ceil(units.length / columns);
  const pitch = spread ? slot.w / columns : w + GAP;
  const left = slot.x + (slot.w - (columns - 1) * pitch - w) / 2;
  const cells = units.map((unit, index) => {
    const x = left + Math.floor(index / used) * pitch;
    const y = slot.y + (index % used) * (slot.h + GAP);
    boxes.set(unit, { x, y, w, h });
    return { x, y, w, h: slot.h };
  });
  // One switch of another family, such as a management leaf, must not cost the rest their prefix.
  const names = units.map((unit) => unit.name);
  const family = names.filter((name) => name[0] === names[Math.floor(names.length / 2)][0]);
  const prefix = commonPrefix(family.length >= names.length * 0.8 ? family : names);
  return { ...around(cells, BLOCK_MARGIN), units, prefix };
}

/**
 * @param {Fabric} fabric
 * @param {Tier[]} tiers
 * @returns {Pick<Layout, "trunks" | "lines">}
 */
function joinBlocks(fabric, tiers) {
  const homes = new Map(
    tiers.flatMap((tier, level) =>
      tier.blocks.flatMap((block) => block.units.map((unit) => [unit, { level, block }])),
    ),
  );
  /** @type {Trunk[]} */
  const trunks = tiers
    .slice(1)
    .map((upper, level) => ({ lower: tiers[level], upper, cables: [], bands: [] }));
  /** @type {Map<Block, Set<Block>>} */
  const above = new Map();
  const lines = fabric.bundles.filter((bundle) => {
    const [a, b] = [homes.get(bundle.a), homes.get(bundle.b)];
    if (!a || !b || Math.abs(a.level - b.level) !== 1) return true;
    const [lower, upper] = a.level < b.level ? [a, b] : [b, a];
    const trunk = trunks[lower.level];
    trunk.cables.push(...bundle.cables.filter((cable) => !cable.gone));
    const joined = above.get(lower.block) ?? new Set();
    if (!joined.has(upper.block)) trunk.bands.push([lower.block, upper.block]);
    above.set(lower.block, joined.add(upper.block));
    return false;
  });
  return { trunks, lines };
}

/**
 * @param {Fabric} fabric With at least one unit.
 * @returns {Layout}
 */
export function layOutTiers(fabric) {
  const levels = levelsOf(fabric.units);
  const { rows, slots, width, height } = bestArrangement(levels);
  const spread = rows.every((each) => each === 1) && fabric.bundles.length <= MOST_LINES;
  // Height that the window has to spare goes to the gaps, and then to the switches.
  const spare = Math.max(0, width / ASPECT - height);
  const gaps = Math.max(1, levels.length - 1);
  const gap = Math.max(
    LEAST_TIER_GAP,
    height * 0.1,
    Math.min(spare / gaps, (width * (spread ? 0.4 : 0.14)) / gaps ** 0.5),
  );
  const allRows = rows.reduce((sum, each) => sum + each);
  const h = BODY_HEIGHT + Math.max(0, Math.min((spare - gap * gaps) / allRows, width / 130));

  /** @type {Map<Unit, Box>} */
  const boxes = new Map();
  let bottom = 0;
  const tiers = levels.map(({ groups, w, pips }, level) => {
    const y = bottom - rows[level] * (h + pips + GAP);
    bottom = y - gap;
    const stretch = width / rowWidth(slots[level]);
    let x = 0;
    const blocks = groups.flatMap((units, index) => {
      const slot = { x, y, w: rowWidth([slots[level][index]]) * stretch, h: h + pips };
      x += slot.w;
      const cell = { rows: rows[level], w, h, spread };
      const inner = { ...slot, x: slot.x + BLOCK_GAP / 2, w: slot.w - BLOCK_GAP };
      return units.length > 0 ? [placeBlock(units, inner, cell, boxes)] : [];
    });
    return { ...around(blocks), name: tierName(groups.flat(), level, levels.length), blocks };
  });
  const joints = spread ? { trunks: [], lines: fabric.bundles } : joinBlocks(fabric, tiers);
  return { bounds: around(tiers), boxes, tiers, ...joints };
}

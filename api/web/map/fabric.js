// The fabric as the map shows it: a director is one unit, parallel cables are one bundle, and
// adapters are folded under the unit that they are plugged into.

import { naturally } from "../ui/words.js";

/** @import { MapDocument, MapNode, SnapshotHead } from "../data/types.js" */

/**
 * @typedef {MapNode & {gone: boolean, seenIn: number, cables: Cable[], unit: Unit | null}} FabricNode
 *   `gone` is set on what only an earlier snapshot has, and `seenIn` is the id of one that has it.
 *   `unit` is null if it is folded.
 */

/**
 * @typedef {object} Cable If it has an adapter, that is end `b`.
 * @property {FabricNode} a
 * @property {number} aPort
 * @property {FabricNode} b
 * @property {number} bPort
 * @property {number | null} gbps
 * @property {boolean} unknown
 * @property {boolean} gone
 * @property {Bundle | null} bundle
 */

/**
 * @typedef {object} Unit A switch, a director, or an adapter that no switch leads to.
 * @property {string} id A NODE: the GUID, or the director's name.
 * @property {string} name
 * @property {boolean} director
 * @property {number | null} tier
 * @property {FabricNode[]} nodes
 * @property {Cable[]} ends Those to the adapters folded under it, in order of port.
 * @property {Bundle[]} bundles
 */

/** @typedef {{a: Unit, b: Unit, cables: Cable[]}} Bundle */

/**
 * @typedef {object} Fabric
 * @property {SnapshotHead} snapshot
 * @property {SnapshotHead | null} earlier What it is compared with.
 * @property {boolean} tiered
 * @property {Map<string, FabricNode>} nodes By GUID.
 * @property {Map<string, FabricNode[]>} hosts By name in lower case.
 * @property {Unit[]} units In natural order of name.
 * @property {Bundle[]} bundles
 * @property {Cable[]} cables
 */

/**
 * @param {FabricNode} node
 * @param {number | null} port Null for all of them.
 */
export function cablesAt(node, port) {
  return node.cables.filter(
    (cable) =>
      !port ||
      (cable.a === node && cable.aPort === port) ||
      (cable.b === node && cable.bPort === port),
  );
}

/**
 * @param {Cable[]} cables
 * @returns {number | null} Null if any rate is not known.
 */
export function totalGbps(cables) {
  if (cables.some((cable) => cable.gbps === null)) return null;
  return cables.reduce((sum, cable) => sum + (cable.gbps ?? 0), 0);
}

/**
 * Adds what `fabric` does not have yet.
 * @param {Fabric} fabric
 * @param {MapDocument} map
 * @param {boolean} gone
 */
function addSnapshot(fabric, map, gone) {
  const nodes = map.nodes.map((each) => {
    const node = fabric.nodes.get(each.guid) ?? {
      ...each,
      gone,
      seenIn: map.snapshot.id,
      cables: [],
      unit: null,
    };
    fabric.nodes.set(node.guid, node);
    return node;
  });
  for (const [first, firstPort, second, secondPort, gbps, presence] of map.links) {
    const turn = nodes[first].type !== "switch";
    const a = nodes[turn ? second : first];
    const b = nodes[turn ? first : second];
    const aPort = turn ? secondPort : firstPort;
    const bPort = turn ? firstPort : secondPort;
    if (gone && cablesAt(b, bPort).some((cable) => cablesAt(a, aPort).includes(cable))) continue;
    const cable = { a, aPort, b, bPort, gbps, unknown: presence === "unknown", gone, bundle: null };
    fabric.cables.push(cable);
    a.cables.push(cable);
    if (b !== a) b.cables.push(cable);
  }
}

/** @param {Fabric} fabric */
function makeUnits(fabric) {
  /** @type {Map<string, Unit>} */
  const units = new Map();
  for (const node of fabric.nodes.values()) {
    if (node.type !== "switch" && node.cables.some(({ a }) => a.type === "switch")) continue;
    const id = node.chassis ?? node.guid;
    const unit = units.get(id) ?? {
      id,
      name: node.chassis ?? node.name,
      director: node.chassis !== null,
      tier: node.tier,
      nodes: [],
      ends: [],
      bundles: [],
    };
    units.set(id, unit);
    unit.nodes.push(node);
    if (node.tier !== null) unit.tier = Math.min(node.tier, unit.tier ?? node.tier);
    node.unit = unit;
  }
  fabric.units = [...units.values()].sort((x, y) => naturally(x.name, y.name));
}

/**
 * After a swap or a replacement the port is in use again, and nothing is missing from it.
 * @param {Cable} cable
 */
function isSuperseded({ a, aPort, b, gone }) {
  return gone && cablesAt(a, aPort).some((now) => !now.gone && (!b.gone || now.b.name === b.name));
}

/** @param {Fabric} fabric */
function foldCables(fabric) {
  for (const cable of fabric.cables) {
    const a = cable.a.unit;
    const b = cable.b.unit;
    if (a && !b && !isSuperseded(cable)) a.ends.push(cable);
    if (!a || !b || a === b) continue;
    cable.bundle = a.bundles.find((bundle) => bundle.a === b || bundle.b === b) ?? null;
    if (!cable.bundle) {
      cable.bundle = { a, b, cables: [] };
      for (const list of [fabric.bundles, a.bundles, b.bundles]) list.push(cable.bundle);
    }
    cable.bundle.cables.push(cable);
  }
  for (const { ends } of fabric.units) {
    ends.sort((x, y) => (x.a === y.a ? x.aPort - y.aPort : naturally(x.a.name, y.a.name)));
  }
}

/**
 * @param {MapDocument} map
 * @param {MapDocument | null} [earlier] What has left since then is kept, as `gone`.
 * @param {MapDocument[]} [missed] Parts of earlier maps, to be shown as `gone` too.
 * @returns {Fabric}
 */
export function buildFabric(map, earlier = null, missed = []) {
  /** @type {Fabric} */
  const fabric = {
    snapshot: map.snapshot,
    earlier: earlier?.snapshot ?? null,
    tiered: map.tiered,
    nodes: new Map(),
    hosts: new Map(),
    units: [],
    bundles: [],
    cables: [],
  };
  addSnapshot(fabric, map, false);
  for (const each of earlier ? [earlier, ...missed] : missed) addSnapshot(fabric, each, true);
  makeUnits(fabric);
  foldCables(fabric);
  for (const node of fabric.nodes.values()) {
    if (node.host === null) continue;
    const key = node.host.toLowerCase();
    fabric.hosts.set(key, [...(fabric.hosts.get(key) ?? []), node]);
  }
  return fabric;
}

/**
 * The nodes that a GUID, a host's name or a director's name stands for. Other names are left to
 * the daemon, except that of a node which has gone and so is not in its snapshot.
 * @param {Fabric} fabric
 * @param {string} text
 * @returns {{kind: "node" | "host" | "director", nodes: FabricNode[]} | null}
 */
export function lookUp(fabric, text) {
  const key = text.toLowerCase();
  const node = fabric.nodes.get(key);
  if (node) return { kind: "node", nodes: [node] };
  const adapters = fabric.hosts.get(key);
  if (adapters) return { kind: "host", nodes: adapters };
  const director = fabric.units.find((unit) => unit.director && unit.name.toLowerCase() === key);
  if (director) return { kind: "director", nodes: director.nodes };
  const named = [...fabric.nodes.values()].filter(({ name }) => name.toLowerCase() === key);
  return named.length === 1 && named[0].gone ? { kind: "node", nodes: named } : null;
}

/**
 * The part of a map with some switches, their cables, and what those lead to.
 * @param {MapDocument} map
 * @param {string[]} guids
 * @returns {MapDocument}
 */
export function surroundings(map, guids) {
  const wanted = (/** @type {number} */ index) => guids.includes(map.nodes[index].guid);
  const links = map.links.filter(([a, , b]) => wanted(a) || wanted(b));
  const kept = [...new Set(links.flatMap(([a, , b]) => [a, b]))];
  return {
    ...map,
    nodes: kept.map((index) => map.nodes[index]),
    links: links.map(([a, aPort, b, ...rest]) => [
      kept.indexOf(a),
      aPort,
      kept.indexOf(b),
      ...rest,
    ]),
  };
}

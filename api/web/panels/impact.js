// What would be cut off if some switches or cables failed.

import { ApiError, tryGet } from "../data/client.js";
import { lookUp } from "../map/fabric.js";
import { currentRoute, href } from "../route.js";
import { h } from "../ui/dom.js";
import { markIcon } from "../ui/marks.js";
import { callout, copyButton, failure, placeLink, row, section, table } from "../ui/parts.js";
import { count, gbps } from "../ui/words.js";
import { nodeField, panelHeader, routeForm } from "./frame.js";

/** @import { FullNode, Impact } from "../data/types.js" */
/** @import { PanelContext } from "./frame.js" */

/** @type {import("../map/map_view.js").Legend} */
export const IMPACT_LEGEND = {
  removed: "fails",
  critical: "host cut off",
  warning: "loses adapters or uplinks",
};

/**
 * @param {PanelContext} context
 * @param {string} text A NODE[:PORT].
 */
async function failedThings({ scene: { fabric }, overlay }, text) {
  const group = lookUp(fabric, text);
  if (group) return group.nodes.flatMap(({ guid }) => overlay.thingsAt({ node_guid: guid }));
  /** @type {FullNode | ApiError} */
  const node = await tryGet(`nodes/${encodeURIComponent(text)}`, { at: fabric.snapshot.id });
  return node instanceof ApiError
    ? []
    : overlay.thingsAt({ node_guid: node.guid, port: node.selection?.port });
}

/**
 * @param {PanelContext} context
 * @param {Impact} impact
 */
async function markImpact(context, impact) {
  const { route, overlay } = context;
  const failed = (await Promise.all(route.fail.map((text) => failedThings(context, text)))).flat();
  const isolated = new Set(impact.isolated_hosts);
  for (const adapter of impact.lost_adapters) {
    overlay.mark(
      overlay.thingsAt(adapter),
      isolated.has(adapter.host ?? "") ? "critical" : "warning",
    );
  }
  for (const leaf of impact.leaves) overlay.mark(overlay.thingsAt(leaf), "warning");
  for (const thing of failed) overlay.marks.set(thing, "removed");
}

/**
 * @param {import("../ui/marks.js").Mark} mark
 * @param {string} title
 * @param {string} hostlist
 */
function hostSection(mark, title, hostlist) {
  return (
    hostlist !== "" &&
    section(
      [markIcon(mark), title],
      h(
        "div",
        { class: "hostlist" },
        h("code", {}, hostlist),
        copyButton("Copy", () => hostlist),
      ),
    )
  );
}

/**
 * @param {string} label
 * @param {string} action
 * @param {(earlier: string[]) => string[]} kept The failures that stay beside the one typed.
 */
function failForm(label, action, kept) {
  return routeForm(nodeField("fail", label, "", "switch or switch:port"), action, (value) =>
    href({ fail: [...kept(currentRoute().fail), value("fail")] }),
  );
}

/** @param {PanelContext} context */
export async function impactPanel(context) {
  const { route, scene } = context;
  const closed = href({ fail: [] });
  /** @type {Impact | ApiError} */
  const impact = await tryGet("impact", { fail: route.fail, at: scene.fabric.snapshot.id });
  // The legend is of the failure, so the marks of today's findings would be misread.
  context.overlay.marks.clear();
  if (impact instanceof ApiError) {
    return [
      panelHeader("If this fails", route.fail.join(", "), closed),
      failure("Cannot tell", impact),
      failForm(`Instead of ${route.fail.at(-1)}`, "Try", (earlier) => earlier.slice(0, -1)),
    ];
  }
  await markImpact(context, impact);
  const { isolated_hosts: isolated, degraded_hosts: degraded, leaves } = impact;
  return [
    panelHeader(
      route.fail.length > 1 ? "If these fail" : "If this fails",
      impact.failed.join(", "),
      closed,
    ),
    !impact.complete &&
      callout("unknown", "Part of the fabric is unknown, so the loss may be greater."),
    isolated.length === 0 && callout("ok", "No host would be cut off."),
    hostSection("critical", `${count(isolated.length, "host")} cut off`, impact.hostlist),
    hostSection(
      "warning",
      `${count(degraded.length, "host")} with fewer adapters`,
      impact.degraded_hostlist,
    ),
    leaves.length > 0 &&
      section(
        [markIcon("warning"), `${count(leaves.length, "leaf", "leaves")} with fewer uplinks`],
        table(
          ["Leaf", "Uplinks lost", "Rate lost"],
          leaves.map((leaf) =>
            row(
              placeLink({ ...leaf, port: null }),
              `${leaf.uplinks_lost} of ${leaf.uplinks}`,
              gbps(leaf.uplink_gbps_lost),
            ),
          ),
        ),
      ),
    failForm("And also", "Add", (earlier) => earlier),
  ];
}

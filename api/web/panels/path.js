// The way from one host to another, hop by hop.

import { ApiError, tryGet } from "../data/client.js";
import { subjectHref } from "../route.js";
import { h } from "../ui/dom.js";
import { markIcon } from "../ui/marks.js";
import { callout, facts, failure, placeLink, quiet, section } from "../ui/parts.js";
import { UNKNOWN, count, gbps, sentence, widthAndSpeed } from "../ui/words.js";
import { nodeField, panelHeader, routeForm } from "./frame.js";

/** @import { Hop, Path } from "../data/types.js" */

/** @type {{key: string, path: Path} | null} */
let traced = null;

/**
 * Tracing sends packets into the fabric, so an open page does it again only for a new snapshot.
 * @param {string} from
 * @param {string} to
 * @param {number | undefined} latest
 * @returns {Promise<Path | ApiError>}
 */
async function trace(from, to, latest) {
  const key = JSON.stringify([from, to, latest]);
  if (traced?.key === key) return traced.path;
  /** @type {Path | ApiError} */
  const path = await tryGet("path", { from, to });
  if (!(path instanceof ApiError)) traced = { key, path };
  return path;
}

/**
 * @param {Path} path
 * @returns {Hop | undefined} Nothing if no hop is slower than another.
 */
function limitingHop({ hops, bottleneck }) {
  if (hops.every((hop) => hop.rate_gbps === bottleneck?.rate_gbps)) return undefined;
  return hops.find(
    ({ a }) => a.node_guid === bottleneck?.a.node_guid && a.port === bottleneck.a.port,
  );
}

/** @param {Path} path */
function hopList(path) {
  const limiting = limitingHop(path);
  const stop = (/** @type {import("../data/types.js").Place} */ place) =>
    h("li", { class: "stop" }, placeLink({ ...place, port: null }));
  return h(
    "ol",
    { class: "hops" },
    stop(path.from),
    path.hops.flatMap((hop) => [
      h(
        "li",
        { class: "hop" },
        `port ${hop.a.port} to ${hop.b.port} · ${widthAndSpeed(hop)} · ${gbps(hop.rate_gbps)}`,
        hop === limiting && h("strong", {}, markIcon("warning"), "limits the path"),
        Boolean(hop.recent_errors) &&
          h("strong", {}, markIcon("warning"), count(hop.recent_errors ?? 0, "recent error")),
      ),
      stop(hop.b),
    ]),
  );
}

/** @param {Path} path */
function pathReport(path) {
  const { sa, problem } = path;
  const mtu = (/** @type {number | null} */ bytes) => `MTU ${bytes ?? UNKNOWN}`;
  return [
    problem && callout("critical", sentence(problem.text)),
    facts([
      ["Links allow", !problem && `${gbps(path.rate_gbps)}, ${mtu(path.mtu_bytes)}`],
      [
        "The SA says",
        sa
          ? `${gbps(sa.rate_gbps)}, ${mtu(sa.mtu_bytes)}, SL ${sa.sl}, P_Key ${sa.pkey}`
          : path.sa_error,
      ],
    ]),
    section(count(path.hops.length, "hop"), hopList(path)),
    ...path.notes.map((note) => quiet(note)),
  ];
}

/** @param {import("./frame.js").PanelContext} context */
export async function pathPanel({ route: { src, dst }, scene, overlay, status }) {
  const form = routeForm(
    [nodeField("src", "From", src ?? ""), nodeField("dst", "To", dst ?? "")],
    "Trace",
    (value) => subjectHref({ src: value("src"), dst: value("dst") }),
  );
  if (src === null || dst === null) return [panelHeader("Path", "Between which hosts?"), form];

  const path = await trace(
    src,
    dst,
    scene.at === null ? scene.fabric.snapshot.id : status?.snapshot?.id,
  );
  if (path instanceof ApiError)
    return [panelHeader("Path", `${src} to ${dst}`), form, failure("Cannot trace it", path)];
  const limiting = limitingHop(path);
  overlay.select(path.hops.flatMap((hop) => overlay.thingsOfLink(hop)));
  if (limiting) overlay.mark(overlay.thingsOfLink(limiting), "warning");
  if (path.problem) overlay.mark(overlay.thingsAt(path.problem.at), "critical");
  return [
    panelHeader("Path", `${path.from.name} to ${path.to?.name ?? dst}`),
    form,
    scene.at !== null && callout("info", "Routes are not kept in history: this is the path now."),
    ...pathReport(path),
  ];
}

// Whether what the page shows can be trusted to be current, and the notices that say why not.

import { byId, h, render } from "../ui/dom.js";
import { markIcon } from "../ui/marks.js";
import { duration, sentence, shortTime } from "../ui/words.js";

/** @import { Status } from "../data/types.js" */
/** @import { Mark } from "../ui/marks.js" */

/** Data is stale once this many sweeps are overdue, though never within the grace. */
const MISSED_SWEEPS = 3;
const GRACE_SECONDS = 30;

/** @typedef {{mark: Mark, label: string, notice?: string}} Health */

/**
 * @param {Status | null} status The last that arrived.
 * @param {Error | null} failure Set if a later request for it failed.
 * @returns {Health}
 */
export function healthOf(status, failure) {
  if (failure) {
    const notice = status
      ? `${sentence(failure.message)} This is how things stood at ` +
        `${shortTime(status.time)}; the page keeps trying.`
      : undefined;
    return { mark: "critical", label: "Disconnected", notice };
  }
  if (!status) return { mark: "info", label: "Connecting" };
  if (status.offline) return { mark: "info", label: "Offline: history only" };
  const { data_age_seconds: age, interval_seconds: interval, sweep_error: error } = status;
  const confirmed = age === null ? "" : ` The fabric was last seen ${duration(age)} ago.`;
  if (error) {
    const notice = `The last sweep failed: ${error.message.replace(/\.$/, "")}.${confirmed}`;
    return { mark: "critical", label: "Sweeps are failing", notice };
  }
  if (status.storage.write_error) {
    const notice = `Changes are not being stored: ${status.storage.write_error}.${confirmed}`;
    return { mark: "critical", label: "Not recording", notice };
  }
  if (age === null) return { mark: "info", label: "First sweep" };
  if (age > Math.max(GRACE_SECONDS, MISSED_SWEEPS * (interval ?? Infinity))) {
    return { mark: "warning", label: "Stale", notice: `This may be out of date.${confirmed}` };
  }
  return { mark: "ok", label: `Swept ${duration(age)} ago` };
}

/**
 * @param {Status | null} status
 * @param {Error | null} failure
 */
export function showHealth(status, failure) {
  const { mark, label, notice } = healthOf(status, failure);
  const pill = byId("health", HTMLElement);
  render(pill, markIcon(mark), label);
  pill.title = [status && `ibatlas ${status.version}`, ...(status?.notes ?? [])]
    .filter(Boolean)
    .join("\n");
  byId("simulated", HTMLElement).hidden = !status?.simulated;
  render(byId("notice", HTMLElement), notice && h("p", { class: mark }, markIcon(mark), notice));
}

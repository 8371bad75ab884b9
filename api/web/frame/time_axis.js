// The arithmetic of the timeline. Times are in milliseconds since the epoch.

import { dateAndTime } from "../ui/words.js";

/** @import { Coverage } from "../data/types.js" */

/** @typedef {{from: number, to: number}} Span */

const [SECOND, MINUTE, HOUR, DAY] = [1e3, 60e3, 3600e3, 86400e3];
const TICK_STEPS = [
  ...[1, 5, 15, 30].flatMap((each) => [each * SECOND, each * MINUTE]),
  ...[1, 3, 6, 12].map((each) => each * HOUR),
  ...[1, 2, 7, 30, 90, 365].map((each) => each * DAY),
].sort((a, b) => a - b);

/**
 * The parts of `window` in which nobody was watching the fabric.
 * @param {Coverage[]} coverage
 * @param {Span} window
 * @param {boolean} watching Whether the newest stretch goes on, with its next sweep yet to come.
 * @returns {Span[]}
 */
export function gapsIn(coverage, window, watching) {
  const stretches = coverage
    .map(({ from, to }) => ({ from: Date.parse(from), to: Date.parse(to) }))
    .sort((a, b) => a.from - b.from);
  return stretches
    .map((stretch, index) => ({
      from: Math.max(stretch.to, window.from),
      to: Math.min(stretches[index + 1]?.from ?? (watching ? stretch.to : window.to), window.to),
    }))
    .filter((gap) => gap.from < gap.to);
}

/**
 * Round times in the browser's zone.
 * @param {Span} window
 * @param {number} most
 * @returns {{time: number, label: string}[]}
 */
export function ticksIn({ from, to }, most) {
  const step = TICK_STEPS.find((each) => (to - from) / each <= most) ?? 3650 * DAY;
  const zone = new Date(to).getTimezoneOffset() * MINUTE;
  const ticks = [];
  for (let time = Math.ceil((from - zone) / step) * step + zone; time <= to; time += step) {
    const [date, clock] = dateAndTime(time).split(" ");
    const dated = step >= DAY || clock === "00:00:00";
    ticks.push({ time, label: dated ? date : clock.slice(0, step < MINUTE ? 8 : 5) });
  }
  return ticks;
}

/**
 * @param {Span} history All that is known.
 * @param {number | null} length How much of it to show; null for all.
 * @param {number} around A time that must be in view.
 * @returns {Span}
 */
export function windowOf(history, length, around) {
  const shown = Math.max(SECOND, Math.min(length ?? Infinity, history.to - history.from));
  // Whole pages, so that the axis stands still while one steps through it.
  const pagesBack = Math.floor(Math.max(0, history.to - around - 1) / shown);
  const to = history.to - pagesBack * shown;
  return { from: to - shown, to };
}

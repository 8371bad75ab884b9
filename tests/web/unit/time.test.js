import assert from "node:assert/strict";
import { test } from "node:test";
import { incidentsOf } from "../../../api/web/data/incidents.js";
import { eventDetector } from "../../../api/web/data/stream.js";
import { gapsIn, ticksIn, windowOf } from "../../../api/web/frame/time_axis.js";

process.env.TZ = "Asia/Kolkata"; // Half an hour off, which shows up mistakes in rounding.

const HOUR = 3600e3;

/** @type {(from: number, to: number) => import("../../../api/web/data/types.js").Coverage} */
const stretch = (from, to) => ({
  from: new Date(from).toISOString(),
  to: new Date(to).toISOString(),
  source: "sweep",
});

test("gaps lie between the stretches, and after the last once sweeps have stopped", () => {
  const coverage = [stretch(50, 60), stretch(0, 10), stretch(20, 30)];
  const window = { from: 15, to: 100 };

  assert.deepEqual(gapsIn(coverage, window, true), [
    { from: 15, to: 20 },
    { from: 30, to: 50 },
  ]);
  assert.deepEqual(gapsIn(coverage, window, false).at(-1), { from: 60, to: 100 });
});

test("ticks are at round local times, and midnight gives the date", () => {
  const from = Date.parse("2025-03-03T22:10:00+05:30");

  assert.deepEqual(
    ticksIn({ from, to: from + 4 * HOUR }, 5).map((tick) => tick.label),
    ["23:00", "2025-03-04", "01:00", "02:00"],
  );
});

test("the window holds the snapshot that is shown", () => {
  const history = { from: 0, to: 10 * HOUR };

  assert.deepEqual(windowOf(history, null, 0), history);
  assert.deepEqual(windowOf(history, HOUR, 10 * HOUR), { from: 9 * HOUR, to: 10 * HOUR });
  assert.deepEqual(windowOf(history, HOUR, 2.5 * HOUR), { from: 2 * HOUR, to: 3 * HOUR });
});

test("an event is noticed once, wherever the stream is cut", () => {
  const stream = 'id: 6\n\n: data: a comment\n\nid: 7\ndata: {"id":7}\n\n';
  for (let cut = 0; cut <= stream.length; cut += 1) {
    const completesEvent = eventDetector();
    const seen = [stream.slice(0, cut), stream.slice(cut)].filter(completesEvent);
    assert.equal(seen.length, 1, `cut at ${cut}`);
  }
});

test("a change belongs to the cause of its cause, and stands alone if that is not there", () => {
  const changes = [
    [3, 2],
    [2, 1],
    [1, null],
    [9, 8],
  ].map(([id, cause]) => ({ id: id ?? 0, cause, kind: "", text: "" }));

  assert.deepEqual(
    incidentsOf(changes).map(({ cause, consequences }) => [
      cause.id,
      consequences.map(({ id }) => id),
    ]),
    [
      [1, [3, 2]],
      [9, []],
    ],
  );
});

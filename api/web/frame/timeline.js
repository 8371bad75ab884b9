// The timeline: snapshots as ticks, gaps where nobody was watching, and a handle for each of the
// one or two snapshots that are shown.

import { ApiError, get } from "../data/client.js";
import { currentRoute, go, href } from "../route.js";
import { byId, h, render, svg } from "../ui/dom.js";
import { count, dateAndTime, duration, sentence, shortTime } from "../ui/words.js";
import { healthOf } from "./health.js";
import { gapsIn, ticksIn, windowOf } from "./time_axis.js";

/** @import { Coverage, List, Snapshot, SnapshotHead, Status } from "../data/types.js" */
/** @import { Span } from "./time_axis.js" */

/** On each side of the snapshot shown. Stepping to the edge loads further ones. */
const SNAPSHOTS_READ = 1000;
const INSET = 14;
const [BAR_TOP, BAR_HEIGHT] = [4, 26];
const DRAG_PIXELS = 5;

/** @type {Record<string, number | undefined>} */
const KEY_STEPS = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -10,
  PageUp: 10,
  Home: -Infinity,
  End: Infinity,
};

/** @typedef {"at" | "from"} Handle */

/**
 * @typedef {object} Past
 * @property {Snapshot[]} snapshots Oldest first, and never empty.
 * @property {boolean} reachesNow
 * @property {Coverage[]} coverage
 * @property {string[]} baselines
 */

/**
 * @param {SnapshotHead | null} around Null for the newest.
 * @returns {Promise<Past>}
 */
async function loadPast(around) {
  const limit = SNAPSHOTS_READ;
  /** @type {[List<Snapshot>, List<Snapshot> | null, List<{name: string}>]} */
  const [earlier, later, baselines] = await Promise.all([
    get("snapshots", { until: around?.id, order: "newest", limit }),
    around && get("snapshots", { since: around.id, limit }),
    get("baselines"),
  ]);
  const snapshots = [
    ...earlier.items.reverse(),
    ...(later?.items.filter(({ id }) => id !== around?.id) ?? []),
  ];
  /** @type {List<Coverage>} */
  const coverage = await get("coverage", { since: snapshots[0].time, limit: 10_000 });
  return {
    snapshots,
    reachesNow: !later?.next,
    coverage: coverage.items,
    baselines: baselines.items.map(({ name }) => name),
  };
}

/**
 * @param {Snapshot[]} snapshots
 * @param {SnapshotHead} at
 * @returns {string} Its own id if it is the first.
 */
function idBefore(snapshots, at) {
  return String((snapshots[snapshots.findIndex(({ id }) => id === at.id) - 1] ?? at).id);
}

export class Timeline {
  #track = byId("track", HTMLElement);
  #length = byId("time-length", HTMLSelectElement);
  #compare = byId("compare", HTMLSelectElement);
  #handles = { at: byId("handle-at", HTMLElement), from: byId("handle-from", HTMLElement) };
  /** @type {{past: Past, status: Status, at: SnapshotHead, from: SnapshotHead | null} | null} */
  #shown = null;
  /** @type {Span} */
  #window = { from: 0, to: 1 };
  /** @type {{x: number, handle: Handle | null, start: Snapshot} | null} */
  #drag = null;

  constructor() {
    byId("earlier", HTMLElement).addEventListener("click", () => this.step(-1));
    byId("later", HTMLElement).addEventListener("click", () => this.step(1));
    this.#length.addEventListener("change", () => this.#draw());
    this.#compare.addEventListener("change", () => this.#compareWith(this.#compare.value));
    for (const handle of /** @type {Handle[]} */ (["at", "from"])) {
      this.#handles[handle].addEventListener("keydown", (event) => {
        const steps = KEY_STEPS[event.key];
        if (!steps || event.altKey) return;
        event.preventDefault();
        this.step(steps, handle);
      });
    }
    this.#track.addEventListener("pointerdown", (event) => this.#press(event));
    this.#track.addEventListener("pointermove", (event) => this.#follow(event));
    this.#track.addEventListener("pointerup", (event) => this.#release(event));
    this.#track.addEventListener("pointercancel", () => {
      this.#drag = null;
    });
    new ResizeObserver(() => this.#draw()).observe(this.#track);
  }

  /**
   * @param {import("../data/scene.js").Scene} scene
   * @param {Status} status
   * @param {boolean} refresh Whether history may have grown.
   * @param {() => boolean} isCurrent
   */
  async show({ at: ref, fabric: { snapshot: at, earlier: from } }, status, refresh, isCurrent) {
    let past = this.#shown?.past;
    const index = past?.snapshots.findIndex(({ id }) => id === at.id) ?? -1;
    if (
      !past ||
      refresh ||
      index < 1 ||
      (!past.reachesNow && index === past.snapshots.length - 1)
    ) {
      past = await loadPast(ref === null ? null : at);
    }
    if (!isCurrent()) return;
    this.#shown = { past, status, at, from };
    byId("timeline", HTMLElement).inert = false;
    this.#showControls(past, at, from);
    this.#draw();
  }

  /**
   * The view above is worth having without its timeline, and the next refresh tries again.
   * @param {unknown} error
   */
  showFailure(error) {
    if (!(error instanceof ApiError)) throw error;
    byId("timeline", HTMLElement).inert = false;
    render(byId("moment", HTMLElement), `Cannot read the history. ${sentence(error.message)}`);
  }

  /**
   * @param {number} steps Negative to go back.
   * @param {Handle} [handle]
   */
  step(steps, handle = "at") {
    if (!this.#shown) return;
    const { snapshots } = this.#shown.past;
    // The address is ahead of what is shown while a key is held down.
    const asked = snapshots.findIndex(({ id }) => String(id) === currentRoute()[handle]);
    const index =
      asked >= 0 ? asked : snapshots.findIndex(({ id }) => id === this.#shown?.[handle]?.id);
    const next = snapshots[Math.max(0, Math.min(snapshots.length - 1, index + steps))];
    go(href({ [handle]: String(next.id) }), { replace: asked >= 0 });
  }

  /** @param {string} choice */
  #compareWith(choice) {
    if (!this.#shown) return;
    const { past, at } = this.#shown;
    const from = choice === "previous" ? idBefore(past.snapshots, at) : choice;
    go(href({ view: "map", from }));
  }

  /**
   * @param {Past} past
   * @param {SnapshotHead} at
   * @param {SnapshotHead | null} from
   */
  #showControls({ snapshots, baselines }, at, from) {
    const route = currentRoute();
    const live = byId("live", HTMLAnchorElement);
    live.href = href({ at: null });
    live.ariaCurrent = String(route.at === null);
    byId("earlier", HTMLElement).ariaDisabled = String(at.id === snapshots[0].id);
    byId("later", HTMLElement).ariaDisabled = String(at.id === snapshots.at(-1)?.id);
    render(
      byId("moment", HTMLElement),
      from && `${shortTime(from.time)} → `,
      route.at === null ? "now" : shortTime(at.time),
    );

    const choices = new Map([
      ["", "nothing"],
      ["previous", "the snapshot before"],
      ["1h", "an hour ago"],
      ["24h", "a day ago"],
      ["7d", "a week ago"],
    ]);
    for (const name of baselines) choices.set(name, `baseline ${name}`);
    const asked = route.from === "previous" ? String(from?.id) : (route.from ?? "");
    // The choice must stay where it was made, or arrow keys could not pass it.
    const chosen = asked === idBefore(snapshots, at) ? "previous" : asked;
    if (!choices.has(chosen)) choices.set(chosen, `snapshot ${from?.id}`);
    render(
      this.#compare,
      [...choices].map(([value, label]) => h("option", { value }, label)),
    );
    this.#compare.value = chosen;
  }

  /** @param {number | string} time */
  #x(time) {
    const { from, to } = this.#window;
    const share = (new Date(time).getTime() - from) / (to - from);
    return INSET + Math.max(0, Math.min(1, share)) * (this.#track.clientWidth - 2 * INSET);
  }

  /**
   * @param {Span} span
   * @param {string} kind
   * @param {string} [title]
   */
  #bar({ from, to }, kind, title) {
    const width = Math.max(3, this.#x(to) - this.#x(from));
    return svg(
      "rect",
      { class: kind, x: this.#x(from), y: BAR_TOP, width, height: BAR_HEIGHT },
      title && svg("title", {}, title),
    );
  }

  /** @param {Snapshot[]} snapshots */
  #inWindow(snapshots) {
    const { from, to } = this.#window;
    return snapshots.filter(({ time }) => Date.parse(time) >= from && Date.parse(time) <= to);
  }

  #draw() {
    if (!this.#shown) return;
    const {
      past: { snapshots, coverage, reachesNow },
      status,
      at,
      from,
    } = this.#shown;
    const newest = Date.parse(snapshots[snapshots.length - 1].time);
    const end = reachesNow && !status.offline ? Math.max(newest, Date.parse(status.time)) : newest;
    const live = currentRoute().at === null;
    // The axis must not creep away under a drag.
    if (!this.#drag) {
      this.#window = windowOf(
        { from: Date.parse(snapshots[0].time), to: end },
        Number(this.#length.value) * 1000 || null,
        live ? end : Date.parse(at.time),
      );
    }
    const base = BAR_TOP + BAR_HEIGHT;
    const width = this.#track.clientWidth;
    const stems = this.#inWindow(snapshots).map(
      ({ time, changes }) =>
        `M${Math.round(this.#x(time))} ${base}v-${Math.min(BAR_HEIGHT - 3, 8 + 2.5 * Math.log2(1 + changes)).toFixed(1)}`,
    );
    const gaps = gapsIn(coverage, this.#window, healthOf(status, null).mark === "ok");
    const shownAt = live ? end : Date.parse(at.time);
    const compared = from && [Date.parse(from.time), shownAt].sort((a, b) => a - b);
    byId("axis", SVGGElement).replaceChildren(
      this.#bar(this.#window, "watched"),
      ...gaps.map((gap) =>
        this.#bar(
          gap,
          "gap",
          `Not watched for ${duration((gap.to - gap.from) / 1000)}, ` +
            `from ${dateAndTime(gap.from)} to ${dateAndTime(gap.to)}`,
        ),
      ),
      ...(compared ? [this.#bar({ from: compared[0], to: compared[1] }, "compared")] : []),
      svg("path", { class: "snapshots", d: stems.join("") }),
      ...ticksIn(this.#window, width / 130)
        .filter(({ time }) => this.#x(time) > 36 && this.#x(time) < width - 36)
        .map(({ time, label }) => svg("text", { x: this.#x(time), y: base + 14 }, label)),
    );
    byId("gap-key", HTMLElement).hidden = gaps.length === 0;
    this.#placeHandle("at", at, shownAt);
    this.#placeHandle("from", from, Date.parse(from?.time ?? at.time));
  }

  /**
   * @param {Handle} name
   * @param {SnapshotHead | null} snapshot
   * @param {number} time
   */
  #placeHandle(name, snapshot, time) {
    const handle = this.#handles[name];
    const snapshots = this.#shown?.past.snapshots ?? [];
    handle.hidden = snapshot === null;
    if (!snapshot) return;
    handle.style.left = `${this.#x(time)}px`;
    handle.ariaValueMax = String(snapshots.length - 1);
    handle.ariaValueNow = String(
      Math.max(
        0,
        snapshots.findIndex(({ id }) => id === snapshot.id),
      ),
    );
    handle.ariaValueText = `Snapshot ${snapshot.id}, ${dateAndTime(snapshot.time)}`;
  }

  /**
   * @param {PointerEvent} event
   * @returns {Snapshot | undefined} The nearest.
   */
  #snapshotAt(event) {
    const x = event.clientX - this.#track.getBoundingClientRect().left;
    const distance = (/** @type {Snapshot} */ { time }) => Math.abs(this.#x(time) - x);
    return this.#inWindow(this.#shown?.past.snapshots ?? []).sort(
      (a, b) => distance(a) - distance(b),
    )[0];
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const start = this.#snapshotAt(event);
    if (!start || event.button !== 0) return;
    const handle = /** @type {Handle[]} */ (["at", "from"]).find(
      (name) => this.#handles[name] === event.target,
    );
    this.#drag = { x: event.clientX, handle: handle ?? null, start };
    this.#track.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #follow(event) {
    const snapshot = this.#snapshotAt(event);
    const hint = byId("time-hint", HTMLElement);
    if (!snapshot) return render(hint);
    const { id, time, changes, baselines } = snapshot;
    render(
      hint,
      [`Snapshot ${id}`, shortTime(time), count(changes, "change"), ...baselines].join(" · "),
    );
    hint.style.left = `${Math.max(0, Math.min(this.#x(time) - hint.offsetWidth / 2, this.#track.clientWidth - hint.offsetWidth))}px`;
    const drag = this.#drag;
    if (!drag || Math.abs(event.clientX - drag.x) < DRAG_PIXELS) return undefined;
    if (!drag.handle) this.#placeHandle("from", drag.start, Date.parse(drag.start.time));
    return this.#placeHandle(drag.handle ?? "at", snapshot, Date.parse(time));
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const [drag, end, shown] = [this.#drag, this.#snapshotAt(event), this.#shown];
    this.#drag = null;
    if (!drag || !end || !shown) return;
    this.#draw();
    const dragged = Math.abs(event.clientX - drag.x) >= DRAG_PIXELS;
    if (drag.handle && !event.shiftKey) {
      if (dragged) go(href({ [drag.handle]: String(end.id) }));
    } else if (dragged || event.shiftKey) {
      const [from, at] = [dragged ? drag.start : shown.at, end]
        .sort((a, b) => Date.parse(a.time) - Date.parse(b.time))
        .map(({ id }) => String(id));
      go(href({ view: "map", from, at }));
    } else {
      go(href({ at: String(end.id), from: null }));
    }
  }
}

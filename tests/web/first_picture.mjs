// Measures how long the page takes to show its first picture of a fabric, each time in a fresh
// profile with an empty cache, from the start of navigation. Prints the median in seconds; the
// single times go to stderr.
//
//   IBATLAS_BINARY=build/release/ibatlas node tests/web/first_picture.mjs [FABRIC]

import { setTimeout as pause } from "node:timers/promises";
import { firstPicture, launchBrowser, visit } from "./support/browser.js";
import { Site } from "./support/daemon.js";

const VISITS = 5;

const fabric = process.argv[2] ?? "fattree:40x28";
const site = new Site();
const browser = await launchBrowser();
const session = await browser.newBrowserCDPSession();

async function cpuSeconds() {
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  return processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
}

/** Chromium spends seconds on a new window's own interface. A user's window is open already. */
async function untilBrowserIsIdle() {
  for (let tries = 0, before = -1; tries < 60; tries += 1) {
    const now = await cpuSeconds();
    if (now - before < 0.03) return;
    before = now;
    await pause(1000);
  }
}

try {
  await site.serve("--simulate", fabric);
  /** @type {number[]} */
  const seconds = [];
  while (seconds.length < VISITS) {
    await visit(
      browser,
      site.url,
      async (page) => {
        seconds.push(await firstPicture(page));
      },
      { prepare: untilBrowserIsIdle },
    );
  }
  const { counts } = await site.api("status");
  console.error(
    `${fabric}, ${counts.adapters} adapters: ${seconds.map((each) => each.toFixed(2)).join(" ")}`,
  );
  console.log(seconds.sort((a, b) => a - b)[Math.floor(VISITS / 2)].toFixed(2));
} finally {
  await browser.close();
  await site.remove();
}

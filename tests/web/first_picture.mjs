// Measures how long the page takes to show its first picture of a fabric, each time in a fresh
// profile with an empty cache. Prints the median in seconds; the single times go to stderr.
//
//   IBATLAS_BINARY=build/release/ibatlas node tests/web/first_picture.mjs [FABRIC]

import { firstPicture, launchBrowser, visit } from "./support/browser.js";
import { Site } from "./support/daemon.js";

const VISITS = 5;

const fabric = process.argv[2] ?? "fattree:40x28";
const site = new Site();
const browser = await launchBrowser();
try {
  await site.serve("--simulate", fabric);
  /** @type {number[]} */
  const seconds = [];
  while (seconds.length < VISITS) {
    await visit(browser, site.url, async (page) => {
      seconds.push(await firstPicture(page));
    });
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

// Headless Chromium, and pages that must stay free of errors.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";
import { PATIENCE_MILLISECONDS } from "./daemon.js";

/** @import { Browser, BrowserContext, BrowserContextOptions, Page } from "playwright-core" */

function findChromium() {
  const found = (process.env.PATH ?? "")
    .split(path.delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => path.join(folder, name)))
    .find((file) => existsSync(file));
  if (!found) throw new Error("there is no chromium on PATH; install the package of that name");
  return found;
}

export function launchBrowser() {
  return chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"],
  });
}

/**
 * Serves the files of api/web under the daemon's own headers, so that an edit needs no build.
 * @param {BrowserContext} context
 */
function servePageFromSource(context) {
  return context.route(
    ({ pathname }) => !pathname.startsWith("/api/"),
    async (route) => {
      const { pathname } = new URL(route.request().url());
      const file = `../../../api/web${pathname === "/" ? "/index.html" : pathname}`;
      const embedded = await fetch(route.request().url(), { method: "HEAD" }).catch(() => null);
      if (!embedded) return route.abort();
      const headers = [...embedded.headers].filter(
        ([name]) => !/^(content-length|content-encoding|etag)$/.test(name),
      );
      return route.fulfill({
        headers: Object.fromEntries(headers),
        body: readFileSync(new URL(file, import.meta.url)),
      });
    },
  );
}

/**
 * Runs `scenario` on a page in a fresh profile. It fails if the page throws, opens a dialog, breaks
 * its Content-Security-Policy or asks anything of another origin.
 * @param {Browser} browser
 * @param {string} url
 * @param {(page: Page) => Promise<void>} scenario
 * @param {BrowserContextOptions & {prepare?: (page: Page) => Promise<unknown>}} [options]
 */
export async function visit(browser, url, scenario, { prepare, ...options } = {}) {
  const context = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    timezoneId: "UTC",
    ...options,
  });
  context.setDefaultTimeout(PATIENCE_MILLISECONDS);
  try {
    if (process.env.IBATLAS_PAGE_FROM_SOURCE) await servePageFromSource(context);
    const page = await context.newPage();
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    page.on("dialog", (dialog) => {
      faults.push(`a dialog: ${dialog.message()}`);
      dialog.dismiss();
    });
    page.on("console", (message) => {
      const refusal = message.text().startsWith("Failed to load resource");
      if (message.type() === "error" && !refusal) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== new URL(url).origin)
        faults.push(`asked for ${request.url()}`);
    });
    await prepare?.(page);
    await page.goto(url);
    await scenario(page).catch(async (error) => {
      console.error(`At ${page.url()}:\n${await page.innerText("body")}\n${faults.join("\n")}`);
      throw error;
    });
    assert.deepEqual(faults, []);
  } finally {
    await context.close();
  }
}

/**
 * Waits until that part of the page shows the text.
 * @param {Page} page
 * @param {string} selector
 * @param {string | RegExp} text
 */
export function shows(page, selector, text) {
  return page.locator(selector).filter({ hasText: text }).first().waitFor();
}

/**
 * @param {Page} page
 * @returns {Promise<number>} Seconds from the start of navigation until the map was painted.
 */
export async function firstPicture(page) {
  return page.evaluate(
    () =>
      new Promise((resolve) => {
        new PerformanceObserver((marks) => {
          const [mark] = marks.getEntriesByName("first-picture");
          // The mark is made when the canvas is drawn; the user sees that with the next frame.
          if (mark)
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() / 1000)));
        }).observe({ type: "mark", buffered: true });
      }),
  );
}

/**
 * How much of the map is painted in one of the style sheet's colours.
 * @param {Page} page
 * @param {string} name Such as "warning".
 * @returns {Promise<number>} In pixels.
 */
export function paintedIn(page, name) {
  return page.locator("#map").evaluate((/** @type {HTMLCanvasElement} */ canvas, property) => {
    const wanted = parseInt(
      getComputedStyle(canvas).getPropertyValue(property).trim().slice(1),
      16,
    );
    const pixels =
      canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    let found = 0;
    for (let at = 0; at < pixels.length; at += 4) {
      const colour = (pixels[at] << 16) | (pixels[at + 1] << 8) | pixels[at + 2];
      if (colour === wanted && pixels[at + 3] === 255) found += 1;
    }
    return found;
  }, `--${name}`);
}

/**
 * Types into the search box and takes the first match, by keyboard alone.
 * @param {Page} page
 * @param {string} text
 */
export async function search(page, text) {
  await page.keyboard.press("/");
  await page.keyboard.type(text);
  await page.keyboard.press("Enter");
}

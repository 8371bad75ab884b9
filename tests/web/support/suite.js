// What the tests of one file share.

import { after, before } from "node:test";
import { launchBrowser, visit } from "./browser.js";
import { Site } from "./daemon.js";

/** @import { Browser, Page } from "playwright-core" */

/** @param {(site: Site) => Promise<unknown>} [setUp] */
export function siteAndBrowser(setUp) {
  const site = new Site();
  /** @type {Browser} */
  let browser;
  before(async () => {
    browser = await launchBrowser();
    await setUp?.(site);
  });
  after(async () => {
    await site.remove();
    await browser?.close();
  });
  return {
    site,
    /**
     * @param {string} address Such as "#/findings".
     * @param {(page: Page) => Promise<void>} scenario
     * @param {Parameters<typeof visit>[3]} [options]
     */
    open: (address, scenario, options) =>
      visit(browser, `${site.url}/${address}`, scenario, options),
  };
}

// Needs a build, and Chromium on PATH or in CHROMIUM.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

const OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];

/** Only a failing test waits this long. */
const PATIENCE_MS = 120_000;

let browser: Awaited<ReturnType<typeof chromium.launch>>;

/** Keeps one browser open for the tests of the calling file. */
export function useBrowser() {
  beforeAll(async () => {
    const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    browser = await chromium.launch({ executablePath, args: OFFLINE });
  });
  afterAll(() => browser?.close());
}

/** Fails the test if the page throws, breaks its own policy or asks anything of another origin. */
export async function open(address, options = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (sent) => new URL(sent.url()).origin !== new URL(address).origin && faults.push(sent.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(address);
  return page;
}

export const show = (page, view) => page.getByRole("navigation").getByRole("link", { name: view }).click();
export const press = (within, name) => within.getByRole("button", { name }).click();
export const sees = (within, text) => within.getByText(text).first().waitFor();
export const box = (page, id) => page.locator(`.box[data-id="${id}"]`);

/** A click waits for its button by itself. A key does not, and the page ignores it while a slow read makes it out of date. */
export async function submit(page, key = "Control+Enter") {
  await page.locator("body:not([data-stale])").waitFor();
  await page.keyboard.press(key);
}

/** Closing goes back in the history, which must be over before the next link is followed. */
export async function closeTask(page) {
  await page.keyboard.press("Escape");
  await page.locator("dialog").waitFor({ state: "detached" });
}

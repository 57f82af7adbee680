// Needs a build, and Chromium on PATH or in CHROMIUM.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

const OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];

let browser: Awaited<ReturnType<typeof chromium.launch>>;

/** Keeps one browser open for the tests of the calling file. */
export function useBrowser() {
  beforeAll(async () => {
    const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    browser = await chromium.launch({ executablePath, args: OFFLINE });
  }, 60_000);
  afterAll(() => browser?.close());
}

/** Fails the test if the page throws, breaks its own policy or asks anything of another origin. */
export async function open(address, options = {}) {
  const page = await browser.newPage(options);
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

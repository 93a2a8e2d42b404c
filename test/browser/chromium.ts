import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium, type Page } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
// Read now, since a box replaces the environment.
const { SCREENSHOTS } = process.env;

export function launchChromium() {
  const onPath = (process.env.PATH ?? '').split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM_BIN || onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error('These tests need Chromium. Put it on PATH, or name it in CHROMIUM_BIN.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** A page that can load only addresses that start with `allowed`. `blocked` lists the others that it asked for. */
export async function openPage(browser: Browser, allowed: string) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 1400 } });
  const blocked: string[] = [];
  await page.context().route(
    (url) => !url.href.startsWith(allowed),
    (route) => {
      blocked.push(route.request().url());
      return route.abort();
    },
  );
  return { page, blocked };
}

/** Saves a picture for a person to look at, if SCREENSHOTS names a folder. */
export async function screenshot(page: Page, name: string) {
  if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}.png`), fullPage: true });
}

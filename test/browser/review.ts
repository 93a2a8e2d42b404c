// Driving the review page, for its tests and its benchmark.
import { once } from 'node:events';
import axe from 'axe-core';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import type { Sandbox } from '../support/sandbox.js';
import { screenshot } from './chromium.js';

export const waveOpen = (box: Pick<Sandbox, 'spawn'>, ...args: string[]) =>
  serving(box.spawn(['open', ...args, '--json']));

/** For `wave open --json` and `wave ui --json`. `close` is Ctrl-C, and resolves to how the command ended. */
export async function serving(command: ReturnType<Sandbox['spawn']>) {
  const ended = command.then(({ stderr }) => Promise.reject(new Error(stderr)));
  const [printed] = await Promise.race([once(command.stdout, 'data'), ended]);
  const close = () => {
    command.kill('SIGINT');
    return command;
  };
  return { url: JSON.parse(String(printed)).url as string, close };
}

export const press = (page: Page, name: string | RegExp) =>
  page.getByRole('button', { name, exact: true }).first().click();

export const sees = (page: Page, text: string | RegExp, within = 'main') =>
  page.locator(within).getByText(text).first().waitFor();

export const PHONE = { width: 375, height: 900 };
const DARK_PHONE = ['dark', PHONE.width] as const;
const LIGHT_DESK = ['light', 1280] as const;

export const expectUsableOnPhone = (page: Page, name: string) => expectUsable(page, name, [DARK_PHONE]);

/** In light at a desk's width, and in dark at a phone's: axe-core finds no fault, and nothing sticks out sideways. */
export async function expectUsable(page: Page, name: string, looks = [DARK_PHONE, LIGHT_DESK]) {
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of looks) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const faults = await page.evaluate(async () => {
      const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({ resultTypes: ['violations'] });
      const { scrollWidth, clientWidth } = document.documentElement;
      const found = violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      );
      return scrollWidth > clientWidth ? [...found, `It is ${scrollWidth} px wide.`] : found;
    });
    await screenshot(page, `${name}-${colorScheme}`);
    expect.soft(faults, `${name}, ${colorScheme}`).toEqual([]);
  }
}

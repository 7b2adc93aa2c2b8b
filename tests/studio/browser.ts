// One Chromium for a file of tests: the one named in CHROMIUM, or else the one on the PATH.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import process from 'node:process';
import { type TestContext, describe, after } from 'node:test';
import { type Browser, type Locator, type Page, chromium } from 'playwright-core';
import { PATIENCE_SECONDS, type Studio, eventually, startStudio } from './studio';

let browser: Promise<Browser> | undefined;

function launch(): Promise<Browser> {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error('The browser tests need chromium on the PATH, or its path in CHROMIUM');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--enable-unsafe-swiftshader', '--disable-quic'] });
}

/** A suite whose tests may call openStudio. */
export function describeInBrowser(name: string, tests: () => void) {
  describe(name, () => {
    after(async () => (await browser)?.close());
    tests();
  });
}

/** Opens an address as another browser would, with storage of its own. An uncaught error in the page fails the test. */
export async function openPage(test: Pick<TestContext, 'after'>, address: string): Promise<Page> {
  const page = await (await (browser ??= launch())).newPage({ viewport: { width: 1366, height: 768 } });
  const errors: Error[] = [];
  page.on('pageerror', (error) => errors.push(error));
  page.setDefaultTimeout(PATIENCE_SECONDS * 1000);
  test.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(address);
  return page;
}

/** Serves the file and opens its page. */
export async function openStudio(test: Pick<TestContext, 'after'>, file: string): Promise<Studio & { page: Page }> {
  const studio = await startStudio(test, file);
  return { ...studio, page: await openPage(test, studio.address) };
}

export const expectText = (locator: Locator, pattern: RegExp) =>
  eventually(async () => assert.match(await locator.innerText(), pattern));

export const timeBox = (page: Page) => page.getByLabel('Time in seconds');

export const expectTime = (page: Page, text: string) =>
  eventually(async () => assert.equal(await timeBox(page).inputValue(), text));

/** Waits for the run to get that far. */
export async function goTo(page: Page, seconds: number) {
  await eventually(async () => {
    await timeBox(page).fill(String(seconds));
    await timeBox(page).press('Enter');
    await eventually(async () => assert.equal(await timeBox(page).inputValue(), seconds.toFixed(2)), 3);
  });
}

export const agentRow = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Agents' }).getByRole('button', { name, exact: true });

/** How many pixels of the map's upper canvas are painted: in any colour, or in the one given as 0xRRGGBB. */
export const paintedPixels = (page: Page, color?: number) =>
  pixelsOf(page.getByRole('img', { name: 'Map' }).locator('canvas').last(), color);

export const pixelsOf = (canvas: Locator, color?: number) =>
  canvas.evaluate((element: HTMLCanvasElement, wanted) => {
    const bytes = element.getContext('2d')?.getImageData(0, 0, element.width, element.height).data;
    const pixels = new DataView(bytes?.buffer ?? new ArrayBuffer(0));
    let count = 0;
    for (let at = 0; at < pixels.byteLength; at += 4)
      if (wanted === undefined ? pixels.getUint32(at) : pixels.getUint32(at) >>> 8 === wanted) count++;
    return count;
  }, color);

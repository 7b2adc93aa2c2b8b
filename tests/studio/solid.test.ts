// The 3D view, drawn by the browser's software renderer.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Page } from 'playwright-core';
import { agentRow, describeInBrowser, expectText, goTo, openStudio } from './browser';
import { button, dragBy, field } from './editing';
import { eventually, write } from './studio';

/** Two floors. On the lower, a blue guard faces a pink thief, who then walks behind him. */
function house() {
  const slab = (y: number) => `v 0 ${y} 0\nv 0 ${y} 14\nv 14 ${y} 14\nv 14 ${y} 0\nf -4 -3 -2 -1\n`;
  write('house.obj', slab(0) + slab(3));
  const agents = '[{name: guard, team: blue, at: [7, 0, 6]}, {name: thief, team: red, at: [7, 0, 3]}]';
  const timeline = '[{t: 1, agent: thief, place: [10, 0, 8]}]';
  return write(
    'house.yaml',
    `picket: 1\nduration: 2\nlevel: {file: house.obj}\nagents: ${agents}\ntimeline: ${timeline}\n`,
  );
}

/** How many pixels of the view are the thief's pink, and where their middle is. */
async function findThief(page: Page) {
  const picture = await field(page, '3D view').screenshot();
  return page.evaluate(
    async (bytes) => {
      const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
      context?.drawImage(image, 0, 0);
      const data = context?.getImageData(0, 0, image.width, image.height).data ?? [];
      const found = { count: 0, x: 0, y: 0 };
      for (let at = 0; at < data.length / 4; at++) {
        const [red = 0, green = 0] = [data[4 * at], data[4 * at + 1]];
        if (red < green + 35) continue;
        found.count++;
        found.x += at % image.width;
        found.y += at / image.width;
      }
      return { count: found.count, x: found.x / found.count, y: found.y / found.count, middle: image.width / 2 };
    },
    [...picture],
  );
}

const expectThief = (page: Page, holds: (found: Awaited<ReturnType<typeof findThief>>) => boolean) =>
  eventually(async () => {
    const found = await findThief(page);
    assert.ok(holds(found), JSON.stringify(found));
    return found;
  });

const scripts = (page: Page) =>
  page.evaluate(() => performance.getEntriesByType('resource').filter(({ name }) => name.endsWith('.js')).length);

describeInBrowser('the 3D view', () => {
  test('cuts away storeys, looks through eyes, orbits and follows', async (t) => {
    const { page } = await openStudio(t, house());
    await agentRow(page, 'guard').click();
    assert.equal(await scripts(page), 1);
    await page.keyboard.press('v');
    await field(page, '3D view').locator('canvas').nth(1).waitFor();
    assert.equal(await scripts(page), 2);
    await field(page, 'Floor').selectOption({ index: 1 });
    await expectThief(page, ({ count }) => count > 200);
    await field(page, 'Floor').selectOption({ index: 2 });
    await expectThief(page, ({ count }) => count === 0);

    await button(page, 'Eyes').click();
    await expectThief(page, ({ count, x, middle }) => count > 5000 && Math.abs(x - middle) < 5);
    await goTo(page, 1.5);
    await expectThief(page, ({ count }) => count === 0);
    await button(page, 'Eyes').click();

    await field(page, 'Floor').selectOption({ index: 1 });
    const { x, y } = await expectThief(page, (found) => found.x > found.middle + 40);
    await field(page, '3D view').click({ position: { x, y } });
    await expectText(page.getByRole('heading', { level: 2 }), /thief/);
    await dragBy(field(page, '3D view'), 240, 0);
    await expectThief(page, (found) => found.x < found.middle - 40);
    await button(page, 'Follow').click();
    await expectThief(page, (found) => Math.abs(found.x - found.middle) < 5);
  });

  test('says so if there is no WebGL', async (t) => {
    const { page } = await openStudio(t, house());
    await page.evaluate(() => {
      const { getContext } = HTMLCanvasElement.prototype;
      Object.assign(HTMLCanvasElement.prototype, {
        getContext(this: HTMLCanvasElement, kind: string) {
          return kind === '2d' ? getContext.call(this, kind) : null;
        },
      });
    });
    await button(page, '3D').click();
    await expectText(page.getByRole('alert'), /needs WebGL/);
    await button(page, '3D').click();
    await page.getByRole('img', { name: 'Map' }).waitFor();
  });
});

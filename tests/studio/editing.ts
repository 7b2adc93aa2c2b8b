// The moves that the tests of edit mode share.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import type { TestContext } from 'node:test';
import type { Locator, Page } from 'playwright-core';
import { agentRow, goTo, openStudio } from './browser';
import { eventually } from './studio';

export const read = (path: string) => readFileSync(path, 'utf8');
export const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole('button', { name, exact: true });
export const field = (within: Page | Locator, label: string) => within.getByLabel(label, { exact: true });
export const openTab = (page: Page, name: string) => page.getByRole('tab', { name }).click();
export const expectValue = (box: Locator, value: string) =>
  eventually(async () => assert.equal(await box.inputValue(), value));

export async function startEditing(context: TestContext, file: string, seconds: number, agent: string) {
  const studio = await openStudio(context, file);
  await goTo(studio.page, seconds);
  await agentRow(studio.page, agent).click();
  await button(studio.page, 'Edit').click();
  return studio;
}

export async function centreOf(handle: Locator): Promise<[number, number]> {
  const { x, y, width, height } = (await handle.boundingBox()) ?? assert.fail('the handle is not shown');
  return [x + width / 2, y + height / 2];
}

export async function dragBy(handle: Locator, right: number, down: number) {
  const { mouse } = handle.page();
  const [x, y] = await centreOf(handle);
  await mouse.move(x, y);
  await mouse.down();
  await mouse.move(x + right, y + down, { steps: 2 });
  await mouse.up();
}

export async function save(page: Page) {
  await page.keyboard.press('Control+s');
  await page.getByText('Saved', { exact: true }).waitFor();
}

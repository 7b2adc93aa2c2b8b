// A programmer's work in the studio's page.
import assert from 'node:assert/strict';
import { appendFileSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import type { Page } from 'playwright-core';
import {
  agentRow,
  describeInBrowser,
  expectText,
  expectTime,
  goTo,
  openStudio,
  paintedPixels,
  timeBox,
} from './browser';
import { guardScenario, healerScenario, towerScenario } from './scenarios';
import { eventually, record, write } from './studio';

const panel = (page: Page) => page.getByRole('tabpanel');
const selected = (page: Page) => page.getByRole('complementary').getByRole('heading', { level: 2 });
const map = (page: Page) => page.getByRole('img', { name: 'Map' });
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const shownTime = async (page: Page) => Number(await timeBox(page).inputValue());

const guardRecording = record(guardScenario(), 'guard.rec');

describeInBrowser('the page', () => {
  test('tells why a guard missed the player, and when he did not', async (t) => {
    const { page } = await openStudio(t, guardRecording);
    await agentRow(page, 'guard').click();
    await goTo(page, 2);
    await page.getByRole('tab', { name: 'Why not?' }).click();
    await expectText(panel(page), /player.*a wall blocks the view/);
    await agentRow(page, 'mate').click({ modifiers: ['Shift'] });
    await expectText(panel(page), /leaves that team out/);
    await page.getByLabel('About which other agent').selectOption({ label: 'player' });

    await button(page, 'Next event').click();
    await expectText(page.getByRole('status'), /guard sees player/);
    await expectText(panel(page), /guard sees player/);
    await agentRow(page, 'guard')
      .getByRole('img', { name: /Awareness: (low|medium|high)/ })
      .waitFor();
    await page.keyboard.press('ArrowLeft');
    await agentRow(page, 'guard').getByRole('img', { name: 'Awareness: none' }).waitFor();

    await goTo(page, 7.5);
    await page.keyboard.press('l');
    await expectText(panel(page), /player: high awareness/);
    await page.keyboard.press('b');
    await expectText(panel(page), /post\s+\[6.5, 0, 7\]/);
    await page.keyboard.press('t');
    await expectText(panel(page), /was aborted .* ago by selector/);
    await expectText(page.locator('.tree-node.running').last(), /^(move_to|wait|face) /);
    await button(page, 'To the start').click();
    await expectText(panel(page), /Nothing has been aborted yet/);
  });

  test('tells why a healer shot instead of healing', async (t) => {
    const { page } = await openStudio(t, record(healerScenario(), 'healer.rec'));
    await agentRow(page, 'player').waitFor();
    await page.keyboard.press('/');
    await page.keyboard.type('HEAL');
    await agentRow(page, 'player').waitFor({ state: 'detached' });
    await page.keyboard.press('Enter');
    await goTo(page, 3);
    await expectText(agentRow(page, 'blue.1'), /shoot/);
    await page.keyboard.press('s');
    const heal = page.getByRole('article', { name: 'Action heal' });
    await expectText(heal, /heal scores 0.25: held down by wound[^]*input 0.3 gives 0.25/);
    await expectText(page.getByRole('article', { name: 'Action shoot' }), /running\s+0.40/);

    const [mark, plot] = [await heal.locator('circle').boundingBox(), await heal.locator('.grid').boundingBox()];
    assert.ok(mark && plot);
    assert.ok(Math.abs((mark.x + mark.width / 2 - plot.x) / plot.width - 0.25) < 0.02);
    assert.ok(Math.abs((mark.y + mark.height / 2 - plot.y) / plot.height - 0.75) < 0.03);

    const chart = page.getByRole('img', { name: 'Scores over time' });
    await eventually(async () => assert.ok(((await chart.locator('.series').first().boundingBox())?.height ?? 0) > 50));
    await chart.click({ position: { x: ((await chart.boundingBox())?.width ?? 0) * 0.75, y: 40 } });
    await expectText(heal, /running/);
    await expectText(agentRow(page, 'blue.1'), /heal/);
  });

  test('follows a recording as it grows, until the user looks back', async (t) => {
    const bytes = readFileSync(guardRecording);
    const part = (from: number, to: number) =>
      bytes.subarray(Math.floor(bytes.length * from), Math.floor(bytes.length * to));
    const path = write('live.rec', part(0, 0.3));
    const { page } = await openStudio(t, path);
    await page.getByRole('button', { name: 'Live', pressed: true }).waitFor();
    await eventually(async () => assert.ok((await shownTime(page)) > 0));
    const first = await shownTime(page);
    appendFileSync(path, part(0.3, 0.6));
    await eventually(async () => assert.ok((await shownTime(page)) > first + 1));

    await goTo(page, 1);
    appendFileSync(path, part(0.6, 1));
    await expectText(page.getByRole('region', { name: 'Timeline' }), /of 8.00 s/);
    await expectTime(page, '1.00');
    await page.keyboard.press('End');
    await expectText(agentRow(page, 'guard'), /chase/);
  });

  test('plays, steps and scrubs both ways, and fits a laptop', async (t) => {
    const { page } = await openStudio(t, guardRecording);
    await goTo(page, 4);
    for (let steps = 0; steps < 6; steps++) await page.keyboard.press('ArrowRight');
    await expectTime(page, '4.10');
    await page.keyboard.press('Shift+ArrowLeft');
    await expectTime(page, '3.10');
    for (const key of [']', ']', ']', 'Shift+Space']) await page.keyboard.press(key);
    await expectTime(page, '0.00');
    await button(page, 'Play').click();
    await expectTime(page, '8.00');

    const ruler = await page.getByRole('img', { name: 'Time ruler' }).boundingBox();
    assert.ok(ruler);
    await page.mouse.move(ruler.x + ruler.width * 0.9, ruler.y + 10);
    await page.mouse.down();
    await page.mouse.move(ruler.x + ruler.width * 0.25, ruler.y + 10, { steps: 5 });
    await page.mouse.up();
    await eventually(async () => assert.ok(Math.abs((await shownTime(page)) - 2) < 0.03));

    const overflowing = await page
      .locator('html, .title-bar, .transport, .legend, .tabs, .layer-bar')
      .evaluateAll((parts) =>
        parts
          .filter((part) => part.scrollWidth > part.clientWidth || part.scrollHeight > part.clientHeight)
          .map((part) => part.className),
      );
    assert.deepEqual(overflowing, []);
  });

  test('switches layers, follows an agent, and chooses a floor', async (t) => {
    const { page } = await openStudio(t, guardRecording);
    await agentRow(page, 'player').click();
    const withCones = await paintedPixels(page);
    await button(page, 'Cones').click();
    await eventually(async () => assert.ok((await paintedPixels(page)) < withCones / 2));
    await button(page, 'Follow').click();
    await goTo(page, 7);
    await page.keyboard.press('Escape');
    await map(page).click();
    await expectText(selected(page), /player/);

    const tower = (await openStudio(t, towerScenario())).page;
    for (const [floor, name] of [
      [2, /above/],
      [1, /below/],
    ] as const) {
      await tower.getByLabel('Floor').selectOption({ index: floor });
      await map(tower).click();
      await expectText(selected(tower), name);
    }
  });

  test('shows mistakes and a lost connection as messages, and names as text', async (t) => {
    const name = '<img src=x onerror=alert(1)>';
    const scenario = (words: string) => `picket: 1
duration: 2
trees: {talk: {sequence: [{log: "${words}"}, wait_forever]}}
agents: [{name: "${name}", team: <i>, at: [0, 0], tree: talk}]
`;
    const { page, stop } = await openStudio(t, write('names.yaml', 'picket: 1\nagents: ['));
    await expectText(page.getByRole('alert'), /names.yaml has a problem[^]*names.yaml:\d+:\d+/);
    write('names.yaml', scenario('<b>hello</b>'));
    await expectText(agentRow(page, name), /<img src=x/);
    await goTo(page, 1);
    await page.keyboard.press('w');
    await expectText(panel(page), /says "<b>hello<\/b>"/);
    assert.equal(await page.locator('img, [role=alert], b:text-is("hello")').count(), 0);

    write('names.yaml', scenario('goodbye'));
    await expectText(panel(page), /says "goodbye"/);
    await expectTime(page, '1.00');
    write('names.yaml', scenario('goodbye').replace('wait_forever', 'wait_for_ever'));
    await expectText(page.getByRole('alert'), /last good run[^]*wait_for_ever/);
    await stop();
    await expectText(page.getByRole('alert'), /connection .* is lost/);
    await expectText(panel(page), /says "goodbye"/);
  });
});

// A designer builds a scene and a brain, and never opens the text editor.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Page } from 'playwright-core';
import { agentRow, describeInBrowser, expectText, goTo } from './browser';
import { button, centreOf, dragBy, expectValue, field, openTab, read, save, startEditing } from './editing';
import { eventually, picket, write } from './studio';

type Point = [number, number];

/** Learns where the world's points are on the screen, from the coordinates that the map shows under the cursor. */
async function mapOf(page: Page) {
  const [x, y] = await centreOf(page.getByRole('img', { name: 'Map' }));
  const under = async (left: number) => {
    await page.mouse.move(left, y);
    return JSON.parse(await page.locator('.map-coordinates').innerText()) as Point;
  };
  const [west, east] = [await under(x - 300), await under(x + 300)];
  const scale = 600 / (east[0] - west[0]);
  const at = ([worldX, worldZ]: Point): Point => [x - 300 + (worldX - west[0]) * scale, y + (worldZ - west[1]) * scale];
  return {
    click: (point: Point) => page.mouse.click(...at(point)),
    async drag(from: Point, to: Point) {
      await page.mouse.move(...at(from));
      await page.mouse.down();
      await page.mouse.move(...at(to), { steps: 2 });
      await page.mouse.up();
    },
  };
}

const row = (page: Page, text: RegExp) => page.getByRole('treeitem').filter({ hasText: text });
const inPalette = (page: Page, name: string) => button(field(page, 'Palette'), name);
const settings = (page: Page, label: string) => field(field(page, "Node's settings"), label);

async function rename(page: Page, label: string, name: string) {
  await field(page, label).fill(name);
  await field(page, label).press('Enter');
}

const expectOutline = (page: Page, rows: string[]) =>
  eventually(async () => {
    const shown = await page
      .getByRole('treeitem')
      .evaluateAll((all) => all.map((each) => ' '.repeat(Number(each.ariaLevel) - 1) + each.textContent?.trim()));
    assert.deepEqual(shown, rows);
  });

const KEEP = `picket: 1
include: [stock:guard]
duration: 2
level:
  grid: |
${['#'.repeat(30), ...Array<string>(14).fill(`#${'.'.repeat(28)}#`), '#'.repeat(30)].map((line) => `    ${line}`).join('\n')}
  lights:
    - {name: torch, at: [7, 2.2, 11]}
  doors:
    - {name: postern, from: [24, 12], to: [26, 12]}
agents:
  - {name: warden, type: guard, at: [28, 6.5]}
timeline: [{t: 1, door: postern, open: true}]
expect: [{holds: true, agent: warden}]
`;

describeInBrowser('building', () => {
  test('a scene', async (context) => {
    const file = write('keep.yaml', KEEP);
    const { page } = await startEditing(context, file, 0, 'warden');
    await openTab(page, 'Scene');
    const map = await mapOf(page);
    const chosen = field(page, 'Chosen thing');
    const tool = (name: string) => button(page.locator('.scene-tools'), name).click();
    await rename(page, 'Name', 'keeper');
    await agentRow(page, 'keeper').waitFor();

    await tool('Route');
    for (const point of [
      [10.5, 13.5],
      [14.5, 13.5],
      [14.5, 14.5],
    ] as Point[])
      await map.click(point);
    await page.keyboard.press('Escape');
    await tool('Agent');
    await map.drag([10.5, 14.5], [13.5, 14.5]);
    await expectValue(field(chosen, 'Facing'), '90');
    await field(chosen, 'Type').selectOption('guard');
    await field(chosen, 'guard.route').selectOption('route');
    await field(page, 'Chosen').selectOption({ label: 'route' });
    await rename(page, 'Name', 'cellar_round');

    await tool('Lamp');
    await map.drag([12, 13.5], [15, 13.5]);
    await page.keyboard.press('Control+d');
    await expectValue(field(chosen, 'Name'), 'lamp_2');
    await dragBy(field(page, 'Lamp lamp_2'), 100, 0);
    await tool('Door');
    await map.drag([3, 6], [4, 6]);
    await page.keyboard.press('r');
    await tool('Connection');
    await map.drag([7, 14], [10, 14]);
    await tool('Obstacle');
    await map.drag([12, 3], [16, 4]);
    await dragBy(field(page, 'obstacle: facing'), 200, 0);
    await field(chosen, 'Height').fill('1');
    await tool('Area');
    await map.click([22, 9]);
    await dragBy(field(page, 'area: size'), 25, 0);
    await tool('Spot');
    await map.drag([20, 3], [20, 6]);
    await rename(page, 'Tag', 'bench');
    await tool('Squad');
    await page.keyboard.press('Enter');
    await agentRow(page, 'squad.3').waitFor();
    await button(chosen, 'Delete').click();
    await field(page, 'Chosen').selectOption({ label: 'postern' });
    await page.keyboard.press('Delete');
    await tool('Low wall');
    await map.drag([2.5, 1.5], [5.5, 1.5]);
    await save(page);

    const text = read(file);
    assert.match(text, /\n {4}#\.====\.{23}#\n/);
    assert.match(text, /\nroutes:\n {2}cellar_round: \[\[10.\d, 13.\d\], \[14.\d, 13.\d\], \[14.\d, 14.\d\]\]\n/);
    assert.match(text, /- \{name: agent, at: .*, facing: 90, type: guard, set: \{guard.route: cellar_round\}\}/);
    assert.match(text, /- \{name: lamp, at: \[1[12].*, 2.2, 13.\d\], radius: 3.*\n.*lamp_2, at: \[1[67]/);
    assert.match(text, /- \{name: door, from: \[3(.1)?, 5.\d\], to: \[4, 6.\d\]\}/);
    assert.match(text, /connections: \[\{name: connection, from/);
    assert.match(text, /spots: \[\{tag: bench, at: .*, facing: 180\}\]/);
    assert.match(text, /obstacle, at: \[1[34].*, size: \[(3.9|4|4.1), [\d.]+\], facing: [789]\d, height: 1\}/);
    assert.match(text, /area, at: .*, size: \[[45][\d.]*, (2.9|3|3.1)\]/);
    assert.doesNotMatch(text, /(name|agent): warden|(name|door): postern|name: squad/);
    assert.match(picket('check', file), /: ok/);
  });

  test('a tree, by dragging and by keys', async (context) => {
    const start = 'picket: 1\nduration: 4\ntypes: {grunt: {}}\nagents:\n  - {name: ann, type: grunt} # the first\n';
    const file = write('brain.yaml', start);
    const { page } = await startEditing(context, file, 1, 'ann');
    await openTab(page, 'Trees');
    await button(page, '+ Add tree').click();
    await page.getByText('Its name, and who runs it').click();
    await button(page, 'grunt').click();
    await rename(page, 'Name of the tree', 'sentry');
    await page.getByText('Its name, and who runs it').click();
    await inPalette(page, 'selector').click();
    await row(page, /otherwise/).click();
    await settings(page, 'When').fill('ti');
    await page.locator('datalist option[value="time"]').waitFor({ state: 'attached' });
    await settings(page, 'When').fill('time > 2');
    await page.keyboard.press('Escape');
    for (const name of ['crouch', 'wait_forever']) {
      await page.keyboard.press('a');
      await page.keyboard.type(name);
      await page.keyboard.press('Enter');
    }
    await field(page, 'Find a node').fill('wait');
    await inPalette(page, 'wait').dragTo(row(page, /^selector/));
    await settings(page, 'Wait').fill('9');
    const first = ['selector', ' when time > 2', '  sequence', '   crouch', '   wait_forever'];
    await expectOutline(page, [...first, ' otherwise', '  wait 9']);
    await expectText(page.locator('.outline-row.running').last(), /wait 9/);
    await goTo(page, 3);
    await expectText(page.locator('.outline-row.running').last(), /wait_forever/);

    await row(page, /wait 9/).dragTo(row(page, /crouch/), { targetPosition: { x: 90, y: 2 } });
    await row(page, /wait 9/).click();
    await field(page, 'Wrap in').selectOption({ label: 'timeout' });
    for (const key of ['Alt+ArrowDown', 'Control+d', 'd', 'ArrowUp', 'x', 'ArrowUp', 'ArrowUp', 'Delete'])
      await page.keyboard.press(key);
    const last = ['   timeout 5', '    tree subtree', '   timeout 5', '    wait 9', '   wait_forever'];
    await expectOutline(page, [...first.slice(0, 3), ...last, ' otherwise', '  succeed']);
    await expectText(page.locator('.outline-row.disabled'), /timeout/);
    await save(page);
    assert.match(read(file), /tree: sentry[^]*# the first[^]*\n {2}subtree: \{wait: 9\}\n$/);
    assert.ok(
      read(file)
        .split('\n')
        .every(({ length }) => length <= 120),
    );
    assert.match(picket('check', file), /: ok/);

    while (await button(page, /^Undo/).isEnabled()) await page.keyboard.press('Control+z');
    await save(page);
    assert.equal(read(file), start);
  });

  test('a state machine, with its transitions drawn', async (context) => {
    const file = write(
      'machine.yaml',
      'picket: 1\nduration: 4\nagents: [{name: ann, tree: sentry}]\ntrees:\n  sentry: {wait: 1} # first\n',
    );
    const { page } = await startEditing(context, file, 2, 'ann');
    await openTab(page, 'Trees');
    await field(page, 'Wrap in').selectOption({ label: 'states' });
    await button(page, '+ Add state').click();
    await rename(page, 'State', 'talking');
    await inPalette(page, 'bark').click();
    await settings(page, 'Lines').fill('[Halt!]');
    await inPalette(page, 'wait_forever').click();
    const [from, to] = [await centreOf(field(page, 'State state')), await centreOf(field(page, 'State talking'))];
    await dragBy(field(page, 'State state'), to[0] - from[0], to[1] - from[1]);
    await expectText(page.locator('.outline-row.running').last(), /wait_forever/);
    assert.equal(await page.locator('.state-box.running').getAttribute('aria-label'), 'State talking');
    assert.deepEqual(await page.locator('.state-arrow text').allTextContents(), ['success']);
    await rename(page, 'State', 'waiting');
    await row(page, /^talking/).click();
    await rename(page, 'State', 'calling');
    await expectOutline(page, [
      'states start: waiting',
      ' waiting → calling',
      '  wait 1',
      ' calling',
      '  sequence',
      '   bark bark',
      '   wait_forever',
    ]);
    await save(page);
    assert.match(picket('run', file), /1\.0\d.*Halt!/);
    assert.match(read(file), /# first/);

    await row(page, /^calling/).click();
    await page.keyboard.press('Delete');
    await expectOutline(page, ['states start: waiting', ' waiting', '  wait 1']);
  });

  test('a tree of 500 nodes draws only the rows in view', async (context) => {
    const lines = Array.from({ length: 250 }, (_, index) => `    - {succeed: {wait: ${index + 1}}} # ${index + 1}\n`);
    const file = write('long.yaml', `picket: 1\nagents: [{name: ann, tree: long}]\ntrees:\n  long:\n${lines.join('')}`);
    const { page } = await startEditing(context, file, 0, 'ann');
    await openTab(page, 'Trees');
    await row(page, /^sequence/).click();
    await inPalette(page, 'repeat').click();
    await row(page, /wait 250/).waitFor();
    assert.ok((await page.getByRole('treeitem').count()) < 40);
    await page.keyboard.press('Alt+ArrowUp');
    await save(page);
    assert.match(read(file), /# 249\n {4}- \{repeat: 2, do: succeed\}\n.*# 250\n$/);
  });
});

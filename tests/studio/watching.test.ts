// Watching a run: storeys, sightings, battles, and a page that keeps its place.
import assert from 'node:assert/strict';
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
  pixelsOf,
} from './browser';
import type { Frame } from '../../apps/studio/page/src/api';
import { button, dragBy, field } from './editing';
import { eventually, write } from './studio';

const panel = (page: Page) => page.getByRole('tabpanel');
const OBSTACLE_COLOR = 0x9a7448;
const DEATH_COLOR = 0xff8582;

/** A wide yard, and over one corner two small storeys. A lamp hangs just under the first. */
function storeys() {
  const slab = (y: number, side: number) =>
    `v 0 ${y} 0\nv 0 ${y} ${side}\nv ${side} ${y} ${side}\nv ${side} ${y} 0\nf -4 -3 -2 -1\n`;
  write('storeys.obj', slab(0, 40) + slab(3, 6) + slab(6, 4));
  return write(
    'storeys.yaml',
    `picket: 1
duration: 1
level: {file: storeys.obj, lights: [{at: [3, 2.6, 3], radius: 8}]}
sensors: {eyes: {draw: false, cones: [{fov: 90, range: 20, awareness: high}]}}
agents:
  - {name: guard, sensors: [eyes], at: [2, 0, 5]}
  - {name: thief, at: [2, 3, 1]}
`,
  );
}

const BATTLE = `picket: 1
duration: 4
types: {grunt: {}, medic: {tree: {while: true, do: [{succeed: {serve: patch}}, {wait: 0.1}]}}}
duties: {patch: {helpers: medic, need: ward.health < 100}}
squads: [{name: blue, team: blue, at: [0, 0], members: {grunt: 2, medic: 1}}]
timeline:
  - {t: 0.5, squad: blue, move_to: [0, -30]}
  - {t: 1, agent: blue.2, damage: 10}
  - {t: 2, agent: blue.1, damage: 500}
`;

/** For a run of 4 s. */
const expectTip = (page: Page, row: number, time: number, text: RegExp) =>
  eventually(async () => {
    const tracks = page.getByRole('img', { name: 'Tracks' });
    const x = (((await tracks.boundingBox())?.width ?? 0) * time) / 4;
    await tracks.hover({ position: { x, y: row * 26 + 20 } });
    assert.match((await page.getByRole('tooltip').allInnerTexts()).join(), text);
  });

const YARD = `picket: 1
duration: 4
level:
  grid: |
    ############
    #..........#
    #....=.....#
    #....=.....#
    #..........#
    ############
  doors: [{name: gate, from: [9, 1], to: [9, 2], open: true}]
  obstacles: [{name: crate, at: [8, 4.5], size: [1, 1]}]
spots: [{tag: bench, at: [2, 4]}]
tokens: {rest: {count: 1, scope: world}}
sensors: {eyes: {cones: [{fov: 360, range: 20, awareness: high}]}}
agents:
  - name: idler
    team: blue
    at: [1.5, 1.5]
    tree:
      states:
        waiting: {do: wait_forever, transitions: [{when: time >= 1, to: resting}]}
        resting: {do: {with: rest, do: {use: bench, do: wait_forever}}}
  - {name: hider, team: blue, sensors: [eyes], at: [3, 2], tree: [{wait_until: exists(threat)}, take_cover]}
  - {name: spinner, team: red, at: [10, 3], tree: [{face: self.facing + 180}, {wait: 0.3}]}
timeline: [{t: 2, door: gate, open: false}, {t: 2.5, obstacle: crate, on: false}]
expect:
  - {label: The gate shuts, event: door, before: 3}
  - {label: Somebody speaks, event: log, between: [0, 1]}
`;

describeInBrowser('watching', () => {
  test('each storey has its own light, and a floor is named as what is in the way', async (t) => {
    const { page } = await openStudio(t, storeys());
    await agentRow(page, 'guard').click();
    await page.keyboard.press('w');
    await expectText(panel(page), /a floor blocks the view.* It is 3.\d m higher, and a floor is in the way/);
    assert.equal(await field(page, 'Floor').locator('option').count(), 4);
    await button(page, 'Agents').click();
    await field(page, 'Floor').focus();
    await field(page, 'Floor').selectOption({ index: 1 });
    await eventually(async () => assert.ok((await paintedPixels(page)) > 5000));
    await page.keyboard.press('PageUp');
    await eventually(async () => assert.equal(await paintedPixels(page), 0));
    assert.equal(await field(page, 'Floor').inputValue(), '1');
  });

  test('"Why not?" agrees with the timeline at a sighting, though the guard turns away at once', async (t) => {
    const text = `picket: 1
duration: 2
sensors: {eyes: {cones: [{fov: 60, range: 9, awareness: high}]}}
agents:
  - {name: guard, sensors: [eyes], at: [0, 0], tree: [{wait_until: threat.level > none}, {face: 180}, wait_forever]}
  - {name: thief, at: [20, 0]}
timeline: [{t: 1, agent: thief, place: [0, -3]}]
`;
    const { page } = await openStudio(t, write('shy.yaml', text));
    await goTo(page, 0.9);
    await page.keyboard.press('w');
    await page.keyboard.press('n');
    await expectText(page.getByRole('status'), /guard sees thief/);
    await expectText(panel(page).getByRole('article'), /sensed\s+guard sees thief .* high. By its end, .* outside/);
  });

  test('a battle shows its deaths, its orders and its duties', async (t) => {
    const { page } = await openStudio(t, write('battle.yaml', BATTLE));
    await goTo(page, 3);
    write('battle.yaml', BATTLE.replace('grunt: 2', 'grunt: 3'));
    await agentRow(page, 'blue.4').waitFor();
    await expectText(field(page, 'Agents').first(), /Squad blue\s+(blue.leader\s+leader\s+)?blue.1\s+dead\s+blue.2/);
    await eventually(async () => assert.ok((await paintedPixels(page, DEATH_COLOR)) > 10));
    const tracks = page.getByRole('img', { name: 'Tracks' });
    await eventually(async () => assert.ok((await pixelsOf(tracks, DEATH_COLOR)) > 10));

    const height = async () => (await field(page, 'Timeline').boundingBox())?.height ?? 0;
    const before = await height();
    await dragBy(field(page, 'Height of the timeline'), 0, -200);
    await eventually(async () => assert.ok((await height()) > before + 190));

    await expectTip(page, 2, 2, /blue.1 dies/);
    await expectTip(page, 1, 0.2, /hold/);
    await expectTip(page, 1, 1, /move\n.*blue.4 goes to patch blue.2/);
  });

  test('the page keeps its place through a reload, and tells of warnings and of a suspended server', async (t) => {
    const text =
      'picket: 1\nagents: [{name: a, team: blue}, {name: b, team: blue}, {name: c, team: Blue, at: [4, 0]}]\n';
    const { page, signal } = await openStudio(t, write('teams.yaml', text));
    await expectText(page.getByRole('alert'), /A warning[^]*teams.yaml:2:\d+ .*Blue/);
    await button(page, 'Dismiss').click();
    await goTo(page, 2.5);
    await agentRow(page, 'c').click();
    await page.keyboard.press('b');
    await button(page, 'Cones').click();
    for (let times = 0; times < 3; times++) await button(page, 'Zoom out').click();
    const scale = await page.locator('.map-scale').getAttribute('style');
    await page.reload();
    await expectTime(page, '2.50');
    await expectText(page.getByRole('heading', { level: 2 }), /^c$/);
    await page.getByRole('tab', { name: 'Boards', selected: true }).waitFor();
    await page.getByRole('button', { name: 'Cones', pressed: false }).waitFor();
    assert.equal(await page.locator('.map-scale').getAttribute('style'), scale);

    signal('SIGSTOP');
    await page.getByText('is not answering').waitFor();
    signal('SIGCONT');
    await page.getByText('is not answering').waitFor({ state: 'hidden' });
  });

  test('states, tokens, spots, places, the level, verdicts and findings are shown', async (t) => {
    const { page, address } = await openStudio(t, write('yard.yaml', YARD));
    await goTo(page, 3);
    await page.keyboard.press('l');
    await expectText(panel(page), /token rest[^]*bench/);
    await agentRow(page, 'hider').click();
    await expectText(panel(page), /cover query/);
    const labelsFor = async (agent: number) => {
      const frame = (await (
        await fetch(`${address}api/frame?t=3&layers=512&tolerance=1&agent=${agent}`)
      ).json()) as Frame;
      return frame.labels.map(({ text }) => text).join();
    };
    assert.match(await labelsFor(1), /rest,resting.*\d\.\d\d/);
    assert.doesNotMatch(await labelsFor(0), /\d\.\d\d/);

    await expectTip(page, 0, 2, /gate closes/);
    await expectTip(page, 0, 2.5, /crate/);
    await eventually(async () => assert.equal(await paintedPixels(page, OBSTACLE_COLOR), 0));
    await goTo(page, 2);
    await eventually(async () => assert.ok((await paintedPixels(page, OBSTACLE_COLOR)) > 500));
    await expectTip(page, 0, 3, /✓ The gate shuts/);
    await expectTip(page, 1, 1, /resting/);
    await expectText(button(page, 'Checks'), /✗1 ✓1 !\d/);
    await button(page, 'Checks').click();
    await page.getByRole('button', { name: /✗ 1.00 s Somebody speaks/ }).click();
    await expectTime(page, '1.00');
    await page
      .getByRole('button', { name: /! .* spinner / })
      .first()
      .click();
    await expectText(page.getByRole('heading', { level: 2 }), /spinner/);
  });
});

// No edit is lost: not to another program or browser, a stray key, a switch, or a restart.
import assert from 'node:assert/strict';
import { chmodSync, readdirSync } from 'node:fs';
import { type TestContext, test } from 'node:test';
import type { Page } from 'playwright-core';
import { agentRow, describeInBrowser, expectText, expectTime, openPage, openStudio } from './browser';
import { button, dragBy, expectValue, field, openTab, read, save, startEditing } from './editing';
import { eventually, scratch, write } from './studio';

const POST = `picket: 1
duration: 2
sensors:
  eyes:
    cooldown: 3
    interval: 0.2
    cones:
      # ahead
      - {fov: 45, range: 7, awareness: high} # narrow
utility:
  moods:
    actions:
      - name: rest
        do: wait_forever
        considerations:
          - input: time
            curve: {keys: [[0, 0.2], [0.5, 0.9], [1, 0.3]]}
formations:
  pair:
    shape: slots
    slots:
      - [-1, -2] # left
      # right
      - [1, -2]
types:
  sentry:
    sensors: [eyes]
    tree:
      - wait: 1 # settle
      - wait_forever
agents:
  - {name: guard, type: sentry, at: [0, 0]}
`;

const banners = (page: Page) => page.locator('.banners');

async function start(context: TestContext, name: string) {
  const file = write(name, POST);
  return { file, ...(await startEditing(context, file, 0, 'guard')) };
}

async function saveAndExpect(page: Page, file: string, text: string) {
  await page.keyboard.press('Control+s');
  await eventually(async () => assert.equal(read(file), text));
  await page.getByText('Unsaved changes').waitFor({ state: 'hidden' });
}

describeInBrowser('unsaved work', () => {
  test('is merged with a change on the disk, which Undo never takes back', async (context) => {
    const { page, file } = await start(context, 'disk.yaml');
    await field(page, 'Cooldown').fill('4');
    const theirs = POST.replace('interval: 0.2', 'interval: 0.3');
    write('disk.yaml', theirs);
    await expectText(banners(page), /disk.yaml changed on the disk. Its changes were merged/);
    await expectValue(field(page, 'Interval'), '0.3');
    await saveAndExpect(page, file, theirs.replace('cooldown: 3', 'cooldown: 4'));
    await button(page, /^Undo/).click();
    await saveAndExpect(page, file, theirs);

    await field(page, 'Cooldown').fill('5');
    await field(page, 'Range').fill('8');
    const clashing = theirs.replace('cooldown: 3', 'cooldown: 6').replace('duration: 2', 'duration: 3');
    write('disk.yaml', clashing);
    await expectText(banners(page), /in lines that you have edited/);
    await button(page, 'Save').click();
    await expectText(field(page, 'Clash 1'), /^Yours\s+cooldown: 5\s+On the disk\s+cooldown: 6$/);
    assert.equal(read(file), clashing);
    await button(page, "Take the disk's lines").click();
    const both = clashing.replace('range: 7', 'range: 8');
    await saveAndExpect(page, file, both);
    await button(page, /^Undo/).click();
    await saveAndExpect(page, file, both.replace('cooldown: 6', 'cooldown: 5'));
  });

  test('of two browsers is all kept', async (context) => {
    const { page, file, address } = await start(context, 'shared.yaml');
    const other = await openPage(context, address);
    await button(other, 'Edit').click();
    await expectValue(field(other, 'Interval'), '0.2');
    // The second hears of nothing until it has an edit of its own to send.
    await other.route('**/api/status*', () => undefined);
    await field(page, 'Cooldown').fill('4');
    await save(page);
    await field(page, 'Range').fill('8');
    await field(other, 'Interval').fill('0.5');
    await expectValue(field(page, 'Interval'), '0.5');
    await expectValue(field(other, 'Cooldown'), '4');
    const all = POST.replace('cooldown: 3', 'cooldown: 4').replace('0.2\n', '0.5\n').replace('range: 7', 'range: 8');
    await eventually(async () => {
      await other.keyboard.press('Control+s');
      assert.equal(read(file), all);
    });
    await page.getByText('Unsaved changes').waitFor({ state: 'hidden' });
  });

  test('is offered back after a restart', async (context) => {
    const { page, file, stop } = await start(context, 'restart.yaml');
    await field(page, 'Cooldown').fill('4');
    await eventually(async () => assert.equal(readdirSync(`${scratch}/state/picket/unsaved`).length, 1));
    await stop();
    const theirs = `${POST}# meanwhile\n`;
    write('restart.yaml', theirs);
    const again = (await openStudio(context, file)).page;
    await expectText(banners(again), /Unsaved changes to restart.yaml were left/);
    await button(again, 'Restore').click();
    await button(again, 'Restore').waitFor({ state: 'hidden' });
    await saveAndExpect(again, file, theirs.replace('cooldown: 3', 'cooldown: 4'));
    assert.deepEqual(readdirSync(`${scratch}/state/picket/unsaved`), []);
  });

  test('is called saved only when all of it is on the disk', async (context) => {
    const part = write('part.yaml', POST);
    const file = write('whole.yaml', 'picket: 1\ninclude: part.yaml\n');
    const { page } = await startEditing(context, file, 0, 'guard');
    await field(page, 'Cooldown').fill('');
    await page.getByText('Unsaved changes').waitFor();
    await save(page);
    const emptied = POST.replace('    cooldown: 3\n', '');
    assert.equal(read(part), emptied);

    await field(page, 'Range').fill('8');
    await openTab(page, 'Text');
    await field(page, 'YAML text').fill('picket: 1\ninclude: prat.yaml\n');
    await expectText(banners(page), /prat.yaml/);
    chmodSync(part, 0o444);
    await button(page, 'Save').click();
    await expectText(banners(page), /Not saved: .*part.yaml is read-only/);
    await page.getByText('Unsaved changes').waitFor();
    assert.match(read(file), /part.yaml/);
    chmodSync(part, 0o644);
    await save(page);
    assert.equal(read(part), emptied.replace('range: 7', 'range: 8'));
    assert.match(read(file), /prat.yaml/);
  });

  test('is not changed by a shortcut, after a list or a handle', async (context) => {
    const { page, file } = await start(context, 'keys.yaml');
    const undoes = async (text: RegExp) => {
      await page.keyboard.press('Control+s');
      await eventually(async () => assert.match(read(file), text));
      await button(page, /^Undo/).click();
      await saveAndExpect(page, file, POST);
    };
    await field(page, 'Range').click();
    await dragBy(field(page, 'Start of guard'), 40, 0);
    await page.keyboard.press('3');
    await page.getByRole('button', { name: 'Cones', pressed: false }).waitFor();
    await undoes(/range: 7,[^]*at: \[\d*\.?[1-9]/);

    await openTab(page, 'Utility');
    await dragBy(field(page, 'Key 2'), 0, 30);
    await page.keyboard.press('Shift+ArrowRight');
    await expectTime(page, '1.00');
    await undoes(/\[0.5, 0.[5-7]\d?\]/);

    await field(page, 'Add action').focus();
    await field(page, 'Add action').selectOption({ label: 'crouch' });
    for (const key of ['c', 'f', 'Home']) await page.keyboard.press(key);
    await page.getByRole('button', { name: 'Follow', pressed: true }).waitFor();
    await expectTime(page, '0.00');
    await undoes(/name: crouch/);
  });

  test('keeps its comments, and what a switch takes away comes back', async (context) => {
    const { page, file } = await start(context, 'switch.yaml');
    const switchAndBack = async (label: string, ...options: string[]) => {
      for (const option of options) {
        await field(page, label).selectOption(option);
        await expectValue(field(page, label), option);
      }
    };
    await switchAndBack('Sense', 'hearing', 'vision');
    await openTab(page, 'Utility');
    await switchAndBack('Curve', 'bell', 'none', 'keys');
    await page.getByText('Who runs it').click();
    page.once('dialog', (question) => void question.accept());
    await button(page, 'sentry').click();
    await expectText(agentRow(page, 'guard'), /rest/);
    await page.getByRole('button', { name: 'sentry', pressed: true }).click();
    await openTab(page, 'Squads');
    await switchAndBack('Shape', 'circle', 'slots');

    await field(page, 'Slots').press('End');
    await field(page, 'Slots').press('Backspace');
    await field(page, 'Slots').pressSequentially(', [0, -4]]');
    const expected = POST.replace('    cones:', '    sense: vision\n$&').replace('[1, -2]\n', '$&      - [0, -4]\n');
    await saveAndExpect(page, file, expected);
  });
});

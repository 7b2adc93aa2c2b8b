// A designer's work in edit mode, from the first drag to the saved file.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import type { Frame } from '../../apps/studio/page/src/api';
import { agentRow, describeInBrowser, expectText } from './browser';
import { button, centreOf, dragBy, expectValue, field, openTab, read, save, startEditing } from './editing';
import { healerScenario } from './scenarios';
import { eventually, picket, scratch, write } from './studio';

/** The bodies that the studio has at a time, once it has caught up, are those that `picket run` gives the file. */
async function expectSameAsRun(address: string, file: string, seconds: number) {
  const states = picket('run', file, '--json', '--seconds', String(seconds + 1), '--sample', String(seconds))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as { t: number; event: string; at: number[] })
    .filter(({ t, event }) => event === 'state' && t === seconds);
  assert.ok(states.length > 0);
  await eventually(async () => {
    const { run } = (await (await fetch(`${address}api/status`)).json()) as { run: { number: number } };
    const query = `run=${run.number}&t=${seconds - 0.01}&layers=0&tolerance=1`;
    const { bodies } = (await (await fetch(`${address}api/frame?${query}`)).json()) as Frame;
    assert.equal(bodies.length, states.length);
    bodies.forEach(({ x, z }, i) =>
      assert.ok(Math.hypot(x - (states[i]?.at[0] ?? NaN), z - (states[i]?.at[2] ?? NaN)) < 0.01),
    );
  });
}

const SENTRY = `# The back door.
picket: 1
duration: 3
sensors:
  eyes:
    cooldown: 3   # he is forgetful
    cones:
      - { FOV: 60, range: 7.0, awareness: High }  # ahead

agents:
  - {name: guard, sensors: [eyes], at: [0, 0], tree: [{wait_until: awareness > none}, {log: Who?}, wait_forever]}
  - {name: player, at: [3, 3]}
timeline:
  - {t: 2, agent: player, move_to: [6, -3]}
`;
const asWindowsSaves = (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`;

describeInBrowser('edit mode', () => {
  test('a rear cone is widened until the guard notices the player, and saved as one line', async (context) => {
    const file = write('sentry.yaml', asWindowsSaves(SENTRY));
    const { page, address } = await startEditing(context, file, 1, 'guard');
    const guard = agentRow(page, 'guard');
    await button(page, '+ Add cone').click();
    await field(page, 'Offset').fill('180');
    await expectText(guard, /wait_until/);

    const [eyeX, eyeY] = await centreOf(field(page, 'Start of guard'));
    const [edgeX, edgeY] = await centreOf(field(page, 'Cone 2: left edge'));
    await dragBy(field(page, 'Cone 2: left edge'), eyeX + 100 - edgeX, eyeY + 58 - edgeY);
    await expectValue(field(page, 'Field of view'), '120');
    await expectText(guard, /wait_forever/);

    await page.keyboard.press('Control+z');
    await expectValue(field(page, 'Field of view'), '60');
    await expectText(guard, /wait_until/);
    await button(page, /^Redo/).click();
    await expectText(guard, /wait_forever/);

    await field(page, 'Field of view').fill('400');
    await expectText(field(page, 'Cone 2').getByRole('alert'), /'fov' must be from 0 to 360, not 400/);
    assert.equal(await field(page, 'Field of view').getAttribute('aria-invalid'), 'true');
    await expectText(guard, /wait_forever/);

    await page.reload();
    await button(page, /^Undo/).click();
    assert.equal(read(file), asWindowsSaves(SENTRY));
    await save(page);
    const cone = '      - {fov: 120, range: 5, awareness: medium, offset: 180}\n';
    assert.equal(read(file), asWindowsSaves(SENTRY.replace('# ahead\n', `$&${cone}`)));
    assert.match(picket('run', file), /Who\?/);
    await expectSameAsRun(address, file, 2.5);
  });

  test("the healer's curve, a new action and a new formation", async (context) => {
    const file = healerScenario();
    const original = read(file);
    const { page, address } = await startEditing(context, file, 4.5, 'blue.1');
    const healer = agentRow(page, 'blue.1');
    await openTab(page, 'Utility');
    await expectText(healer, /heal/);
    await dragBy(field(page, 'Key 2'), 0, 115);
    await expectText(healer, /^(?![^]*heal)/);
    await dragBy(field(page, 'Slope in'), -10, 10);
    await field(page, "Key's slope in").waitFor();

    await field(page, 'Add action').selectOption({ label: 'crouch' });
    await field(page, 'Add consideration').selectOption({ label: 'self.health' });
    await field(page, 'To input').waitFor();
    await field(page, 'Add method').selectOption({ label: 'wait' });
    await expectText(field(page, 'Action 3'), /running 0.50/);
    await button(field(page, 'Action 3'), 'Move action up').click();

    await openTab(page, 'Squads');
    await field(page, 'Shape').selectOption('circle');
    await field(page, 'Radius').fill('4');
    await field(page, 'Per ring').fill('4');
    await field(page, 'healer').fill('4');
    await expectText(field(page, "Formation's settings"), /8 m × 8 m/);
    await dragBy(field(page, 'Slot 1'), 30, 0);
    await eventually(async () => assert.ok(Number(await field(page, 'Radius').inputValue()) > 4));
    await page.keyboard.press('Control+z');
    await save(page);
    const edited = original
      .replace('line, per_row: 3, offset: [0, -2]', 'circle, per_row: 3, offset: [0, -2], radius: 4, per_ring: 4')
      .replace('{healer: 1}', '{healer: 4}');
    const withoutActions = (text: string) => text.replace(/ {4}actions:[^]*?(?=\nagents:)/, '');
    assert.equal(withoutActions(read(file)), withoutActions(edited));
    assert.match(read(file), /keys: \[\[0.1, 0\], \[0.9, 0(\.\d+)?, [-\d.]+, [-\d.]+\]\]/);
    assert.match(
      read(file),
      /name: crouch, weight: 0.5, methods: \[crouch, \{wait: 1\}\].*self.health.*\n.*name: shoot/,
    );
    await expectSameAsRun(address, file, 4);
  });

  test('a stock definition is copied into the file when it is changed', async (context) => {
    const text = 'picket: 1\ninclude: stock:guard\nduration: 1\nagents: [{name: guard, sensors: [guard_eyes]}]\n';
    const file = write('stocked.yaml', text);
    const { page } = await startEditing(context, file, 0, 'guard');
    await field(page, 'Cooldown').pressSequentially('9');
    await expectText(field(page, 'Editor'), /In stocked.yaml/);
    await field(page, 'Cooldown').fill('12.5');
    await save(page);
    assert.ok(read(file).startsWith(text));
    assert.match(read(file), /\nsensors:\n[^]*guard_eyes:[^]*cooldown: 12.5\b[^]*fov:/);
    assert.match(picket('check', file), /: ok/);
  });

  test('the text, an included file, dragged places and a change on the disk', async (context) => {
    const manifest = 'manifest: {handlers: [{name: on_alarm}], inputs: [{name: morale}]}';
    const brains = write(
      'brains.yaml',
      `${manifest}\nsensors:\n  eyes: {cones: [{fov: 90, range: 9, awareness: low}]}\n`,
    );
    const text = `picket: 1\ninclude: brains.yaml\nagents:\n  - {name: guard, sensors: [eyes], at: [0, 0], tree: {patrol: [[4, 0], [4, 4]]}}\n`;
    const file = write('yard.yaml', text);
    const { page } = await startEditing(context, file, 0, 'guard');
    await field(page, 'Handler').selectOption('on_alarm');
    await button(page, '+ Add cone').click();
    await field(page, 'Hue').fill('#00ff00');
    await button(field(page, 'Cone 1'), 'Remove cone').click();
    await field(page, 'Add signal').selectOption({ label: 'hearing' });
    await field(page, 'Attenuated').click();
    await page.mouse.dblclick(...(await centreOf(page.locator('.edit-leg').first())));
    await dragBy(field(page, 'guard: patrol, waypoint 3'), 40, 0);
    await dragBy(field(page, 'Start of guard'), 0, 40);

    await openTab(page, 'Text');
    const code = field(page, 'YAML text');
    await expectText(code, /at: \[0, [\d.]*[1-9]\], tree: \{patrol: \[\[4, 0\], \[4, 2\], \[(?!4,)[\d.]+, 4\]\]/);
    await expectText(code, /signals: \[\{sense: vision\}, \{sense: hearing, range: 5, attenuated: false\}\]/);
    await code.press('Control+End');
    await page.keyboard.type('dura');
    await page.getByRole('option', { name: 'duration' }).click();
    await page.keyboard.type('-1');
    await expectText(field(page, 'Problems'), /5:11 'duration' must be at least 0/);
    await expectText(page.locator('.cm-lintRange-error'), /^-1$/);
    await code.press('Backspace');
    await code.press('Backspace');
    await code.press('5');

    write('yard.yaml', `# by another hand\n${text}`);
    await save(page);
    assert.match(read(file), /^# by another hand\n[^]*\nduration: 5$/);
    assert.match(
      read(brains),
      /cones: \[\{fov: 60, range: 5, awareness: medium, color: "#00ff0060"\}\], handler: on_alarm\}\n$/,
    );
    assert.ok(!readdirSync(scratch).some((name) => name.startsWith('.picket')));

    write('yard.yaml', `${text}# a second time\n`);
    await expectText(code, /a second time/);
  });

  test('a new slot, the last leg of a patrol, a curve for health, and Enter in the text', async (context) => {
    const text = `picket: 1
duration: 1
utility: {moods: {actions: [{name: rest, do: wait_forever}]}}
types: {grunt: {health: 80, utility: moods}}
formations: {pair: {shape: slots, slots: [[2, 0]]}}
squads: [{name: blue, formation: pair, members: {grunt: 2}}]
routes: {round: [[-6, -6], [6, -6], [6, -2]]}
`;
    const file = write('small.yaml', text);
    const { page } = await startEditing(context, file, 0, 'blue.1');
    await openTab(page, 'Squads');
    await dragBy(field(page, 'Slot 2'), -150, 0);
    await button(page, '+ Add slot').click();
    await field(page, 'Slot 3').waitFor();
    await dragBy(field(page, 'Slot 3'), 60, 0);
    await page.mouse.dblclick(...(await centreOf(page.locator('.edit-leg').nth(2))));
    await openTab(page, 'Utility');
    await field(page, 'Add consideration').selectOption({ label: 'self.health' });
    await expectValue(field(page, 'To input'), '80');

    await openTab(page, 'Text');
    await field(page, 'YAML text').press('Control+End');
    await page.keyboard.type('description: by hand');
    await page.keyboard.press('Enter');
    await page.keyboard.type('se');
    await page.getByRole('option', { name: 'seed' }).waitFor();
    await page.keyboard.press('Enter');
    await save(page);
    assert.match(read(file), /slots: \[\[2, 0\], \[-[\d.]+, -[\d.]+\], \[[1-9][\d.]*, -[\d.]+\]\]/);
    assert.match(read(file), /\[6, -2\], \[0, -4\]\]\}\ndescription: by hand\nse\n$/);
  });
});

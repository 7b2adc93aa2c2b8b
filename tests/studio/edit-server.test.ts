// What edit mode may read and write, and what it offers to type, with no browser.
import assert from 'node:assert/strict';
import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { type TestContext, test } from 'node:test';
import type { Frame, Level, Status } from '../../apps/studio/page/src/api';
import { completeAt } from '../../apps/studio/page/src/edit/completion';
import { Project } from '../../apps/studio/page/src/edit/project';
import type { Layer } from '../../apps/studio/page/src/edit/session';
import { type Vocabulary, inputChoices, methodChoices } from '../../apps/studio/page/src/edit/vocabulary';
import { healerScenario } from './scenarios';
import { picket, record, scratch, startStudio, write } from './studio';

async function serve(context: TestContext, file: string) {
  const { address } = await startStudio(context, file);
  const send = (name: string, body?: object) =>
    fetch(`${address}api/${name}`, body && { method: 'POST', body: JSON.stringify(body) });
  const ask = async <T>(name: string, body?: object) => (await (await send(name, body)).json()) as T;
  return { send, ask };
}

test('only the opened file and its includes are saved, and only from the version that was read', async (context) => {
  const map = write('yard.map', 'type octile\nheight 2\nwidth 2\nmap\n..\n..\n');
  const other = write('other.yaml', 'picket: 1\n');
  const real = write('real.yaml', 'seed: 1\n');
  const link = `${scratch}/link.yaml`;
  symlinkSync(real, link);
  chmodSync(real, 0o640);
  const file = write('main.yaml', 'picket: 1\ninclude: [link.yaml, stock:guard]\nlevel: {file: yard.map}\n');
  const { send, ask } = await serve(context, file);
  const layers = await ask<Layer[]>('texts');
  assert.deepEqual(
    layers.map(({ path }) => path),
    [link, 'stock:guard', file],
  );

  const version = layers[0]?.version;
  const save = async (...files: object[]) => (await send('save', { files })).status;
  const good = { path: link, version, text: 'seed: 2\n' };
  for (const path of [other, map, 'stock:guard', `${scratch}/new.yaml`])
    assert.equal(await save(good, { ...good, path }), 403);
  assert.equal(await save(good, { ...good, path: file }), 409);
  assert.equal(await save({ ...good, text: 2 }), 400);
  assert.equal(readFileSync(real, 'utf8'), 'seed: 1\n');
  assert.equal(await save(good), 200);
  assert.equal(readFileSync(real, 'utf8'), 'seed: 2\n');
  assert.ok(lstatSync(link).isSymbolicLink());
  assert.equal(statSync(real).mode & 0o777, 0o640);
  assert.equal(await save(good), 409);

  for (const broken of ['include: [', '']) {
    const status = await ask<Status>('drafts?t=0', { drafts: { [file]: broken } });
    assert.ok(status.problems.length && status.run);
    assert.equal((await ask<Layer[]>('texts')).at(-1)?.draft, broken);
  }
});

test('a file keeps its encoding, and one that is in neither UTF-8 nor marked UTF-16 is left alone', async (context) => {
  const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');
  const encodings = [(text: string) => Buffer.from(text), utf16, (text: string) => utf16(text).swap16()];
  const file = write('encoded.yaml', 'picket: 1\n');
  const { send, ask } = await serve(context, file);
  for (const encode of encodings) {
    write('encoded.yaml', encode('picket: 1 # é😀\n'));
    const [{ text, version } = assert.fail()] = await ask<Layer[]>('texts');
    assert.equal((await send('save', { files: [{ path: file, version, text: `${text}seed: 2\n` }] })).status, 200);
    assert.deepEqual(readFileSync(file), encode('picket: 1 # é😀\nseed: 2\n'));
  }
  for (const bytes of [Buffer.from('picket: 1 # é\n', 'latin1'), Buffer.from('picket: 1\n', 'utf16le')]) {
    write('encoded.yaml', bytes);
    const [{ text, version, fault } = assert.fail()] = await ask<Layer[]>('texts');
    assert.equal(text, null);
    assert.match(fault, /encoded.yaml .* save it as UTF-8/);
    assert.equal((await send('save', { files: [{ path: file, version, text: '' }] })).status, 403);
    assert.deepEqual(readFileSync(file), bytes);
  }
});

test('a level is kept from one edit to the next, and built again when anything that makes it changes', async (context) => {
  const mapOf = (row: string) => `type octile\nheight 2\nwidth ${row.length}\nmap\n${row}\n${row}\n`;
  const map = write('hall.map', mapOf('....'));
  const text =
    'picket: 1\nduration: 0.1\npoints: {lamp: [1, 1]}\nlevel: {file: hall.map, cell: 1, lights: [{at: lamp}]}\n';
  const file = write('hall.yaml', text);
  const { ask } = await serve(context, file);
  async function drawn(draft: string) {
    const { run, files, problems } = await ask<Status>('drafts?t=0', { drafts: { [file]: draft } });
    assert.deepEqual([files, problems], [[file, map], []]);
    const query = `run=${run?.number}&t=0&layers=65535&tolerance=1`;
    return JSON.stringify([(await ask<Level>(`level?${query}`)).figures, (await ask<Frame>(`frame?${query}`)).figures]);
  }
  const first = await drawn(text);
  await ask('drafts?t=0', { drafts: { [file]: `${text}seeds: 2` } });
  assert.equal(await drawn(`${text}seed: 2`), first);
  for (const changed of [text.replace('cell: 1', 'cell: 2'), text.replace('[1, 1]', '[2, 1]')]) {
    assert.notEqual(await drawn(changed), first);
    assert.equal(await drawn(text), first);
  }
  write('hall.map', mapOf('.....'));
  const wider = await drawn(text);
  assert.notEqual(wider, first);
  await ask('drafts?t=0', { drafts: { [file]: '[' } });
  write('hall.map', mapOf('....'));
  assert.equal(await drawn(text), first);
});

test('a recording cannot be edited', async (context) => {
  const path = record('stock:guard-glance', 'glance.rec', '--seconds', '0.1');
  const { send } = await serve(context, path);
  assert.equal((await send('texts')).status, 403);
  assert.equal((await send('save', { files: [{ path, version: '', text: '' }] })).status, 403);
  assert.equal((await send('drafts?t=0', { drafts: { [path]: '' } })).status, 400);
});

test('curves and slots come from the library', async (context) => {
  const { ask } = await serve(context, healerScenario());
  const sample = (curve: string) => ask('curve-samples', { curve, inputs: [-1, 0.5, 2] });
  assert.deepEqual(await sample('{shape: power, exponent: 3}'), [0, 0.125, 1]);
  assert.deepEqual(await sample('[[0, 0, 0, 2], [1, 1, 0, 0]]'), [0, 0.75, 1]);
  for (const wrong of ['[[1, 0], [0, 1]]', '{shape: wavy}', '[', '']) assert.equal(await sample(wrong), null);
  const run = (await ask<Status>('status')).run?.number;
  assert.deepEqual(await ask(`formation-slots?run=${run}&formation=ranks&count=2`), [
    [-1, -2],
    [1, -2],
  ]);
  assert.equal(await ask(`formation-slots?run=${run}&formation=absent&count=2`), null);
});

const GAME = `picket: 1
include: [stock:squad, stock:guard]
manifest:
  inputs: [{name: morale}]
  actions: [{name: throw, args: [{name: at, type: position}, {name: fuse}]}]
formations: {ranks: {}}
`;

test('whatever the lists offer loads, and completion knows where it is', async (context) => {
  const { ask } = await serve(context, write('game.yaml', GAME));
  const vocabulary = await ask<Vocabulary>('vocabulary');
  const project = new Project(await ask<Layer[]>('texts'), {});
  const inputs = inputChoices(vocabulary, project, true).map(({ value }) => value);
  const methods = methodChoices(vocabulary, project);
  assert.ok(['morale', 'target.health', "need_for('heal')"].every((input) => inputs.includes(input)));
  assert.deepEqual(methods.find(({ label }) => label === 'throw')?.value, { throw: 'self.position', fuse: 1 });
  const actions = [
    ...inputs.map((input) => ({ name: input, for_each: 'allies', considerations: [{ input }], do: 'succeed' })),
    ...methods.map(({ value }, index) => ({ name: index, do: value })),
  ];
  picket('check', write('all.yaml', `${GAME}utility: {all: ${JSON.stringify({ actions })}}`));

  const cases: [string, string, string][] = [
    ['sensors:\n  a:\n    co|\n    sense: vision', 'cooldown', 'sense'],
    ['sensors: {a: {cones: [{fov: 1, |}]}}', 'range', 'fov'],
    ['sensors: {a: {cones: [{awareness: h|}]}}', 'high', 'range'],
    ['agents:\n  - type: |', 'healer', 'guard_eyes'],
    ['types: {a: {sensors: [g|]}}', 'guard_eyes', 'healer'],
    ['squads: [{members: {|}}]', 'support', 'name'],
    ['trees:\n  a:\n    - th|', 'throw', 'fuse'],
    ['trees: {a: [{move_to: x, |}]}', 'within', 'wait'],
    ['trees: {a: {selector: [{when: 1 < mo|}]}}', 'morale', 'wait'],
    ['trees: {a: {check: guard.|}}', 'busy', 'morale'],
    ['trees: {a: {check: self.h|}}', 'health', 'time'],
  ];
  for (const [text, offered, withheld] of cases) {
    const labels = completeAt(text.replace('|', ''), text.indexOf('|'), vocabulary, project)?.options.map(
      ({ label }) => label,
    );
    assert.ok(labels?.includes(offered) && !labels.includes(withheld), `${text}: ${labels}`);
  }
});

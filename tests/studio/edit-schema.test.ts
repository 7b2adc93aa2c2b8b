// The JSON Schema and the file reference say what the loader does.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import Ajv from 'ajv';
import { parse } from 'yaml';
import type { Schema } from '../../apps/studio/page/src/edit/vocabulary';
import { picket, scratch, write } from './studio';

const read = (path: string) => readFileSync(path, 'utf8');
const filesIn = (folder: string) => readdirSync(folder).map((name) => join(folder, name));
const shipped = JSON.parse(read('schema/picket.schema.json')) as Schema;
const compile = (schema: object) => new Ajv({ inlineRefs: false }).compile(schema);
const validate = compile(shipped);
const STALE = 'It is out of date: run tools/update-schema.sh';

function loads(yaml: string): boolean {
  try {
    return picket('check', write('case.yaml', `picket: 1\n${yaml}\n`)).includes(': ok');
  } catch {
    return false;
  }
}

test('the shipped schema and the reference are what the program prints', () => {
  assert.ok(read('schema/picket.schema.json') === picket('schema'), STALE);
  assert.ok(read('docs/file-reference.md').endsWith(`-->\n\n${picket('schema', '--markdown')}`), STALE);
});

test('every key has a type and a description', () => {
  const maps = [shipped, ...Object.values(shipped.definitions ?? {}), ...(shipped.definitions?.node?.anyOf ?? [])];
  for (const [name, key] of maps.flatMap(({ properties }) => Object.entries(properties ?? {}))) {
    assert.ok(key.type ?? key.$ref ?? key.enum ?? key.anyOf, `'${name}' needs a row in apps/common/schema_shapes.c`);
    assert.ok(key.description, `'${name}' has no description`);
  }
});

test('every stock file and every file in the manual is valid', () => {
  const stock = filesIn('content')
    .flatMap(filesIn)
    .filter((path) => path.endsWith('.yaml'));
  const snippets = filesIn('docs')
    .filter((path) => path.endsWith('.md'))
    .flatMap((path) =>
      [...read(path).matchAll(/^```yaml\n([^]*?)^```/gm)].map(([, yaml = '']) => [path, yaml] as const),
    );
  assert.ok(stock.length > 10 && snippets.length > 10);
  for (const [path, yaml] of [...stock.map((path) => [path, read(path)] as const), ...snippets])
    assert.ok(validate(parse(yaml, { merge: true })), `${path}: ${JSON.stringify(validate.errors?.at(-1))}`);
});

test('the schema and the loader agree on right and wrong', () => {
  const cone = (keys: string) => `sensors: {eyes: {cones: [{${keys}}]}}`;
  const cases: [boolean, string][] = [
    [true, cone('fov: 360, range: 0, awareness: low, color: "#f008"')],
    [false, cone('fov: 361, range: 1, awareness: low')],
    [false, cone('fov: 60, awareness: low')],
    [false, cone('fov: 60, range: 1, awareness: loud')],
    [false, cone('fov: 60, range: 1, awareness: low, colour: "#f00"')],
    [false, 'sensor: {}'],
    [true, 'game: {anything: [1, {at: all}]}'],
    [false, 'formations: {ring: {per_ring: 1.5}}'],
    [false, 'agents: [{name: a, at: [1]}]'],
    [true, 'agents: [{name: a, speed: 2, health: 5, tree: [crouch, {face: 90}]}]'],
    [true, 'trees: {t: {parameters: {s: 2}, do: {wait: s}}, u: {tree: t, s: 3}}'],
    [false, 'trees: {t: {while: true}}'],
    [false, 'trees: {t: {parallel: [], until: some}}'],
    [false, 'trees: {t: {wait: 1, log: two kinds}}'],
    [true, 'utility: {u: {actions: [{name: a, do: succeed, considerations: [{input: 1, curve: [[0, 0, 0, .inf]]}]}]}}'],
  ];
  for (const [right, yaml] of cases) {
    assert.equal(loads(yaml), right, `the loader, of ${yaml}`);
    assert.equal(validate(parse(yaml)), right, `the schema, of ${yaml}`);
  }
});

test("a game's own schema knows its manifest, and nothing else", () => {
  const manifest = 'manifest: {properties: [{name: ammo}], actions: [{name: reload, args: [{name: rounds}]}]}';
  const strict = compile(JSON.parse(picket('schema', write('game.yaml', `picket: 1\n${manifest}\n`))) as object);
  const [right, ...wrong] = ['{ammo: 3, tree: {reload: 6}}', '{amo: 3}', '{tree: {relaod: 6}}'].map(
    (type) => parse(`types: {t: ${type}}`) as object,
  );
  assert.ok(strict(right) && validate(right));
  for (const file of wrong) assert.ok(!strict(file) && validate(file));
});

test("the manual's limits are the headers'", () => {
  const folders = ['include/picket', 'text/include/picket', 'bake/include/picket'];
  const headers = folders.flatMap(filesIn).map(read).join('');
  const rows = [...read('docs/limits.md').matchAll(/^\|.*\|(.*)\|(.*`PK_.*)\|$/gm)];
  assert.ok(rows.length > 20);
  const units: Record<string, number> = { KiB: 2 ** 10, MiB: 2 ** 20 };
  for (const [row, limits = '', constants = ''] of rows) {
    const stated = [...limits.matchAll(/(\d[\d,]*) ?([A-Za-z]*)/g)].map(
      ([, digits = '', unit = '']) => Number(digits.replaceAll(',', '')) * (units[unit] ?? 1),
    );
    for (const [name] of constants.matchAll(/PK_\w+/g))
      assert.ok(stated.includes(Number(new RegExp(`#define ${name} (\\d+)`).exec(headers)?.[1])), `${name}: ${row}`);
  }
});

test("the reference's links lead somewhere", () => {
  const page = read('docs/file-reference.md');
  const anchors = [...page.matchAll(/^#+ (.*)/gm)].map(([, heading = '']) =>
    heading.toLowerCase().replaceAll(' ', '-'),
  );
  for (const [, anchor = ''] of page.matchAll(/\]\(#(.*?)\)/g)) assert.ok(anchors.includes(anchor), anchor);
});

test('a new project passes its test, and never replaces a file', () => {
  const folder = join(scratch, 'games', 'my heist');
  const scenario = join(folder, 'scenario.yaml');
  assert.throws(() => picket('new', folder, '--from', 'escrot'), /did you mean 'escort'/);
  assert.ok(!existsSync(folder));
  assert.match(picket('new', folder, '--from', 'stock:Escort'), /picket studio /);
  picket('test', scenario);
  assert.equal(picket('run', scenario, '--quiet', '--json'), picket('run', 'stock:escort', '--quiet', '--json'));
  assert.deepEqual(JSON.parse(read(join(folder, 'picket.schema.json'))), shipped);
  const before = read(scenario);
  assert.throws(() => picket('new', folder), /already exists/);
  assert.equal(read(scenario), before);
});

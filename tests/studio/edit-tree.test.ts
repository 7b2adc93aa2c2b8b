// The edits of trees and scenes, with no browser.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { type TestContext, test } from 'node:test';
import { Project } from '../../apps/studio/page/src/edit/project';
import { KINDS, deleteThing, renameThing, thingsOf } from '../../apps/studio/page/src/edit/scene/things';
import { type Layer, textOf, travel, useSession } from '../../apps/studio/page/src/edit/session';
import * as changes from '../../apps/studio/page/src/edit/tree/changes';
import { type Row, isWithin, outline } from '../../apps/studio/page/src/edit/tree/rows';
import { paletteOf, wrapperChoices } from '../../apps/studio/page/src/edit/tree/palette';
import type { Vocabulary } from '../../apps/studio/page/src/edit/vocabulary';
import { commentsIn } from '../../apps/studio/page/src/edit/yaml-comments';
import { picket, scratch, startStudio, write } from './studio';

// The session sends each edit to its page's server. There is no page here, so those requests are left waiting.
const { fetch } = globalThis;
globalThis.fetch = () => new Promise(() => undefined);

/** Gives the page's session the file, as its first requests would. */
async function open(context: TestContext, text: string) {
  const file = write('edited.yaml', text);
  const { address } = await startStudio(context, file);
  const ask = async <T>(name: string) => (await (await fetch(`${address}api/${name}`)).json()) as T;
  const [layers, vocabulary] = [await ask<Layer[]>('texts'), await ask<Vocabulary>('vocabulary')];
  const reset = () => useSession.setState({ layers, drafts: {}, bases: {}, undo: [], redo: [], failure: null });
  reset();
  return {
    vocabulary,
    reset,
    text: () => textOf(file),
    project: () => new Project(layers, useSession.getState().drafts),
  };
}

const check = (text: string) => picket('check', write('checked.yaml', text));

const TREE = `picket: 1
trees:
  # above the tree
  main: # beside its name
    selector:
      # first branch
      - name: alarm # named
        when: time > 1
        do:
          # opens the list
          - log: L1 # one
          - {timeout: 2, do: [log: L2, {log: "L3, quoted"}]} # two and three
          - if: time > 2
            # before then
            then:
              log: >-
                L4
                folded
            else: {log: L5} # five

      - do:
        - parallel: [
            {log: L6}, # six
            # seven
            {log: L7}
          ]
        # last
        - - log: L8
          - wait_forever # for ever
# the end
`;

test('seeded random edits of a tree keep every comment, and undoing them restores the bytes', async (context) => {
  const { vocabulary, reset, text, project } = await open(context, TREE);
  let seed = 1;
  const any = <T>(all: T[]) => all[(seed = (seed * 48271) % 2147483647) % all.length] ?? assert.fail();
  const logsIn = (written: string): string[] => written.match(/\bL\d+/g)?.sort() ?? [];
  const rowsNow = () => outline(vocabulary, project().definition('trees', 'main') ?? assert.fail());
  for (let trial = 0; trial < 20; trial++) {
    reset();
    for (let round = 0; round < 10; round++) {
      const [before, rows] = [text(), rowsNow()];
      const [row, other] = [any(rows.filter(({ role }) => role !== 'gap')), any(rows)];
      const where = any(['before', 'into', 'after'] as const);
      const wrappers = wrapperChoices(vocabulary, project());
      const within = rows.filter((inner) => inner !== row && inner.role === 'node' && isWithin(inner, row));
      const edit = any([
        'add',
        'move',
        'move',
        'move',
        'disable',
        'remove',
        ...(row.role === 'node' ? ['wrap', 'extract', 'unwrap'] : []),
      ]);
      let logs = logsIn(before);
      const lose = (outer: Row, kept?: Row) => {
        logs = logs.filter(
          (log) => !logsIn(outer.item.text).includes(log) || logsIn(kept?.item.text ?? '').includes(log),
        );
      };
      if (edit === 'add') {
        changes.addValue(other, where, { log: `L1${round}` });
        logs.push(`L1${round}`);
      } else if (edit === 'move') {
        const path = changes.move(row, other, where);
        if (path) assert.deepEqual(project().opened.at(path).value, row.item.value, `${before}\ngave\n${text()}`);
      } else if (edit === 'remove' && row.parent && row.role !== 'state') {
        changes.remove(row);
        lose(row);
      } else if (edit === 'unwrap' && within.length) {
        const inner = any(within);
        changes.unwrap(row.item, inner.item);
        lose(row, inner);
      } else if (edit === 'disable' && row.role !== 'state') changes.toggleDisabled(row);
      else if (edit === 'wrap') changes.wrap(row, any(wrappers).value);
      else if (edit === 'extract' && row.parent) changes.extract(row, rows[0]?.item ?? assert.fail(), `part_${round}`);
      const story = `${edit} of ${row.item.id}, ${where} ${other.item.id}:\n${before}\ngave\n${text()}`;
      assert.equal(useSession.getState().failure, null, story);
      assert.deepEqual(commentsIn(text()).sort(), commentsIn(TREE).sort(), story);
      assert.deepEqual(logsIn(text()), logs.sort(), story);
      assert.doesNotMatch(text(), /pasted_here/, story);
    }
    assert.doesNotThrow(() => check(text()), text());
    while (useSession.getState().undo.length) travel('undo');
    assert.equal(text(), TREE);
  }
});

test('an edit changes only its own lines, and a subtree gets the parameters that it uses', async (context) => {
  const start = `picket: 1
trees:
  main:
    parameters: {spot: position, stay: 2}
    do:
      # go
      - move_to: spot # there
      - fallback: [{wait: stay}, crouch]
`;
  const { vocabulary, reset, text, project } = await open(context, start);
  const tree = project().definition('trees', 'main') ?? assert.fail();
  const [, go, fallback, wait] = outline(vocabulary, tree) as [Row, Row, Row, Row];
  const gives = (change: () => unknown, expected: string) => {
    change();
    assert.equal(text(), expected);
    check(expected);
    reset();
  };
  const lines = '      # go\n      - move_to: spot # there\n';
  gives(() => changes.move(go, fallback, 'after'), start.replace(lines, '') + lines);
  gives(() => changes.toggleDisabled(wait), start.replace('{wait: stay}', '{if: false, then: $&, else: fail}'));
  gives(
    () => changes.extract(wait, tree, 'rest'),
    `${start.replace('{wait: stay}', '{tree: rest, stay: stay}')}  rest: {parameters: {stay: 2}, do: {wait: stay}}\n`,
  );
});

test("a new project's stock tree is copied into it by the first edit", async (context) => {
  picket('new', `${scratch}/new`);
  const start = readFileSync(`${scratch}/new/scenario.yaml`, 'utf8');
  const { vocabulary, text, project } = await open(context, start);
  const stock =
    project()
      .definitions('trees')
      .find(({ file }) => file.stock) ?? assert.fail();
  const leaf = outline(vocabulary, stock).findLast(({ role }) => role === 'node') ?? assert.fail();
  const path = changes.addValue(leaf, 'after', { log: 'Mine.' }) ?? assert.fail();
  assert.equal(project().opened.at(path).text, '{log: Mine.}');
  assert.equal(project().definition('trees', stock.key)?.file.stock, false);
  check(text());
  travel('undo');
  assert.equal(text(), start);
});

test('whatever the palette offers loads', async (context) => {
  const start = `picket: 1
include: [stock:squad]
manifest: {actions: [{name: guarded, kind: decorator, args: [{name: by}]}, {name: rota, kind: composite}]}
formations: {ranks: {}}
spots: [{tag: bench, at: [1, 1]}]
trees: {all: [wait_forever]}
`;
  const { vocabulary, text, project } = await open(context, start);
  const choices = paletteOf(vocabulary, project()).filter(({ label }) => label !== 'all');
  assert.ok(
    ['selector', 'guarded', 'rota', 'set', 'bark', 'with', 'use'].every((name) =>
      choices.some(({ label }) => label === name),
    ),
  );
  for (const { value } of choices) {
    const [root] = outline(vocabulary, project().definition('trees', 'all') ?? assert.fail());
    changes.addValue(root ?? assert.fail(), 'into', value);
  }
  check(text());
  const rows = outline(vocabulary, project().definition('trees', 'all') ?? assert.fail());
  for (const kind of ['guarded', 'rota', 'with'])
    assert.deepEqual(
      rows.filter(({ parent }) => parent?.kind === kind).map((row) => row.kind),
      ['succeed'],
    );
});

const SCENE = `picket: 1
level:
  doors: [{name: gate, from: [3, 0], to: [3, 1]}]
  lights: [{name: gate, at: [1, 1]}]
  obstacles: [{name: crate, at: [9, 9], radius: 1}]
  areas: [{name: mud, at: [5, 5], radius: 1}]
spots: [{tag: bench, at: [0, 4]}]
routes: {wall: [[0, 0], [2, 0]]}
points: {post: [1, 1]}
boards: {memory: {keys: {post: [0, 0], way: {type: route}}}}
types: {grunt: {area_costs: {mud: 2}, tree: {use: bench, do: wait_forever}}}
agents:
  - {name: ann, at: [0, 0], set: {memory.way: wall}, tree: [{move_to: "post + memory.post"}, {log: post}, {perform: wall}]}
  - {name: anna, tree: {patrol: wall}}
squads:
  - {name: red, leader: ann, members: {grunt: 1}}
timeline:
  - {t: 1, door: gate, open: true}
  - {t: 1, light: gate, on: false}
  - {t: 1, agent: red.1, damage: 1, by: ann}
  - {t: 1, obstacle: crate, on: false}
  - {t: 1, area: mud, on: false}
  - {t: 2, squad: red, patrol: wall}
expect:
  - {event: door, name: gate}
  - {holds: "distance(self, post) < 9", agent: anna}
`;

test('a new name reaches every use of the thing and nothing else, and a deletion takes what was about it', async (context) => {
  const { vocabulary, reset, text, project } = await open(context, SCENE);
  const first = (name: string) =>
    thingsOf(project(), KINDS.find((kind) => kind.name === name) ?? assert.fail())[0] ?? assert.fail();
  for (const [kind, uses] of [
    ['agent', /\bann\b/g],
    ['squad', /\bred\b/g],
    ['door', /(?<=doors: \[\{name: |door: |door, name: )gate/g],
    ['light', /(?<=lights: \[\{name: |light: )gate/g],
    ['obstacle', /crate/g],
    ['area', /mud/g],
    ['spot', /bench/g],
    ['route', /(?<!perform: )wall/g],
    ['point', /(?<=points: \{|"|self, )post/g],
  ] as const) {
    renameThing(vocabulary, first(kind), 'other');
    // Quotes that the new text does not need may go.
    assert.equal(text().replaceAll('"', ''), SCENE.replace(uses, 'other').replaceAll('"', ''), kind);
    check(text());
    travel('undo');
    assert.equal(text(), SCENE);
  }
  for (const kind of ['agent', 'squad', 'door', 'light', 'obstacle', 'area']) {
    reset();
    deleteThing(vocabulary, first(kind));
    check(text());
    assert.equal(project().list('timeline').length, kind === 'squad' ? 4 : 5, kind);
  }
});

// Edits change the characters of what they edit, and no others.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { clashesOf, merge, settle } from '../../apps/studio/page/src/edit/merge';
import { asSaved } from '../../apps/studio/page/src/edit/saving';
import { plainText } from '../../apps/studio/page/src/edit/session';
import { keepComments } from '../../apps/studio/page/src/edit/yaml-comments';
import {
  appendItem,
  copyDefinition,
  removeValue,
  setValue,
  swapItems,
  wrapInList,
} from '../../apps/studio/page/src/edit/yaml-edit';
import { type Path, parse } from '../../apps/studio/page/src/edit/yaml-read';
import { type Value, isRecord } from '../../apps/studio/page/src/edit/yaml-write';

test('a value is replaced where it stands', () => {
  assert.equal(setValue('A:   { FOV: 60 ,x: 1 }  # wide\n', ['a', 'fov'], 90), 'A:   { FOV: 90 ,x: 1 }  # wide\n');
  assert.equal(setValue('at: [ 1.50,  2 ]', ['at'], [1.5, 3]), 'at: [ 1.50,  3 ]');
  assert.equal(setValue('a: "5"\n', ['a'], 6), 'a: "6"\n');
  assert.equal(setValue(setValue('a: 1', ['a'], '-'), ['a'], '-5'), 'a: -5');
  assert.equal(setValue('a: # later\nb: 1\n', ['a'], 2), 'a: 2 # later\nb: 1\n');
  assert.equal(setValue('a: >-\n  long\n  text\nb: 1\n', ['a'], 'x'), 'a: x\nb: 1\n');
  assert.equal(setValue('{a: x}', ['a'], 'min(a, b)'), '{a: "min(a, b)"}');
  assert.equal(setValue('a: x', ['a'], '#ff0000'), 'a: "#ff0000"');
});

test('what is new takes the style of its neighbours', () => {
  assert.equal(setValue('a:\n    b: 1 # one\n\n# c\nc: 2', ['a', 'd'], 3), 'a:\n    b: 1 # one\n    d: 3\n\n# c\nc: 2');
  assert.equal(setValue('a: {b: 1}\n', ['a', 'c', 'd'], 2), 'a: {b: 1, c: {d: 2}}\n');
  assert.equal(setValue('a: 1\n', ['b', 'c'], { d: 2 }), 'a: 1\n\nb:\n  c: {d: 2}\n');
  assert.equal(appendItem('a:\n- 1 # one\nb: 2\n', ['a'], 2), 'a:\n- 1 # one\n- 2\nb: 2\n');
  assert.equal(appendItem('a: [\n  1 # one\n ]\n', ['a'], 2), 'a: [\n  1, # one\n  2\n ]\n');
  assert.deepEqual(JSON.parse(setValue('{\n "a": 1\n}', ['b'], { c: 'high', d: '2' })), {
    a: 1,
    b: { c: 'high', d: 2 },
  });
});

test('an alias leads to its anchor, and a merged key is overridden', () => {
  const text = 'a: &x {b: 1}\nc: *x\nd: {<<: *x}\n';
  assert.equal(setValue(text, ['c', 'b'], 2), text.replace('b: 1', 'b: 2'));
  assert.equal(setValue(text, ['d', 'b'], 2), text.replace('<<: *x', '<<: *x, b: 2'));
});

test('comments stay when items go, and travel when they move', () => {
  const text = 'a: # list\n  # first\n  - x: 1 # one\n    y: 2\n  - z\n';
  assert.equal(swapItems(text, ['a'], 0, 1), 'a: # list\n  - z\n  # first\n  - x: 1 # one\n    y: 2\n');
  assert.equal(removeValue(removeValue(text, ['a', 1]), ['a', 0]), 'a: [] # list\n  # first\n');
  assert.equal(wrapInList('do:\n  a: 1 # one\n  b: 2\n', ['do']), 'do:\n  - a: 1 # one\n    b: 2\n');
  const stock = 'trees:\n  # Why.\n  t:\n    - a # how\n  u: b\n';
  const copied = copyDefinition('trees:\n    v: c\n', stock, ['trees', 't'], ['a']);
  assert.equal(copied, 'trees:\n    v: c\n    # Why.\n    t:\n      - a # how\n');
});

test('line ends and a byte-order mark come back', () => {
  for (const saved of ['\ufeffa: 1\r\nb: 2\r\nd: 4', 'a: 1\n', 'a: 1\rb: 2\r'])
    assert.equal(asSaved(plainText(saved), saved), saved);
  assert.equal(asSaved('a\nb\nc\nd\n', 'a\r\nb\nc\r\n'), 'a\r\nb\r\nc\r\nd\r\n');
});

test('a list that grows or shrinks keeps its lines, and no edit loses a comment', () => {
  const text = 'grid: |\n  #.#\na:\n  - [1, 2] # one\n  # two\n  - [3, 4]\n';
  const [one, two, three] = [
    [1, 2],
    [3, 4],
    [5, 6],
  ];
  assert.equal(setValue(text, ['a'], [one, three, two]), text.replace('one\n', 'one\n  - [5, 6]\n'));
  assert.equal(keepComments(text, setValue(text, ['a'], [two])), 'grid: |\n  #.#\na:\n  # one\n  # two\n  - [3, 4]\n');
  assert.equal(keepComments(text, setValue(text, ['a'], 1)), 'grid: |\n  #.#\n# one\n# two\na: 1\n');
  assert.equal(keepComments(text, removeValue(text, ['grid'])), text.slice(text.indexOf('a:')));
});

test('a merge clashes only where the same lines changed', () => {
  const lines = (letters: string) => [...letters].join('\n');
  for (const [ours, theirs, asOurs, asTheirs = asOurs] of [
    ['Abcd', 'abcD', 'AbcD'],
    ['Abcd', 'aBcd', 'ABcd'],
    ['AbCd', 'aBxcd', 'ABxCd'],
    ['acd', 'abCd', 'aCd'],
    ['aBcd', 'aBcd', 'aBcd'],
    ['AXcd', 'aYCd', 'AXCd', 'AYCd'],
    ['abcdx', 'abcdy', 'abcdx', 'abcdy'],
    ['acd', 'aBcd', 'acd', 'aBcd'],
  ] as [string, string, string, string?][]) {
    const merged = merge(lines('abcd'), lines(ours), lines(theirs));
    assert.deepEqual([settle(merged), settle(merged, () => 'theirs')], [lines(asOurs), lines(asTheirs)]);
    assert.equal(clashesOf(merged).length, asOurs === asTheirs ? 0 : 1);
  }
});

const AWKWARD = `# top
a:
- - 1
  - [2, 3, ]
- b: &unused
    c: |
      text

    d: {e: f , g: [
      1, # one
      {h: i},
      3
     ]}
  j: 'k'
-
  l: m
名: {n: [], o: {}}`;

function containersOf(value: Value, path: Path = []): [Path, Value[] | Record<string, Value>][] {
  if (!Array.isArray(value) && !isRecord(value)) return [];
  const inner = Object.entries(value).flatMap(([key, item]) =>
    containersOf(item, [...path, Array.isArray(value) ? Number(key) : key]),
  );
  return [[path, value], ...inner];
}

test('random edits of the text do what they do to the plain value', () => {
  const values: Value[] = [
    '7',
    'a, b: c #d',
    '- x',
    'null',
    ['1', '2'],
    { p: ['q'] },
    Array<Value>(9).fill({ long: 'enough for lines' }),
  ];
  let seed = 1;
  const below = (count: number) => (seed = (seed * 48271) % 2147483647) % count;
  const json = JSON.stringify(parse(AWKWARD).value, null, 2);
  const stock = readFileSync('content/scenarios/firefight.yaml', 'utf8');
  for (const first of [stock, stock, ...Array<string>(40).fill(AWKWARD), ...Array<string>(10).fill(json)]) {
    let text = first;
    for (let round = 0; round < 12; round++) {
      const expected = structuredClone(parse(text).value ?? null);
      const all = containersOf(expected);
      const [path, container] = all[below(all.length)] ?? assert.fail();
      const value = values[below(values.length)] ?? null;
      const keys = Object.keys(container);
      const [index, other] = [below(keys.length || 1), below(keys.length || 1)];
      const kind = keys.length > (path.length ? 0 : 1) ? below(4) : 0;
      const before = text;
      if (!Array.isArray(container)) {
        const key = kind ? (keys[index] ?? '') : `new_${round}`;
        text = kind === 1 ? removeValue(text, [...path, key]) : setValue(text, [...path, key], value);
        if (kind === 1) Reflect.deleteProperty(container, key);
        else container[key] = value;
      } else if (kind === 0) {
        text = appendItem(text, path, value);
        container.push(value);
      } else if (kind === 1) {
        text = removeValue(text, [...path, index]);
        container.splice(index, 1);
      } else if (kind === 2) {
        text = setValue(text, [...path, index], value);
        container[index] = value;
      } else {
        text = swapItems(text, path, index, other);
        container.splice(other, 1, ...container.splice(index, 1, container[other] ?? null));
      }
      assert.deepEqual(
        parse(text).value,
        expected,
        `edit ${kind} of ${path.join('.')}.${index}:\n${before}\ngave\n${text}`,
      );
      if (first === json) JSON.parse(text);
    }
  }
});

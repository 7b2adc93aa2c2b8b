// Changes to a YAML text that touch only the characters of what changes. Nothing is ever written out afresh.
import { type Node, isAlias, isMap, isScalar, isSeq } from 'yaml';
import {
  type Collection,
  type Parsed,
  type Path,
  type Spot,
  isBarePair,
  isCollection,
  isEmpty,
  parse,
  startOf,
} from './yaml-read';
import {
  type Context,
  type Value,
  indented,
  isPlain,
  writeBlockEntry,
  writeBlockItem,
  writeInline,
  writeKey,
} from './yaml-write';

export type Splice = [from: number, to: number, insert: string];

export function apply({ text }: Parsed, splices: Splice[]): string {
  for (const [from, to, insert] of [...splices].sort((a, b) => b[0] - a[0] || b[1] - a[1]))
    text = text.slice(0, from) + insert + text.slice(to);
  return text;
}

export function contextOf(file: Parsed, parent: Collection | undefined): Context {
  return /^\s*\{\s*"/.test(file.text) ? 'json' : parent?.flow ? 'flow' : 'block';
}

export function dropLines(file: Parsed, start: number, end: number): Splice {
  return [Math.max(file.lineStart(start) - 1, 0), file.lineEnd(end) + (file.lineStart(start) ? 0 : 1), ''];
}

function replaceWith(file: Parsed, { node, entry }: Spot, written: string): Splice[] {
  if (entry && isEmpty(node)) {
    const slot = file.valueSlot(entry);
    return [[slot, slot, `${slot === file.endOf(entry.key) ? ':' : ''} ${written}`]];
  }
  if (!node) return [[file.text.length, file.text.length, `${written}\n`]];
  const end = file.endOf(node);
  if (isEmpty(node)) return [[end, end, ` ${written}`]];
  if (!isCollection(node) || node.flow) return [[startOf(node), end, written]];
  if (!entry) return [[file.itemStart(node, 0), end, written]];
  return [[file.valueSlot(entry), file.valueSlot(entry), ` ${written}`], dropLines(file, file.itemStart(node, 0), end)];
}

function isSame(node: Node | null, value: Value): boolean {
  if (!isScalar(node) || isEmpty(node)) return false;
  return typeof value === 'number' ? Number(node.value) === value : node.value === String(value);
}

function replace(file: Parsed, spot: Spot, value: Value): Splice[] {
  const { node } = spot;
  if (isSeq(node) && Array.isArray(value) && node.items.length === value.length) {
    const parent = node as Collection;
    return value.flatMap((item, index) => replace(file, { node: node.items[index] as Node, parent, index }, item));
  }
  if (typeof value !== 'object' && isSame(node, value)) return [];
  const context = contextOf(file, spot.parent);
  // Quotes that were the writer's choice stay. Those that a half-typed value needed do not.
  const keepsQuotes =
    isScalar(node) && node.type === 'QUOTE_DOUBLE' && isPlain(String(node.value), context) && typeof value !== 'object';
  const written = keepsQuotes ? JSON.stringify(String(value)) : writeInline(value, context);
  return replaceWith(file, spot, written);
}

/** Adds an entry or an item, already written, after the last. */
function insertLast(file: Parsed, parent: Collection, written: string): Splice[] {
  const last = parent.items.length - 1;
  if (last < 0) return [[startOf(parent) + 1, startOf(parent) + 1, written]];
  const start = file.itemStart(parent, last);
  const end = file.itemEnd(parent, last);
  const onItsLine = indented(`\n${written}`, file.columnOf(start));
  const lineEnd = file.lineEnd(end);
  if (!parent.flow) return [[lineEnd, lineEnd, onItsLine]];
  if (!file.opensLine(start)) return [[end, end, `, ${written}`]];
  const rest = file.text.slice(end, lineEnd);
  if (/^\s*,\s*(#|$)/.test(rest)) return [[lineEnd, lineEnd, `${onItsLine},`]];
  return /^\s+#/.test(rest) ? [[end, lineEnd, `,${rest}${onItsLine}`]] : [[end, end, `,${onItsLine}`]];
}

const columnWithin = (file: Parsed, parent: Collection) => (parent.flow ? 0 : file.columnOf(file.itemStart(parent, 0)));

function addEntry(file: Parsed, map: Collection, key: string, value: Value): Splice[] {
  const context = contextOf(file, map);
  const inline = `${writeKey(key, context)}: ${writeInline(value, context)}`;
  const [start, end] = [startOf(map), file.endOf(map)];
  if (isBarePair(map)) return [[start, end, `{${file.text.slice(start, end)}, ${inline}}`]];
  if (map.flow) return insertLast(file, map, inline);
  if (map !== file.root) return insertLast(file, map, writeBlockEntry(key, value, columnWithin(file, map)));
  const entries = typeof value === 'object' && value && !Array.isArray(value) ? Object.entries(value) : [];
  const lines = entries.map(([name, definition]) => `\n${writeBlockEntry(name, definition, 2)}`).join('');
  return insertLast(file, map, lines ? `\n${key}:${indented(lines, 2)}` : writeBlockEntry(key, value, 0));
}

const nested = (path: Path, value: Value) =>
  path.reduceRight<Value>((inner, step) => (typeof step === 'number' ? [inner] : { [step]: inner }), value);

/** Makes any maps that are missing on the way. */
export function setValue(text: string, path: Path, value: Value): string {
  const file = parse(text);
  let spot: Spot = { node: file.root, index: 0 };
  for (const [depth, step] of path.entries()) {
    const next = file.child(spot.node, step, depth < path.length - 1);
    if (next) {
      spot = next;
      continue;
    }
    const parent = file.resolve(spot.node);
    const rest = nested(path.slice(depth + 1), value);
    if (isMap(parent)) return apply(file, addEntry(file, parent as Collection, String(step), rest));
    if (isSeq(parent)) return appendItem(text, path.slice(0, depth), rest);
    return apply(file, replace(file, spot, nested(path.slice(depth), value)));
  }
  const length = isSeq(spot.node) ? spot.node.items.length : 0;
  if (length && Array.isArray(value) && value.length && value.length !== length)
    return resizeList(file, path, spot.node as Collection, value);
  return apply(file, replace(file, spot, value));
}

/** Adds or removes items where the two lists start to differ, so that the others keep their lines and comments. */
function resizeList(file: Parsed, path: Path, list: Collection, values: Value[]): string {
  const old = file.valueAt(list) as Value[];
  const at = old.findIndex((item, index) => writeInline(item, 'flow') !== writeInline(values[index] ?? null, 'flow'));
  const index = at < 0 ? old.length : at;
  const resized =
    old.length > values.length
      ? removeValue(file.text, [...path, index])
      : insertItem(file.text, path, index, values[index] ?? null);
  return setValue(resized, path, values);
}

/** Before the item at `index` and the comments above that one, or after the last. */
export function insertItem(text: string, path: Path, index: number, value: Value): string {
  const file = parse(text);
  const list = file.resolve(file.find(path)?.node ?? null);
  if (!isCollection(list) || index >= list.items.length) return appendItem(text, path, value);
  const [start] = spanOf(file, list, index);
  const column = file.columnOf(start);
  const written = list.flow ? `${writeInline(value, contextOf(file, list))},` : writeBlockItem(value, column);
  const gap = list.flow && !file.opensLine(start) ? ' ' : `\n${' '.repeat(column)}`;
  return apply(file, [[start, start, indented(written, column) + gap]]);
}

export function appendItem(text: string, path: Path, value: Value): string {
  const file = parse(text);
  const list = file.resolve(file.find(path)?.node ?? null);
  if (!isCollection(list) || !isSeq(list)) return setValue(text, path, [value]);
  const written = list.flow
    ? writeInline(value, contextOf(file, list))
    : writeBlockItem(value, columnWithin(file, list));
  return apply(file, insertLast(file, list, written));
}

function removeFromFlow(file: Parsed, parent: Collection, index: number): Splice[] {
  const start = file.itemStart(parent, index);
  const end = file.itemEnd(parent, index);
  const comma = /^[ \t]*,[ \t]*/.exec(file.text.slice(end, file.lineEnd(end)))?.[0] ?? '';
  const after = end + comma.length;
  const isLast = index === parent.items.length - 1;
  const previous = index > 0 ? file.itemEnd(parent, index - 1) : start;
  const gap = file.text.slice(previous, start);
  if (index > 0 && (isLast || !file.opensLine(start)) && !gap.includes('#') && !(file.opensLine(start) && comma))
    return [[previous, end, '']];
  if (!comma && !isLast) return [[start, file.itemStart(parent, index + 1), '']];
  const fillsLines = file.opensLine(start) && /^\s*(#|$)/.test(file.text.slice(after, file.lineEnd(after)));
  return [fillsLines ? dropLines(file, start, end) : [start, after, '']];
}

export function removeValue(text: string, path: Path): string {
  const file = parse(text);
  const owner = file.find(path.slice(0, -1));
  const spot = owner && file.child(owner.node, path.at(-1) ?? '', false);
  if (!owner || !spot?.parent) return text;
  const { parent, index } = spot;
  if (parent.flow) return apply(file, removeFromFlow(file, parent, index));
  if (parent.items.length === 1) return apply(file, replaceWith(file, owner, isMap(parent) ? '{}' : '[]'));
  const start = file.itemStart(parent, index);
  if (file.opensLine(start)) return apply(file, [dropLines(file, start, file.itemEnd(parent, index))]);
  return apply(file, [[start, file.itemStart(parent, index + 1), '']]);
}

/** An item of a block, with the comments that are just above it and beside it. */
export function spanOf(file: Parsed, parent: Collection, index: number): [number, number] {
  let start = file.itemStart(parent, index);
  if (parent.flow) return [start, file.itemEnd(parent, index)];
  const margin = `${' '.repeat(file.columnOf(start))}#`;
  while (file.opensLine(start) && file.lineStart(start) > 0) {
    const above = file.lineStart(file.lineStart(start) - 1);
    if (!file.text.startsWith(margin, above)) break;
    start = above + margin.length - 1;
  }
  return [start, file.lineEnd(file.itemEnd(parent, index))];
}

export function swapItems(text: string, path: Path, first: number, second: number): string {
  const file = parse(text);
  const list = file.resolve(file.find(path)?.node ?? null);
  if (!isCollection(list) || first === second || !list.items[first] || !list.items[second]) return text;
  const a = spanOf(file, list, first);
  const b = spanOf(file, list, second);
  return apply(file, [
    [...a, text.slice(...b)],
    [...b, text.slice(...a)],
  ]);
}

export function renameKey(text: string, path: Path, key: string): string {
  const file = parse(text);
  const { entry, parent } = file.find(path) ?? {};
  if (!entry) return text;
  return apply(file, [[startOf(entry.key), file.endOf(entry.key), writeKey(key, contextOf(file, parent))]]);
}

/** Makes a value the only item of a list. */
export function wrapInList(text: string, path: Path): string {
  const file = parse(text);
  const spot = file.find(path);
  if (!spot?.node) return text;
  const { node } = spot;
  const end = file.endOf(node);
  if (isScalar(node)) return apply(file, replace(file, spot, [String(node.value)]));
  if (isAlias(node) || node.flow) return apply(file, [[startOf(node), end, `[${text.slice(startOf(node), end)}]`]]);
  const start = file.itemStart(node as Collection, 0);
  return apply(file, [[start, end, `- ${indented(text.slice(start, end), 2)}`]]);
}

/** Copies a definition, such as ['sensors', 'eyes'], from another file, with its comments where the layout allows. */
export function copyDefinition(text: string, from: string, path: Path, value: Value): string {
  const placed = parse(setValue(text, path, value));
  const source = parse(from);
  const [original, copy] = [source.find(path), placed.find(path)];
  if (!original?.parent || !copy?.parent || original.parent.flow || copy.parent.flow) return placed.text;
  const [start, end] = spanOf(source, original.parent, original.index);
  const lines = from.slice(start, end).replace(new RegExp(`\n {0,${source.columnOf(start)}}`, 'g'), '\n');
  const at = placed.itemStart(copy.parent, copy.index);
  return apply(placed, [[at, placed.itemEnd(copy.parent, copy.index), indented(lines, placed.columnOf(at))]]);
}

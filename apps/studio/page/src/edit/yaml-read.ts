// Finds values in a YAML text, with the ranges that they were written in.
import { type Node, type Pair, type YAMLMap, type YAMLSeq, isAlias, isMap, isScalar, isSeq, parseDocument } from 'yaml';
import type { Value } from './yaml-write';

export type Path = readonly (string | number)[];
export type Entry = Pair<Node, Node | null>;
export type Collection = YAMLMap<Node, Node | null> | YAMLSeq<Node>;

/** Where a value stands. The root has no parent, and a key with no value may have no node. */
export interface Spot {
  node: Node | null;
  parent?: Collection;
  entry?: Entry;
  index: number;
}

/** A user's own name matches exactly, and a keyword in any letter case. */
export function findKey(keys: string[], key: string): number {
  const exact = keys.indexOf(key);
  return exact >= 0 ? exact : keys.findIndex((other) => other.toLowerCase() === key.toLowerCase());
}

export const keyOf = ({ key }: Entry) => (isScalar(key) ? String(key.source ?? key.value) : '');
export const isCollection = (node: unknown): node is Collection => isMap(node) || isSeq(node);
/** A map of one entry in a `[..]`, written with no braces. */
export const isBarePair = (node: Node) => isMap(node) && node.flow === true && !node.srcToken;
export const startOf = (node: Node) => node.range?.[0] ?? 0;

const MOST_ALIASES = 10000;

export class Parsed {
  private readonly document;
  /** Undefined if the text is not YAML. */
  readonly value: Value | undefined;

  constructor(readonly text: string) {
    this.document = parseDocument(text, {
      schema: 'failsafe',
      keepSourceTokens: true,
      uniqueKeys: false,
      merge: true,
      logLevel: 'error',
    });
    try {
      this.value = this.document.errors.length
        ? undefined
        : (this.document.toJS({ maxAliasCount: MOST_ALIASES }) as Value);
    } catch {
      // An alias with no anchor, which the loader reports.
      this.value = undefined;
    }
  }

  /** Why it has no value. The loader forgives some things that this parser does not, such as a list indented too little. */
  get fault(): { offset: number; message: string } {
    const [first] = this.document.errors;
    return { offset: first?.pos[0] ?? 0, message: first?.message.split(/:?\n/)[0] ?? 'An alias has no anchor' };
  }

  get root(): Node | null {
    return this.document.contents;
  }

  resolve(node: Node | null): Node | null {
    return isAlias(node) ? (node.resolve(this.document) ?? null) : node;
  }

  valueAt(node: Node): Value {
    return node.toJS(this.document, { maxAliasCount: MOST_ALIASES }) as Value;
  }

  /** `merged` also looks in the maps that `<<` brings in. */
  child(node: Node | null, step: string | number, merged: boolean): Spot | undefined {
    const parent = this.resolve(node);
    if (!isCollection(parent)) return undefined;
    if (isSeq(parent)) {
      const item = typeof step === 'number' ? parent.items[step] : undefined;
      return item && { node: item, parent, index: Number(step) };
    }
    const index = findKey(parent.items.map(keyOf), String(step));
    const entry = parent.items[index];
    if (entry) return { node: entry.value, parent, entry, index };
    const bases = merged ? this.resolve(parent.items.find((other) => keyOf(other) === '<<')?.value ?? null) : null;
    const maps = isSeq(bases) ? (bases.items as Node[]) : [bases];
    return maps.map((base) => this.child(base, step, true)).find(Boolean);
  }

  find(path: Path): Spot | undefined {
    return path.reduce<Spot | undefined>((spot, step) => spot && this.child(spot.node, step, true), {
      node: this.root,
      index: 0,
    });
  }

  /** Just after a value's last character, before any comment or line end. */
  endOf(node: Node): number {
    const last = isCollection(node) && !node.flow ? node.items.length - 1 : -1;
    if (last >= 0) return this.itemEnd(node as Collection, last);
    let end = node.range?.[1] ?? 0;
    while (end > 0 && /\s/.test(this.text.charAt(end - 1))) end--;
    return end;
  }

  itemEnd(parent: Collection, index: number): number {
    if (isSeq(parent)) return this.endOf(parent.items[index] as Node);
    const entry = parent.items[index] as Entry;
    return entry.value && !isEmpty(entry.value) ? this.endOf(entry.value) : this.valueSlot(entry);
  }

  /** At its dash or its anchor, if it has one. */
  itemStart(parent: Collection, index: number): number {
    const leads = ({ type }: { type: string }) => ['seq-item-ind', 'explicit-key-ind', 'anchor', 'tag'].includes(type);
    if (isMap(parent)) {
      const entry = parent.items[index] as Entry;
      return entry.srcToken?.start.find(leads)?.offset ?? startOf(entry.key);
    }
    const token = parent.srcToken;
    const items = token && 'items' in token ? token.items.filter((item) => parent.flow || item.start.some(leads)) : [];
    return items[index]?.start.find(leads)?.offset ?? startOf(parent.items[index] as Node);
  }

  /** After an entry's colon, and any anchor or tag of its value. */
  valueSlot(entry: Entry): number {
    const last = entry.srcToken?.sep?.findLast(({ type }) => ['map-value-ind', 'anchor', 'tag'].includes(type));
    return last ? last.offset + last.source.length : this.endOf(entry.key);
  }

  lineStart(offset: number): number {
    return offset > 0 ? this.text.lastIndexOf('\n', offset - 1) + 1 : 0;
  }

  lineEnd(offset: number): number {
    const end = this.text.indexOf('\n', offset);
    return end < 0 ? this.text.length : end;
  }

  columnOf(offset: number): number {
    return offset - this.lineStart(offset);
  }

  opensLine(offset: number): boolean {
    return !this.text.slice(this.lineStart(offset), offset).trim();
  }

  /** The loader counts lines and characters from 1. */
  offsetOf(line: number, column: number): number {
    let start = 0;
    while (--line > 0) start = Math.min(this.lineEnd(start) + 1, this.text.length);
    const characters = [...this.text.slice(start, this.lineEnd(start))];
    return start + characters.slice(0, Math.max(column - 1, 0)).join('').length;
  }
}

export const isEmpty = (node: Node | null) => !node || (isScalar(node) && node.range?.[0] === node.range?.[1]);

const recent = new Map<string, Parsed>();
const MOST_KEPT = 32;

export function parse(text: string): Parsed {
  const parsed = recent.get(text) ?? new Parsed(text);
  recent.delete(text);
  recent.set(text, parsed);
  for (const oldest of recent.keys()) if (recent.size > MOST_KEPT) recent.delete(oldest);
  return parsed;
}

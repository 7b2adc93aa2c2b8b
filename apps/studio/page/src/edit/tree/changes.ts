// The edits of a tree. Each is one step of the history, and returns the path of the row to choose next.
import { type Item, unusedName } from '../project';
import { asOneStep } from '../session';
import { type Clip, PLACEHOLDER, clipOf, commentsOf, copyClip, liftClip, pasteClip } from '../yaml-clip';
import { insertItem, removeValue, setValue } from '../yaml-edit';
import { fitLines, makeRoomForBlock } from '../yaml-layout';
import type { Path } from '../yaml-read';
import { type Value, isRecord } from '../yaml-write';
import { DISABLED_TEST, type Holder, type Row, isWithin } from './rows';

/** Stands where a node is needed and there is none yet. The first node to be put there replaces it. */
export const VACANT = 'succeed';

export type Where = 'before' | 'into' | 'after';

/** A place among the children of a holder. For one that holds a single node, 0 is before that and 1 after. */
interface Target {
  holder: Holder;
  index: number;
}

/** A node, or a branch of a selector, on its way into a tree. */
export interface Cargo {
  clip: Clip;
  isBranch: boolean;
}

const startsWith = (path: Path, start: Path) => start.every((step, depth) => path[depth] === step);
const indexOf = ({ item, place }: Row) => (place.holds === 'node' ? 0 : Number(item.key));

function fill(text: string, path: Path, clip: Clip): string {
  const needsLines = clip.isBlock || commentsOf(clip).length > 0;
  return fitLines(pasteClip(needsLines ? makeRoomForBlock(text, path) : text, path, clip), path);
}

function placeholderIn(value: Value): Path | undefined {
  if (value === PLACEHOLDER) return [];
  const parts = Array.isArray(value) ? [...value.entries()] : isRecord(value) ? Object.entries(value) : [];
  return parts
    .map(([step, part]) => {
      const rest = placeholderIn(part);
      return rest && [step, ...rest];
    })
    .find(Boolean);
}

/** Puts what is at `path` in the place of the PLACEHOLDER in `wrapper`, and that where it was. */
function wrapped(text: string, path: Path, wrapper: Value): string {
  const [lifted, clip] = liftClip(text, path);
  return clip ? fill(setValue(lifted, path, wrapper), [...path, ...(placeholderIn(wrapper) ?? [])], clip) : text;
}

function targetOf(row: Row, where: Where, isBranch: boolean): Target | undefined {
  const [first] = row.holders;
  let target = { holder: row.place, index: indexOf(row) + Number(where !== 'before') };
  if (where === 'into' && first && !(isBranch && row.role === 'branch')) {
    const isList = first.holds === 'node' && first.item.isList;
    const holder: Holder = isList ? { item: first.item, holds: 'nodes' } : first;
    target = { holder, index: holder.holds === 'node' ? 1 : holder.item.items().length };
  }
  return isBranch && target.holder.holds !== 'branches' ? undefined : target;
}

interface Gap {
  text: string;
  path: Path;
  /** Where something that was at a path is now. */
  follow(path: Path): Path;
}

function openGap(text: string, { holder: { item, holds }, index }: Target, isBranch: boolean): Gap {
  const { path } = item;
  const unmoved = (other: Path) => other;
  if (holds === 'states') {
    const state = [
      ...path,
      unusedName(
        'state',
        item.entries().map(({ key }) => key),
      ),
    ];
    return { text: setValue(text, state, { do: PLACEHOLDER }), path: [...state, 'do'], follow: unmoved };
  }
  const [only, second] = holds === 'node' ? [item] : item.items();
  const isEmptyBranch = holds === 'branches' && only?.text === `{do: ${VACANT}}`;
  const inner = holds === 'branches' && !isBranch ? ['do'] : [];
  if (only && !second && (!only.exists || only.value === VACANT || isEmptyBranch))
    return { text, path: [...only.path, ...inner], follow: unmoved };

  const list = holds === 'node' ? wrapped(text, path, [PLACEHOLDER]) : text;
  const follow = (other: Path) => {
    if (!startsWith(other, path)) return other;
    const [step, ...rest] = holds === 'node' ? [0, ...other.slice(path.length)] : other.slice(path.length);
    return step === undefined ? other : [...path, Number(step) + Number(Number(step) >= index), ...rest];
  };
  const opened = insertItem(list, path, index, inner.length ? { do: PLACEHOLDER } : PLACEHOLDER);
  return { text: opened, path: [...path, index, ...inner], follow };
}

/** Removes what is at `path`, which stood in `row`'s place, or leaves VACANT where something has to be. */
function closeGap(text: string, path: Path, row: Row, remaining: number): { text: string; isRemoved: boolean } {
  const isOptional = row.place.holds === 'node' ? row.item.key === 'else' : remaining > 0;
  if (isOptional) return { text: removeValue(text, path), isRemoved: true };
  return { text: setValue(text, path, row.role === 'branch' ? { do: VACANT } : VACANT), isRemoved: false };
}

const siblingCount = ({ place }: Row) => place.item.items().length - 1;

/** Runs a change that also says where to look next. */
function changing(item: Item, change: (text: string) => [string, Path]): Path {
  let chosen = item.path;
  item.edit((text) => {
    const [changed, path] = change(text);
    chosen = path;
    return changed;
  });
  return chosen;
}

export function add(row: Row, where: Where, { clip, isBranch }: Cargo): Path | undefined {
  const target = targetOf(row, where, isBranch);
  return (
    target &&
    changing(row.item, (text) => {
      const gap = openGap(text, target, isBranch);
      return [fill(gap.text, gap.path, clip), gap.path];
    })
  );
}

/** The nodes that name a definition of their own: its section, and what a new one holds. */
export const DEFINED_FOR: Record<string, { section: string; first: Value } | undefined> = {
  with: { section: 'tokens', first: { count: 1 } },
  bark: { section: 'barks', first: { lines: ['Hello?'] } },
};

/** Adds a node, and what it names if that does not exist yet. */
function defining<T>({ project }: Item, node: Value, addNode: () => T): T {
  return asOneStep(() => {
    const added = addNode();
    for (const [kind, name] of Object.entries(isRecord(node) ? node : {})) {
      const { section, first = null } = DEFINED_FOR[kind] ?? {};
      if (section && !project.definition(section, String(name))) project.opened.at([section, String(name)]).set(first);
    }
    return added;
  });
}

export const addValue = (row: Row, where: Where, value: Value, isBranch = false) =>
  defining(row.item, value, () => add(row, where, { clip: clipOf(value), isBranch }));

export function copy({ item, role }: Row): Cargo | undefined {
  const clip = role === 'state' ? undefined : copyClip(item.file.parsed.text, item.path);
  return clip && { clip: { ...clip, above: [] }, isBranch: role === 'branch' };
}

export function canMove(row: Row, to: Row, where: Where): boolean {
  const target = targetOf(to, where, row.role === 'branch');
  const isOwnPlace = target?.holder.item.id === row.place.item.id && siblingCount(row) < 1;
  return (
    ['node', 'branch'].includes(row.role) &&
    !isWithin(to, row) &&
    target !== undefined &&
    !isOwnPlace &&
    target.holder.item.id !== row.item.id
  );
}

export function move(row: Row, to: Row, where: Where): Path | undefined {
  const isBranch = row.role === 'branch';
  const target = targetOf(to, where, isBranch);
  if (!target || !canMove(row, to, where)) return undefined;
  return changing(row.item, (text) => {
    const [lifted, clip] = liftClip(text, row.item.path, row.place.holds !== 'node');
    if (!clip) return [text, row.item.path];
    const gap = openGap(lifted, target, isBranch);
    const from = gap.follow(row.item.path);
    const closed = closeGap(fill(gap.text, gap.path, clip), from, row, siblingCount(row));
    const depth = from.length - 1;
    const shifts =
      closed.isRemoved && startsWith(gap.path, from.slice(0, -1)) && Number(gap.path[depth]) > Number(from[depth]);
    return [closed.text, gap.path.map((step, at) => (shifts && at === depth ? Number(step) - 1 : step))];
  });
}

export function remove(row: Row): Path {
  if (row.role === 'state') return removeState(row);
  return changing(row.item, (text) => {
    const closed = closeGap(liftClip(text, row.item.path)[0], row.item.path, row, siblingCount(row));
    const isInList = closed.isRemoved && row.place.holds !== 'node';
    return [
      closed.text,
      isInList ? [...row.place.item.path, Math.min(indexOf(row), siblingCount(row) - 1)] : row.item.path,
    ];
  });
}

export function wrap({ item }: Row, make: (child: Value) => Value): Path {
  const wrapper = make(PLACEHOLDER);
  return defining(item, wrapper, () => changing(item, (text) => [wrapped(text, item.path, wrapper), item.path]));
}

/** Replaces `outer` by `inner`, which is within it. */
export function unwrap(outer: Item, inner: Item): Path {
  return changing(outer, (text) => {
    const [lifted, clip] = liftClip(text, inner.path);
    return [clip ? fill(liftClip(lifted, outer.path)[0], outer.path, clip) : text, outer.path];
  });
}

/** The file stays valid: a node goes under `if: false`, with whichever result makes its parent pass over it. */
export function toggleDisabled(row: Row): Path {
  const { item, parent, role, isDisabled } = row;
  if (role === 'branch') {
    const when = item.get('when');
    const test = isDisabled ? DISABLED_TEST.exec(when.text)?.[1] : when.exists ? `false and (${when.text})` : 'false';
    if (test) when.set(test);
    else when.remove();
    return item.path;
  }
  if (isDisabled) return unwrap(item, row.shown);
  const endsWithAny = parent?.kind === 'parallel' && parent.shown.get('until').word === 'any';
  const otherwise = parent?.kind === 'fallback' ? 'fail' : endsWithAny ? 'wait_forever' : '';
  return wrap(row, (child) => ({ if: false, then: child, ...(otherwise && { else: otherwise }) }));
}

/** Makes it a tree of its own, in the same file. The parameters of `tree` that it uses are passed on. */
export function extract({ item }: Row, tree: Item, name: string): Path {
  const words = new Set(item.text.match(/(?<![\w.])\w+/g));
  const used = tree
    .get('parameters')
    .entries()
    .filter(({ key }) => words.has(key));
  const parameters = Object.fromEntries(used.map(({ key, value }) => [key, value ?? null]));
  return changing(item, (text) => {
    const [lifted, clip] = liftClip(text, item.path);
    if (!clip) return [text, item.path];
    const called = setValue(lifted, item.path, {
      tree: name,
      ...Object.fromEntries(used.map(({ key }) => [key, key])),
    });
    const defined = setValue(called, ['trees', name], used.length ? { parameters, do: PLACEHOLDER } : PLACEHOLDER);
    return [fill(defined, ['trees', name, ...(used.length ? ['do'] : [])], clip), item.path];
  });
}

/** Those of the machine itself, which lead out of any state, and then each state's. */
export const transitionsOf = (machine: Item) =>
  [machine, ...machine.get('states').entries()].flatMap((owner) => owner.get('transitions').items());

export function addTransition(owner: Item, to: string) {
  const list = owner.get('transitions');
  asOneStep(() => {
    list.append({ on: 'success', to });
    list.edit((text) => fitLines(text, [...list.path, 0]));
  });
}

export function renameState({ item }: Row, name: string): Path {
  const machine = item.parent.parent;
  asOneStep(() => {
    for (const use of [machine.get('start'), ...transitionsOf(machine).map((transition) => transition.get('to'))])
      if (use.text === item.key) use.set(name);
    item.rename(name);
  });
  return [...item.parent.path, name];
}

export function duplicateState({ item }: Row): Path {
  const path = [
    ...item.parent.path,
    unusedName(
      item.key,
      item.parent.entries().map(({ key }) => key),
    ),
  ];
  return changing(item, (text) => {
    const clip = copyClip(text, item.path);
    return [clip ? fill(text, path, { ...clip, above: [] }) : text, path];
  });
}

/** The transitions into it go too. A machine keeps its last state. */
function removeState({ item }: Row): Path {
  const machine = item.parent.parent;
  const other = item.parent.entries().find(({ key }) => key !== item.key);
  if (!other) return item.path;
  asOneStep(() => {
    for (const transition of transitionsOf(machine).toReversed())
      if (transition.get('to').text === item.key) transition.remove();
    if (machine.get('start').text === item.key) machine.get('start').set(other.key);
    item.remove();
  });
  return other.path;
}

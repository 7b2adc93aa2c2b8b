// The drafts' way to the disk: saving, settling clashes with other programs, and restoring earlier unsaved work.
import { create } from 'zustand';
import { Refusal, type Status, get, post } from '../api';
import { baseName } from '../format';
import { acceptStatus } from '../sync';
import { type Side, clashesOf, merge, settle } from './merge';
import {
  type Layer,
  change,
  diskText,
  endGesture,
  enqueue,
  fail,
  fetchLayers,
  isOvertaken,
  mergeWithDisk,
  outdated,
  revision,
  send,
  setDraft,
  takeLayers,
  textOf,
  unsaved,
  useSession,
} from './session';

interface Saving {
  /** Commits a box whose change counts only once it is left. */
  finishTyping: (() => void) | null;
  /** Whether the dialog about clashes is open, and whether a save is waiting for it. */
  asking: 'no' | 'to merge' | 'to save';
  hasSaved: boolean;
}

export const useSaving = create<Saving>(() => ({ finishTyping: null, asking: 'no', hasSaved: false }));

const MOST_TRIES = 4;

/** With the file's byte-order mark, and the line end that most of its lines have. */
export function asSaved(text: string, saved: string): string {
  const count = (end: RegExp) => saved.match(end)?.length ?? 0;
  const end = count(/\r\n/g) * 2 > count(/\n/g) ? '\r\n' : count(/\n/g) || !count(/\r/g) ? '\n' : '\r';
  return (saved.startsWith('\ufeff') ? '\ufeff' : '') + text.replaceAll('\n', end);
}

const messageOf = (error: unknown) => (error instanceof Refusal ? error.message : 'the studio cannot be reached.');

async function saveDrafts() {
  for (let tries = 1; ; tries++) {
    try {
      await send();
      if (outdated(useSession.getState()).length) return useSaving.setState({ asking: 'to save' });
      const files = useSession
        .getState()
        .layers.flatMap(({ path, text, version, draft }) =>
          draft === null ? [] : { path, version, text: asSaved(draft, text ?? '') },
        );
      takeLayers(await post<Layer[]>('save', { files }, { revision: revision() }));
      return useSaving.setState({ hasSaved: true });
    } catch (error) {
      if (!isOvertaken(error) || tries === MOST_TRIES) return fail(`Not saved: ${messageOf(error)}`);
      await fetchLayers();
    }
  }
}

export function save() {
  useSaving.getState().finishTyping?.();
  endGesture();
  useSession.setState({ failure: null });
  if (unsaved(useSession.getState()).length) enqueue(saveDrafts);
}

/** Taking the disk's lines is a step of the history, so Undo brings back those that it replaced. */
export function settleClashes(path: string, choose: (index: number) => Side) {
  const merged = mergeWithDisk(path);
  endGesture();
  setDraft(path, settle(merged), diskText(path));
  change(path, settle(merged, choose));
  if (outdated(useSession.getState()).length) return;
  if (useSaving.getState().asking === 'to save') save();
  useSaving.setState({ asking: 'no' });
}

export interface EarlierWork {
  /** In seconds since 1970. */
  time: number;
  /** By real path. */
  files: Record<string, { text: string; base: string | null }>;
}

export const dropEarlierWork = async (name: string) => acceptStatus(await post<Status>('drop-earlier-work', { name }));

function restoreFile(path: string, { text, base }: EarlierWork['files'][string]) {
  const origin = base ?? diskText(path);
  const merged = merge(origin, text, textOf(path));
  const clashes = clashesOf(merged).length > 0;
  // As a draft of the older text, it brings up the usual question about the disk.
  if (clashes && textOf(path) === diskText(path)) return setDraft(path, text, origin);
  change(path, settle(merged));
  if (clashes) useSession.setState({ notice: `The earlier work replaced edits to ${baseName(path)}. Undo has them.` });
}

export async function restoreEarlierWork(name: string) {
  const left = new Map(Object.entries((await get<EarlierWork | null>('earlier-work'))?.files ?? {}));
  endGesture();
  // A restored text may include a file that has work of its own.
  for (let before = Infinity; left.size && left.size < before;) {
    before = left.size;
    for (const { path, identity } of useSession.getState().layers) {
      const file = left.get(identity) ?? left.get(path);
      if (file && (left.delete(identity) || left.delete(path))) restoreFile(path, file);
    }
    await send();
    await fetchLayers();
  }
  if (left.size) fail(`The work on ${[...left.keys()].join(', ')} will be restored once the scenario includes it.`);
  else await dropEarlierWork(name);
}

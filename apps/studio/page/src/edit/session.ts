// The texts being edited, and their history. The server holds the unsaved work of every browser, so this merges what
// other browsers and other programs change into the edits that are made here.
import { create } from 'zustand';
import { Refusal, type Status, get, post } from '../api';
import { baseName } from '../format';
import { getState as getStudio, useStudio } from '../store';
import { acceptStatus } from '../sync';
import { keepThroughReload } from '../tab-storage';
import { clashesOf, merge, settle } from './merge';
import type { Vocabulary } from './vocabulary';
import { parse } from './yaml-read';
import { isRecord } from './yaml-write';

/** A file as the server has it. */
export interface Layer {
  path: string;
  /** Its real path. */
  identity: string;
  stock: boolean;
  /** False for a file that was edited, and that nothing includes any more. */
  included: boolean;
  version: string;
  /** As it is on the disk; null if it cannot be read. */
  text: string | null;
  /** Why it cannot be saved, or empty. */
  fault: string;
  draft: string | null;
  base: string | null;
  /** Of all the server's drafts together. */
  revision: number;
}

type Texts = Record<string, string>;
type Step = Record<string, { before: string; after: string }>;

interface Session {
  /** Each after those that it includes, so the opened file is the last. */
  layers: Layer[];
  /** The unsaved texts, by path. */
  drafts: Texts;
  /** The text on the disk that each draft builds on. It lags behind the disk only while the two clash. */
  bases: Texts;
  undo: Step[];
  redo: Step[];
  vocabulary: Vocabulary | null;
  failure: string | null;
  /** News of a merge. */
  notice: string | null;
}

const MOST_STEPS = 200;
const MOST_KEPT_STEPS = 20;

export const useSession = create<Session>(() => ({
  layers: [],
  drafts: {},
  bases: {},
  undo: [],
  redo: [],
  vocabulary: null,
  failure: null,
  notice: null,
}));
const { getState, setState } = useSession;

keepThroughReload('session', useSession, ({ layers, drafts, bases, undo }) => ({
  layers,
  drafts,
  bases,
  undo: undo.slice(-MOST_KEPT_STEPS),
}));

/** Texts are edited with `\n` and no byte-order mark. */
export const plainText = (saved: string | null = null) => (saved ?? '').replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');

export const fail = (failure: string) => setState({ failure });
export const isOvertaken = (error: unknown) => error instanceof Refusal && error.isStale;
export const diskText = (path: string) => plainText(getState().layers.find((layer) => layer.path === path)?.text);
export const textOf = (path: string) => getState().drafts[path] ?? diskText(path);
export const unsaved = ({ layers, drafts }: Session) => layers.filter(({ path }) => path in drafts);
export const revision = () => getState().layers[0]?.revision ?? 0;

/** The drafts whose files have changed under them. An empty file is usually one that is half written, so it waits. */
export const outdated = (session: Session) =>
  unsaved(session).filter(({ path, text }) => text && plainText(text) !== session.bases[path]);

export const mergeWithDisk = (path: string) => merge(getState().bases[path] ?? '', textOf(path), diskText(path));

/** Requests take turns, so that an answer never describes texts older than the last one did. */
let queue = Promise.resolve();
const waiting = new Set<() => Promise<void>>();

export function enqueue(job: () => Promise<void>) {
  if (waiting.has(job)) return;
  waiting.add(job);
  queue = queue
    .then(() => {
      waiting.delete(job);
      return job();
    })
    // A lost connection has a banner of its own, and what was not sent goes when it is back.
    .catch((error: unknown) => (error instanceof Refusal ? fail(error.message) : console.warn(error)));
}

const isUnsent = ({ path, draft, base }: Layer, { drafts, bases }: Session) =>
  draft !== (drafts[path] ?? null) || base !== (bases[path] ?? null);

/** Gives the server the drafts, and so runs them. */
export async function send() {
  while (getState().layers.some((layer) => isUnsent(layer, getState()))) {
    const { drafts, bases } = getState();
    try {
      const status = await post<Status>('drafts', { drafts, bases }, { t: getStudio().time, revision: revision() });
      const asSent = ({ path }: Layer) => ({ draft: drafts[path] ?? null, base: bases[path] ?? null });
      setState(({ layers }) => ({
        layers: layers.map((layer) => ({ ...layer, ...asSent(layer), revision: status.draftRevision })),
      }));
      return acceptStatus(status);
    } catch (error) {
      if (!isOvertaken(error)) throw error;
      await fetchLayers();
    }
  }
}

let gesture: string | null = null;
let gestureIsRecorded = false;

/** Replaces one file's draft, outside the history. */
export function setDraft(path: string, text: string, base = getState().bases[path] ?? diskText(path)) {
  const withOwn = (texts: Texts, own: string) =>
    Object.fromEntries(
      Object.entries({ ...texts, [path]: own }).filter(([other]) => other !== path || text !== diskText(path)),
    );
  setState(({ drafts, bases }) => ({ drafts: withOwn(drafts, text), bases: withOwn(bases, base) }));
  enqueue(send);
}

/** Takes in what other programs wrote, wherever that clashes with nothing. */
function followDisk() {
  for (const { path } of outdated(getState())) {
    const merged = mergeWithDisk(path);
    if (clashesOf(merged).length) continue;
    setDraft(path, settle(merged), diskText(path));
    gestureIsRecorded = false;
    setState({ notice: `${baseName(path)} changed on the disk. Its changes were merged with yours.` });
  }
}

function write(path: string, text: string) {
  setDraft(path, text);
  setState({ failure: null });
  followDisk();
}

/** Until the gesture ends or another begins, all changes are undone as one. */
export function beginGesture(name: string) {
  if (gesture !== name) gestureIsRecorded = false;
  gesture = name;
}

export function endGesture() {
  gesture = null;
  gestureIsRecorded = false;
}

/** Takes back what the gesture has changed so far. False if there is nothing that it can take back. */
export function rewindGesture(): boolean {
  const { undo } = getState();
  if (!gestureIsRecorded) return false;
  for (const [path, { before }] of Object.entries(undo.at(-1) ?? {})) write(path, before);
  setState({ undo: undo.slice(0, -1) });
  gestureIsRecorded = false;
  return true;
}

export function asOneStep<T>(changes: () => T): T {
  if (gesture === 'step' || gesture === 'drag') return changes();
  beginGesture('step');
  const result = changes();
  endGesture();
  return result;
}

export function change(path: string, after: string) {
  if (after === textOf(path)) return;
  const { undo } = getState();
  const open = gestureIsRecorded ? undo.at(-1) : undefined;
  const step = { ...open, [path]: { before: open?.[path]?.before ?? textOf(path), after } };
  gestureIsRecorded = gesture !== null;
  setState({ undo: [...undo.slice(0, open && -1), step].slice(-MOST_STEPS), redo: [] });
  write(path, after);
}

/** A step is merged into the present text, so that it never takes back what somebody else has changed since. */
export function travel(way: 'undo' | 'redo') {
  const step = getState()[way].at(-1);
  if (!step) return;
  endGesture();
  const reverse: Step = {};
  for (const [path, { before, after }] of Object.entries(step)) {
    const merged = merge(after, textOf(path), before);
    const text = settle(merged);
    reverse[path] = { before: textOf(path), after: text };
    write(path, text);
    if (clashesOf(merged).length)
      setState({ notice: `Some lines of ${baseName(path)} have since been changed elsewhere, and stay as they are.` });
  }
  const back = way === 'undo' ? 'redo' : 'undo';
  setState((state) => ({ [way]: state[way].slice(0, -1), [back]: [...state[back], reverse] }));
}

/** What a file's draft and its base become when the server has news of it. */
function combine(layer: Layer, old: Session): { text: string; base: string } {
  const disk = plainText(layer.text);
  const seen = old.layers.find(({ path }) => path === layer.path);
  const theirs = { text: layer.draft ?? disk, base: layer.base ?? disk };
  if (!seen || !isUnsent(seen, old)) return theirs;
  const oldDisk = plainText(seen.text);
  const ours = { text: old.drafts[layer.path] ?? oldDisk, base: old.bases[layer.path] ?? oldDisk };
  if (layer.draft === null) return disk === seen.draft ? { text: ours.text, base: disk } : ours;
  if (layer.draft === seen.draft) return ours;
  const merged = merge(seen.draft ?? oldDisk, ours.text, layer.draft);
  if (clashesOf(merged).length)
    setState({ notice: `Another browser changed the same lines of ${baseName(layer.path)} at once. Yours were kept.` });
  return { text: settle(merged), base: theirs.base };
}

export function takeLayers(layers: Layer[]) {
  const old = getState();
  if (JSON.stringify(layers) === JSON.stringify(old.layers)) return;
  const [drafts, bases]: [Texts, Texts] = [{}, {}];
  for (const layer of layers) {
    const { text, base } = combine(layer, old);
    if (!layer.stock && text !== textOf(layer.path)) gestureIsRecorded = false;
    if (text === plainText(layer.text)) continue;
    drafts[layer.path] = text;
    bases[layer.path] = base;
  }
  setState({ layers, drafts, bases });
  followDisk();
}

export const fetchLayers = async () => takeLayers(await get<Layer[]>('texts'));

let vocabularyKey = '';

async function refresh() {
  await fetchLayers();
  enqueue(send);
  const { status } = getStudio();
  if (getState().vocabulary && status?.problems.length) return;
  const manifests = getState().layers.map(({ path }) => {
    const { value } = parse(textOf(path));
    return isRecord(value) ? Object.entries(value).find(([key]) => key.toLowerCase() === 'manifest') : undefined;
  });
  const key = JSON.stringify([!status?.run, manifests.filter(Boolean)]);
  if (key !== vocabularyKey) setState({ vocabulary: await get<Vocabulary>('vocabulary') });
  vocabularyKey = key;
}

/** Follows the server's files until the returned function is called. */
export function startSession(): () => void {
  enqueue(refresh);
  return useStudio.subscribe(({ status, lost }, { status: old, lost: wasLost }) => {
    const changed = status?.attempt !== old?.attempt || status?.draftRevision !== old?.draftRevision;
    if (status?.kind === 'scenario' && (changed || (wasLost && !lost))) enqueue(refresh);
  });
}

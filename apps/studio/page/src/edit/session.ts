// The texts being edited: their history, their runs on the server, and their way to the disk.
import { create } from 'zustand';
import { Refusal, type Status, get, post } from '../api';
import { getState as getStudio, useStudio } from '../store';
import { acceptStatus } from '../sync';
import { asSaved, plainText } from './line-ends';
import type { Vocabulary } from './vocabulary';
import { parse } from './yaml-read';
import { isRecord } from './yaml-write';

/** A file as the server has it. */
export interface Layer {
  path: string;
  identity: string;
  stock: boolean;
  version: string;
  /** As it is on the disk; null if it cannot be read. */
  text: string | null;
  draft: string | null;
}

type Texts = Record<string, string>;

interface Session {
  /** Each after those that it includes, so the opened file is the last. */
  layers: Layer[];
  /** The unsaved texts, by path. */
  drafts: Texts;
  /** The version on the disk that each draft started from. */
  origins: Texts;
  /** Each step holds the whole texts of the files that it changes. */
  undo: Texts[];
  redo: Texts[];
  vocabulary: Vocabulary | null;
  /** Files that changed on the disk, which a save is waiting for a word about. */
  conflicts: string[];
  failure: string | null;
}

const MOST_STEPS = 200;
const MOST_KEPT_STEPS = 20;
const CONFLICT = 409;

export const useSession = create<Session>(() => ({
  layers: [],
  drafts: {},
  origins: {},
  undo: [],
  redo: [],
  vocabulary: null,
  conflicts: [],
  failure: null,
}));
const { getState, setState } = useSession;

export const fileName = (path: string) => path.replace(/^.*[\\/]/, '');
export const dismiss = () => setState({ conflicts: [], failure: null });
export const fail = (failure: string) => setState({ failure });
const messageOf = (error: unknown) => (error instanceof Refusal ? error.message : 'The studio cannot be reached.');
const layerOf = (path: string) => getState().layers.find((layer) => layer.path === path);
const diskText = (path: string) => plainText(layerOf(path)?.text ?? '');
export const textOf = (path: string) => getState().drafts[path] ?? diskText(path);
export const unsaved = ({ layers, drafts }: Session) => layers.filter(({ path }) => path in drafts);

/** Requests take turns, so that an answer never describes texts older than the last one did. */
let queue = Promise.resolve();
const waiting = new Set<() => Promise<void>>();

function enqueue(job: () => Promise<void>) {
  if (waiting.has(job)) return;
  waiting.add(job);
  queue = queue
    .then(() => {
      waiting.delete(job);
      return job();
    })
    .catch((error: unknown) => fail(messageOf(error)));
}

async function run() {
  acceptStatus(await post<Status>('drafts', { drafts: getState().drafts }, { t: getStudio().time }));
}

/** A browser that blocks a site's data throws at the very mention of its storage. */
const hasStorage = (() => {
  try {
    return Boolean(localStorage);
  } catch {
    return false;
  }
})();

const storageKey = () => `picket-drafts:${getState().layers.at(-1)?.identity}`;

function keep() {
  if (!hasStorage) return;
  const { drafts, origins, undo } = getState();
  try {
    const work = { drafts, origins, undo: undo.slice(-MOST_KEPT_STEPS) };
    if (Object.keys(drafts).length) localStorage.setItem(storageKey(), JSON.stringify(work));
    else localStorage.removeItem(storageKey());
  } catch {
    // The storage is full. The server still has the drafts, and older ones here must not replace them.
    localStorage.removeItem(storageKey());
  }
}

function kept(): Partial<Session> {
  try {
    return JSON.parse(localStorage.getItem(storageKey()) ?? '{}') as Partial<Session>;
  } catch {
    return {};
  }
}

/** Returns the step that takes it back. */
function write(texts: Texts): Texts {
  const before = Object.fromEntries(Object.keys(texts).map((path) => [path, textOf(path)]));
  const old = getState();
  const drafts = Object.entries({ ...old.drafts, ...texts }).filter(([path, text]) => text !== diskText(path));
  const origins = drafts.map(([path]) => [path, old.origins[path] ?? layerOf(path)?.version ?? ''] as const);
  setState({ drafts: Object.fromEntries(drafts), origins: Object.fromEntries(origins), failure: null });
  enqueue(run);
  return before;
}

let gesture: string | null = null;
let gestureIsRecorded = false;

/** Until the gesture ends or another begins, all changes are undone as one. */
export function beginGesture(name: string) {
  if (gesture !== name) gestureIsRecorded = false;
  gesture = name;
}

export function endGesture() {
  gesture = null;
  gestureIsRecorded = false;
}

export function asOneStep(changes: () => void) {
  if (gesture) return changes();
  beginGesture('step');
  changes();
  endGesture();
}

export function change(path: string, text: string) {
  if (text === textOf(path)) return;
  const before = write({ [path]: text });
  const { undo } = getState();
  const steps = gestureIsRecorded ? [...undo.slice(0, -1), { ...before, ...undo.at(-1) }] : [...undo, before];
  gestureIsRecorded = gesture !== null;
  setState({ undo: steps.slice(-MOST_STEPS), redo: [] });
  keep();
}

export function travel(way: 'undo' | 'redo') {
  const back = way === 'undo' ? 'redo' : 'undo';
  const step = getState()[way].at(-1);
  if (!step) return;
  endGesture();
  const before = write(step);
  setState((state) => ({ [way]: state[way].slice(0, -1), [back]: [...state[back], before] }));
  keep();
}

function takeLayers(layers: Layer[]) {
  const old = getState();
  const signature = (all: Layer[]) => JSON.stringify(all.map(({ path, version }) => [path, version]));
  if (signature(layers) === signature(old.layers)) return;
  // Undoing past what another program wrote would silently take its change back.
  const isRewritten = layers.some(
    ({ path, text }) => layerOf(path) && !(path in old.drafts) && plainText(text ?? '') !== diskText(path),
  );
  setState(isRewritten ? { layers, undo: [], redo: [] } : { layers });
  if (old.layers.length) return;
  const held = layers.filter(({ draft }) => draft !== null);
  const drafts = Object.fromEntries(held.map(({ path, draft }) => [path, draft ?? '']));
  setState({ drafts, ...kept() });
  if (held.length || Object.keys(getState().drafts).length) write({});
}

let vocabularyKey = '';

async function refresh() {
  takeLayers(await get<Layer[]>('texts'));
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

async function saveDrafts() {
  const { drafts, origins } = getState();
  const files = unsaved(getState()).map(({ path, text }) => ({
    path,
    text: asSaved(drafts[path] ?? '', text ?? ''),
    version: origins[path],
  }));
  try {
    const layers = await post<Layer[]>('save', { files });
    const versions = layers.filter(({ path }) => path in drafts).map(({ path, version }) => [path, version] as const);
    // What was undone while the request was on its way must stay undone.
    const now = Object.fromEntries(files.map(({ path }) => [path, textOf(path)]));
    setState((state) => ({ layers, origins: { ...state.origins, ...Object.fromEntries(versions) } }));
    write(now);
  } catch (error) {
    takeLayers(await get<Layer[]>('texts'));
    const stale = unsaved(getState()).filter(({ path, version }) => version !== origins[path]);
    if (error instanceof Refusal && error.status === CONFLICT) setState({ conflicts: stale.map(({ path }) => path) });
    else fail(`Not saved: ${messageOf(error)}`);
  }
  keep();
}

export function save() {
  endGesture();
  if (unsaved(getState()).length) enqueue(saveDrafts);
}

export function overwriteDisk() {
  const { conflicts, origins } = getState();
  const versions = conflicts.map((path) => [path, layerOf(path)?.version ?? ''] as const);
  setState({ conflicts: [], origins: { ...origins, ...Object.fromEntries(versions) } });
  save();
}

/** It can be undone, so the edits are not lost. */
export function takeDisk() {
  asOneStep(() => getState().conflicts.forEach((path) => change(path, diskText(path))));
  dismiss();
}

/** Two tabs share one run, so they must share its texts. */
function followOtherTab({ key }: StorageEvent) {
  if (key === storageKey()) setState({ drafts: {}, origins: {}, undo: [], redo: [], ...kept() });
}

/** Follows the server's files until the returned function is called. */
export function startSession(): () => void {
  enqueue(refresh);
  addEventListener('storage', followOtherTab);
  const unsubscribe = useStudio.subscribe(({ status }, old) => {
    if (status?.kind === 'scenario' && status.attempt !== old.status?.attempt) enqueue(refresh);
  });
  return () => {
    unsubscribe();
    removeEventListener('storage', followOtherTab);
  };
}

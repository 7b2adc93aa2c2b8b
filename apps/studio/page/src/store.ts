// All that the parts of the page share. sync.ts keeps what comes from the server up to date.
import { create } from 'zustand';
import type { Agent, Frame, Level, Status } from './api';
import { defaultLayers } from './layers';
import { keepThroughReload } from './tab-storage';

export type Tab = 'tree' | 'scores' | 'links' | 'boards' | 'why';

export interface Camera {
  /** The centre, in metres. */
  x: number;
  z: number;
  /** Pixels a metre. */
  scale: number;
}

export interface State {
  status: Status | null;
  /** Why the server cannot be reached. */
  lost: string | null;
  /** Whether a request has gone unanswered for some seconds. */
  stalled: boolean;
  /** Why the present moment cannot be shown. */
  failure: string | null;

  /** The number of the run that `roster`, `level` and `frame` are of. They change together. */
  run: number;
  roster: Agent[];
  level: Level | null;
  frame: Frame | null;

  /** The playhead, in seconds. `frame` follows it. */
  time: number;
  /** Which way, or 0 if paused. */
  playing: -1 | 0 | 1;
  speed: number;
  /** Whether the playhead keeps to the end of a growing recording. */
  live: boolean;
  /** Whether jumps stop only at the selected agent's events. */
  ownEvents: boolean;
  /** What the last jump found. */
  caption: { time: number; text: string } | null;

  /** Places in the roster. They follow their names from one run to the next. */
  selected: number | null;
  about: number | null;
  search: string;
  tab: Tab;
  mode: 'inspect' | 'edit';
  help: boolean;
  /** In pixels, for the panels that the user has resized. */
  panelSizes: Record<string, number>;
  /** The seconds that the timeline shows; null for all. */
  zoomed: { from: number; length: number } | null;

  layers: number;
  /** Null fits the whole level. */
  camera: Camera | null;
  /** How often the user has asked for a fit. */
  fits: number;
  follow: boolean;
  /** Whether the 3D view covers the map, and whether it looks through the selected agent's eyes. */
  solid: boolean;
  throughEyes: boolean;
  /** Counted from the lowest; null shows all. */
  floor: number | null;
  /** How far a drawn curve may stray, in metres. */
  tolerance: number;
}

export const useStudio = create<State>(() => ({
  status: null,
  lost: null,
  stalled: false,
  failure: null,
  run: 0,
  roster: [],
  level: null,
  frame: null,
  time: 0,
  playing: 0,
  speed: 1,
  live: false,
  ownEvents: true,
  caption: null,
  selected: null,
  about: null,
  search: '',
  tab: 'tree',
  mode: 'inspect',
  help: false,
  panelSizes: {},
  zoomed: null,
  layers: defaultLayers,
  camera: null,
  fits: 0,
  follow: false,
  solid: false,
  throughEyes: false,
  floor: null,
  tolerance: 0.02,
}));

export const { getState, setState } = useStudio;

// The roster is kept so that the selection can follow its name.
const KEPT = new Set<string>([
  ...(['roster', 'time', 'speed', 'live', 'ownEvents', 'selected', 'about', 'search', 'tab', 'mode'] as const),
  ...(['panelSizes', 'zoomed', 'layers', 'camera', 'follow', 'solid', 'throughEyes', 'floor'] as const),
] satisfies (keyof State)[]);
keepThroughReload('view', useStudio, (state) =>
  Object.fromEntries(Object.entries(state).filter(([key]) => KEPT.has(key))),
);

export function select(agent: number | null) {
  setState(({ about }) => ({ selected: agent, about: about === agent ? null : about }));
}

/** A click on an agent. With Shift it asks why the selected agent does not sense that one. */
export function pick(agent: number, shift: boolean) {
  const { selected } = getState();
  if (shift && selected !== null && selected !== agent) setState({ about: agent, tab: 'why' });
  else select(agent);
}

export function toggleLayer(bits: number) {
  setState(({ layers }) => ({ layers: layers ^ bits }));
}

export function seek(time: number) {
  const run = getState().status?.run;
  if (run) setState({ time: Math.min(Math.max(time, run.start), run.end), live: false });
}

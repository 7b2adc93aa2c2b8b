// All that the parts of the page share. sync.ts keeps what comes from the server up to date.
import { create } from 'zustand';
import type { Agent, Frame, Level, Status } from './api';
import { defaultLayers } from './layers';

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
  /** Why the present moment cannot be shown. */
  failure: string | null;

  /** The number of the run that `cast`, `level` and `frame` are of. They change together. */
  run: number;
  cast: Agent[];
  level: Level | null;
  frame: Frame | null;

  /** The playhead, in seconds. `frame` follows it. */
  time: number;
  playing: boolean;
  speed: number;
  /** Whether the playhead keeps to the end of a growing recording. */
  live: boolean;

  /** Places in the cast. They follow their names from one run to the next. */
  selected: number | null;
  about: number | null;
  search: string;
  tab: Tab;
  mode: 'inspect' | 'edit';
  help: boolean;

  layers: number;
  /** Null fits the whole level. */
  camera: Camera | null;
  follow: boolean;
  /** Counted from the lowest; null shows all. */
  floor: number | null;
  /** How far a drawn curve may stray, in metres. */
  tolerance: number;
}

export const useStudio = create<State>(() => ({
  status: null,
  lost: null,
  failure: null,
  run: 0,
  cast: [],
  level: null,
  frame: null,
  time: 0,
  playing: false,
  speed: 1,
  live: false,
  selected: null,
  about: null,
  search: '',
  tab: 'tree',
  mode: 'inspect',
  help: false,
  layers: defaultLayers,
  camera: null,
  follow: false,
  floor: null,
  tolerance: 0.02,
}));

export const { getState, setState } = useStudio;

export function select(agent: number | null) {
  setState(({ about }) => ({ selected: agent, about: about === agent ? null : about }));
}

export function seek(time: number) {
  const run = getState().status?.run;
  if (run) setState({ time: Math.min(Math.max(time, run.start), run.end), live: false });
}

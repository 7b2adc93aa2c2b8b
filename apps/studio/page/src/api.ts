// The server's requests, and the shapes of the answers that several parts of the page share.

/** The server understood the request and refused it. Any other failure is a lost connection. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }

  /** Whether it asked about a run that has since been replaced. */
  get isStale() {
    return this.status === 409;
  }
}

export type Query = Record<string, string | number>;

async function request<T>(name: string, query: Query, init?: RequestInit): Promise<T> {
  const search = new URLSearchParams(Object.entries(query).map(([key, value]) => [key, String(value)]));
  const response = await fetch(`api/${name}?${search}`, init);
  if (response.ok) return (await response.json()) as T;
  const isJson = response.headers.get('Content-Type') === 'application/json';
  const message = isJson ? ((await response.json()) as { error: string }).error : await response.text();
  throw new Refusal(message, response.status);
}

export const get = <T>(name: string, query: Query = {}) => request<T>(name, query);
export const post = <T>(name: string, body: object, query: Query = {}) =>
  request<T>(name, query, { method: 'POST', body: JSON.stringify(body) });

export interface Problem {
  /** With its place. */
  text: string;
  message: string;
  file: string | null;
  line: number;
  column: number;
}

export interface Run {
  number: number;
  start: number;
  end: number;
  /** Where `end` will be once a running scenario is done. */
  duration: number;
  agents: number;
  /** An open recording is still being written, or was cut short. */
  state: 'running' | 'open' | 'complete';
}

export interface Status {
  path: string;
  kind: 'recording' | 'scenario' | 'pack';
  /** Goes up whenever the files are read again, with or without problems. */
  attempt: number;
  /** Goes up whenever any browser changes the unsaved work, or saves. */
  draftRevision: number;
  /** Names the unsaved work of an earlier start that is on offer. */
  earlierWork: string | null;
  /** Why the unsaved work could not be copied to the disk, or empty. */
  copyFailure: string;
  files: string[];
  problems: Problem[];
  /** Of what loads, but is probably a slip. */
  warnings: Problem[];
  /** The last good one. */
  run: Run | null;
}

/** One of the roster. Everywhere else an agent is its place in that list. */
export interface Agent {
  name: string;
  type: string;
  team: string;
  from: number;
}

export interface Body {
  agent: number;
  x: number;
  y: number;
  z: number;
  facing: number;
  radius: number;
  team: string;
  squad: string;
  leads: boolean;
  virtual: boolean;
  thinks: boolean;
  /** Of its threat, from 0 (none) to 3 (high). */
  awareness: number;
  action: string;
  /** Its first vision sensor, in a frame that was asked for as `solid`. */
  eye?: { height: number; facing: number; pitch: number };
}

/** An agent that has been there, and is no more. */
export interface Gone {
  agent: number;
  squad: string;
  /** Null if it was only removed. */
  diedAt: [x: number, y: number, z: number] | null;
}

/** A polygon or a polyline of the debug drawing, in centimetres. `agent` is -1 if it is nobody's. Its points are
 * x and z, or if it was asked for as `solid`, x, y and z. */
export type Figure = [
  layer: number,
  filled: number,
  rgba: number,
  index: number,
  agent: number,
  low: number,
  high: number,
  ...xz: number[],
];

export interface Label {
  text: string;
  at: [x: number, y: number, z: number];
  rgba: number;
  agent: number;
}

export interface Level {
  /** Their heights, from the lowest. */
  floors: number[];
  /** If it was asked for as `solid`: the x, y and z of a mesh's triangles, in centimetres. */
  corners?: number[];
  figures: Figure[];
}

/** The world just after the step at `time`. */
export interface Frame {
  time: number;
  previous: number;
  next: number;
  revision: number;
  bodies: Body[];
  gone: Gone[];
  labels: Label[];
  /** If it was asked for as `solid`: in metres, in the order of the footprints among `figures`. */
  heights?: { obstacles: number[]; smoke: number[] };
  figures: Figure[];
}

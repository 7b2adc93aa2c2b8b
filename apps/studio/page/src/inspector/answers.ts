// What the server tells of one agent. `Why` is what `picket why --json` prints, as far as the page uses it.

interface Told {
  text: string;
}

export interface Belief extends Told {
  target: string | null;
  sense: string;
  sensor: string;
  tag: string;
  awareness: string;
  progress: number;
}

export interface Finding extends Told {
  sensor: string | null;
  sense: string | null;
  reason: string;
  /** Where the line of sight is blocked. */
  point?: [number, number, number] | null;
  sensed: boolean;
  distance?: number | null;
  bearing?: number | null;
  exposure?: number | null;
  light?: number | null;
  visibility?: number | null;
}

export interface BrainEntry extends Told {
  role: string;
  node?: number;
  by?: number | null;
}

export interface Consideration {
  name: string;
  expression: string;
  input: number | null;
  value: number;
}

export interface Score extends Told {
  action: string;
  target: string | null;
  score: number;
  weight: number;
  running: boolean;
  held_down_by: string | null;
  considerations: Consideration[];
}

export interface Why extends Told {
  t: number;
  state_t: number;
  about: string | null;
  at: number[];
  facing: number;
  beliefs: Belief[];
  sensing: Finding[];
  brain: BrainEntry[];
  scores: Score[];
  turns: Told[];
  duties: Told[];
  places: Told[];
  values: { board: string | null; key: string; value: number | boolean | string | number[] | null }[];
  history: (Told & { t: number })[];
}

export interface Details {
  agent: number;
  why: Why;
  aboutIsAbsent: boolean;
  /** -1 if it has no brain. */
  tree: number;
  revision: number;
  active: { node: number; cooling: boolean; left: number }[];
  /** The node of each of `why.scores`. */
  scoreNodes: number[];
}

export interface Absence {
  agent: number;
  absent: string;
}

/** Evenly sampled from `from` to `to`, and flat beyond. */
export interface Curve {
  from: number;
  to: number;
  values: number[];
}

/** In depth-first order. */
export interface TreeNode {
  parent: number;
  kind: string;
  label: string;
  when: string;
  branch: string;
  file: string;
  line: number;
  column: number;
  /** Of a utility action: one for each consideration. */
  curves?: Curve[];
}

export interface Tree {
  tree: number;
  revision: number;
  nodes: TreeNode[];
}

export interface ScoreSample {
  time: number;
  tree: number;
  revision: number;
  /** By node. */
  scores: Record<number, number>;
}

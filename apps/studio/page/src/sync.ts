// Keeps the store in step with the server: the status by polling, and the frame whenever the playhead moves.
import { type Agent, type Frame, type Level, Refusal, type Status, get } from './api';
import { CONNECTIONS, NAVMESH, WALLS } from './layers';
import { type State, getState, setState, toggleLayer, useStudio } from './store';

const POLL_MS = 250;
const STALL_MS = 4000;

/** Takes a status from the server, such as the answer to an edit. One that has been overtaken is ignored. */
export function acceptStatus(status: Status) {
  const { status: old, live, roster } = getState();
  if (old && (status.attempt < old.attempt || JSON.stringify(status) === JSON.stringify(old))) return;
  const { run } = status;
  const follows = run?.state === 'open' && !old?.run && !roster.length ? true : live;
  let { time } = getState();
  if (run) time = follows ? run.end : Math.min(Math.max(time, run.start), run.duration);
  setState({ status, time, live: follows && run?.state === 'open' });
}

async function poll() {
  const watchdog = setTimeout(() => setState({ stalled: true }), STALL_MS);
  try {
    acceptStatus(await get<Status>('status', { t: getState().time }));
    if (getState().lost) setState({ lost: null });
  } catch (error) {
    const stopped =
      'The connection to picket studio is lost. If it was stopped, start it again and open its new address.';
    setState({ lost: error instanceof Refusal ? error.message : stopped, playing: 0 });
  }
  clearTimeout(watchdog);
  const { status, lost, stalled } = getState();
  if (stalled) setState({ stalled: false });
  setTimeout(() => void poll(), lost ? 4 * POLL_MS : status?.run?.state === 'running' ? 0 : POLL_MS);
}

function samePlace(place: number | null, before: Agent[], after: Agent[]): number | null {
  const name = place === null ? undefined : before[place]?.name;
  if (place !== null && after[place]?.name === name) return place;
  const found = after.findIndex((agent) => agent.name === name);
  return found < 0 ? null : found;
}

/** The 3D view asks for figures of its own. */
const layersOf = ({ solid, layers }: State) => (solid ? 0 : layers);

/** What the frame depends on. A frame at the very end changes when the recording grows. */
function frameKey(state: State): string {
  const { status, time, tolerance, lost, selected } = state;
  const run = status?.run;
  return run && !lost
    ? [run.number, run.agents, time, time >= run.end && run.end, layersOf(state), tolerance, selected].join()
    : '';
}

async function loadFrame(state: State) {
  const { status, run: shownRun, roster: shownRoster, level: shownLevel, time, tolerance } = state;
  if (!status?.run) return;
  const run = status.run.number;
  const isNew = run !== shownRun;
  const agent = state.selected !== null && state.selected < status.run.agents && { agent: state.selected };
  const [frame, roster, level] = await Promise.all([
    get<Frame>('frame', { run, t: time, layers: layersOf(state), tolerance, ...agent }),
    isNew || status.run.agents > shownRoster.length ? get<Agent[]>('cast', { run }) : shownRoster,
    isNew ? get<Level>('level', { run, t: time }) : shownLevel,
  ]);
  const { selected, about } = getState();
  const isFirst = shownRun === 0 && !shownRoster.length;
  const first = isFirst ? (frame.bodies.find((body) => body.thinks) ?? frame.bodies[0])?.agent : undefined;
  // A mesh has only outlines for walls, and shows little without its ground.
  const isMesh = isFirst && level?.figures.every(([layer, filled]) => layer !== WALLS || !filled);
  if (isMesh && level?.figures.length) toggleLayer(NAVMESH | CONNECTIONS);
  setState({
    run,
    roster,
    level,
    frame,
    failure: null,
    selected: first ?? samePlace(selected, shownRoster, roster),
    about: samePlace(about, shownRoster, roster),
  });
}

let loading = false;
let loadedKey = '';

/** One request at a time, always for the latest moment, so that scrubbing never builds up a queue. */
async function followPlayhead() {
  if (loading) return;
  loading = true;
  while (frameKey(getState()) !== loadedKey) {
    loadedKey = frameKey(getState());
    try {
      if (loadedKey) await loadFrame(getState());
    } catch (error) {
      if (error instanceof Refusal && !error.isStale) setState({ failure: error.message });
    }
  }
  loading = false;
}

export function startSync() {
  useStudio.subscribe(() => void followPlayhead());
  void poll();
}

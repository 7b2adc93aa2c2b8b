// Moving the playhead.
import { type Frame, get } from './api';
import { getState, seek, setState } from './store';

export const speeds = [0.1, 0.25, 0.5, 1, 2, 4, 16];

let animation = 0;

function advance(before: number) {
  animation = requestAnimationFrame((now) => {
    const { playing, time, speed, status } = getState();
    const run = status?.run;
    if (!playing || !run) return;
    seek(time + (Math.max(now - before, 0) / 1000) * speed * playing);
    const reached = getState().time;
    if (playing > 0 && reached >= run.end && run.state !== 'running')
      setState({ playing: 0, live: run.state === 'open' });
    if (playing < 0 && reached <= run.start) setState({ playing: 0 });
    advance(now);
  });
}

export function pause() {
  setState({ playing: 0, live: false });
}

/** Pauses instead if it is already playing that way. */
export function play(way: 1 | -1) {
  const { playing, time, status } = getState();
  if (!status?.run || playing === way) return pause();
  if (way > 0 && time >= status.run.end && status.run.state === 'complete') seek(status.run.start);
  setState({ playing: way, live: false });
  cancelAnimationFrame(animation);
  advance(performance.now());
}

export function jumpTo(time: number) {
  pause();
  seek(time);
}

export function goLive() {
  const run = getState().status?.run;
  if (run) setState({ playing: 0, live: run.state === 'open', time: run.end });
}

let moves = Promise.resolve();

/** Each move starts from where the one before ended, however quickly the keys come. Polling reports any failure. */
function enqueue(move: () => Promise<void>) {
  pause();
  moves = moves.then(move).catch(() => undefined);
}

export function step(way: 1 | -1) {
  enqueue(async () => {
    const { frame, time } = getState();
    const here = frame?.time === time ? frame : await get<Frame>('frame', { t: time, layers: 0, tolerance: 1 });
    seek(way > 0 ? here.next : here.previous);
  });
}

export function jumpToEvent(way: 1 | -1) {
  enqueue(async () => {
    const { time, selected, ownEvents } = getState();
    const query = { t: time, way, ...(ownEvents && selected !== null && { agent: selected }) };
    const event = await get<{ time: number; text: string } | null>('event', query);
    if (event) seek(event.time);
    setState({ caption: event ?? { time, text: `There is no ${way > 0 ? 'later' : 'earlier'} event.` } });
  });
}

export function changeSpeed(way: 1 | -1) {
  setState(({ speed }) => ({ speed: speeds[speeds.indexOf(speed) + way] ?? speed }));
}

import { type MouseEvent, type PointerEvent, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { type Member, listing } from '../agents/listing';
import { clamp } from '../format';
import { prepareCanvas, useAnswer, useSize, useWheel } from '../hooks';
import { Rows } from '../Rows';
import { type State, getState, pick, setState, useStudio } from '../store';
import { awarenessNames } from '../theme';
import { jumpTo } from '../transport';
import {
  ROW_HEIGHT,
  RULER_HEIGHT,
  type Span,
  type TrackRow,
  type Tracks,
  paintChecks,
  paintRow,
  paintRuler,
  pixelOf,
  timeOf,
  valueAt,
} from './paint';
import { type Check, CheckList, useChecks } from './Checks';
import { Transport } from './Transport';

const SHORTEST_SPAN = 0.5;

const setZoomed = (zoomed: State['zoomed']) => setState({ zoomed });

function scrubbing(span: Span) {
  const scrub = (event: PointerEvent) =>
    jumpTo(timeOf(span, event.clientX - event.currentTarget.getBoundingClientRect().left));
  return {
    onPointerDown(event: PointerEvent) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      scrub(event);
    },
    onPointerMove: (event: PointerEvent) => event.currentTarget.hasPointerCapture(event.pointerId) && scrub(event),
  };
}

/** A squad's row goes by its virtual leader, who has nothing else to show, or else by its first member. */
type Line = Member & { isSquad: boolean };

const WORLD: Line = { agent: -1, team: '', squad: '', virtual: false, isSquad: false };

function linesOf(members: Member[]): Line[] {
  const lines = members.flatMap((member, index) => {
    const opensSquad = member.squad !== '' && member.squad !== members[index - 1]?.squad;
    const leader = opensSquad ? members.find(({ squad, virtual }) => virtual && squad === member.squad) : undefined;
    const heading = opensSquad ? [{ ...(leader ?? member), isSquad: true }] : [];
    return member.virtual && member.squad ? heading : [...heading, { ...member, isSquad: false }];
  });
  return [WORLD, ...lines];
}

const checksIn = (checks: Check[], line: Line) => checks.filter(({ agent }) => agent === line.agent && !line.isSquad);

interface Hover {
  line: Line;
  row: TrackRow;
  checks: Check[];
  time: number;
  x: number;
  y: number;
}

const MARK_PIXELS = 6;

/** Says what the marks under the pointer were, and names stretches that are too short to hold their names. */
function Tip({ hover: { line, row, checks, time, x, y }, span, words }: { hover: Hover; span: Span; words: string[] }) {
  const pixel = timeOf(span, 1) - span.from;
  const near = row.marks.map(([at]) => at).filter((at) => Math.abs(at - time) <= MARK_PIXELS * pixel);
  // A mark stands for all the events of its pixel.
  const range = { from: Math.max(Math.min(...near) - pixel, 0), to: Math.max(...near) + pixel };
  const query = near.length
    ? { ...(line !== WORLD && { agent: line.agent }), ...range, ...(line.isSquad && { squad: 1 }) }
    : null;
  const events = useAnswer<{ time: number; text: string }[]>('marks', query);
  const action = words[valueAt(row.action, time)] || (line.isSquad ? 'no order' : 'no action');
  const across = x < innerWidth / 2 ? { left: x + 12 } : { right: innerWidth - x + 12 };
  return (
    <div className="track-tip" role="tooltip" style={{ ...across, bottom: innerHeight - y + 8 }}>
      <div className="dim">
        {time.toFixed(2)} s{line !== WORLD && `: ${action}`}
        {line !== WORLD && !line.isSquad && `, awareness ${awarenessNames[valueAt(row.awareness, time)]}`}
      </div>
      {checks
        .filter((check) => Math.abs(check.time - time) <= 2 * MARK_PIXELS * pixel)
        .map(({ sign, text }, index) => (
          <div key={index}>
            {sign} {text}
          </div>
        ))}
      {query &&
        events?.map((event, index) => (
          <div key={index}>
            {event.time.toFixed(2)} s: {event.text}
          </div>
        ))}
    </div>
  );
}

function TrackRows({ lines, span, checks }: { lines: Line[]; span: Span; checks: Check[] }) {
  const roster = useStudio((state) => state.roster);
  const selected = useStudio((state) => state.selected);
  const end = useStudio((state) => state.status?.run?.end);
  const canvas = useRef<HTMLCanvasElement>(null);
  const [hover, setHover] = useState<Hover>();
  const agents = lines.flatMap((line) => (line === WORLD ? [] : line.agent)).join();
  const query = span.width ? { agents, from: span.from, to: span.to, columns: span.width } : null;
  const tracks = useAnswer<Tracks>('tracks', query, JSON.stringify([query, end]));
  const rowOf = ({ isSquad, squad, agent }: Line) =>
    agent < 0 ? tracks?.world : isSquad ? tracks?.squads[squad] : tracks?.rows.find((row) => row.agent === agent);
  const size = { width: span.width, height: lines.length * ROW_HEIGHT };

  useLayoutEffect(() => {
    const context = prepareCanvas(canvas.current, size);
    lines.forEach((line, index) => {
      const row = rowOf(line);
      if (context && tracks && row) paintRow(context, span, index * ROW_HEIGHT, row, tracks.words);
      if (context) paintChecks(context, span, index * ROW_HEIGHT, checksIn(checks, line));
    });
  });

  function onMouseMove({ nativeEvent: { offsetX, offsetY }, clientX: x, clientY: y, buttons }: MouseEvent) {
    const line = lines[Math.floor(offsetY / ROW_HEIGHT)];
    const row = line && rowOf(line);
    setHover(
      row && !buttons ? { line, row, checks: checksIn(checks, line), time: timeOf(span, offsetX), x, y } : undefined,
    );
  }

  return (
    <div className="track-rows">
      <div className="track-names">
        {lines.map(({ agent, squad, isSquad, virtual }) => (
          <button
            key={`${agent} ${isSquad}`}
            className={`ellipsis ${isSquad || agent < 0 ? 'squad' : squad && 'in-squad'}`}
            tabIndex={-1}
            aria-current={agent === selected && isSquad === virtual}
            onClick={(event) => agent >= 0 && pick(agent, event.shiftKey)}
          >
            {agent < 0 ? 'World' : isSquad ? `Squad ${squad}` : roster[agent]?.name}
          </button>
        ))}
      </div>
      <canvas
        ref={canvas}
        style={size}
        role="img"
        aria-label="Tracks"
        onMouseMove={onMouseMove}
        onMouseLeave={() => setHover(undefined)}
        {...scrubbing(span)}
      />
      {hover && tracks && (
        <Tip key={`${hover.line.agent} ${hover.line.isSquad}`} {...{ hover, span }} words={tracks.words} />
      )}
    </div>
  );
}

function Playhead({ span }: { span: Span }) {
  const left = pixelOf(
    span,
    useStudio((state) => state.time),
  );
  return (
    left >= 0 && left <= span.width + 1 && <i className="playhead" style={{ transform: `translateX(${left}px)` }} />
  );
}

export function Timeline() {
  const run = useStudio((state) => state.status?.run);
  const members = useStudio(listing);
  const selected = useStudio((state) => state.selected);
  const body = useRef<HTMLDivElement>(null);
  const ruler = useRef<HTMLCanvasElement>(null);
  const { width } = useSize(ruler);
  const zoomed = useStudio((state) => state.zoomed);
  const checks = useChecks();
  const lines = useMemo(() => linesOf(members), [members]);

  const start = run?.start ?? 0;
  const whole = Math.max((run?.duration ?? 10) - start, SHORTEST_SPAN);
  const length = Math.min(zoomed?.length ?? whole, whole);
  const from = clamp(zoomed?.from ?? start, start, start + whole - length);
  const span = useMemo(() => ({ from, to: from + length, width }), [from, length, width]);

  useLayoutEffect(() => {
    const context = prepareCanvas(ruler.current, { width: span.width, height: RULER_HEIGHT });
    if (context) paintRuler(context, span);
  }, [span]);

  // Turns the page when the playhead leaves it.
  useEffect(
    () =>
      useStudio.subscribe(({ time }, before) => {
        if (time === before.time || (time >= from && time <= from + length)) return;
        if (before.zoomed) setZoomed({ from: time - length * (time < from ? 0.9 : 0.1), length });
      }),
    [from, length],
  );

  function zoom(factor: number, about = getState().time) {
    const next = Math.max(length * factor, SHORTEST_SPAN);
    setZoomed(next < whole ? { from: about - ((about - from) * next) / length, length: next } : null);
  }

  useWheel(body, (event) => {
    const sideways = event.deltaX || (event.shiftKey ? event.deltaY : 0);
    const pointer = timeOf(span, event.clientX - (ruler.current?.getBoundingClientRect().left ?? 0));
    if (event.ctrlKey || event.metaKey) zoom(Math.exp(clamp(event.deltaY, -100, 100) / 300), pointer);
    else if (zoomed && (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)))
      setZoomed({ from: timeOf(span, sideways), length });
    else return;
    event.preventDefault();
  });

  return (
    <>
      <Transport zoom={zoom}>
        <CheckList checks={checks} />
      </Transport>
      <div ref={body} className="tracks">
        <div className="ruler">
          <span className="track-key dim">
            <span>
              <i className="key-awareness" />
              awareness
            </span>
            <span>
              <i className="key-action" />
              action
            </span>
            <span>
              <i className="key-mark" />
              event
            </span>
          </span>
          <canvas ref={ruler} role="img" aria-label="Time ruler" {...scrubbing(span)} />
        </div>
        <Rows
          className="track-list"
          count={lines.length}
          rowHeight={ROW_HEIGHT}
          current={lines.findLastIndex(({ agent }) => agent === selected)}
        >
          {(first, end) => <TrackRows lines={lines.slice(first, end)} span={span} checks={checks.all} />}
        </Rows>
        {run && <Playhead span={span} />}
      </div>
    </>
  );
}

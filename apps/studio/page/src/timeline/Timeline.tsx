import { type MouseEvent, type PointerEvent, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { type Member, roster } from '../agents/roster';
import { clamp } from '../format';
import { prepareCanvas, useAnswer, useSize, useWheel } from '../hooks';
import { Rows } from '../Rows';
import { getState, pick, useStudio } from '../store';
import { awarenessNames } from '../theme';
import { jumpTo } from '../transport';
import {
  ROW_HEIGHT,
  RULER_HEIGHT,
  type Span,
  type Tracks,
  paintRow,
  paintRuler,
  pixelOf,
  timeOf,
  valueAt,
} from './paint';
import { Transport } from './Transport';

const SHORTEST_SPAN = 0.5;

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

function TrackRows({ members, span }: { members: Member[]; span: Span }) {
  const cast = useStudio((state) => state.cast);
  const selected = useStudio((state) => state.selected);
  const end = useStudio((state) => state.status?.run?.end);
  const canvas = useRef<HTMLCanvasElement>(null);
  const agents = members.map(({ agent }) => agent).join();
  const query = agents && span.width ? { agents, from: span.from, to: span.to, columns: span.width } : null;
  const tracks = useAnswer<Tracks>('tracks', query, JSON.stringify([query, end]));
  const rowAt = (index: number) => tracks?.rows.find((row) => row.agent === members[index]?.agent);
  const size = { width: span.width, height: members.length * ROW_HEIGHT };

  useLayoutEffect(() => {
    const context = prepareCanvas(canvas.current, size);
    members.forEach((_, index) => {
      const row = rowAt(index);
      if (context && tracks && row) paintRow(context, span, index * ROW_HEIGHT, row, tracks.words);
    });
  });

  /** For stretches too short to hold their names. */
  function describe({ nativeEvent: { offsetX, offsetY }, currentTarget }: MouseEvent<HTMLElement>) {
    const [row, time] = [rowAt(Math.floor(offsetY / ROW_HEIGHT)), timeOf(span, offsetX)];
    const action = row && (tracks?.words[valueAt(row.action, time)] || 'no action');
    currentTarget.title = row
      ? `${time.toFixed(2)} s: ${action}, awareness ${awarenessNames[valueAt(row.awareness, time)]}`
      : '';
  }

  return (
    <div className="track-rows">
      <div className="track-names">
        {members.map(({ agent }) => (
          <button
            key={agent}
            className="ellipsis"
            tabIndex={-1}
            aria-current={agent === selected}
            onClick={(event) => pick(agent, event.shiftKey)}
          >
            {cast[agent]?.name}
          </button>
        ))}
      </div>
      <canvas ref={canvas} style={size} role="img" aria-label="Tracks" onMouseMove={describe} {...scrubbing(span)} />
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
  const members = useStudio(roster);
  const selected = useStudio((state) => state.selected);
  const body = useRef<HTMLDivElement>(null);
  const ruler = useRef<HTMLCanvasElement>(null);
  const { width } = useSize(ruler);
  const [zoomed, setZoomed] = useState<{ from: number; length: number } | null>(null);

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
        setZoomed((now) => now && { from: time - length * (time < from ? 0.9 : 0.1), length });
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
      <Transport zoom={zoom} />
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
          count={members.length}
          rowHeight={ROW_HEIGHT}
          current={members.findIndex(({ agent }) => agent === selected)}
        >
          {(first, end) => <TrackRows members={members.slice(first, end)} span={span} />}
        </Rows>
        {run && <Playhead span={span} />}
      </div>
    </>
  );
}

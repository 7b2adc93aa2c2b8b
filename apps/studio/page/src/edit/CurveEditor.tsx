// A consideration's curve. The line is sampled by the library; this file only places the handles.
import { type KeyboardEvent, type MouseEvent, type PointerEvent as Press, useRef, useState } from 'react';
import { post } from '../api';
import type { Consideration } from '../inspector/answers';
import { useLatest } from './answers';
import { clamp, drag, snap } from './drag';
import { Fault, Fields, IconButton, Input, type Row, useVocabulary } from './fields';
import { type Span, spanOfInput } from './input-range';
import type { Item } from './project';
import { asOneStep } from './session';
import { keysOf } from './vocabulary';
import { type Value, writeInline } from './yaml-write';

const WIDTH = 320;
const HEIGHT = 132;
const PLOT = { left: 26, right: WIDTH - 10, top: 9, bottom: HEIGHT - 19 };
const SAMPLES = 143;
const SLOPE_ARM = 30;
const STEEPEST = 1000;

const MIDPOINT: Row = ['midpoint', 'Midpoint', [0, 1, 0.01]];
const SHAPE_ROWS: Record<string, Row[]> = {
  power: [['exponent', 'Exponent', [0.1, 8, 0.1]]],
  logistic: [MIDPOINT, ['steepness', 'Steepness', [-40, 40, 0.5]]],
  bell: [MIDPOINT, ['width', 'Width', [0.01, 1, 0.01]]],
  step: [MIDPOINT],
};
const END_ROWS: Row[] = [
  ['from', 'From input'],
  ['to', 'To input'],
  ['low', 'Low score', [0, 1, 0.01]],
  ['high', 'High score', [0, 1, 0.01]],
];

type Point = [number, number];

const keyList = (curve: Item) => (curve.isList ? curve : curve.get('keys'));
const pointOf = (key: Item): Point => [key.items()[0]?.number(0) ?? 0, key.items()[1]?.number(0) ?? 0];
const shapeOf = (curve: Item) =>
  !curve.exists ? 'none' : typeof curve.value === 'string' ? curve.word : curve.get('shape').word || 'keys';

function spanOf(curve: Item): Span {
  const inputs = keyList(curve)
    .items()
    .map((key) => pointOf(key)[0]);
  if (!inputs.length) inputs.push(curve.get('from').number(0), curve.get('to').number(1));
  return [Math.min(0, ...inputs), Math.max(1, ...inputs)];
}

class Axes {
  readonly step: number;

  constructor(readonly span: Span) {
    this.step = 10 ** Math.floor(Math.log10((span[1] - span[0]) / 50));
  }

  toScreen([x, y]: Point): Point {
    const [from, to] = this.span;
    return [
      PLOT.left + ((x - from) / (to - from)) * (PLOT.right - PLOT.left),
      PLOT.bottom - clamp(y, 0, 1) * (PLOT.bottom - PLOT.top),
    ];
  }

  /** Pixels a unit, across and up. */
  get scale(): Point {
    return [(PLOT.right - PLOT.left) / (this.span[1] - this.span[0]), PLOT.bottom - PLOT.top];
  }

  pointAt(svg: SVGSVGElement | null, { clientX, clientY }: { clientX: number; clientY: number }): Point {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg?.getScreenCTM()?.inverse());
    return [this.span[0] + (x - PLOT.left) / this.scale[0], (PLOT.bottom - y) / this.scale[1]];
  }
}

async function sample({ curve, span: [from, to] }: { curve: string; span: Span }) {
  const inputs = Array.from({ length: SAMPLES }, (_, i) => from + ((to - from) * i) / (SAMPLES - 1));
  const outputs = await post<number[] | null>('curve-samples', { curve, inputs });
  return outputs && inputs.map((x, i): Point => [x, outputs[i] ?? 0]);
}

/** A key's slope on one side (-1 or 1). One that is not written is that of the line to the neighbour. */
function slopeOf(keys: Item[], index: number, side: number): number {
  const [key, neighbour] = [keys[index], keys[index + side]];
  const written = key?.items()[side < 0 ? 2 : 3];
  if (written) return written.number(STEEPEST);
  if (!key || !neighbour) return 0;
  const [[x, y], [otherX, otherY]] = [pointOf(key), pointOf(neighbour)];
  return snap((otherY - y) / (otherX - x) || 0, 0.0001);
}

function placeKey(keys: Item[], index: number, [x, y]: Point, step: number) {
  const [before, key, after] = [keys[index - 1], keys[index], keys[index + 1]];
  const low = before ? pointOf(before)[0] + step : -Infinity;
  const high = after ? pointOf(after)[0] - step : Infinity;
  const slopes =
    key
      ?.items()
      .slice(2)
      .map(({ text }) => text) ?? [];
  key?.set([snap(clamp(x, low, high), step), snap(clamp(y, 0, 1), 0.01), ...slopes]);
}

function Grid({ axes }: { axes: Axes }) {
  const [from, to] = axes.span;
  return [0, 0.25, 0.5, 0.75, 1].map((share) => {
    const [x, y] = axes.toScreen([from + (to - from) * share, share]);
    return (
      <g key={share} className="curve-grid">
        <path d={`M${x} ${PLOT.top}V${PLOT.bottom}M${PLOT.left} ${y}H${PLOT.right}`} />
        <text x={x} y={HEIGHT - 4} textAnchor={share === 1 ? 'end' : 'middle'}>
          {snap(from + (to - from) * share, axes.step)}
        </text>
        {share % 0.5 === 0 && (
          <text x={PLOT.left - 7} y={y + 3} textAnchor="end">
            {share}
          </text>
        )}
      </g>
    );
  });
}

/** The selected agent's input at the playhead. */
function Reading({ axes, now }: { axes: Axes; now?: Consideration }) {
  if (!now || now.input === null) return null;
  const [x, y] = axes.toScreen([clamp(now.input, ...axes.span), now.value]);
  return (
    <g className="curve-now">
      <path d={`M${x} ${PLOT.bottom}V${y}H${PLOT.left}`} />
      <circle cx={x} cy={y} r={3} />
      <text x={PLOT.right - 5} y={PLOT.bottom - 5} textAnchor="end">
        now {snap(now.input, 0.01)} → {snap(now.value, 0.01)}
      </text>
    </g>
  );
}

interface PlotProps {
  curve: Item;
  now?: Consideration;
  chosen: number;
  choose: (index: number) => void;
}

function Plot({ curve, now, chosen, choose }: PlotProps) {
  const svg = useRef<SVGSVGElement>(null);
  // The axes stand still under a drag.
  const [heldSpan, holdSpan] = useState<Span | null>(null);
  const axes = new Axes(heldSpan ?? spanOf(curve));
  const line = useLatest({ curve: writeInline(curve.value ?? '', 'flow'), span: axes.span }, sample);
  const keys = keyList(curve).items();
  const points = line
    ?.map((point) =>
      axes
        .toScreen(point)
        .map((pixels) => pixels.toFixed(1))
        .join(),
    )
    .join(' ');

  const dragKey = (index: number) => (press: Press<SVGElement>) => {
    choose(index);
    holdSpan(axes.span);
    press.currentTarget.focus();
    const move = (event: PointerEvent) => {
      const [x, y] = axes.pointAt(svg.current, event);
      placeKey(keys, index, [clamp(x, ...axes.span), y], axes.step);
    };
    drag(press, move, () => holdSpan(null));
  };
  const dragSlope = (key: Item, side: number) => (press: Press) =>
    drag(press, (event) => {
      const [x, y] = axes.pointAt(svg.current, event);
      const [keyX, keyY] = pointOf(key);
      const slope = snap(((y - keyY) * side) / Math.max((x - keyX) * side, axes.step), 0.0001 / axes.step);
      const slopes = [-1, 1].map((other) =>
        other === side ? slope : (key.items()[other < 0 ? 2 : 3]?.text ?? slopeOf(keys, chosen, other)),
      );
      key.set([keyX, keyY, ...slopes]);
    });
  const addKey = (event: MouseEvent) => {
    const [x, y] = axes.pointAt(svg.current, event);
    const key: Point = [snap(clamp(x, ...axes.span), axes.step), snap(clamp(y, 0, 1), 0.01)];
    if (!keys.length || keys.some((other) => pointOf(other)[0] === key[0])) return;
    const index = keys.filter((other) => pointOf(other)[0] < key[0]).length;
    keyList(curve).insert(index, key);
    choose(index);
  };
  const nudge = (key: Item, index: number) => (event: KeyboardEvent) => {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key] as
      Point | undefined;
    const [x, y] = pointOf(key);
    if (way) placeKey(keys, index, [x + way[0] * axes.step, y + way[1] * 0.01], axes.step);
    else if (event.key === 'Delete' && keys.length > 1) key.remove();
    else return;
    event.preventDefault();
  };
  const slopeHandle = (side: number) => {
    const key = keys[chosen];
    if (!key || !keys[chosen + side]) return null;
    const [x, y] = axes.toScreen(pointOf(key));
    const angle = Math.atan2(slopeOf(keys, chosen, side) * axes.scale[1], axes.scale[0]);
    const [endX, endY] = [
      x + Math.cos(angle) * SLOPE_ARM * side,
      clamp(y - Math.sin(angle) * SLOPE_ARM * side, 4, HEIGHT - 4),
    ];
    return (
      <g key={side} className="curve-slope">
        <line x1={x} y1={y} x2={endX} y2={endY} />
        <rect
          x={endX - 3.5}
          y={endY - 3.5}
          width={7}
          height={7}
          aria-label={side < 0 ? 'Slope in' : 'Slope out'}
          onPointerDown={dragSlope(key, side)}
        />
      </g>
    );
  };

  return (
    <svg
      ref={svg}
      className="curve"
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      aria-label="Score against input"
      onDoubleClick={addKey}
    >
      {keys.length > 0 && <title>Drag a key or its slopes. Double-click to add a key.</title>}
      <Grid axes={axes} />
      {points && (
        <polygon className="curve-area" points={`${PLOT.left},${PLOT.bottom} ${points} ${PLOT.right},${PLOT.bottom}`} />
      )}
      {points && <polyline className="curve-line" points={points} />}
      <Reading axes={axes} now={now} />
      {[-1, 1].map(slopeHandle)}
      {keys.map((key, index) => {
        const [x, y] = axes.toScreen(pointOf(key));
        return (
          <circle
            key={index}
            className={index === chosen ? 'curve-key chosen' : 'curve-key'}
            cx={x}
            cy={y}
            r={5}
            tabIndex={0}
            aria-label={`Key ${index + 1}`}
            onFocus={() => choose(index)}
            onKeyDown={nudge(key, index)}
            onPointerDown={dragKey(index)}
          />
        );
      })}
    </svg>
  );
}

function KeyValues({ item, isOnly }: { item: Item; isOnly: boolean }) {
  const labels = ['Input', 'Score', 'Slope in', 'Slope out'];
  const parts = item.items().slice(0, labels.length);
  const straighten = () => item.set(pointOf(item));
  return (
    <div className="curve-values">
      {parts.map((part, index) => (
        <label key={index}>
          {labels[index]}
          <Input
            item={part}
            label={`Key's ${labels[index]?.toLowerCase()}`}
            clear={index < 2 ? () => undefined : straighten}
          />
        </label>
      ))}
      {parts.length > 2 && (
        <button title="Forget its slopes" onClick={straighten}>
          Straight
        </button>
      )}
      <IconButton icon="remove" label="Remove key" disabled={isOnly} onClick={item.remove} />
    </div>
  );
}

export function CurveEditor({ curve, now }: { curve: Item; now?: Consideration }) {
  const [chosen, choose] = useState(0);
  const shapes = keysOf(useVocabulary(), 'curve').shape?.enum ?? [];
  const shape = shapeOf(curve);
  const keys = keyList(curve).items();
  const key = keys[chosen];
  const start = (next: string, [from, to] = spanOf(curve)) => {
    const ends: Record<string, Value> = from === 0 && to === 1 ? {} : { from, to };
    const corners = [from, to].map((input, score) => [input, score]);
    curve.set(next === 'keys' ? { keys: corners } : { shape: next, ...ends });
  };
  const reshape = async (next: string) => {
    const input = curve.parent.get('input').text;
    const span = curve.exists ? spanOf(curve) : await spanOfInput(input, curve);
    asOneStep(() => {
      curve.setAside(`${curve.id} ${input} ${shape}`);
      if (next !== 'none' && !curve.bringBack(`${curve.id} ${input} ${next}`)) start(next, span);
    });
  };
  const isBare = typeof curve.value === 'string';
  return (
    <>
      <div className="edit-field">
        <label>Curve</label>
        <select aria-label="Curve" value={shape} onChange={({ target }) => void reshape(target.value)}>
          {[...new Set(['none', 'keys', ...shapes, shape])].map((name) => (
            <option key={name} value={name}>
              {name === 'none' ? 'none: the input is the score' : name}
            </option>
          ))}
        </select>
        {isBare && curve.exists && <button onClick={() => start(shape)}>Tune</button>}
      </div>
      {curve.exists && <Plot curve={curve} now={now} chosen={chosen} choose={choose} />}
      {key && <KeyValues key={chosen} item={key} isOnly={keys.length === 1} />}
      {shapes.includes(shape) && !isBare ? (
        <>
          <Fault item={curve} alone />
          <Fields item={curve} map="curve" rows={[...(SHAPE_ROWS[shape] ?? []), ...END_ROWS]} />
        </>
      ) : (
        <Fault item={curve} />
      )}
    </>
  );
}

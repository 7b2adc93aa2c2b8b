// Paints the ruler, and each agent's tracks.
import { clamp, ticks } from '../format';
import type { Check } from './Checks';
import { awarenessColor, badColor, canvasFont, goodColor } from '../theme';

type Context = CanvasRenderingContext2D;
export type Change = [time: number, value: number];

export interface TrackRow {
  from: number;
  until: number;
  awareness: Change[];
  /** The values are indices of `words`. */
  action: Change[];
  marks: Change[];
}

export interface Tracks {
  /** Changes to the level, and events that are nobody's. */
  world: TrackRow;
  rows: (TrackRow & { agent: number })[];
  /** By name, for the squads of those agents. Their actions are orders, and their marks duties. */
  squads: Record<string, TrackRow>;
  words: string[];
}

/** The seconds in view, and the pixels that they take. */
export interface Span {
  from: number;
  to: number;
  width: number;
}

export const ROW_HEIGHT = 26;
export const RULER_HEIGHT = 20;
/** MARK_DEATH in tracks.h. */
const DEATH = 64;

export const pixelOf = ({ from, to, width }: Span, time: number) => ((time - from) / (to - from)) * width;
export const timeOf = ({ from, to, width }: Span, pixel: number) => from + (pixel / width) * (to - from);
export const valueAt = (changes: Change[], time: number) => changes.findLast(([at]) => at <= time)?.[1] ?? 0;

export function paintRuler(context: Context, span: Span) {
  Object.assign(context, { font: canvasFont(10.5), textBaseline: 'middle' });
  for (const time of ticks(span.from, span.to, ((span.to - span.from) / span.width) * 60)) {
    const left = Math.round(pixelOf(span, time));
    const label = `${time} s`;
    context.fillStyle = '#48536a';
    context.fillRect(left, 5, 1, RULER_HEIGHT);
    context.fillStyle = '#909bad';
    if (left + 4 + context.measureText(label).width < span.width) context.fillText(label, left + 4, RULER_HEIGHT / 2);
  }
}

function eachStretch(
  changes: Change[],
  until: number,
  span: Span,
  paint: (left: number, width: number, value: number) => void,
) {
  changes.forEach(([time, value], index) => {
    const left = Math.max(pixelOf(span, time), 0);
    const right = Math.min(pixelOf(span, changes[index + 1]?.[0] ?? until), span.width);
    if (value && right >= left) paint(left, Math.max(right - left, 1), value);
  });
}

const actionColors = ['#2a4566', '#27524f', '#463c66', '#3c5238', '#553a58', '#4d4740', '#24506a', '#3a4a5c'];

const colorsGiven = new Map<string, string>();

/** In order of first sight, so that a few actions never share a colour, and each keeps its own from run to run. */
function actionColor(name: string): string {
  const color = colorsGiven.get(name) ?? actionColors[colorsGiven.size % actionColors.length] ?? '';
  colorsGiven.set(name, color);
  return color;
}

export function paintRow(context: Context, span: Span, top: number, row: TrackRow, words: string[]) {
  Object.assign(context, { font: canvasFont(10.5), textBaseline: 'middle' });
  eachStretch([[row.from, 1]], row.until, span, (left, width) => {
    context.fillStyle = '#1e242e';
    context.fillRect(left, top + 2, width, 22);
  });
  eachStretch(row.awareness, row.until, span, (left, width, level) => {
    context.fillStyle = awarenessColor(level);
    context.fillRect(left, top + 7 - (level + 2), width, level + 2);
  });
  eachStretch(row.action, row.until, span, (left, width, word) => {
    const name = words[word] ?? '';
    context.fillStyle = actionColor(name);
    context.fillRect(left, top + 8, width > 3 ? width - 1 : width, 16);
    context.fillStyle = '#dbe1ea';
    if (width > 16 && context.measureText(name).width + 8 < width) context.fillText(name, left + 4, top + 16);
  });
  context.fillStyle = '#c9d2e0';
  Object.assign(context, { strokeStyle: badColor, lineWidth: 2.5 });
  for (const [time, kind] of row.marks) {
    const left = pixelOf(span, time);
    if (kind === DEATH) context.stroke(new Path2D(`M${left - 6} ${top + 7}l12 12m0-12l-12 12`));
    else context.fill(new Path2D(`M${left} ${top + 21}l3 4h-6z`));
  }
}

const CHECK_COLORS = { '✓': goodColor, '✗': badColor, '!': '#e3b778' };

/** Failures go last, over whatever shares their moment. */
export function paintChecks(context: Context, span: Span, top: number, checks: Check[]) {
  context.save();
  Object.assign(context, { font: `bold ${canvasFont(10)}`, textAlign: 'center' });
  for (const { time, sign } of checks.toSorted((a, b) => Number(a.sign === '✗') - Number(b.sign === '✗'))) {
    if (time < span.from || time > span.to) continue;
    const left = clamp(pixelOf(span, time), 6, span.width - 6);
    context.fillStyle = CHECK_COLORS[sign];
    context.beginPath();
    context.arc(left, top + 11, 6, 0, 2 * Math.PI);
    context.fill();
    context.fillStyle = '#0f1217';
    context.fillText(sign, left, top + 12);
  }
  context.restore();
}

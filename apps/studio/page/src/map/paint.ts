// Paints the library's debug drawing, and the agents on top of it.
import type { Agent, Body, Figure, Label } from '../api';
import { roundStep } from '../format';
import type { Size } from '../hooks';
import { CONES, DOORS, LIGHTS, LINKS, NAVMESH, OBSTACLE, WALLS } from '../layers';
import type { Camera } from '../store';
import { awarenessColor, badColor, canvasFont } from '../theme';
import { type Band, type Box, CENTIMETRE, FIRST_POINT, FLOOR_MARGIN } from './camera';

type Context = CanvasRenderingContext2D;

export interface View extends Size {
  camera: Camera;
}

/** Figures that are painted alike. */
export interface Batch {
  layer: number;
  filled: boolean;
  color: string;
  alpha: number;
  isDoor: boolean;
  path: Path2D;
}

export const toScreen = ({ camera, width, height }: View, x: number, z: number): [number, number] => [
  width / 2 + (x - camera.x) * camera.scale,
  height / 2 + (z - camera.z) * camera.scale,
];

export const toWorld = ({ camera, width, height }: View, left: number, top: number): [number, number] => [
  camera.x + (left - width / 2) / camera.scale,
  camera.z + (top - height / 2) / camera.scale,
];

const hexOf = (rgba: number) => `#${rgba.toString(16).padStart(8, '0')}`;

/** The library's colours suit a light ground; walls need others on a dark one. */
export function colorOf([layer, filled, rgba, index]: Figure): string {
  if (layer === LINKS) return awarenessColor(index);
  if (layer === WALLS && index === 1) return filled ? '#3b382f' : '#8a7f63';
  if (layer === WALLS) return filled ? '#2c3341' : '#66718a';
  return hexOf(rgba);
}

export function alphaOf([layer, filled, , , agent]: Figure, selected: number | null): number {
  const isAnothers = agent >= 0 && selected !== null && agent !== selected;
  if (layer === CONES) return (filled ? 0.55 : 0.9) * (isAnothers ? 0.45 : 1);
  if (layer === LINKS) return isAnothers ? 0.3 : 0.95;
  if (layer === LIGHTS && filled) return 0.6;
  return layer === NAVMESH ? 0.5 : 1;
}

function trace(path: Path2D, figure: Figure) {
  path.moveTo(figure[FIRST_POINT] ?? 0, figure[FIRST_POINT + 1] ?? 0);
  for (let at = FIRST_POINT + 2; at < figure.length; at += 2) path.lineTo(figure[at] ?? 0, figure[at + 1] ?? 0);
}

const looksAlike = (a: Figure, b: Figure, selected: number | null) =>
  a[0] === b[0] && a[1] === b[1] && a[2] === b[2] && a[3] === b[3] && (a[4] === selected) === (b[4] === selected);

/** In the order of their layers. Neighbours that look alike share a path. */
export function batch(figures: Figure[], [low, high]: Band, selected: number | null): Batch[] {
  const batches: Batch[] = [];
  let last: Figure | undefined;
  let path = new Path2D();
  for (const figure of figures) {
    // A lamp may hang just under the next floor, where anything else would count as standing on that.
    const hangs = figure[0] === LIGHTS && !figure[1] ? FLOOR_MARGIN : 0;
    if (figure[6] * CENTIMETRE - hangs < low || figure[5] * CENTIMETRE - hangs >= high) continue;
    // Cones and light stay apart, to add up where they overlap.
    const addsUp = figure[1] === 1 && (figure[0] & (CONES | LIGHTS)) !== 0;
    if (!last || addsUp || !looksAlike(last, figure, selected)) {
      path = new Path2D();
      batches.push({
        layer: figure[0],
        filled: figure[1] === 1,
        color: colorOf(figure),
        alpha: alphaOf(figure, selected),
        isDoor: figure[0] === DOORS && figure[3] < OBSTACLE,
        path,
      });
    }
    trace(path, figure);
    last = figure;
  }
  return batches;
}

export function paintBatches(context: Context, view: View, batches: Batch[], layers: number) {
  const unit = view.camera.scale * CENTIMETRE;
  context.save();
  context.translate(...toScreen(view, 0, 0));
  context.scale(unit, unit);
  for (const { layer, filled, color, alpha, isDoor, path } of batches) {
    if (!(layer & layers)) continue;
    context.globalAlpha = alpha;
    if (filled) {
      context.fillStyle = color;
      context.fill(path);
    } else {
      context.strokeStyle = color;
      // Just under a pixel, where browsers take their much faster hairline path.
      context.lineWidth = (isDoor ? 3.5 : 0.99) / unit;
      context.stroke(path);
    }
  }
  context.restore();
}

/** Metres between the lines of the grid. */
export const gridStep = (scale: number) => roundStep(48 / scale);

export function paintGrid(context: Context, view: View) {
  const step = gridStep(view.camera.scale);
  const [x, z] = toWorld(view, 0, 0);
  const [left, top] = toScreen(view, Math.ceil(x / step) * step, Math.ceil(z / step) * step);
  const gap = step * view.camera.scale;
  context.fillStyle = '#181d26';
  for (let at = Math.max(left, 0); at < view.width; at += gap) context.fillRect(Math.round(at), 0, 1, view.height);
  for (let at = Math.max(top, 0); at < view.height; at += gap) context.fillRect(0, Math.round(at), view.width, 1);
}

export const radiusOf = (body: Body, { scale }: Camera) => Math.max(body.radius * scale, 3.5);

export interface Crowd {
  bodies: Body[];
  deaths: [x: number, y: number, z: number][];
  labels: Label[];
  roster: Agent[];
  selected: number | null;
  about: number | null;
  teamColor(team: string): string;
}

function ring(context: Context, left: number, top: number, radius: number, color: string, width: number) {
  context.beginPath();
  context.arc(left, top, radius, 0, 2 * Math.PI);
  context.strokeStyle = color;
  context.lineWidth = width;
  context.stroke();
}

function paintBody(context: Context, view: View, body: Body, crowd: Crowd) {
  const [left, top] = toScreen(view, body.x, body.z);
  const radius = radiusOf(body, view.camera);
  const color = crowd.teamColor(body.team);
  if (body.virtual) return ring(context, left, top, radius, color, 1);
  context.beginPath();
  context.arc(left, top, radius, 0, 2 * Math.PI);
  context.fillStyle = color;
  context.fill();
  const facing = (body.facing * Math.PI) / 180;
  context.beginPath();
  context.moveTo(left, top);
  context.lineTo(left + radius * Math.sin(facing), top - radius * Math.cos(facing));
  context.strokeStyle = '#0f1217';
  context.lineWidth = radius / 3.5;
  context.stroke();
}

const overlap = (a: Box, b: Box) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const MOST_NAMES = 40;

/** Each name goes on the first side where it covers nothing. In a crowd only the chosen are named. */
function paintNames(context: Context, view: View, bodies: Body[], { roster, selected, about }: Crowd, labels: Box[]) {
  const boxOf = (body: Body): Box => {
    const [left, top] = toScreen(view, body.x, body.z);
    const reach = radiusOf(body, view.camera) + (body.agent === selected || body.agent === about ? 7 : 3);
    return { left: left - reach, top: top - reach, right: left + reach, bottom: top + reach };
  };
  const taken = [...bodies.map(boxOf), ...labels];
  const isChosen = ({ agent }: Body) => agent === selected || agent === about;
  const others = bodies.length > MOST_NAMES ? [] : bodies.filter((body) => !isChosen(body));
  Object.assign(context, { font: canvasFont(11), textBaseline: 'middle', lineJoin: 'round', lineWidth: 3 });
  context.strokeStyle = '#0f1217';
  for (const body of [...bodies.filter(isChosen), ...others]) {
    const whole = roster[body.agent]?.name ?? '';
    const name = whole.length > 32 ? `${whole.slice(0, 31)}…` : whole;
    const [own, width, height] = [boxOf(body), context.measureText(name).width, 13];
    const [x, y] = [(own.left + own.right - width) / 2, (own.top + own.bottom - height) / 2];
    const corners = [
      [x, own.bottom],
      [x, own.top - height],
      [own.right + 2, y],
      [own.left - 2 - width, y],
    ] as const;
    const places = corners
      .map(([left, top]) => ({ left, top, right: left + width, bottom: top + height }))
      .filter(({ left, top, right, bottom }) => left >= 0 && top >= 0 && right <= view.width && bottom <= view.height);
    const place = places.find((box) => !taken.some((other) => overlap(box, other))) ?? (isChosen(body) && places[0]);
    if (!place) continue;
    taken.push(place);
    context.fillStyle = isChosen(body) ? '#ffffff' : '#b8c2d2';
    context.strokeText(name, place.left, place.top + height / 2);
    context.fillText(name, place.left, place.top + height / 2);
  }
}

export function paintCrowd(context: Context, view: View, crowd: Crowd) {
  const inView = crowd.bodies.filter((body) => {
    const [left, top] = toScreen(view, body.x, body.z);
    const margin = radiusOf(body, view.camera) + 8;
    return left > -margin && top > -margin && left < view.width + margin && top < view.height + margin;
  });
  const ringRound = (body: Body, gap: number, color: string, width: number) =>
    ring(context, ...toScreen(view, body.x, body.z), radiusOf(body, view.camera) + gap, color, width);
  Object.assign(context, { strokeStyle: badColor, lineWidth: 2 });
  for (const [x, , z] of crowd.deaths)
    context.stroke(new Path2D(`M${toScreen(view, x, z).join()}m-5-5l10 10m0-10l-10 10`));
  // Awareness goes under all the bodies, which it would hide in a crowd, and the selection over them.
  for (const body of inView) if (body.awareness) ringRound(body, 2, awarenessColor(body.awareness), 2);
  for (const body of inView) paintBody(context, view, body, crowd);
  for (const body of inView.filter(({ agent }) => agent === crowd.selected || agent === crowd.about)) {
    context.setLineDash(body.agent === crowd.about ? [3, 3] : []);
    ringRound(body, 5.5, '#ffffff', 1.5);
  }
  context.setLineDash([]);
  paintNames(context, view, inView, crowd, paintLabels(context, view, crowd.labels, crowd.selected));
}

export const labelColor = (rgba: number) => `color-mix(in srgb, ${hexOf(rgba).slice(0, 7)} 45%, white)`;

/** Centred on the pixel, with a dark rim. */
export function paintText(context: Context, text: string, [left, top]: [number, number], color: string) {
  context.save();
  Object.assign(context, { font: canvasFont(11), textAlign: 'center', textBaseline: 'middle', lineJoin: 'round' });
  Object.assign(context, { lineWidth: 3, strokeStyle: '#0f1217', fillStyle: color });
  context.strokeText(text, left, top);
  context.fillText(text, left, top);
  context.restore();
}

/** The selected agent's come first, and one that would cover another is left out. Returns the boxes that they take. */
function paintLabels(context: Context, view: View, labels: Label[], selected: number | null): Box[] {
  const taken: Box[] = [];
  context.font = canvasFont(11);
  for (const { text, at, rgba } of labels.toSorted(
    (a, b) => Number(b.agent === selected) - Number(a.agent === selected),
  )) {
    const [x, y] = toScreen(view, at[0], at[2]);
    const reach = context.measureText(text).width / 2;
    const box = { left: x - reach, top: y - 6, right: x + reach, bottom: y + 6 };
    if (taken.some((other) => overlap(box, other))) continue;
    taken.push(box);
    paintText(context, text, [x, y], labelColor(rgba));
  }
  return taken;
}

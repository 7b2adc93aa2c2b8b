// What part of the world the map shows.
import type { Frame, Level } from '../api';
import { clamp } from '../format';
import type { Size } from '../hooks';
import { type Camera, getState, setState } from '../store';

export const FIRST_POINT = 7;
export const CENTIMETRE = 0.01;

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** Round the level, or with no level round the agents and what they might sense. */
export function boxOf(level: Level, frame: Frame): Box {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  function take(x: number, z: number, margin: number) {
    box.left = Math.min(box.left, x - margin);
    box.right = Math.max(box.right, x + margin);
    box.top = Math.min(box.top, z - margin);
    box.bottom = Math.max(box.bottom, z + margin);
  }
  for (const figure of level.figures)
    for (let at = FIRST_POINT; at < figure.length; at += 2)
      take((figure[at] ?? 0) * CENTIMETRE, (figure[at + 1] ?? 0) * CENTIMETRE, 0);
  for (const { x, z } of frame.bodies) take(x, z, level.figures.length ? 0 : 7);
  if (box.left > box.right) take(0, 0, 10);
  return box;
}

export const limitScale = (scale: number) => clamp(scale, 0.05, 400);

export function fit(box: Box, { width, height }: Size): Camera {
  const scale = Math.min((width - 32) / (box.right - box.left), (height - 64) / (box.bottom - box.top), 60);
  return { x: (box.left + box.right) / 2, z: (box.top + box.bottom) / 2, scale: limitScale(scale) };
}

export function fitMap() {
  setState(({ fits }) => ({ camera: null, follow: false, throughEyes: false, fits: fits + 1 }));
}

/** Metres by which something may lie below a floor, and still belong to it. */
export const FLOOR_MARGIN = 0.75;

/** The heights that belong to a floor. */
export type Band = [low: number, high: number];

export function bandOf(floors: number[], floor: number | null): Band {
  if (floor === null || floor >= floors.length) return [-Infinity, Infinity];
  return [floor ? (floors[floor] ?? 0) - FLOOR_MARGIN : -Infinity, (floors[floor + 1] ?? Infinity) - FLOOR_MARGIN];
}

export const floorAt = (floors: number[], y: number) => floors.findIndex((_, floor) => y < bandOf(floors, floor)[1]);

export function changeFloor(way: 1 | -1) {
  const { level, floor } = getState();
  const count = level?.floors.length ?? 0;
  if (count > 1) setState({ floor: floor === null ? 0 : clamp(floor + way, 0, count - 1), follow: false });
}

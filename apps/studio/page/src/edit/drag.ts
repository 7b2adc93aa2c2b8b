import type { PointerEvent as ReactPointerEvent } from 'react';
import { releaseFocus } from '../keyboard';
import { beginGesture, endGesture } from './session';

/** Pixels that the pointer must move before a press counts as a drag. */
const SLACK = 2;

/** Follows the pointer from a press until it is let go. All that `move` changes is undone as one step. */
export function drag(press: ReactPointerEvent, move: (event: PointerEvent) => void, done?: () => void) {
  if (press.button !== 0) return;
  press.stopPropagation();
  press.preventDefault();
  if (document.activeElement !== press.currentTarget) releaseFocus();
  const listening = new AbortController();
  const { signal } = listening;
  let moving = false;
  const follow = (event: PointerEvent) => {
    moving ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > SLACK;
    if (!moving) return;
    // Or the next shortcut would go to a box, or nudge the handle.
    releaseFocus();
    beginGesture('drag');
    move(event);
  };
  const end = () => {
    listening.abort();
    endGesture();
    done?.();
  };
  addEventListener('pointermove', follow, { signal });
  addEventListener('pointerup', end, { signal });
  addEventListener('pointercancel', end, { signal });
}

/** To a multiple of `step`, with no trace of binary fractions. */
export const snap = (value: number, step: number) => Number((Math.round(value / step) * step).toFixed(6)) + 0;
export const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

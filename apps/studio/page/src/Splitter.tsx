import type { KeyboardEvent, PointerEvent } from 'react';
import { clamp } from './format';
import { setState } from './store';

const LEAST_PIXELS = 110;
const KEY_PIXELS = 24;
/** Of the window. The map keeps the rest. */
const MOST_SHARE = { left: 0.7, right: 0.3, top: 0.8 };

interface Props {
  /** The CSS variable that sizes the panel. */
  name: string;
  label: string;
  /** The edge of its parent that it lies on. */
  edge: keyof typeof MOST_SHARE;
}

/** A panel's edge, to be dragged or moved with the arrow keys. A double click brings back the usual size. */
export function Splitter({ name, label, edge }: Props) {
  const isUpright = edge !== 'top';
  function resize({ parentElement }: Element, measure: (box: DOMRect) => number) {
    if (!parentElement) return;
    const most = (isUpright ? innerWidth : innerHeight) * MOST_SHARE[edge];
    const size = Math.round(clamp(measure(parentElement.getBoundingClientRect()), LEAST_PIXELS, most));
    setState(({ panelSizes }) => ({ panelSizes: { ...panelSizes, [name]: size } }));
  }
  function onPointerMove({ currentTarget, pointerId, clientX: x, clientY: y }: PointerEvent) {
    if (currentTarget.hasPointerCapture(pointerId))
      resize(currentTarget, (box) => ({ left: box.right - x, right: x - box.left, top: box.bottom - y })[edge]);
  }
  function onKeyDown(event: KeyboardEvent) {
    const way = (isUpright ? ['ArrowLeft', '', 'ArrowRight'] : ['ArrowUp', '', 'ArrowDown']).indexOf(event.key) - 1;
    if (Math.abs(way) !== 1) return;
    event.preventDefault();
    const growth = way * KEY_PIXELS * (edge === 'right' ? 1 : -1);
    resize(event.currentTarget, (box) => (isUpright ? box.width : box.height) + growth);
  }
  const forget = () =>
    setState(({ panelSizes }) => ({
      panelSizes: Object.fromEntries(Object.entries(panelSizes).filter(([other]) => other !== name)),
    }));
  return (
    <div
      className={`splitter ${edge}`}
      role="separator"
      aria-label={label}
      aria-orientation={isUpright ? 'vertical' : 'horizontal'}
      tabIndex={0}
      onMouseDown={(event) => event.preventDefault()}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onDoubleClick={forget}
      {...{ onPointerMove, onKeyDown }}
    />
  );
}

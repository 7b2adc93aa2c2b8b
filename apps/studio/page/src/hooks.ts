import { type RefObject, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { type Query, Refusal, get } from './api';
import { setState, useStudio } from './store';

export interface Size {
  width: number;
  height: number;
}

export function useSize(ref: RefObject<HTMLElement | null>): Size {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const observer = new ResizeObserver(() => setSize({ width: element.clientWidth, height: element.clientHeight }));
    observer.observe(element);
    return () => observer.disconnect();
  }, [ref]);
  return size;
}

/** React's own wheel handlers are passive, so they could not stop the browser from zooming the page. */
export function useWheel(ref: RefObject<HTMLElement | null>, onWheel: (event: WheelEvent) => void) {
  useEffect(() => {
    const element = ref.current;
    element?.addEventListener('wheel', onWheel, { passive: false });
    return () => element?.removeEventListener('wheel', onWheel);
  });
}

/** Clears the canvas, and gives a context that draws sharply in CSS pixels. */
export function prepareCanvas(canvas: HTMLCanvasElement | null, { width, height }: Size) {
  const context = canvas?.getContext('2d');
  if (!canvas || !context || !width || !height) return null;
  const ratio = window.devicePixelRatio;
  const [columns, rows] = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

/**
 * The latest answer about the shown run. While a request is under way only the newest query waits behind it, and the
 * answer before stays in view. It asks again only when `key` changes, which by default is the whole query.
 */
export function useAnswer<T>(name: string, query: Query | null, key = JSON.stringify(query)): T | null {
  const run = useStudio((state) => (state.lost ? 0 : state.run));
  const [answer, setAnswer] = useState<T | null>(null);
  const queue = useRef<{ next: Query | null; key: string; busy: boolean }>({
    next: null,
    key: '',
    busy: false,
  }).current;
  useEffect(() => {
    const wanted = query && run ? `${run} ${key}` : '';
    if (wanted === queue.key) return;
    queue.key = wanted;
    queue.next = wanted ? { ...query, run } : null;
    if (queue.busy) return;
    queue.busy = true;
    void (async () => {
      for (let next = queue.next; next; next = queue.next) {
        queue.next = null;
        try {
          setAnswer(await get<T>(name, next));
        } catch (error) {
          if (error instanceof Refusal && !error.isStale) setState({ failure: error.message });
        }
      }
      queue.busy = false;
    })();
  });
  return answer;
}

/** The value, once it has stood still for a while. */
export function useSettled<T>(value: T, milliseconds: number): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}

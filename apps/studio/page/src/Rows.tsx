import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useSize } from './hooks';

interface Props {
  className: string;
  count: number;
  rowHeight: number;
  /** The row to keep in view when it changes, or -1. */
  current: number;
  /** Draws the rows from `first` up to `end`. */
  children(first: number, end: number): ReactNode;
}

/** A scrolling list that draws only the rows in view. */
export function Rows({ className, count, rowHeight, current, children }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const { height } = useSize(scroller);
  const [top, setTop] = useState(0);
  useEffect(() => {
    const element = scroller.current;
    if (!element || current < 0 || !height) return;
    const rowTop = current * rowHeight;
    element.scrollTop = Math.min(Math.max(element.scrollTop, rowTop + rowHeight - height), rowTop);
  }, [current, rowHeight, height]);
  const first = Math.min(Math.floor(top / rowHeight), count);
  const end = Math.min(first + Math.ceil(height / rowHeight) + 1, count);
  return (
    <div ref={scroller} className={`rows ${className}`} onScroll={(event) => setTop(event.currentTarget.scrollTop)}>
      <div style={{ height: count * rowHeight, paddingTop: first * rowHeight }}>{children(first, end)}</div>
    </div>
  );
}

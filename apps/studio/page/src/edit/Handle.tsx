// A grip on the map, and the plane geometry of placing one.
import type { Projection } from '../extension';
import { drag } from './drag';

export type Point = [x: number, z: number];

const RADIANS = Math.PI / 180;

/** Angles are clockwise from up the map, as in files. */
export const ahead = ([x, z]: Point, degrees: number, metres: number): Point => [
  x + Math.sin(degrees * RADIANS) * metres,
  z - Math.cos(degrees * RADIANS) * metres,
];
export const bearing = (from: Point, to: Point) => Math.atan2(to[0] - from[0], from[1] - to[1]) / RADIANS;
export const distance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);
/** The same direction, from -180 (excluded) to 180. */
export const wrapped = (degrees: number) => 180 - ((((180 - degrees) % 360) + 360) % 360);

interface HandleProps {
  projection: Projection;
  at: Point;
  label: string;
  caption?: string;
  className?: string;
  color?: string;
  radius?: number;
  onDrag: (to: Point) => void;
  onPress?: () => void;
  onRelease?: () => void;
  onDoubleClick?: () => void;
}

/** A drag goes on calling the `onDrag` of its start, so what that closes over stands still while the run changes. */
export function Handle({
  projection,
  at,
  label,
  caption,
  className = '',
  color,
  radius = 5,
  onDrag,
  onPress,
  onRelease,
  onDoubleClick,
}: HandleProps) {
  const [x, y] = projection.toScreen(...at);
  return (
    <>
      {caption && (
        <text className="edit-caption" x={x} y={y - radius - 4}>
          {caption}
        </text>
      )}
      <circle
        className={`edit-handle ${className}`}
        style={{ color }}
        cx={x}
        cy={y}
        r={radius}
        aria-label={label}
        onPointerDown={(press) => {
          const [grabX, grabZ] = projection.pointAt(press);
          if (press.button === 0) onPress?.();
          const move = (event: PointerEvent) => {
            const [toX, toZ] = projection.pointAt(event);
            onDrag([at[0] + toX - grabX, at[1] + toZ - grabZ]);
          };
          drag(press, move, onRelease);
        }}
        onDoubleClick={(event) => {
          event.stopPropagation();
          onDoubleClick?.();
        }}
      >
        <title>{label}</title>
      </circle>
    </>
  );
}

export const pointsOf = (projection: Projection, points: Point[]) =>
  points.map((point) => projection.toScreen(...point).join()).join(' ');

// Turns the library's debug drawing, asked for with heights, into three.js objects.
import {
  BufferGeometry,
  Color,
  DoubleSide,
  Float32BufferAttribute,
  Group,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  type Object3D,
} from 'three';
import type { Figure, Frame, Level } from '../api';
import { DOORS, OBSTACLE, SMOKE, WALLS } from '../layers';
import { CENTIMETRE, FIRST_POINT } from '../map/camera';
import { alphaOf, colorOf } from '../map/paint';

export type Point = [x: number, y: number, z: number];

/** Metres by which what lies on the floor is lifted, so that the floor does not show through it. */
const LIFT = 0.04;
const DOOR_HEIGHT = 2.1;
const WALL_COLORS = ['#66718a', '#8a7f63'];

export function pointsOf(figure: Figure): Point[] {
  const metres = (index: number) => (figure[FIRST_POINT + index] ?? 0) * CENTIMETRE;
  const length = (figure.length - FIRST_POINT) / 3;
  return Array.from({ length }, (_, at) => [metres(3 * at), metres(3 * at + 1), metres(3 * at + 2)]);
}

export const raised = ([x, y, z]: Point, metres: number): Point => [x, y + metres, z];

/** Corners with their colours, gathered so that a whole frame takes two draw calls. */
class Corners {
  private readonly positions: number[] = [];
  private readonly colors: number[] = [];

  /** `color` is `#rrggbb` or `#rrggbbaa`. */
  add(points: Point[], color: string, alpha = 1) {
    const { r, g, b } = new Color(color.slice(0, 7));
    const opacity = (parseInt(color.slice(7) || 'ff', 16) / 255) * alpha;
    for (const point of points) {
      this.positions.push(...point);
      this.colors.push(r, g, b, opacity);
    }
  }

  get geometry(): BufferGeometry {
    return new BufferGeometry()
      .setAttribute('position', new Float32BufferAttribute(this.positions, 3))
      .setAttribute('color', new Float32BufferAttribute(this.colors, 4));
  }
}

const pairsOf = (points: Point[]) =>
  points.slice(1).map((point, index): [Point, Point] => [points[index] ?? point, point]);
const fanOf = ([centre, ...rim]: Point[]) => (centre ? pairsOf(rim).flatMap((edge) => [centre, ...edge]) : []);

/** An upright sheet under or over each line of the chain. `other` gives a point's partner. */
const sheetsOf = (points: Point[], other: (point: Point) => Point) =>
  pairsOf(points).flatMap(([a, b]) => fanOf([a, b, other(b), other(a)]));

const materials = {
  solid: new MeshLambertMaterial({ vertexColors: true, side: DoubleSide, flatShading: true }),
  glass: new MeshBasicMaterial({
    vertexColors: true,
    side: DoubleSide,
    transparent: true,
    depthWrite: false,
    forceSinglePass: true,
  }),
  line: new LineBasicMaterial({ vertexColors: true, transparent: true }),
};

/** The level's triangles; or for a grid, its walls raised from the outlines of their tops. */
export function buildWalls({ corners = [], figures }: Level): Object3D {
  const solid = new Corners();
  for (let at = 0; at < corners.length; at += 3)
    solid.add([corners.slice(at, at + 3).map((length) => length * CENTIMETRE) as Point], '#454e61');
  const walls = corners.length ? [] : figures.filter(([layer]) => layer === WALLS);
  const isGrid = walls.some(([, filled]) => filled);
  for (const figure of walls) {
    const points = pointsOf(figure);
    // A mesh that is too large to send has only outlines, at the foot of its walls.
    const sides = () => sheetsOf(points, ([x, y, z]) => [x, isGrid ? 0 : y + 1, z]);
    solid.add(figure[1] ? fanOf(points) : sides(), WALL_COLORS[figure[3]] ?? '');
  }
  return new Mesh(solid.geometry, materials.solid);
}

/** Obstacles and smoke, raised from their footprints. Each footprint is its filled parts, and then its outline. */
export function buildShapes({ figures, heights }: Frame): Object3D {
  const meshes = (['obstacles', 'smoke'] as const).map((kind) => {
    const corners = new Corners();
    const own = figures.filter(
      ([layer, , , index]) => layer === DOORS && index === (kind === 'smoke' ? SMOKE : OBSTACLE),
    );
    let shape = -1;
    own.forEach((figure, index) => {
      if (figure[1] && !own[index - 1]?.[1]) shape++;
      const toTop = (point: Point) => raised(point, heights?.[kind][shape] ?? 0);
      const points = pointsOf(figure);
      corners.add(
        figure[1] ? fanOf(points.map(toTop)) : sheetsOf(points, toTop),
        kind === 'smoke' ? '#aaa3c040' : '#9a7448',
      );
    });
    return new Mesh(corners.geometry, kind === 'smoke' ? materials.glass : materials.solid);
  });
  return new Group().add(...meshes);
}

export interface Ray {
  from: Point;
  to: Point;
  color: string;
}

interface Style {
  layers: number;
  selected: number | null;
  /** Where a figure that starts at an agent's feet should start instead. */
  originOf?(figure: Figure): Point | undefined;
}

export function buildFigures(figures: Figure[], { layers, selected, originOf }: Style, rays: Ray[] = []): Object3D {
  const [faces, lines] = [new Corners(), new Corners()];
  for (const figure of figures) {
    const [layer, filled] = figure;
    if (!(layer & layers) || layer === WALLS) continue;
    const points = pointsOf(figure).map((point) => raised(point, filled ? LIFT : 2 * LIFT));
    const [color, alpha] = [colorOf(figure), alphaOf(figure, selected)];
    const origin = originOf?.(figure);
    if (origin) points[0] = origin;
    if (filled) faces.add(fanOf(points), color, alpha);
    else lines.add(pairsOf(points).flat(), color, alpha);
    if (layer === DOORS && figure[3] < OBSTACLE)
      faces.add(
        sheetsOf(points, (point) => raised(point, DOOR_HEIGHT)),
        color,
        0.45,
      );
  }
  for (const { from, to, color } of rays) lines.add([from, to], color);
  return new Group().add(new Mesh(faces.geometry, materials.glass), new LineSegments(lines.geometry, materials.line));
}

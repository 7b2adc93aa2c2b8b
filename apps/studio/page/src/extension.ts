// Where edit mode joins the page.
import type { ComponentType } from 'react';

/** Between metres in the world and pixels from the map's top left corner. */
export interface Projection {
  /** Pixels a metre. */
  scale: number;
  /** The world's x and z in the middle of the map. */
  centre: [number, number];
  /** The heights that are shown, and that of their floor; null for the lowest floor, or for all. */
  band: [low: number, high: number];
  floor: number | null;
  toScreen(x: number, z: number): [number, number];
  toWorld(left: number, top: number): [number, number];
  /** The world's x and z under a pointer event. */
  pointAt(event: { clientX: number; clientY: number }): [number, number];
}

export interface EditMode {
  /** In the title bar whenever a scenario is open, in either mode. */
  Toolbar: ComponentType;
  /** Over the map whenever a scenario is open, in either mode. */
  Banners: ComponentType;
  /** In place of the right-hand panel while `mode` is 'edit'. */
  Panel: ComponentType;
  /** SVG over the map while `mode` is 'edit'. A handle stops its pointerdown, which would otherwise pan the map. */
  Overlay: ComponentType<{ projection: Projection }>;
}

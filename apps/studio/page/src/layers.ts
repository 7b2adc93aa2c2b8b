// The bits are those of pk_draw_layers.
export const NAVMESH = 1 << 0;
export const LIGHTS = 1 << 1;
export const CONES = 1 << 2;
export const WALLS = 1 << 3;
export const DOORS = 1 << 4;
export const CONNECTIONS = 1 << 5;
export const SOUNDS = 1 << 6;
export const PATHS = 1 << 7;
export const SLOTS = 1 << 8;
export const DUTIES = 1 << 9;
export const LINKS = 1 << 10;
export const AGENTS = 1 << 11;

/** The PK_DRAW_INDEX_ values, which figures of DOORS have if they are no door. */
export const OBSTACLE = 0x1000000;
export const SMOKE = OBSTACLE + 2;

/** In the order of their keys, 1 to 0. */
export const layers = [
  { name: 'Level', bits: WALLS | DOORS, color: '#66718a', hint: 'Walls, doors, obstacles and areas' },
  { name: 'Agents', bits: AGENTS, color: '#6cb2ff', hint: 'Bodies and names' },
  { name: 'Cones', bits: CONES, color: '#f0605d', hint: 'What each sensor can see, cut by the walls' },
  { name: 'Light', bits: LIGHTS, color: '#ffd970', hint: 'What each lamp lights' },
  { name: 'Sounds', bits: SOUNDS, color: '#b48cf2', hint: 'The range of sounds, and the way of those heard' },
  { name: 'Beliefs', bits: LINKS, color: '#f59a3c', hint: 'Where each agent believes the others are' },
  { name: 'Paths', bits: PATHS, color: '#4f9cf0', hint: 'The corners ahead' },
  { name: 'Slots', bits: SLOTS, color: '#7fa9c4', hint: 'Places in a formation' },
  {
    name: 'Duties',
    bits: DUTIES,
    color: '#46c483',
    hint: 'Duties, states, tokens, spots, barks, place queries and searches',
  },
  { name: 'Navmesh', bits: NAVMESH | CONNECTIONS, color: '#38a3d1', hint: 'Walkable ground and its connections' },
];

export const defaultLayers = (AGENTS * 2 - 1) & ~(NAVMESH | CONNECTIONS);

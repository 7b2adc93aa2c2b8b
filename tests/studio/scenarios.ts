// Small scenes with one thing to find in each. Each function writes its files and returns the scenario's path.
import { resolve } from 'node:path';
import { write } from './studio';

export const sceneFile = (name: string) => resolve('tests/studio/scenes', name);

/** The player crosses in front of the guard, behind a wall at first and then in the open. */
export const guardScenario = () =>
  write(
    'guard.yaml',
    `picket: 1
include: ${JSON.stringify(sceneFile('watchman.yaml'))}
duration: 8
level:
  grid: |
    ############
    #..........#
    #..........#
    #...####...#
    #..........#
    #..........#
    #..........#
    #..........#
    ############
agents:
  - {name: guard, type: guard, team: watch, at: [6.5, 7], facing: 0}
  - {name: mate, type: guard, team: watch, at: [1.5, 7], facing: 180}
  - {name: player, team: thieves, at: [6, 2]}
timeline:
  - {t: 3, agent: player, move_to: [7.5, 4.8]}
`,
  );

/** The player's wound is too slight for the healer's curve until a second hit. */
export const healerScenario = () =>
  write(
    'healer.yaml',
    `picket: 1
duration: 6
sensors: {eyes: {cones: [{fov: 360, range: 10, awareness: high}]}}
duties: {heal: {helpers: healer, need: 1 - ward.health / ward.max_health}}
types: {player: {}, healer: {sensors: [eyes], utility: healer, speed: 6}}
formations:
  ranks: {shape: line, per_row: 3, offset: [0, -2]}
utility:
  healer:
    actions:
      - name: heal
        considerations: [{name: wound, input: need_for('heal'), curve: {keys: [[0.1, 0], [0.9, 1]]}}]
        do: {parallel: [{serve: heal, within: 0.7}, {heal: ward_for('heal')}], until: any}
      - name: shoot
        weight: 0.4
        considerations: [{input: exists(aim)}]
        do: shoot
agents:
  - {name: player, type: player, team: blue, at: [0, 0], facing: 90}
  - {name: dummy, team: red, at: [5, 2], health: 10000}
squads:
  - {name: blue, leader: player, formation: ranks, members: {healer: 1}}
timeline:
  - {t: 1, agent: player, damage: 30}
  - {t: 4, agent: player, damage: 50}
`,
  );

/** Two floors, with one agent above the other. */
export function towerScenario() {
  const slab = (y: number) => `v 0 ${y} 0\nv 0 ${y} 10\nv 10 ${y} 10\nv 10 ${y} 0\nf -4 -3 -2 -1\n`;
  write('tower.obj', slab(0) + slab(4));
  return write(
    'tower.yaml',
    `picket: 1
duration: 1
level: {file: tower.obj}
agents:
  - {name: below, at: [5, 0, 5]}
  - {name: above, at: [5, 4, 5]}
`,
  );
}

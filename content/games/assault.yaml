picket: 1
description: Lead three supports, three healers and three attackers against three patrols and eight turrets.
include: [stock:squad]

game:
  title: Assault
  goal: Destroy every patrol and turret. Stay behind your squad, and let it heal.
  can: [shoot, use]
  formations: [screen, ring, wedge, file]
  floors:
    - {from: [0, 0], to: [72, 40], look: sand}
    - {from: [0, 25], to: [19, 40], look: grass}
    - {from: [28, 0], to: [49, 20], look: stone}
    - {from: [49, 0], to: [72, 40], look: steel}

level:
  ambient_light: 0.3
  grid: |
    ########################################################################
    #..........................#.....................#.....................#
    #..........................#.....................#.....................#
    #..........................#.....................#.....................#
    #..........................#.....................#.....................#
    #................=.........#...............=.....#.....................#
    #................=.........#...............=.....#.....................#
    #................=.........#...............=...........................#
    #.......#####......................#####........................=......#
    #.......#####......................#####..................###...=......#
    #.......#####......................#####..................###..........#
    #.......#####.............................................###..........#
    #......................................................................#
    #................................................#.....................#
    #..........................#...............==....#.....................#
    #..................###.....#....==...............#.....................#
    #..................###.....#.....................#.....................#
    #....===...........###.....#.....................#............=........#
    #..........................#.....................#....=.......=........#
    #............==............#.....................#....=.......=........#
    #..........................########......#########....=.......=........#
    #................................................#....=.......=........#
    #................................................#............=........#
    #................................................#.....................#
    ##########......####.............................#.....................#
    #..................#.............................#.....................#
    #..................#...............===...........#.....................#
    #..................#.........###..........................###..........#
    #..................#.........###............=.............###..........#
    #............................###............=.............###..........#
    #...........................................=...................=......#
    #...............................................................=......#
    #.....................................####.............................#
    #........................=............####.......#.....................#
    #........................=.......................#.....................#
    #..................#.....=.......==..............#.....................#
    #..................#.............................#.....................#
    #..................#.............................#.....................#
    #..................#.............................#.....................#
    ########################################################################
  lights:
    - {at: [9.5, 2.5, 25.4], radius: 13, intensity: 0.7}
    - {at: [20.4, 2.5, 28.5], radius: 13, intensity: 0.7}
    - {at: [13.4, 2.5, 11.5], radius: 13, intensity: 0.7}
    - {at: [28.4, 2.5, 14.5], radius: 13, intensity: 0.7}
    - {at: [34.5, 2.5, 21.4], radius: 13, intensity: 0.7}
    - {at: [41.5, 2.5, 31.6], radius: 13, intensity: 0.7}
    - {at: [40.4, 2.5, 8.5], radius: 13, intensity: 0.7}
    - {at: [50.4, 2.5, 13.5], radius: 13, intensity: 0.7}
    - {at: [50.4, 2.5, 26.5], radius: 13, intensity: 0.7}
    - {at: [70.6, 2.5, 20], radius: 13, intensity: 0.7}
  doors:
    - {name: fort_gate, from: [49.5, 7], to: [49.5, 13], open_time: 0.8}
  obstacles:
    - {name: crates_1, at: [23, 24], size: [1.5, 1.5], facing: 15, height: 2}
    - {name: crates_2, at: [40, 17], size: [2, 1.2], height: 2}
    - {name: crates_3, at: [53, 27], size: [1.2, 2], facing: -10, height: 2}
  areas:
    - {name: wreck_smoke, at: [29, 24], radius: 2.5, opacity: 0.5}
    - {name: fort_smoke, at: [52.5, 31], radius: 2.5, opacity: 0.5}

formations:
  screen: {shape: line, per_row: 5, row_spacing: 3.6, column_spacing: 1.7, offset: [0, 2]}
  ring: {shape: circle, per_ring: 9, radius: 2.8}
  wedge: {shape: wedge, row_spacing: 1.2, column_spacing: 2.2}
  file: {shape: line, per_row: 2, row_spacing: 1.4, column_spacing: 1.4, offset: [0, -1.6]}
  patrol: {shape: circle, per_ring: 6, radius: 2}

# At night a unit sees far only what a lamp or a torch lights. A torch shows its carrier too.
sensors:
  unit_eyes:
    sense: vision
    cooldown: 9
    threshold: 0.4
    cones:
      - {fov: 360, range: 10, awareness: high, draw: false}
      - {fov: 360, range: 6, awareness: high, needs_light: 0, draw: false}

types:
  commander: {base: player, shot_spread: 1.5}
  shield: {base: support, <<: &ours {acceleration: 24, shot_spread: 4}}
  medic: {base: healer, <<: *ours}
  rifle: {base: attacker, <<: *ours, light: &torch {radius: 13, fov: 36, intensity: 1.2}}
  raider:
    base: attacker
    health: 150
    light: *torch
    <<: &theirs {speed: 3.5, bullet_damage: 6, shot_spread: 6}
  raider_shield: {base: support, <<: *theirs}
  raider_medic: {base: healer, <<: *theirs}
  gun: {base: turret, shot_spread: 3, radius: 0.6}

agents:
  - {name: player, type: commander, team: blue, at: [7, 33], facing: 90}
  - {name: turret.1, type: gun, team: red, at: [4, 4], facing: 270}
  - {name: turret.2, type: gun, team: red, at: [24, 3.5], facing: 270}
  - {name: turret.3, type: gun, team: red, at: [37, 23.5], facing: 270}
  - {name: turret.4, type: gun, team: red, at: [46, 36.5], facing: 270}
  - {name: turret.5, type: gun, team: red, at: [46, 3.5], facing: 270}
  - {name: turret.6, type: gun, team: red, at: [46, 17.5], facing: 270}
  - {name: turret.7, type: gun, team: red, at: [66, 16], facing: 270}
  - {name: turret.8, type: gun, team: red, at: [66, 24], facing: 270}

squads:
  - {name: blue, leader: player, formation: screen, members: {shield: 3, rifle: 3, medic: 3}}
  - name: yard
    team: red
    at: [44, 24.5]
    facing: 180
    formation: patrol
    members: &patrol {raider: 4, raider_shield: 1, raider_medic: 1}
    patrol: [[46.5, 26], [46, 33], [36, 36.5], [34.5, 30], [41, 27]]
  - name: depot
    team: red
    at: [41, 4]
    facing: 270
    formation: patrol
    members: *patrol
    patrol: [[32, 4.5], [31.5, 11], [21, 11], [31.5, 11], [38, 14], [46, 11], [41, 4]]
  - name: fort
    team: red
    at: [58, 5]
    facing: 90
    formation: patrol
    members: *patrol
    patrol: [[67.5, 5], [67, 12], [58.5, 16], [58.5, 23], [67, 28], [67.5, 35], [55, 35], [58, 20], [55, 5]]

# The stock scenarios are too small to fill a vector or a sensor's links, so here two crowds fight through one gap.
picket: 1
include: [stock:squad, stock:guard]
duration: 6

level:
  ambient_light: 0.7
  lights: [{at: [15, 6], radius: 9}]
  grid: |
    ##############################
    #..............#.............#
    #..............#.............#
    #..............#....=........#
    #............................#
    #............................#
    #............................#
    #..............#.............#
    #........=.....#.............#
    #..............#.............#
    #..............#.............#
    ##############################

formations:
  block: {shape: line, per_row: 6, row_spacing: 1.1}

squads:
  - {name: west, team: blue, at: [8, 5.5], facing: 90, formation: block, members: {attacker: 14, support: 5, healer: 5}}
  - {name: east, team: red, at: [22, 5.5], facing: 270, formation: block, members: {attacker: 14, guard: 10}}

timeline:
  - {t: 0, squad: west, move_to: [24, 5.5]}
  - {t: 0.3, squad: east, move_to: [5, 5.5]}
  - {t: 1, agent: west.1, sound: {range: 25}}

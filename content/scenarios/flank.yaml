picket: 1
description: A soldier works round to the enemy's side, by a route that the enemy cannot see.
duration: 14
level:
  grid: |
    ##########################
    #........................#
    #........................#
    #..#################..####
    #........................#
    #........................#
    #........................#
    #..#.....................#
    #..#.....................#
    #..#.....................#
    #........................#
    ##########################
places:
  flank:
    generators: [{shape: ring, around: threat.position, range: 6}]
    where: flank_angle > 70 and can_fire
    considerations: [{input: flank_angle, curve: {keys: [[70, 0.8], [90, 1], [180, 0.2]]}}]
sensors:
  eyes: {cones: [{fov: 360, range: 30, awareness: high}], cooldown: 60}
trees:
  flanker:
    - wait_until: exists(threat)
    - {take_place: flank, sneak: true, stay: false}
    - log: Flanking!
    - wait_forever
agents:
  - {name: soldier, team: blue, at: [2.5, 6.2], sensors: [eyes], tree: flanker}
  - {name: gunner, team: red, at: [21, 8], sensors: [eyes]}
expect:
  - {event: log, text: Flanking!, count: 1}
  - {agent: soldier, holds: 'self.position.z < 3 and threat.in_sight'}
  - {agent: gunner, target: soldier, always: not target.in_sight, between: [1.8, 5]}

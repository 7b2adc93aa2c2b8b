picket: 1
description: A sniper finds a perch that is far from the enemy, dark, and has a line of fire.
duration: 10
level:
  ambient_light: 0.1
  lights: [{at: [20, 6], radius: 7}, {at: [4, 2], radius: 7}]
  grid: |
    ########################
    #......................#
    #......................#
    #.......###............#
    #.......###............#
    #.......###............#
    #.......###............#
    #.......###............#
    #......................#
    #......................#
    #......................#
    ########################
places:
  perch:
    range: 12
    where: threat_distance > 14 and can_fire
    considerations:
      - {name: dark, input: 1 - light_level}
      - {name: far, input: threat_distance, curve: {keys: [[14, 0.5], [20, 1]]}}
sensors:
  scope: {cones: [{fov: 120, range: 30, awareness: high}], cooldown: 30}
trees:
  sniper:
    - wait_until: exists(threat)
    - parallel:
        - take_place: perch
        - [{wait_until: in_place}, {log: In position.}, wait_forever]
agents:
  - {name: sniper, turn_rate: 360, team: blue, at: [12.5, 8.5], facing: 90, sensors: [scope], tree: sniper}
  - {name: mark, team: red, at: [20, 6]}
expect:
  - {event: log, text: In position., count: 1}
  - {agent: sniper, holds: 'in_place and distance(self, threat) > 14 and self.position.z > 9'}
  - {agent: sniper, holds: threat.in_sight}

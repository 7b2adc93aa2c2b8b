# A patrol meets two turrets, scatters to cover behind the low walls, and bobs up to fire.
picket: 1
include: [stock:squad]
duration: 30

level:
  grid: |
    ##############################
    #............................#
    #............................#
    #...........==...............#
    #............=...............#
    #............=...............#
    #............................#
    #...............=............#
    #...............=............#
    #...............=............#
    #............................#
    #............=...............#
    #............=...............#
    #...........==...............#
    #............................#
    ##############################

cover:
  firing_position:
    range: 10
    where: hidden and can_fire and threat_distance < 14
    considerations:
      - {input: walk, curve: {keys: [[0, 1], [20, 0.2]]}}
      - {input: mate_distance, curve: {keys: [[1, 0.5], [3, 1]]}}

trees:
  fire_when_up:
    selector:
      - {when: exists(aim) and not self.crouched, do: shoot}
      - {do: wait_forever}

utility:
  rifleman:
    actions:
      - name: fight from cover
        considerations: [{input: exists(threat)}]
        do: {parallel: [{take_cover: firing_position, hide: 1, peek: 1.5}, {tree: fire_when_up}]}
      - name: shoot
        weight: 0.5
        considerations: [{input: exists(aim)}]
        do: {tree: fire_on_the_move}

types:
  rifleman: {base: attacker, sensors: [turret_eyes], utility: rifleman}

agents:
  - {name: north, type: turret, at: [26.5, 7.5], facing: 270, team: red}
  - {name: south, type: turret, at: [26.5, 9.5], facing: 270, team: red}

squads:
  - {name: blue, team: blue, at: [5, 8.5], facing: 90, members: {rifleman: 3}}

timeline:
  - {t: 0, squad: blue, move_to: [14.5, 8.5]}

expect:
  - {agent: blue.1, holds: in_cover, t: 6}
  - {agent: blue.2, holds: in_cover, t: 6}
  - {agent: blue.3, holds: in_cover, t: 6}
  - {winner: blue}
  - {agent: blue.1, holds: in_slot}

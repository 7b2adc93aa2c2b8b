picket: 1
description: One guard stands still. Walk round him, and he says how aware of you he is.

game:
  title: Three cones
  goal: "Walk round the guard: red is high awareness, amber medium, blue low."
  can: []
  floors:
    - {from: [0, 0], to: [24, 12], look: marble}

level:
  ambient_light: 0.25
  grid: |
    ########################
    #......................#
    #......................#
    #...#..................#
    #......................#
    #......................#
    #......................#
    #..............#.......#
    #...#..................#
    #......................#
    #......................#
    ########################
  lights:
    - {at: [12, 2.2, 1.3], radius: 12, intensity: 0.45}
    - {at: [12, 2.2, 10.7], radius: 12, intensity: 0.45}

sensors:
  eyes:
    sense: vision
    cooldown: 1.5
    cones:
      - {fov: 93, range: 5, awareness: medium, delay: 0.5, needs_light: 0, color: "#ffb00050"}
      - {fov: 60, range: 7, awareness: high, delay: 0.32, needs_light: 0, color: "#ff303050"}
      - {fov: 140, range: 2, awareness: low, offset: 180, needs_light: 0, color: "#40a0ff50"}

trees:
  announce:
    selector:
      - {when: seen.in_sight and awareness == high, do: [{log: I see you! High awareness}, wait_forever]}
      - {when: seen.in_sight and awareness == medium, do: [{log: I see you! Medium awareness}, wait_forever]}
      - {when: seen.in_sight and awareness == low, do: [{log: I see you! Low awareness}, wait_forever]}
      - {when: awareness > none, do: [{log: "Where did you go?"}, wait_forever]}
      - {do: wait_forever}

agents:
  - {name: guard, at: [11, 6], facing: 90, team: red, sensors: [eyes], tree: announce}
  - {name: player, at: [20.5, 6], facing: 270, team: blue, speed: 3, turn_rate: 900}

picket: 1
description: >-
  A burglar works upstairs in a house of two storeys. His first clink carries out of the window to the yard, but not
  through the floor or the roof. His crash comes down the stairwell, and the porter climbs the stairs to look. The
  lookout's whistle is heard from the roof.
duration: 16

level:
  file: stock:townhouse.obj
  doors: [{name: front_door, from: [8.1, 0, 6], to: [8.1, 0, 7.6], height: 2.2}]
  connections: [{name: ladder, from: [21, 0, 8], to: [19, 6, 8]}]

sensors:
  ears: {sense: hearing, cooldown: 9}
  eyes: {cones: [{fov: 120, vertical_fov: 90, range: 9, awareness: high}]}

types:
  watchman: {sensors: [ears, eyes]}
  porter:
    sensors: [ears, eyes]
    speed: 3
    tree:
      selector:
        - {when: seen.in_sight, do: [{log: Caught you!}, wait_forever]}
        - {when: exists(heard), do: {move_to: heard.position}}
        - {do: wait_forever}

agents:
  - {name: porter, type: porter, team: house, at: [11, 0, 11], facing: 270}
  - {name: groom, type: watchman, team: house, at: [4, 0, 11], facing: 0}
  - {name: lookout, type: watchman, team: town, at: [14, 6, 8], facing: 90}
  - {name: burglar, team: thieves, at: [10, 3, 11]}

relations: [{teams: [house, town], relation: neutral}]

timeline:
  - {t: 1, agent: burglar, sound: {range: 7.5, tag: clink}}
  - {t: 3, agent: burglar, sound: {range: 30, tag: crash}}
  - {t: 14, agent: lookout, sound: {range: 16, tag: whistle}}

expect:
  - {label: The clink leaves by the window, event: awareness, agent: groom, text: clink, between: [1, 1.2]}
  - {holds: "heard.arrived_from.x > 7.5 and heard.arrived_from.x < 8.5", agent: groom, t: 1.5}
  - {label: The floor stops it, never: awareness, agent: porter, before: 2.99}
  - {label: So does the roof, never: awareness, agent: lookout, before: 2.99}
  - {label: The crash comes down the stairwell, event: awareness, agent: porter, text: crash, between: [3, 3.2]}
  - {holds: heard.arrived_from.z < 6, agent: porter, t: 3.2}
  - {label: He climbs the stairs, holds: self.position.y > 2.7, agent: porter}
  - {event: log, agent: porter, text: Caught you!}
  - {label: The whistle comes off the roof, event: awareness, agent: groom, text: whistle, between: [14, 14.2]}

# All is calm until the warden sees the thief, at about 21 s. He gives chase, loses him at 26 s, and forgets him.
picket: 1
include: watchman.yaml
duration: 42
agents:
  - {name: gatekeeper, type: guard, team: watch, at: [-30, 0]}
  - {name: roundsman, type: guard, team: watch, at: [8, 4], facing: 180}
  - {name: warden, type: guard, team: watch, at: [0, 0]}
  - {name: thief, team: thieves, at: [0, -20], speed: 2}
timeline:
  - {t: 21, agent: thief, place: [0, -6]}
  - {t: 22, agent: thief, move_to: [0, -14]}
  - {t: 26, agent: thief, place: [50, -50]}

# Sound goes round the end of a thin slanted wall, and neither through nor over it. One that seals a corner stops it.
picket: 1
duration: 2
level: {file: sound-and-a-slanted-wall.tmx}
sensors: {ears: {sense: hearing}}
agents:
  - {name: beside, sensors: [ears], at: [2, 8]}
  - {name: round_the_end, sensors: [ears], at: [16, 14]}
  - {name: behind, sensors: [ears], at: [6, 4]}
  - {name: sealed_in, sensors: [ears], at: [1, 19]}
timeline:
  - {t: 1, at: [4, 6], sound: {range: 22}}
expect:
  - {event: awareness, agent: beside}
  - {event: awareness, agent: round_the_end}
  - {never: awareness, agent: behind}
  - {never: awareness, agent: sealed_in}

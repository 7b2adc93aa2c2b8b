# In the pitch dark a guard lights his torch to look into a noise. His eyes have another name.
picket: 1
include: [stock:guard]
duration: 6
level: {ambient_light: 0}
sensors:
  own_eyes: {cones: [{fov: 60, range: 9, awareness: high, delay: 0.3}]}
agents:
  - {name: g, type: guard, team: watch, at: [0, 0], facing: 90, sensors: [own_eyes, guard_ears]}
  - {name: thief, team: thieves, at: [7, 0]}
timeline: [{t: 2, agent: thief, sound: {range: 15}}]
expect:
  - {never: awareness, before: 1.99}
  - {event: log, text: Stop right there!}
  - {never: action, action: set_sensor, phase: failure}

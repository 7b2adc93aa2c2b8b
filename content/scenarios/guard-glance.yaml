picket: 1
description: A faint noise makes a guard on his round stop and look. He does not leave it, and then walks on.
include: [stock:guard]
duration: 10
agents:
  - {name: guard, type: guard, team: red, at: [0, 0], set: {guard.route: [[0, 0], [30, 0]]}}
timeline:
  - {t: 3, at: [3, 9], sound: {range: 10}}
expect:
  - {event: log, text: Hm?, count: 1, between: [3, 3.2]}
  - {label: He stands and faces it, always: speed == 0 and abs(facing - 180) < 3, agent: guard, between: [3.3, 4.9]}
  - {always: abs(self.position.z) < 0.1, agent: guard}
  - {label: He walks on, holds: speed > 1, agent: guard, t: 5.5}

# Damage from nobody brings a healer, and starts no fight.
picket: 1
include: [stock:squad]
duration: 6
squads: [{name: s, team: blue, members: {attacker: 2, healer: 1}}]
timeline: [{t: 0.5, agent: s.1, damage: 20}]
expect:
  - {never: choice, action: fight}
  - {holds: self.health == 200, agent: s.1}
  - {holds: in_slot, agent: s.3}

# A turret stops firing at where an enemy was, once it can see that he has gone.
picket: 1
include: [stock:squad]
duration: 4
level:
  grid: |
    ##########
    #......#.#
    #......#.#
    ##########
agents:
  - {name: gun, type: turret, team: blue, at: [2, 2], facing: 90}
  - {name: foe, team: red, at: [5.5, 2]}
timeline:
  - {t: 0.5, agent: gun, damage: 5, by: foe}
  - {t: 0.6, agent: foe, place: [8.5, 2]}
expect:
  - {event: shot, agent: gun, before: 0.6}
  - {never: shot, after: 1.6}

# Two guards lose a thief at a crossing. They search different ways for ten seconds or more, and stay wary.
picket: 1
include: [stock:guard]
duration: 45
level:
  grid: |
    #######################
    #.......##...##.......#
    #.......##...##.......#
    #######.##...##.#######
    #.....................#
    #.....................#
    ##########...##########
    ##########...##########
    ##########...##########
    ##########...##########
    #######################
agents:
  - {name: a, type: guard, team: watch, at: [10.8, 9]}
  - {name: b, type: guard, team: watch, at: [12.2, 9]}
  - {name: t, team: thieves, at: [11.5, 4.5]}
timeline: [{t: 0.8, agent: t, remove: true}]
expect:
  - {holds: 'distance(self, target) > 6', agent: a, target: b, t: 7}
  - {never: log, tag: guard_give_up, before: 11.5}
  - {event: log, text: He's gone.}
  - {holds: guard.wary_until > time and not guard.hunting, agent: a}

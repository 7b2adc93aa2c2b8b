# `either` gives its second value when its first is an input of the game's that has none.
picket: 1
duration: 1
sensors: {ears: {sense: hearing}}
agents: [{name: a, sensors: [ears]}]
timeline: [{t: 0, at: [1, 0], sound: {range: 9}}]
expect: [{holds: 'exists(either(aim, threat.position)) and not exists(aim)', agent: a}]

# With `spins: false`, a long turn one way slows down. Without it, it does not.
picket: 1
duration: 1
trees: {twirl: [{face: 170}, {face: 340}, wait_forever]}
agents:
  - {name: steady, at: [0, 0], turn_rate: 720, spins: false, tree: twirl}
  - {name: dancer, at: [5, 0], turn_rate: 720, tree: twirl}
expect:
  - {holds: self.facing > 180 and self.facing < 230, agent: steady}
  - {holds: self.facing == 340, agent: dancer}

# The timeline sends events, and adds and removes spots. A command winds down before the next state starts.
picket: 1
duration: 9
manifest: {actions: [{name: lounge, winds_down: true}]}
stand_ins: {lounge: {seconds: 60, wind_down: 0.5}}
spots: [{tag: chair}]
agents:
  - name: g
    tree:
      states:
        asleep: {do: wait_forever, transitions: [{on: wake, to: idle}]}
        idle: {do: {retry: forever, do: {use: chair, do: lounge}}, transitions: [{on: alarm, to: alert}]}
        alert: {do: wait_forever}
timeline:
  - {t: 0, agent: g, event: wake}
  - {t: 1, add_spot: {tag: chair, at: [3, 0], facing: 90}}
  - {t: 3, remove_spot: {tag: chair, at: [3, 0]}}
  - {t: 4, add_spot: {tag: chair, at: [3, 3]}}
  - {t: 7, event: alarm}
expect:
  - {event: transition, name: idle, between: [0, 0]}
  - {event: action, action: lounge, phase: start, between: [1.8, 2.6]}
  - {event: action, action: lounge, phase: abort, between: [3.5, 3.55]}
  - {event: action, action: lounge, phase: start, between: [4.8, 5.6]}
  - {event: transition, name: alert, between: [7.5, 7.55]}
  - {event: spot, name: chair, count: 4}

picket: 1
description: >-
  A guard who patrols or keeps a post, looks into noises, chases what he sees, searches where he lost it, and works with
  his mates. Give him a round with `set: {guard.route: [[x, z], ...]}`.
leave_bodies: true

sensors:
  guard_eyes:
    sense: vision
    cooldown: 6
    cones:
      - {fov: 160, range: 5, awareness: medium, delay: 0.4, color: "#ffb00050"}
      - {fov: 50, range: 12, awareness: high, delay: 0.35, color: "#ff303050"}
      - {fov: 110, range: 11, awareness: low, delay: 0.25, color: "#40a0ff20"}
      - {fov: 140, range: 2, awareness: low, offset: 180, color: "#40a0ff50"}
  # He hears his friends too, for their gunfire.
  guard_ears: {sense: hearing, cooldown: 6, detects: all}
  guard_touch: {sense: touch, cooldown: 6}
  guard_pain: {sense: damage, cooldown: 6}

types:
  guard:
    sensors: [guard_eyes, guard_ears, guard_touch, guard_pain]
    reports: {range: 15, delay: 2, at_least: medium, cooldown: 6}
    light: {radius: 10, fov: 60, intensity: 1.2, on: false}
    acceleration: 7
    turn_rate: 300
    spins: false
    opens_doors: true
    tree: guard

boards:
  guard:
    scope: agent
    keys:
      route: {type: route, description: His round. Without one he keeps his post.}
      post: {type: position, description: Where he returns to; at first where he stands.}
      post_facing: {type: number}
      lead: {type: position, description: The place that he is looking into.}
      known_until: {type: number, initial: -1, description: He has dealt with all that was sensed by this time.}
      busy: {type: bool, description: He has a lead to follow.}
      hunting: {type: bool, description: He will search round the lead.}
      wary_until: {type: number, description: Until this time he keeps his torch lit and is quicker to notice.}
      lures: {type: number, description: "How many noises he has heard lately, with nobody behind them."}
      lured_at: {type: number, description: When he heard the last of those.}
      body: {type: position, description: The last body that he found.}
      chore: {type: position, description: The last door or lamp that he went to put right.}
      chore_at: {type: number, description: When he did.}

barks:
  guard_glance: {lines: [Hm?, Huh?, What's that?], cooldown: 6}
  guard_challenge: {lines: [Who's there?, Anyone there?, Show yourself!, I heard that.], cooldown: 6}
  guard_answer: {lines: [On my way!, Coming!, "Hold on, I'm coming."], cooldown: 6}
  guard_cover: {lines: [I'll cover you., Go on. I've got your back., Careful now.], cooldown: 10}
  guard_all_clear: {lines: [Nothing here., Must have been a rat., All quiet.], cooldown: 6}
  guard_suspicion: {lines: [Somebody's playing games., That's no rat., Not falling for that again.], cooldown: 10}
  guard_hit: {lines: [I'm hit!, I'm under attack!], cooldown: 6}
  guard_gunfire: {lines: [Shots fired!, That was gunfire!], cooldown: 10}
  guard_halt: {lines: [Stop right there!, There he is!, You! Halt!, Got you now!], cooldown: 6}
  guard_alarm: {lines: [Intruder! Over here!, Sound the alarm!, "Guards, to me!"], cooldown: 20}
  guard_out_of_reach: {lines: [I can still see you!, You can't stay there for ever., I can wait.], cooldown: 12}
  guard_search: {lines: [He must be close., Spread out!, Check every corner.], cooldown: 15}
  guard_give_up: {lines: [He's gone., Lost him. Stay sharp., No sign of him.], cooldown: 6}
  guard_body: {lines: [Man down!, There's a body here!], cooldown: 15}
  guard_chore: {lines: [That's not how I left it., Who's been at this?, That's odd.], cooldown: 10}

places:
  # Where he stands while a mate goes in.
  guard_backup:
    generators: [{shape: ring, around: guard.lead, range: 3.5}, {shape: ring, around: guard.lead, range: 5}]
    where: mate_distance > 2 and threat_distance > 2.7 and threat_distance < 7 and can_fire
    max_walk: 30
    review: 1
  # Where he waits if all of those are taken.
  guard_elbow_room: {range: 5, max_walk: 7, review: 1, where: mate_distance > 2 and threat_distance > 2.7}
  # Where he can see somebody whom he cannot reach.
  guard_vantage:
    where: mate_distance > 2 and threat_distance > 2.5 and threat_distance < 10 and can_fire
    fire_height: 1.4

trees:
  guard:
    states:
      on duty:
        do: {tree: guard_on_duty}
        transitions:
          - &on_contact
            when: (unhandled.level >= high and unhandled.in_sight and unhandled.tag != 'body') or
              (touched.age < 0.3 and touched.tag != 'body')
            to: chasing
          - &on_body
            when: exists(tagged('body')) and not tagged('body').handled and
              either(distance(tagged('body'), guard.body), 9) > 1
            to: finding a body
          # While he is busy, more of the same from the same place is not news.
          - &on_news
            when: latest_threat(medium).sensed_at > guard.known_until and latest_threat(medium).tag != 'body' and
              (not guard.busy or distance(latest_threat(medium), guard.lead) > 2 or
              latest_threat(medium).sensed_at > guard.known_until + 4)
            to: taking a lead
          - &on_call {when: tagged('help').sensed_at > guard.known_until - 3 and not guard.hunting, to: answering a call}
          - &on_gunfire {when: tagged('shot').sensed_at > guard.known_until and not guard.hunting, to: hearing gunfire}
          # The game may send him somewhere by setting these keys.
          - &to_hunt {when: guard.hunting, to: hunting}
          - {when: guard.busy, to: investigating}
      taking a lead:
        do: {succeed: {tree: guard_take_lead}}
        transitions: [*to_hunt, {on: success, to: investigating}]
      answering a call:
        do: [{bark: guard_answer}, {succeed: {tree: guard_start_hunt, at: tagged('help').position}}]
        transitions: [{on: success, to: hunting}]
      hearing gunfire:
        do: [{bark: guard_gunfire}, {succeed: {tree: guard_start_hunt, at: tagged('shot').position}}]
        transitions: [{on: success, to: hunting}]
      finding a body:
        do: {succeed: {tree: guard_find_body}}
        transitions: [*on_contact, {on: success, to: hunting}]
      investigating:
        do: {parallel: [{tree: guard_investigate}, {tree: guard_follow_glimpses}], until: any}
        transitions: [*on_contact, *on_body, *on_news, *on_call, *on_gunfire, {on: success, to: on duty}]
      chasing:
        do: {tree: guard_chase}
        transitions: [{on: success, to: hunting}]
      hunting:
        do: {parallel: [{tree: guard_hunt}, {tree: guard_follow_glimpses}], until: any}
        transitions: [*on_contact, *on_body, *on_news, {on: success, to: on duty}]

  guard_on_duty:
    - if: not exists(guard.post)
      then: {set: {guard.post: self.position, guard.post_facing: self.facing}}
    - parallel:
        - [{wait_while: time < guard.wary_until}, {tree: guard_relax}]
        - start: routine
          states:
            routine:
              do:
                parallel:
                  - {if: exists(guard.route), then: {repeat: forever, do: {tree: guard_patrol}}, else: {tree: guard_keep_post}}
                  - {tree: guard_check_fixtures}
                until: any
              transitions:
                - &on_hint {when: latest_threat(low).sensed_at > guard.known_until and latest_threat(low).tag != 'body', to: looking}
                - {on: success, to: putting right}
            looking:
              do: {tree: guard_look}
              transitions: [{when: not exists(threat) or threat.tag == 'body', to: routine}]
            putting right:
              do: {succeed: {tree: guard_put_right}}
              transitions: [*on_hint, {on: success, to: routine}]

  guard_patrol:
    - succeed: {patrol: guard.route, speed: max_speed * (0.5 + 0.15 * (time < guard.wary_until)), pause: 1}
    - wait: 1

  guard_keep_post:
    - succeed: {move_to: guard.post}
    - if: clear_shot(ahead(self, guard.post_facing, 1.3))
      then: {face: guard.post_facing}
      else: {face: open_facing(guard.post_facing)}
    - {while: time + 6 < guard.wary_until, do: [{wait: 2}, {tree: guard_look_about, ahead: guard.post_facing}]}
    - wait_forever

  guard_look:
    - bark: guard_glance
    - {while: true, do: [{succeed: {face: latest_threat(low).arrived_from}}, {wait: 0.2}]}

  # While he is busy, what he half sees turns only his head.
  guard_follow_glimpses:
    while: true
    do: [{wait_until: seen.age < 0.3}, {succeed: {timeout: 1.5, do: {look_at: seen.position, within: 70}}}]

  guard_look_about:
    parameters: {ahead: number}
    do:
      - face: open_facing(ahead - 60)
      - wait: 0.9
      - face: open_facing(ahead + 60)
      - wait: 0.9
      - face: ahead

  # It ends when he sees a door or a lamp to put right. He tries each once a minute.
  guard_check_fixtures:
    - while: not exists(disturbance) or (distance(disturbance, guard.chore) < 1 and time < guard.chore_at + 60)
      do: {wait: 0.5}
    - set: {guard.chore: disturbance, guard.chore_at: time}

  guard_put_right:
    - check: mates_ahead(guard.chore) == 0
    - bark: guard_chore
    - tree: guard_sharpen
    - set: {guard.wary_until: 'max(guard.wary_until, time + 30)'}
    - succeed: {timeout: 20, do: {move_to: guard.chore, within: 1.3, speed: max_speed * 0.65}}
    - {retry: 4, do: [{wait: 0.8}, {put_right: guard.chore}]}
    - set: {guard.chore: null}

  guard_sharpen: [{succeed: switch_light}, {set_sensor: null, delay_scale: 0.5}]
  guard_relax: [{succeed: {switch_light: false}}, {set_sensor: null, delay_scale: 1}]

  guard_take_lead:
    - if: latest_threat(medium).sense == 'hearing' and not exists(latest_threat(medium).agent)
      then: {set: {guard.lures: guard.lures * (time < guard.lured_at + 60) + 1, guard.lured_at: time}}
    - selector:
        - {when: latest_threat(medium).sense == 'damage', do: [{bark: guard_hit}, {call_for_help: 15}, {set: {guard.hunting: true}}]}
        - {when: guard.hunting, do: succeed}
        - {when: latest_threat(medium).tag == 'shot', do: [{bark: guard_gunfire}, {set: {guard.hunting: true}}]}
        - {when: guard.lures >= 3 and guard.lured_at == time, do: [{bark: guard_suspicion}, {set: {guard.hunting: true}}]}
        - {when: guard.busy, do: succeed}
        - {when: latest_threat(medium).sense == 'report', do: {bark: guard_answer}}
        - {do: {bark: guard_challenge}}
    - set:
        guard.busy: true
        guard.lead: latest_threat(medium).position
        guard.known_until: latest_threat(medium).sensed_at

  guard_start_hunt:
    parameters: {at: position}
    do: {set: {guard.lead: at, guard.busy: true, guard.hunting: true, guard.known_until: time}}

  guard_find_body:
    - set: {guard.body: tagged('body').position}
    - mark_handled: tagged('body')
    - bark: guard_body
    - {if: not guard.hunting, then: {call_for_help: 25}}
    - {tree: guard_start_hunt, at: guard.body}

  # The nearest guard goes to look, and the others cover him.
  guard_investigate:
    - succeed: switch_light
    - succeed:
        timeout: 30
        do:
          states:
            going:
              do: {move_to: guard.lead, within: 0.5}
              transitions:
                - {when: 'distance(self, guard.lead) < 7 and mates_ahead(guard.lead) > 0', to: covering}
                - {on: success, to: looking}
                - {on: failure, to: looking}
            looking:
              do:
                - wait: 0.5
                - {repeat: 3, do: [{face: open_facing(self.facing + 80)}, {wait: 0.9}]}
                - bark: guard_all_clear
            covering:
              do:
                parallel:
                  - tree: guard_back_up
                  - [{wait: 0.7}, {bark: guard_cover}, {wait: 3}, {timeout: 8, do: {wait_while: mates_ahead(guard.lead) > 0}}]
                until: any
    - set: {guard.busy: false, guard.known_until: time}

  guard_back_up:
    parallel:
      - repeat: forever
        do: {fallback: [{take_place: guard_backup, from: guard.lead}, {take_place: guard_elbow_room, from: guard.lead}, {wait: 0.5}]}
      - {while: true, do: [{wait_until: in_place or self.speed < 0.1}, {face: guard.lead}, {wait: 0.2}]}

  # It ends a second after he last saw or felt his man, or four if he cannot get at him.
  guard_chase:
    - bark: guard_halt
    - tree: guard_sharpen
    - set: {guard.busy: true, guard.hunting: true, guard.known_until: time}
    - parallel:
        - while: time < guard.known_until + 1 + 3 * either(not reachable(guard.lead), false)
          do:
            selector:
              - {when: touched.age < 0.3 and touched.tag != 'body', do: {tree: guard_start_hunt, at: touched.position}}
              - {when: unhandled.in_sight and unhandled.tag != 'body', do: {tree: guard_start_hunt, at: unhandled.position}}
              - {do: succeed}
        - [{succeed: {look_at: guard.lead, within: 70}}, wait_forever]
        - [{wait: 1.2}, {bark: guard_alarm}, {wait: 0.8}, {while: true, do: [{call_for_help: 25}, {wait: 3}]}]
        - tree: guard_close_in
      until: any

  # Two close in, and the rest stand round him.
  guard_close_in:
    states:
      running:
        do: [{move_to: guard.lead, within: 0.2}, {face: guard.lead}, {wait: 0.2}]
        transitions:
          - {when: not reachable(guard.lead), to: watching}
          - {when: 'distance(self, guard.lead) < 5 and mates_ahead(guard.lead) >= 2', to: standing off}
          - {on: success, to: running}
          - {on: failure, to: watching}
      standing off:
        do: {parallel: [{tree: guard_back_up}, [{wait: 1.5}, {wait_while: 'mates_ahead(guard.lead) >= 2 and distance(self, guard.lead) < 9'}]], until: any}
        transitions: [{on: success, to: running}]
      watching:
        do:
          parallel:
            - [{succeed: {take_place: guard_vantage, from: guard.lead}}, wait_forever]
            - {while: true, do: [{face: guard.lead}, {wait: 0.1}]}
            - {while: true, do: [{wait: 4}, {bark: guard_out_of_reach}]}
            - [{wait: 1}, {wait_while: not reachable(guard.lead)}]
          until: any
        transitions: [{on: success, to: running}]

  guard_hunt:
    - tree: guard_sharpen
    - succeed:
        timeout: 30
        do:
          parallel:
            - {move_to: guard.lead, within: 0.8}
            - wait_until: stuck or (distance(self, guard.lead) < 5 and mates_ahead(guard.lead) > 0)
          until: any
    - bark: guard_search
    - set: {guard.known_until: time}
    - succeed: {timeout: 40, do: {search: guard.lead, radius: 14, at_least: 10, speed: max_speed * 0.75}}
    - bark: guard_give_up
    - set: {guard.busy: false, guard.hunting: false, guard.known_until: time, guard.wary_until: time + 60}

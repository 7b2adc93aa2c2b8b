picket: 1
description: >-
  A player, and the units that fight beside or against one. They fight from cover, take turns, flank, fall back when
  hurt, and shield and heal one another.

# The sandbox has these. A game that registers the same names can use this file as it is.
requires:
  stock:squad:
    actions: [shoot, heal]
    inputs: [aim, aggressor]
    properties: [health, max_health, shot_interval, shield]

sensors:
  unit_eyes:
    sense: vision
    cooldown: 9
    cones: [{fov: 360, range: 10, awareness: high, needs_light: 0, draw: false}]
  turret_eyes:
    sense: vision
    cones: [{fov: 360, range: 15, awareness: high, needs_light: 0, draw: false}]
  unit_pain: {sense: damage, cooldown: 6}

types:
  player: {speed: 6, radius: 0.4, health: 100, shot_interval: 0.2}
  attacker:
    <<: &unit
      sensors: [unit_eyes, unit_pain]
      reports: {range: 15, delay: 0.5, at_least: high, cooldown: 9}
      speed: 6
      radius: 0.4
      acceleration: 10
      turn_rate: 420
      spins: false
      opens_doors: true
      shot_interval: 0.5
    utility: attacker
    health: 200
  support: {<<: *unit, utility: support, health: 200, shield: 0.5}
  healer: {<<: *unit, utility: healer, health: 100, set: {unit.is_healer: true}}
  turret: {sensors: [turret_eyes], utility: turret, speed: 0, radius: 0.4, turn_rate: 420, health: 250, shot_interval: 0.45}

duties:
  heal:
    helpers: healer
    need: 1 - ward.health / ward.max_health
    # The worst hurt go first, and the leader before anyone with over 40% left. Below that, small differences count.
    priority: >-
      max(1 - ward.health / ward.max_health + 0.02 * (ward == leader), 0.9 * (ward == leader)) +
      8 * max(0.4 - ward.health / ward.max_health, 0)
    margin: 0.25
  cover:
    helpers: support
    except: support
    # Anyone who has an aggressor, and the worst hurt first.
    need: exists(ward.aggressor) * (2 - ward.health / ward.max_health)

boards:
  unit:
    keys:
      enemy: {type: position, description: Where it takes the enemy that it is fighting to be.}
      fighting: {type: bool, description: It has left the formation to fight.}
      needed_at: {type: number, initial: -100, description: When it last had an enemy to fight.}
      served_at: {type: number, initial: -100, description: When it last had a ward.}
      retreating: {type: bool}
      switched_at: {type: number, initial: -100, description: When it last turned to another enemy.}
      moved_at: {type: number, description: When it was last not held up.}
      is_healer: {type: bool}
      patient: {type: agent, description: Whom it is giving first aid.}
      patient_since: {type: number}
      still_until: {type: number, description: Until this time it keeps still for a healer.}
      post: {type: position, description: Where a support stands to shield its ward.}
      has_turn: {type: bool, description: It may come out of cover to fire.}
      rallied_at: {type: number, initial: -100, description: When it last ended a retreat.}
      flanked_at: {type: number, initial: -100, description: When it last set out to flank.}
  fire_team:
    scope: squad
    keys:
      flanking_until: {type: number, description: "Until this time a mate is flanking, and the others keep firing."}
      patient: {type: agent, description: Whom a healer is giving first aid.}
      treated_at: {type: number, initial: -100}

tokens:
  unit_turn: {count: 3, scope: squad}
  unit_flank: {count: 1, scope: squad}

barks:
  unit_contact: {lines: [Contact!, Enemy spotted!, There they are!], cooldown: 15}
  unit_cover: {lines: [Taking cover!, Get down!, Find cover!], cooldown: 10}
  unit_advance: {lines: [Moving up!, Going round!, Pushing forward!], cooldown: 8}
  unit_flank: {lines: [Flanking!, I'll take their side!], cooldown: 8}
  unit_suppress: {lines: [Covering fire!, Keep their heads down!], cooldown: 8}
  unit_fall_back: {lines: [Falling back!, I'm hit!, I need a medic!], cooldown: 6}
  unit_heal: {lines: [Hold still., I've got you., Patching you up.], cooldown: 10}
  unit_shield: {lines: [Get behind me!, I'll cover you!], cooldown: 10}

cover:
  unit_firing_position:
    range: 6
    max_walk: 9
    review: 2
    # It keeps the place that it has for as long as that hides it.
    where: >-
      (distance(point, place) < 0.1 and hidden) or
      (threat_distance > 3 and threat_distance < 9.5 and not crossfire and hidden and beside_wall and can_fire)
    considerations:
      - {name: near, input: walk, curve: {keys: [[0, 1], [9, 0.3]]}}
      - {name: apart, input: mate_distance, curve: {keys: [[1, 0.4], [2.5, 1]]}}

places:
  unit_line_of_fire:
    range: 5
    max_walk: 8
    review: 2
    where: distance(point, place) < 0.1 or (threat_distance > 2 and mate_distance > 1.2 and not crossfire and can_fire)
    considerations:
      - {name: near, input: walk, curve: {keys: [[0, 1], [8, 0.3]]}}
      - {name: in range, input: threat_distance, curve: {keys: [[2, 0.5], [5, 1], [9, 1], [12, 0.5]]}}
  unit_flank:
    generators: [{shape: ring, around: unit.enemy, range: 6}]
    max_walk: 22
    review: 3
    where: flank_angle > 60 and not crossfire and can_fire
    considerations: [{name: side, input: flank_angle, curve: {keys: [[60, 0.8], [90, 1], [180, 0.2]]}}]
  unit_behind_ward:
    generators: [{shape: ring, around: ward_for('heal').position, range: 1.6, spacing: 0.7}]
    max_walk: 30
    review: 5
    where: distance(point, self) > 1.2
    considerations: [{name: away, input: 'threat_distance - distance(ward_for(''heal''), unit.enemy)', curve: {keys: [[-2, 0.2], [2, 1]]}}]
  unit_refuge:
    range: 7
    max_walk: 11
    review: 2
    where: distance(point, place) < 0.1 or (distance(point, self) > 1.5 and mate_distance > 1)
    considerations:
      - {name: away, input: threat_distance, curve: {keys: [[2, 0.1], [10, 1]]}}
      - {name: near, input: walk, curve: {keys: [[2, 1], [11, 0.4]]}}
      - {name: hidden, input: hidden, curve: {keys: [[0, 0.2], [1, 1]]}}

utility:
  attacker:
    back_off: 0
    actions:
      - &fall_back
        name: fall back
        weight: 3
        considerations:
          - name: hurt and under fire
            input: >-
              unit.retreating or
              (self.health <= self.max_health / 2 and exists(hit_by.agent) and hit_by.sensed_at > unit.rallied_at)
        do: {tree: unit_fall_back}
      - &keep_still
        name: keep still
        weight: 1.35
        considerations:
          - name: being treated
            input: time < unit.still_until or (fire_team.patient == self and time < fire_team.treated_at + 0.3)
        do: {tree: unit_keep_still}
      - &obey
        name: fire as ordered
        weight: 0.95
        considerations: [{input: exists(fire_at)}]
        do: {tree: unit_fire_from_formation}
      - &fight
        name: fight
        weight: 0.8
        considerations:
          - {name: enemy, input: exists(aim) or exists(seen) or exists(told.agent) or (unit.fighting and time < unit.needed_at + 1.5)}
          # It will not break off to follow a virtual leader, who has no type.
          - name: with the squad
            input: either(distance(self, anchor), 0) < 10 + 9 * unit.fighting or (not exists(leader.type) and seen.age < 6)
        do: {tree: unit_fight}
      - &keep_watch
        name: keep watch
        weight: 0.01
        do: {tree: unit_keep_watch}
  support:
    back_off: 0
    actions:
      - *fall_back
      - *keep_still
      - name: cover
        considerations: [{input: exists(ward_for('cover')) or time < unit.served_at + 2.5}]
        do: {tree: unit_shield}
      - *obey
      - *fight
      - *keep_watch
  healer:
    margin: 0.02
    actions:
      - {<<: *fall_back, do: {tree: unit_dodge}}
      - *keep_still
      # Whoever is nearest helps a mate who is about to die, duty or not.
      - name: first aid
        weight: 2.5
        for_each: squad_mates
        range: 7
        considerations:
          - {name: dying, input: 'target.health / target.max_health < 0.38 + 0.15 * either(target == unit.patient, false)'}
          - name: no worse patient
            input: either(exists(unit.patient) or target.health / target.max_health < 1.02 - need_for('heal'), true)
          # It stays with a patient for a second at least.
          - name: worst
            input: target.health / target.max_health - either(target == unit.patient and time < unit.patient_since + 1.1, false)
            curve: {keys: [[-1, 1], [0, 0.9], [0.55, 0.5]]}
        do: {tree: unit_first_aid}
      - name: heal
        weight: 1.3
        considerations:
          - name: need
            input: either(need_for('heal'), (time < unit.served_at + 1.2) - 1)
            curve: {keys: [[-1, 0], [0, 0.78], [0.7, 1]]}
        do: {tree: unit_tend_ward}
      - *obey
      - *fight
      - *keep_watch
  turret:
    back_off: 0
    actions:
      - {name: shoot, considerations: [{input: exists(aim)}], do: {tree: fire_on_the_move}}

trees:
  # It turns to its target, and fires whenever it is standing and has a clear shot.
  unit_fire:
    parameters: {at: position}
    do:
      repeat: forever
      do:
        selector:
          - when: not self.crouched and abs((bearing(self, at) - self.facing + 540) % 360 - 180) < 35 and clear_shot(at)
            do: {succeed: {shoot: at}}
          - {when: clear_shot(at) or nearest_threat.in_sight, do: {succeed: {face: at}}}
          - {do: wait_forever}

  fire_on_the_move:
    parallel: [follow_slot, {tree: unit_fire, at: aim}]

  # A support stands between its ward and the aggressor, and shifts its ground once a second.
  unit_shield:
    parallel:
      - bark: unit_shield
      - while: true
        do:
          - wait_until: exists(ward_for('cover').aggressor)
          - set: {unit.post: "towards(ward_for('cover'), ward_for('cover').aggressor, 2)", unit.served_at: time}
          - wait: 1
      - while: true
        do:
          - wait_until: exists(ward_for('cover'))
          - succeed:
              parallel:
                - {serve: cover, at: unit.post, within: 0.15 * (self.health < self.max_health)}
                - tree: unit_wait_until_held_up
              until: any
          - {if: exists(ward_for('cover')), then: {succeed: {timeout: 0.8, do: {serve: cover}}}}
      - {tree: unit_fire, at: "either(aim, ward_for('cover').aggressor)"}

  # A healer walks up to its patient, and moves again only when he is nearly out of reach.
  unit_stay_by:
    parameters: {mate: agent}
    do:
      while: true
      do:
        - wait_until: distance(self, mate) > 1.9
        - {parallel: [{move_to: mate, within: 0.5}, {tree: unit_wait_until_held_up}], until: any}
        - {if: 'distance(self, mate) > 1.9', then: {wait: 0.4}}

  unit_first_aid:
    do:
      - set: {unit.patient: target, unit.patient_since: time}
      - bark: unit_heal
      - parallel:
          - heal: target
          - {tree: unit_stay_by, mate: target}
          - tree: unit_return_fire
          - tree: unit_face_the_room
          - {while: true, do: [{set: {fire_team.patient: target, fire_team.treated_at: time}}, {wait: 0.1 + 0.1 * random}]}
          - {while: true, do: [{wait_until: target == ward_for('heal')}, {succeed: {serve: heal}}]}
        until: any
    finally: {set: {unit.patient: null}}

  unit_tend_ward:
    parallel:
      - bark: unit_heal
      - tree: unit_return_fire
      - tree: unit_face_the_room
      - while: true
        do:
          - wait_until: exists(ward_for('heal'))
          - succeed:
              parallel:
                - serve: heal
                - heal: ward_for('heal')
                - {tree: unit_stay_by, mate: ward_for('heal')}
                - {while: true, do: {set: {unit.served_at: time}}}
              until: any

  unit_keep_still:
    parallel:
      - while: true
        do:
          - wait_until: fire_team.patient == self and time < fire_team.treated_at + 0.3
          - set: {unit.still_until: time + 1.5}
      - {tree: unit_fire, at: aim}
      - tree: unit_face_the_room

  unit_face_the_room:
    while: true
    do:
      - wait: 0.7
      - if: self.speed < 0.1 and not exists(nearest_threat) and not either(clear_shot(aim), false)
        then: {face: open_facing(self.facing)}

  unit_return_fire:
    selector:
      - {when: hit_by.age < 1.5, do: {tree: unit_fire, at: aim}}
      - {do: wait_forever}

  # It ends when the unit has had no shot for that long.
  unit_wait_until_blocked:
    parameters: {seconds: 1}
    do: {while: true, do: [{wait_while: clear_shot(unit.enemy)}, {timeout: seconds, do: {wait_until: clear_shot(unit.enemy)}}]}

  unit_wait_until_held_up:
    succeed:
      while: true
      do: [{wait_until: path_left > 0.3 and self.speed < 2}, {timeout: 0.7, do: {wait_until: path_left < 0.3 or self.speed > 2}}]

  # It follows one enemy, and turns to another at most every 1.5 s.
  unit_track_enemy:
    while: true
    do:
      - succeed:
          if: distance(either(aim, threat.position), unit.enemy) < 2
          then: {set: {unit.enemy: 'either(aim, threat.position)', unit.needed_at: time}}
          else:
            if: time > unit.switched_at + 1.5
            then: {set: {unit.enemy: 'either(aim, threat.position)', unit.needed_at: time, unit.switched_at: time}}
      - {if: path_left < 0.3 or self.speed > 2.1, then: {set: {unit.moved_at: time}}}

  # It keeps its slot, unless it has no shot from there.
  unit_fire_from_formation:
    parallel:
      - tree: unit_track_enemy
      - {tree: unit_fire, at: aim}
      - repeat: forever
        do:
          - succeed: {parallel: [follow_slot, {tree: unit_wait_until_blocked, seconds: 0.2}], until: any}
          - fallback:
              - parallel: [{take_place: unit_line_of_fire, from: unit.enemy, speed: max_speed * 0.7}, [{wait_until: 'distance(self, slot) > 8'}]]
                until: any
              - {parallel: [follow_slot, {wait: 1}], until: any}

  unit_fight:
    parallel:
      - {do: [{set: {unit.fighting: true, unit.moved_at: time}}, wait_forever], finally: {set: {unit.fighting: false}}}
      - tree: unit_track_enemy
      - tree: unit_take_turns
      - tree: unit_face_the_room
      - [{bark: unit_contact}, {tree: unit_manoeuvre}]
      # While a mate flanks, it also fires at where a hidden enemy was.
      - selector:
          - when: time < fire_team.flanking_until and unit.flanked_at < time - 8 and threat.age < 2 and
              distance(self, unit.enemy) > 5
            do: [{wait: 0.7}, {bark: unit_suppress}, {tree: unit_fire, at: unit.enemy}]
          - do: {tree: unit_fire, at: aim}

  unit_take_turns:
    repeat: forever
    do:
      - wait_until: in_cover
      - with: unit_turn
        do: {do: [{set: {unit.has_turn: true}}, {wait: 3}], finally: {set: {unit.has_turn: false}}}
      - wait: 0.8

  unit_manoeuvre:
    # When others are in its way it stops pushing, and chooses again.
    transitions: [{when: time > unit.moved_at + 0.7, to: holding}]
    states:
      in cover:
        do:
          parallel:
            - take_cover: unit_firing_position
              from: unit.enemy
              hide: 0.7 + 9 * (not unit.has_turn and not either(hit_by.age < 1.5, false) and time > fire_team.flanking_until)
              peek: 2.5
              speed: max_speed * 0.7
            - [{wait_until: exists(place)}, {wait: 0.6}, {bark: unit_cover}, {wait: 3}, {tree: unit_wait_for_flank}]
            - [{wait_until: in_cover}, {tree: unit_wait_until_blocked, seconds: 4}]
          until: any
        transitions:
          - &lost_him {when: not exists(aim) and threat.age > 3, to: advancing}
          - {on: success, to: flanking}
          - {on: failure, to: in the open}
      in the open:
        do:
          parallel:
            - {take_place: unit_line_of_fire, from: unit.enemy, speed: max_speed * 0.7}
            - [{wait_until: in_place}, {tree: unit_wait_until_blocked, seconds: 0.7}]
            - [{wait: 3}, {tree: unit_wait_for_flank}]
            - [{wait: 5}, fail]
          until: any
        transitions:
          - *lost_him
          - {on: success, to: flanking}
          - {on: failure, when: clear_shot(unit.enemy) and exists(aim), to: holding}
          - {on: failure, to: advancing}
      holding:
        do: {wait: 0.8}
        transitions: [{on: success, to: in cover}]
      flanking:
        do:
          - set: {unit.flanked_at: time}
          - find_place: unit_flank
          - bark: unit_flank
          - do:
              - set: {fire_team.flanking_until: time + 6}
              - {timeout: 8, do: {take_place: unit_flank, from: unit.enemy, sneak: true, stay: false}}
            finally: {set: {fire_team.flanking_until: 0}}
        transitions: [{on: success, to: in the open}, {on: failure, to: in cover}]
      # It walks towards the enemy, round any wall, until it has a shot. If he has gone, it forgets him.
      advancing:
        do:
          parallel:
            - [{wait: 0.6}, {bark: unit_advance}, {wait_until: 'exists(aim) and clear_shot(aim)'}]
            - - succeed: {move_to: unit.enemy, within: 1.5, speed: max_speed * 0.75}
              - wait: 1
              - {if: not exists(aim), then: {succeed: {forget: threat}}}
          until: any
        transitions: [{on: success, to: in cover}]

  # It ends when it is this unit's turn to flank: one at a time, and only the fit.
  unit_wait_for_flank:
    - wait_until: >-
        time > fire_team.flanking_until and time > unit.flanked_at + 12 and self.health > self.max_health * 0.6 and
        not unit.is_healer and squad_size > 1
    - {with: unit_flank, do: {wait: 0.2}}

  # It runs for shelter, firing as it goes. It stays there a few seconds, unless it is hit again or a healer comes.
  unit_fall_back:
    parameters: {seconds: 7}
    do:
      do:
        - bark: unit_fall_back
        - set: {unit.retreating: true, unit.enemy: 'either(aim, hit_by.position)'}
        - succeed:
            parallel:
              - {tree: unit_fire, at: aim}
              - timeout: seconds
                do: {take_place: unit_refuge, from: unit.enemy, speed: max_speed * 0.75}
              - [{wait: 0.3}, {wait_until: in_place}, {timeout: 3, do: {wait_until: hit_by.age < 0.1}}]
              - tree: unit_face_the_room
              - tree: unit_wait_until_held_up
              - [{wait: 0.7}, {wait_until: fire_team.patient == self and time < fire_team.treated_at + 0.3}]
            until: any
      finally: {set: {unit.retreating: false, unit.rallied_at: time + 3}}

  # A healer who is needed falls back only to the far side of its ward.
  unit_dodge:
    if: need_for('heal') > 0.5
    else: {tree: unit_fall_back, seconds: 1}
    then:
      do:
        - set: {unit.retreating: true, unit.enemy: 'either(aim, hit_by.position)'}
        - succeed:
            parallel:
              - {tree: unit_fire, at: aim}
              - [{succeed: {heal: ward_for('heal')}}, wait_forever]
              - {timeout: 0.9, do: {take_place: unit_behind_ward, from: unit.enemy}}
            until: any
      finally: {set: {unit.retreating: false, unit.rallied_at: time + 3}}

  # At rest it faces away from the middle of the squad.
  unit_keep_watch:
    parallel:
      - tree: fire_on_the_move
      - while: true
        do:
          - wait: 1
          - if: self.speed < 0.1 and either(leader.speed, 0) < 0.1
            then:
              - wait: 1
              - if: self.speed < 0.1 and exists(anchor) and not exists(aim)
                then: {succeed: {face: 'open_facing(bearing(anchor, self))'}}

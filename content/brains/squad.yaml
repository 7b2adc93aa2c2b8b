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
      acceleration: 9
      turn_rate: 420
      spins: false
      opens_doors: true
      shot_interval: 0.5
    utility: attacker
    health: 200
  support: {<<: *unit, utility: support, health: 200, shield: 0.5}
  healer: {<<: *unit, utility: healer, health: 100, set: {unit.is_healer: true, unit.hurt_below: 0.7}}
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
    range: 12
    # Anyone who has an aggressor, and the worst hurt first.
    need: exists(ward.aggressor) * (2 - ward.health / ward.max_health)

boards:
  unit:
    keys:
      enemy: {type: position, description: Where it takes the enemy that it is fighting to be.}
      fighting: {type: bool, description: It has left the formation to fight.}
      needed_at: {type: number, initial: -100, description: When it last had an enemy to fight.}
      served_at: {type: number, initial: -100, description: When it last had a ward.}
      pressed_at: {type: number, initial: -100, description: When it last had an enemy within 7 m.}
      hunts_until: {type: number, description: Until this time it goes on looking for an enemy who got away.}
      hurt_below: {type: number, initial: 0.5, description: A hit makes it fall back at this share of its health.}
      retreating: {type: bool}
      switched_at: {type: number, initial: -100, description: When it last turned to another enemy.}
      mark: {type: position, description: What its gun is trained on.}
      marked_at: {type: number, initial: -100, description: When it last swung its gun to another mark.}
      moved_at: {type: number, description: When it was last not held up.}
      is_healer: {type: bool}
      patient: {type: agent, description: Whom it is giving first aid.}
      patient_since: {type: number}
      partner: {type: agent, description: "Its patient or its healer, whom it keeps within reach of."}
      still_until: {type: number, description: Until this time it stays by its healer.}
      post: {type: position, description: Where a support stands to shield its ward.}
      has_turn: {type: bool, description: It may come out of cover to fire.}
      rallied_at: {type: number, initial: -100, description: No hit before this time makes it fall back again.}
      flanked_at: {type: number, initial: -100, description: When it last set out to flank.}
  fire_team:
    scope: squad
    keys:
      flanking_until: {type: number, description: "Until this time a mate is flanking, and the others keep firing."}
      patient: {type: agent, description: Whom a healer is giving first aid.}
      medic: {type: agent, description: That healer.}
      treated_at: {type: number, initial: -100}
      in_a_hurry: {type: agent, description: "One who is falling back or giving first aid, for whom the others stand still."}
      hurried_at: {type: number, initial: -100}

tokens:
  unit_turn: {count: 3, scope: squad}
  unit_flank: {count: 1, scope: squad}

barks:
  unit_contact: {lines: [Contact!, Enemy spotted!, There they are!], cooldown: 15}
  unit_cover: {lines: [Taking cover!, Get down!, Find cover!], cooldown: 10}
  unit_advance: {lines: [Moving up!, Going round!, Pushing forward!], cooldown: 8}
  unit_search: {lines: [Where did they go?, Find them!, They can't be far.], cooldown: 20}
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
      - &open_way
        name: no friend in the way
        input: clear_shot(towards(self, point, min(distance(self, point), 2)))
        curve: {keys: [[0, 0.3], [1, 1]]}
      - &safe_way
        name: no enemy in the way
        input: either(distance(towards(self, point, min(distance(self, point), 3)), nearest_threat), 4)
        curve: {keys: [[1.5, 0.05], [4, 1]]}

places:
  unit_line_of_fire:
    range: 5
    max_walk: 8
    review: 2
    # It keeps the place that it has, unless the enemy comes to close quarters.
    where: >-
      threat_distance > 2 and (distance(point, place) < 0.1 or (mate_distance > 1.2 and not crossfire and can_fire))
    considerations:
      - {name: near, input: walk, curve: {keys: [[0, 1], [8, 0.3]]}}
      - {name: in range, input: threat_distance, curve: {keys: [[2, 0.3], [5, 1], [9, 1], [12, 0.5]]}}
      - {name: healers behind, input: threat_distance + 9 * (not unit.is_healer), curve: {keys: [[2, 0.3], [8, 1]]}}
      - *safe_way
      - *open_way
  unit_flank:
    generators: [{shape: ring, around: unit.enemy, range: 6}]
    max_walk: 22
    review: 3
    where: flank_angle > 60 and flank_angle < 120 and either(distance(point, nearest_threat), 9) > 4 and not crossfire and can_fire
    considerations:
      - {name: side, input: flank_angle, curve: {keys: [[60, 0.8], [90, 1], [120, 0.6]]}}
      - *safe_way
  unit_by_partner:
    generators: [{shape: ring, around: unit.partner.position, range: 1.5, spacing: 0.7}]
    max_walk: 4
    review: 5
    where: distance(point, place) < 0.1 or distance(point, self) > 0.9
    considerations:
      - {name: away, input: 'threat_distance - distance(unit.partner, unit.enemy)', curve: {keys: [[-2, 0.4], [2, 1]]}}
      - {name: near, input: walk, curve: {keys: [[1.5, 1], [4, 0.2]]}}
      - &onward
        name: no turning back
        input: distance(self, point) - distance(self.position + self.velocity * 0.25, point)
        curve: {keys: [[-0.6, 0.15], [0.1, 1]]}
      - *safe_way
      - *open_way
  unit_side_step:
    generators: [{shape: ring, range: 1.5, spacing: 0.7}]
    max_walk: 2
    considerations: [*open_way]
  unit_refuge:
    range: 7
    max_walk: 11
    review: 2
    where: distance(point, place) < 0.1 or (distance(point, self) > 1.5 and mate_distance > 1)
    considerations:
      - {name: away, input: threat_distance, curve: {keys: [[2, 0.1], [10, 1]]}}
      - *onward
      - *safe_way
      - {name: near, input: walk, curve: {keys: [[2, 1], [11, 0.4]]}}
      - {<<: *open_way, curve: {keys: [[0, 0.1], [1, 1]]}}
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
              unit.retreating or (self.health <= self.max_health * unit.hurt_below and exists(hit_by.agent) and
              hit_by.sensed_at > max(unit.rallied_at, unit.still_until))
        do: {tree: unit_fall_back}
      - &get_treated
        name: get treated
        weight: 1.35
        considerations:
          - name: being treated
            input: >-
              time < unit.still_until or (time < fire_team.treated_at + 0.3 and (fire_team.patient == self or
              (self.health < self.max_health * 0.38 and not unit.is_healer and distance(self, fire_team.medic) < 5)))
          - &not_hunting {name: not hunting, input: unit.hunts_until < time + 2}
        do: {tree: unit_get_treated}
      - &obey
        name: fire as ordered
        weight: 0.95
        considerations: [{input: exists(fire_at)}]
        do: {tree: unit_fire_from_formation}
      - &fight
        name: fight
        weight: 0.8
        considerations:
          # It takes up a mate's fight only if the news is fresh, and would not draw it away from its leader.
          - name: enemy
            input: >-
              exists(aim) or (unit.fighting and time < max(unit.needed_at + 1.5, unit.hunts_until)) or
              (exists(threat.agent) and (not exists(leader.type) or leader == self or
              (min(either(seen.age, 9), either(told.age, 9)) < 3 and distance(threat, anchor) < 19)))
          # It will not break off to follow a virtual leader, who has no type, nor with an enemy upon it.
          - name: with the squad
            input: >-
              not exists(leader.type) or distance(self, anchor) < 10 + 9 * unit.fighting or
              distance(self, nearest_threat) < 4 or (unit.fighting and time < unit.pressed_at + 2)
        do: {tree: unit_fight}
      - &keep_watch
        name: keep watch
        weight: 0.01
        do: {tree: unit_keep_watch}
  support:
    back_off: 0
    actions:
      - *fall_back
      - *get_treated
      - name: cover
        considerations:
          - *not_hunting
          - name: room for a shield
            input: >-
              time < unit.served_at + 2.5 + 0.8 * exists(threat.agent) or
              (distance(ward_for('cover'), ward_for('cover').aggressor) > 5 and
              either(distance(ward_for('cover'), nearest_threat), 9) > 4)
        do: {tree: unit_shield}
      - *obey
      - *fight
      - *keep_watch
  healer:
    margin: 0.005
    actions:
      - {<<: *fall_back, weight: 1.5, do: {tree: unit_fall_back, seconds: 1.2}}
      - *get_treated
      # Whoever is near helps a mate who is about to die, duty or not.
      - name: first aid
        weight: 4
        for_each: squad_mates
        range: 9
        considerations:
          - {name: near, input: 'distance(self, target) < 7 or target == unit.patient'}
          - {name: dying, input: 'target.health / target.max_health < 0.38 + 0.15 * either(target == unit.patient, false)'}
          # Those within a few steps come first, and it stays with a patient for a second at least.
          - name: worst
            input: >-
              target.health / target.max_health + 0.4 * clamp(distance(self, target) - 4.3, 0, 1) -
              either(target == unit.patient, false) * (0.035 + (time < unit.patient_since + 1.05))
            curve: {keys: [[-1, 1], [0, 0.9], [1, 0.35]]}
        do: {tree: unit_first_aid}
      - name: heal
        weight: 1.3
        considerations:
          - *not_hunting
          - name: need
            input: either(need_for('heal'), (time < unit.served_at + 1.2 + 2 * exists(threat.agent)) - 1)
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
    parameters: {at: position, may_fire: true}
    # With no shot at that target, it answers its aggressor.
    do:
      tree: unit_fire_at
      at: either(at + (self.aggressor - at) * (not clear_shot(at) and clear_shot(self.aggressor)), at)
      may_fire: may_fire

  unit_fire_at:
    parameters: {at: position, may_fire: bool}
    do:
      parallel:
        # It swings from one target to another at most every 0.7 s.
        - repeat: forever
          do:
            - wait_until: >-
                exists(at) and either(distance(at, unit.mark), 9) > 0.05 and
                (distance(at, unit.mark) < 1.5 or time > unit.marked_at + 0.7)
            - if: distance(at, unit.mark) < 1.5
              then: {set: {unit.mark: at}}
              else: {set: {unit.mark: at, unit.marked_at: time}}
        - repeat: forever
          do:
            selector:
              # At close range it can see for itself when an enemy has gone.
              - when: >-
                  may_fire and exists(at) and not self.crouched and
                  abs((bearing(self, unit.mark) - self.facing + 540) % 360 - 180) < 35 and
                  (exists(nearest_threat) or exists(fire_at) or distance(self, unit.mark) > 6 or hit_by.age < 1) and
                  clear_shot(unit.mark)
                do: {succeed: {shoot: unit.mark}}
              # It keeps its gun up for a moment when he ducks.
              - when: seen.age < 1.5 or (exists(at) and clear_shot(unit.mark))
                do: {succeed: {face: unit.mark}}
              - {do: wait_forever}

  fire_on_the_move:
    parallel: [follow_slot, {tree: unit_fire, at: aim}]

  # A support stands between its ward and the aggressor, and shifts its ground once a second.
  unit_shield:
    parallel:
      - [{set: {unit.served_at: time}}, {bark: unit_shield}]
      - while: true
        do:
          - wait_until: >-
              distance(ward_for('cover'), ward_for('cover').aggressor) > 5 and
              either(distance(ward_for('cover'), nearest_threat), 9) > 4
          - set: {unit.post: "towards(ward_for('cover'), ward_for('cover').aggressor, 2)", unit.served_at: time}
          - wait: 1
      - while: true
        do:
          - wait_until: exists(ward_for('cover')) and time < unit.served_at + 1.1
          - succeed:
              parallel:
                - {serve: cover, at: unit.post, within: 0.15 * (self.health < self.max_health)}
                - tree: unit_wait_until_held_up
                - tree: unit_wait_until_closing
                - tree: unit_wait_until_asked_for_way
              until: any
          - {if: exists(ward_for('cover')), then: {succeed: {timeout: 0.8, do: {serve: cover}}}}
      - {tree: unit_fire, at: "either(aim, ward_for('cover').aggressor)"}
      - tree: unit_face_the_room

  # A healer and its patient keep within reach of each other. One who is hurt and under fire dodges round the other,
  # and the frailer keeps behind.
  unit_stay_by:
    parameters: {mate: agent, delay: 0}
    do:
      while: true
      do:
        - wait_until: >-
            distance(self, mate) > 1.9 or
            (self.health <= self.max_health * unit.hurt_below and hit_by.age < 0.5) or
            (self.max_health < mate.max_health and distance(self, nearest_threat) < distance(mate, nearest_threat) - 0.3)
        - if: distance(self, mate) > 2.6 or (distance(self, mate) > 1.9 and not either(hit_by.age < 0.5, false))
          then:
            - {fallback: [{timeout: delay, do: {wait_until: hit_by.age < 0.1}}, succeed]}
            - parallel:
                - succeed: {move_to: mate, within: 0.5, speed: 'max(max_speed * 0.8, mate.speed + 2)'}
                - [{wait_until: hit_by.age < 1}, {tree: unit_wait_until_held_up}]
                - [{tree: unit_wait_until_held_up, seconds: 1.8}, {succeed: {timeout: 0.8, do: {take_place: unit_side_step}}}]
                # It does not run into an enemy to get there.
                - wait_until: >-
                    distance(self, mate) > 4.3 and distance(self, nearest_threat) < 5.5 and
                    distance(towards(self, mate, 3), nearest_threat) < min(distance(self, nearest_threat), 2.8)
              until: any
            - {if: 'distance(self, mate) > 1.9', then: {tree: unit_dodge, mate: mate}}
          else: {tree: unit_dodge, mate: mate}

  unit_dodge:
    parameters: {mate: agent}
    do:
      - succeed: {set: {unit.partner: mate, unit.enemy: 'either(either(aim, hit_by.position), self.position)'}}
      - succeed:
          timeout: 0.9
          do:
            fallback:
              - {take_place: unit_by_partner, from: unit.enemy, stay: false, speed: max_speed * 0.6}
              - [{check: hit_by.age < 0.5}, {take_place: unit_refuge, from: unit.enemy, stay: false}]
              - wait: 0.3

  unit_first_aid:
    do:
      - set: {unit.patient: target, unit.patient_since: time}
      - bark: unit_heal
      - parallel:
          - heal: target
          - {tree: unit_stay_by, mate: target}
          - tree: unit_ask_for_way
          - {tree: unit_fire, at: aim, may_fire: hit_by.age < 2.5}
          - tree: unit_face_the_room
          - while: true
            do: [{set: {fire_team.patient: target, fire_team.medic: self, fire_team.treated_at: time}}, {wait: 0.1 + 0.1 * random}]
          - {while: true, do: [{wait_until: target == ward_for('heal')}, {succeed: {serve: heal}}]}
        until: any
    finally: {set: {unit.patient: null}}

  unit_tend_ward:
    parallel:
      - bark: unit_heal
      - {tree: unit_fire, at: aim, may_fire: hit_by.age < 2.5 or not exists(ward_for('heal'))}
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

  unit_get_treated:
    parallel:
      - while: true
        do:
          - wait_until: >-
              time < fire_team.treated_at + 0.3 and fire_team.medic != self and
              (fire_team.patient == self or self.health < self.max_health * 0.38)
          - if: time > unit.still_until or not either(distance(self, unit.partner) < distance(self, fire_team.medic) + 1, false)
            then: {succeed: {set: {unit.partner: fire_team.medic}}}
          - set: {unit.still_until: time + 1.5}
      - {tree: unit_stay_by, mate: unit.partner, delay: 0.4}
      - tree: unit_ask_for_way
      - {tree: unit_fire, at: aim}
      - tree: unit_face_the_room

  # With nobody to aim at, it turns from a wall.
  unit_face_the_room:
    selector:
      - when: self.speed < 0.1 and not either(seen.age < 1.5, false) and not either(clear_shot(aim), false)
        do: [{wait: 0.5}, {while: true, do: [{face: open_facing(self.facing)}, {wait: 0.7}]}]
      - {do: wait_forever}

  # It ends when the unit has had no shot for that long.
  unit_wait_until_blocked:
    parameters: {seconds: 1}
    do: {while: true, do: [{wait_while: clear_shot(unit.enemy)}, {timeout: seconds, do: {wait_until: clear_shot(unit.enemy)}}]}

  unit_wait_until_held_up:
    parameters: {seconds: 0.7}
    do:
      succeed:
        while: true
        do:
          - wait_until: path_left > 0.3 and self.speed < 2
          - {timeout: seconds, do: {wait_until: path_left < 0.3 or self.speed > 2}}

  unit_wait_until_closing:
    wait_until: &running_into_enemy >-
      path_left > 1 and self.speed > 1.5 and
      distance(self.position + self.velocity * (0.3 + 1 / self.speed), nearest_threat) <
      min(distance(self, nearest_threat) - 0.8, 2.8)

  # One who stands makes way, where one who walks may push back.
  unit_ask_for_way:
    while: true
    do:
      - wait_until: path_left > 0.3 and self.speed < 3
      - succeed: {set: {fire_team.in_a_hurry: self, fire_team.hurried_at: time}}
      - wait: 0.05 + 0.1 * random

  unit_wait_until_asked_for_way:
    wait_until: &asked_for_way >-
      time < fire_team.hurried_at + 0.1 and path_left > 0.3 and distance(self, fire_team.in_a_hurry) < 2 and
      fire_team.in_a_hurry != self and threat.age < 2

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
      - {if: 'distance(self, nearest_threat) < 7', then: {set: {unit.pressed_at: time}}}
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
      - {do: [{set: {unit.fighting: true, unit.needed_at: time, unit.moved_at: time}}, wait_forever], finally: {set: {unit.fighting: false}}}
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
    # When others are in its way, or it is running into an enemy, it stops and chooses again.
    transitions:
      - {when: time > unit.moved_at + 0.7 and exists(aim) and unit.hunts_until < time + 2, to: holding}
      - {when: *running_into_enemy, to: holding}
      - {when: *asked_for_way, to: holding}
    states:
      in cover:
        do:
          parallel:
            - take_cover: unit_firing_position
              from: unit.enemy
              hide: 0.7 + 9 * (not unit.has_turn and not either(hit_by.age < 1.5, false) and
                time > either(fire_team.flanking_until, 0))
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
          # One who is behind its mates in a passage waits, since to push on would shove them into the enemy.
          - {on: failure, when: '(clear_shot(unit.enemy) and exists(aim)) or distance(self, nearest_threat) < 6', to: holding}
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
      # It walks towards the enemy, round any wall, until it has a shot. A healer hangs back.
      advancing:
        do:
          parallel:
            - [{wait: 0.6}, {bark: unit_advance}, {wait_until: 'clear_shot(aim) or distance(self, nearest_threat) < 5'}]
            - [{succeed: {move_to: unit.enemy, within: 1.5 + 5.5 * unit.is_healer, speed: max_speed * 0.75}}, {wait: 0.3}]
            - {while: true, do: [{wait_until: exists(threat)}, {set: {unit.hunts_until: time + 1}}]}
          until: any
        transitions:
          - {on: success, when: unit.is_healer and threat.age < 3, to: holding}
          - {on: success, when: exists(threat) and not exists(aim), to: searching}
          - {on: success, to: in cover}
      # He has got away. Those who have a leader with a body leave the hunt to him.
      searching:
        do:
          - forget: threat
          - check: not exists(leader.type) or leader == self
          - set: {unit.hunts_until: time + 30}
          - bark: unit_search
          - do: {succeed: {search: unit.enemy, radius: 30, pause: 0.2, at_least: 10, speed: max_speed * 0.8}}
            finally: {set: {unit.hunts_until: 0}}
        transitions:
          - {when: latest_threat(high).sensed_at > unit.hunts_until - 30, to: in cover}
          - {on: success, to: in cover}
          - {on: failure, to: holding}

  # It ends when it is this unit's turn to flank: one at a time, and only the fit.
  unit_wait_for_flank:
    - wait_until: >-
        time > fire_team.flanking_until and time > unit.flanked_at + 12 and self.health > self.max_health * 0.6 and
        not unit.is_healer and squad_size > 1 and distance(self, unit.enemy) > 4
    - {with: unit_flank, do: {wait: 0.2}}

  # It runs for shelter, firing as it goes. It stays there a few seconds, unless a healer comes. If it is hit there, or
  # its way is barred, it tries another.
  unit_fall_back:
    parameters: {seconds: 7}
    do:
      do:
        - bark: unit_fall_back
        - set: {unit.retreating: true}
        - parallel:
            - {tree: unit_fire, at: aim}
            - tree: unit_face_the_room
            - tree: unit_ask_for_way
            - repeat: forever
              do:
                - succeed: {set: {unit.enemy: 'either(aim, hit_by.position)'}}
                - parallel:
                    - {fallback: [{take_place: unit_refuge, from: unit.enemy, speed: max_speed * 0.75}, {wait: 0.5}]}
                    - [{wait: 0.3}, {wait_until: in_place}, {wait_until: hit_by.age < 0.1}]
                    - tree: unit_wait_until_held_up
                    - [{wait: 0.6}, {tree: unit_wait_until_closing}]
                  until: any
            - [{wait: 1.2}, {wait_while: hit_by.age < 4}]
            - [{wait: 0.7}, {wait_until: fire_team.patient == self and time < fire_team.treated_at + 0.3}]
            - wait: seconds
          until: any
      finally: {set: {unit.retreating: false, unit.rallied_at: time + 1}}

  # At rest it faces away from the middle of the squad.
  unit_keep_watch:
    parallel:
      - tree: fire_on_the_move
      - while: true
        do:
          - wait: 0.4
          - if: self.speed < 0.1 and either(leader.speed, 0) < 0.1
            then:
              - wait: 1
              - if: self.speed < 0.1 and exists(anchor) and not exists(aim)
                then: {parallel: [{succeed: {face: 'open_facing(bearing(anchor, self))'}}, {wait_until: exists(aim)}], until: any}

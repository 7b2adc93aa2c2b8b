/* What an agent believes, and why it does or does not sense another. */
#include "common/explain_account.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In metres. */
#define STOREY_HEIGHT 1.75f
#define CHEST_HEIGHT 1.2f

static void say_link_subject(Account *account, const pk_link *link) {
    if (link->target.bits)
        SAY(account, "%s", agent_label(account, link->target));
    else
        SAY(account, "%s", link->sense == PK_SENSE_HEARING ? "a sound" : "something");
    if (*link->tag) SAY(account, " (%s)", link->tag);
}

static void say_belief(Account *account, const pk_link *link) {
    static const char *const verbs[] = {"seen", "heard", "reported", "felt", "guessed, from a hit, to be"};
    say_link_subject(account, link);
    if (!link->awareness && link->handled) {
        SAY(account, ": dealt with, and no longer in mind.");
        return;
    }
    if (!link->awareness) {
        SAY(account, ": not aware yet; %.0f%% recognised by %s, and %s.", link->progress * 100, link->sensor,
            link->in_sight ? "in sight" : "out of sight");
        return;
    }
    SAY(account, ": %s awareness; %s at ", pk_awareness_text(link->awareness),
        link->sense < PK_COUNT(verbs) ? verbs[link->sense] : "sensed");
    say_position(account, link->position);
    SAY(account, " ");
    say_age(account, link->sensed_at);
    if (*link->sensor) SAY(account, " by %s", link->sensor);
    if (link->sense == PK_SENSE_HEARING &&
        (link->arrived_from.x != link->position.x || link->arrived_from.y != link->position.y ||
         link->arrived_from.z != link->position.z)) {
        SAY(account, ", coming from ");
        say_position(account, link->arrived_from);
    }
    if (link->sense == PK_SENSE_VISION && !link->in_sight) SAY(account, ", and now out of sight");
    if (link->handled) SAY(account, "; dealt with");
    const char *disguise = pk_agent_get_disguise(account->world, link->target);
    if (*disguise)
        SAY(account, link->fooled ? "; taken for one of team %s" : "; known to be disguised as team %s", disguise);
    SAY(account, "%s.", link->hostile ? "" : "; not hostile");
}

void tell_beliefs(Account *account) {
    FETCH_LIST(pk_link, links, count, pk_agent_get_links, account->world, account->agent);
    part_begin(account, "beliefs", "Beliefs");
    if (!count) buffer_add(&account->out->text, "\nBeliefs\n  It is aware of nothing.\n");
    for (pk_awareness level = PK_AWARENESS_HIGH + 1; level--;)
        for (const pk_link *link = links; link < links + count; link++) {
            if (link->awareness != level) continue;
            entry_begin(account);
            put_agent(account, "target", link->target);
            put_text(account, "sense", pk_sense_text(link->sense));
            put_text(account, "sensor", link->sensor);
            put_text(account, "tag", link->tag);
            put_text(account, "awareness", pk_awareness_text(level));
            put_position(account, "at", level ? link->position : (pk_vec3){NAN, 0, 0});
            put_number(account, "sensed_at", level ? link->sensed_at : NAN);
            put_float(account, "progress", link->progress);
            put_flag(account, "in_sight", link->in_sight);
            put_flag(account, "hostile", link->hostile);
            put_flag(account, "handled", link->handled);
            put_flag(account, "fooled", link->fooled);
            say_belief(account, link);
            entry_end(account);
        }
    part_end(account);
    free(links);
}

typedef struct Finding {
    const pk_sensor_info *sensor;
    pk_explanation why;
    pk_cone_def cone; /* the one that `why` names, as the settings scale it */
    const char *door; /* null if it names none */
} Finding;

static void say_door(Account *account, const Finding *finding) {
    if (*finding->door)
        SAY(account, "the closed door %s", finding->door);
    else
        SAY(account, "a closed door");
}

/* Whether the level has a horizontal surface at the point. A wall's face would stop only one of the two rays. */
static bool is_on_a_floor(const pk_world *world, pk_vec3 point) {
    for (int side = -1; side <= 1; side += 2) {
        pk_vec3 above = {point.x + 0.03f * (float)side, point.y + 0.1f, point.z + 0.02f * (float)side};
        pk_vec3 below = {above.x, point.y - 0.1f, above.z};
        bool clear = true;
        pk_world_test_ray(world, &above, &below, &clear);
        if (clear) return false;
    }
    return true;
}

/* A map from above shows two agents on different storeys side by side, so say that they are not. */
static void say_height(Account *account) {
    pk_agent_info self, other;
    if (pk_agent_get_info(account->world, account->agent, &self, sizeof self) != PK_OK ||
        pk_agent_get_info(account->world, account->about, &other, sizeof other) != PK_OK)
        return;
    float rise = other.position.y - self.position.y;
    if (fabsf(rise) < STOREY_HEIGHT) return;
    SAY(account, " It is %.1f m %s", fabsf(rise), rise > 0 ? "higher" : "lower");
    self.position.y += CHEST_HEIGHT;
    other.position.y += CHEST_HEIGHT;
    pk_ray_hit hit = {0};
    pk_world_cast_ray(account->world, &self.position, &other.position, &hit, sizeof hit);
    SAY(account, "%s.", hit.blocked && is_on_a_floor(account->world, hit.point) ? ", and a floor is in the way" : "");
}

static void say_blocked(Account *account, const Finding *finding) {
    if (finding->sensor->sense == PK_SENSE_HEARING) {
        SAY(account, "something is in the way, which halves the sound's range and leaves it %.1f m short",
            finding->why.amount);
        return;
    }
    if (finding->sensor->sense == PK_SENSE_TOUCH) {
        SAY(account, "a wall or a door is between them");
        return;
    }
    if (finding->door)
        say_door(account, finding);
    else if (!say_obstacle_at(account, finding->why.point))
        SAY(account, "%s",
            isnan(finding->why.point.x)                         ? "something"
            : is_on_a_floor(account->world, finding->why.point) ? "a floor"
                                                                : "a wall");
    SAY(account, " blocks the view");
    if (isnan(finding->why.point.x)) return;
    SAY(account, " at ");
    say_position(account, finding->why.point);
}

static void say_faint(Account *account, const char *cause, const char *factor, float value, const pk_explanation *why) {
    SAY(account, "it is %s: %s %.2f gives a visibility of %.2f, and %.2f is needed", cause, factor, value,
        why->visibility, why->visibility + why->amount);
}

static void say_obstacle(Account *account, const Finding *finding) {
    const pk_explanation *why = &finding->why;
    const pk_cone_def *cone = &finding->cone;
    const char *level = pk_awareness_text(cone->awareness);
    switch (why->reason) {
    case PK_REASON_DISABLED: SAY(account, "the sensor or the signal is switched off"); break;
    case PK_REASON_IGNORED: SAY(account, "the sensor's `detects` leaves that team out"); break;
    case PK_REASON_DISGUISED:
        SAY(account, "it is disguised as team %s, which the sensor's `detects` leaves out",
            pk_agent_get_disguise(account->world, account->about));
        break;
    case PK_REASON_OUT_OF_RANGE:
        SAY(account, "it is out of range, %.1f m away, which is %.2f m ", why->distance, why->amount);
        if (why->cone < 0)
            SAY(account, "too far");
        else
            SAY(account, "beyond the %s cone's %g m", level, cone->range);
        break;
    case PK_REASON_OUTSIDE_CONE:
        SAY(account, "it is %.0f° to the %s, which is %.1f° outside the %g° %s cone", fabsf(why->bearing),
            why->bearing < 0 ? "left" : "right", why->amount, cone->fov, level);
        break;
    case PK_REASON_ABOVE_OR_BELOW:
        SAY(account, "it is %.1f° too far %s the %s cone", why->amount, why->elevation < 0 ? "below" : "above", level);
        break;
    case PK_REASON_BLOCKED: say_blocked(account, finding); break;
    case PK_REASON_TOO_HIDDEN: say_faint(account, "too well hidden", "exposure", why->exposure, why); break;
    case PK_REASON_TOO_DARK: say_faint(account, "too dark", "light", why->light, why); break;
    case PK_REASON_TOO_SMOKY: say_faint(account, "lost in smoke", "clarity", why->clarity, why); break;
    case PK_REASON_TOO_STILL: say_faint(account, "too still", "motion", why->motion, why); break;
    case PK_REASON_RECOGNISING:
        SAY(account, "it is in sight, but only %.0f%% of the way through the %s cone's delay of %g s",
            floorf(why->amount * 100), level, cone->delay);
        break;
    case PK_REASON_TOO_FAR_ROUND:
        SAY(account, "the way round the walls is %.1f m, which is %.2f m too long", why->distance, why->amount);
        break;
    case PK_REASON_MUFFLED:
        if (finding->door) say_door(account, finding);
        SAY(account, " muffles it, and leaves it %.2f m short", why->amount);
        break;
    case PK_REASON_NO_WAY: SAY(account, "the sound has no way round the walls"); break;
    case PK_REASON_NO_FREE_LINK:
        SAY(account, "the sensor's links (max_links: %u) are all taken by stronger ones", finding->sensor->max_links);
        break;
    default:
        SAY(account, "%s",
            why->from_last_look && why->exposure < 0 && finding->sensor->sense == PK_SENSE_VISION
                ? "the game has not answered a ray to it yet"
                : "the sensor has not looked since it could have");
    }
}

static void put_finding(Account *account, const Finding *finding) {
    const pk_explanation *why = &finding->why;
    put_flag(account, "sensed", why->reason == PK_REASON_SENSED);
    put_text(account, "level", pk_awareness_text(why->level));
    put_text(account, "awareness", pk_awareness_text(why->awareness));
    put_number(account, "cone", why->cone < 0 ? NAN : (double)why->cone);
    put_float(account, "amount", why->amount);
    put_float(account, "distance", why->distance);
    put_float(account, "bearing", why->bearing);
    put_float(account, "elevation", why->elevation);
    put_float(account, "exposure", why->exposure < 0 ? NAN : why->exposure);
    put_float(account, "light", why->light < 0 ? NAN : why->light);
    put_float(account, "motion", why->motion < 0 ? NAN : why->motion);
    put_float(account, "clarity", why->clarity < 0 ? NAN : why->clarity);
    put_float(account, "visibility", why->visibility < 0 ? NAN : why->visibility);
    put_float(account, "progress", why->progress);
    put_position(account, "point", why->point);
    put_text(account, "door", finding->door);
}

static void begin_sensing_entry(Account *account, const pk_sensor_info *sensor, const char *reason) {
    entry_begin(account);
    put_agent(account, "target", account->about);
    put_text(account, "sensor", sensor ? sensor->name : NULL);
    put_text(account, "sense", sensor ? pk_sense_text(sensor->sense) : NULL);
    put_text(account, "reason", reason);
    SAY(account, "%s", agent_label(account, account->agent));
}

/* "sees" or "see", "hears" or "hear", "feels" or "feel". */
static const char *verb_of(pk_sense sense, bool with_s) {
    static const char *const verbs[][2] = {{"see", "sees"}, {"hear", "hears"}, {"feel", "feels"}};
    return verbs[sense == PK_SENSE_VISION ? 0 : sense == PK_SENSE_HEARING ? 1 : 2][with_s];
}

/* `age` is negative unless it is a one-off sound. */
static void say_finding(Account *account, const Finding *finding, double age) {
    const pk_explanation *why = &finding->why;
    bool sensed = why->reason == PK_REASON_SENSED, heard = finding->sensor->sense == PK_SENSE_HEARING;
    if (age >= 0)
        SAY(account, " %s the sound of", sensed ? "heard" : "did not hear");
    else
        SAY(account, " %s%s", sensed ? "" : "does not ", verb_of(finding->sensor->sense, sensed));
    SAY(account, " %s", agent_label(account, account->about));
    if (age >= 0.005) SAY(account, " %.2f s ago", age);
    SAY(account, " (%s): ", finding->sensor->name);
    if (!sensed)
        say_obstacle(account, finding);
    else if (heard)
        SAY(account, "it carries %.1f m, which gives %s", why->distance, pk_awareness_text(why->level));
    else if (finding->sensor->sense == PK_SENSE_TOUCH)
        SAY(account, "their bodies touch");
    else
        SAY(account, "it is %.1f m away in the %s cone, at a visibility of %.2f", why->distance,
            pk_awareness_text(why->level), why->visibility);
    if (why->awareness > why->level && age < 0)
        SAY(account, ". Its awareness is still %s, and cooling down", pk_awareness_text(why->awareness));
    SAY(account, ".");
    if (!sensed) say_height(account);
}

/* The level to which the sensor raised its link to the signal in the step that is asked about, or none. */
static pk_awareness raised_in_step(const Account *account, const char *sensor, pk_signal_id signal) {
    if (!account->recording) return PK_AWARENESS_NONE;
    FETCH_LIST(pk_event, events, count, pk_recording_get_events, account->recording, account->time, account->time,
               PK_EVENT_BIT(PK_EVENT_AWARENESS), account->agent);
    pk_awareness level = PK_AWARENESS_NONE;
    for (const pk_event *event = events; event < events + count; event++)
        if (event->subject == signal.bits && event->to > event->from && !strcmp(event->name, sensor))
            level = (pk_awareness)event->to;
    free(events);
    return level;
}

/* Sensors look before anyone moves or turns, and the finding is of the world after the step. Where the two differ, the
 * event says what was sensed. */
static void tell_passing_sighting(Account *account, Finding *finding, pk_awareness level) {
    begin_sensing_entry(account, finding->sensor, pk_reason_text(PK_REASON_SENSED));
    SAY(account, " %s %s (%s) as this step begins, which gives %s.", verb_of(finding->sensor->sense, true),
        agent_label(account, account->about), finding->sensor->name, pk_awareness_text(level));
    pk_reason reason = finding->why.reason;
    /* These three are about the link, which a sparse recording may have from an earlier frame. */
    bool is_of_link =
        reason == PK_REASON_NOT_LOOKED_YET || reason == PK_REASON_RECOGNISING || reason == PK_REASON_NO_FREE_LINK;
    if (reason != PK_REASON_SENSED && !is_of_link) {
        SAY(account, " By its end, ");
        say_obstacle(account, finding);
        SAY(account, ".");
    }
    finding->why.reason = PK_REASON_SENSED;
    finding->why.level = finding->why.awareness = level;
    put_finding(account, finding);
    put_number(account, "sound_age", NAN);
    entry_end(account);
}

static void look_up_cone(const Account *account, Finding *finding) {
    const char *sensor = finding->sensor->name;
    pk_cone_def cones[PK_MAX_CONES];
    pk_sensor_settings settings;
    uint32_t count = 0;
    pk_sensor_get_cones(account->world, account->agent, sensor, cones, PK_MAX_CONES, sizeof *cones, &count);
    if ((uint32_t)finding->why.cone >= count ||
        pk_sensor_get_settings(account->world, account->agent, sensor, &settings, sizeof settings) != PK_OK)
        return;
    finding->cone = cones[finding->why.cone];
    finding->cone.range *= settings.range_scale;
    finding->cone.delay *= settings.delay_scale;
}

static bool tell_signal(Account *account, const pk_sensor_info *sensor, pk_signal_id signal, double age) {
    Finding finding = {.sensor = sensor};
    if (pk_sensor_explain(account->world, account->agent, sensor->name, signal, &finding.why, sizeof finding.why) !=
            PK_OK ||
        finding.why.reason == PK_REASON_OTHER_SENSE)
        return false;
    look_up_cone(account, &finding);
    FETCH_LIST(pk_door_def, doors, count, pk_level_get_doors, pk_world_get_level(account->world));
    if ((uint32_t)finding.why.door < count)
        finding.door = doors[finding.why.door].name ? doors[finding.why.door].name : "";
    free(doors);
    pk_awareness raised = age < 0 ? raised_in_step(account, sensor->name, signal) : PK_AWARENESS_NONE;
    if (raised > finding.why.level) {
        tell_passing_sighting(account, &finding, raised);
        return true;
    }
    begin_sensing_entry(account, sensor, pk_reason_text(finding.why.reason));
    put_finding(account, &finding);
    put_number(account, "sound_age", age < 0 ? NAN : age);
    say_finding(account, &finding, age);
    entry_end(account);
    return true;
}

/* A damage sensor has no signal to test, so this says what it last felt. */
static void tell_hits(Account *account, const pk_sensor_info *sensor) {
    FETCH_LIST(pk_link, links, count, pk_agent_get_links, account->world, account->agent);
    const pk_link *link = links;
    while (link < links + count &&
           (link->target.bits != account->about.bits || strcmp(link->sensor, sensor->name) != 0))
        link++;
    bool felt = link < links + count;
    begin_sensing_entry(account, sensor, felt ? pk_reason_text(PK_REASON_SENSED) : "no_signal");
    put_flag(account, "sensed", felt);
    SAY(account, " %s %s (%s)", felt ? "was hit by" : "remembers no hit by", agent_label(account, account->about),
        sensor->name);
    if (felt) {
        SAY(account, " ");
        say_age(account, link->sensed_at);
        SAY(account, ", from the direction of ");
        say_position(account, link->position);
    }
    SAY(account, ".");
    entry_end(account);
    free(links);
}

static void tell_no_signal(Account *account, const pk_sensor_info *sensor) {
    bool heard = sensor->sense == PK_SENSE_HEARING;
    begin_sensing_entry(account, sensor, "no_signal");
    put_flag(account, "sensed", false);
    SAY(account, " does not %s %s (%s): it %s.", verb_of(sensor->sense, false), agent_label(account, account->about),
        sensor->name, heard ? "makes no sound" : "has no signal to be seen by");
    entry_end(account);
}

bool tell_sensing(Account *account) {
    FETCH_LIST(pk_sensor_info, sensors, sensor_count, pk_agent_get_sensors, account->world, account->agent);
    FETCH_LIST(pk_signal_info, signals, signal_count, pk_agent_get_signals, account->world, account->about);
    bool silent = false;
    for (const pk_sensor_info *sensor = sensors; sensor < sensors + sensor_count; sensor++) {
        bool told = sensor->sense == PK_SENSE_DAMAGE;
        if (told) tell_hits(account, sensor);
        const pk_sense of_signals = sensor->sense == PK_SENSE_TOUCH ? PK_SENSE_VISION : sensor->sense;
        for (const pk_signal_info *signal = signals; signal < signals + signal_count; signal++) {
            /* A recording can go back to when the sound was made; by now the listener may have moved. */
            if (signal->sense != of_signals || (signal->one_off && account->recording)) continue;
            told |=
                tell_signal(account, sensor, signal->id, signal->one_off ? fmax(account->now - signal->time, 0) : -1);
        }
        if (!told && sensor->sense == PK_SENSE_HEARING)
            silent = true;
        else if (!told)
            tell_no_signal(account, sensor);
    }
    if (!sensor_count) {
        begin_sensing_entry(account, NULL, "no_sensor");
        put_flag(account, "sensed", false);
        SAY(account, " cannot sense %s: it has no sensors.", agent_label(account, account->about));
        entry_end(account);
    }
    free(sensors);
    free(signals);
    return !silent;
}

void tell_silence(Account *account) {
    FETCH_LIST(pk_sensor_info, sensors, count, pk_agent_get_sensors, account->world, account->agent);
    for (const pk_sensor_info *sensor = sensors; sensor < sensors + count; sensor++)
        if (sensor->sense == PK_SENSE_HEARING) tell_no_signal(account, sensor);
    free(sensors);
}

bool tell_past_sound(Account *account, pk_signal_id sound, double age) {
    FETCH_LIST(pk_sensor_info, sensors, count, pk_agent_get_sensors, account->world, account->agent);
    bool told = false;
    for (const pk_sensor_info *sensor = sensors; sensor < sensors + count; sensor++)
        if (sensor->sense == PK_SENSE_HEARING) told |= tell_signal(account, sensor, sound, age);
    free(sensors);
    return told;
}

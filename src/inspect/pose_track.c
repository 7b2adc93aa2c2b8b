#include "inspect/pose_track.h"

enum {
    POSE_NUMBERS = 7,
    POSE_FACING = 6,
    POSE_CROUCH_CHANGED = 128
};

static const float pose_units[POSE_NUMBERS] = {0.005f, 0.005f, 0.005f, 0.02f, 0.02f, 0.02f, 0.25f};
static const float pose_stray_metres = 0.019f, pose_stray_speed = 0.25f, pose_stray_degrees = 0.45f;

bool pki_track_start(PoseTrack *track, const pk_world *world, Time now) {
    if (!ARRAY_RESIZE(&world->allocator, *track, world->agents.count)) return false;
    for (uint32_t index = 0; index < track->count; index++) {
        const Agent *agent = &world->agents.at[index];
        uint32_t generation = pki_agent_alive(agent) ? agent->generation : 0;
        track->at[index] =
            (PoseGuess){now, agent->position, agent->velocity, agent->facing, generation, agent->crouched};
    }
    return true;
}

static Vec3 guessed_position(const PoseGuess *guess, Time now) {
    return v3_add(guess->position, v3_scale(guess->velocity, (float)(now - guess->since) * (1.0f / TIME_SECOND)));
}

static bool is_guessed_agent(const PoseGuess *guess, const Agent *agent) {
    return pki_agent_alive(agent) && agent->generation == guess->generation;
}

static void correct_guess(PoseGuess *guess, Time now, uint32_t changes, const int64_t counts[POSE_NUMBERS]) {
    float by[POSE_NUMBERS];
    for (uint32_t i = 0; i < POSE_NUMBERS; i++) by[i] = (float)counts[i] * pose_units[i];
    guess->position = v3_add(guessed_position(guess, now), (Vec3){by[0], by[1], by[2]});
    guess->velocity = v3_add(guess->velocity, (Vec3){by[3], by[4], by[5]});
    guess->facing = pki_wrap_angle(guess->facing + by[POSE_FACING]);
    guess->crouched ^= (changes & POSE_CROUCH_CHANGED) != 0;
    guess->since = now;
}

/* Returns the correction's bits; zero if the guess is good enough. */
static uint32_t measure_stray(const PoseGuess *guess, const Agent *agent, Time now, int64_t counts[POSE_NUMBERS]) {
    Vec3 moved = v3_sub(agent->position, guessed_position(guess, now)), sped = v3_sub(agent->velocity, guess->velocity);
    float turned = agent->facing - guess->facing;
    turned += turned > 180 ? -360.0f : turned < -180 ? 360.0f : 0.0f;
    bool strayed = v3_dot(moved, moved) > pose_stray_metres * pose_stray_metres ||
                   v3_dot(sped, sped) > pose_stray_speed * pose_stray_speed;
    uint32_t changes = agent->crouched != guess->crouched ? POSE_CROUCH_CHANGED : 0;
    if (!strayed && !changes && fabsf(turned) <= pose_stray_degrees) return 0;
    const float errors[POSE_NUMBERS] = {moved.x, moved.y, moved.z, sped.x, sped.y, sped.z, turned};
    for (uint32_t i = 0; i < POSE_NUMBERS; i++) {
        counts[i] =
            strayed || i == POSE_FACING ? (int64_t)(errors[i] / pose_units[i] + (errors[i] < 0 ? -0.5f : 0.5f)) : 0;
        changes |= (uint32_t)(counts[i] != 0) << i;
    }
    return changes;
}

void pki_track_write(PoseTrack *track, const pk_world *world, Time now, Writer *out) {
    uint32_t count = pki_min_u32(track->count, world->agents.count), next = 0;
    for (uint32_t index = 0; index < count; index++) {
        PoseGuess *guess = &track->at[index];
        const Agent *agent = &world->agents.at[index];
        int64_t counts[POSE_NUMBERS];
        uint32_t changes = is_guessed_agent(guess, agent) ? measure_stray(guess, agent, now, counts) : 0;
        if (!changes) continue;
        pki_write_varint(out, index - next);
        pki_write_fixed(out, changes, 1);
        for (uint32_t i = 0; i < POSE_NUMBERS; i++)
            if (counts[i]) pki_write_signed(out, counts[i]);
        correct_guess(guess, now, changes, counts);
        next = index + 1;
    }
}

bool pki_track_read(PoseTrack *track, Reader corrections, Time now) {
    for (uint32_t index = 0; corrections.at < corrections.end; index++) {
        uint64_t skipped = pki_read_varint(&corrections);
        if (skipped >= track->count - index) return false;
        index += (uint32_t)skipped;
        uint32_t changes = (uint32_t)pki_read_fixed(&corrections, 1);
        int64_t counts[POSE_NUMBERS];
        for (uint32_t i = 0; i < POSE_NUMBERS; i++) counts[i] = changes >> i & 1 ? pki_read_signed(&corrections) : 0;
        if (counts[POSE_FACING] < -1000 || counts[POSE_FACING] > 1000) return false;
        correct_guess(&track->at[index], now, changes, counts);
    }
    return !corrections.failed;
}

void pki_track_apply(const PoseTrack *track, pk_world *world, Time now) {
    for (uint32_t index = 0; index < pki_min_u32(track->count, world->agents.count); index++) {
        const PoseGuess *guess = &track->at[index];
        Agent *agent = &world->agents.at[index];
        if (!is_guessed_agent(guess, agent)) continue;
        Vec3 position = guessed_position(guess, now);
        if (v3_in_bounds(position)) agent->position = position;
        if (v3_in_bounds(guess->velocity)) agent->velocity = guess->velocity;
        agent->facing = guess->facing;
        agent->crouched = guess->crouched;
    }
}

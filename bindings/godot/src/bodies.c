/* The step, with the poses of all bodies read before it and written after it, so that no script runs for each agent. */
#include "convert.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RADIANS_PER_DEGREE 0.017453292519943295
/* A node that is nearer than this to where it was put, in metres or degrees, has not been moved by the game. */
#define POSE_TOLERANCE 0.005f
/* Metres a second. A node that moved faster was teleported, and gets no velocity from it. */
#define TELEPORT_SPEED 60.0f

/* The same values as in agent.gd. */
typedef enum BodyMotion {
    BODY_SCRIPTED, /* the game moves it */
    BODY_PLACED,   /* Picket walks it along the navmesh */
    BODY_SLID      /* a CharacterBody, which gets Picket's velocity */
} BodyMotion;

typedef union Transform {
    uint32_t bits[12];
    struct {
        float rows[3][3];
        pk_vec3 origin;
    } space;
    struct {
        float columns[2][2], origin[2];
    } plane;
} Transform;

typedef struct Body {
    pk_agent_id agent;
    GDObjectInstanceID node;
    uint32_t motion;  /* a BodyMotion */
    uint32_t turns;   /* the node's rotation is the agent's facing */
    uint32_t falls;   /* gravity pulls it */
    uint32_t paused;  /* it stays where it is */
    float feet;       /* metres from the node's origin down to its feet */
    pk_vec3 position; /* of its feet, and its facing, when last read or written */
    float facing;
    Transform transform; /* likewise */
} Body;

/* Each pair is for 3D, then for 2D. */
static struct {
    GDExtensionMethodBindPtr get_transform[2], set_transform[2], set_velocity[2], move_and_slide[2];
    GDExtensionMethodBindPtr get_velocity, is_on_floor, is_on_wall, get_gravity;
} binds;

void bodies_bind(void) {
    binds.get_transform[0] = engine_method("Node3D", "get_global_transform", 3229777777);
    binds.get_transform[1] = engine_method("CanvasItem", "get_global_transform", 3814499831);
    binds.set_transform[0] = engine_method("Node3D", "set_global_transform", 2952846383);
    binds.set_transform[1] = engine_method("Node2D", "set_global_transform", 2761652528);
    binds.set_velocity[0] = engine_method("CharacterBody3D", "set_velocity", 3460891852);
    binds.set_velocity[1] = engine_method("CharacterBody2D", "set_velocity", 743155724);
    binds.move_and_slide[0] = engine_method("CharacterBody3D", "move_and_slide", 2240911060);
    binds.move_and_slide[1] = engine_method("CharacterBody2D", "move_and_slide", 2240911060);
    binds.get_velocity = engine_method("CharacterBody3D", "get_velocity", 3360562783);
    binds.is_on_floor = engine_method("CharacterBody3D", "is_on_floor", 36873697);
    binds.is_on_wall = engine_method("CharacterBody3D", "is_on_wall", 36873697);
    binds.get_gravity = engine_method("PhysicsBody3D", "get_gravity", 3360562783);
}

static void node_get(GDExtensionObjectPtr node, GDExtensionMethodBindPtr method, void *out) {
    engine.object_method_bind_ptrcall(method, node, NULL, out);
}

static void node_set(GDExtensionObjectPtr node, GDExtensionMethodBindPtr method, const void *value) {
    engine.object_method_bind_ptrcall(method, node, &value, NULL);
}

static float facing_of(const Core *core, const Transform *transform) {
    const pk_vec3 ahead = core->is_2d ? (pk_vec3){transform->plane.columns[0][0], 0, transform->plane.columns[0][1]}
                                      : (pk_vec3){-transform->space.rows[0][2], 0, -transform->space.rows[2][2]};
    return pk_math_facing(&ahead);
}

static pk_vec3 feet_of(const Core *core, const Body *body, const Transform *transform) {
    const float *plan = transform->plane.origin;
    if (core->is_2d) return (pk_vec3){plan[0] / core->units_per_metre, 0, plan[1] / core->units_per_metre};
    return (pk_vec3){transform->space.origin.x, transform->space.origin.y - body->feet, transform->space.origin.z};
}

static bool same_transform(const Transform *a, const Transform *b) {
    return memcmp(a->bits, b->bits, sizeof a->bits) == 0;
}

static bool same_facing(float a, float b) {
    const float gap = fabsf(a - b);
    return gap < POSE_TOLERANCE || gap > 360 - POSE_TOLERANCE;
}

static pk_vec3 between(pk_vec3 from, pk_vec3 to, float scale) {
    return (pk_vec3){(to.x - from.x) * scale, (to.y - from.y) * scale, (to.z - from.z) * scale};
}

static float length_of(pk_vec3 v) {
    return sqrtf(v.x * v.x + v.y * v.y + v.z * v.z);
}

/* Turns it clockwise about the vertical, which keeps its scale and tilt. */
static void turn(const Core *core, Transform *transform, float degrees) {
    const double c = cos(degrees * RADIANS_PER_DEGREE), s = sin(degrees * RADIANS_PER_DEGREE);
    for (int axis = 0; axis < (core->is_2d ? 2 : 3); axis++) {
        float *x = core->is_2d ? &transform->plane.columns[axis][0] : &transform->space.rows[0][axis];
        float *z = core->is_2d ? &transform->plane.columns[axis][1] : &transform->space.rows[2][axis];
        const double old_x = *x;
        *x = (float)(c * old_x - s * *z);
        *z = (float)(s * old_x + c * *z);
    }
}

/* A null `position` leaves it where it is. */
static void place(const Core *core, Body *body, GDExtensionObjectPtr node, const pk_vec3 *position, float facing) {
    const bool turned = body->turns && !same_facing(facing, body->facing);
    if (!position && !turned) return;
    Transform transform = {{0}};
    node_get(node, binds.get_transform[core->is_2d], &transform);
    if (turned) {
        turn(core, &transform, facing - facing_of(core, &transform));
        body->facing = facing;
    }
    if (position && core->is_2d) {
        transform.plane.origin[0] = position->x * core->units_per_metre;
        transform.plane.origin[1] = position->z * core->units_per_metre;
    } else if (position) {
        transform.space.origin = (pk_vec3){position->x, position->y + body->feet, position->z};
    }
    body->transform = transform;
    node_set(node, binds.set_transform[core->is_2d], &transform);
}

static void slide(const Core *core, const Body *body, GDExtensionObjectPtr node, pk_vec3 velocity, float dt) {
    GDExtensionBool on_floor = true, on_wall = false, collided;
    if (core->is_2d) {
        const float pixels[] = {velocity.x * core->units_per_metre, velocity.z * core->units_per_metre};
        node_set(node, binds.set_velocity[1], pixels);
    } else {
        if (body->falls) {
            velocity.y = 0;
            node_get(node, binds.is_on_floor, &on_floor);
        }
        if (!on_floor) {
            pk_vec3 before, gravity;
            node_get(node, binds.get_velocity, &before);
            node_get(node, binds.get_gravity, &gravity);
            velocity.y = before.y + gravity.y * dt;
        }
        node_set(node, binds.set_velocity[0], &velocity);
    }
    node_get(node, binds.move_and_slide[core->is_2d], &collided);
    if (!collided || !body->falls || (velocity.x == 0 && velocity.z == 0)) return;
    node_get(node, binds.is_on_wall, &on_wall);
    if (on_wall)
        call_hook(core, HOOK_BLOCKED, (Variant[]){variant_int((int64_t)body->agent.bits), from_point(core, velocity)},
                  2);
}

/* Physics cannot walk a body up a ladder or over a gap, so it is carried along a link. */
static void cross_link(const Core *core, Body *body, GDExtensionObjectPtr node, const pk_movement *movement, float dt) {
    pk_agent_info info;
    if (pk_agent_get_info(core->world, body->agent, &info, sizeof info) != PK_OK) return;
    const float left = length_of(between(info.position, movement->corner, 1));
    const pk_vec3 step = between(info.position, movement->corner, left > info.speed * dt ? info.speed * dt / left : 1);
    const pk_vec3 next = {info.position.x + step.x, info.position.y + step.y, info.position.z + step.z};
    place(core, body, node, &next, movement->facing);
    node_set(node, binds.set_velocity[core->is_2d], &(pk_vec3){0});
}

static void read_body(const Core *core, Body *body, GDExtensionObjectPtr node, float dt) {
    Transform transform = {{0}};
    node_get(node, binds.get_transform[core->is_2d], &transform);
    if (body->motion == BODY_PLACED && !body->paused && same_transform(&transform, &body->transform)) return;
    body->transform = transform;
    const pk_vec3 position = feet_of(core, body, &transform);
    const float facing = body->turns ? facing_of(core, &transform) : body->facing;
    const bool turned = !same_facing(facing, body->facing), is_placed = body->motion == BODY_PLACED;
    const bool moved = !(length_of(between(body->position, position, 1)) < POSE_TOLERANCE);
    if (is_placed && !moved && !turned && !body->paused) return;
    pk_pose pose;
    if (pk_agent_get_pose(core->world, body->agent, &pose, sizeof pose) != PK_OK) return;
    if (!is_placed) {
        const pk_vec3 velocity = between(body->position, position, dt > 0 ? 1 / dt : 0);
        pose.velocity = length_of(velocity) < TELEPORT_SPEED ? velocity : (pk_vec3){0};
    }
    pose.position = body->position = position;
    if (turned) pose.facing = body->facing = facing;
    if (pk_agent_set_pose(core->world, body->agent, &pose, sizeof pose) != PK_OK)
        engine_report(pk_world_get_error(core->world));
}

static void copy_pose(const Core *core, Body *body, GDExtensionObjectPtr node, bool always) {
    pk_pose pose;
    if (pk_agent_get_pose(core->world, body->agent, &pose, sizeof pose) != PK_OK) return;
    const bool moved = always || length_of(between(body->position, pose.position, 1)) > 0;
    body->position = pose.position;
    place(core, body, node, moved ? &pose.position : NULL, pose.facing);
}

static void write_body(const Core *core, Body *body, GDExtensionObjectPtr node, float dt) {
    pk_movement movement;
    if (body->paused || body->motion == BODY_SCRIPTED) return;
    if (body->motion == BODY_PLACED) {
        copy_pose(core, body, node, false);
    } else if (pk_agent_get_movement(core->world, body->agent, &movement, sizeof movement) != PK_OK) {
        return;
    } else if (movement.flags & PK_MOVEMENT_CONNECTION) {
        cross_link(core, body, node, &movement, dt);
    } else {
        place(core, body, node, NULL, movement.facing);
        slide(core, body, node, movement.velocity, dt);
    }
}

static void restore_body(const Core *core, Body *body, GDExtensionObjectPtr node, float dt) {
    (void)dt;
    copy_pose(core, body, node, true);
}

static void visit_bodies(Core *core, void (*visit)(const Core *, Body *, GDExtensionObjectPtr, float), float dt) {
    for (uint32_t i = 0; i < core->body_count; i++) {
        GDExtensionObjectPtr node = engine.object_get_instance_from_id(core->bodies[i].node);
        if (node) visit(core, &core->bodies[i], node, dt);
    }
}

/* (seconds) */
static pk_status step(Call *call) {
    const double dt = variant_to_float(arg(call, 0));
    visit_bodies(call->core, read_body, (float)dt);
    pk_status status = pk_world_step(call->world, dt);
    if (status == PK_OK) visit_bodies(call->core, write_body, (float)dt);
    return status;
}

/* Puts every node where its agent is, after a load. */
static pk_status restore_bodies(Call *call) {
    visit_bodies(call->core, restore_body, 0);
    return PK_OK;
}

/* (index, body) -> index. An index of -1 asks for a free one. The script has checked the node's class. */
static pk_status set_body(Call *call) {
    static const Member members[] = {MEMBER(Body, agent, ID),       MEMBER(Body, node, ID),
                                     MEMBER(Body, motion, INT),     MEMBER(Body, turns, BOOL),
                                     MEMBER(Body, falls, BOOL),     MEMBER(Body, paused, BOOL),
                                     MEMBER(Body, feet, FLOAT),     MEMBER(Body, facing, FLOAT),
                                     MEMBER(Body, position, POINT), {0}};
    Core *core = call->core;
    uint32_t index = arg_index(call, 0);
    if (index >= core->body_count)
        for (index = 0; index < core->body_count && core->bodies[index].node;) index++;
    if (index == core->body_capacity) {
        core->body_capacity = 2 * core->body_capacity + 16;
        Body *grown = realloc(core->bodies, core->body_capacity * sizeof *grown);
        if (!grown) abort();
        core->bodies = grown;
    }
    if (index == core->body_count) core->bodies[core->body_count++] = (Body){0};
    core->bodies[index].transform = (Transform){{0}}; /* so that the next step reads it afresh */
    to_record(call, arg(call, 1), members, &core->bodies[index]);
    call->result = variant_int(index);
    return PK_OK;
}

/* (index) */
static pk_status drop_body(Call *call) {
    if (arg_index(call, 0) < call->core->body_count) call->core->bodies[arg_index(call, 0)].node = 0;
    return PK_OK;
}

const Method body_methods[] = {
    {"step", step}, {"restore_bodies", restore_bodies}, {"set_body", set_body}, {"drop_body", drop_body}, {0}};

/* Records a run for its picture, and writes the file. */
#include "picture_record.h"

#include "image_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TRAIL_MAX_POINTS 1024
#define TRAIL_SPACING 0.15f
/* A PNG has this many pixels for each of the sheet's, to stay sharp on a dense screen. */
#define PNG_DENSITY 1.5

static char *copy_safely(const char *text) {
    Buffer copy = {0};
    buffer_add_safe(&copy, text ? text : "");
    return copy.text ? copy.text : allocate_or_exit(1, 1);
}

pk_status picture_create(pk_world *world, const char *path, const char *title, Picture **out, pk_error *error) {
    *out = NULL;
    if (!image_file_has_known_extension(path))
        return pk_error_set(error, PK_ERROR_ARGUMENT, "%s: a picture's name must end in .png or .svg", path);
    Picture *picture = *out = allocate_or_exit(1, sizeof *picture);
    picture->world = world;
    picture->storey = (Storey){.bottom = -INFINITY, .top = INFINITY};
    picture->path = copy_or_exit(path);
    const char *slash = title ? strrchr(title, '/') : NULL;
    picture->title = copy_safely(slash ? slash + 1 : title);
    return pk_world_enable_event(world, PK_EVENT_SOUND, true);
}

pk_status picture_set_storey(Picture *picture, uint32_t number, pk_error *error) {
    Storeys storeys = storeys_find(picture->world);
    if (number > storeys.count)
        return pk_error_set(error, PK_ERROR_ARGUMENT, "there is no storey %u: the level has %u, the highest at %.1f m",
                            number, storeys.count, storeys.floors[storeys.count - 1]);
    picture->storey = storey_at_index(&storeys, number - 1);
    picture->storey_count = storeys.count;
    return PK_OK;
}

void picture_destroy(Picture *picture) {
    if (!picture) return;
    for (uint32_t i = 0; i < picture->trail_count; i++) {
        free(picture->trails[i].name);
        free(picture->trails[i].team);
        free(picture->trails[i].points);
    }
    free(picture->trails);
    free(picture->agents);
    free(picture->ways.items);
    free(picture->path);
    free(picture->title);
    free(picture);
}

/* Appends the items of these layers that are on the picture's storey, and the floors under it. `agent` may be null. */
static pk_status picture_draw(const Picture *picture, pk_draw_layers layers, pk_agent_id agent, Drawing *drawing) {
    pk_world *world = picture->world;
    pk_draw_def def;
    pk_draw_def_init(&def, sizeof def);
    def.layers = layers;
    def.agent = agent;
    def.tolerance = 0.01f;
    uint32_t count = 0;
    pk_status status = pk_world_draw(world, &def, NULL, 0, sizeof(pk_draw_item), &count);
    if (status != PK_OK || !count) return status;
    drawing->items = resize_or_exit(drawing->items, (size_t)drawing->count + count, sizeof(pk_draw_item));
    status = pk_world_draw(world, &def, drawing->items + drawing->count, count, sizeof(pk_draw_item), NULL);
    if (status != PK_OK) return status;
    DrawList list = {drawing->items, drawing->count + count, drawing->count + count};
    storey_filter(&picture->storey, world, &list, drawing->count);
    *drawing = (Drawing){list.at, list.count};
    return status;
}

/* The first trail whose id is not below the agent's. */
static uint32_t trail_place(const Picture *picture, pk_agent_id agent) {
    uint32_t low = 0, high = picture->trail_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (picture->trails[middle].agent.bits < agent.bits)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Trail *find_trail(const Picture *picture, pk_agent_id agent) {
    uint32_t place = trail_place(picture, agent);
    return place < picture->trail_count && picture->trails[place].agent.bits == agent.bits ? &picture->trails[place]
                                                                                           : NULL;
}

static Trail *trail_of(Picture *picture, const pk_agent_info *agent) {
    uint32_t place = trail_place(picture, agent->id), count = picture->trail_count;
    if (place < count && picture->trails[place].agent.bits == agent->id.bits) return &picture->trails[place];
    if (!(count & (count - 1))) picture->trails = resize_or_exit(picture->trails, 2 * count + 1, sizeof(Trail));
    Trail *trail = &picture->trails[place];
    memmove(trail + 1, trail, (picture->trail_count++ - place) * sizeof *trail);
    *trail = (Trail){.agent = agent->id,
                     .name = copy_safely(agent->name),
                     .team = copy_safely(agent->team),
                     .position = agent->position,
                     .is_virtual = agent->is_virtual,
                     .spacing = TRAIL_SPACING};
    return trail;
}

static void trail_add(Trail *trail, pk_vec3 at, bool jumped) {
    if (trail->count == TRAIL_MAX_POINTS) {
        trail->count = TRAIL_MAX_POINTS / 2;
        trail->spacing *= 2;
        for (uint32_t i = 1; i < trail->count; i++) {
            bool jumped_before = trail->points[2 * i - 1].jumped;
            trail->points[i] = trail->points[2 * i];
            trail->points[i].jumped |= jumped_before;
        }
    }
    if (trail->count == trail->capacity) {
        trail->capacity = trail->capacity ? 2 * trail->capacity : 4;
        trail->points = resize_or_exit(trail->points, trail->capacity, sizeof *trail->points);
    }
    trail->points[trail->count++] = (TrailPoint){at.x, at.z, jumped};
}

static void trail_follow(Trail *trail, const pk_agent_info *agent, double elapsed) {
    pk_vec3 at = agent->position;
    float speed = fmaxf(agent->speed, hypotf(agent->velocity.x, agent->velocity.z));
    bool jumped = trail->away || hypotf(at.x - trail->position.x, at.z - trail->position.z) > 0.5 + 2 * speed * elapsed;
    if (jumped && trail->count) trail_add(trail, trail->position, false);
    const TrailPoint *last = trail->count ? &trail->points[trail->count - 1] : NULL;
    if (!last || jumped || hypotf(at.x - last->x, at.z - last->z) >= trail->spacing) trail_add(trail, at, jumped);
    trail->away = false;
    trail->position = at;
    trail->facing = agent->facing;
    trail->radius = agent->radius;
}

static void observe_agents(Picture *picture) {
    uint32_t count = 0;
    pk_world_get_agents(picture->world, picture->agents, picture->agent_capacity, sizeof(pk_agent_info), &count);
    if (count > picture->agent_capacity) {
        picture->agents = resize_or_exit(picture->agents, count, sizeof(pk_agent_info));
        picture->agent_capacity = count;
        pk_world_get_agents(picture->world, picture->agents, count, sizeof(pk_agent_info), &count);
    }
    double now = pk_world_get_time(picture->world);
    for (const pk_agent_info *agent = picture->agents; agent < picture->agents + count; agent++) {
        /* Those on other storeys get a trail too, so that a team has one colour in the pictures of every storey. */
        Trail *trail = trail_of(picture, agent);
        if (storey_holds(&picture->storey, agent->position))
            trail_follow(trail, agent, now - picture->observed_at);
        else
            trail->away = true;
    }
    picture->observed_at = now;
}

/* False if there is no room, or one like it is there already. */
static bool add_spot(Spot *spots, uint32_t *count, Spot spot) {
    for (Spot *old = spots; old < spots + *count; old++) {
        if (hypotf(old->position.x - spot.position.x, old->position.z - spot.position.z) > 0.75f) continue;
        old->range = fmaxf(old->range, spot.range);
        if (spot.awareness > old->awareness) old->awareness = spot.awareness;
        return false;
    }
    if (*count == PICTURE_MAX_SPOTS) return false;
    spots[(*count)++] = spot;
    return true;
}

static void observe_way(Picture *picture, pk_agent_id listener) {
    Drawing *ways = &picture->ways;
    uint32_t kept = ways->count;
    if (kept >= PICTURE_MAX_WAY_LINES || !pk_agent_exists(picture->world, listener)) return;
    picture_draw(picture, PK_DRAW_SOUNDS, listener, ways);
    for (uint32_t i = kept; i < ways->count; i++)
        if (ways->items[i].index == 1) ways->items[kept++] = ways->items[i];
    ways->count = kept;
}

void picture_observe(Picture *picture, const pk_event *events, uint32_t event_count) {
    observe_agents(picture);
    for (uint32_t i = 0; i < event_count; i++) {
        const pk_event *event = &events[i];
        if (!storey_holds(&picture->storey, event->position)) continue;
        if (event->kind == PK_EVENT_SOUND) {
            add_spot(picture->sounds, &picture->sound_count, (Spot){event->position, .range = (float)event->value});
        } else if (event->kind == PK_EVENT_AWARENESS && event->to > event->from) {
            add_spot(picture->beliefs, &picture->belief_count, (Spot){event->position, .awareness = event->to});
            if (event->detail == PK_SENSE_HEARING) observe_way(picture, event->agent);
        } else if (event->kind == PK_EVENT_GAME && !strcmp(event->name, "death")) {
            Trail *trail = find_trail(picture, event->agent);
            if (trail) trail->dead = true;
        }
    }
}

pk_status picture_write(Picture *picture, pk_error *error) {
    pk_level_info level;
    pk_level_get_info(pk_world_get_level(picture->world), &level, sizeof level);
    /* Bodies are painted from the trails, which also know the dead. A grid's floor is all that is not wall. */
    pk_draw_layers left_out = PK_DRAW_AGENTS | (level.columns && !level.triangle_count ? PK_DRAW_NAVMESH : 0);
    Drawing drawing = {0};
    pk_status status =
        picture_draw(picture, (PK_DRAW_STATIC | PK_DRAW_DYNAMIC) & ~left_out, (pk_agent_id){0}, &drawing);
    if (status == PK_OK) {
        Sheet sheet = picture_lay_out(picture, &drawing);
        ImageFile image;
        image_file_begin(&image, picture->path, sheet.width, sheet.height, PNG_DENSITY);
        picture_paint(picture, &drawing, &sheet, image.cairo);
        status = image_file_end(&image, error);
    } else {
        pk_error_set(error, status, "%s: %s", picture->path, pk_world_get_error(picture->world));
    }
    free(drawing.items);
    return status;
}

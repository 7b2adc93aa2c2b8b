/* What a picture remembers of a run, and the painting of it. */
#ifndef CLI_PICTURE_RECORD_H
#define CLI_PICTURE_RECORD_H

#include "picture.h"

#include "common/storeys.h"

#include <cairo.h>

typedef struct TrailPoint {
    float x, z;
    bool jumped; /* it was placed here, and did not walk */
} TrailPoint;

typedef struct Trail {
    pk_agent_id agent;
    char *name, *team;
    pk_vec3 position; /* the last known, as are the next two */
    float facing, radius;
    bool is_virtual, dead;
    bool away; /* it is on another storey; `position` is where it left this one */
    TrailPoint *points;
    uint32_t count, capacity;
    float spacing; /* between points; it doubles whenever they are thinned */
} Trail;

typedef struct Drawing {
    pk_draw_item *items;
    uint32_t count;
} Drawing;

typedef struct Spot {
    pk_vec3 position;
    float range;            /* of a sound */
    pk_awareness awareness; /* of a belief */
} Spot;

enum {
    PICTURE_MAX_SPOTS = 200,
    PICTURE_MAX_WAY_LINES = 2000
};

struct Picture {
    pk_world *world;
    char *path, *title;
    Storey storey;         /* the whole height of the level, unless one was chosen */
    uint32_t storey_count; /* zero unless one was chosen */
    Trail *trails;         /* sorted by id */
    uint32_t trail_count;
    pk_agent_info *agents;
    uint32_t agent_capacity;
    double observed_at;
    Spot sounds[PICTURE_MAX_SPOTS], beliefs[PICTURE_MAX_SPOTS];
    uint32_t sound_count, belief_count;
    Drawing ways; /* of the sounds that were heard */
};

/* The part of the level that is shown, and where. */
typedef struct Sheet {
    double left, top, right, bottom; /* metres */
    double scale;                    /* pixels a metre */
    double map_x, map_y;             /* the pixel of (left, top) */
    int width, height;
} Sheet;

Sheet picture_lay_out(const Picture *picture, const Drawing *drawing);
void picture_paint(const Picture *picture, const Drawing *drawing, const Sheet *sheet, cairo_t *cairo);

#endif

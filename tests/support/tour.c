#include "support/tour.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST = 24 /* records that are looked at in each list */
};

void requirement_failed(const char *condition, const char *detail, const char *file, int line) {
    fprintf(stderr, "%s:%d: required %s\n%s\n", file, line, condition, detail);
    abort();
}

static uint32_t listed(const pk_world *world, pk_status status, const uint32_t *count, int line) {
    if (status == PK_ERROR_MEMORY) return 0;
    if (status != PK_OK) requirement_failed("a list", pk_world_get_error(world), __FILE__, line);
    return *count < MOST ? *count : MOST;
}

/* Runs what follows for each record, `item`, of a call that lists things. */
#define EACH(type, item, call, ...)                                                                                    \
    type item##_list[MOST];                                                                                            \
    uint32_t item##_count = 0;                                                                                         \
    item##_count =                                                                                                     \
        listed(world, call(__VA_ARGS__, item##_list, MOST, sizeof(type), &item##_count), &item##_count, __LINE__);     \
    for (const type *(item) = item##_list; (item) < item##_list + item##_count; (item)++)

/* Reading it to its end lets a sanitizer judge the pointer. */
static bool is_text(const char *text) {
    return text && strlen(text) < 1u << 26;
}

static bool is_finite(pk_vec3 v) {
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

void tour_event(const pk_event *event) {
    REQUIRE(is_text(event->name) && is_text(event->text));
}

static void tour_senses(const pk_world *world, pk_agent_id agent, pk_agent_id other) {
    EACH(pk_link, link, pk_agent_get_links, world, agent) {
        REQUIRE(is_text(link->sensor) && is_text(link->tag));
        REQUIRE(link->awareness <= PK_AWARENESS_HIGH && link->sense <= PK_SENSE_DAMAGE);
    }
    pk_link threat;
    REQUIRE(pk_agent_get_threat(world, agent, &threat, sizeof threat) == PK_OK);
    EACH(pk_sensor_info, sensor, pk_agent_get_sensors, world, agent) {
        REQUIRE(is_text(sensor->name) && is_text(sensor->handler) && sensor->link_count <= sensor->max_links);
        EACH(pk_cone_def, cone, pk_sensor_get_cones, world, agent, sensor->name) {
            REQUIRE(cone->awareness <= PK_AWARENESS_HIGH && cone->fov <= 360);
        }
        EACH(pk_signal_info, signal, pk_agent_get_signals, world, other) {
            REQUIRE(is_text(signal->tag) && is_text(signal->team));
            pk_explanation why;
            if (pk_sensor_explain(world, agent, sensor->name, signal->id, &why, sizeof why) == PK_OK)
                REQUIRE(pk_reason_text(why.reason));
        }
    }
}

static void tour_brain(const pk_world *world, pk_agent_id agent) {
    pk_brain_info brain;
    REQUIRE(pk_agent_get_brain(world, agent, &brain, sizeof brain) == PK_OK);
    REQUIRE(brain.mode <= PK_BRAIN_STOPPED && is_text(brain.name) && is_text(brain.action));
    EACH(pk_node_state, node, pk_agent_get_node_states, world, agent) REQUIRE(node->activity <= PK_NODE_COOLING);
    EACH(pk_frame_info, frame, pk_agent_get_frames, world, agent) {
        REQUIRE(is_text(frame->name) && is_text(frame->label));
    }
    EACH(pk_score, score, pk_agent_get_scores, world, agent) {
        REQUIRE(is_text(score->set) && is_text(score->action));
        REQUIRE(score->weakest < (int32_t)score->consideration_count);
        EACH(pk_consideration_info, part, pk_agent_get_considerations, world, agent, (uint32_t)(score - score_list)) {
            REQUIRE(is_text(part->name) && is_text(part->expression));
        }
    }
    EACH(pk_value_info, entry, pk_agent_get_values, world, agent) {
        REQUIRE(is_text(entry->board) && is_text(entry->key) && pk_type_text(entry->value.type));
    }
}

static void tour_places(const pk_world *world, pk_agent_id agent) {
    for (pk_place_use use = PK_PLACE_CLAIM; use <= PK_PLACE_FIND; use++) {
        pk_place_info place;
        REQUIRE(pk_agent_get_place(world, agent, use, &place, sizeof place) == PK_OK);
        REQUIRE(place.status <= PK_PLACE_RELEASED && is_text(place.query) && is_finite(place.position));
        EACH(pk_place_point, point, pk_agent_get_place_points, world, agent, use) {
            REQUIRE(is_text(point->reason) && is_finite(point->position));
        }
    }
    EACH(pk_search_point, spot, pk_agent_get_search_points, world, agent) REQUIRE(spot->mark <= PK_SEARCH_OWN_GOAL);
}

static void tour_squads(const pk_world *world) {
    EACH(pk_squad_info, squad, pk_world_get_squads, world) {
        REQUIRE(is_text(squad->name) && is_text(squad->formation) && squad->order <= PK_SQUAD_TRACK);
        REQUIRE(!squad->leader.bits || pk_agent_exists(world, squad->leader));
        EACH(pk_member_info, member, pk_squad_get_members, world, squad->id) {
            pk_agent_info info;
            REQUIRE(pk_agent_get_info(world, member->agent, &info, sizeof info) == PK_OK);
            REQUIRE(info.squad.bits == squad->id.bits && member->fit <= PK_SLOT_CROWDED);
        }
        EACH(pk_duty_info, duty, pk_squad_get_duties, world, squad->id) REQUIRE(is_text(duty->duty));
    }
    EACH(pk_claim_info, claim, pk_world_get_claims, world) REQUIRE(is_text(claim->query));
}

void tour_world(pk_world *world) {
    pk_agent_id previous = {0};
    EACH(pk_agent_info, agent, pk_world_get_agents, world) {
        REQUIRE(pk_agent_exists(world, agent->id));
        REQUIRE(is_text(agent->name) && is_text(agent->type) && is_text(agent->team));
        REQUIRE(is_finite(agent->position) && is_finite(agent->velocity) && isfinite(agent->facing));
        REQUIRE(!agent->squad.bits || pk_squad_exists(world, agent->squad));
        tour_senses(world, agent->id, previous);
        tour_brain(world, agent->id);
        tour_places(world, agent->id);
        EACH(pk_vec3, corner, pk_agent_get_path, world, agent->id) REQUIRE(is_finite(*corner));
        previous = agent->id;
    }
    EACH(pk_movement, movement, pk_world_get_movements, world) REQUIRE(movement->status <= PK_MOVE_DRIVEN);
    EACH(pk_tree_info, tree, pk_world_get_trees, world) {
        EACH(pk_node_info, node, pk_tree_get_nodes, world, (uint32_t)(tree - tree_list)) {
            REQUIRE(is_text(node->kind) && is_text(node->label) && node->parent < node - node_list);
        }
    }
    tour_squads(world);
    pk_draw_def drawing;
    pk_draw_def_init(&drawing, sizeof drawing);
    drawing.tolerance = 2;
    EACH(pk_draw_item, item, pk_world_draw, world, &drawing) REQUIRE(is_text(item->text));
}

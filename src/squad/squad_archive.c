/* Squads in a save. */
#include "data/boards.h"
#include "squad/duties.h"

static const pk_field squad_life_fields[] = {PK_FIELD(Squad, generation, UINT32), PK_FIELD(Squad, alive, UINT32)};
static const pk_table squad_life_table = PK_TABLE(Squad, squad_life_fields);

static const pk_field squad_fields[] = {
    PK_FIELD(Squad, name, NAME),        PK_FIELD(Squad, formation, NAME),      PK_FIELD(Squad, team, NAME),
    PK_FIELD(Squad, count, UINT32),     PK_FIELD(Squad, leader, AGENT),        PK_FIELD(Squad, fire_until, INT64),
    PK_FIELD(Squad, fire_at, POSITION), PK_FIELD(Squad, patrol_count, UINT32),
};
static const pk_table squad_table = PK_TABLE(Squad, squad_fields);

static const pk_field squad_order_fields[] = {
    PK_FIELD(SquadOrder, kind, UINT32),   PK_FIELD(SquadOrder, next, UINT32),    PK_FIELD(SquadOrder, target, AGENT),
    PK_FIELD(SquadOrder, goal, POSITION), PK_FIELD(SquadOrder, distance, FLOAT),
};
static const pk_table squad_order_table = PK_TABLE(SquadOrder, squad_order_fields);

static const pk_field intent_fields[] = {PK_FIELD(Intent, given, UINT32), PK_FIELD(Intent, destination, POSITION),
                                         PK_FIELD(Intent, velocity, POSITION), PK_FIELD(Intent, heading, FLOAT)};
static const pk_table intent_table = PK_TABLE(Intent, intent_fields);

static const pk_field course_fields[] = {
    PK_FIELD(Course, anchor, POSITION),
    PK_FIELD(Course, destination, POSITION),
    PK_FIELD(Course, heading, FLOAT),
    PK_FIELD(Course, wanted_heading, FLOAT),
    PK_FIELD(Course, lead, FLOAT),
    PK_FIELD(Course, speed, FLOAT),
    PK_FIELD(Course, moving, BOOL),
    PK_FIELD(Course, has_goal, BOOL),
    PK_FIELD(Course, unchecked, BOOL),
    PK_FIELD(Course, seen_facing, FLOAT),
    PK_FIELD(Course, seen_position, POSITION),
    PK_FIELD(Course, seen_velocity, POSITION),
    PK_FIELD(Course, seen_at, INT64),
    PK_FIELD(Course, told_destination, POSITION),
    PK_FIELD(Course, told_heading, FLOAT),
    PK_FIELD(Course, told_moving, BOOL),
    PK_FIELD(Course, told_order, UINT8),
};
static const pk_table course_table = PK_TABLE(Course, course_fields);

static const pk_field layout_fields[] = {
    PK_FIELD_ARRAY(Layout, way, POSITION),    PK_FIELD(Layout, heading, FLOAT),  PK_FIELD(Layout, anchor, POSITION),
    PK_FIELD(Layout, matched_heading, FLOAT), PK_FIELD(Layout, begun_at, INT64), PK_FIELD(Layout, moving, BOOL),
    PK_FIELD(Layout, unchecked, BOOL),        PK_FIELD(Layout, rounds, UINT8),   PK_FIELD(Layout, stale, UINT8),
};
static const pk_table layout_table = PK_TABLE(Layout, layout_fields);

static const pk_field layout_progress_fields[] = {
    PK_FIELD(LayoutProgress, stage, UINT32),        PK_FIELD(LayoutProgress, next, UINT32),
    PK_FIELD(LayoutProgress, taken_count, UINT32),  PK_FIELD(LayoutProgress, far_failures, UINT32),
    PK_FIELD(LayoutProgress, file_end, POSITION),   PK_FIELD(LayoutProgress, file_corner, UINT32),
    PK_FIELD(LayoutProgress, file_strides, UINT32), PK_FIELD(LayoutProgress, source, UINT32),
};
static const pk_table layout_progress_table = PK_TABLE(LayoutProgress, layout_progress_fields);

static const pk_field placement_fields[] = {
    PK_FIELD(Placement, position, POSITION), PK_FIELD(Placement, filed_until, INT64), PK_FIELD(Placement, fit, UINT32),
    PK_FIELD(Placement, slot, UINT32),       PK_FIELD(Placement, depth, FLOAT),       PK_FIELD(Placement, barred, BOOL),
    PK_FIELD(Placement, open, BOOL),
};
static const pk_table placement_table = PK_TABLE(Placement, placement_fields);

static const pk_field member_fields[] = {
    PK_FIELD(Member, agent, AGENT),           PK_FIELD(Member, slot, UINT32),
    PK_FIELD(Member, wants_slot, BOOL),       PK_FIELD(Member, following, BOOL),
    PK_FIELD(Member, stalled, BOOL),          PK_FIELD(Member, stuck, BOOL),
    PK_FIELD(Member, serving, UINT8),         PK_FIELD(Member, mark, POSITION),
    PK_FIELD(Member, marked_at, INT64),       PK_FIELD(Member, least_lag, FLOAT),
    PK_FIELD(Member, retry_at, INT64),        PK_FIELD(Member, aside_until, INT64),
    PK_FIELD(Member, ward_count, UINT32),     PK_FIELD_ARRAY(Member, duty, NAME),
    PK_FIELD_ARRAY(Member, need, FLOAT),      PK_FIELD_ARRAY(Member, ward, AGENT),
    PK_FIELD_ARRAY(Member, served_at, INT64), PK_FIELD(Member, declined_until, INT64),
};
static const pk_table member_table = PK_TABLE(Member, member_fields);

static const pk_field slot_fields[] = {PK_FIELD(Slot, filed_until, INT64), PK_FIELD(Slot, position, POSITION),
                                       PK_FIELD(Slot, fit, UINT32), PK_FIELD(Slot, refuge, POSITION),
                                       PK_FIELD(Slot, barred, BOOL)};
static const pk_table slot_table = PK_TABLE(Slot, slot_fields);

static bool make_room_for_loaded(pk_world *world, Archive *archive, Squad *squad) {
    uint32_t points = squad->patrol_count;
    if (!pki_archive_check(archive, squad->count <= PK_MAX_SQUAD_SIZE + 1 && points <= PK_MAX_PATROL_POINTS,
                           "a squad's size"))
        return false;
    if (pki_squad_reserve(world, squad, squad->count) && pki_squad_set_patrol(world, squad, NULL, points)) return true;
    pki_archive_fail_memory(archive);
    return false;
}

static void archive_whole_list(Archive *archive, const char *name, const pk_table *table, void *records,
                               uint32_t count) {
    uint32_t found = count;
    if (count) pki_archive_list(archive, name, table, records, &found, count);
    pki_archive_check(archive, found == count, "a squad's lists");
}

/* Every member is alive, knows its squad, and has a slot of its own, but for one leader. Also sets their places. */
static bool ranks_are_sound(pk_world *world, const Squad *squad) {
    bool held[PK_MAX_SQUAD_SIZE + 1] = {0};
    const Member *members = pki_squad_members(world, squad);
    for (uint32_t i = 0; i < squad->count; i++) {
        uint32_t agent = pki_agent_index(world, members[i].agent), slot = members[i].slot + 1;
        if (pki_squad_of(world, agent) != squad || slot >= squad->count || held[slot]) return false;
        if (!slot != (members[i].agent.bits == squad->leader.bits) || members[i].ward_count > PK_MAX_WARDS)
            return false;
        if (slot && pki_squad_slots(world, squad)[slot - 1].fit > PK_SLOT_CROWDED) return false;
        held[slot] = true;
        world->squads->places.at[agent] = i;
    }
    for (uint32_t i = 0; i < squad->count; i++) {
        if (world->squads->places.at[pki_member_agent(&members[i])] != i) return false;
        for (uint32_t k = 0; k < members[i].ward_count; k++)
            if (pki_squad_of(world, pki_agent_index(world, members[i].ward[k])) != squad) return false;
    }
    return squad->count || !squad->leader.bits;
}

/* Each slot has one placement, and they are out of order only while the file and the spares are placed. */
static bool placements_are_sound(const pk_world *world, const Squad *squad) {
    bool held[PK_MAX_SQUAD_SIZE] = {0};
    LayoutStage stage = squad->layout.progress.stage;
    for (uint32_t i = 0; i < pki_unfinished_count(squad); i++) {
        const Placement *placement = &pki_unfinished_placements(world, squad)[i];
        if (placement->slot >= pki_squad_slot_count(squad) || held[placement->slot]) return false;
        if (placement->slot != i && stage != LAYOUT_FILE && stage != LAYOUT_SPARES) return false;
        if (placement->fit > PK_SLOT_CROWDED && (placement->fit != SLOT_UNPLACED || stage == LAYOUT_PLACED))
            return false;
        held[placement->slot] = true;
    }
    return true;
}

static void archive_unfinished_layout(pk_world *world, Archive *archive, Squad *squad) {
    LayoutProgress *progress = &squad->layout.progress;
    bool loading = pki_archive_loading(archive);
    if ((!loading && !progress->stage) || !pki_archive_record(archive, "progress", &layout_progress_table, progress))
        return;
    uint32_t count = pki_squad_slot_count(squad);
    if (!pki_archive_check(archive,
                           progress->stage >= LAYOUT_FORMATION && progress->stage <= LAYOUT_PLACED &&
                               squad->layout.rounds && count > SQUAD_SLOTS_AT_ONCE && progress->next <= count &&
                               progress->taken_count <= 2 * count,
                           "a squad's layout"))
        return;
    archive_whole_list(archive, "placements", &placement_table, pki_unfinished_placements(world, squad),
                       pki_unfinished_count(squad));
    archive_whole_list(archive, "taken", &pki_position_table, pki_unfinished_points(world, squad),
                       progress->taken_count);
    if (loading) pki_archive_check(archive, placements_are_sound(world, squad), "a squad's layout");
}

static bool order_is_sound(const Squad *squad) {
    const SquadOrder *order = &squad->order;
    const float lengths[] = {order->distance, squad->course.lead, squad->course.speed};
    for (uint32_t i = 0; i < PK_COUNT(lengths); i++)
        if (!(lengths[i] >= 0 && lengths[i] <= 16.0f * PK_MAX_COORDINATE)) return false;
    return order->kind <= PK_SQUAD_TRACK && (order->kind != PK_SQUAD_PATROL || order->next < squad->patrol_count);
}

static void fit_squad_to_assets(pk_world *world, Archive *archive, Squad *squad) {
    if (!pki_formation_find(world->defs, squad->formation)) {
        pki_archive_report(archive, pki_agent_index(world, squad->leader), pki_text(world, squad->formation),
                           "the formation is gone");
        squad->formation = 0;
        pki_squad_outdate_layout(squad, STALE_SHAPE);
    }
    for (uint32_t i = 0; i < squad->count; i++) {
        Member *member = &pki_squad_members(world, squad)[i];
        for (uint32_t k = member->ward_count; k--;) {
            if (pki_duty_index(world->defs, member->duty[k]) != PKI_NONE) continue;
            pki_archive_report(archive, pki_member_agent(member), pki_text(world, member->duty[k]), "the duty is gone");
            pki_ward_remove(member, k);
        }
    }
}

static void archive_squad(pk_world *world, Archive *archive, Squad *squad) {
    bool loading = pki_archive_loading(archive);
    pki_archive_record(archive, "squad", &squad_table, squad);
    if (loading && !make_room_for_loaded(world, archive, squad)) return;
    pki_archive_record(archive, "order", &squad_order_table, &squad->order);
    pki_archive_record(archive, "intent", &intent_table, &squad->intent);
    pki_archive_record(archive, "course", &course_table, &squad->course);
    pki_archive_record(archive, "layout", &layout_table, &squad->layout);
    pki_archive_list(archive, "trail", &pki_position_table, squad->trail, &squad->trail_count, SQUAD_TRAIL_POINTS);
    archive_whole_list(archive, "members", &member_table, pki_squad_members(world, squad), squad->count);
    archive_whole_list(archive, "slots", &slot_table, pki_squad_slots(world, squad), pki_squad_slot_count(squad));
    archive_whole_list(archive, "patrol", &pki_position_table, pki_squad_patrol_points(world, squad),
                       squad->patrol_count);
    archive_unfinished_layout(world, archive, squad);
    pki_cache_archive(world, archive, &squad->answers);
    if (!loading || pki_archive_failed(archive)) return;
    if (pki_archive_check(archive, ranks_are_sound(world, squad), "a squad's members") &&
        pki_archive_check(archive, order_is_sound(squad), "a squad's order"))
        fit_squad_to_assets(world, archive, squad);
}

void pki_squads_archive(pk_world *world, Archive *archive) {
    static const pk_field census_fields[] = {PK_FIELD(struct SquadCensus, next_layout, UINT32)};
    static const pk_table census_table = PK_TABLE(struct SquadCensus, census_fields);
    Squads *squads = world->squads;
    if (!pki_archive_record(archive, "census", &census_table, &squads->census)) squads->census.next_layout = 0;
    pki_archive_array(archive, "lives", &squad_life_table, &squads->all.raw);
    uint32_t listed = 0, enlisted = 0;
    for (uint32_t i = 0; i < squads->all.count && !pki_archive_failed(archive); i++) {
        if (!squads->all.at[i].alive) continue;
        if (!pki_archive_check(archive, pki_archive_enter(archive, "squad"), "a squad")) return;
        archive_squad(world, archive, &squads->all.at[i]);
        pki_archive_leave(archive);
        listed += squads->all.at[i].count;
    }
    squads->archive_claims(world, archive);
    if (!pki_archive_loading(archive)) return;
    squads->census.first_free = 0;
    for (uint32_t i = 0; i < world->agents.count; i++) enlisted += world->agents.at[i].squad.bits != 0;
    pki_archive_check(archive, listed == enlisted && squads->all.count <= pki_boards_squad_count(world),
                      "the list of squads");
}

/* Compiling duties, and assigning helpers to wards at each step. */
#include "squad/duties.h"

/* For this long after a helper has let its ward go to another, other helpers are asked first. */
#define DECLINE_TIME (3 * TIME_SECOND)

enum {
    MOST_UNRANKED_HELPERS = 24
};

typedef struct DutySource {
    pk_item helpers, wards, except, need, able, priority;
    float range, patience, margin;
} DutySource;

static const pk_key duty_keys[] = {
    PK_KEY(DutySource, helpers, ANY, NULL, "The types that help, and those based on them. Absent: everyone."),
    PK_KEY(DutySource, wards, ANY, NULL, "The types that may be helped. Absent: everyone. Nobody helps itself."),
    PK_KEY(DutySource, except, ANY, NULL, "Types that are never helped."),
    PK_KEY(DutySource, need, EXPRESSION, NULL,
           "How much `ward` needs help from `self`, its helper or the one who would go. Zero or absent is no need.",
           .flags = PK_KEY_REQUIRED),
    PK_KEY(DutySource, able, EXPRESSION, NULL, "Whether `self` can help `ward` now."),
    PK_KEY(DutySource, priority, EXPRESSION, NULL,
           "Ranks the wards in need, highest first, and lets one take a busy helper. Absent: only the leader can."),
    PK_KEY(DutySource, margin, FLOAT, "0.1", "How much higher a ward's `priority` must be to take another's helper.",
           .max = 1e9),
    PK_KEY(DutySource, range, FLOAT, "1000000", "No helper is sent from further away than this.",
           .max = PK_MAX_COORDINATE, .flags = PK_KEY_ABOVE_MIN),
    PK_KEY(DutySource, patience, FLOAT, "0.5",
           "Seconds for which a helper may do something else before another is offered its ward.",
           .max = PK_MAX_SECONDS),
};
const pk_schema pki_duty_schema = PK_SCHEMA("duty", duty_keys);

static bool type_is_based_on(const Compiler *compiler, pk_name type, const char *name) {
    pk_item types = pki_compile_section(compiler, "types");
    const char *text = pki_text(compiler->world, type);
    for (uint32_t depth = 0; text && depth < compiler->defs->type_count; depth++) {
        if (!strcmp(text, name)) return true;
        pk_item item = pk_item_find(compiler->assets, types, text);
        text = pk_item_get_text(compiler->assets, pk_item_get(compiler->assets, item, "base"));
    }
    return false;
}

/* `names` is one type or a list of them. */
static void give_role_to_types(Compiler *compiler, const char *key_name, pk_item names, uint8_t *roles, uint8_t role,
                               bool on) {
    const pk_key key = {.name = key_name, .kind = PK_KEY_NAME, .words = "types"};
    bool list = pk_item_get_kind(compiler->assets, names) == PK_ITEM_LIST;
    uint32_t count = list ? pk_item_count(compiler->assets, names) : names != 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *name;
        if (!pk_item_read_key(compiler->assets, list ? pk_item_at(compiler->assets, names, i) : names, &key, &name))
            continue;
        for (uint32_t type = 1; type < compiler->defs->type_count; type++)
            if (type_is_based_on(compiler, compiler->defs->types[type].name, name))
                roles[type] = (uint8_t)(on ? roles[type] | role : roles[type] & ~role);
    }
}

static void compile_duty(Compiler *compiler, pk_item item, Duty *duty) {
    DutySource source = {0};
    pk_item_read(compiler->assets, item, &pki_duty_schema, &source, NULL, 0);
    uint8_t *roles = ARENA_NEW(compiler->arena, uint8_t, compiler->defs->type_count);
    if (!roles) return;
    memset(roles, (source.helpers ? 0 : ROLE_HELPER) | (source.wards ? 0 : ROLE_WARD), compiler->defs->type_count);
    give_role_to_types(compiler, "helpers", source.helpers, roles, ROLE_HELPER, true);
    give_role_to_types(compiler, "wards", source.wards, roles, ROLE_WARD, true);
    give_role_to_types(compiler, "except", source.except, roles, ROLE_WARD, false);
    duty->roles = roles;
    duty->range = source.range;
    duty->margin = source.margin;
    duty->patience = pki_time(source.patience);

    Scope scope = {.target = PK_TYPE_AGENT};
    Binding ward = {"ward", pki_expr_compile_text(compiler, "target", item, PK_TYPE_AGENT, &scope)};
    if (!ward.expr) return;
    scope.bindings = &ward;
    scope.binding_count = 1;
    if (source.need) duty->need = pki_expr_compile(compiler, source.need, PK_TYPE_NUMBER, &scope);
    if (source.able) duty->able = pki_expr_compile(compiler, source.able, PK_TYPE_BOOL, &scope);
    if (source.priority) duty->priority = pki_expr_compile(compiler, source.priority, PK_TYPE_NUMBER, &scope);
}

void pki_duties_compile(Compiler *compiler) {
    pk_assets *assets = compiler->assets;
    pk_item section = pki_compile_section(compiler, "duties");
    uint32_t count = pk_item_count(assets, section);
    if (count > PK_MAX_DUTIES) {
        pk_assets_report(assets, pk_item_key_at(assets, section, PK_MAX_DUTIES), "there can be at most %d duties",
                         PK_MAX_DUTIES);
        return;
    }
    Duty *duties = ARENA_NEW(compiler->arena, Duty, count);
    if (!duties) return;
    for (uint32_t i = 0; i < count; i++) {
        duties[i].name = pki_compile_name(compiler, pk_item_get_text(assets, pk_item_key_at(assets, section, i)));
        compile_duty(compiler, pk_item_at(assets, section, i), &duties[i]);
    }
    compiler->defs->squads->duties = duties;
    compiler->defs->squads->duty_count = count;
}

uint32_t pki_duty_index(const Definitions *defs, pk_name name) {
    for (uint32_t i = 0; i < defs->squads->duty_count; i++)
        if (defs->squads->duties[i].name == name) return i;
    return PKI_NONE;
}

uint32_t pki_ward_index(const Member *member, pk_name duty) {
    for (uint32_t i = 0; i < member->ward_count; i++)
        if (member->duty[i] == duty) return i;
    return PKI_NONE;
}

static void copy_ward(Member *helper, uint32_t to, uint32_t from) {
    helper->duty[to] = helper->duty[from];
    helper->need[to] = helper->need[from];
    helper->ward[to] = helper->ward[from];
    helper->served_at[to] = helper->served_at[from];
}

void pki_ward_remove(Member *helper, uint32_t index) {
    uint32_t last = --helper->ward_count;
    for (uint32_t i = index; i < last; i++) copy_ward(helper, i, i + 1);
    helper->duty[last] = 0;
    helper->need[last] = 0;
    helper->ward[last] = (pk_agent_id){0};
    helper->served_at[last] = 0;
    helper->serving = 0;
}

static void announce_duty(pk_world *world, const Member *helper, pk_name duty, pk_agent_id ward) {
    pk_event event = {.kind = PK_EVENT_DUTY, .agent = helper->agent, .target = ward, .name = pki_text(world, duty)};
    pki_emit(pki_main_job(world), &event);
}

void pki_duties_forget(pk_world *world, const Squad *squad, Member *member) {
    Member *members = pki_squad_members(world, squad);
    for (Member *helper = members; helper < members + squad->count; helper++)
        for (uint32_t i = helper->ward_count; i--;) {
            if (helper != member && helper->ward[i].bits != member->agent.bits) continue;
            announce_duty(world, helper, helper->duty[i], (pk_agent_id){0});
            pki_ward_remove(helper, i);
        }
}

/* How readily a helper goes to a ward: the lowest goes first. */
typedef enum Readiness {
    READY_FREE,
    READY_LATELY_DECLINED,
    READY_NEGLECTING, /* it has a ward, but does something else */
    READY_BUSY,
    READY_NEVER
} Readiness;

typedef struct Helper {
    Member *member;
    Vec3 position;
    uint32_t ward; /* among the Members, or PKI_NONE */
    float need, priority;
    Readiness readiness;
} Helper;

/* A ward that needs a helper. */
typedef struct HelpRequest {
    uint32_t ward;
    float priority;
    bool leader;
} HelpRequest;

/* A helper in a list that is sorted by readiness, and then along one axis. */
typedef struct RankedHelper {
    Readiness readiness;
    float along;
    uint32_t index;
} RankedHelper;

/* One duty of one squad, while it is shared out. */
typedef struct DutyAssignment {
    pk_world *world;
    const Duty *duty;
    Context context;
    Member *members;
    Helper *helpers;
    uint32_t *helper_of; /* by Member: an index among `helpers`, or PKI_NONE */
    uint32_t helper_count;
    RankedHelper *ranks; /* with as much room again, for sorting */
    bool ranked_along_x;
    float lowest_priority; /* among the wards that are being served */
} DutyAssignment;

static bool has_role(const DutyAssignment *assignment, const Member *member, uint8_t role) {
    const Agent *body = pki_member_body(assignment->world, member);
    return assignment->duty->roles[body->type] & role && !(body->flags & (AGENT_VIRTUAL | AGENT_LEAVING));
}

static Context *pair_context(DutyAssignment *assignment, const Helper *helper, uint32_t ward) {
    pki_context_bind(&assignment->context, pki_member_agent(helper->member));
    assignment->context.target = (pk_value){.type = PK_TYPE_AGENT, .id = assignment->members[ward].agent.bits};
    return &assignment->context;
}

static bool is_able(DutyAssignment *assignment, const Helper *helper, uint32_t ward) {
    return !assignment->duty->able || pki_expr_holds(assignment->duty->able, pair_context(assignment, helper, ward));
}

static float need_of(DutyAssignment *assignment, const Helper *helper, uint32_t ward) {
    double need;
    if (!pki_expr_number(assignment->duty->need, pair_context(assignment, helper, ward), &need) || !(need > 0))
        return 0;
    return need < 1e30 ? (float)need : 1e30f;
}

/* Without a `priority`, the leader ranks above any need. */
static float priority_of(DutyAssignment *assignment, const Helper *helper, uint32_t ward, float need) {
    double priority;
    if (!assignment->duty->priority) return assignment->members[ward].slot == PKI_NONE ? INFINITY : need;
    bool present = pki_expr_number(assignment->duty->priority, pair_context(assignment, helper, ward), &priority);
    return present && fabs(priority) < 1e30 ? (float)priority : 0;
}

/* The least ready helper that a ward with none may be given. */
static Readiness least_readiness(const DutyAssignment *assignment, uint32_t ward) {
    return assignment->duty->priority || assignment->members[ward].slot == PKI_NONE ? READY_BUSY : READY_NEGLECTING;
}

static bool would_leave_ward(DutyAssignment *assignment, const Helper *helper, uint32_t ward) {
    return helper->readiness != READY_BUSY || !assignment->duty->priority ||
           priority_of(assignment, helper, ward, 0) > helper->priority + assignment->duty->margin;
}

/* Lists a helper, with the ward that it has if that still needs it. */
static void enrol_helper(DutyAssignment *assignment, Member *member) {
    const pk_world *world = assignment->world;
    uint32_t index = pki_ward_index(member, assignment->duty->name);
    bool willing = has_role(assignment, member, ROLE_HELPER);
    if (index == PKI_NONE && (!willing || member->ward_count == PK_MAX_WARDS)) return;
    Helper *helper = &assignment->helpers[assignment->helper_count++];
    Readiness unengaged = member->declined_until > world->clock.now ? READY_LATELY_DECLINED : READY_FREE;
    *helper =
        (Helper){member, pki_member_body(world, member)->position, PKI_NONE, 0, 0, willing ? unengaged : READY_NEVER};
    if (index == PKI_NONE || !willing) return;

    uint32_t ward = world->squads->places.at[pki_id_index(member->ward[index].bits)];
    if (!has_role(assignment, &assignment->members[ward], ROLE_WARD) || !is_able(assignment, helper, ward)) return;
    helper->need = need_of(assignment, helper, ward);
    if (!(helper->need > 0)) return;
    bool neglects =
        !(member->serving >> index & 1) && world->clock.now - member->served_at[index] > assignment->duty->patience;
    helper->ward = ward;
    helper->priority = priority_of(assignment, helper, ward, helper->need);
    assignment->lowest_priority = pki_min(assignment->lowest_priority, helper->priority);
    helper->readiness = neglects ? READY_NEGLECTING : READY_BUSY;
    assignment->helper_of[ward] = assignment->helper_count - 1;
}

/* The readiest helper that could go, and of those the nearest. */
static Helper *choose_helper(DutyAssignment *assignment, uint32_t ward) {
    const Member *member = &assignment->members[ward];
    Vec3 position = pki_member_body(assignment->world, member)->position;
    bool leader = member->slot == PKI_NONE, neglected = assignment->helper_of[ward] != PKI_NONE;
    Readiness worst = neglected && !leader ? READY_FREE : least_readiness(assignment, ward);
    Helper *best = NULL;
    float nearest = 0;
    for (Helper *helper = assignment->helpers; helper < assignment->helpers + assignment->helper_count; helper++) {
        if (helper->readiness > (best ? best->readiness : worst) || helper->member == member) continue;
        /* A ward whose helper neglects it is not handed to another that has lately neglected one too. */
        if (neglected && helper->readiness != READY_FREE && helper->readiness != READY_BUSY) continue;
        if (neglected && helper->member->declined_until > assignment->world->clock.now) continue;
        Vec3 way = v3_sub(position, helper->position);
        float squared = v3_dot(way, way);
        if (best && helper->readiness == best->readiness && squared >= nearest) continue;
        if (squared > assignment->duty->range * assignment->duty->range || !is_able(assignment, helper, ward)) continue;
        if (!would_leave_ward(assignment, helper, ward)) continue;
        best = helper;
        nearest = squared;
    }
    return best;
}

static bool ranks_before(const void *a, const void *b) {
    const RankedHelper *one = a, *other = b;
    return one->readiness != other->readiness ? one->readiness < other->readiness : one->along < other->along;
}

static void rank_helpers(DutyAssignment *assignment) {
    Vec2 low = v3_plan(assignment->helpers[0].position), high = low;
    for (const Helper *helper = assignment->helpers; helper < assignment->helpers + assignment->helper_count;
         helper++) {
        low = (Vec2){pki_min(low.x, helper->position.x), pki_min(low.z, helper->position.z)};
        high = (Vec2){pki_max(high.x, helper->position.x), pki_max(high.z, helper->position.z)};
    }
    assignment->ranked_along_x = high.x - low.x > high.z - low.z;
    for (uint32_t i = 0; i < assignment->helper_count; i++) {
        const Helper *helper = &assignment->helpers[i];
        assignment->ranks[i] =
            (RankedHelper){helper->readiness, assignment->ranked_along_x ? helper->position.x : helper->position.z, i};
    }
    pki_sort(assignment->ranks, assignment->ranks + assignment->helper_count, assignment->helper_count,
             sizeof *assignment->ranks, ranks_before);
}

/* The nearest helper of one readiness that could go, sought outwards from the ward's place in the ranks. */
static Helper *nearest_ranked_helper(DutyAssignment *assignment, uint32_t ward, Readiness readiness) {
    const Member *member = &assignment->members[ward];
    Vec3 position = pki_member_body(assignment->world, member)->position;
    RankedHelper place = {readiness, assignment->ranked_along_x ? position.x : position.z};
    uint32_t after = 0;
    for (uint32_t end = assignment->helper_count; after < end;) {
        uint32_t middle = (after + end) / 2;
        if (ranks_before(&assignment->ranks[middle], &place))
            after = middle + 1;
        else
            end = middle;
    }
    Helper *best = NULL;
    float nearest = assignment->duty->range * assignment->duty->range;
    /* An index that runs below zero wraps, and so is past the end too. */
    for (uint32_t next[] = {after - 1, after}, side = 0;
         next[0] < assignment->helper_count || next[1] < assignment->helper_count; side ^= 1) {
        if (next[side] >= assignment->helper_count) continue;
        const RankedHelper *rank = &assignment->ranks[next[side]];
        float gap = place.along - rank->along;
        bool beyond = rank->readiness != readiness || gap * gap > nearest;
        next[side] = beyond ? PKI_NONE : next[side] + 2 * side - 1;
        if (beyond) continue;
        Helper *helper = &assignment->helpers[rank->index];
        Vec3 way = v3_sub(position, helper->position);
        float squared = v3_dot(way, way);
        if (squared > nearest || (squared == nearest && best && best < helper) || helper->member == member) continue;
        if (!is_able(assignment, helper, ward)) continue;
        best = helper;
        nearest = squared;
    }
    return best;
}

/* What choose_helper gives for a ward that has no helper. This is asked for nearly every member at every step, so a
 * large squad cannot afford to try each helper. */
static Helper *first_helper(DutyAssignment *assignment, uint32_t ward) {
    if (assignment->helper_count <= MOST_UNRANKED_HELPERS) return choose_helper(assignment, ward);
    Readiness worst = least_readiness(assignment, ward);
    Helper *best = NULL;
    for (Readiness readiness = assignment->ranks[0].readiness; !best && readiness <= worst; readiness++)
        best = nearest_ranked_helper(assignment, ward, readiness);
    return best;
}

static bool more_urgent(const void *a, const void *b) {
    const HelpRequest *request = a, *other = b;
    return request->priority != other->priority ? request->priority > other->priority : request->leader > other->leader;
}

/* The wards that need help and have none, or none that comes. */
static uint32_t gather_requests(DutyAssignment *assignment, uint32_t member_count, HelpRequest *requests) {
    uint32_t count = 0;
    if (assignment->helper_count > MOST_UNRANKED_HELPERS) rank_helpers(assignment);
    for (uint32_t ward = 0; ward < member_count; ward++) {
        if (!has_role(assignment, &assignment->members[ward], ROLE_WARD)) continue;
        uint32_t present = assignment->helper_of[ward];
        if (present != PKI_NONE && assignment->helpers[present].readiness == READY_BUSY) continue;
        const Helper *helper = present != PKI_NONE ? &assignment->helpers[present] : first_helper(assignment, ward);
        float need = !helper ? 0 : present != PKI_NONE ? helper->need : need_of(assignment, helper, ward);
        if (!(need > 0)) continue;
        float priority = priority_of(assignment, helper, ward, need);
        if (helper->readiness != READY_BUSY || !assignment->duty->priority ||
            priority > assignment->lowest_priority + assignment->duty->margin)
            requests[count++] = (HelpRequest){ward, priority, assignment->members[ward].slot == PKI_NONE};
    }
    return count;
}

static void serve_request(DutyAssignment *assignment, uint32_t ward) {
    uint32_t index = assignment->helper_of[ward];
    Helper *present = index == PKI_NONE ? NULL : &assignment->helpers[index], *helper = choose_helper(assignment, ward);
    float need = helper ? need_of(assignment, helper, ward) : 0;
    if (!(need > 0)) {
        if (present) present->readiness = READY_NEVER; /* it is not given to a ward in less need */
        return;
    }
    if (present) {
        present->ward = PKI_NONE;
        present->readiness = READY_LATELY_DECLINED;
        present->member->declined_until = assignment->world->clock.now + DECLINE_TIME;
    }
    if (helper->ward != PKI_NONE) assignment->helper_of[helper->ward] = PKI_NONE;
    assignment->helper_of[ward] = (uint32_t)(helper - assignment->helpers);
    helper->ward = ward;
    helper->need = need;
    helper->readiness = READY_NEVER;
}

static uint32_t insert_ward(const pk_world *world, Member *member, pk_name duty) {
    uint32_t rank = pki_duty_index(world->defs, duty), index = member->ward_count++;
    for (; index && pki_duty_index(world->defs, member->duty[index - 1]) > rank; index--)
        copy_ward(member, index, index - 1);
    member->duty[index] = duty;
    member->ward[index] = (pk_agent_id){0};
    member->serving = 0;
    return index;
}

/* Releases come first, so that no reader of the events sees two helpers on one ward. */
static void publish_assignment(DutyAssignment *assignment) {
    pk_world *world = assignment->world;
    pk_name duty = assignment->duty->name;
    for (const Helper *helper = assignment->helpers; helper < assignment->helpers + assignment->helper_count;
         helper++) {
        uint32_t index = pki_ward_index(helper->member, duty);
        if (index == PKI_NONE) continue;
        uint32_t old = world->squads->places.at[pki_id_index(helper->member->ward[index].bits)];
        if (helper->ward == old || (helper->ward != PKI_NONE && assignment->helper_of[old] == PKI_NONE)) continue;
        pki_ward_remove(helper->member, index);
        announce_duty(world, helper->member, duty, (pk_agent_id){0});
    }
    for (const Helper *helper = assignment->helpers; helper < assignment->helpers + assignment->helper_count;
         helper++) {
        if (helper->ward == PKI_NONE) continue;
        Member *member = helper->member;
        uint32_t index = pki_ward_index(member, duty);
        if (index == PKI_NONE) index = insert_ward(world, member, duty);
        member->need[index] = helper->need;
        if (member->ward[index].bits == assignment->members[helper->ward].agent.bits) continue;
        member->ward[index] = assignment->members[helper->ward].agent;
        member->served_at[index] = world->clock.now;
        member->serving &= (uint8_t) ~(1u << index);
        announce_duty(world, member, duty, member->ward[index]);
    }
}

void pki_duties_assign(pk_world *world, Squad *squad) {
    const SquadDefs *defs = world->defs->squads;
    uint32_t count = squad->count;
    if (!defs->duty_count || count < 2) return;
    Helper *helpers = pki_squads_scratch(
        world, count * (sizeof(Helper) + 2 * sizeof(HelpRequest) + sizeof(uint32_t) + 2 * sizeof(RankedHelper)));
    if (!helpers) return;
    HelpRequest *requests = (HelpRequest *)(helpers + count);
    DutyAssignment assignment = {.world = world,
                                 .members = pki_squad_members(world, squad),
                                 .helpers = helpers,
                                 .helper_of = (uint32_t *)(requests + 2 * (size_t)count)};
    assignment.ranks = (RankedHelper *)(assignment.helper_of + count);
    pki_context_init(&assignment.context, pki_main_job(world));
    for (assignment.duty = defs->duties; assignment.duty < defs->duties + defs->duty_count; assignment.duty++) {
        assignment.helper_count = 0;
        assignment.lowest_priority = INFINITY;
        memset(assignment.helper_of, 0xff, count * sizeof *assignment.helper_of);
        for (uint32_t i = 0; i < count; i++) enrol_helper(&assignment, &assignment.members[i]);
        if (!assignment.helper_count) continue;
        uint32_t request_count = gather_requests(&assignment, count, requests);
        pki_sort(requests, requests + count, request_count, sizeof *requests, more_urgent);
        for (uint32_t i = 0; i < request_count; i++) serve_request(&assignment, requests[i].ward);
        publish_assignment(&assignment);
    }
}

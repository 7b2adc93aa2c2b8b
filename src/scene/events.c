/* The event queue and the trace sink. */
#include "scene/scene_private.h"

struct EventQueue {
    ARRAY(pk_event) queued;
    uint32_t polled; /* those before it have been polled or dropped */
    pk_event lost;   /* the next to be polled, if its `value` is not zero */
    uint64_t enabled;
    pk_trace_fn trace;
    void *trace_user;
};

static const char *text_or_unknown(const char *const *texts, uint32_t count, uint32_t index) {
    return index < count ? texts[index] : "unknown";
}

const char *pk_awareness_text(pk_awareness awareness) {
    static const char *const texts[] = {"none", "low", "medium", "high"};
    return text_or_unknown(texts, PK_COUNT(texts), awareness);
}

const char *pk_sense_text(pk_sense sense) {
    static const char *const texts[] = {"vision", "hearing", "report", "touch", "damage"};
    return text_or_unknown(texts, PK_COUNT(texts), sense);
}

const char *pk_result_text(pk_result result) {
    static const char *const texts[] = {"running", "success", "failure", "abort"};
    return text_or_unknown(texts, PK_COUNT(texts), result);
}

const char *pk_event_kind_text(pk_event_kind kind) {
    static const char *const texts[] = {
        [PK_EVENT_AWARENESS] = "awareness",
        [PK_EVENT_LOG] = "log",
        [PK_EVENT_WARNING] = "warning",
        [PK_EVENT_RESET] = "reset",
        [PK_EVENT_CHOICE] = "choice",
        [PK_EVENT_DUTY] = "duty",
        [PK_EVENT_INTENT] = "intent",
        [PK_EVENT_LEADER] = "leader",
        [PK_EVENT_STUCK] = "stuck",
        [PK_EVENT_CONNECTION] = "connection",
        [PK_EVENT_GAME] = "game",
        [PK_EVENT_ACTION] = "action",
        [PK_EVENT_NODE] = "node",
        [PK_EVENT_BOARD] = "board",
        [PK_EVENT_SOUND] = "sound",
        [PK_EVENT_PATH] = "path",
        [PK_EVENT_SLOT] = "slot",
        [PK_EVENT_CLAIM] = "claim",
        [PK_EVENT_DOOR] = "door",
        [PK_EVENT_SPAWN] = "spawn",
        [PK_EVENT_REMOVAL] = "removal",
        [PK_EVENT_LOST] = "lost",
        [PK_EVENT_TRANSITION] = "transition",
        [PK_EVENT_TOKEN] = "token",
        [PK_EVENT_SPOT] = "spot",
        [PK_EVENT_OBSTACLE] = "obstacle",
        [PK_EVENT_AREA] = "area",
        [PK_EVENT_LOCK] = "lock",
        [PK_EVENT_CONNECTION_SWITCH] = "connection_switch",
    };
    return kind < PK_COUNT(texts) ? texts[kind] : NULL;
}

static void update_wanted_events(pk_world *world) {
    world->wanted_events = world->events->trace || world->observer ? UINT64_MAX : world->events->enabled;
}

void pki_set_observer(pk_world *world, Observer *observer) {
    world->observer = observer;
    update_wanted_events(world);
}

bool pki_events_create(pk_world *world) {
    world->events = pki_alloc(&world->allocator, 1, sizeof *world->events);
    if (!world->events) return false;
    world->events->enabled = (UINT64_C(1) << PK_EVENT_ACTION) - 1;
    update_wanted_events(world);
    return true;
}

void pki_events_destroy(pk_world *world) {
    if (world->events) ARRAY_FREE(&world->allocator, world->events->queued);
    pki_free(&world->allocator, world->events);
}

void pki_events_begin_step(pk_world *world) {
    struct EventQueue *events = world->events;
    uint32_t waiting = events->queued.count - events->polled, most = PK_KEPT_EVENTS + 4 * world->agents.count;
    if (waiting > most) {
        events->polled += waiting - most;
        events->lost = (pk_event){.kind = PK_EVENT_LOST,
                                  .time = events->queued.at[events->polled - 1].time,
                                  .value = events->lost.value + (waiting - most),
                                  .name = "",
                                  .text = ""};
        waiting = most;
    }
    /* Closing the gap only when it is as large as the rest keeps the cost of an event constant. */
    if (events->polled && events->polled >= waiting) {
        memmove(events->queued.at, events->queued.at + events->polled, waiting * sizeof(pk_event));
        events->queued.count = waiting;
        events->polled = 0;
    }
    /* Reserve in advance, so that a busy step does not allocate. A failure here is harmless, since each push checks
     * too. */
    (void)ARRAY_RESERVE(&world->allocator, events->queued, world->agents.count / 4 + 256);
}

static void fill_user_value(const pk_world *world, pk_agent_id agent, uint64_t *user) {
    uint32_t index = pki_agent_index(world, agent);
    if (!*user && index != PKI_NONE) *user = world->agents.at[index].user;
}

static void deliver_event(pk_world *world, const void *payload) {
    struct EventQueue *events = world->events;
    const pk_event *event = payload;
    if (events->enabled >> event->kind & 1 && !ARRAY_PUSH(&world->allocator, events->queued, *event))
        world->lost_memory = true;
    if (world->observer) world->observer->event(world->observer, event);
    if (!events->trace) return;
    /* The trace callback may read the world but not change it, so it runs under the rules for thread-safe callbacks. */
    Moment before = world->moment;
    world->moment = MOMENT_PARALLEL;
    events->trace(events->trace_user, event);
    world->moment = before;
}

/* Its position is in the host's axes. */
static void emit_finished_event(JobContext *job, pk_event *event) {
    pk_world *world = job->world;
    event->time = pki_seconds(world->clock.now);
    fill_user_value(world, event->agent, &event->agent_user);
    fill_user_value(world, event->target, &event->target_user);
    if (!event->name) event->name = "";
    if (!event->text) event->text = "";
    /* Deliver at once if that keeps the order (jobs run in turn and nothing is queued) and no callback has to be
     * called. */
    bool may_pass = job->in_order && !job->effects.count && !world->observer && !world->events->trace;
    if (world->moment == MOMENT_PARALLEL && !may_pass)
        pki_defer(job, deliver_event, event, sizeof *event);
    else
        deliver_event(world, event);
}

void pki_emit(JobContext *job, const pk_event *event) {
    if (!pki_wants(job->world, event->kind)) return;
    pk_event finished = *event;
    finished.position = pki_to_host(job->world, event->position);
    emit_finished_event(job, &finished);
}

uint32_t pk_world_poll_events(pk_world *world, pk_event *out, uint32_t capacity, uint32_t stride) {
    if (pki_check_serial(world) != PK_OK || !out) return 0;
    struct EventQueue *events = world->events;
    uint32_t count = 0;
    if (capacity && events->lost.value > 0) {
        if (events->enabled >> PK_EVENT_LOST & 1) pki_record_out(out, stride, count++, &events->lost, sizeof *out);
        events->lost.value = 0;
    }
    while (count < capacity && events->polled < events->queued.count)
        pki_record_out(out, stride, count++, &events->queued.at[events->polled++], sizeof *out);
    if (events->polled == events->queued.count) events->queued.count = events->polled = 0;
    return count;
}

pk_status pk_world_enable_event(pk_world *world, pk_event_kind kind, bool enabled) {
    PKI_TRY(pki_check_idle(world, __func__));
    if (!pk_event_kind_text(kind)) return pki_fail(world, PK_ERROR_ARGUMENT, "%u is not a kind of event", kind);
    world->events->enabled = (world->events->enabled & ~(UINT64_C(1) << kind)) | (uint64_t)enabled << kind;
    update_wanted_events(world);
    return PK_OK;
}

pk_status pk_world_post_event(pk_world *world, const pk_event *event, uint32_t size) {
    PKI_TRY(pki_check_pointer(world, event, "the event"));
    pk_event ours = {0};
    pki_record_in(&ours, sizeof ours, event, size, 0);
    pk_name name, text;
    PKI_TRY(pki_intern(world, ours.name, &name));
    PKI_TRY(pki_intern(world, ours.text, &text));
    ours.kind = PK_EVENT_GAME;
    ours.name = pki_text(world, name);
    ours.text = pki_text(world, text);
    emit_finished_event(pki_main_job(world), &ours);
    return PK_OK;
}

pk_status pk_world_set_trace(pk_world *world, pk_trace_fn trace, void *user) {
    PKI_TRY(pki_check_idle(world, __func__));
    world->events->trace = trace;
    world->events->trace_user = user;
    update_wanted_events(world);
    return PK_OK;
}

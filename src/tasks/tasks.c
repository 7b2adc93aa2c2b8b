#include "tasks/tasks.h"

bool pki_tasks_declare(pk_world *world, TaskKind kind, size_t size) {
    world->tactics->task_size[kind] = size;
    return pki_state_add(world, &world->tactics->tasks[kind], size, false);
}

void *pki_task_begin(pk_world *world, TaskKind kind, pk_agent_id agent) {
    Tactics *tactics = world->tactics;
    uint32_t index = pki_agent_index(world, agent);
    if (index == PKI_NONE) return NULL;
    if (!tactics->numbers.at[index].of[kind]) {
        Array *tasks = &tactics->tasks[kind];
        if (!pki_array_resize(&world->allocator, tasks, tasks->count + 1, tactics->task_size[kind])) {
            world->lost_memory = true;
            return NULL;
        }
        tactics->numbers.at[index].of[kind] = tasks->count;
    }
    Task *task = pki_task_of(world, kind, index);
    task->agent = agent;
    task->due = world->clock.now;
    pki_cache_clear(&task->answers);
    return task;
}

void pki_task_remove(pk_world *world, TaskKind kind, uint32_t agent) {
    Tactics *tactics = world->tactics;
    Task *task = pki_task_of(world, kind, agent);
    pki_cache_release(world, &task->answers);
    const Task *last = pki_task_at(world, kind, --tactics->tasks[kind].count);
    tactics->numbers.at[pki_task_agent(last)].of[kind] = tactics->numbers.at[agent].of[kind];
    tactics->numbers.at[agent].of[kind] = 0;
    memmove(task, last, tactics->task_size[kind]);
}

static bool is_served_before(const void *a, const void *b) {
    const QueuedTask *one = a, *other = b;
    return one->due != other->due ? one->due < other->due : one->agent < other->agent;
}

/* Lists the tasks that are due and wait for no answer, in the order of service. Returns how many. */
static uint32_t queue_due_tasks(pk_world *world, TaskKind first, TaskKind last) {
    Tactics *tactics = world->tactics;
    uint32_t all = 0, count = 0;
    for (TaskKind kind = first; kind <= last; kind++) all += tactics->tasks[kind].count;
    if (!ARRAY_RESERVE(&world->allocator, tactics->queue, 2 * (size_t)all)) {
        world->lost_memory = true;
        return 0;
    }
    for (TaskKind kind = first; kind <= last; kind++)
        for (uint32_t i = 0; i < tactics->tasks[kind].count; i++) {
            const Task *task = pki_task_at(world, kind, i);
            if (task->due <= world->clock.now && !task->answers.open)
                tactics->queue.at[count++] = (QueuedTask){task->due, pki_task_agent(task), kind};
        }
    if (count) pki_sort(tactics->queue.at, tactics->queue.at + count, count, sizeof(QueuedTask), is_served_before);
    return count;
}

/* A host's callbacks answer between the passes, so a task may get through several rounds of questions in one step. */
void pki_tasks_serve(pk_world *world, TaskKind first, TaskKind last, ServeTaskFn serve, uint32_t budget) {
    const Tactics *tactics = world->tactics;
    uint32_t left = budget;
    for (bool asked = true; asked && left;) {
        asked = false;
        uint32_t count = queue_due_tasks(world, first, last);
        for (uint32_t i = 0; i < count && left; i++) {
            QueuedTask queued = tactics->queue.at[i];
            Task *task = pki_task_of(world, queued.kind, queued.agent);
            Query query = {.asker = ASKER_TACTICS, .purpose = (uint16_t)queued.kind, .agent = task->agent};
            Inquiry inquiry = {
                .run = {world, &task->answers, query}, .work = WORK_PER_TASK, .allowance = left + budget / 4};
            serve(&inquiry, task);
            left -= pki_min_u32(inquiry.work, left);
            pki_main_job(world)->work.tactics_work += inquiry.work;
            task = pki_task_of(world, queued.kind, queued.agent);
            asked |= task && task->answers.open;
        }
        if (asked) pki_queries_flush(world);
    }
}

void pki_tasks_answer(pk_world *world, const Query *query, const Answer *answer) {
    if (query->purpose >= TASK_KINDS) return;
    Task *task = pki_task_of(world, (TaskKind)query->purpose, pki_agent_index(world, query->agent));
    if (task) pki_cache_take(world, &task->answers, query, answer);
}

void pki_tasks_archive(pk_world *world, Archive *archive, TaskKind kind, const char *name, const pk_table *table,
                       ArchiveTaskFn details) {
    Tactics *tactics = world->tactics;
    pki_archive_array(archive, name, table, &tactics->tasks[kind]);
    for (uint32_t i = 0; i < tactics->tasks[kind].count && !pki_archive_failed(archive); i++) {
        Task *task = pki_task_at(world, kind, i);
        if (pki_archive_loading(archive)) {
            uint32_t agent = pki_agent_index(world, task->agent);
            if (!pki_archive_check(archive, agent != PKI_NONE && !tactics->numbers.at[agent].of[kind], name)) return;
            tactics->numbers.at[agent].of[kind] = i + 1;
        }
        bool entered = pki_archive_enter(archive, table->name);
        if (entered) pki_cache_archive(world, archive, &task->answers);
        details(world, archive, task);
        if (entered) pki_archive_leave(archive);
    }
}

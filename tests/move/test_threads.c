/* The thread pool. */
#include "picket/threads.h"
#include "support/test.h"

#include <stdatomic.h>
#include <time.h>

enum {
    MOST_JOBS = 300
};

typedef struct Tally {
    uint32_t worker_count;
    uint32_t runs[MOST_JOBS];
    atomic_bool busy[PK_MAX_WORKERS];
    atomic_uint clashes;
} Tally;

static void count_job(void *data, uint32_t job, uint32_t worker) {
    Tally *tally = data;
    if (worker >= tally->worker_count || atomic_exchange(&tally->busy[worker], true)) {
        tally->clashes++;
        return;
    }
    tally->runs[job]++;
    tally->busy[worker] = false;
}

static void each_job_runs_once_on_a_worker_of_its_own(void **state) {
    (void)state;
    for (uint32_t workers = 1; workers <= 8; workers *= 2) {
        pk_threads *threads;
        assert_ok(pk_threads_create(workers, &threads, NULL));
        for (uint32_t jobs = 0; jobs <= MOST_JOBS; jobs++) {
            Tally tally = {.worker_count = workers};
            if (jobs % 150 == 100) nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL); /* the workers doze off */
            pk_threads_run(threads, count_job, &tally, jobs);
            assert_int_equal(tally.clashes, 0);
            for (uint32_t job = 0; job < MOST_JOBS; job++) assert_int_equal(tally.runs[job], job < jobs);
        }
        pk_threads_destroy(threads);
    }
}

static void a_count_out_of_range_is_refused(void **state) {
    (void)state;
    pk_threads *threads;
    pk_error error;
    assert_int_equal(pk_threads_create(0, &threads, &error), PK_ERROR_ARGUMENT);
    assert_int_equal(pk_threads_create(PK_MAX_WORKERS + 1, &threads, &error), PK_ERROR_ARGUMENT);
    assert_contains(error.message, "from 1 to 64");
    assert_null(threads);
    assert_in_range(pk_threads_available(), 1, PK_MAX_WORKERS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_job_runs_once_on_a_worker_of_its_own),
        cmocka_unit_test(a_count_out_of_range_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What every test program includes. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "picket/base.h"

#include <cmocka.h>

#define assert_ok(call) assert_int_equal(call, PK_OK)
#define assert_near(actual, expected, tolerance) test_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define assert_contains(text, part) test_contains(text, part, __FILE__, __LINE__)
void test_near(double actual, double expected, double tolerance, const char *what, const char *file, int line);
void test_contains(const char *text, const char *part, const char *file, int line);

/* The path of a file of the public test data, valid until the next call. Skips the test if the data is absent. */
const char *test_data_path(const char *relative);

/* A path in a folder of this program's own, which is removed at exit. Valid for the next 15 calls. */
const char *test_scratch_path(const char *name);
/* Writes a scratch file and returns its path. */
const char *test_write_file(const char *name, const void *data, size_t size);
/* With a zero after it; the caller frees it. `size` may be null. */
char *test_read_file(const char *path, size_t *size);

/* Seeded, so that a failure repeats. */
uint32_t test_random_below(uint64_t *seed, uint32_t bound);
float test_random_between(uint64_t *seed, float low, float high);

/* An allocator that counts, and fails once if asked to. */
typedef struct TestMemory {
    long calls;   /* allocations and reallocations so far */
    long blocks;  /* not yet freed */
    long fail_at; /* the call that fails, from 1; 0 for none */
} TestMemory;

pk_allocator test_allocator(TestMemory *memory);

#endif

/* The search for neighbours, against a plain loop. */
#include "move/neighbours.h"
#include "support/test.h"

enum {
    BODIES = 400
};

static Body bodies[BODIES];

static void scatter(Movers *movers, const pk_allocator *allocator, uint64_t *seed, float side) {
    movers->bodies.at = bodies;
    assert_true(pki_body_index_reserve(&movers->index, allocator, BODIES));
    for (uint32_t i = 0; i < BODIES; i++) {
        Vec3 at = {0, i % 7 ? 0 : 3, 0};
        at.x = test_random_between(seed, -side / 2, side / 2);
        at.z = test_random_between(seed, -side / 2, side / 2);
        bodies[i] = (Body){at, test_random_between(seed, 0.1f, 0.3f), .flags = i % 13 ? BODY_SOLID : 0};
        bodies[i].flags |= i % 3 ? BODY_WALKS : BODY_STANDS;
        bodies[i].velocity.z = (float)i;
        pki_body_index_place(&movers->index, i, v3_plan(at), bodies[i].flags);
    }
    pki_body_index_sort(&movers->index);
}

static bool is_within(uint32_t body, Vec2 centre, float reach) {
    Vec2 offset = v2_sub(v3_plan(bodies[body].position), centre);
    return v2_dot(offset, offset) <= reach * reach;
}

static int compare_gaps(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void expect_the_nearest(const Movers *movers, uint32_t slot, float range) {
    const Body *self = &bodies[slot];
    float gaps[BODIES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < BODIES; i++)
        if (i != slot && bodies[i].flags & BODY_SOLID && bodies[i].position.y == self->position.y &&
            is_within(i, v3_plan(self->position), range))
            gaps[count++] = v3_plan_distance(bodies[i].position, self->position) - (self->radius + bodies[i].radius);
    qsort(gaps, count, sizeof *gaps, compare_gaps);
    Neighbours found;
    pki_neighbours_find(movers, slot, range, 0.3f, &found);
    assert_int_equal(found.count, pki_min_u32(count, MAX_NEIGHBOURS));
    for (uint32_t i = 0; i < found.count; i++) {
        const Body *body = &bodies[found.at[i].index];
        float speeds[4];
        f4_store(speeds, found.groups[i / 4].velocity.z);
        assert_near(pki_neighbour_gap(&found.at[i]), gaps[i], 1e-5 * (1 + range));
        assert_ptr_equal(found.at[i].body, body);
        assert_near(speeds[i % 4], body->velocity.z, 0);
        assert_int_equal(found.walking >> i & 1, !!(body->flags & BODY_WALKS));
    }
    assert_int_equal(found.walking ^ found.standing, pki_neighbours_all(&found));
}

static void it_agrees_with_a_plain_loop_at_any_density(void **state) {
    (void)state;
    pk_allocator allocator = pki_allocator_or_default(NULL);
    uint64_t seed = 5;
    for (uint32_t side = 8; side < 2000; side *= 2) {
        Movers movers = {0};
        scatter(&movers, &allocator, &seed, (float)side);
        for (uint32_t i = 0; i < BODIES; i++) {
            if (bodies[i].flags & BODY_SOLID)
                expect_the_nearest(&movers, i, test_random_between(&seed, 0, i % 4 ? 9 : 120));
        }
        pki_body_index_free(&movers.index, &allocator);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_agrees_with_a_plain_loop_at_any_density)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "base/clock.h"
#include "base/maths.h"
#include "base/memory.h"
#include "base/text.h"
#include "support/worlds.h"

#define DEGREE (PKI_PI / 180)

static void trigonometry_agrees_with_libm(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 50000; i++) {
        float angle = test_random_between(&seed, -1000, 1000), length = test_random_between(&seed, 0.01f, 1000);
        Vec2 way = pki_direction(angle);
        assert_near(way.x, sin(angle * DEGREE), 1e-6);
        assert_near(way.z, -cos(angle * DEGREE), 1e-6);
        assert_near(pki_turn(pki_facing(v2_scale(way, length)), angle), 0, 2e-4);
        float wrapped = pki_wrap_angle(angle);
        assert_true(wrapped >= 0 && wrapped < 360);
    }
}

static void right_angles_are_exact(void **state) {
    (void)state;
    const Vec2 ways[] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}};
    for (int quarter = -8; quarter < 8; quarter++) {
        Vec2 way = pki_direction(90.0f * (float)quarter), exact = ways[(quarter + 8) % 4];
        assert_true(way.x == exact.x && way.z == exact.z);
        assert_true(pki_facing(exact) == 90.0f * (float)((quarter + 8) % 4));
    }
    assert_true(pki_facing((Vec2){0, 0}) == 0);
    assert_true(pki_wrap_angle(-1e-10f) < 360);
}

static void powers_agree_with_libm(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 50000; i++) {
        double x = test_random_between(&seed, -50, 50), base = test_random_between(&seed, 0.001f, 100);
        assert_near(pki_exp(x) / exp(x), 1, 1e-12);
        assert_near(pki_log(base), log(base), 1e-12);
        assert_near(pki_pow(base, x) / pow(base, x), 1, 1e-11);
    }
    assert_true(pki_pow(0, 2) == 0 && pki_pow(0, 0) == 1 && pki_pow(-2, 3) == -8);
    assert_true(isnan(pki_pow(-2, 0.5)) && isnan(pki_log(-1)));
    assert_true(pki_exp(-1e6) == 0 && isinf(pki_exp(1e6)));
}

static void usual_frame_rates_are_exact(void **state) {
    (void)state;
    const int rates[] = {10, 24, 25, 30, 50, 60, 72, 90, 120, 144, 240};
    for (uint32_t i = 0; i < PK_COUNT(rates); i++) assert_int_equal(pki_time(1.0 / rates[i]) * rates[i], 705600000);
}

static void numbers_read_back_as_written(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (int i = 0; i < 20000; i++) {
        double number = test_random_between(&seed, -1, 1) * pow(10, test_random_between(&seed, -12, 12)), read;
        char text[32];
        pk_number_format(number, text);
        assert_true(pk_number_parse(text, &read) && read == number);
        pki_text_from_float((float)number, text);
        assert_true(pk_number_parse(text, &read) && (float)read == (float)number);
    }
    const char *const wrong[] = {"", "nan", "1,5", "1e", "--1", "0x10", "1 2", "."};
    for (uint32_t i = 0; i < PK_COUNT(wrong); i++) assert_false(pk_number_parse(wrong[i], &(double){0}));
}

static void axes_map_the_hosts_conventions(void **state) {
    (void)state;
    const struct {
        pk_axes_preset preset;
        pk_vec3 host; /* 1 m right, 2 up and 3 forward */
    } cases[] = {{PK_AXES_GLTF, {1, 2, -3}}, {PK_AXES_UNITY, {1, 2, 3}}, {PK_AXES_UNREAL, {300, 100, 200}}};
    pk_axes host;
    Axes axes;
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        pk_axes_init(&host, cases[i].preset);
        assert_ok(pki_axes_prepare(&host, &axes, NULL));
        assert_true(v3_equal(pki_axes_in(&axes, cases[i].host), (Vec3){1, 2, -3}));
        assert_true(v3_equal(pki_axes_out(&axes, (Vec3){1, 2, -3}), cases[i].host));
    }
    host.up = host.right;
    assert_int_equal(pki_axes_prepare(&host, &axes, NULL), PK_ERROR_ARGUMENT);
}

typedef struct Ranked {
    uint32_t rank, arrival;
} Ranked;

static bool ranks_before(const void *a, const void *b) {
    return ((const Ranked *)a)->rank < ((const Ranked *)b)->rank;
}

static void sorting_keeps_ties_in_order(void **state) {
    (void)state;
    uint64_t seed = 4;
    Ranked items[200], scratch[200];
    for (uint32_t count = 0; count <= 200; count++) {
        uint32_t sum = 0;
        for (uint32_t i = 0; i < count; i++) items[i] = (Ranked){test_random_below(&seed, 10), i};
        pki_sort(items, scratch, count, sizeof *items, ranks_before);
        for (uint32_t i = 1; i < count; i++)
            assert_true(items[i - 1].rank * 1000 + items[i - 1].arrival < items[i].rank * 1000 + items[i].arrival);
        for (uint32_t i = 0; i < count; i++) sum += items[i].arrival + 1;
        assert_int_equal(sum, count * (count + 1) / 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trigonometry_agrees_with_libm), cmocka_unit_test(right_angles_are_exact),
        cmocka_unit_test(powers_agree_with_libm),        cmocka_unit_test(usual_frame_rates_are_exact),
        cmocka_unit_test(numbers_read_back_as_written),  cmocka_unit_test(axes_map_the_hosts_conventions),
        cmocka_unit_test(sorting_keeps_ties_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "base/maths.h"

#include <stdlib.h>

float pki_wrap_angle(float degrees) {
    if (degrees >= 0 && degrees < 360) return degrees;
    float wrapped = fmodf(degrees, 360);
    if (wrapped < 0) wrapped += 360;
    return wrapped < 360 ? wrapped + 0.0f : 0;
}

float pki_turn(float from, float to) {
    float turn = pki_wrap_angle(to - from);
    return turn > 180 ? turn - 360 : turn;
}

Vec2 pki_direction(float degrees) {
    double wrapped = pki_wrap_angle(degrees);
    int quarter = (int)(wrapped * (1.0 / 90) + 0.5);
    double x = (wrapped - quarter * 90) * (PKI_PI / 180), x2 = x * x;
    /* Taylor series: within 45 degrees their error is below a float's. */
    float sine = (float)(x * (1 + x2 * (-1.0 / 6 + x2 * (1.0 / 120 + x2 * (-1.0 / 5040 + x2 * (1.0 / 362880))))));
    float cosine =
        (float)(1 + x2 * (-0.5 + x2 * (1.0 / 24 + x2 * (-1.0 / 720 + x2 * (1.0 / 40320 + x2 * (-1.0 / 3628800))))));
    switch (quarter & 3) {
    case 0: return (Vec2){sine, -cosine};
    case 1: return (Vec2){cosine, sine};
    case 2: return (Vec2){0 - sine, cosine};
    default: return (Vec2){-cosine, 0 - sine};
    }
}

float pki_atan2(float y, float x) {
    double across = fabsf(x), up = fabsf(y);
    if (across == 0 && up == 0) return 0;
    double small = across < up ? across : up, large = across < up ? up : across;
    /* Past 22.5 degrees, measure from 45 instead, so that the series is short. */
    bool from_diagonal = small > large * 0.41421356237;
    double t = from_diagonal ? (small - large) / (small + large) : small / large;
    double t2 = t * t, t4 = t2 * t2;
    double even = 1 + t4 * (1.0 / 5 + t4 * (1.0 / 9 + t4 * (1.0 / 13)));
    double odd = 1.0 / 3 + t4 * (1.0 / 7 + t4 * (1.0 / 11 + t4 * (1.0 / 15)));
    double degrees = t * (even - t2 * odd) * (180 / PKI_PI) + (from_diagonal ? 45 : 0);
    if (up > across) degrees = 90 - degrees;
    if (x < 0) degrees = 180 - degrees;
    return (float)(y < 0 ? -degrees : degrees);
}

float pki_facing(Vec2 way) {
    return pki_wrap_angle(pki_atan2(way.x, -way.z));
}

static const double ln2 = 0.693147180559945309417;

double pki_exp(double x) {
    if (isnan(x)) return x;
    if (x > 709) return INFINITY;
    if (x < -708) return 0;
    double doublings = floor(x / ln2 + 0.5), rest = x - doublings * ln2, sum = 1;
    for (int term = 12; term > 0; term--) sum = 1 + sum * rest * (1.0 / term);
    uint64_t bits = (uint64_t)((int)doublings + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return sum * power;
}

double pki_log(double x) {
    if (!(x > 0)) return x == 0 ? -INFINITY : NAN;
    if (isinf(x)) return x;
    int exponent;
    double mantissa = frexp(x, &exponent);
    if (mantissa < 0.70710678118654752) {
        mantissa *= 2;
        exponent--;
    }
    double t = (mantissa - 1) / (mantissa + 1), sum = 0;
    for (int term = 19; term > 0; term -= 2) sum = sum * t * t + 1.0 / term;
    return 2 * t * sum + exponent * ln2;
}

double pki_pow(double base, double exponent) {
    if (exponent != floor(exponent) || fabs(exponent) > 1024) return pki_exp(pki_log(base) * exponent);
    double result = 1;
    for (int bits = (int)fabs(exponent); bits; bits >>= 1) {
        if (bits & 1) result *= base;
        base *= base;
    }
    return exponent < 0 ? 1 / result : result;
}

pk_vec3 pk_math_direction(float facing) {
    return v2_at_height(pki_direction(facing), 0);
}

float pk_math_facing(const pk_vec3 *way) {
    return way ? pki_facing(v3_plan(*way)) : 0;
}

void pk_axes_init(pk_axes *axes, pk_axes_preset preset) {
    if (!axes) return;
    switch (preset) {
    case PK_AXES_UNITY: *axes = (pk_axes){PK_AXIS_X, PK_AXIS_Y, PK_AXIS_Z, 1}; break;
    case PK_AXES_UNREAL: *axes = (pk_axes){PK_AXIS_Y, PK_AXIS_Z, PK_AXIS_X, 100}; break;
    default: *axes = (pk_axes){PK_AXIS_X, PK_AXIS_Y, -PK_AXIS_Z, 1};
    }
}

pk_status pki_axes_prepare(const pk_axes *host, Axes *out, pk_error *error) {
    if (!(host->units_per_metre >= 1e-6f && host->units_per_metre <= 1e6f))
        return pk_error_set(error, PK_ERROR_ARGUMENT, "axes: units_per_metre is %g; it must be from 1e-6 to 1e6",
                            host->units_per_metre);
    const int64_t axes[3] = {host->right, host->up, -(int64_t)host->forward};
    unsigned used = 0;
    out->identity = true;
    for (int i = 0; i < 3; i++) {
        long long index = llabs(axes[i]) - 1;
        if (index < 0 || index > 2 || used >> index & 1)
            return pk_error_set(error, PK_ERROR_ARGUMENT, "axes: right, up and forward must be three different axes");
        used |= 1u << index;
        out->source[i] = (uint8_t)index;
        out->factor[i] = axes[i] < 0 ? -host->units_per_metre : host->units_per_metre;
        if (index != i || out->factor[i] != 1) out->identity = false;
    }
    return PK_OK;
}

/* World time, in whole 1/705,600,000 s: every usual frame rate divides it, so timers never drift. */
#ifndef PKI_BASE_CLOCK_H
#define PKI_BASE_CLOCK_H

#include "base/platform.h"

typedef int64_t Time;

#define TIME_SECOND INT64_C(705600000)
/* Later than any clock, and small enough that two of them can be added. */
#define TIME_NEVER (INT64_C(1) << 61)

/* Rounded to nearest. Negative and NaN give zero, and anything past PK_MAX_SECONDS gives that. */
PKI_INLINE Time pki_time(double seconds) {
    if (!(seconds > 0)) return 0;
    return (Time)((seconds < PK_MAX_SECONDS ? seconds : PK_MAX_SECONDS) * (double)TIME_SECOND + 0.5);
}

PKI_INLINE double pki_seconds(Time time) {
    return (double)time / (double)TIME_SECOND;
}

#endif

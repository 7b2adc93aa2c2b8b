/* Looks at all of a world through the public calls, as a debugger would. */
#ifndef TESTS_SUPPORT_TOUR_H
#define TESTS_SUPPORT_TOUR_H

#include "picket/picket.h"

/* Ends the program with the place, so that it serves under a fuzzer as well as under cmocka. */
#define REQUIRE(condition) ((condition) ? (void)0 : requirement_failed(#condition, "", __FILE__, __LINE__))
#define REQUIRE_THAT(condition, detail)                                                                                \
    ((condition) ? (void)0 : requirement_failed(#condition, detail, __FILE__, __LINE__))
_Noreturn void requirement_failed(const char *condition, const char *detail, const char *file, int line);

/* Requires that each call works, memory allowing, and that what it gives is in range. It changes no state. */
void tour_world(pk_world *world);
/* The same for an event. */
void tour_event(const pk_event *event);

#endif

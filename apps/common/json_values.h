/* Picket's values as Jansson's. Each function returns a new reference. */
#ifndef APPS_COMMON_JSON_VALUES_H
#define APPS_COMMON_JSON_VALUES_H

#include "common/buffer.h"

#include <jansson.h>

/* A null text gives `null`. Bytes that are not UTF-8 become U+FFFD, since Jansson would refuse them. */
json_t *text_to_json(const char *text);
/* NaN and infinity give `null`, and a whole number gives an integer. */
json_t *number_to_json(double number);
/* The same, with no more digits than a float needs: 0.1f gives 0.1. */
json_t *float_to_json(float number);
/* [x, y, z], or `null` if x is NaN. */
json_t *position_to_json(pk_vec3 at);

/* Appends the value on one line, in ASCII, with numbers that read back exactly. It releases the caller's reference. */
void buffer_add_json(Buffer *buffer, json_t *value);

#endif

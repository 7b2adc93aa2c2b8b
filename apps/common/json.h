/* Writing JSON into a Buffer. */
#ifndef APPS_COMMON_JSON_H
#define APPS_COMMON_JSON_H

#include "common/buffer.h"

/* Values. A null text, and a number that is not finite, are `null`. Numbers read back exactly. */
void json_text(Buffer *buffer, const char *text);
void json_number(Buffer *buffer, double number);
void json_float(Buffer *buffer, float number);
void json_position(Buffer *buffer, pk_vec3 position);
/* `"key":`, after a comma unless it opens an object. */
void json_key(Buffer *buffer, const char *key);

/* A key and its value, in the open object. */
void json_put_text(Buffer *buffer, const char *key, const char *text);
void json_put_number(Buffer *buffer, const char *key, double number);
void json_put_float(Buffer *buffer, const char *key, float number);
void json_put_flag(Buffer *buffer, const char *key, bool flag);
void json_put_position(Buffer *buffer, const char *key, pk_vec3 position);

#endif

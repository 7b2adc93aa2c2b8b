#include "common/json_values.h"

#include <math.h>
#include <stdlib.h>

json_t *text_to_json(const char *text) {
    json_t *value = text ? json_string(text) : json_null();
    if (value) return value;
    Buffer valid = {0};
    for (uint32_t code; *text;) {
        size_t size = decode_utf8(text, &code);
        buffer_add_bytes(&valid, size ? text : "\uFFFD", size ? size : 3);
        text += size ? size : 1;
    }
    value = json_string(valid.text);
    buffer_free(&valid);
    return value;
}

json_t *number_to_json(double number) {
    if (!isfinite(number)) return json_null();
    return number == floor(number) && fabs(number) < 1e18 ? json_integer((json_int_t)number) : json_real(number);
}

/* The fewest significant digits, from `digits` up, with which the number reads back the same. */
static int round_trip_digits(double number, bool is_float, int digits, char text[32]) {
    for (;; digits++) {
        snprintf(text, 32, "%.*g", digits, number);
        if (digits == 17 || (is_float ? strtof(text, NULL) : strtod(text, NULL)) == number) return digits;
    }
}

json_t *float_to_json(float number) {
    char text[32];
    round_trip_digits(number, true, 7, text);
    return number_to_json(strtod(text, NULL));
}

json_t *position_to_json(pk_vec3 at) {
    return isnan(at.x) ? json_null()
                       : json_pack("[ooo]", float_to_json(at.x), float_to_json(at.y), float_to_json(at.z));
}

/* Jansson prints every real at one precision, and its default of 17 digits turns 0.1 into 0.10000000000000001. */
static int digits_needed(json_t *value, int digits) {
    char text[32];
    if (json_is_real(value)) return round_trip_digits(json_real_value(value), false, digits, text);
    for (size_t i = 0; digits < 17 && i < json_array_size(value); i++)
        digits = digits_needed(json_array_get(value, i), digits);
    for (void *at = json_object_iter(value); digits < 17 && at; at = json_object_iter_next(value, at))
        digits = digits_needed(json_object_iter_value(at), digits);
    return digits;
}

static int append_dumped(const char *bytes, size_t size, void *buffer) {
    buffer_add_bytes(buffer, bytes, size);
    return 0;
}

void buffer_add_json(Buffer *buffer, json_t *value) {
    json_dump_callback(value, append_dumped, buffer,
                       JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(digits_needed(value, 15)));
    json_decref(value);
}

#include "common/json.h"

#include <math.h>
#include <stdlib.h>

void json_text(Buffer *buffer, const char *text) {
    buffer_add(buffer, text ? "\"" : "null");
    if (!text) return;
    while (*text) {
        uint32_t code;
        size_t size = decode_utf8(text, &code);
        if (!size || is_control_character(code))
            buffer_format(buffer, "\\u%04x", size ? code : 0xfffd);
        else if (code == '"' || code == '\\')
            buffer_format(buffer, "\\%c", *text);
        else
            buffer_add_bytes(buffer, text, size);
        text += size ? size : 1;
    }
    buffer_add(buffer, "\"");
}

void json_number(Buffer *buffer, double number) {
    char text[32] = "null";
    for (int digits = 15; digits <= 17 && isfinite(number); digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number == 0 ? 0 : number);
        if (strtod(text, NULL) == number) break;
    }
    buffer_add(buffer, text);
}

void json_float(Buffer *buffer, float number) {
    char text[32] = "null";
    for (int digits = 7; digits <= 9 && isfinite(number); digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number == 0 ? 0 : number);
        if (strtof(text, NULL) == number) break;
    }
    buffer_add(buffer, text);
}

void json_position(Buffer *buffer, pk_vec3 position) {
    const float parts[] = {position.x, position.y, position.z};
    for (int i = 0; i < 3; i++) {
        buffer_add(buffer, i ? ", " : "[");
        json_float(buffer, parts[i]);
    }
    buffer_add(buffer, "]");
}

void json_key(Buffer *buffer, const char *key) {
    if (buffer->size && buffer->text[buffer->size - 1] != '{') buffer_add(buffer, ", ");
    json_text(buffer, key);
    buffer_add(buffer, ": ");
}

void json_put_text(Buffer *buffer, const char *key, const char *text) {
    json_key(buffer, key);
    json_text(buffer, text);
}

void json_put_number(Buffer *buffer, const char *key, double number) {
    json_key(buffer, key);
    json_number(buffer, number);
}

void json_put_float(Buffer *buffer, const char *key, float number) {
    json_key(buffer, key);
    json_float(buffer, number);
}

void json_put_flag(Buffer *buffer, const char *key, bool flag) {
    json_key(buffer, key);
    buffer_add(buffer, flag ? "true" : "false");
}

void json_put_position(Buffer *buffer, const char *key, pk_vec3 position) {
    json_key(buffer, key);
    json_position(buffer, position);
}

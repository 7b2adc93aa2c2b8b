#include "engine.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_CALL_ARGUMENTS = 4
};

Engine engine;

bool engine_load(GDExtensionInterfaceGetProcAddress get_address) {
    bool complete = true;
#define ENGINE_LOAD(type, name)                                                                                        \
    engine.name = (GDExtensionInterface##type)(void (*)(void))get_address(#name);                                      \
    complete &= engine.name != NULL;
    ENGINE_FUNCTIONS(ENGINE_LOAD)
#undef ENGINE_LOAD
    return complete;
}

void engine_report(const char *message) {
    engine.print_error(message, "Picket", "picket.gdextension", 0, false);
}

EngineText engine_name(const char *ascii) {
    EngineText name;
    engine.string_name_new_with_latin1_chars(&name, ascii, false);
    return name;
}

void engine_name_free(EngineText *name) {
    engine.variant_get_ptr_destructor(VARIANT_TYPE(STRING_NAME))(name);
}

GDExtensionMethodBindPtr engine_method(const char *class_name, const char *method, GDExtensionInt hash) {
    EngineText owner = engine_name(class_name), name = engine_name(method);
    GDExtensionMethodBindPtr bind = engine.classdb_get_method_bind(&owner, &name, hash);
    engine_name_free(&owner);
    engine_name_free(&name);
    return bind;
}

Variant variant_from(GDExtensionVariantType type, const void *value) {
    Variant made;
    engine.get_variant_from_type_constructor(type)(&made, (void *)value);
    return made;
}

Variant variant_bool(bool value) {
    return variant_from(VARIANT_TYPE(BOOL), &(GDExtensionBool){value});
}

Variant variant_int(int64_t value) {
    return variant_from(VARIANT_TYPE(INT), &value);
}

Variant variant_float(double value) {
    return variant_from(VARIANT_TYPE(FLOAT), &value);
}

Variant variant_text(const char *utf8) {
    EngineText string;
    engine.string_new_with_utf8_chars(&string, utf8 ? utf8 : "");
    Variant made = variant_from(VARIANT_TYPE(STRING), &string);
    engine.variant_get_ptr_destructor(VARIANT_TYPE(STRING))(&string);
    return made;
}

static Variant empty_of(GDExtensionVariantType type) {
    Variant made;
    GDExtensionCallError error;
    engine.variant_construct(type, &made, NULL, 0, &error);
    return made;
}

static void *byte_array_in(const Variant *value) {
    return engine.variant_get_ptr_internal_getter(VARIANT_TYPE(PACKED_BYTE_ARRAY))((Variant *)value);
}

Variant variant_bytes(const void *bytes, size_t size) {
    Variant made = variant_array(VARIANT_TYPE(PACKED_BYTE_ARRAY), size);
    if (size && variant_count(&made) == size)
        memcpy(engine.packed_byte_array_operator_index(byte_array_in(&made), 0), bytes, size);
    return made;
}

Variant variant_dictionary(void) {
    return empty_of(VARIANT_TYPE(DICTIONARY));
}

Variant variant_array(GDExtensionVariantType type, size_t count) {
    Variant made = empty_of(type);
    if (count) variant_call(&made, "resize", (Variant[]){variant_int((int64_t)count)}, 1);
    return made;
}

Variant variant_copy(const Variant *value) {
    Variant copy;
    engine.variant_new_copy(&copy, value);
    return copy;
}

void variant_free(Variant *value) {
    engine.variant_destroy(value);
    *value = (Variant){0};
}

GDExtensionVariantType variant_type(const Variant *value) {
    return engine.variant_get_type(value);
}

bool variant_read(const Variant *value, GDExtensionVariantType type, void *out) {
    if (variant_type(value) != type) return false;
    engine.get_variant_to_type_constructor(type)(out, (Variant *)value);
    return true;
}

int64_t variant_to_int(const Variant *value) {
    int64_t whole = 0;
    double real = 0;
    if (variant_read(value, VARIANT_TYPE(FLOAT), &real)) return real > -9e18 && real < 9e18 ? (int64_t)real : 0;
    variant_read(value, VARIANT_TYPE(INT), &whole);
    return whole;
}

double variant_to_float(const Variant *value) {
    double real = 0;
    return variant_read(value, VARIANT_TYPE(FLOAT), &real) ? real : (double)variant_to_int(value);
}

char *variant_to_text(const Variant *value) {
    EngineText string = {0};
    engine.variant_stringify(value, &string);
    GDExtensionInt length = engine.string_to_utf8_chars(&string, NULL, 0);
    char *text = calloc((size_t)length + 1, 1);
    if (text) engine.string_to_utf8_chars(&string, text, length);
    engine.variant_get_ptr_destructor(VARIANT_TYPE(STRING))(&string);
    return text;
}

const void *variant_to_bytes(const Variant *value, size_t *size) {
    *size = variant_type(value) == VARIANT_TYPE(PACKED_BYTE_ARRAY) ? variant_count(value) : 0;
    if (!*size) return "";
    return engine.packed_byte_array_operator_index_const(byte_array_in(value), 0);
}

Variant variant_call(const Variant *object, const char *method, Variant *args, int count) {
    GDExtensionConstVariantPtr pointers[MOST_CALL_ARGUMENTS];
    for (int i = 0; i < count; i++) pointers[i] = &args[i];
    EngineText name = engine_name(method);
    Variant result = {0};
    GDExtensionCallError error;
    engine.variant_call((Variant *)object, &name, pointers, count, &result, &error);
    engine_name_free(&name);
    for (int i = 0; i < count; i++) variant_free(&args[i]);
    return result;
}

uint32_t variant_count(const Variant *container) {
    if (variant_type(container) < VARIANT_TYPE(DICTIONARY)) return 0;
    Variant size = variant_call(container, "size", NULL, 0);
    return (uint32_t)variant_to_int(&size);
}

Variant variant_at(const Variant *array, size_t index) {
    Variant element = {0};
    GDExtensionBool valid, outside;
    engine.variant_get_indexed(array, (GDExtensionInt)index, &element, &valid, &outside);
    return element;
}

Variant variant_find(const Variant *dictionary, const Variant *key) {
    Variant value = {0};
    GDExtensionBool valid;
    engine.variant_get_keyed(dictionary, key, &value, &valid);
    return value;
}

Variant variant_get(const Variant *dictionary, const char *key) {
    Variant name = variant_text(key), value = variant_find(dictionary, &name);
    variant_free(&name);
    return value;
}

void variant_set_at(Variant *array, size_t index, Variant value) {
    GDExtensionBool valid, outside;
    engine.variant_set_indexed(array, (GDExtensionInt)index, &value, &valid, &outside);
    variant_free(&value);
}

void variant_put(Variant *dictionary, const char *key, Variant value) {
    Variant name = variant_text(key);
    GDExtensionBool valid;
    engine.variant_set_keyed(dictionary, &name, &value, &valid);
    variant_free(&name);
    variant_free(&value);
}

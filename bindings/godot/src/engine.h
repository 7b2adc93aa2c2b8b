/* Godot's C interface, and helpers for its Variant type. Every Variant that a function here returns belongs to the
 * caller, who passes it on or calls variant_free. Functions that say "takes" free the Variants given to them. */
#ifndef PICKET_GODOT_ENGINE_H
#define PICKET_GODOT_ENGINE_H

#include <gdextension_interface.h>
#include <stdbool.h>
#include <stdint.h>

/* Opaque values of a single-precision build. All zero is null, or the empty text. */
typedef struct Variant {
    uint64_t opaque[3];
} Variant;

typedef struct EngineText {
    void *opaque;
} EngineText; /* a String or a StringName */

#define VARIANT_TYPE(name) GDEXTENSION_VARIANT_TYPE_##name

#define ENGINE_FUNCTIONS(X)                                                                                            \
    X(ClassdbConstructObject2, classdb_construct_object2)                                                              \
    X(ClassdbGetMethodBind, classdb_get_method_bind)                                                                   \
    X(ClassdbRegisterExtensionClass5, classdb_register_extension_class5)                                               \
    X(ClassdbRegisterExtensionClassMethod, classdb_register_extension_class_method)                                    \
    X(ClassdbUnregisterExtensionClass, classdb_unregister_extension_class)                                             \
    X(GetVariantFromTypeConstructor, get_variant_from_type_constructor)                                                \
    X(GetVariantToTypeConstructor, get_variant_to_type_constructor)                                                    \
    X(ObjectGetInstanceFromId, object_get_instance_from_id)                                                            \
    X(ObjectMethodBindPtrcall, object_method_bind_ptrcall)                                                             \
    X(ObjectSetInstance, object_set_instance)                                                                          \
    X(PackedByteArrayOperatorIndex, packed_byte_array_operator_index)                                                  \
    X(PackedByteArrayOperatorIndexConst, packed_byte_array_operator_index_const)                                       \
    X(PrintError, print_error)                                                                                         \
    X(StringNameNewWithLatin1Chars, string_name_new_with_latin1_chars)                                                 \
    X(StringNewWithUtf8Chars, string_new_with_utf8_chars)                                                              \
    X(StringToUtf8Chars, string_to_utf8_chars)                                                                         \
    X(VariantBooleanize, variant_booleanize)                                                                           \
    X(VariantCall, variant_call)                                                                                       \
    X(VariantConstruct, variant_construct)                                                                             \
    X(VariantDestroy, variant_destroy)                                                                                 \
    X(VariantGetIndexed, variant_get_indexed)                                                                          \
    X(VariantGetKeyed, variant_get_keyed)                                                                              \
    X(VariantGetPtrDestructor, variant_get_ptr_destructor)                                                             \
    X(GetVariantGetInternalPtrFunc, variant_get_ptr_internal_getter)                                                   \
    X(VariantGetType, variant_get_type)                                                                                \
    X(VariantNewCopy, variant_new_copy)                                                                                \
    X(VariantSetIndexed, variant_set_indexed)                                                                          \
    X(VariantSetKeyed, variant_set_keyed)                                                                              \
    X(VariantStringify, variant_stringify)

typedef struct Engine {
#define ENGINE_MEMBER(type, name) GDExtensionInterface##type name;
    ENGINE_FUNCTIONS(ENGINE_MEMBER)
#undef ENGINE_MEMBER
} Engine;

extern Engine engine;

/* False if this Godot lacks a function. */
bool engine_load(GDExtensionInterfaceGetProcAddress get_address);
void engine_report(const char *message);
EngineText engine_name(const char *ascii);
void engine_name_free(EngineText *name);
/* `hash` is the one in Godot's extension_api.json, which later releases keep accepting. */
GDExtensionMethodBindPtr engine_method(const char *class_name, const char *method, GDExtensionInt hash);

/* `value` is laid out as Godot lays out that type. */
Variant variant_from(GDExtensionVariantType type, const void *value);
Variant variant_bool(bool value);
Variant variant_int(int64_t value);
Variant variant_float(double value);
Variant variant_text(const char *utf8);
Variant variant_bytes(const void *bytes, size_t size);
Variant variant_dictionary(void);
/* An Array or a packed array. */
Variant variant_array(GDExtensionVariantType type, size_t count);
Variant variant_copy(const Variant *value);
void variant_free(Variant *value);

GDExtensionVariantType variant_type(const Variant *value);
/* False, leaving `out` alone, unless it has that type. For types that own no memory. */
bool variant_read(const Variant *value, GDExtensionVariantType type, void *out);
/* These two convert between ints and floats, and give 0 for other types. */
int64_t variant_to_int(const Variant *value);
double variant_to_float(const Variant *value);
/* The caller frees it. Null if out of memory. */
char *variant_to_text(const Variant *value);
/* The contents of a PackedByteArray, which last as long as it does. Never null. */
const void *variant_to_bytes(const Variant *value, size_t *size);

/* Takes `args`. Null if the call fails. */
Variant variant_call(const Variant *object, const char *method, Variant *args, int count);
/* Of any array or dictionary; 0 for other types. */
uint32_t variant_count(const Variant *container);
Variant variant_at(const Variant *array, size_t index);
/* Null if the key is missing. */
Variant variant_find(const Variant *dictionary, const Variant *key);
Variant variant_get(const Variant *dictionary, const char *key);
/* These two take `value`. */
void variant_set_at(Variant *array, size_t index, Variant value);
void variant_put(Variant *dictionary, const char *key, Variant value);

#endif

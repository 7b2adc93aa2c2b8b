/* The library's entry point, and the registration of PicketCore. */
#include "convert.h"

#include <stdlib.h>

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

enum {
    USAGE_NIL_IS_VARIANT = 1 << 17, /* Godot's PROPERTY_USAGE_NIL_IS_VARIANT */
    NOTIFICATION_POSTINITIALIZE = 0
};

static GDExtensionClassLibraryPtr library;
static EngineText core_class, parent_class;
static GDExtensionMethodBindPtr notify;

static GDExtensionObjectPtr create_core(void *user, GDExtensionBool send_postinitialize) {
    (void)user;
    Core *core = calloc(1, sizeof *core);
    if (!core) return NULL;
    core->units_per_metre = 1;
    GDExtensionObjectPtr object = engine.classdb_construct_object2(&parent_class);
    engine.object_set_instance(object, &core_class, core);
    const GDExtensionConstTypePtr args[] = {&(int64_t){NOTIFICATION_POSTINITIALIZE}, &(GDExtensionBool){false}};
    if (send_postinitialize) engine.object_method_bind_ptrcall(notify, object, args, NULL);
    return object;
}

static void free_core(void *user, GDExtensionClassInstancePtr core) {
    (void)user;
    core_close(core);
    free(core);
}

static void call_method(void *method, GDExtensionClassInstancePtr instance, const GDExtensionConstVariantPtr *args,
                        GDExtensionInt arg_count, GDExtensionVariantPtr result, GDExtensionCallError *error) {
    Core *core = instance;
    Call call = {.core = core, .world = core->world, .args = args, .arg_count = arg_count};
    pk_status status = ((const Method *)method)->run(&call);
    if (status != PK_OK) engine_report(call.error.status ? call.error.message : pk_world_get_error(core->world));
    blocks_free(&call.scratch);
    *(Variant *)result = variant_type(&call.result) == VARIANT_TYPE(NIL) ? variant_bool(status == PK_OK) : call.result;
    error->error = GDEXTENSION_CALL_OK;
}

/* Every method takes any arguments and gives a Variant, so none needs a signature. */
static void register_method(const Method *method) {
    EngineText name = engine_name(method->name), empty = {0};
    GDExtensionPropertyInfo result = {
        .name = &empty, .class_name = &empty, .hint_string = &empty, .usage = USAGE_NIL_IS_VARIANT};
    const GDExtensionClassMethodInfo info = {.name = &name,
                                             .method_userdata = (void *)method,
                                             .call_func = call_method,
                                             .method_flags =
                                                 GDEXTENSION_METHOD_FLAG_NORMAL | GDEXTENSION_METHOD_FLAG_VARARG,
                                             .has_return_value = true,
                                             .return_value_info = &result};
    engine.classdb_register_extension_class_method(library, &core_class, &info);
    engine_name_free(&name);
}

static void initialize(void *user, GDExtensionInitializationLevel level) {
    (void)user;
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    core_class = engine_name("PicketCore");
    parent_class = engine_name("RefCounted");
    notify = engine_method("Object", "notification", 4023243586);
    bodies_bind();
    const GDExtensionClassCreationInfo5 info = {
        .is_exposed = true, .create_instance_func = create_core, .free_instance_func = free_core};
    engine.classdb_register_extension_class5(library, &core_class, &parent_class, &info);
    const Method *const lists[] = {agent_methods,  asset_methods, body_methods,  draw_methods, level_methods,
                                   script_methods, sense_methods, squad_methods, world_methods};
    for (uint32_t i = 0; i < PK_COUNT(lists); i++)
        for (const Method *method = lists[i]; method->name; method++) register_method(method);
}

static void deinitialize(void *user, GDExtensionInitializationLevel level) {
    (void)user;
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    engine.classdb_unregister_extension_class(library, &core_class);
    engine_name_free(&core_class);
    engine_name_free(&parent_class);
}

EXPORTED GDExtensionBool picket_godot_init(GDExtensionInterfaceGetProcAddress get_address,
                                           GDExtensionClassLibraryPtr loaded, GDExtensionInitialization *out);

GDExtensionBool picket_godot_init(GDExtensionInterfaceGetProcAddress get_address, GDExtensionClassLibraryPtr loaded,
                                  GDExtensionInitialization *out) {
    library = loaded;
    *out = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL, initialize, deinitialize};
    return engine_load(get_address);
}

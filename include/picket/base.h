/* What every other header builds on: statuses, ids, vectors, axes, memory and field tables.
 *
 * Rules of the whole API:
 * - Vectors (positions, velocities, directions) are in the host's axes and units. Plain lengths and speeds are
 *   always metres, times are seconds, and angles are degrees, clockwise seen from above, 0 being forward.
 * - A `_def` struct is filled by its `_init` function, then changed. It is copied by the call that takes it, and so
 *   is whatever it points to, unless a field says otherwise.
 * - A call that lists things takes (out, capacity, stride, &count). It writes at most `capacity` records, `stride`
 *   bytes apart, and sets `count` to how many there are. A call that gives one record takes (out, sizeof *out).
 * - A call that gives bytes takes (buffer, capacity, &size). If they do not fit it returns PK_ERROR_CAPACITY and
 *   sets `size` to what is needed.
 * - Structs grow at their end, but for ids, vectors and those that say that they never do. None has implicit padding
 *   on a 32- or a 64-bit target: members called `reserved` take its place, and must be zero.
 * - Enumerations gain values. Skip those that you do not know.
 * - One thread at a time uses an object. Separate objects need no lock. */
#ifndef PICKET_BASE_H
#define PICKET_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(PK_BUILDING)
#define PK_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define PK_API __attribute__((visibility("default")))
#else
#define PK_API
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define PK_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define PK_PRINTF(text, first)
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define PK_VERSION "1.0.0"
/* No coordinate, length or speed is larger than this many metres. */
#define PK_MAX_COORDINATE 1000000
/* No duration is longer than this many seconds, about three years. */
#define PK_MAX_SECONDS 100000000

#define PK_COUNT(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

/* The version of the library that is linked. */
PK_API const char *pk_version(void);

typedef int32_t pk_status;
enum {
    PK_OK,
    PK_ERROR_ARGUMENT,  /* null, not a number, or out of range */
    PK_ERROR_STALE_ID,  /* the thing was removed, or never existed */
    PK_ERROR_NOT_FOUND, /* nothing has that name */
    PK_ERROR_STATE,     /* not possible now, such as stepping from inside a callback */
    PK_ERROR_MEMORY,    /* the allocator failed; the object is still usable */
    PK_ERROR_CAPACITY,  /* the caller's buffer is too small */
    PK_ERROR_LIMIT,     /* past a stated limit */
    PK_ERROR_ASSETS,    /* the assets have problems, which they list */
    PK_ERROR_FORMAT,    /* foreign, truncated or corrupted data */
    PK_ERROR_VERSION,   /* data from a later release */
    PK_ERROR_IO         /* never from the core, which has no file access */
};

PK_API const char *pk_status_text(pk_status status);

/* Why a call failed, for calls that have no object to keep the message. May always be null. This struct never
 * grows. */
typedef struct pk_error {
    pk_status status;
    char message[508];
} pk_error;

/* Fills `error`, if there is one, and returns `status`. */
PK_API pk_status pk_error_set(pk_error *error, pk_status status, const char *format, ...) PK_PRINTF(3, 4);

typedef struct pk_world pk_world;

/* Ids carry a generation, so a stale one is detected. Zero is null. They survive saving and loading. */
typedef struct pk_agent_id {
    uint64_t bits;
} pk_agent_id;

typedef struct pk_signal_id {
    uint64_t bits;
} pk_signal_id;

typedef struct pk_squad_id {
    uint64_t bits;
} pk_squad_id;

/* A text that a world has interned, so that it can sit in pointer-free state. Zero is the empty text. */
typedef uint32_t pk_name;

typedef struct pk_vec3 {
    float x, y, z;
} pk_vec3;

typedef int32_t pk_axis;
enum {
    PK_AXIS_X = 1,
    PK_AXIS_Y,
    PK_AXIS_Z /* negate for the opposite direction */
};

/* The host's conventions. This struct never grows. */
typedef struct pk_axes {
    pk_axis right, up, forward;
    float units_per_metre;
} pk_axes;

typedef int32_t pk_axes_preset;
enum {
    PK_AXES_GLTF,  /* x right, y up, -z forward, metres: also Godot's, and that of asset files */
    PK_AXES_UNITY, /* x right, y up, z forward, metres */
    PK_AXES_UNREAL /* y right, z up, x forward, centimetres */
};

PK_API void pk_axes_init(pk_axes *axes, pk_axes_preset preset);

/* Like realloc, with blocks aligned as malloc's; a size of zero frees. A null function means libc's. With a job
 * runner it may be called from several threads at once. This struct never grows. */
typedef struct pk_allocator {
    void *(*reallocate)(void *user, void *block, size_t size);
    void *user;
} pk_allocator;

typedef uint32_t pk_type;
enum {
    PK_TYPE_NONE,     /* an absent value */
    PK_TYPE_BOOL,     /* bool */
    PK_TYPE_NUMBER,   /* double */
    PK_TYPE_POSITION, /* pk_vec3; absent when x is NaN */
    PK_TYPE_AGENT,    /* pk_agent_id; absent when null */
    PK_TYPE_LINK,     /* pk_signal_id: what the agent believes of that signal; absent when null */
    PK_TYPE_NAME,     /* pk_name */
    PK_TYPE_ROUTE,    /* pk_name of a list of positions in the assets; absent when zero */
    /* Other ways to store a number. Expressions see them as PK_TYPE_NUMBER. */
    PK_TYPE_FLOAT,
    PK_TYPE_INT32,
    PK_TYPE_UINT32,
    PK_TYPE_UINT16,
    PK_TYPE_UINT8,
    PK_TYPE_INT64,
    PK_TYPE_UINT64
};

enum {
    PK_FIELD_LIVE = 1,    /* an argument that is evaluated again before each update */
    PK_FIELD_OPTIONAL = 2 /* an argument that may be left out or be absent; a number then reads as NaN */
};

/* One member of a struct. A table of these lets Picket hash, save and display that struct. */
typedef struct pk_field {
    const char *name;
    pk_type type;
    uint32_t offset;
    const char *initial;     /* an expression for its default; null: zero, and an argument must be given */
    const char *description; /* for manifests and the studio */
    const char *section;     /* for a name: the section of the assets that must define it; null: any text */
    uint32_t count;          /* above 1 for an array, which is saved but cannot be used in expressions */
    uint32_t flags;
} pk_field;

/* A struct, described. This struct never grows. */
typedef struct pk_table {
    const char *name;
    const pk_field *fields;
    uint32_t field_count, field_stride;
    uint32_t size; /* of the struct */
    uint32_t reserved;
} pk_table;

/* clang-format off */
#define PK_FIELD(record, member, type) {#member, PK_TYPE_##type, offsetof(record, member), NULL, NULL, NULL, 1, 0}
#define PK_FIELD_ARRAY(record, member, type) \
    {#member, PK_TYPE_##type, offsetof(record, member), NULL, NULL, NULL, PK_COUNT(((record *)0)->member), 0}
#define PK_FIELD_WITH(record, member, type, initial, flags, description) \
    {#member, PK_TYPE_##type, offsetof(record, member), initial, description, NULL, 1, flags}
#define PK_TABLE(record, fields) {#record, fields, PK_COUNT(fields), sizeof(pk_field), sizeof(record), 0}
/* clang-format on */

/* A value of an expression, a board key or a property. This struct never grows. */
typedef struct pk_value {
    pk_type type; /* PK_TYPE_NONE to PK_TYPE_ROUTE */
    pk_vec3 position;
    double number; /* also a bool, as 0 or 1 */
    uint64_t id;   /* an agent's or a signal's bits, or a pk_name */
} pk_value;

/* "bool", "number", "position" ...; null for a type that this release does not know. */
PK_API const char *pk_type_text(pk_type type);

/* The maths that Picket itself uses: the same bits on every platform, which libc's does not promise. */
PK_API pk_vec3 pk_math_direction(float facing);  /* a unit vector in the axes of asset files */
PK_API float pk_math_facing(const pk_vec3 *way); /* its inverse, 0 to 360 */

#ifdef __cplusplus
}
#endif
#endif

#include "tiled_marks.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    LISTING_SIZE = 150,
    WORD_SIZE = 16
};

/* These lists end with a null. */
static const char *const collision_words[] = {"collision", "collisions", "collider", "colliders",
                                              "collides",  "collidable", NULL};
static const char *const solid_words[] = {"blocked", "blocking", "solid", "solids", NULL};
static const char *const wall_words[] = {"wall", "walls", "obstacle", "obstacles", "collide", "impassable", NULL};
static const char *const floor_words[] = {"walkable", "passable", NULL};
static const char *const negations[] = {"no", "non", "not", "without", NULL};
/* Words that add nothing to a layer's name, as in "Copy of Wall Objects". */
static const char *const filler_words[] = {"layer",  "copy",    "of",     "tile",  "tiles",
                                           "object", "objects", "shapes", "extra", NULL};
static const char *const false_words[] = {"false", "no", "none", "off", "null", "nil", "n", NULL};

/* In any letter case, with or without spaces, hyphens and underscores, and with or without the word "layer". */
static bool same_name(const char *text, const char *name) {
    for (;; text++, name++) {
        text += strspn(text, " _-");
        name += strspn(name, " _-");
        if (!*name) return !*text || strcasecmp(text, "layer") == 0;
        if (strncasecmp(text, name, 1) != 0) return false;
    }
}

static bool is_one_of(const char *text, const char *const *words) {
    while (*words && !same_name(text, *words)) words++;
    return *words != NULL;
}

static bool is_usual(const char *text) {
    return is_one_of(text, collision_words) || is_one_of(text, solid_words) || is_one_of(text, wall_words);
}

/* The bits of the given names that `text` matches, or all bits for a usual name. */
static uint64_t matches(const WallNames *names, const char *text) {
    uint64_t bits = names->usual && is_usual(text) ? UINT64_MAX : 0;
    for (uint32_t i = 0; *text && i < names->given_count; i++) bits |= (uint64_t)same_name(text, names->given[i]) << i;
    return bits;
}

static WallMark mark_by_name(WallNames *names, const char *text) {
    uint64_t bits = matches(names, text);
    names->found |= bits;
    return bits ? MARKED_WALL : UNMARKED;
}

/* What a property such as `solid` says. An empty text says nothing. */
static WallMark mark_of_value(const json_t *value) {
    if (json_is_boolean(value)) return json_is_true(value) ? MARKED_WALL : MARKED_FLOOR;
    double number = json_number_value(value);
    if (json_is_number(value)) return number != 0 ? MARKED_WALL : MARKED_FLOOR;
    char word[WORD_SIZE];
    if (!json_is_string(value) || sscanf(json_string_value(value), " %15s", word) != 1) return UNMARKED;
    bool is_false = pk_number_parse(word, &number) ? number == 0 : is_one_of(word, false_words);
    return is_false ? MARKED_FLOOR : MARKED_WALL;
}

/* Where properties disagree, the wall wins. */
static WallMark stronger(WallMark a, WallMark b) {
    return a == MARKED_WALL || b == UNMARKED ? a : b;
}

static WallMark mark_by_property(WallNames *names, const char *name, const json_t *value) {
    WallMark mark = mark_of_value(value);
    if (mark == UNMARKED) return UNMARKED;
    if (names->usual && is_one_of(name, floor_words)) return mark == MARKED_WALL ? MARKED_FLOOR : MARKED_WALL;
    if (mark == MARKED_WALL) return mark_by_name(names, name);
    return matches(names, name) ? MARKED_FLOOR : UNMARKED;
}

/* Properties are a list, or a map before Tiled 1.2. One whose type is a class has members, which count as well. */
static WallMark mark_by_properties(WallNames *names, json_t *properties) {
    WallMark mark = UNMARKED;
    const char *key;
    json_t *value;
    json_object_foreach(properties, key, value) {
        mark = stronger(mark,
                        json_is_object(value) ? mark_by_properties(names, value) : mark_by_property(names, key, value));
    }
    for (size_t i = 0; i < json_array_size(properties); i++) {
        const json_t *property = json_array_get(properties, i);
        value = json_object_get(property, "value");
        mark = stronger(mark, mark_by_property(names, pki_tiled_text(property, "name"), value));
        mark = stronger(mark, mark_by_properties(names, value ? value : json_object_get(property, "properties")));
    }
    return mark;
}

/* Many objects and cells may share a template or a tile, so the answer is noted on it. */
static WallMark own_properties_mark(WallNames *names, json_t *holder) {
    const json_t *noted = json_object_get(holder, "@mark");
    if (noted) return json_is_true(noted) ? MARKED_WALL : json_is_false(noted) ? MARKED_FLOOR : UNMARKED;
    WallMark mark = mark_by_properties(names, json_object_get(holder, "properties"));
    json_object_set_new(holder, "@mark", mark == UNMARKED ? json_null() : json_boolean(mark == MARKED_WALL));
    return mark;
}

/* Tiled 1.9 calls it "class", and other releases "type". */
static const char *class_of(const json_t *holder) {
    return pki_tiled_text(holder, *pki_tiled_text(holder, "class") ? "class" : "type");
}

WallMark pki_wall_mark(WallNames *names, json_t *holder) {
    json_t *template = json_object_get(holder, "@template");
    WallMark by_class = mark_by_name(names, class_of(*class_of(holder) ? holder : template));
    WallMark mark = own_properties_mark(names, holder);
    if (mark == UNMARKED) mark = own_properties_mark(names, template);
    return mark == UNMARKED ? by_class : mark;
}

/* Copies the next run of letters, which a capital after a small letter also ends. False at the end of the text. */
static bool next_word(const char **text, char word[WORD_SIZE]) {
    const unsigned char *at = (const unsigned char *)*text;
    while (*at && *at < 0x80 && !isalpha(*at)) at++;
    size_t length = 0;
    for (; *at >= 0x80 || isalpha(*at); at++) {
        if (length && isupper(*at) && islower(at[-1])) break;
        if (length < WORD_SIZE - 1) word[length++] = (char)*at;
    }
    word[length] = 0;
    *text = (const char *)at;
    return length > 0;
}

/* True for "Walls 2" and "Water collision", but not for "Wall shadows" or "No collision". */
static bool names_walls(const WallNames *names, const char *name) {
    bool collision = false, wall = false, other = false;
    for (char word[WORD_SIZE]; next_word(&name, word);) {
        if (is_one_of(word, negations)) return false;
        collision |= is_one_of(word, collision_words);
        wall |= is_one_of(word, solid_words) || (!names->overruled && is_one_of(word, wall_words));
        other |= !is_usual(word) && !is_one_of(word, filler_words) && word[1];
    }
    return collision || (wall && !other);
}

WallMark pki_wall_mark_layer(WallNames *names, json_t *layer) {
    const char *name = pki_tiled_text(layer, "name");
    uint64_t found_elsewhere = names->found;
    names->found = 0;
    bool named = names->usual ? names_walls(names, name) : mark_by_name(names, name) == MARKED_WALL;
    bool by_class = mark_by_name(names, pki_tiled_text(layer, "class")) == MARKED_WALL;
    WallMark mark = own_properties_mark(names, layer);
    names->found_on_layers |= names->found;
    names->found |= found_elsewhere;
    return mark == UNMARKED && (named || by_class) ? MARKED_WALL : mark;
}

bool pki_is_collision_layer(const json_t *layer) {
    const char *name = pki_tiled_text(layer, "name");
    return is_one_of(name, collision_words) || is_one_of(name, solid_words);
}

pk_status pki_wall_names_read(const TiledMap *map, WallNames *names) {
    const pk_assets *assets = map->options->assets;
    pk_item walls = map->options->walls;
    pk_item_kind kind = pk_item_get_kind(assets, walls);
    *names = (WallNames){.usual = kind == PK_ITEM_NONE || kind == PK_ITEM_NULL};
    uint32_t count = names->usual ? 0 : kind == PK_ITEM_LIST ? pk_item_count(assets, walls) : 1;
    for (uint32_t i = 0; i < count; i++) {
        const char *name = pk_item_get_text(assets, kind == PK_ITEM_LIST ? pk_item_at(assets, walls, i) : walls);
        if (!name || count > MAX_WALL_NAMES) {
            return pk_error_set(map->error, PK_ERROR_ARGUMENT, "`walls` is a name, or a list of at most %d",
                                MAX_WALL_NAMES);
        }
        names->given[names->given_count++] = name;
    }
    return PK_OK;
}

/* Adds ", 'name'" unless it is there, and ends with "..." when full. */
static void list_name(char listing[LISTING_SIZE], const char *name) {
    char quoted[48];
    size_t length = strlen(listing), added = (size_t)snprintf(quoted, sizeof quoted, "'%.40s'", name);
    if (!*name || strstr(listing, quoted) || (length && listing[length - 1] == '.')) return;
    snprintf(listing + length, LISTING_SIZE - length, "%s%s", length ? ", " : "",
             length + added + 8 < LISTING_SIZE ? quoted : "...");
}

static void list_properties(char listing[LISTING_SIZE], const json_t *holder) {
    json_t *all = json_object_get(holder, "properties"), *value;
    const char *key;
    json_object_foreach(all, key, value) list_name(listing, key);
    for (size_t i = 0; i < json_array_size(all); i++)
        list_name(listing, pki_tiled_text(json_array_get(all, i), "name"));
}

pk_status pki_wall_names_refuse(const TiledMap *map, const char *name) {
    char layers[LISTING_SIZE] = "", properties[LISTING_SIZE] = "", cause[128];
    for (uint32_t i = 0; i < map->layers.count; i++) list_name(layers, pki_tiled_text(map->layers.at[i].json, "name"));
    for (uint32_t i = 0; i < map->tilesets.count; i++) {
        const Tileset *tileset = &map->tilesets.at[i];
        for (uint32_t k = 0; k < tileset->entries.count; k++) list_properties(properties, tileset->entries.at[k].json);
    }
    snprintf(cause, sizeof cause, "no layer is named '%.40s', and nothing has that class or property",
             name ? name : "");
    return pki_tiled_fail(map, NULL, PK_ERROR_NOT_FOUND, "%s. Layers: %s. Tile properties: %s",
                          name ? cause
                               : "no walls found: set `walls` to a layer, a class or a property, or to [] for none",
                          *layers ? layers : "none", *properties ? properties : "none");
}

/* Reading a document's maps into structs, and writing them back, by tables of keys. */
#include "base/document_private.h"

#include "base/maths.h"

#include <stdio.h>

static pk_key schema_key(const pk_schema *schema, uint32_t index) {
    pk_key key = {0};
    pki_record_in(&key, sizeof key, schema->keys, schema->key_stride, index);
    return key;
}

bool pki_nth_word(const char *words, uint32_t index, char word[48]) {
    for (; words && index; index--) words = strchr(words, '|') ? strchr(words, '|') + 1 : NULL;
    if (words) snprintf(word, 48, "%.*s", (int)strcspn(words, "|"), words);
    return words != NULL;
}

static bool parse_word(const char *text, const char *words, uint32_t *out) {
    char word[48];
    for (uint32_t i = 0; pki_nth_word(words, i, word); i++)
        if (pki_same_keyword(word, text)) {
            *out = i;
            return true;
        }
    return false;
}

static bool parse_color(const char *text, uint32_t *out) {
    static const char digits[] = "0123456789abcdef0123456789ABCDEF";
    text += *text == '#';
    size_t size = strlen(text);
    if (strspn(text, digits) != size || (size != 3 && size != 4 && size != 6 && size != 8)) return false;
    uint32_t color = 0;
    for (; *text; text++) {
        uint32_t digit = (uint32_t)(strchr(digits, *text) - digits) % 16;
        color = size <= 4 ? color << 8 | digit * 17 : color << 4 | digit;
    }
    *out = size % 3 ? color : color << 8 | 0xff;
    return true;
}

/* A scalar, with no check of its range. */
static bool parse_scalar(const char *text, const pk_key *key, void *out) {
    double number;
    uint32_t index;
    switch (key->kind) {
    case PK_KEY_BOOL:
        if (!parse_word(text, "false|true|no|yes|off|on|0|1", &index)) return false;
        *(uint32_t *)out = index % 2;
        return true;
    case PK_KEY_INT:
        if (!pk_number_parse(text, &number) || number != floor(number) || fabs(number) > INT32_MAX) return false;
        *(int32_t *)out = (int32_t)number;
        return true;
    case PK_KEY_FLOAT:
        if (!pk_number_parse(text, &number)) return false;
        *(float *)out = (float)number;
        return true;
    case PK_KEY_DOUBLE: return pk_number_parse(text, out);
    case PK_KEY_WORD: return parse_word(text, key->words, out);
    case PK_KEY_COLOR: return parse_color(text, out);
    case PK_KEY_TEXT:
    case PK_KEY_NAME: *(const char **)out = text; return true;
    default: return false;
    }
}

void pk_schema_init(const pk_schema *schema, void *out) {
    for (uint32_t i = 0; schema && out && i < schema->key_count; i++) {
        pk_key key = schema_key(schema, i);
        void *member = (char *)out + key.offset;
        if (!key.initial || parse_scalar(key.initial, &key, member) || key.kind != PK_KEY_PAIR) continue;
        const char *at = key.initial;
        for (int n = 0; at && n < 2; n++) {
            at += strspn(at, "[, ");
            double size = 0, sign = *at == '-' ? -1 : 1;
            at = pki_scan_number(at + (sign < 0), &size);
            ((float *)member)[n] = (float)(sign * size);
        }
    }
}

static bool report_expected(pk_assets *assets, pk_item item, const pk_key *key, const char *expected) {
    char found[80];
    pk_assets_report(assets, item, "'%s' must be %s, not %s", key->name, expected,
                     pki_item_describe(assets, item, found));
    return false;
}

static bool read_number_key(pk_assets *assets, pk_item item, const pk_key *key, void *out) {
    const char *text = pk_item_get_text(assets, item);
    double number;
    if (!pk_number_parse(text, &number)) return report_expected(assets, item, key, "a number");
    if (key->kind == PK_KEY_INT && number != floor(number)) return report_expected(assets, item, key, "a whole number");
    double stored = key->kind == PK_KEY_FLOAT ? (float)number : number;
    bool above = key->flags & PK_KEY_ABOVE_MIN, low = above ? stored <= key->min : number < key->min;
    if (!low && number <= key->max) return parse_scalar(text, key, out);
    char range[96];
    if (key->max < 10000 && !above)
        snprintf(range, sizeof range, "from %.10g to %.10g", key->min, key->max);
    else if (low)
        snprintf(range, sizeof range, "%s %.10g", above ? "above" : "at least", key->min);
    else
        snprintf(range, sizeof range, "at most %.10g", key->max);
    pk_assets_report(assets, item, "'%s' must be %s, not %.40s", key->name, range, text);
    return false;
}

static bool read_word_key(pk_assets *assets, pk_item item, const pk_key *key, void *out) {
    const char *text = pk_item_get_text(assets, item);
    if (text && parse_word(text, key->words, out)) return true;
    char words[16][48], list[256] = "", hint[160], found[80];
    Nearest nearest = {.wrong = text};
    for (uint32_t i = 0; i < PK_COUNT(words) && pki_nth_word(key->words, i, words[i]); i++) {
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%.47s", i ? ", " : "", words[i]);
        pki_nearest_offer(&nearest, words[i]);
    }
    pk_assets_report(assets, item, "'%s' must be one of %s, not %s%s", key->name, list,
                     pki_item_describe(assets, item, found), pki_nearest_hint(&nearest, hint));
    return false;
}

pk_item pki_item_definition(pk_assets *assets, pk_item at, const char *section, const char *name) {
    pk_item definitions = pk_item_get(assets, pk_assets_root(assets), section);
    pk_item found = pk_item_find(assets, definitions, name);
    if (found) return found;
    Nearest nearest = {.wrong = name};
    pki_nearest_offer_keys(&nearest, assets, definitions);
    /* Makes a section's name singular for messages: "sensors" gives "sensor", and "duties" gives "duty". */
    int size = (int)strlen(section);
    bool ies = size > 3 && !strcmp(section + size - 3, "ies"), plural = size && section[size - 1] == 's';
    char what[48];
    snprintf(what, sizeof what, "%.*s%s", ies ? size - 3 : size - plural, section, ies ? "y" : "");
    if (pk_item_count(assets, definitions))
        pki_report_unknown(assets, at, what, &nearest);
    else
        pk_assets_report(assets, at, "unknown %s '%.100s'; define it under '%s', or include a file that does", what,
                         name, section);
    return 0;
}

static bool read_floats(pk_assets *assets, pk_item list, const pk_key *key, float *out) {
    pk_key number = *key;
    number.kind = PK_KEY_FLOAT;
    bool sound = true;
    for (uint32_t i = 0; i < pk_item_count(assets, list); i++)
        sound &= read_number_key(assets, pk_item_at(assets, list, i), &number, &out[i]);
    return sound;
}

static bool read_position_key(pk_assets *assets, pk_item item, const pk_key *key, pk_vec3 *out) {
    const char *name = pk_item_get_text(assets, item);
    if (pki_is_identifier(name) && !(item = pki_item_definition(assets, item, "points", name))) return false;
    uint32_t count = pk_item_get_kind(assets, item) == PK_ITEM_LIST ? pk_item_count(assets, item) : 0;
    if (count != 2 && count != 3) {
        if (!count) return report_expected(assets, item, key, "a position, [x, z] or [x, y, z]");
        pk_assets_report(assets, item, "'%s' must be a position, [x, z] or [x, y, z], not a list of %u", key->name,
                         count);
        return false;
    }
    float read[3];
    pk_key coordinate = {.name = key->name, .min = -PK_MAX_COORDINATE, .max = PK_MAX_COORDINATE};
    if (!read_floats(assets, item, &coordinate, read)) return false;
    *out = (pk_vec3){read[0], count == 3 ? read[1] : NAN, read[count - 1]};
    return true;
}

static bool read_pair_key(pk_assets *assets, pk_item item, const pk_key *key, void *out) {
    float pair[2];
    if (pk_item_get_kind(assets, item) != PK_ITEM_LIST || pk_item_count(assets, item) != 2) {
        pk_assets_report(assets, item, "'%s' must be a list of two numbers", key->name);
        return false;
    }
    if (!read_floats(assets, item, key, pair)) return false;
    memcpy(out, pair, sizeof pair);
    return true;
}

static bool read_container_key(pk_assets *assets, pk_item item, const pk_key *key, pk_item *out) {
    pk_item_kind kind = pk_item_get_kind(assets, item);
    if (key->kind == PK_KEY_LIST && kind != PK_ITEM_LIST && kind != PK_ITEM_NULL)
        return report_expected(assets, item, key, "a list");
    if ((key->kind == PK_KEY_MAP || key->kind == PK_KEY_NAMED) && kind != PK_ITEM_MAP && kind != PK_ITEM_NULL)
        return report_expected(assets, item, key, "a map");
    *out = item;
    return true;
}

bool pk_item_read_key(pk_assets *assets, pk_item item, const pk_key *key, void *out) {
    if (!assets || !key || !out) return false;
    const char *text = pk_item_get_text(assets, item);
    switch (key->kind) {
    case PK_KEY_BOOL:
        return (text && parse_scalar(text, key, out)) || report_expected(assets, item, key, "true or false");
    case PK_KEY_INT:
    case PK_KEY_FLOAT:
    case PK_KEY_DOUBLE: return read_number_key(assets, item, key, out);
    case PK_KEY_WORD: return read_word_key(assets, item, key, out);
    case PK_KEY_TEXT: return text ? parse_scalar(text, key, out) : report_expected(assets, item, key, "a text");
    case PK_KEY_NAME:
        if (!text) return report_expected(assets, item, key, "a name");
        return (!key->words || pki_item_definition(assets, item, key->words, text)) && parse_scalar(text, key, out);
    case PK_KEY_POSITION: return read_position_key(assets, item, key, out);
    case PK_KEY_PAIR: return read_pair_key(assets, item, key, out);
    case PK_KEY_COLOR:
        return (text && parse_scalar(text, key, out)) ||
               report_expected(assets, item, key, "a colour in quotes, such as \"#ff000060\"");
    default: return read_container_key(assets, item, key, out);
    }
}

bool pki_item_read_part(pk_assets *assets, pk_item map, const pk_schema *schema, void *out) {
    pk_schema_init(schema, out);
    bool sound = true;
    for (uint32_t i = 0; i < schema->key_count; i++) {
        pk_key key = schema_key(schema, i);
        pk_item value = pk_item_get(assets, map, key.name);
        if (value) {
            sound &= pk_item_read_key(assets, value, &key, (char *)out + key.offset);
        } else if (key.flags & PK_KEY_REQUIRED) {
            pk_assets_report(assets, map, "this %s needs '%s'", schema->name, key.name);
            sound = false;
        }
    }
    return sound;
}

void pki_key_choices_offer(KeyChoices *choices, const char *name) {
    static const char more[] = ", ...";
    pki_nearest_offer(&choices->nearest, name);
    size_t used = strlen(choices->list), room = sizeof choices->list - used;
    if (!name || strstr(choices->list, more)) return;
    if (strlen(name) + 2 + sizeof more <= room)
        snprintf(choices->list + used, room, "%s%s", used ? ", " : "", name);
    else
        snprintf(choices->list + used, room, "%s", more);
}

/* YAML reads {log: Halt, thief} as two keys, the second with no value. */
static bool is_rest_of_value(const pk_assets *assets, pk_item map, uint32_t index) {
    if (!index || pk_item_get_kind(assets, pk_item_at(assets, map, index)) != PK_ITEM_NULL) return false;
    pk_item before = pk_item_at(assets, map, index - 1);
    uint32_t line = 0, line_before = 0;
    return pk_item_get_kind(assets, before) == PK_ITEM_TEXT && pk_item_get_place(assets, before, &line_before, NULL) &&
           pk_item_get_place(assets, pk_item_key_at(assets, map, index), &line, NULL) && line == line_before;
}

void pki_report_unknown_key(pk_assets *assets, pk_item map, uint32_t index, const char *owner,
                            const KeyChoices *choices) {
    const char *wrong = choices->nearest.wrong, *list = "";
    char nearest[160];
    const char *hint = pki_nearest_hint(&choices->nearest, nearest);
    if (strchr(wrong, ':')) {
        hint = "; put a space after the colon";
    } else if (is_rest_of_value(assets, map, index)) {
        hint = "; inside {..} a comma ends a value, so quote a text or an expression, and put a position in [..]";
    } else if (!*hint && *choices->list) {
        hint = "; it takes ";
        list = choices->list;
    }
    pk_assets_report(assets, pk_item_key_at(assets, map, index), "unknown key '%.100s' in this %s%s%s", wrong, owner,
                     hint, list);
}

bool pki_item_check_keys(pk_assets *assets, pk_item map, const char *owner, const pk_schema *const *schemas,
                         uint32_t schema_count, const char *const *others, uint32_t other_count) {
    uint32_t before = assets->report_count;
    for (uint32_t i = 0; i < pk_item_count(assets, map) && assets->report_count - before < PK_MAX_PROBLEMS; i++) {
        pk_item key = pk_item_key_at(assets, map, i);
        const char *text = pk_item_get_text(assets, key);
        KeyChoices choices = {.nearest.wrong = text};
        bool known = false;
        /* The keys are searched again for a "did you mean" hint, but only when a key is wrong. */
        for (int pass = 0; pass < 2 && !known; pass++)
            for (uint32_t s = 0; s <= schema_count; s++) {
                uint32_t count = s == schema_count ? other_count : schemas[s] ? schemas[s]->key_count : 0;
                for (uint32_t n = 0; n < count && !known; n++) {
                    const char *name = s == schema_count ? others[n] : schema_key(schemas[s], n).name;
                    if (pass)
                        pki_key_choices_offer(&choices, name);
                    else
                        known = pki_same_keyword(name, text);
                }
            }
        if (!known)
            pki_report_unknown_key(assets, map, i, owner, &choices);
        else if (pki_item_keyword(assets, map, text) != key)
            pk_assets_report(assets, key, "the key '%s' is repeated", text);
    }
    return assets->report_count == before;
}

bool pk_item_read(pk_assets *assets, pk_item map, const pk_schema *schema, void *out, const char *const *others,
                  uint32_t other_count) {
    if (!assets || !schema || !out) return false;
    pk_item_kind kind = pk_item_get_kind(assets, map);
    if (kind == PK_ITEM_TEXT || kind == PK_ITEM_LIST) {
        char found[80];
        pk_schema_init(schema, out);
        pk_assets_report(assets, map, "this %s must be a map of keys, not %s", schema->name,
                         pki_item_describe(assets, map, found));
        return false;
    }
    bool keys_known = pki_item_check_keys(assets, map, schema->name, &schema, 1, others, others ? other_count : 0);
    return pki_item_read_part(assets, map, schema, out) && keys_known;
}

static pk_item write_key(pk_assets *assets, const pk_key *key, const void *member) {
    char text[48];
    switch (key->kind) {
    case PK_KEY_BOOL: return pk_item_text(assets, *(const uint32_t *)member ? "true" : "false");
    case PK_KEY_INT: return pk_item_number(assets, *(const int32_t *)member);
    case PK_KEY_FLOAT: return pki_item_float(assets, *(const float *)member);
    case PK_KEY_DOUBLE: return pk_item_number(assets, *(const double *)member);
    case PK_KEY_WORD:
        /* An enum value that has no word is written as a number, which the reader will then refuse. */
        if (pki_nth_word(key->words, *(const uint32_t *)member, text)) return pk_item_text(assets, text);
        return pk_item_number(assets, *(const uint32_t *)member);
    case PK_KEY_TEXT:
    case PK_KEY_NAME: return *(const char *const *)member ? pk_item_text(assets, *(const char *const *)member) : 0;
    case PK_KEY_POSITION: return pk_item_position(assets, member);
    case PK_KEY_PAIR:
        return pk_item_position(assets, &(pk_vec3){((const float *)member)[0], NAN, ((const float *)member)[1]});
    case PK_KEY_COLOR:
        snprintf(text, sizeof text, "#%08x", *(const uint32_t *)member);
        return pk_item_text(assets, text);
    default: return *(const pk_item *)member;
    }
}

pk_item pk_item_write(pk_assets *assets, const pk_schema *schema, const void *record) {
    pk_item map = schema && record ? pk_item_map(assets) : 0;
    for (uint32_t i = 0; map && i < schema->key_count; i++) {
        pk_key key = schema_key(schema, i);
        pk_item value = write_key(assets, &key, (const char *)record + key.offset);
        if (value) map = pk_item_put(assets, map, key.name, value);
    }
    return map;
}

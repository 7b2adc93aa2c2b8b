/* Saves that are well formed but hold any state. Changing bytes mostly breaks the lengths around them, so here the
 * input is a list of edits to a real save's fields, which is then written anew.
 *
 * The first byte chooses the save. Each edit is four bytes: a field among those of all the save's tables (two bytes),
 * which of its values to change, and how. */
#include "fuzz.h"

#include "base/bytes.h"
#include "base/fields.h"
#include "base/hash.h"

#include <float.h>
#include <math.h>

enum {
    MOST_FIELDS = 1024,
    MOST_EDITS = 8
};

typedef struct Field {
    pk_type type;
    uint32_t count;
    uint32_t total, seen; /* of its values in the save */
} Field;

typedef struct Edit {
    uint32_t field, which, how;
} Edit;

typedef struct Rewriter {
    Field fields[MOST_FIELDS];
    uint32_t first_fields[MOST_FIELDS]; /* of each table, and one past the last */
    uint32_t field_count, text_count;
    Edit edits[MOST_EDITS];
    uint32_t edit_count;
} Rewriter;

static void read_tables(Rewriter *rewriter, Reader trailer) {
    rewriter->text_count = (uint32_t)pki_read_varint(&trailer);
    for (uint32_t i = 0; i < rewriter->text_count; i++) pki_read_text(&trailer);
    for (uint64_t table = 0, tables = pki_read_varint(&trailer); table < tables; table++) {
        for (uint64_t left = pki_read_varint(&trailer); left; left--) {
            REQUIRE(rewriter->field_count < MOST_FIELDS);
            Field *field = &rewriter->fields[rewriter->field_count++];
            pki_read_varint(&trailer);
            field->type = (pk_type)pki_read_varint(&trailer);
            field->count = (uint32_t)pki_read_varint(&trailer);
        }
        rewriter->first_fields[table + 1] = rewriter->field_count;
    }
    REQUIRE(!trailer.failed && trailer.at == trailer.end);
}

static double odd_number(double number, uint32_t how) {
    static const double numbers[] = {0,    -1,   1,     0.5,   1e-30,  360, 1e6,     -1e6,     1.5e7,
                                     1e19, 3e38, -3e38, 1e300, -1e300, NAN, DBL_MIN, INFINITY, -INFINITY};
    return how % 24 < PK_COUNT(numbers) ? numbers[how % 24] : number + (double)(how % 24) - 20.5;
}

static uint64_t odd_word(uint64_t word, uint32_t how) {
    /* Signed numbers are zigzagged, so an odd word is negative. */
    static const uint64_t words[] = {255,        65535,      1000000,          INT32_MAX, UINT32_MAX - 1,
                                     UINT32_MAX, 1ull << 62, (1ull << 62) - 1, INT64_MAX, UINT64_MAX - 1,
                                     UINT64_MAX};
    if (how < 96) return how % 24;
    if (how < 160) return word + how % 8 - 4;
    return words[how % PK_COUNT(words)];
}

static void rewrite_float(Reader *from, Writer *to, const Edit *edit) {
    float number = pki_read_float(from);
    double odd = edit ? odd_number(number, edit->how) : number;
    pki_write_float(to, fabs(odd) > FLT_MAX ? INFINITY : (float)odd);
}

static void rewrite_word(Reader *from, Writer *to, const Edit *edit) {
    uint64_t word = pki_read_varint(from);
    pki_write_varint(to, edit ? odd_word(word, edit->how) : word);
}

static void rewrite_value(const Rewriter *rewriter, pk_type type, const Edit *edit, Reader *from, Writer *to) {
    if (type == PK_TYPE_FLOAT) {
        rewrite_float(from, to, edit);
    } else if (type == PK_TYPE_NUMBER) {
        double number = pki_read_double(from);
        pki_write_double(to, edit ? odd_number(number, edit->how) : number);
    } else if (type == PK_TYPE_POSITION) {
        for (uint32_t axis = 0; axis < 3; axis++) rewrite_float(from, to, edit && edit->how / 86 == axis ? edit : NULL);
    } else if (edit && (type == PK_TYPE_NAME || type == PK_TYPE_ROUTE)) {
        uint64_t text = pki_read_varint(from);
        pki_write_varint(to, edit->how < 16 ? 0 : (text + pki_mix(edit->how)) % (rewriter->text_count + 1));
    } else if (type == PK_TYPE_AGENT || type == PK_TYPE_LINK) {
        rewrite_word(from, to, edit && edit->how % 5 ? edit : NULL);
        rewrite_word(from, to, edit && edit->how % 5 < 2 ? edit : NULL);
    } else {
        rewrite_word(from, to, edit);
    }
}

/* Returns how many times the record is to stand: the last two ways of an edit drop it and repeat it. */
static uint32_t rewrite_record(Rewriter *rewriter, uint64_t table, Reader *from, Writer *to) {
    uint32_t copies = 1;
    for (uint32_t index = rewriter->first_fields[table]; index < rewriter->first_fields[table + 1]; index++) {
        Field *field = &rewriter->fields[index];
        for (uint32_t i = 0; i < field->count; i++, field->seen++) {
            const Edit *edit = NULL;
            for (const Edit *at = rewriter->edits; at < rewriter->edits + rewriter->edit_count; at++)
                if (at->field == index && at->which % field->total == field->seen) edit = at;
            if (edit && edit->how >= 248) copies = edit->how % 2 * 2;
            rewrite_value(rewriter, field->type, copies == 1 ? edit : NULL, from, to);
        }
    }
    return copies;
}

static void rewrite_records(Rewriter *rewriter, Reader from, Writer *to) {
    uint64_t table = pki_read_varint(&from), count = 0;
    Writer records = {.allocator = to->allocator};
    for (uint64_t left = pki_read_varint(&from); left; left--) {
        Writer record = {.allocator = to->allocator};
        for (uint32_t copies = rewrite_record(rewriter, table, &from, &record); copies; copies--, count++)
            pki_write_bytes(&records, record.bytes.at, record.bytes.count);
        ARRAY_FREE(to->allocator, record.bytes);
    }
    REQUIRE(!from.failed && from.at == from.end);
    pki_write_varint(to, table);
    pki_write_varint(to, count);
    pki_write_bytes(to, records.bytes.at, records.bytes.count);
    ARRAY_FREE(to->allocator, records.bytes);
}

static void rewrite_entries(Rewriter *rewriter, Reader from, Writer *to) {
    while (from.at < from.end) {
        uint64_t tag = pki_read_varint(&from), size = pki_read_varint(&from);
        const uint8_t *start = pki_read_bytes(&from, size);
        Writer body = {.allocator = to->allocator};
        (tag & 1 ? rewrite_records : rewrite_entries)(rewriter, (Reader){start, from.at, false}, &body);
        pki_write_varint(to, tag);
        pki_write_varint(to, body.bytes.count);
        pki_write_bytes(to, body.bytes.at, body.bytes.count);
        ARRAY_FREE(to->allocator, body.bytes);
    }
}

static void rewrite_save(Rewriter *rewriter, Bytes save, Writer *to) {
    const uint8_t *body = save.at + ENVELOPE_SIZE, *trailer = body + pki_load_le(body, 4);
    if (!rewriter->field_count) read_tables(rewriter, (Reader){trailer, save.at + save.size, false});
    to->bytes.count = 0;
    pki_write_bytes(to, save.at, ENVELOPE_SIZE + 4);
    rewrite_entries(rewriter, (Reader){body + 4, trailer, false}, to);
    pki_store_le(to->bytes.at + ENVELOPE_SIZE, to->bytes.count - ENVELOPE_SIZE, 4);
    pki_write_bytes(to, trailer, (size_t)(save.at + save.size - trailer));
    mend_envelope(to->bytes.at, to->bytes.count);
    for (Field *field = rewriter->fields; field < rewriter->fields + rewriter->field_count; field++) {
        field->total = field->seen;
        field->seen = 0;
    }
}

static void make_seeds(SeedFn add) {
    uint64_t stream = 1;
    for (uint32_t i = 0; i < 8 * SAVE_COUNT; i++) {
        uint8_t seed[9] = {(uint8_t)i};
        pki_store_le(seed + 1, pki_random_next(&stream), 8);
        add((Bytes){seed, i < SAVE_COUNT ? 1 : sizeof seed});
    }
}

static bool run(Bytes input) {
    static Rewriter counted[SAVE_COUNT];
    uint32_t index = take_byte(&input) % SAVE_COUNT;
    Bytes save = full_game_save(index);
    pk_allocator allocator = pki_allocator_or_default(NULL);
    Writer edited = {.allocator = &allocator};
    if (!counted[index].field_count) {
        rewrite_save(&counted[index], save, &edited);
        REQUIRE(edited.bytes.count == save.size && !memcmp(edited.bytes.at, save.at, save.size));
    }
    Rewriter rewriter = counted[index];
    for (; input.size >= 4 && rewriter.edit_count < MOST_EDITS; input.at += 4, input.size -= 4)
        rewriter.edits[rewriter.edit_count++] =
            (Edit){(uint32_t)pki_load_le(input.at, 2) % rewriter.field_count, input.at[2], input.at[3]};
    rewrite_save(&rewriter, save, &edited);
    bool taken = load_and_step(index, (Bytes){edited.bytes.at, edited.bytes.count});
    ARRAY_FREE(&allocator, edited.bytes);
    return taken;
}

const FuzzTarget fuzz_state = {"state", make_seeds, run};

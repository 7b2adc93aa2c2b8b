#include "inspect/delta.h"

enum {
    RUN_MOST_NEW = 7,
    RUN_MOST_COPIED = 15,
    RUN_JUMPS = 128,
    DELTA_WINDOW = 48,      /* bytes of records that are lined up at a time */
    DELTA_REACH = 12,       /* how far to either side their place in the base is looked for */
    DELTA_LOOKAHEAD = 4,    /* entries of the base that are tried for a match */
    DELTA_DEEPEST = 16,     /* groups below this are compared as plain bytes */
    DELTA_MOST_GROWTH = 64, /* a result outgrows its base by at most this many times the delta's size */
    SAVE_ENTRIES_START = ENVELOPE_SIZE + 4
};

typedef struct Differ {
    const uint8_t *base, *base_end, *save;
    Writer *runs;
    uint8_t *fresh; /* where the next new byte goes */
    int64_t shift;  /* of the base against the save, in the open run */
    int64_t jump;   /* that the open run starts with */
    uint32_t copied, added;
} Differ;

static void close_run(Differ *differ) {
    uint32_t added = differ->added < RUN_MOST_NEW ? differ->added : RUN_MOST_NEW;
    uint32_t copied = differ->copied < RUN_MOST_COPIED ? differ->copied : RUN_MOST_COPIED;
    pki_write_fixed(differ->runs, added | copied << 3 | (differ->jump ? RUN_JUMPS : 0), 1);
    if (differ->jump) pki_write_signed(differ->runs, differ->jump);
    if (copied == RUN_MOST_COPIED) pki_write_varint(differ->runs, differ->copied - copied);
    if (added == RUN_MOST_NEW) pki_write_varint(differ->runs, differ->added - added);
    differ->jump = differ->copied = differ->added = 0;
}

static void add_new_bytes(Differ *differ, const uint8_t *bytes, size_t count) {
    memcpy(differ->fresh, bytes, count);
    differ->fresh += count;
    differ->added += (uint32_t)count;
}

PKI_INLINE void add_copied_bytes(Differ *differ, const uint8_t *old, const uint8_t *bytes, size_t count) {
    int64_t shift = (old - differ->base) - (bytes - differ->save);
    if (shift != differ->shift || differ->added) {
        close_run(differ);
        differ->jump = shift - differ->shift;
        differ->shift = shift;
    }
    differ->copied += (uint32_t)count;
}

PKI_INLINE size_t first_difference(const uint8_t *a, const uint8_t *b, size_t at, size_t end) {
    for (; at + 8 <= end; at += 8) {
        uint64_t differing = pki_load_le(a + at, 8) ^ pki_load_le(b + at, 8);
        if (differing) return at + pki_lowest_bit(differing) / 8;
    }
    while (at < end && a[at] == b[at]) at++;
    return at;
}

/* Byte for byte against `old`, which lies in the base. */
static void diff_aligned(Differ *differ, const uint8_t *old, const uint8_t *bytes, size_t count) {
    size_t room = (size_t)(differ->base_end - old), shared = count < room ? count : room;
    for (size_t at = 0; at < shared;) {
        size_t end = first_difference(old, bytes, at, shared);
        /* A single unchanged byte between changes is cheaper to store as a new byte than as a copy. */
        if (end - at > 1 || (end > at && (!differ->added || end == shared))) {
            add_copied_bytes(differ, old + at, bytes + at, end - at);
            at = end;
        }
        while (end < shared && old[end] != bytes[end]) end++;
        for (differ->added += (uint32_t)(end - at); at < end; at++) *differ->fresh++ = bytes[at];
    }
    if (count > shared) add_new_bytes(differ, bytes + shared, count - shared);
}

static uint32_t count_equal_bytes(const Differ *differ, int64_t offset, const uint8_t *bytes, size_t count) {
    if (offset < 0 || offset + (int64_t)count > differ->base_end - differ->base) return 0;
    uint32_t equal = 0;
    const uint8_t *old = differ->base + offset;
    const uint64_t ones = UINT64_MAX / 255, lows = 127 * ones;
    size_t i = 0;
    for (; i + 8 <= count; i += 8) {
        uint64_t differing = pki_load_le(old + i, 8) ^ pki_load_le(bytes + i, 8);
        uint64_t zero_bytes = ~(((differing & lows) + lows) | differing) >> 7 & ones;
        equal += (uint32_t)(zero_bytes * ones >> 56);
    }
    for (; i < count; i++) equal += old[i] == bytes[i];
    return equal;
}

/* A varint that changes length shifts all that follows, so each window searches the base for its best alignment. */
static void diff_records(Differ *differ, Reader old, Reader now) {
    size_t size = pki_reader_left(&now);
    if (size == pki_reader_left(&old) && size <= 8 * DELTA_WINDOW) {
        diff_aligned(differ, old.at, now.at, size);
        return;
    }
    int64_t offset = old.at - differ->base, base_size = differ->base_end - differ->base;
    for (size_t count; (count = pki_reader_left(&now)) != 0; now.at += count, offset += (int64_t)count) {
        if (count > DELTA_WINDOW) count = DELTA_WINDOW;
        uint32_t best = count_equal_bytes(differ, offset, now.at, count);
        int64_t centre = offset;
        for (int64_t tried = 1; tried <= 2 * DELTA_REACH && best * 8 < count * 5; tried++) {
            int64_t other = centre + (tried & 1 ? (tried + 1) / 2 : -tried / 2);
            uint32_t equal = count_equal_bytes(differ, other, now.at, count);
            if (equal <= best + 2) continue;
            best = equal;
            offset = other;
        }
        diff_aligned(differ, differ->base + (offset < base_size ? offset : base_size), now.at, count);
    }
}

typedef struct SaveEntry {
    const uint8_t *start;
    uint64_t tag; /* odd for records */
    Reader body;
} SaveEntry;

/* The save is our own, so it is trusted. */
PKI_INLINE SaveEntry read_save_entry(Reader *entries) {
    SaveEntry entry = {.start = entries->at};
    if (entries->at[0] < 128 && entries->at[1] < 128) {
        entry.tag = entries->at[0];
        entry.body = (Reader){entries->at + 2, entries->at + 2 + entries->at[1], false};
        entries->at = entry.body.end;
    } else {
        entry.tag = pki_read_varint(entries);
        entry.body = pki_read_sized(entries);
    }
    return entry;
}

/* Moves `entries` past the match, if there is one. */
static bool match_save_entry(Reader *entries, uint64_t tag, SaveEntry *match) {
    Reader ahead = *entries;
    for (uint32_t tried = 0; tried < DELTA_LOOKAHEAD && ahead.at < ahead.end; tried++) {
        *match = read_save_entry(&ahead);
        if (match->tag != tag) continue;
        *entries = ahead;
        return true;
    }
    return false;
}

static void diff_entries(Differ *differ, Reader old, Reader now, uint32_t depth) {
    while (now.at < now.end) {
        SaveEntry entry = read_save_entry(&now), match;
        size_t size = (size_t)(now.at - entry.start);
        if (!match_save_entry(&old, entry.tag, &match)) {
            add_new_bytes(differ, entry.start, size);
        } else if (size == (size_t)(old.at - match.start) && !memcmp(match.start, entry.start, size)) {
            add_copied_bytes(differ, match.start, entry.start, size);
        } else {
            diff_aligned(differ, match.start, entry.start, (size_t)(entry.body.at - entry.start));
            if (entry.tag & 1 || depth == DELTA_DEEPEST)
                diff_records(differ, match.body, entry.body);
            else
                diff_entries(differ, match.body, entry.body, depth + 1);
        }
    }
}

static const uint8_t *save_trailer(Reader save) {
    return save.at + ENVELOPE_SIZE + pki_load_le(save.at + ENVELOPE_SIZE, 4);
}

void pki_delta_write(Reader base, Reader save, Writer *scratch, Writer *out) {
    size_t size = pki_reader_left(&save);
    scratch->bytes.count = out->bytes.count = 0;
    out->failed |= !ARRAY_RESERVE(out->allocator, out->bytes, size);
    if (out->failed) return;
    Differ differ = {.base = base.at, .base_end = base.end, .save = save.at, .runs = scratch, .fresh = out->bytes.at};
    if (pki_reader_left(&base)) {
        const uint8_t *old_trailer = save_trailer(base), *trailer = save_trailer(save);
        diff_aligned(&differ, base.at, save.at, SAVE_ENTRIES_START);
        diff_entries(&differ, (Reader){base.at + SAVE_ENTRIES_START, old_trailer, false},
                     (Reader){save.at + SAVE_ENTRIES_START, trailer, false}, 0);
        diff_records(&differ, (Reader){old_trailer, base.end, false}, (Reader){trailer, save.end, false});
    } else {
        add_new_bytes(&differ, save.at, size);
    }
    close_run(&differ);

    /* `out` holds the new bytes so far. The size and the runs, known only now, are inserted before them. */
    size_t fresh = (size_t)(differ.fresh - out->bytes.at), runs = scratch->bytes.count;
    pki_write_varint(scratch, size);
    pki_write_varint(scratch, runs);
    size_t sizes = scratch->bytes.count - runs;
    out->failed |= scratch->failed || !ARRAY_RESERVE(out->allocator, out->bytes, sizes + runs + fresh);
    if (out->failed) return;
    memmove(out->bytes.at + sizes + runs, out->bytes.at, fresh);
    memcpy(out->bytes.at, scratch->bytes.at + runs, sizes);
    memcpy(out->bytes.at + sizes, scratch->bytes.at, runs);
    out->bytes.count = (uint32_t)(sizes + runs + fresh);
    if (size > pki_reader_left(&base) + (uint64_t)DELTA_MOST_GROWTH * out->bytes.count)
        pki_delta_write((Reader){0}, save, scratch, out);
}

static uint64_t read_run_count(Reader *runs, uint32_t count, uint32_t most) {
    return count < most ? count : most + (uint64_t)(uint32_t)pki_read_varint(runs);
}

bool pki_delta_apply(Reader base, Reader delta, Writer *out) {
    uint64_t base_size = pki_reader_left(&base),
             most = base_size + (uint64_t)DELTA_MOST_GROWTH * pki_reader_left(&delta);
    uint64_t size = pki_read_varint(&delta), done = 0, cursor = 0;
    Reader runs = pki_read_sized(&delta);
    out->bytes.count = 0;
    if (!size || size > most || size > CHUNK_MOST_BYTES) return false;
    out->failed = !ARRAY_RESERVE(out->allocator, out->bytes, (size_t)size);
    while (runs.at < runs.end && !out->failed) {
        uint32_t first = *runs.at++;
        if (first & RUN_JUMPS) cursor += (uint64_t)pki_read_signed(&runs);
        uint64_t copied = read_run_count(&runs, first >> 3 & RUN_MOST_COPIED, RUN_MOST_COPIED);
        uint64_t added = read_run_count(&runs, first & RUN_MOST_NEW, RUN_MOST_NEW);
        const uint8_t *fresh = pki_read_bytes(&delta, added);
        if (!fresh || copied + added > size - done) return false;
        if (copied && (cursor > base_size || copied > base_size - cursor)) return false;
        if (copied) memcpy(out->bytes.at + done, base.at + cursor, (size_t)copied);
        memcpy(out->bytes.at + done + copied, fresh, (size_t)added);
        done += copied + added;
        cursor += copied + added;
    }
    out->bytes.count = (uint32_t)done;
    return done == size && !runs.failed;
}

#include "inspect/delta.h"

enum {
    RUN_MOST_NEW = 7,
    RUN_MOST_COPIED = 15,
    RUN_JUMPS = 128,
    DELTA_WINDOW = 48,      /* bytes of records that are lined up at a time */
    DELTA_REACH = 12,       /* how far to either side their place in the base is looked for */
    DELTA_LOOKAHEAD = 4,    /* entries of the base that are tried for a match */
    DELTA_MOST_GROWTH = 64, /* a result outgrows its base by at most this many times the delta's size */
    SAVE_ENTRIES_START = ENVELOPE_SIZE + 4
};

static void close_run(Differ *differ) {
    uint32_t added = differ->added < RUN_MOST_NEW ? differ->added : RUN_MOST_NEW;
    uint32_t copied = differ->copied < RUN_MOST_COPIED ? differ->copied : RUN_MOST_COPIED;
    pki_write_fixed(&differ->runs, added | copied << 3 | (differ->jump ? RUN_JUMPS : 0), 1);
    if (differ->jump) pki_write_signed(&differ->runs, differ->jump);
    if (copied == RUN_MOST_COPIED) pki_write_varint(&differ->runs, differ->copied - copied);
    if (added == RUN_MOST_NEW) pki_write_varint(&differ->runs, differ->added - added);
    differ->jump = differ->copied = differ->added = 0;
}

static void add_new_bytes(Differ *differ, const uint8_t *bytes, size_t count) {
    memcpy(differ->fresh, bytes, count);
    differ->fresh += count;
    differ->added += (uint32_t)count;
}

PKI_INLINE void add_copied_bytes(Differ *differ, const uint8_t *old, const uint8_t *bytes, size_t count) {
    int64_t shift = (old - differ->base.at) - (bytes - differ->save.at);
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
    size_t room = (size_t)(differ->base.end - old), shared = count < room ? count : room;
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
    if (offset < 0 || offset + (int64_t)count > differ->base.end - differ->base.at) return 0;
    uint32_t equal = 0;
    const uint8_t *old = differ->base.at + offset;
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
    int64_t offset = old.at - differ->base.at, base_size = differ->base.end - differ->base.at;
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
        diff_aligned(differ, differ->base.at + (offset < base_size ? offset : base_size), now.at, count);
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

/* Compares the next entry of the innermost open group, or opens it. Returns how many bytes of the save that dealt with.
 */
PKI_INLINE size_t diff_next_entry(Differ *differ, DeltaGroup *group) {
    SaveEntry entry = read_save_entry(&group->now), match;
    size_t size = (size_t)(group->now.at - entry.start), head = (size_t)(entry.body.at - entry.start);
    if (!match_save_entry(&group->old, entry.tag, &match)) {
        add_new_bytes(differ, entry.start, size);
    } else if (size == (size_t)(group->old.at - match.start) && !memcmp(match.start, entry.start, size)) {
        add_copied_bytes(differ, match.start, entry.start, size);
    } else {
        diff_aligned(differ, match.start, entry.start, head);
        if (!(entry.tag & 1) && differ->group_count < PK_COUNT(differ->groups)) {
            differ->groups[differ->group_count++] = (DeltaGroup){match.body, entry.body};
            return head;
        }
        diff_records(differ, match.body, entry.body);
    }
    return size;
}

static const uint8_t *save_trailer(Reader save) {
    return save.at + ENVELOPE_SIZE + pki_load_le(save.at + ENVELOPE_SIZE, 4);
}

static Reader save_entries(Reader save) {
    return (Reader){save.at + SAVE_ENTRIES_START, save_trailer(save), false};
}

void pki_delta_begin(Differ *differ, Reader base, Reader save) {
    Writer *new_bytes = &differ->new_bytes;
    if (pki_reader_left(&base))
        new_bytes->failed |= !ARRAY_RESERVE(new_bytes->allocator, new_bytes->bytes, pki_reader_left(&save));
    differ->runs.bytes.count = 0;
    *differ = (Differ){differ->runs, *new_bytes, base, save, new_bytes->bytes.at};
    if (new_bytes->failed || !pki_reader_left(&base)) return;
    diff_aligned(differ, base.at, save.at, SAVE_ENTRIES_START);
    differ->groups[differ->group_count++] = (DeltaGroup){save_entries(base), save_entries(save)};
}

/* Writes all but the new bytes. False, with nothing written, if the delta is so small for its result that a reader
 * would refuse it. */
static bool write_delta_head(Differ *differ, Writer *out) {
    Reader base = differ->base, save = differ->save;
    if (pki_reader_left(&base)) {
        diff_records(differ, (Reader){save_trailer(base), base.end, false},
                     (Reader){save_trailer(save), save.end, false});
        differ->unwritten = (Reader){differ->new_bytes.bytes.at, differ->fresh, false};
    } else {
        differ->unwritten = save;
        differ->added = (uint32_t)pki_reader_left(&save);
    }
    close_run(differ);
    uint8_t sizes[20];
    size_t runs = differ->runs.bytes.count;
    size_t head = (size_t)(pki_store_varint(pki_store_varint(sizes, pki_reader_left(&save)), runs) - sizes);
    size_t size = head + runs + pki_reader_left(&differ->unwritten);
    if (pki_reader_left(&save) > pki_reader_left(&base) + (uint64_t)DELTA_MOST_GROWTH * size) return false;
    pki_write_varint(out, size);
    pki_write_bytes(out, sizes, head);
    pki_write_bytes(out, differ->runs.bytes.at, runs);
    return true;
}

bool pki_delta_continue(Differ *differ, size_t *budget, Writer *out) {
    size_t work = 0;
    while (differ->group_count && work < *budget) {
        DeltaGroup *group = &differ->groups[differ->group_count - 1];
        if (group->now.at < group->now.end)
            work += DELTA_WORK_A_BYTE * diff_next_entry(differ, group);
        else
            differ->group_count--;
    }
    if (!pki_spend(budget, work)) return false;
    while (!differ->compared && !differ->new_bytes.failed) {
        differ->compared = write_delta_head(differ, out);
        if (!differ->compared) pki_delta_begin(differ, (Reader){0}, differ->save);
    }
    size_t left = pki_reader_left(&differ->unwritten), count = left < *budget ? left : *budget;
    pki_write_bytes(out, pki_read_bytes(&differ->unwritten, count), count);
    pki_spend(budget, count);
    out->failed |= differ->new_bytes.failed || differ->runs.failed;
    return count == left;
}

void pki_differ_free(Differ *differ) {
    ARRAY_FREE(differ->runs.allocator, differ->runs.bytes);
    ARRAY_FREE(differ->new_bytes.allocator, differ->new_bytes.bytes);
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

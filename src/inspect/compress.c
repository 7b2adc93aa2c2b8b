#include "inspect/compress.h"

enum {
    STREAM_LITERALS,
    STREAM_RUNS,
    STREAM_NEAR,
    STREAM_FAR
};

enum {
    SHORTEST_REPEAT = 4,
    LONGEST_REPEAT = 1024, /* limits how large a small, corrupt block can become when it is decompressed */
    LONGEST_CODE = 11,
    CODE_TABLE_BYTES = 128
};

void pki_compressor_init(Compressor *compressor, const pk_allocator *allocator) {
    for (uint32_t i = 0; i < COMPRESS_STREAMS; i++) compressor->streams[i] = (Writer){.allocator = allocator};
}

void pki_compressor_free(Compressor *compressor) {
    for (Writer *stream = compressor->streams; stream < compressor->streams + COMPRESS_STREAMS; stream++)
        ARRAY_FREE(stream->allocator, stream->bytes);
}

static bool rarer_symbol(const void *a, const void *b) {
    return *(const uint64_t *)a < *(const uint64_t *)b;
}

/* Huffman's construction, from two queues. Returns the longest length. */
static uint32_t find_code_lengths(const uint32_t counts[256], uint8_t lengths[256]) {
    uint64_t leaves[256], scratch[256], weights[512];
    uint16_t parents[512], depths[512];
    uint32_t used = 0, longest = 1;
    memset(lengths, 0, 256);
    for (uint32_t symbol = 0; symbol < 256; symbol++)
        if (counts[symbol]) leaves[used++] = (uint64_t)counts[symbol] << 8 | symbol;
    if (!used) return 0;
    pki_sort(leaves, scratch, used, sizeof *leaves, rarer_symbol);
    for (uint32_t i = 0; i < used; i++) weights[i] = leaves[i] >> 8;
    uint32_t leaf = 0, branch = used, root = 2 * used - 2;
    for (uint32_t made = used; made <= root; made++) {
        weights[made] = 0;
        for (int side = 0; side < 2; side++) {
            uint32_t child = leaf < used && (branch == made || weights[leaf] <= weights[branch]) ? leaf++ : branch++;
            weights[made] += weights[child];
            parents[child] = (uint16_t)made;
        }
    }
    depths[root] = used == 1;
    for (uint32_t node = root; node--;) depths[node] = depths[parents[node]] + 1;
    for (uint32_t i = 0; i < used; i++) {
        lengths[leaves[i] & 255] = (uint8_t)depths[i];
        if (depths[i] > longest) longest = depths[i];
    }
    return longest;
}

/* False if the lengths promise more codes than there are. */
static bool assign_codes(const uint8_t lengths[256], uint16_t codes[256]) {
    uint32_t next[16] = {0}, code = 0;
    for (uint32_t symbol = 0; symbol < 256; symbol++) {
        if (lengths[symbol] > LONGEST_CODE) return false;
        next[lengths[symbol]]++;
    }
    for (uint32_t length = 1; length <= LONGEST_CODE; length++) {
        uint32_t count = next[length];
        next[length] = code <<= 1;
        code += count;
    }
    for (uint32_t symbol = 0; symbol < 256; symbol++) {
        uint32_t forwards = next[lengths[symbol]]++, reversed = 0;
        for (uint32_t bit = 0; bit < lengths[symbol]; bit++) reversed = reversed << 1 | (forwards >> bit & 1);
        codes[symbol] = (uint16_t)reversed;
    }
    return code <= 1u << LONGEST_CODE;
}

/* Returns the size of the coded stream. */
static uint64_t choose_code_lengths(const uint32_t counts[256], uint32_t size, uint8_t lengths[256]) {
    uint32_t raised[256];
    /* Raise the counts of rare bytes until no code is longer than LONGEST_CODE. */
    uint32_t least = size >> LONGEST_CODE;
    do {
        for (uint32_t i = 0; i < 256; i++) raised[i] = counts[i] && counts[i] < least ? least : counts[i];
        least = 2 * least + 1;
    } while (find_code_lengths(raised, lengths) > LONGEST_CODE);
    uint64_t bits = 0;
    for (uint32_t i = 0; i < 256; i++) bits += (uint64_t)counts[i] * lengths[i];
    return CODE_TABLE_BYTES + (bits + 7) / 8;
}

/* Once the stream's bytes are counted, writes its sizes and its code table; or all of it, if codes would not pay. */
static void write_stream_head(StreamCoder *coder, const Writer *stream, Writer *out) {
    uint32_t size = stream->bytes.count;
    uint64_t coded = size > CODE_TABLE_BYTES ? choose_code_lengths(coder->counts, size, coder->lengths) : size;
    pki_write_varint(out, size);
    if (coded >= size || stream->failed) {
        pki_write_sized(out, stream);
        coder->coded = size;
        return;
    }
    pki_write_varint(out, coded);
    out->failed |= !ARRAY_RESERVE(out->allocator, out->bytes, out->bytes.count + (size_t)coded + 8);
    if (out->failed) return;
    assign_codes(coder->lengths, coder->codes);
    for (uint32_t i = 0; i < 256; i += 2)
        out->bytes.at[out->bytes.count++] = (uint8_t)(coder->lengths[i] | coder->lengths[i + 1] << 4);
}

static void write_codes(StreamCoder *coder, const uint8_t *bytes, uint32_t end, Writer *out) {
    uint8_t *at = out->bytes.at + out->bytes.count;
    uint32_t bits = coder->bit_count;
    uint64_t waiting = bits ? *at : 0;
    /* Four codes and what is left of a byte always fit in the word, so no branch need ask whether it is full. */
    for (uint32_t i = coder->coded; i < end; bits %= 8) {
        for (uint32_t last = end - i < 4 ? end : i + 4; i < last; i++) {
            waiting |= (uint64_t)coder->codes[bytes[i]] << bits;
            bits += coder->lengths[bytes[i]];
        }
        pki_store_le(at, waiting, 8);
        at += bits / 8;
        waiting >>= bits / 8 * 8;
    }
    out->bytes.count = (uint32_t)(at - out->bytes.at);
    coder->coded = end;
    coder->bit_count = bits;
}

/* Where a budget that is spent on the bytes from `first` to `end` runs out. */
static uint32_t spend_on_bytes(size_t *budget, uint32_t first, uint32_t end) {
    if (end - first > *budget) end = first + (uint32_t)*budget;
    pki_spend(budget, end - first);
    return end;
}

/* True once all of the stream is written. */
static bool continue_stream(StreamCoder *coder, const Writer *stream, size_t *budget, Writer *out) {
    uint32_t size = stream->bytes.count;
    if (coder->counted < size || !size) {
        uint32_t end = spend_on_bytes(budget, coder->counted, size);
        for (uint32_t i = coder->counted; i < end; i++) coder->counts[stream->bytes.at[i]]++;
        coder->counted = end;
        if (end < size) return false;
        write_stream_head(coder, stream, out);
    }
    if (out->failed) return true;
    write_codes(coder, stream->bytes.at, spend_on_bytes(budget, coder->coded, size), out);
    if (coder->coded < size) return false;
    out->bytes.count += coder->bit_count != 0;
    return true;
}

/* Each entry is a symbol above its length; zero where there is no code. */
static bool read_code_table(Reader *coded, uint16_t table[1 << LONGEST_CODE]) {
    const uint8_t *packed = pki_read_bytes(coded, CODE_TABLE_BYTES);
    uint8_t lengths[256];
    uint16_t codes[256];
    if (!packed) return false;
    for (uint32_t i = 0; i < 256; i++) lengths[i] = packed[i / 2] >> i % 2 * 4 & 15;
    if (!assign_codes(lengths, codes)) return false;
    memset(table, 0, sizeof *table << LONGEST_CODE);
    for (uint32_t symbol = 0; symbol < 256; symbol++)
        for (uint32_t i = codes[symbol]; lengths[symbol] && i < 1u << LONGEST_CODE; i += 1u << lengths[symbol])
            table[i] = (uint16_t)(symbol << 4 | lengths[symbol]);
    return true;
}

/* The result points into `from` or into `room`. */
static bool read_coded_stream(Reader *from, Writer *room, Reader *stream) {
    uint64_t size = pki_read_varint(from);
    Reader coded = *stream = pki_read_sized(from);
    if (from->failed || size == pki_reader_left(&coded)) return !from->failed;
    uint16_t table[1 << LONGEST_CODE];
    if (!size || !read_code_table(&coded, table) || size > (uint64_t)pki_reader_left(&coded) * 8) return false;
    room->failed = size > CHUNK_MOST_BYTES || !ARRAY_RESERVE(room->allocator, room->bytes, (size_t)size);
    if (room->failed) return false;
    uint8_t *out = room->bytes.at, *end = out + size;
    uint64_t position = 0, available = pki_reader_left(&coded);
    while (out < end && position / 8 < available) {
        const uint8_t *at = coded.at + position / 8;
        uint64_t bits =
            (coded.end - at >= 8 ? pki_load_le(at, 8) : pki_load_le(at, (size_t)(coded.end - at))) >> position % 8;
        for (int taken = 0; taken < 5 && out < end; taken++) {
            uint32_t entry = table[bits & ((1u << LONGEST_CODE) - 1)];
            *out++ = (uint8_t)(entry >> 4);
            bits >>= entry & 15;
            position += entry & 15;
        }
    }
    *stream = (Reader){room->bytes.at, end, false};
    return out == end;
}

static void write_repeat_run(Writer *streams, const uint8_t *literals, size_t count, size_t length, size_t distance) {
    size_t extra = length ? length - SHORTEST_REPEAT : 0;
    pki_write_bytes(&streams[STREAM_LITERALS], literals, count);
    pki_write_fixed(&streams[STREAM_RUNS], (count < 15 ? count : 15) << 4 | (extra < 15 ? extra : 15), 1);
    if (count >= 15) pki_write_varint(&streams[STREAM_RUNS], count - 15);
    if (extra >= 15) pki_write_varint(&streams[STREAM_RUNS], extra - 15);
    if (!length) return;
    pki_write_fixed(&streams[STREAM_NEAR], distance, 1);
    pki_write_varint(&streams[STREAM_FAR], distance >> 8);
}

void pki_compress_begin(Compressor *compressor, Reader plain) {
    for (uint32_t i = 0; i < COMPRESS_STREAMS; i++) compressor->streams[i].bytes.count = 0;
    memset(compressor->seen, 0, sizeof compressor->seen);
    compressor->plain = plain;
    compressor->at = 1;
    compressor->literals = compressor->streams_coded = 0;
    compressor->searched = false;
    compressor->coder = (StreamCoder){0};
}

/* Looks for repeats in about `most` more bytes. */
static void find_repeats(Compressor *compressor, size_t most) {
    const uint8_t *bytes = compressor->plain.at;
    size_t size = pki_reader_left(&compressor->plain), literals = compressor->literals, at = compressor->at;
    for (size_t end = at + most; at + 8 <= size && at < end;) {
        /* Five bytes are hashed, since a repeat of four barely pays for itself. */
        uint64_t word = pki_load_le(bytes + at, 8) << 24;
        uint32_t *seen = &compressor->seen[word * 0x9e3779b97f4a7c15u >> (64 - COMPRESS_HASH_BITS)];
        size_t earlier = *seen, length = 5;
        *seen = (uint32_t)at;
        if (pki_load_le(bytes + earlier, 8) << 24 != word) {
            at++;
            continue;
        }
        while (at + length < size && length < LONGEST_REPEAT && bytes[earlier + length] == bytes[at + length]) length++;
        for (; at > literals && earlier && length < LONGEST_REPEAT && bytes[earlier - 1] == bytes[at - 1]; length++) {
            at--;
            earlier--;
        }
        write_repeat_run(compressor->streams, bytes + literals, at - literals, length, at - earlier);
        literals = at += length;
    }
    compressor->at = at;
    compressor->literals = literals;
}

bool pki_compress_continue(Compressor *compressor, size_t *budget, Writer *out) {
    size_t size = pki_reader_left(&compressor->plain);
    if (!compressor->searched) {
        size_t before = compressor->at;
        find_repeats(compressor, *budget / COMPRESS_WORK_TO_SEARCH + 1);
        if (!pki_spend(budget, (compressor->at - before) * COMPRESS_WORK_TO_SEARCH)) return false;
        const uint8_t *rest = size ? compressor->plain.at + compressor->literals : NULL;
        write_repeat_run(compressor->streams, rest, size - compressor->literals, 0, 0);
        out->bytes.count = 0;
        pki_write_varint(out, size);
        compressor->searched = true;
    }
    for (; compressor->streams_coded < COMPRESS_STREAMS; compressor->streams_coded++) {
        if (!continue_stream(&compressor->coder, &compressor->streams[compressor->streams_coded], budget, out))
            return false;
        compressor->coder = (StreamCoder){0};
    }
    return true;
}

/* Zero if the streams have run out. */
PKI_INLINE uint64_t read_distance(Reader *low, Reader *high) {
    if (low->at == low->end || high->at == high->end) return 0;
    return *low->at++ | (*high->at < 128 ? *high->at++ : pki_read_varint(high)) << 8;
}

static bool expand_repeats(Reader *streams, uint8_t *out, uint64_t size) {
    Reader *runs = &streams[STREAM_RUNS];
    for (uint64_t done = 0; runs->at < runs->end;) {
        uint64_t count = *runs->at >> 4, length = *runs->at++ & 15;
        if (count == 15) count += (uint32_t)pki_read_varint(runs);
        if (length == 15) length += (uint32_t)pki_read_varint(runs);
        const uint8_t *literals = pki_read_bytes(&streams[STREAM_LITERALS], count);
        if (!literals || count > size - done) return false;
        memcpy(out + done, literals, (size_t)count);
        done += count;
        if (runs->at == runs->end) return done == size && !runs->failed;
        uint64_t distance = read_distance(&streams[STREAM_NEAR], &streams[STREAM_FAR]);
        length += SHORTEST_REPEAT;
        if (!distance || distance > done || length > LONGEST_REPEAT || length > size - done) return false;
        if (distance >= length)
            memcpy(out + done, out + done - distance, (size_t)length);
        else
            for (uint64_t i = done; i < done + length; i++) out[i] = out[i - distance];
        done += length;
    }
    return false;
}

bool pki_decompress(Compressor *compressor, Reader compressed, Writer *out) {
    uint64_t size = pki_read_varint(&compressed);
    Reader streams[COMPRESS_STREAMS];
    out->bytes.count = 0;
    out->failed = false;
    for (uint32_t i = 0; i < COMPRESS_STREAMS; i++) {
        compressor->streams[i].failed = false;
        if (read_coded_stream(&compressed, &compressor->streams[i], &streams[i])) continue;
        out->failed = compressor->streams[i].failed;
        return false;
    }
    uint64_t most =
        pki_reader_left(&streams[STREAM_LITERALS]) + (uint64_t)LONGEST_REPEAT * pki_reader_left(&streams[STREAM_NEAR]);
    if (size > most || size > CHUNK_MOST_BYTES) return false;
    out->failed = !ARRAY_RESERVE(out->allocator, out->bytes, (size_t)size + 1);
    if (out->failed || !expand_repeats(streams, out->bytes.at, size)) return false;
    out->bytes.count = (uint32_t)size;
    return true;
}

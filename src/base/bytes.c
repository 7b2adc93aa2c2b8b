#include "base/bytes.h"

#include "base/hash.h"

void pki_write_bytes(Writer *writer, const void *data, size_t size) {
    if (!size || writer->failed) return;
    if (!ARRAY_RESERVE(writer->allocator, writer->bytes, writer->bytes.count + size)) {
        writer->failed = true;
        return;
    }
    memcpy(writer->bytes.at + writer->bytes.count, data, size);
    writer->bytes.count += (uint32_t)size;
}

/* Reserves room for ten more bytes and returns it; null after a failure. */
static uint8_t *room_for_number(Writer *writer) {
    writer->failed =
        writer->failed || !ARRAY_RESERVE(writer->allocator, writer->bytes, (size_t)writer->bytes.count + 10);
    return writer->failed ? NULL : writer->bytes.at + writer->bytes.count;
}

void pki_write_fixed(Writer *writer, uint64_t value, size_t size) {
    uint8_t *at = room_for_number(writer);
    if (!at) return;
    pki_store_le(at, value, 8);
    writer->bytes.count += (uint32_t)size;
}

void pki_write_varint(Writer *writer, uint64_t value) {
    uint8_t *at = room_for_number(writer);
    if (at) writer->bytes.count = (uint32_t)(pki_store_varint(at, value) - writer->bytes.at);
}

void pki_write_float(Writer *writer, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    pki_write_fixed(writer, bits, sizeof bits);
}

void pki_write_double(Writer *writer, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    pki_write_fixed(writer, bits, sizeof bits);
}

void pki_write_vec3(Writer *writer, pk_vec3 value) {
    pki_write_float(writer, value.x);
    pki_write_float(writer, value.y);
    pki_write_float(writer, value.z);
}

void pki_write_text(Writer *writer, const char *text) {
    pki_write_bytes(writer, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void reader_fail(Reader *reader) {
    reader->failed = true;
    reader->at = reader->end;
}

const uint8_t *pki_read_bytes(Reader *reader, uint64_t size) {
    if (size > (uint64_t)(reader->end - reader->at)) {
        reader_fail(reader);
        return NULL;
    }
    const uint8_t *bytes = reader->at;
    if (size) reader->at += size;
    return bytes;
}

uint64_t pki_read_fixed(Reader *reader, size_t size) {
    const uint8_t *bytes = pki_read_bytes(reader, size);
    return bytes ? pki_load_le(bytes, size) : 0;
}

uint64_t pki_read_varint(Reader *reader) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && reader->at < reader->end; shift += 7) {
        uint8_t byte = *reader->at++;
        value |= (uint64_t)(byte & 127) << shift;
        if (byte < 128) return value;
    }
    reader_fail(reader);
    return 0;
}

uint32_t pki_read_count(Reader *reader, size_t least_size) {
    uint64_t count = pki_read_varint(reader);
    if (count < UINT32_MAX && count <= (uint64_t)(reader->end - reader->at) / least_size) return (uint32_t)count;
    reader_fail(reader);
    return 0;
}

float pki_read_float(Reader *reader) {
    uint32_t bits = (uint32_t)pki_read_fixed(reader, sizeof bits);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

double pki_read_double(Reader *reader) {
    uint64_t bits = pki_read_fixed(reader, sizeof bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

pk_vec3 pki_read_vec3(Reader *reader) {
    pk_vec3 value;
    value.x = pki_read_float(reader);
    value.y = pki_read_float(reader);
    value.z = pki_read_float(reader);
    return value;
}

const char *pki_read_text(Reader *reader) {
    const uint8_t *end = reader->at < reader->end ? memchr(reader->at, 0, (size_t)(reader->end - reader->at)) : NULL;
    if (end) return (const char *)pki_read_bytes(reader, (uint64_t)(end - reader->at) + 1);
    reader_fail(reader);
    return "";
}

static const struct {
    const char *magic, *noun;
} envelopes[] = {{"PICKETsv", "save"}, {"PICKETpk", "pack"}, {"PICKETrc", "recording"}};

size_t pki_envelope_begin(Writer *writer, EnvelopeKind kind, uint32_t version) {
    size_t start = writer->bytes.count;
    pki_write_bytes(writer, envelopes[kind].magic, 8);
    pki_write_fixed(writer, version, 4);
    pki_write_fixed(writer, 0, 8);
    pki_write_fixed(writer, 0, 8);
    return start;
}

void pki_envelope_end(Writer *writer, size_t start) {
    if (writer->failed) return;
    uint8_t *header = writer->bytes.at + start;
    size_t size = writer->bytes.count - start - ENVELOPE_SIZE;
    pki_store_le(header + 12, size, 8);
    pki_store_le(header + 20, pki_hash_bytes(header + ENVELOPE_SIZE, size), 8);
}

bool pki_envelope_detect(const void *data, size_t size, EnvelopeKind kind) {
    return data && size >= 8 && !memcmp(data, envelopes[kind].magic, 8);
}

pk_status pki_envelope_open(const void *data, size_t size, EnvelopeKind kind, uint32_t newest_version, Reader *body,
                            pk_error *error) {
    const uint8_t *header = data;
    const char *noun = envelopes[kind].noun;
    if (!data || !size) return pk_error_set(error, PK_ERROR_FORMAT, "the %s is empty", noun);
    if (memcmp(header, envelopes[kind].magic, size < 8 ? size : 8) != 0) {
        for (uint32_t other = 0; other < PK_COUNT(envelopes); other++)
            if (pki_envelope_detect(data, size, (EnvelopeKind)other))
                return pk_error_set(error, PK_ERROR_FORMAT, "this is a %s, not a %s", envelopes[other].noun, noun);
        return pk_error_set(error, PK_ERROR_FORMAT, "this is not a Picket %s", noun);
    }
    if (size < ENVELOPE_SIZE) return pk_error_set(error, PK_ERROR_FORMAT, "the %s is truncated in its header", noun);
    unsigned version = (unsigned)pki_load_le(header + 8, 4);
    if (version > newest_version)
        return pk_error_set(error, PK_ERROR_VERSION, "the %s is of format version %u, newer than this release's %u",
                            noun, version, (unsigned)newest_version);
    unsigned long long length = pki_load_le(header + 12, 8), present = size - ENVELOPE_SIZE;
    if (length > present)
        return pk_error_set(error, PK_ERROR_FORMAT, "the %s is truncated: its body has %llu of %llu bytes", noun,
                            present, length);
    if (!version || pki_hash_bytes(header + ENVELOPE_SIZE, (size_t)length) != pki_load_le(header + 20, 8))
        return pk_error_set(error, PK_ERROR_FORMAT, "the %s is corrupted: its checksum does not match", noun);
    *body = (Reader){header + ENVELOPE_SIZE, header + ENVELOPE_SIZE + length, false};
    return PK_OK;
}

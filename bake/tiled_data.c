/* The tile ids of a Tiled layer, in each of their encodings. Every decoder gives null, or what is wrong. */
#include "tiled.h"

#include <string.h>
#include <strings.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

static const char too_few[] = "has fewer tiles than its width and height call for";
static const char too_many[] = "has more tiles than its width and height call for";
static const char not_an_id[] = "has something that is not a tile id";

pk_status pki_tiled_spend(TiledMap *map, const json_t *at, double tiles) {
    map->tiles_read += tiles;
    if (map->tiles_read <= PK_MAX_TILED_TILES) return PK_OK;
    return pki_tiled_fail(map, at, PK_ERROR_LIMIT, "the layers hold more tiles than the limit of %d",
                          PK_MAX_TILED_TILES);
}

static const char *from_array(const json_t *array, uint32_t *ids, size_t count) {
    if (json_array_size(array) != count) return json_array_size(array) < count ? too_few : too_many;
    for (size_t i = 0; i < count; i++) {
        const json_t *id = json_array_get(array, i);
        double number = json_number_value(id);
        bool quoted = json_is_string(id) && pk_number_parse(json_string_value(id), &number);
        if (!(quoted || json_is_number(id)) || number < INT32_MIN || number > UINT32_MAX) return not_an_id;
        ids[i] = (uint32_t)(int64_t)number;
    }
    return NULL;
}

static const char *from_csv(const char *text, uint32_t *ids, size_t count) {
    for (size_t i = 0;; i++) {
        text += strspn(text, ", \t\r\n");
        if (!*text) return i < count ? too_few : NULL;
        if (i == count) return too_many;
        char *end;
        long long id = strtoll(text, &end, 10);
        if (end == text || id < INT32_MIN || id > UINT32_MAX) return not_an_id;
        ids[i] = (uint32_t)id;
        text = end;
    }
}

static const char *from_deflate(uint8_t *packed, size_t packed_size, uint8_t *out, size_t size) {
    z_stream stream = {.next_in = packed, .avail_in = (uInt)packed_size, .next_out = out, .avail_out = (uInt)size};
    const int zlib_or_gzip = 32;
    if (inflateInit2(&stream, MAX_WBITS + zlib_or_gzip) != Z_OK) return "needs more memory than there is";
    int result = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    if (result == Z_STREAM_END) return stream.avail_out ? too_few : NULL;
    return result == Z_BUF_ERROR && !stream.avail_out ? too_many : "has corrupt compressed data";
}

static const char *from_zstd(const uint8_t *packed, size_t packed_size, uint8_t *out, size_t size) {
    size_t result = ZSTD_decompress(out, size, packed, packed_size);
    if (!ZSTD_isError(result)) return result < size ? too_few : NULL;
    return ZSTD_getErrorCode(result) == ZSTD_error_dstSize_tooSmall ? too_many : "has corrupt compressed data";
}

static const char *unpack(const char *compression, uint8_t *packed, size_t packed_size, uint8_t *out, size_t size) {
    if (strcasecmp(compression, "zlib") == 0 || strcasecmp(compression, "gzip") == 0) {
        return from_deflate(packed, packed_size, out, size);
    }
    if (strcasecmp(compression, "zstd") == 0) return from_zstd(packed, packed_size, out, size);
    if (*compression) return "has an unknown compression: zlib, gzip and zstd are read";
    if (packed_size != size) return packed_size < size ? too_few : too_many;
    memcpy(out, packed, size);
    return NULL;
}

static const char *from_binary(const char *text, const char *compression, uint32_t *ids, size_t count) {
    uint8_t *packed, *bytes = (uint8_t *)ids;
    size_t size;
    pk_status status = pki_base64_decode(text, &packed, &size);
    const char *fault = status == PK_ERROR_MEMORY ? "needs more memory than there is" : "has invalid base64";
    if (status == PK_OK) fault = unpack(compression, packed, size, bytes, 4 * count);
    free(packed);
    for (size_t i = 0; !fault && i < count; i++) ids[i] = pki_little_endian(bytes + 4 * i, 4);
    return fault;
}

pk_status pki_tiled_decode(const TiledMap *map, const json_t *layer, const json_t *chunk, uint32_t *ids, size_t count) {
    const json_t *data = json_object_get(chunk, "data");
    const char *text = pki_tiled_text(chunk, "data"), *encoding = pki_tiled_text(layer, "encoding");
    const char *fault = "has an unknown encoding: csv and base64 are read";
    if (json_is_array(data)) {
        fault = from_array(data, ids, count);
    } else if (strcasecmp(encoding, "base64") == 0) {
        fault = from_binary(text, pki_tiled_text(layer, "compression"), ids, count);
    } else if (strcasecmp(encoding, "csv") == 0 || !*encoding) {
        fault = from_csv(text, ids, count);
    }
    if (fault)
        return pki_tiled_fail(map, chunk, PK_ERROR_FORMAT, "layer '%.60s' %s", pki_tiled_text(layer, "name"), fault);
    return PK_OK;
}

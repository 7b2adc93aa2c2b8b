/* Asset files: the version, the includes and the order in which they are laid over one another. */
#include "picket/text.h"

#include <stdlib.h>
#include <string.h>

#include "characters.h"
#include "parse.h"
#include "stock.h"

typedef struct Visit {
    char *identity;
    bool open; /* its includes are being read */
} Visit;

typedef struct Loader {
    pk_assets *assets;
    pk_files *files;
    Visit *visits;
    uint32_t visit_count, depth;
} Loader;

static void load_path(Loader *loader, const char *path, pk_item at);

/* The same for every spelling of one file. The caller frees it. */
static char *identity_of(const char *path) {
    const char *stock = pki_stock_name(path);
    for (uint32_t i = 0; stock && i < pk_stock_count(); i++) {
        if (pki_is_keyword(stock, pk_stock_name_at(i))) return strdup(pk_stock_name_at(i));
    }
#ifdef _WIN32
    char *real = _fullpath(NULL, path, 0);
#else
    char *real = realpath(path, NULL);
#endif
    return real ? real : strdup(path);
}

/* Null if the file is not to be read: it has been already, or a problem was reported. */
static Visit *begin_visit(Loader *loader, const char *path, pk_item at) {
    char *identity = identity_of(path);
    const Visit *earlier = NULL;
    for (uint32_t i = 0; identity && !earlier && i < loader->visit_count; i++) {
        if (strcmp(loader->visits[i].identity, identity) == 0) earlier = &loader->visits[i];
    }
    if (!identity) {
        pk_assets_report(loader->assets, at, "out of memory");
    } else if (earlier) {
        if (earlier->open) pk_assets_report(loader->assets, at, "include cycle: '%s' includes itself", path);
    } else if (loader->depth > PK_MAX_INCLUDE_DEPTH) {
        pk_assets_report(loader->assets, at, "includes are nested deeper than the limit of %d", PK_MAX_INCLUDE_DEPTH);
    } else if (loader->visit_count > PK_MAX_INCLUDES) {
        pk_assets_report(loader->assets, at, "more files are included than the limit of %d", PK_MAX_INCLUDES);
    } else {
        loader->visits[loader->visit_count] = (Visit){identity, true};
        return &loader->visits[loader->visit_count++];
    }
    free(identity);
    return NULL;
}

/* The key that spells `keyword` in any letter case. */
static pk_item find_keyword(pk_assets *assets, pk_item map, const char *keyword) {
    pk_item found = 0;
    for (uint32_t i = 0; i < pk_item_count(assets, map); i++) {
        pk_item key = pk_item_key_at(assets, map, i);
        if (!pki_is_keyword(pk_item_get_text(assets, key), keyword)) continue;
        if (!found) {
            found = key;
            continue;
        }
        pk_assets_report(assets, key, "repeated key '%s'", keyword);
        pk_item_put(assets, map, pk_item_get_text(assets, key), 0);
        break;
    }
    return found;
}

/* False for a file of a later format, whose other problems would only mislead. */
static bool check_version(Loader *loader, pk_item file) {
    pk_assets *assets = loader->assets;
    pk_item key = find_keyword(assets, file, "picket");
    if (!key) {
        if (loader->depth == 0) {
            pk_assets_report(assets, file, "missing key 'picket': an asset file starts with 'picket: %d'",
                             PK_FORMAT_VERSION);
        }
        return true;
    }
    const char *spelling = pk_item_get_text(assets, key);
    pk_item value = pk_item_find(assets, file, spelling);
    const char *text = pk_item_get_text(assets, value);
    double version = 0;
    if (text && pk_number_parse(text, &version) && version > PK_FORMAT_VERSION) {
        pk_assets_report(assets, value, "format version %.20s is newer than this release of Picket, which reads %d",
                         text, PK_FORMAT_VERSION);
        return false;
    }
    if (version != PK_FORMAT_VERSION) {
        pk_assets_report(assets, value, "'picket' is the format version, which must be %d", PK_FORMAT_VERSION);
        pk_item_put(assets, file, spelling, 0);
    }
    return true;
}

static void include_one(Loader *loader, const char *includer, pk_item entry) {
    pk_assets *assets = loader->assets;
    const char *written = pk_item_get_text(assets, entry);
    char path[PK_MAX_PATH];
    if (!written || !*written) {
        pk_assets_report(assets, entry, "expected a path or stock:NAME to include, with no space after the colon");
    } else if (pki_stock_name(written)) {
        load_path(loader, written, entry);
    } else if (pk_files_resolve(includer, written, path) == PK_OK) {
        load_path(loader, path, entry);
    } else {
        pk_assets_report(assets, entry, "the path is longer than the limit of %d bytes", PK_MAX_PATH - 1);
    }
}

static void load_includes(Loader *loader, const char *name, pk_item file) {
    pk_assets *assets = loader->assets;
    pk_item key = find_keyword(assets, file, "include");
    if (!key) return;
    pk_item includes = pk_item_find(assets, file, pk_item_get_text(assets, key));
    pk_item_put(assets, file, pk_item_get_text(assets, key), 0);
    pk_item_kind kind = pk_item_get_kind(assets, includes);
    loader->depth++;
    if (kind == PK_ITEM_LIST) {
        for (uint32_t i = 0; i < pk_item_count(assets, includes); i++) {
            include_one(loader, name, pk_item_at(assets, includes, i));
        }
    } else if (kind != PK_ITEM_NULL) {
        include_one(loader, name, includes);
    }
    loader->depth--;
}

static void load_text(Loader *loader, const char *name, const char *text, size_t size) {
    pk_assets *assets = loader->assets;
    pk_item file = pki_text_parse(assets, name, text, size);
    pk_item_kind kind = pk_item_get_kind(assets, file);
    if (kind == PK_ITEM_NONE || (kind == PK_ITEM_NULL && loader->depth > 0)) return;
    if (kind != PK_ITEM_MAP) {
        pk_assets_report(assets, file, "%s: an asset file is a map that starts with 'picket: %d'",
                         kind == PK_ITEM_NULL ? "the file is empty" : "expected 'key: value'", PK_FORMAT_VERSION);
        return;
    }
    if (!check_version(loader, file)) return;
    load_includes(loader, name, file);
    pk_assets_merge(assets, file);
}

static void read_and_load(Loader *loader, const char *path, pk_item at) {
    const char *stock = pki_stock_name(path);
    if (stock) {
        const char *text = pk_stock_get_text(stock);
        if (text) load_text(loader, path, text, strlen(text));
        if (!text) pki_stock_report_unknown(loader->assets, at, stock);
        return;
    }
    char *data;
    size_t size;
    pk_error error;
    if (pk_files_read(loader->files, path, PK_MAX_TEXT_SIZE, &data, &size, &error) == PK_OK) {
        load_text(loader, path, data, size);
    } else if (at && pk_item_get_text(loader->assets, at) && pk_stock_get_text(pk_item_get_text(loader->assets, at))) {
        pk_assets_report(loader->assets, at, "%s; did you mean 'stock:%s'?", error.message,
                         pk_item_get_text(loader->assets, at));
    } else {
        pk_assets_report(loader->assets, at, "%s", error.message);
    }
    pk_files_release(data);
}

static void load_path(Loader *loader, const char *path, pk_item at) {
    Visit *visit = begin_visit(loader, path, at);
    if (!visit) return;
    read_and_load(loader, path, at);
    visit->open = false;
}

/* From `text` if there is one, and else from the file. */
static pk_status load_first(pk_assets *assets, pk_files *files, const char *name, const char *text, size_t size) {
    Loader loader = {assets, files, calloc(PK_MAX_INCLUDES + 1, sizeof(Visit)), 0, 0};
    pk_item start = pk_item_set_place(assets, pk_assets_root(assets), name, 1, 1);
    if (!loader.visits) {
        pk_assets_report(assets, start, "out of memory");
        return PK_ERROR_MEMORY;
    }
    if (!text) {
        load_path(&loader, name, start);
    } else if (begin_visit(&loader, name, start)) {
        load_text(&loader, name, text, size);
    }
    for (uint32_t i = 0; i < loader.visit_count; i++) free(loader.visits[i].identity);
    free(loader.visits);
    return pk_assets_status(assets);
}

pk_status pk_text_load(pk_assets *assets, const char *path) {
    return pk_text_load_from(assets, path, NULL);
}

pk_status pk_text_load_from(pk_assets *assets, const char *path, pk_files *files) {
    return assets && path ? load_first(assets, files, path, NULL, 0) : PK_ERROR_ARGUMENT;
}

pk_status pk_text_parse(pk_assets *assets, const char *name, const char *text, size_t size) {
    if (!assets || !name || (!text && size)) return PK_ERROR_ARGUMENT;
    return load_first(assets, NULL, name, text ? text : "", size);
}

pk_item pk_text_parse_item(pk_assets *assets, const char *name, const char *text, size_t size) {
    if (!assets || !name || !text) return 0;
    uint32_t problems = pk_assets_problem_count(assets);
    pk_item item = pki_text_parse(assets, name, text, size);
    return pk_assets_problem_count(assets) == problems ? item : 0;
}

#include "stock.h"

#include <stdlib.h>
#include <string.h>

#include "characters.h"

const char *pki_stock_name(const char *path) {
    const char *name = pki_skip_keyword(path, "stock:");
    return name ? name + strspn(name, " ") : NULL;
}

const char *pki_stock_mesh(const char *name) {
    for (const StockFile *mesh = pki_stock_files + pki_stock_file_count; mesh->name; mesh++)
        if (pki_is_keyword(name, mesh->name)) return (const char *)mesh->text;
    return NULL;
}

void pki_stock_report_unknown(pk_assets *assets, pk_item at, const char *name) {
    const char **names = calloc(pki_stock_file_count + 1, sizeof *names);
    uint32_t count = names ? pki_stock_file_count : 0;
    for (uint32_t i = 0; i < count; i++) names[i] = pki_stock_files[i].name;
    pk_assets_report_unknown(assets, at, "stock file", name, names, count);
    free(names);
}

uint32_t pk_stock_count(void) {
    return pki_stock_file_count;
}

const char *pk_stock_name_at(uint32_t index) {
    return index < pki_stock_file_count ? pki_stock_files[index].name : NULL;
}

const char *pk_stock_folder_at(uint32_t index) {
    return index < pki_stock_file_count ? pki_stock_files[index].folder : NULL;
}

const char *pk_stock_get_text(const char *name) {
    if (!name) return NULL;
    const char *bare = pki_stock_name(name);
    for (uint32_t i = 0; i < pki_stock_file_count; i++) {
        if (pki_is_keyword(bare ? bare : name, pki_stock_files[i].name)) return (const char *)pki_stock_files[i].text;
    }
    return NULL;
}

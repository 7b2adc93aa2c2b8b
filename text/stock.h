/* The files of content/, in a table that the build writes. */
#ifndef PKI_TEXT_STOCK_H
#define PKI_TEXT_STOCK_H

#include "picket/text.h"

typedef struct StockFile {
    const char *name, *folder;
    const unsigned char *text;
} StockFile;

/* `pki_stock_file_count` asset files, then the meshes, then a row with no name. */
extern const StockFile pki_stock_files[];
extern const uint32_t pki_stock_file_count;

/* What follows "stock:", or null for any other path. */
const char *pki_stock_name(const char *path);
/* The text of a mesh, such as "house.obj". Null if there is none. */
const char *pki_stock_mesh(const char *name);
void pki_stock_report_unknown(pk_assets *assets, pk_item at, const char *name);

#endif

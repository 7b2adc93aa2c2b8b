/* One file's YAML to items. */
#ifndef PKI_TEXT_PARSE_H
#define PKI_TEXT_PARSE_H

#include "picket/text.h"

/* No item, with a problem reported, if the text cannot be read to its end. */
pk_item pki_text_parse(pk_assets *assets, const char *name, const char *bytes, size_t size);

#endif

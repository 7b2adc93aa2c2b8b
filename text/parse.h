/* One file's YAML to items. */
#ifndef PKI_TEXT_PARSE_H
#define PKI_TEXT_PARSE_H

#include <yaml.h>

#include "picket/text.h"

/* No item, with a problem reported, if the text cannot be read to its end. */
pk_item pki_text_parse(pk_assets *assets, const char *name, const char *bytes, size_t size);
/* An item that only marks a place, for a problem that no value stands at. */
pk_item pki_text_place(pk_assets *assets, const char *name, yaml_mark_t mark);
/* Reports why `yaml` failed on `text`. */
void pki_text_report_syntax(pk_assets *assets, const char *name, const char *text, size_t size,
                            const yaml_parser_t *yaml);

#endif

/* libyaml's errors, reworded so that a designer can mend the file. */
#ifndef PKI_TEXT_SYNTAX_ERROR_H
#define PKI_TEXT_SYNTAX_ERROR_H

#include <yaml.h>

#include "picket/assets.h"

/* Reports why `yaml` failed on `bytes`, which are the file as it was saved. */
void pki_text_report_syntax(pk_assets *assets, const char *name, const char *bytes, size_t size,
                            const yaml_parser_t *yaml);

#endif

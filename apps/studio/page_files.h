/* The built page. page/scripts/build.js writes the table. */
#ifndef APPS_STUDIO_PAGE_FILES_H
#define APPS_STUDIO_PAGE_FILES_H

#include <stddef.h>

typedef struct PageFile {
    const char *name, *type, *bytes;
    size_t size;
} PageFile;

/* Ends with a null name. */
extern const PageFile page_files[];

#endif

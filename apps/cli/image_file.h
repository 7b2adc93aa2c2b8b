/* A drawing written as a PNG or an SVG file, by its name. */
#ifndef CLI_IMAGE_FILE_H
#define CLI_IMAGE_FILE_H

#include "common/buffer.h"

#include <cairo.h>

/* It must not move between the two calls. */
typedef struct ImageFile {
    const char *path;
    Buffer bytes;
    cairo_surface_t *surface;
    cairo_t *cairo; /* to draw with */
} ImageFile;

bool image_file_has_known_extension(const char *path);
/* A PNG gets `density` pixels for each of the drawing's. */
void image_file_begin(ImageFile *image, const char *path, int width, int height, double density);
/* Replaces the file, and frees the rest. */
pk_status image_file_end(ImageFile *image, pk_error *error);

#endif

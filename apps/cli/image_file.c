#include "image_file.h"

#include "common/files.h"

#include <cairo-svg.h>

bool image_file_has_known_extension(const char *path) {
    return file_has_extension(path, ".png") || file_has_extension(path, ".svg");
}

static cairo_status_t append_bytes(void *buffer, const unsigned char *bytes, unsigned size) {
    buffer_add_bytes(buffer, bytes, size);
    return CAIRO_STATUS_SUCCESS;
}

void image_file_begin(ImageFile *image, const char *path, int width, int height, double density) {
    *image = (ImageFile){.path = path};
    bool svg = file_has_extension(path, ".svg");
    image->surface =
        svg ? cairo_svg_surface_create_for_stream(append_bytes, &image->bytes, width, height)
            : cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)(width * density), (int)(height * density));
    if (svg) cairo_svg_surface_set_document_unit(image->surface, CAIRO_SVG_UNIT_PX);
    image->cairo = cairo_create(image->surface);
    if (!svg) cairo_scale(image->cairo, density, density);
}

pk_status image_file_end(ImageFile *image, pk_error *error) {
    cairo_status_t drawn = cairo_status(image->cairo);
    cairo_destroy(image->cairo);
    if (drawn == CAIRO_STATUS_SUCCESS && !file_has_extension(image->path, ".svg"))
        drawn = cairo_surface_write_to_png_stream(image->surface, append_bytes, &image->bytes);
    cairo_surface_finish(image->surface);
    if (drawn == CAIRO_STATUS_SUCCESS) drawn = cairo_surface_status(image->surface);
    cairo_surface_destroy(image->surface);

    pk_status status =
        drawn == CAIRO_STATUS_SUCCESS
            ? file_replace(image->path, image->bytes.text, image->bytes.size, error)
            : pk_error_set(error, PK_ERROR_IO, "cannot draw %s: %s", image->path, cairo_status_to_string(drawn));
    buffer_free(&image->bytes);
    return status;
}

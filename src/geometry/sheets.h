/* Upright walls, seen in plan: a shortcut for a fan of rays, which all start at one point.
 *
 * The walls near a fan are found once for all its rays, and each test is then between two lines in plan. It runs in
 * floats with a bound on their rounding, and leaves undecided what an exact test in three dimensions must settle. */
#ifndef PKI_GEOMETRY_SHEETS_H
#define PKI_GEOMETRY_SHEETS_H

#include "geometry/bvh.h"
#include "scene/grid.h"

/* A wall with no thickness is these numbers. Its top and its foot may slope: none of it is below its bottom or above
 * its top, and it fills the heights between its solid bottom and solid top all along. */
typedef enum SheetField {
    SHEET_FROM_X,
    SHEET_FROM_Z,
    SHEET_TO_X,
    SHEET_TO_Z,
    SHEET_BOTTOM,
    SHEET_TOP,
    SHEET_SOLID_BOTTOM,
    SHEET_SOLID_TOP,
    SHEET_FIELDS
} SheetField;

typedef struct Sheet {
    float at[SHEET_FIELDS];
} Sheet;

/* All zero is empty. */
typedef struct Sheets {
    Grid cells;
    /* For each field, a column of `stride` floats in cell order. A sheet is in every cell that it crosses. */
    ARRAY(float) columns;
    size_t stride;
    float solid_bottom, solid_top; /* the heights that every sheet fills, if there are any */
} Sheets;

/* False if out of memory. */
bool pki_sheets_build(Sheets *sheets, const pk_allocator *allocator, const Sheet *list, uint32_t count);
void pki_sheets_free(Sheets *sheets, const pk_allocator *allocator);
size_t pki_sheets_bytes(const Sheets *sheets);

enum {
    MOST_FAN_RAYS = 32
};

/* A bit for each ray of a fan. A ray that is in neither set meets no sheet. */
typedef struct FanVerdict {
    uint32_t blocked, undecided;
} FanVerdict;

/* There are from 1 to MOST_FAN_RAYS rays, all with the same `from`. It runs on the kernel of `bvh`, which is not empty.
 */
FanVerdict pki_sheets_test_fan(const Sheets *sheets, const Bvh *bvh, const Ray *rays, uint32_t count);

#endif

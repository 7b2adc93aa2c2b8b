#include "polygons.h"

#include <clipper.hpp>
#include <cmath>
#include <cstdlib>
#include <exception>

using namespace ClipperLib;

namespace {

// A right angle grows into a sharp corner, as on a grid. A corner under 60 degrees is cut off square.
constexpr double miter_limit = 2;

IntPoint to_units(PlanPoint point) {
    return {std::llround(point.x * POLYGON_UNITS), std::llround(point.y * POLYGON_UNITS)};
}

Path rectangle(PlanPoint low, PlanPoint high, cInt inset) {
    const IntPoint a = to_units(low), b = to_units(high);
    if (b.X - a.X <= 2 * inset || b.Y - a.Y <= 2 * inset) return {};
    return {
        {a.X + inset, a.Y + inset}, {b.X - inset, a.Y + inset}, {b.X - inset, b.Y - inset}, {a.X + inset, b.Y - inset}};
}

Paths clip(ClipType operation, const Paths &subject, const Paths &other, PolyFillType fill) {
    Clipper clipper;
    Paths result;
    // Clipper reports a subject with no area as a failure.
    if (!clipper.AddPaths(subject, ptSubject, true)) return result;
    clipper.AddPaths(other, ptClip, true);
    if (!clipper.Execute(operation, result, fill, fill)) throw std::exception();
    return result;
}

Paths grow(const Paths &paths, EndType ends, double distance) {
    ClipperOffset offset(miter_limit);
    Paths result;
    offset.AddPaths(paths, jtMiter, ends);
    offset.Execute(result, distance);
    return result;
}

double perimeter(const Path &path) {
    double length = 0;
    for (size_t i = 0; i < path.size(); i++) {
        const IntPoint &a = path[i], &b = path[(i + 1) % path.size()];
        length += std::hypot(double(b.X - a.X), double(b.Y - a.Y));
    }
    return length;
}

// The result's outlines and holes are wound so that overlapping shapes add up under the non-zero rule.
Paths fill_shape(const PlanWalls &drawn, const PlanShape &shape) {
    const double line_width = drawn.line_width * POLYGON_UNITS;
    Path path;
    for (uint32_t i = 0; i < shape.corner_count; i++) path.push_back(to_units(drawn.corners[shape.first_corner + i]));
    if (shape.open) return grow({path}, etOpenSquare, line_width / 2);
    Paths filled = clip(ctUnion, {path}, {}, pftEvenOdd);
    double area = 0, length = perimeter(path), filled_length = 0;
    for (const Path &part : filled) {
        area += Area(part);
        filled_length += perimeter(part);
    }
    // Filling loses an edge that doubles back on itself, and a sliver is too thin to hold. Both are walls as drawn.
    if (area > length * line_width / 4 && filled_length > length - line_width) return filled;
    path.push_back(path.front());
    const Paths outline = grow({path}, etOpenSquare, line_width / 2);
    filled.insert(filled.end(), outline.begin(), outline.end());
    return filled;
}

bool write_region(const Paths &paths, Region *region) {
    size_t count = 0;
    for (const Path &path : paths) count += path.size();
    region->edges = static_cast<RegionEdge *>(std::calloc(count + 1, sizeof *region->edges));
    if (!region->edges) return false;
    for (const Path &path : paths) {
        for (size_t i = 0; i < path.size(); i++) {
            const IntPoint &a = path[i], &b = path[(i + 1) % path.size()];
            region->edges[region->edge_count++] = {{double(a.X), double(a.Y)}, {double(b.X), double(b.Y)}};
        }
    }
    return true;
}

} // namespace

bool pki_polygons_combine(const PlanWalls *drawn, Region *walls, Region *floor) {
    try {
        Paths shapes;
        for (uint32_t i = 0; i < drawn->shape_count; i++) {
            const Paths filled = fill_shape(*drawn, drawn->shapes[i]);
            shapes.insert(shapes.end(), filled.begin(), filled.end());
        }
        const Paths solid = clip(ctIntersection, shapes, {rectangle(drawn->low, drawn->high, 0)}, pftNonZero);
        const cInt clearance = std::llround(drawn->clearance * POLYGON_UNITS);
        const Path room = rectangle(drawn->low, drawn->high, clearance);
        const Paths blocked = clearance && !room.empty() ? grow(solid, etClosedPolygon, double(clearance)) : solid;
        const Paths free = clip(ctDifference, {room}, blocked, pftNonZero);
        return write_region(solid, walls) && write_region(free, floor);
    } catch (const std::exception &) {
        return false;
    }
}

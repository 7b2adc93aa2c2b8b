/* Divides triangles into convex pieces that are wholly free or wholly blocked, for floods.
 *
 * Each triangle is the root of a tree that splits it along its blockers' sides, and a piece is split only when a flood
 * enters it. No neighbours are stored: a side knows the piece that lay beyond it when it was cut, and is followed down
 * that piece's tree. */
#include "path/view_private.h"

#define PIECE_MESH_EDGE 0xfffffff0u
/* A corner this near to a line is on it. */
#define PIECE_ON_LINE 1e-7
/* Pieces that share less than this are not neighbours. */
#define PIECE_LEAST_SIDE 1e-6
/* A longer piece is halved before its blockers are gathered, so that a flood pays only for those near it. */
#define PIECE_MOST_LENGTH 12.0f

void pki_pieces_begin(PieceMap *map, ViewScratch *scratch, const NavView *view, float plane_height, float skins) {
    map->scratch = scratch;
    map->view = view;
    map->plane_height = plane_height;
    map->skins = skins;
    map->pieces.count = map->corners.count = map->lines.count = map->blockers.count = 0;
}

static double in_front(const PieceLine *line, PieceCorner point) {
    return line->x * point.x + line->z * point.z - line->offset;
}

static PieceCorner corner_between(PieceCorner a, PieceCorner b, double share) {
    return (PieceCorner){a.x + (b.x - a.x) * share, a.z + (b.z - a.z) * share, a.beyond};
}

/* The open plane is one square, which reaches beyond any obstacle. */
static uint32_t whole_piece(PieceMap *map, uint32_t triangle) {
    ViewScratch *scratch = map->scratch;
    if (scratch->failed) return PKI_NONE;
    uint32_t known = map->wholes.at[triangle];
    if (known < map->pieces.count && map->pieces.at[known].is_whole && map->pieces.at[known].triangle == triangle)
        return known;
    const NavMesh *mesh = map->view->nav.mesh;
    const double far = 4.0 * PK_MAX_COORDINATE;
    PieceRange corners = {map->corners.count, mesh ? 3 : 4};
    for (uint32_t i = 0; i < corners.count; i++) {
        PieceCorner corner = {i == 1 || i == 2 ? far : -far, i < 2 ? -far : far, PKI_NONE};
        if (mesh) {
            Vec2 at = mesh->triangles.at[triangle].at[i];
            corner = (PieceCorner){at.x, at.z, PIECE_MESH_EDGE + i};
        }
        NAV_PUSH(scratch, map->corners, corner);
    }
    NAV_PUSH(scratch, map->pieces,
             (Piece){.triangle = triangle, .corners = corners, .blockers = {PKI_NONE, 0}, .is_whole = true});
    return scratch->failed ? PKI_NONE : (map->wholes.at[triangle] = map->pieces.count - 1);
}

/* Adds the corners of the part of a piece on one side of its line: `sign` is 1 for the front. */
PKI_INLINE PieceRange add_part_corners(PieceMap *map, const Piece *piece, double sign, uint32_t sibling) {
    PieceRange corners = {map->corners.count, 0};
    const PieceLine line = piece->line;
    const PieceCorner *old = map->corners.at + piece->corners.first, *end = old + piece->corners.count;
    PieceCorner *out = map->corners.at + corners.first, a = end[-1];
    for (double first = sign * in_front(&line, a); old < end; a = *old++) {
        double last = sign * in_front(&line, *old);
        out[corners.count] = a;
        corners.count += first > 0;
        if ((first > 0) != (last > 0)) {
            out[corners.count] = corner_between(a, *old, first / (first - last));
            out[corners.count++].beyond = first > 0 ? sibling : a.beyond;
        }
        first = last;
    }
    map->corners.count += corners.count;
    return corners;
}

/* Makes the two parts of a piece, which have its blockers. */
static void split_piece(PieceMap *map, uint32_t index, PieceLine line) {
    const pk_allocator *allocator = &map->scratch->allocator;
    uint32_t count = map->pieces.at[index].corners.count;
    if (!pki_nav_note(ARRAY_RESERVE(allocator, map->corners, map->corners.count + (size_t)4 * count) &&
                          ARRAY_RESERVE(allocator, map->pieces, (size_t)map->pieces.count + 2),
                      &map->scratch->failed))
        return;
    Piece *piece = &map->pieces.at[index];
    piece->state = PIECE_SPLIT;
    piece->line = line;
    piece->front = map->pieces.count;
    for (uint32_t side = 0; side < 2; side++) {
        PieceRange corners = add_part_corners(map, piece, side ? -1 : 1, piece->front + !side);
        map->pieces.at[map->pieces.count++] =
            (Piece){.triangle = piece->triangle, .corners = corners, .blockers = piece->blockers};
    }
}

typedef struct PieceGathering {
    PieceMap *map;
    const Piece *piece;
    bool only_asks; /* whether there is any */
} PieceGathering;

/* Whether a side of the piece has the whole blocker outside it. The blocker is grown by a skin more than it needs,
 * which covers the rounding of floats that are measured from its first corner. */
static bool piece_side_clears(const PieceMap *map, const Piece *piece, const Blocker *blocker) {
    const PieceCorner *own = map->corners.at + piece->corners.first;
    const Vec2 origin = blocker->convex.sides[0].start;
    uint32_t count = pki_min_u32(piece->corners.count, 32), clearing = UINT32_MAX >> (32 - count);
    for (uint32_t first = 0; first < blocker->convex.count && clearing; first += 4) {
        FourCorners at = pki_four_corners(blocker->convex, first, blocker->grow + 2 * blocker->skin);
        Floats4 x = f4_sub(at.x, f4_splat(origin.x)), z = f4_sub(at.z, f4_splat(origin.z));
        for (uint32_t side = 0, before = piece->corners.count - 1; side < count; before = side++) {
            NavWay along = {own[side].x - own[before].x, own[side].z - own[before].z};
            double limit =
                way_cross(along, (NavWay){own[side].x - origin.x, own[side].z - origin.z}) - PIECE_LEAST_SIDE;
            Floats4 cross = f4_sub(f4_mul(f4_splat((float)along.x), z), f4_mul(f4_splat((float)along.z), x));
            clearing &= ~((uint32_t)(b4_signs(f4_less(cross, f4_splat((float)limit))) != 15) << side);
        }
    }
    return clearing != 0;
}

static bool gather_piece_blocker(void *context, const Blocker *blocker) {
    const PieceGathering *gathering = context;
    PieceMap *map = gathering->map;
    ViewScratch *scratch = map->scratch;
    scratch->work += 3;
    if (!pki_blocker_touches_triangle(blocker, map->view->nav.mesh, gathering->piece->triangle, map->plane_height) ||
        piece_side_clears(map, gathering->piece, blocker))
        return true;
    if (gathering->only_asks) return false;
    Convex convex = blocker->convex;
    const PieceBlocker gathered = {map->lines.count, UINT64_MAX >> (64 - convex.count)};
    for (const ConvexSide *side = convex.sides; side < convex.sides + convex.count; side++) {
        double x = side->normal.x, z = side->normal.z, grow = blocker->grow + map->skins * blocker->skin;
        NAV_PUSH(scratch, map->lines, (PieceLine){x, z, x * side->start.x + z * side->start.z + grow});
    }
    return !scratch->failed && NAV_PUSH(scratch, map->blockers, gathered);
}

/* Gathers the piece's blockers, unless it is long: then it is found to be free, or is halved. */
static void gather_or_halve(PieceMap *map, uint32_t index) {
    Piece *piece = &map->pieces.at[index];
    PlanBox box = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (uint32_t i = 0; i < piece->corners.count; i++) {
        PieceCorner corner = map->corners.at[piece->corners.first + i];
        box = pki_box_with(box, (Vec2){(float)corner.x, (float)corner.z});
    }
    Vec2 size = v2_sub(box.high, box.low), middle = pki_box_middle(box);
    PieceGathering gathering = {map, piece, pki_max(size.x, size.z) > PIECE_MOST_LENGTH};
    uint32_t first = map->blockers.count;
    map->scratch->work += 6;
    bool met_none = pki_view_each_blocker(map->view, box, gather_piece_blocker, &gathering);
    if (!gathering.only_asks)
        piece->blockers = (PieceRange){first, map->blockers.count - first};
    else if (met_none)
        piece->state = PIECE_FREE;
    else
        split_piece(map, index, size.x > size.z ? (PieceLine){1, 0, middle.x} : (PieceLine){0, 1, middle.z});
}

/* False if a side of the blocker has the whole piece outside it. Else `cut` is the side that leaves most of the piece
 * outside, or null if the blocker covers the piece. */
static bool blocker_meets_piece(const PieceMap *map, const Piece *piece, PieceBlocker *blocker, const PieceLine **cut) {
    const PieceCorner *corners = map->corners.at + piece->corners.first;
    double best = PIECE_ON_LINE;
    *cut = NULL;
    for (uint64_t left = blocker->unsettled; left; left &= left - 1) {
        const PieceLine *line = &map->lines.at[blocker->first_line + pki_lowest_bit(left)];
        double least = INFINITY, most = -INFINITY;
        for (uint32_t i = 0; i < piece->corners.count; i++) {
            double distance = in_front(line, corners[i]);
            least = least < distance ? least : distance;
            most = most > distance ? most : distance;
        }
        if (most <= PIECE_ON_LINE)
            blocker->unsettled ^= left & (0 - left);
        else if (least >= -PIECE_ON_LINE)
            return false;
        if (most <= best) continue;
        best = most;
        *cut = line;
    }
    return true;
}

/* Splits a piece along a side of one of its blockers. The front part is then clear of that blocker, and the other lies
 * behind that side, which often settles them. */
static void cut_piece(PieceMap *map, uint32_t index, uint32_t blocker, const PieceLine *side) {
    PieceRange range = map->pieces.at[index].blockers;
    PieceBlocker *blockers = map->blockers.at + range.first, cutter = blockers[blocker];
    cutter.unsettled ^= (uint64_t)1 << (side - map->lines.at - cutter.first_line);
    for (uint32_t i = blocker + 1; i < range.count; i++) blockers[i - 1] = blockers[i];
    blockers[range.count - 1] = cutter;
    split_piece(map, index, *side);
    if (map->scratch->failed) return;
    Piece *front = &map->pieces.at[map->pieces.at[index].front];
    if (!--front->blockers.count) front->state = PIECE_FREE;
    if (!cutter.unsettled) front[1].state = PIECE_BLOCKED;
}

/* Finds whether a piece is free or blocked, or else splits it. False if memory ran out. */
static PKI_NOINLINE bool judge_new_piece(PieceMap *map, uint32_t index) {
    ViewScratch *scratch = map->scratch;
    if (map->pieces.at[index].blockers.first == PKI_NONE) gather_or_halve(map, index);
    Piece *piece = &map->pieces.at[index];
    if (piece->state != PIECE_UNKNOWN || scratch->failed) return !scratch->failed;
    PieceRange kept = {map->blockers.count, 0};
    const PieceLine *chosen = NULL;
    uint32_t cutter = 0;
    scratch->work += 3 + 2 * piece->blockers.count;
    for (uint32_t i = 0; i < piece->blockers.count; i++) {
        PieceBlocker blocker = map->blockers.at[piece->blockers.first + i];
        const PieceLine *cut;
        if (!blocker_meets_piece(map, piece, &blocker, &cut)) continue;
        if (!cut) {
            piece->state = PIECE_BLOCKED;
            return true;
        }
        /* One from the middle of the list, since blockers that were made in a row would make the tree a chain. */
        if (!chosen || 2 * i <= piece->blockers.count) {
            chosen = cut;
            cutter = kept.count;
        }
        kept.count += NAV_PUSH(scratch, map->blockers, blocker);
    }
    if (scratch->failed) return false;
    piece->blockers = kept;
    if (chosen)
        cut_piece(map, index, cutter, chosen);
    else
        piece->state = PIECE_FREE;
    return !scratch->failed;
}

PKI_INLINE bool judge_piece(PieceMap *map, uint32_t index) {
    return map->pieces.at[index].state != PIECE_UNKNOWN || judge_new_piece(map, index);
}

uint32_t pki_pieces_locate(PieceMap *map, NavPoint point) {
    uint32_t index = whole_piece(map, point.polygon);
    while (index != PKI_NONE && judge_piece(map, index)) {
        const Piece *piece = &map->pieces.at[index];
        if (piece->state != PIECE_SPLIT) return index;
        index = piece->front + (in_front(&piece->line, (PieceCorner){point.at.x, point.at.z}) < 0);
    }
    return PKI_NONE;
}

/* Visits the parts of a piece that lie along a stretch of its outline. */
static void enter_piece(PieceMap *map, uint32_t index, PieceCorner a, PieceCorner b, PieceVisit visit, void *context) {
    while (fabs(a.x - b.x) + fabs(a.z - b.z) > PIECE_LEAST_SIDE && judge_piece(map, index)) {
        const Piece *piece = &map->pieces.at[index];
        if (piece->state != PIECE_SPLIT) {
            visit(context, index, (Vec2){(float)((a.x + b.x) / 2), (float)((a.z + b.z) / 2)});
            return;
        }
        double first = in_front(&piece->line, a), last = in_front(&piece->line, b);
        uint32_t front = piece->front;
        index = front + (first + last < 0);
        if (first * last >= 0) continue;
        PieceCorner crossing = corner_between(a, b, first / (first - last));
        enter_piece(map, front + (first < 0), a, crossing, visit, context);
        index = front + (last < 0);
        a = crossing;
    }
}

void pki_pieces_each_neighbour(PieceMap *map, uint32_t piece, PieceVisit visit, void *context) {
    PieceRange corners = map->pieces.at[piece].corners;
    map->scratch->work += 2 * corners.count;
    for (uint32_t i = 0; i < corners.count; i++) {
        PieceCorner a = map->corners.at[corners.first + i],
                    b = map->corners.at[corners.first + (i + 1 < corners.count ? i + 1 : 0)];
        uint32_t beyond = a.beyond;
        if (beyond != PKI_NONE && beyond >= PIECE_MESH_EDGE) {
            NavEdge twin =
                edge_passage(&map->view->nav, edge_of(map->pieces.at[piece].triangle, beyond - PIECE_MESH_EDGE));
            beyond = twin == PKI_NONE ? PKI_NONE : whole_piece(map, twin >> 2);
        }
        if (beyond != PKI_NONE) enter_piece(map, beyond, a, b, visit, context);
    }
}

Vec2 pki_piece_closest(const PieceMap *map, uint32_t piece, Vec2 point) {
    PieceRange range = map->pieces.at[piece].corners;
    const PieceCorner *corners = map->corners.at + range.first;
    Vec2 closest = point;
    double best = INFINITY;
    bool inside = true;
    for (uint32_t i = 0; i < range.count; i++) {
        PieceCorner a = corners[i], b = corners[i + 1 < range.count ? i + 1 : 0];
        NavWay side = {b.x - a.x, b.z - a.z}, to = {point.x - a.x, point.z - a.z};
        double along = way_dot(side, to), whole = way_dot(side, side);
        PieceCorner near = corner_between(a, b, along <= 0 ? 0 : along >= whole ? 1 : along / whole);
        NavWay gap = {near.x - point.x, near.z - point.z};
        inside &= way_cross(side, to) >= 0 || whole < PIECE_LEAST_SIDE * PIECE_LEAST_SIDE;
        if (way_dot(gap, gap) >= best) continue;
        best = way_dot(gap, gap);
        closest = (Vec2){(float)near.x, (float)near.z};
    }
    return inside ? point : closest;
}

#include "path_runs.h"

#include <cmath>

constexpr int most_points = 2048;

void run_picket(void *user) {
    auto *run = static_cast<PathRun *>(user);
    std::vector<pk_path_point> points(most_points);
    run->lengths.clear();
    for (const BenchTrip &trip : *run->trips) {
        pk_path path;
        pk_status status = pk_path_find(run->world, &trip.start, &trip.goal, &path, sizeof path, points.data(),
                                        most_points, sizeof points[0]);
        run->lengths.push_back(status == PK_OK && path.result == PK_ANSWER_FOUND ? path.length : INFINITY);
    }
}

void run_detour(void *user) {
    auto *run = static_cast<PathRun *>(user);
    const dtQueryFilter filter;
    const float reach[3] = {2, 4, 2};
    std::vector<dtPolyRef> corridor(most_points);
    std::vector<pk_vec3> points(most_points);
    run->lengths.clear();
    for (const BenchTrip &trip : *run->trips) {
        dtPolyRef first = 0, last = 0;
        float start[3], goal[3];
        int polygon_count = 0, point_count = 0;
        run->query->findNearestPoly(&trip.start.x, reach, &filter, &first, start);
        run->query->findNearestPoly(&trip.goal.x, reach, &filter, &last, goal);
        run->query->findPath(first, last, start, goal, &filter, corridor.data(), &polygon_count, most_points);
        run->query->findStraightPath(start, goal, corridor.data(), polygon_count, &points[0].x, nullptr, nullptr,
                                     &point_count, most_points);
        double length = point_count ? 0 : INFINITY;
        for (int i = 1; i < point_count; i++) {
            float x = points[i].x - points[i - 1].x, z = points[i].z - points[i - 1].z;
            length += std::sqrt(x * x + z * z);
        }
        run->lengths.push_back(length);
    }
}

double percent_shortest(const PathRun &run) {
    size_t count = 0;
    for (size_t i = 0; i < run.lengths.size(); i++)
        count += std::fabs(run.lengths[i] / (*run.trips)[i].shortest - 1) <= PATH_ALLOWED_ERROR;
    return 100.0 * static_cast<double>(count) / static_cast<double>(run.lengths.size());
}

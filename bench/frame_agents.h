/* The agents of the frame and scale workloads, which sense, think and walk. */
#ifndef BENCH_FRAME_AGENTS_H
#define BENCH_FRAME_AGENTS_H

#include "bench.h"
#include "detour_mesh.h"

#include <map>
#include <memory>

constexpr float CROWD_RADIUS = 0.4f, CROWD_SPEED = 3.5f, CROWD_ACCELERATION = 8;
constexpr double CROWD_DT = 1.0 / 60;

using OwnedLevel = std::unique_ptr<pk_level, decltype(&pk_level_destroy)>;
using OwnedWorld = std::unique_ptr<pk_world, decltype(&pk_world_destroy)>;

/* Each gives null or false after reporting a failure. */

/* `key` is the level's "file" or "navmesh". */
OwnedLevel crowd_load_level(Bench *bench, const char *key, const char *path,
                            const std::map<const char *, double> &settings = {});
OwnedWorld crowd_create_world(Bench *bench, const pk_world_def *def);
/* An agent for each trip, on two teams in turn. */
bool crowd_spawn(Bench *bench, pk_world *world, const std::vector<BenchTrip> &trips);
bool crowd_step(Bench *bench, pk_world *world);

std::vector<pk_movement> crowd_movements(const pk_world *world);
pk_stats crowd_stats(const pk_world *world);

#endif

#!/usr/bin/env python3
"""Writes random heists or battles for the stock brains, to measure them with `picket audit`.

A level is six rooms joined by corridors 2 m wide, with doors, lamps and low walls. A seed always gives the same file.
"""

import argparse
import json
import math
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Point = tuple[float, float]
Entry = dict[str, Any]

COLUMNS, ROWS = 3, 2
# Each room lies in a plot of this many metres, and contains the plot's centre.
PLOT_WIDTH, PLOT_DEPTH = 16, 14
DURATION = 90
DOOR_REACH = 1.5


@dataclass
class Room:
    left: int
    top: int
    right: int
    bottom: int
    centre: tuple[int, int]
    exits: list[int]


class Level:
    """Corridors run along the lines through the rooms' centres, which low walls keep clear of."""

    def __init__(self, rng: random.Random, open_share: float) -> None:
        self.rng = rng
        self.cells = [["#"] * (COLUMNS * PLOT_WIDTH) for _ in range(ROWS * PLOT_DEPTH)]
        self.rooms = [self.dig_room(column, row) for row in range(ROWS) for column in range(COLUMNS)]
        self.doors: dict[frozenset[int], Entry] = {}
        pairs = [(i, i + 1) for i in range(len(self.rooms)) if (i + 1) % COLUMNS]
        pairs += [(i, i + COLUMNS) for i in range(len(self.rooms) - COLUMNS)]
        # Every corridor of this grid is on a loop, so the rooms stay joined without any one of them.
        if rng.random() < 0.6:
            pairs.remove(rng.choice(pairs))
        for first, second in pairs:
            self.dig_corridor(first, second, open_share)
        for room in self.rooms:
            self.add_low_walls(room)

    def fill(self, left: int, top: int, right: int, bottom: int, cell: str) -> None:
        for z in range(top, bottom):
            self.cells[z][left:right] = [cell] * (right - left)

    def dig_room(self, column: int, row: int) -> Room:
        x, z = column * PLOT_WIDTH + PLOT_WIDTH // 2, row * PLOT_DEPTH + PLOT_DEPTH // 2
        reach = self.rng.randint
        room = Room(x - reach(4, 7), z - reach(4, 6), x + reach(4, 7), z + reach(4, 6), (x, z), [])
        self.fill(room.left, room.top, room.right, room.bottom, ".")
        return room

    def dig_corridor(self, first: int, second: int, open_share: float) -> None:
        a, b = self.rooms[first], self.rooms[second]
        a.exits.append(second)
        b.exits.append(first)
        (x, z), (far_x, far_z) = a.centre, b.centre
        self.fill(x - 1, z - 1, far_x + 1, far_z + 1, ".")
        if self.rng.random() < 0.6:
            across = far_z == z
            self.doors[frozenset((first, second))] = {
                "name": f"door{len(self.doors) + 1}",
                "from": (a.right + 0.5, z - 1) if across else (x - 1, a.bottom + 0.5),
                "to": (a.right + 0.5, z + 1) if across else (x + 1, a.bottom + 0.5),
                "open": self.rng.random() < open_share,
            }

    def add_low_walls(self, room: Room) -> None:
        """At most one in each quarter, with a gap of 1 m or more to the room's walls."""
        x, z = room.centre
        for low_x, high_x in ((room.left + 1, x - 2), (x + 2, room.right - 1)):
            for low_z, high_z in ((room.top + 1, z - 2), (z + 2, room.bottom - 1)):
                length = self.rng.randint(1, 3)
                width, depth = self.rng.choice(((length, 1), (1, length)))
                if self.rng.random() < 0.7 and width <= high_x - low_x and depth <= high_z - low_z:
                    left, top = self.rng.randint(low_x, high_x - width), self.rng.randint(low_z, high_z - depth)
                    self.fill(left, top, left + width, top + depth, "=")

    def free_point(self, room: Room) -> Point:
        """The middle of a cell of floor that is not against the room's walls."""
        while True:
            x, z = self.rng.randrange(room.left + 1, room.right - 1), self.rng.randrange(room.top + 1, room.bottom - 1)
            if self.cells[z][x] == ".":
                return (x + 0.5, z + 0.5)

    def tour(self, start: int, length: int) -> list[int]:
        """Rooms that follow one another, turning back only at a dead end."""
        rooms = [start]
        while len(rooms) < length:
            exits = self.rooms[rooms[-1]].exits
            rooms.append(self.rng.choice([room for room in exits if room not in rooms[-2:-1]] or exits))
        return rooms

    def section(self, ambient_light: float) -> Entry:
        lamps = [self.free_point(room) for room in self.rooms for _ in range(self.rng.randint(1, 2))]
        return {
            "ambient_light": ambient_light,
            "grid": ["".join(row) for row in self.cells],
            "doors": list(self.doors.values()),
            "lights": [
                {"name": f"lamp{i + 1}", "at": (x, 2.2, z), "radius": self.rng.randint(6, 9), "intensity": 1.2}
                for i, (x, z) in enumerate(lamps)
            ],
        }


class Actor:
    """Writes the timeline of a scripted agent, working out when he gets where from his speed."""

    def __init__(self, name: str, level: Level, room: int) -> None:
        self.name, self.level, self.room = name, level, room
        self.at: Point = level.rooms[room].centre
        self.time = 1.0
        self.timeline: list[Entry] = []

    def add(self, entry: Entry, delay: float = 0) -> None:
        if self.time + delay < DURATION:
            self.timeline.append({"t": round(self.time + delay, 2), **entry})

    def walk(self, to: Point, speed: float) -> None:
        self.add({"agent": self.name, "speed": speed, "move_to": to})
        self.time += math.dist(self.at, to) / speed
        self.at = to

    def enter(self, room: int, speed: float, shuts_door: bool) -> None:
        door = self.level.doors.get(frozenset((self.room, room)))
        if door:
            middle = [(a + b) / 2 for a, b in zip(door["from"], door["to"])]
            distance = math.dist(self.at, middle)
            # A shut door would turn his path aside, so it opens as he sets off.
            self.add({"door": door["name"], "open": True})
            if shuts_door:
                self.add({"door": door["name"], "open": False}, (distance + DOOR_REACH) / speed + 0.3)
        self.walk(self.level.rooms[room].centre, speed)
        self.room = room


def script_intruder(rng: random.Random, level: Level, start: int) -> list[Entry]:
    thief = Actor("thief", level, start)
    for next_room in level.tour(start, 20)[1:]:
        room = level.rooms[thief.room]
        if rng.random() < 0.4:
            target = level.free_point(level.rooms[rng.choice([thief.room, *room.exits])])
            thief.add({"at": target, "sound": {"range": 13, "tag": "stone"}})
            thief.time += rng.uniform(1, 3)
        if rng.random() < 0.4:
            thief.walk(level.free_point(room), 2)
            thief.add({"agent": thief.name, "crouch": True}, 0.5)
            thief.time += rng.uniform(4, 10)
            thief.add({"agent": thief.name, "crouch": False})
            thief.walk(room.centre, 2)
            thief.time += 1
        thief.enter(next_room, rng.choice((2, 2, 4.5)), rng.random() < 0.5)
    return thief.timeline


def heist(rng: random.Random) -> Entry:
    level = Level(rng, open_share=0.7)
    start = rng.randrange(len(level.rooms))
    agents: list[Entry] = []
    for i in range(rng.randint(3, 6)):
        rooms = level.tour(rng.choice([room for room in range(len(level.rooms)) if room != start]), rng.randint(2, 4))
        route = [level.free_point(level.rooms[room]) for room in rooms]
        while any(math.dist(route[0], other["at"]) < 1.6 for other in agents):
            route[0] = level.free_point(level.rooms[rooms[0]])
        facing = rng.randrange(0, 360, 45)
        guard = {"name": f"guard{i + 1}", "type": "guard", "team": "watch", "at": route[0], "facing": facing}
        agents.append({**guard, "set": {"guard.route": route}})
    signals = [
        {"sense": "vision", "heights": [0.6, 1.2, 1.7]},
        {"sense": "hearing", "range_per_speed": 1.5, "tag": "footsteps"},
    ]
    agents.append({"name": "thief", "team": "thieves", "at": level.rooms[start].centre, "signals": signals})
    return {
        "include": ["stock:guard"],
        "level": level.section(rng.choice((0.06, 0.15, 0.3))),
        "agents": agents,
        "timeline": script_intruder(rng, level, start),
        "expect": [{"label": "a guard spots the thief", "event": "awareness", "target": "thief", "to": "high"}],
    }


def roster(rng: random.Random) -> dict[str, int]:
    members = ["attacker", "attacker", "healer"]
    members += [rng.choice(("attacker", "support", "support", "healer")) for _ in range(rng.randint(1, 4))]
    return {kind: members.count(kind) for kind in sorted(set(members))}


def battle(rng: random.Random) -> Entry:
    level = Level(rng, open_share=1)
    blue_start = rng.choice((0, COLUMNS))
    red_start = rng.choice((COLUMNS - 1, 2 * COLUMNS - 1))
    player = Actor("player", level, blue_start)
    for room in level.tour(blue_start, 24)[1:]:
        player.enter(room, rng.choice((2.5, 4)), shuts_door=False)
        player.time += rng.uniform(0, 5)
    blue, red = roster(rng), roster(rng)
    patrol = [level.rooms[room].centre for room in level.tour(red_start, 5)]
    return {
        "include": ["stock:squad"],
        "level": level.section(1),
        "agents": [
            {"name": "player", "type": "player", "team": "blue", "at": level.rooms[blue_start].centre, "facing": 90}
        ],
        "squads": [
            {"name": "blue", "leader": "player", "members": blue},
            {"name": "red", "team": "red", "at": patrol[0], "facing": 270, "members": red, "patrol": patrol},
        ],
        "timeline": player.timeline,
        "expect": [
            {
                "label": "the battle is fought out",
                "event": "death",
                "at_least": min(sum(blue.values()), sum(red.values())),
            }
        ],
    }


def as_yaml(section: Entry, indent: str = "") -> str:
    """One entry of a list on each line, in flow style, which JSON is a form of."""
    lines: list[str] = []
    for key, value in section.items():
        if key == "grid":
            lines += [f"{indent}{key}: |", *(f"{indent}  {row}" for row in value)]
        elif isinstance(value, dict):
            lines += [f"{indent}{key}:", as_yaml(value, indent + "  ")]
        elif isinstance(value, list) and value:
            lines += [f"{indent}{key}:", *(f"{indent}  - {json.dumps(entry)}" for entry in value)]
        else:
            lines.append(f"{indent}{key}: {json.dumps(value)}")
    return "\n".join(lines)


def main() -> None:
    makers = {"heist": heist, "battle": battle}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=makers)
    parser.add_argument("folder", type=Path, help="where the files go, as KIND-SEED.yaml")
    parser.add_argument("--seed", type=int, default=1, help="the first seed (default 1)")
    parser.add_argument("--count", type=int, default=100, help="how many files (default 100)")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for seed in range(arguments.seed, arguments.seed + arguments.count):
        scenario = {"picket": 1, "seed": seed, "duration": DURATION, **makers[arguments.kind](random.Random(seed))}
        (arguments.folder / f"{arguments.kind}-{seed}.yaml").write_text(as_yaml(scenario) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

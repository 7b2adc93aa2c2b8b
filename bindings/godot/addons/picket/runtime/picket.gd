@tool
class_name Picket
extends RefCounted
## Constants and conventions that all of Picket's nodes share.

enum Awareness { NONE, LOW, MEDIUM, HIGH }
enum Sense { VISION, HEARING, REPORT, TOUCH, DAMAGE }
enum Relation { HOSTILE, NEUTRAL, FRIENDLY }
enum Result { RUNNING, SUCCESS, FAILURE, ABORT }
enum Shape { BOX, CYLINDER }

## The project setting that says how large a meter is in 2D.
const SCALE_SETTING := "picket/2d/pixels_per_meter"
const DEFAULT_PIXELS_PER_METER := 32.0


## How many of a scene's units make a meter.
static func units_per_meter(is_2d: bool) -> float:
	return ProjectSettings.get_setting(SCALE_SETTING, DEFAULT_PIXELS_PER_METER) if is_2d else 1.0


## Which way a [Node3D] or a [Node2D] looks, in Picket's degrees: clockwise from -Z in 3D, or from
## up the screen in 2D. A node looks along its -Z axis in 3D, and along its +X axis in 2D.
static func facing_of(node: Node) -> float:
	if node is Node2D:
		return rad_to_deg((node as Node2D).global_rotation) + 90.0
	var back := (node as Node3D).global_basis.z
	return rad_to_deg(atan2(-back.x, back.z))


## The member of an enumeration as asset files write it.
static func word(enumeration: Dictionary, value: int) -> String:
	return String(enumeration.find_key(value)).to_lower()

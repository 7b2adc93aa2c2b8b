class_name PicketLink
extends RefCounted
## What an agent believes of something that it has sensed.

## The body of the agent that was sensed, or else the signal node. Null for a loose sound.
var target: Node
## Where it was last sensed: a [Vector3], or a [Vector2] in 2D.
var position: Variant
var awareness := Picket.Awareness.NONE
## In [signal PicketAgent.awareness_changed], the level before the change.
var previous := Picket.Awareness.NONE
var sense := Picket.Sense.VISION
## The world's time at which it was last sensed.
var sensed_at := 0.0
## The tag of the signal or the sound.
var tag := ""
## How far recognition has got, from 0 to 1.
var progress := 1.0

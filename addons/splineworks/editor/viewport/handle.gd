@tool
extends RefCounted
## A knob that sets one number by sliding along a line. Positions are global.

const Edits := preload("../edits/edits.gd")
const Ink := preload("ink.gd")
const Pointer := preload("pointer.gd")
const Points := preload("../edits/points.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

## A knob keeps this many pixels from its root, so that a tiny value can still be grabbed.
const CLEARANCE := 22.0

var label: String
var property: StringName
## The point that it sets, or -1 for the spline.
var index := -1
var value: float
var minimum := 0.0
## The step when snapping.
var grid := 0.05
## Where its stalk starts and ends.
var root: Vector3
var tip: Vector3
## Where a stalk with no length would point.
var outward: Vector3
## How the knob moves when the value grows by one.
var travel: Vector3


## Where the knob is drawn and grabbed, or Vector2.INF.
func on_screen(camera: Camera3D) -> Vector2:
	var nudged := tip + outward * 0.01
	if camera.is_position_behind(root) or camera.is_position_behind(nudged):
		return Vector2.INF
	var start := camera.unproject_position(root)
	var length := start.distance_to(camera.unproject_position(tip))
	var heading := start.direction_to(camera.unproject_position(nudged))
	return start + heading * maxf(length, CLEARANCE * EditorInterface.get_editor_scale())


func describe() -> String:
	if property == &"bank":
		return "%s %.1f°" % [label, rad_to_deg(value)]
	return "%s %s m" % [label, String.num(value, 3)]


func draw(ink: Ink, color: Color) -> void:
	var at := on_screen(ink.camera)
	ink.line(ink.project(root), at, Ink.KNOB)
	ink.knob(at, color)


func drag(step: Step, spline: Node3D, pressed: Pointer, pointer: Pointer) -> void:
	var next := value + pointer.along(tip, travel) - pressed.along(tip, travel)
	next = maxf(snappedf(next, grid if pointer.grid > 0.0 else 0.001), minimum)
	if index < 0:
		spline.set(property, next)
	else:
		Edits.fill(step, spline, [index], property, next)

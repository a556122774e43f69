@tool
extends RefCounted
## A knob that sets one number by sliding along a line. Positions are global.

const Edits := preload("../edits/edits.gd")
const OverlayPainter := preload("overlay_painter.gd")
const Pointer := preload("pointer.gd")
const Points := preload("../edits/points.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

## A knob stays this many pixels from its root, so that a tiny value can still be grabbed.
const CLEARANCE := 22.0
## In metres. The knob's direction on screen is found by projecting a point this far past the tip.
const DIRECTION_PROBE := 0.01
## The step of a dragged value when not snapping, so that the number stays readable.
const FINE_STEP := 0.001

var label: String
var property: StringName
## The index of the point whose property is set, or -1 for the spline's own.
var index := -1
var value: float
var minimum := 0.0
## The step when snapping.
var grid := 0.05
## The two ends of the line that is drawn to the knob, which is at `tip`.
var root: Vector3
var tip: Vector3
## The direction in which to draw the line, even when its length is zero.
var outward: Vector3
## How the knob moves when the value grows by one.
var travel: Vector3


## Where the knob is drawn and grabbed, or Vector2.INF.
func on_screen(camera: Camera3D) -> Vector2:
	var nudged := tip + outward * DIRECTION_PROBE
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


func draw(painter: OverlayPainter, color: Color) -> void:
	var at := on_screen(painter.camera)
	painter.line(painter.project(root), at, OverlayPainter.KNOB)
	painter.knob(at, color)


func drag(step: Step, spline: Node3D, pressed: Pointer, pointer: Pointer) -> void:
	var next := value + pointer.along(tip, travel) - pressed.along(tip, travel)
	next = maxf(snappedf(next, grid if pointer.grid > 0.0 else FINE_STEP), minimum)
	if index < 0:
		spline.set(property, next)
	else:
		Edits.set_override(step, spline, [index], property, next)

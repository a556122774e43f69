@tool
extends RefCounted
## The base of the modes, which decide what the left mouse button does to a spline.
##
## A new instance is made each time a mode is entered.

## Asks the tools to switch to `next_mode` on the selected spline, and to select any `points`.
@warning_ignore("unused_signal")
signal ended(next_mode: StringName, points: PackedInt32Array)

const Actions := preload("../actions.gd")
const Edits := preload("../../edits/edits.gd")
const Junctions := preload("../../edits/junctions.gd")
const OverlayPainter := preload("../overlay_painter.gd")
const Pointer := preload("../pointer.gd")
const Points := preload("../../edits/points.gd")
const SceneSelection := preload("../../scene_selection.gd")
const Selection := preload("../selection.gd")
const Spline := preload("../../spline.gd")
const Step := preload("../../history/step.gd")

const HOW_TO_END := "  Esc or right-click ends."

var selection: Selection
## The state of the toolbar's toggles, by command name.
var options: Dictionary[StringName, bool]
var spline: Node3D:
	get:
		return selection.spline
## The index of the one selected point, or -1.
var selected: int:
	get:
		return selection.single()


## Most modes select the spline itself, since losing a selected point would end them.
func enter() -> void:
	selection.choose([])


## The mouse moved.
func move(_pointer: Pointer) -> void:
	pass


## Returns whether the click was used.
func press(_pointer: Pointer) -> bool:
	return false


func release(_pointer: Pointer) -> void:
	pass


## Abandons whatever is half done.
func cancel() -> void:
	pass


## The user has pressed Esc.
func on_escape() -> void:
	pass


## Called after an edit, an undo or a change of selection, to drop whatever is cached.
func on_scene_changed() -> void:
	pass


func draw(_ink: OverlayPainter) -> void:
	pass


func hint() -> String:
	return ""


## The global position of a control point, or Vector3.INF if there is no such point.
func position_of(index: int) -> Vector3:
	var positions := Spline.positions(spline)
	if index < 0 or index >= positions.size():
		return Vector3.INF
	return spline.to_global(positions[index])

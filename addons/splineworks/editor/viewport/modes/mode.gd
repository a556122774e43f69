@tool
extends RefCounted
## What the left mouse button does to a spline. A new one is made each time a mode is entered.

const Edits := preload("../edits.gd")
const Ink := preload("../ink.gd")
const Junctions := preload("../junctions.gd")
const Pointer := preload("../pointer.gd")
const Points := preload("../points.gd")

var spline: Node3D
## The index of the selected point, or -1.
var selected := -1
## Whether new legs keep to the spline's axes.
var right_angles := false


func enter() -> void:
	pass


## The mouse moved.
func move(_pointer: Pointer) -> void:
	pass


## Returns whether the click was used.
func press(_pointer: Pointer) -> bool:
	return false


## Only follows a press that was used.
func release() -> void:
	pass


## Abandons whatever is half done.
func cancel() -> void:
	pass


func draw(_ink: Ink) -> void:
	pass


func hint() -> String:
	return ""


## The global position of a control point, or Vector3.INF if there is no such point.
func position_of(index: int) -> Vector3:
	var positions := Points.positions(spline)
	if index < 0 or index >= positions.size():
		return Vector3.INF
	return spline.to_global(positions[index])


static func select_only(node: Node) -> void:
	var selection := EditorInterface.get_selection()
	if selection.get_selected_nodes() != [node]:
		selection.clear()
		selection.add_node(node)

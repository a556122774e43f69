@tool
extends EditorInspectorPlugin
## Shows the value that a SplinePoint inherits from its spline, in place of the stored -1.

const Inherited := preload("inherited.gd")


func _can_handle(object: Object) -> bool:
	return _first_point(object) != null


func _parse_property(
	object: Object,
	_type: Variant.Type,
	property: String,
	_hint: PropertyHint,
	_hint_text: String,
	_usage: int,
	_wide: bool
) -> bool:
	var spline := _first_point(object).get_parent()
	if property not in ["width", "corner_radius"] or spline == null or property not in spline:
		return false
	add_property_editor(property, Inherited.new(spline))
	return true


## The point itself, or the first of several that are edited together.
static func _first_point(object: Object) -> SplinePoint:
	if object is SplinePoint or not object.is_class("MultiNodeEdit"):
		return object as SplinePoint
	var nodes := EditorInterface.get_selection().get_selected_nodes()
	return nodes[0] as SplinePoint if not nodes.is_empty() else null

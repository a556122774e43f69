@tool
extends EditorInspectorPlugin
## Shows a style's layers as a list: under a MeshSpline's style, or in place of the array.
## A road's lanes are shown as a strip.

const LanePanel := preload("../lanes/panel.gd")
const StylePanel := preload("panel.gd")
const TemplateDrops := preload("template_drops.gd")


func _can_handle(object: Object) -> bool:
	return object is MeshSpline or object is SplineStyle or object is SplineTiles


func _parse_property(
	object: Object,
	_type: Variant.Type,
	property: String,
	_hint: PropertyHint,
	_hint_text: String,
	_usage: int,
	_wide: bool
) -> bool:
	# A custom control goes above the property being parsed, and `width` comes right after `style`.
	if object is MeshSpline and property == "width":
		add_custom_control(StylePanel.new(object))
	if object is MeshSpline and property == "lanes":
		add_custom_control(LanePanel.new(object))
		return true
	if object is SplineTiles and property == "templates":
		add_custom_control(TemplateDrops.new(object))
	if object is not SplineStyle or property != "layers":
		return false
	var spline := EditorInterface.get_inspector().get_edited_object() as MeshSpline
	if spline == null or spline.style != object:
		add_custom_control(StylePanel.new(object))
	return true

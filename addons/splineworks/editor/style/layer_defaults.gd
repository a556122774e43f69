@tool
extends RefCounted
## Adjusts related properties when a layer is edited in the inspector, in the same undo step.

const TileModels := preload("tile_models.gd")

const MODEL_PROPERTIES: Array[String] = [
	"template", "start_template", "end_template", "gap_template"
]


## An undo hook of the inspector, called while `object` still has the old value.
static func on_inspector_edit(
	history: EditorUndoRedoManager, object: Object, property: String, value: Variant
) -> void:
	if object is SplineTemplate and property == "source":
		var template: SplineTemplate = object
		var is_unchosen := template.forward_axis == 0 and template.length == 0.0
		if is_unchosen and SplineTemplate._lies_sideways(value):
			_change(history, object, &"forward_axis", SplineTemplate.AXIS_PLUS_X)
	elif object is SplineTiles and property == "tile_length":
		var tiles: SplineTiles = object
		# `tile_length` has no effect while `keep_lengths` is on.
		if value > 0.0 and tiles.keep_lengths and tiles.anchor == SplineTiles.ANCHOR_MIDDLE:
			_change(history, object, &"keep_lengths", false)
	elif object is SplineTiles and property == "templates":
		var models := (value as Array).duplicate()
		for index in models.size():
			if models[index] not in (object as SplineTiles).templates:
				models[index] = TileModels.facing_along_path(models[index])
		history.add_do_property(object, property, models)
	elif (object is SplineTiles or object is SplineDeform) and property in MODEL_PROPERTIES:
		history.add_do_property(object, property, TileModels.facing_along_path(value))


static func _change(
	history: EditorUndoRedoManager, object: Object, property: StringName, value: Variant
) -> void:
	history.add_do_property(object, property, value)
	history.add_undo_property(object, property, object.get(property))

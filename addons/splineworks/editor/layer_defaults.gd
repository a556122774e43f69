@tool
extends RefCounted
## Makes the choices that follow from an edit in the inspector, within that edit's undo step.

const Edits := preload("viewport/edits.gd")

const MODEL_PROPERTIES: Array[String] = [
	"template", "start_template", "end_template", "gap_template"
]


## An inspector hook: `object` still has the old value.
static func follow_edit(
	history: EditorUndoRedoManager, object: Object, property: String, value: Variant
) -> void:
	if object is SplineStyle and property == "layers":
		for layer: Resource in value:
			if layer is SplineTiles and layer not in object.layers and _is_new(layer):
				layer.keep_lengths = true
				layer.own_line = true
	elif object is SplineTemplate and property == "source":
		var is_unchosen: bool = object.forward_axis == 0 and object.length == 0.0
		if is_unchosen and SplineTemplate._lies_sideways(value):
			Edits.change(object, &"forward_axis", SplineTemplate.AXIS_PLUS_X)
	elif object is SplineTiles and property == "tile_length":
		# It would do nothing otherwise.
		if value > 0.0 and object.keep_lengths and object.anchor == SplineTiles.ANCHOR_MIDDLE:
			Edits.change(object, &"keep_lengths", false)
	elif object is SplineTiles and property == "templates":
		var models: Array = value.duplicate()
		for index in models.size():
			if models[index] not in object.templates:
				models[index] = _turned(models[index])
		history.add_do_property(object, property, models)
	elif (object is SplineTiles or object is SplineDeform) and property in MODEL_PROPERTIES:
		history.add_do_property(object, property, _turned(value))


## A layer that is loaded or pasted keeps its look.
static func _is_new(layer: SplineTiles) -> bool:
	return layer.resource_path.is_empty() and layer.templates.is_empty()


static func _turned(model: Resource) -> Resource:
	if model is SplineTemplate or not SplineTemplate._lies_sideways(model):
		return model
	var template := SplineTemplate.new()
	template.source = model
	template.forward_axis = SplineTemplate.AXIS_PLUS_X
	return template

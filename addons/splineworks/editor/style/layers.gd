@tool
extends RefCounted
## Changes to a style's list of layers, each one undo step.

const Copies := preload("copies.gd")
const Masks := preload("../edits/masks.gd")
const Step := preload("../history/step.gd")
const TileModels := preload("tile_models.gd")


static func add(style: SplineStyle, layer: Resource) -> void:
	_rearrange(style, style.layers + [layer], "Add Layer")


## Adds a layer of dropped models to a style, or to a spline's, and returns it. A corner piece needs
## corners, so the spline of a new wall gets straight legs.
static func add_models(subject: Object, paths: PackedStringArray) -> SplineTiles:
	var tiles := TileModels.layer(paths)
	var spline := subject as MeshSpline
	var step := Step.new()
	step.watch(subject)
	if spline != null and spline.style == null:
		spline.style = SplineStyle.new()
	var style: SplineStyle = subject if spline == null else spline.style
	if spline != null:
		step.watch(style)
		if style.layers.is_empty() and tiles.corner_template != null:
			spline.curve_type = MeshSpline.CURVE_LINEAR
	style._rearrange(style.layers + [tiles])
	step.commit("Add Layer")
	return tiles


static func duplicate_layer(style: SplineStyle, index: int) -> void:
	var layers := style.layers.duplicate()
	layers.insert(index + 1, Copies.unique(layers[index]))
	_rearrange(style, layers, "Duplicate Layer")


static func remove(style: SplineStyle, index: int) -> void:
	var layers := style.layers.duplicate()
	layers.remove_at(index)
	_rearrange(style, layers, "Remove Layer")


static func move(style: SplineStyle, from: int, to: int) -> void:
	var layers := style.layers.duplicate()
	layers.insert(to, layers.pop_at(from))
	_rearrange(style, layers, "Move Layer")


static func make_unique(style: SplineStyle, index: int) -> void:
	var layers := style.layers.duplicate()
	layers[index] = Copies.unique(layers[index])
	_rearrange(style, layers, "Make Layer Unique")


static func change(object: Object, property: StringName, value: Variant, action: String) -> void:
	var step := Step.new()
	step.watch(object)
	object.set(property, value)
	step.commit(action)


## Adds a layer to one spline only, within a step that includes the spline. Returns the layer's
## index.
static func add_for(spline: MeshSpline, layer: Resource) -> int:
	if spline.style == null or (Copies.is_shared(spline.style) and Masks.hidden(spline) == 0):
		# The shared style is nested and not copied, so that edits to it still reach this spline.
		var outer := SplineStyle.new()
		if spline.style != null:
			outer.layers = [spline.style]
			outer.traffic = spline.style.traffic
		spline.style = outer
	else:
		spline.style = Copies.unique(spline.style)
	spline.style._rearrange(spline.style.layers + [layer])
	return spline.style.layers.size() - 1


## Each layer keeps its mask bit, so points in any scene go on hiding the layers that they hid.
static func _rearrange(style: SplineStyle, layers: Array, action: String) -> void:
	var step := Step.new()
	step.watch(style)
	style._rearrange(layers)
	step.commit(action)

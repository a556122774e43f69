@tool
extends RefCounted
## Changes to a style's list of layers, each one undo step. The points of the edited scene go on
## hiding the layers that they hid.

const Copies := preload("copies.gd")
const Masks := preload("../edits/masks.gd")
const Step := preload("../history/step.gd")


static func add(style: SplineStyle, layer: Resource) -> void:
	_rearrange(style, _places(style) + ([-1] as Array[int]), layer, "Add Layer")


static func duplicate_layer(style: SplineStyle, index: int) -> void:
	var sources := _places(style)
	sources.insert(index + 1, -1)
	_rearrange(style, sources, Copies.unique(style.layers[index]), "Duplicate Layer")


static func remove(style: SplineStyle, index: int) -> void:
	var sources := _places(style)
	sources.remove_at(index)
	_rearrange(style, sources, null, "Remove Layer")


static func move(style: SplineStyle, from: int, to: int) -> void:
	var sources := _places(style)
	sources.remove_at(from)
	sources.insert(to, from)
	_rearrange(style, sources, null, "Move Layer")


static func make_unique(style: SplineStyle, index: int) -> void:
	var layers := style.layers.duplicate()
	layers[index] = Copies.unique(layers[index])
	change(style, &"layers", layers, "Make Layer Unique")


static func change(object: Object, property: StringName, value: Variant, action: String) -> void:
	var step := Step.new()
	step.watch(object)
	object.set(property, value)
	step.commit(action)


## Gives one spline another layer, within a step that includes it, and returns its index.
static func add_for(spline: MeshSpline, layer: Resource) -> int:
	if spline.style == null or Copies.is_shared(spline.style) and Masks.hidden(spline) == 0:
		# As one layer of a new style, the shared one still follows its edits.
		var outer := SplineStyle.new()
		outer.layers = [spline.style] if spline.style else []
		spline.style = outer
	else:
		spline.style = Copies.unique(spline.style)
	spline.style.layers = spline.style.layers + [layer]
	return spline.style.layers.size() - 1


static func _places(style: SplineStyle) -> Array[int]:
	var places: Array[int] = []
	places.assign(range(style.layers.size()))
	return places


## `sources` has each layer's old place, or -1 for `added`.
static func _rearrange(
	style: SplineStyle, sources: Array[int], added: Resource, action: String
) -> void:
	var step := Step.new()
	step.watch(style)
	var layers: Array[Resource] = []
	for source in sources:
		layers.append(style.layers[source] if source >= 0 else added)
	style.layers = layers
	for spline in Copies.users(style):
		if Masks.hidden(spline) != 0:
			step.include(spline)
			Masks.rearrange(step, spline, sources)
	step.commit(action)

@tool
extends RefCounted
## Makes templates and layers of the models that are dragged from the FileSystem dock.

## A model with one of these in its file's name stands in the layer's gaps.
const GATE_WORDS: Array[String] = ["gate", "door"]


## Whether the models are a wall's or a fence's. Corners and posts could as well be a pipe's.
static func are_a_wall(paths: PackedStringArray) -> bool:
	var solid := Array(paths).filter(func(path: String) -> bool: return not _is_gate(path))
	var shapes := solid.map(func(path: String) -> String: return _shape(load(path)))
	return shapes.count("panel") > shapes.count("other")


## A layer that repeats the models in turn, but for a corner piece and a gate.
static func layer(paths: PackedStringArray) -> SplineTiles:
	var tiles := SplineTiles.new()
	var picks: Array[Resource] = []
	for path in paths:
		var model := load(path)
		var is_corner := _shape(model) == "corner" or path.get_file().containsn("corner")
		if paths.size() > 1 and is_corner:
			if tiles.corner_template == null:
				tiles.corner_template = model
		elif paths.size() > 1 and _is_gate(path) and tiles.gap_template == null:
			tiles.gap_template = facing_along_path(model)
		else:
			picks.append(model)
	tiles.templates = all_facing_along_path(picks)
	tiles.resource_name = paths[0].get_file().get_basename().capitalize()
	tiles.order = SplineTiles.ORDER_SEQUENCE if picks.size() > 1 else SplineTiles.ORDER_RANDOM
	tiles.keep_lengths = true
	tiles.own_line = true
	tiles.upright = are_a_wall(paths)
	return tiles


static func style(paths: PackedStringArray) -> SplineStyle:
	var made := SplineStyle.new()
	made.layers = [layer(paths)]
	made.resource_name = made.layers[0].resource_name
	return made


## Wraps a model that lies along X in a template that turns it along the path. Others are unchanged.
static func facing_along_path(model: Resource) -> Resource:
	return _along_x(model) if _lies_sideways(model) else model


## The models of one kit share their axis, so a post is turned with its panels.
static func all_facing_along_path(models: Array[Resource]) -> Array[Resource]:
	var has_sideways := models.any(_lies_sideways)
	var turned: Array[Resource] = []
	for model in models:
		var is_post := model is not SplineTemplate and _shape(model) == "post"
		turned.append(_along_x(model) if has_sideways and is_post else facing_along_path(model))
	return turned


static func _is_gate(path: String) -> bool:
	return GATE_WORDS.any(path.get_file().containsn)


static func _shape(model: Resource) -> String:
	return SplineTemplate._shape(model)


static func _lies_sideways(model: Resource) -> bool:
	return model is not SplineTemplate and SplineTemplate._lies_sideways(model)


static func _along_x(model: Resource) -> SplineTemplate:
	var template := SplineTemplate.new()
	template.source = model
	template.forward_axis = SplineTemplate.AXIS_PLUS_X
	return template

@tool
extends RefCounted
## Mirrors the layers that cover only part of a spline, so that reversing the spline moves none.

const Copies := preload("copies.gd")

## Stops the recursion in a style that contains itself.
const MAX_NESTING := 16
## A mask with every bit set.
const ALL_LAYERS := -1
## The value of `across` on the centre line.
const CENTRE := 0.5


## A copy of the style with its partial layers reversed, or the style itself if it has none. `masks`
## has a bit for each layer that some points hide.
static func reversed(style: SplineStyle, masks: int, depth := 0) -> SplineStyle:
	if depth >= MAX_NESTING:
		return style
	var result := style
	for index in style.layers.size():
		var layer: Resource = style.layers[index]
		var is_masked := masks & style.get_layer_mask(index) != 0
		var replacement := layer
		if layer is SplineStyle:
			replacement = reversed(layer, ALL_LAYERS if is_masked else 0, depth + 1)
		elif (
			layer != null
			and layer.get_class() in Copies.DEEP_COPIED_CLASSES
			and _would_move(layer, is_masked)
		):
			replacement = _reverse(Copies.unique(layer))
		if replacement != layer:
			if result == style:
				result = Copies.unique(style)
			var layers := result.layers.duplicate()
			layers[index] = replacement
			result._rearrange(layers)
	return result


# The layer types that can be placed share `from_ratio`, `across` and so on, but no base class.
@warning_ignore_start("unsafe_property_access")


static func _would_move(layer: Resource, is_masked: bool) -> bool:
	if "from_ratio" not in layer:
		return false
	if layer is SplineSweep and _is_shaped(layer):
		return true
	var is_one_sided: bool = not layer.mirror and (layer.across != CENTRE or layer.offset.x != 0.0)
	return layer.from_ratio > 0.0 or layer.to_ratio < 1.0 or (is_masked and is_one_sided)


static func _reverse_placement(layer: Resource) -> void:
	var from: float = layer.from_ratio
	layer.from_ratio = 1.0 - layer.to_ratio
	layer.to_ratio = 1.0 - from
	layer.across = 1.0 - layer.across
	layer.offset = Vector2(0.0 - layer.offset.x, layer.offset.y)


@warning_ignore_restore("unsafe_property_access")


static func _reverse(layer: Resource) -> Resource:
	_reverse_placement(layer)
	if layer is SplineRoad:
		_reverse_road(layer)
	elif layer is SplineSweep:
		_reverse_sweep(layer)
	elif layer is SplineTiles:
		_reverse_tiles(layer)
	elif layer is SplineDeform:
		var deform: SplineDeform = layer
		deform.template = _reversed_model(deform.template)
		deform.slide = 0.0 - deform.slide
	return layer


static func _reverse_road(road: SplineRoad) -> void:
	var section := PackedVector3Array()
	for corner in road.cross_section:
		section.insert(0, Vector3(1.0 - corner.x, corner.y, corner.z))
	road.cross_section = section


static func _reverse_sweep(sweep: SplineSweep) -> void:
	var cap := sweep.cap_start
	sweep.cap_start = sweep.cap_end
	sweep.cap_end = cap
	var profiles: Array[SplineProfile] = [sweep.profile, sweep.end_profile]
	if sweep.end_profile != null:
		profiles.reverse()
	sweep.profile = _mirrored_profile(profiles[0])
	sweep.end_profile = _mirrored_profile(profiles[1])
	sweep.scale_x = _reversed_curve(sweep.scale_x, 1.0)
	sweep.scale_y = _reversed_curve(sweep.scale_y, 1.0)
	sweep.twist = _reversed_curve(sweep.twist, -1.0)


static func _is_shaped(sweep: SplineSweep) -> bool:
	return sweep.scale_x or sweep.scale_y or sweep.twist or sweep.end_profile


static func _mirrored_profile(profile: SplineProfile) -> SplineProfile:
	if profile == null:
		return null
	var mirrored: SplineProfile = Copies.unique(profile)
	mirrored.polygon = _mirrored(profile.polygon)
	mirrored.holes = profile.holes.map(_mirrored)
	return mirrored


## The curve from its end to its start, with its values multiplied by `sense`.
static func _reversed_curve(curve: Curve, sense: float) -> Curve:
	if curve == null:
		return null
	var result := Curve.new()
	var reach := maxf(absf(curve.min_value), absf(curve.max_value))
	result.max_value = maxf(reach, 1.0)
	result.min_value = -reach if sense < 0.0 else minf(curve.min_value, 0.0)
	var span := curve.get_domain_range()
	for index in curve.point_count:
		var point := curve.get_point_position(index)
		result.add_point(
			Vector2((curve.max_domain - point.x) / span, sense * point.y),
			-sense * span * curve.get_point_right_tangent(index),
			-sense * span * curve.get_point_left_tangent(index)
		)
	return result


static func _reverse_tiles(tiles: SplineTiles) -> void:
	var start := tiles.start_template
	tiles.start_template = _reversed_model(tiles.end_template)
	tiles.end_template = _reversed_model(start)
	tiles.gap_template = _reversed_model(tiles.gap_template)
	tiles.templates = tiles.templates.map(_reversed_model)
	if tiles.order == SplineTiles.ORDER_SEQUENCE:
		tiles.templates.reverse()


static func _mirrored(outline: PackedVector2Array) -> PackedVector2Array:
	var mirrored := Transform2D.FLIP_X * outline
	mirrored.reverse()
	return mirrored


static func _reversed_model(model: Resource) -> Resource:
	if model == null:
		return null
	var template: SplineTemplate
	if model is SplineTemplate:
		template = model.duplicate()
	else:
		template = SplineTemplate.new()
		template.source = model
	# The axis constants come in opposite pairs, so flipping the lowest bit reverses the axis.
	template.forward_axis ^= 1
	return template

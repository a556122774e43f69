@tool
extends RefCounted
## Shows and hides layers and lanes on single legs, through the points' masks.
##
## A leg has the index of the point that it starts at.

const Points := preload("points.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

## The number of bits in a mask.
const MAX_LAYERS := 32


## The legs between adjacent points in `indices`, and the leg after each isolated one.
static func legs_of(spline: MeshSpline, indices: PackedInt32Array) -> PackedInt32Array:
	var legs := PackedInt32Array()
	var count := Spline.count(spline)
	var chosen: Dictionary[int, bool] = {}
	for index in indices:
		chosen[index] = true
	for index in indices:
		var before := posmod(index - 1, count) if spline.closed else index - 1
		var after := (index + 1) % count if spline.closed else index + 1
		if after in chosen or before not in chosen:
			legs.append(index if after < count else maxi(before, 0))
	return legs


## The bits that are set on any of `legs`, or on any leg at all if none is given.
static func hidden(
	spline: MeshSpline, legs := PackedInt32Array(), property := &"hidden_layers"
) -> int:
	var masks := Spline.point_values(spline, property)
	if legs.is_empty():
		legs = PackedInt32Array(range(masks.size()))
	var union := 0
	for leg in legs:
		union |= masks[leg]
	return union


## Shows or hides a part on some legs. False if a point cannot hold its mask.
static func show(
	step: Step, spline: MeshSpline, part: Part, legs: PackedInt32Array, is_shown: bool
) -> bool:
	var masks := Spline.point_values(spline, part.property)
	for leg in legs:
		if is_shown:
			masks[leg] &= ~part.bit
		else:
			masks[leg] |= part.bit
	return Points.set_all(step, spline, part.property, masks)


## Shows a part on some legs and hides it elsewhere, including at the last point, so that it stays
## off legs that are drawn later. False if a point cannot hold its mask.
static func show_only(step: Step, spline: MeshSpline, part: Part, legs: PackedInt32Array) -> bool:
	var everywhere := PackedInt32Array(range(Spline.count(spline)))
	return show(step, spline, part, everywhere, false) and show(step, spline, part, legs, true)


static func layer(spline: MeshSpline, index: int) -> Part:
	return Part.new(&"hidden_layers", spline.style.get_layer_mask(index))


static func lane(index: int) -> Part:
	return Part.new(&"hidden_lanes", 1 << index)


## A layer or a lane: one bit of one of the masks.
class Part:
	var property: StringName
	var bit: int

	func _init(mask: StringName, own_bit: int) -> void:
		property = mask
		bit = own_bit

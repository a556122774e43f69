@tool
extends RefCounted
## Shows and hides a style's layers on single legs, through the points' `hidden_layers` masks.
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


## The mask of layers that are hidden on any of `legs`, or on any leg at all if none is given.
static func hidden(spline: MeshSpline, legs := PackedInt32Array()) -> int:
	var masks := Spline.point_values(spline, &"hidden_layers")
	if legs.is_empty():
		legs = PackedInt32Array(range(masks.size()))
	var union := 0
	for leg in legs:
		union |= masks[leg]
	return union


## Shows or hides a layer on some legs. False if a point cannot hold its mask.
static func show(
	step: Step, spline: MeshSpline, layer: int, legs: PackedInt32Array, is_shown: bool
) -> bool:
	var masks := Spline.point_values(spline, &"hidden_layers")
	var bit := spline.style.get_layer_mask(layer)
	for leg in legs:
		if is_shown:
			masks[leg] &= ~bit
		else:
			masks[leg] |= bit
	return Points.set_all(step, spline, &"hidden_layers", masks)


## Shows a layer on some legs and hides it elsewhere, including at the last point, so that it stays
## off legs that are drawn later. False if a point cannot hold its mask.
static func show_only(step: Step, spline: MeshSpline, layer: int, legs: PackedInt32Array) -> bool:
	var everywhere := PackedInt32Array(range(Spline.count(spline)))
	return show(step, spline, layer, everywhere, false) and show(step, spline, layer, legs, true)

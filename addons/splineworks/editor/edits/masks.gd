@tool
extends RefCounted
## Which layers show on which legs. A leg has the index of the point that it starts at. Those that
## set return false if a point cannot hold its mask.

const Points := preload("points.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

const MOST_LAYERS := 32


## The legs between neighbours among these points, and the leg after one that is alone.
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


## The layers that are hidden on any of the legs, or with none given, anywhere.
static func hidden(spline: MeshSpline, legs := PackedInt32Array()) -> int:
	var masks := Spline.point_values(spline, &"hidden_layers")
	var union := 0
	for leg: int in range(masks.size()) if legs.is_empty() else Array(legs):
		union |= masks[leg]
	return union


static func show(
	step: Step, spline: MeshSpline, layer: int, legs: PackedInt32Array, is_shown: bool
) -> bool:
	var masks := Spline.point_values(spline, &"hidden_layers")
	var bit := spline.style.get_layer_mask(layer)
	for leg in legs:
		masks[leg] = masks[leg] & ~bit if is_shown else masks[leg] | bit
	return Points.set_all(step, spline, &"hidden_layers", masks)


## Hides it at the last point too, so that it stays off legs that are drawn later.
static func show_only(step: Step, spline: MeshSpline, layer: int, legs: PackedInt32Array) -> bool:
	var everywhere := PackedInt32Array(range(Spline.count(spline)))
	return show(step, spline, layer, everywhere, false) and show(step, spline, layer, legs, true)

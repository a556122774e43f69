@tool
extends RefCounted
## Changes to a road's row of lanes. The points go on hiding the lanes that they hid.

const Points := preload("../edits/points.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

## The number of bits in a mask.
const MAX_LANES := 32
const KIND_NAMES: Array[String] = ["Driving", "Parking", "Cycle", "Shoulder", "Median"]
## Of a new lane of each kind, in metres.
const WIDTHS: Array[float] = [3.5, 2.2, 1.6, 2.5, 2.0]
const KERB_HEIGHT := 0.15


static func title(lane: SplineLane, index: int) -> String:
	var kind := kind_of(lane)
	var is_backward := lane != null and lane.backward and kind == SplineLane.KIND_DRIVING
	return "Lane %d: %s%s" % [index, KIND_NAMES[kind], ", backward" if is_backward else ""]


static func kind_of(lane: SplineLane) -> int:
	return clampi(lane.kind, 0, KIND_NAMES.size() - 1) if lane != null else 0


## Gives the spline copies of the lanes that come from its style or its counts.
static func adopt(spline: MeshSpline) -> void:
	var step := Step.new(spline)
	spline.lanes = _copies(spline)
	step.commit("Edit Lanes")


## A new lane runs the way of the one on its left.
static func add(spline: MeshSpline, index: int, kind: int) -> void:
	var lane := SplineLane.new()
	lane.kind = kind
	lane.width = WIDTHS[kind]
	lane.height = KERB_HEIGHT if kind == SplineLane.KIND_MEDIAN else 0.0
	var neighbour: SplineLane = spline.lanes[maxi(index - 1, 0)]
	lane.backward = neighbour != null and neighbour.backward
	var order := range(spline.lanes.size())
	order.insert(index, spline.lanes.size())
	_commit(spline, spline.lanes + [lane], order, "Add Lane")


static func remove(spline: MeshSpline, index: int) -> void:
	var order := range(spline.lanes.size())
	order.remove_at(index)
	_commit(spline, spline.lanes, order, "Remove Lane")


static func move(spline: MeshSpline, from: int, to: int) -> void:
	var order := range(spline.lanes.size())
	order.insert(to, order.pop_at(from))
	_commit(spline, spline.lanes, order, "Move Lane")


## Before a spline is reversed, mirrors its lanes if some are hidden, so that none of them moves.
## False if a point cannot hold its mask.
static func mirror(step: Step, spline: MeshSpline) -> bool:
	if not Spline.point_values(spline, &"hidden_lanes").any(func(mask: int) -> int: return mask):
		return true
	var lanes := _copies(spline)
	var driven := lanes.filter(func(lane: SplineLane) -> bool: return kind_of(lane) == 0)
	var is_backward := func(lane: SplineLane) -> bool: return lane.backward
	if driven.any(is_backward) and not driven.all(is_backward):
		for lane in lanes:
			lane.backward = not lane.backward
	return _arrange(step, spline, lanes, range(lanes.size() - 1, -1, -1))


static func _copies(spline: MeshSpline) -> Array[SplineLane]:
	var copies: Array[SplineLane] = []
	for lane in spline._get_lanes():
		copies.append(lane.duplicate() if lane != null else SplineLane.new())
	return copies


static func _commit(spline: MeshSpline, lanes: Array, order: Array, action: String) -> void:
	var step := Step.new(spline)
	var is_arranged := _arrange(step, spline, lanes, order)
	step.finish(action, "" if is_arranged else "A point could not hold its hidden lanes.")


## `order` lists indices into `lanes`, which are also the bits of the masks as they are now.
static func _arrange(step: Step, spline: MeshSpline, lanes: Array, order: Array) -> bool:
	var arranged: Array[SplineLane] = []
	arranged.assign(order.map(func(index: int) -> SplineLane: return lanes[index]))
	spline.lanes = arranged
	var rearranged := func(mask: int) -> int:
		var result := 0
		for place in order.size():
			result |= (mask >> order[place] & 1) << place
		return result
	var masks := Spline.point_values(spline, &"hidden_lanes")
	return Points.set_all(step, spline, &"hidden_lanes", masks.map(rearranged))

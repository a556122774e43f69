@tool
extends RefCounted
## Finds the place on another spline of the same class that the mouse points at.

const Networks := preload("../network/networks.gd")
const Pointer := preload("pointer.gd")
const Spline := preload("../spline.gd")
const Surfaces := preload("surfaces.gd")
const Target := preload("target.gd")

var _lines: Dictionary[Node3D, PackedVector3Array] = {}
## A road that ends anywhere on another is joined to it.
var _joins_roads: bool
var _bounds: Dictionary[Node3D, AABB] = {}


## It keeps their shapes as they are now.
func _init(spline: Node3D) -> void:
	_joins_roads = spline is MeshSpline and Networks.of(spline) != null
	for other in Spline.all():
		if (
			other != spline
			and other.get_class() == spline.get_class()
			and other.is_visible_in_tree()
		):
			var lines := other.global_transform * Spline.centre_lines(other)
			if lines.is_empty():
				continue
			var bounds := AABB(lines[0], Vector3.ZERO)
			for position in lines:
				bounds = bounds.expand(position)
			_lines[other] = lines
			_bounds[other] = bounds


## The nearest to the camera, or null. `whole_width` counts all of a strip, and not just its middle.
func under(pointer: Pointer, whole_width := false) -> Target:
	var best: Target = null
	for other: Node3D in ([] + _lines.keys()).filter(is_instance_valid):
		var outer_radius := Target.outer_radius(other, whole_width)
		var farthest := _bounds[other].get_support(pointer.direction)
		var bounds := _bounds[other].grow(outer_radius + pointer.reach_at(farthest))
		if (
			other.is_inside_tree()
			and bounds.intersects_ray(pointer.origin, pointer.direction) != null
		):
			var place := pointer.on_lines(_lines[other], outer_radius)
			if (
				place.is_finite()
				and (not best or pointer.depth(place) < pointer.depth(best.position))
			):
				best = Target.new(other, place, pointer)
	return best


## The same, unless it is behind a wall.
func seen(pointer: Pointer, surfaces: Surfaces) -> Target:
	var target := under(pointer, _joins_roads)
	if target == null:
		return null
	var hit := surfaces.cast(pointer.origin, target.position)
	# The spline's own mesh is in the way too: a pipe's fittings, or a wall's whole height.
	var outer_radius := Target.outer_radius(target.spline, _joins_roads)
	var thickness := outer_radius * 4.0 if target.spline is PipeSpline else 3.0 + outer_radius * 4.0
	return (
		target if hit.is_empty() or target.position.distance_to(hit.position) < thickness else null
	)

@tool
extends RefCounted
## Finds the place on another spline of the same class that the mouse points at.

const Networks := preload("../network/networks.gd")
const Pointer := preload("pointer.gd")
const Spline := preload("../spline.gd")
const Surfaces := preload("surfaces.gd")
const Target := preload("target.gd")

## A spline's own mesh may hide its centre line by this many outer radii, as a pipe's fittings do.
const OWN_MESH_RADII := 4.0
## In metres. A MeshSpline's own mesh may hide its centre line by this much more, as a wall does.
const OWN_MESH_HEIGHT := 3.0

var _lines: Dictionary[Node3D, PackedVector3Array] = {}
## In a network, a road that ends anywhere on another's width is joined to it.
var _joins_roads: bool
var _bounds: Dictionary[Node3D, AABB] = {}


## Caches the other splines' centre lines, so make a new instance after they change.
func _init(spline: Node3D) -> void:
	_joins_roads = spline is MeshSpline and Networks.of(spline) != null
	for other in Spline.all():
		var is_same_class := other.get_class() == spline.get_class()
		if other == spline or not is_same_class or not other.is_visible_in_tree():
			continue
		var lines := other.global_transform * Spline.centre_lines(other)
		if lines.is_empty():
			continue
		var bounds := AABB(lines[0], Vector3.ZERO)
		for position in lines:
			bounds = bounds.expand(position)
		_lines[other] = lines
		_bounds[other] = bounds


## The target under the mouse that is nearest the camera, or null. With `whole_width`, all of a
## strip counts, and not just its centre line.
func under(pointer: Pointer, whole_width := false) -> Target:
	var best: Target = null
	for other: Node3D in ([] + _lines.keys()).filter(is_instance_valid):
		var outer_radius := Target.outer_radius(other, whole_width)
		var farthest := _bounds[other].get_support(pointer.direction)
		var bounds := _bounds[other].grow(outer_radius + pointer.pick_radius_at(farthest))
		var is_near := bounds.intersects_ray(pointer.origin, pointer.direction) != null
		if not is_near or not other.is_inside_tree():
			continue
		var place := pointer.on_lines(_lines[other], outer_radius)
		if not place.is_finite():
			continue
		if best == null or pointer.depth(place) < pointer.depth(best.position):
			best = Target.new(other, place, pointer)
	return best


## The target under the mouse, or null if there is none or a surface hides it.
func visible_under(pointer: Pointer, surfaces: Surfaces) -> Target:
	var target := under(pointer, _joins_roads)
	if target == null:
		return null
	var hit := surfaces.cast(pointer.origin, target.position)
	if hit == null:
		return target
	var thickness := Target.outer_radius(target.spline, _joins_roads) * OWN_MESH_RADII
	if target.spline is not PipeSpline:
		thickness += OWN_MESH_HEIGHT
	return target if target.position.distance_to(hit.position) < thickness else null

@tool
extends RefCounted
## Measures of a spline's shape that survive a change in how it is cut into triangles.

const MeshChecker := preload("res://tests/support/mesh_checker.gd")
const Splines := preload("res://tests/support/splines.gd")

## The fraction by which each of these may drift.
const DRIFT := {length = 0.002, area = 0.03, volume = 0.03, collision_area = 0.03}
## How far a position, in metres, or the tip of a unit direction may move.
const REACH := 0.03


static func measure(spline: MeshInstance3D) -> Dictionary:
	var measures := {length = _rounded(spline.get_length()), frames = [], placements = []}
	for fraction in [0.0, 0.3, 0.6, 1.0]:
		measures.frames.append(_pose(spline.sample(fraction * spline.get_length())))
	for placement: Dictionary in spline.get_placements():
		measures.placements.append([placement.kind, placement.template, _pose(placement.transform)])
	measures.has_mesh = spline.get_triangle_count() > 0
	if measures.has_mesh:
		var mesh := MeshChecker.new(spline.get_chunk_meshes(), true)
		measures.bounds = [_rounded(mesh.aabb.position), _rounded(mesh.aabb.end)]
		measures.area = _rounded(mesh.area)
		measures.materials = _material_names(spline)
		# An open mesh has no volume.
		if mesh.faults.is_empty():
			measures.volume = _rounded(mesh.volume)
	measures.collision_area = _rounded(_collision_area(spline))
	measures.instances = 0
	for batch: MultiMeshInstance3D in Splines.hidden(spline, "MultiMeshInstance3D"):
		measures.instances += batch.multimesh.instance_count
	return measures


static func measure_junctions(network: SplineNetwork) -> Dictionary:
	var junctions := network.get_junctions()
	return {
		junctions = junctions.map(func(each): return [_rounded(each.position), each.arms.size()]),
		area = _rounded(MeshChecker.new(network.get_junction_meshes(), false).area),
		lanes = network.get_lane_count(),
	}


static func agrees(key: String, old: Variant, now: Variant) -> bool:
	if typeof(old) != typeof(now):
		return false
	if old is Array:
		var agrees_at := func(index): return agrees(key, old[index], now[index])
		return old.size() == now.size() and range(old.size()).all(agrees_at)
	if old is Vector3:
		return old.distance_to(now) <= REACH
	return absf(now - old) <= DRIFT[key] * old if key in DRIFT else old == now


static func _pose(frame: Transform3D) -> Array:
	return [frame.origin, -frame.basis.z.normalized(), frame.basis.y.normalized()].map(_rounded)


static func _rounded(value: Variant) -> Variant:
	return value.snappedf(0.001) if value is Vector3 else String.num(value, 6).to_float()


static func _material_names(spline: MeshInstance3D) -> Array:
	var names := {}
	for mesh: Mesh in spline.get_chunk_meshes():
		for surface in mesh.get_surface_count():
			var material := mesh.surface_get_material(surface)
			if material and material.resource_name:
				names[material.resource_name] = true
	names.sort()
	return names.keys()


static func _collision_area(spline: MeshInstance3D) -> float:
	var area := 0.0
	for body: StaticBody3D in Splines.hidden(spline, "StaticBody3D"):
		for holder in body.get_shape_owners():
			for index in body.shape_owner_get_shape_count(holder):
				var faces: PackedVector3Array = (
					body.shape_owner_get_shape(holder, index).get_faces()
				)
				for i in range(0, faces.size(), 3):
					area += (faces[i + 1] - faces[i]).cross(faces[i + 2] - faces[i]).length() / 2.0
	return area

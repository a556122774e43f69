@tool
extends "res://tests/support/suite.gd"
## The frame budget. The editor has none, so there everything shows at once.

const Splines := preload("res://tests/support/splines.gd")
const BUDGET := "splineworks/updates/frame_budget_ms"


func test_far_chunks_come_later_and_nearest_first() -> void:
	var camera: Camera3D = add(Camera3D.new())
	camera.position.z = -1000
	ProjectSettings.set_setting(BUDGET, 1e-6)
	var road: MeshSpline = add(_road())
	var order := []
	for frame in 80:
		var meshes := road.get_chunk_meshes()
		for index in range(meshes.size() - 1, -1, -1):
			if meshes[index].get_surface_count() > 0 and index not in order:
				order.append(index)
		check(frame > 0 or in_editor or order.size() < 5, str(order))
		await frames()
	ProjectSettings.set_setting(BUDGET, 0.0)
	check_eq(order, range(order.size() - 1, -1, -1))
	await _check_is_whole(road)


func test_the_ground_is_never_missing_and_is_right_near_the_camera() -> void:
	var road: MeshSpline = add(_road())
	add(Camera3D.new())
	ProjectSettings.set_setting(BUDGET, 1e-6)
	for step in 30:
		var height := mini(step / 5 + 1, 3)
		road.points = Array(road.points).map(func(point): return Vector3(0, height, point.z))
		await frames(2)
		await physics_frames()
		for distance in range(5, 1000, 20):
			var found := _ground_at(distance)
			check(found == height if distance < 50 and not in_editor else found >= 0, str(distance))
	await frames(80)
	ProjectSettings.set_setting(BUDGET, 0.0)
	await _check_is_whole(road)


func test_rebuild_and_the_lack_of_a_camera_leave_nothing_waiting() -> void:
	ProjectSettings.set_setting(BUDGET, 1e-6)
	var road: MeshSpline = add(_road())
	await _check_is_whole(road)
	add(Camera3D.new())
	road.width = 6
	await frames()
	road.rebuild()
	await _check_is_whole(road)
	road.width = 7
	await frames(2)
	road.free()
	await frames(2)
	ProjectSettings.set_setting(BUDGET, 0.0)


func _road() -> MeshSpline:
	var road := Splines.road(range(101).map(func(i): return Vector3(0, 0, -10 * i)))
	road.chunk_length = 50
	road.independent_chunks = true
	road.collision_enabled = true
	return road


## Below zero if there is none.
func _ground_at(distance: float) -> int:
	var ray := PhysicsRayQueryParameters3D.create(
		Vector3(1, 9, -distance), Vector3(1, -9, -distance)
	)
	var hit := get_viewport().find_world_3d().direct_space_state.intersect_ray(ray)
	return roundi(hit.position.y) if hit else -1


func _check_is_whole(road: MeshSpline) -> void:
	var fresh: MeshSpline = own(road.duplicate())
	fresh.rebuild()
	check_eq(mesh_bytes(road.get_chunk_meshes()), mesh_bytes(fresh.get_chunk_meshes()))
	await edits_pause()
	var count := road.get_chunk_meshes().size()
	check_eq(Splines.hidden(road, "MeshInstance3D").size(), count - 1)
	check_eq(Splines.hidden(road, "StaticBody3D")[0].get_shape_owners().size(), count)

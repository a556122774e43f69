@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")


func _road() -> MeshSpline:
	var road := Splines.road([Vector3(0, 0, 10), Vector3(0, 0, -10)])
	road.terrain_mode = MeshSpline.TERRAIN_PHYSICS
	road.terrain_offset = 0.25
	road.collision_enabled = true
	return road


func _ray(from: Vector3, mask := 1) -> Dictionary:
	await physics_frames(3)
	var query := PhysicsRayQueryParameters3D.create(from, from + Vector3.DOWN * 99, mask)
	return get_viewport().find_world_3d().direct_space_state.intersect_ray(query)


func test_a_road_that_enters_with_its_ground_is_draped_and_never_climbs_on_itself() -> void:
	var root := Node3D.new()
	var roads := [_road(), _road()]
	for road in roads:
		root.add_child(road)
	root.add_child(Splines.block(Vector3(50, 2, 50), Vector3(0, 30, 0)))
	root.add_child(Splines.block(Vector3(50, 2, 50), Vector3(100, -41, 0)))
	root.add_child(Splines.block(Vector3(9, 1, 9), Vector3(0, 40, 0), CharacterBody3D))
	add(root)
	await physics_frames(6)
	check_near(check_mesh(roads[0].mesh, false).aabb.end.y, 31.25, 1e-3)
	for road in roads:
		road.rebuild()
		await physics_frames(3)
		check_near(road.mesh.get_aabb().end.y, 31.25, 1e-3)
	roads[0].position = Vector3(100, 5, 0)
	await frames(2)
	await physics_frames(3)
	check_near(roads[0].sample(3).origin.y, -44.75, 1e-3)
	check_near(roads[0].mesh.get_aabb().end.y, -44.75, 1e-3)
	var builds := Splines.builds_of(roads[0])
	remove_child(root)
	add_child(root)
	await physics_frames(6)
	check_eq(builds, [])


func test_the_mask_and_reach_choose_the_ground() -> void:
	add(Splines.block(Vector3(50, 2, 50), Vector3(0, -3, 0))).collision_layer = 3
	add(Splines.block(Vector3(50, 2, 50), Vector3(0, 20, 0)))
	for edit in [["terrain_mask", 2], ["terrain_reach", 10]]:
		var road := _road()
		road.set(edit[0], edit[1])
		road.auto_update = false
		road.rebuild()
		add(road)
		await physics_frames(6)
		check_near(road.mesh.get_aabb().end.y, -1.75, 1e-3)


func test_collision_follows_the_mesh_and_its_settings() -> void:
	var road: MeshSpline = add(Splines.road([Vector3.ZERO, Vector3(0, 4, -40)]))
	check_eq(await _ray(Vector3(1, 9, -30)), {})
	road.collision_enabled = true
	road.chunk_length = 9
	road.physics_material = PhysicsMaterial.new()
	await edits_pause()
	var hit := await _ray(Vector3(1, 9, -30))
	check_near(hit.position.y, 3.0)
	check_eq(
		[hit.collider.get_parent(), hit.collider.physics_material_override],
		[road, road.physics_material]
	)
	road.collision_layer = 4
	road.collision_mask = 8
	await frames(2)
	check_eq(await _ray(Vector3(1, 9, -30)), {})
	check_eq((await _ray(Vector3(1, 9, -30), 4)).collider.collision_mask, 8)
	road.style.layers[0].collide = false
	await frames(2)
	check_eq(await _ray(Vector3(1, 9, -30), 4), {})
	var pipe := Splines.bare_pipe([Vector3.LEFT, Vector3.RIGHT])
	pipe.collision_enabled = true
	add(pipe)
	check_near((await _ray(Vector3(0, 1, 0.001))).position.y, 0.1, 1e-3)


func test_collision_follows_edits_of_independent_chunks() -> void:
	var road := Splines.road(range(200).map(func(i): return Vector3(5 * i, 0, sin(i))))
	road.chunk_length = 20
	road.independent_chunks = true
	road.collision_enabled = true
	add(road)
	road.set_point_position(100, Vector3(500, 2, 0))
	for step in 9:
		road.remove_point(0)
	await edits_pause()
	check_eq(await _ray(Vector3(20, 9, 0.1)), {})
	check_near((await _ray(Vector3(500.02, 9, 0.1))).position.y, 2, 0.05)
	check_near((await _ray(Vector3(902, 9, 0.1))).position.y, 0)
	road.width = 12
	await edits_pause()
	var hit := await _ray(Vector3(902, 9, 4))
	check_eq(hit.collider.get_shape_owners().size(), road.get_chunk_meshes().size())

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


func test_a_height_map_is_read_exactly_and_what_stands_on_it_still_counts() -> void:
	var ground := Splines.block(Vector3.ONE, Vector3(0, 20, 0))
	var map := HeightMapShape3D.new()
	map.map_width = 33
	map.map_depth = 33
	map.map_data = range(33 * 33).map(func(i): return 0.3 * sin(i % 33) + 0.1 * (i / 33))
	ground.get_child(0).shape = map
	ground.scale = Vector3.ONE * 2
	add(ground)
	var road: MeshSpline = add(_road())
	await physics_frames(6)
	for vertex: Vector3 in road.mesh.surface_get_arrays(0)[Mesh.ARRAY_VERTEX]:
		var height := 0.3 * lerpf(sin(16), sin(16 + signf(vertex.x)), absf(vertex.x) / 2)
		check_near(vertex.y, 20.25 + 2 * (height + 1.6 + 0.05 * vertex.z), 1e-3)
	var roof := Splines.block(Vector3.ONE, Vector3(0, 40, 0))
	roof.get_child(0).shape = Splines.box(Vector3(9, 2, 30)).create_trimesh_shape()
	add(roof)
	await physics_frames(3)
	road.rebuild()
	await physics_frames(3)
	check(road.mesh.get_aabb().end.y < 26, "it stays under a roof")
	roof.position.y = 24
	roof.get_child(0).shape = Splines.box(Vector3(9, 6, 30)).create_trimesh_shape()
	await physics_frames(3)
	road.rebuild()
	await physics_frames(3)
	check_near(road.mesh.get_aabb().position.y, 27.25, 1e-3)


func test_a_road_stays_under_a_flyover() -> void:
	add(Splines.block(Vector3(90, 2, 90), Vector3(0, -1, 0)))
	var across := [Vector3(-30, 12, 0), Vector3(30, 12, 0)]
	var flyovers := [Splines.block(Vector3(60, 1, 8), Vector3(0, 12, 0)), Splines.road(across)]
	flyovers[1].collision_enabled = true
	for flyover in flyovers:
		add(flyover)
		await physics_frames(3)
		var road: MeshSpline = add(_road())
		await physics_frames(6)
		check_near(road.mesh.get_aabb().end.y, 0.25, 1e-3)
		road.free()
		flyover.free()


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


func test_a_shape_is_refilled_unless_a_script_holds_it() -> void:
	var road := Splines.road([Vector3.ZERO, Vector3(20, 0, 0)])
	road.chunk_length = 10
	road.collision_enabled = true
	add(road)
	var body: StaticBody3D = Splines.hidden(road, "StaticBody3D")[0]
	var held: ConcavePolygonShape3D = body.shape_owner_get_shape(0, 0)
	var faces := held.get_faces()
	var other := _shape_id(body, 1)
	road.width = 12
	await edits_pause()
	check_eq(held.get_faces(), faces)
	check_eq(_shape_id(body, 1), other)
	check_eq(body.get_shape_owners().size(), 2)
	for x in [4, 16]:
		check_eq((await _ray(Vector3(x, 9, 5.5))).get("collider"), body)


func test_no_ray_slips_through_a_seam_between_chunks() -> void:
	var course := range(30).map(func(i): return Vector3(7 * i, 2 * sin(i * 0.3), 9 * sin(i * 0.4)))
	for is_independent in [false, true]:
		var road := Splines.road(course)
		road.chunk_length = 10
		road.independent_chunks = is_independent
		road.collision_enabled = true
		add(road)
		await physics_frames(4)
		var space := get_viewport().find_world_3d().direct_space_state
		var before := PackedVector3Array()
		var hits := []
		for mesh in road.get_chunk_meshes():
			var own: PackedVector3Array = mesh.surface_get_arrays(0)[Mesh.ARRAY_VERTEX]
			var seam := Array(own).filter(before.has)
			before = own
			for step in range(1, 30 if seam else 0):
				var at: Vector3 = seam[0].lerp(seam[-1], step / 30.0)
				var query := PhysicsRayQueryParameters3D.create(at + Vector3.UP, at + Vector3.DOWN)
				hits.append(not space.intersect_ray(query).is_empty())
		check(hits.size() > 300)
		check_eq(hits.count(false), 0)
		road.free()


func test_a_moving_platform_is_not_ground_and_a_small_hole_is_bridged() -> void:
	for side in [-1, 1]:
		add(Splines.block(Vector3(50, 2, 20), Vector3(0, -6, 11 * side)))
	add(Splines.block(Vector3(9, 1, 9), Vector3(0, 3, 5), AnimatableBody3D))
	var road: MeshSpline = add(_road())
	await physics_frames(6)
	var box: AABB = check_mesh(road.mesh, false).aabb
	check_near(box.position.y, -4.75, 1e-3)
	check_near(box.size.y, 0, 1e-3)
	check_eq(road.get_warnings(), [])


func test_a_road_above_nothing_says_so() -> void:
	var road: MeshSpline = add(_road())
	await physics_frames(6)
	check_warning(road, "no ground was found")


func test_an_absurd_width_is_pinched_and_probes_count_towards_a_limit() -> void:
	add(Splines.block(Vector3(9e4, 2, 9e4), Vector3(0, -3, 0)))
	var road := _road()
	road.points = range(12).map(func(i): return Vector3(30 * (i % 2), 0, -40 * i))
	road.width = 10_000
	road.auto_bank = 100
	add(road)
	await physics_frames(6)
	check_warning(road, "pinched")
	road.terrain_spacing = 0.001
	await physics_frames(6)
	check_warning(road, "probes")


func _shape_id(body: StaticBody3D, shape_owner: int) -> int:
	return body.shape_owner_get_shape(shape_owner, 0).get_instance_id()

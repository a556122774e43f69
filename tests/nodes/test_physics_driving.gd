@tool
extends "res://tests/support/suite.gd"
## The editor simulates no physics, so there these only check that the road is built.

const Splines := preload("res://tests/support/splines.gd")


func test_a_box_slides_across_chunks_without_hopping() -> void:
	var road := Splines.road([Vector3.ZERO, Vector3(0, 0, -60)])
	road.style.layers[0].thickness = 0.5
	road.chunk_length = 5
	road.collision_enabled = true
	road.physics_material = PhysicsMaterial.new()
	road.physics_material.friction = 0
	check_mesh(add(road).get_chunk_meshes())
	if in_editor:
		return
	var box: RigidBody3D = add(Splines.block(Vector3.ONE, Vector3(0.3, 0.5, -2), RigidBody3D))
	box.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	await physics_frames(30)
	box.linear_velocity = Vector3(0, 0, -10)
	var highest := 0.0
	for frame in 300:
		await physics_frames(1)
		highest = maxf(highest, box.position.y)
	check(highest < 0.52, "it rose to %s" % highest)
	check(box.position.z < -48, "it stopped at %s" % box.position.z)


func test_a_vehicle_steered_by_sample_laps_a_banked_circuit() -> void:
	var corners := [
		[0, 0, 0], [40, 2, -5], [60, 4, 20], [35, 2, 45], [5, 1, 35], [-30, 0, 45], [-35, 0, 10]
	]
	var road := Splines.road(corners.map(func(at): return Vector3(at[0], at[1], at[2])))
	road.closed = true
	road.width = 9
	road.auto_bank = 0.6
	road.chunk_length = 30
	road.collision_enabled = true
	check_mesh(add(road).get_chunk_meshes(), false)
	if in_editor:
		return
	var car := Splines.car()
	car.transform = road.sample(0).translated_local(Vector3.UP).rotated_local(Vector3.UP, PI)
	add(car)
	var distance := 0.0
	var driven := 0.0
	var widest := 0.0
	for frame in 3000:
		await physics_frames(1)
		var now := road.get_closest_distance(car.position, distance, 10)
		driven += wrapf(now - distance, -50, 50)
		distance = now
		widest = maxf(widest, car.position.distance_to(road.sample(distance).origin))
		var target := car.to_local(road.sample(distance + 7).origin)
		car.steering = clampf(atan2(target.x, target.z), -0.5, 0.5)
		car.engine_force = 500 if car.linear_velocity.length() < 12 else 0
		if driven > road.get_length():
			break
	check(driven > road.get_length(), "it drove %s m" % driven)
	check(widest < 3, "it strayed %s m from the middle" % widest)

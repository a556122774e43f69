@tool
extends "res://tests/support/suite.gd"
## The editor simulates no physics, so there the car is not driven.

const Splines := preload("res://tests/support/splines.gd")
const Towns := preload("res://tests/support/towns.gd")


func _hit(at: Vector3, mask := 0xFFFF) -> Dictionary:
	var ray := PhysicsRayQueryParameters3D.create(at + Vector3.UP * 9, at + Vector3.DOWN * 9, mask)
	return get_viewport().find_world_3d().direct_space_state.intersect_ray(ray)


func test_a_junction_collides_as_its_road_does_with_no_crack_at_its_mouths() -> void:
	var network := Towns.crossroads("", {collision_enabled = true, collision_layer = 4})
	for road in network.get_splines():
		road.style.layers[0].surface_name = "tarmac"
	add(network)
	await physics_frames(2)
	check_eq(_hit(Vector3(4.5, 0, 4.5), 4).collider.get_meta("surface_name"), "tarmac")
	check_eq(_hit(Vector3.ZERO, 1), {})
	for step in range(-50, 50):
		check(not _hit(Vector3(9 + step * 1e-5, 0, 1.3)).is_empty())


func test_roads_on_terrain_meet_and_do_not_climb_on_their_junction() -> void:
	var ground: Node3D = add(Splines.block(Vector3(200, 2, 200), Vector3(0, 3, 0)))
	ground.rotation.z = 0.05
	var values := {collision_enabled = true, terrain_mode = MeshSpline.TERRAIN_PHYSICS}
	var network: SplineNetwork = add(Towns.crossroads("street", values))
	await physics_frames(8)
	await edits_pause()
	check_near(network.get_junctions()[0].position, Vector3(0, 4.09, 0), 0.01)
	var before := mesh_bytes(Towns.meshes(network))
	await physics_frames(1)
	network.rebuild()
	await physics_frames(8)
	check(before == mesh_bytes(Towns.meshes(network)))
	check_mesh(Towns.meshes(network), false)


func test_a_vehicle_crosses_two_crowned_slopes_without_a_hop() -> void:
	var roads := [Vector3(1, 0.08, 0), Vector3(0, 0.06, 1)].map(
		func(axis): return Towns.road([axis * -90, axis * 90], 8, "street")
	)
	for road in roads:
		road.collision_enabled = true
	var network: SplineNetwork = add(Towns.network(roads))
	check_eq(Towns.arms(network), [4])
	for ends in (
		[]
		if in_editor
		else [[Vector3(70, 6, -2), Vector3(-60, -5, -2)], [Vector3(2, 4, 70), Vector3(2, -4, -60)]]
	):
		var route := network.find_route(ends[0], ends[1])
		var car := Splines.car()
		var start := route.sample_baked_with_rotation(0)
		car.transform = start.translated_local(Vector3.UP * 0.6).rotated_local(Vector3.UP, PI)
		add(car)
		await physics_frames(30)
		car.linear_velocity = -start.basis.z * 16
		var airborne := 0
		for frame in 400:
			await physics_frames(1)
			var target := car.to_local(
				route.sample_baked(route.get_closest_offset(car.position) + 10)
			)
			car.steering = atan2(target.x, target.z)
			car.engine_force = 300 if car.linear_velocity.length() < 16 else 0
			var wheels := car.find_children("*", "VehicleWheel3D", false, false)
			airborne += wheels.filter(func(wheel): return not wheel.is_in_contact()).size()
		check_eq(airborne, 0)
		check(car.position.distance_to(ends[0]) > 100, "it stopped at %s" % car.position)
		car.free()

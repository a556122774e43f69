@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")


func _ray(x: float) -> Dictionary:
	var query := PhysicsRayQueryParameters3D.create(Vector3(x, 5, -5), Vector3(x, -5, -5))
	return get_viewport().find_world_3d().direct_space_state.intersect_ray(query)


func test_a_ray_tells_asphalt_from_kerb() -> void:
	var kerb := Splines.sweep(Splines.square(0.2))
	kerb.across = 1
	kerb.surface_name = "kerb"
	kerb.physics_material = PhysicsMaterial.new()
	var road := Splines.styled([SplineRoad.new(), kerb], [Vector3.ZERO, Vector3(0, 0, -20)])
	road.collision_enabled = true
	road.chunk_length = 8
	road.physics_material = PhysicsMaterial.new()
	add(road)
	var surfaces := func():
		road.rebuild()
		await physics_frames(2)
		return [_ray(0).collider, _ray(2).collider]
	var bodies: Array = await surfaces.call()
	check_eq(bodies.map(func(body): return body.get_meta("surface_name", "")), ["", "kerb"])
	check_eq(bodies[0].physics_material_override, road.physics_material)
	check_eq(bodies[1].physics_material_override, kerb.physics_material)
	check_eq(bodies[1].get_parent(), road)
	road.style.layers[0].surface_name = "asphalt"
	bodies = await surfaces.call()
	check_eq(bodies.map(func(body): return body.get_meta("surface_name")), ["asphalt", "kerb"])
	check_eq(bodies[0].physics_material_override, road.physics_material)
	var baked := own(road.bake()).find_children("*", "StaticBody3D")
	check_eq(baked.map(func(body): return body.get_meta("surface_name")), ["asphalt", "kerb"])


func test_a_platform_carries_a_crate() -> void:
	var road: MeshSpline = add(Splines.road([Vector3.ZERO, Vector3(0, 0, -6)]))
	var follower := SplineFollower.new()
	var platform := Splines.block(Vector3(4, 1, 4), Vector3(0, 0.5, 0), AnimatableBody3D)
	follower.add_child(platform)
	road.add_child(follower)
	if in_editor:
		check(platform.sync_to_physics)
		return
	var crate: RigidBody3D = add(Splines.block(Vector3.ONE, Vector3(0, 1.5, 0), RigidBody3D))
	crate.can_sleep = false
	await physics_frames(20)
	follower.speed = 2
	await physics_frames(150)
	check_near(follower.distance, 5, 0.1)
	check_eq(platform.position, Vector3(0, 0.5, 0))
	check_near(crate.position, follower.position + Vector3.UP * 1.5, 0.4)
	check_eq(_ray(1.5).collider, platform)
	await physics_frames(40)
	check(
		follower.distance < 1 and crate.position.z < -4, "the jump threw it to %s" % crate.position
	)
	follower.remove_child(own(platform))
	check(platform.sync_to_physics)


func test_an_interpolated_follower_moves_in_the_physics_step() -> void:
	if in_editor:
		var parked := _rider()
		await physics_frames(3)
		check_eq(parked.distance, 0.0)
		return
	get_tree().physics_interpolation = true
	var follower := _rider()
	follower.get_global_transform_interpolated()
	await physics_frames(5)
	check_near(follower.distance, 0.5, 0.11)
	check_near(follower.distance, snappedf(follower.distance, 0.1), 1e-5, "whole steps")
	follower.distance = 9
	await frames()
	check_near(follower.get_global_transform_interpolated().origin.z, -9, 0.2)
	get_tree().physics_interpolation = false


func _rider() -> SplineFollower:
	var follower := SplineFollower.new()
	follower.speed = 6
	add(Splines.road([Vector3.ZERO, Vector3(0, 0, -10)])).add_child(follower)
	return follower

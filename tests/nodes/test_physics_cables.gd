@tool
extends "res://tests/support/suite.gd"
## Simulated cables. The editor shows them as they hang.

const Splines := preload("res://tests/support/splines.gd")
const RADIUS := 0.03


func _hose(rest_length: float, height := 1.0) -> PipeSpline:
	var hose := Splines.bare_pipe()
	hose.radius = RADIUS
	hose.sides = 6
	hose.rest_length = rest_length
	hose.simulated = true
	return Splines.with_children(hose, [Vector3(-2, height, 0), Vector3(2, height, 0)])


func _floor() -> StaticBody3D:
	return Splines.block(Vector3(30, 1, 30), Vector3(0, -0.5, 0))


func _places(hose: PipeSpline) -> PackedVector3Array:
	var distances := range(201).map(func(step): return hose.get_length() * step / 200)
	return hose.global_transform * hose.sample_positions(distances)


func _lowest(hose: PipeSpline) -> float:
	return Array(_places(hose)).map(func(place): return place.y).min()


func _rest(hose: PipeSpline) -> void:
	await frames(5)
	for frame in 900:
		if not hose.is_processing_internal():
			break
		await frames()
	check(not hose.is_physics_processing_internal(), "it sleeps")
	check_near(hose.get_length(), hose.rest_length, 0.02 * hose.rest_length)
	check_eq(hose.get_warnings().size(), 0, str(hose.get_warnings()))


func test_a_slack_hose_lies_on_any_floor_and_then_costs_nothing() -> void:
	var heights := HeightMapShape3D.new()
	heights.map_width = 20
	heights.map_depth = 20
	var box := Splines.box(Vector3(30, 1, 30))
	for shape in [null, box.create_trimesh_shape(), box.create_convex_shape(), heights]:
		var hose: PipeSpline = add(_hose(9))
		var ground: Node3D = add(_floor())
		if in_editor:
			check(_lowest(hose) < -2)
			return
		if shape:
			ground.get_child(0).shape = shape
			ground.position.y = 0.0 if shape == heights else -0.5
		await _rest(hose)
		check_near([_lowest(hose), hose.get_aabb().position.y], [RADIUS, 0.0], RADIUS / 3)
		check_mesh(hose.mesh)
		var builds := Splines.builds_of(hose)
		await frames(10)
		check_eq(builds, [])
		hose.free()
		ground.free()


func test_it_lies_over_a_crate_and_falls_when_that_goes() -> void:
	var level: Node3D = add(Node3D.new())
	level.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(40, 0, 7))
	var crate := Splines.block(Vector3(1, 0.8, 4), Vector3(0, 0.4, 0))
	var hose := _hose(6)
	hose.collision_enabled = true
	[_floor(), hose, crate].map(level.add_child)
	if in_editor:
		check(not hose.is_processing_internal())
		return
	await _rest(hose)
	check_near(_places(hose)[100].y, 0.8 + RADIUS, 0.03)
	crate.free()
	await _rest(hose)
	check_near(_places(hose)[100].y, RADIUS, 0.01)
	hose.collision_mask = 2
	await _rest(hose)
	check(_lowest(hose) < -0.5)


func test_it_swings_after_its_ends_and_recovers_from_a_teleport() -> void:
	var hose: PipeSpline = add(_hose(5, 3))
	var plug: Node3D = hose.get_child(1)
	if in_editor:
		check_near(hose.get_length(), 5.0, 0.01)
		return
	await _rest(hose)
	for frame in 20:
		hose.position.z += 0.05
		plug.position.y += 0.01
		await frames()
		check_near(_places(hose)[200], plug.global_position, 1e-3)
		check_near(hose.get_length(), 5.0, 0.1)
	check(absf(_places(hose)[100].z - 1) > 0.1, "its middle lags")
	for place in [Vector3(500, 0, 0), Vector3(NAN, 0, 0), Vector3(1e12, 0, 0), Vector3(1, 3, 0)]:
		allow_error("finite")
		plug.position = place
		await frames(3)
	await _rest(hose)
	check_near(_places(hose)[100].z, 1.0, 0.01)
	hose.rest_length = 7
	await _rest(hose)
	hose.simulated = false
	check_near(hose.get_length(), 7.0, 1e-3)


func test_a_rising_platform_lifts_it_and_a_pause_holds_it() -> void:
	var lift: Node3D = add(Splines.block(Vector3(2, 1, 4), Vector3(0, -0.5, 0), AnimatableBody3D))
	var hose: PipeSpline = add(_hose(5.5))
	if in_editor:
		check(_lowest(hose) < 0)
		return
	await _rest(hose)
	for frame in 60:
		await physics_frames()
		lift.position.y += 0.01
	await frames(3)
	check(_places(hose)[100].y > 0.6 + RADIUS / 2)
	hose.process_mode = PROCESS_MODE_DISABLED
	lift.free()
	await frames(2)
	var held := _places(hose)
	await frames(10)
	check_eq(_places(hose), held)


func test_the_parts_of_a_cut_hose_keep_their_lengths() -> void:
	add(_floor())
	var hose: PipeSpline = add(_hose(7))
	await frames(30)
	var rest: PipeSpline = own(hose.cut(3, 4))
	await frames(60)
	check_near([hose.get_length(), rest.get_length()], [3.0, 3.0], 0.06)
	check(in_editor or minf(_lowest(hose), _lowest(rest)) > 0)


func test_a_hose_with_an_end_deep_in_the_floor_keeps_near_its_length() -> void:
	add(_floor())
	var hose := _hose(3)
	hose.get_child(1).position = Vector3(-0.2, -0.6, 0)
	add(hose)
	await frames(120)
	check(hose.get_length() < 6, str(hose.get_length()))

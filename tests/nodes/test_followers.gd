@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")
const LINE: Array[Vector3] = [Vector3.ZERO, Vector3(0, 0, -4), Vector3(0, 0, -10)]


func _rider(spline: Node3D, distance := 0.0) -> SplineFollower:
	var follower := SplineFollower.new()
	follower.distance = distance
	spline.add_child(follower)
	return follower


func _signals_of(follower: SplineFollower) -> Array:
	var heard := []
	follower.point_passed.connect(heard.append)
	follower.end_reached.connect(heard.append.bind("end"))
	return heard


func test_it_stands_on_the_path_and_follows_edits() -> void:
	var road: MeshSpline = add(Splines.with_children(Splines.road([]), LINE))
	var builds := Splines.builds_of(road)
	var follower := _rider(road, 3)
	follower.add_to_group("spline_point")
	check_near(follower.position, Vector3(0, 0, -3))
	follower.scale = Vector3.ONE * 2
	follower.across = 1
	follower.offset = Vector2(0.5, 1)
	check_near(follower.position, Vector3(2.5, 1, -3))
	check_near(follower.scale, Vector3.ONE * 2)
	await frames(2)
	check_eq([road.get_point_count(), builds.size()], [3, 0])
	road.width = 6
	await frames()
	check_near(follower.position, Vector3(3.5, 1, -3))
	follower.free()
	road.add_child(Node3D.new())
	check_eq(road.get_point_count(), 4)


func test_it_follows_a_spline_elsewhere_and_is_saved() -> void:
	var level: Node3D = add(Node3D.new())
	var road := Splines.road(LINE)
	level.add_child(road)
	var follower := _rider(level, 6)
	follower.spline = road
	follower.loop = false
	road.position.y = 2
	await frames(2)
	check_near(follower.global_position, Vector3(0, 2, -6))
	road.owner = level
	follower.owner = level
	var copy: Node = add(Splines.open(Splines.save(level, "followed")))
	check_eq([copy.get_child(1).spline, copy.get_child(1).loop], [copy.get_child(0), false])
	expect_error("its spline was freed")
	road.free()
	await frames(2)
	check_near(follower.global_position, Vector3(0, 2, -6))


func test_speed_carries_it_past_points_to_the_end() -> void:
	var follower := _rider(add(Splines.road(LINE)))
	var heard := _signals_of(follower)
	follower.loop = false
	follower.speed = 12
	await seconds(0.1 if in_editor else 1.2)
	check_eq([follower.distance, heard], [0.0, []] if in_editor else [10.0, [1, 2, "end"]])
	if not in_editor:
		follower.loop = true
		follower.speed = -12
		await seconds(1.0)
		check_eq(heard.slice(3), [1, 0, "end", 2])
		check_near(follower.distance, 8, 0.5)


func test_it_can_be_keyed() -> void:
	var follower := _rider(add(Splines.road(LINE)))
	var heard := _signals_of(follower)
	var animation := Animation.new()
	animation.track_set_path(animation.add_track(Animation.TYPE_VALUE), ".:distance")
	animation.track_insert_key(0, 0, 0.0)
	animation.track_insert_key(0, 1, 10.0)
	var player := AnimationPlayer.new()
	player.add_animation_library("", AnimationLibrary.new())
	player.get_animation_library("").add_animation("ride", animation)
	follower.add_child(player)
	player.assigned_animation = "ride"
	for time in [0.3, 0.6, 1.0]:
		player.seek(time, true)
		check_near(follower.position, Vector3(0, 0, -10 * time))
	player.seek(0, true)
	await frames()
	check_eq(heard, [1, 2, "end"])


func test_a_handler_may_free_the_spline() -> void:
	var road: MeshSpline = add(Splines.road(LINE))
	var follower := _rider(add(Node3D.new()), 3)
	follower.spline = road
	follower.point_passed.connect(func(_index): road.free())
	expect_error("its spline was freed")
	follower.distance = 5
	await frames(3)
	check(not is_instance_valid(road))


func test_a_carriage_cuts_the_corner() -> void:
	var road: MeshSpline = add(Splines.road([Vector3(0, 0, 10), Vector3.ZERO, Vector3(10, 0, 0)]))
	road.curve_type = MeshSpline.CURVE_LINEAR
	var carriage := _rider(road, 10)
	carriage.wheelbase = 4 * sqrt(2)
	check_near(carriage.position, Vector3(2, 0, 2))
	check_near(-carriage.basis.z, Vector3(1, 0, -1).normalized())


func test_a_copy_keeps_its_distance_and_a_join_its_name() -> void:
	var road := Splines.road([])
	_rider(Splines.with_children(road, LINE.slice(0, 2)), 9).name = "Cart"
	add(Splines.with_children(road, LINE.slice(2)))
	var copy: MeshSpline = add(road.duplicate())
	check_near(copy.get_node("Cart").distance, 9)
	copy.position.z = -10
	road.join(copy)
	check_near(road.get_node("Cart2").distance, 19)


func test_a_nan_changes_nothing() -> void:
	var follower := _rider(add(Splines.road(LINE)), 3)
	for property in ["distance", "speed", "across", "wheelbase"]:
		var before = follower.get(property)
		expect_error(property + " must be finite")
		follower.set(property, NAN)
		check_eq(follower.get(property), before)
	check_near(follower.position, Vector3(0, 0, -3))


func test_it_keeps_its_place_through_a_split_and_a_join() -> void:
	var road := Splines.road(LINE)
	add(Node3D.new()).add_child(road)
	var followers := [_rider(road, 2), _rider(road, 8), _rider(road.get_parent(), 9)]
	followers[2].spline = road
	var rest := road.split(6)
	check_eq([followers[0].get_parent(), followers[1].get_parent()], [road, rest])
	check_eq([followers[2].spline, followers[2].distance], [rest, 3.0])
	road.join(rest)
	await frames(2)
	check_eq(followers.map(func(each): return each.position.z), [-2.0, -8.0, -9.0])
	check_eq([followers[1].get_parent(), followers[2].spline], [road, road])


func test_nothing_in_sight_shifts_on_an_endless_road() -> void:
	var presets := "res://addons/splineworks/presets/styles/%s.tres"
	var road := Splines.styled([load(presets % "road"), load(presets % "guard_rail")])
	road.curve_type = MeshSpline.CURVE_SMOOTH
	road.chunk_length = 60
	road.independent_chunks = true
	var lay := func(step): road.add_point(Vector3(30 * sin(0.3 * step), 0, -20 * step))
	range(38).map(lay)
	var car := _rider(add(road), 240)
	var in_sight := func():
		var is_near := func(mesh):
			return absf(mesh.get_aabb().get_center().z - car.position.z + 120) < 150
		return road.get_chunk_meshes().filter(is_near).map(mesh_bytes)
	for step in range(38, 68):
		var before := [car.position, in_sight.call()]
		lay.call(step)
		road.remove_point(0)
		await frames()
		check_near(car.position, before[0], 1e-3)
		check_eq(in_sight.call(), before[1])
		car.distance = 240


func test_many_go_on_when_some_pause_or_leave() -> void:
	var road: MeshSpline = add(Splines.road([Vector3.ZERO, Vector3(0, 0, -1000)]))
	var followers := range(4).map(func(_index): return _rider(road))
	for follower: SplineFollower in followers:
		follower.speed = 1
	followers.pop_front().free()
	road.remove_child(own(followers[0]))
	followers[1].process_mode = Node.PROCESS_MODE_DISABLED
	await frames(3)
	check_eq(followers.map(func(each): return each.distance > 0), [false, false, not in_editor])


func test_it_keeps_up_with_a_spline_that_moves_within_the_frame() -> void:
	var road: MeshSpline = add(Splines.road(LINE))
	var follower := _rider(add(Node3D.new()), 6)
	follower.spline = road
	await frames()
	road.position.y = 2
	road.force_update_transform()
	check_near(follower.global_position, Vector3(0, 2, -6))


func test_a_million_passings_in_one_frame_are_all_heard() -> void:
	var road: MeshSpline = add(Splines.road(range(2001).map(func(z): return Vector3(0, 0, z))))
	var follower := _rider(road, 0.5)
	var heard := _signals_of(follower)
	for sweep in 1002:
		follower.distance = 0.5 if sweep % 2 else 999.5
	await frames(2)
	check_eq(heard.size(), 1002 * 999)

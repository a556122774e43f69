@tool
extends "res://tests/support/suite.gd"
## Followers do not move by themselves in the editor, so there only the lanes are checked.

const Towns := preload("res://tests/support/towns.gd")


func _car(parent: Node, position := Vector3.ZERO, speed := 12.0) -> SplineFollower:
	var car := SplineFollower.new()
	car.position = position
	car.rotation.y = -PI / 2
	car.speed = speed
	parent.add_child(car)
	return car


func test_lanes_link_end_to_start_and_keep_to_their_side() -> void:
	var network: SplineNetwork = add(Towns.crossroads())
	check_eq(network.get_lane_count(), 24)
	for lane in 24:
		var curve := network.get_lane_curve(lane)
		check(not network.get_next_lanes(lane).is_empty())
		for next in network.get_next_lanes(lane):
			var end := curve.get_point_position(curve.point_count - 1)
			check_near(network.get_lane_curve(next).get_point_position(0), end)
	for side in [2, -2]:
		network.left_hand_traffic = side < 0
		var route := network.find_route(Vector3(-40, 0, 0), Vector3(40, 0, 0))
		check_near(route.get_baked_length(), 80, 0.01)
		check_near(route.sample_baked(40), Vector3(0, 0, side), 0.01)
	var turns := Array(network.get_next_lanes(network.find_lane(Vector3(2, 0, -30))))
	check(turns.any(func(turn): return not network.get_priority_lanes(turn).is_empty()))


func test_one_way_roads_and_banned_turns_leave_no_route() -> void:
	var network: SplineNetwork = add(Towns.crossroads("", {lanes_backward = 0}))
	check(network.find_route(Vector3(-40, 0, 0), Vector3(0, 0, 40)) != null)
	check_eq(network.find_route(Vector3(40, 0, 0), Vector3(-40, 0, 0)), null)
	network.add_child(Towns.marker(Vector3.ZERO, {banned_turns = [Vector2i(3, 2)]}))
	check_eq(network.find_route(Vector3(-40, 0, 0), Vector3(0, 0, 40)), null)


func test_questions_with_no_answer() -> void:
	var network: SplineNetwork = add(SplineNetwork.new())
	check_eq(network.find_lane(Vector3.ZERO), -1)
	check(network.find_route(Vector3.ZERO, Vector3.ONE) == null)
	check(not _car(network).travel_to(Vector3.ZERO))
	expect_error("there is no lane 0")
	check_eq(network.get_lane_curve(0), null)


func test_a_follower_on_a_road_drives_to_its_goal_and_stops() -> void:
	var network: SplineNetwork = add(Towns.crossroads())
	network.position = Vector3(5, 1, 0)
	var car := _car(network.get_child(0))
	car.distance = 10
	var arrivals := []
	car.end_reached.connect(func(): arrivals.append(1))
	check(car.travel_to(Vector3(0, 0, -40)))
	check_near(car.global_position, Vector3(-35, 1, 2), 0.01)
	if in_editor:
		return
	await seconds(15)
	check_near(car.global_position, Vector3(7, 1, -40), 0.01)
	check_near(-car.global_basis.z, Vector3.FORWARD, 0.01)
	check_eq([arrivals.size(), car.get_current_speed()], [1, 0.0])
	car.wander()
	await seconds(2)
	check(car.get_current_speed() > 1)
	car.follow_lanes = false
	check_near(car.position, Vector3(-40, 0, 0), 0.01)


func test_followers_queue_at_their_spacing() -> void:
	var network: SplineNetwork = add(Towns.crossroads())
	var parked := _car(network, Vector3(30, 0, 2), 0)
	parked.wander()
	var car := _car(network, Vector3(-40, 0, 2))
	car.spacing = 9
	check(car.travel_to(Vector3(45, 0, 2)))
	if not in_editor:
		await seconds(15)
		check_near(car.position, Vector3(21, 0, 2), 0.05)
		parked.free()
		await seconds(8)
		check_near(car.position, Vector3(45, 0, 2), 0.05)


func test_wanderers_stay_on_the_lanes_while_the_town_changes() -> void:
	var network: SplineNetwork = add(Towns.grid(2, ""))
	var cars := range(4).map(func(index): return _car(network, Vector3(15 + 12 * index, 0, 2)))
	var visited := {}
	for second in 0 if in_editor else 60:
		if second == 20:
			network.get_child(3).position.x += 2
		await seconds(1)
		for car in cars:
			var lane := network.get_lane_curve(network.find_lane(car.position))
			check_near(lane.get_closest_point(car.position), car.position, 0.1)
			visited[(car.position / 80).round()] = true
	check(in_editor or visited.size() >= 4, str(visited))

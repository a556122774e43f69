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


func test_drivers_stop_for_a_parked_follower_and_for_an_obstacle() -> void:
	var network: SplineNetwork = add(Towns.crossroads())
	network.position.z = 100
	var parked := _car(network, Vector3(-20, 0, 2), 0)
	var player: Node3D = add(Node3D.new())
	player.position = Vector3(30, 0, 102)
	player.add_to_group("spline_obstacle")
	var car := _car(network, Vector3(-45, 0, 2), 5)
	check(car.travel_to(Vector3(45, 0, 2)))
	check_eq(car.get_goal(), Vector3(45, 0, 2))
	check_eq([car.get_lane(), parked.get_lane()], [network.find_lane(car.position), -1])
	if not in_editor:
		for stop in [[parked, -26.5], [player, 23.5], [null, 45]]:
			await seconds(14)
			check_near(car.position.x, stop[1], 0.05)
			if stop[0]:
				stop[0].free()


func test_lights_change_and_are_shown() -> void:
	var network: SplineNetwork = add(Towns.crossroads("street"))
	check_eq(network.get_light(network.find_lane(Vector3(-30, 0, 2))), SplineNetwork.LIGHT_NONE)
	network.add_child(Towns.marker(Vector3.ZERO, {markings = SplineJunction.MARKINGS_LIGHTS}))
	await frames(2)
	var posts := network.find_children("Light*", "MeshInstance3D", false, false)
	check_eq(posts.size(), 4)
	var lanes := [Vector3(-30, 0, 2), Vector3(-2, 0, -30)].map(network.find_lane)
	var seen := {}
	for second in 1 if in_editor else 40:
		var lights := lanes.map(network.get_light)
		check(SplineNetwork.LIGHT_RED in lights)
		for post: MeshInstance3D in posts:
			var light: int = lights[int(absf(post.position.z) > absf(post.position.x))]
			check_eq(seen.get_or_add(light, post.mesh), post.mesh)
			check(post.basis.z.dot(post.position) > 0)
		await seconds(1)
	check_eq(seen.size(), 2 if in_editor else 3)


func test_a_goal_is_lost_with_its_road() -> void:
	var network: SplineNetwork = add(Towns.crossroads())
	var car := _car(network, Vector3(-45, 0, 2), 3)
	var lost := []
	car.route_lost.connect(lost.append.bind(car))
	check(car.travel_to(Vector3(-2, 0, 45)))
	if not in_editor:
		network.get_child(1).free()
		await frames(3)
		check_eq([lost, car.get_goal()], [[car], Vector3.INF])


func test_a_driver_starts_no_faster_than_its_lane_allows() -> void:
	var network: SplineNetwork = add(Towns.crossroads())
	var lanes: Array[SplineLane] = [SplineLane.new()]
	lanes[0].speed_limit = 5
	network.get_child(0).lanes = lanes
	var car := _car(network, Vector3(-45, 0, 0), 30)
	check(car.travel_to(Vector3(45, 0, 0)))
	await frames(2)
	check(car.get_current_speed() <= 5.001)


func test_a_goal_outlives_reparenting_and_its_loss_is_told() -> void:
	var network: SplineNetwork = add(Towns.crossroads())
	var cars := [_car(network, Vector3(-45, 0, 2), 3), _car(network.get_child(0), Vector3.ZERO, 3)]
	cars[1].distance = 15
	var lost := []
	for car: SplineFollower in cars:
		car.route_lost.connect(lost.append.bind(car))
		check(car.travel_to(Vector3(-2, 0, 45)))
	await seconds(2)
	var places := cars.map(func(car): return car.position)
	network.reparent(add(Node3D.new()))
	await frames(2)
	check_eq(cars.map(func(car): return car.get_goal()), [Vector3(-2, 0, 45), Vector3(-2, 0, 45)])
	check_near(cars.map(func(car): return car.position), places, 0.5)
	if not in_editor:
		network.get_child(1).points = [Vector3(0, 0, 20), Vector3(0, 0, 50)]
		await frames(3)
		check_eq([lost, cars[0].get_goal()], [cars, Vector3.INF])

@tool
extends "res://tests/support/suite.gd"

const Towns := preload("res://tests/support/towns.gd")


func _blade_angles(nodes: Array) -> Array:
	var blades := nodes.filter(func(node): return node.name.begins_with("Blade"))
	var angles := blades.map(func(blade): return signf(snappedf(blade.rotation.y, 1e-4)))
	angles.sort()
	return angles


func test_each_kind_of_junction_is_listed_and_sound() -> void:
	var network := Towns.turnout()
	network.add_child(Towns.road([Vector3(-80, 0, -30), Vector3(-20, 0, 30)], 4.0, "railway"))
	network.add_child(Towns.road([Vector3(-85, 0, -20), Vector3(-85, 0, 40)], 7.0, "street"))
	add(network)
	var kinds := network.get_junctions().map(func(it): return [it.kind, it.arms.size(), it.mesh])
	kinds.sort()
	check_eq(
		kinds.map(func(it): return it.slice(0, 2)),
		[["diamond", 4], ["level_crossing", 4], ["turnout", 3]]
	)
	check(kinds.all(func(it): return it[2] < network.get_junction_meshes().size()))
	check_eq(network.get_warnings(), [])
	check_mesh(Towns.meshes(network), false)


func test_a_style_that_holds_track_is_track() -> void:
	var network := Towns.turnout()
	var grounded := SplineStyle.new()
	grounded.layers = [network.get_child(1).style, SplineGround.new()]
	network.get_child(1).style = grounded
	check_eq(add(network).get_junctions().map(func(it): return it.kind), ["turnout"])


func test_the_blades_swing_and_the_setting_outlives_an_edit() -> void:
	var network: SplineNetwork = add(Towns.turnout())
	var arms: Array = network.get_junctions()[0].arms
	check_eq([network.get_switch(0), arms[1].spline], [0, network.get_child(1)])
	check_eq(_blade_angles(network.get_children(true)), [0.0, 1.0])
	network.set_switch(0, 1)
	await seconds(0.6)
	check_eq(_blade_angles(network.get_children(true)), [-1.0, 0.0])
	network.get_child(1).position.x = 5
	await frames(3)
	check_eq([network.get_switch(0), _blade_angles(network.get_children(true))], [1, [-1.0, 0.0]])
	check_eq(_blade_angles(own(network.bake()).get_children()), [-1.0, 0.0])
	network.get_child(1).free()
	await frames(3)
	check_eq(_blade_angles(network.get_children(true)), [])


func test_a_wrong_junction_or_arm_is_named() -> void:
	var network: SplineNetwork = add(Towns.turnout())
	expect_error("arm 2 is not a branch of that turnout. Those are [0, 1]")
	network.set_switch(0, 2)
	expect_error("junction 4 is not a turnout")
	check_eq([network.get_switch(4), network.get_switch(0)], [-1, 0])


func test_a_train_takes_the_branch_stops_at_its_end_and_backs_out() -> void:
	var network: SplineNetwork = add(Towns.turnout())
	check_eq(network.find_route(Vector3(90, 0, 0), Vector3(92, 0, 9)), null)
	if Engine.is_editor_hint():
		return
	network.set_switch(0, 1)
	var train := []
	for distance in [80, 70, 90]:
		var carriage := SplineFollower.new()
		carriage.distance = distance
		carriage.spacing = 10
		carriage.wheelbase = 7
		network.get_child(0).add_child(carriage)
		train.insert(0 if distance == 90 else train.size(), carriage)
	for leg in [[300, 0, Vector3(101, 0, 10)], [-300, 2, Vector3(-100, 0, 0)]]:
		for carriage in train:
			carriage.speed = leg[0]
		await train[leg[1]].end_reached
		await frames(2)
		check_near(train[leg[1]].position, leg[2], 0.01)
		for index in 2:
			check_near(train[index].position.distance_to(train[index + 1].position), 10, 0.01)
			check(train[index].basis.z.x < -0.99)

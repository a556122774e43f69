@tool
extends "res://tests/support/suite.gd"

const Lands := preload("res://tests/support/lands.gd")
const Maps := preload("res://tests/support/maps.gd")
const Splines := preload("res://tests/support/splines.gd")
const Towns := preload("res://tests/support/towns.gd")
const WEST := Vector3(-80, 0, 0)
const NORTH := Vector3(0, 0, -60)


func _import(path: String, options := {}) -> SplineNetwork:
	return add(SplineImporter.load_file(path, options.merged({origin = Vector2.ZERO})))


func _names(network: Node) -> Array:
	return network.get_children().map(func(child): return String(child.name))


func test_a_map_becomes_named_splines_that_join_and_can_be_saved() -> void:
	var network := _import(Maps.tee({lanes = "3", oneway = "yes"}), {left_hand_traffic = true})
	check_eq(_names(network), ["High Street", "residential"])
	check_eq([network.name, network.left_hand_traffic, Towns.arms(network)], [&"town", true, [3]])
	var side: MeshSpline = network.get_child(1)
	check_eq([side.width, side.lanes_forward, side.lanes_backward], [9.0, 3, 0])
	check_eq(side.get_meta("tags"), {highway = "residential", lanes = "3", oneway = "yes"})
	check("OpenStreetMap" in network.get_meta("credit"))
	check_eq(network.get_warnings(), [])
	check_mesh(Towns.meshes(network), false)
	var scene := PackedScene.new()
	scene.pack(network)
	ResourceSaver.save(scene, "user://town.tscn")
	var opened: SplineNetwork = add(Splines.open("user://town.tscn"))
	check(mesh_bytes(Towns.meshes(opened)) == mesh_bytes(Towns.meshes(network)))


func test_with_no_options_the_origin_is_the_middle() -> void:
	var network: SplineNetwork = add(SplineImporter.load_file(Maps.tee()))
	check_near(network.get_junctions()[0].position, Vector3(0, 0.09, 40), 0.02)
	check_near(network.get_meta("origin")[0], 40 / 110574.3, 1e-7)


func test_names_stay_plain_text_and_differ() -> void:
	var title := '%St. [b]A/B"\n@x: {0}'
	var ways := [[[1, 2], {name = title}], [[3, 2], {name = title}], [[2, 4], {name = " "}]]
	var network := _import(Maps.write(Maps.TEE, ways))
	var plain := "_St_ [b]A_B_ _x_ {0}"
	check_eq(_names(network), [plain, plain + " 2", "residential"])


func test_roads_join_only_at_a_shared_node() -> void:
	var nodes := Maps.TEE + [Vector2(0, -80), Vector2(50, 0.5), Vector2(50, 80)]
	var ways := [[[1, 3], {}], [[4, 5], {}], [[6, 7], {}]]
	var network := _import(Maps.write(nodes, ways))
	for goal in [NORTH, NORTH + Vector3.RIGHT * 50]:
		check_eq(network.find_route(WEST, goal), null)
	check_eq(network.get_warnings(), [])
	network.get_child(1).join_ids = []
	check(network.find_route(WEST, NORTH) != null)


func test_a_street_keeps_its_junctions_when_it_is_split_or_joined() -> void:
	var nodes := Maps.TEE + [Vector2(-200, 0)]
	var network := _import(
		Maps.write(nodes, [[[5, 1], {name = "West"}], [[1, 2, 3], {}], [[2, 4], {}]])
	)
	network.get_child(0).join(network.get_child(1))
	await frames(2)
	check_eq(Towns.arms(network), [3])
	network.get_child(0).split(50)
	check_near(network.find_route(Vector3(-180, 0, 0), NORTH).get_baked_length(), 240, 5)


func test_turn_restrictions_are_kept() -> void:
	var relation := (
		"<relation id='1'><member type='way' ref='1' role='from'/>"
		+ "<member type='node' ref='2' role='via'/><member type='way' ref='%d' role='to'/>"
		+ "<tag k='restriction' v='%s'/></relation>"
	)
	for rule in [[3, "no_left_turn"], [2, "only_straight_on"]]:
		var network := _import(Maps.tee({}, relation % rule))
		check_eq(network.get_node("Restriction").banned_turns, [Vector2i(2, 0)])
		check(network.find_route(WEST, NORTH).get_baked_length() > 300)
		check(network.find_route(NORTH, WEST).get_baked_length() < 150)


## A main road with two side roads. The ban is on going along it from the west into the second.
func test_a_restriction_through_two_junctions_bans_only_the_whole_drive() -> void:
	var nodes := [-100, 0, 150, 250].map(func(x): return Vector2(x, 0))
	nodes += [Vector2(0, 100), Vector2(150, 100)]
	var ways := [[1, 2], [3, 2], [3, 4], [2, 5], [3, 6]].map(func(ends): return [ends, {}])
	var relation := (
		"<relation id='1'><member type='way' ref='1' role='from'/>"
		+ "<member type='way' ref='2' role='via'/><member type='way' ref='%d' role='to'/>"
		+ "<tag k='restriction' v='%s'/></relation>"
	)
	var second := Vector3(150, 0, -60)
	for rule in [[5, "no_left_turn"], [3, "only_straight_on"]]:
		var network := _import(Maps.write(nodes, ways, relation % rule))
		var length := func(from, to): return network.find_route(from, to).get_baked_length()
		check_eq(network.get_warnings(), [])
		check(length.call(WEST, second) > 400)
		check_near(length.call(NORTH, second), 270, 15)
		check_near(length.call(WEST, Vector3(200, 0, 0)), 280, 1)
		check_eq(length.call(WEST, NORTH) < 150, rule[0] == 5)
		network.banned_routes = [PackedVector3Array([Vector3.ZERO, second])]
		check_near(length.call(WEST, second), 290, 10)
		check("bans nothing" in network.get_warnings()[0])
		network.free()


func test_a_turning_circle_is_made() -> void:
	var node := "<node id='4' lat='0.0007235' lon='0'><tag k='highway' v='turning_circle'/></node>"
	check_eq(Towns.arms(_import(Maps.tee({}, node))), [1, 3])


func test_a_pavement_is_on_the_side_that_the_tags_say() -> void:
	var edges := {left = [-4.55, 2.75], right = [-2.75, 4.55], no = [-2.75, 2.75]}
	for side in edges:
		var street: MeshSpline = _import(Maps.tee({sidewalk = side})).get_child(1)
		var bounds := street.mesh.get_aabb()
		check_near(
			Vector2(bounds.position.x, bounds.end.x), Vector2(edges[side][0], edges[side][1]), 0.01
		)
		check_mesh(street.get_parent().get_junction_meshes(), false)


func test_options_choose_the_ways_and_their_looks() -> void:
	var ways := [[[1, 2], {}], [[2, 3], {railway = "rail"}], [[2, 4], {highway = "footway"}]]
	var path := Maps.write(Maps.TEE, ways)
	check_eq(_names(_import(path)), ["residential", "rail"])
	check_eq(_names(_import(path, {roads = false, railways = false, paths = true})), ["footway"])
	var style := SplineStyle.new()
	style.layers = [SplineRoad.new()]
	check_eq(_import(path, {style = style}).get_child(0).style, style)
	var rules := SplineMapRules.new()
	rules.classes = [null, SplineMapClass.new()]
	rules.classes[1].values = ["footway"]
	rules.classes[1].style = style
	rules.classes[1].width = 3
	var streets := _import(path, {rules = rules}).get_splines()
	check_eq(streets.map(func(street): return [street.style, street.width]), [[style, 3.0]])


func test_heights_come_from_a_terrain_and_a_bridge_passes_over() -> void:
	var body: Node = add(Lands.body(257, func(x, _z): return 0.05 * x + 3.0))
	var ways := [[[1, 3], {}], [[4, 5], {bridge = "yes"}]]
	var path := Maps.write(Maps.TEE + [Vector2(0, -80)], ways)
	var network := _import(path, {terrain = body.get_child(0)})
	check_near(network.get_child(0).position.y, -2.0, 0.3)
	var bridge: MeshSpline = network.get_child(1)
	check(bridge.position.y + bridge.sample(80).origin.y > 8.9)
	check_eq(network.get_junctions(), [])
	check_mesh(Towns.meshes(network), false)


func test_what_cannot_be_imported_is_named() -> void:
	var cases := {
		"no_such.osm: it cannot be opened": ["user://no_such.osm", {}],
		"bad.osm: line 2": [Maps.write([], [], "\n<node>", "bad.osm"), {}],
		"there is no option road.": [Maps.tee(), {road = false}],
		"origin must be a latitude": [Maps.tee(), {origin = [500, 0]}],
		"rules must be a SplineMapRules": [Maps.tee(), {rules = 3}],
		"the terrain gives no heights": [Maps.tee(), {terrain = own(Node.new())}],
	}
	for message in cases:
		expect_error(message)
		check_eq(SplineImporter.load_file(cases[message][0], cases[message][1]), null)


func test_tags_give_lanes_lights_and_closed_roads() -> void:
	var signals := "<node id='2' lat='0' lon='0'><tag k='highway' v='traffic_signals'/></node>"
	var network := _import(
		Maps.tee({maxspeed = "36", cycleway = "lane"}, signals), {collision = true}
	)
	var side: MeshSpline = network.get_child(1)
	check_eq(side.lanes.map(func(lane): return lane.kind), [2, 0, 0, 2])
	check_eq([side.lanes[1].speed_limit, side.collision_enabled], [10.0, true])
	check(network.get_light(network.find_lane(WEST)) != SplineNetwork.LIGHT_NONE)
	check_mesh(Towns.meshes(network), false)
	var closed := _import(Maps.tee({access = "no"}))
	check_near(closed.get_lane_curve(closed.find_lane(NORTH)).get_point_position(0).z, 0, 3)


func test_a_ban_by_way_of_another_road_bans_no_other_turn() -> void:
	var nodes := Maps.TEE + [Vector2(-50, 0), Vector2(-50, 80)]
	var relation := (
		"<relation id='1'><member type='way' ref='1' role='from'/>"
		+ "<member type='way' ref='2' role='via'/><member type='way' ref='4' role='to'/>"
		+ "<tag k='restriction' v='no_left_turn'/></relation>"
	)
	var ways := [[[1, 5], {}], [[5, 2], {}], [[2, 3], {}], [[2, 4], {}]]
	check(
		_import(Maps.write(nodes, ways, relation)).find_route(WEST, NORTH).get_baked_length() > 300
	)
	var forked := _import(Maps.write(nodes, ways + [[[5, 6], {}]], relation))
	check(forked.find_route(WEST, Vector3(-50, 0, -60)).get_baked_length() < 110)
	check(forked.find_route(WEST, NORTH).get_baked_length() > 200)

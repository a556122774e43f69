@tool
extends "res://tests/support/viewport_suite.gd"

const BakeActions := preload("res://addons/splineworks/editor/bake/actions.gd")
const Link := preload("res://addons/splineworks/editor/bake/link.gd")
const Overlay := preload("res://addons/splineworks/editor/network/overlay.gd")
const Progress := preload("res://addons/splineworks/editor/manager/progress.gd")
const Towns := preload("res://tests/support/towns.gd")


func _road(title: String, points: Array) -> MeshSpline:
	var road := Towns.road(points, 1.0)
	road.name = title
	return road


## Small enough for the view: a main road along X, and a side road that ends at `end`.
func _open_town(end: Vector3) -> SplineNetwork:
	var main := _road("Main", [Vector3(-4, 0, 0), Vector3(4, 0, 0)])
	var network := Towns.network([main, _road("Side", [Vector3(1, 0, -4), end])])
	network.kerb_radius = 0.4
	network.snap_distance = 0.1
	await open([network])
	return root.get_child(0)


func test_roads_that_meet_are_offered_a_network() -> void:
	var roads := [
		_road("Main", [Vector3(-40, 0, 0), Vector3(40, 0, 0)]),
		_road("Far", [Vector3(-40, 0, 30), Vector3(-20, 0, 30)]),
		_road("Side", [Vector3(0, 0, -40), Vector3.ZERO]),
	]
	roads[2].position.x = 3
	await open(roads)
	await select(root.get_node("Far"))
	check_eq(plugin().tools._hint(), "")
	await select(root.get_node("Side"))
	check("Side meets Main" in plugin().tools._hint())
	await one_step(push.bind(&"network"))
	var network: SplineNetwork = root.get_node("Roads")
	check_eq(network.get_splines().map(func(road): return String(road.name)), ["Main", "Side"])
	check_near(network.get_junctions()[0].position, Vector3(3, 0, 0))
	await edits_pause()
	check(not Splines.hidden(network, "MeshInstance3D")[0].get_gizmos().is_empty(), "clickable")
	check(not plugin().toolbar.buttons.network.visible and plugin().toolbar.buttons.lanes.visible)


func test_drawing_onto_any_part_of_a_road_snaps_to_its_middle() -> void:
	var network := await _open_town(Vector3(1, 0, -2))
	await select(network.get_node("Side"))
	await push(&"draw")
	await one_step(click.bind(Vector3(1, 0, -0.45)))
	check_near(network.get_node("Side").points[2].z, 0)
	check_eq(Towns.arms(network), [3])


func test_track_that_is_drawn_or_dragged_onto_track_lies_along_it() -> void:
	var tracks := [[Vector3(-9, 0, 0), Vector3(9, 0, 0)], [Vector3(-30, 0, -9), Vector3(-4, 0, -4)]]
	await open([Towns.network(tracks.map(Towns.road.bind(4.0, "railway")))])
	var branch: MeshSpline = root.get_child(0).get_child(1)
	await select(branch)
	await push(&"draw")
	await one_step(click.bind(Vector3(3, 0, -0.3)))
	check_near(branch.sample(branch.get_length()).basis.z, Vector3.LEFT, 0.001)
	check_eq(root.get_child(0).get_junctions().map(func(it): return it.kind), ["turnout"])
	await key(KEY_ESCAPE)
	branch.point_handles_in = []
	await select(branch)
	await drag(pixel(branch.points[2]), pixel(Vector3(2, 0, 0)))
	check_near(branch.sample(branch.get_length()).basis.z, Vector3.LEFT, 0.001)


func test_an_imported_road_that_is_dragged_onto_another_joins_it() -> void:
	var network := await _open_town(Vector3(1, 0, -2))
	network.get_node("Main").join_ids = [1, 2]
	network.get_node("Side").join_ids = [3, 4]
	await select(network.get_node("Side"))
	await one_step(drag.bind(pixel(Vector3(1, 0, -2)), pixel(Vector3(1, 0, 0))))
	check(network.find_route(Vector3(1, 0, -3), Vector3(3, 0, 0)).get_baked_length() < 7)


func test_the_junction_follows_a_drag() -> void:
	var network := await _open_town(Vector3(1, 0, 0))
	await select(network.get_node("Side"))
	await drag(pixel(Vector3(1, 0, 0)), pixel(Vector3(-1, 0, 0.2)), false)
	await frames(2)
	check_near(network.get_junctions()[0].position, Vector3(-1, 0, 0), 0.1)
	check(network.get_junction_meshes()[0].get_aabb().get_center().x < -0.5)
	await key(KEY_ESCAPE)


func test_a_click_on_its_knob_overrides_a_junction_once() -> void:
	var network := await _open_town(Vector3(1, 0, 0))
	var knob := func():
		for pressed in [true, false]:
			await mouse(pixel(Vector3(1, 0, 0)) + Overlay._lift(), MOUSE_BUTTON_LEFT, pressed)
	await select(network)
	await one_step(knob)
	await select(network.get_node("Main"))
	await knob.call()
	var markers := network.find_children("*", "SplineJunction")
	check_eq(EditorInterface.get_selection().get_selected_nodes(), markers)
	check_near(markers[0].position, Vector3(1, 0, 0))


func test_lanes_show_for_the_network_and_on_request_for_a_road() -> void:
	var network := await _open_town(Vector3(1, 0, 0))
	var gizmo = network.get_gizmos().filter(func(each): return "is_shown" in each)[0]
	await select(network)
	check(gizmo.is_shown and network._get_lane_lines().size() > 100)
	await select(network.get_node("Main"))
	check(not gizmo.is_shown)
	await push(&"lanes")
	check(gizmo.is_shown)
	await push(&"lanes")


func test_baking_one_road_bakes_its_network_and_the_editor_exports_junctions() -> void:
	var network := await _open_town(Vector3(1, 0, 0))
	var state := GLTFState.new()
	GLTFDocument.new().append_from_scene(root, state)
	check_eq(state.meshes.size(), 3)
	network.bake_lanes = true
	var area: float = check_mesh(Towns.meshes(network), false).area
	var chosen: Array[Node3D] = [network.get_node("Side")]
	check_eq(await BakeActions.bake(chosen, add(Progress.new()), "res://baked_network"), "")
	await frames(2)
	check_eq(Towns.meshes(network), [])
	check_eq(Link.bake_of(network).find_children("*", "Path3D").size(), network.get_lane_count())
	check_eq(BakeActions.why_cannot_delete(chosen), "")
	BakeActions.delete_sources(chosen)
	await frames(2)
	check_eq(root.find_children("*", "SplineNetwork"), [])
	var meshes := root.find_children("*", "MeshInstance3D").map(func(each): return each.mesh)
	check_near(check_mesh(meshes, false).area, area, 0.001)

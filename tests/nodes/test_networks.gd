@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")
const Towns := preload("res://tests/support/towns.gd")


func _area(network: SplineNetwork) -> float:
	return check_mesh(Towns.meshes(network), false).area


func _check_as_if_fresh(network: SplineNetwork) -> void:
	var before := mesh_bytes(Towns.meshes(network))
	network.rebuild()
	check(before == mesh_bytes(Towns.meshes(network)), "a fresh build differs")


func test_two_roads_make_a_junction_as_they_enter_the_tree() -> void:
	var network: SplineNetwork = add(Towns.crossroads())
	check_near(_area(network), Towns.CROSSROADS_AREA, 0.1)
	check_eq(network.get_warnings(), [])
	var junction := network.get_junctions()[0]
	check_eq([junction.position, junction.kind], [Vector3.ZERO, "road"])
	var directions := [Vector3.FORWARD, Vector3.RIGHT, Vector3.BACK, Vector3.LEFT]
	for index in 4:
		var arm: Dictionary = junction.arms[index]
		check_near(arm.direction, directions[index])
		check_near(arm.spline.sample(arm.distance).origin, directions[index] * 9)
	check_near(network.get_child(0).get_length(), 100)
	check_eq(network.get_child_count(), 2)


func test_with_thickness_it_is_one_solid_outside_the_tree_too() -> void:
	var network: SplineNetwork = own(Towns.crossroads())
	for road in network.get_splines():
		road.style.layers[0].thickness = 0.5
	network.rebuild()
	check_near(check_mesh(Towns.meshes(network)).volume, 0.5 * Towns.CROSSROADS_AREA, 0.1)


func test_every_preset_meets_every_other_soundly() -> void:
	var presets := ["street", "motorway", "road", "footpath"]
	for first in presets:
		for second in presets:
			var main := Towns.road([Vector3(-50, -2, 0), Vector3(50, 2, 0)], 12, first)
			var side := Towns.road(
				[Vector3(30, 1, -50), Vector3(5, 0, -20), Vector3.ZERO], 6, second
			)
			var network: SplineNetwork = add(Towns.network([main, side]))
			check_eq([Towns.arms(network), network.get_warnings()], [[3], PackedStringArray()])
			check_mesh(Towns.meshes(network), false)


func test_junctions_follow_every_kind_of_edit_in_the_same_frame() -> void:
	var network: SplineNetwork = add(Towns.crossroads("street"))
	var side := Towns.road([], 6)
	Splines.with_children(side, [Vector3(30, 0, -40), Vector3(30, 0, -20)])
	var group := Node3D.new()
	group.add_child(side)
	var marker := Towns.marker(Vector3.ZERO, {})
	var edits := [
		[network.add_child.bind(group), [4]],
		[func(): side.get_child(1).position.z = 0, [4, 3]],
		[func(): side.position.z = 20, [4, 4]],
		[func(): group.position.y = 6, [4]],
		[func(): group.position.y = 0, [4, 4]],
		[func(): side.style.traffic = SplineStyle.TRAFFIC_NONE, [4]],
		[func(): side.style.traffic = SplineStyle.TRAFFIC_ROAD, [4, 4]],
		[network.add_child.bind(marker), [4, 4]],
		[func(): marker.enabled = false, [4]],
		[func(): marker.position.x = 28, [4]],
		[marker.free, [4, 4]],
		[func(): network.kerb_radius = 14, [6]],
		[network.remove_child.bind(own(group)), [4]],
		[network.get_child(0).free, []],
	]
	for edit in edits:
		edit[0].call()
		await frames(1)
		check_eq(network.get_junction_meshes().size(), edit[1].size(), str(edits.find(edit)))
		check_eq(Towns.arms(network), edit[1])
		_check_as_if_fresh(network)


func test_a_query_sees_a_move_at_once() -> void:
	var network: SplineNetwork = add(Towns.crossroads())
	network.get_child(1).position.x = 20
	check_near(network.get_junctions()[0].position, Vector3(20, 0, 0))


func test_a_road_that_leaves_the_network_is_whole_again() -> void:
	var network: SplineNetwork = add(Towns.crossroads())
	var road: MeshSpline = network.get_child(0)
	road.reparent(add(Node3D.new()))
	await frames(1)
	check_near(check_mesh(road.mesh, false).area, 800, 0.01)
	check_near(_area(network), 800, 0.01)


func test_an_edit_rebuilds_only_what_it_touches_and_signals_when_all_is_done() -> void:
	var network: SplineNetwork = add(Towns.grid(4))
	await frames(2)
	var builds := network.get_splines().map(Splines.builds_of)
	var changed := []
	for mesh in network.get_junction_meshes():
		mesh.changed.connect(func(): changed.append(1))
	var seen := []
	network.rebuilt.connect(func(): seen.append(builds.map(func(each): return each.size())))
	network.get_child(2).set_point_position(1, Vector3(200, 0, 80))
	await edits_pause()
	check_eq(seen, [[0, 0, 1, 0, 0, 0, 0, 1]])
	check_eq(builds.map(func(each): return each.size()), seen[0])
	check_eq([network.get_junction_meshes().size(), changed.size()], [15, 0])


func test_a_handler_may_edit_or_free_the_network() -> void:
	var network: SplineNetwork = add(Towns.crossroads())
	network.rebuilt.connect(network.rebuild)
	network.get_child(0).rebuilt.connect(network.get_junctions)
	network.rebuilt.connect(network.get_child(1).free, CONNECT_ONE_SHOT)
	network.kerb_radius = 2
	await frames(3)
	check_eq(network.get_junction_meshes(), [])
	network.rebuilt.connect(network.queue_free)
	network.get_child(0).width = 3
	await frames(3)
	check(not is_instance_valid(network))


func test_threaded_roads_build_their_junctions_in_the_background() -> void:
	var network: SplineNetwork = add(Towns.crossroads("", {threaded = true}))
	await frames(2)
	var builds := Splines.builds_of(network)
	network.kerb_radius = 2
	network._update_spline()
	check_eq(builds.size(), 0)
	await network.rebuilt
	await edits_pause()
	check_near(_area(network), 1536 + 4 * (4 - PI), 0.1)


func test_without_auto_update_the_junctions_wait_for_rebuild() -> void:
	var network: SplineNetwork = add(Towns.crossroads("", {auto_update = false}))
	network.auto_update = false
	network.kerb_radius = 2
	await frames(2)
	check_near(_area(network), Towns.CROSSROADS_AREA, 0.1)
	network.rebuild()
	check_near(_area(network), 1536 + 4 * (4 - PI), 0.1)


func test_junctions_take_lightmap_uvs_and_detail_from_their_roads() -> void:
	var network: SplineNetwork = add(
		Towns.crossroads("street", {lightmap_uv2 = true, generate_lods = true})
	)
	var mesh := network.get_junction_meshes()[0]
	check(mesh.lightmap_size_hint.x > 50)
	for surface in mesh.get_surface_count():
		check(mesh.surface_get_format(surface) & Mesh.ARRAY_FORMAT_TEX_UV2)
	for has_lods in [false, true]:
		var other: SplineNetwork = add(Towns.crossroads("street", {generate_lods = has_lods}))
		var surfaces: Array = other.get_junction_meshes()[0].get("_surfaces")
		# The paving, the kerbs and the pavements.
		check(surfaces.slice(0, 3).all(func(surface): return surface.has("lods") == has_lods))


func test_a_bake_is_plain_nodes_with_lanes_if_asked() -> void:
	var network: SplineNetwork = add(Towns.crossroads("", {collision_enabled = true}))
	check_eq(own(network.bake()).find_children("*", "Path3D"), [])
	network.bake_lanes = true
	var baked: Node = add(Splines.open(Splines.save(own(network.bake()), "baked_network.tscn")))
	var meshes := baked.find_children("*", "MeshInstance3D").map(func(each): return each.mesh)
	check_near(check_mesh(meshes, false).area, Towns.CROSSROADS_AREA, 0.1)
	check_eq(baked.find_children("*", "StaticBody3D").size(), 3)
	var lanes := baked.find_children("*", "Path3D")
	check_eq(lanes.size(), network.get_lane_count())
	check_eq(lanes[0].get_meta("next_lanes"), network.get_next_lanes(0))
	network.baked = true
	await frames(1)
	check_eq([network.get_junction_meshes(), network.get_lane_count()], [[], lanes.size()])


func test_a_manager_and_gltf_include_the_junctions() -> void:
	var manager: SplineManager = add(SplineManager.new())
	var network := Towns.crossroads()
	manager.add_child(network)
	check_eq(manager.get_triangle_count(), check_mesh(Towns.meshes(network), false).triangles)
	check_eq(own(manager.bake_all()).find_children("*", "MeshInstance3D").size(), 3)
	if not in_editor:
		var state := GLTFState.new()
		GLTFDocument.new().append_from_scene(network, state)
		check_eq(state.meshes.size(), 3)
	manager.clear_all()
	check_eq(manager.get_triangle_count(), 0)
	manager.rebuild_all()
	check_near(_area(network), Towns.CROSSROADS_AREA, 0.1)


func test_a_saved_or_duplicated_network_is_the_same_and_holds_no_mesh() -> void:
	var network: SplineNetwork = add(Towns.crossroads("street"))
	network.add_child(Towns.marker(Vector3.ZERO, {roundabout_radius = 15}))
	for child in network.get_children():
		child.owner = network
	await frames(1)
	var path := Splines.save(network, "network.tscn")
	check("ArrayMesh" not in FileAccess.get_file_as_string(path))
	for copy in [Splines.open(path), network.duplicate()]:
		check(mesh_bytes(Towns.meshes(add(copy))) == mesh_bytes(Towns.meshes(network)))


func test_markings_follow_the_lanes_outside_a_network_too() -> void:
	var markings := SplineMarkings.new()
	markings.dash_gap = 0
	var road: MeshSpline = add(Splines.styled([markings], [Vector3.ZERO, Vector3(100, 0, 0)]))
	check_near(check_mesh(road.mesh, false).area, 12, 0.01)
	road.lanes_forward = 3
	markings.edge_lines = true
	await frames(1)
	check_near(check_mesh(road.mesh, false).area, 60, 0.01)


func test_warnings_name_the_roads_and_the_cause() -> void:
	var long := [Vector3.ZERO, Vector3(900, 0, 0)]
	var network := Towns.network([Towns.road(long), Towns.road(long)])
	network.get_child(0).name = "High Street"
	network.get_child(1).name = "Copy"
	network.add_child(Towns.marker(Vector3.ZERO, {name = "Lost"}))
	network.snap_distance = NAN
	add(network)
	check_warning(network, "Copy, High Street: they lie on each other")
	check_warning(network, "Lost has no junction")
	check_warning(network, "snap_distance is NaN")
	check_near(_area(network), 14400, 0.1)


func test_a_query_sees_a_move_of_a_road_or_its_parent_at_once() -> void:
	var network: SplineNetwork = add(Towns.crossroads())
	var road: MeshSpline = network.get_child(0)
	var group := Node3D.new()
	network.add_child(group)
	road.reparent(group)
	for node: Node3D in [road, group]:
		check_eq(network.get_junctions().size(), 1)
		node.position.y = 30
		check_eq(network.get_junctions().size(), 0)
		node.position.y = 0
		check_eq(network.get_junctions().size(), 1)
		node.position.y = 30
		await frames(2)
		node.position.y = 0
		check_eq(network.get_junctions().size(), 1)


func test_each_junction_is_drawn_once_however_their_order_changes() -> void:
	var across := func(z): return Towns.road([Vector3(-30, 0, z), Vector3(30, 0, z)])
	var streets := [0, 60, -60].map(across)
	var avenue := Towns.road([Vector3(0, 0, -200), Vector3(0, 0, 200)])
	var network: SplineNetwork = add(Towns.network([avenue]))
	var edits := streets.map(func(street): return network.add_child.bind(street))
	edits += [streets[0].set_position.bind(Vector3(0, 0, -120)), streets[0].free, streets[2].free]
	for edit: Callable in edits:
		edit.call()
		await frames(2)
		var holder: MeshInstance3D = Splines.hidden(network, "MeshInstance3D")[0]
		var nodes := [holder] + holder.find_children("*", "MeshInstance3D", false, false)
		var drawn := nodes.map(func(node): return node.mesh)
		var meshes := network.get_junction_meshes()
		check_eq(drawn.size(), network.get_junctions().size())
		check(meshes.all(func(mesh): return drawn.count(mesh) == 1))
		var places := Array(meshes).map(func(mesh): return roundi(mesh.get_aabb().get_center().z))
		check_eq(places, network.get_junctions().map(func(each): return roundi(each.position.z)))

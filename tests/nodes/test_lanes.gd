@tool
extends "res://tests/support/suite.gd"
## Lanes of their own kinds and widths, blocks, and what junctions take from their roads.

const Splines := preload("res://tests/support/splines.gd")
const Towns := preload("res://tests/support/towns.gd")
const ROW := [Vector3(-150, 0, 0), Vector3(-50, 0, 0), Vector3(50, 0, 0), Vector3(150, 0, 0)]


func _lanes(widths: Array) -> Array[SplineLane]:
	var lanes: Array[SplineLane] = []
	for width in widths:
		lanes.append(SplineLane.new())
		lanes[-1].width = absf(width)
		lanes[-1].backward = width < 0
	return lanes


func _junction_nodes(network: SplineNetwork) -> Array:
	var holder: Node = network.find_children("Junctions", "", false, false)[0]
	return [holder] + holder.find_children("*", "MeshInstance3D", true, false)


func test_the_width_is_the_sum_of_the_lanes_and_follows_an_edit() -> void:
	var road: MeshSpline = add(Splines.road(ROW))
	road.lanes = _lanes([-3, 3, 4])
	await frames()
	check_near(check_mesh(road.mesh, false).area, 3000, 0.1)
	road.lanes[2].width = 2
	await frames()
	check_near(check_mesh(road.mesh, false).area, 2400, 0.1)
	road.style.lanes = _lanes([5])
	road.lanes = []
	await frames()
	check_near(check_mesh(road.mesh, false).area, 1500, 0.1)


func test_a_style_brings_its_lanes_into_another_style_and_to_the_mesher() -> void:
	var road: MeshSpline = add(Splines.road(ROW))
	var outer := SplineStyle.new()
	outer.layers = [road.style]
	road.style = outer
	outer.layers[0].lanes = _lanes([-3, 4])
	await frames()
	check_near(check_mesh(road.mesh, false).area, 2100, 0.1)
	check_near(check_mesh(SplineMesher.build(outer, ROW), false).area, 2100, 0.1)
	outer.lanes = _lanes([5])
	await frames()
	check_near(check_mesh(road.mesh, false).area, 1500, 0.1)


func test_every_turn_may_be_given_as_minus_one() -> void:
	var road: MeshSpline = add(Splines.road(ROW))
	road.lanes = _lanes([3])
	road.lanes[0].turns = -1
	await frames()
	check_eq([road.lanes[0].turns, road.get_warnings()], [-1, PackedStringArray()])


func test_a_pocket_is_the_same_from_points_and_from_an_array_and_is_saved() -> void:
	var roads := [Splines.road(ROW), Splines.with_children(Splines.road([]), ROW, SplinePoint)]
	roads[0].point_hidden_lanes = [4, 0, 4, 4]
	for index in [0, 2, 3]:
		roads[1].get_child(index).hidden_lanes = 4
	for source: MeshSpline in roads:
		source.lanes = _lanes([-3, 3, 3])
		var road: MeshSpline = add(Splines.packed(source).instantiate())
		await frames()
		check_near(check_mesh(road.mesh, false).area, 2100, 1)
		check_near(road.sample_across(30, 0).z, -4.5)
		check_near([road.sample_across(30, 1).z, road.sample_across(150, 1).z], [1.5, 4.5])
		var rest := road.split(200)
		own(rest)
		check_near(rest.to_global(rest.sample_across(80, 1)).z, 1.5)


func test_lanes_that_cannot_be_built_are_named() -> void:
	var road: MeshSpline = add(Splines.road(ROW))
	var lanes := _lanes([3, 3])
	lanes.append(null)
	road.lanes = lanes
	road.lanes[1].width = -2
	road.point_hidden_lanes = [0, 32, 7, 0]
	for text in ["width of lane 1", "Lane 2 is empty", "hides lane 5", "hides every lane"]:
		check_warning(road, text)
	await frames()
	check_mesh(road.mesh, false)


func test_the_presets_are_sound_at_a_junction() -> void:
	for preset in ["avenue", "divided_motorway", "bridge"]:
		var network: SplineNetwork = add(Towns.crossroads(preset))
		await frames()
		check_eq([Towns.arms(network), network.get_warnings()], [[4], PackedStringArray()], preset)
		check_mesh(Towns.meshes(network), false)


func test_a_block_is_filled_by_an_area_and_a_junction_is_found() -> void:
	var network: SplineNetwork = add(Towns.grid(3))
	check_eq(network.get_blocks().size(), 4)
	var yard: MeshSpline = Splines.styled([SplineArea.new()], network.get_blocks()[0])
	yard.closed = true
	yard.curve_type = MeshSpline.CURVE_LINEAR
	add(yard)
	await frames()
	check_eq(yard.get_warnings(), [])
	check_near(check_mesh(yard.mesh, false).area, 68.4 * 68.4 - 2.2 * 2.2 * (4 - PI), 0.5)
	var junctions := network.get_junctions()
	for number in junctions.size():
		check_eq(network.find_junction(junctions[number].position + Vector3(3, 0, 1)), number)
	check_eq(network.find_junction(Vector3(40, 0, 0)), -1)
	expect_error("not finite")
	check_eq(network.find_junction(Vector3.INF), -1)


func test_junctions_are_hidden_and_tinted_with_their_roads() -> void:
	var network: SplineNetwork = add(Towns.grid(2))
	var tint := StandardMaterial3D.new()
	await frames(2)
	for shown in [false, true]:
		for road in network.get_splines():
			road.visible = shown
			road.material_override = null if shown else tint
		await frames(2)
		var nodes := _junction_nodes(network)
		check_eq(nodes.size(), 4)
		for node: MeshInstance3D in nodes:
			check_eq(node.is_visible_in_tree() and node.layers != 0, shown)
			check_eq(node.material_override, null if shown else tint)

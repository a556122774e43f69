@tool
extends "res://tests/support/suite.gd"
## Tile rules, shaped sweeps, areas, hanging styles, and layers that keep clear of roads.

const Splines := preload("res://tests/support/splines.gd")
const Towns := preload("res://tests/support/towns.gd")
const STYLES := "res://addons/splineworks/presets/styles/"
const LINE := [Vector3.ZERO, Vector3(0, 0, -10)]
const YARD := [Vector3.ZERO, Vector3(10, 0, 0), Vector3(10, 0, 6), Vector3(0, 0, 6)]


func _built(layer: Resource, points: Array, values := {}) -> MeshSpline:
	var spline := Splines.styled([layer], points)
	spline.curve_type = MeshSpline.CURVE_LINEAR
	for key in values:
		spline.set(key, values[key])
	add(spline).rebuild()
	return spline


func _picks(spline: MeshSpline) -> Array:
	return spline.get_placements().map(func(placement): return placement.template)


func _volume(spline: MeshSpline) -> float:
	return check_mesh(spline.get_chunk_meshes()).volume


func _line(from: float, to: float) -> Curve:
	var curve := Curve.new()
	curve.max_value = 3.0
	curve.add_point(Vector2(0, from), 0, 0, Curve.TANGENT_LINEAR, Curve.TANGENT_LINEAR)
	curve.add_point(Vector2(1, to), 0, 0, Curve.TANGENT_LINEAR, Curve.TANGENT_LINEAR)
	return curve


func _gates(fence: MeshSpline) -> Array:
	var gates := fence.get_placements().filter(func(placement): return placement.template == -3)
	return gates.map(func(gate): return snappedf(gate.transform.origin.x, 0.01))


func test_a_pattern_a_count_and_corners_follow_their_properties() -> void:
	var tiles := Splines.tiles([Splines.box(Vector3(0.2, 1, 2)), Splines.box(Vector3(0.2, 1, 1))])
	tiles.order = SplineTiles.ORDER_SEQUENCE
	var wall := _built(tiles, YARD.slice(0, 3))
	check_eq(_picks(wall).slice(0, 4), [0, 1, 0, 1])
	tiles.count = 5
	tiles.corner_template = Splines.corner_piece()
	await frames(2)
	check_eq(_picks(wall), [0, 1, 0, -4, 0, 1])
	check_near(wall.get_aabb().end.x, 10.1)
	tiles.mode = SplineTiles.MODE_SCENES
	await frames(2)
	check_eq([_picks(wall).size(), wall.get_warnings().size()], [6, 0])


func test_a_sweep_follows_its_curves_as_the_engine_samples_them() -> void:
	var sweep := Splines.sweep(Splines.square(0.5))
	sweep.scale_x = _line(1, 2)
	var spline := _built(sweep, LINE)
	check_near(_volume(spline), 15.0)
	sweep.scale_x.max_domain = 4.0
	sweep.scale_x.add_point(Vector2(3, 0.5), -1.0, 0.3)
	await frames(2)
	for at: Vector3 in spline.mesh.get_faces():
		check_near(absf(at.x), 0.5 * sweep.scale_x.sample(-0.4 * at.z))
	sweep.scale_x = null
	sweep.scale_y = _line(3, 3)
	sweep.twist = _line(0.25, 0.25)
	await frames(2)
	check_near(spline.get_aabb().size, Vector3(3, 1, 10))


func test_an_end_profile_is_watched() -> void:
	var sweep := Splines.sweep(Splines.square(0.5))
	sweep.end_profile = sweep.profile.duplicate()
	var spline := _built(sweep, LINE, {collision_enabled = true, generate_lods = true})
	sweep.end_profile.polygon = Splines.square(1.0)
	await frames(2)
	check_near(_volume(spline), 70.0 / 3.0, 1e-3)


func test_an_area_fills_its_spline_and_names_what_stops_it() -> void:
	var area := SplineArea.new()
	area.thickness = 0.5
	area.texture_length = 5.0
	area.material = StandardMaterial3D.new()
	var yard := _built(area, YARD, {closed = true, chunk_length = 7.0})
	check_near(_volume(yard), 30.0)
	check_eq(yard.get_chunk_meshes()[0].surface_get_material(0), area.material)
	check(Vector2(2, 1.2) in yard.get_chunk_meshes()[0].surface_get_arrays(0)[Mesh.ARRAY_TEX_UV])
	allow_error("Layer 0")
	yard.points = [YARD[0], YARD[2], YARD[1], YARD[3]]
	yard.rebuild()
	check_warning(yard, "itself at (5.00, 0.00, 3.00)")
	yard.closed = false
	yard.rebuild()
	check_warning(yard, "Switch on closed")


func test_a_chain_hangs_down_however_its_node_is_turned() -> void:
	var chain := _built(load(STYLES + "chain.tres"), LINE, {sag = 0.1})
	for roll in [0.0, 2.0]:
		chain.rotation.z = roll
		await frames(2)
		check_near(
			chain.to_global(chain.sample(0.5 * chain.get_length()).origin), Vector3(0, -1, -5), 1e-3
		)
	check_eq([_picks(chain).slice(0, 3), chain.get_warnings().size()], [[0, 1, 0], 0])


func test_a_gate_follows_the_path_and_the_fence() -> void:
	var path := Towns.road([Vector3(0, 0, -20), Vector3(0, 0, 20)], 1.6, "footpath")
	var fence := Splines.styled([], [Vector3(-10, 0, 0), Vector3(10, 0, 0)])
	fence.style = load(STYLES + "post_and_rail.tres").duplicate(true)
	var network: SplineNetwork = add(Towns.network([path, fence]))
	await frames(2)
	check_eq([_gates(fence), network.get_junctions().size()], [[0.0], 0])
	path.position.x = 3.0
	await frames(2)
	check_eq(_gates(fence), [3.0])
	fence.position.x = 1.0
	await frames(2)
	check_eq(_gates(fence), [2.0])
	var copy: SplineNetwork = add(Splines.packed(network.duplicate()).instantiate())
	await frames(2)
	check_eq(_gates(copy.get_child(-1)), [2.0])
	copy.get_child(0).free()
	path.reparent(copy.get_parent())
	await frames(2)
	check_eq([_gates(fence), _gates(copy.get_child(-1))], [[], []])
	path.reparent(network)
	await frames(2)
	check_eq(_gates(fence), [2.0])
	for layer in fence.style.layers:
		layer.keep_clear = false
	await frames(2)
	check_eq(_gates(fence), [])


func test_a_wall_closes_again_when_it_leaves_the_network_or_stops_keeping_clear() -> void:
	var sweep := Splines.sweep(Splines.square(0.5))
	var wall := Splines.styled([sweep], [Vector3(-10, 0, 0), Vector3(10, 0, 0)])
	var network := add(Towns.network([Towns.road([Vector3(0, 0, -20), Vector3(0, 0, 20)]), wall]))
	for keeps_clear in [true, false, true]:
		sweep.keep_clear = keeps_clear
		await frames(2)
		check_near(_volume(wall), 12.0 if keeps_clear else 20.0)
	wall.reparent(network.get_parent())
	await frames(2)
	check_near(_volume(wall), 20.0)
	wall.reparent(network)


func test_the_bridge_preset_spans_a_motorway() -> void:
	var motorway := Towns.road([Vector3(0, 0, -50), Vector3(0, 0, 50)], 38.0, "motorway")
	var bridge := Towns.road([Vector3(-27, 7, 0), Vector3(27, 7, 0)], 8.0, "bridge")
	add(Towns.network([motorway, bridge]))
	await physics_frames(3)
	await frames(2)
	var piers := bridge.get_placements()
	check(piers.size() == 6 and piers.all(func(pier): return absf(pier.transform.origin.x) > 19.7))


func test_a_live_scene_with_a_broken_pose_is_left_out() -> void:
	var template := Splines.template(Splines.corner_piece())
	template.roll = NAN
	allow_error("Layer 0")
	var tiles := Splines.tiles([template], SplineTiles.MODE_SCENES)
	tiles.tile_length = 2.0
	var spline := _built(tiles, LINE)
	check_warning(spline, "pivot or roll")
	check_eq(_picks(spline), [])

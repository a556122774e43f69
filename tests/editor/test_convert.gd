@tool
extends "inspector_suite.gd"

const MOVED := Transform3D(Basis(Vector3.UP, 0.7), Vector3(3, 1, -2))
## Lopsided, so that a mirrored or rolled profile has other bounds.
const WEDGE: Array[Vector2] = [Vector2(0, 0), Vector2(0, 0.3), Vector2(0.8, 0.1), Vector2(0.8, 0)]

var path: Path3D
var csg: CSGPolygon3D


func test_a_polygon_becomes_a_spline_in_one_step() -> void:
	await _set_up()
	csg.material = StandardMaterial3D.new()
	csg.use_collision = true
	csg.collision_layer = 6
	csg.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	var spline := await _convert_and_compare()
	check_eq(spline.source_path, path)
	check_eq(spline.mesh.surface_get_material(0), csg.material)
	check(spline.collision_enabled and spline.style.layers[0].flat_shading)
	check_eq([spline.collision_layer, spline.cast_shadow], [6, csg.cast_shadow])
	check_eq([csg.visible, csg.use_collision], [false, false])
	await undo()
	check(csg.visible and csg.use_collision and not spline.is_inside_tree())
	await redo()
	check_eq(spline.owner, scene)
	check_mesh(spline.mesh)


func test_transforms_are_kept_with_and_without_path_local() -> void:
	for local in [false, true]:
		await _set_up()
		path.transform = MOVED
		csg.transform = MOVED.inverse().translated(Vector3.UP).scaled_local(Vector3.ONE * 1.5)
		csg.path_local = local
		var spline := await _convert_and_compare()
		check_eq(spline.source_path.curve, path.curve, "the curve stays shared")
		await undo()
		await redo()
		await save_scene()
		var saved := add(Splines.open(scene.scene_file_path))
		check_eq(mesh_bytes(saved.get_node("WallSpline").mesh), mesh_bytes(spline.mesh))


func test_tilt_counts_only_when_the_polygon_follows_it() -> void:
	for rotation in [CSGPolygon3D.PATH_ROTATION_PATH, CSGPolygon3D.PATH_ROTATION_PATH_FOLLOW]:
		await _set_up()
		csg.path_rotation = rotation
		path.curve.set_point_position(1, Vector3(6, 2, -6))
		for index in 3:
			path.curve.set_point_tilt(index, 0.8)
		await _convert_and_compare()
		check_near(path.curve.get_point_tilt(1), 0.8)


func test_a_joined_smooth_polygon_becomes_a_loop() -> void:
	await _set_up()
	path.curve.add_point(Vector3(6, 0, 6), Vector3(3, 0, 0), Vector3(-3, 0, 0))
	path.curve.add_point(Vector3.ZERO, Vector3(0, 0, 3))
	csg.path_joined = true
	csg.smooth_faces = true
	var spline := await _convert_and_compare()
	check(spline.source_path.curve.closed and not path.curve.closed)
	check(not spline.style.layers[0].flat_shading)


func test_the_tilt_of_a_last_point_that_repeats_the_first_is_kept() -> void:
	await _set_up()
	path.curve.add_point(Vector3(6, 0, 6), Vector3(3, 0, 0), Vector3(-3, 0, 0))
	path.curve.add_point(Vector3.ZERO, Vector3(0, 0, 3))
	path.curve.set_point_tilt(4, 1.2)
	csg.path_joined = true
	var spline := await _convert_and_compare()
	var distance := path.curve.get_baked_length() - 1.0
	var expected := path.curve.sample_baked_with_rotation(distance, false, true)
	check_near(spline.sample(distance).basis.y, expected.basis.y, 0.02)


func test_children_of_the_polygon_stay_visible() -> void:
	await _set_up()
	var lamp := place(OmniLight3D.new(), "Lamp", csg)
	await _convert_and_compare()
	check(lamp.is_visible_in_tree() and csg.layers == 0)


func test_a_boolean_operand_is_left_alone() -> void:
	await _set_up()
	place(CSGBox3D.new(), "Cut", csg)
	await press(csg, "Convert to MeshSpline")
	check_eq([scene.get_child_count(), csg.visible], [2, true])


func test_a_path_gets_a_pipe_or_a_mesh() -> void:
	await _set_up()
	path.transform = MOVED
	for button in ["Make Pipe", "Make Mesh"]:
		await press(path, button)
		var spline := path.get_child(0)
		check_near(spline.get_length(), path.curve.get_baked_length(), 0.02)
		check_near(spline.to_global(spline.sample(99.0).origin), MOVED * Vector3(12, 0, 0))
		check(spline.get_triangle_count() > 0 and spline.owner == scene)
		await undo()
		check_eq(path.get_child_count(), 0)


func _set_up() -> void:
	await open_scene()
	path = Path3D.new()
	path.curve = Curve3D.new()
	path.curve.bake_interval = 0.05
	path.curve.add_point(Vector3.ZERO, Vector3.ZERO, Vector3(0, 0, -3))
	path.curve.add_point(Vector3(6, 0, -6), Vector3(-3, 0, 0), Vector3(3, 0, 0))
	path.curve.add_point(Vector3(12, 0, 0), Vector3(0, 0, -3), Vector3(0, 0, 3))
	place(path, "Route")
	csg = place(CSGPolygon3D.new(), "Wall")
	csg.polygon = WEDGE
	csg.mode = CSGPolygon3D.MODE_PATH
	csg.path_interval = 0.1
	csg.path_rotation = CSGPolygon3D.PATH_ROTATION_PATH_FOLLOW
	csg.path_local = false
	csg.path_node = csg.get_path_to(path)


func _convert_and_compare() -> MeshSpline:
	await frames(3)
	var expected := _measure(csg.get_meshes()[1], csg.global_transform)
	await press(csg, "Convert to MeshSpline")
	var spline: MeshSpline = scene.get_node("WallSpline")
	var actual := _measure(spline.mesh, spline.global_transform)
	check_mesh(spline.mesh)
	check_near(actual.volume / expected.volume, 1.0, 0.02, "volume")
	check_near(actual.box.position, expected.box.position, 0.05, "bounds")
	check_near(actual.box.end, expected.box.end, 0.05, "bounds")
	return spline


func _measure(mesh: Mesh, placement: Transform3D) -> Dictionary:
	var corners := placement * mesh.get_faces()
	var box := AABB(corners[0], Vector3.ZERO)
	var volume := 0.0
	for corner in corners:
		box = box.expand(corner)
	for first in range(0, corners.size(), 3):
		volume += corners[first].dot(corners[first + 2].cross(corners[first + 1])) / 6.0
	return {box = box, volume = volume}

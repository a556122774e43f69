@tool
extends "res://tests/support/viewport_suite.gd"
## What the gizmo shows, and dragging points and handles.

const Gizmo := preload("res://addons/splineworks/editor/viewport/gizmo.gd")
const Handles := preload("res://addons/splineworks/editor/viewport/handles.gd")
const Workloads := preload("res://tests/bench/workloads.gd")


func _pipe() -> PipeSpline:
	return await open([Splines.with_children(PipeSpline.new(), Splines.ELBOW)])


func _gizmos(spline: Node3D) -> Array:
	return spline.get_gizmos().filter(func(gizmo): return gizmo is Gizmo)


func _shown(spline: Node3D, part: String) -> PackedVector3Array:
	var gizmo: Gizmo = _gizmos(spline)[0]
	return gizmo.shown.get(gizmo.look.get(part), PackedVector3Array())


## Drags a handle as far as should change its value by `amount`.
func _pull(spline: Node3D, property: StringName, amount: float, releases := true) -> void:
	for handle in Handles.of(spline, plugin().tools.mode.selected):
		if handle.property == property:
			var shift := pixel(handle.tip + handle.travel * amount) - pixel(handle.tip)
			await drag(handle.on_screen(camera), handle.on_screen(camera) + shift, releases)
			return


func test_it_follows_a_point_in_the_same_frame() -> void:
	var pipe := await _pipe()
	pipe.get_child(2).position.z = 3
	await pipe.rebuilt
	check_eq(_shown(pipe, "point"), [Vector3.ZERO, Vector3(2, 0, 0), Vector3(2, 0, 3)])
	check(_shown(pipe, "path").size() > pipe._get_centre_lines().size(), "arrows")
	await select(root)
	check(_shown(pipe, "point").is_empty())


func test_warnings_and_previews_show() -> void:
	var pipe := await _pipe()
	check(_shown(pipe, "warning").is_empty() and _shown(pipe, "preview").is_empty())
	pipe.corner_radius = 50
	await frames(2)
	check_eq(_shown(pipe, "warning"), [Vector3(2, 0, 0)])
	await select(root)
	pipe.preview_only = true
	await seconds(0.5)
	check(not _shown(pipe, "preview").is_empty())
	await click(pipe.sample(0.8).origin)
	check_eq(EditorInterface.get_selection().get_selected_nodes(), [pipe])


func test_points_are_clicked_and_dragged_through_the_mesh() -> void:
	var pipe := await _pipe()
	await click(Vector3(2, 0, 2))
	check_eq(EditorInterface.get_selection().get_selected_nodes(), [pipe.get_child(2)])
	await one_step(drag.bind(pixel(Vector3.ZERO), pixel(Vector3(-1, 0, 1))))
	check_points(pipe, [Vector3(-1, 0, 1), Vector3(2, 0, 0), Vector3(2, 0, 2)])


func test_the_radius_handle() -> void:
	var pipe := await _pipe()
	await one_step(_pull.bind(pipe, &"radius", 0.5))
	check_near(pipe.radius, 0.6, 0.1)


func test_a_corner_handle_turns_a_plain_point_into_a_spline_point() -> void:
	var pipe := await _pipe()
	var plain := pipe.get_child(1)
	var lamp := OmniLight3D.new()
	plain.add_child(lamp, true)
	lamp.owner = root
	await select(plain)
	await one_step(_pull.bind(pipe, &"corner_radius", 0.5))
	check_near(pipe.get_child(1).corner_radius, 0.8, 0.03)
	check_eq([lamp.get_parent(), pipe.get_child(1).name], [pipe.get_child(1), plain.name])
	await undo()
	check_eq(EditorInterface.get_selection().get_selected_nodes(), [plain])
	var builds := Splines.builds_of(pipe)
	plain.position.y = 1
	await frames(2)
	check_eq(builds.size(), 1, "the restored point is followed again")


func test_escape_cancels_a_drag() -> void:
	var pipe := await _pipe()
	var before := mesh_bytes(pipe.mesh)
	await select(pipe.get_child(1))
	await _pull(pipe, &"corner_radius", 0.5, false)
	check(mesh_bytes(pipe.mesh) != before)
	await key(KEY_ESCAPE)
	check_eq(mesh_bytes(pipe.mesh), before)
	check_eq([pipe.get_child(1).get_class(), history.has_undo()], ["Node3D", false])


func test_width_and_bank_handles() -> void:
	var positions := [Vector3(1, 0, 3), Vector3(1, 0, 0), Vector3(1, 0, -3)]
	for source in [Splines.road(positions), Splines.with_children(Splines.road([]), positions)]:
		var road: MeshSpline = await open([source])
		await one_step(_pull.bind(road, &"width", -1))
		check_near(road.width, 3, 0.02)
		await click(positions[1])
		await one_step(_pull.bind(road, &"width", 1))
		await one_step(_pull.bind(road, &"bank", 0.3))
		check_near(road.sample_width(3), 4, 0.02)
		check_near(road.sample_across(3, 1).y, 2 * sin(0.3), 0.02)


func test_switching_tabs_and_saving_rebuild_nothing() -> void:
	var source := Splines.with_children(PipeSpline.new(), Workloads.stairs(1000))
	source.sides = 4
	source.connectors_enabled = false
	source.collision_enabled = true
	var pipe: PipeSpline = await open([source])
	var path := root.scene_file_path
	await seconds(0.5)
	var builds := Splines.builds_of(pipe)
	await open([])
	EditorInterface.open_scene_from_path(path)
	await frames(3)
	EditorInterface.save_scene_as(path, false)
	await seconds(0.5)
	check(pipe.is_inside_tree())
	check_eq([builds, _gizmos(pipe).size()], [[], 1])


func test_the_plugin_can_be_switched_off_and_on() -> void:
	var pipe := await _pipe()
	await push(&"draw")
	await click(Vector3(4, 0, 2))
	var toolbar: Control = plugin().toolbar
	EditorInterface.set_plugin_enabled("splineworks", false)
	await frames(3)
	check(not is_instance_valid(toolbar) and _gizmos(pipe).is_empty())
	await undo()
	check_points(pipe, Splines.ELBOW)
	EditorInterface.set_plugin_enabled("splineworks", true)
	await frames(3)
	check(plugin().toolbar.visible)
	check_eq(_shown(pipe, "point"), Splines.ELBOW)

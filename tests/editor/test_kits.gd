@tool
extends "res://tests/support/viewport_suite.gd"
## From a folder of models to a drawn pipe; sockets; and keeping a run square.

const Kits := preload("res://tests/support/kits.gd")
const NewerEngine := preload("res://addons/splineworks/editor/newer_engine.gd")
const KitPanel := preload("res://addons/splineworks/editor/kit/panel.gd")
const ZIGZAG := [Vector3(-2, 0, 2), Vector3(0, 0, 2), Vector3(0, 0, -1), Vector3(3, 0, -1)]


## The data of a drag of a new folder of pieces.
func _dragged_folder(others := []) -> Dictionary:
	var folder := "res://pipes_%d/" % Time.get_ticks_usec()
	DirAccess.make_dir_absolute(folder)
	var pieces: Array = [] + Kits.pieces() + others
	for index in pieces.size():
		var extension := "tscn" if pieces[index] is PackedScene else "tres"
		ResourceSaver.save(pieces[index], "%spiece_%d.%s" % [folder, index, extension])
	ResourceSaver.save(StandardMaterial3D.new(), folder + "paint.tres")
	var files := EditorInterface.get_resource_filesystem()
	files.scan()
	while files.is_scanning() or files.get_filesystem_path(folder) == null:
		await frames()
	return {type = "files_and_dirs", files = PackedStringArray([folder])}


func _socket(position: Vector3, outward: Vector3) -> Marker3D:
	var socket := Marker3D.new()
	socket.transform = Transform3D(Basis(Quaternion(Vector3.FORWARD, outward)), position)
	return socket


func _pipe(points: Array) -> PipeSpline:
	return Splines.with_children(PipeSpline.new(), points)


func _check_square(pipe: PipeSpline) -> void:
	var positions := pipe.global_transform * pipe._get_point_positions()
	if pipe.start_point:
		positions.insert(0, pipe.start_point.global_position)
	if pipe.end_point:
		positions.append(pipe.end_point.global_position)
	for index in positions.size() - 1:
		var leg := (positions[index + 1] - positions[index]).abs()
		check_near(
			leg[leg.max_axis_index()], leg.length(), 1e-5, "leg %d of %s" % [index, positions]
		)
	check_eq(pipe.get_warnings(), [])


## As the editor's gizmo does: over some frames, and then as an undo step.
func _move_by_gizmo(node: Node3D, by: Vector3) -> void:
	var start := node.position
	for weight in [0.3, 1.0]:
		node.position = start + by * weight
		await frames(2)
	var manager := EditorInterface.get_editor_undo_redo()
	manager.create_action("Translate", UndoRedo.MERGE_DISABLE, root)
	manager.add_do_property(node, "position", node.position)
	manager.add_undo_property(node, "position", start)
	manager.commit_action()
	await frames(3)


func test_a_folder_dropped_on_the_palette_is_drawn_with_in_two_clicks() -> void:
	await open([])
	var data := await _dragged_folder()
	var palette: Window = plugin().toolbar.palette
	check(not palette.can_drop(Vector2.ZERO, {type = "files", files = ["res://project.godot"]}))
	check(palette.can_drop(Vector2.ZERO, data))
	pixel(Vector3.ZERO)
	palette.drop(Vector2.ZERO, data)
	await frames(3)
	await click(Vector3(-3, 0, 0))
	await click(Vector3(3, 0, 0))
	var pipe: PipeSpline = root.get_child(0)
	check_eq([pipe.radius, pipe.uv_mode], [Kits.RADIUS, PipeSpline.UV_FIT_AROUND])
	check_eq([pipe.kit.pieces.size(), pipe.get_warnings().size()], [4, 0])
	check(pipe.kit.resource_path.begins_with(data.files[0]))
	check(Kits.count(pipe, "straight") > 0)


func test_a_folder_keeps_its_other_models_out_of_the_kit() -> void:
	await open([])
	var data := await _dragged_folder([PlaneMesh.new()])
	pixel(Vector3.ZERO)
	plugin().toolbar.palette.drop(Vector2.ZERO, data)
	await frames(3)
	await click(Vector3(-3, 0, 0))
	await click(Vector3(3, 0, 0))
	check_eq([root.get_child(0).kit.pieces.size(), root.get_child(0).get_warnings().size()], [4, 0])
	check(was_toasted("piece_4.tres"))


func test_models_dropped_on_a_kit_are_shown_with_their_kinds() -> void:
	var pipe := _pipe(ZIGZAG)
	pipe.kit = PipeKit.new()
	pipe = await open([pipe])
	var data := await _dragged_folder()
	EditorInterface.inspect_object(pipe.kit)
	await frames(2)
	var panels := EditorInterface.get_inspector().find_children("*", "PanelContainer", true, false)
	var panel: KitPanel = panels.filter(func(each): return each is KitPanel)[0]
	var captions := func():
		return panel.cards.get_children().map(func(card): return card.caption.text)
	for again in 2:
		panel._drop_data(Vector2.ZERO, data)
		await frames(2)
		check_eq(captions.call(), ["Straight", "Elbow 90°", "Tee", "Reducer"])
	check_eq(Kits.count(pipe, "elbow"), 2)
	panel.cards.get_child(1).removed.emit()
	await frames(3)
	check_eq([captions.call().size(), Kits.count(pipe, "elbow")], [3, 0])
	await undo()
	check_eq(Kits.count(pipe, "elbow"), 2)


func test_a_pipe_is_drawn_square_from_socket_to_socket() -> void:
	for outward in [Vector3.UP, Vector3.LEFT, Vector3.RIGHT, Vector3.BACK]:
		await open([_socket(Vector3(-2, 0, 2), Vector3.UP), _socket(Vector3(3, 0, -1), outward)])
		plugin().tools.right_angles = true
		pixel(Vector3.ZERO)
		plugin().tools.start("")
		await frames(2)
		await click(Vector3(-2, 0, 2))
		await one_step(click.bind(Vector3(3, 0, -1)))
		var pipe: PipeSpline = root.get_child(2)
		check_eq([pipe.start_point, pipe.end_point], [root.get_child(0), root.get_child(1)])
		_check_square(pipe)


func test_a_dragged_end_snaps_to_a_socket() -> void:
	var pipe: PipeSpline = await open([_pipe(ZIGZAG), _socket(Vector3(4, 0, 1), Vector3.LEFT)])
	plugin().tools.right_angles = true
	await one_step(drag.bind(pixel(ZIGZAG[3]), pixel(Vector3(4, 0, 1)) + Vector2(4, 3)))
	check_eq(pipe.end_point, root.get_child(1))
	_check_square(pipe)


func test_a_dragged_corner_keeps_the_run_square() -> void:
	for pipe: PipeSpline in both_ways(Splines.bare_pipe, ZIGZAG):
		pipe = await open([pipe])
		plugin().tools.right_angles = true
		await one_step(drag.bind(pixel(ZIGZAG[1]), pixel(Vector3(1, 0, 3))))
		check_points(pipe, [Vector3(-2, 0, 3), Vector3(1, 0, 3), Vector3(1, 0, -1), ZIGZAG[3]])


func test_a_moved_socket_keeps_the_run_square_and_undo_puts_it_back() -> void:
	var sockets := [_socket(ZIGZAG[0], Vector3.RIGHT), _socket(ZIGZAG[3], Vector3.LEFT)]
	var pipe := _pipe(ZIGZAG.slice(1, 3))
	pipe.start_point = sockets[0]
	pipe.end_point = sockets[1]
	pipe = await open([pipe] + sockets)
	plugin().tools.right_angles = true
	await select(root.get_child(2))
	await one_step(_move_by_gizmo.bind(root.get_child(2), Vector3(1, 0, -1)))
	check_points(pipe, [ZIGZAG[1], Vector3(0, 0, -2)])
	await _move_by_gizmo(root.get_child(2), Vector3(0, 2, 0))
	_check_square(pipe)
	plugin().tools.right_angles = false
	for step in 3:
		await undo()
	check_points(pipe, ZIGZAG.slice(1, 3))


func test_right_angles_end_on_a_machines_face_and_turn_clear_of_it() -> void:
	var machine := Splines.instance_of(Splines.box(Vector3(2, 2, 2)))
	machine.position = Vector3(1, 1, -2)
	var pipe: PipeSpline = await open([_pipe([Vector3(-3, 0, 3), Vector3(-1, 0, 3)]), machine])
	plugin().tools.right_angles = true
	await push(&"draw")
	await click(Vector3(0.3, 1, -1))
	check_near(pipe.sample(pipe.get_length()).origin, Vector3(0.3, 1, -1), 0.01)
	check_near(pipe.sample(pipe.get_length()).basis.z, Vector3.BACK)
	await one_step(click.bind(Vector3(3.5, 1, -0.85)))
	check_near(pipe.sample(pipe.get_length()).origin.z, pipe._get_outer_radius() - 1, 1e-3)
	_check_square(pipe)


func test_the_grid_follows_the_snap_button_after_a_lost_release_of_ctrl() -> void:
	await open([_pipe(ZIGZAG)])
	get_tree().root.gui_release_focus()
	var ctrl := InputEventKey.new()
	ctrl.keycode = KEY_CTRL
	ctrl.pressed = true
	Input.parse_input_event(ctrl)
	await frames(2)
	# A progress dialog takes the release, so that only Input sees it.
	get_tree().root.gui_disable_input = true
	ctrl = ctrl.duplicate()
	ctrl.pressed = false
	Input.parse_input_event(ctrl)
	await frames(2)
	get_tree().root.gui_disable_input = false
	check_eq([NewerEngine.grid(false), NewerEngine.grid(true)], [0.0, 1.0])
	NewerEngine.snap_button().button_pressed = true
	check_eq([NewerEngine.grid(false), NewerEngine.grid(true)], [1.0, 0.0])
	NewerEngine.snap_button().button_pressed = false

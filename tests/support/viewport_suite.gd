@tool
extends "res://tests/support/suite.gd"
## The base of suites that work the editor's 3D viewport with the mouse.

const Splines := preload("res://tests/support/splines.gd")

var root: Node3D
var camera := EditorInterface.get_editor_viewport_3d().get_camera_3d()
var history: UndoRedo
var shift_held := false


func _exit_tree() -> void:
	EditorInterface.get_selection().clear()


## Opens a new scene of these nodes, and selects and returns the first.
func open(nodes: Array) -> Node3D:
	var scene := Node3D.new()
	for node in nodes:
		scene.add_child(node, true)
	var path := "res://viewport_%d.tscn" % Time.get_ticks_usec()
	ResourceSaver.save(Splines.packed(scene), path)
	EditorInterface.open_scene_from_path(path)
	await follow_edited_scene()
	await select(root.get_child(0) if nodes else root)
	return root.get_child(0) if nodes else root


func follow_edited_scene() -> void:
	EditorInterface.set_main_screen_editor("3D")
	await frames(3)
	root = EditorInterface.get_edited_scene_root()
	var manager := EditorInterface.get_editor_undo_redo()
	history = manager.get_history_undo_redo(manager.get_object_history_id(root))
	for option in plugin().tools.options:
		plugin().tools.options[option] = false


func plugin() -> EditorPlugin:
	for node in get_tree().root.find_children("*", "EditorPlugin", true, false):
		if node.get_script() == load("res://addons/splineworks/plugin.gd"):
			return node
	return null


func select(node: Node) -> void:
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	await frames(3)


func push(button: StringName) -> void:
	plugin().toolbar.buttons[button].pressed.emit()
	await frames(2)


## Where a position is in the viewport, seen from above and in front.
func pixel(position: Vector3) -> Vector2:
	camera.look_at_from_position(Vector3(3, 6, 6), Vector3(1, 0, 0))
	return camera.unproject_position(position)


func click(position: Vector3, ctrl := false) -> void:
	mouse(pixel(position), MOUSE_BUTTON_LEFT, true, ctrl)
	mouse(pixel(position), MOUSE_BUTTON_LEFT, false, ctrl)
	await frames(2)


func drag(from: Vector2, to: Vector2, releases := true) -> void:
	mouse(from, MOUSE_BUTTON_LEFT, true)
	for weight in [0.5, 1.0]:
		await frames(2)
		var event := InputEventMouseMotion.new()
		event.position = from.lerp(to, weight)
		event.button_mask = MOUSE_BUTTON_MASK_LEFT
		send(event)
	if releases:
		mouse(to, MOUSE_BUTTON_LEFT, false)
	await frames(2)


func mouse(at: Vector2, button: MouseButton, pressed: bool, ctrl := false) -> void:
	var event := InputEventMouseButton.new()
	event.position = at
	event.button_index = button
	event.pressed = pressed
	event.command_or_control_autoremap = ctrl
	send(event)


func key(code: Key) -> void:
	var event := InputEventKey.new()
	event.keycode = code
	event.pressed = true
	send(event)
	await frames(2)


## Gives an event to the editor's own viewport, which passes it on to plugins.
func send(event: InputEvent) -> void:
	pixel(Vector3.ZERO)
	event.shift_pressed = shift_held
	camera.get_viewport().get_parent().get_parent().get_child(1).gui_input.emit(event)


## Runs an action, and checks that it is one step that undoes and redoes exactly.
func one_step(action: Callable) -> void:
	var before := _state()
	var steps := history.get_current_action()
	await action.call()
	var after := _state()
	check(after != before, "the action changed nothing")
	if not check_eq(history.get_current_action(), steps + 1, "undo steps"):
		return
	await undo()
	_check_state(before, "after undo")
	await undo(true)
	_check_state(after, "after redo")


## Through the Scene menu's shortcut, as the editor keeps books of its own beside `history`.
func undo(redo := false) -> void:
	await command(KEY_Z, redo)


## One of the editor's own shortcuts with Ctrl.
func command(code: Key, shift := false) -> void:
	var event := InputEventKey.new()
	event.keycode = code
	event.command_or_control_autoremap = true
	event.shift_pressed = shift
	event.pressed = true
	get_tree().root.push_input(event)
	await frames(3)


## Through the Create Node dialog.
func create(type: String) -> void:
	var dock := get_tree().root.find_children("*", "SceneTreeDock", true, false)[0]
	get_tree().root.gui_release_focus()
	await command(KEY_A)
	var dialog: ConfirmationDialog = dock.find_children("*", "CreateDialog", false, false)[0]
	for box: LineEdit in dialog.find_children("*", "LineEdit", true, false):
		box.text = type
		box.text_changed.emit(type)
	dialog.confirmed.emit()
	await frames(3)


## Presses the item of an open menu that has this text.
func choose(menu: PopupMenu, text: String) -> void:
	var item := range(menu.item_count).map(menu.get_item_text).find(text)
	if check(item >= 0, "no item says " + text):
		menu.hide()
		menu.index_pressed.emit(item)
	await frames(3)


## Clicks the first point, and Shift-clicks the rest.
func click_points(positions: Array) -> void:
	for index in positions.size():
		shift_held = index > 0
		await click(positions[index])
	shift_held = false


## A spline of these points as an array, and another with them as plain children.
func both_ways(make: Callable, positions: Array) -> Array:
	return [make.call(positions), Splines.with_children(make.call([]), positions)]


func check_points(spline: Node3D, expected: Array) -> void:
	var positions: PackedVector3Array = spline._get_point_positions()
	if check_eq(positions.size(), expected.size(), str(positions)):
		for index in positions.size():
			check_near(positions[index], expected[index], 0.01, "point %d" % index)


func _check_state(expected: Array, when: String) -> void:
	var state := _state()
	for index in mini(state.size(), expected.size()):
		if not check_eq(state[index], expected[index], when):
			return
	check_eq(state.size(), expected.size(), when)


## All that would be saved, and the meshes.
func _state() -> Array:
	var state := []
	for node in root.find_children("*"):
		if node.has_meta("_splineworks_generated"):
			continue
		state.append([root.get_path_to(node), node.get_class(), node.owner == root])
		for property in node.get_property_list():
			if property.usage & PROPERTY_USAGE_STORAGE and node.get(property.name):
				state.append([property.name, str(node.get(property.name))])
		if node is PipeSpline or node is MeshSpline:
			state.append(mesh_bytes(node.get_chunk_meshes()))
	return state

@tool
extends "res://tests/support/suite.gd"
## The base of the suites that press the inspector's buttons in an open scene.

const Splines := preload("res://tests/support/splines.gd")
const EDITOR := "res://addons/splineworks/editor/"
const PRESETS := "res://addons/splineworks/presets/"
const BENDS: Array[Vector3] = [Vector3.ZERO, Vector3(0, 0, -6), Vector3(4, 0, -12)]

var scene: Node3D


func open_scene(root := Node3D.new()) -> void:
	for node in root.find_children("*", "", true, false):
		if node in node.get_parent().get_children():
			node.owner = root
	var path := Splines.save(root, "scene_%d" % Time.get_ticks_usec())
	root.free()
	await go_to(path)


## Opens a scene, or switches to its tab.
func go_to(path: String) -> void:
	EditorInterface.open_scene_from_path(path)
	await frames(2)
	scene = EditorInterface.get_edited_scene_root()


## Opens and saves a new scene that inherits the edited one.
func inherit_scene() -> void:
	EditorInterface.open_scene_from_path(scene.scene_file_path, true)
	await frames(2)
	scene = EditorInterface.get_edited_scene_root()
	await save_scene(new_path())


## Drops what is unsaved.
func close_scene() -> void:
	EditorInterface.close_scene()
	await frames(2)
	scene = EditorInterface.get_edited_scene_root()


func reopen_scene() -> void:
	var path := scene.scene_file_path
	await close_scene()
	await go_to(path)


func new_path(extension := "tscn") -> String:
	return "res://file_%d.%s" % [Time.get_ticks_usec(), extension]


## As the files alone have it. The caller frees it.
func from_disk(path := scene.scene_file_path) -> Node:
	return ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE_DEEP).instantiate()


func place_instance(path: String, node_name: String, is_editable := false) -> Node3D:
	var instance := place(load(path).instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE), node_name)
	scene.set_editable_instance(instance, is_editable)
	return instance


## Saving with a preview needs a renderer.
func save_scene(path := scene.scene_file_path) -> void:
	EditorInterface.save_scene_as(path, false)
	await frames(2)


func place(node: Node, node_name: String, parent: Node = scene) -> Node:
	node.name = node_name
	parent.add_child(node, true)
	node.owner = scene
	return node


func inspect(object: Object) -> void:
	EditorInterface.inspect_object(object)
	await frames(2)


## The inspector's control that runs one of the addon's scripts.
func control(script: String) -> Control:
	for node in EditorInterface.get_inspector().find_children("*", "Control", true, false):
		if node.get_script() == load(EDITOR + script):
			return node
	return null


func press(object: Object, text: String) -> void:
	await inspect(object)
	for button: Button in EditorInterface.get_inspector().find_children("*", "Button", true, false):
		if button.text == text and check(not button.disabled, text + " is disabled"):
			if button.toggle_mode:
				button.button_pressed = not button.button_pressed
			button.pressed.emit()
			await _settle()
			return
	check(false, "no button says " + text)


func progress() -> Node:
	for node in EditorInterface.get_base_control().get_children():
		if node.get_script() == load(EDITOR + "manager/progress.gd"):
			return node
	return null


func history() -> UndoRedo:
	var manager := EditorInterface.get_editor_undo_redo()
	return manager.get_history_undo_redo(manager.get_object_history_id(scene))


func undo() -> void:
	check(history().has_undo(), "nothing to undo")
	await _choose_from_scene_menu("Undo")


func redo() -> void:
	check(history().has_redo(), "nothing to redo")
	await _choose_from_scene_menu("Redo")


func chunks_of(bake: Node) -> Array:
	return bake.find_children("Chunk*", "", false).map(func(chunk): return chunk.mesh)


func folder_of(bake: Node) -> String:
	return chunks_of(bake)[0].resource_path.get_base_dir()


## The checksum of each file in a folder.
func listing(folder: String) -> Dictionary:
	var sums := {}
	for file in DirAccess.get_files_at(folder):
		sums[file] = FileAccess.get_md5(folder.path_join(file))
	return sums


func triangles_under(node: Node) -> int:
	var count := 0
	for instance: MeshInstance3D in node.find_children("*", "MeshInstance3D", true, false):
		count += instance.mesh.get_faces().size() / 3 if instance.mesh else 0
	return count


## Stepping the history directly would leave the editor's own count of it behind.
func _choose_from_scene_menu(item: String) -> void:
	var base := EditorInterface.get_base_control()
	var menu: PopupMenu = base.find_children("Scene", "PopupMenu", true, false)[0]
	for index in menu.item_count:
		if menu.get_item_text(index).begins_with(item):
			menu.id_pressed.emit(menu.get_item_id(index))
	await _settle()


func _settle() -> void:
	await frames(2)
	while progress().is_running or EditorInterface.get_resource_filesystem().is_scanning():
		await frames()

@tool
extends "res://tests/editor/inspector_suite.gd"
## A team's work on levels, in random order. `cargo xtask soak --ground` runs it for longer.

const EditedScene := preload(EDITOR + "edited_scene.gd")
const Lands := preload("res://tests/support/lands.gd")
const OwnGround := preload("res://tests/support/soak/own_ground.gd")

const SIDE := 33
const SLOPES := {slope_reach = 6.0}
## Then it starts on a new level, so that the files stay few.
const STEPS_ON_A_LEVEL := 100
const MOST_SCENES := 6
## How likely each is. Each returns whether it found anything to do.
const STEPS := {
	"_move_road": 5,
	"_add_road": 2,
	"_sculpt": 4,
	"_undo": 3,
	"_redo": 2,
	"_switch_tab": 3,
	"_save": 2,
	"_save_as": 1,
	"_close_unsaved": 1,
	"_inherit": 1,
	"_instance": 1,
	"_bake": 1,
	"_delete_sources": 2,
	"_reopen": 2,
}

var _dice := RandomNumberGenerator.new()
var _folder: String
var _ground: OwnGround
## In the order that they were made. A scene holds only earlier ones.
var _scenes: Array[String]
## For each open root's id: its steps that are `done` and `undone`, earlier `unsaved_beds`, and what
## was `lifted` when its tab was left.
var _histories := {}
## What the editor showed of each scene when it was saved, and the state of the files then.
var _shown := {}
## The open scenes whose base's own base has been saved since. Godot leaves those as they were,
## even with plain nodes: `EditorData::_find_updated_instances` checks the file that a root
## inherits, but not that file's own base.
var _outdated := {}
var _is_sound := true
var _when := ""
## The steps on this level, for a failure to show.
var _trail := []


func test_no_order_of_work_loses_the_ground() -> void:
	var count := maxi(OS.get_environment("SPLINEWORKS_SOAK_EDITS").to_int(), 150)
	_dice.seed = OS.get_environment("SPLINEWORKS_SOAK_SEED").to_int()
	time_limit_msec = count * 2000
	# Godot gives all four messages with plain nodes too. These come when a base scene has lost a
	# node that an inheriting one had changed or selected.
	["has been removed or moved", "but it has vanished", 'Node not found: "Road'].map(allow_error)
	# Saving a scene can load its base anew, with no node cache until that is instantiated. This
	# comes when a tab that inherits the saved scene through another then looks a node up.
	allow_error("requires the node cache to have been built")
	var tally := {}
	for number in count:
		if number % STEPS_ON_A_LEVEL == 0:
			await _start_level()
		var step: String = STEPS.keys()[_dice.rand_weighted(STEPS.values())]
		_trail.append("%s in %s" % [step, scene.scene_file_path.get_file()])
		_when = "after step %d" % number
		if await call(step):
			tally[step] = tally.get(step, 0) + 1
		await frames(_dice.randi() % 3)
		_check_ground()
		if not _is_sound:
			print("\n".join(_trail))
			break
		if (number + 1) % 500 == 0:
			print("soak: %d steps: %s" % [number + 1, tally])
	check(not _is_sound or tally.size() >= STEPS.size() - 2, str(tally))
	await _close_all()


func _start_level() -> void:
	await _close_all()
	_folder = new_path("level").replace(".", "_")
	DirAccess.make_dir_absolute(_folder)
	var level := Lands.level()
	var hills := func(x, z): return Lands.hills(3 * x, 3 * z)
	var shape: Shape3D = own(Lands.body(SIDE, hills)).get_child(0).shape
	if _dice.randf() < 0.6:
		ResourceSaver.save(shape, _folder + "/ground.res")
		shape = load(_folder + "/ground.res")
	level.get_node("Body/Map").shape = shape
	level.get_node("Road").free()
	_scenes = [_folder + "/scene_0.tscn"]
	ResourceSaver.save(Splines.packed(level), _scenes[0])
	EditorInterface.get_resource_filesystem().scan()
	await _settle()
	_histories.clear()
	_trail.clear()
	_ground = OwnGround.new()
	_ground.on_disk = OwnGround.read(_files())
	await _go_to(_scenes[0])
	_check_ground()
	_add_road()


func _close_all() -> void:
	for path in _scenes.filter(func(each): return each in EditorInterface.get_open_scenes()):
		await go_to(path)
		await close_scene()


func _move_road() -> bool:
	var road = _pick(_all("MeshSpline").filter(_can_change))
	if road:
		_record_property(road, "position", road.position + _random_vector(Vector3(3, 1, 3)), [])
	return road != null


func _add_road() -> bool:
	if _all("MeshSpline").size() >= 5:
		return false
	var points := range(3).map(func(_point): return _random_vector(Vector3(14, 3, 14)))
	var road := Lands.road(points, SLOPES)
	road.width = 3
	var level: Node3D = _pick(_maps()).get_parent().get_parent()
	var parent := level if _can_change(level.get_node("Body")) else scene
	road.position = parent.to_local(level.global_position)
	_record_child(parent, road, "Road")
	return true


func _sculpt() -> bool:
	var map = _pick(_maps().filter(func(each): return _can_change(each.shape)))
	if map == null:
		return false
	var before := _ground.heights_of(map.shape)
	var after := before.duplicate()
	for cell in 20:
		after[_dice.randi() % after.size()] += _dice.randf_range(-2, 2)
	var changes := [[map.shape.get_instance_id(), before, after]]
	_record_property(map.shape, "map_data", after.duplicate(), changes)
	return true


func _undo() -> bool:
	if _history().done.is_empty():
		return false
	await undo()
	_history().undone.append(_history().done.pop_back())
	_ground.apply(_history().undone[-1].changes, _history().undone[-1].has_beds, true)
	return true


func _redo() -> bool:
	if _history().undone.is_empty():
		return false
	await redo()
	_history().done.append(_history().undone.pop_back())
	_ground.apply(_history().done[-1].changes, _history().done[-1].has_beds)
	return true


func _switch_tab() -> bool:
	await _go_to(_pick(_scenes))
	return true


func _save(path := scene.scene_file_path) -> bool:
	var is_outdated: bool = scene.scene_file_path in _outdated
	await save_scene(path)
	for open in EditorInterface.get_open_scenes():
		if path in _scenes_in(open, 2) or open == path and is_outdated:
			_outdated[open] = true
	_history().unsaved_beds.clear()
	# The model has no account of a bed that is undone after its save. `test_terrain.gd` has that.
	if _history().done.any(_has_beds) or _history().undone.any(_has_beds):
		_histories.erase(scene.get_instance_id())
	var wrong := _ground.follow_save(_files(), path)
	_require(wrong.is_empty(), "%s is not the user's ground" % [wrong])
	await edits_pause()
	var copy := from_disk(path)
	for map in _maps().filter(func(each): return _can_change(each.shape)):
		var saved: Shape3D = copy.get_node(scene.get_path_to(map)).shape
		_require(saved.map_data == _ground.heights_of(map.shape), "the ground was not saved")
	if is_outdated and _has_other_roads_than_its_files():
		await _discard()
		await _go_to(path)
		await edits_pause()
	_shown[path] = [_state_of(scene), _state_of_files()]
	# These are part of another scene, whose tab may have unsaved sculpting.
	for map in _maps().filter(func(each): return not _can_change(each.shape)):
		copy.get_node(scene.get_path_to(map)).shape.map_data = map.shape.map_data
	var world := _world_for([copy])
	await edits_pause()
	_require(_state_of(copy) == _shown[path][0], "the files show another level")
	world.free()
	return true


func _has_other_roads_than_its_files() -> bool:
	var copy := from_disk()
	var world := _world_for([copy])
	var differs := _roads_of(copy) != _roads_of(scene)
	world.free()
	return differs


func _save_as() -> bool:
	if _scenes.size() >= MOST_SCENES:
		return false
	_scenes.append("%s/scene_%d.tscn" % [_folder, _scenes.size()])
	return await _save(_scenes[-1])


func _close_unsaved() -> bool:
	await _discard()
	await _go_to(_pick(_scenes))
	return true


func _inherit() -> bool:
	if _scenes.size() >= MOST_SCENES:
		return false
	await _save()
	EditorInterface.open_scene_from_path(scene.scene_file_path, true)
	await frames(2)
	scene = EditorInterface.get_edited_scene_root()
	return await _save_as()


func _instance() -> bool:
	var outer := scene.scene_file_path
	var inner = _pick(_scenes.slice(0, _scenes.find(outer)))
	if inner == null or _maps().size() > 2:
		return false
	await _go_to(inner)
	await _save()
	var is_small := _maps().size() <= 2
	await _go_to(outer)
	if is_small:
		var instance: Node3D = load(inner).instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE)
		instance.position.x = 128 * _dice.randi_range(1, 99)
		_record_child(scene, instance, "Level")
		scene.set_editable_instance(instance, _dice.randf() < 0.7)
	return is_small


func _bake() -> bool:
	return await _bake_a_road() != null


func _delete_sources() -> bool:
	var road := await _bake_a_road()
	if road == null:
		return false
	await edits_pause()
	var maps := _maps()
	var shapes := maps.map(func(map): return map.shape)
	var beds := maps.map(_with_bed_of.bind(road))
	await press(road, "Delete Sources")
	if road.is_inside_tree():
		return false
	var changes := []
	for index in maps.size():
		var before := _ground.heights_of(shapes[index])
		var shape: Shape3D = maps[index].shape
		if shape != shapes[index] and not shape.is_built_in():
			_ground.on_disk[shape.resource_path] = before
		if shape != shapes[index] or beds[index] != before:
			changes.append([shape.get_instance_id(), before, beds[index]])
	_note(changes, true)
	return true


func _reopen() -> bool:
	var path := scene.scene_file_path
	await _discard()
	await _go_to(path)
	await edits_pause()
	if path in _shown and _shown[path][1] == _state_of_files():
		_require(_state_of(scene) == _shown[path][0], "it reopened as another level")
	return true


## One that this scene made, since only those can be deleted here.
func _bake_a_road() -> MeshSpline:
	var is_own := func(road): return EditedScene.why_cannot_remove(road).is_empty()
	var road = _pick(_all("MeshSpline").filter(is_own))
	if road:
		var steps := history().get_current_action()
		await press(road, "Bake")
		_require(history().get_current_action() == steps + 1, "the bake failed")
		_note([])
	return road


## A map's own ground with the stamp of one road, made afresh.
func _with_bed_of(map: CollisionShape3D, road: MeshSpline) -> PackedFloat32Array:
	var body := Lands.body(SIDE)
	body.transform = map.global_transform
	body.get_child(0).shape.map_data = _ground.heights_of(map.shape)
	var copy := Lands.road(road.points, SLOPES)
	copy.width = road.width
	copy.transform = road.global_transform
	var terrain := Lands.keeper(body.get_child(0))
	var world := _world_for([body, copy, terrain])
	terrain.apply()
	var heights := terrain.get_shaped_heights()
	world.free()
	return heights


func _world_for(nodes: Array) -> SubViewport:
	var world := SubViewport.new()
	world.own_world_3d = true
	for node in nodes:
		world.add_child(node)
	return add(world)


func _go_to(path: String) -> void:
	if is_instance_valid(scene):
		_leave_tab()
	if path not in EditorInterface.get_open_scenes():
		_ground.reload(path)
		_outdated.erase(path)
	await go_to(path)
	_enter_tab()


func _discard() -> void:
	_leave_tab()
	_histories.erase(scene.get_instance_id())
	await close_scene()
	if scene != null:
		_enter_tab()


## A scene's unsaved beds are in the ground only while it is being edited.
func _leave_tab() -> void:
	_history().lifted = _ground.lift(_unsaved_beds(_history()))


## The editor makes a tab's nodes anew if a scene inside it has changed, and drops its history.
func _enter_tab() -> void:
	for id in _histories.keys().filter(func(each): return not is_instance_id_valid(each)):
		if _histories[id].path == scene.scene_file_path:
			_history().unsaved_beds = _unsaved_beds(_histories[id])
			_history().lifted = _histories[id].lifted
		_histories.erase(id)
	_ground.apply(_history().lifted, true)
	_history().lifted = []


func _history() -> Dictionary:
	var steps: Dictionary = _histories.get_or_add(
		scene.get_instance_id(), {done = [], undone = [], unsaved_beds = [], lifted = []}
	)
	steps.path = scene.scene_file_path
	return steps


func _has_beds(step: Dictionary) -> bool:
	return step.has_beds


func _unsaved_beds(steps: Dictionary) -> Array:
	return steps.unsaved_beds + steps.done.filter(_has_beds).map(func(step): return step.changes)


func _note(changes: Array, has_beds := false) -> void:
	_ground.apply(changes, has_beds)
	_history().done.append({changes = changes, has_beds = has_beds})
	_history().undone.clear()


func _record_property(object: Object, property: String, value: Variant, changes: Array) -> void:
	var manager := EditorInterface.get_editor_undo_redo()
	manager.create_action("Set", UndoRedo.MERGE_DISABLE, scene)
	manager.force_fixed_history()
	manager.add_do_property(object, property, value)
	manager.add_undo_property(object, property, object.get(property))
	manager.commit_action()
	_note(changes)


func _record_child(parent: Node, child: Node, child_name: String) -> void:
	child.name = "%s%d" % [child_name, _dice.randi()]
	var manager := EditorInterface.get_editor_undo_redo()
	manager.create_action("Add", UndoRedo.MERGE_DISABLE, scene)
	manager.force_fixed_history()
	manager.add_do_method(parent, "add_child", child)
	manager.add_do_method(child, "set_owner", scene)
	manager.add_do_reference(child)
	manager.add_undo_method(parent, "remove_child", child)
	manager.commit_action()
	_note([])


func _check_ground() -> void:
	for map in _maps():
		var is_own: bool = (
			map.shape.map_data.to_byte_array() == _ground.heights_of(map.shape).to_byte_array()
		)
		_require(is_own, "%s has changed" % map.shape.resource_path)
	_require(_ground.is_on_disk(_files()), "the files have changed")


func _state_of(level: Node) -> Dictionary:
	var state := _roads_of(level)
	for terrain in level.find_children("*", "SplineTerrain"):
		state[level.get_path_to(terrain)] = [terrain.get_shaped_heights(), terrain.get_warnings()]
	return state


func _roads_of(level: Node) -> Dictionary:
	var roads := {}
	for road in level.find_children("*", "MeshSpline"):
		roads[level.get_path_to(road)] = [road.global_transform, road.baked]
	return roads


## Those that a scene inherits or instances through at least `depth` steps.
func _scenes_in(path: String, depth: int) -> Array:
	var found := [path] if depth <= 0 else []
	if path in _scenes:
		for dependency in ResourceLoader.get_dependencies(path):
			found += _scenes_in(dependency.split("::")[-1], depth - 1)
	return found


## With the ground in memory, which other tabs may have sculpted.
func _state_of_files() -> Array:
	return [_files().map(FileAccess.get_md5), _maps().map(func(map): return map.shape.map_data)]


func _files() -> Array:
	var is_ours := func(file): return file.get_extension() in ["tscn", "res"]
	return Array(DirAccess.get_files_at(_folder)).filter(is_ours).map(_folder.path_join)


func _all(type: String) -> Array:
	return scene.find_children("*", type)


func _maps() -> Array:
	return scene.find_children("Map", "CollisionShape3D")


func _can_change(object: Object) -> bool:
	return EditedScene.why_cannot_change(object).is_empty()


func _pick(choices: Array) -> Variant:
	return choices[_dice.randi() % choices.size()] if choices else null


## In eighths, which a text scene keeps to the bit.
func _random_vector(most: Vector3) -> Vector3:
	var unit := Vector3(_dice.randf(), _dice.randf(), _dice.randf()) * 2 - Vector3.ONE
	return (most * unit).snappedf(0.125) + Vector3.ZERO


func _require(condition: bool, fault: String) -> void:
	_is_sound = check(condition, "%s, %s" % [fault, _when]) and _is_sound

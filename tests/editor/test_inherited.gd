@tool
extends "res://tests/support/viewport_suite.gd"
## In a scene that inherits or instances its splines, what a tool shows is what is saved.

const ROW: Array[Vector3] = [
	Vector3(-2, 0, 0), Vector3(0, 0, 0), Vector3(2, 0, 1), Vector3(4, 0, 1)
]
const ONWARD: Array[Vector3] = [Vector3(4, 0, 2), Vector3(4, 0, 4)]
const ACROSS: Array[Vector3] = [Vector3(-1, 0, -3), Vector3(-1, 0, 3)]

var _spline: MeshSpline


## The first road has plain children or an array, and two others lie near it.
func _open_base(has_children: bool) -> String:
	var roads := [ROW, ONWARD, ACROSS].map(func(row): return both_ways(Splines.road, row))
	roads.map(func(both): both[int(not has_children)].free())
	await open(roads.map(func(both): return both[int(has_children)]))
	for road in root.get_children():
		road.width = 0.5
	EditorInterface.save_scene_as(root.scene_file_path, false)
	return root.scene_file_path


func _inherit(has_children: bool) -> void:
	EditorInterface.open_scene_from_path(await _open_base(has_children), true)
	await follow_edited_scene()
	_spline = root.get_child(0)
	await select(_spline)


func _instance(has_children: bool) -> void:
	var base := await _open_base(has_children)
	await open([])
	var level: Node = load(base).instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE)
	root.add_child(level)
	level.owner = root
	root.set_editable_instance(level, true)
	_spline = level.get_child(0)
	await select(_spline)


func _paths(level: Node) -> Dictionary:
	var paths := {}
	for spline: MeshSpline in level.find_children("*", "MeshSpline"):
		var positions := Array(spline._get_point_positions())
		var sharps := spline._get_point_values(&"sharp")
		paths[level.get_path_to(spline)] = [
			positions.map(func(at): return at.snappedf(0.001)), sharps
		]
	return paths


## Returns whether the action changed anything.
func _check_saved_as_shown(action: Callable, what: String) -> bool:
	var before := _paths(root)
	var steps := history.get_current_action()
	await action.call()
	await frames(3)
	var path := "res://saved_%d.tscn" % Time.get_ticks_usec()
	EditorInterface.save_scene_as(path, false)
	var reopened := Splines.open(path)
	check_eq(_paths(reopened), _paths(root), what)
	reopened.free()
	var has_changed := before != _paths(root)
	check_eq(history.get_current_action() - steps, int(has_changed), what)
	check(has_changed or was_toasted("could not save that change"), what)
	EditorInterface.close_scene()
	return has_changed


func _in_mode(mode: StringName, at: Vector3) -> void:
	await push(mode)
	await click(at)


func _on_point(button: StringName) -> void:
	await click(ROW[1])
	await push(button)


func _actions() -> Dictionary:
	return {
		move = func(): await drag(pixel(ROW[1]), pixel(Vector3(0, 0, -1))),
		draw = _in_mode.bind(&"draw", Vector3(5, 0, -1)),
		insert = func(): await _in_mode(&"insert", _spline.sample(3.0).origin),
		delete = _in_mode.bind(&"delete", ROW[1]),
		reverse = push.bind(&"reverse"),
		sharp = _on_point.bind(&"sharp"),
		split = func(): await _in_mode(&"split", _spline.sample(3.0).origin),
		join = _in_mode.bind(&"join", Vector3(4, 0, 3)),
		network = push.bind(&"network"),
	}


func _check_each(open_level: Callable, allowed: Array) -> void:
	for action: String in _actions():
		await open_level.call()
		var has_changed := await _check_saved_as_shown(_actions()[action], action)
		check_eq(has_changed, action in allowed, action)


func test_inherited_children() -> void:
	await _check_each(_inherit.bind(true), ["move", "draw", "insert"])


func test_an_inherited_array() -> void:
	var allowed := ["move", "draw", "insert", "delete", "reverse", "sharp", "split"]
	await _check_each(_inherit.bind(false), allowed)


func test_editable_children() -> void:
	await _check_each(_instance.bind(true), ["move", "draw", "insert"])


func test_an_inserted_point_keeps_its_place_when_the_base_gains_one() -> void:
	for open_level in [_inherit, _instance]:
		await open_level.call(true)
		await _actions().insert.call()
		await frames(3)
		var path := "res://variant_%d.tscn" % Time.get_ticks_usec()
		EditorInterface.save_scene_as(path, false)
		var expected := Array(_spline._get_point_positions())
		var base_path := ResourceLoader.get_dependencies(path)[0].get_slice("::", 2)
		EditorInterface.close_scene()

		var base := Splines.open(base_path)
		expected.insert(1, Vector3(-1, 0, 0))
		base.get_child(0).add_point(expected[1], 1)
		var packed: PackedScene = load(base_path)
		packed.pack(base)
		ResourceSaver.save(packed)
		base.free()
		var variant: Node = add(Splines.open(path))
		var spline: MeshSpline = variant.find_children("*", "MeshSpline")[0]
		check_eq(Array(spline._get_point_positions()), expected)
		var names := spline.get_children().map(func(point): return point.name)
		check(names.all(func(each): return names.count(each) == 1), str(names))

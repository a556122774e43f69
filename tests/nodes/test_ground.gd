@tool
extends "res://tests/support/suite.gd"
## That a SplineTerrain follows its splines, and never loses the user's ground.

const Lands := preload("res://tests/support/lands.gd")
const Splines := preload("res://tests/support/splines.gd")
const UNDER_THE_ROAD := 74 * 129 + 44

var _level: Node3D
var _keeper: SplineTerrain
var _road: MeshSpline
var _map: CollisionShape3D
var _own := Lands.heights(129)


func _enter(level := Lands.level()) -> void:
	_level = add(level)
	_keeper = level.get_node("Keeper")
	_road = level.get_node("Road")
	_map = level.get_node("Body/Map")
	await _follow()


func _follow() -> void:
	await frames(2)
	if in_editor:
		await edits_pause()


## Whether the shaped ground has these very bits.
func _is(heights: PackedFloat32Array) -> bool:
	return _keeper.get_shaped_heights().to_byte_array() == heights.to_byte_array()


func _check_own(heights := _own) -> void:
	check(_map.shape.map_data.to_byte_array() == heights.to_byte_array(), "the user's ground")


## Those that the body collides with.
func _physical(map := _map) -> PackedFloat32Array:
	var body: StaticBody3D = map.get_parent()
	return body.shape_owner_get_shape(body.get_shape_owners()[0], 0).map_data


func _saved(file: String) -> String:
	for node in _level.find_children("*", "", true, false):
		if node in node.get_parent().get_children():
			node.owner = _level
	return Splines.save(_level, file)


func test_moving_a_road_away_and_back_gives_the_same_bits() -> void:
	await _enter()
	var stamped := _keeper.get_shaped_heights()
	var signals := []
	_keeper.applied.connect(func(): signals.append(1))
	check(not _is(_own))
	for edit in [[_road, "position", Vector3(3, 2, 9)], [_road, "width", 3.0]]:
		var old = edit[0].get(edit[1])
		edit[0].set(edit[1], edit[2])
		await _follow()
		check(not _is(stamped))
		edit[0].set(edit[1], old)
		await _follow()
		check(_is(stamped))
	await _follow()
	check_eq(signals.size(), 4)
	_check_own()
	check_eq(_keeper.get_warnings(), [])


func test_each_way_of_letting_go_gives_the_ground_back() -> void:
	for let_go in [
		func(): _keeper.restore(),
		func(): _road.free(),
		func(): _road.style.layers[1].enabled = false,
		func(): _level.remove_child(own(_road)),
		func(): _keeper.target = null,
		func(): _level.remove_child(own(_keeper)),
		func(): _keeper.free(),
	]:
		await _enter()
		check(_physical() != _own)
		let_go.call()
		await _follow()
		check(_physical() == _own)
		_check_own()
		check_eq(_map.shape.get_meta_list(), [])
		_level.free()


func test_the_height_of_the_shaped_ground_can_be_asked() -> void:
	var level: Node3D = add(Lands.level())
	var keeper: SplineTerrain = level.get_node("Keeper")
	keeper.apply()
	check_near(keeper.get_ground_height(Lands.WINDING[2] + Vector3.UP * 50), 3 - 0.05, 0.05)
	check_near(keeper.get_ground_height(Vector3(-60, 0, 60)), Lands.hills(-60, 60))
	check([500, NAN].all(func(x): return is_nan(keeper.get_ground_height(Vector3(x, 0, 0)))))


func test_without_auto_update_only_apply_writes() -> void:
	var level := Lands.level()
	level.get_node("Keeper").auto_update = false
	await _enter(level)
	check(_is(_own))
	_keeper.apply()
	check_near(Lands.height_of(_map, Lands.WINDING[1]), -0.05, 0.01)


func test_a_script_that_keeps_its_own_heights_gets_them() -> void:
	await _enter()
	var heights := _own.duplicate()
	for dig in 30:
		for index in [0, UNDER_THE_ROAD]:
			heights[index] -= 0.01
		_map.shape.map_data = heights.duplicate()
		await frames()
	await _follow()
	check_near(_physical()[UNDER_THE_ROAD], -0.05, 0.01)
	check_eq(_physical()[0], heights[0])
	_road.free()
	await _follow()
	check(_is(heights))
	_check_own(heights)


func test_a_script_that_reads_and_writes_back_loses_nothing() -> void:
	await _enter()
	var expected := _own.duplicate()
	for dig in 100:
		var heights: PackedFloat32Array = _map.shape.map_data
		heights[UNDER_THE_ROAD] -= 0.01
		expected[UNDER_THE_ROAD] -= 0.01
		_map.shape.map_data = heights
		_keeper.apply()
	_check_own(expected)


func test_new_heights_of_any_size_are_shaped_as_if_they_had_been_there_first() -> void:
	var other := func(x, z): return 0.03 * x - 0.02 * z + 1.0
	await _enter()
	for side in [129, 141, 65]:
		_map.shape.map_width = side
		_map.shape.map_depth = side
		_map.shape.map_data = Lands.heights(side, other)
		await _follow()
		var shaped := _physical()
		_check_own(Lands.heights(side, other))
		_map.shape = own(Lands.body(side, other)).get_child(0).shape
		await _follow()
		check(shaped == _physical() and shaped != _map.shape.map_data, "a side of %d" % side)
	check_eq(_keeper.get_warnings(), [])


func test_a_saved_scene_holds_the_users_ground_and_opens_shaped() -> void:
	for auto_update in [true, false]:
		await _enter()
		_keeper.auto_update = auto_update
		var stamped := _keeper.get_shaped_heights()
		var path := _saved("stamped")
		_level.free()
		var reopened := Splines.open(path)
		check(reopened.get_node("Body/Map").shape.map_data == _own)
		await _enter(reopened)
		check(_is(stamped))
		_level.free()


func test_two_instances_have_their_own_stamps_on_the_same_ground() -> void:
	await _enter()
	var stamped := _keeper.get_shaped_heights()
	var scene: PackedScene = load(_saved("twice_%s" % in_editor))
	_level.free()
	var levels := [scene.instantiate(), scene.instantiate()]
	levels[1].position.x = 256
	levels.map(add)
	await _follow()
	var maps := levels.map(func(level): return level.get_node("Body/Map"))
	check(maps[0].shape == maps[1].shape and maps[0].shape.map_data == _own)
	check(_physical(maps[0]) == stamped and _physical(maps[1]) == stamped)
	levels[1].get_node("Road").position.y = 3
	await _follow()
	check(_physical(maps[0]) == stamped and _physical(maps[1]) != stamped)


func test_forgetting_the_base_keeps_the_stamps_and_the_road_stays_live() -> void:
	await _enter()
	var stamped := _keeper.get_shaped_heights()
	_keeper.forget_base()
	_check_own(stamped)
	_road.position.z = 30
	await _follow()
	check(not _is(stamped))
	_road.free()
	await _follow()
	check(_is(stamped))


func test_the_shaped_heights_are_the_callers_own() -> void:
	await _enter()
	var heights := _keeper.get_shaped_heights()
	heights.fill(0)
	check(not _is(heights))
	_keeper.target = null
	expect_error("get_shaped_heights: the target is no")
	check_eq(_keeper.get_shaped_heights(), [])


func test_a_draped_road_does_not_creep_on_its_own_stamp() -> void:
	await _enter()
	_road.terrain_mode = MeshSpline.TERRAIN_NODE
	_road.terrain_node = _map
	_road.terrain_smoothing = 20
	await _follow()
	var first := [mesh_bytes(_road.mesh), _physical()]
	for turn in 4:
		_road.terrain_node = [_keeper, _map][turn % 2]
		_road.rebuild()
		_keeper.apply()
		await _follow()
	check(first == [mesh_bytes(_road.mesh), _physical()])
	check_eq(_road.get_warnings(), [])


func test_a_scaled_and_turned_map_is_shaped_and_drawn() -> void:
	var level := Lands.level()
	level.get_node("Body").transform = Transform3D(Basis(Vector3.UP, 0.6) * 1.5, Vector3(7, -2, 3))
	level.get_node("Keeper").material = StandardMaterial3D.new()
	await _enter(level)
	var depths := Lands.depths(_road, func(at): return Lands.height_of(_map, at))
	check(depths.x > 0 and depths.y < 0.2, str(depths))
	var drawn := _keeper.find_children("*", "MeshInstance3D", true, false)
	var meshes := drawn.map(func(each): return each.mesh).filter(func(mesh): return mesh != null)
	check_eq(check_mesh(meshes, false).triangles, 2 * 128 * 128)
	_keeper.material = null
	await _follow()
	check_eq(_keeper.find_children("*", "MeshInstance3D", true, false), [])


func test_a_target_that_cannot_be_shaped_says_why() -> void:
	await _enter()
	_map.rotation.x = 0.3
	await _follow()
	check_warning(_keeper, "tilted")
	_keeper.target = _road
	await _follow()
	check_warning(_keeper, "is no Terrain3D")
	check(_physical() == _own)


func test_a_handler_may_free_anything() -> void:
	await _enter()
	var shape: Shape3D = _map.shape
	_keeper.applied.connect(_level.queue_free, CONNECT_ONE_SHOT)
	_road.position.y = 4
	await _follow()
	check(not is_instance_valid(_level))
	check(shape.map_data == _own)
	await _enter()
	_map.shape.changed.connect(_road.free, CONNECT_ONE_SHOT)
	_keeper.forget_base()
	await _follow()
	check(not is_instance_valid(_road) and _is(_map.shape.map_data))


func test_a_refusal_stays_after_restored_ground_is_applied() -> void:
	await _enter()
	_keeper.restore()
	var ground := SplineGround.new()
	ground.slope_reach = 500.0
	_road.style = _road.style.duplicate()
	_road.style.layers = range(1000).map(func(_index): return ground)
	_keeper.restore()
	allow_error("too many cells")
	_keeper.apply()
	_keeper.material = StandardMaterial3D.new()
	await _follow()
	check_warning(_keeper, "too many cells")
	_check_own()


func test_a_pond_is_dug_inside_its_outline_and_has_a_bank() -> void:
	await _enter(Lands.level(func(_x, _z): return 0.0))
	_road.style = load("res://addons/splineworks/presets/styles/pond.tres")
	_road.points = [Vector3(-12, 0, -9), Vector3(12, 0, -9), Vector3(12, 0, 9), Vector3(-12, 0, 9)]
	_road.curve_type = MeshSpline.CURVE_LINEAR
	_road.closed = true
	await _follow()
	check_near(Lands.height_of(_map, Vector3.ZERO), -1.5, 0.01)
	check_near(Lands.height_of(_map, Vector3(12, 0, 0)), -0.05, 0.02)
	check_near(Lands.height_of(_map, Vector3(20, 0, 0)), 0.0)
	check_eq(_road.get_warnings(), [])

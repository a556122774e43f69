@tool
extends "res://tests/support/suite.gd"
## That a SplineTerrain follows its splines, and never loses the user's ground.

const Lands := preload("res://tests/support/lands.gd")
const Splines := preload("res://tests/support/splines.gd")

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


func _is(heights: PackedFloat32Array) -> bool:
	return _map.shape.map_data.to_byte_array() == heights.to_byte_array()


func _saved(file: String) -> String:
	for node in _level.find_children("*", "", true, false):
		if node in node.get_parent().get_children():
			node.owner = _level
	return Splines.save(_level, file)


func _refuses(cause: String) -> void:
	if not in_editor:
		expect_error(cause)
	var before: PackedFloat32Array = _map.shape.map_data
	_road.position.y += 3
	_keeper.apply()
	_keeper.restore()
	await _follow()
	check_warning(_keeper, cause)
	check(_is(before))


func test_moving_a_road_away_and_back_gives_the_same_bits() -> void:
	await _enter()
	var stamped: PackedFloat32Array = _map.shape.map_data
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
		check(not _is(_own))
		let_go.call()
		await _follow()
		check(_is(_own))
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


func test_sculpting_after_a_stamp_is_kept() -> void:
	await _enter()
	var sculpted: PackedFloat32Array = _map.shape.map_data
	var under_the_road := 74 * 129 + 44
	for index in [0, under_the_road]:
		sculpted[index] += 2
	_map.shape.map_data = sculpted
	await _follow()
	check_near(_map.shape.map_data[under_the_road], -0.05, 0.01)
	_keeper.restore()
	for index in [0, under_the_road]:
		check_near(_map.shape.map_data[index], _own[index] + 2)
	check_eq(_map.shape.map_data[under_the_road + 1], _own[under_the_road + 1])


func test_a_reopened_scene_still_has_its_base() -> void:
	await _enter()
	var stamped: PackedFloat32Array = _map.shape.map_data
	var path := _saved("stamped")
	_level.free()
	await _enter(Splines.open(path))
	check(_is(stamped))
	_road.free()
	await _follow()
	check(_is(_own))


func test_a_missing_or_damaged_base_writes_nothing() -> void:
	await _enter()
	var base: PackedByteArray = _keeper._base
	_keeper._base = PackedByteArray()
	await _refuses("the stored base is missing")
	var damaged := "no base".to_utf8_buffer().compress(FileAccess.COMPRESSION_GZIP)
	_keeper._base = damaged
	await _refuses("The stored base is damaged")
	check_eq(_keeper._base, damaged)
	_keeper._base = base
	_keeper.restore()
	check(_is(_own))


func test_another_size_writes_nothing_until_the_base_is_forgotten() -> void:
	await _enter()
	_map.shape.map_depth = 140
	await _refuses("size has changed")
	var resized: PackedFloat32Array = _map.shape.map_data
	_keeper.forget_base()
	_keeper.apply()
	check(not _is(resized))
	_keeper.restore()
	check(_is(resized))
	check_eq(_keeper.get_warnings(), [])


func test_a_draped_road_does_not_creep_on_its_own_stamp() -> void:
	await _enter()
	_road.terrain_mode = MeshSpline.TERRAIN_NODE
	_road.terrain_node = _map
	_road.terrain_smoothing = 20
	await _follow()
	var first := [mesh_bytes(_road.mesh), _map.shape.map_data]
	for turn in 4:
		_road.terrain_node = [_keeper, _map][turn % 2]
		_road.rebuild()
		_keeper.apply()
		await _follow()
	check(first == [mesh_bytes(_road.mesh), _map.shape.map_data])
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
	check(_is(_own))


func test_a_handler_may_free_anything() -> void:
	await _enter()
	var shape: Shape3D = _map.shape
	shape.changed.connect(_level.free, CONNECT_ONE_SHOT)
	_road.position.y = 4
	await _follow()
	check(not is_instance_valid(_level))
	check(shape.map_data == _own)

@tool
extends "res://tests/support/suite.gd"
## Scenes of 0.2.0 hold stamped heights and a base that undoes them. Each of these was made on the
## same slope.

const Splines := preload("res://tests/support/splines.gd")
const FOLDER := "res://tests/promises/saved/0.2.0/"

var _slope := PackedFloat32Array(range(33 * 33).map(func(index): return index % 33 / 4.0 - 4))


func _open(file: String) -> Node:
	var scene := ResourceLoader.load(FOLDER + file, "", ResourceLoader.CACHE_MODE_IGNORE_DEEP)
	return own(scene.instantiate())


func _heights(level: Node) -> PackedByteArray:
	return level.get_node("Body/Map").shape.map_data.to_byte_array()


func test_each_opens_with_the_users_own_ground_and_its_stamps_on_top() -> void:
	for file in ["ground.tscn", "ground_in_file.tscn", "ground_inherited.tscn"]:
		var level := _open(file)
		check(_heights(level) != _slope.to_byte_array(), file)
		add(level)
		check(_heights(level) == _slope.to_byte_array(), file)
		await frames(3)
		var terrain: SplineTerrain = level.get_node("Keeper")
		check(terrain.get_shaped_heights() != _slope, file)
		check_eq(
			[terrain.get_warnings(), level.get_node("Body/Map").shape.get_meta_list()],
			[PackedStringArray(), []]
		)
		level.free()


func test_the_ground_is_given_back_only_once() -> void:
	var scene := ResourceLoader.load(FOLDER + "ground.tscn", "", ResourceLoader.CACHE_MODE_IGNORE)
	var first := add(scene.instantiate())
	var dug := _slope.duplicate()
	dug.fill(-1.0)
	first.get_node("Body/Map").shape.map_data = dug
	var second := add(scene.instantiate())
	await frames(3)
	check(_heights(second) == dug.to_byte_array())
	var path := Splines.save(first, "migrated")
	check("_base" not in FileAccess.get_file_as_string(path))
	check(_heights(add(Splines.open(path))) == dug.to_byte_array())


func test_where_the_base_is_lost_it_says_so_and_writes_nothing() -> void:
	var losses := {
		"is from another save": func(map): map.shape.set_meta("_splineworks_seal", 1),
		"size has changed": func(map): map.shape.map_depth = 40,
		"is missing": _replace_terrain.bind(PackedByteArray()),
		"is damaged":
		_replace_terrain.bind("no base".to_utf8_buffer().compress(FileAccess.COMPRESSION_GZIP)),
	}
	for cause: String in losses:
		var level := _open("ground.tscn")
		losses[cause].call(level.get_node("Body/Map"))
		var terrain: SplineTerrain = level.get_node("Keeper")
		var as_saved := [_heights(level), terrain._base]
		expect_error(cause)
		add(level)
		await frames(3)
		terrain.apply()
		terrain.restore()
		check_warning(terrain, cause)
		check(as_saved == [_heights(level), terrain._base], cause)
		terrain.forget_base()
		await frames(3)
		check_eq(
			[terrain.get_warnings(), _heights(level) == as_saved[0]], [PackedStringArray(), true]
		)
		level.free()


func _replace_terrain(map: Node, base: PackedByteArray) -> void:
	var level := map.owner
	level.get_node("Keeper").free()
	var terrain := SplineTerrain.new()
	terrain.name = "Keeper"
	terrain.target = map
	terrain._base = base
	level.add_child(terrain)

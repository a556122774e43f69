@tool
extends "res://tests/terrains/terrain_suite.gd"

enum Channel { HEIGHT = 0, SPLAT = 2, TINT = 3, GRASS = 4 }

const ADDON := "res://addons/zylann.hterrain/"

var _data: Resource


func make() -> void:
	_data = load(ADDON + "hterrain_data.gd").new()
	_data.resize(129)
	_data._edit_add_map(Channel.GRASS)
	_data.get_image(Channel.GRASS).fill(Color.WHITE)
	var bytes := Lands.heights(129).to_byte_array()
	_data.get_image(Channel.HEIGHT).set_data(129, 129, false, Image.FORMAT_RF, bytes)
	_data.notify_full_change()
	terrain = load(ADDON + "hterrain.gd").new()
	terrain.position = Vector3(-64, 0, -64)
	terrain.set_data(_data)
	add(Camera3D.new())
	add(terrain)
	await frames(2)


func height_at(at: Vector3) -> float:
	return _data.get_interpolated_height_at(at - terrain.position)


func contents() -> Array:
	return Channel.values().map(func(channel): return _data.get_image(channel).get_data())


func surface_at(at: Vector3) -> Dictionary:
	var weights := _pixel(Channel.SPLAT, at)
	return {
		texture = Vector4(weights.r, weights.g, weights.b, weights.a).max_axis_index(),
		is_hole = _pixel(Channel.TINT, at).a < 0.5,
		has_foliage = _pixel(Channel.GRASS, at).r > 0,
	}


func set_height(at: Vector3, height: float) -> void:
	_data.get_image(Channel.HEIGHT).set_pixelv(_cell(at), Color(height, 0, 0))
	_data.notify_region_change(Rect2i(_cell(at), Vector2i.ONE), Channel.HEIGHT)


func _cell(at: Vector3) -> Vector2i:
	return Vector2i(int(at.x) + 64, int(at.z) + 64)


func _pixel(channel: Channel, at: Vector3) -> Color:
	return _data.get_image(channel).get_pixelv(_cell(at))


func test_nothing_is_stamped_again_when_a_level_moves_as_a_whole() -> void:
	await make()
	var level: Node3D = add(Node3D.new())
	var road := Lands.road()
	var keeper := await _shape(road)
	terrain.reparent(level)
	road.reparent(level)
	await edits_pause()
	var stamped := contents()
	var stamps := []
	keeper.applied.connect(func(): stamps.append(level.transform))
	for angle in [0.0, 0.3, 1.1, -2.6]:
		level.position = Vector3(1234.567, 8.9, -321.01)
		level.rotation.y = angle
		await edits_pause()
	check_eq(stamps, [])
	check(contents() == stamped)

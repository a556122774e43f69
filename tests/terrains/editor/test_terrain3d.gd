@tool
extends "editor_suite.gd"

const REGIONS: Array[Vector2i] = [
	Vector2i(-1, -1), Vector2i(-1, 0), Vector2i(0, -1), Vector2i(0, 0)
]


func addon() -> String:
	return "terrain_3d"


func make() -> Node3D:
	# Terrain3D is built for Godot 4.4.
	allow_error("instance_reset_physics_interpolation() is deprecated")
	var made: Node3D = add(ClassDB.instantiate("Terrain3D"))
	await frames(2)
	made.region_size = 64
	var bytes := Lands.heights(128, slope).to_byte_array()
	var heights := Image.create_from_data(128, 128, false, Image.FORMAT_RF, bytes)
	made.data.import_images([heights, null, null], Vector3(-64, 0, -64), 0.0, 1.0)
	made.data.save_directory(folder + "/data")
	made.free()
	made = ClassDB.instantiate("Terrain3D")
	made.data_directory = folder + "/data"
	return made


func contents() -> Array:
	return _contents_of(REGIONS.map(terrain.data.get_region))


func saved_contents() -> Array:
	var read := func(location):
		var file: String = ClassDB.class_call_static(
			"Terrain3DUtil", "location_to_filename", location
		)
		return ResourceLoader.load(folder + "/data/" + file, "", ResourceLoader.CACHE_MODE_IGNORE)
	return _contents_of(REGIONS.map(read))


func choose_brush() -> void:
	for button in get_tree().root.find_children("*", "Button", true, false):
		if button.tooltip_text.begins_with("Raise") and button.is_visible_in_tree():
			button.button_pressed = true
			button.pressed.emit()


func _contents_of(regions: Array) -> Array:
	var heights := PackedByteArray()
	var paint := PackedByteArray()
	for region in regions:
		heights.append_array(region.get_height_map().get_data())
		paint.append_array(region.get_control_map().get_data())
	return [heights, paint]

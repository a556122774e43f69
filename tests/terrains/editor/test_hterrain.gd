@tool
extends "editor_suite.gd"

enum Channel { HEIGHT = 0, SPLAT = 2 }

const ADDON := "res://addons/zylann.hterrain/"


func addon() -> String:
	return "zylann.hterrain"


func make() -> Node3D:
	var data: Resource = load(ADDON + "hterrain_data.gd").new()
	data.resize(129)
	var bytes := Lands.heights(129, slope).to_byte_array()
	data.get_image(Channel.HEIGHT).set_data(129, 129, false, Image.FORMAT_RF, bytes)
	data.notify_full_change()
	data.save_data(folder + "/data")
	await import_images()
	var made: Node3D = load(ADDON + "hterrain.gd").new()
	made.position = Vector3(-64, 0, -64)
	made.set_data(load(folder + "/data/data.hterrain"))
	return made


func contents() -> Array:
	return Channel.values().map(func(each): return terrain.get_data().get_image(each).get_data())


func saved_contents() -> Array:
	var heights := ResourceLoader.load(
		folder + "/data/height.res", "", ResourceLoader.CACHE_MODE_IGNORE
	)
	var paint := Image.new()
	paint.load_png_from_buffer(FileAccess.get_file_as_bytes(folder + "/data/splat.png"))
	return [heights.get_data(), paint.get_data()]

@tool
extends "res://tests/terrains/terrain_suite.gd"

var _data: Object


func make() -> void:
	# Terrain3D is built for Godot 4.4.
	allow_error("instance_reset_physics_interpolation() is deprecated")
	terrain = ClassDB.instantiate("Terrain3D")
	# Otherwise it loads its assets again by their path, and these have none.
	terrain.free_editor_textures = false
	terrain.assets = ClassDB.instantiate("Terrain3DAssets")
	add(Camera3D.new())
	add(terrain)
	await frames(2)
	_data = terrain.data
	var bytes := Lands.heights(512).to_byte_array()
	var heights := Image.create_from_data(512, 512, false, Image.FORMAT_RF, bytes)
	_data.import_images([heights, null, null], Vector3(-256, 0, -256), 0.0, 1.0)
	var trees: Array[Transform3D] = []
	for z in [10, 17, 60]:
		trees.append(Transform3D(Basis(), Vector3(-20, Lands.hills(-20, z), z)))
	terrain.instancer.add_transforms(0, trees)


## Its get_height is wrong within 1 cm of a vertex.
func height_at(at: Vector3) -> float:
	var cell := at.floor()
	if at == cell:
		return _data.get_pixel(0, cell + Vector3(0.5, 0, 0.5)).r
	return _data.get_height(cell + (at - cell).clampf(0.011, 0.989))


func contents() -> Array:
	var all := []
	for region in _data.get_regions_active():
		all.append([region.get_height_map().get_data(), region.get_control_map().get_data()])
	var trees := _trees()
	trees.sort()
	return [all, trees]


func surface_at(at: Vector3) -> Dictionary:
	var middle := at + Vector3(0.5, 0, 0.5)
	return {
		texture = _data.get_control_base_id(middle),
		is_hole = _data.get_control_hole(middle),
		has_foliage = _trees().any(func(tree): return (tree - at).slide(Vector3.UP).length() < 1),
	}


func set_height(at: Vector3, height: float) -> void:
	_data.set_height(at + Vector3(0.5, 0, 0.5), height)
	_data.update_maps()


func _trees() -> Array:
	var trees := []
	for region in _data.get_regions_active():
		var corner := Vector3(region.location.x, 0, region.location.y) * 256
		for batch in region.instances.get(0, {}).values():
			for tree in batch[0]:
				trees.append(corner + tree.origin)
	return trees

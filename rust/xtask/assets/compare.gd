extends SceneTree
## Records the meshes of demo scenes, or compares them with those recorded on another platform.
## Arguments: "record" or "compare", and the scenes.

const Fills := preload("fills.gd")

const RECORD := "res://meshes.bin"
## Long enough for draping, and for scripts to make their splines.
const FRAMES := 20
const MAX_GAP_METRES := 0.001


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var is_recording := arguments[0] == "record"
	var file := FileAccess.open(RECORD, FileAccess.WRITE if is_recording else FileAccess.READ)
	for scene in arguments.slice(1):
		change_scene_to_file(scene)
		await scene_changed
		await Fills.finish(self)
		for frame in FRAMES:
			await physics_frame
		if is_recording:
			file.store_var(_surfaces())
		else:
			_compare(scene.get_file().get_basename(), _surfaces(), file.get_var())
	quit()


func _surfaces() -> Array[Array]:
	var surfaces: Array[Array] = []
	for node in current_scene.find_children("*", "MeshInstance3D", true, false):
		if node.has_method("get_chunk_meshes"):
			for mesh: Mesh in node.call("get_chunk_meshes"):
				for surface in mesh.get_surface_count():
					surfaces.append(mesh.surface_get_arrays(surface))
	return surfaces


func _compare(scene: String, own: Array, recorded: Array) -> void:
	if own.is_empty() or own.size() != recorded.size():
		push_error("%s has %d surfaces, against %d." % [scene, own.size(), recorded.size()])
		return
	var identical := 0
	var widest := 0.0
	for index in own.size():
		if own[index] == recorded[index]:
			identical += 1
		else:
			var corners: PackedVector3Array = own[index][Mesh.ARRAY_VERTEX]
			widest = maxf(widest, _widest_gap(corners, recorded[index][Mesh.ARRAY_VERTEX]))
	var figures := [scene, identical, own.size(), 1000.0 * widest]
	print("%s: %d of %d surfaces are identical; vertices differ by at most %.4f mm" % figures)
	if widest > MAX_GAP_METRES:
		push_error("The meshes of %s differ." % scene)


func _widest_gap(own: PackedVector3Array, recorded: PackedVector3Array) -> float:
	if own.size() != recorded.size():
		return INF
	var widest := 0.0
	for index in own.size():
		widest = maxf(widest, own[index].distance_to(recorded[index]))
	return widest

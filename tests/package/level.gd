extends Node3D
## The root of the exported scene. Run as a game, it saves its geometry in the file that the
## command line names.


func _ready() -> void:
	await $Fill.generated
	await get_tree().create_timer(0.2).timeout
	save_geometry(self, OS.get_cmdline_user_args()[0])
	get_tree().quit()


## Its own, and those of its fill.
static func splines_of(level: Node) -> Array:
	var own := level.get_children().filter(func(child): return child is MeshInstance3D)
	return own + level.get_node("Fill").get_pipes()


## Every byte that the level's splines hand to the renderer, and where they place things.
static func save_geometry(level: Node, path: String) -> void:
	var file := FileAccess.open(path, FileAccess.WRITE)
	for spline in splines_of(level):
		for mesh: ArrayMesh in spline.get_chunk_meshes():
			for surface: Dictionary in mesh.get("_surfaces"):
				for key: String in ["vertex_data", "attribute_data", "index_data"]:
					file.store_buffer(surface[key])
		for placement: Dictionary in spline.get_placements():
			file.store_var(placement.transform)

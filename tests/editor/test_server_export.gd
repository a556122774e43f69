@tool
extends "res://tests/support/suite.gd"
## A dedicated server, exported with Strip Visuals, has the client's collision.

const PRESET := """[preset.0]
name="Server"
platform="Linux"
runnable=false
dedicated_server=true
export_filter="customized"
customized_files={"res://": "strip"}
include_filter=""
exclude_filter=""
[preset.0.options]
binary_format/architecture="x86_64"
"""
## Each spline takes its model in another way.
const MAKER := """extends SceneTree
func saved(resource, path):
	ResourceSaver.save(resource, path)
	return load(path)
func box():
	var mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, BoxMesh.new().get_mesh_arrays())
	return mesh
func packed(root):
	root.name = "Root"
	for node in root.get_children():
		node.owner = root
	var scene = PackedScene.new()
	scene.pack(root)
	root.free()
	return scene
func shown(mesh):
	var instance = MeshInstance3D.new()
	instance.mesh = mesh
	return instance
func tiled(model):
	var style = SplineStyle.new()
	style.layers = [SplineTiles.new()]
	style.layers[0].templates = [model]
	return style
func _initialize():
	var level = Node3D.new()
	var file_mesh = saved(box(), "res://a_mesh.res")
	var nested = saved(packed(shown(saved(box(), "res://z_mesh.res"))), "res://z.scn")
	var styles = [
		load("res://addons/splineworks/presets/styles/fence.tres"),
		tiled(box()),
		tiled(BoxMesh.new()),
		tiled(file_mesh),
		tiled(load("res://imported.obj")),
		tiled(saved(packed(shown(box())), "res://model.tscn")),
		saved(tiled(nested), "res://style.tres"),
	]
	for style in styles:
		var spline = MeshSpline.new()
		spline.style = style
		level.add_child(spline, true)
	var pipe = PipeSpline.new()
	pipe.connector = box()
	level.add_child(pipe, true)
	for spline in level.get_children():
		spline.points = [Vector3.ZERO, Vector3(0, 0, -6), Vector3(4, 0, -12)]
		spline.collision_enabled = true
	level.add_child(shown(saved(box(), "res://scenery.res")), true)
	saved(packed(level), "res://level.tscn")
	quit()
"""
const COUNTER := """extends SceneTree
func _initialize():
	var level = load("res://level.tscn").instantiate()
	root.add_child(level)
	await process_frame
	var triangles = []
	for body in level.find_children("*", "StaticBody3D", true, false):
		for holder in body.get_shape_owners():
			triangles.append(body.shape_owner_get_shape(holder, 0).get_faces().size() / 3)
	print(triangles, " and ", level.get_child(-1).mesh.get_class())
	quit()
"""
const OBJ := "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"

var _project := ProjectSettings.globalize_path("res://").path_join("../server").simplify_path()


func test_models_are_kept_and_scenery_is_stripped() -> void:
	_copy("res://addons/splineworks", _project + "/addons/splineworks")
	DirAccess.make_dir_absolute(_project + "/.godot")
	var files := {
		"project.godot": "config_version=5",
		".godot/extension_list.cfg": "res://addons/splineworks/splineworks.gdextension",
		"export_presets.cfg": PRESET,
		"make.gd": MAKER,
		"count.gd": COUNTER,
		"imported.obj": OBJ,
	}
	for file: String in files:
		FileAccess.open(_project.path_join(file), FileAccess.WRITE).store_string(files[file])
	_run(["--import"])
	_run(["-s", "make.gd"])
	var on_client := _run(["-s", "count.gd"])
	check(on_client.count(",") >= 7 and " 0," not in on_client, on_client)
	_run(["--export-pack", "Server", _project + "/server.pck"])
	var on_server := _run(["--main-pack", "server.pck", "-s", "count.gd"])
	check_eq(on_server, on_client.replace("ArrayMesh", "PlaceholderMesh"))


## Returns the last line that it prints.
func _run(arguments: Array) -> String:
	var output := []
	var common := ["--headless", "--no-header", "--path", _project]
	check_eq(OS.execute(OS.get_executable_path(), common + arguments, output, true), 0)
	var text: String = "".join(output).strip_edges()
	check("ERROR" not in text and "WARNING" not in text, text)
	return text.get_slice("\n", text.get_slice_count("\n") - 1)


func _copy(from: String, to: String) -> void:
	DirAccess.make_dir_recursive_absolute(to)
	for file in DirAccess.get_files_at(from):
		DirAccess.copy_absolute(from.path_join(file), to.path_join(file))
	for folder in DirAccess.get_directories_at(from):
		_copy(from.path_join(folder), to.path_join(folder))

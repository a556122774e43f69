@tool
extends "res://tests/editor/inspector_suite.gd"
## Stages the manual's pictures of the inspector and the help, for `cargo xtask pictures`.

const Maps := preload("res://tests/support/maps.gd")
const Studio := preload("studio.gd")
const BEND := [Vector3(-9, 0.1, 5), Vector3(0, 0.1, 2), Vector3(3, 0.1, -6), Vector3(-1, 0.1, -16)]


func test_baking() -> void:
	var manager := SplineManager.new()
	manager.name = "Splines"
	manager.add_child(Studio.styled("road", BEND))
	manager.add_child(Studio.styled("guard_rail", BEND))
	manager.get_child(1).width = 5.0
	var arch := [Vector3(-1, 0, -3), Vector3(-1, 3, -3), Vector3(6.5, 3, -3), Vector3(6.5, 0, -3)]
	manager.add_child(Studio.pipe(arch))
	manager.get_child(2).radius = 0.2
	manager.get_child(2).corner_radius = 0.7
	scene = await Studio.open([manager, Studio.yard()])
	for spline in scene.get_child(0).get_children():
		spline.set_display_folded(true)
	await press(scene.get_child(0), "Bake All")
	check_eq(scene.find_children("*Baked").size(), 3)
	await _shoot(scene.get_child(0), Vector3(2, 6.5, 8.5), Vector3(1, 0, -1.5))


func test_editor_convert() -> void:
	var path := Path3D.new()
	path.name = "Path"
	path.curve = Curve3D.new()
	path.curve.add_point(Vector3(-3, 0, 2), Vector3.ZERO, Vector3(7, 0, 0))
	path.curve.add_point(Vector3(3, 0, -5), Vector3(-7, 0, 0))
	var wall := CSGPolygon3D.new()
	wall.name = "Wall"
	wall.polygon = [Vector2(-0.3, 0), Vector2(-0.1, 0.9), Vector2(0.1, 0.9), Vector2(0.3, 0)]
	wall.material = Studio.paint(Color("b0703c"))
	wall.mode = CSGPolygon3D.MODE_PATH
	wall.path_interval = 0.25
	wall.path_node = ^"../Path"
	scene = await Studio.open([path, wall, Studio.yard()])
	await _shoot(scene.get_node("Wall"), Vector3(1, 3.6, 4.8), Vector3(0, 0, -0.5))


func test_profile_editor() -> void:
	var sweep := SplineSweep.new()
	sweep.profile = load(PRESETS + "profiles/rail.tres").duplicate()
	sweep.material = Studio.paint(Color("8793a3"))
	var rail := Splines.styled([sweep], [Vector3.ZERO, Vector3(0, 0, -0.8), Vector3(0.8, 0, -2.5)])
	rail.name = "Rail"
	rail.tolerance = 0.001
	scene = await Studio.open([rail, Studio.yard()])
	var profile: SplineProfile = scene.get_child(0).style.layers[0].profile
	await _shoot(profile, Vector3(0.16, 0.24, 0.22), Vector3(0.04, 0.1, -0.1))


func test_editor_import() -> void:
	var town := SplineImporter.load_file(Maps.grid(5))
	town.name = "Town"
	town.position.y = 0.1
	scene = await Studio.open([town, Studio.yard()])
	var dialogs := get_tree().root.find_children("*", "ConfirmationDialog", true, false)
	var dialog: Window = dialogs.filter(func(each): return each.title == "Import a Map")[0]
	dialog.path.text = "res://town.osm"
	dialog.open()
	dialog.position = Vector2i(300, 400)
	await _shoot(scene, Vector3(-60, 55, 125), Vector3(0, 0, 45))
	dialog.hide()


func test_editor_help() -> void:
	await Studio.open([])
	EditorInterface.distraction_free_mode = true
	EditorInterface.get_script_editor().goto_help("class_method:PipeSpline:bake")
	EditorInterface.set_main_screen_editor("Script")
	check_eq(await Studio.shoot(), OK)


func test_editor_warning() -> void:
	var pipe := Studio.pipe(
		[Vector3(-2, 0.3, 0), Vector3(0, 0.3, 0), Vector3(0, 0.8, 0), Vector3(2, 0.8, 0)]
	)
	pipe.corner_radius = 0.6
	scene = await Studio.open([pipe, Studio.yard()])
	await _shoot(scene.get_child(0), Vector3(0.5, 1.4, 2.6), Vector3(0, 0.5, 0))


func _shoot(subject: Object, eye: Vector3, target: Vector3) -> void:
	await inspect(subject)
	await Studio.settle()
	Studio.look(eye, target)
	check_eq(await Studio.shoot(), OK)

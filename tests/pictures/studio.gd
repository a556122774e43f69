@tool
extends RefCounted
## What the pictures of the editor share: its window, a yard to stand things in, and the shutter.

const Splines := preload("res://tests/support/splines.gd")
const PRESETS := "res://addons/splineworks/presets/"
## Where rust/xtask/src/pictures.rs looks. It is hidden, so the editor does not import it.
const PICTURE := "res://.picture.png"
const SCENERY := ["Yard", "Wall", "Crate"]
const WINDOW := Vector2i(1440, 810)


## Sizes the window, and clears it of what no picture is about.
static func arrange() -> void:
	var base := EditorInterface.get_base_control()
	base.get_window().mode = Window.MODE_WINDOWED
	base.get_window().size = WINDOW
	ProjectSettings.set_setting("rendering/anti_aliasing/quality/msaa_3d", Viewport.MSAA_4X)
	var files: Node = EditorInterface.get_file_system_dock()
	while files is not TabContainer:
		files = files.get_parent()
	files.hide()
	EditorInterface.set_main_screen_editor("3D")
	for menu: PopupMenu in base.find_children("*", "PopupMenu", true, false):
		for index in menu.item_count:
			if menu.get_item_text(index) in ["View Grid", "View Origin", "View Transform Gizmo"]:
				if menu.is_item_checked(index):
					menu.id_pressed.emit(menu.get_item_id(index))


## A floor with its own light, to put beside a picture's subject.
static func yard() -> Node3D:
	var ground := block("Yard", Vector3(400, 1, 400), Vector3(0, -0.5, 0), Color("454c55"))
	var sun := DirectionalLight3D.new()
	sun.name = "Sun"
	sun.position.y = 100
	sun.rotation_degrees = Vector3(-50, -35, 0)
	sun.light_energy = 0.6
	sun.shadow_enabled = true
	sun.directional_shadow_max_distance = 50
	ground.add_child(sun)
	ground.add_child(_sky())
	return ground


static func block(node_name: String, size: Vector3, position: Vector3, colour: Color) -> Node3D:
	var body := Splines.block(size, position)
	body.name = node_name
	body.get_child(0).name = "Shape"
	# Its outline would cross the picture.
	body.get_child(0).hide()
	body.add_child(Splines.instance_of(Splines.box(size)), true)
	body.get_child(1).material_override = paint(colour)
	return body


static func paint(colour: Color) -> Material:
	var material := StandardMaterial3D.new()
	material.albedo_color = colour
	return material


static func pipe(positions: Array) -> PipeSpline:
	var spline := _with_points(PipeSpline.new(), "Pipe", positions)
	spline.kit = load(PRESETS + "kits/copper_plumbing.tres")
	return spline


static func styled(style: String, positions: Array) -> MeshSpline:
	var spline := _with_points(MeshSpline.new(), style.to_pascal_case(), positions)
	spline.style = load(PRESETS + "styles/%s.tres" % style)
	return spline


## Saves the scene under a name that is fit to be seen, and opens it.
static func open(nodes: Array) -> Node3D:
	var scene := Node3D.new()
	for node: Node in nodes:
		scene.add_child(node)
	ResourceSaver.save(Splines.packed(scene), "res://level.tscn")
	EditorInterface.open_scene_from_path("res://level.tscn")
	await settle()
	for item in _scene_dock().get_root().get_children():
		item.collapsed = item.get_text(0) in SCENERY
	arrange()
	await settle()
	return EditorInterface.get_edited_scene_root()


static func look(from: Vector3, at: Vector3) -> void:
	EditorInterface.get_editor_viewport_3d().get_camera_3d().look_at_from_position(from, at)


static func settle() -> void:
	for frame in 10:
		await Engine.get_main_loop().process_frame


static func shoot() -> Error:
	await settle()
	RenderingServer.force_draw()
	return EditorInterface.get_base_control().get_window().get_texture().get_image().save_png(
		PICTURE
	)


static func _scene_dock() -> Tree:
	var dock := (
		EditorInterface.get_base_control().find_children("*", "SceneTreeDock", true, false)[0]
	)
	var editors := dock.find_children("*", "SceneTreeEditor", true, false)
	var shown: Control = editors.filter(func(editor): return editor.is_visible_in_tree())[0]
	return shown.find_children("*", "Tree", false, false)[0]


static func _sky() -> WorldEnvironment:
	var sky := WorldEnvironment.new()
	sky.name = "Sky"
	sky.environment = Environment.new()
	sky.environment.background_mode = Environment.BG_SKY
	sky.environment.sky = Sky.new()
	sky.environment.sky.sky_material = ProceduralSkyMaterial.new()
	sky.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	sky.environment.ambient_light_color = Color(0.55, 0.58, 0.62)
	return sky


static func _with_points(spline: Node3D, node_name: String, positions: Array) -> Node3D:
	spline.name = node_name
	for position: Vector3 in positions:
		var point := SplinePoint.new()
		point.name = "Point%d" % (spline.get_child_count() + 1)
		point.position = position
		spline.add_child(point)
	return spline

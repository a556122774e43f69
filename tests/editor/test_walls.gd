@tool
extends "res://tests/support/viewport_suite.gd"
## From models in the FileSystem dock to a wall with its own corners and a pattern.

const StylePanel := preload("res://addons/splineworks/editor/style/panel.gd")
const LayerReversal := preload("res://addons/splineworks/editor/style/layer_reversal.gd")
const CORNERS := [Vector3(-3, 0, 2), Vector3(3, 0, 2), Vector3(3, 0, -3)]


## The data of a drag of a wall, a pillar and a corner, as imported glTF files.
func _dragged_models() -> Dictionary:
	var folder := "res://walls_%d/" % Time.get_ticks_usec()
	DirAccess.make_dir_absolute(folder)
	var models := {
		a_wall = Splines.instance_of(Splines.box(Vector3(1.5, 1, 0.2))),
		b_pillar = Splines.instance_of(Splines.box(Vector3(0.4, 1.2, 0.3))),
		c_bend = Splines.corner_piece().instantiate(),
	}
	var paths := PackedStringArray()
	for title: String in models:
		var state := GLTFState.new()
		models[title].name = title
		GLTFDocument.new().append_from_scene(models[title], state)
		paths.append(folder + title + ".gltf")
		GLTFDocument.new().write_to_filesystem(state, paths[-1])
		models[title].free()
	var files := EditorInterface.get_resource_filesystem()
	allow_error("progress dialog")
	files.scan()
	while files.is_scanning() or not Array(paths).all(ResourceLoader.exists):
		await frames()
	await frames(3)
	return {type = "files", files = paths}


func _inspected(is_wanted: Callable) -> Control:
	return (
		EditorInterface
		. get_inspector()
		. find_children("*", "Control", true, false)
		. filter(is_wanted)[0]
	)


## With the engine's own dragging, which decides what a control takes.
func _drop_on(target: Control, data: Dictionary) -> void:
	EditorInterface.get_inspector().ensure_control_visible(target)
	await frames(3)
	EditorInterface.get_file_system_dock().force_drag(data, null)
	for event: InputEventMouse in [InputEventMouseMotion.new(), InputEventMouseButton.new()]:
		event.position = target.get_global_rect().get_center()
		event.set("button_index", MOUSE_BUTTON_LEFT)
		target.get_viewport().push_input(event)
		await frames(2)


func _check_wall(wall: MeshSpline) -> void:
	var picks := wall.get_placements().map(func(placement): return placement.template)
	check_eq([picks.slice(0, 4), picks.count(-4), wall.get_warnings().size()], [[0, 1, 0, 1], 1, 0])
	check_near(wall.get_aabb().size, Vector3(6.15, 1.2, 5.15), 0.01)


func test_models_dropped_on_the_palette_are_drawn_as_a_wall() -> void:
	await open([])
	var data := await _dragged_models()
	pixel(Vector3.ZERO)
	plugin().toolbar.palette.drop(Vector2.ZERO, data)
	await frames(3)
	for corner in CORNERS:
		await click(corner)
	await frames(3)
	_check_wall(root.get_child(0))


func test_models_dropped_on_a_spline_make_a_layer_in_one_undo_step() -> void:
	var wall: MeshSpline = await open([Splines.with_children(MeshSpline.new(), CORNERS)])
	var data := await _dragged_models()
	EditorInterface.inspect_object(wall)
	await frames(2)
	var panel: StylePanel = _inspected(func(each): return each is StylePanel)
	await _drop_on(panel.add_button, data)
	_check_wall(wall)
	panel = _inspected(func(each): return each is StylePanel)
	await _drop_on(panel.list, {type = "files", files = data.files.slice(0, 1)})
	check_eq(wall.style.layers.size(), 2)
	await undo()
	await undo()
	check_eq([wall.style, wall.curve_type], [null, MeshSpline.CURVE_CATMULL_ROM])


func test_a_model_dropped_on_templates_is_added_with_its_axis() -> void:
	var wall: MeshSpline = await open([Splines.styled([Splines.tiles([])], CORNERS)])
	var data := await _dragged_models()
	var tiles: SplineTiles = wall.style.layers[0]
	EditorInterface.inspect_object(tiles)
	await frames(2)
	var is_templates := func(each):
		return each is EditorProperty and each.get_edited_property() == &"templates"
	var button: Button = _inspected(is_templates).find_children("*", "Button", true, false)[0]
	await _drop_on(button, {type = "files", files = data.files.slice(0, 1)})
	if check_eq(tiles.templates.size(), 1):
		check_eq(tiles.templates[0].forward_axis, SplineTemplate.AXIS_PLUS_X)


func test_a_shaped_sweep_keeps_its_shape_when_its_spline_is_reversed() -> void:
	var sweep := Splines.sweep([Vector2.ZERO, Vector2(1, 0), Vector2(0, 2)])
	sweep.end_profile = Splines.sweep([Vector2.ZERO, Vector2(2, 0), Vector2(0, 1)]).profile
	for property in ["scale_x", "twist"]:
		sweep.set(property, Curve.new())
		sweep.get(property).add_point(Vector2(0, 0.5), 0, 0.3)
		sweep.get(property).add_point(Vector2(0.8, 0.7))
	var forward: MeshSpline = add(Splines.styled([sweep], [CORNERS[0], CORNERS[1]]))
	var backward: MeshSpline = add(Splines.styled([], [CORNERS[1], CORNERS[0]]))
	backward.style = LayerReversal.reversed(forward.style, 0)
	await frames(2)
	check_near(backward.get_aabb().position, forward.get_aabb().position, 0.01)
	check_near(backward.get_aabb().end, forward.get_aabb().end, 0.01)


func test_a_pond_is_drawn_from_the_palette() -> void:
	await open([])
	allow_error("Pond")
	pixel(Vector3.ZERO)
	plugin().toolbar.palette.picked.emit("res://addons/splineworks/presets/styles/pond.tres")
	await frames(3)
	for corner in CORNERS + [Vector3(-3, 0, -3)]:
		await click(corner)
	await frames(3)
	var pond: MeshSpline = root.get_child(0)
	check_eq([pond.closed, pond.get_child_count(), pond.get_warnings().size()], [true, 4, 0])
	check(check_mesh(pond.mesh, false).area > 30)

@tool
extends "res://tests/editor/inspector_suite.gd"
## No edit of a scene reaches the addon's own files.

const Looks := preload(EDITOR + "style/looks.gd")
const KIT := PRESETS + "kits/industrial_steel.tres"
const CONCRETE := PRESETS + "materials/concrete.tres"

var _checksums := _presets()


func _presets() -> Dictionary:
	var checksums := {}
	for kind in ["kits", "materials", "profiles", "styles"]:
		checksums.merge(listing(PRESETS + kind))
	return checksums


func _changed_presets() -> Array:
	var now := _presets()
	return now.keys().filter(func(file): return now[file] != _checksums[file])


## As the inspector does it, with its hooks.
func _edit(object: Object, property: StringName, value: Variant) -> void:
	await inspect(object)
	for editor in EditorInterface.get_inspector().find_children("*", "EditorProperty", true, false):
		if editor.get_edited_property() == property and editor.get_edited_object() == object:
			editor.emit_changed(property, value)
			break
	await frames(2)


func test_a_pipe_from_the_palette_has_its_own_kit() -> void:
	await open_scene()
	var pipes := [place(Looks.spline(KIT), "First"), place(Looks.spline(KIT), "Second")]
	pipes[0].kit.material.albedo_color = Color.RED
	pipes[0].kit.fitting_material = null
	await save_scene()
	check_eq(_changed_presets(), [])
	var saved := own(from_disk())
	check_eq(saved.get_node("First").kit.material.albedo_color, Color.RED)
	check_eq(saved.get_node("Second").kit.material.albedo_color, load(KIT).material.albedo_color)


func test_a_preset_that_is_edited_through_a_scene_becomes_part_of_it() -> void:
	await open_scene()
	var pipe: PipeSpline = place(Splines.bare_pipe(BENDS), "Pipe")
	pipe.kit = load(KIT)
	var kerb := Splines.sweep(Splines.square(0.2))
	kerb.material = load(CONCRETE)
	var road: MeshSpline = place(Splines.styled([kerb], BENDS), "Road")
	var style_path := new_path("tres")
	ResourceSaver.save(road.style, style_path)
	road.style = load(style_path)
	await save_scene()
	await _edit(pipe.kit.material, &"albedo_color", Color.RED)
	await _edit(road.style.layers[0].material, &"albedo_color", Color.BLUE)
	await save_scene()
	check_eq(_changed_presets(), [])
	var saved := own(from_disk())
	check_eq(saved.get_node("Pipe").kit.material.albedo_color, Color.RED)
	check_eq(saved.get_node("Road").style.layers[0].material.albedo_color, Color.BLUE)
	check(
		load(KIT).material.albedo_color != Color.RED and load(CONCRETE).albedo_color != Color.BLUE
	)


func test_a_preset_that_is_only_used_or_is_changed_by_a_script_is_not_written() -> void:
	await open_scene()
	place(Splines.styled([], BENDS), "Wall").style = load(PRESETS + "styles/stone_wall.tres")
	var pipe: PipeSpline = place(Splines.bare_pipe(BENDS), "Pipe")
	pipe.kit = load(KIT)
	pipe.kit.material.albedo_color = Color.RED
	await save_scene()
	check_eq(_changed_presets(), [])
	var saved := own(from_disk())
	check_eq(saved.get_node("Pipe").kit.material.albedo_color, Color.RED)
	check(not saved.get_node("Wall").style.is_built_in())


func test_a_preset_that_only_another_scene_uses_is_not_edited() -> void:
	await open_scene()
	place(Splines.bare_pipe(BENDS), "Pipe").material = load(CONCRETE)
	await save_scene()
	await inherit_scene()
	await _edit(load(CONCRETE), &"albedo_color", Color.RED)
	check(load(CONCRETE).albedo_color != Color.RED and was_toasted("only another scene uses"))

@tool
extends "inspector_suite.gd"

var spline: MeshSpline


func test_a_dropped_panel_is_turned_along_the_path() -> void:
	var tiles: SplineTiles = await _open(Splines.tiles([]))
	var models := [Splines.box(Vector3(2, 1, 0.1)), Splines.box(Vector3(2, 0.05, 0.2))]
	await _edit(tiles, "templates", Array(models, TYPE_OBJECT, "Resource", null))
	check_eq(tiles.templates[0].forward_axis, SplineTemplate.AXIS_PLUS_X)
	check_eq([tiles.templates[0].source, tiles.templates[1]], models)
	await _edit(tiles, "gap_template", models[0])
	check_eq(tiles.gap_template.forward_axis, SplineTemplate.AXIS_PLUS_X)
	check_eq(spline.get_warnings(), [])
	await undo()
	await undo()
	check_eq([tiles.templates, tiles.gap_template], [[], null])


func test_a_template_picks_its_axis_with_its_source() -> void:
	var template: SplineTemplate = (await _open(Splines.tiles([SplineTemplate.new()]))).templates[0]
	await _edit(template, "source", Splines.box(Vector3(2, 1, 0.1)))
	check_eq(template.forward_axis, SplineTemplate.AXIS_PLUS_X)
	await undo()
	check_eq([template.source, template.forward_axis], [null, SplineTemplate.AXIS_PLUS_Z])


func test_a_layer_keeps_lengths_only_until_it_gets_one() -> void:
	var layer: SplineTiles = await _open(Splines.tiles([]))
	layer.keep_lengths = true
	await _edit(layer, "tile_length", 2.0)
	check(not layer.keep_lengths)


func _open(layer: Resource) -> Resource:
	var root := Node3D.new()
	root.add_child(Splines.styled([layer], BENDS), true)
	await open_scene(root)
	spline = scene.get_child(0)
	return spline.style.layers[0]


func _edit(object: Object, property: String, value: Variant) -> void:
	await inspect(object)
	for editor in EditorInterface.get_inspector().find_children("*", "EditorProperty", true, false):
		if editor.get_edited_object() == object and editor.get_edited_property() == property:
			editor.emit_changed(property, value)
			break
	await frames(2)

@tool
extends "inspector_suite.gd"
## The inspector's list of layers, and its view of a point.

var spline: MeshSpline
var panel: Control


func _open(style: SplineStyle) -> void:
	await open_scene()
	spline = place(Splines.styled([], BENDS), "Spline")
	spline.style = style
	await inspect(spline)
	panel = control("style/panel.gd")


func _add(text: String) -> void:
	panel.add_button.about_to_popup.emit()
	var menu: PopupMenu = panel.add_button.get_popup()
	menu.index_pressed.emit(range(menu.item_count).map(menu.get_item_text).find(text))
	await frames(2)


func _masks() -> Array:
	return range(spline.style.layers.size()).map(spline.style.get_layer_mask)


func _names() -> Array:
	return panel.list.get_root().get_children().map(func(item): return item.get_text(0))


func _on(index: int, button: StringName) -> void:
	panel.list.get_root().get_child(index).select(0)
	panel.buttons[button].pressed.emit()
	await frames(2)


func _shift(code: Key) -> void:
	var event := InputEventKey.new()
	event.keycode = code
	event.shift_pressed = true
	event.pressed = true
	panel.list.grab_focus()
	get_tree().root.push_input(event)
	await frames(2)


func _shown(object: Object) -> Array:
	var is_shown := func(property): return property.usage & PROPERTY_USAGE_EDITOR
	return object.get_property_list().filter(is_shown).map(func(property): return property.name)


func test_each_new_layer_draws_something_at_once() -> void:
	await _open(null)
	for text in ["Road", "Sweep", "Tiles", "Deform", "Guard Rail"]:
		var triangles := spline.get_triangle_count()
		await _add(text)
		check(spline.get_triangle_count() > triangles, text)
		check_eq([spline.get_warnings(), _names()[-1]], [PackedStringArray(), text])
		check_eq(panel.details.get_edited_object(), spline.style.layers[-1])
	check(spline.style.layers[2].keep_lengths and spline.style.layers[2].own_line)
	for step in 5:
		await undo()
	check_eq(spline.style, null)


func test_points_go_on_hiding_the_same_layers() -> void:
	await _open(load(PRESETS + "styles/railway.tres"))
	await press(spline, "Make Unique")
	spline.point_hidden_layers = [0b010, 0b100, 0]
	await _on(1, &"raise_layer")
	check_eq([_names(), _masks()], [["Sleepers", "Ballast", "Rails"], [2, 1, 4]])
	await _on(1, &"remove_layer")
	await _on(0, &"duplicate_layer")
	check_eq(_masks(), [2, 8, 4])
	check(spline.style.layers[0] != spline.style.layers[1])
	for step in 3:
		await undo()
	check_eq([_names(), _masks()], [["Ballast", "Sleepers", "Rails"], [1, 2, 4]])
	check_eq(spline.point_hidden_layers, [2, 4, 0])


func test_make_unique_leaves_the_file_alone() -> void:
	var preset: SplineStyle = load(PRESETS + "styles/guard_rail.tres")
	var outer := SplineStyle.new()
	outer.layers = [preset]
	await _open(outer)
	var before := mesh_bytes(spline.mesh)
	check(not panel.unique_button.visible)
	await _on(0, &"make_layer_unique")
	var copy: SplineStyle = outer.layers[0]
	check(copy.layers[0].profile != preset.layers[0].profile)
	check_eq([copy.layers[0].material, _names()], [preset.layers[0].material, ["Guard Rail"]])
	check_eq(mesh_bytes(spline.mesh), before)


func test_the_list_has_shortcuts() -> void:
	await _open(null)
	await _add("Road")
	await _add("Sweep")
	for code in [KEY_UP, KEY_UP, KEY_D, KEY_DOWN, KEY_H]:
		await _shift(code)
	check_eq(_names(), ["Sweep", "Road", "Sweep"])
	check_eq(spline.style.layers.map(func(layer): return layer.enabled), [true, true, false])
	await _shift(KEY_X)
	check_eq(_names(), ["Sweep", "Road"])


func test_a_style_is_not_called_shared_once_the_other_spline_is_gone() -> void:
	await _open(SplineStyle.new())
	var other: MeshSpline = place(Splines.styled([], BENDS), "Other")
	for style in [spline.style, null]:
		var history := EditorInterface.get_editor_undo_redo()
		history.create_action("Set Style")
		history.add_do_property(other, &"style", style)
		history.commit_action()
		await frames(2)
		check_eq(panel.unique_button.visible, style != null)


func test_the_eye_hides_a_layer_or_a_whole_style() -> void:
	await _open(null)
	await _add("Road")
	var road := spline.get_triangle_count()
	await _add("Guard Rail")
	for index in [1, 0]:
		panel.list.button_clicked.emit(
			panel.list.get_root().get_child(index), 0, 0, MOUSE_BUTTON_LEFT
		)
		await frames(2)
		check_eq(spline.get_triangle_count(), road * index)
	await undo()
	check_eq(spline.get_triangle_count(), road)


func test_a_style_that_holds_itself_opens_once() -> void:
	var style := SplineStyle.new()
	await _open(style)
	style.layers = [style, null]
	panel.refresh()
	await _on(0, &"lower_layer")
	check_eq([_names(), panel.details.visible], [["Empty", "Style"], false])
	style.layers = []


func test_only_layers_are_offered_for_the_array() -> void:
	for property in SplineStyle.new().get_property_list():
		if property.name == "layers":
			var types: String = property.hint_string.get_slice(":", 1)
			check_eq(
				types.replace("Spline", "").split(","),
				["Road", "Sweep", "Tiles", "Deform", "Area", "Markings", "Ground", "Style"]
			)


func test_a_point_shows_only_what_its_spline_uses() -> void:
	await _open(null)
	var on_pipe := place(SplinePoint.new(), "Point", place(PipeSpline.new(), "Pipe"))
	var on_road := place(SplinePoint.new(), "Point", spline)
	for property in ["width", "bank", "conform", "hidden_layers"]:
		check(property not in _shown(on_pipe) and property in _shown(on_road), property)
	check("fitting" in _shown(on_pipe) and "fitting" not in _shown(on_road))
	await inspect(on_pipe)
	var radius := control("point/inherited.gd")
	check_eq(radius.box.button_pressed, false)
	check_near(radius.slider.value, 0.3)
	radius.slider.value = 0.5
	check_near(on_pipe.corner_radius, 0.5)
	await frames(2)
	check(radius.box.button_pressed)
	radius.box.button_pressed = false
	check_eq(on_pipe.corner_radius, -1)

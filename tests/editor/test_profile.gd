@tool
extends "inspector_suite.gd"

var spline: MeshSpline
var profile: SplineProfile
var canvas: Control


func test_a_drag_snaps_shows_live_and_is_one_step() -> void:
	await _edit(Splines.square(0.5))
	_button(Vector2(0.5, 0.5), true)
	_move(Vector2(0.55, 0.55))
	_move(Vector2(0.503, 0.598))
	await frames(2)
	check_near(check_mesh(spline.mesh).volume, 2.1, 1e-3)
	_button(Vector2(0.503, 0.598), false)
	check_near(profile.polygon[2], Vector2(0.5, 0.6))
	check_eq(history().get_history_count(), 1)
	await undo()
	check_eq(profile.polygon, Splines.square(0.5))
	check_near(check_mesh(spline.mesh).volume, 2.0, 1e-3)
	await redo()
	check_near(profile.polygon[2], Vector2(0.5, 0.6))


func test_snapping_can_be_switched_off() -> void:
	await _edit(Splines.square(0.5))
	canvas.snap = false
	_button(Vector2(0.5, 0.5), true)
	_move(Vector2(0.503, 0.598))
	check_near(profile.polygon[2], Vector2(0.503, 0.598))


func test_idle_clicks_and_cancelled_drags_change_nothing() -> void:
	await _edit(Splines.square(0.513))
	_click(Vector2(0.513, 0.513))
	_click(Vector2.ZERO)
	_button(Vector2(0.513, 0.513), true)
	_move(Vector2(0.2, 0.2))
	_click(Vector2(0.2, 0.2), MOUSE_BUTTON_RIGHT)
	_button(Vector2(0.2, 0.2), false)
	check_eq(profile.polygon, Splines.square(0.513))
	check_eq(history().get_history_count(), 0)


func test_points_are_added_on_edges_and_removed() -> void:
	await _edit(Splines.square(0.5))
	_click(Vector2(0.5, 0))
	check_near(profile.polygon[2], Vector2(0.5, 0))
	_click(Vector2(0.5, 0.5), MOUSE_BUTTON_RIGHT)
	await frames(2)
	check_near(check_mesh(spline.mesh).volume, 1.5, 1e-3)
	await undo()
	check_eq(profile.polygon.size(), 5)
	await undo()
	check_eq(profile.polygon, Splines.square(0.5))


func test_holes_are_added_edited_and_removed() -> void:
	await _edit(Splines.square(0.5))
	await press(profile, "Hole")
	canvas = control("profile/canvas.gd")
	check_near(check_mesh(spline.mesh).volume, 1.5, 1e-3)
	_click(profile.holes[0][0], MOUSE_BUTTON_RIGHT)
	check_eq(profile.holes[0].size(), 3)
	_click(profile.holes[0][0], MOUSE_BUTTON_RIGHT)
	check_eq(profile.holes.size(), 0)
	await undo()
	await undo()
	check_near(check_mesh(spline.mesh).volume, 1.5, 1e-3)


func test_an_open_profile_is_drawn_from_nothing() -> void:
	await _edit([])
	profile.closed = false
	_click(Vector2(-0.2, 0))
	_click(Vector2(0.2, 0))
	_click(Vector2(-0.4, 0), MOUSE_BUTTON_LEFT, true)
	await frames(2)
	check_near(profile.polygon[0], Vector2(-0.4, 0))
	check_near(check_mesh(spline.mesh, false).area, 1.2, 1e-3)


func _edit(polygon: PackedVector2Array) -> void:
	var root := Node3D.new()
	root.add_child(
		Splines.styled([Splines.sweep(polygon)], [Vector3.ZERO, Vector3(0, 0, -2)]), true
	)
	await open_scene(root)
	spline = scene.get_child(0)
	profile = spline.style.layers[0].profile
	await inspect(profile)
	canvas = control("profile/canvas.gd")
	canvas.view.pixels_per_metre = 150.0


func _button(at: Vector2, pressed: bool, button := MOUSE_BUTTON_LEFT, double := false) -> void:
	var event := InputEventMouseButton.new()
	event.position = canvas.view.to_pixels(at)
	event.button_index = button
	event.pressed = pressed
	event.double_click = double
	canvas._gui_input(event)


func _click(at: Vector2, button := MOUSE_BUTTON_LEFT, double := false) -> void:
	_button(at, true, button, double)
	_button(at, false, button)


func _move(to: Vector2) -> void:
	var event := InputEventMouseMotion.new()
	event.position = canvas.view.to_pixels(to)
	canvas._gui_input(event)
